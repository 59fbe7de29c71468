//! What the code under test can reach: the location and its neighbours, a stack, thread-local variables, and
//! its own file.

use core::ops::Range;

use super::case::Case;
use super::open::Garbage;
use super::stack::Stack;
use crate::isa::Gpr;
use crate::sim::{Bus, Fault, Image};

const CACHE_LINE: u64 = 64;
/// The offsets from `$tp` that code may read: the C library's record of the thread, and then the variables.
const THREAD_AREA: Range<i64> = -4096..1 << 31;
/// The C library's value for the stack protector.
const STACK_GUARD: &str = "__stack_chk_guard";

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
    pub(super) stack: Stack,
    thread_pointer: u64,
    seed: u64,
    pub(super) garbage: Garbage,
}

impl<'a> Memory<'a> {
    pub(super) fn new(image: &'a Image) -> Self {
        Self {
            image,
            location: Location { address: 0, bytes: 0 },
            block: 0,
            is_reserved: false,
            has_stored: false,
            stack: Stack::default(),
            thread_pointer: 0,
            seed: 0,
            garbage: Garbage::new(0),
        }
    }

    pub(super) fn reset(&mut self, case: &Case) {
        self.location = case.location;
        self.block = case.block;
        self.is_reserved = false;
        self.stack.reset(case.entry.get(Gpr::SP), &case.stack_arguments);
        self.thread_pointer = case.entry.get(Gpr::TP);
        self.seed = case.inputs.seed;
        self.garbage = Garbage::new(self.seed);
    }

    /// An access to the block. One that is not aligned is not atomic either.
    fn in_block(&self, address: u64, bytes: usize) -> Result<Option<Location>, Fault> {
        let last = address.wrapping_add(bytes as u64 - 1);
        match [address, last].into_iter().any(|end| self.location.shares_block_with(end)) {
            true if !address.is_multiple_of(bytes as u64) => Err(Fault::Misaligned(address)),
            is_inside => Ok(is_inside.then_some(Location { address, bytes: bytes as u32 })),
        }
    }

    /// A load from outside the block and the stack.
    fn load_elsewhere(&self, address: u64, bytes: usize) -> Result<u128, Fault> {
        let offset = address.wrapping_sub(self.thread_pointer);
        if THREAD_AREA.contains(&(offset as i64)) {
            let own = self.image.read_thread_local(offset, bytes);
            return own.unwrap_or_else(|| Ok(self.unknown(address, bytes)));
        }
        // A read that stays in the location's cache line cannot fault.
        let is_in_line = (address ^ self.location.address) < CACHE_LINE
            && address % CACHE_LINE + bytes as u64 <= CACHE_LINE;
        match self.image.read(address, bytes) {
            Err(Fault::Unmapped(_))
                if is_in_line || self.image.undefined_at(address) == Some(STACK_GUARD) =>
            {
                Ok(self.unknown(address, bytes))
            }
            outcome => outcome,
        }
    }

    /// The contents of memory that may hold anything, but does not change during a run.
    fn unknown(&self, address: u64, bytes: usize) -> u128 {
        (0..bytes as u64).rev().fold(0, |value, index| {
            let at = address.wrapping_add(index);
            let doubleword = Garbage::new(self.seed ^ (at / 8)).bits();
            value << 8 | u128::from(doubleword.to_le_bytes()[at as usize % 8])
        })
    }
}

impl Bus for Memory<'_> {
    fn load(&mut self, address: u64, bytes: usize) -> Result<u128, Fault> {
        if let Some(part) = self.in_block(address, bytes)? {
            return Ok(part.value_in(self.block));
        }
        if self.stack.holds(address, bytes) {
            return Ok(self.stack.load(address, bytes, &mut self.garbage));
        }
        self.load_elsewhere(address, bytes)
    }

    fn store(&mut self, address: u64, bytes: usize, value: u128) -> Result<(), Fault> {
        if let Some(part) = self.in_block(address, bytes)? {
            self.block = part.replaced(self.block, value);
            self.has_stored = true;
        } else {
            self.check_writable(address, bytes)?;
            self.stack.store(address, bytes, value, &mut self.garbage);
        }
        Ok(())
    }

    fn check_writable(&mut self, address: u64, bytes: usize) -> Result<(), Fault> {
        if self.in_block(address, bytes)?.is_some() || self.stack.holds(address, bytes) {
            Ok(())
        } else {
            Err(Fault::ReadOnly(address))
        }
    }

    fn reserve(&mut self, _: u64) {
        self.is_reserved = true;
    }

    fn take_reservation(&mut self) -> bool {
        core::mem::take(&mut self.is_reserved)
    }
}
