//! What either register allocator hands to the encoder.

use alloc::vec::Vec;

use regalloc2::{PReg, PRegSet, RegClass};

use crate::codegen::mir::Mir;
use crate::isa::{Fpr, Gpr, Reg};

/// Around each call such as `setjmp`, every spill is copied. This many copies take 8 MiB of code.
pub(in crate::codegen) const MAX_SNAPSHOT_WORDS: i64 = 1 << 18;

/// A general register, a float register, or a place among the spills.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::codegen) struct Location(pub(super) u32);

/// The general registers are numbered from 0, and the float ones from here.
pub(super) const FIRST_FLOAT: u32 = 32;

/// A set of registers has a bit for each of these.
pub(super) const REGISTER_COUNT: u32 = 64;

impl Location {
    pub(super) fn of(register: PReg) -> Self {
        let first = if register.class() == RegClass::Int { 0 } else { FIRST_FLOAT };
        Self(first + register.hw_enc() as u32)
    }

    /// The spill that starts at this 8-byte word.
    pub(super) fn spill(word: u32) -> Self {
        Self(REGISTER_COUNT + word)
    }

    #[inline]
    pub(in crate::codegen) fn register(self) -> Option<Reg> {
        match self.0 {
            number @ ..FIRST_FLOAT => Some(Gpr(number as u8).into()),
            number @ ..REGISTER_COUNT => Some(Fpr((number - FIRST_FLOAT) as u8).into()),
            _ => None,
        }
    }

    pub(in crate::codegen) fn spill_word(self) -> Option<u32> {
        self.0.checked_sub(REGISTER_COUNT)
    }

    /// The set that has just this register, or the empty one for a spill.
    #[inline]
    pub(super) fn set(self) -> u64 {
        1_u64.checked_shl(self.0).unwrap_or(0)
    }
}

pub(super) fn set_of(registers: PRegSet) -> u64 {
    registers.into_iter().fold(0, |set, register| set | Location::of(register).set())
}

/// A copy that the allocator adds. At most one of its ends is a spill.
#[derive(Clone, Copy, Debug)]
pub(in crate::codegen) struct Move {
    /// The index of the instruction that it goes before.
    pub(in crate::codegen) before: u32,
    pub(in crate::codegen) from: Location,
    pub(in crate::codegen) to: Location,
}

impl Move {
    /// The spill that it loads or stores, if any.
    pub(in crate::codegen) fn spill_word(&self) -> Option<u32> {
        self.from.spill_word().or(self.to.spill_word())
    }
}

#[derive(Debug, Default)]
pub(in crate::codegen) struct Assignment {
    /// The register of each of `Mir::operands`.
    pub(in crate::codegen) operands: Vec<Location>,
    /// In the order of running.
    pub(in crate::codegen) moves: Vec<Move>,
    /// How many words of 8 bytes the spills take.
    pub(in crate::codegen) spill_words: u32,
}

impl Assignment {
    pub(super) fn clear(&mut self) {
        self.operands.clear();
        self.moves.clear();
        self.spill_words = 0;
    }

    /// Whether the spills are few enough to be copied around each call that returns twice.
    pub(in crate::codegen) fn can_keep_spills(&self, mir: &Mir) -> bool {
        i64::from(self.spill_words) * i64::from(mir.needs.snapshots) <= MAX_SNAPSHOT_WORDS
    }

    /// Every register that it uses.
    pub(in crate::codegen) fn registers(&self) -> PRegSet {
        let moved_to = self.moves.iter().map(|it| &it.to);
        let set =
            self.operands.iter().chain(moved_to).fold(0, |set, location| set | location.set());
        let register = |Location(number)| {
            let class = if number < FIRST_FLOAT { RegClass::Int } else { RegClass::Float };
            PReg::new((number % FIRST_FLOAT) as usize, class)
        };
        members(set).map(register).collect()
    }
}

/// The registers of a set, from the lowest number up.
#[inline]
pub(super) fn members(mut set: u64) -> impl Iterator<Item = Location> {
    core::iter::from_fn(move || {
        let lowest = (set != 0).then(|| Location(set.trailing_zeros()))?;
        set &= set - 1;
        Some(lowest)
    })
}
