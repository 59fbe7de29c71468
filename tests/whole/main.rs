//! Whole C programs: what clang prints for them, compiled by us, against the builds of clang and GCC.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/libraries.rs"]
mod libraries;

mod calls;
mod features;
mod languages;
mod lines;
mod real;
mod steps;
mod wide;
