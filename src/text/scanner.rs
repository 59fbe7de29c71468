//! A place in a text. Each language's reader is built on it, and adds what that language takes for a
//! blank, a comment and a token.

use super::run::run_len;

/// A text and an offset in it. It never skips anything of its own accord.
#[derive(Clone, Copy, Default)]
pub(crate) struct Scanner<'a> {
    text: &'a [u8],
    /// At most the length of the text.
    offset: usize,
}

/// A set of bytes that one lookup tests.
pub(crate) struct ByteSet([bool; 256]);

impl ByteSet {
    pub(crate) const fn of(bytes: &[u8]) -> Self {
        let mut members = [false; 256];
        let mut index = 0;
        while index < bytes.len() {
            members[bytes[index] as usize] = true;
            index += 1;
        }
        Self(members)
    }

    /// The ASCII letters and digits, and `others`.
    pub(crate) const fn alphanumeric_and(others: &[u8]) -> Self {
        let mut set = Self::of(others);
        let mut byte = 0_u8;
        while byte.is_ascii() {
            set.0[byte as usize] |= byte.is_ascii_alphanumeric();
            byte += 1;
        }
        set
    }

    /// Adds the bytes that are not ASCII, and so the letters of every other script.
    pub(crate) const fn and_non_ascii(mut self) -> Self {
        let mut index = 128;
        while index < 256 {
            self.0[index] = true;
            index += 1;
        }
        self
    }

    #[inline]
    pub(crate) fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }
}

impl<'a> Scanner<'a> {
    /// At the start of a file's text, after any byte-order mark.
    pub(crate) fn new(text: &'a [u8]) -> Self {
        Self::starting_at(text, super::start(text))
    }

    pub(crate) fn starting_at(text: &'a [u8], offset: usize) -> Self {
        Self { text, offset }
    }

    /// The whole text, the part that has been passed too.
    #[inline]
    pub(crate) fn text(&self) -> &'a [u8] {
        self.text
    }

    #[inline]
    pub(crate) fn offset(&self) -> usize {
        self.offset
    }

    #[inline]
    pub(crate) fn rest(&self) -> &'a [u8] {
        &self.text[self.offset..]
    }

    /// The text from the offset `start` to here, less trailing blanks.
    pub(crate) fn since(&self, start: usize) -> &'a [u8] {
        self.text[start..self.offset].trim_ascii_end()
    }

    #[inline]
    pub(crate) fn is_at_end(&self) -> bool {
        self.offset >= self.text.len()
    }

    #[inline]
    pub(crate) fn peek(&self) -> Option<u8> {
        self.peek_at(0)
    }

    #[inline]
    pub(crate) fn peek_at(&self, ahead: usize) -> Option<u8> {
        self.text.get(self.offset + ahead).copied()
    }

    /// Passes `len` bytes, which must be there.
    #[inline]
    pub(crate) fn advance(&mut self, len: usize) {
        self.offset += len;
    }

    /// Passes `token` if it is next.
    ///
    /// Keep the `if`. With `offset += usize::from(is_next)`, rustc 1.95 miscompiles such a function: its
    /// `SimplifyComparisonIntegral` pass deletes the comparison once the caller branches on it.
    #[inline]
    pub(crate) fn eat(&mut self, token: &[u8]) -> bool {
        let is_next = self.rest().starts_with(token);
        if is_next {
            self.advance(token.len());
        }
        is_next
    }

    /// The run of bytes that is next, which may be empty.
    #[inline]
    pub(crate) fn peek_while(&self, is_part: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = self.rest();
        &rest[..rest.iter().position(|&byte| !is_part(byte)).unwrap_or(rest.len())]
    }

    #[inline]
    pub(crate) fn take_while(&mut self, is_part: impl Fn(u8) -> bool) -> &'a [u8] {
        let run = self.peek_while(is_part);
        self.advance(run.len());
        run
    }

    /// Goes to the newline or carriage return that ends the line, and returns what it passed.
    #[inline]
    pub(crate) fn take_line(&mut self) -> &'a [u8] {
        let rest = self.rest();
        let len = run_len(rest, |byte| (byte != b'\n') & (byte != b'\r'));
        self.advance(len);
        &rest[..len]
    }

    /// Passes a `/* … */` if a whole one is next, and returns it.
    pub(crate) fn take_block_comment(&mut self) -> Option<&'a [u8]> {
        let rest = self.rest();
        let inside_len = rest.strip_prefix(b"/*")?.windows(2).position(|pair| pair == b"*/")?;
        let comment = &rest[..inside_len + "/**/".len()];
        self.advance(comment.len());
        Some(comment)
    }
}
