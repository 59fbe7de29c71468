//! What a module says of its source and its target.

use crate::error::Result;
use crate::frontend::llvm::lexer::{Token, TokenKind};
use crate::frontend::llvm::tokens::Tokens;

/// `key = "value"`. Returns the value.
pub(super) fn read_setting<'a>(tokens: &mut Tokens<'a>) -> Result<Token<'a>> {
    tokens.advance();
    tokens.expect(b'=')?;
    tokens.expect_kind(TokenKind::String, "a string")
}

/// `target triple = "…"` or `target datalayout = "…"`. Another target's IR has that target's calling
/// convention and layout built in.
pub(super) fn read(tokens: &mut Tokens<'_>) -> Result<()> {
    tokens.advance();
    let is_ours = match tokens.word() {
        b"triple" => is_our_triple,
        b"datalayout" => is_our_layout,
        _ => return Err(tokens.expected("`triple` or `datalayout`")),
    };
    let value = read_setting(tokens)?;
    if value.text.is_empty() || is_ours(value.text) {
        return Ok(());
    }
    Err(tokens
        .unsupported(value, "targets other than LoongArch's LP64D are")
        .with_help("pass `--target=loongarch64-linux-gnu` to clang"))
}

/// The suffixes `sf` and `f32` name the ABIs LP64S and LP64F.
fn is_our_triple(triple: &[u8]) -> bool {
    triple.starts_with(b"loongarch64") && !triple.ends_with(b"sf") && !triple.ends_with(b"f32")
}

fn is_our_layout(layout: &[u8]) -> bool {
    layout.split(|&byte| byte == b'-').all(is_our_layout_part)
}

/// Whether one part of a data layout agrees with LoongArch's in all that we use.
fn is_our_layout_part(part: &[u8]) -> bool {
    let mut fields = part.split(|&byte| byte == b':');
    let key = fields.next().unwrap_or_default();
    let next = fields.next().unwrap_or_default();
    match key {
        b"E" => false,
        b"m" => next == b"e",
        b"p" | b"p0" => next == b"64" && fields.all(|field| field == b"64"),
        b"a" | b"a0" => next == b"0" || next == b"8",
        // Each of these is aligned to its size.
        b"i8" | b"i16" | b"i32" | b"i64" | b"i128" | b"f32" | b"f64" | b"f128" => next == &key[1..],
        // The address spaces of the stack, of code and of variables.
        [b'A' | b'P' | b'G', space @ ..] => space == b"0",
        _ => true,
    }
}
