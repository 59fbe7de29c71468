//! An execution that fails, cut down to the events that lead to the failure.

use alloc::vec::Vec;

use super::failure::{Cause, Failure, Pause};
use super::world::World;
use crate::model::axioms;
use crate::model::event::{Event, Role};
use crate::model::execution::{Execution, Source};
use crate::model::relation::{Relation, Set, ancestors};

#[derive(Clone)]
pub(super) struct Run {
    pub(super) execution: Execution,
    pub(super) failure: Failure,
    pub(super) threads: Vec<Progress>,
}

/// Where a thread began, and where it is.
#[derive(Clone, Copy)]
pub(super) struct Progress {
    pub(super) entry: u64,
    pub(super) pc: u64,
    pub(super) pause: Option<Pause>,
}

impl Run {
    /// `events` must hold all that its members read, and all that is before them in their threads.
    pub(super) fn new(world: &World<'_>, failure: Failure, events: Set) -> Self {
        let threads = world.tasks.iter().zip(&world.pauses).map(|(task, &pause)| Progress {
            entry: task.context.entry,
            pc: task.thread.site,
            pause,
        });
        let execution = rebuilt(&world.execution, events, |_| {});
        let execution = execution.expect("the axioms allow any part of what they allow");
        Self { execution, failure, threads: threads.collect() }
    }
}

/// These `events` of an execution, each after `change` has had it, if the axioms allow that.
pub(super) fn rebuilt(
    x: &Execution,
    events: Set,
    change: impl Fn(&mut Event),
) -> Option<Execution> {
    let kept: Vec<usize> = events.iter().collect();
    let number = |old: usize| kept.binary_search(&old).ok();
    let renumbered = |old: &Set| old.iter().filter_map(number).collect::<Set>();
    let mut new = Execution::new(x.model);
    for &old in &kept {
        let mut event = x.events[old];
        change(&mut event);
        let synchronized = renumbered(x.synchronized.before(old));
        if event.is_write {
            new.push_write(event, &renumbered(x.co.before(old)), &synchronized);
        } else {
            let source = |source: &Source| Source {
                write: source.write().and_then(number).map(|it| it as u16),
                ..*source
            };
            new.push_read(event, x.sources[old].iter().map(source).collect(), &synchronized);
        }
        if !axioms::allows_newest(&new) {
            return None;
        }
    }
    Some(new)
}

/// The events without which the failure would not have happened.
pub(super) fn leading_to(world: &World<'_>, failure: Failure) -> Set {
    let x = &world.execution;
    if matches!(failure.cause, Cause::Hang | Cause::Deadlock) {
        return (0..x.len()).collect();
    }
    let is_own = |&event: &usize| x.events[event].index < failure.accesses;
    let mut last: Set = x.of_thread(failure.thread).iter().filter(is_own).collect();
    if let Cause::UseAfterFree { .. } | Cause::DoubleFree { .. } = failure.cause {
        let frees = last.iter().flat_map(|event| x.co.before(event).iter());
        last |= frees.filter(|&write| x.events[write].role == Role::Free).collect();
    }
    // A thread that has gone on past a use after free may have joined others since.
    if matches!(world.pauses[usize::from(failure.thread)], Some(Pause::Failed(_))) {
        last |= world.task(failure.thread).context.synchronized;
    }
    let program_order = Relation::of(x.len(), |a, b| x.events[a].precedes(&x.events[b]));
    ancestors(last, [&program_order, &x.rfe, &x.synchronized])
}

/// The access that the newest event shows to come after a `free` of its memory, if there is one.
#[inline]
pub(super) fn misuse_of_freed(x: &Execution) -> Option<Failure> {
    let newest = x.len() - 1;
    let is_free = |event: usize| x.events[event].role == Role::Free;
    let culprit = if !x.events[newest].is_write {
        x.sources[newest].iter().filter_map(|source| source.write()).any(is_free).then_some(newest)
    } else if x.co.before(newest).iter().any(is_free) {
        Some(newest)
    } else if is_free(newest) {
        (0..newest).find(|&write| x.co.has(newest, write))
    } else {
        None
    }?;
    let Event { thread, pc, index, place, .. } = x.events[culprit];
    let address = place.address;
    let cause = if is_free(culprit) {
        Cause::DoubleFree { address }
    } else {
        Cause::UseAfterFree { address }
    };
    Some(Failure { thread, pc, accesses: index + 1, cause })
}
