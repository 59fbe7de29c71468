//! What one core keeps in order. Each rule is about two of its events, of which `a` is the earlier in
//! program order.

use super::event::{Event, Loads, Role};
use crate::isa::{Cpu, Pairs};
use crate::semantics::order;

/// Whether every core sees `a` take effect before `b`.
#[inline]
pub(super) fn is_kept(a: &Event, b: &Event) -> bool {
    is_fenced(a, b) || is_overwritten(a, b) || is_dependent(a, b) || awaits_comparison(a, b)
}

/// Whether `a` takes effect before `b` as far as their own block can tell.
#[inline]
pub(super) fn is_kept_in_place(a: &Event, b: &Event, cpu: Cpu) -> bool {
    is_overwritten(a, b) || are_kept_loads(a, b, cpu)
}

/// Whether `a` reads and `b` writes in one atomic operation: an AM*, or an `sc` with its `ll` or with the
/// load of the other half.
#[inline]
pub(super) fn are_paired(a: &Event, b: &Event) -> bool {
    !a.is_write && is_overwritten(a, b) && a.reservation.is_some() && a.reservation == b.reservation
}

/// Whether the store `b` carries along all that its core had seen at `a`. That takes a barrier that
/// orders stores before stores, or a release.
pub(super) fn passes_on(a: &Event, b: &Event) -> bool {
    let is_release = order::released(b.kind) != Pairs::NONE;
    b.is_write && (is_release || b.barriers.keep_since(a.index, pair(a, b) | Pairs::STORE_STORE))
}

/// Whether `b` waits until all that its core had seen at `a` has reached every core. That takes a
/// barrier that orders stores before loads.
pub(super) fn waits(a: &Event, b: &Event) -> bool {
    b.barriers.keep_since(a.index, pair(a, b) | Pairs::STORE_LOAD)
}

#[inline]
fn pair(a: &Event, b: &Event) -> Pairs {
    Pairs::of(a.is_write, b.is_write)
}

#[inline]
fn is_fenced(a: &Event, b: &Event) -> bool {
    b.barriers.keep_since(a.index, pair(a, b))
        || (order::acquired(a.kind) | order::released(b.kind)).has_any(pair(a, b))
}

#[inline]
fn is_overwritten(a: &Event, b: &Event) -> bool {
    b.is_write && a.place.overlaps(b.place)
}

/// An access waits for the loads that its address and its data come from. A store is never speculated,
/// so it waits for those of earlier branches and addresses too.
#[inline]
fn is_dependent(a: &Event, b: &Event) -> bool {
    let awaited = if b.is_write { b.operands | b.control } else { b.operands };
    !a.is_write && awaited.intersects(Loads::only(a.ordinal))
}

/// A load cannot know whether an earlier `amcas` stores to its bytes until that has read them.
#[inline]
fn awaits_comparison(a: &Event, b: &Event) -> bool {
    a.role == Role::Compare && !a.is_write && a.place.overlaps(b.place)
}

#[inline]
fn are_kept_loads(a: &Event, b: &Event, cpu: Cpu) -> bool {
    let between = || b.barriers.on_loads_since(a.index) | order::acquired(a.kind);
    !a.is_write
        && !b.is_write
        && a.place.block() == b.place.block()
        && order::keeps_loads_of_one_address(cpu, between())
}
