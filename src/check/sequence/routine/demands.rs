//! The order that a specification asks for, between its own accesses and towards those of its caller.
//!
//! | in the specification | comes before |
//! |---|---|
//! | an acquiring read, or any atomic read and then an acquire fence | all that follows |
//! | anything | a later releasing write, or a release fence and then any atomic write |
//! | a seq_cst write | a later seq_cst read |
//! | an atomic write and then a seq_cst fence | a later atomic read |
//!
//! The caller may make any of these accesses, before the call and after it.

use alloc::vec::Vec;
use core::cmp::Reverse;

use smallvec::SmallVec;

use super::barriers::{Barriers, Party};
use super::step::{Form, Operation, Step};
use crate::atomic::Ordering;
use crate::check::finding::Rule;
use crate::check::sequence::location::Location;
use crate::check::sequence::order::Breaches;
use crate::check::sequence::rules::{self, Breach};
use crate::isa::Cpu;
use crate::semantics::order::{acquired, keeps_loads_of_one_address};

/// Of the accesses that one fence orders, only so many are looked at: those that are nearest to it in the
/// code. A barrier that serves them is between the others too.
const MAX_PARTIES: usize = 6;

type Parties = SmallVec<[Party; 2]>;

/// Where a plain access of the specification may be in the code.
#[derive(Clone, Default)]
pub(super) struct Window {
    /// What must come before it.
    pub(super) acquires: Parties,
    /// What must come after it.
    pub(super) releases: Parties,
    /// The last step that releases and has an acquire between itself and this access. What the thread
    /// touched only before that step, another may have changed since.
    pub(super) handover: Option<usize>,
    /// The next step that releases.
    pub(super) next_release: Option<usize>,
}

pub(super) struct Demands<'a> {
    barriers: &'a Barriers<'a>,
    /// By step.
    pub(super) windows: Vec<Window>,
    pub(super) breaches: Breaches,
}

fn acquires(ordering: Ordering) -> bool {
    matches!(ordering, Ordering::Acquire | Ordering::AcqRel | Ordering::SeqCst)
}

fn releases(ordering: Ordering) -> bool {
    matches!(ordering, Ordering::Release | Ordering::AcqRel | Ordering::SeqCst)
}

/// The operation and its event, unless the step is none, or is a plain access that only counts as one.
/// The runs that do not disturb such an access judge its order.
fn ordered(step: &Step) -> Option<(Operation, usize)> {
    match *step {
        Step::Operation(operation) if operation.form != Form::Plain => {
            Some((operation, operation.instant?))
        }
        _ => None,
    }
}

/// Adds to the accesses that must come before others.
fn add(parties: &mut Parties, more: impl IntoIterator<Item = Party>) {
    parties.extend(more);
    parties.sort_by_key(|party| Reverse(party.event()));
    parties.truncate(MAX_PARTIES);
}

/// Adds to the accesses that must come after others.
fn add_later(parties: &mut Parties, more: impl IntoIterator<Item = Party>) {
    parties.extend(more);
    parties.sort_by_key(|party| party.event().unwrap_or(usize::MAX));
    parties.truncate(MAX_PARTIES);
}

impl<'a> Demands<'a> {
    pub(super) fn new(barriers: &'a Barriers<'a>, steps: &[Step], cpu: Cpu) -> Self {
        let windows = alloc::vec![Window::default(); steps.len()];
        let mut demands = Self { barriers, windows, breaches: Breaches::new() };
        demands.follow_releases(steps);
        demands.follow_acquires(steps);
        demands.follow_stores(steps);
        if demands.breaches.is_empty() {
            demands.follow_loads_of_one_address(steps, cpu);
        }
        demands
    }

    /// Of several breaches at one access it keeps the first, since one barrier usually mends them all.
    fn demand(&mut self, earlier: &[Party], later: &[Party], rule: Rule) {
        let mut pairs = earlier.iter().flat_map(|&a| later.iter().map(move |&b| (a, b)));
        if let Some(breach) = pairs.find_map(|(a, b)| self.barriers.demand(a, b, rule))
            && !self
                .breaches
                .iter()
                .any(|known| known.rule == breach.rule && known.site == breach.site)
        {
            self.breaches.push(breach);
        }
    }

    fn follow_acquires(&mut self, steps: &[Step]) {
        let mut sources = Parties::new();
        let mut unfenced = Parties::from_slice(&[Party::CALLERS_LOAD]);
        let mut last_release = None;
        let mut handover = None;
        for (index, step) in steps.iter().enumerate() {
            self.windows[index].handover = handover;
            match *step {
                Step::Plain(_) => self.windows[index].acquires.clone_from(&sources),
                Step::Fence(ordering) => {
                    if acquires(ordering) {
                        add(&mut sources, unfenced.drain(..));
                        handover = last_release;
                    }
                    if releases(ordering) {
                        last_release = Some(index);
                    }
                }
                _ if let Some((operation, event)) = ordered(step) => {
                    let party = self.barriers.party(event);
                    self.demand(&sources, &[party], rules::MISSING_ACQUIRE);
                    if operation.reads() && acquires(operation.ordering()) {
                        // The earlier ones come before this one, and so before what follows it.
                        sources = Parties::from_slice(&[party]);
                        handover = last_release;
                    } else if operation.reads() {
                        add(&mut unfenced, [party]);
                    }
                    if operation.new.is_some() && releases(operation.ordering()) {
                        last_release = Some(index);
                    }
                }
                Step::Operation(_) => {}
            }
        }
        self.demand(&sources, &[Party::CALLERS_LOAD, Party::CALLERS_STORE], rules::MISSING_ACQUIRE);
    }

