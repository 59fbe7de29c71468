//! The operations on floats, and those on the bits of a word.

use super::Type;

/// Arithmetic on floats of one type, rounded to the nearest. Which NaN it yields is unspecified.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FloatOp {
    /// `a + b`.
    Add,
    /// `a - b`.
    Sub,
    /// `a * b`.
    Mul,
    /// `a / b`.
    Div,
    /// `a * b + c`, rounded once.
    MulAdd,
    /// `a * b - c`, rounded once.
    MulSub,
    /// The square root of `a`.
    Sqrt,
    /// The integer nearest to `a`, and in a tie the even one.
    Rint,
    /// The lesser of `a` and `b`, as IEEE 754-2008's minNum: a quiet NaN loses to a number.
    MinNum,
    /// The greater of `a` and `b`, as IEEE 754-2008's maxNum: a quiet NaN loses to a number.
    MaxNum,
    /// `a` with its sign bit flipped.
    Neg,
    /// `a` with its sign bit cleared.
    Abs,
    /// `a` with the sign bit of `b`.
    CopySign,
}

impl FloatOp {
    pub(crate) fn operand_count(self) -> usize {
        match self {
            Self::Sqrt | Self::Rint | Self::Neg | Self::Abs => 1,
            Self::MulAdd | Self::MulSub => 3,
            _ => 2,
        }
    }
}

/// A comparison of two floats of one type. They are unordered if either is a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FloatCond {
    /// `a == b`.
    Oeq,
    /// `a < b || a > b`.
    One,
    /// `a < b`.
    Olt,
    /// `a <= b`.
    Ole,
    /// `a > b`.
    Ogt,
    /// `a >= b`.
    Oge,
    /// Ordered.
    Ord,
    /// Unordered, or `a == b`.
    Ueq,
    /// `a != b`, which includes unordered.
    Une,
    /// Unordered, or `a < b`.
    Ult,
    /// Unordered, or `a <= b`.
    Ule,
    /// Unordered, or `a > b`.
    Ugt,
    /// Unordered, or `a >= b`.
    Uge,
    /// Unordered.
    Uno,
}

/// A conversion of a number to or from a float. Integers wider than 64 bits need libgcc.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Conversion {
    /// A float to the nearest of another precision.
    Precision,
    /// A signed integer to the nearest float.
    FromSigned,
    /// An unsigned integer to the nearest float.
    FromUnsigned,
    /// A float to a signed integer, towards zero. One that is out of range gives some value.
    ToSigned,
    /// A float to an unsigned integer, towards zero. One that is out of range gives some value.
    ToUnsigned,
}

/// A set of the classes of floats. The bits are those of `llvm.is.fpclass`, from the lowest: signalling
/// and quiet NaNs, and then the eight from negative to positive infinity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Classes(pub(crate) u16);

impl Classes {
    pub(crate) const COUNT: u32 = 10;

    pub(crate) fn has(self, class: u32) -> bool {
        self.0 >> class & 1 != 0
    }
}

/// What one instruction does to the bits of a word. `legalize` builds other widths out of these.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum BitOp {
    LeadingZeros,
    TrailingZeros,
    SwapBytes,
    Reverse,
    /// By the second operand, modulo the width.
    RotateRight,
    /// The upper half of the signed product.
    MulHigh,
    MulHighUnsigned,
}

impl BitOp {
    pub(crate) fn operand_count(self) -> usize {
        if matches!(self, Self::RotateRight | Self::MulHigh | Self::MulHighUnsigned) {
            2
        } else {
            1
        }
    }

    pub(crate) fn takes(self, ty: Type) -> bool {
        match (self, ty) {
            (_, Type::I64) | (Self::SwapBytes, Type::I16) | (Self::Reverse, Type::I8) => true,
            (Self::MulHigh | Self::MulHighUnsigned, _) => false,
            _ => ty == Type::I32,
        }
    }
}
