//! The frame, as far as selection lays it out: slots, storage allocated at run time, and the guard.

use alloc::vec::Vec;

use regalloc2::{Operand, RegClass};

use super::Selector;
use super::insts::{In, Src};
use super::memory::Place;
use crate::codegen::frame;
use crate::codegen::mir::{Area, InstKind, Remat};
use crate::error::Result;
use crate::ir::function::{Exposure, Slot};
use crate::ir::{FrameOp, Value};
use crate::isa::{Gpr, Opcode};

/// The alignment of `$sp`, and so the most that a slot gets for nothing.
const STACK_ALIGN: u32 = 16;

/// The bytes that a slot takes, or more than any frame has. One that is more aligned than the stack
/// gets room to find its alignment in at run time.
fn room_for(slot: Slot) -> u64 {
    slot.size.clamp(1, u32::MAX.into()) + u64::from(slot.align.saturating_sub(STACK_ALIGN))
}

impl Selector<'_, '_> {
    /// Small slots come first, where a short offset reaches them, and those that are guarded last.
    pub(super) fn place_slots(&mut self) -> Result<()> {
        let slots = &self.function.slots;
        // The exposed slots sort first, the likeliest to be overrun at the very front.
        let mut order = Vec::from_iter(0..slots.len());
        order.sort_by_key(|&slot| match slots[slot].exposure {
            Exposure::None => (Exposure::None, slots[slot].size),
            exposure => (exposure, 0),
        });
        let (exposed, safe) =
            order.split_at(order.partition_point(|&slot| slots[slot].exposure != Exposure::None));
        self.slot_offsets.resize(slots.len(), 0);
        for &slot in safe {
            self.slot_offsets[slot] = self.reserve(slots[slot])?;
        }
        if self.function.protects_stack {
            self.place_below_guard(exposed)?;
        }
        Ok(())
    }

    /// Packs these slots downwards from the guard, so that even one byte too many reaches it.
    fn place_below_guard(&mut self, exposed: &[usize]) -> Result<()> {
        const GUARD_SIZE: u64 = 8;
        let mut depth = GUARD_SIZE;
        for &slot in exposed {
            let data = self.function.slots[slot];
            depth = (depth + room_for(data)).next_multiple_of(data.align.min(STACK_ALIGN).into());
            if depth > frame::MAX_SIZE as u64 {
                return Err(frame::too_large());
            }
            self.slot_offsets[slot] = -(depth as i32);
        }
        let size = depth.next_multiple_of(STACK_ALIGN.into());
        let top = self.reserve(Slot::new(size, STACK_ALIGN))? + size as i32;
        for &slot in exposed {
            self.slot_offsets[slot] += top;
        }
        self.guard = Some(Place::Frame(Area::Slots, top - GUARD_SIZE as i32));
        Ok(())
    }

    /// Adds a slot to the frame, and returns its offset among the slots.
    pub(super) fn reserve(&mut self, slot: Slot) -> Result<i32> {
        let offset =
            (self.mir.needs.slots as u64).next_multiple_of(slot.align.min(STACK_ALIGN).into());
        let end = offset + room_for(slot);
        if end > frame::MAX_SIZE as u64 {
            return Err(frame::too_large());
        }
        self.mir.needs.slots = end as i64;
        Ok(offset as i32)
    }

    /// Where the place `offset` bytes into a slot is among the slots, if that is fixed, and if `len`
    /// bytes there are inside the slot. The frame makes sure of reaching only such places.
    pub(super) fn slot_offset(&self, slot: u32, offset: i64, len: u32) -> Option<i32> {
        let Slot { size, align, .. } = self.function.slots[slot as usize];
        let is_inside = offset >= 0 && offset as u64 + u64::from(len) <= size;
        (align <= STACK_ALIGN && is_inside)
            .then(|| self.slot_offsets[slot as usize] + offset as i32)
    }

    pub(super) fn slot_address(&mut self, slot: u32, offset: i64) -> Src {
        let align = self.function.slots[slot as usize].align;
        let slack = align.saturating_sub(STACK_ALIGN) as i32;
        let start = self.materialize(Remat::Slot(self.slot_offsets[slot as usize] + slack));
        let start = self.aligned_down(start, align);
        self.displaced(start, offset)
    }

    fn aligned_down(&mut self, address: Src, align: u32) -> Src {
        if align <= STACK_ALIGN {
            return address;
        }
        let mask = self.constant(-i64::from(align));
        self.rr(Opcode::AND, address, mask)
    }

