//! Steps through one line of assembly, in either syntax.

use core::fmt::Display;
use core::ops::Range;

use crate::error::{Error, Result, error};
use crate::isa::{Cpu, Inst, Opcode, Operand};
use crate::text;

pub(super) struct Cursor<'a> {
    line: &'a [u8],
    at: usize,
    /// What starts a comment.
    comment: &'static [u8],
}

/// An operand, and where it stands.
pub(super) type Placed = (Operand, Range<usize>);

impl<'a> Cursor<'a> {
    pub(super) fn new(line: &'a [u8], comment: &'static [u8]) -> Self {
        Self { line, at: text::start(line), comment }
    }

    /// Skips blanks and comments, and returns the place of what follows.
    pub(super) fn place(&mut self) -> usize {
        loop {
            let rest = self.line[self.at..].trim_ascii_start();
            self.at = self.line.len() - rest.len();
            let block = rest
                .strip_prefix(b"/*")
                .and_then(|inside| inside.windows(2).position(|pair| pair == b"*/"));
            self.at += match block {
                Some(len) => len + 4,
                None if rest.starts_with(self.comment) => {
                    rest.iter().take_while(|&&byte| byte != b'\n').count()
                }
                None => return self.at,
            };
        }
    }

    pub(super) fn since(&self, start: usize) -> Range<usize> {
        start..start + self.line[start..self.at].trim_ascii_end().len()
    }

    pub(super) fn peek(&mut self) -> Option<u8> {
        self.line.get(self.place()).copied()
    }

    pub(super) fn is_at_end_of_statement(&mut self) -> bool {
        matches!(self.peek(), None | Some(b';'))
    }

    pub(super) fn eat(&mut self, byte: u8) -> bool {
        (self.peek() == Some(byte)).then(|| self.at += 1).is_some()
    }

    pub(super) fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) {
            Ok(())
        } else {
            Err(self.expected(format_args!("`{}`", char::from(byte))))
        }
    }

    /// A run of letters, digits, `_` and `.`, which may be empty.
    pub(super) fn word(&mut self) -> &'a [u8] {
        let rest = &self.line[self.place()..];
        let len = rest
            .iter()
            .take_while(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(byte))
            .count();
        self.at += len;
        &rest[..len]
    }

    /// An integer with any signs, in decimal, `0x`, `0b` or octal. Values from 2^63 up wrap.
    pub(super) fn integer(&mut self) -> Result<i64> {
        let (start, mut is_negative) = (self.place(), false);
        while let Some(sign @ (b'-' | b'+')) = self.peek() {
            (self.at, is_negative) = (self.at + 1, is_negative ^ (sign == b'-'));
        }
        if !self.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            return Err(self.expected("a register or an integer"));
        }
        let (digits, radix) = match self.word() {
            [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
            [b'0', b'b' | b'B', digits @ ..] => (digits, 2),
            digits @ [b'0', ..] => (digits, 8),
            digits => (digits, 10),
        };
        let size = core::str::from_utf8(digits)
            .ok()
            .and_then(|digits| u64::from_str_radix(digits, radix).ok());
        let value = size
            .filter(|&size| !is_negative || size <= 1 << 63)
            .map(|size| if is_negative { size.wrapping_neg() } else { size } as i64);
        value.ok_or_else(|| {
            error!(
                Syntax,
                "`{}` is not an integer of up to 64 bits",
                text::excerpt(&self.line[start..self.at])
            )
            .at(start..self.at)
        })
    }

    /// An integer that 32 bits hold, signed or not.
    pub(super) fn word_value(&mut self) -> Result<u32> {
        let (start, value) = (self.place(), self.integer()?);
        let word = u32::try_from(value).or(i32::try_from(value).map(i32::cast_unsigned));
        word.map_err(|_| error!(Operand, "{value} does not fit 32 bits").at(self.since(start)))
    }

    pub(super) fn expected(&mut self, what: impl Display) -> Error {
        let start = self.place();
        let rest = &self.line[start..];
        let len = rest
            .iter()
            .skip(1)
            .take_while(|byte| !byte.is_ascii_whitespace() && **byte != b',')
            .count();
        match rest.get(..=len) {
            None => error!(Syntax, "expected {what}, but the line ends").at(start..start),
            Some(found) => error!(Syntax, "expected {what}, found `{}`", text::excerpt(found))
                .at(start..start + found.len()),
        }
    }

    /// Reads each statement of the line. `;` stands between them.
    pub(super) fn statements(
        mut self,
        mut statement: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        while self.peek().is_some() {
            if !self.eat(b';') {
                let start = self.place();
                statement(&mut self).map_err(|error| error.at(self.since(start)))?;
                if !self.is_at_end_of_statement() {
                    return Err(self.expected("`,` or the end of the line"));
                }
            }
        }
        Ok(())
    }
}

/// Encodes an instruction, and blames the right operand if that fails.
pub(super) fn encode(opcode: Opcode, operands: &[Placed], cpu: Cpu) -> Result<u32> {
    opcode.require(cpu)?;
    let values: alloc::vec::Vec<Operand> = operands.iter().map(|(operand, _)| *operand).collect();
    Inst::new(opcode, &values).map(Inst::word).map_err(|error| match error.operand_index() {
        Some(index) => Error::from(error).at(operands[index].1.clone()),
        None => error.into(),
    })
}
