//! Labels.

use alloc::vec::Vec;

use super::push::push;

/// A place in the code of the [`Assembler`](super::Assembler) that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(u64);

/// The labels of one run of an assembler.
#[derive(Clone, Debug, Default)]
pub(super) struct Labels {
    /// The first label. Its upper half tells these labels from another run's, which would silently
    /// stand for wrong places.
    first: u64,
    /// The number of the word that each is bound to.
    pub(super) places: Vec<u32>,
}

pub(super) const UNBOUND: u32 = u32::MAX;

impl Labels {
    pub(super) fn restart(&mut self) {
        self.first = u64::from(next_run((self.first >> 32) as u32)) << 32;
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

#[cfg(target_has_atomic = "32")]
fn next_run(_: u32) -> u32 {
    use core::sync::atomic::{AtomicU32, Ordering};
    static RUNS: AtomicU32 = AtomicU32::new(0);
    RUNS.fetch_add(1, Ordering::Relaxed)
}

#[cfg(not(target_has_atomic = "32"))]
fn next_run(last: u32) -> u32 {
    last.wrapping_add(1)
}
