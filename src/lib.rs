//! x
#![no_std]
#[cfg(feature = "emit")]
extern crate alloc;
pub mod isa;
pub mod atomic;
pub mod module;
pub mod emit;
pub mod elf;
mod error;
pub use error::{Error, ErrorKind};
pub mod lower;
