//! The barriers on one path, against those that an ordering demands. `docs/check.md` has the model.
//!
//! A sequence cannot know the accesses of its caller. So it must order its own against every earlier or
//! later load or store that the ordering covers.

use smallvec::SmallVec;

use super::rules::{self, Breach, Message};
use super::run::Event;
use crate::atomic::{Atomic, AtomicKind, Ordering};
use crate::check::finding::{Rule, Severity};
use crate::isa::{Cpu, MemoryKind, Pairs};
use crate::semantics::order::{acquired, keeps_loads_of_one_address, leading, released, trailing};

/// The barriers that one path lacks.
pub(super) type Breaches = SmallVec<[Breach; 1]>;

const LOAD_LOAD: Pairs = Pairs::LOAD_LOAD;
const LOAD_STORE: Pairs = Pairs::LOAD_STORE;
const STORE_LOAD: Pairs = Pairs::STORE_LOAD;
const STORE_STORE: Pairs = Pairs::STORE_STORE;

/// What is kept in order from before all of `events` to after them.
fn across(events: &[Event]) -> Pairs {
    let mut kept = Pairs::NONE;
    for event in events.iter().filter(|event| !event.kind.is_plain()) {
        kept = kept | leading(event.inst) | trailing(event.inst);
        // A later barrier could only add `SAME_ADDRESS`, which this implies.
        if kept & Pairs::ALL == Pairs::ALL {
            break;
        }
    }
    kept
}

/// What is kept in order from the caller's earlier accesses to the event at `index`.
fn before(events: &[Event], index: usize) -> Pairs {
    let event = &events[index];
    across(&events[..index]) | leading(event.inst) | released(event.kind)
}

/// What is kept in order from the event at `index` to whatever follows `events`.
fn after(events: &[Event], index: usize) -> Pairs {
    let event = &events[index];
    acquired(event.kind) | trailing(event.inst) | across(&events[index + 1..])
}

/// The events with which an operation happens: one load, store or AM*, or an `ll` and its `sc`.
pub(super) struct Access<'a> {
    events: &'a [Event],
    read: Option<usize>,
    write: Option<usize>,
}

impl<'a> Access<'a> {
    pub(super) fn new(events: &'a [Event], index: usize) -> Self {
        let event = &events[index];
        let read = if event.is_sc() {
            events[..index].iter().rposition(Event::is_ll)
        } else {
            (event.kind != MemoryKind::Store).then_some(index)
        };
        Self {
            events,
            read,
            write: event.touch.is_some_and(|touch| touch.has_stored).then_some(index),
        }
    }

    /// Whether earlier accesses of one class stay before it, given that class's two pairs.
    fn follows(&self, to_load: Pairs, to_store: Pairs) -> bool {
        self.read.is_some_and(|read| before(self.events, read).has_any(to_load))
            || self.write.is_some_and(|write| before(self.events, write).has_any(to_store))
    }

    /// Whether later accesses of one class stay after its read, given that class's two pairs.
    fn precedes(&self, from_load: Pairs, from_store: Pairs) -> bool {
        self.read.is_some_and(|read| after(self.events, read).has_any(from_load))
            || self.write.is_some_and(|write| after(self.events, write).has_any(from_store))
    }

    /// The event in which it takes effect, and its pairs with a later load and with a later store.
    fn instant(&self) -> Option<(usize, [Pairs; 2])> {
        let pairs = |index: usize| match (self.events[index].is_am(), self.write) {
            (true, Some(_)) => [LOAD_LOAD | STORE_LOAD, LOAD_STORE | STORE_STORE],
            (_, Some(_)) => [STORE_LOAD, STORE_STORE],
            (_, None) => [LOAD_LOAD, LOAD_STORE],
        };
        self.write.or(self.read).map(|index| (index, pairs(index)))
    }

    /// Whether it stays before a later access of the same run.
    pub(super) fn stays_before(&self, later: &Self) -> bool {
        let Some((from, pairs)) = self.instant() else { return false };
        let between = |to: usize| {
            after(&self.events[..to], from) | before(&self.events[from + 1..], to - from - 1)
        };
        [later.read, later.write]
            .into_iter()
            .zip(pairs)
            .any(|(to, pairs)| to.is_some_and(|to| from < to && between(to).has_any(pairs)))
    }

    /// Whether it stays after all the caller's earlier accesses, and before all the later ones.
    pub(super) fn is_fenced(&self) -> bool {
        let precedes = |(from, pairs): (usize, [Pairs; 2])| {
            pairs.into_iter().all(|pairs| after(self.events, from).has_any(pairs))
        };
        self.follows(LOAD_LOAD, LOAD_STORE)
            && self.follows(STORE_LOAD, STORE_STORE)
            && self.instant().is_some_and(precedes)
    }

    fn breach(&self, rule: Rule, message: &'static str) -> Breach {
        let site = self.write.or(self.read).map(|index| self.events[index].site());
        Breach::error(rule, site, message)
    }

