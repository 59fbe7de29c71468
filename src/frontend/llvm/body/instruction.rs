//! The dispatch on an instruction's keyword.

use super::locals::Typed;
use super::operand::Body;
use super::{
    aggregate, assembly, atomic, call, control, exception, float, integer, intrinsic, memory,
    vector,
};
use crate::error::{Error, Result, error};
use crate::frontend::llvm::flags;
use crate::frontend::llvm::float::FloatCast;
use crate::frontend::llvm::keyword::binary_op;
use crate::frontend::llvm::lexer::{Token, TokenKind};
use crate::frontend::llvm::tokens::Tokens;
use crate::frontend::llvm::types::Ty;
use crate::ir::{CallKind, FloatOp};

pub(super) fn read(body: &mut Body<'_, '_>) -> Result<Typed> {
    let keyword = body.tokens().expect_kind(TokenKind::Word, "an instruction")?;
    // Half of all instructions are these, which have no flags.
    match keyword.text {
        b"load" if body.tokens().eat_word("atomic") => atomic::load(body),
        b"load" => memory::load(body),
        b"store" if body.tokens().eat_word("atomic") => atomic::store(body),
        b"store" => memory::store(body),
        b"br" => control::br(body),
        _ => read_with_flags(body, keyword),
    }
}

fn read_with_flags<'a>(body: &mut Body<'_, 'a>, keyword: Token<'a>) -> Result<Typed> {
    let promises = flags::read(body.tokens())?;
    match keyword.text {
        b"getelementptr" => memory::element_address(body),
        b"alloca" => memory::alloca(body),
        b"va_arg" => memory::va_arg(body),
        b"atomicrmw" => atomic::rmw(body),
        b"cmpxchg" => atomic::cmpxchg(body),
        b"fence" => atomic::fence(body),

        b"call" => any_call(body, CallKind::Plain),
        b"tail" => marked_call(body, CallKind::Tail),
        b"musttail" => marked_call(body, CallKind::MustTail),
        b"notail" => marked_call(body, CallKind::Plain),
        b"callbr" => assembly::callbr(body),
        b"invoke" => invoke(body),
        b"landingpad" => exception::landing_pad(body, keyword),
        b"resume" => exception::resume(body),

        b"ret" => control::ret(body),
        b"switch" => control::switch(body),
        b"indirectbr" => control::indirectbr(body),
        b"phi" => control::phi(body, keyword),
        b"unreachable" => {
            body.builder.unreachable();
            Ok(Typed::void())
        }

        b"fadd" => float::binary(body, FloatOp::Add),
        b"fsub" => float::binary(body, FloatOp::Sub),
        b"fmul" => float::binary(body, FloatOp::Mul),
        b"fdiv" => float::binary(body, FloatOp::Div),
        b"frem" => float::remainder(body),
        b"fneg" => float::negation(body),
        b"fcmp" => float::comparison(body),

        b"select" => aggregate::select(body),
        b"freeze" => aggregate::freeze(body),
        b"extractelement" => vector::extract(body),
        b"insertelement" => vector::insert(body),
        b"shufflevector" => vector::shuffle(body),
        b"extractvalue" => aggregate::extract(body),
        b"insertvalue" => aggregate::insert(body),

        b"icmp" => integer::comparison(body, promises),
        b"trunc" | b"zext" | b"sext" | b"bitcast" | b"ptrtoint" | b"ptrtoaddr" | b"inttoptr" => {
            integer::cast(body, keyword.text, promises)
        }
        name if let Some(op) = binary_op(name) => integer::binary(body, op, keyword, promises),
        name if let Some(conversion) = FloatCast::named(name) => {
            float::conversion(body, name, conversion, promises)
        }
        _ => Err(refusal(body.tokens(), keyword)),
    }
}

/// The rest of a call, after `tail`, `musttail` or `notail`.
fn marked_call(body: &mut Body<'_, '_>, kind: CallKind) -> Result<Typed> {
    body.tokens().expect_word("call")?;
    flags::read(body.tokens())?;
    any_call(body, kind)
}

/// A call of an intrinsic, of inline assembly or of a function.
fn any_call(body: &mut Body<'_, '_>, kind: CallKind) -> Result<Typed> {
    let head = call::read_head(body)?;
    match builtin_call(body, head.result) {
        Some(outcome) => outcome,
        None => call::function(body, kind, head),
    }
}

/// The rest of a call from its callee on, unless that is a function.
fn builtin_call(body: &mut Body<'_, '_>, result: Ty) -> Option<Result<Typed>> {
    let callee = body.tokens().peek();
    match callee.kind {
        TokenKind::Global if callee.text.starts_with(b"llvm.") => {
            Some(intrinsic::call(body, result))
        }
        TokenKind::Word if callee.text == b"asm" => Some(assembly::call(body, result)),
        _ => None,
    }
}

fn invoke(body: &mut Body<'_, '_>) -> Result<Typed> {
    let head = call::read_head(body)?;
    let builtin = builtin_call(body, head.result);
    let may_throw = builtin.is_none();
    let result = builtin.unwrap_or_else(|| call::function(body, CallKind::Plain, head))?;
    exception::destinations(body, may_throw)?;
    Ok(result)
}

#[cold]
fn refusal(tokens: &Tokens<'_>, keyword: Token<'_>) -> Error {
    match keyword.text {
        b"catchswitch" | b"catchpad" | b"catchret" | b"cleanuppad" | b"cleanupret" => {
            tokens.unsupported(keyword, "the exceptions of Windows and WebAssembly are")
        }
        b"addrspacecast" => tokens.unsupported(keyword, "address spaces are"),
        _ => error!(Syntax, "`{}` is not an instruction", tokens.spelling(keyword))
            .at(keyword.span()),
    }
}
