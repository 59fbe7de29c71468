//! The definitions and declarations of functions, up to their bodies.

use alloc::boxed::Box;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::linkage::{self, Qualifiers};
use super::skip::Skipper;
use crate::error::{Error, ErrorKind, Result};
use crate::frontend::llvm::attribute::Owner;
use crate::frontend::llvm::body::Header;
use crate::frontend::llvm::constant::Constant;
use crate::frontend::llvm::context::Context;
use crate::frontend::llvm::diagnostics::Purpose;
use crate::frontend::llvm::lexer::{TokenKind, count_newlines};
use crate::frontend::llvm::metadata::Holder;
use crate::frontend::llvm::protector::Protection;
use crate::frontend::llvm::signature;
use crate::frontend::llvm::tokens::{Mark, Tokens};
use crate::frontend::llvm::treatment::{self, Treatment};
use crate::frontend::llvm::types::Ty;
use crate::ir::debug::LocationId;
use crate::ir::function::Function;
use crate::ir::module::{Body, Linkage};
use crate::ir::{Global, Signature};
use crate::module::Binding;

/// A function whose body is yet to be read. The module has its signature and its attributes.
pub(super) struct Definition<'a> {
    pub(super) header: Header<'a>,
    /// The opening brace.
    pub(super) body: Mark,
    pub(super) protection: Option<Protection>,
}

pub(super) type Definitions<'a> = HashMap<Global, Definition<'a>>;

/// The bodies that have been passed over.
pub(super) struct Bodies<'a> {
    pub(super) definitions: Definitions<'a>,
    pub(super) skipper: Skipper,
}

/// What the text has of a function.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Definition,
    /// A body for optimisers alone, which we skip.
    AvailableExternally,
    Declaration,
}

/// `define …` or `declare …`
pub(super) fn read<'a>(context: &mut Context<'a>, bodies: &mut Bodies<'a>) -> Result<()> {
    let keyword = context.tokens.advance();
    read_attachments(context, Holder::Other)?;
    let qualifiers = Qualifiers::read(&mut context.tokens)?;
    let form = match keyword.text {
        b"declare" => Form::Declaration,
        _ if qualifiers.is_available_externally => Form::AvailableExternally,
        _ => Form::Definition,
    };
    signature::read_calling_convention(&mut context.tokens)?;
    let attributes = context.value_attributes()?;
    let result_span = context.tokens.peek().span();
    let result = context.ty()?;
    let name = context.tokens.expect_kind(TokenKind::Global, "the function's name")?;
    let global = context.globals.declare(&context.tokens, name, qualifiers.linkage)?;

    let mut header = Header {
        global,
        signature: Signature::new(),
        params: Vec::new(),
        ranges: Vec::new(),
        result,
        personality: None,
        location: None,
    };
    let added =
        signature::add_result(&mut context.types, &mut header.signature, result, attributes);
    let outcome = match added {
        _ if form != Form::Definition => read_declaration(context, header, form, added.is_ok()),
        Ok(()) => read_definition(context, bodies, header, qualifiers.linkage.binding),
        Err(error) => Err(error.at(result_span)),
    };
    outcome.map_err(|error| error.in_function(&context.globals.module.data(global).name))
}

/// Reads a definition. If it has something unsupported, skips it, and defines the function as refused.
pub(super) fn read_or_keep_refusal<'a>(
    context: &mut Context<'a>,
    bodies: &mut Bodies<'a>,
) -> Result<()> {
    let start = context.tokens.clone();
    let refusal = match read(context, bodies) {
        Err(error) if error.kind() == ErrorKind::Unsupported => locate_after(&start, error),
        outcome => return outcome,
    };
    let Context { tokens, globals, .. } = context;
    *tokens = start;
    tokens.skip_to(TokenKind::Global);
    let name = tokens.expect_kind(TokenKind::Global, "the function's name")?;
    let global = globals.declare(tokens, name, Linkage::default())?;
    tokens.skip_brackets()?;
    tokens.skip_to(TokenKind::Punct(b'{'));
    tokens.skip_brackets()?;
    globals.module_mut().define(global, Binding::Global, Body::Refused(refusal))
}

/// Gives an error its line. That is counted from `start`, so that many refusals take linear time.
pub(super) fn locate_after(start: &Tokens<'_>, error: Error) -> Error {
    let first = start.peek();
    let from = first.span().start;
    let to = error.span().map_or(from, |span| span.start.max(from));
    error.on_line(first.line + count_newlines(&start.source()[from..to]))
}

