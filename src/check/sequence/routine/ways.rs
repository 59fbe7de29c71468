//! The ways in which a specification can follow one run: a choice of instant for each of its operations.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

/// How many ways are tried.
const MAX_WAYS: usize = 256;

/// Lists them by how often they depart from the likeliest choice, since the true way seldom does.
#[derive(Default)]
pub(super) struct Ways {
    waiting: VecDeque<Vec<usize>>,
    listed: usize,
    /// Whether some are left out.
    pub(super) is_cut_short: bool,
}

impl Ways {
    /// Adds the ways that depart once more than `choices`, after its last. `alternatives` is what following
    /// that has met.
    pub(super) fn branch(&mut self, choices: &[usize], alternatives: &[usize]) {
        for (depth, &count) in alternatives.iter().enumerate().skip(choices.len()) {
            for choice in 1..count {
                if self.listed == MAX_WAYS {
                    self.is_cut_short = true;
                    return;
                }
                self.listed += 1;
                let mut way = choices.to_vec();
                way.resize(depth, 0);
                way.push(choice);
                self.waiting.push_back(way);
            }
        }
    }

    /// With `is_spent`, the rest are left out.
    pub(super) fn next(&mut self, is_spent: bool) -> Option<Vec<usize>> {
        let way = self.waiting.pop_front()?;
        self.is_cut_short |= is_spent;
        (!is_spent).then_some(way)
    }
}
