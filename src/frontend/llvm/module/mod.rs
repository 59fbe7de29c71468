//! The top level of a module.
//!
//! What bears on a function may stand after it. So all but the bodies is read first, as an [`Outline`].

mod bodies;
mod contract;
mod debug;
mod function;
mod linkage;
mod nodes;
mod skip;
mod special;
mod target;
mod variable;

pub(crate) use bodies::{Notes, Outline};

use super::context::Context;
use super::diagnostics::Purpose;
use super::lexer::TokenKind;
use super::tokens::Tokens;
use crate::error::Result;
use crate::ir;
use function::{Bodies, Definitions};
use skip::Skipper;
use special::SpecialVariables;

struct ModuleReader<'a> {
    context: Context<'a>,
    bodies: Bodies<'a>,
    special_variables: SpecialVariables,
}

pub(super) fn outline(source: &[u8], purpose: Purpose) -> Result<Outline<'_>> {
    let mut reader = ModuleReader {
        context: Context::new(source, purpose),
        bodies: Bodies { definitions: Definitions::new(), skipper: Skipper::default() },
        special_variables: SpecialVariables::default(),
    };
    let outcome = reader.items().and_then(|()| reader.finish());
    let mut outline = Outline { context: reader.context, definitions: reader.bodies.definitions };
    let Err(error) = outcome else { return Ok(outline) };
    // A body that lacks a brace or a quote shows only now, and far from its fault.
    outline.context.globals.is_partial = true;
    Err(outline.first_error_in_bodies().unwrap_or(error))
}

impl<'a> ModuleReader<'a> {
    fn items(&mut self) -> Result<()> {
        while !self.context.tokens.is_at_kind(TokenKind::End) {
            let span = self.context.tokens.peek().span();
            self.item()
                .map_err(|error| if error.line().is_some() { error } else { error.at(span) })?;
        }
        Ok(())
    }

    fn item(&mut self) -> Result<()> {
        let context = &mut self.context;
        let Context { tokens, diagnostics, .. } = context;
        let first = tokens.peek();
        match (first.kind, first.text) {
            (TokenKind::Word, b"define") if diagnostics.purpose == Purpose::Specification => {
                function::read_or_keep_refusal(context, &mut self.bodies)
            }
            (TokenKind::Word, b"define" | b"declare") => function::read(context, &mut self.bodies),
            (TokenKind::Word, b"attributes") => context.groups.read_definition(tokens, diagnostics),
            (TokenKind::Word, b"source_filename") => target::read_setting(tokens).map(drop),
            (TokenKind::Word, b"target") => target::read(tokens),
            (TokenKind::Word, b"module") => read_assembly(tokens, context.globals.module_mut()),
            (TokenKind::Global, _) => variable::read(context, &mut self.special_variables),
            (TokenKind::Local, _) => context.types.read_definition(tokens),
            (TokenKind::Metadata, _) => context.metadata.read_definition(tokens, diagnostics),
            (TokenKind::Comdat, _) => linkage::read_comdat(tokens, &mut context.globals),
            (TokenKind::Punct(b'^'), _) => skip_summary_entry(tokens),
            _ => Err(tokens.expected("a function, a global, a type or metadata")),
        }
    }

    /// Applies what the end of the text says of the functions and variables before it.
    fn finish(&mut self) -> Result<()> {
        let context = &mut self.context;
        context.globals.check_all_declared()?;
        contract::apply_to_outline(context, &mut self.bodies.definitions)?;
        context.metadata.close();
        nodes::apply_to_outline(context)?;
        core::mem::take(&mut self.special_variables).apply_keys(context.globals.module_mut());
        Ok(())
    }
}

/// `module asm "…"`
fn read_assembly(tokens: &mut Tokens<'_>, module: &mut ir::Module) -> Result<()> {
    tokens.advance();
    tokens.expect_word("asm")?;
    let token = tokens.expect_kind(TokenKind::String, "the assembly")?;
    let text = token.unescaped();
    if !text.trim_ascii().is_empty() {
        module.assembly.push((token.line, text.into_owned()));
    }
    Ok(())
}

/// `^0 = module: (…)` or `^1 = flags: 8`, from `-flto`. It only informs the linker's optimiser.
fn skip_summary_entry(tokens: &mut Tokens<'_>) -> Result<()> {
    tokens.advance();
    tokens.number()?;
    tokens.expect(b'=')?;
    tokens.expect_kind(TokenKind::Label, "the kind of a summary's entry")?;
    if tokens.is_at(b'(') { tokens.skip_brackets() } else { tokens.number().map(drop) }
}
