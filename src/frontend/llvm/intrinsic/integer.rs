//! The intrinsics on integers of up to 128 bits, and on vectors of them.

use super::{Call, have_one_type, one};
use crate::ir::legalize::Sign::{Signed, Unsigned};
use crate::ir::legalize::{CheckedOp, Direction, Extremum, Parts, Sign};
use crate::ir::{BinOp, Builder};

#[derive(Clone, Copy)]
pub(crate) enum Integer {
    Extremum(Extremum, Sign),
    Abs,
    ThreeWayCompare(Sign),
    Mask,
    WithOverflow(CheckedOp, Sign),
    Saturating(CheckedOp, Sign),
    LeadingZeros,
    TrailingZeros,
    CountOnes,
    SwapBytes,
    ReverseBits,
    FunnelShift(Direction),
    CarrylessProduct,
}

/// The operation of an intrinsic that reports overflow.
pub(crate) fn with_overflow(stem: &[u8]) -> Option<(CheckedOp, Sign)> {
    Some(match stem {
        b"sadd.with.overflow" => (CheckedOp::Add, Signed),
        b"uadd.with.overflow" => (CheckedOp::Add, Unsigned),
        b"ssub.with.overflow" => (CheckedOp::Sub, Signed),
        b"usub.with.overflow" => (CheckedOp::Sub, Unsigned),
        b"smul.with.overflow" => (CheckedOp::Mul, Signed),
        b"umul.with.overflow" => (CheckedOp::Mul, Unsigned),
        _ => return None,
    })
}

impl Integer {
    pub(super) fn find(stem: &[u8]) -> Option<Self> {
        Some(match stem {
            b"smax" => Self::Extremum(Extremum::Max, Signed),
            b"smin" => Self::Extremum(Extremum::Min, Signed),
            b"umax" => Self::Extremum(Extremum::Max, Unsigned),
            b"umin" => Self::Extremum(Extremum::Min, Unsigned),
            b"abs" => Self::Abs,
            b"scmp" => Self::ThreeWayCompare(Signed),
            b"ucmp" => Self::ThreeWayCompare(Unsigned),
            b"ptrmask" => Self::Mask,
            b"sadd.sat" => Self::Saturating(CheckedOp::Add, Signed),
            b"uadd.sat" => Self::Saturating(CheckedOp::Add, Unsigned),
            b"ssub.sat" => Self::Saturating(CheckedOp::Sub, Signed),
            b"usub.sat" => Self::Saturating(CheckedOp::Sub, Unsigned),
            b"sshl.sat" => Self::Saturating(CheckedOp::Shl, Signed),
            b"ushl.sat" => Self::Saturating(CheckedOp::Shl, Unsigned),
            b"ctlz" => Self::LeadingZeros,
            b"cttz" => Self::TrailingZeros,
            b"ctpop" => Self::CountOnes,
            b"bswap" => Self::SwapBytes,
            b"bitreverse" => Self::ReverseBits,
            b"clmul" => Self::CarrylessProduct,
            b"fshl" => Self::FunnelShift(Direction::Left),
            b"fshr" => Self::FunnelShift(Direction::Right),
            _ => return with_overflow(stem).map(|(op, sign)| Self::WithOverflow(op, sign)),
        })
    }

    /// `None` if the arguments are wrong.
    pub(super) fn expand(self, builder: &mut Builder, call: Call<'_>) -> Option<Parts> {
        let ty = builder.ty(*call.arguments.first()?);
        if ty.is_float() {
            return None;
        }
        one(match (self, call.arguments) {
            // The second argument of these only lets one input give poison.
            (Self::Abs, &[a, _]) => builder.abs(a),
            (Self::LeadingZeros, &[a, _]) => builder.leading_zeros(a),
            (Self::TrailingZeros, &[a, _]) => builder.trailing_zeros(a),

            _ if !have_one_type(builder, call.arguments) => return None,
            (Self::CountOnes, &[a]) => builder.count_ones(a),
            (Self::SwapBytes, &[a]) if ty.lane_bits().is_multiple_of(16) => builder.swap_bytes(a),
            (Self::ReverseBits, &[a]) => builder.reverse_bits(a),
            (Self::Extremum(which, sign), &[a, b]) => builder.extremum(which, sign, a, b),
            (Self::ThreeWayCompare(sign), &[a, b]) => {
                let to = call
                    .integer_result()
                    .filter(|&to| to.lane_bits() > 1 && to == ty.with_lane(to.lane()))?;
                builder.three_way_compare(sign, a, b, to)
            }
            (Self::CarrylessProduct, &[a, b]) => builder.carryless_product(a, b),
            (Self::Mask, &[address, mask]) => builder.binary(BinOp::And, address, mask),
            (Self::Saturating(op, sign), &[a, b]) => builder.saturating(op, sign, a, b),
            (Self::WithOverflow(op, sign), &[a, b]) => {
                return Some(builder.with_overflow(op, sign, a, b).into());
            }
            (Self::FunnelShift(direction), &[high, low, amount]) => {
                builder.funnel_shift(direction, high, low, amount)
            }
            _ => return None,
        })
    }
}
