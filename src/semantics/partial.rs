//! The definitions for an analysis, which knows something of some general registers and nothing else.

use super::domain::{Binary, Domain, Unary};
use super::open::Open;
use super::processor::Registers;
use super::{control, integer};
use crate::isa::{Cpu, Fcc, Gpr, Inst, Operation, Transfer};

/// A domain that can say nothing of a value.
pub(crate) trait Partial: Domain {
    const UNKNOWN: Self;
}

/// What is known of the value that `inst` leaves in `rd`, given what is known of each register.
///
/// Nothing is, unless it is an integer instruction. `gpr` is not asked about `$zero`.
pub(crate) fn result<V: Partial>(inst: Inst, gpr: impl Fn(Gpr) -> V) -> V {
    match inst.opcode().operation() {
        Some(Operation::Integer(operation)) if inst.validate().is_ok() => {
            integer::result(operation, inst, &mut Knowledge(gpr))
        }
        _ => V::UNKNOWN,
    }
}

/// What is known of a value that is 1 if `inst` is taken, and 0 if not.
///
/// Nothing is, unless it is a conditional branch. `gpr` is not asked about `$zero`.
pub(crate) fn is_taken<V: Partial>(inst: Inst, gpr: impl Fn(Gpr) -> V) -> V {
    if inst.opcode().transfer() == Some(Transfer::Branch) {
        control::is_taken(inst, &Knowledge(gpr))
    } else {
        V::UNKNOWN
    }
}

/// General registers from a function, on any core and at any address.
struct Knowledge<F>(F);

impl<V: Partial, F: Fn(Gpr) -> V> Registers for Knowledge<F> {
    type Value = V;

    fn cpu(&self) -> Cpu {
        Cpu::GENERIC
    }

    fn pc(&self) -> V {
        V::UNKNOWN
    }

    fn gpr(&self, register: Gpr) -> V {
        if register == Gpr::ZERO { V::constant(0) } else { self.0(register) }
    }

    fn fcc(&self, _: Fcc) -> V {
        V::UNKNOWN
    }

    fn choose(&mut self, _: Open, _mask: V, _usual: V) -> V {
        V::UNKNOWN
    }
}

/// Constant propagation: a value is known exactly, or not at all.
impl Domain for Option<u64> {
    fn constant(value: u64) -> Self {
        Some(value)
    }

    fn unary(&self, operator: Unary) -> Self {
        self.map(|value| value.unary(operator))
    }

    fn binary(&self, operator: Binary, other: &Self) -> Self {
        self.zip(*other).map(|(a, b)| a.binary(operator, &b))
    }

    fn select(&self, if_one: &Self, if_zero: &Self) -> Self {
        if (*self)? != 0 { *if_one } else { *if_zero }
    }
}

impl Partial for Option<u64> {
    const UNKNOWN: Self = None;
}
