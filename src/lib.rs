//! An assembler back end for LoongArch, built around its atomics.
//!
//! | to | use | feature |
//! |---|---|---|
//! | encode and decode instructions | [`isa`] | none |
//! | emit code from a JIT or a compiler | `emit` | `emit` |
//! | place code in a buffer of your own | `link` | `emit` |
//! | get the right sequence for an atomic operation | [`atomic`], `lower` | `emit` |
//! | write an object file | `module`, `elf` | `elf` |
//! | read and write assembly text | `syntax` | `syntax` |
//! | compile IR | `ir`, `frontend`, `codegen` | `compile` |
//! | run code in this process | `jit` | `jit` |
//! | run code without LoongArch hardware | `sim` | `sim` |
//! | check atomic sequences, and audit binaries | `check` | `check` |
//! | run litmus tests and programs under the memory model | `model` | `model` |
//! | translate x86-64 atomics, or emit them | `x86` | `x86` |
//! | test another encoder | `verify`, `strategy` | `verify`, `proptest` |
//!
//! The default features, `cli` and `jit`, have all of these and the `loongasm` command. With no
//! features the crate has no dependencies and never allocates; `emit` adds only the need for an
//! allocator. `syntax`, `model`, `jit` and `x86` need `std`.
//!
//! ```
//! use loongasm::isa::{Gpr, Inst, Opcode};
//!
//! let swap = Inst::new(Opcode::AMSWAP_DB_D, &[Gpr::A0.into(), Gpr::A2.into(), Gpr::A1.into()])?;
//! assert_eq!(swap.word().to_le_bytes(), [0xa4, 0x98, 0x69, 0x38]);
//! # Ok::<(), loongasm::isa::EncodeError>(())
//! ```

#![no_std]
// Helpers serve several layers, so a subset of the features leaves some unused.
#![cfg_attr(not(all(feature = "cli", feature = "jit")), allow(dead_code, unused_imports))]

#[cfg(any(feature = "emit", feature = "proptest"))]
extern crate alloc;
#[cfg(any(feature = "syntax", feature = "jit", feature = "threads", feature = "x86"))]
extern crate std;

pub mod atomic;
#[cfg(feature = "check")]
pub mod check;
#[cfg(feature = "compile")]
pub mod codegen;
#[cfg(feature = "elf")]
pub mod elf;
#[cfg(feature = "emit")]
pub mod emit;
#[cfg(feature = "emit")]
mod error;
#[cfg(feature = "compile")]
pub mod frontend;
#[cfg(feature = "compile")]
pub mod ir;
pub mod isa;
#[cfg(feature = "jit")]
pub mod jit;
#[cfg(feature = "emit")]
pub mod link;
#[cfg(feature = "emit")]
pub mod lower;
#[cfg(feature = "model")]
pub mod model;
#[cfg(feature = "emit")]
pub mod module;
#[cfg(feature = "emit")]
mod roles;
#[cfg(feature = "sim")]
mod semantics;
#[cfg(feature = "sim")]
pub mod sim;
#[cfg(feature = "proptest")]
pub mod strategy;
#[cfg(feature = "syntax")]
pub mod syntax;
#[cfg(feature = "emit")]
mod text;
#[cfg(feature = "verify")]
pub mod verify;
#[cfg(feature = "x86")]
pub mod x86;

#[cfg(feature = "emit")]
pub use error::{Error, ErrorKind};
