//! Terminators and `phi`.

use alloc::vec::Vec;

use super::locals::Typed;
use super::operand::Body;
use crate::error::{Result, error};
use crate::frontend::llvm::constant::Constant;
use crate::frontend::llvm::lexer::Token;
use crate::frontend::llvm::types::Ty;
use crate::ir::Block;
use crate::ir::function::Def;
use crate::ir::legalize::Parts;

/// `, label %name`
fn next_label(body: &mut Body<'_, '_>) -> Result<Block> {
    if body.tokens().eat_comma_and(b" label ") {
        return body.block();
    }
    body.tokens().expect(b',')?;
    body.label()
}

pub(super) fn ret(body: &mut Body<'_, '_>) -> Result<Typed> {
    body.context.expect_type(body.result)?;
    let parts = if body.result == Ty::VOID { Parts::new() } else { body.parts(body.result)? };
    body.builder.ret(&parts);
    Ok(Typed::void())
}

pub(super) fn br(body: &mut Body<'_, '_>) -> Result<Typed> {
    if body.tokens().word() == b"label" {
        let target = body.label()?;
        body.builder.jump(target, &[]);
        return Ok(Typed::void());
    }
    let condition = body.value_of_type(Ty::I1)?;
    let then = next_label(body)?;
    let otherwise = next_label(body)?;
    // Unoptimised code keeps calls that must not remain behind `llvm.is.constant`.
    match body.builder.function.constant(condition) {
        Some(0) => body.builder.jump(otherwise, &[]),
        Some(_) => body.builder.jump(then, &[]),
        None => body.builder.branch(condition, (then, &[]), (otherwise, &[])),
    }
    Ok(Typed::void())
}

pub(super) fn switch(body: &mut Body<'_, '_>) -> Result<Typed> {
    let (ty, value) = body.typed_scalar()?;
    let default = next_label(body)?;
    body.tokens().expect(b'[')?;
    let mut cases = Vec::new();
    while !body.tokens().eat(b']') {
        body.context.expect_type(ty)?;
        let Constant::Bits(case) = body.context.constant_reader().scalar(ty)? else {
            return Err(error!(InvalidIr, "a case must be an integer"));
        };
        cases.push((case as i128, next_label(body)?));
    }
    body.builder.switch(value, &cases, default);
    Ok(Typed::void())
}

/// A block's address is a small number, so this is a switch that needs no test of its range.
pub(super) fn indirectbr(body: &mut Body<'_, '_>) -> Result<Typed> {
    let address = body.value_of_type(Ty::PTR)?;
    body.tokens().expect(b',')?;
    body.tokens().expect(b'[')?;
    let mut cases = Vec::new();
    while !body.tokens().eat(b']') {
        if !cases.is_empty() {
            body.tokens().expect(b',')?;
        }
        body.tokens().expect_word("label")?;
        let name = body.tokens().peek();
        let number = body.context.constants.block_address(body.global, name);
        cases.push((number.into(), body.block()?));
    }
    body.context.constants.note_indirect_branch(body.global);
    cases.sort_unstable_by_key(|&(number, _)| number);
    cases.dedup();
    let nowhere = body.builder.block(&[]);
    body.builder.switch(address, &cases, nowhere);
    body.builder.switch_to(nowhere);
    body.builder.unreachable();
    Ok(Typed::void())
}

/// `phi TYPE [VALUE, %block], …`
pub(super) fn phi<'a>(body: &mut Body<'_, 'a>, keyword: Token<'a>) -> Result<Typed> {
    let block = body.builder.current();
    let ty = body.context.ty()?;
    if block == Block::ENTRY || !body.builder.function.insts_of(block).is_empty() {
        return Err(error!(
            InvalidIr,
            "a phi must be at the top of a block, and not of the entry block"
        ));
    }
    let leaves = body.types().leaves(ty)?;
    let params: Parts =
        leaves.iter().map(|&(ty, _)| body.builder.value(ty, Def::Param(block))).collect();
    body.phis.add_params(block, &params, keyword);
    let mut has_more = body.tokens().is_at(b'[');
    while has_more {
        body.tokens().expect(b'[')?;
        let arguments = body.parts(ty)?;
        body.tokens().expect(b',')?;
        let from = body.block()?;
        body.tokens().expect(b']')?;
        body.phis.add_incoming(from, block, &params, &arguments);
        body.check_budget()?;
        has_more = body.tokens().eat_operand_comma();
    }
    Ok(Typed { ty, parts: params })
}