    /// The mirror image of [`follow_acquires`](Self::follow_acquires), from the last step to the first.
    fn follow_releases(&mut self, steps: &[Step]) {
        let mut targets = Parties::new();
        let mut unfenced = Parties::from_slice(&[Party::CALLERS_STORE]);
        let mut next_release = None;
        for (index, step) in steps.iter().enumerate().rev() {
            self.windows[index].next_release = next_release;
            match *step {
                Step::Plain(_) => self.windows[index].releases.clone_from(&targets),
                Step::Fence(ordering) if releases(ordering) => {
                    add_later(&mut targets, unfenced.drain(..));
                    next_release = Some(index);
                }
                _ if let Some((operation, event)) = ordered(step) => {
                    self.demand(&[Party::Event(event)], &targets, rules::MISSING_RELEASE);
                    if operation.new.is_none() {
                        continue;
                    }
                    // A release fence before the call orders only stores, and this one is left out.
                    let is_skipped =
                        self.barriers.events[event].touch.is_some_and(|it| !it.has_stored);
                    let party = self.barriers.party(event);
                    if releases(operation.ordering()) || is_skipped {
                        targets = Parties::from_slice(&[party]);
                        next_release = Some(index);
                    } else {
                        add_later(&mut unfenced, [party]);
                    }
                }
                _ => {}
            }
        }
        self.demand(&[Party::CALLERS_LOAD, Party::CALLERS_STORE], &targets, rules::MISSING_RELEASE);
    }

    /// The order of stores before later loads, which only seq_cst asks for.
    fn follow_stores(&mut self, steps: &[Step]) {
        let mut unfenced = Parties::from_slice(&[Party::CALLERS_STORE]);
        let mut fenced = Parties::new();
        let mut sequential = Parties::new();
        for step in steps {
            match *step {
                Step::Fence(Ordering::SeqCst) => add(&mut fenced, unfenced.drain(..)),
                _ if let Some((operation, event)) = ordered(step) => {
                    let is_sequential = operation.ordering() == Ordering::SeqCst;
                    if operation.reads() {
                        let party = [self.barriers.party(event)];
                        self.demand(&fenced, &party, rules::MISSING_STORE_LOAD);
                        if is_sequential {
                            self.demand(&sequential, &party, rules::MISSING_STORE_LOAD);
                        }
                    }
                    if operation.new.is_some() {
                        add(&mut unfenced, [Party::Event(event)]);
                        if is_sequential {
                            add(&mut sequential, [Party::Event(event)]);
                        }
                    }
                }
                _ => {}
            }
        }
        fenced.extend(sequential);
        self.demand(&fenced, &[Party::CALLERS_LOAD], rules::MISSING_STORE_LOAD);
    }

    fn follow_loads_of_one_address(&mut self, steps: &[Step], cpu: Cpu) {
        // The next operation on each location.
        let mut next = Vec::<(Location, usize)>::new();
        for step in steps.iter().rev() {
            let Step::Operation(Operation {
                form: Form::Atomic,
                instant: Some(index),
                place,
                new,
                ..
            }) = *step
            else {
                continue;
            };
            let position = next.iter().position(|&(other, _)| other == place);
            let later = position.map(|position| next.swap_remove(position).1);
            next.push((place, index));
            let event = &self.barriers.events[index];
            let is_overwritten =
                later.is_some_and(|later| later == index || !self.barriers.events[later].is_read());
            let between = self.barriers.between(Some(index), later) | acquired(event.kind);
            let site = Some(event.site());
            if new.is_none()
                && event.is_read()
                && !is_overwritten
                && !keeps_loads_of_one_address(cpu, between)
                && self.breaches.iter().all(|known| known.site != site)
            {
                self.breaches.push(Breach::warning(
                    rules::SAME_ADDRESS_ORDER,
                    site,
                    rules::OLDER_VALUE,
                ));
            }
        }
    }
}

impl Window {
    /// What is wrong with the code's making the access in this event.
    pub(super) fn breach_of_acquire(
        &self,
        barriers: &Barriers<'_>,
        event: usize,
    ) -> Option<Breach> {
        let mut sources = self.acquires.iter();
        sources.find_map(|&source| {
            barriers.demand(source, Party::Event(event), rules::MISSING_ACQUIRE)
        })
    }

    pub(super) fn breach_of_release(
        &self,
        barriers: &Barriers<'_>,
        event: usize,
    ) -> Option<Breach> {
        let mut targets = self.releases.iter();
        targets.find_map(|&target| {
            barriers.demand(Party::Event(event), target, rules::MISSING_RELEASE)
        })
    }
}
