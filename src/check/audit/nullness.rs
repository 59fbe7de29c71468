//! Whether a value is zero, as a domain for `semantics`. It follows a failed comparison through the
//! arithmetic with which compilers make a truth value of it.

use super::values::Value;
use crate::semantics::partial::Partial;
use crate::semantics::{Binary, Domain, Unary};

#[derive(Clone, Copy)]
pub(super) struct Nullness {
    pub(super) is_zero: Option<bool>,
    /// What it is, if it is a register or a constant.
    pub(super) value: Option<Value>,
    /// What it has proved not to be.
    pub(super) differs_from: Option<Value>,
}

impl Nullness {
    fn computed(is_zero: Option<bool>) -> Self {
        Self { is_zero, ..Self::UNKNOWN }
    }

    fn differs(&self, other: &Self) -> bool {
        let says_so = |a: &Self, b: &Self| a.differs_from.is_some() && a.differs_from == b.value;
        says_so(self, other) || says_so(other, self)
    }
}

impl Domain for Nullness {
    fn constant(value: u64) -> Self {
        Self { is_zero: Some(value == 0), value: Value::constant(value), differs_from: None }
    }

    /// An extension may drop just the bits that are set.
    fn unary(&self, _: Unary) -> Self {
        Self::UNKNOWN
    }

    fn binary(&self, operator: Binary, other: &Self) -> Self {
        Self::computed(match operator {
            Binary::Xor | Binary::Sub if self.differs(other) => Some(false),
            Binary::Or if self.is_zero == Some(false) || other.is_zero == Some(false) => {
                Some(false)
            }
            Binary::Or => self.is_zero.and(other.is_zero),
            // `x < 1` is `x == 0`, and `0 < x` is `x != 0`.
            Binary::LessUnsigned if other.value == Value::constant(1) => {
                self.is_zero.map(|is_zero| !is_zero)
            }
            Binary::LessUnsigned if self.value == Some(Value::ZERO) => other.is_zero,
            _ => None,
        })
    }

    fn select(&self, _: &Self, _: &Self) -> Self {
        Self::UNKNOWN
    }
}

impl Partial for Nullness {
    const UNKNOWN: Self = Self { is_zero: None, value: None, differs_from: None };
}
