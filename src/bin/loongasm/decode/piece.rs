//! What comes of reading a pasted line: its pieces, or a refusal.

use std::ops::Range;

use super::fields::Field;

/// Something on a line, with its place there.
pub enum Piece {
    Word(u32, Range<usize>),
    /// A word with no more digits than a byte has.
    ShortWord(u32, Range<usize>),
    /// Bytes in memory order. They may start or end within a word.
    Bytes(Vec<u8>, Range<usize>),
    Warning(&'static str, Range<usize>),
    /// A line that is known to have no code.
    Heading,
}

/// Why a line cannot be read.
pub struct Refusal {
    pub span: Range<usize>,
    pub message: &'static str,
    pub help: &'static str,
}

impl Refusal {
    pub fn no_encoding(field: Field<'_>) -> Self {
        Self {
            span: field.span(),
            message: "this line has an instruction's text, but not its encoding",
            help: "use gdb's `disassemble /r` or `x/x`, or objdump's `--show-raw-insn`",
        }
    }

    pub fn decimal(field: Field<'_>) -> Self {
        Self {
            span: field.span(),
            message: "these numbers have no `0x`, so from gdb they are decimal",
            help: "use gdb's `x/x`",
        }
    }

    pub fn unknown_order(field: Field<'_>) -> Self {
        Self {
            span: field.span(),
            message: "these digits may be numbers, or bytes in memory order",
            help: "write `0x` before each word, or give `--bytes` for bytes in memory order",
        }
    }
}
