//! The addresses that code computes, and the names of what it calls.
//!
//! A *position* is an address in a linked file. An object has none yet, so there it stands for a section and
//! an offset, or for the name of an undefined symbol.

use alloc::vec::Vec;

use object::elf;

use super::{Code, Flow, PlacedInst};
use crate::elf::read::{Place, Relocation};
use crate::isa::{Gpr, Opcode, RegClass};
use crate::semantics::{self, partial};

/// The size of an entry of the PLT.
const STUB: usize = 16;

impl<'a> Code<'a> {
    pub(in crate::check::audit) fn position(&self, place: Place) -> u64 {
        if self.object.is_linked {
            self.address(place)
        } else {
            ((place.section as u64) << 32).wrapping_add(place.offset)
        }
    }

    pub(in crate::check::audit) fn place_at(&self, position: u64) -> Option<Place> {
        if self.object.is_linked {
            return self.object.place_of(position);
        }
        let place = Place { section: (position >> 32) as usize, offset: position & 0xffff_ffff };
        (place.section < self.object.sections.len()).then_some(place)
    }

    /// The position of a relocation's symbol, plus its addend.
    pub(in crate::check::audit) fn position_of(&self, relocation: &Relocation<'_>) -> u64 {
        // The offset of its name in the file tells an undefined symbol from the others. The top bit tells it
        // from a defined one, and the low 24 bits leave room for the addend.
        let undefined = || {
            let file_start = self.object.file.as_ptr().addr();
            let name_offset = relocation.symbol.as_ptr().addr().wrapping_sub(file_start);
            1 << 63 | (name_offset as u64) << 24
        };
        relocation
            .definition
            .map_or_else(undefined, |place| self.position(place))
            .wrapping_add_signed(relocation.addend)
    }

    /// What an instruction that adds to `pc` gives. In an object that is the whole position, and the
    /// instruction that adds the low bits adds nothing.
    pub(in crate::check::audit) fn relative_address(&self, site: PlacedInst) -> Option<u64> {
        let (kept, shift) = match site.inst.opcode() {
            Opcode::PCALAU12I => (!0xfff, 12),
            Opcode::PCADDU12I => (u64::MAX, 12),
            Opcode::PCADDI => (u64::MAX, 2),
            _ => return None,
        };
        match self.relocation(site.place) {
            Some(relocation) => Some(self.position_of(relocation)),
            None => Some(
                (self.position(site.place) & kept)
                    .wrapping_add_signed(site.inst.immediate() << shift),
            ),
        }
    }

    /// What the dynamic linker fills in at an address.
    pub(in crate::check::audit) fn dynamic_relocation(
        &self,
        address: u64,
    ) -> Option<&'a Relocation<'a>> {
        let all = &self.object.dynamic_relocations;
        all.get(all.partition_point(|it| it.offset < address)).filter(|it| it.offset == address)
    }

    /// Where calls of the functions with such names go in a linked file, and each one's name. In order.
    pub(in crate::check::audit) fn entries_of(
        &self,
        is_wanted: impl Fn(&[u8]) -> bool,
    ) -> Vec<(Place, &'a [u8])> {
        let object = self.object;
        let defined =
            object.symbols.iter().filter(|symbol| symbol.is_function && is_wanted(symbol.name));
        let mut entries = Vec::from_iter(defined.map(|symbol| (symbol.place, symbol.name)));
        if object.dynamic_relocations.iter().any(|relocation| is_wanted(relocation.symbol)) {
            for (section, header) in
                object.sections.iter().enumerate().filter(|(_, it)| it.name == b".plt")
            {
                let stubs = (0..header.code.len() as u64)
                    .step_by(STUB)
                    .map(|offset| Place { section, offset });
                entries.extend(stubs.filter_map(|stub| {
                    Some((stub, self.name_of_stub(stub).filter(|name| is_wanted(name))?))
                }));
            }
        }
        entries.sort_unstable();
        entries
    }

    fn name_of_stub(&self, stub: Place) -> Option<&'a [u8]> {
        let page = self.relative_address(self.at(stub)?)?;
        let slot = semantics::address(self.at(stub.next())?.inst, |_| page)?;
        Some(self.dynamic_relocation(slot)?.symbol)
    }

    /// The name of what a call or a jump goes to, if a relocation or `entries` has that.
    pub(in crate::check::audit) fn callee(
        &self,
        site: PlacedInst,
        entries: &[(Place, &'a [u8])],
    ) -> Option<&'a [u8]> {
        let (Flow::Call(target) | Flow::Jump(target)) = self.flow(site) else { return None };
        let Some(target) = target else {
            // The relocation of a far call is on the instruction before its `jirl`.
            let first =
                if site.inst.opcode() == Opcode::JIRL { site.place.plus(-4) } else { site.place };
            return self.relocation(first).map(|relocation| relocation.symbol);
        };
        let index = entries.binary_search_by_key(&target, |&(place, _)| place).ok()?;
        Some(entries[index].1)
    }
}

/// The positions and the constants that registers hold, along a straight run of instructions.
#[derive(Clone, Default)]
pub(in crate::check::audit) struct Addresses([Option<u64>; 32]);

impl Addresses {
    pub(in crate::check::audit) fn of(&self, register: Gpr) -> Option<u64> {
        if register == Gpr::ZERO { Some(0) } else { self.0[usize::from(register.number())] }
    }

    /// What `site` would access.
    pub(in crate::check::audit) fn accessed(&self, site: PlacedInst) -> Option<u64> {
        semantics::address(site.inst, |register| self.of(register))?
    }

    /// Returns what it leaves in a general register, if that is known.
    pub(in crate::check::audit) fn execute(
        &mut self,
        code: &Code<'_>,
        site: PlacedInst,
    ) -> Option<u64> {
        let result = code
            .relative_address(site)
            .or_else(|| self.through_got(code, site))
            .or_else(|| partial::result(site.inst, |register| self.of(register)));
        for register in site.inst.written().filter(|register| register.class() == RegClass::Gpr) {
            self.0[usize::from(register.number())] = result;
        }
        result
    }

    fn through_got(&self, code: &Code<'_>, site: PlacedInst) -> Option<u64> {
        if site.inst.opcode() != Opcode::LD_D {
            return None;
        }
        let slot = self.accessed(site)?;
        if !code.object.is_linked {
            return (code.relocation(site.place)?.kind == elf::R_LARCH_GOT_PC_LO12.0)
                .then_some(slot);
        }
        let relocation = code.dynamic_relocation(slot)?;
        Some(if relocation.symbol.is_empty() {
            relocation.addend.cast_unsigned()
        } else {
            code.position_of(relocation)
        })
    }
}
