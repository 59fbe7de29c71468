//! Short sequences after the code, through which it reaches outside the module at any distance.
//!
//! A call goes to a stub that jumps on. A `pcalau12i` becomes a branch to a stub that sets its
//! register and branches back, so whatever uses that register works unchanged.

use alloc::collections::{BTreeMap, BTreeSet};

use super::memory::Memory;
use super::patch::{self, Patch, Target};
use crate::emit::Assembler;
use crate::isa::{Cpu, Gpr, Inst, Opcode};
use crate::module::{Module, Place, RelocKind, Relocation, SymbolId};

/// A constant in up to four instructions, and a jump.
const STUB_SIZE: u64 = 5 * 4;

/// No call can expect it to survive, since the PLT entries of GNU ld and LLD overwrite it too.
const SCRATCH: Gpr = Gpr::T3;

/// The most bytes that the stubs for `relocations` can take.
pub(super) fn room<'a>(module: &Module, relocations: impl Iterator<Item = &'a Relocation>) -> u64 {
    let mut callees = BTreeSet::new();
    let mut detours = 0;
    for relocation in relocations.filter(|relocation| is_outside(module, relocation.symbol)) {
        match relocation.kind {
            RelocKind::B26 | RelocKind::CALL36 => {
                callees.insert((relocation.symbol, relocation.addend));
            }
            RelocKind::PCALA_HI20 => detours += 1,
            _ => {}
        }
    }
    (callees.len() as u64 + detours) * STUB_SIZE
}

/// Whether the symbol's distance is beyond the layout's control. Only such a one gets stubs.
pub(super) fn is_outside(module: &Module, symbol: SymbolId) -> bool {
    let Ok(symbol) = module.checked_symbol(symbol) else { return true };
    match symbol.place {
        Place::Section { .. } | Place::Common { .. } => false,
        // A JIT's jump to a bare address may carry a live value in the register that a stub overwrites.
        Place::Absolute(_) => !symbol.is_bare_address(),
        Place::Undefined => true,
    }
}

pub(super) struct Stubs {
    /// The address of the next stub.
    next: u64,
    /// The stub that jumps to each address.
    jumps: BTreeMap<u64, u64>,
}

impl Stubs {
    pub(super) fn at(start: u64) -> Self {
        Self { next: start, jumps: BTreeMap::new() }
    }

    /// Makes `patch` reach the symbol at `address` through a stub, if one can help.
    pub(super) fn reach(
        &mut self,
        patch: Patch,
        address: u64,
        memory: &mut impl Memory,
    ) -> Option<()> {
        let address = address.wrapping_add_signed(patch.addend);
        match patch.kind {
            RelocKind::B26 | RelocKind::CALL36 => {
                let stub = self.jump_to(address, memory)?;
                Patch { addend: 0, ..patch }.apply(Target::at(stub), memory)
            }
            RelocKind::PCALA_HI20 => self.detour(patch.place, patch::page_for(address), memory),
            _ => None,
        }
    }

    fn jump_to(&mut self, address: u64, memory: &mut impl Memory) -> Option<u64> {
        if let Some(&stub) = self.jumps.get(&address) {
            return Some(stub);
        }
        let stub = self.next;
        self.append(memory, |asm| {
            asm.li(SCRATCH, address as i64);
            asm.jr(SCRATCH);
        })?;
        self.jumps.insert(address, stub);
        Some(stub)
    }

    /// Makes the `pcalau12i` at `place` yield `page`.
    fn detour(&mut self, place: u64, page: u64, memory: &mut impl Memory) -> Option<()> {
        let inst = patch::instruction_at(place, memory)?;
        if inst.opcode() != Opcode::PCALAU12I {
            return None;
        }
        let rd = Gpr::new(inst.value(0) as u8)?;
        branch(place, self.next, memory)?;
        self.append(memory, |asm| asm.li(rd, page as i64))?;
        branch(self.next, place + 4, memory)?;
        self.next += 4;
        Some(())
    }

    fn append(
        &mut self,
        memory: &mut impl Memory,
        emit: impl FnOnce(&mut Assembler),
    ) -> Option<()> {
        let mut asm = Assembler::new(Cpu::GENERIC);
        emit(&mut asm);
        let bytes = asm.finish().ok()?.to_bytes();
        memory.set(self.next, &bytes)?;
        self.next += bytes.len() as u64;
        Some(())
    }
}

fn branch(from: u64, to: u64, memory: &mut impl Memory) -> Option<()> {
    let inst = Inst::new(Opcode::B, &[(to.wrapping_sub(from) as i64).into()]).ok()?;
    memory.set(from, &inst.word().to_le_bytes())
}
