//! An object's words as instructions, and where control goes from each.

mod addresses;
mod tables;

pub(super) use addresses::Addresses;
use object::elf;

use crate::elf::read::{Object, Place, Relocation};
use crate::isa::{Gpr, Implicit, Inst, MemoryKind, Opcode, Transfer};

/// Where control goes. A target is `None` if it is not known to be in this file's code.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flow {
    Next,
    Branch(Option<Place>),
    Jump(Option<Place>),
    /// A call or a system call, which may not return.
    Call(Option<Place>),
    /// A jump through a table whose entries are known. [`Code::cases`] has them.
    Switch,
    /// Any other jump through a register, to a case of a `switch` or to another function.
    Indirect,
    Return,
    Trap,
}

/// An instruction in its place.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct PlacedInst {
    pub(super) place: Place,
    pub(super) inst: Inst,
}

impl PlacedInst {
    pub(super) fn kind(self) -> Option<MemoryKind> {
        self.inst.opcode().memory().map(|effect| effect.kind())
    }

    /// How many bytes it loads or stores.
    pub(super) fn bytes(self) -> usize {
        self.inst.opcode().memory().map_or(0, |effect| effect.bytes())
    }

    pub(super) fn is_ll(self) -> bool {
        self.kind().is_some_and(MemoryKind::is_ll)
    }

    pub(super) fn is_sc(self) -> bool {
        self.kind().is_some_and(MemoryKind::is_sc)
    }

    /// Whether it does more with its operands than compute a result.
    pub(super) fn has_effects(self) -> bool {
        self.kind().is_some() || self.inst.opcode().implicit_write() == Some(Implicit::Csr)
    }

    /// Whether it keeps a later load of the same granule behind an earlier one.
    pub(super) fn orders_loads(self) -> bool {
        self.inst
            .leading_barrier()
            .is_some_and(|barrier| barrier.orders().has_loads_of_one_address())
    }
}

impl Place {
    pub(super) fn next(self) -> Self {
        self.plus(4)
    }

    pub(super) fn plus(self, bytes: i64) -> Self {
        Self { offset: self.offset.wrapping_add_signed(bytes), ..self }
    }
}

pub(super) struct Code<'a> {
    pub(super) object: &'a Object<'a>,
}

impl<'a> Code<'a> {
    pub(super) fn new(object: &'a Object<'a>) -> Self {
        Self { object }
    }

    #[inline]
    fn word(&self, place: Place) -> Option<u32> {
        let code = self.object.sections[place.section].code;
        let bytes = code.get(usize::try_from(place.offset).ok()?..)?.first_chunk()?;
        place.offset.is_multiple_of(4).then_some(u32::from_le_bytes(*bytes))
    }

    #[inline]
    pub(super) fn at(&self, place: Place) -> Option<PlacedInst> {
        Some(PlacedInst { place, inst: Inst::decode(self.word(place)?)? })
    }

    /// The address of a place, as a finding shows it.
    pub(super) fn address(&self, place: Place) -> u64 {
        if self.object.is_linked {
            self.object.sections[place.section].address.wrapping_add(place.offset)
        } else {
            place.offset
        }
    }

    pub(super) fn file_offset(&self, place: Place) -> u64 {
        let section = self.object.sections[place.section].code;
        (section.as_ptr().addr() - self.object.file.as_ptr().addr()) as u64 + place.offset
    }

    #[inline]
    pub(super) fn flow(&self, site: PlacedInst) -> Flow {
        let inst = site.inst;
        match inst.opcode().transfer() {
            _ if inst.is_trap() => Flow::Trap,
            None => Flow::Next,
            Some(Transfer::Branch) if is_always_taken(inst) => Flow::Jump(self.branch_target(site)),
            Some(Transfer::Branch) => Flow::Branch(self.branch_target(site)),
            Some(Transfer::Jump) => Flow::Jump(self.branch_target(site)),
            Some(Transfer::Call) => Flow::Call(self.branch_target(site)),
            Some(Transfer::Indirect) if inst.opcode() == Opcode::JIRL => self.flow_of_jirl(site),
            Some(Transfer::Indirect) => Flow::Indirect,
            Some(Transfer::SystemCall) => Flow::Call(None),
            Some(Transfer::ExceptionReturn) => Flow::Return,
            Some(Transfer::Trap) => Flow::Trap,
        }
    }

    /// With `pcaddu18i` before it, a `jirl` has a known target.
    fn flow_of_jirl(&self, site: PlacedInst) -> Flow {
        let before = site.place.plus(-4);
        let distance = self.at(before).and_then(|high| high.inst.far_jump_offset(site.inst));
        let target = distance.and_then(|distance| self.target(before, distance));
        match distance {
            _ if site.inst.link().is_some() => Flow::Call(target),
            Some(_) => Flow::Jump(target),
            None if site.inst.rj() == Gpr::RA => Flow::Return,
            None if self.cases(site).is_some() => Flow::Switch,
            None => Flow::Indirect,
        }
    }

    fn branch_target(&self, site: PlacedInst) -> Option<Place> {
        self.target(site.place, site.inst.target_offset()?)
    }

    fn target(&self, from: Place, distance: i64) -> Option<Place> {
        let target = match self.relocation(from) {
            Some(to) if to.is_direct() => to.definition?.plus(to.addend),
            Some(_) => return None,
            None if self.object.is_linked && self.word(from.plus(distance)).is_none() => {
                self.object.place_of(self.address(from).wrapping_add_signed(distance))?
            }
            None => from.plus(distance),
        };
        self.word(target).is_some().then_some(target)
    }

    /// What the linker has yet to put into an instruction.
    pub(super) fn relocation(&self, place: Place) -> Option<&Relocation<'a>> {
        const MARKS: [elf::RelocationType; 5] = [
            elf::R_LARCH_NONE,
            elf::R_LARCH_MARK_LA,
            elf::R_LARCH_MARK_PCREL,
            elf::R_LARCH_RELAX,
            elf::R_LARCH_ALIGN,
        ];
        if self.object.is_linked {
            return None;
        }
        let all = &self.object.sections[place.section].relocations;
        let from_here = &all[all.partition_point(|relocation| relocation.offset < place.offset)..];
        let candidates = from_here.iter().take(MARKS.len() + 1);
        candidates
            .take_while(|relocation| relocation.offset == place.offset)
            .find(|relocation| !MARKS.contains(&elf::RelocationType(relocation.kind)))
    }
}

/// Go writes some unconditional jumps as `beq $zero, $zero`.
fn is_always_taken(branch: Inst) -> bool {
    branch.compared().is_some_and(|[a, b]| a == b)
        && branch.opcode().condition().is_some_and(|condition| condition.equal)
}
