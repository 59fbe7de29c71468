//! Steps through assembly text. After each token it skips the blanks, so it always stands at the next.

use alloc::vec::Vec;
use core::fmt::Display;
use core::ops::Range;

use super::diagnostics::{Place, span};
use super::word::{IN_NAME, Word};
use crate::error::{Error, Result, error};
use crate::text::run::run_len;
use crate::text::{self, Scanner};

#[derive(Clone, Copy, Default)]
pub(super) struct Cursor<'a> {
    scanner: Scanner<'a>,
    /// The place of the text's first byte.
    base: Place,
}

#[inline(always)]
fn is_in_line(byte: u8) -> bool {
    (byte != b'\n') & (byte != b'\r')
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a [u8], base: Place) -> Self {
        Self { scanner: Scanner::new(text), base }
    }

    /// A cursor over the text from here up to `end`.
    pub(super) fn up_to(self, end: Place) -> Self {
        let text = &self.scanner.text()[..(end - self.base) as usize];
        Self { scanner: Scanner::starting_at(text, self.scanner.offset()), ..self }
    }

    /// This cursor as it was at the place `start`.
    pub(super) fn back_at(self, start: Place) -> Self {
        let offset = (start - self.base) as usize;
        Self { scanner: Scanner::starting_at(self.scanner.text(), offset), ..self }
    }

    #[inline(always)]
    pub(super) fn place(&self) -> Place {
        self.base + self.scanner.offset() as Place
    }

    #[inline(always)]
    pub(super) fn rest(&self) -> &'a [u8] {
        self.scanner.rest()
    }

    /// The text from `start` to here, less trailing blanks.
    pub(super) fn text_since(&self, start: Place) -> &'a [u8] {
        self.scanner.since((start - self.base) as usize)
    }

    pub(super) fn since(&self, start: Place) -> Range<usize> {
        span(start, self.text_since(start).len())
    }

    #[inline(always)]
    pub(super) fn is_at_end(&self) -> bool {
        self.scanner.is_at_end()
    }

    /// Whether only blanks, or the end of a comment, come before the cursor on its line.
    pub(super) fn is_first_on_line(&self) -> bool {
        let text = self.scanner.text();
        let before = &text[text::start(text)..self.scanner.offset()];
        let last = before.iter().rfind(|byte| !b" \t".contains(byte));
        last.is_none_or(|last| b"\r\n/".contains(last))
    }

    /// The end of the text reads as the end of a line.
    #[inline(always)]
    pub(super) fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    #[inline(always)]
    pub(super) fn peek_at(&self, ahead: usize) -> u8 {
        self.scanner.peek_at(ahead).unwrap_or(b'\n')
    }

    /// Passes a token of `len` bytes.
    #[inline(always)]
    pub(super) fn advance(&mut self, len: usize) {
        self.scanner.advance(len);
        self.skip_blanks();
    }

    /// Compilers put one blank between two tokens, or none. Anything more is left to a call.
    #[inline(always)]
    pub(super) fn skip_blanks(&mut self) {
        let Some(next) = self.scanner.peek() else { return };
        if !STARTS_GAP.contains(next) {
            return;
        }
        match self.scanner.peek_at(1) {
            Some(after) if next != b'/' && !STARTS_GAP.contains(after) => self.scanner.advance(1),
            _ => self.skip_gap(),
        }
    }

    /// A comment that never ends is left in place, for `expected` to report.
    #[inline(never)]
    fn skip_gap(&mut self) {
        loop {
            // Clang lines its comments up with dozens of spaces, so those are counted eight at a time.
            while let Some(&bytes) = self.rest().first_chunk() {
                let others = u64::from_le_bytes(bytes) ^ u64::from_le_bytes([b' '; 8]);
                self.scanner.advance(others.trailing_zeros() as usize / 8);
                if others != 0 {
                    break;
                }
            }
            match self.peek() {
                b' ' | b'\t' | 0x0c => self.scanner.advance(1),
                b'/' if self.skip_block_comment() => {}
                _ => return,
            }
        }
    }

    #[cold]
    fn skip_block_comment(&mut self) -> bool {
        self.scanner.take_block_comment().is_some()
    }

    #[inline(always)]
    pub(super) fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == byte;
        if is_next {
            self.advance(1);
        }
        is_next
    }

    #[inline(always)]
    pub(super) fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected_byte(byte)) }
    }

    /// The word that is next, which may be empty.
    #[inline(always)]
    pub(super) fn peek_word(&self) -> Word<'a> {
        Word::at_start_of(self.rest())
    }

    #[inline(always)]
    pub(super) fn word(&mut self) -> Word<'a> {
        let word = self.peek_word();
        self.advance(word.text.len());
        word
    }

    /// The bytes of the word that is next, where speed does not matter.
    #[inline(never)]
    pub(super) fn word_text(&mut self) -> &'a [u8] {
        self.word().text
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let is_next =
            self.rest().starts_with(word.as_bytes()) && !IN_NAME.contains(self.peek_at(word.len()));
        if is_next {
            self.advance(word.len());
        }
        is_next
    }

    /// Passes a number in decimal or hex, if it is the whole of the next word and short enough that it
    /// cannot overflow. That is how compilers write nearly all of theirs.
    #[inline(always)]
    pub(super) fn short_number(&mut self) -> Option<i64> {
        let (number, len) = match *self.rest() {
            [b'0', b'x', ref digits @ ..] => {
                let (number, len) = leading_number::<16>(digits)?;
                (number, "0x".len() + len)
            }
            // Any digit after this one would make it octal.
            [b'0', ..] => (0, 1),
            ref digits => leading_number::<10>(digits)?,
        };
        if IN_NAME.contains(self.peek_at(len)) {
            return None;
        }
        self.advance(len);
        Some(number)
    }

    /// The bytes up to a blank, a comma, a comment or the end of the statement.
    pub(super) fn field(&mut self) -> &'a [u8] {
        let rest = self.rest();
        let is_end = |&at: &usize| match rest[at..] {
            [b',' | b';' | b'#' | b'"', ..] | [b'/', b'/' | b'*', ..] => true,
            _ => rest[at].is_ascii_whitespace(),
        };
        let len = (0..rest.len()).find(is_end).unwrap_or(rest.len());
        self.advance(len);
        &rest[..len]
    }

    #[inline(always)]
    pub(super) fn is_at_end_of_statement(&self) -> bool {
        match self.peek() {
            b'\n' | b'\r' | b';' | b'#' => true,
            b'/' => self.peek_at(1) == b'/',
            _ => false,
        }
    }

    pub(super) fn expect_end(&self, of_what: &str) -> Result<()> {
        if self.is_at_end_of_statement() {
            return Ok(());
        }
        Err(self.expected(format_args!("the end of the {of_what}")))
    }

    /// Goes to the next statement if this one ends as most do, in a newline.
    #[inline(always)]
    pub(super) fn eat_newline(&mut self) -> bool {
        let is_next = self.scanner.peek() == Some(b'\n');
        if is_next {
            self.advance(1);
        }
        is_next
    }

    /// From the end of a statement to the start of the next.
    #[inline(always)]
    pub(super) fn next_statement(&mut self) {
        if matches!(self.peek(), b'#' | b'/') {
            let comment = self.rest();
            self.scanner.advance(memchr::memchr2(b'\n', b'\r', comment).unwrap_or(comment.len()));
        }
        if !self.is_at_end() {
            self.advance(1);
        }
    }

    /// Passes one byte, or a whole string or character constant, without looking for errors.
    pub(super) fn skip_token(&mut self) {
        let rest = self.rest();
        // A comment that is still here never ends.
        self.advance(if rest.starts_with(b"/*") { rest.len() } else { token_len(rest) });
    }

    /// Goes to the end of the statement, and returns what it passed.
    pub(super) fn skip_statement(&mut self) -> &'a [u8] {
        let start = self.place();
        while !self.is_at_end_of_statement() {
            self.skip_token();
        }
        self.text_since(start)
    }

    /// Reads `"…"`, and appends its bytes to `out` with the escapes replaced.
    pub(super) fn append_string(&mut self, out: &mut Vec<u8>) -> Result<()> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        // After an error the cursor must still be at the quote, to skip the string as a whole.
        let mut ahead = *self;
        ahead.scanner.advance(1);
        loop {
            let is_plain = |byte| is_in_line(byte) & (byte != b'"') & (byte != b'\\');
            let plain_len = run_len(ahead.rest(), is_plain);
            out.extend_from_slice(&ahead.rest()[..plain_len]);
            ahead.scanner.advance(plain_len);
            if ahead.eat(b'"') {
                *self = ahead;
                return Ok(());
            }
            out.push(ahead.character().map_err(|error| error.at(ahead.since(self.place())))?);
        }
    }

    pub(super) fn string(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.append_string(&mut bytes)?;
        Ok(bytes)
    }

    /// `'c` or `'c'`.
    pub(super) fn character_constant(&mut self) -> Result<u8> {
        self.scanner.advance(1);
        let byte = self.character()?;
        self.scanner.eat(b"'");
        self.skip_blanks();
        Ok(byte)
    }

    fn character(&mut self) -> Result<u8> {
        let (byte, len) = match *self.rest() {
            [] | [b'\n', ..] | [b'\r', b'\n', ..] | [b'\\'] | [b'\\', b'\n' | b'\r', ..] => {
                return Err(error!(Syntax, "the line ends inside a string"));
            }
            [b'\\', b'0'..=b'7', ..] => self.escaped_number(1, 8, 3)?,
            [b'\\', b'x' | b'X', ..] => self.escaped_number(2, 16, usize::MAX)?,
            [b'\\', letter, ..] => (escaped_letter(letter)?, 2),
            [byte, ..] => (byte, 1),
        };
        self.scanner.advance(len);
        Ok(byte)
    }

    /// The value and the length of an escape that has up to `max_digits` after its first `skip` bytes.
    fn escaped_number(&self, skip: usize, radix: u32, max_digits: usize) -> Result<(u8, usize)> {
        let bytes = self.rest()[skip..].iter().take(max_digits);
        let mut value = 0_u32;
        let mut count = 0;
        for digit in bytes.map_while(|&byte| char::from(byte).to_digit(radix)) {
            value = value.saturating_mul(radix).saturating_add(digit);
            count += 1;
        }
        match u8::try_from(value) {
            Ok(byte) if count > 0 => Ok((byte, skip + count)),
            _ => Err(error!(Syntax, "an escape in this string is not a number from 0 to 255")),
        }
    }

    #[cold]
    fn expected_byte(&self, byte: u8) -> Error {
        self.expected(format_args!("`{}`", char::from(byte)))
    }

    #[cold]
    pub(super) fn expected(&self, what: impl Display) -> Error {
        let start = self.place();
        let rest = self.rest();
        if self.is_at_end_of_statement() {
            return error!(Syntax, "expected {what}, but the statement ends").at(span(start, 0));
        }
        if rest.starts_with(b"/*") {
            return error!(Syntax, "this comment never ends").at(span(start, 2));
        }
        let is_part = |byte: &&u8| !byte.is_ascii_whitespace() && **byte != b',';
        let found = &rest[..1 + rest[1..].iter().take_while(is_part).count()];
        error!(Syntax, "expected {what}, found `{}`", text::excerpt(found))
            .at(span(start, found.len()))
    }
}

