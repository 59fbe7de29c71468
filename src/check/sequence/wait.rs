//! Skips through loops that only wait, so that a back-off of any length costs a few iterations.
//!
//! Two iterations are watched. If they take one path, and all that differs between them goes through sums
//! and comparisons alone, then every value changes by the same amount in each further iteration. That holds
//! until a comparison comes out differently or a 32-bit value wraps around, and the state just before that
//! can be computed. So skipping changes no outcome.

use alloc::vec::Vec;

use super::stack::Doublewords;
use crate::isa::{Inst, MemoryKind, Opcode, RegClass};
use crate::sim::Core;

/// The instructions that one iteration may take.
const MAX_ITERATION: usize = 128;
/// The backward jumps before a loop is first watched. It doubles with each loop that cannot be skipped.
const FIRST_PATIENCE: u32 = 4;
/// The stack is copied for each watch, so it may have only so many doublewords.
const MAX_FRAME: usize = 512;

/// All that a loop can change, apart from the time.
#[derive(Clone, PartialEq)]
pub(super) struct State {
    pub(super) core: Core,
    pub(super) stack: Doublewords,
    pub(super) block: u128,
}

/// Iterations that need not be run.
pub(super) struct Skip {
    /// `u64::MAX` if the loop never ends.
    pub(super) iterations: u64,
    /// The instructions in each.
    pub(super) length: u64,
    pub(super) after: State,
}

/// An instruction, with the general registers before it.
struct Step {
    pc: u64,
    inst: Inst,
    gpr: [u64; 32],
}

#[derive(Default)]
pub(super) struct Watch {
    jumps: u32,
    failures: u32,
    /// At the start of each watched iteration. Empty while no loop is watched.
    states: Vec<State>,
    steps: Vec<Step>,
}

impl Watch {
    /// Forgets all that it has seen, as it must when something from outside changes the state.
    pub(super) fn reset(&mut self) {
        self.stop();
        self.failures = 0;
    }

    fn stop(&mut self) {
        self.jumps = 0;
        self.states.clear();
        self.steps.clear();
    }

    fn give_up(&mut self) {
        self.stop();
        self.failures = (self.failures + 1).min(20);
    }

    /// Comes before each instruction is executed.
    #[inline]
    pub(super) fn before(&mut self, inst: Inst, core: &Core) {
        if self.states.is_empty() {
            return;
        }
        self.steps.push(Step { pc: core.pc, inst, gpr: core.gpr });
        if self.steps.len() > 2 * MAX_ITERATION {
            self.give_up();
        }
    }

    /// Follows each jump backwards.
    pub(super) fn jumped_back(
        &mut self,
        core: &Core,
        stack: &Doublewords,
        block: u128,
    ) -> Option<Skip> {
        self.jumps += 1;
        let is_head = match self.states.first() {
            Some(first) => first.core.pc == core.pc,
            None => self.jumps >= FIRST_PATIENCE << self.failures,
        };
        if !is_head || stack.len() > MAX_FRAME {
            return None;
        }
        self.states.push(State { core: core.clone(), stack: stack.clone(), block });
        let skip = skip(self.states.as_slice().try_into().ok()?, &self.steps);
        if skip.is_some() {
            self.reset();
        } else {
            self.give_up();
        }
        skip
    }
}

fn skip(states: &[State; 3], steps: &[Step]) -> Option<Skip> {
    let [first, second, third] = states;
    let (earlier, later) = steps.split_at(steps.len() / 2);
    let is_one_path = earlier.iter().map(|step| step.pc).eq(later.iter().map(|step| step.pc));
    if !is_one_path || !first.stack.keys().eq(second.stack.keys()) {
        return None;
    }
    if extrapolated(first, second, 2) != *third {
        return None;
    }
    let pairs = earlier.iter().zip(later).enumerate().map(|(index, (a, b))| {
        let after = |steps: &'_ [Step], end: &State| {
            let gpr = steps.get(index + 1).map_or(&end.core.gpr, |next| &next.gpr);
            a.inst
                .written()
                .find(|register| register.class() == RegClass::Gpr)
                .map_or(0, |register| gpr[usize::from(register.number())])
        };
        Pair { a, b, result: Line::through(after(earlier, second), after(later, third)) }
    });
    let stores_vary = pairs.clone().any(|pair| pair.stores_varying());
    let mut alike = u64::MAX;
    for pair in pairs {
        alike = alike.min(pair.iterations_alike(stores_vary)?);
    }
    if alike == u64::MAX {
        return Some(Skip {
            iterations: alike,
            length: earlier.len() as u64,
            after: third.clone(),
        });
    }
    // The two that were watched are among those that are alike.
    let iterations = alike.checked_sub(2).filter(|&iterations| iterations > 0)?;
    Some(Skip {
        iterations,
        length: earlier.len() as u64,
        after: extrapolated(first, second, alike),
    })
}

