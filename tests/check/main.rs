//! The checker of sequences, and the interpreter that gives it its expected values.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/libraries.rs"]
mod libraries;
#[path = "../common/solver.rs"]
mod solver;
#[path = "../common/code.rs"]
mod support;

mod bare;
mod command;
mod compilers;
mod dispatch;
mod environment;
mod go;
mod interpreter;
mod libatomic;
mod mutants;
mod mutation;
mod open;
mod proofs;
mod reports;
mod routines;
mod rules;
mod waiting;
mod world;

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

/// The rule of the first error, or else the verdict of the first function.
fn outcome(report: &Value) -> &str {
    let error = report["findings"].as_array().unwrap().iter().find(|it| it["severity"] == "error");
    error.map_or(&report["functions"][0]["verdict"], |error| &error["rule"]).as_str().unwrap()
}

/// The [`outcome`] of checking GNU assembly against IR.
fn outcome_of(code: &str, spec: &str, arguments: &str) -> String {
    let folder = Folder::new();
    folder.write("code.s", code);
    folder.write("spec.ll", spec);
    outcome(&check_json(&folder, &format!("code.s --spec spec.ll {arguments}")).1).into()
}

const ADD: &str =
    "define i64 @f(ptr %p, i64 %v) { %old = atomicrmw add ptr %p, i64 %v seq_cst \n ret i64 %old }";
