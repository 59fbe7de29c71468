//! An execution: the events of all threads, and the relations between them.
//!
//! It grows and shrinks at its newest event, and events may come in any order. The relations have their
//! usual names. The initial contents of memory are no event, and come before every write.

use alloc::vec::Vec;

use smallvec::SmallVec;

use super::Model;
use super::event::{Event, Place};
use super::program_order::{are_paired, is_kept, is_kept_in_place};
use super::relation::{Relation, Set, ancestors};

/// Where a read gets some of its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Source {
    /// `None` is the initial contents.
    pub(super) write: Option<u16>,
    /// The bytes, as [`Place::mask`] has them.
    pub(super) mask: u16,
}

impl Source {
    #[inline]
    pub(super) fn write(self) -> Option<usize> {
        self.write.map(usize::from)
    }
}

pub(super) type Sources = SmallVec<[Source; 2]>;

#[derive(Clone, Debug)]
pub(super) struct Execution {
    pub(super) model: Model,
    pub(super) events: Vec<Event>,
    /// For each event. A write has none.
    pub(super) sources: Vec<Sources>,
    /// For each event, whether it came before some older event when it was added.
    has_successors: Vec<bool>,
    /// The events of each thread.
    threads: Vec<Set>,
    /// The order that the starting and the joining of threads gives to events of different threads.
    pub(super) synchronized: Relation,
    /// [`is_kept`], and `synchronized`.
    pub(super) kept: Relation,
    /// [`is_kept_in_place`].
    pub(super) kept_in_place: Relation,
    /// [`are_paired`].
    pub(super) pair: Relation,
    /// From a write to each read of another thread that gets a byte from it.
    pub(super) rfe: Relation,
    /// From a write to each that overwrites a byte of it, at once or later.
    pub(super) co: Relation,
    /// From a read to each write that overwrites a byte that it read.
    pub(super) fr: Relation,
}

impl Execution {
    pub(super) fn new(model: Model) -> Self {
        Self {
            model,
            events: Vec::new(),
            sources: Vec::new(),
            has_successors: Vec::new(),
            threads: Vec::new(),
            synchronized: Relation::default(),
            kept: Relation::default(),
            kept_in_place: Relation::default(),
            pair: Relation::default(),
            rfe: Relation::default(),
            co: Relation::default(),
            fr: Relation::default(),
        }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.events.len()
    }

    #[inline]
    pub(super) fn of_thread(&self, thread: u8) -> Set {
        self.threads.get(usize::from(thread)).copied().unwrap_or_default()
    }

    /// Whether the newest event comes before another, in program order or in `co` or `fr`.
    #[inline]
    pub(super) fn is_newest_followed(&self) -> bool {
        self.has_successors.last() == Some(&true)
    }

    /// The events that share a byte with `place`, with their numbers.
    #[inline]
    pub(super) fn at(&self, place: Place) -> impl Iterator<Item = (usize, &Event)> {
        self.events.iter().enumerate().filter(move |(_, event)| event.place.overlaps(place))
    }

    #[inline]
    pub(super) fn reads_from(&self, read: usize, write: usize) -> bool {
        self.sources[read].iter().any(|source| source.write() == Some(write))
    }

    /// Adds a read. `synchronized` holds the events of other threads that starts and joins put before it.
    pub(super) fn push_read(&mut self, mut read: Event, sources: Sources, synchronized: &Set) {
        let writes = sources.iter().filter_map(|source| source.write());
        // What a store waits for, a load that is forwarded from it waits for too.
        for write in writes.clone().map(|write| &self.events[write]) {
            if write.thread == read.thread {
                read.operands |= write.operands;
            }
        }
        let new = self.push(read, synchronized);
        for write in writes.filter(|&write| self.events[write].thread != read.thread) {
            self.rfe.insert(write, new);
        }
        for (other, write) in self.events.iter().enumerate() {
            if write.is_write
                && write.place.overlaps(read.place)
                && is_stale(&sources, write, self.co.before(other))
            {
                self.fr.insert(new, other);
                self.has_successors[new] = true;
            }
        }
        self.sources.push(sources);
    }

    /// Adds a write that comes after the writes of `earlier`, and before the others that it overlaps.
    pub(super) fn push_write(&mut self, write: Event, earlier: &Set, synchronized: &Set) {
        let new = self.push(write, synchronized);
        for (other, event) in self.events[..new].iter().enumerate() {
            if !event.place.overlaps(write.place) {
                continue;
            }
            if !event.is_write {
                if is_stale(&self.sources[other], &write, earlier) {
                    self.fr.insert(other, new);
                }
            } else if earlier.has(other) {
                self.co.insert(other, new);
            } else {
                self.co.insert(new, other);
                self.has_successors[new] = true;
            }
        }
        self.sources.push(Sources::new());
    }

