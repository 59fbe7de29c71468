//! One access to shared memory, with all that decides what it stays after.

use alloc::format;
use alloc::string::{String, ToString};
use core::ops::{BitOr, BitOrAssign};

use crate::isa::{MemoryKind, Pairs};

/// The bytes of a block, which is aligned. It is the most that one access covers, and it is what the
/// rule on loads of one address takes for one address.
pub(super) const BLOCK: u64 = 16;

/// Naturally aligned bytes, which are accessed at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub(super) address: u64,
    pub(super) bytes: u8,
}

impl Place {
    /// The fewest places that make up some bytes. A misaligned access may tear between them.
    pub(super) fn pieces(mut address: u64, mut bytes: u64) -> impl Iterator<Item = Self> {
        core::iter::from_fn(move || {
            let size = 1 << (address | BLOCK).trailing_zeros().min(bytes.checked_ilog2()?);
            let piece = Self { address, bytes: size as u8 };
            address = address.wrapping_add(size);
            bytes -= size;
            Some(piece)
        })
    }

    /// The address of its block.
    #[inline]
    pub(super) fn block(self) -> u64 {
        self.address & !(BLOCK - 1)
    }

    /// How far into its block it starts.
    #[inline]
    pub(super) fn offset(self) -> usize {
        (self.address % BLOCK) as usize
    }

    /// A bit for each byte of its block that it covers.
    #[inline]
    pub(super) fn mask(self) -> u16 {
        (u16::MAX >> (16 - self.bytes)) << self.offset()
    }

    #[inline]
    pub(super) fn overlaps(self, other: Self) -> bool {
        // Of two aligned places that overlap, the larger holds the smaller.
        self.address ^ other.address < self.bytes.max(other.bytes).into()
    }

    /// Its value, given the contents of its block.
    #[inline]
    pub(super) fn extract(self, block: u128) -> u128 {
        block >> (8 * self.offset()) & self.ones()
    }

    /// The contents of its block after it is given `value`.
    #[inline]
    pub(super) fn insert(self, value: u128, block: u128) -> u128 {
        let shift = 8 * self.offset();
        block & !(self.ones() << shift) | (value & self.ones()) << shift
    }

    #[inline]
    fn ones(self) -> u128 {
        u128::MAX >> (128 - 8 * u32::from(self.bytes))
    }
}

/// A set of one thread's loads, each known by how many came before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Loads([u64; 2]);

impl Loads {
    pub(super) const NONE: Self = Self([0; 2]);
    /// Nothing is known to depend on a load that has so many before it.
    pub(super) const LIMIT: u16 = 128;

    #[inline]
    pub(super) fn only(ordinal: u16) -> Self {
        let bit = 1u128.unbounded_shl(ordinal.into());
        Self([bit as u64, (bit >> 64) as u64])
    }

    #[inline]
    pub(super) fn among(self, other: Self) -> Self {
        Self([self.0[0] & other.0[0], self.0[1] & other.0[1]])
    }

    #[inline]
    pub(super) fn intersects(self, other: Self) -> bool {
        self.among(other) != Self::NONE
    }
}

impl BitOr for Loads {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }
}

impl BitOrAssign for Loads {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

/// The barriers that a thread has passed. For each set of pairs, it holds how many accesses came before
/// the latest barrier that keeps them all in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Barriers([u16; Pairs::COUNT]);

impl Barriers {
    /// Adds a barrier that has so many `accesses` before it.
    #[inline]
    pub(super) fn add(&mut self, kept: Pairs, accesses: u16) {
        for (number, latest) in self.0.iter_mut().enumerate() {
            *latest = (*latest).max(if kept.has_all_of(number) { accesses } else { 0 });
        }
    }

    /// Whether one barrier since the access with this index keeps all of `pairs` in order.
    #[inline]
    pub(super) fn keep_since(&self, index: u16, pairs: Pairs) -> bool {
        index < self.0[pairs.number()]
    }

    /// What the barriers since the access with this index do for two loads.
    #[inline]
    pub(super) fn on_loads_since(&self, index: u16) -> Pairs {
        let candidates = [Pairs::LOAD_LOAD, Pairs::SAME_ADDRESS];
        candidates.into_iter().find(|&pairs| self.keep_since(index, pairs)).unwrap_or(Pairs::NONE)
    }
}

/// What an access is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// A load or a store.
    Plain,
    /// An AM* instruction that always stores.
    Update,
    /// An `amcas`.
    Compare,
    /// An `ll` or an `sc`.
    Link,
    /// The locking of a mutex.
    Lock,
    Unlock,
    /// `free`, which overwrites what it frees.
    Free,
}

/// A read or a write. An AM* instruction is one of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Event {
    pub(super) thread: u8,
    /// How many of its thread's accesses come before it in program order.
    pub(super) index: u16,
    /// How many of those are loads.
    pub(super) ordinal: u16,
    /// The address of its instruction.
    pub(super) pc: u64,
    pub(super) is_write: bool,
    pub(super) kind: MemoryKind,
    pub(super) role: Role,
    pub(super) place: Place,
    pub(super) value: u128,
    /// The index of the read that began the atomic operation that it is part of.
    pub(super) reservation: Option<u16>,
    /// The loads that its address or its data is computed from.
    pub(super) operands: Loads,
    /// The loads that an earlier branch or an earlier address is computed from.
    pub(super) control: Loads,
    pub(super) barriers: Barriers,
}

impl Event {
    /// Program order.
    #[inline]
    pub(super) fn precedes(&self, other: &Self) -> bool {
        self.thread == other.thread && self.index < other.index
    }

    /// Its value as a signed number if that is short, and otherwise in hex.
    pub(super) fn shown_value(&self) -> String {
        let unused = 128 - 8 * u32::from(self.place.bytes);
        match (self.value << unused).cast_signed() >> unused {
            number @ -9999..=9999 => number.to_string(),
            _ => format!("{:#x}", self.value),
        }
    }

    /// The contents of its block after some of its bytes, those of `mask`, are written there.
    #[inline]
    pub(super) fn written_over(&self, block: u128, mask: u16) -> u128 {
        let whole = self.place.insert(self.value, block);
        if mask == self.place.mask() {
            return whole;
        }
        let bytes = core::array::from_fn(|byte| if mask >> byte & 1 == 1 { 0xff } else { 0 });
        let bits = u128::from_le_bytes(bytes);
        whole & bits | block & !bits
    }
}
