//! Links a module into one buffer, in as few pages as their protections allow.

use alloc::borrow::Cow;
use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

use super::layout::{Class, Layout, Part, Spacing};
use super::linked::Linked;
use super::linker::{self, Import, Loader};
use super::memory::{Buffer, Memory};
use super::patch::Patch;
use super::{refuse, stubs};
use crate::error::{Error, Result, error};
use crate::module::section::EH_FRAME;
use crate::module::{Binding, Module, Symbol, SymbolId, SymbolKind, check_alignment};

/// The size of a process's address space.
const MAX_SIZE: u64 = 1 << 47;

/// A module that is laid out for one buffer: code and stubs, then the GOT and the constants, then the variables.
pub struct Plan<'m> {
    pub(crate) layout: Layout<'m>,
    /// Where the module's own code ends, and the stubs start.
    code_end: u64,
    /// Where the read-only pages start.
    constants: u64,
    /// The offsets of the writable pages.
    variables: Range<u64>,
    /// Where the constants end. Unless the plan is split, the variables start there.
    fixed_end: u64,
    /// The offset of the unwind table.
    unwind_table: Option<u64>,
}

impl<'m> Plan<'m> {
    /// Gives the code, the constants and the variables pages of their own, of `page_size` bytes. With 1 they
    /// lie as close as their alignments allow.
    ///
    /// It refuses thread-local variables, indirect functions, and whatever else needs the C library's loader.
    pub fn new(module: &'m Module, page_size: usize) -> Result<Self> {
        check_alignment(page_size as u64)?;
        refuse::unsupported(module)?;
        Self::lay_out(module, page_size as u64, None)
    }

    /// A plan for two buffers. The variables and the unwind table, which would only spread the code out, go in
    /// the second, which is `distance` bytes after the first.
    pub(crate) fn split(module: &'m Module, distance: u64) -> Result<Self> {
        refuse::unsupported(module)?;
        Self::lay_out(module, 1, Some(distance))
    }

    fn lay_out(module: &'m Module, page: u64, distance: Option<u64>) -> Result<Self> {
        let loaded = module.sections.iter().filter(|section| section.flags.is_loaded());
        let relocations = loaded.flat_map(|section| &section.relocations);
        let in_got: BTreeSet<SymbolId> = (relocations.clone())
            .filter(|relocation| relocation.kind.uses_got())
            .map(|relocation| relocation.symbol)
            .collect();

        let limit = MAX_SIZE.min(isize::MAX as u64);
        let mut layout = Layout::new(module, 0..limit, Spacing::Tight);
        layout.place_sections(|class, _| class == Class::Code)?;
        let code_end = layout.reserve(stubs::room(module, relocations), 4)?;
        layout.stubs = Some(code_end);

        let constants = layout.reserve(0, page)?;
        if !in_got.is_empty() {
            layout.place_got(in_got.into_iter().collect(), 1)?;
        }
        layout.place_sections(|class, it| class == Class::Constants && it.name != EH_FRAME)?;
        let mut unwind_table = None;
        if distance.is_none() {
            unwind_table = place_unwind_table(&mut layout)?;
        }
        let fixed_end = layout.reserve(0, page)?;

        let variables = distance.unwrap_or(0).max(fixed_end);
        layout.end = variables;
        if distance.is_some() {
            unwind_table = place_unwind_table(&mut layout)?;
        }
        layout.place_sections(|class, it| class == Class::Variables && it.name != EH_FRAME)?;
        // Zeros come last, since they may be too many to reach across.
        layout.place_sections(|class, _| class == Class::Zeros)?;
        layout.place_commons()?;
        let variables = variables..layout.reserve(0, page)?;
        Ok(Self { layout, code_end, constants, variables, fixed_end, unwind_table })
    }

    /// How many bytes the buffer needs.
    pub fn size(&self) -> usize {
        self.variables.end as usize
    }

    /// What the address must be a multiple of. It is at least a page.
    pub fn alignment(&self) -> usize {
        self.layout.align as usize
    }

    /// The bytes of the buffer that must be readable and executable.
    pub fn code(&self) -> Range<usize> {
        0..self.constants as usize
    }

    /// The bytes that must be readable.
    pub fn constants(&self) -> Range<usize> {
        self.constants as usize..self.fixed_end as usize
    }

    /// The bytes that must be readable and writable.
    pub fn variables(&self) -> Range<usize> {
        self.variables.start as usize..self.variables.end as usize
    }

