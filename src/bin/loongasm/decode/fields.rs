//! The pieces of a line, each with its place.

use std::ops::Range;

/// A part of a line.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub text: &'a str,
    /// Where it starts in the line.
    start: usize,
}

fn is_gap(c: char) -> bool {
    c.is_whitespace() || c == ','
}

impl<'a> Field<'a> {
    pub fn line(text: &'a str) -> Self {
        Self { text, start: 0 }
    }

    pub fn span(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// The first `len` bytes.
    pub fn up_to(self, len: usize) -> Self {
        Self { text: &self.text[..len], ..self }
    }

    /// All but the first `len` bytes.
    pub fn after(self, len: usize) -> Self {
        Self { text: &self.text[len..], start: self.start + len }
    }

    /// What follows the first `marker`.
    pub fn past(self, marker: &str) -> Option<Self> {
        Some(self.after(self.text.find(marker)? + marker.len()))
    }

    /// What follows `part`, which is a part of this.
    pub fn beyond(self, part: Self) -> Self {
        self.after(part.span().end - self.start)
    }

    pub fn trimmed(self) -> Self {
        self.without(char::is_whitespace)
    }

    /// With some characters taken off both ends.
    pub fn without(self, is_dropped: impl Fn(char) -> bool) -> Self {
        let rest = self.after(self.text.len() - self.text.trim_start_matches(&is_dropped).len());
        rest.up_to(rest.text.trim_end_matches(&is_dropped).len())
    }

    /// The fields that blanks or commas part, up to any comment.
    pub fn fields(self) -> impl Iterator<Item = Self> {
        let mut rest = self;
        std::iter::from_fn(move || {
            rest = rest.after(rest.text.find(|c| !is_gap(c))?);
            let len = rest.text.find(|c| is_gap(c) || c == '#').unwrap_or(rest.text.len());
            if len == 0 || rest.text.starts_with("//") {
                return None;
            }
            let field = rest.up_to(len);
            rest = rest.after(len);
            Some(field)
        })
    }

    pub fn has_prefix(self) -> bool {
        self.text.starts_with("0x") || self.text.starts_with("0X")
    }

    /// The digits of a number in hex, with or without `0x`.
    pub fn digits(self) -> Option<&'a str> {
        let digits = if self.has_prefix() { &self.text[2..] } else { self.text };
        let is_hex = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_hex.then_some(digits)
    }

    /// How many hex digits it has, or 0 if it is not a number.
    pub fn width(self) -> usize {
        self.digits().map_or(0, str::len)
    }

    /// A byte for each two digits, as they are written. `0x8` is a byte too.
    pub fn bytes(self) -> Option<Vec<u8>> {
        let digits = self.digits()?;
        if digits.len() == 1 && self.has_prefix() {
            return Some(vec![u8::from_str_radix(digits, 16).ok()?]);
        }
        let byte = |at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
        (0..digits.len()).step_by(2).map(byte).collect()
    }
}
