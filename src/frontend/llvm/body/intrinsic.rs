//! Calls of `@llvm.…`.

use super::call::{self, Listed};
use super::exception;
use super::locals::Typed;
use super::operand::Body;
use super::promise;
use crate::error::{Error, Result, error};
use crate::frontend::llvm::attribute::Owner;
use crate::frontend::llvm::diagnostics::Purpose;
use crate::frontend::llvm::intrinsic::{self, Call, Fault, FrameIntrinsic, Intrinsic, Machine};
use crate::frontend::llvm::lexer::Token;
use crate::frontend::llvm::types::{Ty, wide_bits};
use crate::ir::function::Def;
use crate::ir::legalize::MAX_INLINE_TRANSFER;
use crate::ir::{FrameOp, Signature, Type};
use crate::isa::Gpr;

/// The rest of a call, from the intrinsic's name on.
pub(super) fn call(body: &mut Body<'_, '_>, result: Ty) -> Result<Typed> {
    let token = body.tokens().advance();
    let name = &token.text["llvm.".len()..];
    // The last part of the name is the type that it works on.
    let last_dot = name.iter().rposition(|&byte| byte == b'.');
    let ty = &name[last_dot.map_or(0, |dot| dot + 1)..];
    if wide_bits(ty).is_some() {
        return on_wide_integers(body, token, &name[..last_dot.unwrap_or(0)], result);
    }
    match name {
        _ if let Some(intrinsic) = FrameIntrinsic::find(name) => {
            on_frame(body, token, intrinsic, result)
        }
        b"eh.typeid.for" | b"eh.typeid.for.p0" => type_selector(body, token, result),
        b"read_register.i64" | b"read_volatile_register.i64" | b"write_register.i64" => {
            named_register(body, token, result)
        }
        _ => on_values(body, token, name, result),
    }
}

fn on_values(body: &mut Body<'_, '_>, token: Token<'_>, name: &[u8], result: Ty) -> Result<Typed> {
    let leaves = body.types().leaves(result).map_err(|error| error.at(token.span()))?;
    let intrinsic = Intrinsic::find(name)
        .ok_or_else(|| body.tokens().unsupported(token, "this intrinsic is"))?;
    let listed = match intrinsic {
        // The arguments of these may be any metadata.
        Intrinsic::Hint | Intrinsic::Allow => {
            if name == b"assume" && body.context.diagnostics.purpose == Purpose::Specification {
                promise::read_assumption(body)?;
            } else {
                body.tokens().skip_brackets()?;
            }
            call::read_attributes(body.context, Owner::Intrinsic, token.text)?;
            Listed::default()
        }
        // An attribute may name a function to call in place of these.
        Intrinsic::Trap | Intrinsic::Machine(Machine::Breakpoint) => Listed {
            values: call::read_passed_arguments(body, &mut Signature::new())?,
            ..Listed::default()
        },
        _ => call::read_arguments(body)?,
    };
    let call = Call {
        arguments: &listed.values,
        params: &listed.signature.params,
        types: &listed.types,
        note: listed.metadata.first().map_or(&[], |first| first.peek().text),
        result,
        result_count: leaves.len(),
    };
    let parts = intrinsic
        .expand(&mut body.builder, call)
        .map_err(|fault| refusal(body, token, fault, "arguments"))?;
    if !body.builder.are_of_types(&parts, leaves.iter().map(|&(ty, _)| ty)) {
        return Err(malformed(body, token, "result type"));
    }
    Ok(Typed { ty: result, parts })
}

/// `llvm.eh.typeid.for`
fn type_selector(body: &mut Body<'_, '_>, token: Token<'_>, result: Ty) -> Result<Typed> {
    let arguments = call::read_arguments(body)?.values;
    let function = &mut body.builder.function;
    let ty = match (&arguments[..], result) {
        (&[ty], Ty::I32) if let Def::Global(global, 0) = function.def(ty) => Some(global),
        (&[ty], Ty::I32) if function.constant(ty) == Some(0) => None,
        _ => return Err(malformed(body, token, "arguments or result")),
    };
    let selector = exception::selector_of(function, ty)?;
    Ok(Typed::scalar(result, body.builder.constant(Type::I32, selector.into())))
}

