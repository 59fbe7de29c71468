//! Passes over the body of a function, far faster than by its tokens.

use memchr::{memchr, memchr2, memchr3, memmem, memrchr3};

use crate::error::Result;
use crate::frontend::llvm::context::Context;
use crate::frontend::llvm::globals::symbol_name;
use crate::frontend::llvm::lexer::{TokenKind, count_newlines};

/// What the quick way cannot pass: a block comment may hide a brace, and the outline must number each block whose
/// address is taken and each function that stands in for a trap.
const OBSTACLES: [&[u8]; 3] = [b"/*", b"blockaddress", TRAP_FUNCTION];

const TRAP_FUNCTION: &[u8] = b"trap-func-name";

#[derive(Default)]
pub(super) struct Skipper {
    /// For each obstacle, the offset before which the bodies to come do not have it.
    clear_until: [usize; OBSTACLES.len()],
}

impl Skipper {
    /// The opening brace is next.
    pub(super) fn skip_body(&mut self, context: &mut Context<'_>) -> Result<()> {
        let tokens = &mut context.tokens;
        let brace = tokens.peek();
        if brace.kind != TokenKind::Punct(b'{') {
            return Err(tokens.expected("`{`"));
        }
        let text = tokens.source();
        let start = brace.span().start;
        for (clear_until, obstacle) in self.clear_until.iter_mut().zip(OBSTACLES) {
            if *clear_until <= start {
                *clear_until =
                    memmem::find(&text[start..], obstacle).map_or(text.len(), |at| start + at);
            }
        }
        match end_of_braces(text, start)
            .filter(|&end| self.clear_until.iter().all(|&clear| end <= clear))
        {
            Some(end) => {
                *tokens = tokens.starting_at(end, brace.line + count_newlines(&text[start..end]));
                Ok(())
            }
            None => skip_by_tokens(context),
        }
    }
}

/// The offset after the brace that closes the one at `start`.
fn end_of_braces(text: &[u8], start: usize) -> Option<usize> {
    let mut open = 0_usize;
    let mut from = start;
    loop {
        let at = from + memchr3(b'{', b'}', b'"', &text[from..])?;
        let before = &text[from..at];
        let is_in_comment =
            memrchr3(b';', b'\n', b'\r', before).is_some_and(|last| before[last] == b';');
        from = at + 1;
        match text[at] {
            _ if is_in_comment => from += memchr2(b'\n', b'\r', &text[from..])?,
            b'"' => from += memchr(b'"', &text[from..])? + 1,
            b'{' => open += 1,
            _ if open == 1 => return Some(from),
            _ => open -= 1,
        }
    }
}

fn skip_by_tokens(context: &mut Context<'_>) -> Result<()> {
    let mut open = 0_usize;
    loop {
        match context.tokens.peek().kind {
            TokenKind::Punct(b'{') => open += 1,
            TokenKind::Punct(b'}') => open -= 1,
            TokenKind::End | TokenKind::UnterminatedString => {
                return Err(context.tokens.expected("`}`"));
            }
            _ if context.tokens.word() == b"blockaddress" => {
                context.constant_reader().blockaddress()?;
                continue;
            }
            TokenKind::String if context.tokens.peek().text == TRAP_FUNCTION => {
                let Context { tokens, globals, .. } = context;
                tokens.advance();
                if tokens.eat(b'=')
                    && let Some(name) = tokens.take(TokenKind::String)
                    && !name.text.is_empty()
                {
                    globals.module_mut().global(&symbol_name(tokens, name)?);
                }
                continue;
            }
            _ => {}
        }
        context.tokens.advance();
        if open == 0 {
            return Ok(());
        }
    }
}
