//! Finds the barriers that forbid a failing run, and tries the program with them.

use alloc::vec::Vec;

use super::program::Program;
use super::run::{self, Run};
use super::search::{self, Ending, Limits, Outcome};
use super::world::Insertion;
use crate::isa::{Barrier, Pairs};
use crate::model::event::{Event, Role};
use crate::model::execution::Execution;

/// Every hint that orders something, the weaker first.
const HINTS: [i64; 10] = [0x700, 0x15, 0x1a, 0x16, 0x19, 0x14, 0x12, 0x11, 0x18, 0x10];

/// How often the program is tried with more barriers, if it fails in another way with those so far.
const MAX_ROUNDS: usize = 8;

/// How many steps each such search may take.
const MAX_STEPS: u64 = 3_000_000;

/// What came of trying the program with the barriers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trial {
    /// The run needs no reordering, so there is nothing to try.
    None,
    Passes {
        executions: u64,
    },
    /// It fails in a way that more barriers did not mend.
    Fails,
    Incomplete,
}

impl Trial {
    fn of(outcome: &Outcome) -> Self {
        match (&outcome.shortest, outcome.doubt, outcome.ending) {
            (Some(_), ..) => Self::Fails,
            (None, None, Ending::Complete) => Self::Passes { executions: outcome.executions },
            _ => Self::Incomplete,
        }
    }
}

pub(super) struct Repair {
    /// The pairs of events, in program order, that take effect the other way round in the run.
    pub(super) reordered: Vec<[usize; 2]>,
    pub(super) barriers: Vec<Insertion>,
    pub(super) trial: Trial,
}

pub(super) fn find(program: &Program, run: &Run, limits: Limits) -> Repair {
    let x = &run.execution;
    let mut barriers = weakest_barriers(x);
    let reordered = (0..barriers.len()).filter_map(|barrier| reordered_pair(x, &barriers, barrier));
    let mut reordered: Vec<_> = reordered.collect();
    reordered.dedup();
    let limits = Limits { steps: MAX_STEPS, ..limits };
    let try_with =
        |barriers: &[Insertion]| search::search(program, x.model, barriers, limits, &mut |_| {});
    let mut trial = Trial::None;
    let rounds = if reordered.is_empty() { 0 } else { MAX_ROUNDS };
    for round in 1..=rounds {
        let outcome = try_with(&barriers);
        trial = Trial::of(&outcome);
        let more =
            outcome.shortest.map(|next| weakest_barriers(&next.execution)).unwrap_or_default();
        if more.is_empty() || round == MAX_ROUNDS {
            break;
        }
        more.into_iter().for_each(|insertion| merge(&mut barriers, insertion));
    }
    // A later barrier may have made an earlier one needless.
    for insertion in barriers.clone() {
        if matches!(trial, Trial::Passes { .. })
            && let others = without(&barriers, insertion)
            && !is_allowed(x, &others, |_| {})
            && let passes @ Trial::Passes { .. } = Trial::of(&try_with(&others))
        {
            trial = passes;
            barriers = others;
        }
    }
    barriers.sort_by_key(|&(pc, _)| pc);
    Repair { reordered, barriers, trial }
}

fn without(barriers: &[Insertion], dropped: Insertion) -> Vec<Insertion> {
    barriers.iter().copied().filter(|&other| other != dropped).collect()
}

fn by_strength() -> impl Iterator<Item = Barrier> {
    HINTS.into_iter().filter_map(Barrier::from_hint)
}

/// Adds a barrier, or strengthens the one that is in its place.
fn merge(barriers: &mut Vec<Insertion>, (pc, barrier): Insertion) {
    let Some((_, known)) = barriers.iter_mut().find(|(at, _)| *at == pc) else {
        return barriers.push((pc, barrier));
    };
    let wanted = known.orders() | barrier.orders();
    let covers = |it: &Barrier| {
        let kept = if it.orders().has_loads_of_one_address() {
            it.orders() | Pairs::SAME_ADDRESS
        } else {
            it.orders()
        };
        wanted.without(kept) == Pairs::NONE
    };
    *known = by_strength().find(covers).unwrap_or(Barrier::FULL);
}

