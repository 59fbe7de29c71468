//! The code of an ELF file, with the symbols and relocations that say what it is.

use alloc::vec::Vec;

use object::elf;

use super::file::{self, File, Isa, SymbolTable};
use crate::error::Result;
use crate::module::SectionFlags;

/// A relocatable object, an executable or a shared library.
pub(crate) struct Object<'a> {
    /// Whether its sections have their addresses, and its code its final bytes.
    pub(crate) is_linked: bool,
    /// Whether it has no `.symtab`, so that most of its functions have no symbol.
    pub(crate) is_stripped: bool,
    pub(crate) is_32_bit: bool,
    /// The whole file, or nothing for raw code.
    pub(crate) file: &'a [u8],
    /// By their numbers in the file. A file without section headers has its executable segments here.
    pub(crate) sections: Vec<Section<'a>>,
    /// The symbols that name a place in code or in loaded data, from `.symtab` or else `.dynsym`.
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
    /// Empty unless the section is loaded, and has a name that jump tables may be under.
    pub(crate) constants: &'a [u8],
    /// The relocations of its code or its constants, in order.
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
    /// Whether it is the resolver of an indirect function.
    pub(crate) is_resolver: bool,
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
    /// Empty if there is no symbol. The symbol of a section has the section's name.
    pub(crate) symbol: &'a [u8],
    /// Where the symbol is, if this file defines it.
    pub(crate) definition: Option<Place>,
    pub(crate) addend: i64,
}

impl Relocation<'_> {
    /// Whether it gives an instruction its target: the symbol plus the addend.
    pub(crate) fn is_direct(&self) -> bool {
        const DIRECT: [elf::RelocationType; 8] = [
            elf::R_LARCH_B16,
            elf::R_LARCH_B21,
            elf::R_LARCH_B26,
            elf::R_LARCH_PCREL20_S2,
            elf::R_LARCH_CALL36,
            elf::R_LARCH_CALL30,
            // These two are from before psABI 2.0.
            elf::R_LARCH_SOP_PUSH_PCREL,
            elf::R_LARCH_SOP_PUSH_PLT_PCREL,
        ];
        DIRECT.contains(&elf::RelocationType(self.kind))
    }
}

impl<'a> Object<'a> {
    pub(crate) fn parse(bytes: &'a [u8], isa: Isa) -> Result<Self> {
        let file = File::parse(bytes, isa)?;
        let sections = if file.has_section_headers() { sections(&file)? } else { segments(&file)? };
        let mut object = Self {
            file: bytes,
            is_32_bit: file.is_32_bit(),
            ..Self::new(sections, file.is_linked())
        };
        object.read_tables(&file)?;
        Ok(object)
    }

    /// Raw code, as the one nameless section of a linked file.
    pub(crate) fn raw(code: &'a [u8], address: u64) -> Self {
        Self::new(alloc::vec![Section::of_code(b"", address, code)], true)
    }

