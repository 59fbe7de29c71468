//! Sorts words by how closely they need looking at, so that most are never decoded.

use alloc::vec;
use alloc::vec::Vec;

use super::code::{Code, Flow, PlacedInst};
use crate::elf::read::Place;
use crate::isa::{Cpu, Feature, MemoryKind};

/// Most opcodes leave this many low bits, or more, to their operands.
const OPERAND_BITS: u32 = 15;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// Control goes on to the next word, and no rule is about this one.
    Plain,
    /// Control may go elsewhere, but no rule is about this word.
    Transfer,
    /// It is atomic, needs a feature, or is no instruction.
    Notable,
}

/// Remembers the role of each opcode that the high bits alone identify.
pub(super) struct Roles {
    known: Vec<Option<Role>>,
    /// The CPU's instruction set, with no other feature.
    base: Cpu,
}

impl Roles {
    pub(super) fn new() -> Self {
        Self { known: vec![None; 1 << (32 - OPERAND_BITS)], base: base_of(Cpu::GENERIC) }
    }

    /// The members of an archive need not all be for one instruction set.
    pub(super) fn choose(&mut self, cpu: Cpu) {
        if self.base != base_of(cpu) {
            self.base = base_of(cpu);
            self.known.fill(None);
        }
    }

    #[inline]
    pub(super) fn of(&mut self, word: u32, code: &Code<'_>, place: Place) -> Role {
        let known = &mut self.known[(word >> OPERAND_BITS) as usize];
        known.unwrap_or_else(|| learn(known, code, place, self.base))
    }
}

fn base_of(cpu: Cpu) -> Cpu {
    Feature::all_in(!Feature::OF_ISA).fold(cpu, Cpu::without)
}

#[cold]
fn learn(known: &mut Option<Role>, code: &Code<'_>, place: Place, base: Cpu) -> Role {
    let Some(site) = code.at(place) else { return Role::Notable };
    let role = role(code, site, base);
    *known = (site.inst.opcode().operand_bits() >= OPERAND_BITS).then_some(role);
    role
}

fn role(code: &Code<'_>, site: PlacedInst, base: Cpu) -> Role {
    let is_ordinary = site.kind().is_none_or(MemoryKind::is_plain);
    match code.flow(site) {
        _ if !is_ordinary || site.inst.opcode().require(base).is_err() => Role::Notable,
        Flow::Next => Role::Plain,
        _ => Role::Transfer,
    }
}
