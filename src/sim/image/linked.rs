//! Loads an executable or a shared library, as a dynamic linker with no other file would.

use alloc::vec::Vec;

use object::elf;

use super::{Image, Label, PAGE, Placement, ThreadLocals};
use crate::elf::read::file::{File, Relocation, Section, Segment};
use crate::error::{Error, Result};
use crate::module::{Place, SectionFlags, Symbol, SymbolKind, corrupt};
use crate::sim::Fault;
use crate::sim::memory::{Protection, Region};
use crate::sim::runtime::TLS_DESCRIPTOR;

/// Where a position-independent file goes, so that a null pointer faults.
const BIAS: u64 = 0x1000_0000;

/// Leaves room above the segments for the pages of undefined symbols.
const MAX_ADDRESS: u64 = u64::MAX - (1 << 48);

struct Loader {
    image: Image,
    /// What is added to the file's addresses.
    bias: u64,
    placement: Placement,
}

/// What the symbol of a dynamic relocation is bound to.
#[derive(Clone, Copy)]
struct Bound {
    /// Its address or, if it is thread-local, its offset from `$tp`. `None` if it has neither.
    value: Option<u64>,
    size: u64,
}

pub(super) fn load(file: &File<'_>, placement: Placement) -> Result<Image> {
    let bias = if file.is_position_independent() { placement.base + BIAS } else { 0 };
    let mut loader = Loader { image: Image::default(), bias, placement };
    loader.map_segments(file)?;
    let full = file.symbols(elf::SHT_SYMTAB)?.to_vec()?;
    let dynamic = file.symbols(elf::SHT_DYNSYM)?.to_vec()?;
    let bound: Vec<Bound> =
        dynamic.iter().enumerate().map(|(number, symbol)| loader.bind(symbol, number)).collect();
    let labels = dynamic.iter().chain(&full).filter_map(|symbol| loader.label(symbol)).collect();
    loader.image.name(labels);
    for symbol in dynamic.iter().chain(&full).filter(|symbol| symbol.kind == SymbolKind::Indirect) {
        if let Place::Section { offset, .. } = symbol.place {
            loader.image.resolvers.insert(symbol.name.clone(), bias.wrapping_add(offset));
        }
    }
    let defined = |symbol: &Symbol| match symbol.place {
        Place::Section { offset, .. } => Some(offset),
        _ => None,
    };
    let values = bound.iter().map(|bound| bound.value).chain(full.iter().map(defined));
    for (symbol, value) in dynamic.iter().chain(&full).zip(values) {
        if let (SymbolKind::ThreadLocal, Some(offset)) = (symbol.kind, value) {
            loader.image.thread_offsets.entry(symbol.name.clone()).or_insert(offset);
        }
    }
    for section in file.sections().filter(|section| section.flags().has(SectionFlags::ALLOC)) {
        loader.rebase(&section)?;
        for relocation in section.relocations_with_addends()? {
            let relocation = relocation?;
            let symbol = match relocation.symbol {
                Some(number) => {
                    *bound.get(number).ok_or_else(|| corrupt("a relocation has no such symbol"))?
                }
                None => Bound { value: Some(0), size: 0 },
            };
            loader.relocate(&relocation, symbol)?;
        }
    }
    Ok(loader.image)
}

impl Loader {
    fn map_segments(&mut self, file: &File<'_>) -> Result<()> {
        let mut segments = file.segments()?;
        let loaded = segments.clone().filter(|segment| segment.kind == elf::PT_LOAD);
        let total = loaded.clone().map(|segment| segment.file_size).fold(0, u64::saturating_add);
        // Neighbours may share a page, but not much more.
        if total / 2 > file.bytes.len() as u64 {
            return Err(corrupt("its segments are larger than the file"));
        }
        for segment in loaded {
            self.map(&segment)?;
        }
        let end = self.image.parts.last().map_or(self.bias, |part| part.range.end);
        self.image.undefined_start = end.next_multiple_of(PAGE) + PAGE;
        if let Some(segment) = segments.find(|segment| segment.kind == elf::PT_TLS) {
            let start = self.bias.wrapping_add(segment.address);
            let template = start..start.saturating_add(segment.file_size);
            self.image.thread_locals = ThreadLocals { template, size: segment.memory_size };
        }
        Ok(())
    }

