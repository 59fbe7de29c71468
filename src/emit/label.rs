//! Labels.

use alloc::vec::Vec;

use super::push::push;
use crate::module::Owner;

/// A place in the code of the [`Assembler`](super::Assembler) that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(u64);

impl Label {
    /// A number that stands for it, as another language needs.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// The label that a number stands for. An assembler refuses one that is not its own.
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

/// The labels of one run of an assembler.
#[derive(Clone, Debug, Default)]
pub(super) struct Labels {
    /// The first label. Its upper half tells these labels from another run's, which would silently
    /// stand for wrong places.
    first: u64,
    /// For each label, the number of the word that it is bound to, or [`UNBOUND`].
    pub(super) places: Vec<u32>,
    /// Where a label was last bound. `align` looks for labels at its own place only if that is this one.
    pub(super) last_place: u32,
}

pub(super) const UNBOUND: u32 = u32::MAX;

impl Labels {
    /// Forgets every label, and takes a new upper half for those to come.
    pub(super) fn restart(&mut self) {
        self.first = u64::from(Owner::default().0) << 32;
        self.places.clear();
    }

    #[inline]
    pub(super) fn add(&mut self, place: u32) -> Label {
        let label = Label(self.first + self.places.len() as u64);
        push(&mut self.places, place);
        label
    }

    /// Where `label` is in `places`. That is beyond their end for a label of another run.
    #[inline]
    pub(super) fn index(&self, label: Label) -> usize {
        usize::try_from(label.0.wrapping_sub(self.first)).unwrap_or(usize::MAX)
    }
}
