//! Reads the code of little-endian ELF64 files, alone or in archives.
//!
//! Names and code are borrowed from the file, and nothing is allocated by a size that the file merely
//! claims, so memory stays in proportion to its length.

use alloc::format;
use alloc::vec::Vec;

use object::read::archive::ArchiveFile;
use object::read::elf::{Crel, FileHeader, ProgramHeader, SectionHeader, Sym};
use object::{LittleEndian as LE, SymbolIndex, archive, elf};

use crate::error::{Error, Result, error};

pub(crate) type Header = elf::FileHeader64<LE>;
pub(crate) type SectionTable<'a> = object::read::elf::SectionTable<'a, Header>;
type SymbolTable<'a> = object::read::elf::SymbolTable<'a, Header>;

/// The instruction set that a file must be for.
#[derive(Clone, Copy)]
pub(crate) struct Isa(elf::Machine, &'static str);

pub(crate) const LOONGARCH: Isa = Isa(elf::EM_LOONGARCH, "LoongArch");
pub(crate) const X86: Isa = Isa(elf::EM_X86_64, "x86");

pub(crate) fn is_elf(file: &[u8]) -> bool {
    file.starts_with(&elf::ELFMAG)
}

pub(crate) fn is_archive(file: &[u8]) -> bool {
    file.starts_with(&archive::MAGIC) || file.starts_with(&archive::THIN_MAGIC)
}

/// A file in an archive.
pub(crate) struct Member<'a> {
    pub(crate) name: &'a [u8],
    /// Its contents, if it is whole and something other than an ELF file.
    pub(crate) other: Option<&'a [u8]>,
    pub(crate) object: Result<Object<'a>>,
}

/// The members of an archive. They end after an error, since each header leads to the next.
pub(crate) fn members(file: &[u8], isa: Isa) -> Result<impl Iterator<Item = Result<Member<'_>>>> {
    let archive = ArchiveFile::parse(file).map_err(corrupt)?;
    if archive.is_thin() {
        return Err(error!(Unsupported, "a thin archive holds only the names of its members")
            .with_help("give those files instead"));
    }
    Ok(archive.members().map(move |member| {
        let member = member.map_err(corrupt)?;
        let data = member.data(file).map_err(corrupt);
        let other = data.as_ref().ok().copied().filter(|data| !is_elf(data));
        let object = data.and_then(|data| Object::parse(data, isa));
        Ok(Member { name: member.name(), other, object })
    }))
}

/// A relocatable object, an executable or a shared library.
pub(crate) struct Object<'a> {
    /// Whether its sections have their addresses, and its code its final bytes.
    pub(crate) is_linked: bool,
    /// Whether it has no `.symtab`, so that most of its functions have no symbol.
    pub(crate) is_stripped: bool,
    /// The whole file, or nothing for raw code.
    pub(crate) file: &'a [u8],
    /// By their numbers in the file. Without section headers, the executable segments stand in.
    pub(crate) sections: Vec<Section<'a>>,
    /// Those that name a place in code or in loaded data, from `.symtab` or else `.dynsym`.
    pub(crate) symbols: Vec<Symbol<'a>>,
    /// What the dynamic linker fills in, in order. Their offsets are addresses.
    pub(crate) dynamic_relocations: Vec<Relocation<'a>>,
    /// The start and the number of each section that takes up addresses, in order.
    by_address: Vec<(u64, usize)>,
}

pub(crate) struct Section<'a> {
    pub(crate) name: &'a [u8],
    pub(crate) address: u64,
    /// Empty unless the section is executable.
    pub(crate) code: &'a [u8],
    /// Those of its code, in order.
    pub(crate) relocations: Vec<Relocation<'a>>,
    /// Zero unless the section is loaded or executable.
    size: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub(crate) section: usize,
    pub(crate) offset: u64,
}

pub(crate) struct Symbol<'a> {
    pub(crate) name: &'a [u8],
    pub(crate) place: Place,
    /// Zero if the file does not say.
    pub(crate) size: u64,
    pub(crate) is_function: bool,
    pub(crate) is_data: bool,
    pub(crate) is_local: bool,
}

