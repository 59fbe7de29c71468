//! What the integer operations mean. Values are zero-extended, and `None` is poison.

use crate::ir::function::Ranges;
use crate::ir::{BinOp, Cast, Cond, Flag, Promises, Type};

/// Whether dividing is undefined, which is worse than poison.
pub(super) fn division_faults(op: BinOp, ty: Type, a: u128, b: u128) -> bool {
    match op {
        BinOp::UDiv | BinOp::URem => b == 0,
        BinOp::SDiv | BinOp::SRem => b == 0 || ty.signed(b) == -1 && a == 1 << (ty.bits() - 1),
        _ => false,
    }
}

pub(super) fn binary(op: BinOp, promises: Promises, ty: Type, a: u128, b: u128) -> Option<u128> {
    let x = ty.signed(a);
    let y = ty.signed(b);
    let amount = (b < ty.bits().into()).then_some(b as u32);
    let result = ty.truncate(match op {
        BinOp::Add => a.wrapping_add(b),
        BinOp::Sub => a.wrapping_sub(b),
        BinOp::Mul => a.wrapping_mul(b),
        BinOp::UDiv => a / b,
        BinOp::SDiv => (x / y) as u128,
        BinOp::URem => a % b,
        BinOp::SRem => (x % y) as u128,
        BinOp::And => a & b,
        BinOp::Or => a | b,
        BinOp::Xor => a ^ b,
        BinOp::Shl => a << amount?,
        BinOp::LShr => a >> amount?,
        BinOp::AShr => (x >> amount?) as u128,
    });
    let signed = ty.signed(result);
    let holds = |flag| match (flag, op) {
        (Flag::NoUnsignedWrap, BinOp::Add) => a.checked_add(b) == Some(result),
        (Flag::NoUnsignedWrap, BinOp::Sub) => a >= b,
        (Flag::NoUnsignedWrap, BinOp::Mul) => a.checked_mul(b) == Some(result),
        (Flag::NoUnsignedWrap, BinOp::Shl) => result >> b == a,
        (Flag::NoSignedWrap, BinOp::Add) => x.checked_add(y) == Some(signed),
        (Flag::NoSignedWrap, BinOp::Sub) => x.checked_sub(y) == Some(signed),
        (Flag::NoSignedWrap, BinOp::Mul) => x.checked_mul(y) == Some(signed),
        (Flag::NoSignedWrap, BinOp::Shl) => signed >> b == x,
        (Flag::Exact, BinOp::UDiv) => a.is_multiple_of(b),
        (Flag::Exact, BinOp::SDiv) => x % y == 0,
        (Flag::Exact, BinOp::LShr | BinOp::AShr) => a >> b << b == a,
        (Flag::Disjoint, BinOp::Or) => a & b == 0,
        _ => true,
    };
    let flags = [Flag::NoUnsignedWrap, Flag::NoSignedWrap, Flag::Exact, Flag::Disjoint];
    flags.into_iter().all(|flag| !promises.has(flag) || holds(flag)).then_some(result)
}

pub(super) fn compare(cond: Cond, promises: Promises, ty: Type, a: u128, b: u128) -> Option<u128> {
    let x = ty.signed(a);
    let y = ty.signed(b);
    let holds = match cond {
        Cond::Eq => a == b,
        Cond::Ne => a != b,
        Cond::Slt => x < y,
        Cond::Sle => x <= y,
        Cond::Sgt => x > y,
        Cond::Sge => x >= y,
        Cond::Ult => a < b,
        Cond::Ule => a <= b,
        Cond::Ugt => a > b,
        Cond::Uge => a >= b,
    };
    let is_broken = promises.has(Flag::SameSign) && (x < 0) != (y < 0);
    (!is_broken).then_some(holds.into())
}

pub(super) fn cast(cast: Cast, promises: Promises, from: Type, to: Type, a: u128) -> Option<u128> {
    let result = to.truncate(if cast == Cast::SExt { from.signed(a) as u128 } else { a });
    let is_broken = promises.has(Flag::NoUnsignedWrap) && result != a
        || promises.has(Flag::NoSignedWrap) && to.signed(result) != from.signed(a)
        || promises.has(Flag::NonNegative) && from.signed(a) < 0;
    (!is_broken).then_some(result)
}

/// Whether `value` keeps the promise of `ranges`.
pub(super) fn is_in(ranges: &Ranges, ty: Type, value: u128) -> bool {
    let holds = |&[first, end]: &[u128; 2]| {
        ty.truncate(value.wrapping_sub(first)) < ty.truncate(end.wrapping_sub(first))
    };
    ranges.is_empty() || ranges.iter().any(holds)
}
