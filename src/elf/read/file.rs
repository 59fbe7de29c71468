//! A view of an ELF file: its sections, segments, symbols and relocations, and where the file has them.
//!
//! It borrows from the file, and reads a table only when asked, so damage to one hides no other. Nothing
//! is allocated by a size that the file merely claims, so memory stays in proportion to its length.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use object::read::elf::{
    Crel, FileHeader, ProgramHeader, SectionHeader, SectionTable, Sym, SymbolTable as Symbols,
};
use object::{LittleEndian as LE, SymbolIndex, elf};

use super::class::{Class, either, in_class, wide};
use crate::error::{Result, error};
use crate::module::section::SectionKind;
use crate::module::symbol::Visibility;
use crate::module::{self, Binding, Place, SectionFlags, SectionId, SymbolKind, corrupt};

/// Where a file says whether it is ELF32 or ELF64.
const CLASS: usize = 4;

type Header32 = elf::FileHeader32<LE>;
type Header64 = elf::FileHeader64<LE>;

/// The instruction set that a file must be for.
#[derive(Clone, Copy)]
pub(crate) struct Isa {
    machine: elf::Machine,
    name: &'static str,
    may_be_32_bit: bool,
}

pub(crate) const LOONGARCH: Isa =
    Isa { machine: elf::EM_LOONGARCH, name: "LoongArch", may_be_32_bit: false };
pub(crate) const ANY_LOONGARCH: Isa = Isa { may_be_32_bit: true, ..LOONGARCH };
pub(crate) const X86: Isa = Isa { machine: elf::EM_X86_64, name: "x86", may_be_32_bit: false };

/// A relocatable object, an executable or a shared library.
#[derive(Clone, Copy)]
pub(crate) struct File<'a> {
    pub(crate) bytes: &'a [u8],
    headers: Class<Headers<'a, Header32>, Headers<'a, Header64>>,
}

type Headers<'a, H> = (&'a H, SectionTable<'a, H>);

#[derive(Clone, Copy)]
pub(crate) struct Section<'a> {
    /// The whole file.
    bytes: &'a [u8],
    header: Class<InTable<'a, Header32>, InTable<'a, Header64>>,
}

type InTable<'a, H> = (&'a <H as FileHeader>::SectionHeader, SectionTable<'a, H>);

pub(crate) struct Segment<'a> {
    pub(crate) kind: elf::ProgramType,
    pub(crate) address: u64,
    pub(crate) memory_size: u64,
    pub(crate) file_offset: u64,
    pub(crate) file_size: u64,
    pub(crate) is_writable: bool,
    pub(crate) is_executable: bool,
    /// `None` if the file is too short for them.
    contents: Option<&'a [u8]>,
}

/// `.symtab` or `.dynsym`. It is empty if the file has no such section.
pub(crate) struct SymbolTable<'a> {
    table: Class<Symbols<'a, Header32>, Symbols<'a, Header64>>,
    file_size: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Symbol<'t, 'a> {
    index: SymbolIndex,
    entry: Class<Entry<'t, 'a, Header32>, Entry<'t, 'a, Header64>>,
}

type Entry<'t, 'a, H> = (&'a <H as FileHeader>::Sym, &'t Symbols<'a, H>);

#[derive(Clone, Copy)]
pub(crate) struct Relocation {
    /// In a linked file, an address.
    pub(crate) offset: u64,
    /// Any number, known to the psABI or not.
    pub(crate) kind: elf::RelocationType,
    /// A number in the symbol table, which need not have that many.
    pub(crate) symbol: Option<usize>,
    pub(crate) addend: i64,
}

pub(crate) fn is_elf(file: &[u8]) -> bool {
    file.starts_with(&elf::ELFMAG)
}

/// The psABI's name for a relocation type, including those that we never write.
pub(crate) fn relocation_name(kind: u32) -> Option<&'static str> {
    elf::NAMES_R_LARCH.name(elf::RelocationType(kind))
}

impl<'a> File<'a> {
    pub(crate) fn parse(bytes: &'a [u8], isa: Isa) -> Result<Self> {
        identify(bytes, isa)?;
        let header = if bytes[CLASS] == elf::ELFCLASS32.0 {
            Class::Elf32(Header32::parse(bytes).map_err(corrupt)?)
        } else {
            Class::Elf64(Header64::parse(bytes).map_err(corrupt)?)
        };
        let headers =
            in_class!(header, header => (header, header.sections(LE, bytes).map_err(corrupt)?));
        let file = Self { bytes, headers };
        // The null section's size may be the number of sections.
        let ranges = file.sections().skip(1).filter_map(|section| section.file_range());
        file.check_total("sections", ranges.map(|range| range.end.wrapping_sub(range.start)))?;
        Ok(file)
    }

