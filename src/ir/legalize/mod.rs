//! The operations that no single [`Op`](super::Op) does, as expansions into those that exist.
//!
//! Each is a method of [`Builder`](super::Builder) that adds to the current block, so every front end
//! gets the same code, and the verifier, the interpreter and the code generator need not know of it.
//! The caller checks the types of the operands. An expansion with a loop says so, and leaves another
//! block current.
//!
//! Where the machine has no instruction, the expansion calls the function of libc, libm or libgcc that
//! llc's code calls.

mod address;
mod atomic;
mod bits;
mod float;
mod format;
mod frame;
mod integer;
mod machine;
mod math;
mod overflow;
mod runtime;
mod transfer;
pub(crate) mod wide;

use smallvec::SmallVec;

pub(crate) use bits::Direction;
pub(crate) use format::QUAD;
pub(crate) use math::MathFunction;
pub(crate) use overflow::CheckedOp;
pub(crate) use transfer::{Area, Inlining, MAX_INLINE_TRANSFER, Transfer};

use super::{BinOp, Cast, Type, Value};

/// The scalars that one value of a source language is split into.
pub(crate) type Parts = SmallVec<[Value; 2]>;

/// How an operation reads its integers.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sign {
    Signed,
    Unsigned,
}

impl Sign {
    pub(crate) fn signed_if(is_signed: bool) -> Self {
        if is_signed { Self::Signed } else { Self::Unsigned }
    }

    fn pick<T>(self, signed: T, unsigned: T) -> T {
        match self {
            Self::Signed => signed,
            Self::Unsigned => unsigned,
        }
    }

    /// The cast that widens an integer and keeps its number.
    fn extension(self) -> Cast {
        self.pick(Cast::SExt, Cast::ZExt)
    }

    pub(crate) fn right_shift(self) -> BinOp {
        self.pick(BinOp::AShr, BinOp::LShr)
    }

    /// The bits of the least and the greatest number of a type.
    fn limits(self, ty: Type) -> (i128, i128) {
        let most_negative = -1 << (ty.bits() - 1);
        self.pick((most_negative, !most_negative), (0, -1))
    }
}

/// Which of two numbers a minimum or a maximum yields.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extremum {
    Min,
    Max,
}
