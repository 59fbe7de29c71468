//! A place in MLIR text. There are no tokens, since what `8xi32` is made of depends on where it stands.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Display;

use super::span_of;
use crate::error::{Error, Result, error};
use crate::ir::Span;
use crate::text::{self, ByteSet, Scanner};

/// It always stands at something other than a blank or a comment.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    scanner: Scanner<'a>,
    /// Counted from where it started.
    pub(super) line: u32,
    /// Whether a line ends between the last thing read and the next.
    pub(super) starts_line: bool,
}

static WORD_BYTES: ByteSet = ByteSet::alphanumeric_and(b"_.$");
/// The bytes of a name after a sigil.
static NAME_BYTES: ByteSet = ByteSet::alphanumeric_and(b"_.$-");
static LITERAL_BYTES: ByteSet = ByteSet::alphanumeric_and(b"_.$-+");

impl<'a> Cursor<'a> {
    pub(super) fn new(source: &'a [u8], offset: usize) -> Self {
        let scanner = Scanner::starting_at(source, offset);
        let mut cursor = Self { scanner, line: 1, starts_line: false };
        cursor.skip_blanks();
        cursor
    }

    pub(super) fn offset(&self) -> usize {
        self.scanner.offset()
    }

    /// Passes `len` bytes, and the blanks after them.
    fn advance(&mut self, len: usize) {
        self.scanner.advance(len);
        self.skip_blanks();
    }

    fn skip_blanks(&mut self) {
        self.starts_line = false;
        loop {
            match self.scanner.rest() {
                [b' ' | b'\t', ..] => self.scanner.advance(1),
                [b'\n', ..] => {
                    self.scanner.advance(1);
                    self.line += 1;
                    self.starts_line = true;
                }
                [b'\r', ..] => {
                    self.scanner.advance(1);
                    self.starts_line = true;
                }
                [b'/', b'/', ..] => _ = self.scanner.take_line(),
                _ => return,
            }
        }
    }

    /// The run of bytes that follows the next one.
    fn run_after_first(&self, is_part: impl Fn(u8) -> bool) -> &'a [u8] {
        let mut ahead = self.scanner;
        if !ahead.is_at_end() {
            ahead.advance(1);
        }
        ahead.peek_while(is_part)
    }

    pub(super) fn peek(&self) -> Option<u8> {
        self.scanner.peek()
    }

    pub(super) fn is_at(&self, text: &str) -> bool {
        self.scanner.rest().starts_with(text.as_bytes())
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        let is_next = self.scanner.eat(text.as_bytes());
        if is_next {
            self.skip_blanks();
        }
        is_next
    }

    pub(super) fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(format_args!("`{text}`"))) }
    }

    /// Eats `word` unless it is only the start of a longer one.
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let goes_on =
            self.scanner.peek_at(word.len()).is_some_and(|byte| WORD_BYTES.contains(byte));
        !goes_on && self.eat(word)
    }

    fn take_while(&mut self, is_part: impl Fn(u8) -> bool) -> &'a [u8] {
        let run = self.scanner.take_while(is_part);
        if !run.is_empty() {
            self.skip_blanks();
        }
        run
    }

    /// Empty if none is next.
    pub(super) fn word(&mut self) -> &'a [u8] {
        self.take_while(|byte| WORD_BYTES.contains(byte))
    }

    /// A name after a sigil such as `%`, and the span of both.
    pub(super) fn name(&mut self, sigil: &str) -> Result<(&'a [u8], Span)> {
        let start = self.offset();
        let name = self.run_after_first(|byte| NAME_BYTES.contains(byte));
        if !self.is_at(sigil) || name.is_empty() {
            return Err(self.expected(format_args!("a name that starts with `{sigil}`")));
        }
        self.advance(1 + name.len());
        Ok((name, span_of(start..start + 1 + name.len())))
    }

    /// A word, or what is between quotes with its escapes in place.
    pub(super) fn identifier(&mut self, what: &str) -> Result<Span> {
        let start = self.offset();
        if !self.is_at("\"") {
            return match self.word().len() {
                0 => Err(self.expected(what)),
                len => Ok(span_of(start..start + len)),
            };
        }
        let quoted = self.scanner.rest();
        let mut closing_quote = 1;
        loop {
            match quoted[closing_quote..] {
                [b'"', ..] => break,
                [] | [b'\n' | b'\r', ..] => {
                    return Err(
                        error!(Syntax, "this string has no closing quote").at(start..start + 1)
                    );
                }
                [b'\\', b'"' | b'\\', ..] => closing_quote += 2,
                _ => closing_quote += 1,
            }
        }
        self.advance(closing_quote + 1);
        Ok(span_of(start + 1..start + closing_quote))
    }

    pub(super) fn string(&mut self) -> Result<String> {
        if self.is_at("\"") { self.unescaped("a string") } else { Err(self.expected("a string")) }
    }

    /// The name in `@name` or `@"name"`.
    pub(super) fn symbol(&mut self) -> Result<String> {
        self.expect("@")?;
        self.unescaped("a symbol")
    }

    /// An identifier, with its escapes replaced.
    fn unescaped(&mut self, what: &str) -> Result<String> {
        let span = self.identifier(what)?;
        let mut bytes = Vec::new();
        let mut rest = &self.scanner.text()[span.range()];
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
        str::from_utf8(self.take_while(|byte| LITERAL_BYTES.contains(byte))).unwrap_or_default()
    }

    /// A decimal number that is not negative.
    pub(super) fn count(&mut self) -> Result<u64> {
        let before = *self;
        let digits =
            str::from_utf8(self.take_while(|byte| byte.is_ascii_digit())).unwrap_or_default();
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
                // The `>` of an arrow closes nothing.
                Some(b'-') if self.is_at("->") => self.advance(2),
                Some(byte) if WORD_BYTES.contains(byte) => _ = self.word(),
                Some(_) => self.advance(1),
            }
            if open == 0 {
                return Ok(());
            }
        }
    }

    /// Skips `loc(…)`, if that is next.
    pub(super) fn skip_location(&mut self) -> Result<()> {
        if self.eat_word("loc") { self.skip() } else { Ok(()) }
    }

    #[cold]
    pub(super) fn expected(&self, what: impl Display) -> Error {
        let start = self.offset();
        if self.scanner.is_at_end() {
            return error!(Syntax, "expected {what}, but the text ends").at(start..start);
        }
        let len =
            1 + self.run_after_first(|byte| WORD_BYTES.contains(byte) || !byte.is_ascii()).len();
        let found = text::excerpt(&self.scanner.rest()[..len]);
        error!(Syntax, "expected {what}, found `{found}`").at(start..start + len)
    }
}