    /// Writes the module to the start of `buffer`, whose first byte will run at `address`. On an error the buffer
    /// is as it was.
    ///
    /// `resolve` is asked once for the address of each symbol that the module uses and does not define. That
    /// may be at any distance. `None` makes a weak symbol null, and is an error for any other.
    pub fn link(
        &self,
        buffer: &mut [u8],
        address: u64,
        mut resolve: impl FnMut(&str) -> Option<u64>,
    ) -> Result<Linked> {
        self.link_by_id(buffer, address, &mut |_, name| resolve(name))
    }

    pub(super) fn link_by_id(
        &self,
        buffer: &mut [u8],
        address: u64,
        resolve: Resolver<'_>,
    ) -> Result<Linked> {
        let buffer = fitted(buffer, address, self.size(), self.alignment())?;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(buffer.len()).map_err(|_| error!(Limit, "out of memory"))?;
        bytes.resize(buffer.len(), 0);
        let linked =
            self.link_into(&mut Buffer { base: address, bytes: &mut bytes }, address, resolve)?;
        buffer.copy_from_slice(&bytes);
        Ok(linked)
    }

    /// Writes the module into `memory`, which must be zeros.
    pub(crate) fn link_into(
        &self,
        memory: &mut impl Memory,
        base: u64,
        resolve: Resolver<'_>,
    ) -> Result<Linked> {
        linker::link(&self.layout, base, &mut BufferLoader { memory, base, resolve })?;
        let unwind_table = self.unwind_table.map(|offset| base + offset);
        Linked::new(&self.layout, base, base + self.code_end, unwind_table, memory)
    }
}

/// Finds the address of a symbol, given its handle and its name.
type Resolver<'a> = &'a mut dyn FnMut(SymbolId, &str) -> Option<u64>;

/// Places `.eh_frame`, if the module has it, and returns its offset.
fn place_unwind_table(layout: &mut Layout<'_>) -> Result<Option<u64>> {
    layout.place_sections(|_, section| section.name == EH_FRAME)?;
    let placed = layout.module.find_section(EH_FRAME).and_then(|id| layout.section(id));
    let Some((offset, _)) = placed else { return Ok(None) };
    // An unwinder reads on until an entry whose length is zero.
    layout.reserve(4, 4)?;
    Ok(Some(offset))
}

/// The first `size` bytes of `buffer`, if it has them and they can run at `address`.
pub(super) fn fitted(
    buffer: &mut [u8],
    address: u64,
    size: usize,
    alignment: usize,
) -> Result<&mut [u8]> {
    if !address.is_multiple_of(alignment as u64) {
        return Err(error!(Operand, "the address {address:#x} is no multiple of {alignment}"));
    }
    if address.checked_add(size as u64).is_none() {
        return Err(error!(
            Limit,
            "{size} bytes at {address:#x} pass the end of the address space"
        ));
    }
    let room = buffer.len();
    let too_small = || error!(Limit, "the buffer has {room} bytes, and the code needs {size}");
    buffer.get_mut(..size).ok_or_else(too_small)
}

impl fmt::Debug for Plan<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan")
            .field("code", &self.code())
            .field("constants", &self.constants())
            .field("variables", &self.variables())
            .finish_non_exhaustive()
    }
}

struct BufferLoader<'a, 'r, M> {
    memory: &'a mut M,
    base: u64,
    resolve: Resolver<'r>,
}

impl<M: Memory> Loader for BufferLoader<'_, '_, M> {
    fn memory(&mut self) -> &mut impl Memory {
        self.memory
    }

    fn load(&mut self, part: &Part, bytes: Cow<'_, [u8]>) -> Result<()> {
        let stored = self.memory.set(self.base + part.room.start, &bytes);
        stored.ok_or_else(|| error!(Limit, "the module does not fit its buffer"))
    }

    fn import(&mut self, id: SymbolId, symbol: &Symbol) -> Option<Import> {
        if symbol.kind == SymbolKind::ThreadLocal {
            return None;
        }
        let null = (symbol.binding == Binding::Weak).then_some(0);
        (self.resolve)(id, &symbol.name).or(null).map(Import::Address)
    }

    fn descriptor_function(&mut self) -> Option<u64> {
        None
    }

    fn leave(&mut self, _: Patch, reason: impl FnOnce() -> Error) -> Result<()> {
        Err(reason())
    }
}
