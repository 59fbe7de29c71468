//! The instructions that the sequences are made of, encoded by iced.

use alloc::vec::Vec;

use iced_x86::{Code, Code::*, Encoder, IcedError, Instruction, MemoryOperand};

use crate::atomic::{Extension, RmwOp, Width};
use crate::error::{Result, error};
use crate::x86::Reg;

/// An instruction `op r/m, r`, for 8, 16, 32 and 64 bits.
pub(super) type Family = [Code; 4];

pub(super) const MOV: Family = [Mov_rm8_r8, Mov_rm16_r16, Mov_rm32_r32, Mov_rm64_r64];
pub(super) const ADD: Family = [Add_rm8_r8, Add_rm16_r16, Add_rm32_r32, Add_rm64_r64];
pub(super) const ADC: Family = [Adc_rm8_r8, Adc_rm16_r16, Adc_rm32_r32, Adc_rm64_r64];
pub(super) const SUB: Family = [Sub_rm8_r8, Sub_rm16_r16, Sub_rm32_r32, Sub_rm64_r64];
pub(super) const SBB: Family = [Sbb_rm8_r8, Sbb_rm16_r16, Sbb_rm32_r32, Sbb_rm64_r64];
pub(super) const AND: Family = [And_rm8_r8, And_rm16_r16, And_rm32_r32, And_rm64_r64];
pub(super) const OR: Family = [Or_rm8_r8, Or_rm16_r16, Or_rm32_r32, Or_rm64_r64];
pub(super) const XOR: Family = [Xor_rm8_r8, Xor_rm16_r16, Xor_rm32_r32, Xor_rm64_r64];
pub(super) const XCHG: Family = [Xchg_rm8_r8, Xchg_rm16_r16, Xchg_rm32_r32, Xchg_rm64_r64];
pub(super) const XADD: Family = [Xadd_rm8_r8, Xadd_rm16_r16, Xadd_rm32_r32, Xadd_rm64_r64];
pub(super) const CMPXCHG: Family =
    [Cmpxchg_rm8_r8, Cmpxchg_rm16_r16, Cmpxchg_rm32_r32, Cmpxchg_rm64_r64];

/// The instruction that does `op`, if there is one that takes LOCK.
pub(super) fn family(op: RmwOp) -> Option<Family> {
    match op {
        RmwOp::Add => Some(ADD),
        RmwOp::Sub => Some(SUB),
        RmwOp::And => Some(AND),
        RmwOp::Or => Some(OR),
        RmwOp::Xor => Some(XOR),
        _ => None,
    }
}

/// Appends instructions to the caller's code.
pub(super) struct Writer<'a> {
    code: &'a mut Vec<u8>,
    encoder: Encoder,
}

/// A short jump that waits for its target, as the offset of its end.
#[must_use]
pub(super) struct Jump(usize);

pub(super) fn at(address: Reg, displacement: i64) -> MemoryOperand {
    // Unless told that there is none, iced spends a byte on a displacement of zero.
    let size = u32::from(displacement != 0);
    MemoryOperand::with_base_displ_size(address.part(Width::W64), displacement, size)
}

/// The move that extends, and the width of its destination.
pub(super) fn extending(width: Width, extension: Extension) -> (Code, Width) {
    match (width, extension) {
        (Width::W8, Extension::Sign) => (Movsx_r64_rm8, Width::W64),
        (Width::W16, Extension::Sign) => (Movsx_r64_rm16, Width::W64),
        (Width::W32, Extension::Sign) => (Movsxd_r64_rm32, Width::W64),
        (Width::W8, _) => (Movzx_r32_rm8, Width::W32),
        (Width::W16, _) => (Movzx_r32_rm16, Width::W32),
        (Width::W32, _) => (Mov_r32_rm32, Width::W32),
        _ => (Mov_r64_rm64, Width::W64),
    }
}

impl<'a> Writer<'a> {
    pub(super) fn new(code: &'a mut Vec<u8>) -> Self {
        Self { code, encoder: Encoder::new(64) }
    }

    pub(super) fn position(&self) -> usize {
        self.code.len()
    }

    pub(super) fn put(&mut self, instruction: Result<Instruction, IcedError>) -> Result<()> {
        let rip = self.position() as u64;
        self.encoder.set_buffer(core::mem::take(self.code));
        let outcome = instruction.and_then(|instruction| self.encoder.encode(&instruction, rip));
        *self.code = self.encoder.take_buffer();
        match outcome {
            Ok(_) => Ok(()),
            Err(cause) => Err(error!(Internal, "an x86 instruction does not encode: {cause}")),
        }
    }

    pub(super) fn locked(&mut self, mut instruction: Result<Instruction, IcedError>) -> Result<()> {
        if let Ok(instruction) = &mut instruction {
            instruction.set_has_lock_prefix(true);
        }
        self.put(instruction)
    }

    pub(super) fn binary(
        &mut self,
        family: Family,
        width: Width,
        to: Reg,
        from: Reg,
    ) -> Result<()> {
        self.put(Instruction::with2(family[width as usize], to.part(width), from.part(width)))
    }

    pub(super) fn unary(&mut self, code: Code, register: Reg) -> Result<()> {
        self.put(Instruction::with1(code, register.part(Width::W64)))
    }

    /// Copies one register or a pair, however the two overlap. It leaves the flags alone.
    pub(super) fn copy(&mut self, to: &[Reg], from: &[Reg]) -> Result<()> {
        let mut mov = |(&to, &from): (&Reg, &Reg)| {
            if to == from { Ok(()) } else { self.binary(MOV, Width::W64, to, from) }
        };
        match (to, from) {
            (&[low, high], &[a, b]) if low == b && high == a => {
                self.binary(XCHG, Width::W64, low, high)
            }
            // The low half would overwrite the source of the high half, so that goes first.
            (&[low, _], &[_, b]) if low == b => to.iter().zip(from).rev().try_for_each(&mut mov),
            _ => to.iter().zip(from).try_for_each(&mut mov),
        }
    }

    pub(super) fn jump_back(&mut self, code: Code, target: usize) -> Result<()> {
        self.put(Instruction::with_branch(code, target as u64))
    }

    /// A short jump forwards, which points at itself until it is bound.
    pub(super) fn jump(&mut self, code: Code) -> Result<Jump> {
        self.jump_back(code, self.position())?;
        Ok(Jump(self.position()))
    }

    /// Makes the jump go to the next instruction. Its last byte is its distance.
    pub(super) fn bind(&mut self, Jump(end): Jump) -> Result<()> {
        let Ok(distance) = i8::try_from(self.position() - end) else {
            return Err(error!(Internal, "an x86 jump is too long"));
        };
        self.code[end - 1] = distance as u8;
        Ok(())
    }
}
