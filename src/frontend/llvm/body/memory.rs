//! `alloca`, `load`, `store`, `getelementptr` and `va_arg`.

use super::locals::Typed;
use super::operand::Body;
use crate::error::{Result, error};
use crate::frontend::llvm::protector::Alloca;
use crate::frontend::llvm::types::{Arrays, IndexWalk, Ty};
use crate::ir::legalize::Sign;
use crate::ir::{Access, BinOp, Block, FrameOp, Type, Value};

/// How many objects an `alloca` makes.
#[derive(Clone, Copy)]
enum Count {
    Known(u64),
    Computed(Value),
}

pub(super) fn alloca(body: &mut Body<'_, '_>) -> Result<Typed> {
    let ty = body.context.ty()?;
    let layout = body.types().layout(ty)?;
    let count = read_count(body)?;
    let align = body.tokens().optional_alignment()?.unwrap_or(layout.slot_align());
    let arrays = match count {
        Count::Known(1) => body.types().arrays(ty),
        Count::Known(count) => Arrays::of_count(count),
        Count::Computed(_) => Arrays::of_count(u64::MAX),
    };
    let builder = &mut body.builder;
    let size = match count {
        // Outside the entry block, each execution must yield fresh storage, which a slot is not.
        Count::Known(count) if builder.current() == Block::ENTRY => {
            let slot = Some(builder.function.slots.len() as u32);
            body.allocas.push(Alloca { slot, arrays });
            let address = builder.stack_slot(count.saturating_mul(layout.size), align);
            return Ok(Typed::scalar(Ty::PTR, address));
        }
        Count::Known(count) => {
            builder.constant(Type::I64, count.saturating_mul(layout.size).into())
        }
        Count::Computed(count) => builder.scale(count, Sign::Unsigned, layout.size),
    };
    body.allocas.push(Alloca { slot: None, arrays });
    Ok(Typed::scalar(Ty::PTR, builder.frame_op(FrameOp::Allocate(align), &[size])))
}

/// `, TYPE COUNT`, if that is next.
fn read_count(body: &mut Body<'_, '_>) -> Result<Count> {
    let tokens = body.tokens();
    if !(tokens.is_at(b',') && tokens.peek_second().text != b"align" && tokens.eat_operand_comma())
    {
        return Ok(Count::Known(1));
    }
    let (_, count) = body.typed_scalar()?;
    Ok(match body.builder.function.constant(count) {
        Some(known) => Count::Known(u64::try_from(known).unwrap_or(u64::MAX)),
        None => Count::Computed(count),
    })
}

pub(super) fn load(body: &mut Body<'_, '_>) -> Result<Typed> {
    let is_volatile = body.tokens().eat_word("volatile");
    let span = body.tokens().peek().span();
    let ty = body.context.ty()?;
    let leaves = body.types().leaves(ty).map_err(|error| error.at(span))?;
    let address = body.next_address()?;
    let access = Access::new(read_alignment(body, ty)?, is_volatile);
    if let [(leaf, offset)] = *leaves {
        return Ok(Typed::scalar(ty, body.builder.load_part(leaf, address, offset, access)));
    }
    let load =
        |&(leaf, offset): &(Type, u64)| body.builder.load_part(leaf, address, offset, access);
    Ok(Typed { ty, parts: leaves.iter().map(load).collect() })
}

pub(super) fn store(body: &mut Body<'_, '_>) -> Result<Typed> {
    let is_volatile = body.tokens().eat_word("volatile");
    let Typed { ty, parts } = body.typed_parts()?;
    let address = body.next_address()?;
    let access = Access::new(read_alignment(body, ty)?, is_volatile);
    for (part, (_, offset)) in parts.into_iter().zip(body.types().leaves(ty)?) {
        body.builder.store_part(address, offset, part, access);
    }
    Ok(Typed::void())
}

/// The alignment that an access states, or else that of its type.
fn read_alignment(body: &mut Body<'_, '_>, ty: Ty) -> Result<u32> {
    match body.tokens().optional_alignment()? {
        Some(align) => Ok(align),
        None => Ok(body.types().layout(ty)?.align as u32),
    }
}

/// `getelementptr`. If its base or any index is a vector, so is its result.
pub(super) fn element_address(body: &mut Body<'_, '_>) -> Result<Typed> {
    let mut walk = IndexWalk::new(body.context.ty()?);
    body.tokens().expect(b',')?;
    let (mut result, mut address) =
        body.typed_value_if(|ty| ty.lane() == Ty::PTR, "the type `ptr`")?;
    while body.tokens().eat_operand_comma() {
        let span = body.tokens().peek().span();
        let (ty, index) = body.typed_value()?;
        if !ty.lane().is_int() {
            return Err(error!(InvalidIr, "an index must be an integer").at(span));
        }
        let builder = &mut body.builder;
        if ty.is_vector() && !result.is_vector() {
            result = ty.with_lane(Ty::PTR);
            address = builder.spread_like(address, builder.ty(index));
        }
        let known = builder.function.splat_constant(index);
        let known = known.map(|bits| builder.ty(index).signed(bits) as i64);
        let stride = walk.step(&mut body.context.types, known).map_err(|error| error.at(span))?;
        if known.is_none() {
            let offset = builder.scale(index, Sign::Signed, stride);
            let offset = builder.spread_like(offset, builder.ty(address));
            address = builder.binary(BinOp::Add, address, offset);
        }
    }
    Ok(Typed::scalar(result, body.builder.displace(address, walk.offset)))
}

/// `va_arg ptr LIST, TYPE`
pub(super) fn va_arg(body: &mut Body<'_, '_>) -> Result<Typed> {
    let list = body.value_of_type(Ty::PTR)?;
    body.tokens().expect(b',')?;
    let (ty, scalar) = body.context.types.read_scalar(&mut body.context.tokens)?;
    Ok(Typed::scalar(ty, body.builder.va_arg(list, scalar)))
}
