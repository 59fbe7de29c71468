//! The part of LSX that scalar code uses: moves, shuffles, logic, sums and tests for equality.

use super::Core;
use crate::isa::{Inst, VectorOperation as Operation};
use crate::semantics::Domain;
use crate::sim::fault::Fault;

/// A way to divide a vector, into lanes of at most 64 bits.
#[derive(Clone, Copy)]
struct Lanes {
    bits: u32,
}

impl Lanes {
    fn new(bits: u32) -> Self {
        Self { bits }
    }

    fn count(self) -> u32 {
        128 / self.bits
    }

    /// `index` wraps around.
    fn get(self, vector: u128, index: u32) -> u64 {
        ((vector >> (index % self.count() * self.bits)) as u64).zero_extend(self.bits)
    }

    fn splat(self, value: u64) -> u128 {
        self.build(|_| value)
    }

    fn replace(self, vector: u128, index: u32, value: u64) -> u128 {
        self.build(|n| if n == index % self.count() { value } else { self.get(vector, n) })
    }

    fn zip(self, a: u128, b: u128, combine: fn(u64, u64) -> u64) -> u128 {
        self.build(|n| combine(self.get(a, n), self.get(b, n)))
    }

    fn build(self, lane: impl Fn(u32) -> u64) -> u128 {
        let placed = |n| u128::from(lane(n).zero_extend(self.bits)) << (n * self.bits);
        (0..self.count()).fold(0, |vector, n| vector | placed(n))
    }
}

impl Core {
    pub(super) fn execute_vector(&mut self, operation: Operation, inst: Inst) -> Result<(), Fault> {
        match self.compute_vector(operation, inst)? {
            Computed::Vr(value) => self.set_vector(inst.vd(), value),
            Computed::Gpr(value) => self.set(inst.rd(), value),
            Computed::Fcc(value) => self.fcc[inst.value(0) as usize] = value,
        }
        Ok(())
    }

    fn compute_vector(&self, operation: Operation, inst: Inst) -> Result<Computed, Fault> {
        let ty = inst.opcode().source_type();
        let is_whole = ty.bits() == 128;
        let lanes = Lanes::new(ty.bits().min(64));
        let half = lanes.count() / 2;

        let has_immediate =
            inst.opcode().fields().last().is_some_and(|field| field.class().is_none());
        let immediate = if has_immediate { inst.immediate().cast_unsigned() } else { 0 };
        let selector = immediate as u32;
        let d = self.vector(inst.vd());
        let j = self.vector(inst.vj());
        let k = if has_immediate { lanes.splat(immediate) } else { self.vector(inst.vk()) };
        let rj = self.get(inst.rj());

        // Lanes of `k` and of `j` by turns. `index` says which lane each pair comes from.
        let interleave = |index: &dyn Fn(u32) -> u32| {
            lanes.build(|n| lanes.get(if n % 2 == 0 { k } else { j }, index(n / 2)))
        };
        // Every other lane of `k`, and then of `j`.
        let pick = |first| lanes.build(|n| lanes.get(if n < half { k } else { j }, 2 * n + first));
        let has_zero_lane = || (0..lanes.count()).any(|n| lanes.get(j, n) == 0);

        let vector = match operation {
            Operation::Pickve2gr => return Ok(Computed::Gpr(lanes.get(j, selector).extend(ty))),
            Operation::Seteqz => return Ok(Computed::Fcc(j == 0)),
            Operation::Setnez => return Ok(Computed::Fcc(j != 0)),
            Operation::Setanyeqz => return Ok(Computed::Fcc(has_zero_lane())),
            Operation::Setallnez => return Ok(Computed::Fcc(!has_zero_lane())),

            Operation::Ldi => vldi(immediate).ok_or(Fault::Undefined(inst.word()))?,
            Operation::Insgr2vr => lanes.replace(d, selector, rj),
            // The upper four bits of the immediate number the lane of `d`, and the lower that of `j`.
            Operation::Extrins => lanes.replace(d, selector >> 4, lanes.get(j, selector)),
            Operation::Replgr2vr => lanes.splat(rj),
            Operation::Replve if has_immediate => lanes.splat(lanes.get(j, selector)),
            Operation::Replve => lanes.splat(lanes.get(j, self.get(inst.rk()) as u32)),
            Operation::Ilvl => interleave(&|n| n),
            Operation::Ilvh => interleave(&|n| half + n),
            Operation::Packev => interleave(&|n| 2 * n),
            Operation::Packod => interleave(&|n| 2 * n + 1),
            Operation::Pickev => pick(0),
            Operation::Pickod => pick(1),
            // Two bits of the immediate choose each lane from the two of `d` and the two of `j`.
            Operation::Shuf4i if ty.bits() == 64 => lanes.build(|n| {
                let choice = selector >> (2 * n);
                lanes.get(if choice & 2 == 0 { d } else { j }, choice)
            }),
            // Two bits of the immediate choose each lane from its own group of four.
            Operation::Shuf4i => {
                lanes.build(|n| lanes.get(j, n & !3 | selector >> (2 * (n % 4)) & 3))
            }
            Operation::Bsll => j << (selector % 16 * 8),
            Operation::Bsrl => j >> (selector % 16 * 8),

            Operation::And => j & k,
            Operation::Or => j | k,
            Operation::Xor => j ^ k,
            Operation::Nor => !(j | k),
            Operation::Andn => !j & k,
            Operation::Orn => j | !k,
            Operation::Add if is_whole => j.wrapping_add(k),
            Operation::Add => lanes.zip(j, k, u64::wrapping_add),
            Operation::Sub if is_whole => j.wrapping_sub(k),
            Operation::Sub => lanes.zip(j, k, u64::wrapping_sub),
            Operation::Seq => lanes.zip(j, k, equal),
        };
        Ok(Computed::Vr(vector))
    }
}

/// What an instruction has computed, by the kind of register that it goes to.
enum Computed {
    Vr(u128),
    Gpr(u64),
    Fcc(bool),
}

fn equal(a: u64, b: u64) -> u64 {
    if a == b { u64::MAX } else { 0 }
}

/// The vector that `i13` stands for: a small integer in each lane, or a byte spread by a mode.
fn vldi(i13: u64) -> Option<u128> {
    if i13 >> 12 & 1 == 0 {
        return Some(Lanes::new(8 << (i13 >> 10 & 3)).splat(i13.sign_extend(10)));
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
        9 => return Some(Lanes::new(8).build(|n| equal(byte >> (n % 8) & 1, 1))),
        10 => (32, float(32, 5)),
        11 => (64, float(32, 5)),
        12 => (64, float(64, 8)),
        _ => return None,
    };
    Some(Lanes::new(bits).splat(value))
}
