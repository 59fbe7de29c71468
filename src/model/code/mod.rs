//! Decoded code, with what it takes to tell that a turn of a loop has changed nothing: where loops begin,
//! and which registers matter there.

mod detour;
mod liveness;

use alloc::vec::Vec;

use crate::isa::{Gpr, Inst, Operand, Reg, Transfer};

/// A bit for each general register. That of `$zero` stands for the reservation of an `ll`.
pub(super) type Live = u32;

pub(super) const RESERVATION: Live = 1;

/// The registers of the first `count` arguments.
pub(super) fn arguments(count: u32) -> Live {
    ((1 << count) - 1) << Gpr::A0.number()
}

pub(super) fn bit(register: Gpr) -> Live {
    1 << register.number() & !RESERVATION
}

/// What happens at an address that holds no code.
#[derive(Default)]
pub(super) struct Outside {
    pub(super) reads: Live,
    /// Whether it is a function that returns.
    pub(super) returns: bool,
    /// Whether it is a function that does nothing else.
    pub(super) is_empty: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub(super) inst: Option<Inst>,
    /// Whether a branch or a jump leads back to it.
    pub(super) is_loop_head: bool,
    /// The registers whose values here can make a difference.
    pub(super) live: Live,
}

#[derive(Clone, Debug)]
struct Part {
    start: u64,
    slots: Vec<Slot>,
}

#[derive(Clone, Debug)]
pub(super) struct Code {
    /// In order of address.
    parts: Vec<Part>,
}

impl Code {
    /// `parts` has the address and the instructions of each stretch of code, in order of address.
    pub(super) fn new<'a>(
        parts: impl Iterator<Item = (u64, &'a [Option<Inst>])>,
        outside: impl Fn(u64) -> Outside,
    ) -> Self {
        let slot = |&inst: &Option<Inst>| Slot { inst, is_loop_head: false, live: 0 };
        let parts =
            parts.map(|(start, code)| Part { start, slots: code.iter().map(slot).collect() });
        let mut code = Self { parts: parts.collect() };
        let instructions: Vec<(u64, Inst)> = code.instructions().collect();
        for &(pc, inst) in &instructions {
            if inst.link().is_none()
                && let Some(target) = code.target(pc, inst).filter(|&target| target <= pc)
                && let Some(head) = code.slot_mut(target)
            {
                head.is_loop_head = true;
            }
        }
        liveness::find(&mut code, &instructions, &outside);
        code
    }

    #[inline]
    pub(super) fn slot(&self, pc: u64) -> Option<&Slot> {
        let (part, index) = self.find(pc)?;
        self.parts[part].slots.get(index)
    }

    fn slot_mut(&mut self, pc: u64) -> Option<&mut Slot> {
        let (part, index) = self.find(pc)?;
        self.parts[part].slots.get_mut(index)
    }

    #[inline]
    fn find(&self, pc: u64) -> Option<(usize, usize)> {
        let part = self.parts.partition_point(|part| part.start <= pc).checked_sub(1)?;
        let index = usize::try_from((pc - self.parts[part].start) / 4).ok()?;
        pc.is_multiple_of(4).then_some((part, index))
    }

    /// Each instruction, with its address.
    pub(super) fn instructions(&self) -> impl Iterator<Item = (u64, Inst)> {
        self.parts.iter().flat_map(|part| {
            let addresses = (part.start..).step_by(4);
            addresses.zip(&part.slots).filter_map(|(pc, slot)| Some((pc, slot.inst?)))
        })
    }

    /// Where a branch, a jump or a call leads, if the code alone says so.
    fn target(&self, pc: u64, inst: Inst) -> Option<u64> {
        if inst.opcode().transfer()? != Transfer::Indirect {
            return Some(pc.wrapping_add_signed(inst.target_offset()?));
        }
        let first = pc.wrapping_sub(4);
        Some(first.wrapping_add_signed(self.slot(first)?.inst?.far_jump_offset(inst)?))
    }
}

/// Each register among the operands of `inst`, with whether it is read.
pub(super) fn registers(inst: Inst) -> impl Iterator<Item = (Reg, bool)> {
    inst.opcode().fields().iter().zip(inst.operands()).filter_map(
        |(field, operand)| match operand {
            Operand::Reg(register) => Some((register, field.is_read())),
            Operand::Imm(_) => None,
        },
    )
}
