//! The arithmetic inside a `cmpxchg` loop, on one register or on a pair.

use iced_x86::{Code, Code::*, Instruction};

use super::encode::{self, Family};
use super::sequence::Sequence;
use crate::atomic::{Domain, RmwOp, Width};
use crate::error::Result;
use crate::roles::Shape;
use crate::x86::{Reg, Xmm};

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
        // Whatever compares does so by subtracting, and then goes by the flags.
        match op {
            RmwOp::Xchg => self.out.copy(new, value),
            RmwOp::Add => self.combine(encode::ADD, new, old, value),
            RmwOp::Sub => self.combine(encode::SUB, new, old, value),
            RmwOp::And => self.combine(encode::AND, new, old, value),
            RmwOp::Or => self.combine(encode::OR, new, old, value),
            RmwOp::Xor => self.combine(encode::XOR, new, old, value),
            RmwOp::Nand => {
                self.combine(encode::AND, new, old, value)?;
                new.iter().try_for_each(|&half| self.out.unary(Not_rm64, half))
            }
            RmwOp::Max | RmwOp::UMax => {
                self.combine(encode::SUB, new, old, value)?;
                self.choose(new, move_if_less(op), value, old)
            }
            RmwOp::Min | RmwOp::UMin => {
                self.combine(encode::SUB, new, old, value)?;
                self.choose(new, move_if_less(op), old, value)
            }
            RmwOp::USubCond => {
                self.combine(encode::SUB, new, old, value)?;
                self.choose(new, move_if_less(op), old, new)
            }
            RmwOp::USubSat => {
                self.combine(encode::SUB, new, old, value)?;
                self.if_below(|this| this.clear(new))
            }
            RmwOp::UIncWrap => {
                self.combine(encode::SUB, new, old, value)?;
                self.clear(new)?;
                self.if_below(|this| this.step(new, old, 1))
            }
            // Zero wraps to the greatest value, so one comparison covers both ways to get `value`.
            RmwOp::UDecWrap => {
                self.step(new, old, -1)?;
                self.combine(encode::SUB, new, new, value)?;
                self.out.copy(new, value)?;
                self.if_below(|this| this.step(new, old, -1))
            }
            RmwOp::FAdd
            | RmwOp::FSub
            | RmwOp::FMax
            | RmwOp::FMin
            | RmwOp::FMaximum
            | RmwOp::FMinimum => {
                unreachable!("the value of a floating-point operation is in an SSE register")
            }
        }
    }

    /// Sets `new` to `left op right`. `low` is the instruction for the low half.
    fn combine(&mut self, low: Family, new: &[Reg], left: &[Reg], right: &[Reg]) -> Result<()> {
        let high = match low {
            encode::ADD => encode::ADC,
            encode::SUB => encode::SBB,
            bitwise => bitwise,
        };
        let limb = self.width.min(Width::W64);
        self.out.copy(new, left)?;
        for ((family, &to), &from) in [low, high].into_iter().zip(new).zip(right) {
            self.out.binary(family, limb, to, from)?;
        }
        Ok(())
    }

    /// Sets `new` to `old + by`.
    fn step(&mut self, new: &[Reg], old: &[Reg], by: i32) -> Result<()> {
        self.out.copy(new, old)?;
        // The high half adds the sign of `by`, and the carry.
        for ((code, by), half) in
            [(Add_rm64_imm8, by), (Adc_rm64_imm8, by >> 31)].into_iter().zip(new)
        {
            self.out.put(Instruction::with2(code, half.part(Width::W64), by))?;
        }
        Ok(())
    }

    /// Sets `new` to zero with `mov`, which leaves the flags alone.
    fn clear(&mut self, new: &[Reg]) -> Result<()> {
        new.iter().try_for_each(|half| {
            self.out.put(Instruction::with2(Mov_r32_imm32, half.part(Width::W32), 0))
        })
    }

    /// Sets `new` to `taken` if the condition of `cmov` holds, and else to `otherwise`.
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
            RmwOp::FMax | RmwOp::FMin | RmwOp::FMaximum | RmwOp::FMinimum => {
                self.extremum(op, float, value)?
            }
            _ => unreachable!("{op:?} has no floating-point step"),
        }
        let to_bits = self.for_width([Movd_rm32_xmm, Movq_rm64_xmm]);
        self.out.put(Instruction::with2(to_bits, new.part(self.width), float.whole()))
    }

    /// `maxss` and `minss` yield their second operand for a NaN or for two zeros, so those go apart.
    fn extremum(&mut self, op: RmwOp, float: Xmm, value: Xmm) -> Result<()> {
        // Equal values differ at most in the sign of a zero, which `and` clears and `or` keeps.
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
        self.out.bind(was_equal)?;
        self.out.bind(was_nan)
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

/// The conditional move for `old < value`, as `op` compares them.
fn move_if_less(op: RmwOp) -> Code {
    if op.domain() == Domain::Signed { Cmovl_r64_rm64 } else { Cmovb_r64_rm64 }
}

const ADD: [Code; 2] = [Addss_xmm_xmmm32, Addsd_xmm_xmmm64];
const COMPARE: [Code; 2] = [Ucomiss_xmm_xmmm32, Ucomisd_xmm_xmmm64];
