//! 128 bits as a row of lanes.

use crate::isa::DataType;

/// A way to divide 128 bits. An index wraps around.
#[derive(Clone, Copy)]
pub(super) struct Lanes {
    pub(super) bits: u32,
}

impl Lanes {
    pub(super) const BYTES: Self = Self { bits: 8 };

    pub(super) fn of(ty: DataType) -> Self {
        Self { bits: ty.bits() }
    }

    pub(super) fn count(self) -> u32 {
        128 / self.bits
    }

    pub(super) fn ones(self) -> u128 {
        u128::MAX >> (128 - self.bits)
    }

    pub(super) fn get(self, vector: u128, index: u32) -> u128 {
        vector >> (index % self.count() * self.bits) & self.ones()
    }

    pub(super) fn signed(self, lane: u128) -> i128 {
        let unused = 128 - self.bits;
        (lane << unused).cast_signed() >> unused
    }

    pub(super) fn splat(self, value: u128) -> u128 {
        self.build(|_| value)
    }

    pub(super) fn replace(self, vector: u128, index: u32, value: u128) -> u128 {
        self.build(|n| if n == index % self.count() { value } else { self.get(vector, n) })
    }

    /// Each lane has the low bits of what `lane` gives for its index.
    pub(super) fn build(self, mut lane: impl FnMut(u32) -> u128) -> u128 {
        (0..self.count()).fold(0, |vector, n| vector | (lane(n) & self.ones()) << (n * self.bits))
    }

    /// A lane of all 256 bits.
    pub(super) fn get_across(self, halves: [u128; 2], index: u32) -> u128 {
        self.get(halves[(index / self.count() % 2) as usize], index)
    }

    pub(super) fn build_across(self, lane: impl Fn(u32) -> u128) -> [u128; 2] {
        [0, self.count()].map(|first| self.build(|n| lane(first + n)))
    }
}

/// The number that a lane of this type stands for. One of 128 bits wraps around.
pub(super) fn number(lane: u128, ty: DataType) -> i128 {
    if ty.is_signed() { Lanes::of(ty).signed(lane) } else { lane.cast_signed() }
}

/// The nearest number that a lane of this type holds, if that has only so many `bits`.
pub(super) fn saturate(number: i128, ty: DataType, bits: u32) -> i128 {
    if ty.is_signed() {
        number.clamp(-1 << (bits - 1), (1 << (bits - 1)) - 1)
    } else {
        number.clamp(0, (1 << bits) - 1)
    }
}
