//! The top level of a module.

mod contract;
mod debug;
mod function;
mod linkage;
mod nodes;
mod special;
mod target;
mod variable;

use super::body::BodyReader;
use super::context::Context;
use super::diagnostics::Purpose;
use super::lexer::TokenKind;
use super::tokens::Tokens;
use crate::error::Result;
use crate::ir;
use special::SpecialVariables;

struct ModuleReader<'a> {
    context: Context<'a>,
    bodies: BodyReader<'a>,
    special_variables: SpecialVariables,
}

pub(super) fn read(source: &[u8], purpose: Purpose) -> Result<ir::Module> {
    let mut reader = ModuleReader {
        context: Context::new(source, purpose),
        bodies: BodyReader::new(source.len()),
        special_variables: SpecialVariables::default(),
    };
    while !reader.context.tokens.is_at_kind(TokenKind::End) {
        let span = reader.context.tokens.peek().span();
        reader
            .item()
            .map_err(|error| if error.line().is_some() { error } else { error.at(span) })?;
    }
    reader.finish()
}

impl ModuleReader<'_> {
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
            (TokenKind::Word, b"module") => read_assembly(tokens, &mut context.globals.module),
            (TokenKind::Global, _) => variable::read(context, &mut self.special_variables),
            (TokenKind::Local, _) => context.types.read_definition(tokens),
            (TokenKind::Metadata, _) => context.metadata.read_definition(tokens, diagnostics),
            (TokenKind::Comdat, _) => linkage::read_comdat(tokens, &mut context.globals),
            (TokenKind::Punct(b'^'), _) => skip_summary_entry(tokens),
            _ => Err(tokens.expected("a function, a global, a type or metadata")),
        }
    }

    /// Applies what the end of the text says of the functions and variables before it.
    fn finish(self) -> Result<ir::Module> {
        let Self { mut context, bodies, special_variables } = self;
        context.globals.check_all_declared()?;
        contract::apply(&mut context, &bodies.allocas)?;
        context.metadata.close();
        if context.diagnostics.purpose == Purpose::Compilation {
            debug::apply(&mut context);
        }
        nodes::apply(&mut context)?;
        context
            .constants
            .unused_block_addresses()
            .for_each(|warning| context.diagnostics.warn(warning));
        let mut module = context.globals.module;
        special_variables.apply_keys(&mut module);
        context.diagnostics.leave_in(&mut module);
        Ok(module)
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
