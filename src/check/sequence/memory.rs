//! What the code under test can reach: the location and its neighbours, a stack, and its own file.

use alloc::vec::Vec;
use core::ops::Range;

use crate::sim::{Bus, Fault, Image};

/// Where locations are put. The high bits show an address that is cut to 32.
pub(super) const SHARED: Range<u64> = 0x7100_0000_0000..0x7e00_0000_0000;
pub(super) const RETURN_ADDRESS: u64 = 0x7f00_0000_0000;
pub(super) const STACK_POINTER: u64 = 0x7fff_f000_0000;
const STACK_SIZE: usize = 1 << 16;
const CACHE_LINE: u64 = 64;
/// What is in the memory that nobody has written.
const FILLER: u8 = 0xa5;

/// The object of the operation. It lies within a *block* of 16 aligned bytes, held as one number.
#[derive(Clone, Copy)]
pub(super) struct Location {
    pub(super) address: u64,
    /// Zero if the specification accesses no memory.
    pub(super) bytes: u32,
}

impl Location {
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

pub(super) struct Memory<'a> {
    image: &'a Image,
    pub(super) location: Location,
    pub(super) block: u128,
    pub(super) is_reserved: bool,
    /// Whether the code has stored to the block since this was last cleared.
    pub(super) has_stored: bool,
    /// The function's frame, and then its arguments.
    stack: Vec<u8>,
    /// How much of the stack's start is still filler.
    untouched: usize,
}

impl<'a> Memory<'a> {
    pub(super) fn new(image: &'a Image) -> Self {
        Self {
            image,
            location: Location { address: 0, bytes: 0 },
            block: 0,
            is_reserved: false,
            has_stored: false,
            stack: alloc::vec![FILLER; STACK_SIZE],
            untouched: STACK_SIZE,
        }
    }

    pub(super) fn reset(&mut self, location: Location, block: u128, arguments: &[u64]) {
        (self.location, self.block, self.is_reserved) = (location, block, false);
        self.stack.truncate(STACK_SIZE);
        self.stack[self.untouched..].fill(FILLER);
        self.stack.extend(arguments.iter().flat_map(|argument| argument.to_le_bytes()));
        self.untouched = STACK_SIZE;
    }

    /// An access to the block. One that is not aligned is not atomic either.
    fn in_block(&self, address: u64, bytes: usize) -> Result<Option<Location>, Fault> {
        let last = address.wrapping_add(bytes as u64 - 1);
        match [address, last].into_iter().any(|end| self.location.shares_block_with(end)) {
            true if !address.is_multiple_of(bytes as u64) => Err(Fault::Misaligned(address)),
            is_inside => Ok(is_inside.then_some(Location { address, bytes: bytes as u32 })),
        }
    }

    fn in_stack(&self, address: u64, bytes: usize) -> Option<Range<usize>> {
        let start =
            usize::try_from(address.checked_sub(STACK_POINTER - STACK_SIZE as u64)?).ok()?;
        (start <= self.stack.len() - bytes).then(|| start..start + bytes)
    }
}

impl Bus for Memory<'_> {
    fn load(&mut self, address: u64, bytes: usize) -> Result<u128, Fault> {
        if let Some(part) = self.in_block(address, bytes)? {
            return Ok(part.value_in(self.block));
        }
        let mut value = [0; 16];
        match self.in_stack(address, bytes) {
            Some(range) => value[..bytes].copy_from_slice(&self.stack[range]),
            // A read that stays in the location's cache line cannot fault.
            None if SHARED.contains(&address)
                && (address ^ self.location.address) < CACHE_LINE
                && address % CACHE_LINE + bytes as u64 <= CACHE_LINE =>
            {
                value[..bytes].fill(FILLER)
            }
            None => return self.image.read(address, bytes),
        }
        Ok(u128::from_le_bytes(value))
    }

    fn store(&mut self, address: u64, bytes: usize, value: u128) -> Result<(), Fault> {
        if let Some(part) = self.in_block(address, bytes)? {
            (self.block, self.has_stored) = (part.replaced(self.block, value), true);
            return Ok(());
        }
        let range = self.in_stack(address, bytes).ok_or(Fault::ReadOnly(address))?;
        self.untouched = self.untouched.min(range.start);
        self.stack[range].copy_from_slice(&value.to_le_bytes()[..bytes]);
        Ok(())
    }

    fn check_writable(&mut self, address: u64, bytes: usize) -> Result<(), Fault> {
        match self.in_block(address, bytes)?.is_some() || self.in_stack(address, bytes).is_some() {
            true => Ok(()),
            false => Err(Fault::ReadOnly(address)),
        }
    }

    fn reserve(&mut self, _: u64) {
        self.is_reserved = true;
    }

    fn take_reservation(&mut self) -> bool {
        core::mem::take(&mut self.is_reserved)
    }
}
