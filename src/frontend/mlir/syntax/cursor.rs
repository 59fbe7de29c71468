//! A place in MLIR text. There are no tokens, since what `8xi32` is made of depends on where it stands.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Display;

use super::span_of;
use crate::error::{Error, Result, error};
use crate::ir::function::Span;
use crate::text;

/// It always stands at something other than a blank or a comment.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    source: &'a [u8],
    pub(super) at: usize,
    /// Counted from where it started.
    pub(super) line: u32,
    /// Whether a line ends between the last thing read and the next.
    pub(super) starts_line: bool,
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$')
}

impl<'a> Cursor<'a> {
    pub(super) fn new(source: &'a [u8], at: usize) -> Self {
        let mut cursor = Self { source, at, line: 1, starts_line: false };
        cursor.advance(0);
        cursor
    }

    fn rest(&self) -> &'a [u8] {
        &self.source[self.at..]
    }

    fn advance(&mut self, len: usize) {
        self.at += len;
        self.starts_line = false;
        loop {
            match self.rest() {
                [b' ' | b'\t', ..] | [b'\r', b'\n', ..] => self.at += 1,
                [b'\n', ..] => {
                    self.at += 1;
                    self.line += 1;
                    self.starts_line = true;
                }
                [b'\r', ..] => {
                    self.at += 1;
                    self.starts_line = true;
                }
                [b'/', b'/', ..] => {
                    self.at += self.length(0, |byte| byte != b'\n' && byte != b'\r')
                }
                _ => return,
            }
        }
    }

    fn length(&self, skipped: usize, is_part: impl Fn(u8) -> bool) -> usize {
        let rest = self.rest().get(skipped..).unwrap_or_default();
        rest.iter().position(|&byte| !is_part(byte)).unwrap_or(rest.len())
    }

    pub(super) fn peek(&self) -> Option<u8> {
        self.rest().first().copied()
    }

    pub(super) fn is_at(&self, text: &str) -> bool {
        self.rest().starts_with(text.as_bytes())
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        self.is_at(text).then(|| self.advance(text.len())).is_some()
    }

    pub(super) fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(format_args!("`{text}`"))) }
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.is_at(word) && self.length(word.len(), is_in_word) == 0 && self.eat(word)
    }

    pub(super) fn take(&mut self, is_part: impl Fn(u8) -> bool) -> &'a [u8] {
        let taken = &self.rest()[..self.length(0, is_part)];
        if !taken.is_empty() {
            self.advance(taken.len());
        }
        taken
    }

    /// Empty if none is next.
    pub(super) fn word(&mut self) -> &'a [u8] {
        self.take(is_in_word)
    }

    /// A name after a sigil such as `%`.
    pub(super) fn name(&mut self, sigil: &str) -> Result<(&'a [u8], Span)> {
        let start = self.at;
        let len = self.length(1, |byte| is_in_word(byte) || byte == b'-');
        if !self.is_at(sigil) || len == 0 {
            return Err(self.expected(format_args!("a name that starts with `{sigil}`")));
        }
        self.advance(1 + len);
        Ok((&self.source[start + 1..][..len], span_of(start..start + 1 + len)))
    }

    /// A word, or what is between quotes with its escapes in place.
    pub(super) fn identifier(&mut self, what: &str) -> Result<Span> {
        let start = self.at;
        if !self.is_at("\"") {
            let len = self.word().len();
            return if len == 0 {
                Err(self.expected(what))
            } else {
                Ok(span_of(start..start + len))
            };
        }
        let mut len = 1;
        loop {
            match self.rest()[len..] {
                [b'"', ..] => break,
                [] | [b'\n' | b'\r', ..] => {
                    return Err(
                        error!(Syntax, "this string has no closing quote").at(start..start + 1)
                    );
                }
                [b'\\', b'"' | b'\\', ..] => len += 2,
                _ => len += 1,
            }
        }
        self.advance(len + 1);
        Ok(span_of(start + 1..start + len))
    }

    pub(super) fn string(&mut self) -> Result<String> {
        if self.is_at("\"") { self.text("a string") } else { Err(self.expected("a string")) }
    }

    /// The name in `@name` or `@"name"`.
    pub(super) fn symbol(&mut self) -> Result<String> {
        self.expect("@").and_then(|()| self.text("a symbol"))
    }

    fn text(&mut self, what: &str) -> Result<String> {
        let span = self.identifier(what)?;
        let mut bytes = Vec::new();
        let mut rest = &self.source[span.range()];
        while let Some(&first) = rest.first() {
            let (byte, len) = match *rest {
                [b'\\', high, low, ..] if let Some(byte) = text::hex_byte([high, low]) => (byte, 3),
                [b'\\', b'n', ..] => (b'\n', 2),
                [b'\\', b't', ..] => (b'\t', 2),
                [b'\\', other, ..] => (other, 2),
                _ => (first, 1),
            };
            bytes.push(byte);
            rest = &rest[len..];
        }
        String::from_utf8(bytes)
            .map_err(|_| error!(Syntax, "this name is not UTF-8").at(span.range()))
    }

    /// The text of a number, or of `true` or `false`.
    pub(super) fn literal(&mut self) -> &'a str {
        str::from_utf8(self.take(|byte| is_in_word(byte) || matches!(byte, b'-' | b'+')))
            .unwrap_or_default()
    }

    pub(super) fn count(&mut self) -> Result<u64> {
        let before = *self;
        let digits = str::from_utf8(self.take(|byte| byte.is_ascii_digit())).unwrap_or_default();
        digits.parse().map_err(|_| before.expected("a number"))
    }

    /// Skips one word, string or sign, or all from an opening bracket to the one that closes it.
    pub(super) fn skip(&mut self) -> Result<()> {
        let mut open = 0_usize;
        loop {
            match self.peek() {
                None => return Err(self.expected("more")),
                Some(b'"') => _ = self.identifier("a string")?,
                Some(b'(' | b'[' | b'{' | b'<') => {
                    open += 1;
                    self.advance(1);
                }
                Some(b')' | b']' | b'}' | b'>') if open == 0 => {
                    return Err(self.expected("a value"));
                }
                Some(b')' | b']' | b'}' | b'>') => {
                    open -= 1;
                    self.advance(1);
                }
                Some(b'-') if self.eat("->") => {}
                Some(_) => self.advance(self.length(0, is_in_word).max(1)),
            }
            if open == 0 {
                return Ok(());
            }
        }
    }

    pub(super) fn skip_location(&mut self) -> Result<()> {
        if self.eat_word("loc") { self.skip() } else { Ok(()) }
    }

    #[cold]
    pub(super) fn expected(&self, what: impl Display) -> Error {
        let len = 1 + self.length(1, |byte| is_in_word(byte) || !byte.is_ascii());
        match self.rest().get(..len) {
            Some(found) => error!(Syntax, "expected {what}, found `{}`", text::excerpt(found))
                .at(self.at..self.at + len),
            None => error!(Syntax, "expected {what}, but the text ends").at(self.at..self.at),
        }
    }
}
