//! Integers of up to 128 bits: changes of width, operations with a constant, and extrema.

use core::cmp::Ordering;

use super::{Extremum, Sign};
use crate::ir::{BinOp, Builder, Cast, Cond, LaneOp, Type, Value};

impl Builder {
    /// `value` as type `to`: truncated, unchanged or extended.
    pub(crate) fn resize(&mut self, value: Value, to: Type, sign: Sign) -> Value {
        match self.ty(value).bits().cmp(&to.bits()) {
            Ordering::Less => self.cast(sign.extension(), value, to),
            Ordering::Equal => self.reinterpret(value, to),
            Ordering::Greater => self.cast(Cast::Trunc, value, to),
        }
    }

    /// The bits of `value`, as a type of the same size.
    pub(crate) fn reinterpret(&mut self, value: Value, to: Type) -> Value {
        if self.ty(value) == to { value } else { self.cast(Cast::Bitcast, value, to) }
    }

    /// Whether `values` are integers of one type, or vectors of them. If not, it notes the misuse.
    pub(super) fn accepts_integers(&mut self, values: &[Value]) -> bool {
        let are_valid =
            |this: &Self| values.iter().all(|&value| this.ty(value) == this.ty(values[0]).as_int());
        self.accepts(values, are_valid, "an operation on integers of one type is given others")
    }

    /// The lesser or the greater of two integers.
    pub fn extremum(&mut self, which: Extremum, sign: Sign, a: Value, b: Value) -> Value {
        if !self.accepts_integers(&[a, b]) {
            return a;
        }
        if self.ty(a).is_vector() {
            return self.lane_op(LaneOp::Extremum(which, sign), &[a, b]);
        }
        let cond = match which {
            Extremum::Min => sign.pick(Cond::Slt, Cond::Ult),
            Extremum::Max => sign.pick(Cond::Sgt, Cond::Ugt),
        };
        let a_wins = self.compare(cond, a, b);
        self.select(a_wins, a, b)
    }

    /// The magnitude of a signed integer. That of the least one wraps around to itself.
    pub fn abs(&mut self, value: Value) -> Value {
        if !self.accepts_integers(&[value]) {
            return value;
        }
        if self.ty(value).is_vector() {
            return self.lane_op(LaneOp::Abs, &[value]);
        }
        // With a mask of all ones this is `!value + 1`, and with one of zero it changes nothing.
        let mask = self.sign_mask(value);
        let flipped = self.binary(BinOp::Xor, value, mask);
        self.binary(BinOp::Sub, flipped, mask)
    }

    /// -1, 0 or 1 as `a` is below, equal to or above `b`. `to` has at least two bits.
    pub(crate) fn three_way_compare(&mut self, sign: Sign, a: Value, b: Value, to: Type) -> Value {
        let less = sign.pick(Cond::Slt, Cond::Ult);
        let is_above = self.compare(less, b, a);
        let is_above = self.cast(Cast::ZExt, is_above, to);
        let is_below = self.compare(less, a, b);
        let is_below = self.cast(Cast::ZExt, is_below, to);
        self.binary(BinOp::Sub, is_above, is_below)
    }

    /// `a op constant`.
    pub(crate) fn with_constant(
        &mut self,
        op: BinOp,
        a: Value,
        constant: impl Into<i128>,
    ) -> Value {
        let constant = self.constant(self.ty(a), constant.into());
        self.binary(op, a, constant)
    }

    /// `constant - value`.
    pub(super) fn subtract_from(&mut self, constant: u32, value: Value) -> Value {
        let constant = self.constant(self.ty(value), constant.into());
        self.binary(BinOp::Sub, constant, value)
    }

    /// `a cond constant`.
    pub(crate) fn compare_with(&mut self, cond: Cond, a: Value, constant: i128) -> Value {
        let constant = self.constant(self.ty(a), constant);
        self.compare(cond, a, constant)
    }

    /// `if condition { constant } else { otherwise }`.
    pub(super) fn constant_if(
        &mut self,
        condition: Value,
        constant: i128,
        otherwise: Value,
    ) -> Value {
        let constant = self.constant(self.ty(otherwise), constant);
        self.select(condition, constant, otherwise)
    }

    /// All ones if `value` is negative, and else zero.
    pub(super) fn sign_mask(&mut self, value: Value) -> Value {
        self.with_constant(BinOp::AShr, value, self.ty(value).lane_bits() - 1)
    }

    /// The low and the high 64 bits of an `i128`.
    pub(super) fn halves(&mut self, value: Value) -> [Value; 2] {
        let high = self.with_constant(BinOp::LShr, value, 64);
        [value, high].map(|half| self.cast(Cast::Trunc, half, Type::I64))
    }
}

/// The narrowest of `i32`, `i64` and `i128` that holds `ty`. The machine and libgcc work in those.
pub(super) fn container(ty: Type) -> Type {
    match ty.bits() {
        ..=32 => Type::I32,
        33..=64 => Type::I64,
        _ => Type::I128,
    }
}

/// Eight copies of a byte.
pub(super) fn in_each_byte(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}
