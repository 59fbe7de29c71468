//! The intrinsics that rearrange lanes, or count them.

use super::{Call, have_one_type, one};
use crate::ir::legalize::{CheckedOp, Parts, Sign};
use crate::ir::{BinOp, Builder, Cast, Cond, MAX_LANES, Type, Value};

#[derive(Clone, Copy)]
pub(crate) enum Vector {
    Reverse,
    /// By a number of lanes, which counts from the end if it is negative.
    Splice,
    SpliceRight,
    Insert,
    Extract,
    Interleave,
    Deinterleave,
    Step,
    ActiveLanes,
    TrailingZeroLanes,
    Compress,
    LastActive,
    Match,
    PartialSum,
}

impl Vector {
    pub(super) fn find(stem: &[u8]) -> Option<Self> {
        Some(match stem.strip_prefix(b"experimental.").unwrap_or(stem) {
            b"vector.reverse" => Self::Reverse,
            b"vector.splice" | b"vector.splice.left" => Self::Splice,
            b"vector.splice.right" => Self::SpliceRight,
            b"vector.insert" => Self::Insert,
            b"vector.extract" => Self::Extract,
            [name @ .., b'2'..=b'8'] if name == b"vector.interleave" => Self::Interleave,
            [name @ .., b'2'..=b'8'] if name == b"vector.deinterleave" => Self::Deinterleave,
            b"stepvector" => Self::Step,
            b"get.active.lane.mask" => Self::ActiveLanes,
            b"cttz.elts" => Self::TrailingZeroLanes,
            b"vector.compress" => Self::Compress,
            b"vector.extract.last.active" => Self::LastActive,
            b"vector.match" => Self::Match,
            b"vector.partial.reduce.add" => Self::PartialSum,
            _ => return None,
        })
    }

    /// `None` if the arguments are wrong.
    pub(super) fn expand(self, builder: &mut Builder, call: Call<'_>) -> Option<Parts> {
        let result = call.result.single();
        match (self, call.arguments) {
            (Self::Step, []) => return one(builder.lane_numbers(call.integer_result()?)),
            (Self::ActiveLanes, &[base, end]) => {
                return one(active_lanes(builder, base, end, result?)?);
            }
            _ => {}
        }
        let ty = builder.ty(*call.arguments.first()?);
        let count = lane_count(ty)?;
        let is_mask = |builder: &Builder, mask: Value| builder.ty(mask) == ty.with_lane(Type::I1);
        one(match (self, call.arguments) {
            (Self::Reverse, &[a]) => pick(builder, a, a, (0..count).rev()),
            (Self::Splice | Self::SpliceRight, &[a, b, by]) if builder.ty(b) == ty => {
                let by = builder.ty(by).signed(builder.function.constant(by)?);
                let from_end = matches!(self, Self::SpliceRight) || by < 0;
                let by = u32::try_from(by.unsigned_abs()).ok().filter(|&by| by <= count)?;
                let first = if from_end { count - by } else { by };
                pick(builder, a, b, first..first + count)
            }
            (Self::Extract, &[a, first]) => {
                let len = result?.lanes();
                builder.slice(a, first_lane(builder, first, len, count)?, len)
            }
            (Self::Insert, &[a, part, first]) if builder.ty(part).with_lanes(count) == ty => {
                let len = lane_count(builder.ty(part))?;
                let first = first_lane(builder, first, len, count)?;
                let padded = builder.slice(part, 0, count);
                let is_new = |lane: u32| (first..first + len).contains(&lane);
                let picks =
                    (0..count).map(|lane| if is_new(lane) { count + lane - first } else { lane });
                pick(builder, a, padded, picks)
            }
            (Self::Interleave, all) if have_one_type(builder, all) => interleave(builder, all)?,
            (Self::Deinterleave, &[a]) if (1..=count).contains(&(call.result_count as u32)) => {
                let nth = |first| pick(builder, a, a, (first..count).step_by(call.result_count));
                return Some((0..call.result_count as u32).map(nth).collect());
            }
            (Self::TrailingZeroLanes, &[a, _]) if !ty.is_float() => {
                let result = call.integer_result()?;
                let mut zeros = builder.constant(result, count.into());
                for index in (0..count).rev() {
                    let lane = builder.lane(a, index);
                    let is_set = builder.compare_with(Cond::Ne, lane, 0);
                    let index = builder.constant(result, index.into());
                    zeros = builder.select(is_set, index, zeros);
                }
                zeros
            }
            (Self::Compress, &[a, mask, rest])
                if is_mask(builder, mask) && builder.ty(rest) == ty =>
            {
                // The lanes go through memory, so each must fill whole bytes.
                let whole = ty.with_lane(Type::int(ty.lane_bits().next_multiple_of(8))?);
                if whole.bits() == ty.bits() {
                    return one(builder.compress(a, mask, rest));
                }
                let [a, rest] = [a, rest].map(|vector| builder.cast(Cast::ZExt, vector, whole));
                let compressed = builder.compress(a, mask, rest);
                builder.cast(Cast::Trunc, compressed, ty)
            }
            (Self::LastActive, &[a, mask, otherwise]) if is_mask(builder, mask) => {
                (0..count).fold(otherwise, |so_far, index| {
                    let [is_active, lane] = [mask, a].map(|vector| builder.lane(vector, index));
                    builder.select(is_active, lane, so_far)
                })
            }
            (Self::Match, &[a, needles, mask]) if is_mask(builder, mask) => {
                let mut found = builder.constant(builder.ty(mask), 0);
                for index in 0..builder.ty(needles).lanes() {
                    let needle = builder.lane(needles, index);
                    let needle = builder.splat(needle, count);
                    let is_equal = builder.compare(Cond::Eq, a, needle);
                    found = builder.binary(BinOp::Or, found, is_equal);
                }
                builder.binary(BinOp::And, found, mask)
            }
            (Self::PartialSum, &[start, terms])
                if builder.ty(terms).lanes().is_multiple_of(count) =>
            {
                let firsts = (0..lane_count(builder.ty(terms))?).step_by(count as usize);
                firsts.fold(start, |sum, first| {
                    let part = builder.slice(terms, first, count);
                    builder.binary(BinOp::Add, sum, part)
                })
            }
            _ => return None,
        })
    }
}

