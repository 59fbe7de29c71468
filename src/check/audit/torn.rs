//! Finds 128-bit reads that no `sc.q` confirms.
//!
//! Compilers often test a failed compare-exchange again after its loop, and only one outcome of that
//! test is possible. So a path remembers which comparison failed, and what follows from that.

use super::code::{Code, Flow, Site};
use super::registers::{Set, Value, Values};
use super::reservation::Reservation;
use super::walk::{Path, walk};
use crate::check::Severity;
use crate::isa::{Inst, MemoryKind, Opcode, RegClass};

/// Where both halves get out, by the gravest of the paths from an `ll.d`.
pub(super) fn find(code: &Code<'_>, reservation: &Reservation) -> Option<(Severity, Site)> {
    let mut worst: Option<(Severity, Site)> = None;
    walk(code, reservation.ll, State::new(reservation), |site, flow, state| {
        if site.is_ll() || state.hands_on_flag(site, flow) {
            return Path::Ends;
        }
        if let Some(severity) = state.escape(site, flow) {
            worst = worst.filter(|&(known, _)| known >= severity).or(Some((severity, site)));
        }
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
    zero: Set,
    nonzero: Set,
    /// Whether the path has passed a branch that may never go this way.
    is_doubtful: bool,
}

impl State {
    fn new(reservation: &Reservation) -> Self {
        let traces = Set::operand(reservation.ll.inst, 0);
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
    fn hands_on_flag(&self, site: Site, flow: Flow) -> bool {
        let is_test =
            self.comparison(site.inst).is_some_and(|(sides, _)| sides.contains(&Value::ZERO));
        self.flag.meets(Set::read_by(site.inst)) && !is_test
            || self.flag.meets(Set::handed_on(flow))
    }

    /// Notes what an instruction lets out, and judges that once both halves are out.
    fn escape(&mut self, site: Site, flow: Flow) -> Option<Severity> {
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

    fn execute(&mut self, code: &Code<'_>, reservation: &Reservation, site: Site, flow: Flow) {
        let inst = site.inst;
        let read = Set::read_by(inst);
        let written = Set::written_by(inst, flow);
        let is_high_half = matches!(inst.opcode(), Opcode::LD_D | Opcode::LDPTR_D | Opcode::LDX_D)
            && reservation.distance(site, &self.values) == Some(8);
        let is_zero = self.gives_zero(inst);
        self.zero = self.zero.updated(written, is_zero == Some(true));
        self.nonzero = self.nonzero.updated(written, is_zero == Some(false));
        self.unread = self.unread.without(read) | written;
        self.flag = self.flag.updated(written, site.is_sc());
        let compares = [Opcode::SLT, Opcode::SLTU, Opcode::SLTI, Opcode::SLTUI];
        let computes =
            flow == Flow::Next && !site.has_effects() && !compares.contains(&inst.opcode());
        for half in &mut self.halves {
            half.traces = half.traces.updated(written, computes && half.traces.meets(read));
        }
        self.values.execute(code, site, flow);
        if is_high_half && self.halves[1].value.is_none() {
            let value = Some(self.values.of(inst, 0));
            self.halves[1] = Half { value, traces: written, ..Half::default() };
        }
    }

    /// Whether the result of an instruction is zero, if that is known.
    fn gives_zero(&self, inst: Inst) -> Option<bool> {
        let sides = || [1, 2].map(|index| self.values.of(inst, index));
        match inst.opcode() {
            Opcode::XOR | Opcode::SUB_D if self.are_unequal(sides()) => Some(false),
            Opcode::OR => match [1, 2].map(|index| self.is_zero(inst, index)) {
                [Some(false), _] | [_, Some(false)] => Some(false),
                [first, second] => first.and(second),
            },
            Opcode::SLTUI if inst.value(2) == 1 => self.is_zero(inst, 1).map(|is_zero| !is_zero),
            Opcode::SLTU if sides()[0] == Value::ZERO => self.is_zero(inst, 2),
            _ => None,
        }
    }

    fn is_zero(&self, inst: Inst, index: usize) -> Option<bool> {
        let register = Set::operand(inst, index);
        let value = self.values.of(inst, index);
        match value.above(Value::ZERO) {
            Some(constant) => Some(constant == 0),
            None if self.zero.meets(register) => Some(true),
            None if self.nonzero.meets(register) => Some(false),
            None => self.are_unequal([value, Value::ZERO]).then_some(false),
        }
    }

    fn are_unequal(&self, [a, b]: [Value; 2]) -> bool {
        self.unequal == Some([a, b]) || self.unequal == Some([b, a])
    }

    /// What a branch on equality compares, and whether it is taken if they are equal.
    fn comparison(&self, inst: Inst) -> Option<([Value; 2], bool)> {
        let other = match inst.opcode() {
            Opcode::BEQ | Opcode::BNE => self.values.of(inst, 1),
            Opcode::BEQZ | Opcode::BNEZ => Value::ZERO,
            _ => return None,
        };
        Some((
            [self.values.of(inst, 0), other],
            matches!(inst.opcode(), Opcode::BEQ | Opcode::BEQZ),
        ))
    }

    fn fork(&mut self, branch: Inst) -> Path<Self> {
        let Some((sides, is_taken_if_equal)) = self.comparison(branch) else {
            self.is_doubtful = true;
            return Path::Continues;
        };
        match (self.outcomes(branch, sides), is_taken_if_equal) {
            ([taken, not_taken], true) | ([not_taken, taken], false) => {
                Path::Forks { taken, not_taken }
            }
        }
    }

    /// The state if the sides are equal, and if they are not.
    fn outcomes(&self, branch: Inst, sides: [Value; 2]) -> [Option<Self>; 2] {
        // A successful `sc.q` confirms the read, so only its failure matters.
        if self.flag.meets(Set::read_by(branch)) {
            return [Some(Self { flag: Set::default(), ..self.clone() }), None];
        }
        let are_equal = match sides {
            _ if self.are_unequal(sides) => Some(false),
            [_, Value::ZERO] => self.is_zero(branch, 0),
            [Value::ZERO, _] => self.is_zero(branch, 1),
            _ => None,
        };
        let tests_half =
            self.halves.iter().filter_map(|half| half.value).any(|v| sides.contains(&v));
        match are_equal {
            Some(true) => [Some(self.clone()), None],
            Some(false) => [None, Some(self.clone())],
            None if tests_half && self.unequal.is_none() => {
                [Some(self.clone()), Some(Self { unequal: Some(sides), ..self.clone() })]
            }
            None => [(); 2].map(|()| Some(Self { is_doubtful: true, ..self.clone() })),
        }
    }
}
