//! Calls of functions, and the parts that calls of intrinsics and of assembly share with them.

use alloc::vec::Vec;
use core::ops::Range;

use smallvec::SmallVec;

use super::locals::Typed;
use super::operand::Body;
use crate::atomic::Extension;
use crate::error::{Result, error};
use crate::frontend::llvm::attribute::{Owner, ValueAttributes};
use crate::frontend::llvm::context::Context;
use crate::frontend::llvm::metadata;
use crate::frontend::llvm::signature::{self, Parameter, Piece};
use crate::frontend::llvm::tokens::Tokens;
use crate::frontend::llvm::treatment::{self, Treatment};
use crate::frontend::llvm::types::Ty;
use crate::ir::function::Def;
use crate::ir::legalize::{Parts, Sign};
use crate::ir::{CallKind, Signature, Value};

pub(super) type Arguments = SmallVec<[Value; 8]>;

/// What a call says before its callee.
pub(super) struct Head {
    pub(super) result: Ty,
    result_span: Range<usize>,
    result_attributes: ValueAttributes,
    /// If the callee is variadic: how many scalars come before the `...`.
    named: Option<u32>,
}

pub(super) fn read_head(body: &mut Body<'_, '_>) -> Result<Head> {
    let context = &mut *body.context;
    signature::read_calling_convention(&mut context.tokens)?;
    let result_attributes = context.value_attributes()?;
    let result_span = context.tokens.peek().span();
    let result = context.ty()?;
    let named = read_parameter_types(context)?;
    Ok(Head { result, result_span, result_attributes, named })
}

/// Reads the callee's parameter types, if they are given. If it is variadic, returns how many scalars
/// come before the `...`.
fn read_parameter_types(context: &mut Context<'_>) -> Result<Option<u32>> {
    let mut count = 0_u32;
    let mut named = None;
    let mut has_more = context.tokens.eat(b'(') && !context.tokens.eat(b')');
    while has_more {
        if context.tokens.eat_word("...") {
            named = Some(count);
        } else {
            let ty = context.ty()?;
            count = count.saturating_add(signature::pieces(&mut context.types, ty)?.len() as u32);
        }
        has_more = context.tokens.list_goes_on(b')')?;
    }
    Ok(named)
}

/// The rest of a call of a function, from the callee on.
pub(super) fn function(body: &mut Body<'_, '_>, kind: CallKind, head: Head) -> Result<Typed> {
    let mut signature = Signature { named: head.named, ..Signature::new() };
    signature::add_result(body.types(), &mut signature, head.result, head.result_attributes)
        .map_err(|error| error.at(head.result_span))?;
    let slots_before = body.builder.function.slots.len();
    let callee = body.value(Ty::PTR)?;
    let arguments = read_passed_arguments(body, &mut signature)?;
    // A copy for `byval`, or of a wide integer, is in our frame, which must then outlive the call.
    let has_copies = body.builder.function.slots.len() != slots_before;
    if has_copies && kind == CallKind::MustTail {
        return Err(error!(
            Unsupported,
            "`musttail` with `byval`, or with an integer of more than 128 bits, is not supported"
        ));
    }
    let kind = if has_copies { CallKind::Plain } else { kind };
    let results = body.builder.call_as(kind, callee, signature, &arguments);
    Ok(Typed { ty: head.result, parts: results[..].into() })
}

/// The arguments of an intrinsic or of assembly.
#[derive(Default)]
pub(super) struct Listed<'a> {
    /// Their scalars and vectors.
    pub(super) values: Arguments,
    /// The attributes of those.
    pub(super) signature: Signature,
    /// The type of each that is not metadata.
    pub(super) types: SmallVec<[Ty; 4]>,
    /// For each of those, its `elementtype`.
    pub(super) elements: SmallVec<[Option<Ty>; 4]>,
    pub(super) metadata: Vec<Tokens<'a>>,
}

