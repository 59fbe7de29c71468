//! What only `finish` can complete or check, since widening a branch moves the code after it.

use alloc::vec::Vec;

use super::Label;

/// Most code has none of this, so an assembler makes it on first use.
#[derive(Clone, Debug, Default)]
pub(super) struct Deferred {
    pub(super) tasks: Vec<Task>,
    pub(super) pool: super::pool::Pool,
    /// The places that may be patched and their sizes, in the order of their labels.
    pub(super) sites: Vec<(Label, usize)>,
    /// How many `cfi_remember_state` await their `cfi_restore_state`.
    #[cfg(feature = "unwind")]
    pub(super) remembered_states: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Task {
    /// The caller was told that the label is at this offset.
    KeepOffset(Label, usize),
    /// A patchable site must keep its size.
    KeepSize { start: Label, end: Label, size: usize },
    /// The word at `at` gets the distance in bytes from `base` to `target`.
    Distance { at: Label, target: Label, base: Label },
    /// The two words at `at` get the address of `target`, once the code is linked.
    Address { at: Label, target: Label },
}
