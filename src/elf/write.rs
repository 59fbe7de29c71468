//! Writes a relocatable object.
//!
//! The sections come in this order: groups, which must precede their members; the module's own; their
//! relocations; and the tables of symbols and names.

use alloc::vec;
use alloc::vec::Vec;

use object::write::elf::{Encoder, FileHeader, FileHeaderLayout, Rel, SectionHeader, Sym};
use object::{LittleEndian, elf};

use crate::error::{Result, error};
use crate::module::section::SectionKind;
use crate::module::{
    Binding, Module, Place, Section, SectionFlags, SectionId, Symbol, SymbolId, SymbolKind,
};

/// Its presence tells the linker that the stack need not be executable.
const STACK_NOTE: &str = ".note.GNU-stack";

/// The bytes of the object file.
pub fn write(module: &Module) -> Result<Vec<u8>> {
    write_placed(module, &[])
}

/// As [`write()`], and gives the first sections these addresses.
pub(crate) fn write_placed(module: &Module, addresses: &[u64]) -> Result<Vec<u8>> {
    if !module.abi.is_64_bit() {
        check_fits_32_bits(module)?;
    }
    let mut writer = Writer::new(module);
    writer.groups();
    for (index, section) in module.sections.iter().enumerate() {
        writer.section(section, addresses.get(index).copied().unwrap_or(0));
    }
    if writer.adds_stack_note {
        writer.add(
            STACK_NOTE,
            SectionHeader {
                sh_type: elf::SHT_PROGBITS,
                sh_addralign: 1,
                ..SectionHeader::default()
            },
            |_| {},
        );
    }
    module
        .sections
        .iter()
        .zip(0..)
        .for_each(|(section, id)| writer.relocations(section, SectionId(id)));
    writer.symbols()?;
    writer.finish()
}

/// The encoder would cut a larger number short.
fn check_fits_32_bits(module: &Module) -> Result<()> {
    let fits = |number: i64| (i32::MIN.into()..=u32::MAX.into()).contains(&number);
    let too_large =
        |name: &str| Err(error!(Limit, "`{name}` has a number that does not fit ELF32"));
    for symbol in &module.symbols {
        let value = match symbol.place {
            Place::Undefined => 0,
            Place::Absolute(value)
            | Place::Common { align: value }
            | Place::Section { offset: value, .. } => value,
        };
        if !fits(value as i64) || !fits(symbol.size as i64) {
            return too_large(&symbol.name);
        }
    }
    for section in &module.sections {
        let mut addends = section.relocations.iter().map(|relocation| relocation.addend);
        if !fits(section.reserved as i64) || !addends.all(fits) {
            return too_large(&section.name);
        }
    }
    Ok(())
}

struct Writer<'a> {
    module: &'a Module,
    encoder: Encoder<LittleEndian>,
    out: Vec<u8>,
    /// Without the null header that comes first.
    headers: Vec<SectionHeader>,
    section_names: Vec<u8>,
    adds_stack_note: bool,
    /// The symbols in the order of the file, which has the local ones first.
    symbol_order: Vec<&'a Symbol>,
    /// By symbol: its index in the file.
    symbol_indices: Vec<u32>,
    /// By section: the index of its relocations, if it has any.
    relocation_indices: Vec<Option<u32>>,
    symbol_table_index: u32,
}

impl<'a> Writer<'a> {
    fn new(module: &'a Module) -> Self {
        let encoder = Encoder::new(LittleEndian, module.abi.is_64_bit(), elf::EM_LOONGARCH);
        let adds_stack_note = module.sections.iter().all(|section| section.name != STACK_NOTE);
        let mut symbol_order = Vec::with_capacity(module.symbols.len());
        let mut symbol_indices = vec![0; module.symbols.len()];
        for (id, index) in module.symbol_table_order().zip(1..) {
            symbol_order.push(&module.symbols[id.0 as usize]);
            symbol_indices[id.0 as usize] = index;
        }
        // The null section, the groups, the module's sections and the note come before the relocations.
        let mut next_index =
            (1 + module.groups.len() + module.sections.len() + usize::from(adds_stack_note)) as u32;
        let mut relocation_indices = vec![None; module.sections.len()];
        for (section, index) in module.sections.iter().zip(&mut relocation_indices) {
            if !section.relocations.is_empty() {
                *index = Some(next_index);
                next_index += 1;
            }
        }
        // An estimate: a relocation has 24 bytes, and a symbol as many again for its name.
        let contents: usize = module
            .sections
            .iter()
            .map(|section| section.bytes.len() + 24 * section.relocations.len() + 256)
            .sum();
        let mut out = Vec::with_capacity(contents + 48 * symbol_order.len() + 1024);
        out.resize(encoder.file_header_size() as usize, 0);
        Self {
            module,
            encoder,
            out,
            headers: Vec::new(),
            section_names: vec![0],
            adds_stack_note,
            symbol_order,
            symbol_indices,
            relocation_indices,
            symbol_table_index: next_index,
        }
    }

