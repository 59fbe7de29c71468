//! What the header of a function and a call have in common: conventions, parameters and results.
//!
//! An aggregate is passed as its scalars. For an integer of more than 128 bits the caller passes the
//! address of a copy, as LLVM does under every calling convention. Inside an aggregate we do the same,
//! while LLVM 22's caller and callee disagree with each other.

use smallvec::SmallVec;

use super::attribute::ValueAttributes;
use super::context::Context;
use super::tokens::Tokens;
use super::treatment::{self, Treatment};
use super::types::{Ty, Types};
use crate::error::{Result, error};
use crate::ir::legalize::wide;
use crate::ir::{Float16, Param, Signature, Type};

/// The most scalars that a function may take. One aggregate in the text can stand for hundreds.
const MAX_PARAMETERS: usize = 1 << 20;

/// What takes one place in a signature.
#[derive(Clone, Copy)]
pub(super) enum Piece {
    Single(Type, Option<Float16>),
    /// The address of an integer of so many bits.
    Wide(u32),
}

pub(super) type Pieces = SmallVec<[Piece; 2]>;

/// A parameter, or an argument without its value.
pub(super) struct Parameter {
    pub(super) ty: Ty,
    pub(super) pieces: Pieces,
    pub(super) attributes: ValueAttributes,
}

/// How an argument of this type is passed.
pub(super) fn pieces(types: &mut Types<'_>, ty: Ty) -> Result<Pieces> {
    if let Some(single) = ty.single() {
        return Ok(Pieces::from_slice(&[Piece::Single(single, ty.float16())]));
    }
    let leaves = types.leaves(ty)?;
    if let Some(bits) = types.wide_bits(ty) {
        return Ok(Pieces::from_slice(&[Piece::Wide(bits)]));
    }
    if !types.has_special_part(ty) {
        return Ok(leaves.iter().map(|&(leaf, _)| Piece::Single(leaf, None)).collect());
    }
    let mut of_members = Pieces::new();
    for index in 0..types.member_count(ty)? {
        let (member, _) = types.member(ty, index)?;
        of_members.extend(pieces(types, member)?);
    }
    Ok(of_members)
}

/// Reads a calling convention, if one is next.
pub(super) fn read_calling_convention(tokens: &mut Tokens<'_>) -> Result<()> {
    match treatment::calling_convention(tokens.word()) {
        Some(Treatment::Refused(what)) => return Err(tokens.next_unsupported(what)),
        Some(Treatment::Honoured(()) | Treatment::Ignored) => _ = tokens.advance(),
        None => {}
    }
    Ok(())
}

/// Reads a type and its attributes, and adds what passes it to `signature`.
pub(super) fn read_parameter(
    context: &mut Context<'_>,
    signature: &mut Signature,
) -> Result<Parameter> {
    let span = context.tokens.peek().span();
    let ty = context.ty()?;
    let pieces = pieces(&mut context.types, ty).map_err(|error| error.at(span.clone()))?;
    let attributes = context.value_attributes()?;
    if attributes.copied.is_some() && ty != Ty::PTR {
        return Err(error!(InvalidIr, "`byval` belongs on a pointer").at(span));
    }
    let is_quad = ty == Ty::FP128;
    signature.params.extend(pieces.iter().map(|&piece| match piece {
        Piece::Single(ty, float16) => Param { float16, is_quad, ..attributes.on(ty) },
        Piece::Wide(_) => Type::PTR.into(),
    }));
    if signature.params.len() > MAX_PARAMETERS {
        return Err(error!(Limit, "a function takes at most {MAX_PARAMETERS} scalars").at(span));
    }
    Ok(Parameter { ty, pieces, attributes })
}

/// Adds the scalars of a result to `signature`.
pub(super) fn add_result(
    types: &mut Types<'_>,
    signature: &mut Signature,
    ty: Ty,
    attributes: ValueAttributes,
) -> Result<()> {
    let is_quad = ty == Ty::FP128;
    for piece in pieces(types, ty)? {
        match piece {
            Piece::Single(ty, float16) => {
                signature.results.push(Param { float16, is_quad, ..attributes.on(ty) })
            }
            Piece::Wide(bits) => {
                signature.results.extend(wide::limbs(bits).map(|(limb, _)| attributes.on(limb)))
            }
        }
    }
    // Two results of up to 64 bits always fit the registers.
    let results = &signature.results;
    if results.len() > 2
        || results.len() == 2 && results.iter().any(|it| it.ty.bits() > 64 || it.ty.is_vector())
    {
        signature.result_offsets =
            Some(types.leaves(ty)?.iter().map(|&(_, offset)| offset).collect());
    }
    Ok(())
}
