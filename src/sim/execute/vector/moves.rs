//! What moves lanes or bits within 128 bits, and between a vector and the other registers.

use super::lanes::{Lanes, number};
use super::{Sources, sides};
use crate::isa::{Inst, VectorOperation as Operation};
use crate::semantics::Domain;
use crate::sim::execute::Bus;
use crate::sim::execute::concrete::Concrete;
use crate::sim::fault::Fault;

impl<B: Bus> Concrete<'_, B> {
    pub(in crate::sim::execute) fn execute_move(
        &mut self,
        operation: Operation,
        inst: Inst,
    ) -> Result<(), Fault> {
        let ty = inst.opcode().source_type();
        let lanes = Lanes::of(ty);
        let j = self.core.halves(inst.vj());
        let rj = self.core.get(inst.rj()).into();
        let rk = self.core.get(inst.rk());
        let is_zero = || sides(inst).all(|side| j[side] == 0);
        let has_zero_lane =
            || sides(inst).any(|side| (0..lanes.count()).any(|n| lanes.get(j[side], n) == 0));
        let flag = inst.value(0) as usize;
        match operation {
            Operation::Seteqz => self.core.fcc[flag] = is_zero(),
            Operation::Setnez => self.core.fcc[flag] = !is_zero(),
            Operation::Setanyeqz => self.core.fcc[flag] = has_zero_lane(),
            Operation::Setallnez => self.core.fcc[flag] = !has_zero_lane(),
            Operation::Pickve2gr => {
                let lane = lanes.get_across(j, inst.immediate() as u32);
                self.core.set(inst.rd(), number(lane, ty) as u64);
            }
            Operation::Insgr2vr => {
                let old = self.core.halves(inst.vd());
                let lane =
                    |n| if n == inst.immediate() as u32 { rj } else { lanes.get_across(old, n) };
                self.write_result(inst, lanes.build_across(lane));
            }
            Operation::Ldi => {
                let constant =
                    vldi(inst.immediate().cast_unsigned()).ok_or(Fault::Undefined(inst.word()))?;
                self.write_result(inst, [constant; 2]);
            }
            Operation::Replgr2vr => self.write_result(inst, [lanes.splat(rj); 2]),
            _ => self.on_each_half(inst, |_, sources| moved(operation, lanes, sources, rk as u32)),
        }
        Ok(())
    }
}

fn moved(operation: Operation, lanes: Lanes, sources: Sources, rk: u32) -> u128 {
    let Sources { d, j, a, immediate, .. } = sources;
    let selector = immediate.map_or(rk, |immediate| immediate as u32);
    let k = immediate.map_or(sources.k, |_| lanes.splat(selector.into()));
    let count = lanes.count();
    let half = count / 2;

    // Lanes of `k` and of `j` by turns. `index` says which lane each pair comes from.
    let interleave = |index: &dyn Fn(u32) -> u32| {
        lanes.build(|n| lanes.get(if n % 2 == 0 { k } else { j }, index(n / 2)))
    };
    // Every other lane of `k`, and then of `j`.
    let pick = |first| lanes.build(|n| lanes.get(if n < half { k } else { j }, 2 * n + first));
    let two_bits = |n: u32| selector >> (2 * (n % 4)) & 3;
    // A bit for each lane of `j`, set if it passes the test.
    let bits_where = |test: fn(i128) -> bool| {
        (0..count).rfold(0, |bits, n| bits << 1 | u128::from(test(lanes.signed(lanes.get(j, n)))))
    };

    match operation {
        // The upper four bits of the immediate number the lane of `d`, and the lower that of `j`.
        Operation::Extrins => lanes.replace(d, selector >> 4, lanes.get(j, selector)),
        Operation::Replve => lanes.splat(lanes.get(j, selector)),
        Operation::Ilvl => interleave(&|n| n),
        Operation::Ilvh => interleave(&|n| half + n),
        Operation::Packev => interleave(&|n| 2 * n),
        Operation::Packod => interleave(&|n| 2 * n + 1),
        Operation::Pickev => pick(0),
        Operation::Pickod => pick(1),
        // Each lane of a table chooses one of `k` or, counting on, of `j`. For bytes it is an operand of its own.
        Operation::Shuf => {
            let table = if lanes.bits == 8 { a } else { d };
            lanes.build(|n| lanes.get_across([k, j], lanes.get(table, n) as u32))
        }
        // Each lane is one of the two of `d` and the two of `j`.
        Operation::Shuf4i if lanes.bits == 64 => {
            lanes.build(|n| lanes.get_across([d, j], two_bits(n)))
        }
        // Each lane is one of its own group of four.
        Operation::Shuf4i => lanes.build(|n| lanes.get(j, n & !3 | two_bits(n))),
        Operation::Permi => lanes.build(|n| lanes.get(if n < half { j } else { d }, two_bits(n))),
        Operation::Bsll => j << (selector % 16 * 8),
        Operation::Bsrl => j >> (selector % 16 * 8),

        Operation::And => j & k,
        Operation::Or => j | k,
        Operation::Xor => j ^ k,
        Operation::Nor => !(j | k),
        Operation::Andn => !j & k,
        Operation::Orn => j | !k,
        Operation::Bitsel => j & !a | k & a,
        Operation::Bitseli => j & !d | k & d,

        Operation::Mskltz => bits_where(|lane| lane < 0),
        Operation::Mskgez => bits_where(|lane| lane >= 0),
        Operation::Msknz => bits_where(|lane| lane != 0),
        // The index of the first negative lane goes to the lane of `d` that the lowest of `k` numbers.
        Operation::Frstp => {
            let first = bits_where(|lane| lane < 0).trailing_zeros().min(count);
            lanes.replace(d, k as u32, first.into())
        }
        Operation::Seteqz
        | Operation::Setnez
        | Operation::Setanyeqz
        | Operation::Setallnez
        | Operation::Pickve2gr
        | Operation::Insgr2vr
        | Operation::Ldi
        | Operation::Replgr2vr => {
            unreachable!("{operation:?} is not done half by half")
        }
    }
}

/// The vector that `i13` stands for: a small integer in each lane, or a byte spread by a mode.
fn vldi(i13: u64) -> Option<u128> {
    if i13 >> 12 & 1 == 0 {
        return Some(Lanes { bits: 8 << (i13 >> 10 & 3) }.splat(i13.sign_extend(10).into()));
    }
    let byte = i13 & 0xff;
    // The byte as a float: bit 7 is the sign, and the exponent begins with bit 6 inverted and then
    // bit 6 so many times.
    let float = |bits: u32, repeats: u32| {
        let exponent = (1 << repeats) - (byte >> 6 & 1);
        ((byte >> 7) << (repeats + 7) | exponent << 6 | byte & 0x3f) << (bits - repeats - 8)
    };
    let (bits, value) = match i13 >> 8 & 0xf {
        mode @ 0..=3 => (32, byte << (8 * mode)),
        4 => (16, byte),
        5 => (16, byte << 8),
        6 => (32, byte << 8 | 0xff),
        7 => (32, byte << 16 | 0xffff),
        8 => (8, byte),
        9 => return Some(Lanes::BYTES.build(|n| u128::from(byte >> (n % 8) & 1) * 0xff)),
        10 => (32, float(32, 5)),
        11 => (64, float(32, 5)),
        12 => (64, float(64, 8)),
        _ => return None,
    };
    Some(Lanes { bits }.splat(value.into()))
}
