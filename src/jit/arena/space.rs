//! Keeps account of the free addresses in a range.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;
use core::ops::Range;

/// Every piece starts and ends at a multiple of this. A core fetches at least as much at once.
const GRANULE: u64 = 16;

/// Gives each request the smallest hole that it fits, and joins holes that touch.
#[derive(Debug, Default)]
pub(super) struct Space {
    /// The end of each hole, by its start.
    holes: BTreeMap<u64, u64>,
    /// The size and the start of each hole.
    by_size: BTreeSet<(u64, u64)>,
    pub(super) used: u64,
}

impl Space {
    pub(super) fn new(range: Range<u64>) -> Self {
        let mut space = Self::default();
        space.add_hole(range.start..range.end / GRANULE * GRANULE);
        space
    }

    pub(super) fn take(&mut self, size: u64, alignment: u64) -> Option<Range<u64>> {
        let size = size.max(1).next_multiple_of(GRANULE);
        let fits = |&&(room, start): &&(u64, u64)| {
            start.next_multiple_of(alignment) - start + size <= room
        };
        // Many holes may be large enough but badly aligned. They are searched only as a last resort.
        let smallest = self.by_size.range((size, 0)..).next().filter(fits);
        let &(room, hole) = smallest
            .or_else(|| self.by_size.range((size + alignment, 0)..).next())
            .or_else(|| self.by_size.range((size, 0)..).find(fits))?;
        Some(self.take_from(hole..hole + room, size, alignment))
    }

    /// As [`take`](Self::take), but only a piece that `suits`. Few do not, and at most one of each hole.
    pub(super) fn take_suitable(
        &mut self,
        size: u64,
        alignment: u64,
        suits: impl Fn(Range<u64>) -> bool,
    ) -> Option<Range<u64>> {
        let mut piece = self.take(size, alignment);
        let mut unsuitable = Vec::new();
        while let Some(rejected) = piece.take_if(|piece| !suits(piece.clone())) {
            let size = rejected.end - rejected.start;
            unsuitable.push(rejected);
            // The smallest holes would be tried in vain for each block to come.
            piece = match self.by_size.last() {
                Some(&(room, hole)) if room >= size + alignment => {
                    Some(self.take_from(hole..hole + room, size, alignment))
                }
                _ => self.take(size, alignment),
            };
        }
        unsuitable.into_iter().for_each(|piece| self.give_back(piece));
        piece
    }

    fn take_from(&mut self, hole: Range<u64>, size: u64, alignment: u64) -> Range<u64> {
        let start = hole.start.next_multiple_of(alignment);
        self.remove_hole(hole.clone());
        self.add_hole(hole.start..start);
        self.add_hole(start + size..hole.end);
        self.used += size;
        start..start + size
    }

    pub(super) fn give_back(&mut self, mut piece: Range<u64>) {
        if piece.is_empty() {
            return;
        }
        self.used -= piece.end - piece.start;
        if let Some((&start, &end)) = self.holes.range(..piece.start).next_back()
            && end == piece.start
        {
            self.remove_hole(start..end);
            piece.start = start;
        }
        if let Some(&end) = self.holes.get(&piece.end) {
            self.remove_hole(piece.end..end);
            piece.end = end;
        }
        self.add_hole(piece);
    }

    pub(super) fn largest_hole(&self) -> u64 {
        self.by_size.last().map_or(0, |&(size, _)| size)
    }

    fn add_hole(&mut self, hole: Range<u64>) {
        if !hole.is_empty() {
            self.holes.insert(hole.start, hole.end);
            self.by_size.insert((hole.end - hole.start, hole.start));
        }
    }

    fn remove_hole(&mut self, hole: Range<u64>) {
        self.holes.remove(&hole.start);
        self.by_size.remove(&(hole.end - hole.start, hole.start));
    }
}
