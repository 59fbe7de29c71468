//! The words of an atomic instruction, other than its operands.
//!
//! `volatile` needs no record, since atomics are never dropped or merged. An operation whose scope is
//! narrower than the system's, or that is `unordered`, is treated as the stronger ordinary one.

use core::fmt;

use super::lexer::TokenKind;
use super::tokens::Tokens;
use super::types::{Ty, Types};
use crate::atomic::{Atomic, Ordering, RmwOp, Width};
use crate::error::{Error, Result, error};
use crate::ir::Type;

/// The type of the value that an atomic instruction works on.
#[derive(Clone, Copy)]
pub(super) struct AtomicType {
    pub(super) ty: Ty,
    pub(super) scalar: Type,
    pub(super) width: Width,
}

/// Reads a text that is one atomic instruction without operands.
pub(super) fn read_bare(source: &[u8]) -> Result<Atomic> {
    let tokens = &mut Tokens::new(source);
    let types = &mut Types::new();
    let keyword = tokens.word();
    if !matches!(keyword, b"atomicrmw" | b"cmpxchg" | b"load" | b"store" | b"fence") {
        return Err(tokens.expected("`atomicrmw`, `cmpxchg`, `load`, `store` or `fence`"));
    }
    let span = tokens.advance().span();
    let is_weak = keyword == b"cmpxchg" && tokens.eat_word("weak");
    tokens.eat_word("atomic");
    tokens.eat_word("volatile");
    let atomic = match keyword {
        b"atomicrmw" => {
            let op = read_rmw_op(tokens)?;
            let width = read_rmw_type(tokens, types, op)?.width;
            Atomic::rmw(op, width, read_ordering(tokens)?)
        }
        b"cmpxchg" => {
            let width = read_type(tokens, types)?.width;
            let success = read_ordering(tokens)?;
            let failure = read_ordering(tokens)?;
            Atomic::any_cmpxchg(width, success, failure, is_weak)
        }
        b"load" | b"store" => {
            let width = read_type(tokens, types)?.width;
            let ordering = read_access_ordering(tokens)?;
            if keyword == b"load" {
                Atomic::load(width, ordering)
            } else {
                Atomic::store(width, ordering)
            }
        }
        _ => Atomic::fence(read_ordering(tokens)?),
    };
    tokens.expect_kind(TokenKind::End, "nothing more")?;
    atomic.map_err(|error| Error::from(error).at(span))
}

pub(super) fn read_rmw_op(tokens: &mut Tokens<'_>) -> Result<RmwOp> {
    let found = RmwOp::ALL.iter().find(|op| op.name().as_bytes() == tokens.word());
    let op = *found.ok_or_else(|| {
        // Not `join`: on a list of constants, that takes LLVM's constraint elimination minutes.
        let names =
            fmt::from_fn(|f| RmwOp::ALL.iter().try_for_each(|op| write!(f, " {}", op.name())));
        tokens.expected("an operation").with_help(alloc::format!("the operations are:{names}"))
    })?;
    tokens.advance();
    Ok(op)
}

pub(super) fn read_type<'a>(tokens: &mut Tokens<'a>, types: &mut Types<'a>) -> Result<AtomicType> {
    let token = tokens.peek();
    let (ty, scalar) = types.read_single(tokens)?;
    let width = Width::from_bits(scalar.bits()).ok_or_else(|| {
        tokens.unsupported(token, "atomics of other than 8, 16, 32, 64 or 128 bits are")
    })?;
    Ok(AtomicType { ty, scalar, width })
}

/// Reads a type that `op` works on.
pub(super) fn read_rmw_type<'a>(
    tokens: &mut Tokens<'a>,
    types: &mut Types<'a>,
    op: RmwOp,
) -> Result<AtomicType> {
    let span = tokens.peek().span();
    let found = read_type(tokens, types)?;
    let is_float = found.ty.lane().is_float();
    let is_valid = if op.is_float() { is_float } else { !is_float && !found.ty.is_vector() };
    if op != RmwOp::Xchg && !is_valid {
        let wanted = if op.is_float() { "a floating-point type" } else { "an integer" };
        return Err(error!(InvalidIr, "`atomicrmw {}` works on {wanted}", op.name()).at(span));
    }
    Ok(found)
}

/// The threads against which an operation is ordered.
#[derive(PartialEq)]
pub(super) enum Scope {
    SingleThread,
    System,
}

/// Reads `syncscope("…")`, if it is next.
pub(super) fn read_scope(tokens: &mut Tokens<'_>) -> Result<Scope> {
    if !tokens.eat_word("syncscope") {
        return Ok(Scope::System);
    }
    tokens.expect(b'(')?;
    let name = tokens.expect_kind(TokenKind::String, "a scope")?;
    tokens.expect(b')')?;
    Ok(if name.text == b"singlethread" { Scope::SingleThread } else { Scope::System })
}

/// Reads an ordering, and any scope before it.
pub(super) fn read_ordering(tokens: &mut Tokens<'_>) -> Result<Ordering> {
    read_scope(tokens)?;
    let ordering = match tokens.word() {
        b"monotonic" | b"relaxed" => Ordering::Relaxed,
        b"acquire" => Ordering::Acquire,
        b"release" => Ordering::Release,
        b"acq_rel" => Ordering::AcqRel,
        b"seq_cst" => Ordering::SeqCst,
        _ => {
            return Err(
                tokens.expected("`monotonic`, `acquire`, `release`, `acq_rel` or `seq_cst`")
            );
        }
    };
    tokens.advance();
    Ok(ordering)
}

/// Reads the ordering of a load or a store, which may also be `unordered`.
pub(super) fn read_access_ordering(tokens: &mut Tokens<'_>) -> Result<Ordering> {
    read_scope(tokens)?;
    if tokens.eat_word("unordered") { Ok(Ordering::Relaxed) } else { read_ordering(tokens) }
}
