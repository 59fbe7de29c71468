//! The intrinsics on floats, and on vectors of them.

use super::{Call, have_one_type, one};
use crate::frontend::llvm::types::Ty;
use crate::ir::legalize::{Extremum, MathFunction, Parts, Sign};
use crate::ir::{Builder, Classes, Float16, FloatOp, Type, Value};

#[derive(Clone, Copy)]
pub(crate) enum Float {
    Op(FloatOp),
    FusedMultiplyAdd,
    MultiplyAdd,
    Extremum(Extremum),
    ExtremumNumber(Extremum),
    Canonicalize,
    IsClass,
    ToIntegerSaturating(Sign),
    Powi,
    Ldexp,
    Frexp,
    Modf,
    Sincos,
    Math(MathFunction),
}

impl Float {
    pub(super) fn find(stem: &[u8]) -> Option<Self> {
        Some(match stem {
            b"fabs" => Self::Op(FloatOp::Abs),
            b"copysign" => Self::Op(FloatOp::CopySign),
            b"sqrt" => Self::Op(FloatOp::Sqrt),
            b"rint" => Self::Op(FloatOp::Rint),
            b"minnum" => Self::Op(FloatOp::MinNum),
            b"maxnum" => Self::Op(FloatOp::MaxNum),
            b"minimum" => Self::Extremum(Extremum::Min),
            b"maximum" => Self::Extremum(Extremum::Max),
            b"minimumnum" => Self::ExtremumNumber(Extremum::Min),
            b"maximumnum" => Self::ExtremumNumber(Extremum::Max),
            b"fma" => Self::FusedMultiplyAdd,
            b"fmuladd" => Self::MultiplyAdd,
            b"canonicalize" => Self::Canonicalize,
            b"is.fpclass" => Self::IsClass,
            b"fptosi.sat" => Self::ToIntegerSaturating(Sign::Signed),
            b"fptoui.sat" => Self::ToIntegerSaturating(Sign::Unsigned),
            b"powi" => Self::Powi,
            b"ldexp" => Self::Ldexp,
            b"frexp" => Self::Frexp,
            b"modf" => Self::Modf,
            b"sincos" => Self::Sincos,
            b"floor" => Self::Math(MathFunction::Floor),
            b"ceil" => Self::Math(MathFunction::Ceil),
            b"trunc" => Self::Math(MathFunction::Trunc),
            b"nearbyint" => Self::Math(MathFunction::Nearbyint),
            b"round" => Self::Math(MathFunction::Round),
            b"roundeven" => Self::Math(MathFunction::Roundeven),
            b"lrint" => Self::Math(MathFunction::Lrint),
            b"llrint" => Self::Math(MathFunction::Llrint),
            b"lround" => Self::Math(MathFunction::Lround),
            b"llround" => Self::Math(MathFunction::Llround),
            b"exp" => Self::Math(MathFunction::Exp),
            b"exp2" => Self::Math(MathFunction::Exp2),
            b"exp10" => Self::Math(MathFunction::Exp10),
            b"log" => Self::Math(MathFunction::Log),
            b"log2" => Self::Math(MathFunction::Log2),
            b"log10" => Self::Math(MathFunction::Log10),
            b"pow" => Self::Math(MathFunction::Pow),
            b"sin" => Self::Math(MathFunction::Sin),
            b"cos" => Self::Math(MathFunction::Cos),
            b"tan" => Self::Math(MathFunction::Tan),
            b"asin" => Self::Math(MathFunction::Asin),
            b"acos" => Self::Math(MathFunction::Acos),
            b"atan" => Self::Math(MathFunction::Atan),
            b"atan2" => Self::Math(MathFunction::Atan2),
            b"sinh" => Self::Math(MathFunction::Sinh),
            b"cosh" => Self::Math(MathFunction::Cosh),
            b"tanh" => Self::Math(MathFunction::Tanh),
            _ => return None,
        })
    }

    /// `None` if the arguments are wrong.
    pub(super) fn expand(self, builder: &mut Builder, call: Call<'_>) -> Option<Parts> {
        let ty = *call.types.first().filter(|ty| ty.lane().is_float())?;
        if !call.is_lanewise(ty) {
            return None;
        }
        match ty.float16() {
            Some(float) => self.on_float16(float, builder, call),
            None => self.on_any_lanes(builder, call.arguments, call.integer_result()),
        }
    }

