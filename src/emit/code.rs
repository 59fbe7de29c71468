//! Finished code.

use alloc::vec::Vec;

use super::Label;
use super::branch::Branch;
use super::label::{Labels, UNBOUND};
use crate::error::{Result, error};

use crate::module::section::Comment;
use crate::module::{Binding, Module, Relocation, SectionFlags, SectionId, SymbolId, SymbolKind};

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
}

impl Code {
    /// The instructions, ready to run. Fails if any refers to a symbol, and so needs linking.
    pub fn try_words(&self) -> Result<&[u32]> {
        let Some(first) = self.relocations.first() else { return Ok(&self.words) };
        let at = first.offset / 4;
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

    /// The places that refer to symbols, in order.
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
        self.check_symbols(module)?;
        let text = module.section(".text", SectionFlags::TEXT);
        let offset = self.append_to(module, text);
        module.place(symbol, SymbolKind::Function, text, offset).binding = binding;
        Ok(())
    }

    /// Fails if the code refers to a symbol that is not `module`'s.
    pub(crate) fn check_symbols(&self, module: &Module) -> Result<()> {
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
    }
}
