//! Test vectors: operands for an opcode, which may or may not be valid.

use alloc::vec::Vec;
use core::fmt;

use smallvec::SmallVec;

use crate::isa::{EncodeError, Field, Inst, Opcode, Operand};

/// An opcode with operands that an encoder must encode, or must refuse.
///
/// It prints as a request to an encoder: `amadd_db.w 4 5 6`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Vector {
    pub(super) opcode: Opcode,
    /// The operands. A register's number is always one that its class has.
    pub(super) numbers: SmallVec<[i64; 4]>,
}

impl Vector {
    /// The simplest vector of an opcode. It is valid, and its operands all differ and are not zero, so
    /// that a swap shows.
    pub(super) fn plain(opcode: Opcode) -> Self {
        let value = |(field, index): (&Field, i64)| match (field.class(), *field.range().end()) {
            (Some(_), 31) => 4 + index,
            (Some(_), max) => (1 + index).min(max),
            // Falling, since a bit string's end comes before its start.
            (None, max) => ((12 - index) * field.step()).min(max),
        };
        Self { opcode, numbers: opcode.fields().iter().zip(0..).map(value).collect() }
    }

    /// A copy in which the operand at `index` is `value`.
    pub(super) fn with(&self, index: usize, value: i64) -> Self {
        let mut changed = self.clone();
        changed.numbers[index] = value;
        changed
    }

    /// A copy in which every register has this number, or else the highest that its class has.
    pub(super) fn with_all_registers(&self, number: i64) -> Self {
        let mut changed = self.clone();
        for (field, operand) in self.opcode.fields().iter().zip(&mut changed.numbers) {
            if field.class().is_some() {
                *operand = number.min(*field.range().end());
            }
        }
        changed
    }

    /// The indices of the operands in which it differs from the plain vector.
    pub(super) fn changed(&self) -> SmallVec<[usize; 4]> {
        let plain = Self::plain(self.opcode);
        (0..self.numbers.len())
            .filter(|&index| self.numbers[index] != plain.numbers[index])
            .collect()
    }

    /// The vectors in which one operand is put back as in the plain vector.
    pub(super) fn simpler(&self) -> Vec<Self> {
        let plain = Self::plain(self.opcode);
        self.changed().into_iter().map(|index| self.with(index, plain.numbers[index])).collect()
    }

    /// The bits of the register fields in which it differs from the plain vector.
    pub(super) fn special_registers(&self) -> u32 {
        let fields = self.changed().into_iter().map(|index| &self.opcode.fields()[index]);
        fields.filter(|field| field.class().is_some()).fold(0, |bits, field| bits | field.mask())
    }

    /// Whether `word` is an instruction with this vector's opcode.
    pub(super) fn has_opcode_of(&self, word: u32) -> bool {
        Inst::decode(word).is_some_and(|inst| inst.opcode() == self.opcode)
    }

    /// The opcode.
    pub fn opcode(&self) -> Opcode {
        self.opcode
    }

    /// The operands, in the manual's order. Offsets are in bytes.
    pub fn operands(&self) -> impl Iterator<Item = Operand> {
        let fields = self.opcode.fields().iter().zip(&self.numbers);
        fields.map(|(field, &number)| field.operand(number).unwrap_or(Operand::Imm(number)))
    }

    /// The operands as numbers: a register's is the one that instructions encode.
    pub fn numbers(&self) -> &[i64] {
        &self.numbers
    }

    /// The instruction, or why there is none.
    pub fn inst(&self) -> Result<Inst, EncodeError> {
        Inst::new(self.opcode, &self.operands().collect::<SmallVec<[_; 4]>>())
    }

    /// The vector as GNU assembly with numbered registers, which every assembler takes.
    pub(super) fn assembly(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            f.write_str(self.opcode.mnemonic())?;
            self.operands().enumerate().try_for_each(|(index, operand)| {
                f.write_str(if index == 0 { " " } else { ", " })?;
                match operand {
                    Operand::Reg(register) => {
                        write!(f, "${}{}", register.class().prefix(), register.number())
                    }
                    Operand::Imm(value) => write!(f, "{value}"),
                }
            })
        })
    }

    /// A key that sorts simpler vectors first: how many operands differ from the plain vector's, and
    /// then the sum of their sizes.
    pub(super) fn complexity(&self) -> (usize, u128) {
        let changed = self.changed();
        let sizes = changed.iter().map(|&index| u128::from(self.numbers[index].unsigned_abs()));
        (changed.len(), sizes.sum())
    }
}

impl fmt::Display for Vector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.opcode.mnemonic())?;
        self.numbers.iter().try_for_each(|number| write!(f, " {number}"))
    }
}