    fn index_of(&self, section: SectionId) -> u32 {
        1 + self.module.groups.len() as u32 + section.0
    }

    fn symbol_index(&self, symbol: SymbolId) -> u32 {
        if symbol == SymbolId::NONE { 0 } else { self.symbol_indices[symbol.0 as usize] }
    }

    /// Adds a section whose contents `fill` appends to the file.
    fn add(&mut self, name: &str, header: SectionHeader, fill: impl FnOnce(&mut Self)) {
        let sh_name = add_name(&mut self.section_names, name);
        // Only a section's address needs its full alignment. Its place in the file is aligned to at most 16.
        self.out
            .resize(self.out.len().next_multiple_of(header.sh_addralign.clamp(1, 16) as usize), 0);
        let start = self.out.len();
        fill(self);
        let sh_size = header.sh_size + (self.out.len() - start) as u64;
        self.headers.push(SectionHeader { sh_name, sh_offset: start as u64, sh_size, ..header });
    }

    fn groups(&mut self) {
        let flags = |is_comdat| vec![if is_comdat { elf::GRP_COMDAT.0 } else { 0 }];
        let mut contents: Vec<Vec<u32>> =
            self.module.groups.iter().map(|group| flags(group.is_comdat)).collect();
        for ((section, id), relocations) in
            self.module.sections.iter().zip(0..).zip(&self.relocation_indices)
        {
            if let Some(group) = section.group {
                contents[group]
                    .extend([self.index_of(SectionId(id))].into_iter().chain(*relocations));
            }
        }
        for (group, words) in self.module.groups.iter().zip(contents) {
            let sh_link = self.symbol_table_index;
            let sh_info = self.symbol_index(group.signature);
            let header = SectionHeader { sh_link, sh_info, ..self.encoder.comdat_section_header() };
            self.add(".group", header, |this| {
                this.out.extend(words.into_iter().flat_map(u32::to_le_bytes))
            });
        }
    }

    fn section(&mut self, section: &Section, address: u64) {
        let header = SectionHeader {
            sh_addr: address,
            sh_type: elf::SectionType(section.kind.0),
            sh_flags: elf::SectionFlags(section.flags.0.into()),
            sh_size: if section.kind == SectionKind::NO_BITS { section.reserved } else { 0 },
            sh_link: section.link.map_or(0, |link| self.index_of(link)),
            sh_addralign: section.align,
            sh_entsize: section.entry_size,
            ..SectionHeader::default()
        };
        self.add(&section.name, header, |this| this.out.extend_from_slice(&section.bytes));
    }

    /// Each relocation names its own symbol: that symbol's section plus an addend goes wrong under relaxation.
    fn relocations(&mut self, section: &Section, id: SectionId) {
        if section.relocations.is_empty() {
            return;
        }
        let mut header = self.encoder.relocation_section_header(true);
        header.sh_link = self.symbol_table_index;
        header.sh_info = self.index_of(id);
        header.sh_flags = elf::SectionFlags(
            elf::SHF_INFO_LINK.0 | u64::from(section.flags.0 & SectionFlags::GROUP.0),
        );
        self.add(&alloc::format!(".rela{}", section.name), header, |this| {
            for relocation in &section.relocations {
                let r_sym = this.symbol_index(relocation.symbol);
                let r_type = elf::RelocationType(relocation.kind.number());
                let entry =
                    Rel { r_offset: relocation.offset, r_sym, r_type, r_addend: relocation.addend };
                this.encoder.relocation(&mut this.out, true, &entry);
            }
        });
    }

