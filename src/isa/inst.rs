//! Instructions: an opcode with operands.

use core::fmt;

use super::alias::{self, UD};
use super::{EncodeError, Opcode, Reg, Rule, decode};

/// A register or an immediate. Offsets are in bytes, as in assembly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Operand {
    /// A register.
    Reg(Reg),
    /// An immediate.
    Imm(i64),
}

impl From<Reg> for Operand {
    #[inline]
    fn from(reg: Reg) -> Self {
        Self::Reg(reg)
    }
}

impl From<i64> for Operand {
    #[inline]
    fn from(value: i64) -> Self {
        Self::Imm(value)
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reg(reg) => reg.fmt(f),
            Self::Imm(value) => value.fmt(f),
        }
    }
}

/// One machine instruction.
///
/// It prints as GNU assembly, the way LLVM does. The alternate form, `{:#}`, uses no aliases: it
/// has `or $a0, $a1, $zero` where the plain form has `move $a0, $a1`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Inst {
    word: u32,
    opcode: Opcode,
}

impl Inst {
    /// Encodes an instruction from operands in the manual's order.
    pub fn new(opcode: Opcode, operands: &[Operand]) -> Result<Self, EncodeError> {
        let row = opcode.row();
        if operands.len() != opcode.fields().len() {
            return Err(EncodeError::operand_count(opcode, operands.len()));
        }
        let mut inst = Self { word: row.bits, opcode };
        for (index, (field, &operand)) in opcode.fields().iter().zip(operands).enumerate() {
            let refusal = |kind| EncodeError::operand(kind, opcode, index, operand);
            inst.word |= field.encode(operand).map_err(refusal)?;
        }
        inst.validate().map(|()| inst)
    }

    /// An instruction from what its fields have encoded, unless that breaks the opcode's rule.
    #[inline]
    pub(crate) fn from_fields(opcode: Opcode, bits: u32) -> Option<Self> {
        Some(Self { word: opcode.row().bits | bits, opcode }).filter(|inst| inst.validate().is_ok())
    }

    /// Decodes a word, if it is an instruction. One that breaks its opcode's [`Rule`] decodes too:
    /// [`validate`](Self::validate) tells.
    #[inline]
    pub fn decode(word: u32) -> Option<Self> {
        decode::opcode_of(word).map(|opcode| Self { word, opcode })
    }

    /// Fails if the operands break the opcode's [`Rule`], which only a decoded word can.
    #[inline]
    pub fn validate(self) -> Result<(), EncodeError> {
        let (rule, culprit) = match self.opcode.rule() {
            Some(rule @ Rule::DistinctResult) if self.result_overlaps() => (rule, 0),
            Some(rule @ Rule::MsbNotBelowLsb) if self.value(2) < self.value(3) => (rule, 2),
            _ => return Ok(()),
        };
        Err(EncodeError::broken_rule(self.opcode, rule, culprit, self.operand(culprit)))
    }

    #[inline]
    fn result_overlaps(self) -> bool {
        // Every AM* instruction has the fields of this one, which the compiler can then fold.
        let [rd, rk, rj] =
            [0, 1, 2].map(|index| self.word >> Opcode::AMSWAP_W.fields()[index].lsb() & 31);
        rd != 0 && (rd == rk || rd == rj) && !UD.matches(self)
    }

    /// The encoding. In memory its bytes are little-endian.
    #[inline]
    pub fn word(self) -> u32 {
        self.word
    }

    /// The opcode.
    #[inline]
    pub fn opcode(self) -> Opcode {
        self.opcode
    }

    /// The operands, in the manual's order.
    pub fn operands(self) -> impl ExactSizeIterator<Item = Operand> + Clone {
        self.opcode.fields().iter().map(move |field| field.decode(self.word))
    }

    /// The registers among its operands that it writes.
    pub(crate) fn written(self) -> impl Iterator<Item = Reg> {
        let fields = self.opcode.fields().iter().filter(|field| field.is_written());
        fields.filter_map(move |field| match field.decode(self.word) {
            Operand::Reg(register) => Some(register),
            Operand::Imm(_) => None,
        })
    }

    /// The distance in bytes to the place that a branch or `pcaddi` refers to.
    #[inline]
    pub fn target_offset(self) -> Option<i64> {
        let field = self.opcode.fields().last().filter(|field| field.is_pc_relative())?;
        Some((field.value(self.word) >> field.shift) * 4)
    }

    #[inline]
    pub(crate) fn operand(self, index: usize) -> Operand {
        self.opcode.fields()[index].decode(self.word)
    }

    /// An operand's immediate or register number.
    #[inline]
    pub(crate) fn value(self, index: usize) -> i64 {
        self.opcode.fields()[index].value(self.word)
    }

    /// The mnemonic and the operands to print, under an alias where that is customary.
    pub(crate) fn spelling(self, use_alias: bool) -> (&'static str, impl Iterator<Item = Operand>) {
        let alias = if use_alias { alias::printed_for(self) } else { None };
        let mnemonic = alias.map_or(self.opcode.mnemonic(), |alias| alias.mnemonic);
        let count = alias.map_or(self.opcode.fields().len(), |alias| alias.operand_count());
        (
            mnemonic,
            (0..count).map(move |n| {
                alias.map_or_else(|| self.operand(n), |alias| alias.operand(self, n))
            }),
        )
    }
}

impl fmt::Display for Inst {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mnemonic, operands) = self.spelling(!f.alternate());
        f.write_str(mnemonic)?;
        for (index, operand) in operands.enumerate() {
            write!(f, "{} {operand}", if index == 0 { "" } else { "," })?;
        }
        Ok(())
    }
}

impl fmt::Debug for Inst {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#010x} `{self:#}`", self.word)
    }
}