    pub(super) fn frame_op(&mut self, op: FrameOp, operands: &[Value]) -> Src {
        let zero = In::Src(Src::Zero);
        let sp = In::Fixed(Gpr::SP);
        match op {
            FrameOp::Allocate(align) => self.allocate(operands[0], align),
            FrameOp::Save => self.op(Opcode::OR, &[sp, zero]),
            FrameOp::Restore => {
                let saved = self.src(operands[0]);
                self.op_without_result(Opcode::OR, &[sp, saved.into(), zero]);
                Src::Zero
            }
            FrameOp::VariadicArguments => {
                self.mir.needs.variadic = self.free_gprs;
                // The prologue stores the free argument registers just below the arguments on the stack.
                let first = if self.free_gprs == 0 {
                    self.mir.needs.incoming as i32
                } else {
                    -8 * i32::from(self.free_gprs)
                };
                self.read_from(Opcode::ADDI_D, Place::Frame(Area::Incoming, first))
            }
            FrameOp::ReturnAddress => {
                self.mir.needs.saves_return_address = true;
                self.read_from(Opcode::LD_D, Place::Frame(Area::Saved, -8))
            }
            FrameOp::FrameAddress => {
                self.mir.needs.frame_pointer = true;
                self.op(Opcode::OR, &[In::Fixed(Gpr::FP), zero])
            }
            FrameOp::CallersStack => {
                self.read_from(Opcode::ADDI_D, Place::Frame(Area::Incoming, 0))
            }
            FrameOp::SaveRegisters => {
                self.mir.needs.saves_registers = true;
                self.mir.needs.frame_pointer = true;
                Src::Zero
            }
            FrameOp::Read(register) => {
                self.mir.needs.reserves_fp |= register == Gpr::FP;
                self.op(Opcode::OR, &[In::Fixed(register), zero])
            }
            FrameOp::Write(register) => {
                self.mir.needs.reserves_fp |= register == Gpr::FP;
                let value = self.src(operands[0]);
                self.op_without_result(Opcode::OR, &[In::Fixed(register), value.into(), zero]);
                Src::Zero
            }
        }
    }

    /// The room for outgoing arguments moves down with `$sp`, and the new storage lies above it.
    fn allocate(&mut self, size: Value, align: u32) -> Src {
        self.mir.needs.is_dynamic = true;
        self.mir.needs.frame_pointer = true;
        let size = self.src(size);
        let slack = align.saturating_sub(STACK_ALIGN);
        let padded = self.displaced(size, (slack + STACK_ALIGN - 1).into());
        let mask = self.constant(-i64::from(STACK_ALIGN));
        let rounded = self.rr(Opcode::AND, padded, mask);
        if let Some(interval) = self.function.probe_interval {
            self.read(rounded, Operand::reg_use_at_end);
            self.add_scratch(RegClass::Int, 3);
            self.mir.push(InstKind::Probe(interval));
        } else {
            let sp = In::Fixed(Gpr::SP);
            self.op_without_result(Opcode::SUB_D, &[sp, sp, rounded.into()]);
        }
        let start = self.read_from(Opcode::ADDI_D, Place::Frame(Area::Allocated, 0));
        let start = self.displaced(start, slack.into());
        self.aligned_down(start, align)
    }

    fn guard_value(&mut self) -> Src {
        let symbol = self.references.helper("__stack_chk_guard");
        let address = self.defining(InstKind::Make(Remat::Far(symbol)));
        self.ri(Opcode::LD_D, Src::Reg(address), 0)
    }

    pub(super) fn set_stack_guard(&mut self) {
        if let Some(guard) = self.guard {
            let value = self.guard_value();
            self.write_to(Opcode::ST_D, guard, value);
        }
    }

    pub(super) fn check_stack_guard(&mut self) {
        let Some(guard) = self.guard else { return };
        let found = self.read_from(Opcode::LD_D, guard);
        let wanted = self.guard_value();
        let difference = self.difference(found, wanted);
        let smashed = self.new_target();
        let intact = self.new_target();
        self.branch_if_set(difference, [smashed, intact]);
        self.begin(smashed);
        self.call_helper("__stack_chk_fail", &[], None);
        self.end_block(InstKind::NoReturn, &[]);
        self.begin(intact);
    }
}
