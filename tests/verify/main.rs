//! Test vectors, and the verification of other encoders.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;

mod formats;
mod planted;
mod tools;

use common::{Folder, LOONGASM, text};
use serde_json::Value;

/// The exit status and the JSON of `loongasm verify`, given words that hold no spaces.
fn verify(folder: &Folder, arguments: &str) -> (i32, Value) {
    let command =
        [vec![LOONGASM, "verify", "--format=json"], arguments.split_whitespace().collect()];
    let output = folder.attempt(&command.concat(), "");
    let json = serde_json::from_slice(&output.stdout);
    (output.status.code().unwrap(), json.unwrap_or_else(|_| panic!("{}", text(&output.stderr))))
}

/// Each item of a list as its rule, its request and how many mnemonics have it.
fn summary(list: &Value) -> Vec<String> {
    let line = |item: &Value| {
        let [rule, mnemonic] = ["rule", "mnemonic"].map(|key| item[key].as_str().unwrap());
        format!(
            "{rule}: {mnemonic} {}, in {}",
            item["operands"],
            item["mnemonics"].as_array().unwrap().len()
        )
    };
    list.as_array().unwrap().iter().map(line).collect()
}