    fn symbols(&mut self) -> Result<()> {
        let symbols = core::mem::take(&mut self.symbol_order);
        if let Some(symbol) =
            symbols.iter().find(|symbol| symbol.name.is_empty() || symbol.name.contains('\0'))
        {
            return Err(error!(Symbol, "{:?} cannot be the name of an ELF symbol", symbol.name));
        }
        let locals = 1 + symbols.partition_point(|symbol| symbol.binding == Binding::Local) as u32;
        let mut names = vec![0];
        let mut large_indices = vec![0];
        self.add(
            ".symtab",
            self.encoder.symtab_section_header(self.symbol_table_index + 1, locals),
            |this| {
                this.encoder.null_symbol(&mut this.out);
                for symbol in symbols {
                    let entry = this.symbol(symbol, add_name(&mut names, &symbol.name));
                    large_indices.push(this.encoder.symbol(&mut this.out, &entry).unwrap_or(0));
                }
            },
        );
        if u32::try_from(names.len()).is_err() {
            return Err(error!(Limit, "the names of the symbols take more than 4 GiB"));
        }
        self.add(".strtab", self.encoder.strtab_section_header(), |this| {
            this.out.extend_from_slice(&names)
        });
        if large_indices.iter().any(|&index| index != 0) {
            let header = self.encoder.symtab_shndx_section_header(self.symbol_table_index);
            self.add(".symtab_shndx", header, |this| {
                this.out.extend(large_indices.into_iter().flat_map(u32::to_le_bytes))
            });
        }
        Ok(())
    }

    fn symbol(&self, symbol: &Symbol, st_name: u32) -> Sym {
        let (section, st_shndx, st_value) = match symbol.place {
            Place::Undefined => (None, elf::SHN_UNDEF, 0),
            Place::Absolute(value) => (None, elf::SHN_ABS, value),
            Place::Common { align } => (None, elf::SHN_COMMON, align),
            Place::Section { section, offset } => {
                (Some(self.index_of(section)), elf::SHN_UNDEF, offset)
            }
        };
        let binding = match symbol.binding {
            Binding::Local => elf::STB_LOCAL,
            Binding::Global => elf::STB_GLOBAL,
            Binding::Weak => elf::STB_WEAK,
            Binding::Unique => elf::STB_GNU_UNIQUE,
        };
        let st_info = elf::SymbolInfo::new(binding, elf::SymbolType(symbol.kind as u8));
        let st_other = elf::SymbolOther(symbol.visibility as u8);
        Sym { section, st_name, st_info, st_other, st_shndx, st_value, st_size: symbol.size }
    }

    fn finish(mut self) -> Result<Vec<u8>> {
        self.add(".shstrtab", self.encoder.strtab_section_header(), |this| {
            this.out.append(&mut this.section_names)
        });
        self.out.resize(self.out.len().next_multiple_of(8), 0);
        let last = self.headers.len() as u32;
        let layout = FileHeaderLayout {
            e_shoff: self.out.len() as u64,
            section_num: last + 1,
            shstrtab_index: last,
            ..FileHeaderLayout::default()
        };
        self.encoder.null_section_header(&mut self.out, &layout);
        self.headers.iter().for_each(|header| self.encoder.section_header(&mut self.out, header));
        let mut start = Vec::new();
        self.encoder
            .file_header(&mut start, &file_header(self.module), &layout)
            .map_err(|error| error!(Limit, "the module does not fit an ELF file: {error}"))?;
        self.out[..start.len()].copy_from_slice(&start);
        Ok(self.out)
    }
}

/// Appends a name to a string table, and returns where it is.
fn add_name(table: &mut Vec<u8>, name: &str) -> u32 {
    let start = table.len() as u32;
    table.extend_from_slice(name.as_bytes());
    table.push(0);
    start
}

fn file_header(module: &Module) -> FileHeader {
    // GNU tools honour their own extensions only in a file that is marked as theirs.
    let is_gnu = module.sections.iter().any(|section| section.flags.has(SectionFlags::RETAIN))
        || module
            .symbols
            .iter()
            .any(|symbol| symbol.binding == Binding::Unique || symbol.kind == SymbolKind::Indirect);
    FileHeader {
        os_abi: if is_gnu { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE },
        e_type: elf::ET_REL,
        e_machine: elf::EM_LOONGARCH,
        e_flags: elf::FileFlags(module.abi.modifier() | elf::EF_LARCH_OBJABI_V1.0),
        ..FileHeader::default()
    }
}
