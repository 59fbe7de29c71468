//! Links a module into one buffer, in as few pages as their protections allow.
//!
//! Code and stubs come first, then the GOT and the constants, then the variables. Each of the three
//! has pages of its own. Zeros come last, since they may be too many to reach across. Thread-local
//! sections are left out.

use alloc::borrow::Cow;
use alloc::collections::BTreeSet;

use super::layout::{Class, Layout, Part, Spacing};
use super::linker::{self, Import, Loader};
use super::memory::{Buffer, Memory};
use super::patch::Patch;
use super::stubs;
use crate::error::{Error, Result, error};
use crate::module::{Binding, Module, Symbol, SymbolId, SymbolKind};

/// The size of a process's address space.
const MAX_SIZE: u64 = 1 << 47;

/// A module that is laid out for one buffer. The numbers are offsets in that.
#[allow(dead_code, reason = "only a LoongArch host maps and protects the pages")]
pub(crate) struct Packed<'m> {
    pub(crate) layout: Layout<'m>,
    /// Where the module's own code ends, and the stubs start.
    pub(crate) code_end: u64,
    /// Where the read-only pages start.
    pub(crate) constants: u64,
    /// Where the writable pages start.
    pub(crate) variables: u64,
    /// Whole pages, and at least one.
    pub(crate) size: u64,
    /// What the address must be a multiple of. It is at least a page.
    pub(crate) align: u64,
}

impl<'m> Packed<'m> {
    pub(crate) fn new(module: &'m Module, page: u64) -> Result<Self> {
        let loaded = module.sections.iter().filter(|section| section.flags.is_loaded());
        let relocations = loaded.flat_map(|section| &section.relocations);
        let in_got: BTreeSet<SymbolId> = (relocations.clone())
            .filter(|relocation| relocation.kind.uses_got())
            .map(|relocation| relocation.symbol)
            .collect();

        let mut layout = Layout::new(module, 0..MAX_SIZE, Spacing::Tight);
        layout.place_sections(|class, _| class == Class::Code)?;
        let code_end = layout.reserve(stubs::room(module, relocations), 4)?;
        layout.stubs = Some(code_end);

        let constants = layout.reserve(0, page)?;
        layout.place_got(in_got.into_iter().collect(), 1)?;
        layout.place_sections(|class, _| class == Class::Constants)?;

        let variables = layout.reserve(0, page)?;
        layout.place_sections(|class, _| class == Class::Variables)?;
        layout.place_sections(|class, _| class == Class::Zeros)?;
        layout.place_commons()?;

        let size = layout.end.next_multiple_of(page).max(page);
        Ok(Self { code_end, constants, variables, size, align: layout.align, layout })
    }

    /// Writes the module into `buffer`, which must be [`size`](Self::size) zeros.
    ///
    /// `resolve` is asked once for the address of each symbol that the module uses and does not define.
    /// `None` makes a weak symbol null, and is an error for any other.
    pub(crate) fn link(
        &self,
        buffer: &mut Buffer<'_>,
        resolve: impl FnMut(&str) -> Option<u64>,
    ) -> Result<()> {
        linker::link(&self.layout, buffer.base, &mut BufferLoader { buffer, resolve })
    }
}

struct BufferLoader<'a, 'b, R> {
    buffer: &'a mut Buffer<'b>,
    resolve: R,
}

impl<R: FnMut(&str) -> Option<u64>> Loader for BufferLoader<'_, '_, R> {
    fn memory(&mut self) -> &mut impl Memory {
        self.buffer
    }

    fn load(&mut self, part: &Part, bytes: Cow<'_, [u8]>) -> Result<()> {
        let stored = self.buffer.set(self.buffer.base + part.room.start, &bytes);
        stored.ok_or_else(|| error!(Limit, "the module does not fit its buffer"))
    }

    fn import(&mut self, _: SymbolId, symbol: &Symbol) -> Option<Import> {
        if symbol.kind == SymbolKind::ThreadLocal {
            return None;
        }
        let null = (symbol.binding == Binding::Weak).then_some(0);
        (self.resolve)(&symbol.name).or(null).map(Import::Address)
    }

    fn descriptor_function(&mut self) -> Option<u64> {
        None
    }

    fn leave(&mut self, _: Patch, reason: impl FnOnce() -> Error) -> Result<()> {
        Err(reason())
    }
}
