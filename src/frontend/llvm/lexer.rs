//! Tokens of LLVM IR.

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::ops::Range;

use crate::text;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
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
    pub(super) kind: Kind,
    /// Without its sigil, quotes or colon. Escapes are still in place.
    pub(super) text: &'a [u8],
    pub(super) start: u32,
    pub(super) end: u32,
    pub(super) line: u32,
}

impl<'a> Token<'a> {
    pub(super) fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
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

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    pub(super) source: &'a [u8],
    at: usize,
    line: u32,
}

/// The bytes of names, keywords and numbers.
static IN_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0_u8;
    while byte < 128 {
        table[byte as usize] =
            byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | b'-' | b'+');
        byte += 1;
    }
    table
};

impl<'a> Lexer<'a> {
    pub(super) fn new(source: &'a [u8]) -> Self {
        Self { source, at: text::start(source), line: 1 }
    }

    pub(super) fn next(&mut self) -> Token<'a> {
        self.skip_blanks();
        let start = self.at;
        let line = self.line;
        let (kind, text) = match self.source.get(start) {
            None => (Kind::End, &[][..]),
            Some(b'%') => self.name(Kind::Local),
            Some(b'@') => self.name(Kind::Global),
            Some(b'$') => self.name(Kind::Comdat),
            Some(b'!') => self.name(Kind::Metadata),
            Some(b'#') => self.name(Kind::Hash),
            Some(b'"') => {
                let (kind, text) = self.string(Kind::String);
                (self.label_or(kind), text)
            }
            Some(&byte) if IN_WORD[usize::from(byte)] => {
                let text = self.take_while(|byte| IN_WORD[usize::from(byte)]);
                (self.label_or(Kind::Word), text)
            }
            Some(&byte) => {
                self.at += 1;
                // The rest of a character that is not ASCII, so that a message can show it whole.
                self.take_while(|next| !byte.is_ascii() && next & 0xc0 == 0x80);
                (Kind::Punct(byte), &[][..])
            }
        };
        Token { kind, text, start: start as u32, end: self.at as u32, line }
    }

    fn skip_blanks(&mut self) {
        loop {
            match self.source.get(self.at) {
                Some(b' ' | b'\t' | b'\r') => self.at += 1,
                Some(b'\n') => {
                    self.at += 1;
                    self.line += 1;
                }
                Some(b';') => _ = self.take_while(|byte| byte != b'\n' && byte != b'\r'),
                Some(b'/') if self.skip_block_comment() => {}
                _ => return,
            }
        }
    }

    fn skip_block_comment(&mut self) -> bool {
        let inside = self.source[self.at..].strip_prefix(b"/*");
        let len = inside.and_then(|inside| inside.windows(2).position(|pair| pair == b"*/"));
        len.map(|len| self.pass(len + 4)).is_some()
    }

    /// Moves over `len` bytes that may span lines.
    fn pass(&mut self, len: usize) {
        self.line +=
            self.source[self.at..][..len].iter().filter(|&&byte| byte == b'\n').count() as u32;
        self.at += len;
    }

    fn take_while(&mut self, is_part: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = &self.source[self.at..];
        let len = rest.iter().position(|&byte| !is_part(byte)).unwrap_or(rest.len());
        self.at += len;
        &rest[..len]
    }

    fn name(&mut self, kind: Kind) -> (Kind, &'a [u8]) {
        self.at += 1;
        if self.source.get(self.at) == Some(&b'"') {
            return self.string(kind);
        }
        (kind, self.take_while(|byte| IN_WORD[usize::from(byte)]))
    }

    fn string(&mut self, kind: Kind) -> (Kind, &'a [u8]) {
        let rest = &self.source[self.at + 1..];
        let Some(len) = rest.iter().position(|&byte| byte == b'"') else {
            self.at += 1;
            return (Kind::UnterminatedString, &[]);
        };
        self.pass(len + 2);
        (kind, &rest[..len])
    }

    fn label_or(&mut self, kind: Kind) -> Kind {
        if self.source.get(self.at) != Some(&b':') {
            return kind;
        }
        self.at += 1;
        Kind::Label
    }
}
