//! Links a relocatable object on its own.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use object::read::elf::{Crel, SectionHeader as _};
use object::{LittleEndian as LE, elf};

use super::file::{File, Home, SectionHeader, Symbol, corrupt, of_symbol};
use super::{IMAGE_END, Image, PAGE, Protection, Region, ThreadLocals};
use crate::elf::read::has;
use crate::error::{Result, error};
use crate::module::RelocKind;
use crate::module::patch::{Site, Target};

/// Every symbol has two words in the GOT, as a thread-local one needs.
const GOT_ENTRY: u64 = 16;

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
    /// Where the next thing may go.
    next: u64,
}

pub(super) fn load(file: &File<'_>) -> Result<Image> {
    let symbols = file.symbols(elf::SHT_SYMTAB)?;
    let addresses = alloc::vec![None; file.sections.len()];
    let mut linker = Linker { file, image: Image::default(), addresses, next: Image::RAW_START };
    linker.place_sections(Kind::Code)?;
    let undefined = symbols.iter().filter(|symbol| symbol.home == Home::Undefined).count();
    linker.image.undefined_start = linker.reserve(undefined as u64 * PAGE, PAGE)?;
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

/// Whether it only tells a linker what it may relax.
fn is_hint(relocation: &Crel) -> bool {
    matches!(
        relocation.r_type,
        elf::R_LARCH_NONE
            | elf::R_LARCH_RELAX
            | elf::R_LARCH_ALIGN
            | elf::R_LARCH_MARK_LA
            | elf::R_LARCH_MARK_PCREL
            | elf::R_LARCH_TLS_LE_ADD_R
    )
}

impl Linker<'_> {
    /// Finds pages for `size` bytes and at least one more, so that nothing runs into its neighbour.
    fn reserve(&mut self, size: u64, align: u64) -> Result<u64> {
        let start = self.next.checked_next_multiple_of(align.max(PAGE));
        let end = start.and_then(|start| start.checked_add(size)).filter(|&end| end < IMAGE_END);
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
            // An atomic on the last byte of data accesses the whole word around it.
            let end = if wanted == Kind::Code { start + section.sh_size(LE) } else { self.next };
            let protection = match has(section, elf::SHF_WRITE) && wanted != Kind::Code {
                true => Protection::Writable,
                false => Protection::ReadOnly,
            };
            let bytes = self.file.contents(section)?.into();
            self.image.add(
                Region { range: start..end, bytes, protection },
                0,
                wanted == Kind::Code,
            )?;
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
        let (mut targets, mut labels) = (Vec::new(), Vec::new());
        for (symbol, entry) in symbols.iter().zip((got..).step_by(GOT_ENTRY as usize)) {
            let address = self.address_of(symbol)?;
            if matches!(symbol.home, Home::Section(_) | Home::Common) {
                labels.extend(address.map(|address| symbol.label(address)));
            }
            targets.push(address.map(|address| self.target(address, entry)).transpose()?);
        }
        self.image.name(labels);
        Ok(targets)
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
                start.map(|start| start.wrapping_add(symbol.value))
            }
        })
    }

    /// Fills in a GOT entry: an address, or a module and an offset from `$tp`.
    fn target(&mut self, address: u64, got_entry: u64) -> Result<Target> {
        let ThreadLocals { template, size } = &self.image.thread_locals;
        let tp_offset = address.checked_sub(template.start).filter(|offset| offset < size);
        let words = tp_offset.map_or(address.into(), |offset| u128::from(offset) << 64 | 1);
        self.image.memory.write(got_entry, &words.to_le_bytes()).map_err(corrupt)?;
        Ok(Target { address, got_entry, tp_offset })
    }

    /// Applies the relocations in `section`, if they are for a loaded one.
    fn relocate(&mut self, section: &SectionHeader, targets: &[Option<Target>]) -> Result<()> {
        let Some(&Some(start)) = self.addresses.get(section.sh_info(LE) as usize) else {
            return Ok(());
        };
        let relocations = self.file.relocations(section)?;
        let size = self.image.part(start).map_or(0, |part| part.range.end - start);
        let is_extension =
            |relocation: &&Crel| known_kind(relocation).is_some_and(RelocKind::extends_reach);
        let extensions: BTreeSet<_> =
            relocations.iter().filter(is_extension).map(|entry| entry.r_offset).collect();
        for relocation in relocations.iter().filter(|entry| !is_hint(entry)) {
            if relocation.r_offset >= size {
                return Err(corrupt("a relocation lies outside its section"));
            }
            let place = start + relocation.r_offset;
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
