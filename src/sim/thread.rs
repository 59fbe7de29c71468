//! A thread's registers, as a caller sees them.

use super::execute::Core;
use crate::isa::{Fcc, Fpr, Gpr, Vr, Xr};

pub(super) const STACK_SIZE: usize = 8 << 20;

/// One thread of a [`Machine`](super::Machine), on a core of its own.
#[derive(Clone, Debug)]
pub struct Thread {
    pub(super) core: Core,
    /// It has ended when `pc` is this.
    pub(super) exit: u64,
    /// The address of the last instruction that it completed.
    pub(super) previous: Option<u64>,
    /// The lowest address of its stack.
    pub(super) stack: u64,
}

impl Thread {
    /// Makes it go on from `address`, even if it has ended.
    pub fn jump_to(&mut self, address: u64) -> &mut Self {
        self.core.pc = address;
        self.previous = None;
        self
    }

    /// Makes it end on reaching `address`, and sets `$ra` to that: for code that has no `ret`.
    pub fn end_at(&mut self, address: u64) -> &mut Self {
        self.exit = address;
        self.set_gpr(Gpr::RA, address)
    }

    pub(super) fn has_ended(&self) -> bool {
        self.core.pc == self.exit
    }

    /// Reads a general register.
    pub fn gpr(&self, register: Gpr) -> u64 {
        self.core.get(register)
    }

    /// Writes a general register. `$zero` stays zero.
    pub fn set_gpr(&mut self, register: Gpr, value: u64) -> &mut Self {
        self.core.set(register, value);
        self
    }

    /// Reads a floating-point register. A `float` is in the low half.
    pub fn fpr(&self, register: Fpr) -> u64 {
        self.core.vr[usize::from(register.number())] as u64
    }

    /// Writes a floating-point register.
    pub fn set_fpr(&mut self, register: Fpr, bits: u64) -> &mut Self {
        let vector = &mut self.core.vr[usize::from(register.number())];
        *vector = *vector & u128::MAX << 64 | u128::from(bits);
        self
    }

    /// Reads a vector register.
    pub fn vr(&self, register: Vr) -> u128 {
        self.core.vr[usize::from(register.number())]
    }

    /// Writes a vector register.
    pub fn set_vr(&mut self, register: Vr, bits: u128) -> &mut Self {
        self.core.vr[usize::from(register.number())] = bits;
        self
    }

    /// Reads a register of LASX: its low half, and then its high one.
    pub fn xr(&self, register: Xr) -> [u128; 2] {
        self.core.halves(Vr(register.number()))
    }

    /// Writes a register of LASX.
    pub fn set_xr(&mut self, register: Xr, halves: [u128; 2]) -> &mut Self {
        self.core.set_halves(Vr(register.number()), halves);
        self
    }

    /// Reads a condition flag.
    pub fn fcc(&self, flag: Fcc) -> bool {
        self.core.fcc[usize::from(flag.number())]
    }

    /// Writes a condition flag.
    pub fn set_fcc(&mut self, flag: Fcc, value: bool) -> &mut Self {
        self.core.fcc[usize::from(flag.number())] = value;
        self
    }

    /// Reads `$fcsr0`.
    pub fn fcsr(&self) -> u32 {
        self.core.fcsr(0)
    }

    /// Writes `$fcsr0`.
    pub fn set_fcsr(&mut self, value: u32) -> &mut Self {
        self.core.set_fcsr(0, value);
        self
    }
}
