//! What the code under test can reach: the location and its neighbours or a routine's shared memory, a stack,
//! thread-local variables, its own file, and the stable counter.

use core::ops::Range;

use super::Subject;
use super::case::Case;
use super::convention::GOROUTINE_OFFSET;
use super::garbage::Garbage;
use super::globals::Globals;
use super::location::Location;
use super::shared::Shared;
use super::stack::Stack;
use crate::isa::Gpr;
use crate::semantics::{Counter, Open};
use crate::sim::{Bus, Fault, Image};

const CACHE_LINE: u64 = 64;
/// The offsets from `$tp` that code may read: the C library's record of the thread, and then the variables.
pub(super) const THREAD_AREA: Range<i64> = -4096..1 << 31;
/// Where glibc's argument for a resolver is: its size, and then `AT_HWCAP`.
pub(super) const IFUNC_ARGUMENT_OFFSET: i64 = -4096;
/// The C library's value for the stack protector.
pub(super) const STACK_GUARD: &str = "__stack_chk_guard";
/// The ticks of the stable counter for each instruction. A real one can pass any value between two reads, so
/// this is a prime: code that waits for one round value misses it.
const TICKS_PER_STEP: u64 = 127;

pub(super) struct Environment<'a> {
    image: &'a Image,
    pub(super) location: Location,
    /// The 16 aligned bytes around the location. For a routine, the number of changes to `shared`.
    pub(super) block: u128,
    pub(super) shared: Option<Shared>,
    pub(super) is_reserved: bool,
    /// Whether the code has stored to the block since this was last cleared.
    pub(super) has_stored: bool,
    pub(super) stack: Stack,
    pub(super) globals: Globals<'a>,
    /// What a resolver is told.
    pub(super) hwcap: u64,
    thread_pointer: u64,
    pub(super) seed: u64,
    pub(super) garbage: Garbage,
    /// The instructions that a real core would have executed: the skipped ones too.
    pub(super) elapsed: u64,
    /// What the stable counter is ahead of `elapsed`, once the code has read it.
    pub(super) clock_offset: Option<u64>,
    /// What a counter-example should say of an open result that the last instruction has had.
    pub(super) remark: Option<&'static str>,
}

impl<'a> Environment<'a> {
    pub(super) fn new(subject: &Subject<'a>) -> Self {
        Self {
            image: subject.image,
            location: Location { address: 0, bytes: 0 },
            block: 0,
            shared: None,
            is_reserved: false,
            has_stored: false,
            stack: Stack::default(),
            globals: Globals::new(subject),
            hwcap: 0,
            thread_pointer: 0,
            seed: 0,
            garbage: Garbage::new(0),
            elapsed: 0,
            clock_offset: None,
            remark: None,
        }
    }

    pub(super) fn reset(&mut self, case: &Case) {
        self.location = case.location;
        self.block = case.block;
        self.shared.clone_from(&case.shared);
        self.is_reserved = false;
        self.stack.reset(case.entry.get(Gpr::SP), &case.stack_arguments);
        self.thread_pointer = case.entry.get(Gpr::TP);
        self.seed = case.inputs.seed;
        self.garbage = Garbage::new(self.seed);
        self.globals.guessed_doubleword = None;
        self.elapsed = 0;
        self.clock_offset = None;
        self.remark = None;
    }

    #[inline]
    pub(super) fn is_shared(&self, address: u64, bytes: usize) -> bool {
        self.shared.as_ref().is_some_and(|shared| shared.holds(self.image, address, bytes as u32))
    }

    /// The block around `place`, which is part of the location's block or of shared memory.
    #[inline]
    pub(super) fn block_at(&self, place: Location) -> u128 {
        self.shared.as_ref().map_or(self.block, |shared| shared.block(place))
    }

    #[inline]
    pub(super) fn set(&mut self, place: Location, value: u128) {
        match &mut self.shared {
            Some(shared) => self.block += u128::from(shared.set(place, value)),
            None => self.block = place.replaced(self.block, value),
        }
    }

    /// The part of the block that an access touches, if any. One that is not aligned is not atomic either.
    fn in_block(&self, address: u64, bytes: usize) -> Result<Option<Location>, Fault> {
        let last = address.wrapping_add(bytes as u64 - 1);
        if !self.location.shares_block_with(address) && !self.location.shares_block_with(last) {
            return Ok(None);
        }
        if !address.is_multiple_of(bytes as u64) {
            return Err(Fault::Misaligned(address));
        }
        Ok(Some(Location { address, bytes: bytes as u32 }))
    }