/// A global register variable. Its name is in a node, so the register is filled in once those are read.
fn named_register(body: &mut Body<'_, '_>, token: Token<'_>, result: Ty) -> Result<Typed> {
    let listed = call::read_arguments(body)?;
    let is_write = token.text.starts_with(b"llvm.write");
    let (op, name) = match (&listed.values[..], &listed.metadata[..], result.scalar()) {
        ([_], [name], None) if is_write => (FrameOp::Write(Gpr::ZERO), name),
        ([], [name], Some(Type::I64)) if !is_write => (FrameOp::Read(Gpr::ZERO), name),
        _ => return Err(malformed(body, token, "arguments or result")),
    };
    let inst = body.builder.function.insts.len();
    body.context.metadata.note_register(inst, name);
    let value = body.builder.frame_op(op, &listed.values);
    Ok(if is_write { Typed::void() } else { Typed::scalar(result, value) })
}

fn on_frame(
    body: &mut Body<'_, '_>,
    token: Token<'_>,
    intrinsic: FrameIntrinsic,
    result: Ty,
) -> Result<Typed> {
    let arguments = call::read_arguments(body)?.values;
    let wanted = if intrinsic.yields_address() { Ty::PTR } else { Ty::VOID };
    let outcome = if result == wanted {
        intrinsic.expand(&mut body.builder, &arguments)
    } else {
        Err(Fault::WrongArguments)
    };
    let parts = outcome.map_err(|fault| refusal(body, token, fault, "arguments or result"))?;
    Ok(Typed { ty: result, parts })
}

/// Of the intrinsics on more than 128 bits we have only those that report overflow. `stem` is the name
/// without its type.
fn on_wide_integers(
    body: &mut Body<'_, '_>,
    token: Token<'_>,
    stem: &[u8],
    result: Ty,
) -> Result<Typed> {
    let (op, sign) = intrinsic::with_overflow(stem).ok_or_else(|| {
        body.tokens().unsupported(token, "this intrinsic on more than 128 bits is")
    })?;
    let (ty, _) = body.types().member(result, 0)?;
    let limbs = body.types().leaves(ty)?;
    let arguments = call::read_arguments(body)?.values;
    let types = body.types();
    let is_result_right = types.wide_bits(ty).is_some()
        && types.member_count(result)? == 2
        && types.member(result, 1)?.0 == Ty::I1;
    let limbs_of_both = limbs.iter().chain(&limbs).map(|&(ty, _)| ty);
    if !is_result_right || !body.builder.are_of_types(&arguments, limbs_of_both) {
        return Err(malformed(body, token, "arguments or result"));
    }
    let (a, b) = arguments.split_at(limbs.len());
    let (mut parts, overflows) = body.builder.wide_with_overflow(op, sign, a, b);
    parts.push(overflows);
    Ok(Typed { ty: result, parts })
}

/// `checked` names what the expansion has looked at.
#[cold]
fn refusal(body: &Body<'_, '_>, name: Token<'_>, fault: Fault, checked: &str) -> Error {
    let tokens = &body.context.tokens;
    match fault {
        Fault::WrongArguments => malformed(body, name, checked),
        Fault::CannotInline => tokens.unsupported(
            name,
            format_args!("a length that is unknown or above {MAX_INLINE_TRANSFER} is"),
        ),
        Fault::OutOfRange(opcode, field) => error!(
            InvalidIr,
            "`{}`: {} of `{opcode}` must be a constant, {field}",
            tokens.spelling(name),
            field.name()
        ),
        Fault::PartialBytes => {
            tokens.unsupported(name, "a lane that is not a whole number of bytes is")
        }
        Fault::OuterReturnAddress => {
            tokens.unsupported(name, "the return address of another frame is")
        }
    }
}

#[cold]
fn malformed(body: &Body<'_, '_>, name: Token<'_>, what: &str) -> Error {
    error!(InvalidIr, "`{}` has the wrong {what}", body.context.tokens.spelling(name))
}
