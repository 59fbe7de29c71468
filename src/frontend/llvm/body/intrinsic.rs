//! Calls of `@llvm.…`.

use super::call::{self, Arguments};
use super::locals::Typed;
use super::operand::Body;
use crate::error::{Error, Result, error};
use crate::frontend::llvm::attribute::Owner;
use crate::frontend::llvm::intrinsic::{self, Call, Fault, FrameIntrinsic, Intrinsic, Machine};
use crate::frontend::llvm::lexer::Token;
use crate::frontend::llvm::types::{Ty, wide_bits};
use crate::ir::Signature;
use crate::ir::legalize::MAX_INLINE_TRANSFER;

/// The rest of a call, from the intrinsic's name on.
pub(super) fn call(body: &mut Body<'_, '_>, result: Ty) -> Result<Typed> {
    let token = body.tokens().advance();
    let name = &token.text["llvm.".len()..];
    // The last part of the name is the type that it works on.
    let last_dot = name.iter().rposition(|&byte| byte == b'.');
    let ty = &name[last_dot.map_or(0, |dot| dot + 1)..];
    if let [b'v', b'1'..=b'9', ..] = ty {
        return Err(body
            .tokens()
            .unsupported(token, "vectors are")
            .with_help("pass `-mno-lsx` to clang"));
    }
    if wide_bits(ty).is_some() {
        return on_wide_integers(body, token, &name[..last_dot.unwrap_or(0)], result);
    }
    match FrameIntrinsic::find(name) {
        Some(intrinsic) => on_frame(body, token, intrinsic, result),
        None => on_scalars(body, token, name, result),
    }
}

fn on_scalars(body: &mut Body<'_, '_>, token: Token<'_>, name: &[u8], result: Ty) -> Result<Typed> {
    let leaves = body.types().leaves(result).map_err(|error| error.at(token.span()))?;
    let intrinsic = Intrinsic::find(name)
        .ok_or_else(|| body.tokens().unsupported(token, "this intrinsic is"))?;
    let mut signature = Signature::new();
    let arguments = match intrinsic {
        // The arguments of these may be metadata.
        Intrinsic::Hint | Intrinsic::Allow => {
            body.tokens().skip_brackets()?;
            call::read_attributes(body.context, Owner::Intrinsic, token.text)?;
            Arguments::new()
        }
        // An attribute may name a function to call in place of these.
        Intrinsic::Trap | Intrinsic::Machine(Machine::Breakpoint) => {
            call::read_passed_arguments(body, &mut signature)?
        }
        _ => call::read_arguments(body, &mut signature)?,
    };
    let integer_result = if result.is_int() { result.scalar() } else { None };
    let call = Call { arguments: &arguments, params: &signature.params, integer_result };
    let parts = intrinsic
        .expand(&mut body.builder, call)
        .map_err(|fault| refusal(body, token, fault, "arguments"))?;
    if !body.builder.are_of_types(&parts, leaves.iter().map(|&(ty, _)| ty)) {
        return Err(malformed(body, token, "result type"));
    }
    Ok(Typed { ty: result, parts })
}

fn on_frame(
    body: &mut Body<'_, '_>,
    token: Token<'_>,
    intrinsic: FrameIntrinsic,
    result: Ty,
) -> Result<Typed> {
    let arguments = call::read_arguments(body, &mut Signature::new())?;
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
    let arguments = call::read_arguments(body, &mut Signature::new())?;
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
        Fault::OuterReturnAddress => {
            tokens.unsupported(name, "the return address of another frame is")
        }
    }
}

#[cold]
fn malformed(body: &Body<'_, '_>, name: Token<'_>, what: &str) -> Error {
    error!(InvalidIr, "`{}` has the wrong {what}", body.context.tokens.spelling(name))
}
