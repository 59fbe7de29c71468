//! Real routines, as compilers have compiled them, against their own source.

use std::collections::HashSet;

use loongasm::check::{Checker, Options, Verdict};
use loongasm::frontend::llvm;

use crate::common::{Folder, GCC, repo, sysroot};
use crate::libraries::MIMALLOC;
use crate::solver::sample;
use crate::{check_json, column};

/// The name and the text of each function.
fn definitions(ir: &str) -> impl Iterator<Item = (&str, &str)> {
    let texts = ir.split("\ndefine ").skip(1).map(|rest| rest.split("\n}").next().unwrap());
    texts.map(|text| (text.split('@').nth(1).unwrap().split('(').next().unwrap(), text))
}

/// The functions that have an atomic, and never call out of the file.
fn closed_with_atomics(ir: &str) -> Vec<&str> {
    let mut closed = HashSet::from(["sched_yield"]);
    let is_closed = |text: &str, closed: &HashSet<&str>| {
        let mut calls =
            text.lines().filter(|line| line.contains("call ") && !line.contains("@llvm."));
        calls.all(|line| {
            line.split('@')
                .nth(1)
                .is_some_and(|rest| closed.contains(rest.split('(').next().unwrap()))
        })
    };
    while let Some((name, _)) =
        definitions(ir).find(|(name, text)| !closed.contains(name) && is_closed(text, &closed))
    {
        closed.insert(name);
    }
    let has_atomic =
        |text: &str| ["atomic ", "atomicrmw ", "cmpxchg "].iter().any(|word| text.contains(word));
    definitions(ir)
        .filter(|(name, text)| closed.contains(name) && has_atomic(text))
        .map(|(name, _)| name)
        .collect()
}

#[test]
#[ignore = "needs the oracles"]
fn mimalloc_is_right_as_clang_compiles_it() {
    let folder = Folder::new();
    let [headers, _] = MIMALLOC.flags();
    let source = MIMALLOC.sources().remove(0);
    folder.clang(&[
        "-O2",
        "-DNDEBUG",
        "-fPIC",
        &headers,
        "-S",
        "-emit-llvm",
        source.to_str().unwrap(),
        "-o",
        "all.ll",
    ]);
    folder.clang(&["-O2", "-fPIC", "-Xclang", "-disable-llvm-passes", "-c", "all.ll"]);
    let ir = String::from_utf8(folder.read("all.ll")).unwrap();
    let wanted = Vec::from_iter(closed_with_atomics(&ir).into_iter().step_by(sample(4)));
    // A function is left out if it is internal, and the file lacks its name.
    let mut spec = ir.clone();
    let mut renamings = String::new();
    for (name, text) in definitions(&ir).filter(|(name, _)| !wanted.contains(name)) {
        let header = text.split('@').next().unwrap();
        let bare = header.replace("internal ", "").replace("hidden ", "").replace("weak ", "");
        spec = spec.replacen(
            &format!("define {header}@{name}("),
            &format!("define internal {bare}@{name}("),
            1,
        );
        renamings += &format!("{name} {name}.unchecked\n");
    }
    folder.write("renamings", renamings);
    folder.run(&["llvm-objcopy", "--redefine-syms=renamings", "all.o"]);
    let spec = llvm::parse_specification(spec).unwrap();
    let reports =
        Vec::from_iter(Checker::new(Options::new()).file(&folder.read("all.o"), &spec).unwrap());
    for report in &reports {
        assert_ne!(report.verdict(), Verdict::Faulty, "{report}");
    }
    let passed = reports.iter().filter(|report| report.verdict() == Verdict::Ok).count();
    println!("{passed} of {} are ok", reports.len());
    assert!(reports.len() == wanted.len() && passed > 15 && 10 * passed >= 9 * reports.len());
}

#[test]
#[ignore = "needs the oracles"]
fn glibcs_locks_and_libatomic_are_right() {
    let folder = Folder::new();
    for (library, spec) in [("libc.so.6", "glibc.c"), ("libatomic.so.1", "libatomic.c")] {
        let paths = [sysroot().join("lib").join(library), repo("tests/data/world").join(spec)];
        let (status, report) =
            check_json(&folder, &format!("{} --spec {}", paths[0].display(), paths[1].display()));
        assert_eq!(status, 0, "{report:#}");
    }
}

#[test]
#[ignore = "needs the oracles"]
fn a_lock_free_program_is_right_from_either_compiler_at_any_level() {
    let folder = Folder::new();
    let source = std::fs::read_to_string(repo("tests/data/lockfree.c")).unwrap();
    folder.write("program.c", source.replace("static ", ""));
    folder.clang(&["-O2", "-S", "-emit-llvm", "program.c"]);
    folder.clang(&["-O0", "-S", "-emit-llvm", "program.c", "-o", "plain.ll"]);
    folder.clang(&["-O2", "-march=la664", "-c", "program.c", "-o", "clang.o"]);
    // GCC lacks these two, which only `work` has.
    folder.run(&[
        GCC,
        "-O2",
        "-D__atomic_fetch_min=__atomic_fetch_or",
        "-D__atomic_fetch_max=__atomic_fetch_or",
        "-w",
        "-c",
        "program.c",
        "-o",
        "gcc.o",
    ]);
    for (object, spec) in [("clang.o", "program.ll"), ("gcc.o", "plain.ll")] {
        let (_, report) = check_json(&folder, &format!("{object} --spec {spec} --cpu la664"));
        let verdicts = column(&report["functions"], "name")
            .into_iter()
            .zip(column(&report["functions"], "verdict"));
        for (name, verdict) in verdicts {
            let is_whole_program = ["main", "work", "fail"].contains(&name);
            assert_eq!(
                verdict,
                if is_whole_program { "unsupported" } else { "ok" },
                "{object}, {name}: {report:#}"
            );
        }
    }
}