/// Reads the arguments of an intrinsic or of assembly, and the attributes after them.
pub(super) fn read_arguments<'a>(body: &mut Body<'_, 'a>) -> Result<Listed<'a>> {
    let mut listed = Listed::default();
    listed.values = read_list(body, |body| {
        if body.tokens().eat_word("metadata") {
            listed.metadata.push(body.tokens().clone());
            metadata::skip_node(body.tokens())?;
            return Ok(Parts::new());
        }
        let Parameter { ty, attributes, .. } =
            signature::read_parameter(body.context, &mut listed.signature)?;
        listed.types.push(ty);
        listed.elements.push(attributes.element);
        body.parts(ty)
    })?;
    read_attributes(body.context, Owner::Intrinsic, b"")?;
    Ok(listed)
}

/// Reads the arguments of a function, and returns what the calling convention passes for them. The
/// attributes after them go to the instruction that is added next.
pub(super) fn read_passed_arguments(
    body: &mut Body<'_, '_>,
    signature: &mut Signature,
) -> Result<Arguments> {
    let arguments = read_list(body, |body| {
        let parameter = signature::read_parameter(body.context, signature)?;
        read_passed_argument(body, parameter)
    })?;
    let inst = body.builder.function.insts.len() as u32;
    read_attributes(body.context, Owner::Call(inst), b"")?;
    Ok(arguments)
}

/// Reads the value of one argument, and makes any copy of it that the callee gets.
fn read_passed_argument(body: &mut Body<'_, '_>, parameter: Parameter) -> Result<Parts> {
    let Parameter { ty, pieces, attributes } = parameter;
    if let Some(copied) = attributes.copied {
        let layout = body.types().layout(copied)?;
        let original = body.value(Ty::PTR)?;
        let align = layout.slot_align().max(1 << attributes.align_log2);
        return Ok(Parts::from_slice(&[body.builder.copy_to_frame(original, layout.size, align)]));
    }
    let parts = body.parts(ty)?;
    let is_all_scalars = parts.len() == pieces.len();
    if is_all_scalars {
        return Ok(parts);
    }
    let sign = Sign::signed_if(attributes.extension == Extension::Sign);
    let mut passed = Parts::new();
    let mut rest = &parts[..];
    for piece in pieces {
        match piece {
            Piece::Single(..) => passed.extend(rest.split_off_first().copied()),
            Piece::Wide(bits) => {
                let limbs = rest.split_off(..bits.div_ceil(64) as usize).unwrap_or_default();
                passed.push(body.builder.pass_wide(limbs, sign));
            }
        }
    }
    Ok(passed)
}

/// `(ARGUMENT, …)`
fn read_list<'r, 'a>(
    body: &mut Body<'r, 'a>,
    mut read_argument: impl FnMut(&mut Body<'r, 'a>) -> Result<Parts>,
) -> Result<Arguments> {
    let mut arguments = Arguments::new();
    body.tokens().expect(b'(')?;
    let mut has_more = !body.tokens().eat(b')');
    while has_more {
        if body.tokens().word() == b"..." {
            return Err(body.tokens().next_unsupported("passing on variadic arguments is"));
        }
        arguments.extend(read_argument(body)?);
        body.check_budget()?;
        has_more = body.tokens().list_goes_on(b')')?;
    }
    // The stack protector counts these, though an intrinsic may become plain loads and stores.
    let function = &mut body.builder.function;
    for &argument in &arguments {
        if let Def::Slot(slot, _) = function.def(argument) {
            function.slots[slot as usize].is_passed_on = true;
        }
    }
    Ok(arguments)
}

/// Reads the attributes and operand bundles after a call's arguments. `callee` is the name of the
/// intrinsic if it may have bundles, and else empty.
pub(super) fn read_attributes(
    context: &mut Context<'_>,
    owner: Owner,
    callee: &[u8],
) -> Result<()> {
    context.attributes(owner)?;
    let tokens = &mut context.tokens;
    if !tokens.is_at(b'[') {
        return Ok(());
    }
    match treatment::operand_bundles(callee) {
        Treatment::Refused(what) => Err(tokens.unsupported(tokens.peek_second(), what)),
        Treatment::Honoured(()) | Treatment::Ignored => tokens.skip_brackets(),
    }
}