impl Symbol<'_> {
    /// For linker relaxation, assemblers keep their own labels, often one for each line of source.
    pub(crate) fn is_temporary(&self) -> bool {
        matches!(self.name, [] | [b'.', b'L', ..] | [b'L', b'0', 1, ..])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Relocation<'a> {
    pub(crate) offset: u64,
    /// Any number, known to the psABI or not.
    pub(crate) kind: u32,
    /// Empty if there is no symbol. That of a section has the section's name.
    pub(crate) symbol: &'a [u8],
    /// Where the symbol is, if this file defines it.
    pub(crate) definition: Option<Place>,
    pub(crate) addend: i64,
}

/// The psABI's name for a relocation type, including those that we never write.
pub(crate) fn relocation_name(kind: u32) -> Option<&'static str> {
    elf::NAMES_R_LARCH.name(elf::RelocationType(kind))
}

impl<'a> Object<'a> {
    pub(crate) fn parse(file: &'a [u8], isa: Isa) -> Result<Self> {
        identify(file, isa)?;
        let header = Header::parse(file).map_err(corrupt)?;
        let table = header.sections(LE, file).map_err(corrupt)?;
        check_sizes(&table, file)?;
        let sections = if table.is_empty() {
            segments(header, file)?
        } else {
            sections(&table, file).map_err(corrupt)?
        };
        let mut object = Self { file, ..Self::new(sections, header.e_type(LE) != elf::ET_REL) };
        object.read_tables(&table, file).map_err(corrupt)?;
        Ok(object)
    }

    /// Raw code, as the one nameless section of a linked file.
    pub(crate) fn raw(code: &'a [u8], address: u64) -> Self {
        Self::new(alloc::vec![Section::of_code(b"", address, code)], true)
    }

    /// What is at an address of a linked file.
    pub(crate) fn place_of(&self, address: u64) -> Option<Place> {
        let after = self.by_address.partition_point(|&(start, _)| start <= address);
        let &(start, section) = self.by_address[..after].last()?;
        let offset = address - start;
        (offset < self.sections[section].size).then_some(Place { section, offset })
    }

    fn new(sections: Vec<Section<'a>>, is_linked: bool) -> Self {
        let placed = sections.iter().zip(0..).filter(|(section, _)| is_linked && section.size != 0);
        let mut by_address: Vec<_> =
            placed.map(|(section, index)| (section.address, index)).collect();
        by_address.sort_unstable();
        Self {
            is_linked,
            is_stripped: true,
            file: &[],
            sections,
            symbols: Vec::new(),
            dynamic_relocations: Vec::new(),
            by_address,
        }
    }

    fn read_tables(&mut self, table: &SectionTable<'a>, file: &'a [u8]) -> object::Result<()> {
        let full = table.symbols(LE, file, elf::SHT_SYMTAB)?;
        let dynamic = table.symbols(LE, file, elf::SHT_DYNSYM)?;
        self.is_stripped = full.is_empty();
        self.read_symbols(if self.is_stripped { &dynamic } else { &full })?;
        for header in table.iter() {
            let symbols = if header.link(LE) == dynamic.section() { &dynamic } else { &full };
            self.read_relocations(header, symbols, file)?;
        }
        self.sort_relocations();
        Ok(())
    }

    fn read_symbols(&mut self, table: &SymbolTable<'a>) -> object::Result<()> {
        for (index, symbol) in table.enumerate() {
            let is_function = match symbol.st_type() {
                elf::STT_FUNC | elf::STT_GNU_IFUNC => true,
                elf::STT_NOTYPE | elf::STT_OBJECT => false,
                _ => continue,
            };
            if let Some(place) = self.definition(table, index)? {
                self.symbols.push(Symbol {
                    name: table.symbol_name(LE, symbol)?,
                    place,
                    size: symbol.st_size(LE),
                    is_function,
                    is_data: symbol.st_type() == elf::STT_OBJECT,
                    is_local: symbol.is_local(),
                });
            }
        }
        Ok(())
    }

