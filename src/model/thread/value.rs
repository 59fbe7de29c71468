//! Numbers that remember which loads they were computed from.

use crate::model::event::Loads;
use crate::semantics::{Binary, Domain, Unary};

/// What a register holds. A dependency is a matter of form: `x ^ x` still depends on `x`.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::model) struct Value {
    pub(in crate::model) bits: u64,
    pub(in crate::model) loads: Loads,
}

impl Domain for Value {
    #[inline(always)]
    fn constant(bits: u64) -> Self {
        Self { bits, loads: Loads::NONE }
    }

    #[inline(always)]
    fn unary(&self, operator: Unary) -> Self {
        Self { bits: self.bits.unary(operator), loads: self.loads }
    }

    #[inline(always)]
    fn binary(&self, operator: Binary, other: &Self) -> Self {
        Self { bits: self.bits.binary(operator, &other.bits), loads: self.loads | other.loads }
    }

    #[inline(always)]
    fn select(&self, if_one: &Self, if_zero: &Self) -> Self {
        let bits = self.bits.select(&if_one.bits, &if_zero.bits);
        Self { bits, loads: self.loads | if_one.loads | if_zero.loads }
    }
}

/// What is loaded or stored. It is zero above the size of the access.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::model) struct Data {
    pub(in crate::model) bits: u128,
    pub(in crate::model) loads: Loads,
}

impl Data {
    pub(in crate::model) fn constant(bits: u128) -> Self {
        Self { bits, loads: Loads::NONE }
    }

    #[inline]
    pub(in crate::model) fn join([low, high]: [Value; 2]) -> Self {
        let bits = u128::from(high.bits) << 64 | u128::from(low.bits);
        Self { bits, loads: low.loads | high.loads }
    }

    /// The low and the high doubleword.
    #[inline]
    pub(in crate::model) fn split(self) -> [Value; 2] {
        [self.bits as u64, (self.bits >> 64) as u64].map(|bits| Value { bits, loads: self.loads })
    }

    #[inline]
    pub(in crate::model) fn low(self) -> Value {
        self.split()[0]
    }
}

impl From<Value> for Data {
    #[inline]
    fn from(value: Value) -> Self {
        Self { bits: value.bits.into(), loads: value.loads }
    }
}
