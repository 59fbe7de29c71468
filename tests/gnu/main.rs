//! `loongasm as`, in GNU syntax.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/libraries.rs"]
mod libraries;
#[path = "../common/properties.rs"]
mod properties;

mod by_hand;
mod compare;
mod drop_in;
mod la32;
mod preprocessed;
mod programs;
mod refusals;
mod strictness;
mod tables;
mod to_go;