    fn definition(
        &self,
        table: &SymbolTable<'a>,
        index: SymbolIndex,
    ) -> object::Result<Option<Place>> {
        let symbol = &table.symbols()[index.0];
        Ok(table.symbol_section(LE, symbol, index)?.and_then(|number| {
            let section = self.sections.get(number.0).filter(|section| section.size != 0)?;
            let offset = symbol.st_value(LE).wrapping_sub(self.base(section));
            (offset <= section.size).then_some(Place { section: number.0, offset })
        }))
    }

    /// What the file's symbols and relocations count a section's bytes from.
    fn base(&self, section: &Section<'_>) -> u64 {
        if self.is_linked { section.address } else { 0 }
    }

    /// Reads the section, if it holds relocations that concern code or the dynamic linker.
    fn read_relocations(
        &mut self,
        header: &elf::SectionHeader64<LE>,
        symbols: &SymbolTable<'a>,
        file: &'a [u8],
    ) -> object::Result<()> {
        let is_dynamic = self.is_linked && has(header, elf::SHF_ALLOC);
        let target = header.sh_info(LE) as usize;
        let code = self.sections.get(target).filter(|section| !section.code.is_empty());
        let base = match code {
            _ if is_dynamic => 0,
            Some(section) => self.base(section),
            None => return Ok(()),
        };
        for entry in entries(header, file)? {
            let relocation = self.relocation(entry?, base, symbols)?;
            if is_dynamic {
                self.dynamic_relocations.push(relocation)
            } else {
                self.sections[target].relocations.push(relocation)
            }
        }
        Ok(())
    }

    fn relocation(
        &self,
        entry: Crel,
        base: u64,
        table: &SymbolTable<'a>,
    ) -> object::Result<Relocation<'a>> {
        let (symbol, definition) = match entry.symbol() {
            Some(index) => (self.symbol_name(table, index)?, self.definition(table, index)?),
            None => (&[][..], None),
        };
        let offset = entry.r_offset.wrapping_sub(base);
        Ok(Relocation { offset, kind: entry.r_type.0, symbol, definition, addend: entry.r_addend })
    }

    fn symbol_name(&self, table: &SymbolTable<'a>, index: SymbolIndex) -> object::Result<&'a [u8]> {
        let symbol = table.symbol(index)?;
        let section = table.symbol_section(LE, symbol, index)?;
        match section.and_then(|number| self.sections.get(number.0)) {
            Some(section) if symbol.st_type() == elf::STT_SECTION => Ok(section.name),
            _ => table.symbol_name(LE, symbol),
        }
    }

    /// Also gives code the dynamic relocations that patch it. Those at one place keep their order.
    fn sort_relocations(&mut self) {
        self.dynamic_relocations.sort_by_key(|relocation| relocation.offset);
        for &relocation in &self.dynamic_relocations {
            let place = self.place_of(relocation.offset);
            let in_code = place.filter(|place| !self.sections[place.section].code.is_empty());
            if let Some(Place { section, offset }) = in_code {
                self.sections[section].relocations.push(Relocation { offset, ..relocation });
            }
        }
        for section in &mut self.sections {
            section.relocations.sort_by_key(|relocation| relocation.offset);
        }
    }
}

impl<'a> Section<'a> {
    fn of_code(name: &'a [u8], address: u64, code: &'a [u8]) -> Self {
        Self { name, address, code, size: code.len() as u64, relocations: Vec::new() }
    }
}

fn sections<'a>(table: &SectionTable<'a>, file: &'a [u8]) -> object::Result<Vec<Section<'a>>> {
    let section = |header| {
        let is_code = has(header, elf::SHF_EXECINSTR);
        // `.tbss` shares its addresses with the sections after it.
        let is_loaded = has(header, elf::SHF_ALLOC) && !has(header, elf::SHF_TLS);
        Ok(Section {
            name: table.section_name(LE, header)?,
            address: header.sh_addr(LE),
            code: if is_code { header.data(LE, file)? } else { &[] },
            relocations: Vec::new(),
            size: if is_code || is_loaded { header.sh_size(LE) } else { 0 },
        })
    };
    table.iter().map(section).collect()
}