fn read_definition<'a>(
    context: &mut Context<'a>,
    bodies: &mut Bodies<'a>,
    mut header: Header<'a>,
    binding: Binding,
) -> Result<()> {
    let global = header.global;
    read_parameters(context, &mut header)?;
    header.personality = read_suffix(context, global, Form::Definition)?;
    header.location = read_attachments(context, Holder::Definition(global))?;
    let function = Function::declared(core::mem::take(&mut header.signature));
    context.globals.module_mut().define(global, binding, Body::Function(Box::new(function)))?;
    let body = context.tokens.mark();
    bodies.definitions.insert(global, Definition { header, body, protection: None });
    bodies.skipper.skip_body(context)
}

/// Types that we cannot pass matter only if something calls the function, and are refused there. Here
/// they only leave the signature unknown.
fn read_declaration<'a>(
    context: &mut Context<'a>,
    mut header: Header<'a>,
    form: Form,
    is_result_known: bool,
) -> Result<()> {
    let start = context.tokens.clone();
    match read_parameters(context, &mut header) {
        Ok(()) => {
            let data = context.globals.module_mut().data_mut(header.global);
            if is_result_known && !data.is_defined() {
                data.body = Body::External(Some(Box::new(header.signature)));
            }
        }
        Err(error) if error.kind() == ErrorKind::Syntax => return Err(error),
        Err(_) => {
            context.tokens = start;
            context.tokens.skip_brackets()?;
        }
    }
    read_suffix(context, header.global, form)?;
    if form == Form::AvailableExternally {
        read_attachments(context, Holder::Other)?;
        context.tokens.skip_brackets()?;
    }
    Ok(())
}

/// Returns the function's place in the user's source, if it has one.
fn read_attachments(context: &mut Context<'_>, holder: Holder) -> Result<Option<LocationId>> {
    let mut location = None;
    while context.tokens.is_at_kind(TokenKind::Metadata) {
        location = context.attachment(holder)?.or(location);
    }
    Ok(location)
}

fn read_parameters<'a>(context: &mut Context<'a>, header: &mut Header<'a>) -> Result<()> {
    context.tokens.expect(b'(')?;
    let mut has_more = !context.tokens.eat(b')');
    while has_more {
        if context.tokens.eat_word("...") {
            header.signature.named = Some(header.signature.params.len() as u32);
        } else {
            let index = header.signature.params.len();
            let parameter = signature::read_parameter(context, &mut header.signature)?;
            if context.diagnostics.purpose == Purpose::Specification {
                header.ranges.extend(parameter.attributes.range.map(|range| (index, range)));
            }
            header.params.push((parameter.ty, context.tokens.take(TokenKind::Local)));
        }
        has_more = context.tokens.list_goes_on(b')')?;
    }
    Ok(())
}

/// Reads what follows the parameters, up to the metadata. Returns the personality.
fn read_suffix(context: &mut Context<'_>, global: Global, form: Form) -> Result<Option<Global>> {
    let mut personality = None;
    if matches!(context.tokens.word(), b"unnamed_addr" | b"local_unnamed_addr") {
        context.tokens.advance();
    }
    loop {
        context.attributes(Owner::Function(global))?;
        match context.tokens.word() {
            b"personality" => personality = read_personality(context, form)?,
            b"gc" | b"prefix" | b"prologue" | b"partition" | b"addrspace" => {
                return Err(context.tokens.next_unsupported("this part of a function is"));
            }
            _ => {
                if !linkage::read_placement(&mut context.tokens, &mut context.globals, global)? {
                    return Ok(personality);
                }
            }
        }
    }
}

/// `personality ptr @function`
fn read_personality(context: &mut Context<'_>, form: Form) -> Result<Option<Global>> {
    context.tokens.advance();
    context.expect_type(Ty::PTR)?;
    let token = context.tokens.peek();
    let (function, treatment) = match context.constant_reader().scalar(Ty::PTR)? {
        Constant::Address(function, 0) => {
            (Some(function), treatment::personality(&context.globals.module.data(function).name))
        }
        _ => (None, Treatment::Refused("a personality that is no function is")),
    };
    if let Treatment::Refused(what) = treatment
        && form == Form::Definition
    {
        context.diagnostics.refuse_to_compile(context.tokens.unsupported(token, what), token)?;
    }
    Ok(function)
}
