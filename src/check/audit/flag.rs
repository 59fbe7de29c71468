//! What becomes of the flag that `sc` leaves in its register.

use super::code::{Code, Flow, Site};
use super::registers::Set;
use super::walk::{Path, walk};
use crate::elf::read::Place;
use crate::isa::{Inst, Opcode, RegClass};

/// What an `sc` did. Its number is the flag.
#[derive(Clone, Copy)]
pub(super) enum Outcome {
    Failed,
    Stored,
}

const OUTCOMES: [Outcome; 2] = [Outcome::Failed, Outcome::Stored];

/// What a path has made of the flag.
#[derive(Clone, PartialEq)]
pub(super) struct Flag {
    /// The registers that may depend on it.
    holders: Set,
    /// The value of each register after either outcome, if that is known and small.
    known: [Option<[i16; 2]>; 32],
}

impl Flag {
    pub(super) fn of(sc: Site) -> Self {
        let mut flag = Self { holders: Set::operand(sc.inst, 0), known: [None; 32] };
        flag.holders.numbers().for_each(|number| flag.known[number] = Some([0, 1]));
        flag
    }

    pub(super) fn is_gone(&self) -> bool {
        self.holders.is_empty()
    }

    /// Whether a register has a small number that comes from the flag, and so is no pointer.
    pub(super) fn fills(&self, register: Set) -> bool {
        (self.holders & register).numbers().any(|number| self.known[number].is_some())
    }

    pub(super) fn execute(&mut self, code: &Code<'_>, site: Site, flow: Flow) {
        let read = Set::read_by(site.inst);
        let reads_flag = self.holders.meets(read);
        let written = Set::written_by(site.inst, flow);
        // To follow a counter would give each turn of its loop a new state.
        let is_followed = (reads_flag || read.is_empty()) && code.relocation(site.place).is_none();
        let [failed, stored] = OUTCOMES.map(|it| i16::try_from(self.result(site.inst, it)?).ok());
        let result = failed.zip(stored).filter(|_| is_followed);
        let may_differ = result.is_none_or(|(failed, stored)| failed != stored);
        self.holders = self.holders.updated(written, reads_flag && may_differ);
        written.numbers().for_each(|number| self.known[number] = result.map(Into::into));
        // Constants are kept for the test that follows, but must not keep paths apart for ever.
        if self.is_gone() && flow != Flow::Next {
            self.known = [None; 32];
        }
    }

    fn operand(&self, inst: Inst, index: usize, outcome: Outcome) -> Option<i64> {
        match (inst.opcode().fields().get(index)?.class(), inst.value(index)) {
            (None, constant) | (Some(RegClass::Gpr), constant @ 0) => Some(constant),
            (Some(RegClass::Gpr), number) => {
                Some(self.known[number as usize]?[outcome as usize].into())
            }
            _ => None,
        }
    }

    /// The operands are small, so the 32-bit forms give what the 64-bit ones do.
    fn result(&self, inst: Inst, outcome: Outcome) -> Option<i64> {
        let a = self.operand(inst, 1, outcome)?;
        let b = self.operand(inst, 2, outcome)?;
        Some(match inst.opcode() {
            Opcode::ADD_W | Opcode::ADD_D | Opcode::ADDI_W | Opcode::ADDI_D => a + b,
            Opcode::SUB_W | Opcode::SUB_D => a - b,
            Opcode::AND | Opcode::ANDI => a & b,
            Opcode::OR | Opcode::ORI => a | b,
            Opcode::XOR | Opcode::XORI => a ^ b,
            Opcode::SLT | Opcode::SLTI => (a < b).into(),
            Opcode::SLTU | Opcode::SLTUI => (a.cast_unsigned() < b.cast_unsigned()).into(),
            Opcode::SLLI_W | Opcode::SLLI_D if b < 16 => a << b,
            Opcode::SRLI_W | Opcode::SRLI_D | Opcode::SRAI_W | Opcode::SRAI_D if a >= 0 => a >> b,
            _ => return None,
        })
    }

    /// Whether a branch is taken after an outcome, if that is known.
    pub(super) fn takes(&self, branch: Inst, outcome: Outcome) -> Option<bool> {
        let a = self.operand(branch, 0, outcome)?;
        let b = || self.operand(branch, 1, outcome);
        Some(match branch.opcode() {
            Opcode::BEQZ => a == 0,
            Opcode::BNEZ => a != 0,
            Opcode::BEQ => a == b()?,
            Opcode::BNE => a != b()?,
            Opcode::BLT => a < b()?,
            Opcode::BGE => a >= b()?,
            Opcode::BLTU => a.cast_unsigned() < b()?.cast_unsigned(),
            Opcode::BGEU => a.cast_unsigned() >= b()?.cast_unsigned(),
            _ => return None,
        })
    }

    /// The way that a branch goes whatever the outcome, if there is one.
    fn always_takes(&self, branch: Inst) -> Option<bool> {
        let [failed, stored] = OUTCOMES.map(|outcome| self.takes(branch, outcome));
        failed.filter(|_| failed == stored)
    }

    /// Whether an instruction lets the flag make a difference, other than to a general register.
    fn is_used_by(&self, site: Site, flow: Flow) -> bool {
        let is_idle = match flow {
            Flow::Next => !Set::written_by(site.inst, flow).is_empty() && !site.has_effects(),
            Flow::Branch(Some(target)) => {
                self.always_takes(site.inst).is_some() || target == site.place.next()
            }
            _ => false,
        };
        self.holders.meets(Set::read_by(site.inst)) && !is_idle
            || self.holders.meets(Set::handed_on(flow))
    }

    fn step(&mut self, code: &Code<'_>, site: Site, flow: Flow) -> Path<Self> {
        if let (Flow::Branch(_), Some(is_taken)) = (flow, self.always_takes(site.inst)) {
            return Path::decided(is_taken, self.clone());
        }
        self.execute(code, site, flow);
        Path::Continues
    }
}

/// Whether it is certain that no path tests, stores, returns or passes on the flag, or anything
/// computed from it. A test that cannot tell 0 from 1 is none.
pub(super) fn is_ignored(code: &Code<'_>, sc: Site, returns_on_stack: bool) -> bool {
    let mut is_used = false;
    let is_complete = walk(code, sc, Flag::of(sc), |site, flow, flag| {
        is_used |= flag.is_used_by(site, flow) && !(returns_on_stack && flow == Flow::Return);
        let path = flag.step(code, site, flow);
        if is_used || flag.is_gone() { Path::Ends } else { path }
    });
    Set::operand(sc.inst, 0).is_empty() || is_complete && !is_used
}

/// Whether every path from an `sc` goes back to its `ll`, which then shows whether it stored.
pub(super) fn always_returns_to(code: &Code<'_>, sc: Site, ll: Place) -> bool {
    let mut leaves = false;
    let is_complete = walk(code, sc, Flag::of(sc), |site, flow, flag| {
        leaves |= !Set::handed_on(flow).is_empty() && !matches!(flow, Flow::Call(_));
        if leaves || site.place == ll { Path::Ends } else { flag.step(code, site, flow) }
    });
    is_complete && !leaves
}