    /// Whether its sections have their addresses, and its code its final bytes.
    pub(crate) fn is_linked(&self) -> bool {
        either!(self.headers, (header, _) => header.e_type(LE)) != elf::ET_REL
    }

    pub(crate) fn is_32_bit(&self) -> bool {
        matches!(self.headers, Class::Elf32(_))
    }

    pub(crate) fn is_position_independent(&self) -> bool {
        either!(self.headers, (header, _) => header.e_type(LE)) == elf::ET_DYN
    }

    pub(crate) fn entry(&self) -> Option<u64> {
        Some(either!(self.headers, (header, _) => wide(header.e_entry(LE))))
            .filter(|&entry| entry != 0)
    }

    pub(crate) fn has_section_headers(&self) -> bool {
        either!(self.headers, (_, sections) => !sections.is_empty())
    }

    /// The sections in the order of their numbers, from the null section on.
    pub(crate) fn sections(&self) -> impl Iterator<Item = Section<'a>> + use<'a> {
        let bytes = self.bytes;
        let headers = match self.headers {
            Class::Elf32((_, table)) => {
                Class::Elf32(table.iter().map(move |it| Class::Elf32((it, table))))
            }
            Class::Elf64((_, table)) => {
                Class::Elf64(table.iter().map(move |it| Class::Elf64((it, table))))
            }
        };
        headers.map(move |header| Section { bytes, header })
    }

    pub(crate) fn segments(&self) -> Result<impl Iterator<Item = Segment<'a>> + Clone + use<'a>> {
        let bytes = self.bytes;
        let headers = in_class!(self.headers, (header, _) => header.program_headers(LE, bytes).map_err(corrupt)?);
        Ok(
            in_class!(headers, headers => headers.iter().map(move |header| Segment::new(header, bytes))),
        )
    }

    /// `kind` is `SHT_SYMTAB` or `SHT_DYNSYM`.
    pub(crate) fn symbols(&self, kind: elf::SectionType) -> Result<SymbolTable<'a>> {
        let table = in_class!(self.headers, (_, sections) => sections.symbols(LE, self.bytes, kind).map_err(corrupt)?);
        Ok(SymbolTable { table, file_size: self.bytes.len() })
    }

    /// Refuses parts that are larger together than the file. By sharing their bytes, they could make a
    /// small file cost quadratic time and memory.
    pub(super) fn check_total(&self, parts: &str, sizes: impl Iterator<Item = u64>) -> Result<()> {
        if sizes.fold(0, u64::saturating_add) > self.bytes.len() as u64 {
            return Err(corrupt(format!("its {parts} are larger than the file")));
        }
        Ok(())
    }
}

