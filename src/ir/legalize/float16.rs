//! `half` and `bfloat`, which are kept as `i16` and computed with in a wider precision.
//!
//! The conversions are in line, since GCC 14's libgcc has none for LoongArch. They round to the nearest
//! whatever the rounding mode, as compiler-rt's do, except for a result that is subnormal.

use super::format::{Format, QUAD};
use super::{Extremum, Parts, Sign};
use crate::ir::{BinOp, Builder, Cast, Classes, Cond, Float16, FloatCond, FloatOp, Type, Value};

impl Builder {
    /// The `float` of the same value.
    pub(crate) fn widen_float16(&mut self, float: Float16, value: Value) -> Value {
        let ints = self.ty(value).with_lane(Type::I32);
        let singles = ints.with_lane(Type::F32);
        let bits = self.cast(Cast::ZExt, value, ints);
        if float == Float16::Brain {
            let bits = self.with_constant(BinOp::Shl, bits, 16);
            return self.cast(Cast::Bitcast, bits, singles);
        }
        let half = Format::of_float16(float);
        let single = Format::of(Type::F32);
        let magnitude = self.with_constant(BinOp::And, bits, half.sign_bit() - 1);
        let shift = single.fraction_bits - half.fraction_bits;
        let mut aligned = self.with_constant(BinOp::Shl, magnitude, shift);
        // An infinity or a NaN keeps an exponent of all ones, and then the multiplication leaves it one.
        let is_special = self.compare_with(Cond::Uge, magnitude, half.infinity());
        let special = self.with_constant(BinOp::Or, aligned, single.infinity());
        aligned = self.select(is_special, special, aligned);
        // Read as a `float`, the bits are too small by the difference of the biases, even if subnormal.
        let too_small = self.cast(Cast::Bitcast, aligned, singles);
        let scale = self.constant(singles, single.power_of_two(single.bias() - half.bias()));
        let magnitude = self.float(FloatOp::Mul, &[too_small, scale]);
        let sign = self.with_constant(BinOp::Shl, bits, 16);
        let sign = self.cast(Cast::Bitcast, sign, singles);
        self.float(FloatOp::CopySign, &[magnitude, sign])
    }

    /// The nearest to a float of any other precision.
    pub(crate) fn narrow_to_float16(&mut self, float: Float16, value: Value) -> Value {
        let longs = self.ty(value).with_lane(Type::I64);
        let doubles = longs.with_lane(Type::F64);
        let value = match self.ty(value).lane() {
            Type::F64 => value,
            QUAD => self.each_lane(&[value], |this, lane| this.round_to_odd_double(lane[0])),
            _ => self.change_precision(value, doubles),
        };
        let narrow = Format::of_float16(float);
        let double = Format::of(Type::F64);
        let shift = double.fraction_bits - narrow.fraction_bits;
        let rebias = i128::from(double.bias() - narrow.bias()) << double.fraction_bits;
        let magnitude = self.float(FloatOp::Abs, &[value]);
        let bits = self.cast(Cast::Bitcast, magnitude, longs);

        // Adds just under half of the last place, and that place's own bit, so that a tie goes to even.
        let kept = self.with_constant(BinOp::LShr, bits, shift);
        let last_bit = self.with_constant(BinOp::And, kept, 1);
        let rounded = self.with_constant(BinOp::Add, bits, (1 << (shift - 1)) - 1 - rebias);
        let rounded = self.binary(BinOp::Add, rounded, last_bit);
        let normal = self.with_constant(BinOp::LShr, rounded, shift);
        let infinity = self.constant(longs, narrow.infinity());
        let normal = self.extremum(Extremum::Min, Sign::Unsigned, normal, infinity);

        // The last place of this addend is the least subnormal, so the sum's low bits count those.
        let least_normal = rebias + double.least_normal();
        let addend =
            self.constant(doubles, least_normal + (i128::from(shift) << double.fraction_bits));
        let sum = self.float(FloatOp::Add, &[magnitude, addend]);
        let subnormal = self.cast(Cast::Bitcast, sum, longs);
        let is_subnormal = self.compare_with(Cond::Ult, bits, least_normal);
        let number = self.select(is_subnormal, subnormal, normal);

        let payload = self.with_constant(BinOp::And, kept, narrow.least_normal() - 1);
        let nan = self.with_constant(BinOp::Or, payload, narrow.quiet_nan());
        let is_nan = self.compare_with(Cond::Ugt, bits, double.infinity());
        let result = self.select(is_nan, nan, number);
        let result = self.cast(Cast::Trunc, result, longs.with_lane(Type::I16));

        let signed = self.cast(Cast::Bitcast, value, longs);
        let top = self.with_constant(BinOp::LShr, signed, 48);
        let top = self.cast(Cast::Trunc, top, longs.with_lane(Type::I16));
        self.sign_op_on_bits(FloatOp::CopySign, &[result, top])
    }

