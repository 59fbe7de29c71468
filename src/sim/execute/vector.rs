//! The part of LSX that scalar code uses: moves, shuffles, logic, sums and tests for equality.

use super::{Core, Fault, immediate, rd, rj, rk, signed, unsigned};
use crate::isa::{Inst, Opcode as Op};

/// A way to divide a vector.
#[derive(Clone, Copy)]
pub(super) struct Lanes {
    bits: u32,
}

impl Lanes {
    pub(super) fn new(bits: u32) -> Self {
        Self { bits }
    }

    /// The lanes that the mnemonic ends in.
    fn of(opcode: Op) -> Self {
        Self::new(match opcode.mnemonic().trim_end_matches('u').as_bytes() {
            [.., b'b'] => 8,
            [.., b'h'] => 16,
            [.., b'w'] => 32,
            _ => 64,
        })
    }

    fn count(self) -> u32 {
        128 / self.bits
    }

    /// `index` wraps around.
    pub(super) fn get(self, vector: u128, index: u32) -> u64 {
        unsigned((vector >> (index % self.count() * self.bits)) as u64, self.bits)
    }

    pub(super) fn splat(self, value: u64) -> u128 {
        self.build(|_| value)
    }

    fn replace(self, vector: u128, index: u32, value: u64) -> u128 {
        self.build(|n| if n == index % self.count() { value } else { self.get(vector, n) })
    }

    fn zip(self, a: u128, b: u128, combine: fn(u64, u64) -> u64) -> u128 {
        self.build(|n| combine(self.get(a, n), self.get(b, n)))
    }

    fn build(self, lane: impl Fn(u32) -> u64) -> u128 {
        let placed = |n| u128::from(unsigned(lane(n), self.bits)) << (n * self.bits);
        (0..self.count()).fold(0, |vector, n| vector | placed(n))
    }
}

impl Core {
    pub(super) fn vector(&mut self, inst: Inst) -> Result<(), Fault> {
        let opcode = inst.opcode();
        let j = self.vr[rj(inst)];
        let lanes = Lanes::of(opcode);
        let picked = || lanes.get(j, immediate(inst) as u32);
        match opcode {
            Op::VPICKVE2GR_B | Op::VPICKVE2GR_H | Op::VPICKVE2GR_W | Op::VPICKVE2GR_D => {
                self.set_gpr(rd(inst), signed(picked(), lanes.bits) as u64);
            }
            Op::VPICKVE2GR_BU | Op::VPICKVE2GR_HU | Op::VPICKVE2GR_WU | Op::VPICKVE2GR_DU => {
                self.set_gpr(rd(inst), picked());
            }
            Op::VLDI => {
                self.vr[rd(inst)] = vldi(immediate(inst)).ok_or(Fault::Undefined(inst.word()))?;
            }
            _ if let Some(holds) = test(opcode, lanes, j) => {
                self.fcc[inst.value(0) as usize] = holds;
            }
            _ => {
                let value = self.shuffle(inst, lanes).or_else(|| self.lanewise(inst, lanes));
                self.vr[rd(inst)] = value.ok_or(Fault::Unsimulated(opcode))?;
            }
        }
        Ok(())
    }

