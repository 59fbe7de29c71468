//! `invoke`, `landingpad` and `resume`.

use alloc::vec::Vec;

use super::locals::Typed;
use super::operand::Body;
use crate::error::{Result, error};
use crate::frontend::llvm::constant::Constant;
use crate::frontend::llvm::lexer::Token;
use crate::frontend::llvm::types::Ty;
use crate::ir::exceptions::{Clause, Exceptions, Handler};
use crate::ir::function::Function;
use crate::ir::legalize::{Parts, Sign};
use crate::ir::{Block, Global, Op, Type};

fn exceptions_of(function: &mut Function) -> Result<&mut Exceptions> {
    let exceptions = function.exceptions.as_deref_mut();
    exceptions.ok_or_else(|| error!(InvalidIr, "this needs a function that has a `personality`"))
}

/// The number by which a landing pad learns that it has caught this type. `None` is any type.
pub(super) fn selector_of(function: &mut Function, ty: Option<Global>) -> Result<u32> {
    /// The types are searched one by one, and real functions name a few.
    const MAX_TYPES: usize = 1 << 12;
    let types = &mut exceptions_of(function)?.types;
    let index = types.iter().position(|&known| known == ty).unwrap_or(types.len());
    if index == MAX_TYPES {
        return Err(error!(Limit, "a function catches at most {MAX_TYPES} types"));
    }
    if index == types.len() {
        types.push(ty);
    }
    Ok(index as u32 + 1)
}

/// The rest of an `invoke`, after its call. One of an intrinsic or of assembly cannot throw.
pub(super) fn destinations(body: &mut Body<'_, '_>, may_throw: bool) -> Result<()> {
    body.tokens().expect_word("to")?;
    let normal = body.label()?;
    body.tokens().expect_word("unwind")?;
    let span = body.tokens().peek_second().span();
    let pad_block = body.label()?;
    let builder = &mut body.builder;
    exceptions_of(&mut builder.function)?;
    let pad = body.pads.mention(pad_block, span, builder);
    if !may_throw {
        builder.jump(normal, &[]);
        return Ok(());
    }
    let from = builder.current();
    let returned = builder.block(&[]);
    let thrown = builder.block(&[]);
    let edges = builder.edges([(returned, &[][..]), (thrown, &[])]);
    builder.push(Op::Invoke(edges), [], []);

    builder.switch_to(thrown);
    let caught: Parts =
        builder.push(Op::Catch(pad.handler), [], [Type::PTR, Type::I32]).results().collect();
    builder.jump(pad_block, &[]);
    body.phis.note_continuation(from, thrown);
    body.phis.add_incoming(body.phis.first_piece_of(from), pad_block, &pad.params, &caught);

    builder.switch_to(returned);
    builder.jump(normal, &[]);
    Ok(())
}

/// `landingpad { ptr, i32 } cleanup catch ptr @type filter [1 x ptr] [ptr @type]`
pub(super) fn landing_pad<'a>(body: &mut Body<'_, 'a>, keyword: Token<'a>) -> Result<Typed> {
    let ty = body.context.ty()?;
    let selector_type = match body.types().leaves(ty)?[..] {
        [(Type::PTR, _), (selector @ (Type::I32 | Type::I64), _)] => selector,
        _ => {
            return Err(body
                .tokens()
                .unsupported(keyword, "a result other than `{ ptr, i32 }` is"));
        }
    };
    let block = body.builder.current();
    let is_first = block != Block::ENTRY && body.builder.function.insts_of(block).is_empty();
    let pad = if is_first { body.pads.define(block, &mut body.builder) } else { None };
    let pad = pad.ok_or_else(|| error!(InvalidIr, "only phis may come before a `landingpad`"))?;
    body.phis.add_params(block, &pad.params, keyword);

    let mut handler =
        Handler { clauses: Vec::new(), is_cleanup: body.tokens().eat_word("cleanup") };
    while let Some(clause) = read_clause(body)? {
        handler.clauses.push(clause);
    }
    let handlers = &mut exceptions_of(&mut body.builder.function)?.handlers;
    let index = pad.handler as usize;
    handlers.resize(handlers.len().max(index + 1), Handler::default());
    handlers[index] = handler;

    let [exception, selector] = pad.params;
    let selector = body.builder.resize(selector, selector_type, Sign::Signed);
    Ok(Typed { ty, parts: [exception, selector].into() })
}

fn read_clause(body: &mut Body<'_, '_>) -> Result<Option<Clause>> {
    let is_filter = body.tokens().eat_word("filter");
    if !is_filter && !body.tokens().eat_word("catch") {
        return Ok(None);
    }
    let token = body.tokens().peek();
    let ty = if is_filter {
        body.context.ty()?
    } else {
        body.context.expect_type(Ty::PTR)?;
        Ty::PTR
    };
    // Refuses a type that is too large to be a value, before its constant is read.
    body.types().leaves(ty)?;
    let mut types = Vec::new();
    body.context.constant_reader().operand(ty, &mut types)?;
    let mut selectors = Vec::new();
    for ty in types {
        let global = match ty {
            Some(Constant::Address(global, 0)) => Some(global),
            Some(Constant::Bits(0)) => None,
            _ => return Err(body.tokens().unsupported(token, "a type that is no global is")),
        };
        selectors.push(selector_of(&mut body.builder.function, global)?);
    }
    Ok(Some(if is_filter { Clause::Filter(selectors) } else { Clause::Catch(selectors[0]) }))
}

/// `resume { ptr, i32 } %caught`
pub(super) fn resume(body: &mut Body<'_, '_>) -> Result<Typed> {
    let caught = body.typed_parts()?;
    let exception = caught.parts.first().filter(|&&first| body.builder.ty(first) == Type::PTR);
    let &exception =
        exception.ok_or_else(|| error!(InvalidIr, "this is not what a landing pad yields"))?;
    body.builder.call_runtime_procedure("_Unwind_Resume", &[exception]);
    body.builder.unreachable();
    Ok(Typed::void())
}
