//! The accesses of each family of sequences.

use alloc::vec::Vec;

use iced_x86::{Code, Instruction, MemoryOperand};

use super::encode::{self, Family, Writer};
use super::regs::{Checked, general};
use super::{ACCUMULATOR, Lowering, NEW_PAIR, Strategy};
use crate::atomic::{Extension, Ordering, RmwOp, Width};
use crate::error::{Result, error};
use crate::roles::Shape;
use crate::x86::{Reg, Xmm};

pub(super) struct Sequence<'a> {
    pub(super) out: Writer<'a>,
    plan: &'a Lowering,
    pub(super) regs: Checked,
    pub(super) width: Width,
}

impl<'a> Sequence<'a> {
    pub(super) fn new(code: &'a mut Vec<u8>, plan: &'a Lowering, regs: Checked) -> Self {
        Self { out: Writer::new(code), plan, regs, width: plan.atomic.width }
    }

    pub(super) fn emit(mut self) -> Result<()> {
        let roles = self.regs.roles;
        let value = general(&roles.value);
        let result = general(&roles.result);
        match self.regs.strategy {
            Strategy::Fence if self.plan.atomic.ordering != Ordering::SeqCst => Ok(()),
            Strategy::Fence => self.out.put(Ok(Instruction::with(Code::Mfence))),
            Strategy::Load => self.load(result.first().copied()),
            Strategy::Store => self.out.put(self.on_memory(encode::MOV, value[0])),
            Strategy::Locked(family) => self.out.locked(self.on_memory(family, value[0])),
            Strategy::Exchange(op) => self.exchange(op, value[0], result.first().copied()),
            Strategy::CmpXchg => self.cmpxchg(general(&roles.expected), value),
            Strategy::QuadLoad => self.cmpxchg(&ACCUMULATOR, &ACCUMULATOR),
            Strategy::Loop(op) => self.cmpxchg_loop(op, value),
        }
    }

    /// A load that nothing uses is still made, by a comparison.
    fn load(&mut self, result: Option<Reg>) -> Result<()> {
        use Code::*;
        let Some(result) = result else {
            let compare = [Cmp_rm8_imm8, Cmp_rm16_imm8, Cmp_rm32_imm8, Cmp_rm64_imm8];
            return self.out.put(Instruction::with2(
                compare[self.width as usize],
                self.memory(0),
                0,
            ));
        };
        let (code, width) = encode::extending(self.width, self.plan.result_extension);
        self.out.put(Instruction::with2(code, result.part(width), self.memory(0)))
    }

    fn exchange(&mut self, op: RmwOp, value: Reg, result: Option<Reg>) -> Result<()> {
        // The instruction takes the value and leaves the old contents in one register.
        let carrier = match result {
            Some(result) if Some(result) != self.regs.roles.address => result,
            _ => self.scratch()?,
        };
        self.out.copy(&[carrier], &[value])?;
        if op == RmwOp::Sub {
            self.out.unary(Code::Neg_rm64, carrier)?;
        }
        match op {
            RmwOp::Xchg => self.out.put(self.on_memory(encode::XCHG, carrier))?,
            _ => self.out.locked(self.on_memory(encode::XADD, carrier))?,
        }
        self.deliver(&[carrier])
    }

    fn cmpxchg(&mut self, expected: &[Reg], value: &[Reg]) -> Result<()> {
        self.out.copy(self.old(), expected)?;
        if self.width == Width::W128 {
            self.out.copy(&NEW_PAIR, value)?;
        }
        self.locked_cmpxchg(value[0])?;
        self.deliver(self.old())?;
        let Some(success) = self.regs.roles.success else { return Ok(()) };
        self.out.put(Instruction::with1(Code::Sete_rm8, success.part(Width::W8)))?;
        self.extend(success, success, Width::W8, Extension::Zero)
    }

    /// The first guess may be torn, since `cmpxchg` then fails and gives a better one.
    fn cmpxchg_loop(&mut self, op: RmwOp, value: &[Reg]) -> Result<()> {
        let old = self.old();
        let limb = self.width.min(Width::W64);
        let new = if self.width == Width::W128 { NEW_PAIR } else { [self.scratch()?; 2] };
        let new = &new[..old.len()];
        let (load, to) = encode::extending(limb, Extension::Any);
        for (half, offset) in old.iter().zip([0, 8]) {
            self.out.put(Instruction::with2(load, half.part(to), self.memory(offset)))?;
        }
        let retry = self.out.position();
        self.compute(op, new, old, value)?;
        self.locked_cmpxchg(new[0])?;
        self.out.jump_back(Code::Jne_rel8_64, retry)?;
        self.deliver(old)
    }

    fn locked_cmpxchg(&mut self, new: Reg) -> Result<()> {
        self.out.locked(match self.width {
            Width::W128 => Instruction::with1(Code::Cmpxchg16b_m128, self.memory(0)),
            _ => self.on_memory(encode::CMPXCHG, new),
        })
    }

    /// Moves the old contents to the result, as the caller wants them. It leaves the flags alone.
    fn deliver(&mut self, old: &[Reg]) -> Result<()> {
        let result = self.regs.roles.result;
        let wanted = self.plan.result_extension;
        match result {
            Some(Shape::Float(result)) => self.bits_to_float(result, old[0]),
            Some(Shape::One(result)) if wanted != Extension::Any && self.width < Width::W64 => {
                self.extend(result, old[0], self.width, wanted)
            }
            _ => self.out.copy(general(&result), old),
        }
    }

    fn extend(&mut self, to: Reg, from: Reg, width: Width, extension: Extension) -> Result<()> {
        let (code, wider) = encode::extending(width, extension);
        self.out.put(Instruction::with2(code, to.part(wider), from.part(width)))
    }

    /// The registers in which `cmpxchg` has the old contents.
    fn old(&self) -> &'static [Reg] {
        &ACCUMULATOR[..if self.width == Width::W128 { 2 } else { 1 }]
    }

    fn memory(&self, offset: i64) -> MemoryOperand {
        encode::at(self.regs.roles.address.expect("every access has been given an address"), offset)
    }

    fn on_memory(&self, family: Family, register: Reg) -> Result<Instruction, iced_x86::IcedError> {
        Instruction::with2(family[self.width as usize], self.memory(0), register.part(self.width))
    }

    fn scratch(&self) -> Result<Reg> {
        let atomic = self.plan.atomic;
        self.regs.scratch.ok_or_else(|| error!(Operand, "`{atomic}` needs a scratch register here"))
    }

    pub(super) fn float_scratch(&self) -> Result<Xmm> {
        let atomic = self.plan.atomic;
        self.regs
            .float_scratch
            .ok_or_else(|| error!(Operand, "`{atomic}` needs a scratch SSE register"))
    }
}