    fn shuffle(&self, inst: Inst, lanes: Lanes) -> Option<u128> {
        let [d, j, k] = [rd(inst), rj(inst), rk(inst)].map(|number| self.vr[number]);
        let imm = immediate(inst) as u32;
        let half = lanes.count() / 2;
        let alternate = |index: &dyn Fn(u32) -> u32| {
            lanes.build(|n| lanes.get(if n % 2 == 0 { k } else { j }, index(n / 2)))
        };
        let pick = |first| lanes.build(|n| lanes.get(if n < half { k } else { j }, 2 * n + first));
        Some(match inst.opcode() {
            Op::VINSGR2VR_B | Op::VINSGR2VR_H | Op::VINSGR2VR_W | Op::VINSGR2VR_D => {
                lanes.replace(d, imm, self.gpr[rj(inst)])
            }
            Op::VEXTRINS_B | Op::VEXTRINS_H | Op::VEXTRINS_W | Op::VEXTRINS_D => {
                lanes.replace(d, imm >> 4, lanes.get(j, imm))
            }
            Op::VREPLGR2VR_B | Op::VREPLGR2VR_H | Op::VREPLGR2VR_W | Op::VREPLGR2VR_D => {
                lanes.splat(self.gpr[rj(inst)])
            }
            Op::VREPLVEI_B | Op::VREPLVEI_H | Op::VREPLVEI_W | Op::VREPLVEI_D => {
                lanes.splat(lanes.get(j, imm))
            }
            Op::VREPLVE_B | Op::VREPLVE_H | Op::VREPLVE_W | Op::VREPLVE_D => {
                lanes.splat(lanes.get(j, self.gpr[rk(inst)] as u32))
            }
            Op::VILVL_B | Op::VILVL_H | Op::VILVL_W | Op::VILVL_D => alternate(&|n| n),
            Op::VILVH_B | Op::VILVH_H | Op::VILVH_W | Op::VILVH_D => alternate(&|n| half + n),
            Op::VPACKEV_B | Op::VPACKEV_H | Op::VPACKEV_W | Op::VPACKEV_D => alternate(&|n| 2 * n),
            Op::VPACKOD_B | Op::VPACKOD_H | Op::VPACKOD_W | Op::VPACKOD_D => {
                alternate(&|n| 2 * n + 1)
            }
            Op::VPICKEV_B | Op::VPICKEV_H | Op::VPICKEV_W | Op::VPICKEV_D => pick(0),
            Op::VPICKOD_B | Op::VPICKOD_H | Op::VPICKOD_W | Op::VPICKOD_D => pick(1),
            Op::VSHUF4I_B | Op::VSHUF4I_H | Op::VSHUF4I_W => {
                lanes.build(|n| lanes.get(j, n & !3 | imm >> (2 * (n % 4)) & 3))
            }
            Op::VSHUF4I_D => lanes.build(|n| {
                let choice = imm >> (2 * n);
                lanes.get(if choice & 2 == 0 { d } else { j }, choice)
            }),
            Op::VBSLL_V => j << (imm % 16 * 8),
            Op::VBSRL_V => j >> (imm % 16 * 8),
            _ => return None,
        })
    }

    fn lanewise(&self, inst: Inst, lanes: Lanes) -> Option<u128> {
        let j = self.vr[rj(inst)];
        let k = match inst.opcode().fields().last()?.class() {
            Some(_) => self.vr[rk(inst)],
            None => lanes.splat(immediate(inst)),
        };
        Some(match inst.opcode() {
            Op::VAND_V | Op::VANDI_B => j & k,
            Op::VOR_V | Op::VORI_B => j | k,
            Op::VXOR_V | Op::VXORI_B => j ^ k,
            Op::VNOR_V | Op::VNORI_B => !(j | k),
            Op::VANDN_V => !j & k,
            Op::VORN_V => j | !k,
            Op::VADD_Q => j.wrapping_add(k),
            Op::VSUB_Q => j.wrapping_sub(k),
            Op::VADD_B | Op::VADD_H | Op::VADD_W | Op::VADD_D => lanes.zip(j, k, u64::wrapping_add),
            Op::VSUB_B | Op::VSUB_H | Op::VSUB_W | Op::VSUB_D => lanes.zip(j, k, u64::wrapping_sub),
            Op::VADDI_BU | Op::VADDI_HU | Op::VADDI_WU | Op::VADDI_DU => {
                lanes.zip(j, k, u64::wrapping_add)
            }
            Op::VSUBI_BU | Op::VSUBI_HU | Op::VSUBI_WU | Op::VSUBI_DU => {
                lanes.zip(j, k, u64::wrapping_sub)
            }
            Op::VSEQ_B | Op::VSEQ_H | Op::VSEQ_W | Op::VSEQ_D => lanes.zip(j, k, equal),
            Op::VSEQI_B | Op::VSEQI_H | Op::VSEQI_W | Op::VSEQI_D => lanes.zip(j, k, equal),
            _ => return None,
        })
    }
}

fn equal(a: u64, b: u64) -> u64 {
    if a == b { u64::MAX } else { 0 }
}

/// The condition flag that `opcode` sets, if it sets one.
fn test(opcode: Op, lanes: Lanes, j: u128) -> Option<bool> {
    let has_zero = || (0..lanes.count()).any(|n| lanes.get(j, n) == 0);
    Some(match opcode {
        Op::VSETEQZ_V => j == 0,
        Op::VSETNEZ_V => j != 0,
        Op::VSETANYEQZ_B | Op::VSETANYEQZ_H | Op::VSETANYEQZ_W | Op::VSETANYEQZ_D => has_zero(),
        Op::VSETALLNEZ_B | Op::VSETALLNEZ_H | Op::VSETALLNEZ_W | Op::VSETALLNEZ_D => !has_zero(),
        _ => return None,
    })
}

/// The vector that `i13` stands for: a small integer in each lane, or a byte spread by a mode.
fn vldi(i13: u64) -> Option<u128> {
    if i13 >> 12 & 1 == 0 {
        return Some(Lanes::new(8 << (i13 >> 10 & 3)).splat(signed(i13, 10) as u64));
    }
    let byte = i13 & 0xff;
    // Bit 6, inverted and then repeated, begins the exponent.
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
