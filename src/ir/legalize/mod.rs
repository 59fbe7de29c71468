//! The operations that no single [`Op`](super::Op) does, as expansions into those that exist.
//!
//! Each is a method of [`Builder`](super::Builder) that adds to the current block, so every front end
//! gets the same code, and the verifier, the interpreter and the code generator need not know of it.
//! A public method checks the types of its operands, and the others trust their callers. An expansion with
//! a loop says so, and leaves another block current.
//!
//! Where the machine has no instruction, the expansion calls the function of libc, libm or libgcc that
//! llc's code calls.
//!
//! What depends on the CPU cannot be expanded as it is built. `pass` does that to a finished function.

mod address;
mod atomic;
mod bits;
mod float;
mod float16;
mod format;
mod frame;
mod integer;
mod lanes;
mod machine;
mod masked;
mod math;
mod overflow;
pub(crate) mod pass;
mod reduce;
mod runtime;
mod transfer;
pub(crate) mod wide;

use smallvec::SmallVec;

pub use bits::Direction;
pub(crate) use format::QUAD;
pub(crate) use masked::Spread;
pub(crate) use math::MathFunction;
pub use overflow::CheckedOp;
pub use reduce::Reduction;
pub(crate) use transfer::{Area, Inlining, MAX_INLINE_TRANSFER, Transfer};

use super::Value;
pub(crate) use super::{Extremum, Sign};

/// The scalars that one value of a source language is split into.
pub(crate) type Parts = SmallVec<[Value; 2]>;
