//! Arithmetic that detects overflow or saturates, at any width up to 128 bits.

use super::Sign;
use crate::ir::{BinOp, BitOp, Builder, Cast, Cond, Type, Value};

/// An operation whose exact result may not fit its type.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CheckedOp {
    Add,
    Sub,
    Mul,
    Shl,
}

impl CheckedOp {
    pub(super) fn wrapping(self) -> BinOp {
        match self {
            Self::Add => BinOp::Add,
            Self::Sub => BinOp::Sub,
            Self::Mul => BinOp::Mul,
            Self::Shl => BinOp::Shl,
        }
    }
}

impl Builder {
    /// The wrapped result, and an `i1` that tells whether it differs from the exact one.
    pub(crate) fn with_overflow(
        &mut self,
        op: CheckedOp,
        sign: Sign,
        a: Value,
        b: Value,
    ) -> [Value; 2] {
        if op == CheckedOp::Mul {
            return self.product_with_overflow(sign, a, b);
        }
        let result = self.binary(op.wrapping(), a, b);
        let overflows = match (op, sign) {
            (CheckedOp::Add, Sign::Unsigned) => self.compare(Cond::Ult, result, a),
            (CheckedOp::Sub, Sign::Unsigned) => self.compare(Cond::Ult, a, b),
            (CheckedOp::Shl, _) => {
                let restored = self.binary(sign.right_shift(), result, b);
                self.compare(Cond::Ne, restored, a)
            }
            // The exact result is below `a` just if we add a negative number or subtract a positive one.
            _ => {
                let lowering = if op == CheckedOp::Add { Cond::Slt } else { Cond::Sgt };
                let should_fall = self.compare_with(lowering, b, 0);
                let has_fallen = self.compare(Cond::Slt, result, a);
                self.binary(BinOp::Xor, should_fall, has_fallen)
            }
        };
        [result, overflows]
    }

    /// The number of the type that is nearest to the exact sum, difference or left shift.
    pub(crate) fn saturating(&mut self, op: CheckedOp, sign: Sign, a: Value, b: Value) -> Value {
        let (least, greatest) = sign.limits(self.ty(a));
        let [result, overflows] = self.with_overflow(op, sign, a, b);
        match (op, sign) {
            (CheckedOp::Sub, Sign::Unsigned) => self.constant_if(overflows, least, result),
            (_, Sign::Unsigned) => {
                let ones_if_overflows = self.resize(overflows, self.ty(a), Sign::Signed);
                self.binary(BinOp::Or, result, ones_if_overflows)
            }
            // A sum, a difference or a shift can only overflow on the side where `a` is. The least
            // number is the greatest with all its bits flipped.
            (_, Sign::Signed) => {
                let side = self.sign_mask(a);
                let limit = self.with_constant(BinOp::Xor, side, greatest);
                self.select(overflows, limit, result)
            }
        }
    }

    /// Multiplies in whole registers. The product may overflow those, or only the narrower type.
    fn product_with_overflow(&mut self, sign: Sign, a: Value, b: Value) -> [Value; 2] {
        let ty = self.ty(a);
        let registers = if ty.bits() <= 64 { Type::I64 } else { Type::I128 };
        let a = self.resize(a, registers, sign);
        let b = self.resize(b, registers, sign);
        let low = self.binary(BinOp::Mul, a, b);
        let result = self.resize(low, ty, sign);
        if ty == registers {
            return [result, self.overflows_registers(sign, a, b, low)];
        }
        let restored = self.cast(sign.extension(), result, registers);
        let is_truncated = self.compare(Cond::Ne, restored, low);
        if 2 * ty.bits() <= registers.bits() {
            return [result, is_truncated];
        }
        let overflows = self.overflows_registers(sign, a, b, low);
        [result, self.binary(BinOp::Or, is_truncated, overflows)]
    }

    /// Whether the upper half of `a * b` is more than the extension of its lower half, `low`.
    fn overflows_registers(&mut self, sign: Sign, a: Value, b: Value, low: Value) -> Value {
        let high = match self.ty(a) {
            Type::I64 => self.bit_op(sign.pick(BitOp::MulHigh, BitOp::MulHighUnsigned), &[a, b]),
            _ => self.high_product_128(sign, a, b),
        };
        let extension = match sign {
            Sign::Signed => self.sign_mask(low),
            Sign::Unsigned => self.constant(self.ty(low), 0),
        };
        self.compare(Cond::Ne, high, extension)
    }

    /// The upper 128 bits of a product, by long multiplication of 64-bit digits.
    fn high_product_128(&mut self, sign: Sign, a: Value, b: Value) -> Value {
        let [a0, a1] = self.digits(a);
        let [b0, b1] = self.digits(b);
        let a0_b0 = self.binary(BinOp::Mul, a0, b0);
        let a0_b1 = self.binary(BinOp::Mul, a0, b1);
        let a1_b0 = self.binary(BinOp::Mul, a1, b0);
        let a1_b1 = self.binary(BinOp::Mul, a1, b1);

        // A product of two digits plus one digit cannot overflow two digits.
        let [_, carry] = self.digits(a0_b0);
        let middle = self.binary(BinOp::Add, a0_b1, carry);
        let [middle, first_carry] = self.digits(middle);
        let middle = self.binary(BinOp::Add, a1_b0, middle);
        let [_, second_carry] = self.digits(middle);
        let carries = self.binary(BinOp::Add, first_carry, second_carry);
        let mut high = self.binary(BinOp::Add, a1_b1, carries);

        if sign == Sign::Signed {
            // Read as unsigned, a negative factor is 2^128 too large.
            for (factor, other) in [(a, b), (b, a)] {
                let ones_if_negative = self.sign_mask(factor);
                let excess = self.binary(BinOp::And, ones_if_negative, other);
                high = self.binary(BinOp::Sub, high, excess);
            }
        }
        high
    }

    /// The low and the high half of an `i128`, each as an `i128`.
    fn digits(&mut self, value: Value) -> [Value; 2] {
        self.halves(value).map(|half| self.cast(Cast::ZExt, half, Type::I128))
    }
}
