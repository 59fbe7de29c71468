//! The scalar floating-point instructions, and the FCSR (manual volume 1, chapter 3).

use core::cmp::Ordering::{self, Greater, Less};

use rustc_apfloat::ieee::{Double, Quad, Single};
use rustc_apfloat::{Float, Round, Status};

use super::ieee::{Format, Unit, by_magnitude, by_value, class};
use super::{Core, Fault, rd, rj, rk, signed, unsigned};
use crate::isa::{Inst, Opcode as Op};

/// Where the FCSR's fields start. Enables start at bit 0.
const ROUNDING_MODE: u32 = 8;
const FLAGS: u32 = 16;
const CAUSE: u32 = 24;

/// The bits of `$fcsr0` that `$fcsr0` to `$fcsr3` show.
const FCSR_VIEWS: [u32; 4] = [0x1f1f_031f, 0x1f, 0x1f1f_0000, 0x300];

const ROUNDING_MODES: [Round; 4] =
    [Round::NearestTiesToEven, Round::TowardZero, Round::TowardPositive, Round::TowardNegative];

/// In the order of their bits in each field.
const EXCEPTIONS: [Status; 5] =
    [Status::INEXACT, Status::UNDERFLOW, Status::OVERFLOW, Status::DIV_BY_ZERO, Status::INVALID_OP];

/// A value as a register holds it: a narrow one has ones above it.
pub(super) fn boxed(value: u64, bits: u32) -> u64 {
    value | !unsigned(u64::MAX, bits)
}

fn in_register<F: Format>(value: F) -> u64 {
    boxed(value.to_bits() as u64, F::BITS as u32)
}

impl Core {
    pub(super) fn float(&mut self, inst: Inst) -> Result<(), Fault> {
        // A mnemonic ends in the format of its operands.
        match inst.opcode().mnemonic().as_bytes() {
            [b'f', .., b's'] => self.operate::<Single>(inst),
            [b'f', .., b'd' | b'w' | b'l'] => self.operate::<Double>(inst),
            _ => self.transfer(inst),
        }
    }

    pub(in crate::sim) fn fcsr(&self, number: usize) -> u32 {
        self.fcsr & FCSR_VIEWS[number]
    }

    pub(in crate::sim) fn set_fcsr(&mut self, number: usize, value: u32) {
        self.fcsr = self.fcsr & !FCSR_VIEWS[number] | value & FCSR_VIEWS[number];
    }

    /// Moves between register files.
    fn transfer(&mut self, inst: Inst) -> Result<(), Fault> {
        let gpr = self.gpr[rj(inst)];
        let fpr = self.vr[rj(inst)] as u64;
        let d = rd(inst);
        let number = |index| inst.value(index) as usize;
        match inst.opcode() {
            Op::MOVGR2FR_W => self.set_fpr(d, boxed(gpr, 32)),
            Op::MOVGR2FR_D => self.set_fpr(d, gpr),
            Op::MOVGR2FRH_W => self.set_fpr(d, gpr << 32 | unsigned(self.vr[d] as u64, 32)),
            Op::MOVFR2GR_S => self.set_gpr(d, signed(fpr, 32) as u64),
            Op::MOVFR2GR_D => self.set_gpr(d, fpr),
            Op::MOVFRH2GR_S => self.set_gpr(d, signed(fpr >> 32, 32) as u64),
            Op::MOVGR2FCSR => self.set_fcsr(number(0), gpr as u32),
            Op::MOVFCSR2GR => self.set_gpr(d, self.fcsr(number(1)).into()),
            Op::MOVFR2CF => self.fcc[number(0)] = fpr & 1 != 0,
            Op::MOVGR2CF => self.fcc[number(0)] = gpr & 1 != 0,
            Op::MOVCF2FR => self.set_fpr(d, self.fcc[number(1)].into()),
            Op::MOVCF2GR => self.set_gpr(d, self.fcc[number(1)].into()),
            opcode => return Err(Fault::Unsimulated(opcode)),
        }
        Ok(())
    }