    /// Adds an event with the edges that its own thread gives it, and returns its number.
    fn push(&mut self, event: Event, synchronized: &Set) -> usize {
        let new = self.len();
        self.relations().into_iter().for_each(Relation::push);
        self.events.push(event);
        self.has_successors.push(false);
        self.synchronized.insert_all(synchronized, new);
        self.kept.insert_all(synchronized, new);
        for other in self.of_thread(event.thread).iter() {
            let is_last = self.events[other].index < event.index;
            let (from, to) = if is_last { (other, new) } else { (new, other) };
            let a = &self.events[from];
            let b = &self.events[to];
            if is_kept(a, b) {
                self.kept.insert(from, to);
            }
            if is_kept_in_place(a, b, self.model.cpu) {
                self.kept_in_place.insert(from, to);
            }
            if are_paired(a, b) {
                self.pair.insert(from, to);
            }
            self.has_successors[new] |= !is_last;
        }
        let thread = usize::from(event.thread);
        if self.threads.len() <= thread {
            self.threads.resize(thread + 1, Set::EMPTY);
        }
        self.threads[thread].insert(new);
        new
    }

    /// Removes the newest event.
    pub(super) fn pop(&mut self) {
        let event = self.events.pop().expect("only what was pushed is popped");
        self.threads[usize::from(event.thread)].remove(self.events.len());
        self.sources.pop();
        let has_successors = self.has_successors.pop() == Some(true);
        self.relations().into_iter().for_each(|relation| relation.pop(has_successors));
    }

    #[inline]
    fn relations(&mut self) -> [&mut Relation; 7] {
        let Self { synchronized, kept, kept_in_place, pair, rfe, co, fr, .. } = self;
        [synchronized, kept, kept_in_place, pair, rfe, co, fr]
    }

    /// The events that `event`, which is not added yet, could not happen without.
    pub(super) fn causes(&self, event: &Event, synchronized: &Set) -> Set {
        let is_cause = |&other: &usize| {
            self.events[other].precedes(event) && is_kept(&self.events[other], event)
        };
        let own: Set = self.of_thread(event.thread).iter().filter(is_cause).collect();
        ancestors(own | *synchronized, [&self.kept, &self.rfe])
    }

    /// The writes that share a byte with `place`, each before those that overwrite it.
    pub(super) fn writes_in_order(&self, place: Place) -> SmallVec<[u16; 32]> {
        let mut order = SmallVec::<[u16; 32]>::new();
        let mut is_sorted = true;
        for (write, _) in self.at(place).filter(|(_, event)| event.is_write) {
            order.push(write as u16);
            is_sorted &= !self.has_successors[write];
        }
        // Most writes are added after all that they overlap.
        if !is_sorted {
            let mut left: Set = order.drain(..).map(usize::from).collect();
            while let Some(next) =
                left.iter().find(|&write| !self.co.before(write).intersects(&left))
            {
                left.remove(next);
                order.push(next as u16);
            }
        }
        order
    }

    /// Where a read of `place` gets its bytes if it sees just these `writes`, which are in order.
    pub(super) fn latest(
        &self,
        place: Place,
        writes: impl DoubleEndedIterator<Item = u16>,
    ) -> Sources {
        let mut sources = Sources::new();
        let mut missing = place.mask();
        for write in writes.rev() {
            let mask = missing & self.events[usize::from(write)].place.mask();
            if mask != 0 {
                sources.push(Source { write: Some(write), mask });
                missing &= !mask;
            }
            if missing == 0 {
                return sources;
            }
        }
        sources.push(Source { write: None, mask: missing });
        sources
    }

    /// What a read of `place` gets from `sources`. `initial` is what its block held at the start.
    #[inline]
    pub(super) fn value(&self, place: Place, sources: &[Source], initial: u128) -> u128 {
        let block = sources.iter().fold(initial, |block, source| match source.write() {
            Some(write) => self.events[write].written_over(block, source.mask),
            None => block,
        });
        place.extract(block)
    }

    /// What `place` holds once every write has taken effect.
    pub(super) fn final_value(&self, place: Place, initial: u128) -> u128 {
        self.value(place, &self.latest(place, self.writes_in_order(place).into_iter()), initial)
    }
}

/// Whether `write`, which comes after those of `earlier`, overwrites a byte of these sources.
#[inline]
fn is_stale(sources: &[Source], write: &Event, earlier: &Set) -> bool {
    sources.iter().any(|source| {
        source.mask & write.place.mask() != 0 && source.write().is_none_or(|it| earlier.has(it))
    })
}
