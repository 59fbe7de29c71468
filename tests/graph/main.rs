//! Effect graphs, and TensorFlow's MLIR.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/code.rs"]
mod support;

mod barriers;
mod command;
mod edges;
mod limits;
mod ops;
mod ordering;
mod recorded;

use std::path::PathBuf;

use loongasm::codegen;
use loongasm::frontend::mlir::{self, Options};

/// The files in a folder of `tests/data` whose names end so.
fn data(folder: &str, ending: &str) -> Vec<PathBuf> {
    let paths = common::repo("tests/data")
        .join(folder)
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut paths = Vec::from_iter(paths.filter(|path| path.to_str().unwrap().ends_with(ending)));
    paths.sort();
    assert!(!paths.is_empty());
    paths
}

fn object(
    text: &str,
    options: &Options,
    codegen: codegen::Options,
) -> Result<Vec<u8>, loongasm::Error> {
    loongasm::elf::write(&codegen::compile(mlir::parse(text, options)?.module(), codegen)?)
}

fn read(name: &str) -> String {
    std::fs::read_to_string(common::repo("tests/data").join(name)).unwrap()
}
