//! Gives each part of a module its offset, before any address is known.
//!
//! Code and stubs come first, then the GOT and the constants, then the variables. Each of the three
//! has pages of its own. Zeros come last, since they may be too many to reach across.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec;
use alloc::vec::Vec;

use super::{refuse, stubs};
use crate::error::{Result, error};
use crate::module::section::{SectionKind, is_in_family};
use crate::module::{Module, Place, Relocation, Section, SectionFlags, SymbolId};

/// The size of a process's address space.
const MAX_SIZE: u64 = 1 << 47;

#[derive(Debug, Default)]
pub(super) struct Layout {
    /// By section, if it is loaded.
    pub(super) sections: Vec<Option<u64>>,
    /// By the symbol's index.
    pub(super) commons: BTreeMap<usize, u64>,
    pub(super) got: BTreeMap<SymbolId, u64>,
    pub(super) stubs: u64,
    /// Where the read-only pages start.
    pub(super) constants: u64,
    /// Where the writable pages start.
    pub(super) variables: u64,
    /// Whole pages, and at least one.
    pub(super) size: u64,
    /// What the address must be a multiple of. It is at least a page.
    pub(super) align: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Code,
    Constants,
    Variables,
    Zeros,
}

impl Layout {
    pub(super) fn new(module: &Module, page: u64) -> Result<Self> {
        refuse::unsupported(module)?;
        let mut layout = Self { sections: vec![None; module.sections.len()], ..Self::default() };
        layout.place_sections(module, Class::Code)?;
        layout.stubs = layout.reserve(stubs::room(module, relocations(module)), 4)?;

        layout.constants = layout.reserve(0, page)?;
        layout.place_got(module)?;
        layout.place_sections(module, Class::Constants)?;

        layout.variables = layout.reserve(0, page)?;
        layout.place_sections(module, Class::Variables)?;
        layout.place_sections(module, Class::Zeros)?;
        layout.place_commons(module)?;
        layout.size = layout.size.next_multiple_of(page).max(page);
        Ok(layout)
    }

    fn reserve(&mut self, size: u64, align: u64) -> Result<u64> {
        let start = self.size.next_multiple_of(align.max(1));
        let end = start.checked_add(size).filter(|&end| end <= MAX_SIZE);
        self.size = end.ok_or_else(|| error!(Limit, "the module does not fit an address space"))?;
        self.align = self.align.max(align);
        Ok(start)
    }

    fn place_sections(&mut self, module: &Module, wanted: Class) -> Result<()> {
        let least_align = if wanted == Class::Code { 4 } else { 1 };
        for (index, section) in module.sections.iter().enumerate() {
            if class(section) == Some(wanted) {
                let start = self.reserve(section.size(), section.align.max(least_align))?;
                self.sections[index] = Some(start);
            }
        }
        Ok(())
    }

    fn place_got(&mut self, module: &Module) -> Result<()> {
        let users = relocations(module).filter(|relocation| relocation.kind.uses_got());
        for symbol in users.map(|relocation| relocation.symbol).collect::<BTreeSet<_>>() {
            let entry = self.reserve(8, 8)?;
            self.got.insert(symbol, entry);
        }
        Ok(())
    }

    fn place_commons(&mut self, module: &Module) -> Result<()> {
        for (index, symbol) in module.symbols.iter().enumerate() {
            if let Place::Common { align } = symbol.place {
                let start = self.reserve(symbol.size, align)?;
                self.commons.insert(index, start);
            }
        }
        Ok(())
    }
}

fn class(section: &Section) -> Option<Class> {
    let has = |flag| section.flags.has(flag);
    // An object file marks these writable only so that the dynamic linker can relocate them.
    let is_relro = is_in_family(&section.name, ".data.rel.ro")
        || [SectionKind::INIT_ARRAY, SectionKind::FINI_ARRAY].contains(&section.kind);
    Some(match section.kind {
        _ if !has(SectionFlags::ALLOC) => return None,
        _ if has(SectionFlags::EXECUTE) => Class::Code,
        _ if is_relro || !has(SectionFlags::WRITE) => Class::Constants,
        SectionKind::NO_BITS => Class::Zeros,
        _ => Class::Variables,
    })
}

/// Those of the sections that are loaded.
fn relocations(module: &Module) -> impl Iterator<Item = &Relocation> {
    let loaded = module.sections.iter().filter(|section| class(section).is_some());
    loaded.flat_map(|section| &section.relocations)
}