    fn operate<F: Format>(&mut self, inst: Inst) -> Result<(), Fault> {
        let round = ROUNDING_MODES[(self.fcsr >> ROUNDING_MODE) as usize % 4];
        let mut unit = Unit { round, raised: Status::OK };
        if let Some(value) = self.copy::<F>(inst) {
            self.set_fpr(rd(inst), value);
        } else if let Some(holds) = self.comparison::<F>(inst, &mut unit) {
            self.raise(unit.raised)?;
            self.fcc[inst.value(0) as usize] = holds;
        } else {
            let value = (self.arithmetic::<F>(inst, &mut unit).map(in_register))
                .or_else(|| conversion::<F>(inst.opcode(), self.vr[rj(inst)] as u64, &mut unit))
                .ok_or(Fault::Unsimulated(inst.opcode()))?;
            self.raise(unit.raised)?;
            self.set_fpr(rd(inst), value);
        }
        Ok(())
    }

    fn fpr<F: Format>(&self, number: usize) -> F {
        F::from_register(self.vr[number] as u64)
    }

    /// The instructions that leave the FCSR alone.
    fn copy<F: Format>(&self, inst: Inst) -> Option<u64> {
        let j = self.vr[rj(inst)] as u64;
        let k = self.vr[rk(inst)] as u64;
        let bits = F::BITS as u32;
        let sign = 1 << (F::BITS - 1);
        Some(match inst.opcode() {
            Op::FMOV_S | Op::FMOV_D => boxed(j, bits),
            Op::FABS_S | Op::FABS_D => boxed(j & !sign, bits),
            Op::FNEG_S | Op::FNEG_D => boxed(j ^ sign, bits),
            Op::FCOPYSIGN_S | Op::FCOPYSIGN_D => boxed(j & !sign | k & sign, bits),
            Op::FCLASS_S | Op::FCLASS_D => class(F::from_register(j)),
            Op::FSEL if self.fcc[inst.value(3) as usize] => k,
            Op::FSEL => j,
            _ => return None,
        })
    }

    /// `fcmp` has 22 conditions in each format, and its mnemonics spell them out.
    fn comparison<F: Format>(&self, inst: Inst, unit: &mut Unit) -> Option<bool> {
        let (condition, _) = inst.opcode().mnemonic().strip_prefix("fcmp.")?.split_once('.')?;
        let order =
            unit.compare::<F>(self.fpr(rj(inst)), self.fpr(rk(inst)), &condition[..1] == "s");
        let relation = &condition[1..];
        let holds = |order: Ordering| match relation.trim_start_matches('u') {
            "lt" => order.is_lt(),
            "eq" => order.is_eq(),
            "le" => order.is_le(),
            "ne" => order.is_ne(),
            other => other == "or",
        };
        Some(order.map_or(relation.starts_with('u'), holds))
    }

