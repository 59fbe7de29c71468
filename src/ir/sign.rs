//! The two choices that many operations on integers have.

use super::Type;

/// How an operation reads its integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// As two's complement.
    Signed,
    /// As numbers from zero up.
    Unsigned,
}

impl Sign {
    pub(crate) fn signed_if(is_signed: bool) -> Self {
        if is_signed { Self::Signed } else { Self::Unsigned }
    }

    pub(crate) fn pick<T>(self, signed: T, unsigned: T) -> T {
        match self {
            Self::Signed => signed,
            Self::Unsigned => unsigned,
        }
    }

    /// The bits of the least and the greatest number of a type.
    pub(crate) fn limits(self, ty: Type) -> (i128, i128) {
        let most_negative = -1 << (ty.lane_bits() - 1);
        self.pick((most_negative, !most_negative), (0, -1))
    }
}

/// Which of two numbers a minimum or a maximum yields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extremum {
    /// The lesser.
    Min,
    /// The greater.
    Max,
}
