//! The stack frame. From the caller's end down to `$sp`, it holds the variadic arguments that came in
//! registers, the saved registers, the slots, the spills and their snapshots, whatever is allocated at
//! run time, and the outgoing arguments.

use regalloc2::{PReg, RegClass};
use smallvec::SmallVec;

use super::abi::{self, aligned};
use super::allocate::{Assignment, MAX_SNAPSHOT_WORDS};
use super::mir::{Area, Mir};
use super::{addressing, probe};
use crate::emit::Assembler;
use crate::error::{Error, Result, error};
use crate::ir::function::Function;
use crate::isa::{self, Field, Fpr, Gpr, Opcode, Reg};
use crate::module::unwind::{Rule, frame_at, restored, saved_at};

pub(super) const MAX_SIZE: i64 = 1 << 30;

/// The greatest offset that a load or store can add, with a 128-bit value's worth to spare.
const NEAR: i64 = 2032;

/// Reaches what is further than `NEAR`. A frame that large saves it first.
const FAR_SCRATCH: Gpr = Gpr::RA;

/// An offset from `$sp` or from `$fp`.
#[derive(Clone, Copy)]
pub(super) struct Address(Gpr, i64);

/// The layout of one function's frame. The starts are offsets from `$sp` as the prologue leaves it.
pub(super) struct Frame {
    /// The registers that the prologue saves, from the highest address down.
    saved: SmallVec<[Reg; 12]>,
    /// How many of the argument registers hold variadic arguments.
    variadic: u8,
    spills_start: i64,
    spills_size: i64,
    slots_start: i64,
    size: i64,
    sets_frame_pointer: bool,
    is_dynamic: bool,
    probe_interval: Option<i64>,
}

fn register(preg: PReg) -> Reg {
    match preg.class() {
        RegClass::Int => Gpr(preg.hw_enc() as u8).into(),
        _ => Fpr(preg.hw_enc() as u8).into(),
    }
}

pub(super) fn too_large() -> Error {
    error!(Limit, "the stack frame is larger than 1 GiB")
}

impl Frame {
    pub(super) fn new(function: &Function, mir: &Mir, assignment: &Assignment) -> Result<Self> {
        let needs = mir.needs;
        if needs.overwrites_fp && needs.frame_pointer {
            return Err(error!(
                Unsupported,
                "assembly overwrites `$fp`, which this function needs for its frame"
            ));
        }
        let spills_start = aligned(needs.outgoing);
        let spills_size = 8 * i64::from(assignment.spill_words);
        if !assignment.can_keep_spills(mir) {
            return Err(error!(
                Limit,
                "{} spilled values are too many to keep across {} calls that return twice",
                assignment.spill_words,
                needs.snapshots
            )
            .with_help(alloc::format!("the product may be at most {MAX_SNAPSHOT_WORDS}")));
        }
        let slots_start = aligned(spills_start + spills_size * (1 + i64::from(needs.snapshots)));
        let locals_end = aligned(slots_start + needs.slots);
        let mut callee_saved = if needs.saves_registers {
            abi::CALLEE_SAVED_BUT_FRAME_POINTER
        } else {
            (assignment.registers() | needs.clobbered) & abi::CALLEE_SAVED
        };
        if needs.overwrites_fp {
            callee_saved.add(abi::gpr(Gpr::FP));
        }
        // Whether `$ra` is saved depends on the size, so this counts `$ra` and `$fp` in any case.
        let most_on_top = aligned(8 * (i64::from(callee_saved.len()) + 2))
            + aligned(8 * i64::from(needs.variadic));
        let is_far = locals_end + most_on_top + needs.incoming > NEAR;

        let mut saved = SmallVec::<[Reg; 12]>::new();
        if needs.saves_return_address || is_far || needs.frame_pointer {
            saved.push(Gpr::RA.into());
        }
        if needs.frame_pointer {
            saved.push(Gpr::FP.into());
        }
        saved.extend(callee_saved.into_iter().map(register));
        if function.is_naked {
            if locals_end != 0 || needs.is_dynamic {
                return Err(error!(InvalidIr, "a naked function has no frame for its values"));
            }
            saved.clear();
        }
        let size =
            locals_end + aligned(8 * saved.len() as i64) + aligned(8 * i64::from(needs.variadic));
        if size > MAX_SIZE {
            return Err(too_large());
        }
        Ok(Self {
            saved,
            variadic: needs.variadic,
            spills_start,
            spills_size,
            slots_start,
            size,
            sets_frame_pointer: needs.frame_pointer,
            is_dynamic: needs.is_dynamic,
            probe_interval: if size > probe::MAX_UNPROBED {
                function.probe_interval.map(i64::from)
            } else {
                None
            },
        })
    }

    /// The bytes that the prologue allocates.
    pub(super) fn size(&self) -> u64 {
        self.size as u64
    }

    fn variadic_size(&self) -> i64 {
        aligned(8 * i64::from(self.variadic))
    }

    /// The place at `offset` from `$sp` as the prologue leaves it. If `$sp` moves on at run time, it is
    /// reached from `$fp`.
    fn fixed(&self, offset: i64) -> Address {
        if self.is_dynamic {
            Address(Gpr::FP, offset - (self.size - self.variadic_size()))
        } else {
            Address(Gpr::SP, offset)
        }
    }

    pub(super) fn address(&self, area: Area, offset: i64) -> Address {
        match area {
            Area::Incoming => self.fixed(self.size + offset),
            Area::Saved => self.fixed(self.size - self.variadic_size() + offset),
            Area::Slots => self.fixed(self.slots_start + offset),
            Area::Allocated => Address(Gpr::SP, self.spills_start + offset),
            Area::Outgoing => Address(Gpr::SP, offset),
        }
    }