    /// Computes in a wider precision, unless that would change the answer.
    fn on_float16(self, float: Float16, builder: &mut Builder, call: Call<'_>) -> Option<Parts> {
        match (self, call.arguments) {
            (Self::Op(op @ (FloatOp::Abs | FloatOp::CopySign)), all)
                if all.len() == op.operand_count() && have_one_type(builder, all) =>
            {
                return one(builder.sign_op_on_bits(op, all));
            }
            (Self::IsClass, &[a, mask]) => {
                return one(builder.is_class_of_float16(float, classes(builder, mask)?, a));
            }
            _ => {}
        }
        // A `float` has too few bits for the sum in an `fma`, and no more range than a `bfloat`.
        let needs_double = matches!(self, Self::FusedMultiplyAdd | Self::Ldexp);
        let widen = |(&argument, ty): (&Value, &Ty)| {
            let Some(float) = ty.float16() else { return argument };
            let single = builder.widen_float16(float, argument);
            let doubles = builder.ty(single).with_lane(Type::F64);
            if needs_double { builder.change_precision(single, doubles) } else { single }
        };
        let widened: Parts = call.arguments.iter().zip(call.types).map(widen).collect();
        let results = match (self, float, &widened[..]) {
            (Self::FusedMultiplyAdd, Float16::Brain, &[a, b, c])
                if have_one_type(builder, &widened) =>
            {
                one(builder.multiply_add_to_odd(a, b, c))
            }
            _ => self.on_any_lanes(builder, &widened, call.integer_result()),
        }?;
        let narrow = |result: Value| {
            if builder.ty(result).is_float() {
                builder.narrow_to_float16(float, result)
            } else {
                result
            }
        };
        Some(results.into_iter().map(narrow).collect())
    }

    fn on_any_lanes(
        self,
        builder: &mut Builder,
        arguments: &[Value],
        integer_result: Option<Type>,
    ) -> Option<Parts> {
        let ty = builder.ty(arguments[0]);
        let is_scalar_only = matches!(
            self,
            Self::IsClass | Self::Powi | Self::Ldexp | Self::Frexp | Self::Modf | Self::Sincos
        );
        if integer_result.is_some_and(|result| result != ty.with_lane(result.lane())) {
            return None;
        }
        if ty.is_float() && !is_scalar_only {
            return self.directly(builder, arguments, integer_result);
        }
        // Wrong arguments give no results, which the caller refuses.
        Some(builder.each_lane_of_many(arguments, |builder, lanes| {
            self.directly(builder, lanes, integer_result.map(Type::lane)).unwrap_or_default()
        }))
    }

    fn directly(
        self,
        builder: &mut Builder,
        arguments: &[Value],
        integer_result: Option<Type>,
    ) -> Option<Parts> {
        one(match (self, arguments) {
            (Self::IsClass | Self::Powi | Self::Ldexp, &[_, int])
                if builder.ty(int) != Type::I32 =>
            {
                return None;
            }
            (Self::IsClass, &[a, mask]) => builder.is_class(classes(builder, mask)?, a),
            (Self::Powi, &[a, exponent]) => builder.powi(a, exponent),
            (Self::Ldexp, &[a, exponent]) => builder.ldexp(a, exponent),

            _ if !have_one_type(builder, arguments) => return None,
            (Self::Op(op), _) if arguments.len() == op.operand_count() => {
                builder.float_arithmetic(op, arguments)
            }
            (Self::FusedMultiplyAdd, &[a, b, c]) => builder.fused_multiply_add(a, b, c),
            (Self::MultiplyAdd, &[a, b, c]) => builder.multiply_add(a, b, c),
            (Self::Extremum(which), &[a, b]) => builder.float_extremum(which, a, b),
            (Self::ExtremumNumber(which), &[a, b]) => builder.float_extremum_number(which, a, b),
            (Self::Canonicalize, &[a]) => builder.canonicalize(a),
            (Self::ToIntegerSaturating(sign), &[a]) => {
                builder.float_to_integer_saturating(sign, a, integer_result?)
            }
            (Self::Math(function), _) if arguments.len() == function.operand_count() => {
                let result = builder.call_math(function, arguments);
                if function.returns_long() {
                    builder.resize(result, integer_result?, Sign::Signed)
                } else {
                    result
                }
            }
            (Self::Frexp, &[a]) => return Some(builder.frexp(a).into()),
            (Self::Modf, &[a]) => return Some(builder.modf(a).into()),
            (Self::Sincos, &[a]) => return Some(builder.sincos(a).into()),
            _ => return None,
        })
    }
}

/// The second argument of `llvm.is.fpclass`.
fn classes(builder: &Builder, mask: Value) -> Option<Classes> {
    let mask = builder.function.constant(mask).filter(|mask| mask >> Classes::COUNT == 0)?;
    Some(Classes(mask as u16))
}
