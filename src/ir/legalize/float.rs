//! Arithmetic, comparisons and conversions in every precision. On `fp128` they call libgcc or libm.

use super::format::{Format, QUAD, by_precision};
use super::integer::container;
use super::{Extremum, Sign};
use crate::ir::{BinOp, Builder, Classes, Cond, Conversion, FloatCond, FloatOp, Op, Type, Value};

impl Extremum {
    /// The operation in which a quiet NaN loses to a number.
    fn on_numbers(self) -> FloatOp {
        match self {
            Self::Min => FloatOp::MinNum,
            Self::Max => FloatOp::MaxNum,
        }
    }
}

impl Builder {
    /// As [`float`](Self::float). The operands have one type, and are as many as `op` takes.
    pub(crate) fn float_arithmetic(&mut self, op: FloatOp, operands: &[Value]) -> Value {
        if self.ty(operands[0]).lane() != QUAD {
            return self.float(op, operands);
        }
        self.each_lane(operands, |this, lanes| this.quad_arithmetic(op, lanes))
    }

    fn quad_arithmetic(&mut self, op: FloatOp, operands: &[Value]) -> Value {
        let function = match op {
            FloatOp::Add => "__addtf3",
            FloatOp::Sub => "__subtf3",
            FloatOp::Mul => "__multf3",
            FloatOp::Div => "__divtf3",
            FloatOp::MulAdd => "fmal",
            FloatOp::Sqrt => "sqrtl",
            FloatOp::Rint => "rintl",
            FloatOp::MinNum => "fminl",
            FloatOp::MaxNum => "fmaxl",
            FloatOp::MulSub => {
                let negated = self.float_arithmetic(FloatOp::Neg, &operands[2..]);
                return self
                    .float_arithmetic(FloatOp::MulAdd, &[operands[0], operands[1], negated]);
            }
            FloatOp::Neg | FloatOp::Abs | FloatOp::CopySign => {
                return self.sign_op_on_bits(op, operands);
            }
        };
        self.call_runtime(function, operands, QUAD)
    }

    /// `Neg`, `Abs` or `CopySign` of floats that are kept as integers: `half`, `bfloat` or `fp128`. Unlike a
    /// conversion to another precision, it does not quieten a NaN.
    pub(crate) fn sign_op_on_bits(&mut self, op: FloatOp, operands: &[Value]) -> Value {
        let sign_bit = 1_i128 << (self.ty(operands[0]).lane_bits() - 1);
        if op == FloatOp::Neg {
            return self.with_constant(BinOp::Xor, operands[0], sign_bit);
        }
        let magnitude = self.with_constant(BinOp::And, operands[0], !sign_bit);
        if op == FloatOp::Abs {
            return magnitude;
        }
        let sign = self.with_constant(BinOp::And, operands[1], sign_bit);
        self.binary(BinOp::Or, magnitude, sign)
    }

    /// `a * b + c`, rounded once. clang writes a subtraction as the addition of an `fneg`.
    pub(crate) fn fused_multiply_add(&mut self, a: Value, b: Value, c: Value) -> Value {
        if let Some((_, inst)) = self.function.producer(c)
            && let Op::Float(FloatOp::Neg) = inst.op
            && let &[subtrahend] = self.function.list(inst.operands)
        {
            return self.float(FloatOp::MulSub, &[a, b, subtrahend]);
        }
        self.float_arithmetic(FloatOp::MulAdd, &[a, b, c])
    }

    /// `a * b + c`, rounded once or twice, whichever is faster.
    pub(crate) fn multiply_add(&mut self, a: Value, b: Value, c: Value) -> Value {
        if self.ty(a) != QUAD {
            return self.fused_multiply_add(a, b, c);
        }
        let product = self.float_arithmetic(FloatOp::Mul, &[a, b]);
        self.float_arithmetic(FloatOp::Add, &[product, c])
    }

    /// IEEE 754-2019's `minimum` or `maximum`: any NaN wins, and -0 is below +0.
    pub(crate) fn float_extremum(&mut self, which: Extremum, a: Value, b: Value) -> Value {
        let number = self.extremum_with_signed_zeros(which, a, b);
        let is_nan = self.float_comparison(FloatCond::Uno, a, b);
        self.constant_if(is_nan, Format::of(self.ty(a)).quiet_nan(), number)
    }

    /// IEEE 754-2019's `minimumNumber` or `maximumNumber`: any NaN loses, even one that signals.
    pub(crate) fn float_extremum_number(&mut self, which: Extremum, a: Value, b: Value) -> Value {
        let a = self.canonicalize(a);
        let b = self.canonicalize(b);
        self.extremum_with_signed_zeros(which, a, b)
    }

    /// The machine's instructions put -0 below +0, but libm's `fminl` need not.
    fn extremum_with_signed_zeros(&mut self, which: Extremum, a: Value, b: Value) -> Value {
        let number = self.float_arithmetic(which.on_numbers(), &[a, b]);
        if self.ty(a) != QUAD {
            return number;
        }
        // Equal floats differ at most in the sign of a zero.
        let merged = match which {
            Extremum::Min => self.binary(BinOp::Or, a, b),
            Extremum::Max => self.binary(BinOp::And, a, b),
        };
        let are_equal = self.float_comparison(FloatCond::Oeq, a, b);
        self.select(are_equal, merged, number)
    }

