//! The instruction tables, the encoder, the decoder and the assembler.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;
mod llvm;
#[path = "../common/properties.rs"]
mod properties;
mod samples;

mod assembler;
mod atomics;
mod branches;
mod columns;
mod constants;
mod go;
mod linking;
mod methods;
mod opcodes;
mod placing;
mod round_trips;
mod tables;
mod traps;
mod vectors;

// The build script's modules, which refer to each other through the crate's root.
#[path = "../../build/parse.rs"]
mod parse;
#[path = "../../build/table.rs"]
#[allow(dead_code, reason = "the generators use the rest")]
mod table;
#[path = "../../build/validate.rs"]
mod validate;

/// Fails with the first few of `faults`, which come from comparing `count` cases.
#[track_caller]
fn assert_none(count: usize, faults: impl IntoIterator<Item = String>) {
    let faults: Vec<String> = faults.into_iter().collect();
    println!("{count} cases");
    assert!(count > 0, "nothing was compared");
    let shown = faults[..faults.len().min(20)].join("\n");
    assert!(faults.is_empty(), "{} faults in {count} cases:\n{shown}", faults.len());
}
