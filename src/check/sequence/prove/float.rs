//! Floats, as terms of 32 or 64 bits.
//!
//! NaNs, comparisons and choices are exact. A sum, a product or a quotient of two numbers is an unknown
//! function of them: the code must compute it from the same operands as the specification, and need not be
//! shown to round as it does.

use super::term::{Operator, Term};
use crate::isa::Condition;
use crate::semantics::Domain;

fn fraction_bits(float: &Term) -> u32 {
    if float.bits() == 32 { f32::MANTISSA_DIGITS - 1 } else { f64::MANTISSA_DIGITS - 1 }
}

fn magnitude(float: &Term) -> Term {
    float.slice(0, float.bits() - 1)
}

fn sign(float: &Term) -> Term {
    float.slice(float.bits() - 1, 1)
}

pub(super) fn with_sign_of(float: &Term, other: &Term) -> Term {
    sign(other).join(&magnitude(float))
}

pub(super) fn negated(float: &Term) -> Term {
    float.xor(&float.like(1 << (float.bits() - 1)))
}

pub(super) fn is_nan(float: &Term) -> Term {
    let magnitude = magnitude(float);
    let infinity = magnitude.like(u128::MAX << fraction_bits(float));
    infinity.is_below(&magnitude, false)
}

pub(super) fn signals(float: &Term) -> Term {
    is_nan(float).both(&float.has_bit(fraction_bits(float) - 1).not())
}

fn are_zeros(a: &Term, b: &Term) -> Term {
    magnitude(a).or(&magnitude(b)).is_nonzero().not()
}

/// Of two numbers, where -0 is below +0.
fn precedes(a: &Term, b: &Term) -> Term {
    let key = |float: &Term| {
        let flipped = float.xor(&float.like(u128::MAX));
        sign(float).is_nonzero().choice(&flipped, &negated(float))
    };
    key(a).is_below(&key(b), false)
}

pub(super) fn compare(condition: Condition, a: &Term, b: &Term) -> Term {
    let [less, equal, greater, unordered] =
        [condition.less, condition.equal, condition.greater, condition.unordered].map(Term::truth);
    let are_equal = a.is(b).either(&are_zeros(a, b));
    let ordered = are_equal.choice(&equal, &precedes(a, b).choice(&less, &greater));
    is_nan(a).either(&is_nan(b)).choice(&unordered, &ordered)
}

/// `result`, unless an operand is a NaN. The manual then takes a signalling one first, and `a` before `b`.
fn unless_nan(a: &Term, b: &Term, result: &Term) -> Term {
    let takes_a = signals(a).either(&is_nan(a).both(&signals(b).not()));
    let quiet = takes_a.choice(a, b).or(&a.like(1 << (fraction_bits(a) - 1)));
    is_nan(a).either(&is_nan(b)).choice(&quiet, result)
}

/// The operands are sorted, since their order does not matter.
fn commuting(name: &'static str, a: &Term, b: &Term) -> Term {
    let is_sorted = a.is_below(b, false);
    Term::apply(
        Operator::Unknown(name),
        a.bits(),
        &[&is_sorted.choice(a, b), &is_sorted.choice(b, a)],
    )
}

pub(super) fn sum(a: &Term, b: &Term) -> Term {
    unless_nan(a, b, &commuting("sum", a, b))
}

pub(super) fn difference(a: &Term, b: &Term) -> Term {
    unless_nan(a, b, &commuting("sum", a, &negated(b)))
}

pub(super) fn product(a: &Term, b: &Term) -> Term {
    unless_nan(a, b, &commuting("product", a, b))
}

pub(super) fn quotient(a: &Term, b: &Term) -> Term {
    unless_nan(a, b, &Term::apply(Operator::Unknown("quotient"), a.bits(), &[a, b]))
}

/// The greater or the lesser, or a NaN if either is one.
pub(super) fn extremum(a: &Term, b: &Term, is_maximum: bool) -> Term {
    let takes_b = if is_maximum { precedes(a, b) } else { precedes(b, a) };
    unless_nan(a, b, &takes_b.choice(b, a))
}

/// As `fmax` and `fmin` have it: a number wins over a quiet NaN.
pub(super) fn extreme_number(a: &Term, b: &Term, is_maximum: bool) -> Term {
    let loses = |nan: &Term, other: &Term| {
        Term::all([is_nan(nan), signals(nan).not(), is_nan(other).not()])
    };
    loses(a, b).choice(b, &loses(b, a).choice(a, &extremum(a, b, is_maximum)))
}

/// The results that LLVM allows for `fmax` and `fmin` beside the hardware's: the number for a signalling NaN
/// too, and either of two zeros.
pub(super) fn is_other_extreme(a: &Term, b: &Term, result: &Term) -> Term {
    let may_win = |winner: &Term, other: &Term| {
        result.is(winner).both(&is_nan(other).either(&are_zeros(a, b)))
    };
    may_win(a, b).either(&may_win(b, a))
}
