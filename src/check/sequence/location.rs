//! The object of the operation, and the bytes around it.

/// The object of the operation. It lies within a *block* of 16 aligned bytes, held as one number.
#[derive(Clone, Copy)]
pub(super) struct Location {
    pub(super) address: u64,
    /// Zero if the specification accesses no memory.
    pub(super) bytes: u32,
}

impl Location {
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
