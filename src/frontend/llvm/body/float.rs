//! Floating-point instructions.

use super::locals::Typed;
use super::operand::Body;
use crate::error::{Result, error};
use crate::frontend::llvm::types::Ty;
use crate::ir::legalize::{MathFunction, Sign};
use crate::ir::{Flag, FloatCond, FloatOp, Promises, Type, Value};

/// `TYPE a`
fn operand(body: &mut Body<'_, '_>) -> Result<(Ty, Value)> {
    let span = body.tokens().peek().span();
    let (ty, value) = body.typed_value()?;
    if !ty.is_float() {
        let name = body.types().name(ty);
        return Err(error!(InvalidIr, "expected a floating-point type, found `{name}`").at(span));
    }
    Ok((ty, value))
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
    Ok(Typed::scalar(ty, body.builder.float_arithmetic(FloatOp::Neg, &[a])))
}

pub(super) fn binary(body: &mut Body<'_, '_>, op: FloatOp) -> Result<Typed> {
    let (ty, operands) = operands(body)?;
    Ok(Typed::scalar(ty, body.builder.float_arithmetic(op, &operands)))
}

/// `frem`
pub(super) fn remainder(body: &mut Body<'_, '_>) -> Result<Typed> {
    let (ty, operands) = operands(body)?;
    Ok(Typed::scalar(ty, body.builder.call_math(MathFunction::Fmod, &operands)))
}

/// `fcmp`
pub(super) fn comparison(body: &mut Body<'_, '_>) -> Result<Typed> {
    let word = body.tokens().word();
    let cond = condition(word);
    if cond.is_none() && !matches!(word, b"true" | b"false") {
        return Err(body.tokens().expected("a condition such as `oeq`, `ult` or `uno`"));
    }
    body.tokens().advance();
    let (_, [a, b]) = operands(body)?;
    let holds = match cond {
        Some(cond) => body.builder.float_comparison(cond, a, b),
        None => body.builder.constant(Type::I1, (word == b"true").into()),
    };
    Ok(Typed::scalar(Ty::I1, holds))
}

/// `fpext`, `fptrunc`, and the conversions to and from integers.
pub(super) fn conversion(
    body: &mut Body<'_, '_>,
    keyword: &[u8],
    promises: Promises,
) -> Result<Typed> {
    let (from, value) = body.typed_value()?;
    body.tokens().expect_word("to")?;
    let (to, scalar) = body.scalar_type()?;
    let builder = &mut body.builder;
    let are_floats = from.is_float() && to.is_float();
    let bits = builder.ty(value).bits();
    let result = match keyword {
        b"fpext" if are_floats && bits < scalar.bits() => builder.change_precision(value, scalar),
        b"fptrunc" if are_floats && bits > scalar.bits() => builder.change_precision(value, scalar),
        b"fptosi" | b"fptoui" if from.is_float() && to.is_int() => {
            builder.float_to_integer(Sign::signed_if(keyword == b"fptosi"), value, scalar)
        }
        b"sitofp" | b"uitofp" if from.is_int() && to.is_float() => {
            // The signed conversion is the shorter, and as good for what is not negative.
            let sign = Sign::signed_if(keyword == b"sitofp" || promises.has(Flag::NonNegative));
            builder.integer_to_float(sign, value, scalar)
        }
        _ => return Err(body.impossible_cast(keyword, from, to)),
    };
    Ok(Typed::scalar(to, result))
}

fn condition(word: &[u8]) -> Option<FloatCond> {
    Some(match word {
        b"oeq" => FloatCond::Oeq,
        b"one" => FloatCond::One,
        b"olt" => FloatCond::Olt,
        b"ole" => FloatCond::Ole,
        b"ogt" => FloatCond::Ogt,
        b"oge" => FloatCond::Oge,
        b"ord" => FloatCond::Ord,
        b"ueq" => FloatCond::Ueq,
        b"une" => FloatCond::Une,
        b"ult" => FloatCond::Ult,
        b"ule" => FloatCond::Ule,
        b"ugt" => FloatCond::Ugt,
        b"uge" => FloatCond::Uge,
        b"uno" => FloatCond::Uno,
        _ => return None,
    })
}