/// `None` for a scalar.
fn lane_count(ty: Type) -> Option<u32> {
    ty.is_vector().then(|| ty.lanes())
}

fn pick(builder: &mut Builder, a: Value, b: Value, lanes: impl Iterator<Item = u32>) -> Value {
    builder.pick_lanes(a, b, lanes.map(|lane| Some(lane as u16)))
}

/// The constant `first`, if `len` lanes from there on are among `count`.
fn first_lane(builder: &Builder, first: Value, len: u32, count: u32) -> Option<u32> {
    let first = u32::try_from(builder.function.constant(first)?).ok()?;
    (first <= count.checked_sub(len)?).then_some(first)
}

/// The first lanes of all the vectors, then their second lanes, and so on.
fn interleave(builder: &mut Builder, vectors: &[Value]) -> Option<Value> {
    let factor = vectors.len() as u32;
    let total =
        builder.ty(vectors[0]).lanes().checked_mul(factor).filter(|&total| total <= MAX_LANES)?;
    let mut so_far = builder.undefined(builder.ty(vectors[0]).with_lanes(total));
    for (&vector, turn) in vectors.iter().zip(0..) {
        let padded = builder.slice(vector, 0, total);
        let picks =
            (0..total).map(|lane| if lane % factor == turn { total + lane / factor } else { lane });
        so_far = pick(builder, so_far, padded, picks);
    }
    Some(so_far)
}

/// For each lane, whether `base` plus its number is below `end`, without wrapping around.
fn active_lanes(builder: &mut Builder, base: Value, end: Value, mask: Type) -> Option<Value> {
    let ty = builder.ty(base);
    if ty.is_vector() || ty.is_float() || ty != builder.ty(end) {
        return None;
    }
    let left = builder.saturating(CheckedOp::Sub, Sign::Unsigned, end, base);
    // A lane's number may be more than a narrow type holds.
    let wide = if ty.bits() < 16 { Type::I16 } else { ty };
    let left = builder.resize(left, wide, Sign::Unsigned);
    let left = builder.splat(left, mask.lanes());
    let numbers = builder.lane_numbers(builder.ty(left));
    Some(builder.compare(Cond::Ult, numbers, left))
}
