//! Variables, aliases and indirect functions.

use alloc::boxed::Box;

use super::linkage::{self, Qualifiers};
use super::special::SpecialVariables;
use crate::error::Result;
use crate::frontend::llvm::attribute::Owner;
use crate::frontend::llvm::constant::{Constant, Initializer};
use crate::frontend::llvm::context::Context;
use crate::frontend::llvm::lexer::TokenKind;
use crate::frontend::llvm::metadata::Holder;
use crate::frontend::llvm::types::Ty;
use crate::ir::Global;
use crate::ir::module::{Body, Variable};

/// `@name = …`
pub(super) fn read(context: &mut Context<'_>, special: &mut SpecialVariables) -> Result<()> {
    let name = context.tokens.advance();
    context.tokens.expect(b'=')?;
    let qualifiers = Qualifiers::read(&mut context.tokens)?;
    let global = context.globals.declare(&context.tokens, name, qualifiers.linkage)?;
    let body = if matches!(context.tokens.word(), b"alias" | b"ifunc") {
        read_alias(context)?
    } else {
        let mut variable = read_variable(context, global, &qualifiers)?;
        let module = context.globals.module_mut();
        if name.text.starts_with(b"llvm.") {
            return special.honour(&context.tokens, module, name, &variable);
        }
        if qualifiers.is_appending {
            return Err(context.tokens.unsupported(name, "`appending` linkage is"));
        }
        // Such a variable holds the text of an annotation, and is not for the object file.
        if module.data(global).section.as_deref() == Some("llvm.metadata") {
            return Ok(());
        }
        variable.bytes.shrink_to_fit();
        if qualifiers.is_common {
            Body::Common(variable.size)
        } else {
            Body::Variable(Box::new(variable))
        }
    };
    if qualifiers.is_external || qualifiers.is_available_externally {
        return Ok(());
    }
    context.globals.module_mut().define(global, qualifiers.linkage.binding, body)
}

/// `alias TYPE, ptr @target`, where the type may be a function's, or the same with `ifunc`.
fn read_alias(context: &mut Context<'_>) -> Result<Body> {
    let keyword = context.tokens.advance();
    let ty = context.ty()?;
    let is_function = context.tokens.is_at(b'(');
    let size = if is_function {
        context.tokens.skip_brackets()?;
        0
    } else {
        context.types.layout(ty)?.size
    };
    context.tokens.expect(b',')?;
    context.tokens.eat_word("ptr");
    let body = match (keyword.text, context.constant_reader().scalar(Ty::PTR)?) {
        (b"alias", Constant::Address(target, offset)) => Body::Alias { target, offset, size },
        (_, Constant::Address(resolver, 0)) => Body::Indirect(resolver),
        _ => {
            return Err(context.tokens.unsupported(keyword, "an alias of what is not a global is"));
        }
    };
    while context.tokens.eat(b',') {
        context.attachment(Holder::Other)?;
    }
    Ok(body)
}

/// `global TYPE VALUE, …`, or the same with `constant`.
fn read_variable(
    context: &mut Context<'_>,
    global: Global,
    qualifiers: &Qualifiers,
) -> Result<Variable> {
    let is_constant = context.tokens.eat_word("constant");
    if !is_constant {
        context.tokens.expect_word("global")?;
    }
    let mut variable = Variable { is_constant, ..Variable::default() };
    let ty = context.ty()?;
    if !qualifiers.is_external {
        let layout = context.types.layout(ty)?;
        variable.size = layout.size;
        context.globals.module_mut().data_mut(global).align = layout.align;
        let mut initializer = Initializer { global, variable: &mut variable };
        initializer.read(&mut context.constant_reader(), ty, 0)?;
    }
    while context.tokens.eat(b',') {
        if !linkage::read_placement(&mut context.tokens, &mut context.globals, global)? {
            read_annotation(context)?;
        }
    }
    context.attributes(Owner::Variable(global))?;
    Ok(variable)
}

/// Reads what only a variable may have after a comma.
fn read_annotation(context: &mut Context<'_>) -> Result<()> {
    let tokens = &mut context.tokens;
    match tokens.word() {
        b"no_sanitize_address" | b"no_sanitize_hwaddress" | b"sanitize_address_dyninit" => {
            tokens.advance();
        }
        b"partition" | b"sanitize_memtag" => {
            return Err(tokens.next_unsupported("this part of a variable is"));
        }
        b"code_model" => {
            tokens.advance();
            let model = tokens.expect_kind(TokenKind::String, "a code model")?;
            if model.text == b"large" {
                return Err(tokens.unsupported(model, "the extreme code model is"));
            }
        }
        _ => _ = context.attachment(Holder::Other)?,
    }
    Ok(())
}
