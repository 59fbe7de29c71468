//! Other names that GNU syntax has for single instructions.

use super::Inst;
use crate::isa::{Field, Opcode, Operand, RegClass};
use OperandSource::{Fixed, Given, Numbered};

pub(crate) struct Alias {
    pub(crate) mnemonic: &'static str,
    pub(crate) opcode: Opcode,
    /// Where each of the opcode's operands comes from.
    pub(crate) sources: &'static [OperandSource],
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OperandSource {
    /// This operand of the alias.
    Given(usize),
    /// The register whose number is the alias's only operand.
    Numbered,
    /// This register number or immediate.
    Fixed(u8),
}

const fn alias(mnemonic: &'static str, opcode: Opcode, sources: &'static [OperandSource]) -> Alias {
    Alias { mnemonic, opcode, sources }
}

pub(crate) const UD: Alias = alias("ud", Opcode::AMSWAP_W, &[Numbered, Fixed(1), Numbered]);

/// The aliases that disassemblers print. The first match wins.
pub(crate) static PRINTED: [Alias; 12] = [
    alias("nop", Opcode::ANDI, &[Fixed(0), Fixed(0), Fixed(0)]),
    alias("move", Opcode::OR, &[Given(0), Given(1), Fixed(0)]),
    alias("ret", Opcode::JIRL, &[Fixed(0), Fixed(1), Fixed(0)]),
    alias("jr", Opcode::JIRL, &[Fixed(0), Given(0), Fixed(0)]),
    alias("bltz", Opcode::BLT, &[Given(0), Fixed(0), Given(1)]),
    alias("bgtz", Opcode::BLT, &[Fixed(0), Given(0), Given(1)]),
    alias("blez", Opcode::BGE, &[Fixed(0), Given(0), Given(1)]),
    alias("bgez", Opcode::BGE, &[Given(0), Fixed(0), Given(1)]),
    alias("rdcntid.w", Opcode::RDTIMEL_W, &[Fixed(0), Given(0)]),
    alias("rdcntvl.w", Opcode::RDTIMEL_W, &[Given(0), Fixed(0)]),
    alias("rdcntvh.w", Opcode::RDTIMEH_W, &[Given(0), Fixed(0)]),
    UD,
];

/// The aliases that assemblers only read.
pub(crate) static UNPRINTED: [Alias; 12] = [
    alias("bgt", Opcode::BLT, &[Given(1), Given(0), Given(2)]),
    alias("bgtu", Opcode::BLTU, &[Given(1), Given(0), Given(2)]),
    alias("ble", Opcode::BGE, &[Given(1), Given(0), Given(2)]),
    alias("bleu", Opcode::BGEU, &[Given(1), Given(0), Given(2)]),
    alias("fcmp.sgt.s", Opcode::FCMP_SLT_S, &[Given(0), Given(2), Given(1)]),
    alias("fcmp.sgt.d", Opcode::FCMP_SLT_D, &[Given(0), Given(2), Given(1)]),
    alias("fcmp.sge.s", Opcode::FCMP_SLE_S, &[Given(0), Given(2), Given(1)]),
    alias("fcmp.sge.d", Opcode::FCMP_SLE_D, &[Given(0), Given(2), Given(1)]),
    alias("fcmp.cugt.s", Opcode::FCMP_CULT_S, &[Given(0), Given(2), Given(1)]),
    alias("fcmp.cugt.d", Opcode::FCMP_CULT_D, &[Given(0), Given(2), Given(1)]),
    alias("fcmp.cuge.s", Opcode::FCMP_CULE_S, &[Given(0), Given(2), Given(1)]),
    alias("fcmp.cuge.d", Opcode::FCMP_CULE_D, &[Given(0), Given(2), Given(1)]),
];

pub(super) fn printed_for(inst: Inst) -> Option<&'static Alias> {
    PRINTED.iter().find(|alias| alias.matches(inst))
}

impl Alias {
    pub(crate) fn matches(&self, inst: Inst) -> bool {
        inst.opcode() == self.opcode
            && self.sources.iter().enumerate().all(|(index, &source)| match source {
                Fixed(value) => inst.value(index) == value.into(),
                Numbered => inst.value(index) == inst.value(0),
                Given(_) => true,
            })
    }

    pub(crate) fn operand_count(&self) -> usize {
        let given = self.sources.iter().filter(|source| matches!(source, Given(_))).count();
        given + usize::from(self.sources.contains(&Numbered))
    }

    /// The field that holds operand `n` of the alias, and its class unless it is written as a number.
    pub(crate) fn field(&self, n: usize) -> (&'static Field, Option<RegClass>) {
        let fields = self.opcode.fields();
        match self.sources.iter().position(|&source| source == Given(n)) {
            Some(index) => (&fields[index], fields[index].class()),
            None => (&fields[0], None),
        }
    }

    /// Operand `n` of the alias, in an instruction that it matches.
    pub(super) fn operand(&self, inst: Inst, n: usize) -> Operand {
        match self.field(n) {
            (field, Some(_)) => field.decode(inst.word()),
            (field, None) => Operand::Imm(field.value(inst.word())),
        }
    }
}
