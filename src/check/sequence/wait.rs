//! Skips through loops that only wait, so that a back-off of any length costs a few iterations.
//!
//! Two iterations are watched. If they take one path, and all that differs between them goes through sums
//! and comparisons alone, then every value changes by the same amount in each further iteration. That holds
//! until a comparison comes out differently or a 32-bit value wraps around, and the state just before that
//! can be computed. So skipping changes no outcome.

use alloc::vec::Vec;

use super::line::{Line, Trend};
use super::stack::Doublewords;
use crate::isa::{Addressing, Gpr, Inst, MemoryKind, Operation, RegClass, Transfer};
use crate::semantics::partial;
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
    /// The instructions in each iteration.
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
    /// The state at the start of each watched iteration. Empty while no loop is watched.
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

/// One instruction of the loop, in the two watched iterations.
struct Pair<'a> {
    a: &'a Step,
    b: &'a Step,
    /// What it writes to a general register.
    result: Line,
}

impl Pair<'_> {
    fn register(&self, register: Gpr) -> Line {
        let number = usize::from(register.number());
        Line::through(self.a.gpr[number], self.b.gpr[number])
    }

    /// The general registers that the instruction reads, and then its result.
    fn lines(&self) -> impl Iterator<Item = Line> {
        let inst = self.a.inst;
        let fields = inst.opcode().fields().iter();
        let read = fields.filter(|field| field.is_read() && field.class() == Some(RegClass::Gpr));
        read.map(move |field| self.register(Gpr(field.value(inst.word()) as u8)))
            .chain([self.result])
    }

    /// Whether the instruction's first operand, the data of an access, is a general register.
    fn moves_gpr(&self) -> bool {
        self.a
            .inst
            .opcode()
            .fields()
            .first()
            .is_some_and(|field| field.class() == Some(RegClass::Gpr))
    }

    fn stores_varying(&self) -> bool {
        let kind = self.a.inst.opcode().memory().map(|effect| effect.kind());
        kind == Some(MemoryKind::Store)
            && self.moves_gpr()
            && !self.register(self.a.inst.rd()).is_flat()
    }

    /// Whether it loads or stores a whole `int` or `long` at one address, as for a counter in memory.
    fn moves_counter(&self) -> bool {
        let inst = self.a.inst;
        let opcode = inst.opcode();
        opcode.operation() == Some(Operation::Access)
            && opcode.memory().is_some_and(|effect| effect.kind().is_plain() && effect.bytes() >= 4)
            && opcode.addressing() == Some(Addressing::Offset)
            && self.moves_gpr()
            && self.register(inst.rj()).is_flat()
    }

    /// For how many iterations the instruction is sure to go on as in the watched ones, from the first of
    /// those. `None` if its result may not be a [`Line`]. With `stores_vary`, the loop counts in memory.
    fn iterations_alike(&self, stores_vary: bool) -> Option<u64> {
        let inst = self.a.inst;
        let opcode = inst.opcode();
        let without_wrap = || self.lines().map(|line| line.stays_within(31)).min();
        let trend = |register| Trend::for_ever(self.register(register));
        match opcode.operation() {
            // The clock is a line too, though its upper half alone is not.
            Some(Operation::Rdtime) if opcode.result_type().bits() == 64 => Some(u64::MAX),
            Some(Operation::Rdtime) => without_wrap(),
            Some(Operation::Rdtimeh) => None,
            _ if self.moves_counter() => without_wrap(),
            // Any other access may see a part of a counter in memory.
            _ if stores_vary && opcode.addressing().is_some() => None,
            _ if self.lines().all(Line::is_flat) => Some(u64::MAX),
            _ if opcode.transfer() == Some(Transfer::Branch) => {
                partial::is_taken(inst, trend).iterations()
            }
            _ => partial::result(inst, trend).iterations(),
        }
    }
}
