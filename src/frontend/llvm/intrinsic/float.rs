//! The intrinsics on floats.

use super::{Call, have_one_type, one};
use crate::ir::legalize::{Extremum, MathFunction, Parts, QUAD, Sign};
use crate::ir::{Builder, Classes, FloatOp, Type};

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
        let arguments = call.arguments;
        let ty = builder.ty(*arguments.first()?);
        if !ty.is_float() && ty != QUAD {
            return None;
        }
        one(match (self, arguments) {
            (Self::IsClass | Self::Powi | Self::Ldexp, &[_, int])
                if builder.ty(int) != Type::I32 =>
            {
                return None;
            }
            (Self::IsClass, &[a, mask]) => {
                let mask =
                    builder.function.constant(mask).filter(|mask| mask >> Classes::COUNT == 0)?;
                builder.is_class(Classes(mask as u16), a)
            }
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
                builder.float_to_integer_saturating(sign, a, call.integer_result?)
            }
            (Self::Math(function), _) if arguments.len() == function.operand_count() => {
                let result = builder.call_math(function, arguments);
                if function.returns_long() {
                    builder.resize(result, call.integer_result?, Sign::Signed)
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
