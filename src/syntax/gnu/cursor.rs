//! Steps through assembly text. After each token it skips the blanks, so it always stands at the next.

use alloc::vec::Vec;
use core::fmt::Display;
use core::ops::Range;

use crate::error::{Error, Result, error};
use crate::text;

/// A byte of any of the texts that one run reads, which `Sources` numbers consecutively.
pub(super) type Place = u32;

#[derive(Clone, Copy, Default)]
pub(super) struct Cursor<'a> {
    text: &'a [u8],
    at: usize,
    /// The place of the text's first byte.
    base: Place,
}

/// Symbols may be in any script.
static IN_NAME: [bool; 256] = {
    let mut table = [true; 256];
    let mut byte = 0_u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$');
        byte += 1;
    }
    table
};

pub(super) fn is_in_name(byte: u8) -> bool {
    IN_NAME[usize::from(byte)]
}

/// The length of the `/* … */` that starts `text`. One that never ends takes all the rest.
pub(super) fn block_comment_len(text: &[u8]) -> Option<usize> {
    let inside = text.strip_prefix(b"/*")?;
    Some(inside.windows(2).position(|pair| pair == b"*/").map_or(text.len(), |len| len + 4))
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a [u8], base: Place) -> Self {
        Self { text, at: text::start(text), base }
    }

    /// A cursor over the text from here up to `end`.
    pub(super) fn up_to(self, end: Place) -> Self {
        Self { text: &self.text[..(end - self.base) as usize], ..self }
    }

    pub(super) fn place(&self) -> Place {
        self.base + self.at as Place
    }

    pub(super) fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    /// The text from `start` to here, less trailing blanks.
    pub(super) fn text_since(&self, start: Place) -> &'a [u8] {
        self.text[(start - self.base) as usize..self.at].trim_ascii_end()
    }

    pub(super) fn since(&self, start: Place) -> Range<usize> {
        start as usize..start as usize + self.text_since(start).len()
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.at >= self.text.len()
    }

    /// Whether only blanks, or the end of a comment, come before the cursor on its line.
    pub(super) fn is_first_on_line(&self) -> bool {
        let before = &self.text[text::start(self.text)..self.at];
        let end = before.iter().rposition(|byte| !b" \t".contains(byte));
        end.is_none_or(|end| b"\r\n/".contains(&before[end]))
    }

    /// The end of the text reads as the end of a line.
    #[inline]
    pub(super) fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    #[inline]
    pub(super) fn peek_at(&self, ahead: usize) -> u8 {
        self.text.get(self.at + ahead).copied().unwrap_or(b'\n')
    }

    /// Passes a token of `len` bytes.
    #[inline]
    pub(super) fn advance(&mut self, len: usize) {
        self.at += len;
        self.skip_blanks();
    }

    #[inline]
    pub(super) fn skip_blanks(&mut self) {
        loop {
            match self.peek() {
                b' ' | b'\t' | 0x0c => self.at += 1,
                b'/' if self.skip_block_comment() => {}
                _ => return,
            }
        }
    }

    /// One that never ends is left in place, for `skip_statement` to report.
    #[cold]
    fn skip_block_comment(&mut self) -> bool {
        let inside = self.rest().strip_prefix(b"/*");
        inside
            .and_then(|inside| inside.windows(2).position(|pair| pair == b"*/"))
            .map(|len| self.at += len + 4)
            .is_some()
    }

    #[inline]
    pub(super) fn eat(&mut self, byte: u8) -> bool {
        (self.peek() == byte).then(|| self.advance(1)).is_some()
    }

    #[inline]
    pub(super) fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) {
            Ok(())
        } else {
            Err(self.expected(format_args!("`{}`", char::from(byte))))
        }
    }

    /// The run of name bytes that is next, which may be empty.
    #[inline]
    pub(super) fn peek_word(&self) -> &'a [u8] {
        let rest = self.rest();
        &rest[..rest.iter().position(|&byte| !is_in_name(byte)).unwrap_or(rest.len())]
    }

    #[inline]
    pub(super) fn word(&mut self) -> &'a [u8] {
        let word = self.peek_word();
        self.advance(word.len());
        word
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        (self.peek_word() == word.as_bytes()).then(|| self.advance(word.len())).is_some()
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

    #[inline]
    pub(super) fn is_at_end_of_statement(&self) -> bool {
        match self.peek() {
            b'\n' | b'\r' | b';' | b'#' => true,
            b'/' => self.peek_at(1) == b'/',
            _ => false,
        }
    }

    /// From the end of a statement to the start of the next.
    #[inline]
    pub(super) fn next_statement(&mut self) {
        if matches!(self.peek(), b'#' | b'/') {
            self.at += self.rest().iter().take_while(|byte| !matches!(byte, b'\n' | b'\r')).count();
        }
        self.advance((!self.is_at_end()).into());
    }

    /// The length of the string or character constant that starts `text`, or else 1.
    pub(super) fn token_len(text: &[u8]) -> usize {
        let at = |index: usize| text.get(index).filter(|byte| !matches!(byte, b'\n' | b'\r'));
        let character_len = |index: usize| {
            at(index).map_or(0, |&byte| 1 + usize::from(byte == b'\\' && at(index + 1).is_some()))
        };
        let mut len = 1;
        match text {
            [b'"', ..] => {
                while at(len).is_some_and(|&byte| byte != b'"') {
                    len += character_len(len);
                }
            }
            [b'\'', ..] => len += character_len(1),
            _ => return 1,
        }
        len + usize::from(at(len) == text.first())
    }

    /// Passes one byte, or a whole string or character constant, without looking for errors.
    pub(super) fn skip_token(&mut self) {
        // A comment that is still here never ends.
        self.advance(if self.rest().starts_with(b"/*") {
            self.rest().len()
        } else {
            Self::token_len(self.rest())
        });
    }

    /// Goes to the end of the statement, and returns what it passed.
    pub(super) fn skip_statement(&mut self) -> &'a [u8] {
        let start = self.place();
        while !self.is_at_end_of_statement() {
            self.skip_token();
        }
        self.text_since(start)
    }

    /// Passes any labels and the first word of a statement, and returns that word and its place.
    pub(super) fn keyword(&mut self) -> (&'a [u8], Place) {
        loop {
            let place = self.place();
            let word = self.word();
            if word.is_empty() || !self.eat(b':') {
                return (word, place);
            }
        }
    }

    /// `"…"`, with its escapes replaced.
    pub(super) fn string(&mut self) -> Result<Vec<u8>> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let start = self.place();
        let mut ahead = Self { at: self.at + 1, ..*self };
        let mut bytes = Vec::new();
        while ahead.peek() != b'"' {
            bytes.push(ahead.character().map_err(|error| error.at(ahead.since(start)))?);
        }
        self.at = ahead.at;
        self.advance(1);
        Ok(bytes)
    }

    /// `'c` or `'c'`.
    pub(super) fn character_constant(&mut self) -> Result<u8> {
        self.at += 1;
        let byte = self.character()?;
        self.advance((self.peek() == b'\'').into());
        Ok(byte)
    }

    fn character(&mut self) -> Result<u8> {
        let (byte, len) = match *self.rest() {
            [] | [b'\n', ..] | [b'\r', b'\n', ..] | [b'\\'] | [b'\\', b'\n' | b'\r', ..] => {
                return Err(error!(Syntax, "the line ends inside a string"));
            }
            [b'\\', b'0'..=b'7', ..] => self.escaped_number(1, 8, 3)?,
            [b'\\', b'x' | b'X', ..] => self.escaped_number(2, 16, usize::MAX)?,
            [b'\\', letter, ..] => {
                let known = b"bfnrtv\\\"'".iter().position(|&known| known == letter);
                let unknown = || {
                    error!(Syntax, "`\\{}` is not an escape", text::excerpt(&[letter]))
                        .with_help("write a backslash as `\\\\`")
                };
                (b"\x08\x0c\n\r\t\x0b\\\"'"[known.ok_or_else(unknown)?], 2)
            }
            [byte, ..] => (byte, 1),
        };
        self.at += len;
        Ok(byte)
    }

    fn escaped_number(&self, skip: usize, radix: u32, most: usize) -> Result<(u8, usize)> {
        let digits = self.rest()[skip..]
            .iter()
            .take(most)
            .map_while(|&byte| char::from(byte).to_digit(radix));
        let (value, count) = digits.fold((0_u32, 0), |(value, count), digit| {
            (value.saturating_mul(radix).saturating_add(digit), count + 1)
        });
        let byte = u8::try_from(value).ok().filter(|_| count > 0);
        Ok((
            byte.ok_or_else(|| {
                error!(Syntax, "an escape in this string is not a number from 0 to 255")
            })?,
            skip + count,
        ))
    }

    #[cold]
    pub(super) fn expected(&self, what: impl Display) -> Error {
        let start = self.place() as usize;
        if self.is_at_end_of_statement() {
            return error!(Syntax, "expected {what}, but the statement ends").at(start..start);
        }
        if self.rest().starts_with(b"/*") {
            return error!(Syntax, "this comment never ends").at(start..start + 2);
        }
        let rest = self.rest();
        let found = &rest[..1 + rest[1..]
            .iter()
            .take_while(|byte| !byte.is_ascii_whitespace() && **byte != b',')
            .count()];
        error!(Syntax, "expected {what}, found `{}`", text::excerpt(found))
            .at(start..start + found.len())
    }
}