    fn map(&mut self, segment: &Segment<'_>) -> Result<()> {
        let bytes = segment.contents()?;
        let start = segment.address.saturating_add(self.bias);
        let mut end = start.saturating_add(segment.memory_size.max(bytes.len() as u64));
        if end > MAX_ADDRESS || segment.is_executable && !start.is_multiple_of(4) {
            return Err(corrupt("a segment has an impossible address or size"));
        }
        let mut protection = Protection::ReadOnly;
        // Code is decoded once, so it must not change.
        if segment.is_writable && !segment.is_executable {
            protection = Protection::Writable;
            // An atomic on the last byte accesses the whole word around it.
            end = end.next_multiple_of(16);
        }
        let region = Region { range: start..end, bytes: bytes.into(), protection };
        self.image.add(region, segment.address, segment.is_executable)?;
        Ok(())
    }

    /// `number` is the symbol's place in `.dynsym`.
    fn bind(&mut self, symbol: &Symbol, number: usize) -> Bound {
        let is_thread_local = symbol.kind == SymbolKind::ThreadLocal;
        let value = match symbol.place {
            Place::Undefined if is_thread_local => self.placement.foreign_offset(number),
            Place::Undefined => Some(self.image.import(&symbol.name)),
            _ if symbol.is_imported() => Some(self.image.import(&symbol.name)),
            Place::Section { offset, .. } if is_thread_local => Some(offset),
            Place::Section { offset: address, .. } => Some(self.bias.wrapping_add(address)),
            Place::Absolute(value) | Place::Common { align: value } => Some(value),
        };
        Bound { value, size: symbol.size }
    }

    fn label(&self, symbol: &Symbol) -> Option<Label> {
        let Place::Section { offset: address, .. } = symbol.place else { return None };
        if symbol.is_imported() || symbol.kind == SymbolKind::ThreadLocal {
            return None;
        }
        Label::new(symbol, self.bias.wrapping_add(address), symbol.size)
    }

    /// Applies packed relative relocations, whose addends are at their places.
    fn rebase(&mut self, section: &Section<'_>) -> Result<()> {
        for offset in section.packed_relative_relocations()? {
            let addend = self.image.read(self.bias.wrapping_add(offset), 8).map_err(misplaced)?;
            self.fill(offset, self.bias.wrapping_add(addend as u64))?;
        }
        Ok(())
    }

    /// Applies a dynamic relocation. Each of those is whole words, where a static one has a field.
    fn relocate(&mut self, relocation: &Relocation, symbol: Bound) -> Result<()> {
        let Relocation { offset, kind, addend, .. } = *relocation;
        let value = match kind {
            elf::R_LARCH_NONE => return Ok(()),
            elf::R_LARCH_TLS_DESC64 if let Some(tp_offset) = symbol.value => {
                let function = self.image.import(TLS_DESCRIPTOR);
                self.fill(offset, function)?;
                return self.fill(offset.wrapping_add(8), tp_offset.wrapping_add_signed(addend));
            }
            elf::R_LARCH_RELATIVE => Some(self.bias),
            elf::R_LARCH_64
            | elf::R_LARCH_JUMP_SLOT
            | elf::R_LARCH_TLS_TPREL64
            | elf::R_LARCH_TLS_DTPREL64 => symbol.value,
            elf::R_LARCH_TLS_DTPMOD64 => Some(1),
            _ => None,
        };
        if let Some(value) = value {
            return self.fill(offset, value.wrapping_add_signed(addend));
        }
        let bytes = if kind == elf::R_LARCH_COPY { symbol.size } else { 8 };
        self.image.memory.leave_unrelocated(self.bias.wrapping_add(offset), bytes, kind.0);
        Ok(())
    }

    /// Writes a word at one of the file's addresses.
    fn fill(&mut self, offset: u64, value: u64) -> Result<()> {
        let place = self.bias.wrapping_add(offset);
        self.image.memory.write(place, &value.to_le_bytes()).map_err(misplaced)
    }
}

fn misplaced(fault: Fault) -> Error {
    corrupt(format_args!("a relocation {fault}"))
}
