//! Where an operand sits in an instruction word, and what it may hold.

use core::fmt;
use core::ops::RangeInclusive;

use super::{EncodeErrorKind, Operand, Reg, RegClass};

/// One operand of an opcode. It prints as the values that it accepts.
#[derive(Debug)]
pub struct Field {
    pub(super) name: &'static str,
    pub(super) class: Option<RegClass>,
    pub(super) read: bool,
    pub(super) written: bool,
    pub(super) low: Span,
    /// Empty, except in the split offsets of long branches.
    pub(super) high: Span,
    pub(super) min: i32,
    pub(super) max: i32,
    /// The value in assembly is `(bits << shift) + bias`.
    pub(super) shift: u8,
    pub(super) bias: u8,
    pub(super) is_label: bool,
}

/// Adjacent bits of a word.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Span {
    pub(super) lsb: u8,
    pub(super) len: u8,
}

impl Span {
    #[inline]
    pub(super) fn get(self, word: u32) -> u32 {
        (word >> self.lsb) & ((1 << self.len) - 1)
    }

    #[inline]
    fn put(self, value: u32) -> u32 {
        (value & ((1 << self.len) - 1)) << self.lsb
    }
}

impl Field {
    /// The manual's name for it: `rd`, `si12`, `offs16`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The class of the register, or `None` for an immediate.
    #[inline]
    pub fn class(&self) -> Option<RegClass> {
        self.class
    }

    /// Whether it names a register that the instruction reads.
    pub fn is_read(&self) -> bool {
        self.read
    }

    /// Whether it names a register that the instruction writes.
    pub fn is_written(&self) -> bool {
        self.written
    }

    /// Whether it is the distance from the instruction to a place in the code.
    #[inline]
    pub fn is_pc_relative(&self) -> bool {
        self.is_label
    }

    /// The values, or register numbers, that it takes, as written in assembly.
    pub fn range(&self) -> RangeInclusive<i64> {
        self.min.into()..=self.max.into()
    }

    /// What each value is a multiple of.
    pub fn step(&self) -> i64 {
        1 << self.shift
    }

    /// The immediate `number`, or the register with that number if there is one.
    pub(crate) fn operand(&self, number: i64) -> Option<Operand> {
        match self.class {
            Some(class) => Reg::new(class, number.try_into().ok()?).map(Operand::Reg),
            None => Some(Operand::Imm(number)),
        }
    }

    /// The bit of the word where it starts.
    pub(crate) fn lsb(&self) -> u8 {
        self.low.lsb
    }

    /// The bits of the word that it takes.
    pub(crate) fn mask(&self) -> u32 {
        self.low.put(u32::MAX) | self.high.put(u32::MAX)
    }

    /// The operand's bits, in their place in the word.
    #[inline(always)]
    pub(crate) fn encode(&self, operand: Operand) -> Result<u32, EncodeErrorKind> {
        let value = match (operand, self.class) {
            (Operand::Reg(reg), Some(class)) if reg.class == class => {
                // A register's field is one plain span, wide enough for its whole class.
                let is_allowed = i32::from(reg.number) >= self.min;
                return if is_allowed {
                    Ok(u32::from(reg.number) << self.low.lsb)
                } else {
                    Err(EncodeErrorKind::OutOfRange)
                };
            }
            (Operand::Imm(value), None) => value,
            _ => return Err(EncodeErrorKind::OperandClass),
        };
        if !self.range().contains(&value) {
            return Err(EncodeErrorKind::OutOfRange);
        }
        if value & (self.step() - 1) != 0 {
            return Err(EncodeErrorKind::Misaligned);
        }
        let bits = ((value - i64::from(self.bias)) >> self.shift) as u32;
        Ok(self.low.put(bits) | self.high.put(bits >> self.low.len))
    }

    #[inline]
    pub(crate) fn decode(&self, word: u32) -> Operand {
        match self.class {
            Some(class) => Operand::Reg(Reg { class, number: self.low.get(word) as u8 }),
            None => Operand::Imm(self.value(word)),
        }
    }

    /// The immediate, or the register's number.
    #[inline]
    pub(crate) fn value(&self, word: u32) -> i64 {
        let bits = i64::from(self.low.get(word) | self.high.get(word) << self.low.len);
        // Shifting the field to the top and back extends its sign.
        let unused = 64 - self.low.len - self.high.len;
        let extended = if self.min < 0 { bits << unused >> unused } else { bits };
        (extended << self.shift) + i64::from(self.bias)
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let min = self.min;
        let max = self.max;
        match self.class {
            Some(class) => write!(f, "a {class}, ${0}{min} to ${0}{max}", class.prefix()),
            None if self.shift == 0 => write!(f, "an integer from {min} to {max}"),
            None => write!(f, "a multiple of {} from {min} to {max}", self.step()),
        }
    }
}
