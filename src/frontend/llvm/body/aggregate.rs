//! The instructions that work on values of any type, scalar by scalar.

use core::ops::Range;

use super::locals::Typed;
use super::operand::Body;
use crate::error::{Result, error};
use crate::frontend::llvm::context::Context;
use crate::frontend::llvm::types::Ty;
use crate::ir::Cast;

/// `freeze`. Our `undef` is one number wherever it is used, but the lanes of a vector have to be settled.
pub(super) fn freeze(body: &mut Body<'_, '_>) -> Result<Typed> {
    let mut value = body.typed_parts()?;
    body.builder.function.has_freeze = true;
    for part in &mut value.parts {
        let ty = body.builder.ty(*part);
        if ty.is_vector() {
            *part = body.builder.cast(Cast::Bitcast, *part, ty);
        }
    }
    Ok(value)
}

pub(super) fn select(body: &mut Body<'_, '_>) -> Result<Typed> {
    let (_, condition) = body.typed_value()?;
    body.tokens().expect(b',')?;
    let Typed { ty, parts: then } = body.typed_parts()?;
    body.tokens().expect(b',')?;
    body.context.expect_type(ty)?;
    let otherwise = body.parts(ty)?;
    let pairs = then.into_iter().zip(otherwise);
    let parts = pairs.map(|(a, b)| body.builder.select(condition, a, b)).collect();
    Ok(Typed { ty, parts })
}

/// `extractvalue`
pub(super) fn extract(body: &mut Body<'_, '_>) -> Result<Typed> {
    let whole = body.typed_parts()?;
    let (ty, range) = read_member_path(body.context, whole.ty)?;
    Ok(Typed { ty, parts: whole.parts[range].into() })
}

/// `insertvalue`
pub(super) fn insert(body: &mut Body<'_, '_>) -> Result<Typed> {
    let mut whole = body.typed_parts()?;
    body.tokens().expect(b',')?;
    let new = body.typed_parts()?;
    let (member, range) = read_member_path(body.context, whole.ty)?;
    if new.ty != member {
        let wanted = body.types().name(member);
        let given = body.types().name(new.ty);
        return Err(error!(InvalidIr, "the member has type `{wanted}`, not `{given}`"));
    }
    whole.parts[range].copy_from_slice(&new.parts);
    Ok(whole)
}

/// Reads `, 1, 0`. Returns that member's type, and which of the aggregate's scalars it holds.
fn read_member_path(context: &mut Context<'_>, aggregate: Ty) -> Result<(Ty, Range<usize>)> {
    let Context { tokens, types, .. } = context;
    let mut ty = aggregate;
    let mut first = 0;
    tokens.expect(b',')?;
    loop {
        let index = tokens.number()?;
        let (member, _) = types.member(ty, index)?;
        for before in 0..index {
            let (sibling, _) = types.member(ty, before)?;
            first += types.leaves(sibling)?.len();
        }
        ty = member;
        if !tokens.eat_operand_comma() {
            return Ok((ty, first..first + types.leaves(ty)?.len()));
        }
    }
}
