//! The dispatch on an instruction's keyword.

use super::locals::Typed;
use super::operand::Body;
use super::{aggregate, assembly, atomic, call, control, float, integer, intrinsic, memory};
use crate::error::{Error, Result, error};
use crate::frontend::llvm::flags;
use crate::frontend::llvm::lexer::{Token, TokenKind};
use crate::frontend::llvm::tokens::Tokens;
use crate::ir::{BinOp, CallKind, FloatOp};

pub(super) fn read(body: &mut Body<'_, '_>) -> Result<Typed> {
    let keyword = body.tokens().expect_kind(TokenKind::Word, "an instruction")?;
    let promises = flags::read(body.tokens())?;
    match keyword.text {
        b"load" if body.tokens().eat_word("atomic") => atomic::load(body),
        b"load" => memory::load(body),
        b"store" if body.tokens().eat_word("atomic") => atomic::store(body),
        b"store" => memory::store(body),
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

        b"ret" => control::ret(body),
        b"br" => control::br(body),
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
        b"fpext" | b"fptrunc" | b"fptosi" | b"fptoui" | b"sitofp" | b"uitofp" => {
            float::conversion(body, keyword.text, promises)
        }

        b"select" => aggregate::select(body),
        b"freeze" => body.typed_parts(),
        b"extractvalue" => aggregate::extract(body),
        b"insertvalue" => aggregate::insert(body),

        b"icmp" => integer::comparison(body, promises),
        b"trunc" | b"zext" | b"sext" | b"bitcast" | b"ptrtoint" | b"ptrtoaddr" | b"inttoptr" => {
            integer::cast(body, keyword.text, promises)
        }
        name => match binary_op(name) {
            Some(op) => integer::binary(body, op, keyword, promises),
            None => Err(refusal(body.tokens(), keyword)),
        },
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
    let callee = body.tokens().peek();
    match callee.kind {
        TokenKind::Global if callee.text.starts_with(b"llvm.") => {
            intrinsic::call(body, head.result)
        }
        TokenKind::Word if callee.text == b"asm" => assembly::call(body, head.result),
        _ => call::function(body, kind, head),
    }
}

fn binary_op(keyword: &[u8]) -> Option<BinOp> {
    Some(match keyword {
        b"add" => BinOp::Add,
        b"sub" => BinOp::Sub,
        b"mul" => BinOp::Mul,
        b"udiv" => BinOp::UDiv,
        b"sdiv" => BinOp::SDiv,
        b"urem" => BinOp::URem,
        b"srem" => BinOp::SRem,
        b"and" => BinOp::And,
        b"or" => BinOp::Or,
        b"xor" => BinOp::Xor,
        b"shl" => BinOp::Shl,
        b"lshr" => BinOp::LShr,
        b"ashr" => BinOp::AShr,
        _ => return None,
    })
}

#[cold]
fn refusal(tokens: &Tokens<'_>, keyword: Token<'_>) -> Error {
    match keyword.text {
        b"extractelement" | b"insertelement" | b"shufflevector" => {
            tokens.unsupported(keyword, "vectors are").with_help("pass `-mno-lsx` to clang")
        }
        b"invoke" | b"landingpad" | b"resume" | b"catchswitch" | b"catchpad" | b"catchret"
        | b"cleanuppad" | b"cleanupret" => tokens.unsupported(keyword, "exceptions are"),
        b"addrspacecast" => tokens.unsupported(keyword, "address spaces are"),
        _ => error!(Syntax, "`{}` is not an instruction", tokens.spelling(keyword))
            .at(keyword.span()),
    }
}