    /// A linked file that is not ELF, from the name, the address and the bytes of each section of code.
    #[cfg(feature = "check")]
    pub(crate) fn foreign(
        file: &'a [u8],
        code: impl Iterator<Item = (&'a [u8], u64, &'a [u8])>,
    ) -> Self {
        let sections = code.map(|(name, address, code)| Section::of_code(name, address, code));
        Self { file, ..Self::new(sections.collect(), true) }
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
            is_32_bit: false,
            file: &[],
            sections,
            symbols: Vec::new(),
            dynamic_relocations: Vec::new(),
            by_address,
        }
    }

    fn read_tables(&mut self, file: &File<'a>) -> Result<()> {
        let full = file.symbols(elf::SHT_SYMTAB)?;
        let dynamic = file.symbols(elf::SHT_DYNSYM)?;
        self.is_stripped = full.is_empty();
        self.read_symbols(if self.is_stripped { &dynamic } else { &full })?;
        for section in file.sections() {
            let symbols = if section.refers_to(&dynamic) { &dynamic } else { &full };
            self.read_relocations(&section, symbols)?;
        }
        self.sort_relocations();
        Ok(())
    }

    fn read_symbols(&mut self, table: &SymbolTable<'a>) -> Result<()> {
        for symbol in table.iter() {
            let is_function = match symbol.kind() {
                elf::STT_FUNC | elf::STT_GNU_IFUNC => true,
                elf::STT_NOTYPE | elf::STT_OBJECT => false,
                _ => continue,
            };
            if let Some(place) = self.definition(symbol)? {
                self.symbols.push(Symbol {
                    name: symbol.name()?,
                    place,
                    size: symbol.size(),
                    is_function,
                    is_resolver: symbol.kind() == elf::STT_GNU_IFUNC,
                    is_data: symbol.kind() == elf::STT_OBJECT,
                    is_local: symbol.is_local(),
                });
            }
        }
        Ok(())
    }

    /// Where a symbol is, if that is in code or in loaded data.
    fn definition(&self, symbol: file::Symbol<'_, 'a>) -> Result<Option<Place>> {
        Ok(symbol.section()?.and_then(|number| {
            let section = self.sections.get(number).filter(|section| section.size != 0)?;
            let offset = symbol.value().wrapping_sub(self.base(section));
            (offset <= section.size).then_some(Place { section: number, offset })
        }))
    }

    /// What the file's symbols and relocations count a section's bytes from.
    fn base(&self, section: &Section<'_>) -> u64 {
        if self.is_linked { section.address } else { 0 }
    }

    /// Reads the section, if it holds relocations that concern code or the dynamic linker.
    fn read_relocations(
        &mut self,
        header: &file::Section<'a>,
        symbols: &SymbolTable<'a>,
    ) -> Result<()> {
        let is_dynamic = self.is_linked && header.flags().has(SectionFlags::ALLOC);
        let target = header.relocated_section();
        let code =
            self.sections.get(target).filter(|it| !it.code.is_empty() || !it.constants.is_empty());
        let base = match code {
            _ if is_dynamic => 0,
            Some(section) => self.base(section),
            None => return Ok(()),
        };
        for entry in header.relocations()? {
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
        entry: file::Relocation,
        base: u64,
        table: &SymbolTable<'a>,
    ) -> Result<Relocation<'a>> {
        let mut relocation = Relocation {
            offset: entry.offset.wrapping_sub(base),
            kind: entry.kind.0,
            symbol: &[],
            definition: None,
            addend: entry.addend,
        };
        if let Some(number) = entry.symbol {
            let symbol = table.get(number)?;
            relocation.symbol = self.symbol_name(symbol)?;
            relocation.definition = self.definition(symbol)?;
        }
        Ok(relocation)
    }

    fn symbol_name(&self, symbol: file::Symbol<'_, 'a>) -> Result<&'a [u8]> {
        match symbol.section()?.and_then(|number| self.sections.get(number)) {
            Some(section) if symbol.kind() == elf::STT_SECTION => Ok(section.name),
            _ => symbol.name(),
        }
    }

    /// Also gives code the dynamic relocations that patch it. Relocations at one place keep their order.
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
        Self {
            name,
            address,
            code,
            constants: &[],
            size: code.len() as u64,
            relocations: Vec::new(),
        }
    }
}

fn sections<'a>(file: &File<'a>) -> Result<Vec<Section<'a>>> {
    let section = |header: file::Section<'a>| {
        let flags = header.flags();
        let is_code = flags.has(SectionFlags::EXECUTE);
        // `.tbss` shares its addresses with the sections after it.
        let is_loaded = flags.has(SectionFlags::ALLOC) && !flags.has(SectionFlags::TLS);
        let name = header.name()?;
        let has_tables = is_loaded
            && !is_code
            && (name.starts_with(b".rodata") || name.starts_with(b".data.rel.ro"));
        Ok(Section {
            name,
            constants: if has_tables { header.contents().unwrap_or_default() } else { &[] },
            address: header.address(),
            code: if is_code { header.contents()? } else { &[] },
            relocations: Vec::new(),
            size: if is_code || is_loaded { header.size() } else { 0 },
        })
    };
    file.sections().map(section).collect()
}

/// The executable segments, as sections.
fn segments<'a>(file: &File<'a>) -> Result<Vec<Section<'a>>> {
    let code =
        file.segments()?.filter(|segment| segment.kind == elf::PT_LOAD && segment.is_executable);
    file.check_total("segments", code.clone().map(|segment| segment.file_size))?;
    code.map(|segment| Ok(Section::of_code(b"LOAD", segment.address, segment.contents()?)))
        .collect()
}
