//! The results that the manual leaves open: when, which bits, and what QEMU gives for them.

use core::ops::RangeInclusive;

use super::domain::Domain;
use crate::isa::cpucfg;

/// The words of `cpucfg` that the manual defines. Every other word reads as zero.
const CPUCFG_WORDS: [RangeInclusive<u64>; 2] = [0..=6, 0x10..=0x14];

/// `frecipe` and `frsqrte` promise a relative error below 2^-14, which so many fraction bits give.
const ESTIMATED_BITS: u32 = 15;

/// Why some bits of a result are open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Open {
    /// All bits of a quotient or a remainder by zero. QEMU divides by one.
    DivisionByZero,
    /// All bits of a 32-bit division whose operands are not sign-extended, on a CPU without `div32`.
    /// QEMU ignores the upper halves.
    UnextendedDivision,
    /// The bits of a vector register above a result that does not fill it. QEMU keeps the doubleword above a
    /// scalar, and has ones above a `float`.
    AboveFloat,
    /// The low bits of the fraction that `frecipe` or `frsqrte` gives. QEMU's result is exact.
    Estimate,
    /// The fields of a word of `cpucfg` that say nothing of a feature. Here they are usually zero.
    Configuration,
}

/// The bits of a doubleword that are above its low `bits`.
#[inline]
pub(super) fn above(bits: u32) -> u64 {
    u64::MAX.unbounded_shl(bits)
}

/// A float of so many `bits` as its register usually holds it.
#[inline]
pub(crate) fn boxed<V: Domain>(value: &V, bits: u32) -> V {
    value.or(&V::constant(above(bits)))
}

/// The open bits of an estimate whose exact result is this float of 32 or 64 `bits`. An estimate is
/// exact for a power of two, a zero, an infinity and a NaN.
pub(crate) fn estimate_mask(exact: u64, bits: u32) -> u64 {
    let is_single = bits == 32;
    let is_normal = if is_single {
        f32::from_bits(exact as u32).is_normal()
    } else {
        f64::from_bits(exact).is_normal()
    };
    let fraction_bits = if is_single { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS } - 1;
    let is_power_of_two = exact.trailing_zeros() >= fraction_bits;
    if is_normal && !is_power_of_two { !above(fraction_bits - ESTIMATED_BITS) } else { 0 }
}

/// The number of each word that `cpucfg` defines, and its open bits.
pub(super) fn configuration_masks() -> impl Iterator<Item = (u64, u32)> {
    CPUCFG_WORDS.into_iter().flatten().map(|number| (number, !cpucfg::known_bits(number)))
}