    /// A load from outside the block and the stack.
    fn load_elsewhere(&mut self, address: u64, bytes: usize) -> Result<u128, Fault> {
        let offset = address.wrapping_sub(self.thread_pointer);
        if THREAD_AREA.contains(&(offset as i64)) {
            let known = [
                (IFUNC_ARGUMENT_OFFSET, 16),
                (IFUNC_ARGUMENT_OFFSET + 8, self.hwcap),
                (GOROUTINE_OFFSET + 16, 0),
            ];
            if let Some(&(_, value)) = known.iter().find(|(at, _)| *at == offset as i64) {
                return Ok(value.into());
            }
            let own = self.image.read_thread_local(offset, bytes);
            return own.unwrap_or_else(|| Ok(self.unknown(address, bytes)));
        }
        // A read that stays in the location's cache line cannot fault. Two addresses are in one line
        // if they differ only in the bits below its size.
        let is_in_line = (address ^ self.location.address) < CACHE_LINE
            && address % CACHE_LINE + bytes as u64 <= CACHE_LINE;
        match self.image.read(address, bytes) {
            Err(Fault::Unmapped(_))
                if is_in_line || self.image.undefined_at(address) == Some(STACK_GUARD) =>
            {
                Ok(self.unknown(address, bytes))
            }
            _ if let Some(value) = self.globals.load(address, bytes, self.seed) => {
                self.remark = Some(
                    "a variable may hold another value than it starts with; `--set` fixes one",
                );
                Ok(value)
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

impl Bus for Environment<'_> {
    fn load(&mut self, address: u64, bytes: usize) -> Result<u128, Fault> {
        if self.is_shared(address, bytes) {
            let shifted = |part: Location| {
                part.value_in(self.block_at(part)) << (8 * (part.address - address))
            };
            return Ok(Location::parts(address, bytes as u32).map(shifted).sum());
        }
        if let Some(part) = self.in_block(address, bytes)? {
            return Ok(part.value_in(self.block));
        }
        if self.stack.holds(address, bytes) {
            return Ok(self.stack.load(address, bytes, &mut self.garbage));
        }
        self.load_elsewhere(address, bytes)
    }

    fn store(&mut self, address: u64, bytes: usize, value: u128) -> Result<(), Fault> {
        if self.is_shared(address, bytes) {
            for part in Location::parts(address, bytes as u32) {
                self.set(part, value >> (8 * (part.address - address)));
            }
            self.has_stored = true;
        } else if let Some(part) = self.in_block(address, bytes)? {
            self.block = part.replaced(self.block, value);
            self.has_stored = true;
        } else {
            self.check_writable(address, bytes)?;
            self.stack.store(address, bytes, value, &mut self.garbage);
        }
        Ok(())
    }

    fn check_writable(&mut self, address: u64, bytes: usize) -> Result<(), Fault> {
        if self.is_shared(address, bytes)
            || self.in_block(address, bytes)?.is_some()
            || self.stack.holds(address, bytes)
        {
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

    fn read_counter(&mut self) -> Option<Counter<u64>> {
        // The counter's top bits are clear, since it starts at zero.
        let offset = *self.clock_offset.get_or_insert_with(|| self.garbage.bits() >> 8);
        // The ID is that of a core, and another after each disturbance.
        Some(Counter { time: offset + self.elapsed * TICKS_PER_STEP, id: offset % 256 })
    }

    /// Code that relies on QEMU's choice must not pass, so open bits are garbage.
    #[inline]
    fn choose(&mut self, reason: Open, mask: u64, usual: u64) -> u64 {
        let (garbage, remark) = match reason {
            Open::DivisionByZero | Open::UnextendedDivision | Open::Configuration if mask == 0 => {
                return usual;
            }
            Open::DivisionByZero => {
                (self.garbage.bits(), Some("a division by zero can give any value"))
            }
            Open::UnextendedDivision => (
                self.garbage.bits(),
                Some("without `div32`, operands that are not sign-extended can give any value"),
            ),
            Open::Estimate => {
                (usual ^ self.garbage.bits(), Some("an estimate is right to only 14 bits"))
            }
            // Every step of these two kinds has open bits, so a remark would tell nothing.
            Open::AboveFloat => (self.garbage.bits(), None),
            Open::Configuration => (self.garbage.uniform_word().into(), None),
        };
        self.remark = remark.or(self.remark);
        usual & !mask | garbage & mask
    }
}
