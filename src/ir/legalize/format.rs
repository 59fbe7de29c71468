//! The encodings of IEEE 754.

use crate::ir::{Float16, Type};

/// An `fp128` is kept and passed just as the integer with its bits. Only the operations on floats in
/// this module take it for a float.
pub(crate) const QUAD: Type = Type::I128;

/// Of three things for `float`, `double` and `fp128`, the one for `ty`.
pub(super) fn by_precision<T>(ty: Type, [single, double, quad]: [T; 3]) -> T {
    match ty.lane() {
        Type::F32 => single,
        Type::F64 => double,
        _ => quad,
    }
}

/// The fields of a float. The methods give the bits of numbers that are not negative.
#[derive(Clone, Copy)]
pub(super) struct Format {
    pub(super) fraction_bits: u32,
    exponent_bits: u32,
}

impl Format {
    pub(super) fn of(ty: Type) -> Self {
        let fraction_bits = by_precision(ty, [23, 52, 112]);
        Self { fraction_bits, exponent_bits: ty.lane_bits() - 1 - fraction_bits }
    }

    pub(super) fn of_float16(float: Float16) -> Self {
        match float {
            Float16::Half => Self { fraction_bits: 10, exponent_bits: 5 },
            Float16::Brain => Self { fraction_bits: 7, exponent_bits: 8 },
        }
    }

    /// What an exponent's field holds for 2^0.
    pub(super) fn bias(self) -> u32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    pub(super) fn sign_bit(self) -> i128 {
        1 << (self.fraction_bits + self.exponent_bits)
    }

    pub(super) fn least_normal(self) -> i128 {
        1 << self.fraction_bits
    }

    pub(super) fn infinity(self) -> i128 {
        ((1 << self.exponent_bits) - 1) << self.fraction_bits
    }

    /// The least of the NaNs that have the top bit of the fraction set.
    pub(super) fn quiet_nan(self) -> i128 {
        self.infinity() | 1 << (self.fraction_bits - 1)
    }

    /// `2^log2`, or infinity if that is too large.
    pub(super) fn power_of_two(self, log2: u32) -> i128 {
        (i128::from(self.bias() + log2) << self.fraction_bits).min(self.infinity())
    }
}