    /// What `compute` makes of `operands`. If they are floats of 16 bits, it gets and yields `float`s.
    /// Those are precise enough for the second rounding to do no harm to the basic operations.
    pub(crate) fn in_wider_float(
        &mut self,
        float: Option<Float16>,
        operands: &[Value],
        compute: impl FnOnce(&mut Self, &[Value]) -> Value,
    ) -> Value {
        let Some(float) = float else { return compute(self, operands) };
        let widened: Parts = operands.iter().map(|&it| self.widen_float16(float, it)).collect();
        let result = compute(self, &widened);
        self.narrow_to_float16(float, result)
    }

    /// `a * b + c` of doubles that were `bfloat`s, with its last bit set if it is not exact, so that it can be
    /// rounded again. Otherwise a tiny `c` would be lost, where it should break a tie.
    pub(crate) fn multiply_add_to_odd(&mut self, a: Value, b: Value, c: Value) -> Value {
        let doubles = self.ty(a);
        let longs = doubles.with_lane(Type::I64);
        let zero = self.constant(doubles, 0);
        // The product is exact.
        let product = self.float(FloatOp::Mul, &[a, b]);
        let sum = self.float(FloatOp::Add, &[product, c]);
        let bits = self.cast(Cast::Bitcast, sum, longs);

        // Knuth's TwoSum finds what the sum has lost. An infinity loses nothing, and would raise `invalid` here.
        let infinity = Format::of(Type::F64).infinity();
        let exponent = self.with_constant(BinOp::And, bits, infinity);
        let is_finite = self.compare_with(Cond::Ne, exponent, infinity);
        let [product, c, sum] = [product, c, sum].map(|term| self.select(is_finite, term, zero));
        let c_kept = self.float(FloatOp::Sub, &[sum, product]);
        let product_kept = self.float(FloatOp::Sub, &[sum, c_kept]);
        let c_lost = self.float(FloatOp::Sub, &[c, c_kept]);
        let product_lost = self.float(FloatOp::Sub, &[product, product_kept]);
        let lost = self.float(FloatOp::Add, &[product_lost, c_lost]);
        let is_inexact = self.compare_floats(FloatCond::One, lost, zero);

        // If the two differ in sign, the sum was rounded away from zero, by less than its last place.
        let lost_bits = self.cast(Cast::Bitcast, lost, longs);
        let signs = self.binary(BinOp::Xor, bits, lost_bits);
        let excess = self.with_constant(BinOp::LShr, signs, 63);
        let truncated = self.binary(BinOp::Sub, bits, excess);
        let odd = self.with_constant(BinOp::Or, truncated, 1);
        let result = self.select(is_inexact, odd, bits);
        self.cast(Cast::Bitcast, result, doubles)
    }

    /// The float of 16 bits that is nearest to an integer.
    pub(crate) fn integer_to_float16(&mut self, float: Float16, sign: Sign, value: Value) -> Value {
        let ty = self.ty(value);
        let mut integer = value;
        if float == Float16::Brain && ty.lane_bits() > 53 {
            integer = self.with_sticky_bit(sign, value);
        }
        // An integer that a double cannot hold is an infinity as a `half`, however it is rounded.
        let double = self.integer_to_float(sign, integer, ty.with_lane(Type::F64));
        self.narrow_to_float16(float, double)
    }

    /// Rounds an integer to odd, where it has too many bits for a double. That keeps at least 11 bits,
    /// so that a second rounding gives what one would.
    fn with_sticky_bit(&mut self, sign: Sign, value: Value) -> Value {
        let magnitude = sign.pick(self.abs(value), value);
        let mut rounded = value;
        for dropped in (42..self.ty(value).lane_bits() - 11).step_by(42) {
            let sticky = self.round_to_odd(value, dropped);
            let is_large = self.compare_with(Cond::Uge, magnitude, 1 << (dropped + 11));
            rounded = self.select(is_large, sticky, rounded);
        }
        rounded
    }

    /// An `fp128` as a double whose last bit is set if that is not exact, so that it can be rounded again.
    fn round_to_odd_double(&mut self, value: Value) -> Value {
        let dropped = Format::of(QUAD).fraction_bits - Format::of(Type::F64).fraction_bits;
        let sticky = self.round_to_odd(value, dropped);
        self.change_precision(sticky, Type::F64)
    }

    /// Clears the lowest `dropped` bits, and sets the next if any of them was set.
    fn round_to_odd(&mut self, bits: Value, dropped: u32) -> Value {
        let mask = (1_i128 << dropped) - 1;
        // Adding the mask carries into the bit above it just if any bit below is set.
        let low = self.with_constant(BinOp::And, bits, mask);
        let carry = self.with_constant(BinOp::Add, low, mask);
        let sticky = self.binary(BinOp::Or, bits, carry);
        self.with_constant(BinOp::And, sticky, !mask)
    }

    pub(crate) fn is_class_of_float16(
        &mut self,
        float: Float16,
        classes: Classes,
        value: Value,
    ) -> Value {
        let format = Format::of_float16(float);
        self.each_lane(&[value], |this, lane| this.is_class_by_bits(format, classes, lane[0]))
    }
}
