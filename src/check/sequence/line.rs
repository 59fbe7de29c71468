//! Values that change by the same amount in each iteration of a loop, as a domain for `semantics`.

use crate::semantics::partial::Partial;
use crate::semantics::{Binary, Domain, Unary};

/// A value that changes by the same amount in each iteration.
#[derive(Clone, Copy)]
pub(super) struct Line {
    first: i128,
    slope: i128,
}

impl Line {
    /// The line with these values in the first two iterations.
    pub(super) fn through(first: u64, second: u64) -> Self {
        Self {
            first: first.cast_signed().into(),
            slope: second.wrapping_sub(first).cast_signed().into(),
        }
    }

    pub(super) fn is_flat(self) -> bool {
        self.slope == 0
    }

    fn is_zero(self) -> bool {
        self.first == 0 && self.is_flat()
    }

    /// Its values in the first two iterations.
    fn values(self) -> [u64; 2] {
        [self.first as u64, (self.first + self.slope) as u64]
    }

    /// For how many iterations it stays between two neighbouring multiples of 2^`bits`.
    pub(super) fn stays_within(self, bits: u32) -> u64 {
        let offset = self.first.rem_euclid(1 << bits);
        self.lasts(if self.slope < 0 { offset } else { (1 << bits) - 1 - offset })
    }

    /// For how many iterations it compares with `other` as it does at first, signed and unsigned.
    fn compares_alike(self, other: Self) -> u64 {
        let gap = Self { first: self.first - other.first, slope: self.slope - other.slope };
        let is_widening = gap.first.signum() * gap.slope.signum() == 1;
        let keeps_order =
            if is_widening { u64::MAX } else { gap.lasts((gap.first.abs() - 1).max(0)) };
        keeps_order.min(self.stays_within(63)).min(other.stays_within(63))
    }

    /// For how many iterations it has moved by no more than `room`.
    fn lasts(self, room: i128) -> u64 {
        let further = room.checked_div(self.slope.abs());
        further.map_or(u64::MAX, |further| u64::try_from(further + 1).unwrap_or(u64::MAX))
    }
}

/// How a computed value goes on from the first two iterations.
#[derive(Clone, Copy)]
pub(super) enum Trend {
    /// It follows the line for so many iterations in all. `u64::MAX` is for ever.
    Linear {
        line: Line,
        iterations: u64,
    },
    Unknown,
}

impl Trend {
    pub(super) fn for_ever(line: Line) -> Self {
        Self::Linear { line, iterations: u64::MAX }
    }

    /// For how many iterations it is a line, if it is known to be one.
    pub(super) fn iterations(self) -> Option<u64> {
        match self {
            Self::Linear { iterations, .. } => Some(iterations),
            Self::Unknown => None,
        }
    }
}

impl Domain for Trend {
    fn constant(value: u64) -> Self {
        Self::for_ever(Line::through(value, value))
    }

    fn unary(&self, operator: Unary) -> Self {
        let Self::Linear { line, iterations } = *self else { return Self::Unknown };
        let limit = match operator {
            _ if line.is_flat() => u64::MAX,
            // An extension adds one constant until the value crosses a multiple of its sign bit. One
            // of fewer bits wraps around too soon to be worth a skip.
            Unary::SignExtend(bits @ 32..) | Unary::ZeroExtend(bits @ 32..) => {
                line.stays_within(bits - 1)
            }
            _ => return Self::Unknown,
        };
        let [first, second] = line.values().map(|value| value.unary(operator));
        Self::Linear { line: Line::through(first, second), iterations: iterations.min(limit) }
    }

    fn binary(&self, operator: Binary, other: &Self) -> Self {
        let Self::Linear { line: a, iterations: a_iterations } = *self else {
            return Self::Unknown;
        };
        let Self::Linear { line: b, iterations: b_iterations } = *other else {
            return Self::Unknown;
        };
        let limit = match operator {
            _ if a.is_flat() && b.is_flat() => u64::MAX,
            Binary::Add | Binary::Sub => u64::MAX,
            // These are copies.
            Binary::Or if a.is_zero() || b.is_zero() => u64::MAX,
            Binary::ShiftLeft | Binary::ShiftRightUnsigned if b.is_zero() => u64::MAX,
            Binary::Equal | Binary::LessSigned | Binary::LessUnsigned => a.compares_alike(b),
            _ => return Self::Unknown,
        };
        let [first, second] =
            [0, 1].map(|turn| a.values()[turn].binary(operator, &b.values()[turn]));
        let iterations = a_iterations.min(b_iterations).min(limit);
        Self::Linear { line: Line::through(first, second), iterations }
    }

    fn select(&self, if_one: &Self, if_zero: &Self) -> Self {
        let Self::Linear { line: condition, iterations: limit } = *self else {
            return Self::Unknown;
        };
        let chosen = if condition.is_zero() { if_zero } else { if_one };
        match *chosen {
            Self::Linear { line, iterations } if condition.is_flat() => {
                Self::Linear { line, iterations: iterations.min(limit) }
            }
            _ => Self::Unknown,
        }
    }
}

impl Partial for Trend {
    const UNKNOWN: Self = Self::Unknown;
}
