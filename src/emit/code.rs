//! Finished code.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::Label;
use super::branch::Branch;
use super::deferred::Deferred;
use super::label::{Labels, UNBOUND};
use crate::error::{Error, Result, error};
use crate::isa::{Cpu, Inst};
use crate::module::section::Comment;
use crate::module::{
    Binding, Module, Place, Relocation, SectionFlags, SectionId, SymbolId, SymbolKind,
};

/// The `nop`s that one call of `align` emitted. All three numbers count words.
#[derive(Clone, Copy, Debug)]
pub(super) struct Padding {
    pub(super) at: u32,
    pub(super) len: u32,
    pub(super) align: u32,
}

/// Machine code in which every branch is resolved, from [`Assembler::finish`](super::Assembler::finish).
#[derive(Clone, Debug, Default)]
pub struct Code {
    pub(super) words: Vec<u32>,
    pub(super) labels: Labels,
    pub(super) branches: Vec<Branch>,
    /// The numbers of the words that are data, in order.
    pub(super) data: Vec<u32>,
    pub(super) paddings: Vec<Padding>,
    /// Each label that was bound just before an empty padding, with that padding's index. Its place
    /// alone does not say which side it is on, should widening make the padding grow.
    pub(super) labels_before_padding: Vec<(usize, usize)>,
    pub(super) relocations: Vec<Relocation>,
    pub(crate) comments: Vec<Comment>,
    pub(super) deferred: Option<Box<Deferred>>,
    /// The unwind rules, each with the label from which it holds.
    #[cfg(feature = "unwind")]
    pub(super) rules: Vec<(Label, crate::module::unwind::Rule)>,
}

impl Code {
    /// The instructions, ready to run. Fails if any refers to a symbol, and so needs linking.
    pub fn try_words(&self) -> Result<&[u32]> {
        let Some(first) = self.relocations.first() else { return Ok(&self.words) };
        let at = first.offset / 4;
        if first.symbol.is_nameless() {
            return Err(error!(Symbol, "word {at} depends on where the code will run")
                .with_help("use `Code::link`"));
        }
        Err(error!(
            Symbol,
            "instruction {at} refers to a symbol, and its {} is not applied", first.kind
        )
        .with_help("add the code to its module with `Code::define`, and load or link that"))
    }

    /// The instructions as they lie in memory, ready to run. Fails if any refers to a symbol.
    pub fn try_to_bytes(&self) -> Result<Vec<u8>> {
        self.try_words()?;
        Ok(self.to_bytes())
    }

    /// The instructions, to which the caller must apply the [`relocations`](Self::relocations).
    /// Prefer [`try_words`](Self::try_words).
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// The instructions as they lie in memory, to which the caller must apply the
    /// [`relocations`](Self::relocations). Prefer [`try_to_bytes`](Self::try_to_bytes).
    pub fn to_bytes(&self) -> Vec<u8> {
        self.words.iter().flat_map(|word| word.to_le_bytes()).collect()
    }

    /// Where `label` ended up, in bytes, if it was bound in this code.
    pub fn offset(&self, label: Label) -> Option<usize> {
        let place = *self.labels.places.get(self.labels.index(label))?;
        (place != UNBOUND).then_some(place as usize * 4)
    }

    /// The offsets of the instructions between two labels that access memory, and so can fault. `None` if a
    /// label was not bound in this code.
    pub fn fault_offsets(&self, from: Label, to: Label) -> Option<impl Iterator<Item = usize>> {
        let offsets = (self.offset(from)?..self.offset(to)?).step_by(4);
        Some(offsets.filter(|offset| {
            let inst = Inst::decode(self.words[offset / 4]);
            let effect = inst.and_then(|inst| inst.opcode().memory());
            let is_data = self.data.binary_search(&((offset / 4) as u32)).is_ok();
            effect.is_some_and(|effect| effect.bytes() != 0) && !is_data
        }))
    }

    /// Fails on an instruction that `cpu` lacks. The typed methods leave the width of the ISA to this, so that LA64
    /// pays nothing for it.
    pub(super) fn require(&self, cpu: Cpu) -> Result<()> {
        for (&word, at) in self.words.iter().zip(0..) {
            if self.data.binary_search(&at).is_err()
                && let Some(Err(cause)) = Inst::decode(word).map(|inst| inst.opcode().require(cpu))
            {
                return Err(Error::from(cause).about(format_args!("instruction {at}")));
            }
        }
        Ok(())
    }

    /// Replaces the symbol of each relocation.
    pub(crate) fn rename_symbols(&mut self, rename: impl Fn(SymbolId) -> SymbolId) {
        for relocation in &mut self.relocations {
            relocation.symbol = rename(relocation.symbol);
        }
    }

