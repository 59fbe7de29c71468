//! Floating-point instructions.

use super::locals::Typed;
use super::operand::Body;
use crate::error::Result;
use crate::frontend::llvm::float::{self, FloatCast};
use crate::frontend::llvm::keyword::float_condition;
use crate::frontend::llvm::types::Ty;
use crate::ir::legalize::Sign;
use crate::ir::{Flag, FloatOp, Promises, Type, Value};

/// `TYPE a`
fn operand(body: &mut Body<'_, '_>) -> Result<(Ty, Value)> {
    body.typed_value_if(|ty| ty.lane().is_float(), "a floating-point type")
}

/// `TYPE a, b`
fn operands(body: &mut Body<'_, '_>) -> Result<(Ty, [Value; 2])> {
    let (ty, a) = operand(body)?;
    body.tokens().expect(b',')?;
    Ok((ty, [a, body.value(ty)?]))
}

/// `fneg`
pub(super) fn negation(body: &mut Body<'_, '_>) -> Result<Typed> {
    let (ty, a) = operand(body)?;
    Ok(Typed::scalar(ty, float::arithmetic(&mut body.builder, FloatOp::Neg, ty, &[a])))
}

pub(super) fn binary(body: &mut Body<'_, '_>, op: FloatOp) -> Result<Typed> {
    let (ty, operands) = operands(body)?;
    Ok(Typed::scalar(ty, float::arithmetic(&mut body.builder, op, ty, &operands)))
}

/// `frem`
pub(super) fn remainder(body: &mut Body<'_, '_>) -> Result<Typed> {
    let (ty, operands) = operands(body)?;
    Ok(Typed::scalar(ty, float::remainder(&mut body.builder, ty, &operands)))
}

/// `fcmp`
pub(super) fn comparison(body: &mut Body<'_, '_>) -> Result<Typed> {
    let word = body.tokens().word();
    let cond = float_condition(word);
    if cond.is_none() && !matches!(word, b"true" | b"false") {
        return Err(body.tokens().expected("a condition such as `oeq`, `ult` or `uno`"));
    }
    body.tokens().advance();
    let (ty, operands) = operands(body)?;
    let builder = &mut body.builder;
    let holds = match cond {
        Some(cond) => float::comparison(builder, cond, ty, operands),
        None => {
            builder.constant(builder.ty(operands[0]).with_lane(Type::I1), (word == b"true").into())
        }
    };
    Ok(Typed::scalar(ty.with_lane(Ty::I1), holds))
}

/// `fpext`, `fptrunc`, and the conversions to and from integers.
pub(super) fn conversion(
    body: &mut Body<'_, '_>,
    keyword: &[u8],
    mut conversion: FloatCast,
    promises: Promises,
) -> Result<Typed> {
    let (from, value) = body.typed_value()?;
    body.tokens().expect_word("to")?;
    let (to, result) = body.single_type()?;
    if !conversion.takes(from, to) {
        return Err(body.impossible_cast(keyword, from, to));
    }
    // The signed conversion is the shorter, and as good for what is not negative.
    if conversion == FloatCast::FromInteger(Sign::Unsigned) && promises.has(Flag::NonNegative) {
        conversion = FloatCast::FromInteger(Sign::Signed);
    }
    Ok(Typed::scalar(to, conversion.apply(&mut body.builder, value, [from, to], result)))
}