/// The blanks, and the `/` that may start a comment.
static STARTS_GAP: text::ByteSet = text::ByteSet::of(b" \t\x0c/");

/// The value and the length of the digits that `text` starts with, if there are from 1 to 15.
#[inline(always)]
fn leading_number<const RADIX: u32>(text: &[u8]) -> Option<(i64, usize)> {
    let mut number = 0_i64;
    let mut len = 0;
    while let Some(digit) = text.get(len).and_then(|&byte| char::from(byte).to_digit(RADIX)) {
        number = number.wrapping_mul(RADIX.into()).wrapping_add(digit.into());
        len += 1;
    }
    (1..=15).contains(&len).then_some((number, len))
}

fn escaped_letter(letter: u8) -> Result<u8> {
    Ok(match letter {
        b'b' => 0x08,
        b'f' => 0x0c,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'v' => 0x0b,
        b'\\' | b'"' | b'\'' => letter,
        _ => {
            return Err(error!(Syntax, "`\\{}` is not an escape", text::excerpt(&[letter]))
                .with_help("write a backslash as `\\\\`"));
        }
    })
}

/// The length of the string or character constant that starts `text`, or else 1.
pub(super) fn token_len(text: &[u8]) -> usize {
    let in_line = |index: usize| text.get(index).filter(|&&byte| is_in_line(byte));
    let character_len = |index: usize| match (in_line(index), in_line(index + 1)) {
        (None, _) => 0,
        (Some(b'\\'), Some(_)) => 2,
        (Some(_), _) => 1,
    };
    let mut len = 1;
    match text {
        [b'"', ..] => {
            while in_line(len).is_some_and(|&byte| byte != b'"') {
                len += character_len(len);
            }
        }
        [b'\'', ..] => len += character_len(1),
        _ => return 1,
    }
    let is_closed = in_line(len) == text.first();
    len + usize::from(is_closed)
}
