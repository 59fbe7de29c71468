//! The program of `litmus --emit c`, under QEMU.

use crate::common::{Folder, GCC, LOONGASM, repo, text};

fn emit(folder: &Folder, files: &[&str]) -> String {
    let paths: Vec<String> =
        files.iter().map(|file| repo("litmus").join(file).display().to_string()).collect();
    let command =
        [LOONGASM, "litmus", "--emit=c"].into_iter().chain(paths.iter().map(String::as_str));
    folder.run(&Vec::from_iter(command))
}

/// Its exit status, and what it prints.
fn run(folder: &Folder, program: &str, cpu: &str) -> (Option<i32>, String) {
    folder.write("litmus.c", program);
    folder.run(&[
        GCC, "-O2", "-Wall", "-Wextra", "-Werror", "-static", "-pthread", "litmus.c", "-o",
        "litmus",
    ]);
    let output =
        folder.attempt(&["timeout", "300", "qemu-loongarch64", "-cpu", cpu, "./litmus", "300"], "");
    (output.status.code(), text(&output.stdout))
}

#[test]
#[ignore = "needs the oracles"]
fn qemu_shows_only_allowed_states() {
    let folder = Folder::new();
    let files = [
        "MP+addr.litmus",
        "SB+dbar10.litmus",
        "2+2W.litmus",
        "IRIW+ctrl.litmus",
        "extended/spinlock.litmus",
        "extended/byte-in-word.litmus",
        "extended/xvld.litmus",
        "extended/MP+failing-amcas_db.litmus",
    ];
    let program = emit(&folder, &files);
    let (status, printed) = run(&folder, &program, "max");
    assert_eq!(status, Some(0), "{printed}");
    assert!(
        printed.ends_with("8 agree with the model, 0 have a forbidden state, 0 were not run\n")
    );
    assert!(printed.contains("Test spinlock\n       300  y=2;\n"), "{printed}");
    folder.clang(&["-O2", "-c", "litmus.c"]);

    let (status, printed) = run(&folder, &program, "la464");
    assert!(
        status == Some(2) && printed.contains("amcas_db\n  not run: this CPU lacks"),
        "{printed}"
    );
}

#[test]
#[ignore = "needs the oracles"]
fn a_forbidden_state_is_flagged() {
    let folder = Folder::new();
    let program = emit(&folder, &["extended/spinlock.litmus"]);
    // The machine now loses each increment.
    let increment = ".word 0x028005ad";
    assert!(program.contains(increment));
    let (status, printed) = run(&folder, &program.replace(increment, "nop"), "la464");
    assert!(status == Some(1) && printed.contains("y=0;  FORBIDDEN"), "{printed}");
}
