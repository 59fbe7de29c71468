//! Extrema, and arithmetic that detects overflow or saturates, at any width.

use smallvec::smallvec;

use crate::frontend::llvm::body::{Body, Parts};
use crate::frontend::llvm::expand::Sign;
use crate::ir::{BinOp, BitOp, Cast, Cond, Type, Value};

#[derive(Clone, Copy)]
pub(super) enum Integer {
    /// Yields the first argument if it compares so with the second, and else the second.
    Extremum(Cond),
    Abs,
    /// Yields -1, 0 or 1.
    Order(Sign),
    Mask,
    WithOverflow(Checked, Sign),
    Saturating(Checked, Sign),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Checked {
    Add,
    Sub,
    Mul,
    Shl,
}

impl Body<'_, '_> {
    pub(super) fn integer_intrinsic(
        &mut self,
        op: Integer,
        arguments: &[Value],
        result: Option<Type>,
    ) -> Option<Parts> {
        let &[a, b] = arguments else { return None };
        let ty = Some(self.type_of(a)).filter(|ty| !ty.is_float())?;
        let value = match op {
            Integer::Abs => self.abs(a),
            _ if self.type_of(b) != ty => return None,
            Integer::Extremum(cond) => {
                let is_a = self.b.compare(cond, a, b);
                self.b.select(is_a, a, b)
            }
            Integer::Order(sign) => self.order(sign, a, b, result.filter(|ty| ty.bits() > 1)?),
            Integer::Mask => self.b.binary(BinOp::And, a, b),
            Integer::Saturating(op, sign) => self.saturating(op, sign, a, b),
            Integer::WithOverflow(op, sign) => return Some(self.checked(op, sign, a, b).into()),
        };
        Some(smallvec![value])
    }

    fn abs(&mut self, a: Value) -> Value {
        let sign = self.sign_mask(a);
        let flipped = self.b.binary(BinOp::Xor, a, sign);
        self.b.binary(BinOp::Sub, flipped, sign)
    }

    fn order(&mut self, sign: Sign, a: Value, b: Value, to: Type) -> Value {
        let [above, below] = [(b, a), (a, b)].map(|(a, b)| {
            let is_less = self.b.compare(sign.pick(Cond::Slt, Cond::Ult), a, b);
            self.b.cast(Cast::ZExt, is_less, to)
        });
        self.b.binary(BinOp::Sub, above, below)
    }

    /// The wrapped result, and whether it is wrong.
    fn checked(&mut self, op: Checked, sign: Sign, a: Value, b: Value) -> [Value; 2] {
        let result = match op {
            Checked::Add => self.b.binary(BinOp::Add, a, b),
            Checked::Sub => self.b.binary(BinOp::Sub, a, b),
            Checked::Shl => self.b.binary(BinOp::Shl, a, b),
            Checked::Mul => return self.checked_product(sign, a, b),
        };
        let overflows = match (op, sign) {
            (Checked::Add, Sign::Unsigned) => self.b.compare(Cond::Ult, result, a),
            (Checked::Sub, Sign::Unsigned) => self.b.compare(Cond::Ult, a, b),
            (Checked::Shl, _) => {
                let back = self.b.binary(sign.pick(BinOp::AShr, BinOp::LShr), result, b);
                self.b.compare(Cond::Ne, back, a)
            }
            _ => {
                let lowering = if op == Checked::Add { Cond::Slt } else { Cond::Sgt };
                let should_fall = self.compare_with(lowering, b, 0);
                let has_fallen = self.b.compare(Cond::Slt, result, a);
                self.b.binary(BinOp::Xor, should_fall, has_fallen)
            }
        };
        [result, overflows]
    }

    /// Multiplies in whole registers. The product may overflow those, or only the narrower type.
    fn checked_product(&mut self, sign: Sign, a: Value, b: Value) -> [Value; 2] {
        let ty = self.type_of(a);
        let whole = if ty.bits() <= 64 { Type::I64 } else { Type::I128 };
        let [a, b] = [a, b].map(|factor| self.resized(factor, whole, sign.extension()));
        let low = self.b.binary(BinOp::Mul, a, b);
        let result = self.resized(low, ty, sign.extension());
        if ty == whole {
            return [result, self.overflows_whole(sign, a, b, low)];
        }
        let restored = self.b.cast(sign.extension(), result, whole);
        let is_cut = self.b.compare(Cond::Ne, restored, low);
        if 2 * ty.bits() <= whole.bits() {
            return [result, is_cut];
        }
        let overflows = self.overflows_whole(sign, a, b, low);
        [result, self.b.binary(BinOp::Or, is_cut, overflows)]
    }

    fn overflows_whole(&mut self, sign: Sign, a: Value, b: Value, low: Value) -> Value {
        let high = match self.type_of(a) {
            Type::I64 => self.bit_op(sign.pick(BitOp::MulHigh, BitOp::MulHighUnsigned), &[a, b]),
            _ => self.wide_high_product(sign, a, b),
        };
        let extension = match sign {
            Sign::Signed => self.sign_mask(low),
            Sign::Unsigned => self.b.constant(self.type_of(low), 0),
        };
        self.b.compare(Cond::Ne, high, extension)
    }

    /// The upper 128 bits of a product, by long multiplication of 64-bit digits.
    fn wide_high_product(&mut self, sign: Sign, a: Value, b: Value) -> Value {
        let [a0, a1] = self.digits(a);
        let [b0, b1] = self.digits(b);
        let [p00, p01, p10, p11] =
            [(a0, b0), (a0, b1), (a1, b0), (a1, b1)].map(|(a, b)| self.b.binary(BinOp::Mul, a, b));
        let [_, carry] = self.digits(p00);
        let middle = self.b.binary(BinOp::Add, p01, carry);
        let [middle, first_carry] = self.digits(middle);
        let middle = self.b.binary(BinOp::Add, p10, middle);
        let [_, second_carry] = self.digits(middle);
        let carries = self.b.binary(BinOp::Add, first_carry, second_carry);
        let unsigned = self.b.binary(BinOp::Add, p11, carries);
        // Read as unsigned, a negative factor is 2^128 too large.
        sign.pick(&[(a, b), (b, a)][..], &[]).iter().fold(unsigned, |high, &(factor, other)| {
            let is_negative = self.sign_mask(factor);
            let excess = self.b.binary(BinOp::And, is_negative, other);
            self.b.binary(BinOp::Sub, high, excess)
        })
    }

    fn digits(&mut self, value: Value) -> [Value; 2] {
        self.halves(value).map(|half| self.b.cast(Cast::ZExt, half, Type::I128))
    }

    fn saturating(&mut self, op: Checked, sign: Sign, a: Value, b: Value) -> Value {
        let (least, greatest) = sign.limits(self.type_of(a));
        let [result, overflows] = self.checked(op, sign, a, b);
        match (op, sign) {
            (Checked::Sub, Sign::Unsigned) => self.replaced_if(overflows, least, result),
            (_, Sign::Unsigned) => {
                let ones = self.resized(overflows, self.type_of(a), Cast::SExt);
                self.b.binary(BinOp::Or, result, ones)
            }
            // A sum, a difference or a shift can only overflow on the side where `a` is.
            (_, Sign::Signed) => {
                let side = self.sign_mask(a);
                let limit = self.with_constant(BinOp::Xor, side, greatest);
                self.b.select(overflows, limit, result)
            }
        }
    }
}
