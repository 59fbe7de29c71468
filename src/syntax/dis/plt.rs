//! Finds the stubs of the procedure linkage table, which have no symbols of their own.
//!
//! A stub jumps through a slot of the GOT, and the slot's dynamic relocation says to what. Following
//! the code works whatever order a linker puts stubs and relocations in.

use byteorder::{ByteOrder, LittleEndian};

use crate::elf::read::{Object, Place, Relocation};
use crate::isa::{Inst, Opcode};

const STUB_SIZE: usize = 16;

/// Each stub, with the relocation of its slot.
pub(super) fn stubs<'o, 'a>(
    object: &'o Object<'a>,
) -> impl Iterator<Item = (Place, &'o Relocation<'a>)> {
    let sections = object.sections.iter().enumerate();
    let tables = sections.filter(|(_, section)| matches!(section.name, b".plt" | b".iplt"));
    tables.flat_map(move |(section, table)| {
        let stubs = table.code.chunks_exact(STUB_SIZE).zip((0..).step_by(STUB_SIZE));
        stubs.filter_map(move |(stub, offset)| {
            let slot = table.address.wrapping_add(offset).wrapping_add_signed(slot_distance(stub)?);
            let relocations = &object.dynamic_relocations;
            let index = relocations.binary_search_by_key(&slot, |relocation| relocation.offset);
            Some((Place { section, offset }, &relocations[index.ok()?]))
        })
    })
}

/// How far from the stub its slot is: what its `pcaddu12i` and its `ld.d` add up to.
fn slot_distance(stub: &[u8]) -> Option<i64> {
    let high = Inst::decode(LittleEndian::read_u32(stub))?;
    let low = Inst::decode(LittleEndian::read_u32(&stub[4..]))?;
    (high.opcode() == Opcode::PCADDU12I && low.opcode() == Opcode::LD_D)
        .then(|| (high.value(1) << 12) + low.value(2))
}
