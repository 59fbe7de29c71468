//! `loongasm explore`, on programs in C, C++ and Rust.

use std::fs;

use serde_json::Value;

use crate::common::{Folder, GCC, LOONGASM, repo, sysroot, text};

fn data(name: &str) -> String {
    repo("tests/data/model").join(name).to_str().unwrap().into()
}

/// The report, whose verdict must agree with the exit status.
fn explore(folder: &Folder, arguments: &[&str]) -> Value {
    let command = [&[LOONGASM, "explore", "--format=json", "--max-time=600"], arguments].concat();
    let output = folder.attempt(&command, "");
    let report: Value = serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{command:?}: {}", text(&output.stderr)));
    assert_eq!(output.status.code(), Some(i32::from(report["verdict"] != "ok")), "{command:?}");
    report
}

/// The rule of its finding, or else its verdict.
fn outcome(report: &Value) -> &str {
    report["findings"][0]["rule"].as_str().or(report["verdict"].as_str()).unwrap()
}

/// clang has only our headers, and GCC has glibc's.
const BUILDS: [&[&str]; 4] = [&[], &["--cflags=-O0"], &["--cpu=la664"], &["--cc", GCC]];

#[test]
#[ignore = "needs the oracles"]
fn each_program_gets_the_verdicts_of_its_first_line() {
    let folder = Folder::new();
    let sysroot = sysroot().join("../..").canonicalize().unwrap();
    let headers = sysroot.join("usr/loongarch64-linux-gnu/include");
    let libstdcxx = format!(
        "--cflags=-isystem {0}/c++/14 -isystem {0}/c++/14/loongarch64-linux-gnu -isystem {0}",
        headers.display()
    );
    for name in ["peterson.c", "seqlock.c", "spinlock.c", "stack.c", "stack.cpp"] {
        let source = fs::read_to_string(data(name)).unwrap();
        let (_, verdicts) = source.lines().next().unwrap().split_once(": ").unwrap();
        let mut builds = BUILDS;
        let with_libstdcxx = [libstdcxx.as_str()];
        if name.ends_with(".cpp") {
            builds[3] = &with_libstdcxx;
        }
        for (bug, verdict) in verdicts.split(' ').enumerate() {
            for build in builds {
                let report =
                    explore(&folder, &[&[&*data(name), &format!("-DBUG={bug}")], build].concat());
                assert_eq!(report["verdict"], verdict, "{name} {bug} {build:?}: {report:#}");
            }
        }
    }
}

