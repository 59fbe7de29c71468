//! Tokens of LLVM IR.

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::ops::Range;

use crate::text::run::{WINDOW, leading, run_len};
use crate::text::{self, Scanner};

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

    #[inline]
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

/// Whether it is a byte of a name, a keyword or a number. The operators do not short-circuit, so that the test can be
/// vectorised.
#[inline(always)]
const fn is_in_word(byte: u8) -> bool {
    // Setting this bit turns an upper-case letter into lower case.
    let is_letter = (byte | 0x20).wrapping_sub(b'a') < 26;
    let is_digit = byte.wrapping_sub(b'0') < 10;
    let is_sign = (byte == b'-') | (byte == b'+');
    is_letter | is_digit | is_sign | (byte == b'_') | (byte == b'.') | (byte == b'$')
}

/// What a byte begins. Nearly every token is of the first three kinds.
#[derive(Clone, Copy, PartialEq)]
enum Start {
    Word,
    Sigil,
    Punct,
    /// A blank, a comment or a division sign.
    Gap,
    Other,
}

static STARTS: [Start; 256] = {
    let mut starts = [Start::Other; 256];
    let mut byte = 0_u8;
    while byte.is_ascii() {
        starts[byte as usize] = match byte {
            b'%' | b'@' | b'$' | b'!' | b'#' => Start::Sigil,
            b' ' | b'\t' | b'\r' | b'\n' | b';' | b'/' => Start::Gap,
            b'"' => Start::Other,
            _ if is_in_word(byte) => Start::Word,
            _ => Start::Punct,
        };
        byte += 1;
    }
    starts
};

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

    /// Reads the next token into `token`, which spares a copy. The compiler spends more time here than anywhere.
    #[inline(never)]
    pub(super) fn read(&mut self, token: &mut Token<'a>) {
        let Some(window) = self.scanner.rest().first_chunk::<{ WINDOW + 2 }>() else {
            return self.read_any(token);
        };
        let blanks = usize::from(window[0] == b' ');
        let start = self.scanner.offset() + blanks;
        let first = window[blanks];
        let (kind, text, len) = match STARTS[usize::from(first)] {
            Start::Punct => (TokenKind::Punct(first), &window[..0], 1),
            Start::Word => match short_word(&window[blanks..]) {
                Some((word, b':')) => (TokenKind::Label, word, word.len() + 1),
                Some((word, _)) => (TokenKind::Word, word, word.len()),
                None => return self.read_any(token),
            },
            Start::Sigil => match short_word(&window[blanks + 1..]) {
                Some((name @ [_, ..], _)) => (kind_of_name(first), name, name.len() + 1),
                _ => return self.read_any(token),
            },
            Start::Gap => return self.read_after_gap(token),
            Start::Other => return self.read_any(token),
        };
        self.scanner = Scanner::starting_at(self.scanner.text(), start + len);
        *token =
            Token { kind, text, start: start as u32, end: (start + len) as u32, line: self.line };
    }

    #[inline(never)]
    fn read_after_gap(&mut self, token: &mut Token<'a>) {
        // LLVM prints each instruction on a line of its own, after two blanks.
        if self.scanner.eat(b"\n  ") {
            self.line += 1;
            if !self.is_at_gap() {
                return self.read(token);
            }
        }
        self.read_any(token);
    }

    #[inline(never)]
    fn read_any(&mut self, token: &mut Token<'a>) {
        self.skip_blanks();
        let start = self.scanner.offset() as u32;
        let line = self.line;
        let (kind, text) = match self.scanner.peek().map(|byte| (byte, STARTS[usize::from(byte)])) {
            None => (TokenKind::End, &[][..]),
            Some((sigil, Start::Sigil)) => self.name(kind_of_name(sigil)),
            Some((b'"', _)) => {
                let (kind, text) = self.string(TokenKind::String);
                (self.label_or(kind), text)
            }
            Some((_, Start::Word)) => {
                let text = self.word();
                (self.label_or(TokenKind::Word), text)
            }
            Some((byte, _)) => {
                self.scanner.advance(1);
                if !byte.is_ascii() {
                    // Takes UTF-8's continuation bytes, so that a message can show the whole character.
                    self.scanner.take_while(|next| next & 0xc0 == 0x80);
                }
                (TokenKind::Punct(byte), &[][..])
            }
        };
        *token = Token { kind, text, start, end: self.scanner.offset() as u32, line };
    }

    pub(super) fn next(&mut self) -> Token<'a> {
        let mut token = Token { kind: TokenKind::End, text: &[], start: 0, end: 0, line: 0 };
        self.read(&mut token);
        token
    }

    /// Passes `text` if that is next, byte for byte. It has no newline, and does not end within a token.
    #[inline(always)]
    pub(super) fn eat(&mut self, text: &[u8]) -> bool {
        self.scanner.eat(text)
    }

    /// Whether the next token is metadata.
    #[inline]
    pub(super) fn is_before_metadata(&self) -> bool {
        match *self.scanner.rest() {
            [b' ', first, ..] if STARTS[usize::from(first)] != Start::Gap => first == b'!',
            _ => self.clone().next().kind == TokenKind::Metadata,
        }
    }

    fn is_at_gap(&self) -> bool {
        self.scanner.peek().is_some_and(|byte| STARTS[usize::from(byte)] == Start::Gap)
    }

    fn skip_blanks(&mut self) {
        loop {
            match self.scanner.peek() {
                Some(b' ') => _ = self.take_run(|byte| byte == b' '),
                Some(b'\t' | b'\r') => self.scanner.advance(1),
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

    #[inline]
    fn take_run(&mut self, is_part: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = self.scanner.rest();
        let len = run_len(rest, is_part);
        self.scanner.advance(len);
        &rest[..len]
    }

    fn word(&mut self) -> &'a [u8] {
        self.take_run(is_in_word)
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

#[inline(always)]
fn kind_of_name(sigil: u8) -> TokenKind {
    match sigil {
        b'%' => TokenKind::Local,
        b'@' => TokenKind::Global,
        b'$' => TokenKind::Comdat,
        b'!' => TokenKind::Metadata,
        _ => TokenKind::Hash,
    }
}

/// The word that `text` starts with and the byte after it, if one look finds both.
#[inline(always)]
fn short_word(text: &[u8]) -> Option<(&[u8], u8)> {
    let window = text.first_chunk::<WINDOW>()?;
    let len = leading(*window, is_in_word);
    Some((window.get(..len)?, *window.get(len)?))
}

pub(super) fn count_newlines(text: &[u8]) -> u32 {
    memchr::memchr_iter(b'\n', text).count() as u32
}

/// The number that one or more decimal digits stand for, if it fits.
#[inline]
pub(super) fn decimal(digits: &[u8]) -> Option<u128> {
    let digit = |byte: u8| Some(byte.wrapping_sub(b'0')).filter(|&digit| digit < 10);
    match digits.len() {
        0 => None,
        // So few cannot overflow.
        1..=19 => digits
            .iter()
            .try_fold(0, |number: u64, &byte| Some(number * 10 + u64::from(digit(byte)?)))
            .map(u128::from),
        _ => long_decimal(digits),
    }
}

#[cold]
fn long_decimal(digits: &[u8]) -> Option<u128> {
    digits.iter().try_fold(0, |number: u128, &byte| {
        number.checked_mul(10)?.checked_add(char::from(byte).to_digit(10)?.into())
    })
}
