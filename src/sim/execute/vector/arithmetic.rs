//! Integer arithmetic, lane by lane. It is done on exact numbers, of which the result keeps the low bits.

use super::Sources;
use super::lanes::{Lanes, number, saturate};
use crate::isa::{LaneOperation, NarrowOperation, Opcode};
use crate::semantics::Open;
use crate::sim::execute::Bus;

pub(super) fn lanewise(
    operation: LaneOperation,
    opcode: Opcode,
    sources: Sources,
    bus: &mut impl Bus,
) -> u128 {
    let source = Lanes::of(opcode.source_type());
    let result = Lanes::of(opcode.result_type());
    let divides = matches!(operation, LaneOperation::Div | LaneOperation::Mod);
    result.build(|index| {
        let [of_j, of_k] = opcode.source_lanes().of(index, result.count());
        let j = number(source.get(sources.j, of_j), opcode.source_type());
        let k = match sources.immediate {
            Some(immediate) => immediate.into(),
            None => number(source.get(sources.k, of_k), opcode.second_source_type()),
        };
        if divides && k == 0 {
            return bus.choose(Open::DivisionByZero, u64::MAX, 0).into();
        }
        let d = result.get(sources.d, index).cast_signed();
        lane(operation, opcode, [d, j, k]).cast_unsigned()
    })
}

fn lane(operation: LaneOperation, opcode: Opcode, [d, j, k]: [i128; 3]) -> i128 {
    use LaneOperation::*;
    let ty = opcode.source_type();
    let bits = ty.bits();
    // A count of bits wraps around, and a logical shift takes its lane as unsigned.
    let count = k as u32 % bits;
    let unsigned = j & Lanes::of(ty).ones().cast_signed();
    let leading_zeros = |lane: i128| (lane << (128 - bits)).leading_zeros().min(bits).into();
    let mask = |holds: bool| -i128::from(holds);
    match operation {
        Extend => j,
        Add => j.wrapping_add(k),
        Sub => j.wrapping_sub(k),
        Neg => -j,
        Mul => j.wrapping_mul(k),
        Muh => j.wrapping_mul(k) >> bits,
        Madd => d.wrapping_add(j.wrapping_mul(k)),
        Msub => d.wrapping_sub(j.wrapping_mul(k)),
        Div => j / k,
        Mod => j % k,
        Sadd => saturate(j + k, ty, bits),
        Ssub => saturate(j - k, ty, bits),
        Sat => saturate(j, ty, count + 1),
        Adda => j.abs() + k.abs(),
        Absd => (j - k).abs(),
        Avg => (j + k) >> 1,
        Avgr => (j + k + 1) >> 1,
        Max => j.max(k),
        Min => j.min(k),
        Signcov => j.signum() * k,
        Seq => mask(j == k),
        Slt => mask(j < k),
        Sle => mask(j <= k),
        Sll => j << count,
        Srl => unsigned >> count,
        Sra => j >> count,
        Srlr => (unsigned >> count) + rounding(j, count),
        Srar => (j >> count) + rounding(j, count),
        Rotr => unsigned >> count | unsigned << (bits - count),
        Bitclr => j & !(1 << count),
        Bitset => j | 1 << count,
        Bitrev => j ^ 1 << count,
        Clz => leading_zeros(j),
        Clo => leading_zeros(!j),
        Pcnt => unsigned.count_ones().into(),
    }
}

/// The last bit that a right shift by `count` drops.
fn rounding(lane: i128, count: u32) -> i128 {
    count.checked_sub(1).map_or(0, |last| lane >> last & 1)
}

/// A right shift whose results have half the width. Those of `vj` fill the low doubleword. With an immediate
/// those of `vd` fill the high one, which is otherwise zero.
pub(super) fn narrowed(operation: NarrowOperation, opcode: Opcode, sources: Sources) -> u128 {
    use NarrowOperation::*;
    let ty = opcode.result_type();
    let source = Lanes::of(opcode.source_type());
    let upper = if sources.immediate.is_some() { sources.d } else { 0 };
    Lanes::of(ty).build(|index| {
        let lane = source.get(if index < source.count() { sources.j } else { upper }, index);
        let count = sources.immediate.map_or(source.get(sources.k, index) as u32, |it| it as u32)
            % source.bits;
        let carry = match operation {
            Srl | Sra | Ssrl | Ssra => 0,
            Srlr | Srar | Ssrlr | Ssrar => rounding(lane.cast_signed(), count),
        };
        let logical = (lane >> count) + carry.cast_unsigned();
        let arithmetic = (source.signed(lane) >> count) + carry;
        match operation {
            Srl | Srlr => logical,
            Sra | Srar => arithmetic.cast_unsigned(),
            Ssrl | Ssrlr => {
                saturate(logical.try_into().unwrap_or(i128::MAX), ty, ty.bits()).cast_unsigned()
            }
            Ssra | Ssrar => saturate(arithmetic, ty, ty.bits()).cast_unsigned(),
        }
    })
}
