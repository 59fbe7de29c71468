//! Instructions that refer to labels, and how their offsets are filled in.

use crate::isa::{Inst, Opcode, Operand};

/// An instruction whose offset field is still zero.
#[derive(Clone, Copy, Debug)]
pub(super) struct Branch {
    /// The number of its word.
    pub(super) at: u32,
    pub(super) label: u32,
    pub(super) reach: Reach,
}

/// The offset fields, under the manual's names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reach {
    Offs16,
    Offs21,
    Offs26,
    Si20,
}

impl Reach {
    pub(super) fn of(opcode: Opcode) -> Option<Self> {
        let name = opcode.fields().last().filter(|field| field.is_pc_relative())?.name();
        [Self::Offs16, Self::Offs21, Self::Offs26, Self::Si20]
            .into_iter()
            .find(|reach| reach.example().fields().last().is_some_and(|field| field.name() == name))
    }

    /// An opcode whose last operand is this field.
    #[inline(always)]
    const fn example(self) -> Opcode {
        match self {
            Self::Offs16 => Opcode::BEQ,
            Self::Offs21 => Opcode::BEQZ,
            Self::Offs26 => Opcode::B,
            Self::Si20 => Opcode::PCADDI,
        }
    }

    /// The field's bits for a distance in words, if it reaches that far.
    #[inline]
    pub(super) fn bits(self, words: i64) -> Option<u32> {
        // An arm for each, so that the table's layout folds into constants.
        match self {
            Self::Offs16 => offset_bits(Self::Offs16.example(), words),
            Self::Offs21 => offset_bits(Self::Offs21.example(), words),
            Self::Offs26 => offset_bits(Self::Offs26.example(), words),
            Self::Si20 => offset_bits(Self::Si20.example(), words),
        }
    }

    /// Whether the instruction is a conditional branch, which can hop over a `b` to reach further.
    pub(super) fn can_widen(self) -> bool {
        matches!(self, Self::Offs16 | Self::Offs21)
    }
}

#[inline(always)]
fn offset_bits(opcode: Opcode, words: i64) -> Option<u32> {
    let field = opcode.fields().last()?;
    field.encode(Operand::Imm(words * field.step())).ok()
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
    PAIRS
        .into_iter()
        .flat_map(|(a, b)| [(a, b), (b, a)])
        .find(|&(from, _)| from == opcode)
        .map(|(_, to)| to)
}

/// The two words that do what the conditional branch `word` does, over a distance in words that is
/// measured from the second.
pub(super) fn widened(word: u32, words: i64) -> Option<[u32; 2]> {
    let branch = Inst::decode(word)?;
    let mut operands = [Operand::Imm(8); 3];
    let count = branch.operands().len();
    operands.iter_mut().zip(branch.operands().take(count - 1)).for_each(|(slot, reg)| *slot = reg);
    let hop = Inst::new(opposite(branch.opcode())?, &operands[..count]).ok()?;
    let jump = Inst::new(Opcode::B, &[Operand::Imm(words * 4)]).ok()?;
    Some([hop.word(), jump.word()])
}
