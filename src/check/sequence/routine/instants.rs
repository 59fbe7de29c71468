//! Which of the code's accesses an operation of the specification may be.
//!
//! The operations on one location take its accesses in order. They may pass over any that changes nothing,
//! and several may share one, as two loads that a compiler has merged do.

use alloc::vec::Vec;

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::atomic::AtomicKind;
use crate::check::sequence::location::Location;
use crate::check::sequence::run::{Disturbance, Event, Schedule};
use crate::ir::interpret::Request;
use crate::isa::MemoryKind;

/// After so many operations have shared one access, the next moves on if it can.
const MAX_SHARING: u32 = 3;
const MAX_ALTERNATIVES: usize = 8;

/// The accesses of one run of the code.
#[derive(Default)]
pub(super) struct Accesses<'a> {
    events: &'a [Event],
    /// The indices of the events that access each block, by its address.
    by_block: HashMap<u64, Vec<usize>>,
    schedule: &'a Schedule,
}

/// How far the operations on a location have come.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    pub(super) event: usize,
    /// Whether one of them is that event's store.
    pub(super) is_past_store: bool,
    pub(super) sharers: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Progress {
    pub(super) cursor: Option<Cursor>,
    /// The last event that an operation on any location has taken.
    pub(super) latest: Option<usize>,
    /// Whether the next is a plain load, which a compiler may have hoisted or merged with an earlier one.
    pub(super) is_movable: bool,
}

/// What the specification knows of a block.
#[derive(Clone, Copy)]
pub(super) struct View {
    /// The contents, apart from what other cores write.
    pub(super) bits: u128,
    pub(super) open: u128,
    /// The bits whose last writer is a plain store of its own.
    pub(super) plainly_written: u128,
}

/// One way for an operation to happen.
#[derive(Clone, Copy)]
pub(super) struct Instant {
    pub(super) event: usize,
    pub(super) old: u128,
    pub(super) new: Option<u128>,
    /// Whether it accounts for the event's store.
    pub(super) is_store: bool,
    fit: Fit,
}

/// From the likeliest explanation to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Natural,
    /// An earlier operation on another location has this access or a later one.
    Early,
    /// An earlier operation has the same access.
    Shared,
    /// The code leaves out a store that would change nothing.
    SkippedStore,
    /// A weak compare-exchange fails for no reason.
    Spurious,
}

impl<'a> Accesses<'a> {
    pub(super) fn new(events: &'a [Event], schedule: &'a Schedule) -> Self {
        let mut by_block = HashMap::<u64, Vec<usize>>::new();
        for (index, event) in events.iter().enumerate() {
            if let Some(touch) = event.touch {
                by_block.entry(touch.place.block().address).or_default().push(index);
            }
        }
        Self { events, by_block, schedule }
    }

    /// The bits of the block around `place` that another core writes.
    pub(super) fn disturbed(&self, place: Location) -> u128 {
        let masks = self.schedule.iter().map(|(_, disturbance)| match disturbance {
            Disturbance::Store(other, _) if other.shares_block_with(place.address) => other.mask(),
            _ => 0,
        });
        masks.fold(0, |all, mask| all | mask)
    }

    /// The likeliest comes first. With `is_by_value`, of those that differ only in their barriers one is left.
    pub(super) fn instants(
        &self,
        request: Request,
        place: Location,
        view: View,
        Progress { cursor, latest, is_movable }: Progress,
        is_by_value: bool,
    ) -> SmallVec<[Instant; 4]> {
        let indices = self.by_block.get(&place.block().address).map_or(&[][..], Vec::as_slice);
        let first = indices.partition_point(|&index| cursor.is_some_and(|it| index < it.event));
        let known = place.mask() & !view.open & !self.disturbed(place);
        let mut found = SmallVec::<[Instant; 4]>::new();
        for &index in &indices[first..] {
            let event = &self.events[index];
            let touch = event.touch.expect("it accesses the block");
            let has_failed = event.is_sc() && !touch.has_stored;
            if !touch.place.overlaps(place) || has_failed {
                continue;
            }
            let current = cursor.filter(|cursor| cursor.event == index);
            let is_past = current.is_some_and(|cursor| cursor.is_past_store);
            let before = if is_past { touch.after } else { touch.before };
            // A store does not care what it replaces, so a compiler may have dropped an earlier one.
            if (before ^ view.bits) & known == 0 || request.atomic.kind == AtomicKind::Store {
                for mut instant in self.ways(request, place, index, before) {
                    if current.is_some() && (is_past || !instant.is_store) {
                        instant.fit = instant.fit.max(Fit::Shared);
                    } else if current.is_none() && Some(index) <= latest {
                        instant.fit = instant.fit.max(Fit::Early);
                    }
                    found.push(instant);
                }
            }
            let changed = (before ^ touch.after) & place.mask();
            let is_plain_store =
                event.kind == MemoryKind::Store && changed & !view.plainly_written == 0;
            if changed != 0 && !is_plain_store {
                break;
            }
        }
        if !is_movable {
            found.sort_by_key(|instant| instant.fit);
        }
        let is_crowded = cursor.is_some_and(|cursor| cursor.sharers >= MAX_SHARING);
        let mut kept = SmallVec::<[Instant; 4]>::new();
        for instant in found {
            let is_alike = |other: &Instant| (other.old, other.new) == (instant.old, instant.new);
            let stays = cursor.is_some_and(|cursor| cursor.event == instant.event)
                && instant.fit != Fit::Natural;
            let is_needless =
                is_by_value && kept.iter().any(is_alike) || is_crowded && stays && !kept.is_empty();
            if !is_needless && kept.len() < MAX_ALTERNATIVES {
                kept.push(instant);
            }
        }
        kept
    }

    /// How the event with this index may be `request`, if its block held `before`.
    fn ways(
        &self,
        request: Request,
        place: Location,
        index: usize,
        before: u128,
    ) -> impl Iterator<Item = Instant> {
        let event = &self.events[index];
        let touch = event.touch.expect("it accesses the block");
        let old = place.value_in(before);
        let left = place.value_in(touch.after);
        let spills = (before ^ touch.after) & !place.mask() != 0;
        // A plain store of a part, as in `memset`, leaves the rest to chance.
        let is_whole = event.kind != MemoryKind::Store || place.mask() & !touch.place.mask() == 0;
        // What a thread has just stored, it knows without a load.
        let reads = event.kind != MemoryKind::Store || before == touch.after;
        let instant = |new, is_store, fit| Instant { event: index, old, new, is_store, fit };
        let new = request.stores(old);
        let usual = match new {
            Some(_) if touch.has_stored && is_whole && !spills && request.may_leave(old, left) => {
                Some(instant(Some(left), true, Fit::Natural))
            }
            Some(new) if new == old && reads => Some(instant(Some(new), false, Fit::SkippedStore)),
            None if reads => Some(instant(None, false, Fit::Natural)),
            _ => None,
        };
        // A weak compare-exchange must still succeed when nothing disturbs it.
        let may_fail = matches!(request.atomic.kind, AtomicKind::CmpXchg { weak: true, .. })
            && !self.schedule.is_empty()
            && new.is_some()
            && reads;
        usual.into_iter().chain(may_fail.then(|| instant(None, false, Fit::Spurious)))
    }
}
