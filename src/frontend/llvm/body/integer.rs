//! Arithmetic, comparisons and casts on integers of any width.

use super::locals::Typed;
use super::operand::Body;
use crate::error::Result;
use crate::frontend::llvm::keyword;
use crate::frontend::llvm::lexer::Token;
use crate::frontend::llvm::types::{Ty, wide_bits};
use crate::ir::legalize::{Parts, Sign};
use crate::ir::{BinOp, Cast, Promises, Type, Value};

fn is_at_wide_type(body: &Body<'_, '_>) -> bool {
    wide_bits(body.context.tokens.word()).is_some()
}

/// `TYPE a, b`
fn operands(body: &mut Body<'_, '_>) -> Result<(Ty, Value, Value)> {
    let (ty, a) = body.typed_value_if(|ty| !ty.lane().is_float(), "an integer type")?;
    body.tokens().expect(b',')?;
    Ok((ty, a, body.value(ty)?))
}

/// `TYPE a, b`, of more than 128 bits.
fn wide_operands(body: &mut Body<'_, '_>) -> Result<(Ty, Parts, Parts)> {
    let Typed { ty, parts: a } = body.typed_parts()?;
    body.tokens().expect(b',')?;
    Ok((ty, a, body.parts(ty)?))
}

pub(super) fn binary(
    body: &mut Body<'_, '_>,
    op: BinOp,
    keyword: Token<'_>,
    promises: Promises,
) -> Result<Typed> {
    if is_at_wide_type(body) {
        let (ty, a, b) = wide_operands(body)?;
        return match body.builder.wide_binary(op, &a, &b) {
            Some(parts) => Ok(Typed { ty, parts }),
            None => Err(body.tokens().unsupported(keyword, "division of more than 128 bits is")),
        };
    }
    let (ty, a, b) = operands(body)?;
    let result = body.builder.binary(op, a, b);
    *body.builder.promises() = promises;
    Ok(Typed::scalar(ty, result))
}

/// `icmp`
pub(super) fn comparison(body: &mut Body<'_, '_>, promises: Promises) -> Result<Typed> {
    let cond = keyword::read_condition(body.tokens())?;
    if is_at_wide_type(body) {
        let (_, a, b) = wide_operands(body)?;
        return Ok(Typed::scalar(Ty::I1, body.builder.wide_compare(cond, &a, &b)));
    }
    let (ty, a, b) = operands(body)?;
    let holds = body.builder.compare(cond, a, b);
    *body.builder.promises() = promises;
    Ok(Typed::scalar(ty.with_lane(Ty::I1), holds))
}

/// `TYPE a to TYPE`, for the casts that only keep, drop or add bits.
pub(super) fn cast(body: &mut Body<'_, '_>, keyword: &[u8], promises: Promises) -> Result<Typed> {
    if is_at_wide_type(body) {
        let operand = body.typed_parts()?;
        body.tokens().expect_word("to")?;
        return wide_cast(body, keyword, operand);
    }
    let (from, value) = body.typed_value()?;
    body.tokens().expect_word("to")?;
    if is_at_wide_type(body) {
        return wide_cast(body, keyword, Typed::scalar(from, value));
    }
    let (to, scalar) = body.single_type()?;
    let is_lanewise =
        !from.lane().is_float() && !to.lane().is_float() && to == from.with_lane(to.lane());
    if !is_lanewise && keyword != b"bitcast" {
        return Err(body.impossible_cast(keyword, from, to));
    }
    let builder = &mut body.builder;
    let result = match keyword {
        b"trunc" => builder.cast(Cast::Trunc, value, scalar),
        b"zext" => builder.cast(Cast::ZExt, value, scalar),
        b"sext" => builder.cast(Cast::SExt, value, scalar),
        b"bitcast" => builder.cast(Cast::Bitcast, value, scalar),
        // A cast between a pointer and an integer may go either way in width.
        _ => builder.resize(value, scalar, Sign::Unsigned),
    };
    if matches!(keyword, b"trunc" | b"zext") {
        *builder.promises() = promises;
    }
    Ok(Typed::scalar(to, result))
}

/// The rest of a cast from or to an integer of more than 128 bits, after `to`.
fn wide_cast(body: &mut Body<'_, '_>, keyword: &[u8], operand: Typed) -> Result<Typed> {
    let to = body.context.ty()?;
    if keyword == b"bitcast" {
        let wide = [operand.ty, to].map(|ty| body.context.types.wide_bits(ty));
        let parts = match (wide, operand.ty.single(), to.single()) {
            ([Some(bits), _], _, Some(vector)) if vector.bits() == bits => {
                Parts::from_slice(&[body.builder.vector_of_limbs(&operand.parts, vector)])
            }
            ([_, Some(bits)], Some(vector), _) if vector.bits() == bits => {
                body.builder.limbs_of_vector(operand.parts[0])
            }
            _ => return Err(body.impossible_cast(keyword, operand.ty, to)),
        };
        return Ok(Typed { ty: to, parts });
    }
    let bits_of = |ty: Ty| {
        if ty.is_int() { ty.scalar().map(Type::bits) } else { body.context.types.wide_bits(ty) }
    };
    let (sign, bits) = match (keyword, bits_of(operand.ty), bits_of(to)) {
        (b"sext", Some(old), Some(new)) if old < new => (Sign::Signed, new),
        (b"zext", Some(old), Some(new)) if old < new => (Sign::Unsigned, new),
        (b"trunc", Some(old), Some(new)) if old > new => (Sign::Unsigned, new),
        _ => return Err(body.impossible_cast(keyword, operand.ty, to)),
    };
    Ok(Typed { ty: to, parts: body.builder.wide_resize(&operand.parts, bits, sign) })
}
