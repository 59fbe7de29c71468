//! TensorFlow's arithmetic on single elements.

use crate::frontend::mlir::ops::{Binary, Unary};
use crate::frontend::mlir::types::Dtype;
use crate::ir::{BinOp, Builder, Cast, Cond, Conversion, FloatCond, FloatOp, Type, Value};

/// Arithmetic on one type. It folds the constants that indices and shapes are made of.
pub(super) struct Arithmetic<'b> {
    b: &'b mut Builder,
    dtype: Dtype,
}

impl Dtype {
    pub(super) fn on(self, b: &mut Builder) -> Arithmetic<'_> {
        Arithmetic { b, dtype: self }
    }

    /// The number that an integer constant stands for.
    pub(super) fn known(self, b: &Builder, value: Value) -> Option<i128> {
        let bits = b.function.constant(value).filter(|_| !self.is_float())?;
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
        self.b.constant(self.dtype.ty, bits)
    }

    fn both(&self, a: Value, b: Value) -> Option<(i128, i128)> {
        self.dtype.known(self.b, a).zip(self.dtype.known(self.b, b))
    }

    /// The caller sees to it that no integer is divided by zero.
    pub(super) fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        match op {
            Binary::Compare(cond) => self.compare(cond, a, b),
            Binary::Logical(op) | Binary::Bitwise(op) => self.integer(op, a, b),
            Binary::Minimum => self.extremum(a, b, [b, a]),
            Binary::Maximum => self.extremum(a, b, [a, b]),
            _ if self.dtype.is_float() => self.float(op, a, b),
            Binary::Add => self.integer(BinOp::Add, a, b),
            Binary::Sub => self.integer(BinOp::Sub, a, b),
            Binary::Mul => self.integer(BinOp::Mul, a, b),
            Binary::LeftShift => self.shift(BinOp::Shl, a, b),
            Binary::RightShift => {
                self.shift(if self.dtype.is_signed { BinOp::AShr } else { BinOp::LShr }, a, b)
            }
            Binary::FloorMod if !self.dtype.is_signed => self.b.binary(BinOp::URem, a, b),
            _ if !self.dtype.is_signed => self.b.binary(BinOp::UDiv, a, b),
            _ => self.signed_division(op, a, b),
        }
    }

    pub(super) fn with_number(&mut self, op: Binary, a: Value, number: i64) -> Value {
        let number = self.number(number);
        self.binary(op, a, number)
    }

    fn integer(&mut self, op: BinOp, a: Value, b: Value) -> Value {
        let folded = match (op, self.dtype.known(self.b, a), self.dtype.known(self.b, b)) {
            (BinOp::Add | BinOp::Sub | BinOp::Or, _, Some(0)) | (BinOp::Mul, _, Some(1)) => {
                return a;
            }
            (BinOp::Add | BinOp::Or, Some(0), _) => return b,
            (BinOp::Add, Some(a), Some(b)) => a + b,
            (BinOp::Sub, Some(a), Some(b)) => a - b,
            (BinOp::Mul, Some(a), Some(b)) => a.wrapping_mul(b),
            _ => return self.b.binary(op, a, b),
        };
        self.b.constant(self.dtype.ty, folded)
    }

    fn compare(&mut self, cond: Cond, a: Value, b: Value) -> Value {
        use {Cond::*, core::cmp::Ordering as Order};
        let (float, unsigned, holds): (_, _, fn(Order) -> bool) = match cond {
            Slt => (FloatCond::Olt, Ult, Order::is_lt),
            Sle => (FloatCond::Ole, Ule, Order::is_le),
            Sgt => (FloatCond::Ogt, Ugt, Order::is_gt),
            Sge => (FloatCond::Oge, Uge, Order::is_ge),
            Eq => (FloatCond::Oeq, Eq, Order::is_eq),
            _ => (FloatCond::Une, Ne, Order::is_ne),
        };
        match self.both(a, b) {
            Some((a, b)) => self.b.constant(Type::I1, holds(a.cmp(&b)).into()),
            None if self.dtype.is_float() => self.b.compare_floats(float, a, b),
            None => self.b.compare(if self.dtype.is_signed { cond } else { unsigned }, a, b),
        }
    }

    pub(super) fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        match self.b.function.constant(condition) {
            Some(bit) => [b, a][bit as usize],
            None => self.b.select(condition, a, b),
        }
    }

    fn is_negative(&mut self, a: Value) -> Value {
        self.with_number(Binary::Compare(Cond::Slt), a, 0)
    }

    /// `b` if the first of `compared` is less than the second or `b` is a NaN, and else `a`.
    fn extremum(&mut self, a: Value, b: Value, compared: [Value; 2]) -> Value {
        let is_better = self.compare(Cond::Slt, compared[0], compared[1]);
        let chosen = self.select(is_better, b, a);
        if !self.dtype.is_float() {
            return chosen;
        }
        let is_nan = self.b.compare_floats(FloatCond::Uno, b, b);
        self.select(is_nan, b, chosen)
    }

    fn shift(&mut self, op: BinOp, a: Value, by: Value) -> Value {
        let by = self.with_number(Binary::Maximum, by, 0);
        let by = self.with_number(Binary::Minimum, by, i64::from(self.dtype.ty.bits()) - 1);
        self.b.binary(op, a, by)
    }

    /// The least integer over -1 wraps around, which the IR's division leaves undefined.
    fn signed_division(&mut self, op: Binary, a: Value, b: Value) -> Value {
        let one = self.number(1);
        let negated = self.unary(Unary::Neg, a);
        let is_minus_one = self.with_number(Binary::Compare(Cond::Eq), b, -1);
        let a = self.select(is_minus_one, negated, a);
        let b = self.select(is_minus_one, one, b);
        let quotient = self.b.binary(BinOp::SDiv, a, b);
        let remainder = self.b.binary(BinOp::SRem, a, b);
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

    fn floored_remainder(&mut self, remainder: Value, divisor: Value) -> Value {
        let is_off = self.has_other_sign(remainder, divisor);
        let moved = self.binary(Binary::Add, remainder, divisor);
        self.select(is_off, moved, remainder)
    }

    /// Whether `remainder` is not zero, and differs from `divisor` in sign.
    fn has_other_sign(&mut self, remainder: Value, divisor: Value) -> Value {
        let signs = [remainder, divisor].map(|value| self.is_negative(value));
        let differ = self.b.binary(BinOp::Xor, signs[0], signs[1]);
        let is_inexact = self.with_number(Binary::Compare(Cond::Ne), remainder, 0);
        self.b.binary(BinOp::And, differ, is_inexact)
    }

    fn float(&mut self, op: Binary, a: Value, b: Value) -> Value {
        match op {
            Binary::Add => self.b.float(FloatOp::Add, &[a, b]),
            Binary::Sub => self.b.float(FloatOp::Sub, &[a, b]),
            Binary::Mul => self.b.float(FloatOp::Mul, &[a, b]),
            Binary::FloorDiv => {
                let quotient = self.b.float(FloatOp::Div, &[a, b]);
                self.unary(Unary::Floor, quotient)
            }
            Binary::FloorMod => {
                let remainder = self.fmod(a, b);
                self.floored_remainder(remainder, b)
            }
            _ => self.b.float(FloatOp::Div, &[a, b]),
        }
    }

    /// C's `fmod`, by long division, so that the code needs no libm. Every step is exact.
    fn fmod(&mut self, a: Value, b: Value) -> Value {
        let ty = self.dtype.ty;
        let [dividend, divisor] = [a, b].map(|value| self.b.float(FloatOp::Abs, &[value]));
        let [double, halve, done] =
            [&[ty][..], &[ty, ty], &[ty]].map(|params| self.b.block(params));
        // Zero times the dividend over the divisor is a NaN just if the result is one.
        let zero = self.number(0);
        let two = self.number(2);
        let nothing = self.float(Binary::Mul, dividend, zero);
        let nothing = self.float(Binary::Div, nothing, divisor);
        let is_nan = self.b.compare_floats(FloatCond::Uno, nothing, nothing);
        let is_small = self.compare(Cond::Slt, dividend, divisor);
        let is_settled = self.b.binary(BinOp::Or, is_nan, is_small);
        let settled = self.select(is_nan, nothing, dividend);
        self.b.branch(is_settled, (done, &[settled]), (double, &[divisor]));

        self.b.switch_to(double);
        let step = self.b.params(double)[0];
        let larger = self.float(Binary::Mul, step, two);
        let fits = self.compare(Cond::Sle, larger, dividend);
        self.b.branch(fits, (double, &[larger]), (halve, &[dividend, step]));

        self.b.switch_to(halve);
        let rest = self.b.params(halve)[0];
        let step = self.b.params(halve)[1];
        let fits = self.compare(Cond::Sle, step, rest);
        let less = self.float(Binary::Sub, rest, step);
        let rest = self.select(fits, less, rest);
        let smaller = self.float(Binary::Div, step, two);
        let goes_on = self.compare(Cond::Sgt, step, divisor);
        self.b.branch(goes_on, (halve, &[rest, smaller]), (done, &[rest]));

        self.b.switch_to(done);
        self.b.float(FloatOp::CopySign, &[self.b.params(done)[0], a])
    }

    pub(super) fn unary(&mut self, op: Unary, a: Value) -> Value {
        let zero = self.number(0);
        match op {
            Unary::Neg if self.dtype.is_float() => self.b.float(FloatOp::Neg, &[a]),
            Unary::Abs if self.dtype.is_float() => self.b.float(FloatOp::Abs, &[a]),
            Unary::Neg => self.integer(BinOp::Sub, zero, a),
            Unary::Abs => {
                let is_negative = self.is_negative(a);
                let negated = self.unary(Unary::Neg, a);
                self.select(is_negative, negated, a)
            }
            Unary::Square => self.binary(Binary::Mul, a, a),
            Unary::Relu => self.binary(Binary::Maximum, a, zero),
            Unary::Not | Unary::Invert => self.with_number(Binary::Bitwise(BinOp::Xor), a, -1),
            Unary::Floor => {
                let nearest = self.b.float(FloatOp::Rint, &[a]);
                let is_above = self.compare(Cond::Sgt, nearest, a);
                let below = self.with_number(Binary::Sub, nearest, 1);
                self.select(is_above, below, nearest)
            }
        }
    }

    pub(super) fn cast(&mut self, a: Value, to: Dtype) -> Value {
        let from = self.dtype;
        match (from.is_float(), to.is_float()) {
            _ if from.ty == to.ty => a,
            _ if to == Dtype::BOOL => self.with_number(Binary::Compare(Cond::Ne), a, 0),
            (true, true) => self.b.convert(Conversion::Precision, a, to.ty),
            (false, true) if from.is_signed => self.b.convert(Conversion::FromSigned, a, to.ty),
            (false, true) => self.b.convert(Conversion::FromUnsigned, a, to.ty),
            (true, false) if to.ty == Type::I64 && !to.is_signed => {
                self.b.convert(Conversion::ToUnsigned, a, to.ty)
            }
            // As on x86, a value that is somewhat out of a narrow type's range wraps around.
            (true, false) => {
                let wide = self.b.convert(Conversion::ToSigned, a, Type::I64);
                Dtype::INDEX.on(self.b).cast(wide, to)
            }
            _ => match from.known(self.b, a) {
                Some(number) => self.b.constant(to.ty, number),
                None if to.ty.bits() < from.ty.bits() => self.b.cast(Cast::Trunc, a, to.ty),
                None => self.b.cast(if from.is_signed { Cast::SExt } else { Cast::ZExt }, a, to.ty),
            },
        }
    }

    /// The integer that holds an element in memory.
    pub(super) fn stored(&mut self, a: Value) -> Value {
        match self.dtype {
            Dtype::BOOL => self.cast(a, Dtype::BYTE),
            dtype if dtype.is_float() => self.b.cast(Cast::Bitcast, a, dtype.ty.as_int()),
            _ => a,
        }
    }

    pub(super) fn loaded(&mut self, bits: Value) -> Value {
        match self.dtype {
            Dtype::BOOL => Dtype::BYTE.on(self.b).cast(bits, Dtype::BOOL),
            dtype if dtype.is_float() => self.b.cast(Cast::Bitcast, bits, dtype.ty),
            _ => bits,
        }
    }
}
