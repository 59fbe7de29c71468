//! The LP64D calling convention.

use alloc::vec::Vec;

use regalloc2::{MachineEnv, PReg, PRegSet, RegClass};

use crate::ir::Type;
use crate::isa::{self, Fpr, Gpr, Reg};

pub(super) const fn gpr(register: Gpr) -> PReg {
    PReg::new(register.number() as usize, RegClass::Int)
}

const fn fpr(register: Fpr) -> PReg {
    PReg::new(register.number() as usize, RegClass::Float)
}

const fn with_range(mut set: PRegSet, first: PReg, last: PReg) -> PRegSet {
    let mut index = first.index();
    while index <= last.index() {
        set = set.with(PReg::from_index(index));
        index += 1;
    }
    set
}

pub(super) const CALLER_SAVED_GPRS: PRegSet =
    with_range(PRegSet::empty(), gpr(Gpr::A0), gpr(Gpr::T8));
const CALLER_SAVED_FPRS: PRegSet = with_range(PRegSet::empty(), fpr(Fpr::FA0), fpr(Fpr::FT15));
const CALLEE_SAVED_GPRS: PRegSet = with_range(PRegSet::empty(), gpr(Gpr::S0), gpr(Gpr::S8));
const FRAME_POINTER: PReg = gpr(Gpr::FP);
const CALLEE_SAVED_FPRS: PRegSet = with_range(PRegSet::empty(), fpr(Fpr::FS0), fpr(Fpr::FS7));

pub(super) const CALLER_SAVED: PRegSet =
    with_range(CALLER_SAVED_GPRS, fpr(Fpr::FA0), fpr(Fpr::FT15));
/// A callee preserves only 64 bits of `$fs0` to `$fs7`, so no register keeps a vector across a call.
pub(super) const CALLER_SAVED_WITH_VECTORS: PRegSet =
    with_range(CALLER_SAVED, fpr(Fpr::FS0), fpr(Fpr::FS7));
pub(super) const CALLEE_SAVED_BUT_FRAME_POINTER: PRegSet =
    with_range(CALLEE_SAVED_GPRS, fpr(Fpr::FS0), fpr(Fpr::FS7));
pub(super) const CALLEE_SAVED: PRegSet = CALLEE_SAVED_BUT_FRAME_POINTER.with(FRAME_POINTER);

/// The allocator's name for a register that assembly names, if it is sure to have that register. Floats
/// and vectors are one class, since `$f0` is a part of `$vr0`, and that of `$xr0`.
pub(super) fn allocated(register: Reg) -> Option<PReg> {
    match register.class() {
        isa::RegClass::Gpr => Some(gpr(Gpr(register.number())))
            .filter(|&it| CALLER_SAVED_GPRS.contains(it) || CALLEE_SAVED_GPRS.contains(it)),
        isa::RegClass::Fpr | isa::RegClass::Vr | isa::RegClass::Xr => {
            Some(fpr(Fpr(register.number())))
        }
        _ => None,
    }
}

pub(super) fn class_of(ty: Type) -> RegClass {
    if ty.is_float() || ty.is_vector() { RegClass::Float } else { RegClass::Int }
}

/// `$ra` belongs to the frame, and the psABI reserves `$tp` and `$r21`.
pub(super) fn allocatable(has_frame_pointer: bool) -> MachineEnv {
    let saved =
        if has_frame_pointer { CALLEE_SAVED_GPRS } else { CALLEE_SAVED_GPRS.with(FRAME_POINTER) };
    MachineEnv {
        preferred_regs_by_class: [CALLER_SAVED_GPRS, CALLER_SAVED_FPRS, PRegSet::empty()],
        non_preferred_regs_by_class: [saved, CALLEE_SAVED_FPRS, PRegSet::empty()],
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    }
}

/// Rounds up to the 16 bytes that the psABI aligns `$sp` to.
pub(super) fn aligned(size: i64) -> i64 {
    (size + 15) & -16
}

/// Where a vector, or 64 bits of another argument or result, travel. A float may be in a general register.
#[derive(Clone, Copy, Debug)]
pub(super) enum Home {
    Reg(PReg),
    /// At this offset from the stack pointer at the call.
    Stack(i64),
}

/// Hands out homes, from left to right. Results go where the first arguments would.
pub(super) struct Homes {
    gprs: usize,
    fprs: usize,
    pub(super) stack_size: i64,
}

const ARGUMENT_REGISTERS: usize = 8;

impl Homes {
    pub(super) fn new() -> Self {
        Self { gprs: 0, fprs: 0, stack_size: 0 }
    }

    /// The homes of the low and, if it has one, the high half of the next argument.
    pub(super) fn next(&mut self, ty: Type, is_variadic: bool) -> (Home, Option<Home>) {
        if (ty.is_vector() || ty.is_float() && !is_variadic) && self.fprs < ARGUMENT_REGISTERS {
            self.fprs += 1;
            return (Home::Reg(PReg::new(self.fprs - 1, RegClass::Float)), None);
        }
        if ty.is_vector() {
            let offset = (self.stack_size as u64).next_multiple_of(ty.bytes().into()) as i64;
            self.stack_size = offset + i64::from(ty.bytes());
            return (Home::Stack(offset), None);
        }
        if ty.bits() <= 64 {
            return (self.next_word(), None);
        }
        // A variadic pair starts at an even register, and one that is all on the stack at a multiple of 16.
        if is_variadic {
            self.gprs = self.gprs.next_multiple_of(2);
        }
        if self.gprs == ARGUMENT_REGISTERS {
            self.stack_size = aligned(self.stack_size);
        }
        (self.next_word(), Some(self.next_word()))
    }

    pub(super) fn free_gprs(&self) -> u8 {
        (ARGUMENT_REGISTERS - self.gprs) as u8
    }

    fn next_word(&mut self) -> Home {
        if self.gprs < ARGUMENT_REGISTERS {
            self.gprs += 1;
            return Home::Reg(PReg::new(gpr(Gpr::A0).hw_enc() + self.gprs - 1, RegClass::Int));
        }
        self.stack_size += 8;
        Home::Stack(self.stack_size - 8)
    }
}
