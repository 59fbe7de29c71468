//! Instructions: an opcode with operands.

pub(crate) mod alias;

use core::fmt;

use super::{
    Barrier, EncodeError, Gpr, MemoryKind, Opcode, Operand, Reg, RegClass, Rule, Transfer, Vr,
    decode,
};
use alias::UD;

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
        if operands.len() != opcode.fields().len() {
            return Err(EncodeError::operand_count(opcode, operands.len()));
        }
        Self::with_operands(opcode, |index, _| operands[index])
    }

    /// As [`new`](Self::new), with `operand_for` giving the operand of each field, by its index.
    #[inline(always)]
    pub(crate) fn with_operands(
        opcode: Opcode,
        operand_for: impl Fn(usize, &super::Field) -> Operand,
    ) -> Result<Self, EncodeError> {
        let mut bits = 0;
        for (index, field) in opcode.fields().iter().enumerate() {
            let operand = operand_for(index, field);
            let refusal = |kind| EncodeError::operand(kind, opcode, index, operand);
            bits |= field.encode(operand).map_err(refusal)?;
        }
        Self::from_fields(opcode, bits)
    }

    /// An instruction from what its fields have encoded, unless that breaks the opcode's rule.
    #[inline(always)]
    pub(crate) fn from_fields(opcode: Opcode, bits: u32) -> Result<Self, EncodeError> {
        let inst = Self { word: opcode.row().bits | bits, opcode };
        if opcode.rule().is_some() {
            inst.validate()?;
        }
        Ok(inst)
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
        let rd = self.rd();
        rd != Gpr::ZERO && (rd == self.rk() || rd == self.rj()) && !UD.matches(self)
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
        // Every such field counts words, though assembly writes only those of branches in bytes.
        Some((field.value(self.word) >> field.shift) * 4)
    }

    /// If this is a `pcaddu18i` that makes the base of `jirl`: how far from here the two jump.
    pub(crate) fn far_jump_offset(self, jirl: Self) -> Option<i64> {
        let is_pair = self.opcode == Opcode::PCADDU18I
            && jirl.opcode == Opcode::JIRL
            && self.value(0) == jirl.value(1)
            && self.value(0) != 0;
        is_pair.then(|| (self.value(1) << 18) + jirl.value(2))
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

    /// The last operand, which must be an immediate.
    #[inline]
    pub(crate) fn immediate(self) -> i64 {
        self.value(self.opcode.fields().len() - 1)
    }

    /// The mnemonic and the operands to print, under an alias where that is customary.
    pub(crate) fn spelling(self, use_alias: bool) -> (&'static str, impl Iterator<Item = Operand>) {
        let alias = if use_alias { alias::printed_for(self) } else { None };
        let mnemonic = alias.map_or(self.opcode.mnemonic(), |alias| alias.mnemonic);
        let count = alias.map_or(self.opcode.fields().len(), |alias| alias.operand_count());
        let operand = move |index| match alias {
            Some(alias) => alias.operand(self, index),
            None => self.operand(index),
        };
        (mnemonic, (0..count).map(operand))
    }
}

/// Registers by the manual's names for their fields, wherever those come among the operands. Each
/// means something only if the opcode has that field. A [`Vr`] also stands for the `Fpr` within it.
impl Inst {
    #[inline(always)]
    fn register_number(self, index: usize) -> u8 {
        // In every class of 32 registers these fields are where `add.d` has them. Naming that one row
        // lets the compiler fold the lookup.
        (self.word >> Opcode::ADD_D.fields()[index].lsb() & 31) as u8
    }

    #[inline(always)]
    pub(crate) fn rd(self) -> Gpr {
        Gpr(self.register_number(0))
    }

    #[inline(always)]
    pub(crate) fn rj(self) -> Gpr {
        Gpr(self.register_number(1))
    }

    #[inline(always)]
    pub(crate) fn rk(self) -> Gpr {
        Gpr(self.register_number(2))
    }

    #[inline(always)]
    pub(crate) fn vd(self) -> Vr {
        Vr(self.register_number(0))
    }

    #[inline(always)]
    pub(crate) fn vj(self) -> Vr {
        Vr(self.register_number(1))
    }

    #[inline(always)]
    pub(crate) fn vk(self) -> Vr {
        Vr(self.register_number(2))
    }
}

/// What the operands add to the opcode's control flow.
impl Inst {
    /// Whether it is `break`, or the deliberate trap `ud`.
    #[inline]
    pub(crate) fn is_trap(self) -> bool {
        self.opcode.transfer() == Some(Transfer::Trap)
            || self.opcode == UD.opcode && UD.matches(self)
    }

    /// The register in which a call leaves the way back, if it is a call.
    #[inline]
    pub(crate) fn link(self) -> Option<Gpr> {
        match self.opcode.transfer() {
            Some(Transfer::Call) => Some(Gpr::RA),
            Some(Transfer::Indirect) if self.opcode == Opcode::JIRL && self.rd() != Gpr::ZERO => {
                Some(self.rd())
            }
            _ => None,
        }
    }

    /// The two sides of a conditional branch, unless it is none or tests a condition flag.
    #[inline]
    pub(crate) fn compared(self) -> Option<[Gpr; 2]> {
        if self.opcode.transfer() != Some(Transfer::Branch) {
            return None;
        }
        match self.opcode.fields() {
            [_, _, _label] => Some([self.rj(), self.rd()]),
            [only, _label] if only.class() == Some(RegClass::Gpr) => Some([self.rj(), Gpr::ZERO]),
            _ => None,
        }
    }
}

/// The barriers that an instruction is, or brings with it.
impl Inst {
    /// The `_db` form of a plain AM* instruction. `None` for any other, and for one whose operands the
    /// manual forbids, such as the trap `ud`.
    #[cfg(any(feature = "check", feature = "syntax"))]
    pub(crate) fn with_barrier(self) -> Option<Self> {
        let kind = |opcode: Opcode| opcode.memory().map(|effect| effect.kind());
        if kind(self.opcode) != Some(MemoryKind::Rmw) || self.is_trap() || self.validate().is_err()
        {
            return None;
        }
        let meaning = |opcode: Opcode| (opcode.operation(), opcode.source_type());
        let twin = Opcode::all().find(|&it| {
            kind(it) == Some(MemoryKind::RmwDb) && meaning(it) == meaning(self.opcode)
        })?;
        Self::new(twin, &[self.operand(0), self.operand(1), self.operand(2)]).ok()
    }

    /// The barrier of a `dbar` whose hint has a known meaning.
    #[inline]
    pub(crate) fn hint(self) -> Option<Barrier> {
        if self.opcode == Opcode::DBAR { Barrier::from_hint(self.value(0)) } else { None }
    }

    /// The barrier that comes before its own access, or that is all it does.
    #[inline]
    pub(crate) fn leading_barrier(self) -> Option<Barrier> {
        match self.opcode.memory()?.kind() {
            MemoryKind::LoadLinked | MemoryKind::RmwDb => Some(Barrier::FULL),
            // A hint that a core does not implement acts as 0.
            MemoryKind::DataBarrier => Some(self.hint().unwrap_or(Barrier::COMPLETION)),
            _ => None,
        }
    }

    /// The barrier that comes after its own access.
    #[inline]
    pub(crate) fn trailing_barrier(self) -> Option<Barrier> {
        match self.opcode.memory()?.kind() {
            MemoryKind::StoreConditional | MemoryKind::RmwDb => Some(Barrier::FULL),
            _ => None,
        }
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
