//! The arithmetic inside a `cmpxchg` loop, on one register or on a pair.

use iced_x86::{Code, Code::*, Instruction};

use super::encode::{self, Family};
use super::sequence::Sequence;
use crate::atomic::{RmwOp, Width};
use crate::error::Result;
use crate::lower::Shape;
use crate::x86::{Reg, Xmm};

/// The instruction for the low half of `op`. Whatever compares does so by subtracting.
pub(super) fn family(op: RmwOp) -> Family {
    match op {
        RmwOp::Add => encode::ADD,
        RmwOp::And | RmwOp::Nand => encode::AND,
        RmwOp::Or => encode::OR,
        RmwOp::Xor => encode::XOR,
        _ => encode::SUB,
    }
}

impl Sequence<'_> {
    /// Sets `new` to `op(old, value)`.
    pub(super) fn compute(
        &mut self,
        op: RmwOp,
        new: &[Reg],
        old: &[Reg],
        value: &[Reg],
    ) -> Result<()> {
        if let Some(Shape::Float(value)) = self.regs.roles.value {
            return self.compute_float(op, new[0], old[0], value);
        }
        match op {
            RmwOp::Xchg => return self.out.copy(new, value),
            // Zero wraps to the greatest value, so one comparison covers both ways to get `value`.
            RmwOp::UDecWrap => self.step(new, old, -1)?,
            _ => self.out.copy(new, old)?,
        }
        self.combine(family(op), new, value)?;
        match op {
            RmwOp::Nand => new.iter().try_for_each(|&half| self.out.unary(Not_rm64, half)),
            RmwOp::Max => self.choose(new, Cmovl_r64_rm64, value, old),
            RmwOp::Min => self.choose(new, Cmovl_r64_rm64, old, value),
            RmwOp::UMax => self.choose(new, Cmovb_r64_rm64, value, old),
            RmwOp::UMin => self.choose(new, Cmovb_r64_rm64, old, value),
            RmwOp::USubCond => self.choose(new, Cmovb_r64_rm64, old, new),
            RmwOp::USubSat => self.if_below(|this| this.clear(new)),
            RmwOp::UIncWrap => {
                self.clear(new).and_then(|()| self.if_below(|this| this.step(new, old, 1)))
            }
            RmwOp::UDecWrap => {
                self.out.copy(new, value)?;
                self.if_below(|this| this.step(new, old, -1))
            }
            _ => Ok(()),
        }
    }

    fn combine(&mut self, low: Family, to: &[Reg], from: &[Reg]) -> Result<()> {
        let high = match low {
            encode::ADD => encode::ADC,
            encode::SUB => encode::SBB,
            bitwise => bitwise,
        };
        let mut steps = [low, high].into_iter().zip(to).zip(from);
        let limb = self.width.min(Width::W64);
        steps.try_for_each(|((family, &to), &from)| self.out.binary(family, limb, to, from))
    }

    /// Sets `new` to `old + by`.
    fn step(&mut self, new: &[Reg], old: &[Reg], by: i32) -> Result<()> {
        self.out.copy(new, old)?;
        let mut steps = [(Add_rm64_imm8, by), (Adc_rm64_imm8, by >> 31)].into_iter().zip(new);
        steps.try_for_each(|((code, by), half)| {
            self.out.put(Instruction::with2(code, half.part(Width::W64), by))
        })
    }

    /// With `mov`, which leaves the flags alone.
    fn clear(&mut self, new: &[Reg]) -> Result<()> {
        new.iter().try_for_each(|half| {
            self.out.put(Instruction::with2(Mov_r32_imm32, half.part(Width::W32), 0))
        })
    }

    fn choose(&mut self, new: &[Reg], cmov: Code, taken: &[Reg], otherwise: &[Reg]) -> Result<()> {
        self.out.copy(new, otherwise)?;
        new.iter().zip(taken).try_for_each(|(to, from)| {
            self.out.put(Instruction::with2(cmov, to.part(Width::W64), from.part(Width::W64)))
        })
    }

    fn if_below(&mut self, then: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let skip = self.out.jump(Jae_rel8_64)?;
        then(self)?;
        self.out.bind(skip)
    }

    fn compute_float(&mut self, op: RmwOp, new: Reg, old: Reg, value: Xmm) -> Result<()> {
        let float = self.float_scratch()?;
        self.bits_to_float(float, old)?;
        match op {
            RmwOp::FAdd => self.sse(ADD, float, value)?,
            RmwOp::FSub => self.sse([Subss_xmm_xmmm32, Subsd_xmm_xmmm64], float, value)?,
            _ => self.extremum(op, float, value)?,
        }
        let to_bits = self.for_width([Movd_rm32_xmm, Movq_rm64_xmm]);
        self.out.put(Instruction::with2(to_bits, new.part(self.width), float.whole()))
    }

    /// `maxss` and `minss` yield their second operand for a NaN or for two zeros, so those go apart.
    fn extremum(&mut self, op: RmwOp, float: Xmm, value: Xmm) -> Result<()> {
        let (of_equals, of_unequals) = match op {
            RmwOp::FMax | RmwOp::FMaximum => {
                (Andps_xmm_xmmm128, [Maxss_xmm_xmmm32, Maxsd_xmm_xmmm64])
            }
            _ => (Orps_xmm_xmmm128, [Minss_xmm_xmmm32, Minsd_xmm_xmmm64]),
        };
        self.sse(COMPARE, float, value)?;
        let unordered = self.out.jump(Jp_rel8_64)?;
        let unequal = self.out.jump(Jne_rel8_64)?;
        self.sse([of_equals; 2], float, value)?;
        let was_equal = self.out.jump(Jmp_rel8_64)?;
        self.out.bind(unordered)?;
        let was_nan = if matches!(op, RmwOp::FMaximum | RmwOp::FMinimum) {
            self.sse(ADD, float, value)?;
            self.out.jump(Jmp_rel8_64)?
        } else {
            // If only the old value is a NaN, the operation below yields the other.
            self.sse(COMPARE, value, value)?;
            self.out.jump(Jp_rel8_64)?
        };
        self.out.bind(unequal)?;
        self.sse(of_unequals, float, value)?;
        [was_equal, was_nan].into_iter().try_for_each(|jump| self.out.bind(jump))
    }

    pub(super) fn bits_to_float(&mut self, float: Xmm, bits: Reg) -> Result<()> {
        let code = self.for_width([Movd_xmm_rm32, Movq_xmm_rm64]);
        self.out.put(Instruction::with2(code, float.whole(), bits.part(self.width)))
    }

    fn sse(&mut self, codes: [Code; 2], to: Xmm, from: Xmm) -> Result<()> {
        self.out.put(Instruction::with2(self.for_width(codes), to.whole(), from.whole()))
    }

    fn for_width(&self, [single, double]: [Code; 2]) -> Code {
        if self.width == Width::W32 { single } else { double }
    }
}

const ADD: [Code; 2] = [Addss_xmm_xmmm32, Addsd_xmm_xmmm64];
const COMPARE: [Code; 2] = [Ucomiss_xmm_xmmm32, Ucomisd_xmm_xmmm64];
