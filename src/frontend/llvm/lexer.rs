//! Tokens of LLVM IR.

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::ops::Range;

use crate::text::{self, ByteSet, Scanner};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum TokenKind {
    /// A keyword, a type or a number.
    Word,
    /// `name:`
    Label,
    /// `%name`
    Local,
    /// `@name`
    Global,
    /// `$name`
    Comdat,
    /// `!name`, `!"text"`, or the `!` before `{`.
    Metadata,
    /// `#0`, or `#dbg_value`.
    Hash,
    String,
    /// Any other byte.
    Punct(u8),
    UnterminatedString,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub(super) kind: TokenKind,
    /// Without its sigil, quotes or colon. Escapes are still in place.
    pub(super) text: &'a [u8],
    pub(super) start: u32,
    pub(super) end: u32,
    pub(super) line: u32,
}

/// What follows the `%` of a value or a block. `%7` and `%"7"` are different names.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum LocalName<'a> {
    Number(u32),
    Text(Cow<'a, [u8]>),
}

impl<'a> Token<'a> {
    pub(super) fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub(super) fn local_name(&self) -> LocalName<'a> {
        // Without quotes, only the sigil or the colon is missing from the text.
        let is_quoted = self.span().len() > self.text.len() + 1;
        if is_quoted {
            return LocalName::Text(self.unescaped());
        }
        match decimal(self.text).and_then(|number| u32::try_from(number).ok()) {
            Some(number) => LocalName::Number(number),
            None => LocalName::Text(Cow::Borrowed(self.text)),
        }
    }

    /// The text, with `\\` and `\XX` replaced.
    pub(super) fn unescaped(&self) -> Cow<'a, [u8]> {
        if !self.text.contains(&b'\\') {
            return Cow::Borrowed(self.text);
        }
        let mut bytes = Vec::with_capacity(self.text.len());
        let mut rest = self.text;
        loop {
            let (byte, len) = match rest {
                [] => return Cow::Owned(bytes),
                [b'\\', b'\\', ..] => (b'\\', 2),
                &[b'\\', high, low, ..] if let Some(byte) = text::hex_byte([high, low]) => {
                    (byte, 3)
                }
                [byte, ..] => (*byte, 1),
            };
            bytes.push(byte);
            rest = &rest[len..];
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Lexer<'a> {
    scanner: Scanner<'a>,
    line: u32,
}

/// The bytes of names, keywords and numbers.
static WORD_BYTES: ByteSet = ByteSet::alphanumeric_and(b"_.$-+");

impl<'a> Lexer<'a> {
    pub(super) fn new(source: &'a [u8]) -> Self {
        Self { scanner: Scanner::new(source), line: 1 }
    }

    /// A lexer that is `offset` bytes into `source`, on this line.
    pub(super) fn starting_at(source: &'a [u8], offset: usize, line: u32) -> Self {
        Self { scanner: Scanner::starting_at(source, offset), line }
    }

    pub(super) fn source(&self) -> &'a [u8] {
        self.scanner.text()
    }

    pub(super) fn next(&mut self) -> Token<'a> {
        self.skip_blanks();
        let start = self.scanner.offset() as u32;
        let line = self.line;
        let (kind, text) = match self.scanner.peek() {
            None => (TokenKind::End, &[][..]),
            Some(b'%') => self.name(TokenKind::Local),
            Some(b'@') => self.name(TokenKind::Global),
            Some(b'$') => self.name(TokenKind::Comdat),
            Some(b'!') => self.name(TokenKind::Metadata),
            Some(b'#') => self.name(TokenKind::Hash),
            Some(b'"') => {
                let (kind, text) = self.string(TokenKind::String);
                (self.label_or(kind), text)
            }
            Some(byte) if WORD_BYTES.contains(byte) => {
                let text = self.word();
                (self.label_or(TokenKind::Word), text)
            }
            Some(byte) => {
                self.scanner.advance(1);
                if !byte.is_ascii() {
                    // Takes UTF-8's continuation bytes, so that a message can show the whole character.
                    self.scanner.take_while(|next| next & 0xc0 == 0x80);
                }
                (TokenKind::Punct(byte), &[][..])
            }
        };
        Token { kind, text, start, end: self.scanner.offset() as u32, line }
    }

    fn skip_blanks(&mut self) {
        loop {
            match self.scanner.peek() {
                Some(b' ' | b'\t' | b'\r') => self.scanner.advance(1),
                Some(b'\n') => {
                    self.scanner.advance(1);
                    self.line += 1;
                }
                Some(b';') => _ = self.scanner.take_line(),
                Some(b'/') => match self.scanner.take_block_comment() {
                    Some(comment) => self.line += count_newlines(comment),
                    None => return,
                },
                _ => return,
            }
        }
    }

    fn word(&mut self) -> &'a [u8] {
        self.scanner.take_while(|byte| WORD_BYTES.contains(byte))
    }

    /// A sigil, and then a word or a string.
    fn name(&mut self, kind: TokenKind) -> (TokenKind, &'a [u8]) {
        self.scanner.advance(1);
        if self.scanner.peek() == Some(b'"') {
            return self.string(kind);
        }
        (kind, self.word())
    }

    /// No escape hides a quote, since LLVM writes one as `\22`.
    fn string(&mut self, kind: TokenKind) -> (TokenKind, &'a [u8]) {
        self.scanner.advance(1);
        let text = self.scanner.peek_while(|byte| byte != b'"');
        if self.scanner.peek_at(text.len()).is_none() {
            return (TokenKind::UnterminatedString, &[]);
        }
        self.scanner.advance(text.len() + 1);
        self.line += count_newlines(text);
        (kind, text)
    }

    fn label_or(&mut self, kind: TokenKind) -> TokenKind {
        if self.scanner.eat(b":") { TokenKind::Label } else { kind }
    }
}

pub(super) fn count_newlines(text: &[u8]) -> u32 {
    memchr::memchr_iter(b'\n', text).count() as u32
}

/// The number that one or more decimal digits stand for, if it fits.
pub(super) fn decimal(digits: &[u8]) -> Option<u128> {
    if digits.is_empty() {
        return None;
    }
    digits.iter().try_fold(0, |number: u128, &byte| {
        number.checked_mul(10)?.checked_add(char::from(byte).to_digit(10)?.into())
    })
}
