//! Puts in order moves that are meant to happen at once.

use alloc::vec::Vec;

use super::registers::{Class, Scratch};
use super::spills::Spills;
use crate::codegen::allocate::assignment::{Location, Move, REGISTER_COUNT};

#[derive(Clone, Copy)]
struct Pending {
    from: Location,
    to: Location,
    class: Class,
}

#[derive(Clone, Copy, Default)]
struct Traffic {
    /// How many pending moves read the location.
    readers: u32,
    /// The index of the pending move that writes it.
    writer: Option<u32>,
}

#[derive(Default)]
pub(super) struct ParallelMoves {
    scratch: Scratch,
    pending: Vec<Pending>,
    /// By location. All are idle between two sets of moves.
    traffic: Vec<Traffic>,
}

impl ParallelMoves {
    /// No two may have one destination.
    pub(super) fn add(&mut self, from: Location, to: Location, class: Class) {
        if from != to {
            self.pending.push(Pending { from, to, class });
        }
    }

    /// Comes before each function.
    pub(super) fn restart(&mut self, scratch: Scratch) {
        self.scratch = scratch;
        self.pending.clear();
    }

    /// Appends them to `moves`, to go before the instruction with this index.
    #[inline]
    pub(super) fn flush(&mut self, before: u32, moves: &mut Vec<Move>, spills: &mut Spills) {
        match self.pending[..] {
            [] => return,
            [only] => self.emit(only, before, moves),
            _ => self.order(before, moves, spills),
        }
        self.pending.clear();
    }

    fn order(&mut self, before: u32, moves: &mut Vec<Move>, spills: &mut Spills) {
        let location_count = (REGISTER_COUNT + spills.count()) as usize;
        if self.traffic.len() < location_count {
            self.traffic.resize(location_count, Traffic::default());
        }
        for (pending, index) in self.pending.iter().zip(0..) {
            self.traffic[pending.from.0 as usize].readers += 1;
            self.traffic[pending.to.0 as usize].writer = Some(index);
        }
        // A move can go once nothing needs what it overwrites. That may free its own source in turn.
        for index in 0..self.pending.len() {
            let mut free = self.pending[index].to;
            while let Some(pending) = self.take_if_unread(free) {
                self.emit(pending, before, moves);
                free = pending.from;
            }
        }
        for index in 0..self.pending.len() {
            let pending = self.pending[index];
            if self.traffic[pending.to.0 as usize].writer.is_some() {
                self.break_cycle(pending, before, moves, spills);
            }
        }
    }

    fn emit(&self, pending: Pending, before: u32, moves: &mut Vec<Move>) {
        let Pending { mut from, to, class } = pending;
        if needs_scratch(pending) {
            moves.push(Move { before, from, to: self.scratch.of(class) });
            from = self.scratch.of(class);
        }
        moves.push(Move { before, from, to });
    }

    /// Takes the move that writes `location`, if there is one and nothing reads that any more.
    fn take_if_unread(&mut self, location: Location) -> Option<Pending> {
        let traffic = &mut self.traffic[location.0 as usize];
        if traffic.readers != 0 {
            return None;
        }
        let pending = self.pending[traffic.writer.take()? as usize];
        self.traffic[pending.from.0 as usize].readers -= 1;
        Some(pending)
    }

    /// Sets the source of `last` aside, makes the other moves of its cycle, and then `last`.
    fn break_cycle(
        &mut self,
        last: Pending,
        before: u32,
        moves: &mut Vec<Move>,
        spills: &mut Spills,
    ) {
        let writer =
            |it: &Pending| Some(self.pending[self.traffic[it.from.0 as usize].writer? as usize]);
        let mut others =
            core::iter::successors(writer(&last), writer).take_while(|it| it.to != last.to);
        let aside = if others.any(needs_scratch) {
            spills.add(last.class, before)
        } else {
            self.scratch.of(last.class)
        };
        self.emit(Pending { to: aside, ..last }, before, moves);
        self.traffic[last.to.0 as usize].writer = None;
        self.traffic[last.from.0 as usize].readers = 0;
        let mut free = last.from;
        while let Some(pending) = self.take_if_unread(free) {
            self.emit(pending, before, moves);
            free = pending.from;
        }
        self.emit(Pending { from: aside, ..last }, before, moves);
    }
}

fn needs_scratch(pending: Pending) -> bool {
    pending.from.spill_word().is_some() && pending.to.spill_word().is_some()
}
