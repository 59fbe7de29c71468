//! Comparisons of a narrow atomic's result, which is sign-extended, with a value that is not.

use alloc::format;

use super::code::{Code, Flow, PlacedInst};
use super::log::Log;
use super::reach::Reach;
use super::registers::Set;
use super::walk::{Path, lead_in, walk};
use crate::check::Severity;
use crate::check::finding::Rule;
use crate::isa::{Gpr, IntegerOperation, MemoryKind, Operation};
use crate::semantics::partial::{self, Partial};
use crate::semantics::{Binary, Domain, Unary};

pub(super) const UNEXTENDED: Rule = Rule {
    name: "unextended-comparison",
    repair: "sign-extend the other side, with `addi.w`, `ext.w.h` or `ext.w.b`, or zero-extend both",
};

/// How many branches after the atomic are looked past.
const MAX_BRANCHES: u8 = 2;

/// The bits of a value that are known to be 0, and those known to be 1.
#[derive(Clone, Copy, PartialEq)]
struct Bits {
    zeros: u64,
    ones: u64,
}

impl Bits {
    fn value(self) -> Option<u64> {
        (self.zeros | self.ones == u64::MAX).then_some(self.ones)
    }

    fn each(self, change: impl Fn(u64) -> u64) -> Self {
        Self { zeros: change(self.zeros), ones: change(self.ones) }
    }

    /// How grave it is to compare this with a number that is sign-extended from so many bits.
    fn misfit(self, bits: u32) -> Option<Severity> {
        let sign = 1 << (bits - 1);
        let is_zero_extended = self.zeros >> bits == u64::MAX >> bits;
        if !is_zero_extended || self.zeros & sign != 0 {
            return None;
        }
        Some(if self.ones & sign != 0 { Severity::Error } else { Severity::Warning })
    }
}

impl Domain for Bits {
    fn constant(value: u64) -> Self {
        Self { zeros: !value, ones: value }
    }

    fn unary(&self, operator: Unary) -> Self {
        match operator {
            Unary::SignExtend(_) => self.each(|mask| mask.unary(operator)),
            Unary::ZeroExtend(bits) => self.masked(u64::MAX >> (64 - bits)),
            _ => Self::UNKNOWN,
        }
    }

    fn binary(&self, operator: Binary, other: &Self) -> Self {
        match (operator, self.value(), other.value()) {
            (_, Some(a), Some(b)) => Self::constant(a.binary(operator, &b)),
            (Binary::And, ..) => {
                Self { zeros: self.zeros | other.zeros, ones: self.ones & other.ones }
            }
            (Binary::Or, ..) => {
                Self { zeros: self.zeros & other.zeros, ones: self.ones | other.ones }
            }
            (Binary::Add, _, Some(0)) => *self,
            (Binary::ShiftLeft, _, Some(by)) => {
                Self { zeros: !(!self.zeros << by), ones: self.ones << by }
            }
            (Binary::ShiftRightUnsigned, _, Some(by)) => {
                Self { zeros: !(!self.zeros >> by), ones: self.ones >> by }
            }
            _ => Self::UNKNOWN,
        }
    }

    fn select(&self, if_one: &Self, if_zero: &Self) -> Self {
        match self.value() {
            Some(0) => *if_zero,
            Some(_) => *if_one,
            None => Self { zeros: if_one.zeros & if_zero.zeros, ones: if_one.ones & if_zero.ones },
        }
    }
}

impl Partial for Bits {
    const UNKNOWN: Self = Self { zeros: 0, ones: 0 };
}

#[derive(Clone, PartialEq)]
struct State {
    registers: [Bits; 32],
    /// The registers that hold the atomic's result as it came.
    results: Set,
    branches: u8,
}

impl State {
    fn of(&self, register: Gpr) -> Bits {
        if register == Gpr::ZERO {
            Bits::constant(0)
        } else {
            self.registers[usize::from(register.number())]
        }
    }

    fn execute(&mut self, code: &Code<'_>, site: PlacedInst, flow: Flow) {
        let inst = site.inst;
        let result = match site.kind() {
            _ if code.relocation(site.place).is_some() => Bits::UNKNOWN,
            Some(MemoryKind::Load) => Bits::UNKNOWN.extend(inst.opcode().result_type()),
            _ => partial::result(inst, |register| self.of(register)),
        };
        let is_copy = is_operation(site, IntegerOperation::Or)
            && inst.operands().last() == Some(Gpr::ZERO.into());
        let written = Set::written_by(inst, flow);
        self.results =
            self.results.updated(written, is_copy && self.results.meets(Set::read_by(inst)));
        written.numbers().for_each(|number| self.registers[number] = result);
    }

    /// The register that `site` compares the result with for equality, as by a branch or an `xor`.
    fn other_side(&self, site: PlacedInst) -> Option<Gpr> {
        let inst = site.inst;
        let [a, b] = match inst.compared() {
            Some(sides) => inst.opcode().condition()?.is_equality().then_some(sides)?,
            None if is_operation(site, IntegerOperation::Xor)
                && Set::read_by(inst).numbers().count() == 2 =>
            {
                [inst.rj(), inst.rk()]
            }
            None => return None,
        };
        [(a, b), (b, a)]
            .into_iter()
            .find(|&(result, _)| self.results.meets(Set::of(result)))
            .map(|(_, other)| other)
    }
}

fn is_operation(site: PlacedInst, operation: IntegerOperation) -> bool {
    site.inst.opcode().operation() == Some(Operation::Integer(operation))
}

/// Whether a register is next used to ask if it is zero. An `xor` is otherwise just arithmetic.
fn is_tested_for_zero(code: &Code<'_>, xor: PlacedInst) -> bool {
    let result = Set::of(xor.inst.rd());
    let mut following = (1..=4).map_while(|step| code.at(xor.place.plus(4 * step)));
    following.find(|site| Set::read_by(site.inst).meets(result)).is_some_and(|user| {
        user.inst.opcode().condition().is_some() && Set::read_by(user.inst) == result
    })
}

/// Judges what follows an `ll` or an AM*. An `sc` is passed over, since its result is only a flag.
pub(super) fn judge(code: &Code<'_>, reach: &Reach, atomic: PlacedInst, log: &mut Log) {
    let results = Set::of(atomic.inst.rd());
    if atomic.is_sc() || atomic.bytes() >= 8 || results.is_empty() {
        return;
    }
    let mut state = State { registers: [Bits::UNKNOWN; 32], results: Set::default(), branches: 0 };
    for site in lead_in(code, reach, atomic).into_iter().chain([atomic]) {
        state.execute(code, site, Flow::Next);
    }
    let bits = 8 * atomic.bytes() as u32;
    walk(code, atomic, State { results, ..state }, |site, flow, state| {
        if let Some(severity) =
            state.other_side(site).and_then(|other| state.of(other).misfit(bits))
            && (site.inst.compared().is_some() || is_tested_for_zero(code, site))
        {
            let when = if severity == Severity::Error {
                "are never equal"
            } else {
                "differ whenever its top bit is set"
            };
            let name = atomic.inst.spelling(true).0;
            let message = format!(
                "`{name}` sign-extends its result, and the other side is zero-extended, so the two {when}"
            );
            log.add(severity, UNEXTENDED, site, message);
        }
        state.execute(code, site, flow);
        state.branches += u8::from(flow != Flow::Next);
        if state.results.is_empty() || state.branches > MAX_BRANCHES {
            Path::Ends
        } else {
            Path::Continues
        }
    });
}
