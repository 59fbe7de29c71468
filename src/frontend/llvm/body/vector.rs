//! `extractelement`, `insertelement` and `shufflevector`.

use alloc::vec::Vec;

use super::locals::Typed;
use super::operand::Body;
use crate::error::{Result, error};
use crate::frontend::llvm::constant::Constant;
use crate::frontend::llvm::types::Ty;
use crate::ir::Value;

/// `TYPE vector,`
fn first_operand(body: &mut Body<'_, '_>) -> Result<(Ty, Value)> {
    let (ty, vector) = body.typed_value_if(Ty::is_vector, "a vector")?;
    body.tokens().expect(b',')?;
    Ok((ty, vector))
}

pub(super) fn extract(body: &mut Body<'_, '_>) -> Result<Typed> {
    let (ty, vector) = first_operand(body)?;
    let (_, index) = body.typed_scalar()?;
    Ok(Typed::scalar(ty.lane(), body.builder.extract_lane(vector, index)))
}

pub(super) fn insert(body: &mut Body<'_, '_>) -> Result<Typed> {
    let (ty, vector) = first_operand(body)?;
    let scalar = body.value_of_type(ty.lane())?;
    body.tokens().expect(b',')?;
    let (_, index) = body.typed_scalar()?;
    Ok(Typed::scalar(ty, body.builder.insert_lane(vector, scalar, index)))
}

pub(super) fn shuffle(body: &mut Body<'_, '_>) -> Result<Typed> {
    let (ty, a) = first_operand(body)?;
    let b = body.value_of_type(ty)?;
    body.tokens().expect(b',')?;
    let span = body.tokens().peek().span();
    let wrong_mask = || {
        error!(InvalidIr, "a mask is a vector of `i32`, with numbers of the operands' lanes")
            .at(span.clone())
    };
    let (mask, _) = body.single_type()?;
    if !mask.is_vector() || mask.lane() != Ty::I32 {
        return Err(wrong_mask());
    }
    let end = 2 * u128::from(body.builder.ty(a).lanes());
    let mut picks = Vec::new();
    for lane in body.context.constant_reader().lanes(mask)? {
        picks.push(match lane {
            None => None,
            Some(Constant::Bits(number)) if number < end => Some(number as u16),
            Some(_) => return Err(wrong_mask()),
        });
    }
    Ok(Typed::scalar(mask.with_lane(ty.lane()), body.builder.pick_lanes(a, b, picks)))
}
