use std::fs;

use crate::common::Folder;
use crate::{assert_has, piped, run, run_in};

const GOOD: &str =
    "define i8 @f(ptr %p) {\n  %old = atomicrmw add ptr %p, i8 1 seq_cst\n  ret i8 %old\n}\n";
const BAD: &str = "define i8 @f() {\n  ret i8 %nothing\n}\n";

#[test]
fn standard_input_compiles_to_standard_output() {
    let arguments = ["compile", "--cpu=la664", "-", "-S", "-o", "-"];
    let listing = piped(&arguments, GOOD).success();
    assert_has(&listing, "amadd_db.b");
    let saved_on_windows = format!("\u{feff}{}", GOOD.trim_end().replace('\n', "\r\n"));
    assert_eq!(piped(&arguments, saved_on_windows).success(), listing);
}

#[test]
fn only_a_successful_run_touches_the_output() {
    let folder = Folder::new();
    folder.write("good.ll", GOOD);
    folder.write("bad.ll", BAD);
    folder.write("old.o", "precious");
    for output in ["old.o", "new.o"] {
        assert_has(
            &run_in(&folder, &["compile", "bad.ll", "-o", output], "").refusal(),
            "bad.ll:2:",
        );
    }
    assert_eq!(folder.read("old.o"), b"precious");
    run_in(&folder, &["compile", "good.ll", "-o", "old.o"], "").success();
    assert!(folder.read("old.o").starts_with(b"\x7fELF"));
    assert_eq!(fs::read_dir(folder.path(".")).unwrap().count(), 3);
}

#[test]
fn the_input_is_never_overwritten() {
    let folder = Folder::new();
    folder.write("a.ll", GOOD);
    assert_has(&run_in(&folder, &["compile", "a.ll", "-o", "./a.ll"], "").refusal(), "the input");
    assert_eq!(folder.read("a.ll"), GOOD.as_bytes());
}

#[test]
fn a_file_that_cannot_be_opened_is_named() {
    assert_has(&run(&["compile", "none.ll", "-o", "a.o"]).refusal(), "cannot read none.ll");
    assert_has(&piped(&["compile", "-", "-o", "no/a.o"], GOOD).refusal(), "cannot write no/a.o");
}

#[test]
fn the_first_error_is_reported_on_any_number_of_threads() {
    let function = |number| match number {
        150 | 151 | 390 => BAD.replace("@f", &format!("@f{number}")),
        _ => GOOD.replace("@f", &format!("@f{number}")),
    };
    let source = String::from_iter((0..400).map(function));
    for threads in ["-j1", "-j2", "-j9"] {
        assert_has(&piped(&["compile", threads, "-", "-o", "-"], &source).refusal(), ":602:");
    }
}
