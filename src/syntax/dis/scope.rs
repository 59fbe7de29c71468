//! The section that is being listed, and where its branches go.

use core::cell::Cell;

use byteorder::{ByteOrder, LittleEndian};

use super::labels::{Label, Labels};
use crate::elf::read::{Object, Place, Relocation, Section};
use crate::isa::{Inst, Opcode};
use crate::module::RelocKind;

pub(super) struct Scope<'s> {
    pub(super) object: &'s Object<'s>,
    pub(super) labels: &'s Labels<'s>,
    pub(super) index: usize,
    pub(super) section: &'s Section<'s>,
    /// Whether some of its addresses need more than eight digits.
    pub(super) is_wide: bool,
    /// The label of the code that is being listed, and the offset of the next one.
    current: Cell<Option<(&'s Label<'s>, u64)>>,
}

impl<'s> Scope<'s> {
    pub(super) fn new(object: &'s Object<'s>, labels: &'s Labels<'s>, index: usize) -> Self {
        let section = &object.sections[index];
        let is_wide = section.address.saturating_add(section.code.len() as u64) > 1 << 32;
        Self { object, labels, index, section, is_wide, current: Cell::new(None) }
    }

    /// Notes that the listing has come to a label, and that the next one is at `end`.
    pub(super) fn enter(&self, offset: u64, end: u64) {
        let label = self.labels.nearest(Place { section: self.index, offset });
        self.current.set(label.map(|label| (label, end)));
    }

    /// The label that names a place. Most branches stay within their function, which saves a search.
    #[inline]
    pub(super) fn nearest(&self, place: Place) -> Option<&'s Label<'s>> {
        let current = self.current.get().filter(|&(label, end)| {
            place.section == self.index && (label.offset..end).contains(&place.offset)
        });
        current.map(|(label, _)| label).or_else(|| self.labels.nearest(place))
    }

    #[inline]
    pub(super) fn address(&self, offset: u64) -> u64 {
        self.section.address.wrapping_add(offset)
    }

    /// Before linking, an address means something only within its own section.
    #[inline]
    pub(super) fn place_of(&self, address: u64) -> Option<Place> {
        let offset = address.wrapping_sub(self.section.address);
        if offset < self.section.code.len() as u64 {
            Some(Place { section: self.index, offset })
        } else {
            self.object.place_of(address)
        }
    }

    /// The address that a branch, a `pcaddi` or the `jirl` of a `call36` refers to.
    #[inline(always)]
    pub(super) fn target(&self, offset: u64, inst: Inst) -> Option<u64> {
        let (origin, distance) = match inst.opcode() {
            Opcode::JIRL => self.far_jump(offset, inst)?,
            _ => (offset, inst.target_offset()?),
        };
        if !self.object.is_linked
            && let Some(relocation) = self.relocation_at(origin)
        {
            return self.relocated_target(relocation);
        }
        Some(self.address(origin).wrapping_add_signed(distance))
    }

    fn relocation_at(&self, offset: u64) -> Option<&Relocation<'s>> {
        let all = &self.section.relocations;
        let from = &all[all.partition_point(|relocation| relocation.offset < offset)..];
        let mut here = from.iter().take_while(|relocation| relocation.offset == offset);
        here.find(|relocation| relocation.kind != RelocKind::NONE.number())
    }

    /// Until the linker applies a relocation, the instruction's own offset means nothing.
    fn relocated_target(&self, relocation: &Relocation<'_>) -> Option<u64> {
        let place = relocation.definition.filter(|place| place.section == self.index)?;
        relocation
            .is_direct()
            .then(|| self.address(place.offset).wrapping_add_signed(relocation.addend))
    }

    /// If a `pcaddu18i` just before a `jirl` makes its base: where that is, and how far they jump.
    fn far_jump(&self, offset: u64, jirl: Inst) -> Option<(u64, i64)> {
        let origin = offset.checked_sub(4)?;
        let high = Inst::decode(LittleEndian::read_u32(&self.section.code[origin as usize..]))?;
        Some((origin, high.far_jump_offset(jirl)?))
    }
}

/// Whether the instruction's line can depend on where it is.
#[inline]
pub(super) fn may_have_target(inst: Inst) -> bool {
    inst.opcode() == Opcode::JIRL || inst.target_offset().is_some()
}
