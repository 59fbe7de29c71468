//! What the instructions on floats do, which their constrained intrinsics do too.

use super::types::Ty;
use crate::ir::legalize::{MathFunction, Sign};
use crate::ir::{Builder, FloatCond, FloatOp, Type, Value};

/// Arithmetic on operands of type `ty`.
pub(super) fn arithmetic(builder: &mut Builder, op: FloatOp, ty: Ty, operands: &[Value]) -> Value {
    if ty.float16().is_some() && matches!(op, FloatOp::Neg | FloatOp::Abs | FloatOp::CopySign) {
        return builder.sign_op_on_bits(op, operands);
    }
    builder.in_wider_float(ty.float16(), operands, |builder, all| builder.float_arithmetic(op, all))
}

pub(super) fn remainder(builder: &mut Builder, ty: Ty, operands: &[Value]) -> Value {
    builder.in_wider_float(ty.float16(), operands, |it, all| it.call_math(MathFunction::Fmod, all))
}

/// A float of type `ty` in a precision that `ir` computes in.
pub(super) fn computable(builder: &mut Builder, ty: Ty, value: Value) -> Value {
    ty.float16().map_or(value, |float| builder.widen_float16(float, value))
}

pub(super) fn comparison(
    builder: &mut Builder,
    cond: FloatCond,
    ty: Ty,
    operands: [Value; 2],
) -> Value {
    let [a, b] = operands.map(|operand| computable(builder, ty, operand));
    builder.float_comparison(cond, a, b)
}

/// A conversion from or to a float.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FloatCast {
    Extend,
    Truncate,
    ToInteger(Sign),
    FromInteger(Sign),
}

impl FloatCast {
    pub(super) fn named(keyword: &[u8]) -> Option<Self> {
        Some(match keyword {
            b"fpext" => Self::Extend,
            b"fptrunc" => Self::Truncate,
            b"fptosi" => Self::ToInteger(Sign::Signed),
            b"fptoui" => Self::ToInteger(Sign::Unsigned),
            b"sitofp" => Self::FromInteger(Sign::Signed),
            b"uitofp" => Self::FromInteger(Sign::Unsigned),
            _ => return None,
        })
    }

    pub(super) fn takes(self, from: Ty, to: Ty) -> bool {
        let bits = |ty: Ty| ty.single().map(Type::bits);
        let are_floats = from.lane().is_float() && to.lane().is_float();
        to == from.with_lane(to.lane())
            && match self {
                Self::Extend => are_floats && bits(from) < bits(to),
                Self::Truncate => are_floats && bits(from) > bits(to),
                Self::ToInteger(_) => from.lane().is_float() && to.lane().is_int(),
                Self::FromInteger(_) => from.lane().is_int() && to.lane().is_float(),
            }
    }

    /// It [`takes`](Self::takes) these types, and `result` is `to` in `ir`.
    pub(super) fn apply(
        self,
        builder: &mut Builder,
        value: Value,
        [from, to]: [Ty; 2],
        result: Type,
    ) -> Value {
        let value = computable(builder, from, value);
        match (self, to.float16()) {
            (Self::FromInteger(sign), Some(float)) => {
                builder.integer_to_float16(float, sign, value)
            }
            (Self::FromInteger(sign), None) => builder.integer_to_float(sign, value, result),
            (Self::ToInteger(sign), _) => builder.float_to_integer(sign, value, result),
            (_, Some(float)) => builder.narrow_to_float16(float, value),
            _ if builder.ty(value) == result => value,
            _ => builder.change_precision(value, result),
        }
    }
}
