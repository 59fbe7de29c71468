//! One core: its registers, and how it executes an instruction.
//!
//! `semantics` defines the integer, branch and memory instructions, and `concrete` runs those on
//! numbers. Float and vector arithmetic is defined here.

mod concrete;
mod float;
mod ieee;
mod vector;

use super::fault::Fault;
use crate::isa::{Cpu, Gpr, Inst, RegClass, Vr};
use crate::semantics::{self, Counter, Next, Open};
use concrete::Concrete;

/// All that is outside a core, as that core sees it. Values are little-endian and zero-extended.
pub(crate) trait Bus {
    fn load(&mut self, address: u64, bytes: usize) -> Result<u128, Fault>;

    fn store(&mut self, address: u64, bytes: usize, value: u128) -> Result<(), Fault>;

    /// Comes before every `sc` and AM*, which fault on read-only memory even if they store nothing.
    fn check_writable(&mut self, address: u64, bytes: usize) -> Result<(), Fault>;

    /// Follows the load of an `ll`.
    fn reserve(&mut self, address: u64);

    /// Whether the reservation still holds. It does not afterwards.
    fn take_reservation(&mut self) -> bool;

    /// The stable counter. Without one, `rdtime*` is not simulated.
    fn read_counter(&mut self) -> Option<Counter<u64>> {
        None
    }

    /// Settles a result of which the manual leaves the bits of `_mask` open, which may be none.
    /// `usual` is QEMU's.
    #[inline(always)]
    fn choose(&mut self, _reason: Open, _mask: u64, usual: u64) -> u64 {
        usual
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Core {
    pub(crate) gpr: [u64; 32],
    /// `$fN` is the low half of `$vrN`.
    pub(crate) vr: [u128; 32],
    /// What `$xrN` has above `$vrN`.
    pub(crate) xr_high: [u128; 32],
    pub(crate) fcc: [bool; 8],
    pub(crate) fcsr: u32,
    pub(crate) pc: u64,
    pub(crate) cpu: Cpu,
    /// The address and the width of the last `ll`, until an `sc` follows it.
    linked: Option<(u64, usize)>,
}

impl Core {
    pub(crate) fn new(cpu: Cpu) -> Self {
        Self {
            gpr: [0; 32],
            vr: [0; 32],
            xr_high: [0; 32],
            fcc: [false; 8],
            fcsr: 0,
            pc: 0,
            cpu,
            linked: None,
        }
    }

    /// Executes `inst` as the instruction at `pc`, and advances `pc`. A fault changes nothing.
    #[inline]
    pub(crate) fn execute(&mut self, inst: Inst, bus: &mut impl Bus) -> Result<(), Fault> {
        self.pc = match semantics::execute(inst, &mut Concrete { core: self, bus })? {
            Next::Jump(target) | Next::Branch { is_taken: 1, target } => target,
            Next::Following | Next::Branch { .. } => self.pc.wrapping_add(4),
        };
        Ok(())
    }

    /// The address that `inst` would access now. Barriers and prefetches access none.
    #[inline]
    pub(crate) fn address_of(&self, inst: Inst) -> Option<u64> {
        semantics::address(inst, |register| self.get(register))
    }

    #[inline]
    pub(crate) fn get(&self, register: Gpr) -> u64 {
        self.gpr[usize::from(register.number())]
    }

    /// `$zero` stays zero.
    #[inline]
    pub(crate) fn set(&mut self, register: Gpr, value: u64) {
        self.gpr[usize::from(register.number())] = value;
        self.gpr[0] = 0;
    }

    #[inline]
    fn vector(&self, register: Vr) -> u128 {
        self.vr[usize::from(register.number())]
    }

    /// All of the register of LASX that has this number, the low half first.
    pub(super) fn halves(&self, register: Vr) -> [u128; 2] {
        let number = usize::from(register.number());
        [self.vr[number], self.xr_high[number]]
    }

    pub(super) fn set_halves(&mut self, register: Vr, [low, high]: [u128; 2]) {
        let number = usize::from(register.number());
        self.vr[number] = low;
        self.xr_high[number] = high;
    }
}

fn has_class(inst: Inst, class: RegClass) -> bool {
    inst.opcode().fields().iter().any(|field| field.class() == Some(class))
}

fn is_vector(inst: Inst) -> bool {
    has_class(inst, RegClass::Vr) || has_class(inst, RegClass::Xr)
}

/// The low and the high doubleword.
#[inline]
fn split(value: u128) -> [u64; 2] {
    [value as u64, (value >> 64) as u64]
}

#[inline]
fn join([low, high]: [u64; 2]) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}
