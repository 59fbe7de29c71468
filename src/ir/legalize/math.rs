//! The functions of libm, and the powers of libgcc.

use super::format::{Format, by_precision};
use crate::ir::{BinOp, Builder, FloatCond, FloatOp, LaneOp, Type, Value};

/// Up to this exponent, multiplying in line is no longer than a call.
const MAX_INLINE_EXPONENT: u128 = 64;

/// A function of C's `math.h` whose arguments are all floats of one precision.
#[derive(Clone, Copy)]
pub(crate) enum MathFunction {
    Floor,
    Ceil,
    Trunc,
    Nearbyint,
    Round,
    Roundeven,
    Lrint,
    Llrint,
    Lround,
    Llround,
    Exp,
    Exp2,
    Exp10,
    Log,
    Log2,
    Log10,
    Pow,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    Fmod,
}

impl MathFunction {
    pub(crate) fn operand_count(self) -> usize {
        if matches!(self, Self::Pow | Self::Atan2 | Self::Fmod) { 2 } else { 1 }
    }

    /// Whether it yields an `i64`, and not a float.
    pub(crate) fn returns_long(self) -> bool {
        matches!(self, Self::Lrint | Self::Llrint | Self::Lround | Self::Llround)
    }

    fn lane_op(self) -> Option<LaneOp> {
        match self {
            Self::Floor => Some(LaneOp::Floor),
            Self::Ceil => Some(LaneOp::Ceil),
            Self::Trunc => Some(LaneOp::Trunc),
            Self::Roundeven => Some(LaneOp::RoundEven),
            _ => None,
        }
    }

    /// Its names for `float`, `double` and `fp128`.
    fn names(self) -> [&'static str; 3] {
        match self {
            Self::Floor => ["floorf", "floor", "floorl"],
            Self::Ceil => ["ceilf", "ceil", "ceill"],
            Self::Trunc => ["truncf", "trunc", "truncl"],
            Self::Nearbyint => ["nearbyintf", "nearbyint", "nearbyintl"],
            Self::Round => ["roundf", "round", "roundl"],
            Self::Roundeven => ["roundevenf", "roundeven", "roundevenl"],
            Self::Lrint => ["lrintf", "lrint", "lrintl"],
            Self::Llrint => ["llrintf", "llrint", "llrintl"],
            Self::Lround => ["lroundf", "lround", "lroundl"],
            Self::Llround => ["llroundf", "llround", "llroundl"],
            Self::Exp => ["expf", "exp", "expl"],
            Self::Exp2 => ["exp2f", "exp2", "exp2l"],
            Self::Exp10 => ["exp10f", "exp10", "exp10l"],
            Self::Log => ["logf", "log", "logl"],
            Self::Log2 => ["log2f", "log2", "log2l"],
            Self::Log10 => ["log10f", "log10", "log10l"],
            Self::Pow => ["powf", "pow", "powl"],
            Self::Sin => ["sinf", "sin", "sinl"],
            Self::Cos => ["cosf", "cos", "cosl"],
            Self::Tan => ["tanf", "tan", "tanl"],
            Self::Asin => ["asinf", "asin", "asinl"],
            Self::Acos => ["acosf", "acos", "acosl"],
            Self::Atan => ["atanf", "atan", "atanl"],
            Self::Atan2 => ["atan2f", "atan2", "atan2l"],
            Self::Sinh => ["sinhf", "sinh", "sinhl"],
            Self::Cosh => ["coshf", "cosh", "coshl"],
            Self::Tanh => ["tanhf", "tanh", "tanhl"],
            Self::Fmod => ["fmodf", "fmod", "fmodl"],
        }
    }
}

impl Builder {
    pub(crate) fn call_math(&mut self, function: MathFunction, operands: &[Value]) -> Value {
        let ty = self.ty(operands[0]);
        if ty.is_vector()
            && ty.is_float()
            && let Some(op) = function.lane_op()
        {
            return self.lane_op(op, operands);
        }
        let result = if function.returns_long() { Type::I64 } else { ty.lane() };
        self.each_lane(operands, |this, lanes| {
            this.call_by_precision(function.names(), lanes, result)
        })
    }

    /// `base` to the power of an `i32`.
    pub(crate) fn powi(&mut self, base: Value, exponent: Value) -> Value {
        if let Some(exponent @ 1..=MAX_INLINE_EXPONENT) = self.function.constant(exponent) {
            return self.inline_power(base, exponent);
        }
        let names = ["__powisf2", "__powidf2", "__powitf2"];
        self.call_by_precision(names, &[base, exponent], self.ty(base))
    }

    /// Squares and multiplies in the order of libgcc and llc, so that it rounds as they do.
    fn inline_power(&mut self, base: Value, exponent: u128) -> Value {
        let lowest_bit = exponent.trailing_zeros();
        let mut square = base;
        for _ in 0..lowest_bit {
            square = self.float_arithmetic(FloatOp::Mul, &[square, square]);
        }
        let mut product = square;
        for bit in lowest_bit + 1..=exponent.ilog2() {
            square = self.float_arithmetic(FloatOp::Mul, &[square, square]);
            if exponent >> bit & 1 != 0 {
                product = self.float_arithmetic(FloatOp::Mul, &[product, square]);
            }
        }
        product
    }

