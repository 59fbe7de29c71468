//! Labels.

use alloc::vec::Vec;

use super::push::push;

/// A place in the code of the [`Assembler`](super::Assembler) that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    pub(super) index: u32,
    owner: u32,
}

/// The labels of one run of an assembler.
#[derive(Clone, Debug, Default)]
pub(super) struct Labels {
    /// Tells these labels from another run's, which would silently stand for wrong places.
    owner: u32,
    /// The number of the word that each is bound to.
    pub(super) places: Vec<u32>,
}

pub(super) const UNBOUND: u32 = u32::MAX;

impl Labels {
    pub(super) fn restart(&mut self) {
        self.owner = next_owner(self.owner);
        self.places.clear();
    }

    #[inline]
    pub(super) fn add(&mut self, place: u32) -> Label {
        let index = self.places.len() as u32;
        push(&mut self.places, place);
        Label { index, owner: self.owner }
    }

    #[inline]
    pub(super) fn owns(&self, label: Label) -> bool {
        label.owner == self.owner
    }
}

#[cfg(target_has_atomic = "32")]
fn next_owner(_: u32) -> u32 {
    use core::sync::atomic::{AtomicU32, Ordering};
    static RUNS: AtomicU32 = AtomicU32::new(0);
    RUNS.fetch_add(1, Ordering::Relaxed)
}

#[cfg(not(target_has_atomic = "32"))]
fn next_owner(last: u32) -> u32 {
    last.wrapping_add(1)
}