    fn arithmetic<F: Format>(&self, inst: Inst, unit: &mut Unit) -> Option<F> {
        let (j, k): (F, F) = (self.fpr(rj(inst)), self.fpr(rk(inst)));
        let a = || self.fpr::<F>(inst.value(3) as usize);
        let negated = |value: F| if value.is_nan() { value } else { -value };
        Some(match inst.opcode() {
            Op::FADD_S | Op::FADD_D => unit.binary(j, k, Quad::add_r),
            Op::FSUB_S | Op::FSUB_D => unit.binary(j, k, Quad::sub_r),
            Op::FMUL_S | Op::FMUL_D => unit.binary(j, k, Quad::mul_r),
            Op::FDIV_S | Op::FDIV_D => unit.binary(j, k, Quad::div_r),
            Op::FMADD_S | Op::FMADD_D => unit.fused(j, k, a()),
            Op::FMSUB_S | Op::FMSUB_D => unit.fused(j, k, negated(a())),
            Op::FNMADD_S | Op::FNMADD_D => negated(unit.fused(j, k, a())),
            Op::FNMSUB_S | Op::FNMSUB_D => negated(unit.fused(j, k, negated(a()))),
            Op::FMAX_S | Op::FMAX_D => unit.select(j, k, by_value, Greater),
            Op::FMIN_S | Op::FMIN_D => unit.select(j, k, by_value, Less),
            Op::FMAXA_S | Op::FMAXA_D => unit.select(j, k, by_magnitude, Greater),
            Op::FMINA_S | Op::FMINA_D => unit.select(j, k, by_magnitude, Less),
            Op::FSQRT_S | Op::FSQRT_D => unit.sqrt(j),
            // An estimate may be as good as it likes.
            Op::FRECIP_S | Op::FRECIP_D | Op::FRECIPE_S | Op::FRECIPE_D => unit.reciprocal(j),
            Op::FRSQRT_S | Op::FRSQRT_D | Op::FRSQRTE_S | Op::FRSQRTE_D => {
                let root = unit.sqrt(j);
                unit.reciprocal(root)
            }
            Op::FSCALEB_S | Op::FSCALEB_D => {
                unit.scale(j, signed(self.vr[rk(inst)] as u64, F::BITS as u32))
            }
            Op::FLOGB_S | Op::FLOGB_D => unit.logb(j),
            Op::FRINT_S | Op::FRINT_D => unit.integral(j),
            _ => return None,
        })
    }

    /// Records the exceptions of one instruction, or traps if one of them is enabled.
    fn raise(&mut self, raised: Status) -> Result<(), Fault> {
        let present =
            EXCEPTIONS.iter().zip(0..).filter(|(exception, _)| raised.contains(**exception));
        let cause = present.fold(0, |cause, (_, bit)| cause | 1 << bit);
        super::trap_unless(cause & self.fcsr == 0)?;
        self.fcsr = self.fcsr & !(0x1f << CAUSE) | cause << CAUSE | cause << FLAGS;
        Ok(())
    }
}

fn conversion<F: Format>(opcode: Op, j: u64, unit: &mut Unit) -> Option<u64> {
    let value = F::from_register(j);
    let (bits, round) = match opcode {
        Op::FCVT_S_D => return Some(in_register::<Single>(unit.convert(value))),
        Op::FCVT_D_S => return Some(in_register::<Double>(unit.convert(value))),
        Op::FFINT_S_W => return Some(in_register::<Single>(unit.convert_integer(signed(j, 32)))),
        Op::FFINT_S_L => return Some(in_register::<Single>(unit.convert_integer(j as i64))),
        Op::FFINT_D_W => return Some(in_register::<Double>(unit.convert_integer(signed(j, 32)))),
        Op::FFINT_D_L => return Some(in_register::<Double>(unit.convert_integer(j as i64))),
        Op::FTINT_W_S | Op::FTINT_W_D => (32, unit.round),
        Op::FTINT_L_S | Op::FTINT_L_D => (64, unit.round),
        Op::FTINTRM_W_S | Op::FTINTRM_W_D => (32, Round::TowardNegative),
        Op::FTINTRM_L_S | Op::FTINTRM_L_D => (64, Round::TowardNegative),
        Op::FTINTRP_W_S | Op::FTINTRP_W_D => (32, Round::TowardPositive),
        Op::FTINTRP_L_S | Op::FTINTRP_L_D => (64, Round::TowardPositive),
        Op::FTINTRZ_W_S | Op::FTINTRZ_W_D => (32, Round::TowardZero),
        Op::FTINTRZ_L_S | Op::FTINTRZ_L_D => (64, Round::TowardZero),
        Op::FTINTRNE_W_S | Op::FTINTRNE_W_D => (32, Round::NearestTiesToEven),
        Op::FTINTRNE_L_S | Op::FTINTRNE_L_D => (64, Round::NearestTiesToEven),
        _ => return None,
    };
    Some(unit.integer(value, bits, round) as u64)
}
