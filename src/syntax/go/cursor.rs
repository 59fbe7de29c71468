//! Steps through the tokens of a line, over the blanks between them.

use core::fmt::Display;
use core::ops::Range;

use super::lex::{is_in_word, take_token};
use crate::error::{Error, Result, error};
use crate::text::{Scanner, excerpt};

/// A place in a line that has no comments left. To look ahead, read from a copy.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(Scanner<'a>);

impl<'a> Cursor<'a> {
    pub(super) fn new(line: &'a [u8]) -> Self {
        Self::starting_at(line, 0)
    }

    pub(super) fn starting_at(line: &'a [u8], offset: usize) -> Self {
        Self(Scanner::starting_at(line, offset))
    }

    fn skip_blanks(&mut self) -> &mut Scanner<'a> {
        self.0.take_while(|byte| byte.is_ascii_whitespace());
        &mut self.0
    }

    /// The offset of the next token.
    pub(super) fn token_start(&mut self) -> usize {
        self.skip_blanks().offset()
    }

    /// From the offset `start` to the end of the last token that was read.
    pub(super) fn span_since(&self, start: usize) -> Range<usize> {
        start..start + self.0.since(start).len()
    }

    /// The line from the next token on.
    pub(super) fn rest(&mut self) -> &'a [u8] {
        self.skip_blanks().rest()
    }

    /// Passes the first `len` bytes of [`rest`](Self::rest).
    pub(super) fn advance(&mut self, len: usize) {
        self.skip_blanks().advance(len);
    }

    /// The first byte of the next token.
    pub(super) fn peek(&mut self) -> Option<u8> {
        self.skip_blanks().peek()
    }

    /// The next token, which is empty at the end of the line.
    pub(super) fn token(&mut self) -> &'a [u8] {
        take_token(self.skip_blanks())
    }

    pub(super) fn is_at_end_of_statement(&mut self) -> bool {
        matches!(self.peek(), None | Some(b';'))
    }

    pub(super) fn skip_statement(&mut self) {
        while !self.is_at_end_of_statement() {
            self.token();
        }
    }

    /// Passes `text` if it is next.
    pub(super) fn eat(&mut self, text: &str) -> bool {
        self.skip_blanks().eat(text.as_bytes())
    }

    pub(super) fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(format_args!("`{text}`"))) }
    }

    pub(super) fn expect_end_of_statement(&mut self) -> Result<()> {
        if self.is_at_end_of_statement() {
            return Ok(());
        }
        Err(self.expected("the end of the line"))
    }

    /// The error for a next token that is not `what`.
    pub(super) fn expected(&mut self, what: impl Display) -> Error {
        let start = self.token_start();
        let mut ahead = *self;
        match ahead.token() {
            [] => error!(Syntax, "expected {what}, but the line ends").at(start..start),
            found => error!(Syntax, "expected {what}, found `{}`", excerpt(found))
                .at(start..start + found.len()),
        }
    }

    /// A run of letters and digits, which may be empty.
    pub(super) fn word(&mut self) -> &'a [u8] {
        self.skip_blanks().take_while(is_in_word)
    }

    pub(super) fn is_at_name(&mut self) -> bool {
        self.peek().is_some_and(|byte| is_in_word(byte) && !byte.is_ascii_digit())
    }

    /// A word that does not start with a digit. `what` describes it for the error.
    pub(super) fn name(&mut self, what: &str) -> Result<&'a str> {
        if !self.is_at_name() {
            return Err(self.expected(what));
        }
        let start = self.token_start();
        let word = self.word();
        let is_in_name = |c: char| c.is_alphanumeric() || "_·∕".contains(c);
        match str::from_utf8(word) {
            Ok(name) if name.chars().all(is_in_name) => Ok(name),
            _ => Err(error!(Syntax, "`{}` is not a name", excerpt(word))
                .with_help("a name has letters, digits, `_`, `·` and `∕`, in UTF-8")
                .at(self.span_since(start))),
        }
    }
}