#[test]
#[ignore = "needs the oracles"]
fn each_kind_of_fault_is_found_and_its_near_miss_is_not() {
    let folder = Folder::new();
    let source = fs::read_to_string(data("cases.c")).unwrap();
    let cases =
        source.lines().filter_map(|line| line.split_once("if defined ")?.1.split_once(" // "));
    let mut wrong = Vec::new();
    for (name, expected) in cases.clone() {
        for build in BUILDS {
            let report = explore(&folder, &[&[&*data("cases.c"), "-D", name], build].concat());
            if outcome(&report) != expected {
                wrong.push(format!("{name} {build:?}: {report}"));
            }
        }
    }
    assert!(cases.count() > 20 && wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Four threads add three times each, and each order of those is an execution: 12! / 3!^4.
#[test]
#[ignore = "needs the oracles"]
fn each_execution_is_visited_once_by_any_number_of_workers() {
    let report = explore(&Folder::new(), &[&data("counter.c"), "-j3"]);
    assert_eq!(
        (outcome(&report), report["executions"].as_u64()),
        ("ok", Some(479_001_600 / 6u64.pow(4)))
    );
}

#[test]
#[ignore = "needs the oracles"]
fn a_search_that_meets_a_limit_is_incomplete() {
    let folder = Folder::new();
    let report = explore(&folder, &[&data("counter.c"), "--max-executions=1000"]);
    assert_eq!((outcome(&report), report["executions"].as_u64()), ("incomplete", Some(1000)));
    // Three threads take the lock in one of six orders.
    for (limit, expected) in [("--max-executions=5", "incomplete"), ("--max-executions=6", "ok")] {
        assert_eq!(outcome(&explore(&folder, &[&data("spinlock.c"), limit])), expected);
    }
    let output = folder.attempt(&[LOONGASM, "explore", &data("counter.c"), "--max-time=0"], "");
    assert!(text(&output.stdout).starts_with("incomplete") && output.status.code() == Some(1));
}

#[test]
#[ignore = "needs the oracles"]
fn a_finding_names_the_reordered_pair_and_the_weakest_barrier() {
    let folder = Folder::new();
    for (name, bug, lines, hint) in [
        ("spinlock.c", "-DBUG=1", [18, 20], 0x15),
        ("spinlock.c", "-DBUG=2", [20, 21], 0x1a),
        ("seqlock.c", "-DBUG=2", [30, 32], 0x15),
        ("peterson.c", "-DBUG=1", [21, 23], 0x19),
    ] {
        for build in [BUILDS[0], BUILDS[3]] {
            let report = explore(&folder, &[&[&*data(name), bug], build].concat());
            let finding = &report["findings"][0];
            let source = |step: &Value| {
                finding["steps"][step.as_u64().unwrap() as usize - 1]["source"].clone()
            };
            let pair: Vec<Value> =
                finding["reordered"][0].as_array().unwrap().iter().map(source).collect();
            assert_eq!(pair, lines.map(|line| format!("{name}:{line}")), "{finding:#}");
            let hints: Vec<&Value> =
                finding["barriers"].as_array().unwrap().iter().map(|it| &it["hint"]).collect();
            assert_eq!(
                (hints, &finding["mended"]),
                (vec![&hint.into()], &true.into()),
                "{finding:#}"
            );
        }
    }
    let finding = &explore(&folder, &[&data("cases.c"), "-DSTATUS"])["findings"][0];
    assert_eq!(
        (finding["reordered"].to_string(), &finding["mended"]),
        ("[]".into(), &false.into())
    );
}

#[test]
#[ignore = "needs the oracles"]
fn what_cannot_be_followed_is_named() {
    let folder = Folder::new();
    let report = explore(&folder, &[&data("cases.c"), "-DUNKNOWN_CALL"]);
    assert!(report["reason"].as_str().unwrap().contains("`rand`"), "{report}");
    for (code, expected) in [
        ("syscall 0", "`syscall`"),
        ("amcas.w $t0, $t1, $sp", "`lamcas`"),
        ("la $t0, errno; ld.w $t0, $t0, 0", "`errno`"),
    ] {
        folder.write("main.s", format!("main: {code}; ret"));
        let report = explore(&folder, &["main.s", "--cpu=la464"]);
        assert!(
            outcome(&report) == "unsupported"
                && report["reason"].as_str().unwrap().contains(expected),
            "{report}"
        );
    }
    folder.write("other.s", "other: ret");
    let libc = sysroot().join("lib/libc.so.6");
    for (file, expected) in [("other.s", "no `main`"), (libc.to_str().unwrap(), "a linked file")] {
        let output = folder.attempt(&[LOONGASM, "explore", file], "");
        assert!(text(&output.stderr).contains(expected) && output.status.code() == Some(1));
    }
}

#[test]
#[ignore = "needs the oracles"]
fn concurrency_kit_is_right_and_needs_its_fences() {
    let folder = Folder::new();
    let headers = format!("-I{}", sysroot().parent().unwrap().join("ck/usr/include").display());
    for (name, fence) in [
        ("TICKET", "unlock"),
        ("TICKET", "lock"),
        ("CAS", "unlock"),
        ("MCS", "unlock"),
        ("CLH", "unlock"),
        ("RWLOCK", "unlock"),
        ("SEQUENCE", "load"),
        ("RING", "store"),
        ("FIFO", "store"),
    ] {
        for compiler in [GCC, "clang"] {
            let glibc = format!("--cflags=-idirafter {}/include", sysroot().display());
            let arguments = [&*data("kit.c"), "--cc", compiler, &glibc, &headers, "-D", name];
            let report = explore(&folder, &arguments);
            println!("{name} by {compiler}: {report}");
            assert_eq!(outcome(&report), "ok", "{name} {compiler}: {report:#}");
            let report =
                explore(&folder, &[&arguments[..], &[&format!("-DWITHOUT={fence}")]].concat());
            assert_eq!(report["verdict"], "faulty", "{name} {compiler} without {fence}");
            assert_eq!(report["findings"][0]["mended"], true, "{name} {compiler}: {report:#}");
        }
    }
}

#[test]
#[ignore = "needs the oracles"]
fn the_drop_of_rusts_arc_is_right_and_needs_its_release() {
    let folder = Folder::new();
    let libraries = format!("--sysroot={}", sysroot().join("../../../rust-sysroot").display());
    let rustc = "rustc --edition=2024 --target=loongarch64-unknown-linux-gnu --crate-type=lib -O -Cpanic=abort";
    folder.run(&Vec::from_iter(rustc.split(' ').chain([
        &*libraries,
        "--emit=obj,llvm-ir",
        &data("arc.rs"),
    ])));
    assert_eq!(outcome(&explore(&folder, &["arc.o"])), "ok");

    let ir = text(&folder.read("arc.ll"));
    assert!(ir.contains("i64 1 release"));
    folder.write("relaxed.ll", ir.replace("i64 1 release", "i64 1 monotonic"));
    folder.run(&["llc", "-O2", "-filetype=obj", "relaxed.ll"]);
    let report = explore(&folder, &["relaxed.o"]);
    assert_eq!(
        (&report["verdict"], &report["findings"][0]["mended"]),
        (&"faulty".into(), &true.into()),
        "{report:#}"
    );
}
