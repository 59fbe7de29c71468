//! The stack frame. From the caller's end down to `$sp`, it holds the saved registers, the slots,
//! the spills and the outgoing arguments.

use regalloc2::{Allocation, Edit, Output, PReg, PRegSet, RegClass, SpillSlot};
use smallvec::SmallVec;

use super::abi;
use super::mir::{Area, Mir};
use crate::emit::Assembler;
use crate::error::{Error, Result, error};
use crate::ir::function::FramePointer;
use crate::isa::{Fpr, Gpr, Opcode, Reg};

pub(super) const MAX_SIZE: i64 = 1 << 30;

/// The greatest offset that a load or store can add, with a 128-bit value's worth to spare.
const NEAR: i64 = 2032;

/// Reaches what is further than `NEAR`. A frame that large saves it first.
const FAR_SCRATCH: Gpr = Gpr::RA;

pub(super) struct Frame {
    /// From the highest address down.
    saved: SmallVec<[Reg; 12]>,
    spills_start: i64,
    slots_start: i64,
    size: i64,
    sets_frame_pointer: bool,
}

pub(super) fn register(preg: PReg) -> Reg {
    match preg.class() {
        RegClass::Int => Gpr(preg.hw_enc() as u8).into(),
        _ => Fpr(preg.hw_enc() as u8).into(),
    }
}

pub(super) fn too_large() -> Error {
    error!(Limit, "the stack frame is larger than 1 GiB")
}

impl Frame {
    pub(super) fn new(mir: &Mir, allocation: &Output, frame_pointer: FramePointer) -> Result<Self> {
        let aligned = |size: i64| (size + 15) & -16;
        let sets_frame_pointer = frame_pointer == FramePointer::Always
            || frame_pointer == FramePointer::WithCalls && mir.has_calls;
        let slots_start = aligned(mir.sizes.outgoing + 8 * allocation.num_spillslots as i64);
        let locals_end = aligned(slots_start + mir.sizes.slots);
        let callee_saved = written_registers(allocation) & abi::CALLEE_SAVED;
        let is_far =
            locals_end + aligned(8 * (i64::from(callee_saved.len()) + 2)) + mir.sizes.incoming
                > NEAR;

        let mut saved = SmallVec::<[Reg; 12]>::new();
        saved.extend((mir.has_calls || is_far || sets_frame_pointer).then_some(Gpr::RA.into()));
        saved.extend(sets_frame_pointer.then_some(Gpr::FP.into()));
        saved.extend(callee_saved.into_iter().map(register));
        let size = locals_end + aligned(8 * saved.len() as i64);
        if size > MAX_SIZE {
            return Err(too_large());
        }
        Ok(Self { saved, spills_start: mir.sizes.outgoing, slots_start, size, sets_frame_pointer })
    }

    /// The offset of an area from `$sp`.
    pub(super) fn start_of(&self, area: Area) -> i64 {
        match area {
            Area::Incoming => self.size,
            Area::Slots => self.slots_start,
            Area::Outgoing => 0,
        }
    }

    pub(super) fn spill(&self, slot: SpillSlot) -> i64 {
        self.spills_start + 8 * slot.index() as i64
    }

    /// How much of the frame is allocated before the registers are saved.
    fn first_step(&self) -> i64 {
        if self.size <= NEAR { self.size } else { (8 * self.saved.len() as i64 + 15) & -16 }
    }

    pub(super) fn prologue(&self, asm: &mut Assembler) {
        let first_step = self.first_step();
        move_stack_pointer(asm, -first_step);
        for (&register, number) in self.saved.iter().zip(1..) {
            store(asm, register, first_step - 8 * number);
        }
        if self.sets_frame_pointer {
            asm.addi_d(Gpr::FP, Gpr::SP, first_step);
        }
        move_stack_pointer(asm, first_step - self.size);
    }

    pub(super) fn epilogue(&self, asm: &mut Assembler) {
        let first_step = self.first_step();
        move_stack_pointer(asm, self.size - first_step);
        for (&register, number) in self.saved.iter().zip(1..) {
            load(asm, register, first_step - 8 * number);
        }
        move_stack_pointer(asm, first_step);
    }
}

fn written_registers(allocation: &Output) -> PRegSet {
    let moved_to = allocation.edits.iter().map(|(_, Edit::Move { to, .. })| *to);
    allocation.allocs.iter().copied().chain(moved_to).filter_map(Allocation::as_reg).collect()
}

fn move_stack_pointer(asm: &mut Assembler, bytes: i64) {
    if bytes != 0 {
        access(asm, Opcode::ADDI_D, Gpr::SP.into(), bytes);
    }
}

pub(super) fn load(asm: &mut Assembler, register: Reg, offset: i64) {
    access(asm, if is_float(register) { Opcode::FLD_D } else { Opcode::LD_D }, register, offset);
}

pub(super) fn store(asm: &mut Assembler, register: Reg, offset: i64) {
    access(asm, if is_float(register) { Opcode::FST_D } else { Opcode::ST_D }, register, offset);
}

pub(super) fn is_float(register: Reg) -> bool {
    register.class() == crate::isa::RegClass::Fpr
}

/// `opcode register, $sp, offset`, for any offset.
pub(super) fn access(asm: &mut Assembler, opcode: Opcode, register: Reg, offset: i64) {
    if (-2048..2048).contains(&offset) {
        return asm.emit(opcode, &[register.into(), Gpr::SP.into(), offset.into()]);
    }
    asm.li(FAR_SCRATCH, offset);
    if opcode == Opcode::ADDI_D {
        return asm.emit(Opcode::ADD_D, &[register.into(), Gpr::SP.into(), FAR_SCRATCH.into()]);
    }
    asm.add_d(FAR_SCRATCH, Gpr::SP, FAR_SCRATCH);
    asm.emit(opcode, &[register.into(), FAR_SCRATCH.into(), 0.into()]);
}
