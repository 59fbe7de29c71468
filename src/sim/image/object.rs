//! Links a relocatable object on its own.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use object::read::elf::{Crel, SectionHeader as _};
use object::{LittleEndian as LE, SectionIndex, elf};

use super::file::{File, Home, SectionHeader, Symbol, corrupt, of_symbol};
use super::padding::Padding;
use super::{IMAGE_END, Image, Label, PAGE, Placement, Protection, Region, ThreadLocals};
use crate::elf::read::has;
use crate::error::{Result, error};
use crate::module::RelocKind;
use crate::module::patch::{Site, Target};
use crate::sim::runtime::TLS_DESCRIPTOR;

/// Every symbol has four words in the GOT, as a thread-local one needs.
const GOT_ENTRY: u64 = 32;

/// The kinds of section, in the order of their addresses. Zeros come last, since they may be too
/// many to reach across.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Code,
    Data,
    ThreadData,
    ThreadZeros,
    Zeros,
}

struct Linker<'a> {
    file: &'a File<'a>,
    image: Image,
    /// Of each section, by its number, if it is loaded.
    addresses: Vec<Option<u64>>,
    /// The `R_LARCH_ALIGN`s of the sections that are yet to be placed, by the sections' numbers.
    alignments: BTreeMap<usize, Vec<Crel>>,
    /// What is deleted from each section, by its number.
    paddings: Vec<Padding>,
    placement: Placement,
    /// Where the next thing may go.
    next: u64,
}

pub(super) fn load(file: &File<'_>, placement: Placement) -> Result<Image> {
    let symbols = file.symbols(elf::SHT_SYMTAB)?;
    let mut linker = Linker {
        file,
        image: Image::default(),
        addresses: alloc::vec![None; file.sections.len()],
        alignments: alignments(file)?,
        paddings: alloc::vec![Padding::default(); file.sections.len()],
        placement,
        next: placement.base + Image::RAW_START,
    };
    linker.place_sections(Kind::Code)?;
    let undefined = symbols.iter().filter(|symbol| symbol.home == Home::Undefined).count();
    // One more page stands for the function of the TLS descriptors.
    linker.image.undefined_start = linker.reserve((undefined as u64 + 1) * PAGE, PAGE)?;
    let got = linker.place_zeros(symbols.len() as u64 * GOT_ENTRY, PAGE, Protection::ReadOnly)?;
    linker.place_sections(Kind::Data)?;
    linker.place_thread_locals()?;
    linker.place_sections(Kind::Zeros)?;
    let targets = linker.resolve(&symbols, got)?;
    for section in file.sections.iter() {
        linker.relocate(section, &targets)?;
    }
    Ok(linker.image)
}

/// The `R_LARCH_ALIGN`s of each loaded section, by its number.
fn alignments(file: &File<'_>) -> Result<BTreeMap<usize, Vec<Crel>>> {
    let mut markers = BTreeMap::<usize, Vec<Crel>>::new();
    for section in file.sections.iter() {
        let number = section.sh_info(LE) as usize;
        if file.sections.section(SectionIndex(number)).ok().and_then(kind).is_some() {
            let mut relocations = file.relocations(section)?;
            relocations.retain(|relocation| relocation.r_type == elf::R_LARCH_ALIGN);
            markers.entry(number).or_default().extend(relocations);
        }
    }
    Ok(markers)
}

fn kind(section: &SectionHeader) -> Option<Kind> {
    let is_zeros = section.sh_type(LE) == elf::SHT_NOBITS;
    Some(match (has(section, elf::SHF_TLS), is_zeros) {
        _ if has(section, elf::SHF_EXECINSTR) => Kind::Code,
        _ if !has(section, elf::SHF_ALLOC) => return None,
        (false, false) => Kind::Data,
        (true, false) => Kind::ThreadData,
        (true, true) => Kind::ThreadZeros,
        (false, true) => Kind::Zeros,
    })
}

fn known_kind(relocation: &Crel) -> Option<RelocKind> {
    RelocKind::all().find(|kind| kind.number() == relocation.r_type.0)
}

/// Whether it only marks a place, and has no field to fill in.
fn is_hint(relocation: &Crel) -> bool {
    matches!(
        relocation.r_type,
        elf::R_LARCH_NONE
            | elf::R_LARCH_RELAX
            | elf::R_LARCH_ALIGN
            | elf::R_LARCH_MARK_LA
            | elf::R_LARCH_MARK_PCREL
            | elf::R_LARCH_GNU_VTINHERIT
            | elf::R_LARCH_GNU_VTENTRY
            | elf::R_LARCH_TLS_LE_ADD_R
            | elf::R_LARCH_TLS_DESC_LD
            | elf::R_LARCH_TLS_DESC_CALL
    )
}

