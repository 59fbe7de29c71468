//! Loads an executable or a shared library, as a dynamic linker with no other file would.

use alloc::vec::Vec;

use object::read::elf::{Crel, FileHeader, ProgramHeader, SectionHeader as _};
use object::{LittleEndian as LE, elf};

use super::file::{File, Home, SectionHeader, Symbol, corrupt, of_symbol};
use super::{Fault, Image, PAGE, Placement, Protection, Region, ThreadLocals};
use crate::elf::read::has;
use crate::error::{Error, Result};
use crate::sim::runtime::TLS_DESCRIPTOR;

type Segment = elf::ProgramHeader64<LE>;

/// Where a position-independent file goes, so that a null pointer faults.
const BIAS: u64 = 0x1000_0000;

/// Leaves room above the segments for the pages of undefined symbols.
const MAX_ADDRESS: u64 = u64::MAX - (1 << 48);

struct Loader<'a> {
    file: &'a File<'a>,
    image: Image,
    /// What is added to the file's addresses.
    bias: u64,
    placement: Placement,
}

pub(super) fn load(file: &File<'_>, placement: Placement) -> Result<Image> {
    let bias = if file.header.e_type(LE) == elf::ET_DYN { placement.base + BIAS } else { 0 };
    let mut loader = Loader { file, image: Image::default(), bias, placement };
    loader.map_segments()?;
    let full = file.symbols(elf::SHT_SYMTAB)?;
    let dynamic = file.symbols(elf::SHT_DYNSYM)?;
    let addresses: Vec<_> = dynamic
        .iter()
        .enumerate()
        .map(|(number, symbol)| (symbol, loader.address_of(symbol, number)))
        .collect();
    let is_placed = |symbol: &&Symbol<'_>| matches!(symbol.home, Home::Section(_));
    let placed = dynamic.iter().chain(&full).filter(is_placed).filter(|s| !s.is_thread_local);
    loader.image.name(placed.map(|symbol| symbol.label(bias.wrapping_add(symbol.value))).collect());
    for section in file.sections.iter().filter(|section| has(section, elf::SHF_ALLOC)) {
        loader.rebase(section)?;
        for relocation in file.relocations(section)? {
            let target = relocation.symbol().map(|_| of_symbol(&addresses, &relocation));
            loader.relocate(&relocation, target.transpose()?.copied())?;
        }
    }
    Ok(loader.image)
}

impl Loader<'_> {
    fn map_segments(&mut self) -> Result<()> {
        let segments = self.file.header.program_headers(LE, self.file.bytes).map_err(corrupt)?;
        let loaded = segments.iter().filter(|segment| segment.p_type(LE) == elf::PT_LOAD);
        let total = loaded.clone().fold(0, |sum, segment| segment.p_filesz(LE).saturating_add(sum));
        // Neighbours may share a page, but not much more.
        if total / 2 > self.file.bytes.len() as u64 {
            return Err(corrupt("its segments are larger than the file"));
        }
        loaded.into_iter().try_for_each(|segment| self.map(segment))?;
        let end = self.image.parts.last().map_or(self.bias, |part| part.range.end);
        self.image.undefined_start = end.next_multiple_of(PAGE) + PAGE;
        if let Some(segment) = segments.iter().find(|segment| segment.p_type(LE) == elf::PT_TLS) {
            let start = self.bias.wrapping_add(segment.p_vaddr(LE));
            let template = start..start.saturating_add(segment.p_filesz(LE));
            self.image.thread_locals = ThreadLocals { template, size: segment.p_memsz(LE) };
        }
        Ok(())
    }

    fn map(&mut self, segment: &Segment) -> Result<()> {
        let bytes = segment.data(LE, self.file.bytes);
        let bytes = bytes.map_err(|()| corrupt("a segment ends after the file"))?;
        let has = |flag: elf::ProgramFlags| segment.p_flags(LE).0 & flag.0 != 0;
        let start = segment.p_vaddr(LE).saturating_add(self.bias);
        let end = start.saturating_add(segment.p_memsz(LE).max(bytes.len() as u64));
        if end > MAX_ADDRESS || has(elf::PF_X) && !start.is_multiple_of(4) {
            return Err(corrupt("a segment has an impossible address or size"));
        }
        // Code is decoded once, so it must not change.
        let (end, protection) = match has(elf::PF_W) && !has(elf::PF_X) {
            // An atomic on the last byte accesses the whole word around it.
            true => (end.next_multiple_of(16), Protection::Writable),
            false => (end, Protection::ReadOnly),
        };
        let region = Region { range: start..end, bytes: bytes.into(), protection };
        self.image.add(region, segment.p_vaddr(LE), has(elf::PF_X))?;
        Ok(())
    }

    /// For a thread-local symbol, its offset from `$tp`, if it has one.
    fn address_of(&mut self, symbol: &Symbol<'_>, number: usize) -> Option<u64> {
        match symbol.home {
            Home::Undefined if symbol.is_thread_local => self.placement.foreign_offset(number),
            Home::Undefined => Some(self.image.import(&symbol.name)),
            Home::Section(_) if !symbol.is_thread_local => {
                Some(self.bias.wrapping_add(symbol.value))
            }
            _ => Some(symbol.value),
        }
    }

    /// Applies packed relative relocations, whose addends are at their places.
    fn rebase(&mut self, section: &SectionHeader) -> Result<()> {
        for offset in section.relr(LE, self.file.bytes).map_err(corrupt)?.into_iter().flatten() {
            let addend = self.image.read(self.bias.wrapping_add(offset), 8).map_err(misplaced)?;
            self.fill(offset, self.bias.wrapping_add(addend as u64))?;
        }
        Ok(())
    }

    fn relocate(&mut self, entry: &Crel, target: Option<(&Symbol<'_>, Option<u64>)>) -> Result<()> {
        let (size, address) =
            target.map_or((0, Some(0)), |(symbol, address)| (symbol.size, address));
        let value = match entry.r_type {
            elf::R_LARCH_NONE => return Ok(()),
            elf::R_LARCH_TLS_DESC64 if let Some(offset) = address => {
                let function = self.image.import(TLS_DESCRIPTOR);
                self.fill(entry.r_offset, function)?;
                let argument = offset.wrapping_add_signed(entry.r_addend);
                return self.fill(entry.r_offset.wrapping_add(8), argument);
            }
            elf::R_LARCH_RELATIVE => Some(self.bias),
            elf::R_LARCH_64
            | elf::R_LARCH_JUMP_SLOT
            | elf::R_LARCH_TLS_TPREL64
            | elf::R_LARCH_TLS_DTPREL64 => address,
            elf::R_LARCH_TLS_DTPMOD64 => Some(1),
            _ => None,
        };
        if let Some(value) = value {
            return self.fill(entry.r_offset, value.wrapping_add_signed(entry.r_addend));
        }
        let bytes = if entry.r_type == elf::R_LARCH_COPY { size } else { 8 };
        let place = self.bias.wrapping_add(entry.r_offset);
        self.image.memory.leave_unrelocated(place, bytes, entry.r_type.0);
        Ok(())
    }

    fn fill(&mut self, offset: u64, value: u64) -> Result<()> {
        let place = self.bias.wrapping_add(offset);
        self.image.memory.write(place, &value.to_le_bytes()).map_err(misplaced)
    }
}

fn misplaced(fault: Fault) -> Error {
    corrupt(format_args!("a relocation {fault}"))
}
