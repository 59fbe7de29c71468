//! Loads the parts of a layout, resolves their symbols and applies their relocations.

use alloc::borrow::Cow;
use alloc::collections::BTreeSet;
use alloc::vec;
use alloc::vec::Vec;

use super::layout::{Contents, Layout, Part};
use super::memory::Memory;
use super::padding::Padding;
use super::patch::{Patch, Target};
use super::stubs::{self, Stubs};
use crate::error::{Error, Result, error};
use crate::module::{Place, Relocation, Section, Symbol, SymbolId, SymbolKind, corrupt};

/// What a module is linked into.
pub(crate) trait Loader {
    /// The memory of the parts that are loaded.
    fn memory(&mut self) -> &mut impl Memory;

    /// Gives a part its memory, which holds `bytes` and then zeros. Parts come in the order of their offsets.
    fn load(&mut self, part: &Part, bytes: Cow<'_, [u8]>) -> Result<()>;

    /// Finds a symbol that the module leaves to others. It is asked at most once for each.
    fn import(&mut self, id: SymbolId, symbol: &Symbol) -> Option<Import>;

    /// The address of the function that TLS descriptors point to, if the loader has one.
    fn descriptor_function(&mut self) -> Option<u64>;

    /// Hears of a relocation that cannot be applied. Linking goes on unless this fails.
    fn leave(&mut self, patch: Patch, reason: impl FnOnce() -> Error) -> Result<()>;
}

/// What a loader says of a symbol.
pub(crate) enum Import {
    Address(u64),
    /// A thread-local variable at this offset from `$tp`.
    TpOffset(u64),
}

/// Links the module of `layout` to run at `base`.
pub(crate) fn link(layout: &Layout<'_>, base: u64, loader: &mut impl Loader) -> Result<()> {
    let mut linker = Linker {
        layout,
        base,
        loader,
        resolutions: vec![Resolution::Pending; layout.module.symbols.len() + 1],
        stubs: layout.stubs.map(|offset| Stubs::at(base + offset)),
    };
    linker.load_parts()?;
    linker.fill_got()?;
    for (section, offset, padding) in layout.sections() {
        linker.relocate(section, base + offset, padding)?;
    }
    Ok(())
}

struct Linker<'a, L> {
    layout: &'a Layout<'a>,
    base: u64,
    loader: &'a mut L,
    /// By symbol. The last is that of [`SymbolId::NONE`].
    resolutions: Vec<Resolution>,
    stubs: Option<Stubs>,
}

#[derive(Clone, Copy)]
enum Resolution {
    Pending,
    Found(Target),
    Missing,
}

