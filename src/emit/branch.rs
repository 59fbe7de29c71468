//! Instructions that refer to labels, and how their offsets are filled in.

use crate::isa::{Inst, Opcode, Operand};

/// An instruction whose offset field is still zero.
#[derive(Clone, Copy, Debug)]
pub(super) struct Branch {
    /// The number of its word.
    pub(super) at: u32,
    /// The label's index, above the two bits of the reach. Packed so, a branch is two words, which
    /// travel in registers.
    target: u32,
}

/// As many as fit beside the reach in a [`Branch`].
pub(super) const MAX_LABELS: usize = 1 << 30;

impl Branch {
    #[inline]
    pub(super) fn new(at: u32, label: usize, reach: Reach) -> Self {
        Self { at, target: (label as u32) << 2 | reach as u32 }
    }

    #[inline]
    pub(super) fn label(self) -> usize {
        self.target as usize >> 2
    }

    #[inline]
    pub(super) fn reach(self) -> Reach {
        match self.target & 3 {
            0 => Reach::Offs16,
            1 => Reach::Offs21,
            2 => Reach::Offs26,
            _ => Reach::Si20,
        }
    }
}

/// The offset fields, under the manual's names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reach {
    Offs16,
    Offs21,
    Offs26,
    Si20,
}

// `Reach::named` and `Reach::bits`.
include!(concat!(env!("OUT_DIR"), "/reach.rs"));

impl Reach {
    pub(super) fn of(opcode: Opcode) -> Option<Self> {
        Self::named(opcode.fields().last().filter(|field| field.is_pc_relative())?.name())
    }

    /// Whether the instruction is a conditional branch, which can hop over a `b` to reach further.
    pub(super) fn can_widen(self) -> bool {
        matches!(self, Self::Offs16 | Self::Offs21)
    }
}

/// The conditional branch with the opposite condition.
pub(crate) fn opposite(opcode: Opcode) -> Option<Opcode> {
    const PAIRS: [(Opcode, Opcode); 5] = [
        (Opcode::BEQ, Opcode::BNE),
        (Opcode::BLT, Opcode::BGE),
        (Opcode::BLTU, Opcode::BGEU),
        (Opcode::BEQZ, Opcode::BNEZ),
        (Opcode::BCEQZ, Opcode::BCNEZ),
    ];
    for (a, b) in PAIRS {
        if opcode == a {
            return Some(b);
        }
        if opcode == b {
            return Some(a);
        }
    }
    None
}

/// The two words that do what the conditional branch `word` does, over a distance in words that is
/// measured from the second.
pub(crate) fn widened(word: u32, words: i64) -> Option<[u32; 2]> {
    let branch = Inst::decode(word)?;
    // The opposite branch keeps the registers, and its offset of 8 takes it past the `b`.
    let mut operands = [Operand::Imm(8); 3];
    let count = branch.operands().len();
    for (slot, register) in operands.iter_mut().zip(branch.operands().take(count - 1)) {
        *slot = register;
    }
    let hop = Inst::new(opposite(branch.opcode())?, &operands[..count]).ok()?;
    let jump = Inst::new(Opcode::B, &[Operand::Imm(words * 4)]).ok()?;
    Some([hop.word(), jump.word()])
}
