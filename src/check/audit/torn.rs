//! Finds 128-bit reads that no `sc.q` confirms.
//!
//! Compilers often test a failed compare-exchange again after its loop, and only one outcome of that
//! test is possible. So a path remembers which comparison failed, and what follows from that.

use super::code::{Code, Flow, PlacedInst};
use super::nullness::Nullness;
use super::registers::Set;
use super::reservation::Reservation;
use super::values::{Value, Values};
use super::walk::{Path, walk};
use crate::check::Severity;
use crate::isa::{Gpr, Inst, MemoryKind, Operation, RegClass};
use crate::semantics::partial;

/// Where both halves get out, by the gravest of the paths from an `ll.d`.
pub(super) fn find(code: &Code<'_>, reservation: &Reservation) -> Option<(Severity, PlacedInst)> {
    let mut worst: Option<(Severity, PlacedInst)> = None;
    walk(code, reservation.ll, State::new(reservation), |site, flow, state| {
        if site.is_ll() || state.hands_on_flag(site, flow) {
            return Path::Ends;
        }
        if let Some(severity) = state.escape(site, flow)
            && worst.is_none_or(|(known, _)| known < severity)
        {
            worst = Some((severity, site));
        }
        state.is_doubtful |= flow == Flow::Switch;
        if matches!(flow, Flow::Branch(_)) {
            // What was set before a branch may be there for the other way.
            state.unread = Set::default();
            return state.fork(site.inst);
        }
        state.execute(code, reservation, site, flow);
        Path::Continues
    });
    worst
}

fn writes_vector_or_float(inst: Inst) -> bool {
    let mut written = inst.opcode().fields().iter().filter(|field| field.is_written());
    written.any(|field| matches!(field.class(), Some(RegClass::Fpr | RegClass::Vr | RegClass::Xr)))
}

/// Whether it loads a whole general register, and does no more.
fn loads_doubleword(site: PlacedInst) -> bool {
    site.inst.opcode().operation() == Some(Operation::Access)
        && site.kind() == Some(MemoryKind::Load)
        && site.bytes() == 8
        && !writes_vector_or_float(site.inst)
}

/// A conditional branch that asks whether two general registers are equal.
struct EqualityTest {
    sides: [Gpr; 2],
    is_taken_if_equal: bool,
}