impl<'a> Section<'a> {
    pub(crate) fn name(&self) -> Result<&'a [u8]> {
        either!(self.header, (header, table) => table.section_name(LE, header)).map_err(corrupt)
    }

    pub(crate) fn kind(&self) -> SectionKind {
        SectionKind(either!(self.header, (header, _) => header.sh_type(LE)).0)
    }

    /// ELF defines no flag in the upper 32 bits.
    pub(crate) fn flags(&self) -> SectionFlags {
        SectionFlags(either!(self.header, (header, _) => header.sh_flags(LE)).0 as u32)
    }

    pub(crate) fn address(&self) -> u64 {
        either!(self.header, (header, _) => wide(header.sh_addr(LE)))
    }

    pub(crate) fn size(&self) -> u64 {
        either!(self.header, (header, _) => wide(header.sh_size(LE)))
    }

    pub(crate) fn align(&self) -> u64 {
        either!(self.header, (header, _) => wide(header.sh_addralign(LE)))
    }

    /// The offsets in the file that the header claims for the contents. A section of zeros has none.
    fn file_range(&self) -> Option<Range<u64>> {
        either!(self.header, (header, _) => header.file_range(LE))
            .map(|(offset, size)| offset..offset.wrapping_add(size))
    }

    pub(crate) fn contents(&self) -> Result<&'a [u8]> {
        either!(self.header, (header, _) => header.data(LE, self.bytes)).map_err(corrupt)
    }

    /// For a section of relocations: the number of the section that they apply to.
    pub(crate) fn relocated_section(&self) -> usize {
        either!(self.header, (header, _) => header.sh_info(LE)) as usize
    }

    /// For a section of relocations: whether their symbols are those of `symbols`.
    pub(crate) fn refers_to(&self, symbols: &SymbolTable<'_>) -> bool {
        either!(self.header, (header, _) => header.link(LE))
            == either!(&symbols.table, table => table.section())
    }

    /// The relocations that it holds, in any of ELF's three forms. Most sections hold none.
    pub(crate) fn relocations(&self) -> Result<impl Iterator<Item = Result<Relocation>> + use<'a>> {
        let bytes = self.bytes;
        let entries = in_class!(self.header, (header, _) => {
            let rela = header.rela(LE, bytes).map_err(corrupt)?;
            let rel = header.rel(LE, bytes).map_err(corrupt)?;
            let compact = header.crel(LE, bytes).map_err(corrupt)?;
            let rela = rela.map_or(&[][..], |(entries, _)| entries).iter();
            let rel = rel.map_or(&[][..], |(entries, _)| entries).iter();
            (rela.map(|entry| Ok(Crel::from_rela(entry, LE, false))))
                .chain(rel.map(|entry| Ok(Crel::from_rel(entry, LE))))
                .chain(compact.into_iter().flat_map(|(entries, _)| entries))
        });
        Ok(entries.map(|entry| {
            let entry = entry.map_err(corrupt)?;
            Ok(Relocation {
                offset: entry.r_offset,
                kind: entry.r_type,
                symbol: entry.symbol().map(|index| index.0),
                addend: entry.r_addend,
            })
        }))
    }

    /// Like [`relocations`](Self::relocations), for those who would apply them, and so need true addends.
    pub(crate) fn relocations_with_addends(
        &self,
    ) -> Result<impl Iterator<Item = Result<Relocation>> + use<'a>> {
        if either!(self.header, (header, _) => header.sh_type(LE)) == elf::SHT_REL {
            return Err(corrupt("it has relocations without addends, which the psABI forbids"));
        }
        self.relocations()
    }

    /// The addresses in a section of type `SHT_RELR`. Any other section holds none.
    pub(crate) fn packed_relative_relocations(
        &self,
    ) -> Result<impl Iterator<Item = u64> + use<'a>> {
        Ok(in_class!(self.header, (header, _) => {
            header.relr(LE, self.bytes).map_err(corrupt)?.into_iter().flatten().map(wide)
        }))
    }
}

impl<'a> Segment<'a> {
    fn new(header: &impl ProgramHeader<Endian = LE>, file: &'a [u8]) -> Self {
        Self {
            kind: header.p_type(LE),
            address: header.p_vaddr(LE).into(),
            memory_size: header.p_memsz(LE).into(),
            file_offset: header.p_offset(LE).into(),
            file_size: header.p_filesz(LE).into(),
            is_writable: header.p_flags(LE).0 & elf::PF_W.0 != 0,
            is_executable: header.p_flags(LE).0 & elf::PF_X.0 != 0,
            contents: header.data(LE, file).ok(),
        }
    }

    pub(crate) fn contents(&self) -> Result<&'a [u8]> {
        self.contents.ok_or_else(|| corrupt("a segment ends after the file"))
    }
}

impl<'a> SymbolTable<'a> {
    pub(crate) fn is_empty(&self) -> bool {
        either!(&self.table, table => table.is_empty())
    }

    pub(crate) fn get(&self, number: usize) -> Result<Symbol<'_, 'a>> {
        let index = SymbolIndex(number);
        let entry = in_class!(&self.table, table => (table.symbol(index).map_err(corrupt)?, table));
        Ok(Symbol { index, entry })
    }

    /// The symbols in the order of their numbers, from the null symbol on.
    pub(crate) fn iter(&self) -> impl Iterator<Item = Symbol<'_, 'a>> {
        let count = either!(&self.table, table => table.len());
        (0..count).map(|number| {
            let entry = in_class!(&self.table, table => (&table.symbols()[number], table));
            Symbol { index: SymbolIndex(number), entry }
        })
    }

