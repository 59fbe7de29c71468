//! Reads a relocatable object into a module.

use object::elf;

use super::file::{self, File, NameCopier};
use crate::error::Result;
use crate::module::section::SectionKind;
use crate::module::{
    Module, Place, RelocKind, Relocation, Section, SectionFlags, SymbolId, corrupt,
};

/// The relocation types that only offer a linker a saving, which ours does not take.
const HINTS: [elf::RelocationType; 5] = [
    elf::R_LARCH_RELAX,
    elf::R_LARCH_MARK_LA,
    elf::R_LARCH_MARK_PCREL,
    elf::R_LARCH_GNU_VTINHERIT,
    elf::R_LARCH_GNU_VTENTRY,
];

/// What linking needs of an object: its symbols, and the sections that are loaded.
///
/// Every section keeps its number, but one that is not loaded is empty and has no name.
pub(crate) fn loadable(file: &File<'_>) -> Result<Module> {
    with_flags(file, file::Section::flags)
}

/// Like [`loadable`], but each section has the flags that `flags_of` gives it.
pub(crate) fn with_flags<'a>(
    file: &File<'a>,
    flags_of: impl Fn(&file::Section<'a>) -> SectionFlags,
) -> Result<Module> {
    let mut module = Module::new();
    let symbols = file.symbols(elf::SHT_SYMTAB)?.to_vec()?;
    let mut names = NameCopier::new(file.bytes.len());
    for header in file.sections() {
        module.sections.push(section(&header, flags_of(&header), &mut names)?);
    }
    // A module has no null symbol, so its symbols are each one earlier than the file's.
    for symbol in symbols.into_iter().skip(1) {
        if let Place::Section { section, .. } = symbol.place
            && section.0 as usize >= module.sections.len()
        {
            return Err(corrupt("a symbol has no such section"));
        }
        module.add_symbol(symbol);
    }
    for header in file.sections() {
        add_relocations(&header, &mut module)?;
    }
    for section in &mut module.sections {
        section.relocations.sort_by_key(|relocation| relocation.offset);
    }
    Ok(module)
}

fn section(
    header: &file::Section<'_>,
    flags: SectionFlags,
    names: &mut NameCopier,
) -> Result<Section> {
    let mut section = Section::new("", flags);
    if !section.flags.is_loaded() {
        return Ok(section);
    }
    // A section can be linked without its name, so damage to that is no error.
    section.name = names.copy(header.name().unwrap_or_default())?;
    section.kind = header.kind();
    section.align = header.align().max(1);
    if section.kind == SectionKind::NO_BITS {
        section.reserved = header.size();
    } else {
        section.bytes = header.contents()?.into();
    }
    Ok(section)
}

/// Adds the relocations that `header` holds, if they are for a loaded section.
fn add_relocations(header: &file::Section<'_>, module: &mut Module) -> Result<()> {
    let number = header.relocated_section();
    if module.sections.get(number).is_none_or(|section| !section.flags.is_loaded()) {
        return Ok(());
    }
    for entry in header.relocations_with_addends()? {
        let file::Relocation { offset, kind, symbol, addend } = entry?;
        if HINTS.contains(&kind) {
            continue;
        }
        // LA32 has the same types, and ELF32 has one byte for them, so none will ever be greater.
        let kind = u8::try_from(kind.0).map_err(|_| corrupt("a relocation has no such type"))?;
        let symbol = match symbol {
            None => SymbolId::NONE,
            Some(number) if number <= module.symbols.len() => module.symbol_id(number - 1),
            Some(_) => return Err(corrupt("a relocation has no such symbol")),
        };
        let relocation = Relocation { offset, kind: RelocKind(kind), symbol, addend };
        module.sections[number].relocations.push(relocation);
    }
    Ok(())
}
