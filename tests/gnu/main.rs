//! `loongasm as`, in GNU syntax.

#[path = "../common/mod.rs"]
mod common;

mod by_hand;
mod compare;
mod programs;
mod refusals;
mod to_go;