/// Barriers that forbid the execution, none of which could be dropped or weakened. There are none if it
/// is sequentially consistent.
fn weakest_barriers(x: &Execution) -> Vec<Insertion> {
    // Of several places that would do, the last in this order stays. That is the latest before a store, as
    // for a release, or the earliest before a load, as for an acquire.
    let mut accesses: Vec<&Event> =
        x.events.iter().filter(|event| can_follow_barrier(event)).collect();
    accesses.sort_by_key(|event| if event.is_write { (0, event.index) } else { (1, !event.index) });
    let mut barriers: Vec<Insertion> = Vec::new();
    for event in accesses {
        merge(&mut barriers, (event.pc, Barrier::FULL));
    }
    if is_allowed(x, &barriers, |_| {}) {
        return Vec::new();
    }
    for insertion in barriers.clone() {
        let others = without(&barriers, insertion);
        if !is_allowed(x, &others, |_| {}) {
            barriers = others;
        }
    }
    for index in 0..barriers.len() {
        for barrier in by_strength() {
            barriers[index].1 = barrier;
            if !is_allowed(x, &barriers, |_| {}) {
                break;
            }
        }
    }
    barriers
}

/// Whether a barrier before the event's instruction comes just before the event. It does not for the write of
/// an AM* or of a lock, which follows its own read.
fn can_follow_barrier(event: &Event) -> bool {
    !(event.is_write && matches!(event.role, Role::Update | Role::Compare | Role::Lock))
}

/// The two events whose order the barrier with this index restores.
fn reordered_pair(x: &Execution, barriers: &[Insertion], index: usize) -> Option<[usize; 2]> {
    let mut others = barriers.to_vec();
    let (pc, barrier) = others.remove(index);
    let firsts = x.events.iter().filter(|event| event.pc == pc && can_follow_barrier(event));
    let mut pairs = Vec::new();
    for first in firsts {
        let mut own: Vec<usize> = x.of_thread(first.thread).iter().collect();
        own.sort_by_key(|&event| x.events[event].index);
        let (earlier, later) =
            own.split_at(own.partition_point(|&event| x.events[event].index < first.index));
        pairs.extend(later.iter().flat_map(|&b| earlier.iter().map(move |&a| [a, b])));
    }
    // This orders `b` after `a` and all before it, so the first pair that does it is the culprit.
    let is_culprit = |&[a, b]: &[usize; 2]| {
        !is_allowed(x, &others, |event| {
            if (event.thread, event.index) == (x.events[b].thread, x.events[b].index) {
                event.barriers.add(barrier.orders(), x.events[a].index + 1);
            }
        })
    };
    // Where the run needs the barrier more than once, no one pair is enough.
    let is_loose = |&[a, b]: &[usize; 2]| !x.kept.has(a, b);
    pairs
        .iter()
        .copied()
        .filter(is_loose)
        .find(is_culprit)
        .or_else(|| pairs.iter().copied().find(is_loose))
        .or(pairs.first().copied())
}

/// Whether the axioms allow the execution with these barriers, and with what `change` does to each event.
fn is_allowed(x: &Execution, barriers: &[Insertion], change: impl Fn(&mut Event)) -> bool {
    let mut passed = Vec::new();
    for first in x.events.iter().filter(|event| can_follow_barrier(event)) {
        passed.extend(
            barriers.iter().filter(|(pc, _)| *pc == first.pc).map(|(_, it)| (first, it.orders())),
        );
    }
    let add_barriers = |event: &mut Event| {
        for &(first, kept) in &passed {
            if first.thread == event.thread && first.index <= event.index {
                event.barriers.add(kept, first.index);
            }
        }
        change(event);
    };
    run::rebuilt(x, (0..x.len()).collect(), add_barriers).is_some()
}