/// The state after so many iterations from `first`, if each changes the general registers and the stack as
/// the one that led to `second` did, and changes nothing else.
fn extrapolated(first: &State, second: &State, iterations: u64) -> State {
    let mut state = first.clone();
    let values = state.core.gpr.iter_mut().chain(state.stack.values_mut());
    for (value, &next) in values.zip(second.core.gpr.iter().chain(second.stack.values())) {
        *value = value.wrapping_add(next.wrapping_sub(*value).wrapping_mul(iterations));
    }
    state
}

/// A value that changes by the same amount in each iteration.
#[derive(Clone, Copy)]
struct Line {
    first: i128,
    slope: i128,
}

impl Line {
    fn through(first: u64, second: u64) -> Self {
        Self { first: (first as i64).into(), slope: (second.wrapping_sub(first) as i64).into() }
    }

    /// For how many iterations it stays between two neighbouring multiples of 2^`bits`.
    fn stays_within(self, bits: u32) -> u64 {
        let offset = self.first.rem_euclid(1 << bits);
        self.lasts(if self.slope < 0 { offset } else { (1 << bits) - 1 - offset })
    }

    /// For how many iterations it compares with `other` as it does at first, signed and unsigned.
    fn compares_alike(self, other: Self) -> u64 {
        let gap = Self { first: self.first - other.first, slope: self.slope - other.slope };
        let keeps_order = match gap.first.signum() * gap.slope.signum() {
            1 => u64::MAX,
            _ => gap.lasts((gap.first.abs() - 1).max(0)),
        };
        keeps_order.min(self.stays_within(63)).min(other.stays_within(63))
    }

    /// For how many iterations it has moved by no more than `room`.
    fn lasts(self, room: i128) -> u64 {
        let further = room.checked_div(self.slope.abs());
        further.map_or(u64::MAX, |further| u64::try_from(further + 1).unwrap_or(u64::MAX))
    }
}

/// One instruction of the loop, in the two watched iterations.
struct Pair<'a> {
    a: &'a Step,
    b: &'a Step,
    /// What it writes to a general register.
    result: Line,
}

impl Pair<'_> {
    /// The register or the immediate that is the operand with this index.
    fn operand(&self, index: usize) -> Line {
        let value = self.a.inst.value(index);
        match self.a.inst.opcode().fields()[index].class() {
            Some(RegClass::Gpr) => {
                Line::through(self.a.gpr[value as usize], self.b.gpr[value as usize])
            }
            _ => Line { first: value.into(), slope: 0 },
        }
    }

    fn inputs(&self) -> impl Iterator<Item = Line> {
        let fields = self.a.inst.opcode().fields().iter().enumerate();
        fields.filter(|(_, field)| field.is_read()).map(|(index, _)| self.operand(index))
    }

    fn stores_varying(&self) -> bool {
        let kind = self.a.inst.opcode().memory().map(|effect| effect.kind());
        kind == Some(MemoryKind::Store) && self.operand(0).slope != 0
    }

    /// For how many iterations the instruction is sure to go on as in the watched ones, from the first of
    /// those. `None` if its result may not be a [`Line`]. With `stores_vary`, the loop counts in memory.
    fn iterations_alike(&self, stores_vary: bool) -> Option<u64> {
        let opcode = self.a.inst.opcode();
        let is_zero = |index| matches!(self.operand(index), Line { first: 0, slope: 0 });
        let without_wrap =
            || self.inputs().chain([self.result]).map(|line| line.stays_within(31)).min();
        match opcode {
            Opcode::RDTIME_D => Some(u64::MAX),
            Opcode::RDTIMEL_W => without_wrap(),
            Opcode::RDTIMEH_W => None,
            Opcode::LD_W
            | Opcode::LD_WU
            | Opcode::LD_D
            | Opcode::LDPTR_W
            | Opcode::LDPTR_D
            | Opcode::ST_W
            | Opcode::ST_D
            | Opcode::STPTR_W
            | Opcode::STPTR_D
                if self.operand(1).slope == 0 =>
            {
                without_wrap()
            }
            _ if stores_vary && opcode.memory().is_some_and(|effect| effect.bytes() > 0) => None,
            _ if self.inputs().chain([self.result]).all(|line| line.slope == 0) => Some(u64::MAX),
            Opcode::ADD_D | Opcode::SUB_D | Opcode::ADDI_D => Some(u64::MAX),
            Opcode::OR | Opcode::ORI if is_zero(1) || is_zero(2) => Some(u64::MAX),
            Opcode::ADD_W | Opcode::SUB_W | Opcode::ADDI_W => without_wrap(),
            Opcode::SLLI_W if is_zero(2) => without_wrap(),
            Opcode::BSTRPICK_D if self.a.inst.value(2) >= 31 && is_zero(3) => without_wrap(),
            Opcode::SLT | Opcode::SLTU | Opcode::SLTI | Opcode::SLTUI => {
                Some(self.operand(1).compares_alike(self.operand(2)))
            }
            Opcode::BEQ | Opcode::BNE | Opcode::BLT | Opcode::BGE | Opcode::BLTU | Opcode::BGEU => {
                Some(self.operand(0).compares_alike(self.operand(1)))
            }
            Opcode::BEQZ | Opcode::BNEZ => {
                Some(self.operand(0).compares_alike(Line::through(0, 0)))
            }
            _ => None,
        }
    }
}
