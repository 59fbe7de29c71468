//! From IR to running code: the front end, the code generator and the atomic sequences.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/code.rs"]
mod support;

mod builder;
mod call;
mod constants;
mod contract;
mod differential;
mod float16;
mod generator;
mod handles;
mod hazards;
mod input;
mod la32;
mod limits;
mod linking;
mod lower;
mod matrix;
mod numeric;
mod ordering;
mod probes;
mod programs;
mod protector;
mod random;
mod refusals;
mod registers;
mod sources;
mod vector_abi;
mod verifier;
