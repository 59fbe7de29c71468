//! Random programs must do what llc's code does.

use crate::common::{Folder, GCC};
use crate::generator::Program;
use crate::support::{GENERIC, LA664, LLC, seeds};

#[test]
#[ignore = "needs the oracles"]
fn random_programs_agree_with_llvm() {
    Vec::from_iter(seeds(0..150)).chunks(150).for_each(compare);
}

fn compare(seeds: &[u64]) {
    let (folder, program) = (Folder::new(), Program::new(seeds));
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
    for (options, cpu) in [GENERIC, LA664, ("--cpu la664 --features=-ual,-lam-bh,-scq", "max")] {
        folder.compile(&format!("{options} random.ll -o code.o"));
        let found = run(cpu);
        let digests = seeds.iter().zip(expected.lines().zip(found.lines()));
        let wrong: Vec<_> = digests.filter(|(_, (a, b))| a != b).map(|(seed, _)| seed).collect();
        assert!(found == expected, "{options}: these seeds differ: {wrong:?}");
    }
}
