//! Random programs must do what llc's code does, and what the interpreter says.

use crate::common::{Folder, GCC};
use crate::differential::{cpu_for, first_difference};
use crate::generator::Program;
use crate::support::{GENERIC, LA664, LLC, seeds};

/// The program of a seed that fails is left in `target/tmp`.
#[test]
fn machine_code_agrees_with_the_interpreter() {
    let failures = seeds(0..200).filter_map(|seed| {
        let ir = Program::bare(seed, &[]);
        let fault = first_difference(seed, &ir).unwrap_or_else(|error| Some(error.to_string()))?;
        let path = format!("{}/seed-{seed}.ll", env!("CARGO_TARGET_TMPDIR"));
        std::fs::write(&path, ir).unwrap();
        Some(format!("{path}, for {:?}: {fault}", cpu_for(seed)))
    });
    let failures: Vec<_> = failures.take(10).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
#[ignore = "needs the oracles"]
fn random_programs_agree_with_llvm() {
    Vec::from_iter(seeds(0..60)).chunks(150).for_each(compare);
}

fn compare(seeds: &[u64]) {
    let folder = Folder::new();
    let program = Program::new(seeds);
    folder.write("random.ll", &program.ir);
    folder.write("random.h", &program.c);
    folder.import("random.c");
    folder.import("reference.h");
    folder.sh(&format!("{GCC} -O1 -c random.c -o driver.o"));
    let run = |cpu| {
        folder.sh(&format!("{GCC} driver.o code.o -latomic -o random"));
        folder.qemu(cpu, &["./random"])
    };
    folder.sh(&format!("{LLC} -O1 -mattr=+d,-lsx random.ll -o code.o"));
    let expected = run("la464");
    assert_eq!(expected.lines().count(), seeds.len());
    let reduced =
        [("--cpu la664 --features=-ual,-lam-bh,-scq,-lasx", "max"), ("--features=-lsx", "la464")];
    for (options, cpu) in [GENERIC, LA664].into_iter().chain(reduced) {
        folder.compile(&format!("{options} random.ll -o code.o"));
        let found = run(cpu);
        let digests = seeds.iter().zip(expected.lines().zip(found.lines()));
        let wrong: Vec<_> = digests.filter(|(_, (a, b))| a != b).map(|(seed, _)| seed).collect();
        assert!(found == expected, "{options}: these seeds differ: {wrong:?}");
    }
}
