//! The choices that tell one path from the next.

use alloc::vec::Vec;

use super::End;

/// An alternative is a number, or `None` for any other.
#[derive(Default)]
pub(super) struct Decisions {
    /// Each with its alternatives, and the index of the one that is taken.
    made: Vec<(Vec<Option<u64>>, usize)>,
    /// So many the current path has come to.
    pub(super) count: usize,
}

impl Decisions {
    /// `list` is called only if no earlier path has come to this decision.
    pub(super) fn take(
        &mut self,
        list: impl FnOnce() -> Result<Vec<Option<u64>>, End>,
    ) -> Result<Option<u64>, End> {
        if self.count == self.made.len() {
            self.made.push((list()?, 0));
        }
        let (alternatives, taken) = &self.made[self.count];
        self.count += 1;
        alternatives.get(*taken).copied().ok_or(End::Dropped)
    }

    pub(super) fn last_alternatives(&self) -> &[Option<u64>] {
        &self.made[self.count - 1].0
    }

    /// Goes on to the next path, if there is one.
    pub(super) fn advance(&mut self) -> bool {
        self.count = 0;
        while let Some((alternatives, taken)) = self.made.last_mut() {
            *taken += 1;
            if *taken < alternatives.len() {
                return true;
            }
            self.made.pop();
        }
        false
    }
}