    /// Each demand of `atomic` that the path fails. `has_stored` is of the specification.
    pub(super) fn judge(&self, atomic: Atomic, has_stored: bool, cpu: Cpu) -> Breaches {
        let ordering = match atomic.kind {
            AtomicKind::CmpXchg { failure, .. } if !has_stored => failure,
            _ => atomic.ordering,
        };
        let mut breaches = Breaches::new();
        if has_stored {
            breaches.extend(self.release(ordering));
        }
        // The barrier that mends a missing acquire keeps loads of one address in order too.
        let acquire = if atomic.kind == AtomicKind::Store { None } else { self.acquire(ordering) };
        breaches.extend(acquire.or_else(|| self.coherence(cpu)));
        if has_stored && ordering == Ordering::SeqCst {
            breaches.extend(self.store_load());
        }
        breaches
    }

    fn release(&self, ordering: Ordering) -> Option<Breach> {
        let follows_loads = self.follows(LOAD_LOAD, LOAD_STORE);
        let follows_stores = self.follows(STORE_LOAD, STORE_STORE);
        let message = match (follows_loads, follows_stores) {
            (true, true) => return None,
            // Even if it is relaxed: a release fence before it orders only later stores.
            _ if self.write.is_none() => {
                "it skips a store that would change nothing, and earlier accesses can pass its read"
            }
            _ if matches!(ordering, Ordering::Relaxed | Ordering::Acquire) => return None,
            (false, true) => "an earlier load can pass the write",
            (true, false) => "an earlier store can pass the write",
            (false, false) => "earlier loads and stores can pass the write",
        };
        Some(self.breach(rules::MISSING_RELEASE, message))
    }

    fn acquire(&self, ordering: Ordering) -> Option<Breach> {
        if matches!(ordering, Ordering::Relaxed | Ordering::Release) {
            return None;
        }
        let precedes_loads = self.precedes(LOAD_LOAD, STORE_LOAD);
        let precedes_stores = self.precedes(LOAD_STORE, STORE_STORE);
        let message = match (precedes_loads, precedes_stores) {
            (true, true) => return None,
            (false, true) => "a later load can pass the read",
            (true, false) => "a later store can pass the read",
            (false, false) => "later loads and stores can pass the read",
        };
        Some(self.breach(rules::MISSING_ACQUIRE, message))
    }

    fn store_load(&self) -> Option<Breach> {
        let write = self.write?;
        let pairs = if self.events[write].is_am() { STORE_LOAD | LOAD_LOAD } else { STORE_LOAD };
        let breach =
            self.breach(rules::MISSING_STORE_LOAD, "a later seq_cst load can pass the write");
        (!after(self.events, write).has_any(pairs)).then_some(breach)
    }

    fn coherence(&self, cpu: Cpu) -> Option<Breach> {
        let read = self.read?;
        if self.write.is_some() || !self.events[read].is_read() {
            return None;
        }
        let breach = self.breach(rules::SAME_ADDRESS_ORDER, rules::OLDER_VALUE);
        (!keeps_loads_of_one_address(cpu, after(self.events, read)))
            .then_some(Breach { severity: Severity::Warning, ..breach })
    }
}

/// The pairs that a fence of this ordering keeps in order.
pub(super) fn pairs_of(ordering: Ordering) -> Pairs {
    match ordering {
        Ordering::Acquire => LOAD_LOAD | LOAD_STORE,
        Ordering::Release => LOAD_STORE | STORE_STORE,
        Ordering::AcqRel => LOAD_LOAD | LOAD_STORE | STORE_STORE,
        _ => Pairs::ALL,
    }
}

/// The pairs that a fence must order and the path does not.
pub(super) fn fence(events: &[Event], demanded: Pairs) -> Option<Breach> {
    let missing = demanded.without(across(events));
    if missing == Pairs::NONE {
        return None;
    }
    let message = Message::Unordered(missing);
    let barrier = events.iter().rfind(|event| event.kind == MemoryKind::DataBarrier);
    let site = barrier.map(|event| event.site());
    Some(Breach { rule: rules::WEAK_FENCE, severity: Severity::Error, site, message })
}

/// A plain load under a reservation that could be satisfied before the reservation began. What it read
/// would then be stale without `sc` failing. Below 128 bits, only one that an `sc` follows matters.
pub(super) fn unordered_halves(events: &[Event], is_quad: bool, cpu: Cpu) -> Option<Breach> {
    if keeps_loads_of_one_address(cpu, Pairs::NONE) {
        return None;
    }
    let mut is_exposed = false;
    let mut suspect = None;
    for event in events {
        match suspect {
            Some(_) if event.is_sc() => return suspect,
            Some(_) if event.is_ll() => suspect = None,
            _ => {}
        }
        let is_half =
            event.kind == MemoryKind::Load && event.touch.is_some_and(|touch| touch.is_on_location);
        if is_half && is_exposed && suspect.is_none() {
            let message = "without `ld-seq-sa`, this load can come before the `ll`, and be stale though the `sc` succeeds";
            suspect = Some(Breach::error(Rule::UNORDERED_HALVES, Some(event.site()), message));
            if is_quad {
                return suspect;
            }
        }
        // A later load can pass an `ll` until a barrier or the `sc` comes.
        let is_closing = event.is_sc() || leading(event.inst).has_loads_of_one_address();
        is_exposed =
            event.kind == MemoryKind::LoadLinked || is_exposed && !is_closing && !event.is_ll();
    }
    None
}
