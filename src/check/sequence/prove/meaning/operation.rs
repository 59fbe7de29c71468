//! What an atomic operation does at its instant, after LLVM's language reference.

use crate::atomic::{Atomic, AtomicKind, RmwOp};
use crate::check::sequence::prove::float;
use crate::check::sequence::prove::term::Term;
use crate::semantics::Domain;

/// An atomic operation with its operands. Those that it does not take are zero.
#[derive(Clone)]
pub(in crate::check::sequence::prove) struct Request {
    atomic: Atomic,
    pub(in crate::check::sequence::prove) address: Term,
    expected: Term,
    value: Term,
}

impl Request {
    pub(super) fn new(atomic: Atomic, operands: &[Term], bits: u32) -> Self {
        let zero = Term::number(bits, 0);
        let (address, expected, value) = match operands {
            [address] => (address, &zero, &zero),
            [address, value] => (address, &zero, value),
            [address, expected, value] => (address, expected, value),
            _ => (&Term::constant(0), &zero, &zero),
        };
        Self { atomic, address: address.clone(), expected: expected.clone(), value: value.clone() }
    }

    pub(super) fn choice(condition: &Term, then: &Self, otherwise: &Self) -> Self {
        Self {
            atomic: then.atomic,
            address: condition.choice(&then.address, &otherwise.address),
            expected: condition.choice(&then.expected, &otherwise.expected),
            value: condition.choice(&then.value, &otherwise.value),
        }
    }

    pub(super) fn stores(&self, old: &Term) -> Term {
        match self.atomic.kind {
            AtomicKind::Load | AtomicKind::Fence => Term::truth(false),
            AtomicKind::CmpXchg { .. } => old.is(&self.expected),
            AtomicKind::Store | AtomicKind::Rmw(_) => Term::truth(true),
        }
    }

    /// Whether it may turn `old` into `new`, given that it stores. Floats leave a choice.
    pub(in crate::check::sequence::prove) fn may_leave(&self, old: &Term, new: &Term) -> Term {
        let AtomicKind::Rmw(op) = self.atomic.kind else { return new.is(&self.value) };
        let usual = modified(op, old, &self.value);
        let mut allowed = new.is(&usual);
        if op.is_float() {
            allowed = allowed.either(&float::is_nan(new).both(&float::is_nan(&usual)));
        }
        if matches!(op, RmwOp::FMax | RmwOp::FMin) {
            allowed = allowed.either(&float::is_other_extreme(old, &self.value, new));
        }
        allowed
    }
}

fn modified(op: RmwOp, old: &Term, value: &Term) -> Term {
    let is_below = old.is_below(value, false);
    let zero = old.like(0);
    let one = old.like(1);
    match op {
        RmwOp::Xchg => value.clone(),
        RmwOp::Add => old.add(value),
        RmwOp::Sub => old.sub(value),
        RmwOp::And => old.and(value),
        RmwOp::Nand => old.and(value).xor(&old.like(u128::MAX)),
        RmwOp::Or => old.or(value),
        RmwOp::Xor => old.xor(value),
        RmwOp::Max => old.is_below(value, true).choice(value, old),
        RmwOp::Min => old.is_below(value, true).choice(old, value),
        RmwOp::UMax => is_below.choice(value, old),
        RmwOp::UMin => is_below.choice(old, value),
        RmwOp::UIncWrap => is_below.choice(&old.add(&one), &zero),
        RmwOp::UDecWrap => {
            old.is(&zero).either(&value.is_below(old, false)).choice(value, &old.sub(&one))
        }
        RmwOp::USubCond => is_below.choice(old, &old.sub(value)),
        RmwOp::USubSat => is_below.choice(&zero, &old.sub(value)),
        RmwOp::FAdd => float::sum(old, value),
        RmwOp::FSub => float::difference(old, value),
        RmwOp::FMax => float::extreme_number(old, value, true),
        RmwOp::FMin => float::extreme_number(old, value, false),
        RmwOp::FMaximum => float::extremum(old, value, true),
        RmwOp::FMinimum => float::extremum(old, value, false),
    }
}
