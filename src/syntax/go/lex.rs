//! Lines, comments and the extent of tokens.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::ops::Range;

use crate::error::{Error, Result, error};

/// A line to parse, and to quote in errors.
pub(super) struct Line {
    pub(super) file: Rc<str>,
    pub(super) number: u32,
    /// Its place among the lines of all files, in the order that they were read.
    pub(super) serial: usize,
    /// With macros expanded, and blanks for comments.
    pub(super) text: Vec<u8>,
}

impl Line {
    /// Puts an error on this line: at its own span if it has one, or else at `span`.
    pub(super) fn blame(&self, error: Error, span: Range<usize>) -> Error {
        // Macros can make a line of any length, and each error holds a copy.
        const CONTEXT: usize = 500;
        let span = error.span().unwrap_or(span);
        let start = span.start.min(self.text.len());
        let from = start.saturating_sub(CONTEXT);
        let to = self.text.len().min(start + CONTEXT);
        let span = start - from..span.end.clamp(start, to) - from;
        error.quoting(&self.file, self.number, &self.text[from..to], span)
    }

    pub(super) fn whole(&self) -> Range<usize> {
        self.text.len() - self.text.trim_ascii_start().len()..self.text.len()
    }
}

/// The source up to the next newline that is outside a comment.
#[derive(Default)]
pub(super) struct Raw<'a> {
    /// Where `code` starts: after the lines that hold nothing but the start of a comment.
    pub(super) start: usize,
    /// With a blank for each byte of a comment.
    pub(super) code: Vec<u8>,
    pub(super) comments: Vec<&'a [u8]>,
    /// Where the next one starts.
    pub(super) end: usize,
    pub(super) has_open_comment: bool,
}

impl Raw<'_> {
    pub(super) fn check(&self) -> Result<()> {
        if self.has_open_comment { Err(error!(Syntax, "this comment has no `*/`")) } else { Ok(()) }
    }
}

/// A carriage return ends a line only by itself. Before a newline it is a blank.
fn ends_line(rest: &[u8]) -> bool {
    rest.starts_with(b"\n") || rest.starts_with(b"\r") && !matches!(rest.get(1), Some(b'\n'))
}

pub(super) fn raw_line(source: &[u8], start: usize) -> Raw<'_> {
    let mut raw = Raw { start, ..Raw::default() };
    let mut at = start;
    let mut is_blank = true;
    while let rest @ [first, ..] = &source[at..]
        && !ends_line(rest)
    {
        at += match rest {
            [b'/', b'/', text @ ..] => {
                let len = (0..text.len()).find(|&at| ends_line(&text[at..])).unwrap_or(text.len());
                raw.comments.push(&text[..len]);
                len + 2
            }
            [b'/', b'*', text @ ..] => {
                let Some(len) = text.windows(2).position(|pair| pair == b"*/") else {
                    raw.code.extend(b"/*");
                    return Raw { end: source.len(), has_open_comment: true, ..raw };
                };
                raw.comments.push(&text[..len]);
                if is_blank && let Some(newline) = text[..len].iter().rposition(|&b| b == b'\n') {
                    raw.start = at + newline + 3;
                    raw.code = Vec::new();
                }
                raw.code.resize(at + len + 4 - raw.start, b' ');
                len + 4
            }
            _ => {
                let len = token_len(rest.iter().copied());
                raw.code.extend(&rest[..len]);
                is_blank &= first.is_ascii_whitespace();
                len
            }
        };
    }
    raw.code.truncate(raw.code.trim_ascii_end().len());
    Raw { end: source.len().min(at + 1), ..raw }
}

/// Names hold `·`, `∕` and the letters of any script.
pub(super) fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80
}

/// The length of the word, the quoted text or the one other byte that comes first.
pub(super) fn token_len(mut bytes: impl Iterator<Item = u8>) -> usize {
    match bytes.next() {
        None => 0,
        Some(quote @ (b'"' | b'\'')) => {
            let mut len = 1;
            let mut is_escaped = false;
            for byte in bytes.take_while(|&byte| byte != b'\n') {
                len += 1;
                if byte == quote && !is_escaped {
                    break;
                }
                is_escaped = byte == b'\\' && !is_escaped;
            }
            len
        }
        Some(byte) if is_in_word(byte) => 1 + bytes.take_while(|&byte| is_in_word(byte)).count(),
        Some(_) => 1,
    }
}

pub(super) fn tokens(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    core::iter::from_fn(move || {
        text.split_off(..token_len(text.iter().copied())).filter(|token| !token.is_empty())
    })
}