    pub(super) fn spill(&self, word: u32) -> Address {
        self.fixed(self.spills_start + 8 * i64::from(word))
    }

    /// Each spill's place, and its place in the snapshot of this number.
    pub(super) fn snapshot(&self, number: u32) -> impl Iterator<Item = [Address; 2]> {
        let distance = self.spills_size * (1 + i64::from(number));
        let offsets = (self.spills_start..self.spills_start + self.spills_size).step_by(8);
        offsets.map(move |offset| [self.fixed(offset), self.fixed(offset + distance)])
    }

    /// How much of the frame is allocated before the registers are saved.
    fn first_step(&self) -> i64 {
        if self.size <= NEAR {
            self.size
        } else {
            aligned(8 * self.saved.len() as i64) + self.variadic_size()
        }
    }

    /// Each saved register, with its offset from the caller's `$sp`.
    fn saves(&self) -> impl Iterator<Item = (Reg, i64)> {
        self.saved
            .iter()
            .zip(1..)
            .map(|(&register, number)| (register, -self.variadic_size() - 8 * number))
    }

    pub(super) fn prologue(&self, asm: &mut Assembler) {
        if self.size == 0 {
            return;
        }
        let first_step = self.first_step();
        set_stack_pointer(asm, Address(Gpr::SP, -first_step));
        asm.note_rules([frame_at(Gpr::SP, first_step)]);
        if self.probe_interval.is_some() {
            asm.st_d(Gpr::ZERO, Gpr::SP, 0);
        }
        self.saves().for_each(|(register, offset)| {
            store(asm, register, Address(Gpr::SP, first_step + offset))
        });
        asm.note_rules(self.saves().map(|(register, offset)| saved_at(register, offset)));
        for number in 1..=self.variadic {
            store(
                asm,
                Gpr(Gpr::A7.0 + 1 - number).into(),
                Address(Gpr::SP, first_step - 8 * i64::from(number)),
            );
        }
        if self.sets_frame_pointer {
            asm.addi_d(Gpr::FP, Gpr::SP, first_step - self.variadic_size());
            asm.note_rules([frame_at(Gpr::FP, self.variadic_size())]);
        }
        let mut allocated = first_step;
        if let Some(interval) = self.probe_interval {
            let distance = (self.size - first_step) / interval * interval;
            allocated += distance;
            let frame_from =
                |register| (!self.sets_frame_pointer).then_some(frame_at(register, allocated));
            probe::allocate_intervals(asm, distance, interval, frame_from);
        }
        if allocated != self.size {
            set_stack_pointer(asm, Address(Gpr::SP, allocated - self.size));
            asm.note_rules((!self.sets_frame_pointer).then_some(frame_at(Gpr::SP, self.size)));
            if self.probe_interval.is_some() {
                asm.st_d(Gpr::ZERO, Gpr::SP, 0);
            }
        }
    }

    /// Undoes the prologue, and then `leave` emits the way out.
    pub(super) fn epilogue(&self, asm: &mut Assembler, leave: impl FnOnce(&mut Assembler)) {
        if self.size == 0 {
            return leave(asm);
        }
        let first_step = self.first_step();
        asm.note_rules([Rule::RememberState]);
        set_stack_pointer(asm, self.fixed(self.size - first_step));
        if self.sets_frame_pointer || first_step != self.size {
            asm.note_rules([frame_at(Gpr::SP, first_step)]);
        }
        self.saves().for_each(|(register, offset)| {
            load(asm, register, Address(Gpr::SP, first_step + offset))
        });
        set_stack_pointer(asm, Address(Gpr::SP, first_step));
        let rules = self.saved.iter().copied().map(restored);
        asm.note_rules(rules.chain([frame_at(Gpr::SP, 0)]));
        leave(asm);
        asm.note_rules([Rule::RestoreState]);
    }
}

/// A floating-point register, by the name that `field` has for it. Any other stays as it is.
pub(super) fn named_for(field: &Field, register: Reg) -> Reg {
    match field.class() {
        Some(class @ (isa::RegClass::Vr | isa::RegClass::Xr)) => {
            Reg::new(class, register.number()).unwrap_or(register)
        }
        _ => register,
    }
}

fn set_stack_pointer(asm: &mut Assembler, to: Address) {
    if !matches!(to, Address(Gpr::SP, 0)) {
        access(asm, Opcode::ADDI_D, Gpr::SP.into(), to);
    }
}

pub(super) fn load(asm: &mut Assembler, register: Reg, from: Address) {
    access(asm, if is_float(register) { Opcode::FLD_D } else { Opcode::LD_D }, register, from);
}

pub(super) fn store(asm: &mut Assembler, register: Reg, to: Address) {
    access(asm, if is_float(register) { Opcode::FST_D } else { Opcode::ST_D }, register, to);
}

pub(super) fn is_float(register: Reg) -> bool {
    register.class() == isa::RegClass::Fpr
}

/// `opcode register, base, offset`, for any offset.
pub(super) fn access(
    asm: &mut Assembler,
    opcode: Opcode,
    register: Reg,
    Address(base, offset): Address,
) {
    let register = named_for(&opcode.fields()[0], register);
    match addressing::reaching(opcode, offset) {
        Some(opcode) => asm.emit(opcode, &[register.into(), base.into(), offset.into()]),
        None => {
            asm.li(FAR_SCRATCH, offset);
            asm.emit(
                addressing::indexed(opcode),
                &[register.into(), base.into(), FAR_SCRATCH.into()],
            );
        }
    }
}