    /// Whether it names anything that only a module or a resolver knows.
    pub(crate) fn refers_to_symbols(&self) -> bool {
        self.relocations.iter().any(|used| !used.symbol.is_nameless())
    }

    /// The places that may be patched, each with its offsets, in the order of their labels' bits.
    pub(crate) fn sites(&self) -> impl Iterator<Item = (Label, core::ops::Range<usize>)> {
        let sites = self.deferred.iter().flat_map(|deferred| &deferred.sites);
        sites.filter_map(|&(label, size)| {
            self.offset(label).map(|start| (label, start..start + size))
        })
    }

    /// The places that refer to symbols, in order. Those of [`data_address`](super::Assembler::data_address)
    /// and of near calls to addresses are among them, with symbols that no module has.
    pub fn relocations(&self) -> &[Relocation] {
        &self.relocations
    }

    /// What the code's address must be a multiple of, for [`Assembler::align`](super::Assembler::align)
    /// to hold.
    pub fn alignment(&self) -> usize {
        self.paddings.iter().map(|padding| padding.align as usize * 4).max().unwrap_or(4)
    }

    /// Adds the code to `module` as the function `symbol`.
    pub fn define(&self, module: &mut Module, symbol: SymbolId, binding: Binding) -> Result<()> {
        module.check_undefined(symbol)?;
        let named = self.relocations.iter().filter(|used| !used.symbol.is_nameless());
        for used in named {
            module.checked_symbol(used.symbol)?;
        }
        self.place_in(module, symbol, binding, |symbol| symbol);
        #[cfg(feature = "unwind")]
        if self.has_rules() {
            // Another object may override `symbol`, so the table refers to a local label.
            let start = module.add_label(module.checked_symbol(symbol)?.place);
            self.describe_frame(module, start)?;
        }
        Ok(())
    }

    /// Adds the words to `module` as `symbol`. `rename` gives the module's symbol for each that they name.
    pub(crate) fn place_in(
        &self,
        module: &mut Module,
        symbol: SymbolId,
        binding: Binding,
        rename: impl Fn(SymbolId) -> SymbolId,
    ) {
        let section = module.section(".text", SectionFlags::TEXT);
        let first = module.section_mut(section).relocations.len();
        let offset = self.append_to(module, section);
        module.place(symbol, SymbolKind::Function, section, offset).binding = binding;

        let mut start = None;
        for (used, index) in self.relocations.iter().zip(first..) {
            let (symbol, addend) = match used.symbol {
                SymbolId::CODE_START => {
                    let place = Place::Section { section, offset };
                    (*start.get_or_insert_with(|| module.add_label(place)), used.addend)
                }
                SymbolId::NONE => (module.add_label(Place::Absolute(used.addend as u64)), 0),
                named => (rename(named), used.addend),
            };
            let copy = &mut module.section_mut(section).relocations[index];
            *copy = Relocation { symbol, addend, ..*copy };
        }
    }

    /// Fails if the code refers to anything but a symbol of `module`.
    pub(crate) fn check_symbols(&self, module: &Module) -> Result<()> {
        if self.relocations.iter().any(|used| used.symbol.is_nameless()) {
            return Err(error!(Symbol, "the code refers to addresses that have no name")
                .with_help("add it to a module with `Code::define`, and list that"));
        }
        self.relocations.iter().try_for_each(|used| module.checked_symbol(used.symbol).map(drop))
    }

    /// Appends the code to a section, and returns its offset there.
    pub(crate) fn append_to(&self, module: &mut Module, section: SectionId) -> u64 {
        let section = module.section_mut(section);
        let start = section.align_to(self.alignment() as u64);
        section.bytes.extend(self.words.iter().flat_map(|word| word.to_le_bytes()));
        let moved = |relocation: &Relocation| Relocation {
            offset: start + relocation.offset,
            ..*relocation
        };
        section.relocations.extend(self.relocations.iter().map(moved));
        section.data_words.extend(self.data.iter().map(|&word| start + 4 * u64::from(word)));
        section
            .comments
            .extend(self.comments.iter().map(|(offset, text)| (start + offset, text.clone())));
        start
    }

    /// Empties the code, but keeps its memory. Its labels are no longer valid.
    #[inline]
    pub(super) fn clear(&mut self) {
        self.words.clear();
        self.labels.restart();
        self.branches.clear();
        self.data.clear();
        self.paddings.clear();
        self.labels_before_padding.clear();
        self.relocations.clear();
        self.comments.clear();
        self.deferred = None;
        #[cfg(feature = "unwind")]
        self.rules.clear();
    }
}
