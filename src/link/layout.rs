//! Gives each part of a module its offset from the address that the module will be linked at.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::padding::Padding;
use crate::error::{Result, error};
use crate::module::section::{SectionKind, is_in_family};
use crate::module::{Module, Place, Section, SectionFlags, SectionId, SymbolId, SymbolKind};

/// Where the parts of one module go. They lie in the order in which its loader places them.
pub(crate) struct Layout<'m> {
    pub(crate) module: &'m Module,
    spacing: Spacing,
    /// The offset that no part may pass.
    limit: u64,
    /// Where the next part may start.
    pub(crate) end: u64,
    /// What the address must be a multiple of, for each part to have its alignment.
    pub(super) align: u64,
    pub(super) parts: Vec<Part>,
    /// By section, if it is placed: its offset, and what is deleted from it.
    sections: Vec<Option<(u64, Padding)>>,
    /// The offsets of the common symbols, by their indices.
    commons: BTreeMap<usize, u64>,
    pub(super) got: Got,
    /// The offset of the room for stubs. Without that, a symbol out of reach stays so.
    pub(super) stubs: Option<u64>,
    /// What each thread's `$tp` points to a copy of.
    pub(crate) thread_locals: Range<u64>,
}

/// How close the parts of a layout lie.
#[derive(Clone, Copy)]
pub(crate) enum Spacing {
    /// As close as their alignments allow.
    Tight,
    /// Each has pages of this size to itself, with at least one byte to spare.
    Pages(u64),
}

/// Something that takes up memory.
pub(crate) struct Part {
    pub(crate) contents: Contents,
    /// Its offsets, with any bytes to spare.
    pub(crate) room: Range<u64>,
}

#[derive(Clone, Copy)]
pub(crate) enum Contents {
    Section(SectionId),
    Got,
    /// A common symbol.
    Common,
}

/// The global offset table.
#[derive(Default)]
pub(super) struct Got {
    pub(super) offset: u64,
    pub(super) entry_size: u64,
    /// The symbol of each entry.
    pub(super) symbols: Vec<SymbolId>,
}

/// What a section holds, as far as that decides where it goes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Class {
    Code,
    Constants,
    Variables,
    Zeros,
    ThreadVariables,
    ThreadZeros,
}

impl Class {
    /// `None` for a section that is not loaded.
    pub(crate) fn of(section: &Section) -> Option<Self> {
        if !section.flags.is_loaded() {
            return None;
        }
        let is_zeros = section.kind == SectionKind::NO_BITS;
        // An object file marks these writable only so that the dynamic linker can relocate them.
        let is_relro = is_in_family(&section.name, ".data.rel.ro")
            || [SectionKind::INIT_ARRAY, SectionKind::FINI_ARRAY].contains(&section.kind);
        Some(if section.flags.has(SectionFlags::EXECUTE) {
            Self::Code
        } else if section.flags.has(SectionFlags::TLS) {
            if is_zeros { Self::ThreadZeros } else { Self::ThreadVariables }
        } else if is_relro || !section.flags.has(SectionFlags::WRITE) {
            Self::Constants
        } else if is_zeros {
            Self::Zeros
        } else {
            Self::Variables
        })
    }
}

impl<'m> Layout<'m> {
    /// A layout with no parts yet, which may use these offsets.
    pub(crate) fn new(module: &'m Module, offsets: Range<u64>, spacing: Spacing) -> Self {
        Self {
            module,
            spacing,
            limit: offsets.end,
            end: offsets.start,
            align: 1,
            parts: Vec::new(),
            sections: vec![None; module.sections.len()],
            commons: BTreeMap::new(),
            got: Got::default(),
            stubs: None,
            thread_locals: 0..0,
        }
    }

    /// Sets `size` bytes aside, and returns their offset.
    pub(crate) fn reserve(&mut self, size: u64, align: u64) -> Result<u64> {
        let (unit, spare) = match self.spacing {
            Spacing::Tight => (1, 0),
            Spacing::Pages(page) => (page, 1),
        };
        let too_large = || error!(Limit, "the module does not fit an address space");
        let start = self.end.checked_next_multiple_of(align.max(unit)).ok_or_else(too_large)?;
        let end = start.saturating_add(size).saturating_add(spare);
        if end > self.limit {
            return Err(too_large());
        }
        self.end = end.next_multiple_of(unit);
        self.align = self.align.max(align);
        Ok(start)
    }