fn segments<'a>(header: &Header, file: &'a [u8]) -> Result<Vec<Section<'a>>> {
    let is_code = |segment: &&elf::ProgramHeader64<LE>| {
        segment.p_type(LE) == elf::PT_LOAD && segment.p_flags(LE).0 & elf::PF_X.0 != 0
    };
    let section = |segment: &elf::ProgramHeader64<LE>| {
        let code = segment.data(LE, file).map_err(|()| corrupt("a segment ends after the file"))?;
        Ok(Section::of_code(b"LOAD", segment.p_vaddr(LE), code))
    };
    let segments = header.program_headers(LE, file).map_err(corrupt)?.iter().filter(is_code);
    check_total("segments", segments.clone().map(|segment| segment.p_filesz(LE)), file)?;
    segments.map(section).collect()
}

/// The relocations in a section, in any of ELF's three forms.
pub(crate) fn entries<'a>(
    header: &elf::SectionHeader64<LE>,
    file: &'a [u8],
) -> object::Result<impl Iterator<Item = object::Result<Crel>> + use<'a>> {
    let rela = header.rela(LE, file)?.map_or(&[][..], |(entries, _)| entries);
    let rel = header.rel(LE, file)?.map_or(&[][..], |(entries, _)| entries);
    let compact = header.crel(LE, file)?.into_iter().flat_map(|(entries, _)| entries);
    let rela = rela.iter().map(|entry| Crel::from_rela(entry, LE, false));
    Ok(rela.chain(rel.iter().map(|entry| Crel::from_rel(entry, LE))).map(Ok).chain(compact))
}

pub(crate) fn has(header: &elf::SectionHeader64<LE>, flag: elf::SectionFlags) -> bool {
    header.sh_flags(LE).0 & flag.0 != 0
}

/// Refuses a file that is not ELF64 for the instruction set, and says what it is instead.
pub(crate) fn identify(file: &[u8], Isa(wanted, isa): Isa) -> Result<()> {
    if file.starts_with(b"go object ") {
        return Err(error!(Unsupported, "this is one of Go's own objects, not an ELF file")
            .with_help("`loongasm as --syntax go` makes one of its source"));
    }
    if !is_elf(file) {
        return Err(error!(Unsupported, "this is not an ELF file"));
    }
    // These fields are in the same places in every kind of ELF file.
    let Some(&[_, _, _, _, class, order, .., first, second]) = file.first_chunk::<20>() else {
        return Err(error!(Corrupt, "the file is truncated: it ends within the ELF header"));
    };
    let is_big_endian = order == elf::ELFDATA2MSB.0;
    let machine = if is_big_endian { [second, first] } else { [first, second] };
    let what = match elf::Machine(u16::from_le_bytes(machine)) {
        found if found == wanted && class == elf::ELFCLASS32.0 => format!("32-bit {isa}"),
        found if found == wanted && is_big_endian => "a big-endian machine".into(),
        found if found == wanted => return Ok(()),
        other => match other.name() {
            Some(name) => name.trim_start_matches("EM_").into(),
            None => format!("machine {}", other.0),
        },
    };
    Err(error!(Unsupported, "this ELF file is for {what}, not for 64-bit {isa}"))
}

pub(crate) fn check_sizes(table: &SectionTable<'_>, file: &[u8]) -> Result<()> {
    // The null section's size may be the number of sections.
    let ranges = table.iter().skip(1).filter_map(|header| header.file_range(LE));
    check_total("sections", ranges.map(|(_, size)| size), file)
}

/// Parts that shared their bytes could make a small file cost quadratic time and memory.
fn check_total(parts: &str, sizes: impl Iterator<Item = u64>, file: &[u8]) -> Result<()> {
    if sizes.fold(0, u64::saturating_add) <= file.len() as u64 {
        Ok(())
    } else {
        Err(corrupt(format!("its {parts} are larger than the file")))
    }
}

pub(crate) fn corrupt(cause: impl core::fmt::Display) -> Error {
    error!(Corrupt, "the file is truncated or corrupt: {cause}")
}
