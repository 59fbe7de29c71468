//! loongasm as a C library. `scripts/header` makes `include/loongasm.h` from this source, with its comments, and
//! `cbindgen.toml` has the rules that hold for every function.

#![allow(non_camel_case_types, reason = "the names are C's")]
#![allow(clippy::missing_safety_doc, reason = "the header's first comment has the one contract")]
#![deny(clippy::undocumented_unsafe_blocks)]

mod arguments;
mod assembler;
mod check;
mod code;
mod cpu;
mod error;
mod instructions;
mod isa;
mod lower;
mod x86;
