//! The object of an operation or an access, and the bytes around it.

use core::ops::Range;

/// Some bytes within a *block* of 16 aligned bytes, which is held as one number.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Location {
    pub(super) address: u64,
    /// Zero if the specification accesses no memory.
    pub(super) bytes: u32,
}

impl Location {
    /// The parts of an access that lie in one block each, from the lowest.
    pub(super) fn parts(address: u64, bytes: u32) -> impl Iterator<Item = Self> {
        let end = address.saturating_add(bytes.into());
        let starts = core::iter::successors(Some(address), |start| (start | 15).checked_add(1));
        starts.take_while(move |&start| start < end).map(move |start| Self {
            address: start,
            bytes: (end - start).min(16 - start % 16) as u32,
        })
    }

    /// All of its block.
    pub(super) fn block(self) -> Self {
        Self { address: self.address & !15, bytes: 16 }
    }

    pub(super) fn addresses(self) -> Range<u64> {
        self.address..self.address + u64::from(self.bytes)
    }

    pub(super) fn overlaps(self, other: Self) -> bool {
        self.shares_block_with(other.address) && self.mask() & other.mask() != 0
    }

    /// Where its lowest bit is in the block.
    fn shift(self) -> u32 {
        self.address as u32 % 16 * 8
    }

    /// Its bits within the block.
    pub(super) fn mask(self) -> u128 {
        u128::MAX.unbounded_shr(128 - 8 * self.bytes) << self.shift()
    }

    pub(super) fn value_in(self, block: u128) -> u128 {
        (block & self.mask()) >> self.shift()
    }

    pub(super) fn replaced(self, block: u128, value: u128) -> u128 {
        block & !self.mask() | value << self.shift() & self.mask()
    }

    pub(super) fn shares_block_with(self, address: u64) -> bool {
        address / 16 == self.address / 16
    }
}
