//! Sets of events and relations between them, as bits. An event is known by its number.

use alloc::vec::Vec;
use core::ops::{BitAnd, BitOr, BitOrAssign, Sub};

/// The most events that an execution can have.
pub(super) const MAX_EVENTS: usize = 512;

const WORDS: usize = MAX_EVENTS / 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Set([u64; WORDS]);

impl Set {
    pub(super) const EMPTY: Self = Self([0; WORDS]);

    #[inline]
    pub(super) fn has(&self, event: usize) -> bool {
        self.0[event / 64] >> (event % 64) & 1 == 1
    }

    #[inline]
    pub(super) fn insert(&mut self, event: usize) {
        self.0[event / 64] |= 1 << (event % 64);
    }

    #[inline]
    pub(super) fn remove(&mut self, event: usize) {
        self.0[event / 64] &= !(1 << (event % 64));
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |all, word| all | word) == 0
    }

    #[inline]
    pub(super) fn intersects(&self, other: &Self) -> bool {
        !(*self & *other).is_empty()
    }

    /// The events, the lowest number first.
    #[inline]
    pub(super) fn iter(self) -> impl Iterator<Item = usize> {
        let mut index = 0;
        let mut word = self.0[0];
        core::iter::from_fn(move || {
            while word == 0 {
                index += 1;
                word = *self.0.get(index)?;
            }
            let bit = word.trailing_zeros() as usize;
            // Clears the lowest bit that is set.
            word &= word - 1;
            Some(64 * index + bit)
        })
    }

    #[inline(always)]
    fn combine(self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        Self(core::array::from_fn(|index| operation(self.0[index], other.0[index])))
    }
}

impl FromIterator<usize> for Set {
    #[inline]
    fn from_iter<I: IntoIterator<Item = usize>>(events: I) -> Self {
        let mut set = Self::EMPTY;
        events.into_iter().for_each(|event| set.insert(event));
        set
    }
}

impl BitOr for Set {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        self.combine(other, |a, b| a | b)
    }
}

impl BitOrAssign for Set {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAnd for Set {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        self.combine(other, |a, b| a & b)
    }
}

impl Sub for Set {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.combine(other, |a, b| a & !b)
    }
}

/// For each event, the events that have an edge to it.
#[derive(Clone, Debug, Default)]
pub(super) struct Relation(Vec<Set>);

impl Relation {
    /// The relation on so many events that has the edges for which `has_edge(from, to)` holds.
    pub(super) fn of(events: usize, has_edge: impl Fn(usize, usize) -> bool) -> Self {
        Self(
            (0..events)
                .map(|to| (0..events).filter(|&from| has_edge(from, to)).collect())
                .collect(),
        )
    }

    #[inline]
    pub(super) fn before(&self, event: usize) -> &Set {
        &self.0[event]
    }

    #[inline]
    pub(super) fn has(&self, from: usize, to: usize) -> bool {
        self.0[to].has(from)
    }

    #[inline]
    pub(super) fn insert(&mut self, from: usize, to: usize) {
        self.0[to].insert(from);
    }

    #[inline]
    pub(super) fn insert_all(&mut self, from: &Set, to: usize) {
        self.0[to] |= *from;
    }

    /// Adds an event with no edges.
    #[inline]
    pub(super) fn push(&mut self) {
        self.0.push(Set::EMPTY);
    }

    /// Removes the newest event. Unless it `has_successors`, no other event needs a look.
    #[inline]
    pub(super) fn pop(&mut self, has_successors: bool) {
        self.0.pop();
        if has_successors {
            let newest = self.0.len();
            self.0.iter_mut().for_each(|before| before.remove(newest));
        }
    }

    /// `self; next`: an edge of this, and then one of `next`.
    pub(super) fn then(&self, next: &Self) -> Self {
        let sources = |middles: &Set| middles.iter().fold(Set::EMPTY, |all, via| all | self.0[via]);
        Self(next.0.iter().map(sources).collect())
    }

    /// `self?`: one edge or none.
    pub(super) fn optional(&self) -> Self {
        self | &Self((0..self.0.len()).map(|event| Set::from_iter([event])).collect())
    }

    /// `self*`: any number of edges.
    pub(super) fn repeated(&self) -> Self {
        Self((0..self.0.len()).map(|event| ancestors(Set::from_iter([event]), [self])).collect())
    }

    /// The edges for which `is_kept(from, to)` holds.
    pub(super) fn filtered(&self, is_kept: impl Fn(usize, usize) -> bool) -> Self {
        let kept =
            |(to, before): (usize, &Set)| before.iter().filter(|&from| is_kept(from, to)).collect();
        Self(self.0.iter().enumerate().map(kept).collect())
    }

    pub(super) fn is_acyclic(&self) -> bool {
        (0..self.0.len()).all(|event| !is_on_cycle(event, [self]))
    }
}

impl BitOr for &Relation {
    type Output = Relation;

    fn bitor(self, other: Self) -> Relation {
        Relation(self.0.iter().zip(&other.0).map(|(&a, &b)| a | b).collect())
    }
}

/// `events`, and every event with a path to one of them along edges of any of the `relations`.
#[inline]
pub(super) fn ancestors<const N: usize>(events: Set, relations: [&Relation; N]) -> Set {
    let mut found = events;
    let mut frontier = events;
    while !frontier.is_empty() {
        frontier = frontier.iter().fold(Set::EMPTY, |all, to| all | predecessors(to, relations));
        frontier = frontier - found;
        found |= frontier;
    }
    found
}

/// Whether edges of the `relations` lead from `event` back to it.
#[inline]
pub(super) fn is_on_cycle<const N: usize>(event: usize, relations: [&Relation; N]) -> bool {
    ancestors(predecessors(event, relations), relations).has(event)
}

#[inline(always)]
fn predecessors<const N: usize>(event: usize, relations: [&Relation; N]) -> Set {
    relations.iter().fold(Set::EMPTY, |all, relation| all | *relation.before(event))
}