    /// Makes a signalling NaN quiet, by an operation that changes no other float.
    pub(crate) fn canonicalize(&mut self, value: Value) -> Value {
        if self.ty(value) != QUAD {
            return self.float(FloatOp::MaxNum, &[value, value]);
        }
        let one = self.constant(QUAD, Format::of(QUAD).power_of_two(0));
        self.float_arithmetic(FloatOp::Mul, &[value, one])
    }

    /// As [`compare_floats`](Self::compare_floats).
    pub(crate) fn float_comparison(&mut self, cond: FloatCond, a: Value, b: Value) -> Value {
        if self.ty(a).lane() != QUAD {
            return self.compare_floats(cond, a, b);
        }
        self.each_lane(&[a, b], |this, lanes| this.quad_comparison(cond, lanes[0], lanes[1]))
    }

    /// As [`float_comparison`](Self::float_comparison) on scalars, but any NaN is an invalid operation.
    pub(crate) fn signaling_comparison(&mut self, cond: FloatCond, a: Value, b: Value) -> Value {
        if self.ty(a) == QUAD {
            return self.quad_comparison(cond, a, b);
        }
        self.compute(Op::SignalingCompare(cond), [a, b], Type::I1)
    }

    fn quad_comparison(&mut self, cond: FloatCond, a: Value, b: Value) -> Value {
        use FloatCond::*;
        // Each function answers as `memcmp` does, and for a NaN so that its own relation fails.
        let (function, relation) = match cond {
            Oeq => ("__eqtf2", Cond::Eq),
            Une => ("__netf2", Cond::Ne),
            Olt => ("__lttf2", Cond::Slt),
            Uge => ("__lttf2", Cond::Sge),
            Ole => ("__letf2", Cond::Sle),
            Ugt => ("__letf2", Cond::Sgt),
            Ogt => ("__gttf2", Cond::Sgt),
            Ule => ("__gttf2", Cond::Sle),
            Oge => ("__getf2", Cond::Sge),
            Ult => ("__getf2", Cond::Slt),
            Ord => ("__unordtf2", Cond::Eq),
            Uno => ("__unordtf2", Cond::Ne),
            One => return self.two_comparisons(BinOp::And, [Ord, Une], a, b),
            Ueq => return self.two_comparisons(BinOp::Or, [Uno, Oeq], a, b),
        };
        let answer = self.call_runtime(function, &[a, b], Type::I32);
        self.compare_with(relation, answer, 0)
    }

    fn two_comparisons(&mut self, op: BinOp, conds: [FloatCond; 2], a: Value, b: Value) -> Value {
        let [first, second] = conds.map(|cond| self.float_comparison(cond, a, b));
        self.binary(op, first, second)
    }

    /// Whether a float is in one of the classes.
    pub(crate) fn is_class(&mut self, classes: Classes, value: Value) -> Value {
        if self.ty(value) != QUAD {
            return self.push(Op::IsClass(classes), [value], [Type::I1]).result();
        }
        self.is_class_by_bits(Format::of(QUAD), classes, value)
    }

    /// `value` is the integer with the bits of a float.
    pub(super) fn is_class_by_bits(
        &mut self,
        format: Format,
        classes: Classes,
        value: Value,
    ) -> Value {
        let magnitude = self.with_constant(BinOp::And, value, !format.sign_bit());
        let mut is_in_any = self.constant(Type::I1, 0);
        for ClassRange { positive, negative, first, last } in class_ranges(format) {
            let (tested, start) = match (classes.has(positive), classes.has(negative)) {
                (true, true) => (magnitude, first),
                (true, false) => (value, first),
                (false, true) => (value, first | format.sign_bit()),
                (false, false) => continue,
            };
            // What is below the start wraps around, so one comparison tests both ends.
            let above_start = self.with_constant(BinOp::Sub, tested, start);
            let is_within = self.compare_with(Cond::Ule, above_start, last - first);
            is_in_any = self.binary(BinOp::Or, is_in_any, is_within);
        }
        is_in_any
    }

    /// The nearest float of another precision.
    pub(crate) fn change_precision(&mut self, value: Value, to: Type) -> Value {
        let function = match (self.ty(value).lane(), to.lane()) {
            (Type::F32, QUAD) => "__extendsftf2",
            (Type::F64, QUAD) => "__extenddftf2",
            (QUAD, Type::F32) => "__trunctfsf2",
            (QUAD, Type::F64) => "__trunctfdf2",
            _ => return self.convert(Conversion::Precision, value, to),
        };
        self.each_lane(&[value], |this, lane| this.call_runtime(function, lane, to.lane()))
    }

