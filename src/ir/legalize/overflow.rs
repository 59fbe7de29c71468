//! Arithmetic that detects overflow or saturates, at any width up to 128 bits.

use super::Sign;
use crate::ir::{BinOp, BitOp, Builder, Cast, Cond, LaneOp, Type, Value};

/// An operation whose exact result may not fit its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CheckedOp {
    /// `a + b`.
    Add,
    /// `a - b`.
    Sub,
    /// `a * b`.
    Mul,
    /// `a << b`. A shift by the width or more gives some value.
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
    ///
    /// ```
    /// use loongasm::ir::{Builder, CheckedOp, Interpreter, Module, Sign, Signature, Type};
    /// use loongasm::module::Binding;
    ///
    /// // Adds two bytes, and traps if the sum is no byte.
    /// let mut b = Builder::new(Signature::new().param(Type::I8).param(Type::I8).result(Type::I8));
    /// let &[x, y] = b.params(b.entry()) else { unreachable!() };
    /// let fits = b.block(&[]);
    /// let overflow = b.block(&[]);
    /// let [sum, overflows] = b.with_overflow(CheckedOp::Add, Sign::Unsigned, x, y);
    /// b.branch(overflows, (overflow, &[]), (fits, &[]));
    /// b.switch_to(fits);
    /// b.ret(&[sum]);
    /// b.switch_to(overflow);
    /// b.trap();
    ///
    /// let mut module = Module::new();
    /// let add = module.global("add");
    /// module.define_function(add, Binding::Global, b)?;
    /// assert_eq!(Interpreter::new(&module)?.call("add", &[200, 55])?, [255]);
    /// assert!(Interpreter::new(&module)?.call("add", &[200, 56]).is_err());
    /// # Ok::<(), loongasm::Error>(())
    /// ```
    pub fn with_overflow(&mut self, op: CheckedOp, sign: Sign, a: Value, b: Value) -> [Value; 2] {
        if !self.accepts_integers(&[a, b]) {
            return [a, a];
        }
        if op == CheckedOp::Mul {
            let results = self.each_lane_of_many(&[a, b], |this, lanes| {
                this.product_with_overflow(sign, lanes[0], lanes[1]).into()
            });
            return [results[0], results[1]];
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

    /// The number of the type that is nearest to the exact result.
    pub fn saturating(&mut self, op: CheckedOp, sign: Sign, a: Value, b: Value) -> Value {
        if !self.accepts_integers(&[a, b]) {
            return a;
        }
        if self.ty(a).is_vector() {
            match op {
                CheckedOp::Add => return self.lane_op(LaneOp::SaturatingAdd(sign), &[a, b]),
                CheckedOp::Sub => return self.lane_op(LaneOp::SaturatingSub(sign), &[a, b]),
                CheckedOp::Mul | CheckedOp::Shl => {}
            }
        }
        let (least, greatest) = sign.limits(self.ty(a));
        let [result, overflows] = self.with_overflow(op, sign, a, b);
        match (op, sign) {
            (CheckedOp::Sub, Sign::Unsigned) => self.constant_if(overflows, least, result),
            (_, Sign::Unsigned) => {
                let ones_if_overflows = self.resize(overflows, self.ty(a), Sign::Signed);
                self.binary(BinOp::Or, result, ones_if_overflows)
            }
            // A sum, a difference or a shift can only overflow on the side where `a` is, and a product
            // on the side of its sign. The least number is the greatest with all its bits flipped.
            (_, Sign::Signed) => {
                let signed = if op == CheckedOp::Mul { self.binary(BinOp::Xor, a, b) } else { a };
                let side = self.sign_mask(signed);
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