    fn place(&mut self, contents: Contents, size: u64, align: u64) -> Result<u64> {
        let start = self.reserve(size, align)?;
        self.parts.push(Part { contents, room: start..self.end });
        Ok(start)
    }

    /// Places the loaded sections that `is_wanted` picks, in the module's order.
    pub(crate) fn place_sections(
        &mut self,
        is_wanted: impl Fn(Class, &Section) -> bool,
    ) -> Result<()> {
        for (section, index) in self.module.sections.iter().zip(0..) {
            let Some(class) = Class::of(section).filter(|&class| is_wanted(class, section)) else {
                continue;
            };
            let align = if class == Class::Code { section.align.max(4) } else { section.align };
            let start = self.place(Contents::Section(SectionId(index)), section.size(), align)?;
            self.sections[index as usize] = Some((start, Padding::new(section, start)?));
        }
        Ok(())
    }

    /// Places the thread-local sections, and returns the offsets of those with initial contents.
    pub(crate) fn place_thread_locals(&mut self) -> Result<Range<u64>> {
        let start = self.end;
        self.place_sections(|class, _| class == Class::ThreadVariables)?;
        let template = start..self.end;
        self.place_sections(|class, _| class == Class::ThreadZeros)?;
        self.thread_locals = start..self.end;
        Ok(template)
    }

    /// Places a GOT with an entry for each of `symbols`. An address takes one word, and a thread-local
    /// symbol needs four.
    pub(crate) fn place_got(&mut self, symbols: Vec<SymbolId>, words_per_entry: u64) -> Result<()> {
        let entry_size = 8 * words_per_entry;
        let offset = self.place(Contents::Got, symbols.len() as u64 * entry_size, 8)?;
        self.got = Got { offset, entry_size, symbols };
        Ok(())
    }

    /// Places the common symbols, but for thread-local ones, which are left to the loader.
    pub(crate) fn place_commons(&mut self) -> Result<()> {
        for (index, symbol) in self.module.symbols.iter().enumerate() {
            if let Place::Common { align } = symbol.place
                && symbol.kind != SymbolKind::ThreadLocal
            {
                let start = self.place(Contents::Common, symbol.size, align)?;
                self.commons.insert(index, start);
            }
        }
        Ok(())
    }

    /// A section's offset and what is deleted from it, if it is placed.
    pub(crate) fn section(&self, id: SectionId) -> Option<(u64, &Padding)> {
        let (offset, padding) = self.sections[id.0 as usize].as_ref()?;
        Some((*offset, padding))
    }

    /// The sections that are placed, in the module's order, as [`section`](Self::section) gives them.
    pub(crate) fn sections(&self) -> impl Iterator<Item = (&'m Section, u64, &Padding)> {
        self.module.sections.iter().zip(&self.sections).filter_map(|(section, placed)| {
            let (offset, padding) = placed.as_ref()?;
            Some((section, *offset, padding))
        })
    }

    /// The address of the symbol with this index, if the module gives it one once it is linked at `base`.
    pub(crate) fn address_of(&self, index: usize, base: u64) -> Option<u64> {
        match self.module.symbols[index].place {
            Place::Undefined => None,
            Place::Absolute(address) => Some(address),
            Place::Common { .. } => Some(base + self.commons.get(&index)?),
            Place::Section { section, offset } => {
                let (start, padding) = self.section(section)?;
                Some((base + start).wrapping_add(padding.linked_offset(offset)))
            }
        }
    }

    /// The size of the symbol with this index, less the padding that is deleted from it.
    pub(crate) fn size_of(&self, index: usize) -> u64 {
        let symbol = &self.module.symbols[index];
        if let Place::Section { section, offset } = symbol.place
            && let Some((_, padding)) = self.section(section)
        {
            let end = offset.saturating_add(symbol.size);
            return padding.linked_offset(end) - padding.linked_offset(offset);
        }
        symbol.size
    }
}