impl Linker<'_> {
    /// Finds pages for `size` bytes and at least one more, so that nothing runs into its neighbour.
    fn reserve(&mut self, size: u64, align: u64) -> Result<u64> {
        let start = self.next.checked_next_multiple_of(align.max(PAGE));
        let limit = self.placement.base + IMAGE_END;
        let end = start.and_then(|start| start.checked_add(size)).filter(|&end| end < limit);
        let (start, end) = start.zip(end).ok_or_else(|| {
            error!(Limit, "the file's sections do not fit the simulator's address space")
        })?;
        self.next = (end + 1).next_multiple_of(PAGE);
        Ok(start)
    }

    fn place_sections(&mut self, wanted: Kind) -> Result<()> {
        let sections = self.file.sections.iter().enumerate();
        for (index, section) in sections.filter(|(_, section)| kind(section) == Some(wanted)) {
            let start = self.reserve(section.sh_size(LE), section.sh_addralign(LE))?;
            let contents = self.file.contents(section)?;
            let markers = self.alignments.remove(&index).unwrap_or_default();
            let padding = Padding::new(markers, start, contents.len() as u64)?;
            let size = padding.linked_offset(section.sh_size(LE));
            // An atomic on the last byte of data accesses the whole word around it.
            let end = if wanted == Kind::Code { start + size } else { self.next };
            let protection = if has(section, elf::SHF_WRITE) && wanted != Kind::Code {
                Protection::Writable
            } else {
                Protection::ReadOnly
            };
            let region =
                Region { range: start..end, bytes: padding.remove_from(contents), protection };
            self.image.add(region, 0, wanted == Kind::Code)?.padding = padding.clone();
            self.paddings[index] = padding;
            self.addresses[index] = Some(start);
        }
        Ok(())
    }

    fn place_zeros(&mut self, size: u64, align: u64, protection: Protection) -> Result<u64> {
        let start = self.reserve(size, align)?;
        self.image.add(
            Region { range: start..self.next, bytes: Vec::new(), protection },
            0,
            false,
        )?;
        Ok(start)
    }

    fn place_thread_locals(&mut self) -> Result<()> {
        let start = self.next;
        self.place_sections(Kind::ThreadData)?;
        let template = start..self.next;
        self.place_sections(Kind::ThreadZeros)?;
        self.image.thread_locals = ThreadLocals { template, size: self.next - start };
        Ok(())
    }

    /// Gives each symbol its address and its GOT entry. One in no loaded section has neither.
    fn resolve(&mut self, symbols: &[Symbol<'_>], got: u64) -> Result<Vec<Option<Target>>> {
        let mut targets = Vec::new();
        let mut labels = Vec::new();
        for (number, symbol) in symbols.iter().enumerate() {
            let entry = got + number as u64 * GOT_ENTRY;
            let address = self.address_of(symbol)?;
            if matches!(symbol.home, Home::Section(_) | Home::Common) {
                labels.extend(address.map(|address| self.label(symbol, address)));
            }
            targets.push(match address {
                Some(address) => Some(self.target(address, self.tp_offset(address), entry)?),
                None if symbol.is_thread_local
                    && let Some(offset) = self.placement.foreign_offset(number) =>
                {
                    Some(self.target(0, Some(offset), entry)?)
                }
                None => None,
            });
        }
        self.image.name(labels);
        Ok(targets)
    }

    fn label(&self, symbol: &Symbol<'_>, address: u64) -> Label {
        let mut label = symbol.label(address);
        if let Home::Section(index) = symbol.home {
            let padding = &self.paddings[index];
            let end = padding.linked_offset(symbol.value.saturating_add(symbol.size));
            label.size = end - padding.linked_offset(symbol.value);
        }
        label
    }

    fn address_of(&mut self, symbol: &Symbol<'_>) -> Result<Option<u64>> {
        Ok(match symbol.home {
            Home::Undefined | Home::Common if symbol.is_thread_local => None,
            Home::Undefined => Some(self.image.import(&symbol.name)),
            Home::Absolute => Some(symbol.value),
            Home::Common => {
                Some(self.place_zeros(symbol.size, symbol.value, Protection::Writable)?)
            }
            Home::Section(index) => {
                let start = self.addresses.get(index).copied().flatten();
                start.map(|start| {
                    start.wrapping_add(self.paddings[index].linked_offset(symbol.value))
                })
            }
        })
    }

    fn tp_offset(&self, address: u64) -> Option<u64> {
        let ThreadLocals { template, size } = &self.image.thread_locals;
        address.checked_sub(template.start).filter(|offset| offset < size)
    }

    /// Fills in a GOT entry, as [`Target`] describes it.
    fn target(&mut self, address: u64, tp_offset: Option<u64>, got_entry: u64) -> Result<Target> {
        let words = match tp_offset {
            Some(offset) => [1, offset, self.image.import(TLS_DESCRIPTOR), offset],
            None => [address, 0, 0, 0],
        };
        let bytes = words.map(u64::to_le_bytes);
        self.image.memory.write(got_entry, bytes.as_flattened()).map_err(corrupt)?;
        Ok(Target { address, got_entry, tp_offset })
    }

    /// Applies the relocations in `section`, if they are for a loaded one.
    fn relocate(&mut self, section: &SectionHeader, targets: &[Option<Target>]) -> Result<()> {
        let number = section.sh_info(LE) as usize;
        let Some(&Some(start)) = self.addresses.get(number) else { return Ok(()) };
        let padding = &self.paddings[number];
        let relocations = self.file.relocations(section)?;
        let size = self.image.part(start).map_or(0, |part| part.range.end - start);
        let is_extension =
            |relocation: &&Crel| known_kind(relocation).is_some_and(RelocKind::extends_reach);
        let extensions: BTreeSet<_> =
            relocations.iter().filter(is_extension).map(|entry| entry.r_offset).collect();
        for relocation in relocations.iter().filter(|entry| !is_hint(entry)) {
            let offset = padding.linked_offset(relocation.r_offset);
            if offset >= size || padding.deletes(relocation.r_offset) {
                return Err(corrupt("a relocation lies outside its section"));
            }
            let place = start + offset;
            let site = known_kind(relocation).map(|kind| Site {
                kind,
                place,
                addend: relocation.r_addend,
                is_extended: extensions.contains(&(relocation.r_offset + 8)),
            });
            let site_and_target = site.zip(*of_symbol(targets, relocation)?);
            let memory = &mut self.image.memory;
            if site_and_target.and_then(|(site, to)| site.apply(to, memory)).is_none() {
                memory.leave_unrelocated(place, 4, relocation.r_type.0);
            }
        }
        Ok(())
    }
}
