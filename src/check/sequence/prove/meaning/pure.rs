//! The instructions of the IR that only compute.

use crate::check::sequence::prove::float;
use crate::check::sequence::prove::term::Term;
use crate::ir::function::{Inst, Ranges};
use crate::ir::{BinOp, BitOp, Cast, Cond, Flag, FloatCond, FloatOp, Op, Promises, Type};
use crate::isa::Condition;
use crate::semantics::{Binary, Domain, Unary};

#[derive(Clone)]
pub(in crate::check::sequence::prove) struct Datum {
    pub(in crate::check::sequence::prove) bits: Term,
    pub(in crate::check::sequence::prove) is_poison: Term,
}

impl Datum {
    pub(super) fn known(bits: Term) -> Self {
        Self { bits, is_poison: Term::truth(false) }
    }

    pub(super) fn choice(condition: &Term, then: &Self, otherwise: &Self) -> Self {
        Self {
            bits: condition.choice(&then.bits, &otherwise.bits),
            is_poison: condition.choice(&then.is_poison, &otherwise.is_poison),
        }
    }
}

/// The result, of type `to`, and whether computing it is defined. `None` if it has no symbolic meaning.
pub(super) fn compute(inst: &Inst, to: Type, operands: &[Datum]) -> Option<(Datum, Term)> {
    let promises = inst.promises;
    let a = &operands.first()?.bits;
    let b = operands.get(1).map_or(a, |operand| &operand.bits);
    let mut is_defined = Term::truth(true);
    let mut keeps_promises = Term::truth(true);
    let bits = match inst.op {
        Op::Select => {
            let chosen = Datum::choice(&a.is_nonzero(), &operands[1], &operands[2]);
            let is_poison = chosen.is_poison.either(&operands[0].is_poison);
            return Some((Datum { is_poison, ..chosen }, is_defined));
        }
        Op::Binary(op) => {
            let result = a.binary(operator(op), b);
            is_defined = may_divide(op, a, b);
            keeps_promises = binary_keeps(op, promises, a, b, &result);
            result
        }
        Op::Compare(cond) => {
            if promises.has(Flag::SameSign) {
                keeps_promises = a.xor(b).has_bit(a.bits() - 1).not();
            }
            compare(cond, a, b).to_number(1)
        }
        Op::Cast(cast) => {
            let result = a.resized(to.bits(), cast == Cast::SExt);
            let comes_back = |is_signed| result.resized(a.bits(), is_signed).is(a);
            keeps_promises = Term::all([
                promised(promises, Flag::NoUnsignedWrap, || comes_back(false)),
                promised(promises, Flag::NoSignedWrap, || comes_back(true)),
                promised(promises, Flag::NonNegative, || a.has_bit(a.bits() - 1).not()),
            ]);
            result
        }
        Op::Bits(op) => on_bits(op, a, b),
        Op::Float(op) => on_floats(op, a, b)?,
        Op::FloatCompare(cond) | Op::SignalingCompare(cond) => {
            float::compare(condition(cond), a, b).to_number(1)
        }
        _ => return None,
    };
    let inherited = operands.iter().map(|operand| operand.is_poison.clone());
    Some((
        Datum { bits, is_poison: Term::any(inherited).either(&keeps_promises.not()) },
        is_defined,
    ))
}

pub(super) fn is_in(ranges: &Ranges, value: &Term) -> Term {
    let holds = |&[first, end]: &[u128; 2]| {
        value.sub(&value.like(first)).is_below(&value.like(end.wrapping_sub(first)), false)
    };
    Term::truth(ranges.is_empty()).either(&Term::any(ranges.iter().map(holds)))
}

fn promised(promises: Promises, flag: Flag, holds: impl FnOnce() -> Term) -> Term {
    if promises.has(flag) { holds() } else { Term::truth(true) }
}

fn operator(op: BinOp) -> Binary {
    match op {
        BinOp::Add => Binary::Add,
        BinOp::Sub => Binary::Sub,
        BinOp::Mul => Binary::Mul,
        BinOp::UDiv => Binary::DivUnsigned,
        BinOp::SDiv => Binary::DivSigned,
        BinOp::URem => Binary::RemUnsigned,
        BinOp::SRem => Binary::RemSigned,
        BinOp::And => Binary::And,
        BinOp::Or => Binary::Or,
        BinOp::Xor => Binary::Xor,
        BinOp::Shl => Binary::ShiftLeft,
        BinOp::LShr => Binary::ShiftRightUnsigned,
        BinOp::AShr => Binary::ShiftRightSigned,
    }
}

