//! Jump tables, as compilers make them of a `switch`: a test of the index, a load, and a jump.

use alloc::vec::Vec;

use object::elf;

use super::{Addresses, Code, PlacedInst};
use crate::elf::read::Place;
use crate::isa::{Gpr, MemoryKind, Opcode, RegClass, Transfer};
use crate::semantics::partial::{self, Partial};
use crate::semantics::{self, Binary, Domain, Unary};

/// How many instructions before the jump are read.
const LEAD_IN: i64 = 24;
const MAX_CASES: u64 = 1024;

/// What a register has to do with a table. Each number is a position.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Known(u64),
    /// The table plus an index.
    Indexed(u64),
    /// An entry of 4 bytes, which counts from the table.
    Distance(u64),
    /// Where an entry leads, with the size of the entries.
    Target(u64, usize),
    Unknown,
}

impl Domain for Part {
    fn constant(value: u64) -> Self {
        Self::Known(value)
    }

    fn unary(&self, _: Unary) -> Self {
        Self::Unknown
    }

    fn binary(&self, operator: Binary, other: &Self) -> Self {
        match (operator, *self, *other) {
            (Binary::Add | Binary::Or, any, Self::Known(0)) => any,
            (Binary::Add, Self::Known(table), Self::Unknown)
            | (Binary::Add, Self::Unknown, Self::Known(table)) => Self::Indexed(table),
            (Binary::Add, Self::Distance(table), Self::Known(base))
            | (Binary::Add, Self::Known(base), Self::Distance(table))
                if table == base =>
            {
                Self::Target(table, 4)
            }
            _ => Self::Unknown,
        }
    }

    fn select(&self, _: &Self, _: &Self) -> Self {
        Self::Unknown
    }
}

impl Partial for Part {
    const UNKNOWN: Self = Self::Unknown;
}

impl Code<'_> {
    /// Where a jump through a register may go, if it goes through a table of a known length.
    pub(in crate::check::audit) fn cases(&self, jump: PlacedInst) -> Option<Vec<Place>> {
        let earlier = (1..=LEAD_IN).map_while(|back| self.at(jump.place.plus(-4 * back)));
        let falls = |site: &PlacedInst| {
            matches!(site.inst.opcode().transfer(), None | Some(Transfer::Branch))
        };
        let lead_in = Vec::from_iter(earlier.take_while(falls));
        let mut addresses = Addresses::default();
        let mut parts = [Part::Unknown; 32];
        let mut count = None;
        for &site in lead_in.iter().rev() {
            let part = |register: Gpr| {
                addresses.of(register).map_or(parts[usize::from(register.number())], Part::Known)
            };
            count = bound(site, &addresses).or(count);
            let result = match (site.kind(), semantics::address(site.inst, part)) {
                (Some(MemoryKind::Load), Some(Part::Indexed(table))) if site.bytes() == 8 => {
                    Part::Target(table, 8)
                }
                (Some(MemoryKind::Load), Some(Part::Indexed(table))) if site.bytes() == 4 => {
                    Part::Distance(table)
                }
                _ => partial::result(site.inst, part),
            };
            // A constant that comes of an index is of no interest, and `addresses` has the others.
            let result = if let Part::Known(_) = result { Part::Unknown } else { result };
            for register in site.inst.written().filter(|register| register.class() == RegClass::Gpr)
            {
                parts[usize::from(register.number())] = result;
            }
            addresses.execute(self, site);
        }
        let Part::Target(table, size) = parts[usize::from(jump.inst.rj().number())] else {
            return None;
        };
        let entries = 0..count.filter(|count| (1..=MAX_CASES).contains(count))?;
        let mut cases: Vec<Place> =
            entries.map(|index| self.case(table, size, index)).collect::<Option<_>>()?;
        cases.sort_unstable();
        cases.dedup();
        Some(cases)
    }

    fn case(&self, table: u64, size: usize, index: u64) -> Option<Place> {
        let position = table.wrapping_add(index * size as u64);
        let place = self.place_at(position)?;
        let section = &self.object.sections[place.section];
        let bytes = section.constants.get(usize::try_from(place.offset).ok()?..)?;
        let relocations = &section.relocations
            [section.relocations.partition_point(|it| it.offset < place.offset)..];
        let relocation =
            relocations.first().filter(|it| it.offset == place.offset && !self.object.is_linked);
        let target = match (relocation, self.dynamic_relocation(position)) {
            // Its addend makes up for the distance from the table to the entry.
            (Some(it), _) if it.kind == elf::R_LARCH_32_PCREL.0 => {
                self.position_of(it).wrapping_sub(index * 4)
            }
            (Some(it), _) => self.position_of(it),
            (None, Some(relative)) => relative.addend.cast_unsigned(),
            (None, None) if size == 4 => {
                table.wrapping_add_signed(i32::from_le_bytes(*bytes.first_chunk()?).into())
            }
            (None, None) => u64::from_le_bytes(*bytes.first_chunk()?),
        };
        self.place_at(target).filter(|&target| self.at(target).is_some())
    }
}

/// How many values an index can have after a branch that leaves for the greater ones.
fn bound(site: PlacedInst, constants: &Addresses) -> Option<u64> {
    let [a, b] = site.inst.compared()?;
    match site.inst.opcode() {
        Opcode::BLTU => constants.of(a)?.checked_add(1),
        Opcode::BGEU => constants.of(b),
        _ => None,
    }
}
