use std::io;
use std::process::Command;

use crate::common::{Folder, LOONGASM, text};
use crate::{assert_has, run};

#[test]
fn wrong_usage_exits_with_2() {
    for (arguments, advice) in [
        (&[][..], "Usage"),
        (&["encod"], "encode"),
        (&["encode", "--syntax=intel"], "gnu, go"),
        (&["encode", "--cpu=la999"], "generic, la464, la664, la32r or la32s"),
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
    let help = run(&["--help"]).success();
    let listed = help
        .split("Commands:\n")
        .nth(1)
        .unwrap()
        .lines()
        .map_while(|line| line.split_whitespace().next());
    let commands = Vec::from_iter(listed.filter(|&command| command != "help"));
    assert_eq!(commands.len(), 18);
    for command in commands {
        assert_has(&run(&[command, "--help"]).success(), &format!("  loongasm {command} "));
    }
}

#[test]
fn bash_completes_commands_and_flags() {
    let folder = Folder::new();
    let script = run(&["completions", "bash"]).success();
    let ask = "COMP_WORDS=(loongasm translate --fl) COMP_CWORD=2; _loongasm loongasm --fl translate; echo ${COMPREPLY[*]}";
    assert_eq!(text(&folder.attempt(&["bash"], format!("{script}\n{ask}")).stdout), "--flags\n");
}

#[test]
#[ignore = "needs the oracles"]
fn colour_is_only_for_a_terminal_that_wants_it() {
    let has_colour = |arguments: &str, is_terminal: bool, setting: &str| {
        let command = format!(
            "env -u NO_COLOR -u CLICOLOR_FORCE -u CI TERM=xterm {setting} {LOONGASM} {arguments} 2>&1"
        );
        let spawn = if is_terminal {
            "pty.spawn(['sh', '-c', sys.argv[1]])"
        } else {
            "os.system(sys.argv[1])"
        };
        Folder::new()
            .run(&["python3", "-c", &format!("import os, pty, sys; {spawn}"), &command])
            .contains('\x1b')
    };
    for arguments in ["encode nonsense", "--help"] {
        let found = [(true, ""), (true, "NO_COLOR=1"), (false, "")]
            .map(|(is_terminal, setting)| has_colour(arguments, is_terminal, setting));
        assert_eq!(found, [true, false, false], "{arguments}");
    }
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    for arguments in [
        ["encode", "nop"],
        ["decode", "0x0"],
        ["info", "b"],
        ["lower", "fence seq_cst"],
        ["translate", "f00107"],
        ["completions", "zsh"],
    ] {
        let (_, writer) = io::pipe().unwrap();
        let output = Command::new(LOONGASM).args(arguments).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), &*text(&output.stderr)), (Some(0), ""), "{arguments:?}");
    }
}
