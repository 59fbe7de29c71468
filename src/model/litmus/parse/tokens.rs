//! The words, numbers and signs of a test, outside its table.

use alloc::vec::Vec;
use core::ops::Range;

use crate::error::{Error, Result, error};
use crate::text::{self, ByteSet, Scanner};

const WORD: ByteSet = ByteSet::alphanumeric_and(b"_$");

/// The text with blanks in place of its `(* comments *)`, which may nest.
pub(super) fn without_comments(source: &[u8]) -> Result<Vec<u8>> {
    let mut text = source.to_vec();
    let mut openings = Vec::new();
    let mut is_quoted = false;
    let mut at = 0;
    while let Some(&byte) = source.get(at) {
        let mut length = 1;
        let was_open = !openings.is_empty();
        match (byte, source.get(at + 1)) {
            (b'"', _) if !was_open => is_quoted = !is_quoted,
            (b'\n', _) => is_quoted = false,
            (b'(', Some(b'*')) if !is_quoted => {
                openings.push(at);
                length = 2;
            }
            (b'*', Some(b')')) if was_open => {
                openings.pop();
                length = 2;
            }
            _ => {}
        }
        if byte != b'\n' && (was_open || !openings.is_empty()) {
            text[at..at + length].fill(b' ');
        }
        at += length;
    }
    match openings.first() {
        Some(&at) => Err(error!(Syntax, "this comment has no `*)`").at(at..at + 2)),
        None => Ok(text),
    }
}

/// It is always at a token, or at the end.
#[derive(Clone, Copy)]
pub(super) struct Tokens<'a> {
    pub(super) scanner: Scanner<'a>,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a [u8]) -> Self {
        let mut tokens = Self { scanner: Scanner::new(text) };
        tokens.skip_blanks();
        tokens
    }

    pub(super) fn skip_blanks(&mut self) {
        self.scanner.take_while(|byte| byte.is_ascii_whitespace());
    }

    pub(super) fn offset(&self) -> usize {
        self.scanner.offset()
    }

    /// The bytes from the offset `start` to the end of the last token.
    pub(super) fn since(&self, start: usize) -> Range<usize> {
        start..start + self.scanner.since(start).len()
    }

    pub(super) fn eat(&mut self, sign: &str) -> bool {
        let is_next = self.scanner.eat(sign.as_bytes());
        self.skip_blanks();
        is_next
    }

    pub(super) fn expect(&mut self, sign: &str) -> Result<()> {
        if self.eat(sign) { Ok(()) } else { Err(self.expected(format_args!("`{sign}`"))) }
    }

    /// The next word or number, which is empty if something else is next.
    pub(super) fn peek_word(&self) -> &'a str {
        str::from_utf8(self.scanner.peek_while(|byte| WORD.contains(byte)))
            .expect("words are ASCII")
    }

    pub(super) fn word(&mut self) -> &'a str {
        let word = self.peek_word();
        self.eat(word);
        word
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.peek_word() == word && self.eat(word)
    }

    pub(super) fn is_at_number(&self) -> bool {
        matches!(self.scanner.peek(), Some(b'-' | b'0'..=b'9'))
    }

    /// A number in decimal or in hex. One of 128 bits wraps around.
    pub(super) fn number(&mut self) -> Result<i128> {
        let is_negative = self.eat("-");
        let word = self.peek_word();
        let magnitude = match word.strip_prefix("0x") {
            Some(digits) => u128::from_str_radix(digits, 16),
            None => word.parse(),
        };
        let magnitude = magnitude.map_err(|_| self.expected("a number"))?.cast_signed();
        self.word();
        Ok(if is_negative { magnitude.wrapping_neg() } else { magnitude })
    }

    pub(super) fn expected(&self, what: impl core::fmt::Display) -> Error {
        let found = match self.peek_word() {
            "" => self.scanner.peek_while(|byte| !byte.is_ascii_whitespace()),
            word => word.as_bytes(),
        };
        if found.is_empty() {
            let end = self.scanner.text().trim_ascii_end().len();
            return error!(Syntax, "expected {what}, but the test ends").at(end..end);
        }
        error!(Syntax, "expected {what}, found `{}`", text::excerpt(found))
            .at(self.offset()..self.offset() + found.len())
    }
}