    /// `value` times 2 to the power of an `i32`.
    pub(crate) fn ldexp(&mut self, value: Value, exponent: Value) -> Value {
        self.call_by_precision(["ldexpf", "ldexp", "ldexpl"], &[value, exponent], self.ty(value))
    }

    /// The significand of a float, and its exponent as an `i32`.
    pub(crate) fn frexp(&mut self, value: Value) -> [Value; 2] {
        self.split_float(["frexpf", "frexp", "frexpl"], value, Type::I32)
    }

    /// The fractional and the integral part of a float.
    pub(crate) fn modf(&mut self, value: Value) -> [Value; 2] {
        self.split_float(["modff", "modf", "modfl"], value, self.ty(value))
    }

    /// Calls a function that returns one part of a float, and stores the other through a pointer.
    fn split_float(&mut self, names: [&'static str; 3], value: Value, other: Type) -> [Value; 2] {
        let slot = self.stack_slot(other.bytes().into(), other.bytes());
        let returned = self.call_by_precision(names, &[value, slot], self.ty(value));
        [returned, self.load(other, slot, other.bytes())]
    }

    /// The sine and the cosine.
    pub(crate) fn sincos(&mut self, angle: Value) -> [Value; 2] {
        let ty = self.ty(angle);
        let sine = self.stack_slot(ty.bytes().into(), ty.bytes());
        let cosine = self.stack_slot(ty.bytes().into(), ty.bytes());
        let function = by_precision(ty, ["sincosf", "sincos", "sincosl"]);
        self.call_runtime_procedure(function, &[angle, sine, cosine]);
        [sine, cosine].map(|slot| self.load(ty, slot, ty.bytes()))
    }

    /// C's `floor` of a `float` or a `double`, for code that may not call libm.
    pub(crate) fn inline_floor(&mut self, value: Value) -> Value {
        let ty = self.ty(value);
        let nearest = self.float(FloatOp::Rint, &[value]);
        let was_rounded_up = self.compare_floats(FloatCond::Ogt, nearest, value);
        let one = self.constant(ty, Format::of(ty).power_of_two(0));
        let below = self.float(FloatOp::Sub, &[nearest, one]);
        self.select(was_rounded_up, below, nearest)
    }

    /// C's `fmod` of a `float` or a `double`, for code that may not call libm. It is the two loops of a
    /// long division, in which every step is exact.
    pub(crate) fn inline_fmod(&mut self, a: Value, b: Value) -> Value {
        let ty = self.ty(a);
        let dividend = self.float(FloatOp::Abs, &[a]);
        let divisor = self.float(FloatOp::Abs, &[b]);
        let doubling = self.block(&[ty]);
        let halving = self.block(&[ty, ty]);
        let done = self.block(&[ty]);
        let zero = self.constant(ty, 0);
        let two = self.constant(ty, Format::of(ty).power_of_two(1));

        // Zero times the dividend over the divisor is a NaN just if the result is one.
        let zero_or_nan = self.float(FloatOp::Mul, &[dividend, zero]);
        let zero_or_nan = self.float(FloatOp::Div, &[zero_or_nan, divisor]);
        let is_nan = self.compare_floats(FloatCond::Uno, zero_or_nan, zero_or_nan);
        let is_small = self.compare_floats(FloatCond::Olt, dividend, divisor);
        let is_settled = self.binary(BinOp::Or, is_nan, is_small);
        let settled = self.select(is_nan, zero_or_nan, dividend);
        self.branch(is_settled, (done, &[settled]), (doubling, &[divisor]));

        // Doubles the divisor for as long as it fits the dividend.
        self.switch_to(doubling);
        let step = self.params(doubling)[0];
        let larger = self.float(FloatOp::Mul, &[step, two]);
        let fits = self.compare_floats(FloatCond::Ole, larger, dividend);
        self.branch(fits, (doubling, &[larger]), (halving, &[dividend, step]));

        // Subtracts each step that fits, down to the divisor itself.
        self.switch_to(halving);
        let rest = self.params(halving)[0];
        let step = self.params(halving)[1];
        let fits = self.compare_floats(FloatCond::Ole, step, rest);
        let reduced = self.float(FloatOp::Sub, &[rest, step]);
        let rest = self.select(fits, reduced, rest);
        let smaller = self.float(FloatOp::Div, &[step, two]);
        let goes_on = self.compare_floats(FloatCond::Ogt, step, divisor);
        self.branch(goes_on, (halving, &[rest, smaller]), (done, &[rest]));

        self.switch_to(done);
        self.float(FloatOp::CopySign, &[self.params(done)[0], a])
    }
}
