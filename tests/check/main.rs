//! The checker of sequences, and the interpreter that gives it its expected values.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/code.rs"]
mod support;

mod command;
mod compilers;
mod environment;
mod interpreter;
mod mutants;
mod mutation;
mod open;
mod prover;
mod rules;
mod waiting;

use common::{Folder, LOONGASM, text};
use serde_json::Value;

/// The exit status and the JSON of `loongasm check`, given words that hold no spaces.
fn check_json(folder: &Folder, arguments: &str) -> (i32, Value) {
    let command =
        [vec![LOONGASM, "check", "--format=json"], arguments.split_whitespace().collect()];
    let output = folder.attempt(&command.concat(), "");
    let json = serde_json::from_slice(&output.stdout);
    (output.status.code().unwrap(), json.unwrap_or_else(|_| panic!("{}", text(&output.stderr))))
}

/// One key of each item of a list.
fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}
