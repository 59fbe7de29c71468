//! One core: its registers, and what each instruction does to them.
//!
//! Where the manual leaves a result open, as it does for a division by zero, the result is QEMU's.
//! A `float` has ones above it in its register.

mod access;
mod float;
mod ieee;
mod integer;
mod vector;

use super::Fault;
use crate::isa::alias::UD;
use crate::isa::{Cpu, Gpr, Inst, Opcode, Rule};

/// Memory, as one core sees it. Values are little-endian and zero-extended.
pub(crate) trait Bus {
    fn load(&mut self, address: u64, bytes: usize) -> Result<u128, Fault>;

    fn store(&mut self, address: u64, bytes: usize, value: u128) -> Result<(), Fault>;

    /// Comes before every `sc` and AM*, which fault on read-only memory even if they store nothing.
    fn check_writable(&mut self, address: u64, bytes: usize) -> Result<(), Fault>;

    /// Follows the load of an `ll`.
    fn reserve(&mut self, address: u64);

    /// Whether the reservation still holds. It does not afterwards.
    fn take_reservation(&mut self) -> bool;
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Core {
    pub(crate) gpr: [u64; 32],
    /// `$fN` is the low half of `$vrN`.
    pub(crate) vr: [u128; 32],
    pub(crate) fcc: [bool; 8],
    pub(crate) fcsr: u32,
    pub(crate) pc: u64,
    pub(crate) cpu: Cpu,
    /// The address and the width of the last `ll`, until an `sc` follows it.
    linked: Option<(u64, usize)>,
}

impl Core {
    pub(crate) fn new(cpu: Cpu) -> Self {
        Self { gpr: [0; 32], vr: [0; 32], fcc: [false; 8], fcsr: 0, pc: 0, cpu, linked: None }
    }

    /// Executes `inst` as the instruction at `pc`, and advances `pc`. A fault changes nothing.
    #[inline]
    pub(crate) fn execute(&mut self, inst: Inst, bus: &mut impl Bus) -> Result<(), Fault> {
        self.admit(inst)?;
        if let Some(effect) = inst.opcode().memory() {
            self.access(inst, effect, bus)?;
        } else if let Some(value) = self.integer(inst) {
            self.set_gpr(rd(inst), value);
        } else if let Some(target) = self.branch(inst) {
            self.pc = target;
            return Ok(());
        } else {
            self.uncommon(inst)?;
        }
        self.pc = self.pc.wrapping_add(4);
        Ok(())
    }

    #[inline]
    fn admit(&self, inst: Inst) -> Result<(), Fault> {
        let opcode = inst.opcode();
        if opcode.require(self.cpu).is_err()
            && let Some(feature) = opcode.features().find(|&feature| !self.cpu.has(feature))
        {
            return Err(Fault::MissingFeature(feature));
        }
        match opcode.rule() {
            Some(Rule::DistinctResult) if UD.matches(inst) => Err(Fault::Trap),
            Some(_) => inst.validate().map_err(|_| Fault::RegisterOverlap),
            None => Ok(()),
        }
    }

    /// If `inst` is a branch, links as it asks and returns the next `pc`.
    #[inline]
    fn branch(&mut self, inst: Inst) -> Option<u64> {
        let j = self.gpr[rj(inst)];
        let d = self.gpr[rd(inst)];
        let next = self.pc.wrapping_add(4);
        let is_taken = match inst.opcode() {
            Opcode::BEQ => j == d,
            Opcode::BNE => j != d,
            Opcode::BLT => (j as i64) < d as i64,
            Opcode::BGE => j as i64 >= d as i64,
            Opcode::BLTU => j < d,
            Opcode::BGEU => j >= d,
            Opcode::BEQZ => j == 0,
            Opcode::BNEZ => j != 0,
            Opcode::BCEQZ => !self.fcc[inst.value(0) as usize],
            Opcode::BCNEZ => self.fcc[inst.value(0) as usize],
            Opcode::B => true,
            Opcode::BL => {
                self.set_gpr(Gpr::RA.number().into(), next);
                true
            }
            Opcode::JIRL => {
                self.set_gpr(rd(inst), next);
                return Some(j.wrapping_add(immediate(inst)));
            }
            _ => return None,
        };
        Some(if is_taken { self.pc.wrapping_add(immediate(inst)) } else { next })
    }

    fn uncommon(&mut self, inst: Inst) -> Result<(), Fault> {
        let j = self.gpr[rj(inst)];
        let k = self.gpr[rk(inst)];
        match inst.opcode() {
            Opcode::BREAK => Err(Fault::Trap),
            Opcode::ASRTLE_D => trap_unless(j as i64 <= k as i64),
            Opcode::ASRTGT_D => trap_unless(j as i64 > k as i64),
            opcode if opcode.mnemonic().starts_with('v') => self.vector(inst),
            _ => self.float(inst),
        }
    }

    #[inline]
    pub(crate) fn set_gpr(&mut self, number: usize, value: u64) {
        self.gpr[number] = value;
        self.gpr[0] = 0;
    }

    #[inline]
    pub(crate) fn get(&self, register: Gpr) -> u64 {
        self.gpr[usize::from(register.number())]
    }

    /// Leaves the rest of the vector register as it is.
    pub(super) fn set_fpr(&mut self, number: usize, value: u64) {
        self.vr[number] = self.vr[number] >> 64 << 64 | u128::from(value);
    }
}

fn trap_unless(holds: bool) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault::Trap) }
}

/// Registers of every large class sit where those of `add.d` do, which the compiler can fold.
#[inline(always)]
fn register(inst: Inst, index: usize) -> usize {
    Opcode::ADD_D.fields()[index].value(inst.word()) as usize % 32
}

#[inline(always)]
fn rd(inst: Inst) -> usize {
    register(inst, 0)
}

#[inline(always)]
fn rj(inst: Inst) -> usize {
    register(inst, 1)
}

#[inline(always)]
fn rk(inst: Inst) -> usize {
    register(inst, 2)
}

/// The last operand.
#[inline]
fn immediate(inst: Inst) -> u64 {
    inst.value(inst.opcode().fields().len() - 1) as u64
}

/// The low `bits` of `value`, sign-extended.
#[inline]
fn signed(value: u64, bits: u32) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}

/// The low `bits` of `value`, zero-extended.
#[inline]
fn unsigned(value: u64, bits: u32) -> u64 {
    value & u64::MAX >> (64 - bits)
}