    /// Copies of all the symbols, by their numbers. A [`Place::Section`] has the file's number for the
    /// section, and in a linked file its offset is an address.
    pub(crate) fn to_vec(&self) -> Result<Vec<module::Symbol>> {
        let mut names = NameCopier::new(self.file_size);
        self.iter().map(|symbol| symbol.copy(&mut names)).collect()
    }
}

impl<'a> Symbol<'_, 'a> {
    pub(crate) fn name(&self) -> Result<&'a [u8]> {
        either!(self.entry, (entry, table) => table.symbol_name(LE, entry)).map_err(corrupt)
    }

    /// The number of the section that defines it, which the file need not have.
    pub(crate) fn section(&self) -> Result<Option<usize>> {
        let section =
            either!(self.entry, (entry, table) => table.symbol_section(LE, entry, self.index));
        Ok(section.map_err(corrupt)?.map(|number| number.0))
    }

    pub(crate) fn kind(&self) -> elf::SymbolType {
        either!(self.entry, (entry, _) => entry.st_type())
    }

    pub(crate) fn value(&self) -> u64 {
        either!(self.entry, (entry, _) => wide(entry.st_value(LE)))
    }

    pub(crate) fn size(&self) -> u64 {
        either!(self.entry, (entry, _) => wide(entry.st_size(LE)))
    }

    pub(crate) fn is_local(&self) -> bool {
        either!(self.entry, (entry, _) => entry.is_local())
    }

    fn copy(&self, names: &mut NameCopier) -> Result<module::Symbol> {
        let name = names.copy(self.name()?)?;
        let place = match self.section()? {
            Some(number) => {
                Place::Section { section: SectionId(number as u32), offset: self.value() }
            }
            None if either!(self.entry, (entry, _) => entry.is_common(LE)) => {
                Place::Common { align: self.value() }
            }
            // Nothing else can define a symbol that has no name, such as the null symbol.
            None if either!(self.entry, (entry, _) => entry.is_undefined(LE))
                && !name.is_empty() =>
            {
                Place::Undefined
            }
            None => Place::Absolute(self.value()),
        };
        let binding = match either!(self.entry, (entry, _) => entry.st_bind()) {
            elf::STB_LOCAL => Binding::Local,
            elf::STB_WEAK => Binding::Weak,
            elf::STB_GNU_UNIQUE => Binding::Unique,
            _ => Binding::Global,
        };
        let visibility = match either!(self.entry, (entry, _) => entry.st_visibility()) {
            elf::STV_INTERNAL => Visibility::Internal,
            elf::STV_HIDDEN => Visibility::Hidden,
            elf::STV_PROTECTED => Visibility::Protected,
            _ => Visibility::Default,
        };
        let kind = match self.kind() {
            elf::STT_OBJECT => SymbolKind::Object,
            elf::STT_FUNC => SymbolKind::Function,
            elf::STT_FILE => SymbolKind::File,
            elf::STT_TLS => SymbolKind::ThreadLocal,
            elf::STT_GNU_IFUNC => SymbolKind::Indirect,
            _ => SymbolKind::Unknown,
        };
        Ok(module::Symbol { name, binding, visibility, kind, place, size: self.size() })
    }
}

/// Copies names out of a file, up to a total. Names may share their bytes, which would let a small file
/// cost quadratic memory.
pub(super) struct NameCopier {
    allowance: usize,
}

impl NameCopier {
    pub(super) fn new(file_size: usize) -> Self {
        Self { allowance: file_size.saturating_mul(8) }
    }

    pub(super) fn copy(&mut self, name: &[u8]) -> Result<String> {
        self.allowance = (self.allowance.checked_sub(name.len()))
            .ok_or_else(|| corrupt("its names are far longer than the file"))?;
        Ok(String::from_utf8_lossy(name).into_owned())
    }
}

/// Refuses a file that is not ELF for the instruction set, and says what it is instead.
fn identify(file: &[u8], Isa { machine: wanted, name: isa, may_be_32_bit }: Isa) -> Result<()> {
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
        found if found == wanted && class == elf::ELFCLASS32.0 && !may_be_32_bit => {
            format!("32-bit {isa}")
        }
        found if found == wanted && is_big_endian => "a big-endian machine".into(),
        found if found == wanted => return Ok(()),
        other => match other.name() {
            Some(name) => name.trim_start_matches("EM_").into(),
            None => format!("machine {}", other.0),
        },
    };
    Err(error!(Unsupported, "this ELF file is for {what}, not for 64-bit {isa}"))
}