impl EqualityTest {
    fn of(inst: Inst) -> Option<Self> {
        let sides = inst.compared()?;
        let condition = inst.opcode().condition()?;
        condition.is_equality().then_some(Self { sides, is_taken_if_equal: condition.equal })
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Half {
    /// `None` until it is loaded.
    value: Option<Value>,
    /// The registers with anything computed from it, other than the result of a comparison.
    traces: Set,
    /// Whether it is sure to have been returned, or stored outside the stack, just as it was loaded.
    is_delivered: bool,
    /// Whether any trace of it has been stored, returned or passed on.
    has_leaked: bool,
}

#[derive(Clone, PartialEq)]
struct State {
    values: Values,
    halves: [Half; 2],
    /// The register with the flag of an `sc.q`, until it is tested.
    flag: Set,
    /// The registers that were written since the last branch, and that nothing has read.
    unread: Set,
    /// A half, and what it has proved not to be.
    unequal: Option<[Value; 2]>,
    /// The registers that are known to be zero.
    zero: Set,
    /// The registers that are known not to be zero.
    nonzero: Set,
    /// Whether the path has passed a branch that may never go this way.
    is_doubtful: bool,
}

impl State {
    fn new(reservation: &Reservation) -> Self {
        let traces = Set::of(reservation.ll.inst.rd());
        let low = Half { value: Some(reservation.loaded), traces, ..Half::default() };
        Self {
            values: reservation.values.clone(),
            halves: [low, Half::default()],
            flag: Set::default(),
            unread: traces,
            unequal: None,
            zero: Set::default(),
            nonzero: Set::default(),
            is_doubtful: false,
        }
    }

    /// Whether the flag goes where this search cannot follow, as that of a weak compare-exchange does.
    fn hands_on_flag(&self, site: PlacedInst, flow: Flow) -> bool {
        let is_zero = |side: &Gpr| self.values.of(*side) == Value::ZERO;
        let is_test =
            EqualityTest::of(site.inst).is_some_and(|test| test.sides.iter().any(is_zero));
        self.flag.meets(Set::read_by(site.inst)) && !is_test
            || self.flag.meets(Set::handed_on(flow))
    }

    /// Notes what an instruction lets out, and judges that once both halves are out.
    fn escape(&mut self, site: PlacedInst, flow: Flow) -> Option<Severity> {
        let (delivered, leaked) = match (site.kind(), flow) {
            (Some(MemoryKind::Store), _) if Set::read_by(site.inst).meets(Set::STACK) => {
                (Set::default(), Set::operand(site.inst, 0))
            }
            (Some(MemoryKind::Store), _) => {
                (Set::operand(site.inst, 0), Set::operand(site.inst, 0))
            }
            (_, Flow::Return) => (self.sure_results(), Set::RESULTS),
            // Only the general registers are followed, so what leaves them may go anywhere.
            (None, _) if writes_vector_or_float(site.inst) => {
                (Set::default(), Set::read_by(site.inst))
            }
            _ => (Set::default(), Set::handed_on(flow)),
        };
        // Any pointer, `$fp` above all, may have led into a frame that is now given up.
        let moves_stack = Set::written_by(site.inst, flow).meets(Set::STACK);
        for half in &mut self.halves {
            half.is_delivered &= !moves_stack;
            half.is_delivered |=
                half.value.is_some_and(|value| self.values.is_in(delivered, value));
            half.has_leaked |= half.traces.meets(leaked);
        }
        // Until control leaves, an `sc.q` may yet confirm what was stored, or a retry replace it.
        if Set::handed_on(flow).is_empty() || !self.halves.iter().all(|half| half.has_leaked) {
            return None;
        }
        let is_delivered = self.halves.iter().all(|half| half.is_delivered);
        let is_certain = is_delivered && flow == Flow::Return && !self.is_doubtful;
        Some(if is_certain { Severity::Error } else { Severity::Warning })
    }

    /// What a return must mean to hand on. A value that has had another use may just be left over.
    fn sure_results(&self) -> Set {
        if self.unread.meets(Set::SECOND_RESULT) {
            Set::RESULTS
        } else {
            Set::RESULTS & self.unread
        }
    }

    fn execute(
        &mut self,
        code: &Code<'_>,
        reservation: &Reservation,
        site: PlacedInst,
        flow: Flow,
    ) {
        let inst = site.inst;
        let read = Set::read_by(inst);
        let written = Set::written_by(inst, flow);
        let is_high_half =
            loads_doubleword(site) && reservation.distance(site, &self.values) == Some(8);
        // An immediate that awaits the linker may be anything.
        let is_zero = match code.relocation(site.place) {
            Some(_) => None,
            None => partial::result(inst, |register| self.nullness(register)).is_zero,
        };
        self.zero = self.zero.updated(written, is_zero == Some(true));
        self.nonzero = self.nonzero.updated(written, is_zero == Some(false));
        self.unread = self.unread.without(read) | written;
        self.flag = self.flag.updated(written, site.is_sc());
        let compares = inst.opcode().condition().is_some();
        let computes = flow == Flow::Next && !site.has_effects() && !compares;
        for half in &mut self.halves {
            half.traces = half.traces.updated(written, computes && half.traces.meets(read));
        }
        self.values.execute(code, site, flow);
        if is_high_half && self.halves[1].value.is_none() {
            let value = Some(self.values.of(inst.rd()));
            self.halves[1] = Half { value, traces: written, ..Half::default() };
        }
    }

    fn nullness(&self, register: Gpr) -> Nullness {
        let value = self.values.of(register);
        let differs_from = match self.unequal {
            Some([a, b]) if a == value => Some(b),
            Some([a, b]) if b == value => Some(a),
            _ => None,
        };
        let is_zero = match value.above(Value::ZERO) {
            Some(constant) => Some(constant == 0),
            None if self.zero.meets(Set::of(register)) => Some(true),
            None if self.nonzero.meets(Set::of(register)) => Some(false),
            None if differs_from == Some(Value::ZERO) => Some(false),
            None => None,
        };
        Nullness { is_zero, value: Some(value), differs_from }
    }

    fn fork(&mut self, branch: Inst) -> Path<Self> {
        let Some(test) = EqualityTest::of(branch) else {
            self.is_doubtful = true;
            return Path::Continues;
        };
        let [equal, unequal] = self.outcomes(test.sides);
        if test.is_taken_if_equal {
            Path::Forks { taken: equal, not_taken: unequal }
        } else {
            Path::Forks { taken: unequal, not_taken: equal }
        }
    }

    /// The state if two registers are equal, and if they are not. `None` is for what cannot be.
    fn outcomes(&self, [a, b]: [Gpr; 2]) -> [Option<Self>; 2] {
        // A successful `sc.q` confirms the read, so only its failure matters.
        if self.flag.meets(Set::of(a) | Set::of(b)) {
            return [Some(Self { flag: Set::default(), ..self.clone() }), None];
        }
        let sides = [self.values.of(a), self.values.of(b)];
        let are_equal = match sides {
            [_, other] if self.nullness(a).differs_from == Some(other) => Some(false),
            [_, Value::ZERO] => self.nullness(a).is_zero,
            [Value::ZERO, _] => self.nullness(b).is_zero,
            _ => None,
        };
        let tests_half =
            self.halves.iter().filter_map(|half| half.value).any(|half| sides.contains(&half));
        match are_equal {
            Some(true) => [Some(self.clone()), None],
            Some(false) => [None, Some(self.clone())],
            None if tests_half && self.unequal.is_none() => {
                [Some(self.clone()), Some(Self { unequal: Some(sides), ..self.clone() })]
            }
            None => {
                let doubtful = Self { is_doubtful: true, ..self.clone() };
                [Some(doubtful.clone()), Some(doubtful)]
            }
        }
    }
}