fn may_divide(op: BinOp, a: &Term, b: &Term) -> Term {
    let overflows = || a.is(&a.like(1 << (a.bits() - 1))).both(&b.is(&b.like(u128::MAX)));
    match op {
        BinOp::UDiv | BinOp::URem => b.is_nonzero(),
        BinOp::SDiv | BinOp::SRem => b.is_nonzero().both(&overflows().not()),
        _ => Term::truth(true),
    }
}

/// Whether the result is no poison.
fn binary_keeps(op: BinOp, promises: Promises, a: &Term, b: &Term, result: &Term) -> Term {
    let fits = |is_signed| match op {
        BinOp::Add | BinOp::Sub | BinOp::Mul => {
            let bits = if op == BinOp::Mul { 2 * a.bits() } else { a.bits() + 1 };
            let [a, b, result] = [a, b, result].map(|term| term.resized(bits, is_signed));
            a.binary(operator(op), &b).is(&result)
        }
        BinOp::Shl => {
            result.binary(operator(if is_signed { BinOp::AShr } else { BinOp::LShr }), b).is(a)
        }
        _ => Term::truth(true),
    };
    let is_exact = || match op {
        BinOp::UDiv | BinOp::SDiv => result.mul(b).is(a),
        BinOp::LShr | BinOp::AShr => result.binary(Binary::ShiftLeft, b).is(a),
        _ => Term::truth(true),
    };
    let is_shift = matches!(op, BinOp::Shl | BinOp::LShr | BinOp::AShr);
    Term::all([
        if is_shift { b.is_below(&b.like(b.bits().into()), false) } else { Term::truth(true) },
        promised(promises, Flag::NoUnsignedWrap, || fits(false)),
        promised(promises, Flag::NoSignedWrap, || fits(true)),
        promised(promises, Flag::Exact, is_exact),
        promised(promises, Flag::Disjoint, || {
            if op == BinOp::Or { a.and(b).is_nonzero().not() } else { Term::truth(true) }
        }),
    ])
}

fn compare(cond: Cond, a: &Term, b: &Term) -> Term {
    let is_signed = cond.is_signed();
    match cond {
        Cond::Eq => a.is(b),
        Cond::Ne => a.is(b).not(),
        Cond::Slt | Cond::Ult => a.is_below(b, is_signed),
        Cond::Sge | Cond::Uge => a.is_below(b, is_signed).not(),
        Cond::Sgt | Cond::Ugt => b.is_below(a, is_signed),
        Cond::Sle | Cond::Ule => b.is_below(a, is_signed).not(),
    }
}

fn on_bits(op: BitOp, a: &Term, b: &Term) -> Term {
    let bits = a.bits();
    let reversed =
        |unit: u32| Term::joined((0..bits / unit).rev().map(|index| a.slice(index * unit, unit)));
    match op {
        BitOp::LeadingZeros => a.unary(Unary::LeadingZeros),
        BitOp::TrailingZeros => a.unary(Unary::TrailingZeros),
        BitOp::SwapBytes => reversed(8),
        BitOp::Reverse => reversed(1),
        BitOp::RotateRight => {
            let amount = b.slice(0, bits.ilog2()).resized(2 * bits, false);
            a.join(a).binary(Binary::ShiftRightUnsigned, &amount).slice(0, bits)
        }
        BitOp::MulHigh => a.binary(Binary::MulHighSigned, b),
        BitOp::MulHighUnsigned => a.binary(Binary::MulHighUnsigned, b),
    }
}

/// Where LLVM leaves a choice of NaNs or of zeros, this takes the hardware's.
fn on_floats(op: FloatOp, a: &Term, b: &Term) -> Option<Term> {
    Some(match op {
        FloatOp::Add => float::sum(a, b),
        FloatOp::Sub => float::difference(a, b),
        FloatOp::Mul => float::product(a, b),
        FloatOp::Div => float::quotient(a, b),
        FloatOp::MinNum => float::extreme_number(a, b, false),
        FloatOp::MaxNum => float::extreme_number(a, b, true),
        FloatOp::Neg => float::negated(a),
        FloatOp::Abs => float::with_sign_of(a, &a.like(0)),
        FloatOp::CopySign => float::with_sign_of(a, b),
        FloatOp::MulAdd | FloatOp::MulSub | FloatOp::Sqrt | FloatOp::Rint => return None,
    })
}

fn condition(cond: FloatCond) -> Condition {
    use FloatCond::*;
    Condition {
        less: matches!(cond, One | Olt | Ole | Ord | Une | Ult | Ule),
        equal: matches!(cond, Oeq | Ole | Oge | Ord | Ueq | Ule | Uge),
        greater: matches!(cond, One | Ogt | Oge | Ord | Une | Ugt | Uge),
        unordered: matches!(cond, Ueq | Une | Ult | Ule | Ugt | Uge | Uno),
        signals: false,
    }
}
