//! What the operations on floats and on bits mean. Values are zero-extended, and `None` is poison.

use core::cmp::Ordering::{Equal, Greater, Less};
use core::num::FpCategory;

use smallvec::SmallVec;

use super::float::{apply, max_number, narrowed, signals, widened};
use crate::ir::{BitOp, Conversion, FloatCond, FloatOp, Op, Type};

/// The result, of type `to`, of an operation whose first operand has type `ty`.
pub(super) fn compute(
    op: Op,
    ty: Type,
    to: Type,
    operands: impl Iterator<Item = Option<u128>>,
) -> Option<u128> {
    let mut operands: SmallVec<[u128; 3]> = operands.collect::<Option<_>>()?;
    operands.resize(3, 0);
    let a = operands[0];
    let b = operands[1];
    let c = operands[2];
    match op {
        Op::Float(op) => Some(arithmetic(op, ty, a, b, c)),
        Op::FloatCompare(cond) | Op::SignalingCompare(cond) => {
            Some(holds(cond, widened(ty, a), widened(ty, b)).into())
        }
        Op::Convert(conversion) => convert(conversion, ty, to, a),
        Op::IsClass(classes) => Some(classes.has(class(ty, a)).into()),
        Op::Bits(op) => Some(ty.truncate(bits(op, ty, a, b))),
        _ => unreachable!("{op:?} is no numeric operation"),
    }
}

fn arithmetic(op: FloatOp, ty: Type, a: u128, b: u128, c: u128) -> u128 {
    let sign = 1 << (ty.bits() - 1);
    match op {
        FloatOp::Add => apply(ty, a, b, |a, b| a + b),
        FloatOp::Sub => apply(ty, a, b, |a, b| a - b),
        FloatOp::Mul => apply(ty, a, b, |a, b| a * b),
        FloatOp::Div => apply(ty, a, b, |a, b| a / b),
        FloatOp::MulAdd => fused(ty, a, b, c),
        FloatOp::MulSub => fused(ty, a, b, c ^ sign),
        FloatOp::Sqrt => narrowed(ty, libm::sqrt(widened(ty, a))),
        FloatOp::Rint => narrowed(ty, libm::roundeven(widened(ty, a))),
        FloatOp::MinNum | FloatOp::MaxNum if signals(ty, a) || signals(ty, b) => {
            narrowed(ty, f64::NAN)
        }
        FloatOp::MinNum => apply(ty, a, b, |a, b| -max_number(-a, -b)),
        FloatOp::MaxNum => apply(ty, a, b, max_number),
        FloatOp::Neg => a ^ sign,
        FloatOp::Abs => a & !sign,
        FloatOp::CopySign => a & !sign | b & sign,
    }
}

/// Unlike the basic operations, this one would suffer from being rounded to a double first.
fn fused(ty: Type, a: u128, b: u128, c: u128) -> u128 {
    if ty == Type::F32 {
        let [a, b, c] = [a, b, c].map(|bits| f32::from_bits(bits as u32));
        return libm::fmaf(a, b, c).to_bits().into();
    }
    narrowed(ty, libm::fma(widened(ty, a), widened(ty, b), widened(ty, c)))
}

fn holds(cond: FloatCond, a: f64, b: f64) -> bool {
    use FloatCond::*;
    match a.partial_cmp(&b) {
        None => matches!(cond, Ueq | Une | Ult | Ule | Ugt | Uge | Uno),
        Some(Less) => matches!(cond, One | Olt | Ole | Ord | Une | Ult | Ule),
        Some(Equal) => matches!(cond, Oeq | Ole | Oge | Ord | Ueq | Ule | Uge),
        Some(Greater) => matches!(cond, One | Ogt | Oge | Ord | Une | Ugt | Uge),
    }
}

fn convert(conversion: Conversion, from: Type, to: Type, a: u128) -> Option<u128> {
    // The float without its fraction, if that is at least `first` and below 2^log2.
    let whole_within = |first, log2| {
        let whole = libm::trunc(widened(from, a));
        (first..libm::scalbn(1.0, log2)).contains(&whole).then_some(whole)
    };
    let width = to.bits() as i32;
    Some(match (conversion, to) {
        (Conversion::Precision, _) => narrowed(to, widened(from, a)),
        (Conversion::FromSigned, Type::F32) => (from.signed(a) as f32).to_bits().into(),
        (Conversion::FromSigned, _) => (from.signed(a) as f64).to_bits().into(),
        (Conversion::FromUnsigned, Type::F32) => (a as f32).to_bits().into(),
        (Conversion::FromUnsigned, _) => (a as f64).to_bits().into(),
        (Conversion::ToSigned, _) => {
            to.truncate(whole_within(libm::scalbn(-1.0, width - 1), width - 1)? as i128 as u128)
        }
        (Conversion::ToUnsigned, _) => whole_within(0.0, width)? as u128,
    })
}

/// The bit in `Classes` for the class of a float.
fn class(ty: Type, a: u128) -> u32 {
    let category = match ty {
        Type::F32 => f32::from_bits(a as u32).classify(),
        _ => widened(ty, a).classify(),
    };
    let (negative, positive) = match category {
        FpCategory::Nan => return (!signals(ty, a)).into(),
        FpCategory::Infinite => (2, 9),
        FpCategory::Normal => (3, 8),
        FpCategory::Subnormal => (4, 7),
        FpCategory::Zero => (5, 6),
    };
    if ty.signed(a) < 0 { negative } else { positive }
}

fn bits(op: BitOp, ty: Type, a: u128, b: u128) -> u128 {
    let width = ty.bits();
    let padding = 128 - ty.bits();
    match op {
        BitOp::LeadingZeros => (a.leading_zeros() - padding).into(),
        BitOp::TrailingZeros => a.trailing_zeros().min(width).into(),
        BitOp::SwapBytes => a.swap_bytes() >> padding,
        BitOp::Reverse => a.reverse_bits() >> padding,
        BitOp::RotateRight => (a << width | a) >> (b as u32 % width),
        BitOp::MulHigh => ((ty.signed(a) * ty.signed(b)) >> width) as u128,
        BitOp::MulHighUnsigned => (a * b) >> width,
    }
}

/// The functions of libm that `legalize` calls and that every library computes alike.
pub(super) fn exact_function(name: &str, arguments: &[u128]) -> Option<u128> {
    let (name, ty) = name.strip_suffix('f').map_or((name, Type::F64), |name| (name, Type::F32));
    let function = match (name, arguments) {
        ("fmod", &[a, b]) => return Some(apply(ty, a, b, libm::fmod)),
        ("floor", [_]) => libm::floor,
        ("ceil", [_]) => libm::ceil,
        ("trunc", [_]) => libm::trunc,
        ("round", [_]) => libm::round,
        ("roundeven" | "nearbyint", [_]) => libm::roundeven,
        _ => return None,
    };
    Some(narrowed(ty, function(widened(ty, arguments[0]))))
}
