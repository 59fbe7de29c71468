//! Floating point, by the host's arithmetic.

use crate::ir::Type;

pub(super) fn widened(ty: Type, bits: u128) -> f64 {
    if ty == Type::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) }
}

pub(super) fn narrowed(ty: Type, number: f64) -> u128 {
    if ty == Type::F32 { (number as f32).to_bits().into() } else { number.to_bits().into() }
}

/// A double has more than twice a float's digits, so a basic operation that is rounded first to one
/// and then to the other is still correctly rounded.
pub(super) fn apply(ty: Type, a: u128, b: u128, operation: impl Fn(f64, f64) -> f64) -> u128 {
    narrowed(ty, operation(widened(ty, a), widened(ty, b)))
}

/// Whether it is a signalling NaN.
pub(super) fn signals(ty: Type, bits: u128) -> bool {
    let quiet = if ty == Type::F32 { 1 << 22 } else { 1 << 51 };
    widened(ty, bits).is_nan() && bits & quiet == 0
}

/// The greater, where -0 is below +0, or a NaN if either is one.
pub(super) fn maximum(a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { a + b } else { core::cmp::max_by(a, b, f64::total_cmp) }
}

/// The greater, or the other one if one is a NaN.
pub(super) fn max_number(a: f64, b: f64) -> f64 {
    match (a.is_nan(), b.is_nan()) {
        (true, false) => b,
        (false, true) => a,
        _ => maximum(a, b),
    }
}
