//! Sections, symbols and relocations, as plain data: what an object file holds.
//!
//! ```
//! use loongasm::emit::Assembler;
//! use loongasm::isa::{Cpu, Gpr};
//! use loongasm::module::{Binding, Module};
//!
//! let mut module = Module::new();
//! let main = module.symbol("main");
//! let text = module.symbol("text");
//! let puts = module.symbol("puts");
//! module.define_constant(text, Binding::Local, b"hello\0", 1)?;
//!
//! let mut asm = Assembler::new(Cpu::GENERIC);
//! asm.la_local(Gpr::A0, text, 0);
//! asm.tail_call(Gpr::T0, puts);
//! asm.finish()?.define(&mut module, main, Binding::Global)?;
//! # Ok::<(), loongasm::Error>(())
//! ```

pub(crate) mod address;
#[cfg(feature = "unwind")]
pub(crate) mod dwarf;
mod owner;
mod reloc;
pub(crate) mod section;
pub(crate) mod symbol;
#[cfg(feature = "unwind")]
pub(crate) mod unwind;

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

pub(crate) use owner::{Lineage, Owner};
pub use reloc::{RelocKind, Relocation};
pub(crate) use section::{Section, SectionFlags};
pub use symbol::{Binding, SymbolId};
pub(crate) use symbol::{Place, Symbol, SymbolKind};

use crate::error::{Error, Result, error};

/// The greatest alignment of anything in a module. An object file pads to it with real bytes.
pub(crate) const MAX_ALIGN: u64 = 1 << 24;

/// An index into `Module::sections`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SectionId(pub(crate) u32);

/// Which floating-point registers carry arguments. A linker refuses to mix objects that differ in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Abi {
    /// No floating-point register carries an argument.
    Lp64s = 1,
    /// Floating-point registers carry arguments of 32 bits.
    Lp64f = 2,
    /// Floating-point registers carry arguments of up to 64 bits.
    #[default]
    Lp64d = 3,
    /// As [`Lp64s`](Self::Lp64s), with pointers of 32 bits and in ELF32.
    Ilp32s = 5,
    /// As [`Lp64f`](Self::Lp64f), with pointers of 32 bits and in ELF32.
    Ilp32f = 6,
    /// As [`Lp64d`](Self::Lp64d), with pointers of 32 bits and in ELF32.
    Ilp32d = 7,
}

impl Abi {
    pub(crate) fn is_64_bit(self) -> bool {
        matches!(self, Self::Lp64s | Self::Lp64f | Self::Lp64d)
    }

    /// What ELF's flags say of it. The file's class tells the width.
    pub(crate) fn modifier(self) -> u32 {
        self as u32 & 3
    }
}

/// The contents of one object file.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub(crate) sections: Vec<Section>,
    pub(crate) symbols: Vec<Symbol>,
    pub(crate) groups: Vec<section::Group>,
    pub(crate) abi: Abi,
    /// The rules that `.eh_frame` was written from, for listings.
    #[cfg(feature = "unwind")]
    pub(crate) unwind: unwind::Table<SymbolId>,
    section_ids: BTreeMap<String, SectionId>,
    /// Covers the first `indexed` symbols. Front ends keep their own index, so this one is lazy.
    symbol_ids: BTreeMap<String, SymbolId>,
    indexed: usize,
    lineage: Lineage,
}

impl Module {
    /// An empty module.
    pub fn new() -> Self {
        Self::default()
    }

    /// The symbol with this name. Until it is defined, it refers to one in another object.
    pub fn symbol(&mut self, name: &str) -> SymbolId {
        for (symbol, id) in self.symbols.iter().zip(0..).skip(self.indexed) {
            self.symbol_ids.insert(symbol.name.clone(), SymbolId(id, self.lineage.owner_of(id)));
        }
        self.indexed = self.symbols.len();
        match self.symbol_ids.get(name) {
            Some(&id) => id,
            None => self.add_symbol(Symbol::undefined(name.into())),
        }
    }

    /// Defines `symbol` as writable data, aligned to `align` bytes.
    pub fn define_variable(
        &mut self,
        symbol: SymbolId,
        binding: Binding,
        bytes: &[u8],
        align: u64,
    ) -> Result<()> {
        let section = self.section(".data", SectionFlags::DATA);
        self.define_data(symbol, binding, section, bytes, align)
    }

