//! Writes a [`Module`] as an ELF relocatable object for the LP64D ABI.
//!
//! ```
//! use loongasm::module::{Binding, Module};
//!
//! let mut module = Module::new();
//! let counter = module.symbol("counter");
//! module.define_variable(counter, Binding::Global, &[0; 8], 8)?;
//! assert!(loongasm::elf::write(&module)?.starts_with(b"\x7fELF"));
//! # Ok::<(), loongasm::Error>(())
//! ```

use alloc::vec::Vec;

use object::write::{self, Object};
use object::{Architecture, BinaryFormat, Endianness, elf};

use crate::error::{Result, error};
use crate::module::section::SectionKind;
use crate::module::{Binding, Module, Place, Section, SectionFlags, Symbol};

/// Its presence tells the linker that the stack need not be executable.
const STACK_NOTE: &str = ".note.GNU-stack";

/// The bytes of the object file.
pub fn write(module: &Module) -> Result<Vec<u8>> {
    let mut object = Object::new(BinaryFormat::Elf, Architecture::LoongArch64, Endianness::Little);
    object.flags = file_flags(module);
    let sections: Vec<_> =
        module.sections.iter().map(|section| add_section(&mut object, section)).collect();
    if module.sections.iter().all(|section| section.name != STACK_NOTE) {
        object.add_section(Vec::new(), STACK_NOTE.into(), object::SectionKind::Other);
    }
    let symbols = module.symbols.iter().map(|symbol| add_symbol(&mut object, symbol, &sections));
    let symbols = symbols.collect::<Result<Vec<_>>>()?;
    let failure = |error| error!(Limit, "the module does not fit an ELF file: {error}");
    for (section, &id) in module.sections.iter().zip(&sections) {
        for relocation in &section.relocations {
            // Always the symbol itself: its section plus an addend goes wrong under linker relaxation.
            let relocation = write::Relocation {
                offset: relocation.offset,
                symbol: symbols[relocation.symbol.0 as usize],
                addend: relocation.addend,
                flags: object::RelocationFlags::Elf {
                    r_type: elf::RelocationType(relocation.kind.number()),
                },
            };
            object.add_relocation(id, relocation).map_err(failure)?;
        }
    }
    object.write().map_err(failure)
}

fn file_flags(module: &Module) -> object::FileFlags {
    // GNU ld honours the flag that retains a section only in a GNU file.
    let is_gnu = module.sections.iter().any(|section| section.flags.has(SectionFlags::RETAIN));
    object::FileFlags::Elf {
        os_abi: if is_gnu { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE },
        abi_version: 0,
        e_flags: elf::EF_LARCH_ABI_DOUBLE_FLOAT | elf::EF_LARCH_OBJABI_V1,
    }
}

fn add_section<'a>(object: &mut Object<'a>, section: &'a Section) -> write::SectionId {
    let is_reserved = section.kind == SectionKind::NoBits;
    let kind = if is_reserved {
        object::SectionKind::UninitializedData
    } else {
        object::SectionKind::Data
    };
    let id = object.add_section(Vec::new(), section.name.as_bytes().into(), kind);
    let written = object.section_mut(id);
    written.flags = object::SectionFlags::Elf {
        sh_type: elf::SectionType(section.kind as u32),
        sh_flags: elf::SectionFlags(section.flags.0.into()),
    };
    if is_reserved {
        written.append_bss(section.reserved, section.align);
    } else {
        written.set_data(section.bytes.as_slice(), section.align);
    }
    id
}

fn add_symbol(
    object: &mut Object<'_>,
    symbol: &Symbol,
    sections: &[write::SectionId],
) -> Result<write::SymbolId> {
    if symbol.name.is_empty() || symbol.name.contains('\0') {
        return Err(error!(Symbol, "{:?} cannot be the name of an ELF symbol", symbol.name));
    }
    let (section, value) = match symbol.place {
        Place::Undefined => (write::SymbolSection::Undefined, 0),
        Place::Common { align } => (write::SymbolSection::Common, align),
        Place::Section { section, offset } => {
            (write::SymbolSection::Section(sections[section.0 as usize]), offset)
        }
    };
    let (binding, scope) = match symbol.binding {
        Binding::Local => (elf::STB_LOCAL, object::SymbolScope::Compilation),
        Binding::Global => (elf::STB_GLOBAL, object::SymbolScope::Dynamic),
        Binding::Weak => (elf::STB_WEAK, object::SymbolScope::Dynamic),
    };
    Ok(object.add_symbol(write::Symbol {
        name: symbol.name.as_bytes().into(),
        value,
        size: symbol.size,
        // The flags say all that matters, and this kind spares `object` an index by name.
        kind: object::SymbolKind::Label,
        scope,
        weak: symbol.binding == Binding::Weak,
        section,
        flags: object::SymbolFlags::Elf {
            st_info: elf::SymbolInfo::new(binding, elf::SymbolType(symbol.kind as u8)),
            st_other: elf::SymbolOther(symbol.visibility as u8),
        },
    }))
}
