use std::io;
use std::process::Command;

use crate::common::{LOONGASM, text};
use crate::{assert_has, run};

#[test]
fn wrong_usage_exits_with_2() {
    for (arguments, advice) in [
        (&[][..], "Usage"),
        (&["encod"], "encode"),
        (&["encode", "--syntax=intel"], "gnu, go"),
        (&["encode", "--cpu=la999"], "generic, la464 or la664"),
        (&["decode", "--features=+avx"], "lamcas"),
        (&["decode", "--features=lsx"], "`+` or `-`"),
        (&["info"], "NAME|WORD"),
        (&["lower"], "OPERATION"),
        (&["compile", "a.ll"], "--output"),
    ] {
        let run = run(arguments);
        assert_eq!((run.status, &*run.out), (Some(2), ""), "{arguments:?}");
        assert_has(&run.err, advice);
    }
}

#[test]
fn each_command_has_help_with_examples() {
    assert_has(&run(&["--version"]).success(), env!("CARGO_PKG_VERSION"));
    for command in ["encode", "decode", "info", "lower", "compile"] {
        assert_has(&run(&[command, "--help"]).success(), &format!("  loongasm {command} "));
    }
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    for arguments in
        [["encode", "nop"], ["decode", "0x0"], ["info", "b"], ["lower", "fence seq_cst"]]
    {
        let (_, writer) = io::pipe().unwrap();
        let output = Command::new(LOONGASM).args(arguments).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), &*text(&output.stderr)), (Some(0), ""), "{arguments:?}");
    }
}