    /// Defines `symbol` as read-only data, aligned to `align` bytes.
    pub fn define_constant(
        &mut self,
        symbol: SymbolId,
        binding: Binding,
        bytes: &[u8],
        align: u64,
    ) -> Result<()> {
        let section = self.section(".rodata", SectionFlags::ALLOC);
        self.define_data(symbol, binding, section, bytes, align)
    }

    fn define_data(
        &mut self,
        id: SymbolId,
        binding: Binding,
        section: SectionId,
        bytes: &[u8],
        align: u64,
    ) -> Result<()> {
        check_alignment(align)?;
        self.check_undefined(id)?;
        let offset = self.section_mut(section).align_to(align);
        self.section_mut(section).bytes.extend_from_slice(bytes);
        self.place(id, SymbolKind::Object, section, offset).binding = binding;
        Ok(())
    }

    pub(crate) fn add_symbol(&mut self, symbol: Symbol) -> SymbolId {
        let index = self.symbols.len() as u32;
        self.symbols.push(symbol);
        SymbolId(index, self.lineage.claim(index))
    }

    /// Adds a local symbol that only relocations refer to.
    pub(crate) fn add_label(&mut self, place: Place) -> SymbolId {
        let name = alloc::format!(".Lplace{}", self.symbols.len());
        self.add_symbol(Symbol { binding: Binding::Local, place, ..Symbol::undefined(name) })
    }

    /// The handle of the symbol with this index.
    pub(crate) fn symbol_id(&self, index: usize) -> SymbolId {
        SymbolId(index as u32, self.lineage.owner_of(index as u32))
    }

    /// The symbols in the order of an ELF symbol table, which has the local ones first.
    pub(crate) fn symbol_table_order(&self) -> impl Iterator<Item = SymbolId> {
        let is_local = |index: &usize| self.symbols[*index].binding == Binding::Local;
        let locals = (0..self.symbols.len()).filter(is_local);
        let others = (0..self.symbols.len()).filter(move |index| !is_local(index));
        locals.chain(others).map(|index| self.symbol_id(index))
    }

    /// The section with this name, which has `flags` from now on.
    pub(crate) fn section(&mut self, name: &str, flags: SectionFlags) -> SectionId {
        if let Some(&id) = self.section_ids.get(name) {
            let section = self.section_mut(id);
            section.flags |= flags;
            return id;
        }
        let id = SectionId(self.sections.len() as u32);
        self.sections.push(Section::new(name, flags));
        self.section_ids.insert(name.into(), id);
        id
    }

    /// The section that [`section`](Self::section) has made for this name.
    pub(crate) fn find_section(&self, name: &str) -> Option<SectionId> {
        self.section_ids.get(name).copied()
    }

    pub(crate) fn section_mut(&mut self, id: SectionId) -> &mut Section {
        &mut self.sections[id.0 as usize]
    }

    pub(crate) fn checked_symbol(&self, id: SymbolId) -> Result<&Symbol> {
        match self.symbols.get(id.0 as usize) {
            Some(symbol) if id.1 == self.lineage.owner_of(id.0) => Ok(symbol),
            _ => Err(error!(Symbol, "the symbol belongs to another module")),
        }
    }

    pub(crate) fn check_undefined(&self, id: SymbolId) -> Result<()> {
        match self.checked_symbol(id)? {
            Symbol { place: Place::Undefined, .. } => Ok(()),
            Symbol { name, .. } => Err(error!(Symbol, "`{name}` is defined twice")),
        }
    }

    /// Defines a symbol as what lies between `offset` and the section's present end.
    pub(crate) fn place(
        &mut self,
        id: SymbolId,
        kind: SymbolKind,
        section: SectionId,
        offset: u64,
    ) -> &mut Symbol {
        let size = self.section_mut(section).size() - offset;
        let symbol = &mut self.symbols[id.0 as usize];
        symbol.kind = kind;
        symbol.place = Place::Section { section, offset };
        symbol.size = size;
        symbol
    }
}

/// The error for contents that contradict each other, as only those of a damaged file do.
pub(crate) fn corrupt(cause: impl core::fmt::Display) -> Error {
    error!(Corrupt, "the file is truncated or corrupt: {cause}")
}

pub(crate) fn check_alignment(align: u64) -> Result<()> {
    if align.is_power_of_two() && align <= MAX_ALIGN {
        return Ok(());
    }
    Err(error!(Operand, "cannot align to {align} bytes")
        .with_help("an alignment is a power of two, at most 2^24"))
}
