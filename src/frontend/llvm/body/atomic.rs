//! The atomic instructions.

use alloc::format;

use super::locals::Typed;
use super::operand::Body;
use crate::atomic::{Atomic, Width};
use crate::error::{Result, error};
use crate::frontend::llvm::atomic::{
    AtomicType, Scope, read_access_ordering, read_ordering, read_rmw_op, read_rmw_type, read_scope,
    read_type,
};
use crate::frontend::llvm::diagnostics::Purpose;
use crate::frontend::llvm::types::Ty;

/// The rest of `load atomic`.
pub(super) fn load(body: &mut Body<'_, '_>) -> Result<Typed> {
    body.tokens().eat_word("volatile");
    let AtomicType { ty, scalar, width } =
        read_type(&mut body.context.tokens, &mut body.context.types)?;
    let address = body.next_address()?;
    let load = Atomic::load(width, read_access_ordering(body.tokens())?)?;
    let align = read_alignment(body, width)?;
    Ok(Typed::scalar(ty, body.builder.atomic_load(load, scalar, address, align)))
}

/// The rest of `store atomic`.
pub(super) fn store(body: &mut Body<'_, '_>) -> Result<Typed> {
    body.tokens().eat_word("volatile");
    let AtomicType { ty, width, .. } =
        read_type(&mut body.context.tokens, &mut body.context.types)?;
    let value = body.value(ty)?;
    let address = body.next_address()?;
    let store = Atomic::store(width, read_access_ordering(body.tokens())?)?;
    let align = read_alignment(body, width)?;
    body.builder.atomic_store(store, address, value, align);
    Ok(Typed::void())
}

/// `atomicrmw`
pub(super) fn rmw(body: &mut Body<'_, '_>) -> Result<Typed> {
    body.tokens().eat_word("volatile");
    let op = read_rmw_op(body.tokens())?;
    let address = body.value_of_type(Ty::PTR)?;
    body.tokens().expect(b',')?;
    let AtomicType { ty, width, .. } =
        read_rmw_type(&mut body.context.tokens, &mut body.context.types, op)?;
    let value = body.value(ty)?;
    let ordering = read_ordering(body.tokens())?;
    let align = read_alignment(body, width)?;
    let old = body.builder.atomic_rmw((op, ordering), address, (value, ty.float16()), align)?;
    Ok(Typed::scalar(ty, old))
}

pub(super) fn cmpxchg(body: &mut Body<'_, '_>) -> Result<Typed> {
    let is_weak = body.tokens().eat_word("weak");
    body.tokens().eat_word("volatile");
    let address = body.value_of_type(Ty::PTR)?;
    body.tokens().expect(b',')?;
    let AtomicType { ty, width, .. } =
        read_type(&mut body.context.tokens, &mut body.context.types)?;
    if ty.is_vector() {
        return Err(body.types().no_values(ty));
    }
    let expected = body.value(ty)?;
    body.tokens().expect(b',')?;
    let new = body.value_of_type(ty)?;
    let success = read_ordering(body.tokens())?;
    let failure = read_ordering(body.tokens())?;
    let cmpxchg = Atomic::any_cmpxchg(width, success, failure, is_weak)?;
    let align = read_alignment(body, width)?;
    let results = body.builder.aligned_atomic(cmpxchg, &[address, expected, new], align);
    Ok(Typed { ty: body.types().with_flag(ty), parts: results[..].into() })
}

/// A single-threaded fence only stops a compiler from moving accesses, and we never move one.
pub(super) fn fence(body: &mut Body<'_, '_>) -> Result<Typed> {
    let scope = read_scope(body.tokens())?;
    let fence = Atomic::fence(read_ordering(body.tokens())?)?;
    if scope == Scope::System {
        body.builder.atomic(fence, &[]);
    }
    Ok(Typed::void())
}

/// The alignment that an atomic states, or else its size. Only a specification may state less.
fn read_alignment(body: &mut Body<'_, '_>, width: Width) -> Result<u32> {
    let bytes = width.bits() / 8;
    let align = body.tokens().optional_alignment()?.unwrap_or(bytes);
    if align < bytes && body.context.diagnostics.purpose == Purpose::Compilation {
        let error = error!(
            Unsupported,
            "`align {align}`: an atomic that is less aligned than its size is not supported"
        );
        return Err(error.with_help(format!("the hardware needs `align {bytes}`")));
    }
    Ok(align)
}
