//! The room for spills. Each gets a place of its own at first, and shares it once all are known.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::registers::Class;
use crate::codegen::allocate::assignment::{Assignment, Location};

#[derive(Clone, Copy)]
struct Spill {
    class: Class,
    /// The indices of the first and of the last instruction before which its contents matter.
    first: u32,
    last: u32,
    /// The word that it starts at in the end.
    word: u32,
}

/// Until [`pack`](Self::pack), the word of a spill's location is its index here.
#[derive(Default)]
pub(super) struct Spills(Vec<Spill>);

impl Spills {
    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn count(&self) -> u32 {
        self.0.len() as u32
    }

    /// A place that must keep its contents up to the instruction `last` at least.
    pub(super) fn add(&mut self, class: Class, last: u32) -> Location {
        self.0.push(Spill { class, first: u32::MAX, last, word: 0 });
        Location::spill(self.count() - 1)
    }

    /// Gives the spills their words, of which a float takes `float_words`. `assignment` has all its moves, in order.
    pub(super) fn pack(&mut self, assignment: &mut Assignment, float_words: u32) {
        if self.0.is_empty() {
            return;
        }
        let mut by_start = Vec::with_capacity(self.0.len());
        for step in &assignment.moves {
            let Some(index) = step.spill_word() else { continue };
            let spill = &mut self.0[index as usize];
            if spill.first == u32::MAX {
                spill.first = step.before;
                by_start.push(index as usize);
            }
            spill.last = spill.last.max(step.before);
        }

        // By class: the words that have been given out, the one that falls free first on top.
        let mut taken = [BinaryHeap::new(), BinaryHeap::new()];
        for index in by_start {
            let spill = &mut self.0[index];
            let taken = &mut taken[spill.class as usize];
            spill.word = match taken.peek() {
                Some(&Reverse((last, word))) if last < spill.first => {
                    taken.pop();
                    word
                }
                _ => {
                    let size = if spill.class == Class::Float { float_words } else { 1 };
                    let word = assignment.spill_words.next_multiple_of(size);
                    assignment.spill_words = word + size;
                    word
                }
            };
            taken.push(Reverse((spill.last, spill.word)));
        }

        for location in assignment.moves.iter_mut().flat_map(|step| [&mut step.from, &mut step.to])
        {
            if let Some(index) = location.spill_word() {
                *location = Location::spill(self.0[index as usize].word);
            }
        }
    }
}
