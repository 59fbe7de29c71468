//! The `loongasm` command, as a user runs it.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;

mod api;
mod compile;
mod decode;
mod docs;
mod encode;
mod info;
mod lower;
mod pasted;
mod saved;
mod structure;
mod usage;

use common::{Folder, LOONGASM, text};

#[derive(Debug)]
struct Run {
    status: Option<i32>,
    out: String,
    err: String,
}

fn run_in(folder: &Folder, arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    let output = folder.attempt(&[&[LOONGASM], arguments].concat(), input);
    Run { status: output.status.code(), out: text(&output.stdout), err: text(&output.stderr) }
}

fn piped(arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    run_in(&Folder::new(), arguments, input)
}

fn run(arguments: &[&str]) -> Run {
    piped(arguments, "")
}

impl Run {
    /// The output of a run that succeeded without a complaint.
    #[track_caller]
    fn success(self) -> String {
        assert!(self.status == Some(0) && self.err.is_empty(), "{self:#?}");
        self.out
    }

    /// The complaint of a run that refused its input and printed nothing else.
    #[track_caller]
    fn refusal(self) -> String {
        assert!(self.status == Some(1) && self.out.is_empty(), "{self:#?}");
        self.err
    }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}
