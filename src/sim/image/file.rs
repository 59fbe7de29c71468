//! What both loaders read from an ELF file.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;

use object::read::elf::{Crel, FileHeader, SectionHeader as _, Sym};
use object::{LittleEndian as LE, elf};

use super::Label;
pub(super) use crate::elf::read::corrupt;
use crate::elf::read::{self, Header, SectionTable};
use crate::error::{Result, error};

pub(super) type SectionHeader = elf::SectionHeader64<LE>;

pub(super) struct File<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) header: &'a Header,
    pub(super) sections: SectionTable<'a>,
}

pub(super) struct Symbol<'a> {
    pub(super) name: Cow<'a, str>,
    pub(super) home: Home,
    pub(super) value: u64,
    pub(super) size: u64,
    pub(super) is_thread_local: bool,
    is_local: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Home {
    /// An indirect function counts as undefined, since nothing runs its resolver.
    Undefined,
    Absolute,
    Common,
    Section(usize),
}

impl<'a> File<'a> {
    pub(super) fn parse(bytes: &'a [u8]) -> Result<Self> {
        if read::is_archive(bytes) {
            return Err(error!(Unsupported, "an archive cannot be loaded")
                .with_help("extract the member that you need, or link it"));
        }
        read::identify(bytes, read::LOONGARCH)?;
        let header = Header::parse(bytes).map_err(corrupt)?;
        let sections = header.sections(LE, bytes).map_err(corrupt)?;
        if sections.is_empty() {
            return Err(error!(Unsupported, "the file has no section headers to find symbols by"));
        }
        read::check_sizes(&sections, bytes)?;
        Ok(Self { bytes, header, sections })
    }

    pub(super) fn is_linked(&self) -> bool {
        self.header.e_type(LE) != elf::ET_REL
    }

    /// The symbols of `.symtab` or `.dynsym`, by their numbers.
    pub(super) fn symbols(&self, kind: elf::SectionType) -> Result<Vec<Symbol<'a>>> {
        let table = self.sections.symbols(LE, self.bytes, kind).map_err(corrupt)?;
        // Names may share their bytes, which would let a small file cost quadratic memory.
        let mut allowance = self.bytes.len().saturating_mul(8);
        let symbol = |(index, symbol): (_, &'a elf::Sym64<LE>)| {
            let name = table.symbol_name(LE, symbol).map_err(corrupt)?;
            allowance = (allowance.checked_sub(name.len()))
                .ok_or_else(|| corrupt("its names are far longer than the file"))?;
            let home = match table.symbol_section(LE, symbol, index).map_err(corrupt)? {
                _ if symbol.st_type() == elf::STT_GNU_IFUNC => Home::Undefined,
                Some(section) => Home::Section(section.0),
                None if symbol.is_common(LE) => Home::Common,
                None if symbol.is_undefined(LE) && !name.is_empty() => Home::Undefined,
                None => Home::Absolute,
            };
            Ok(Symbol {
                name: String::from_utf8_lossy(name),
                home,
                value: symbol.st_value(LE),
                size: symbol.st_size(LE),
                is_thread_local: symbol.st_type() == elf::STT_TLS,
                is_local: symbol.is_local(),
            })
        };
        table.enumerate().map(symbol).collect()
    }

    pub(super) fn contents(&self, section: &SectionHeader) -> Result<&'a [u8]> {
        section.data(LE, self.bytes).map_err(corrupt)
    }

    /// The relocations that `section` holds, if any.
    pub(super) fn relocations(&self, section: &SectionHeader) -> Result<Vec<Crel>> {
        if section.sh_type(LE) == elf::SHT_REL {
            return Err(corrupt("it has relocations without addends, which the psABI forbids"));
        }
        read::entries(section, self.bytes).and_then(Iterator::collect).map_err(corrupt)
    }
}

impl Symbol<'_> {
    pub(super) fn label(&self, address: u64) -> Label {
        Label { name: self.name.as_ref().into(), address, size: self.size, is_local: self.is_local }
    }
}

/// What a table with an item for each symbol has for that of a relocation.
pub(super) fn of_symbol<'t, T>(table: &'t [T], relocation: &Crel) -> Result<&'t T> {
    table.get(relocation.r_sym as usize).ok_or_else(|| corrupt("a relocation has no such symbol"))
}
