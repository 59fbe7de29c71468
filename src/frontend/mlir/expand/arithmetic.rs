//! TensorFlow's arithmetic on single elements. What it shares with other languages is in `ir::legalize`.

use crate::frontend::mlir::ops::{Binary, Unary};
use crate::frontend::mlir::types::Dtype;
use crate::ir::legalize::{Extremum, Sign};
use crate::ir::{BinOp, Builder, Cond, FloatCond, FloatOp, Type, Value};

/// Arithmetic on one type. It folds the constants that indices and shapes are made of.
pub(super) struct Arithmetic<'b> {
    builder: &'b mut Builder,
    dtype: Dtype,
}

impl Dtype {
    pub(super) fn on(self, builder: &mut Builder) -> Arithmetic<'_> {
        Arithmetic { builder, dtype: self }
    }

    /// The number that an integer constant stands for.
    pub(super) fn known(self, builder: &Builder, value: Value) -> Option<i128> {
        if self.is_float() {
            return None;
        }
        let bits = builder.function.constant(value)?;
        Some(if self.is_signed { self.ty.signed(bits) } else { bits as i128 })
    }
}

impl Arithmetic<'_> {
    pub(super) fn number(&mut self, number: i64) -> Value {
        let bits = match self.dtype.ty {
            Type::F32 => (number as f32).to_bits().into(),
            Type::F64 => (number as f64).to_bits().into(),
            _ => number.into(),
        };
        self.builder.constant(self.dtype.ty, bits)
    }

    /// The numbers of two integers that are both constants.
    fn both_known(&self, a: Value, b: Value) -> Option<(i128, i128)> {
        self.dtype.known(self.builder, a).zip(self.dtype.known(self.builder, b))
    }

    /// The caller sees to it that no integer is divided by zero.
    pub(super) fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        match op {
            Binary::Compare(cond) => self.compare(cond, a, b),
            Binary::Logical(op) | Binary::Bitwise(op) => self.integer(op, a, b),
            Binary::Minimum => self.extremum(Extremum::Min, a, b),
            Binary::Maximum => self.extremum(Extremum::Max, a, b),
            _ if self.dtype.is_float() => self.float(op, a, b),
            Binary::Add => self.integer(BinOp::Add, a, b),
            Binary::Sub => self.integer(BinOp::Sub, a, b),
            Binary::Mul => self.integer(BinOp::Mul, a, b),
            Binary::LeftShift => self.shift(BinOp::Shl, a, b),
            Binary::RightShift => self.shift(self.dtype.sign().right_shift(), a, b),
            Binary::FloorMod if !self.dtype.is_signed => self.builder.binary(BinOp::URem, a, b),
            _ if !self.dtype.is_signed => self.builder.binary(BinOp::UDiv, a, b),
            _ => self.signed_division(op, a, b),
        }
    }

    pub(super) fn with_number(&mut self, op: Binary, a: Value, number: i64) -> Value {
        let number = self.number(number);
        self.binary(op, a, number)
    }

    fn integer(&mut self, op: BinOp, a: Value, b: Value) -> Value {
        let folded =
            match (op, self.dtype.known(self.builder, a), self.dtype.known(self.builder, b)) {
                (BinOp::Add | BinOp::Sub | BinOp::Or, _, Some(0)) | (BinOp::Mul, _, Some(1)) => {
                    return a;
                }
                (BinOp::Add | BinOp::Or, Some(0), _) => return b,
                (BinOp::Add, Some(a), Some(b)) => a + b,
                (BinOp::Sub, Some(a), Some(b)) => a - b,
                (BinOp::Mul, Some(a), Some(b)) => a.wrapping_mul(b),
                _ => return self.builder.binary(op, a, b),
            };
        self.builder.constant(self.dtype.ty, folded)
    }

    /// `cond` is the condition for signed integers.
    fn compare(&mut self, cond: Cond, a: Value, b: Value) -> Value {
        use core::cmp::Ordering as Order;
        let (float_cond, holds): (_, fn(Order) -> bool) = match cond {
            Cond::Slt => (FloatCond::Olt, Order::is_lt),
            Cond::Sle => (FloatCond::Ole, Order::is_le),
            Cond::Sgt => (FloatCond::Ogt, Order::is_gt),
            Cond::Sge => (FloatCond::Oge, Order::is_ge),
            Cond::Eq => (FloatCond::Oeq, Order::is_eq),
            _ => (FloatCond::Une, Order::is_ne),
        };
        match self.both_known(a, b) {
            Some((a, b)) => self.builder.constant(Type::I1, holds(a.cmp(&b)).into()),
            None if self.dtype.is_float() => self.builder.compare_floats(float_cond, a, b),
            None if self.dtype.is_signed => self.builder.compare(cond, a, b),
            None => self.builder.compare(cond.unsigned(), a, b),
        }
    }

    pub(super) fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        match self.builder.function.constant(condition) {
            Some(0) => b,
            Some(_) => a,
            None => self.builder.select(condition, a, b),
        }
    }

    fn is_negative(&mut self, a: Value) -> Value {
        self.with_number(Binary::Compare(Cond::Slt), a, 0)
    }

    /// It is `b` if that is strictly better or a NaN, and else `a`. No operation of IEEE 754 does just that.
    fn extremum(&mut self, which: Extremum, a: Value, b: Value) -> Value {
        if !self.dtype.is_float() && self.both_known(a, b).is_none() {
            return self.builder.extremum(which, self.dtype.sign(), b, a);
        }
        let is_better = match which {
            Extremum::Min => self.compare(Cond::Slt, b, a),
            Extremum::Max => self.compare(Cond::Slt, a, b),
        };
        let chosen = self.select(is_better, b, a);
        if !self.dtype.is_float() {
            return chosen;
        }
        let is_nan = self.builder.compare_floats(FloatCond::Uno, b, b);
        self.select(is_nan, b, chosen)
    }

    /// TensorFlow clamps the amount to the bits of the type.
    fn shift(&mut self, op: BinOp, a: Value, by: Value) -> Value {
        let by = self.with_number(Binary::Maximum, by, 0);
        let by = self.with_number(Binary::Minimum, by, i64::from(self.dtype.ty.bits()) - 1);
        self.builder.binary(op, a, by)
    }

    /// The least integer over -1 wraps around, which the IR's division leaves undefined.
    fn signed_division(&mut self, op: Binary, a: Value, b: Value) -> Value {
        let one = self.number(1);
        let negated = self.unary(Unary::Neg, a);
        let is_minus_one = self.with_number(Binary::Compare(Cond::Eq), b, -1);
        let a = self.select(is_minus_one, negated, a);
        let b = self.select(is_minus_one, one, b);
        let quotient = self.builder.binary(BinOp::SDiv, a, b);
        let remainder = self.builder.binary(BinOp::SRem, a, b);
        match op {
            Binary::FloorMod => self.floored_remainder(remainder, b),
            Binary::FloorDiv => {
                let was_rounded_up = self.has_other_sign(remainder, b);
                let lower = self.integer(BinOp::Sub, quotient, one);
                self.select(was_rounded_up, lower, quotient)
            }
            _ => quotient,
        }
    }

    /// Gives the remainder of a division that rounds towards zero the sign of the divisor.
    fn floored_remainder(&mut self, remainder: Value, divisor: Value) -> Value {
        let is_off = self.has_other_sign(remainder, divisor);
        let moved = self.binary(Binary::Add, remainder, divisor);
        self.select(is_off, moved, remainder)
    }

    /// Whether `remainder` is not zero, and differs from `divisor` in sign.
    fn has_other_sign(&mut self, remainder: Value, divisor: Value) -> Value {
        let signs = [remainder, divisor].map(|value| self.is_negative(value));
        let differ = self.builder.binary(BinOp::Xor, signs[0], signs[1]);
        let is_inexact = self.with_number(Binary::Compare(Cond::Ne), remainder, 0);
        self.builder.binary(BinOp::And, differ, is_inexact)
    }

    fn float(&mut self, op: Binary, a: Value, b: Value) -> Value {
        match op {
            Binary::Add => self.builder.float(FloatOp::Add, &[a, b]),
            Binary::Sub => self.builder.float(FloatOp::Sub, &[a, b]),
            Binary::Mul => self.builder.float(FloatOp::Mul, &[a, b]),
            Binary::FloorDiv => {
                let quotient = self.builder.float(FloatOp::Div, &[a, b]);
                self.builder.inline_floor(quotient)
            }
            Binary::FloorMod => {
                let remainder = self.builder.inline_fmod(a, b);
                self.floored_remainder(remainder, b)
            }
            _ => self.builder.float(FloatOp::Div, &[a, b]),
        }
    }

    pub(super) fn unary(&mut self, op: Unary, a: Value) -> Value {
        let zero = self.number(0);
        match op {
            Unary::Neg if self.dtype.is_float() => self.builder.float(FloatOp::Neg, &[a]),
            Unary::Abs if self.dtype.is_float() => self.builder.float(FloatOp::Abs, &[a]),
            Unary::Neg => self.integer(BinOp::Sub, zero, a),
            Unary::Abs => match self.dtype.known(self.builder, a) {
                Some(number) => self.builder.constant(self.dtype.ty, number.abs()),
                None if self.dtype.is_signed => self.builder.abs(a),
                None => a,
            },
            Unary::Square => self.binary(Binary::Mul, a, a),
            Unary::Relu => self.binary(Binary::Maximum, a, zero),
            Unary::Not | Unary::Invert => self.with_number(Binary::Bitwise(BinOp::Xor), a, -1),
            Unary::Floor => self.builder.inline_floor(a),
        }
    }

    pub(super) fn cast(&mut self, a: Value, to: Dtype) -> Value {
        let from = self.dtype;
        match (from.is_float(), to.is_float()) {
            _ if from.ty == to.ty => a,
            _ if to == Dtype::BOOL => self.with_number(Binary::Compare(Cond::Ne), a, 0),
            (true, true) => self.builder.change_precision(a, to.ty),
            (false, true) => self.builder.integer_to_float(from.sign(), a, to.ty),
            (true, false) if to.ty == Type::I64 => {
                self.builder.float_to_integer(to.sign(), a, to.ty)
            }
            // As on x86, a value that is somewhat out of a narrow type's range wraps around.
            (true, false) => {
                let wide = self.builder.float_to_integer(Sign::Signed, a, Type::I64);
                self.builder.resize(wide, to.ty, Sign::Signed)
            }
            (false, false) => match from.known(self.builder, a) {
                Some(number) => self.builder.constant(to.ty, number),
                None => self.builder.resize(a, to.ty, from.sign()),
            },
        }
    }

    /// The integer that holds an element in memory.
    pub(super) fn stored(&mut self, a: Value) -> Value {
        match self.dtype {
            Dtype::BOOL => self.cast(a, Dtype::BYTE),
            dtype => self.builder.reinterpret(a, dtype.ty.as_int()),
        }
    }

    /// The element that an integer in memory holds.
    pub(super) fn loaded(&mut self, bits: Value) -> Value {
        match self.dtype {
            Dtype::BOOL => Dtype::BYTE.on(self.builder).cast(bits, Dtype::BOOL),
            dtype => self.builder.reinterpret(bits, dtype.ty),
        }
    }
}