    /// Rounds towards zero. A float that is out of range gives some value.
    pub(crate) fn float_to_integer(&mut self, sign: Sign, value: Value, to: Type) -> Value {
        if self.ty(value).lane() != QUAD {
            return self.convert(
                sign.pick(Conversion::ToSigned, Conversion::ToUnsigned),
                value,
                to,
            );
        }
        if to.is_vector() {
            return self
                .each_lane(&[value], |this, lane| this.float_to_integer(sign, lane[0], to.lane()));
        }
        let function = match container(to) {
            Type::I32 => sign.pick("__fixtfsi", "__fixunstfsi"),
            Type::I64 => sign.pick("__fixtfdi", "__fixunstfdi"),
            _ => sign.pick("__fixtfti", "__fixunstfti"),
        };
        let integer = self.call_runtime(function, &[value], container(to));
        self.resize(integer, to, sign)
    }

    /// As [`float_to_integer`](Self::float_to_integer) on a scalar, but it raises no exception that the
    /// conversion itself does not.
    pub(crate) fn strict_float_to_integer(&mut self, sign: Sign, value: Value, to: Type) -> Value {
        let ty = self.ty(value);
        if sign == Sign::Signed || to != Type::I64 || ty == QUAD {
            return self.float_to_integer(sign, value, to);
        }
        // The machine has only signed conversions. Taking off 2^63, or else nothing, is exact.
        let limit = self.constant(ty, Format::of(ty).power_of_two(63));
        let is_small = self.compare_floats(FloatCond::Olt, value, limit);
        let excess = self.constant_if(is_small, 0, limit);
        let reduced = self.float(FloatOp::Sub, &[value, excess]);
        let low = self.convert(Conversion::ToSigned, reduced, to);
        let with_top = self.with_constant(BinOp::Xor, low, i64::MIN);
        self.select(is_small, low, with_top)
    }

    /// Rounds towards zero. A float that is out of range gives the nearest integer, and a NaN gives 0.
    pub(crate) fn float_to_integer_saturating(
        &mut self,
        sign: Sign,
        value: Value,
        to: Type,
    ) -> Value {
        let ty = self.ty(value);
        let format = Format::of(ty);
        let (least, greatest) = sign.limits(to);
        let too_high = format.power_of_two(sign.pick(to.lane_bits() - 1, to.lane_bits()));
        let lowest = sign.pick(too_high | format.sign_bit(), 0);

        let mut integer = self.float_to_integer(sign, value, to);
        let mut replace_if = |cond: FloatCond, bound: i128, replacement: i128| {
            let bound = self.constant(ty, bound);
            let applies = self.float_comparison(cond, value, bound);
            integer = self.constant_if(applies, replacement, integer);
        };
        replace_if(FloatCond::Oge, too_high, greatest);
        replace_if(FloatCond::Ule, lowest, least);
        // Without a sign, a NaN has already become the least number, which is 0.
        if sign == Sign::Signed {
            replace_if(FloatCond::Uno, 0, 0);
        }
        integer
    }

    /// The float nearest to an integer.
    pub(crate) fn integer_to_float(&mut self, sign: Sign, value: Value, to: Type) -> Value {
        if to.lane() != QUAD {
            let conversion = sign.pick(Conversion::FromSigned, Conversion::FromUnsigned);
            return self.convert(conversion, value, to);
        }
        if to.is_vector() {
            return self
                .each_lane(&[value], |this, lane| this.integer_to_float(sign, lane[0], QUAD));
        }
        let ty = container(self.ty(value));
        let function = match ty {
            Type::I32 => sign.pick("__floatsitf", "__floatunsitf"),
            Type::I64 => sign.pick("__floatditf", "__floatunditf"),
            _ => sign.pick("__floattitf", "__floatuntitf"),
        };
        let integer = self.resize(value, ty, sign);
        self.call_runtime(function, &[integer], QUAD)
    }

    /// Calls the variant of a function that takes the precision of the first argument.
    pub(super) fn call_by_precision(
        &mut self,
        names: [&'static str; 3],
        arguments: &[Value],
        result: Type,
    ) -> Value {
        self.call_runtime(by_precision(self.ty(arguments[0]), names), arguments, result)
    }
}

/// The magnitudes of one class of floats, which are consecutive encodings.
struct ClassRange {
    /// The bit in `Classes` for these magnitudes with a plus sign.
    positive: u32,
    /// The bit in `Classes` for them with a minus sign. NaNs have one bit for both.
    negative: u32,
    first: i128,
    last: i128,
}

/// Zero, subnormal, normal, infinity, signalling NaN and quiet NaN.
fn class_ranges(format: Format) -> [ClassRange; 6] {
    let normal = format.least_normal();
    let infinity = format.infinity();
    let quiet = format.quiet_nan();
    [
        ClassRange { positive: 6, negative: 5, first: 0, last: 0 },
        ClassRange { positive: 7, negative: 4, first: 1, last: normal - 1 },
        ClassRange { positive: 8, negative: 3, first: normal, last: infinity - 1 },
        ClassRange { positive: 9, negative: 2, first: infinity, last: infinity },
        ClassRange { positive: 0, negative: 0, first: infinity + 1, last: quiet - 1 },
        ClassRange {
            positive: 1,
            negative: 1,
            first: quiet,
            last: format.sign_bit().wrapping_sub(1),
        },
    ]
}
