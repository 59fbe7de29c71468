//! What becomes of the flag that `sc` leaves in its register.

use super::code::{Code, Flow, PlacedInst};
use super::registers::Set;
use super::walk::{Path, walk};
use crate::elf::read::Place;
use crate::isa::{Gpr, Inst};
use crate::semantics::partial;

/// What an `sc` did. Its number is the flag.
#[derive(Clone, Copy)]
pub(super) enum Outcome {
    Failed,
    Stored,
}

/// What a path has made of the flag.
#[derive(Clone, PartialEq)]
pub(super) struct Flag {
    /// The registers that may depend on it.
    holders: Set,
    /// The value of each register after either outcome, if that is known and small.
    known: [Option<[i16; 2]>; 32],
}

impl Flag {
    pub(super) fn of(sc: PlacedInst) -> Self {
        let mut flag = Self { holders: Set::of(sc.inst.rd()), known: [None; 32] };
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

    pub(super) fn execute(&mut self, code: &Code<'_>, site: PlacedInst, flow: Flow) {
        let read = Set::read_by(site.inst);
        let reads_flag = self.holders.meets(read);
        let written = Set::written_by(site.inst, flow);
        // To follow a counter would give each turn of its loop a new state.
        let is_followed = (reads_flag || read.is_empty()) && code.relocation(site.place).is_none();
        let result = if is_followed { self.results(site.inst) } else { None };
        let may_differ = result.is_none_or(|[failed, stored]| failed != stored);
        self.holders = self.holders.updated(written, reads_flag && may_differ);
        written.numbers().for_each(|number| self.known[number] = result);
        // Constants are kept for the test that follows, but must not keep paths apart for ever.
        if self.is_gone() && flow != Flow::Next {
            self.known = [None; 32];
        }
    }

    fn register(&self, register: Gpr, outcome: Outcome) -> Option<u64> {
        let values = self.known[usize::from(register.number())]?;
        Some(i64::from(values[outcome as usize]).cast_unsigned())
    }

    /// The result of an instruction after either outcome, if both are known and small.
    fn results(&self, inst: Inst) -> Option<[i16; 2]> {
        let small = |outcome| {
            let result = partial::result(inst, |register| self.register(register, outcome))?;
            i16::try_from(result.cast_signed()).ok()
        };
        Some([small(Outcome::Failed)?, small(Outcome::Stored)?])
    }

    /// Whether a branch is taken after an outcome, if that is known.
    pub(super) fn takes(&self, branch: Inst, outcome: Outcome) -> Option<bool> {
        let is_taken = partial::is_taken(branch, |register| self.register(register, outcome))?;
        Some(is_taken == 1)
    }

    /// The way that a branch goes whatever the outcome, if there is one.
    fn always_takes(&self, branch: Inst) -> Option<bool> {
        let is_taken = self.takes(branch, Outcome::Failed)?;
        (self.takes(branch, Outcome::Stored)? == is_taken).then_some(is_taken)
    }

    /// Whether an instruction lets the flag make a difference, other than to a general register.
    fn is_used_by(&self, site: PlacedInst, flow: Flow) -> bool {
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

    fn step(&mut self, code: &Code<'_>, site: PlacedInst, flow: Flow) -> Path<Self> {
        if let Flow::Branch(_) = flow
            && let Some(is_taken) = self.always_takes(site.inst)
        {
            return Path::decided(is_taken, self.clone());
        }
        self.execute(code, site, flow);
        Path::Continues
    }
}

/// Whether it is certain that no path tests, stores, returns or passes on the flag, or anything
/// computed from it. A test that cannot tell 0 from 1 is none.
pub(super) fn is_ignored(code: &Code<'_>, sc: PlacedInst, returns_on_stack: bool) -> bool {
    let mut is_used = false;
    let is_complete = walk(code, sc, Flag::of(sc), |site, flow, flag| {
        is_used |= flag.is_used_by(site, flow) && !(returns_on_stack && flow == Flow::Return);
        let path = flag.step(code, site, flow);
        if is_used || flag.is_gone() { Path::Ends } else { path }
    });
    Set::of(sc.inst.rd()).is_empty() || is_complete && !is_used
}

/// Whether every path from an `sc` goes back to its `ll`, which then shows whether it stored.
pub(super) fn always_returns_to(code: &Code<'_>, sc: PlacedInst, ll: Place) -> bool {
    let mut leaves = false;
    let is_complete = walk(code, sc, Flag::of(sc), |site, flow, flag| {
        leaves |= !Set::handed_on(flow).is_empty() && !matches!(flow, Flow::Call(_));
        if leaves || site.place == ll { Path::Ends } else { flag.step(code, site, flow) }
    });
    is_complete && !leaves
}
