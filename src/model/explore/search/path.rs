//! The choices that lead to where one worker is, and those that it has yet to try.

use alloc::collections::VecDeque;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::Range;
use core::sync::atomic::{AtomicBool, Ordering};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Choice {
    /// The way with this index to perform an access.
    Way(usize),
    Postpone,
}

/// Whether some worker has taken on the postponing of a read. Each worker below the read may find that
/// to be needed.
type Claim = Arc<AtomicBool>;

/// The choices that lead to a part of the search that one worker has left to another.
#[derive(Default)]
pub(super) struct Prefix(VecDeque<(Choice, Claim)>);

struct Fork {
    taken: Choice,
    /// The one choice to make, for a fork that is part of the worker's prefix.
    given: Option<Choice>,
    untried: Range<usize>,
    is_postponing_wanted: bool,
    /// Whether this worker knows that postponing is taken care of.
    is_claimed: bool,
    /// `None` while no other worker has been below this fork.
    claim: Option<Claim>,
}

impl Fork {
    /// Says whether the caller is to try postponing.
    fn claim_postponing(&mut self) -> bool {
        self.is_postponing_wanted
            && !core::mem::replace(&mut self.is_claimed, true)
            && self.claim.as_ref().is_none_or(|claim| !claim.swap(true, Ordering::Relaxed))
    }

    fn shared_claim(&mut self) -> Claim {
        self.claim.get_or_insert_with(|| Arc::new(self.is_claimed.into())).clone()
    }
}

#[derive(Default)]
pub(super) struct Path {
    forks: Vec<Fork>,
    /// What is left of the worker's prefix.
    pub(super) prefix: Prefix,
}

impl Path {
    /// Comes to a fork with so many ways, and returns its depth.
    pub(super) fn enter(&mut self, ways: usize) -> usize {
        let (given, claim) = self.prefix.0.pop_front().unzip();
        self.forks.push(Fork {
            taken: Choice::Postpone,
            given,
            untried: if given.is_some() { 0..0 } else { 0..ways },
            is_postponing_wanted: false,
            is_claimed: false,
            claim,
        });
        self.forks.len() - 1
    }

    /// The next choice at the innermost fork. After the last, the path is back before that fork.
    pub(super) fn next(&mut self) -> Option<Choice> {
        let fork = self.forks.last_mut()?;
        let way = fork.given.take().or_else(|| fork.untried.next().map(Choice::Way));
        let choice = way.or_else(|| fork.claim_postponing().then_some(Choice::Postpone));
        match choice {
            Some(choice) => fork.taken = choice,
            None => drop(self.forks.pop()),
        }
        choice
    }

    pub(super) fn is_postponing_wanted(&self, depth: usize) -> bool {
        self.forks[depth].is_postponing_wanted
    }

    pub(super) fn want_postponing(&mut self, depth: usize) {
        self.forks[depth].is_postponing_wanted = true;
    }

    /// Gives up the untried choice that is nearest the root, since most work is likely to be below it.
    pub(super) fn split(&mut self) -> Option<Prefix> {
        let (depth, choice) = self.forks.iter_mut().enumerate().find_map(|(depth, fork)| {
            let postponing = fork.claim_postponing().then_some(Choice::Postpone);
            Some((depth, postponing.or_else(|| fork.untried.next_back().map(Choice::Way))?))
        })?;
        let forks = self.forks[..=depth].iter_mut();
        let mut choices: VecDeque<_> =
            forks.map(|fork| (fork.taken, fork.shared_claim())).collect();
        choices[depth].0 = choice;
        Some(Prefix(choices))
    }
}