impl<L: Loader> Linker<'_, L> {
    fn load_parts(&mut self) -> Result<()> {
        for part in &self.layout.parts {
            let mut bytes = Cow::default();
            if let Contents::Section(id) = part.contents
                && let Some((_, padding)) = self.layout.section(id)
            {
                bytes = padding.remove_from(&self.layout.module.sections[id.0 as usize].bytes);
            }
            self.loader.load(part, bytes)?;
        }
        Ok(())
    }

    /// The entry of a missing symbol stays zero. Each relocation that refers to it is left.
    fn fill_got(&mut self) -> Result<()> {
        let got = &self.layout.got;
        for (&symbol, number) in got.symbols.iter().zip(0..) {
            let entry = self.base + got.offset + number * got.entry_size;
            let Some(target) = self.target(symbol) else { continue };
            *self.resolution(symbol) =
                Resolution::Found(Target { got_entry: Some(entry), ..target });
            let words = target.got_words(|| self.loader.descriptor_function().unwrap_or(0));
            let words = words.map(u64::to_le_bytes);
            self.loader
                .memory()
                .set(entry, &words.as_flattened()[..got.entry_size as usize])
                .ok_or_else(|| error!(Limit, "there is no memory for the global offset table"))?;
        }
        Ok(())
    }

    fn resolution(&mut self, symbol: SymbolId) -> &mut Resolution {
        let last = self.resolutions.len() - 1;
        &mut self.resolutions[if symbol == SymbolId::NONE { last } else { symbol.0 as usize }]
    }

    fn target(&mut self, symbol: SymbolId) -> Option<Target> {
        match *self.resolution(symbol) {
            Resolution::Found(target) => Some(target),
            Resolution::Missing => None,
            Resolution::Pending => {
                let target = self.resolve(symbol);
                *self.resolution(symbol) = target.map_or(Resolution::Missing, Resolution::Found);
                target
            }
        }
    }

    fn resolve(&mut self, id: SymbolId) -> Option<Target> {
        if id == SymbolId::NONE {
            return Some(Target::at(0));
        }
        let symbol = &self.layout.module.symbols[id.0 as usize];
        if !symbol.is_imported()
            && let Some(address) = self.layout.address_of(id.0 as usize, self.base)
        {
            return Some(Target { tp_offset: self.tp_offset(address), ..Target::at(address) });
        }
        // A thread-local variable with no place here may yet have one among the loader's.
        if !symbol.is_imported() && symbol.kind != SymbolKind::ThreadLocal {
            return None;
        }
        Some(match self.loader.import(id, symbol)? {
            Import::Address(address) => Target::at(address),
            Import::TpOffset(offset) => Target { tp_offset: Some(offset), ..Target::at(0) },
        })
    }

    /// It goes by the address, since the symbol of a thread-local section is not marked as thread-local.
    fn tp_offset(&self, address: u64) -> Option<u64> {
        let block = &self.layout.thread_locals;
        let offset = address.checked_sub(self.base + block.start)?;
        (offset < block.end - block.start).then_some(offset)
    }

    /// Applies the relocations of a section that is loaded at `start`.
    fn relocate(&mut self, section: &Section, start: u64, padding: &Padding) -> Result<()> {
        let extensions: BTreeSet<_> = (section.relocations.iter())
            .filter(|relocation| relocation.kind.extends_reach())
            .map(|relocation| (relocation.offset, relocation.symbol))
            .collect();
        for relocation in section.relocations.iter().filter(|entry| !entry.kind.is_marker()) {
            let Relocation { offset, kind, symbol, addend } = *relocation;
            if offset >= section.size() || padding.deletes(offset) {
                return Err(corrupt("a relocation lies outside its section"));
            }
            // In a sequence of four, the `lu32i.d` is two instructions after the first.
            let is_extended = extensions.contains(&(offset + 8, symbol));
            let patch =
                Patch { kind, place: start + padding.linked_offset(offset), addend, is_extended };
            let target = self.target(symbol);
            if target.and_then(|target| self.apply(patch, symbol, target)).is_none() {
                let symbol = self.layout.module.symbols.get(symbol.0 as usize);
                self.loader.leave(patch, || failure(section, relocation, symbol, target))?;
            }
        }
        Ok(())
    }

    fn apply(&mut self, patch: Patch, symbol: SymbolId, target: Target) -> Option<()> {
        let memory = self.loader.memory();
        match patch.apply(target, memory) {
            None if stubs::is_outside(self.layout.module, symbol) => {
                self.stubs.as_mut()?.reach(patch, target.address, memory)
            }
            outcome => outcome,
        }
    }
}

/// Why a relocation cannot be applied. `target` is `None` if its symbol is missing.
fn failure(
    section: &Section,
    relocation: &Relocation,
    symbol: Option<&Symbol>,
    target: Option<Target>,
) -> Error {
    let Relocation { offset, kind, .. } = *relocation;
    let name = symbol.map_or("*ABS*", |symbol| &symbol.name);
    let section = &section.name;
    match target {
        Some(Target { address, .. }) if symbol.is_some_and(Symbol::is_bare_address) => {
            error!(Limit, "{kind} at `{section}`+{offset:#x} cannot reach {address:#x}")
                .with_help("`call_address` and `jump_address` reach any address")
        }
        Some(Target { address, .. }) => {
            error!(Limit, "{kind} at `{section}`+{offset:#x} cannot reach `{name}` at {address:#x}")
                .with_help("an address from the GOT, as `la_global` loads it, may be anywhere")
        }
        None if symbol.is_some_and(|symbol| symbol.place != Place::Undefined) => {
            error!(Symbol, "`{name}` is in a section that is not loaded")
        }
        None => error!(Symbol, "`{name}` is undefined")
            .with_help("define it in the module, or have the resolver give its address"),
    }
}
