//! The registers that there are.

use regalloc2::{RegClass, VReg};

use crate::codegen::abi;
use crate::codegen::allocate::assignment::{FIRST_FLOAT, Location, set_of};
use crate::codegen::mir::{FrameNeeds, InstKind, Mir};
use crate::isa::{Fpr, Gpr};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    General,
    Float,
}

impl Class {
    pub(super) fn of(value: VReg) -> Self {
        if value.class() == RegClass::Int { Self::General } else { Self::Float }
    }

    pub(super) fn of_register(register: Location) -> Self {
        if register.0 < FIRST_FLOAT { Self::General } else { Self::Float }
    }

    pub(super) fn registers(self) -> u64 {
        match self {
            Self::General => u32::MAX.into(),
            Self::Float => u64::MAX << FIRST_FLOAT,
        }
    }
}

/// A register of each class that holds no value, but only serves a move between two spills, or a cycle of moves.
#[derive(Clone, Copy, Default)]
pub(super) struct Scratch(u64);

impl Scratch {
    /// Temporaries that are not among those `named` by operands.
    pub(super) fn avoiding(named: u64) -> Option<Self> {
        const TEMPORARIES: [u64; 2] =
            [0xff << Gpr::T0.number(), 0xffff << (FIRST_FLOAT + Fpr::FT0.number() as u32)];
        let [general, float] = TEMPORARIES.map(|set| (set & !named).checked_ilog2());
        Some(Self(1 << general? | 1 << float?))
    }

    pub(super) fn of(self, class: Class) -> Location {
        Location((self.0 & class.registers()).trailing_zeros())
    }
}

/// `$a0` to `$a7`, and `$fa0` to `$fa7`.
pub(super) const ARGUMENTS: u64 = 0xff << Gpr::A0.number() | 0xff << FIRST_FLOAT;

/// The calling convention's sets of registers.
pub(super) struct Convention {
    caller_saved: u64,
    /// Those that cost the function a save and a restore.
    pub(super) callee_saved: u64,
}

impl Default for Convention {
    fn default() -> Self {
        Self { caller_saved: set_of(abi::CALLER_SAVED), callee_saved: set_of(abi::CALLEE_SAVED) }
    }
}

impl Convention {
    pub(super) fn allocatable(&self, needs: &FrameNeeds, scratch: Scratch) -> u64 {
        let withheld = if needs.withholds_fp() { 1 << Gpr::FP.number() } else { 0 };
        (self.caller_saved | self.callee_saved) & !scratch.0 & !withheld
    }

    /// Those that keep their values across a call. A callee keeps only a part of a vector.
    pub(super) fn kept(&self, mir: &Mir) -> u64 {
        if mir.vector_bytes == 0 {
            self.callee_saved
        } else {
            self.callee_saved & Class::General.registers()
        }
    }

    /// What an instruction overwrites, besides its outputs.
    pub(super) fn clobbers(&self, mir: &Mir, kind: &InstKind) -> u64 {
        match *kind {
            InstKind::Call(..) | InstKind::CallTwice(..) | InstKind::Invoke(..) => !self.kept(mir),
            _ => set_of(mir.clobbers(kind)),
        }
    }
}
