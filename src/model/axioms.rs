//! The axioms: which executions the model allows. `program_order` has what one core keeps in order.
//!
//! Each axiom forbids some kind of cycle, and every cycle has a newest event. So an execution is allowed
//! if [`allows_newest`] held as each of its events was added.

use super::event::Event;
use super::execution::Execution;
use super::program_order::{passes_on, waits};
use super::relation::{Relation, Set, is_on_cycle};

/// Whether an execution that was allowed is still allowed with its newest event.
pub(super) fn allows_newest(x: &Execution) -> bool {
    let newest = x.len() - 1;
    // An event that comes before no other closes no cycle.
    if !x.is_newest_followed() {
        return is_atomic(x, newest);
    }
    sees_own_stores(x, newest)
        && is_coherent(x, newest)
        && (0..x.len()).all(|write| is_atomic(x, write))
        && (has_global_order(x, newest) || !x.model.is_multi_copy_atomic && propagates(x))
}

/// A load sees the earlier stores of its own thread, and none of the later ones.
fn sees_own_stores(x: &Execution, event: usize) -> bool {
    x.of_thread(x.events[event].thread).iter().all(|other| {
        let is_last = x.events[other].precedes(&x.events[event]);
        let (earlier, later) = if is_last { (other, event) } else { (event, other) };
        !x.fr.has(later, earlier) && !x.reads_from(earlier, later)
    })
}

/// All cores agree on what happens to a block, and no access tears. A load may be forwarded from its
/// own thread's store before that takes effect, which is why this has `rfe` and not `rf`.
fn is_coherent(x: &Execution, event: usize) -> bool {
    !is_on_cycle(event, [&x.kept_in_place, &x.rfe, &x.co, &x.fr])
}

/// No write of another thread comes between the read and the `write` of an atomic operation.
#[inline]
fn is_atomic(x: &Execution, write: usize) -> bool {
    let reads = x.pair.before(write);
    if reads.is_empty() {
        return true;
    }
    let others = *x.co.before(write) - x.of_thread(x.events[write].thread);
    !others.iter().fold(Set::EMPTY, |stale, other| stale | *x.fr.before(other)).intersects(reads)
}

/// With multi-copy atomicity, all events take effect in one order.
fn has_global_order(x: &Execution, event: usize) -> bool {
    !is_on_cycle(event, [&x.kept, &x.rfe, &x.co, &x.fr])
}

/// Without multi-copy atomicity, a store reaches each core in its own time, and barriers push it on.
/// Whatever has a global order passes this too.
fn propagates(x: &Execution) -> bool {
    let is_internal = |a: usize, b: usize| x.events[a].thread == x.events[b].thread;
    let in_program_order = |rule: fn(&Event, &Event) -> bool| {
        let events = &x.events;
        Relation::of(x.len(), |a, b| events[a].precedes(&events[b]) && rule(&events[a], &events[b]))
    };
    let rf = Relation::of(x.len(), |write, read| x.reads_from(read, write));
    let overwritten = (&x.co | &x.fr).filtered(|a, b| !is_internal(a, b));

    let released =
        &in_program_order(passes_on) | &x.synchronized.filtered(|_, b| x.events[b].is_write);
    let passes = x.rfe.optional().then(&released).then(&rf.then(&x.pair).repeated());
    let waits = &in_program_order(waits) | &x.synchronized;
    let seen = overwritten.optional().then(&passes.repeated()).then(&x.rfe.optional());
    let earlier = &(&x.kept | &x.rfe) | &seen.filtered(|a, b| a != b && is_internal(a, b));

    let is_causal = earlier.is_acyclic();
    is_causal && seen.then(&waits).then(&earlier.repeated()).is_acyclic()
}
