//! Formulas over bit-vectors, as a domain for `semantics`.
//!
//! The constructors simplify just enough that a copy, a spill and an offset from `$sp` can be told at a glance.

use alloc::rc::Rc;

use smallvec::SmallVec;

use crate::ir::Type;
use crate::semantics::{Binary, Domain, Unary};

/// Printing and dropping a term recurse, so a deeper one is refused.
pub(super) const MAX_DEPTH: u32 = 1000;

/// A truth value, or a number of some bits. Each variable is a node of its own.
#[derive(Clone)]
pub(super) struct Term(Rc<Node>);

struct Node {
    /// Zero for a truth value.
    bits: u32,
    depth: u32,
    shape: Shape,
}

pub(super) enum Shape {
    Constant(u128),
    Variable,
    Apply(Operator, SmallVec<[Term; 3]>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operator {
    /// Any but the high products. A comparison gives a truth value.
    Binary(Binary),
    Not,
    Both,
    Either,
    Choice,
    /// Holds the lowest bit.
    Slice(u32),
    Extend {
        is_signed: bool,
    },
    /// The high part and the low one.
    Join,
    /// A function of which nothing is known but its name.
    Unknown(&'static str),
}

fn ones(bits: u32) -> u128 {
    u128::MAX >> (128 - bits.min(128))
}

impl Term {
    pub(super) fn number(bits: u32, value: u128) -> Self {
        Self(Rc::new(Node { bits, depth: 0, shape: Shape::Constant(value & ones(bits)) }))
    }

    pub(super) fn truth(holds: bool) -> Self {
        Self(Rc::new(Node { bits: 0, depth: 0, shape: Shape::Constant(holds.into()) }))
    }

    pub(super) fn variable(bits: u32) -> Self {
        Self(Rc::new(Node { bits, depth: 0, shape: Shape::Variable }))
    }

    pub(super) fn apply(operator: Operator, bits: u32, operands: &[&Self]) -> Self {
        let depth = 1 + operands.iter().map(|operand| operand.0.depth).max().unwrap_or(0);
        let shape = Shape::Apply(operator, operands.iter().copied().cloned().collect());
        Self(Rc::new(Node { bits, depth, shape }))
    }

    pub(super) fn bits(&self) -> u32 {
        self.0.bits
    }

    pub(super) fn depth(&self) -> u32 {
        self.0.depth
    }

    pub(super) fn shape(&self) -> &Shape {
        &self.0.shape
    }

    /// A number that no other living node has.
    pub(super) fn identity(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }

    pub(super) fn value(&self) -> Option<u128> {
        if let Shape::Constant(value) = self.0.shape { Some(value) } else { None }
    }

    fn operands_of(&self, wanted: Operator) -> Option<&[Self]> {
        match &self.0.shape {
            Shape::Apply(operator, operands) if *operator == wanted => Some(operands),
            _ => None,
        }
    }

    /// A constant of the same width.
    pub(super) fn like(&self, value: u128) -> Self {
        Self::number(self.bits(), value)
    }

    /// Whether the two are plainly one formula. False proves nothing.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        self.is_same_within(other, 4)
    }

    fn is_same_within(&self, other: &Self, levels: u32) -> bool {
        match (self.shape(), other.shape()) {
            _ if Rc::ptr_eq(&self.0, &other.0) => true,
            _ if self.bits() != other.bits() => false,
            (Shape::Constant(a), Shape::Constant(b)) => a == b,
            (Shape::Apply(first, a), Shape::Apply(second, b)) if levels > 0 && first == second => {
                a.iter().zip(b).all(|(a, b)| a.is_same_within(b, levels - 1))
            }
            _ => false,
        }
    }

    /// What must be added to `base` to give this, if that is plainly a constant.
    pub(super) fn offset_from(&self, base: &Self) -> Option<i64> {
        let (own_root, own_offset) = self.split_offset();
        let (root, offset) = base.split_offset();
        own_root.is_same(root).then_some(own_offset.wrapping_sub(offset) as i64)
    }

    fn split_offset(&self) -> (&Self, u128) {
        match self.operands_of(Operator::Binary(Binary::Add)) {
            Some([root, offset]) if let Some(offset) = offset.value() => (root, offset),
            _ => (self, 0),
        }
    }

    pub(super) fn not(&self) -> Self {
        match (self.value(), self.operands_of(Operator::Not)) {
            (Some(value), _) => Self::truth(value == 0),
            (_, Some([inner])) => inner.clone(),
            _ => Self::apply(Operator::Not, 0, &[self]),
        }
    }

    pub(super) fn both(&self, other: &Self) -> Self {
        match (self.value(), other.value()) {
            (Some(0), _) | (_, Some(1)) => self.clone(),
            (Some(_), _) | (_, Some(_)) => other.clone(),
            _ => Self::apply(Operator::Both, 0, &[self, other]),
        }
    }

    pub(super) fn either(&self, other: &Self) -> Self {
        match (self.value(), other.value()) {
            (Some(1), _) | (_, Some(0)) => self.clone(),
            (Some(_), _) | (_, Some(_)) => other.clone(),
            _ => Self::apply(Operator::Either, 0, &[self, other]),
        }
    }

    pub(super) fn all(terms: impl IntoIterator<Item = Self>) -> Self {
        terms.into_iter().fold(Self::truth(true), |all, term| all.both(&term))
    }

    pub(super) fn any(terms: impl IntoIterator<Item = Self>) -> Self {
        terms.into_iter().fold(Self::truth(false), |any, term| any.either(&term))
    }

    /// `then` if this truth value holds, and else `otherwise`.
    pub(super) fn choice(&self, then: &Self, otherwise: &Self) -> Self {
        match self.value() {
            Some(0) => otherwise.clone(),
            Some(_) => then.clone(),
            None if then.is_same(otherwise) => then.clone(),
            None => Self::apply(Operator::Choice, then.bits(), &[self, then, otherwise]),
        }
    }

    /// 1 if this truth value holds, and else 0.
    pub(super) fn to_number(&self, bits: u32) -> Self {
        self.choice(&Self::number(bits, 1), &Self::number(bits, 0))
    }

    pub(super) fn is_nonzero(&self) -> Self {
        self.is(&self.like(0)).not()
    }

    pub(super) fn is(&self, other: &Self) -> Self {
        if self.is_same(other) {
            return Self::truth(true);
        }
        match (self.value(), other.value(), self.operands_of(Operator::Choice)) {
            (Some(_), Some(_), _) => Self::truth(false),
            (_, Some(_), Some([condition, then, otherwise]))
                if then.value().and(otherwise.value()).is_some() =>
            {
                condition.both(&then.is(other)).either(&condition.not().both(&otherwise.is(other)))
            }
            _ => Self::apply(Operator::Binary(Binary::Equal), 0, &[self, other]),
        }
    }

    pub(super) fn is_below(&self, other: &Self, is_signed: bool) -> Self {
        match (self.value(), other.value(), Type::int(self.bits())) {
            (Some(a), Some(b), Some(ty)) => {
                Self::truth(if is_signed { ty.signed(a) < ty.signed(b) } else { a < b })
            }
            _ if is_signed => Self::apply(Operator::Binary(Binary::LessSigned), 0, &[self, other]),
            _ => Self::apply(Operator::Binary(Binary::LessUnsigned), 0, &[self, other]),
        }
    }

    /// So many `bits`, from bit `low` up.
    pub(super) fn slice(&self, low: u32, bits: u32) -> Self {
        let end = low + bits;
        match self.shape() {
            _ if bits == self.bits() => self.clone(),
            Shape::Constant(value) => Self::number(bits, value >> low),
            Shape::Apply(Operator::Slice(first), whole) => whole[0].slice(first + low, bits),
            Shape::Apply(Operator::Extend { .. }, inner) if end <= inner[0].bits() => {
                inner[0].slice(low, bits)
            }
            Shape::Apply(Operator::Join, parts) if end <= parts[1].bits() => {
                parts[1].slice(low, bits)
            }
            Shape::Apply(Operator::Join, parts) if low >= parts[1].bits() => {
                parts[0].slice(low - parts[1].bits(), bits)
            }
            _ => Self::apply(Operator::Slice(low), bits, &[self]),
        }
    }

    /// Whether the bit with this number is set.
    pub(super) fn has_bit(&self, number: u32) -> Self {
        self.slice(number, 1).is_nonzero()
    }

    /// Extends it, or cuts it short.
    pub(super) fn resized(&self, bits: u32, is_signed: bool) -> Self {
        match (self.value(), Type::int(self.bits())) {
            _ if bits <= self.bits() => self.slice(0, bits),
            (Some(value), Some(ty)) if bits <= 128 => {
                Self::number(bits, if is_signed { ty.signed(value).cast_unsigned() } else { value })
            }
            _ => Self::apply(Operator::Extend { is_signed }, bits, &[self]),
        }
    }

    /// These bits, with those of `low` below them.
    pub(super) fn join(&self, low: &Self) -> Self {
        let bits = self.bits() + low.bits();
        match (self.shape(), low.shape()) {
            (Shape::Constant(a), Shape::Constant(b)) if bits <= 128 => {
                Self::number(bits, a << low.bits() | b)
            }
            (Shape::Apply(Operator::Slice(upper), a), Shape::Apply(Operator::Slice(lower), b))
                if lower + low.bits() == *upper && a[0].is_same(&b[0]) =>
            {
                a[0].slice(*lower, bits)
            }
            _ => Self::apply(Operator::Join, bits, &[self, low]),
        }
    }

    /// The number that has these parts, of which the first is the lowest.
    pub(super) fn joined(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().reduce(|low, high| high.join(&low)).expect("there is a part")
    }

    /// A copy with `part` in place of the bits from `low` up.
    pub(super) fn with(&self, low: u32, part: &Self) -> Self {
        let end = low + part.bits();
        let below = (low > 0).then(|| self.slice(0, low));
        let above = (end < self.bits()).then(|| self.slice(end, self.bits() - end));
        Self::joined(below.into_iter().chain([part.clone()]).chain(above))
    }

    /// How many of the bits with these numbers come before the first that is set.
    fn count_zeros(&self, order: impl DoubleEndedIterator<Item = u32> + ExactSizeIterator) -> Self {
        let none = self.like(self.bits().into());
        order.enumerate().rfold(none, |later, (count, number)| {
            self.has_bit(number).choice(&self.like(count as u128), &later)
        })
    }

    fn high_product(&self, other: &Self, is_signed: bool) -> Self {
        let [a, b] = [self, other].map(|factor| factor.resized(2 * self.bits(), is_signed));
        a.mul(&b).slice(self.bits(), self.bits())
    }

    fn arithmetic(&self, operator: Binary, other: &Self) -> Self {
        use Binary::{
            Add, And, Mul, Or, ShiftLeft, ShiftRightSigned, ShiftRightUnsigned, Sub, Xor,
        };
        let bits = self.bits();
        match (operator, self.value(), other.value()) {
            (_, Some(a), Some(b)) if let Some(result) = folded(operator, bits, a, b) => {
                self.like(result)
            }
            (Add | And | Mul | Or | Xor, Some(_), None) => other.arithmetic(operator, self),
            (
                Add | Sub | Or | Xor | ShiftLeft | ShiftRightSigned | ShiftRightUnsigned,
                _,
                Some(0),
            ) => self.clone(),
            (And | Mul, _, Some(0)) => other.clone(),
            (And, _, Some(mask)) if mask == ones(bits) => self.clone(),
            (And | Or, ..) if self.is_same(other) => self.clone(),
            (Sub, _, Some(b)) => self.add(&self.like(b.wrapping_neg())),
            (Add, _, Some(b)) if let (root, a @ 1..) = self.split_offset() => {
                root.add(&self.like(a.wrapping_add(b)))
            }
            _ => Self::apply(Operator::Binary(operator), bits, &[self, other]),
        }
    }
}

/// `None` leaves it to the solver.
fn folded(operator: Binary, bits: u32, a: u128, b: u128) -> Option<u128> {
    let ty = Type::int(bits)?;
    let amount = (b < bits.into()).then_some(b as u32);
    Some(match operator {
        Binary::Add => a.wrapping_add(b),
        Binary::Sub => a.wrapping_sub(b),
        Binary::Mul => a.wrapping_mul(b),
        Binary::DivUnsigned => a.checked_div(b)?,
        Binary::RemUnsigned => a.checked_rem(b)?,
        Binary::DivSigned => ty.signed(a).checked_div(ty.signed(b))?.cast_unsigned(),
        Binary::RemSigned => ty.signed(a).checked_rem(ty.signed(b))?.cast_unsigned(),
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::ShiftLeft => a << amount?,
        Binary::ShiftRightUnsigned => a >> amount?,
        Binary::ShiftRightSigned => (ty.signed(a) >> amount?).cast_unsigned(),
        _ => return None,
    })
}

/// The operators work on any width, though `semantics` uses only 64 bits.
impl Domain for Term {
    fn constant(value: u64) -> Self {
        Self::number(64, value.into())
    }

    fn unary(&self, operator: Unary) -> Self {
        match operator {
            Unary::SignExtend(bits) => self.slice(0, bits).resized(self.bits(), true),
            Unary::ZeroExtend(bits) => self.slice(0, bits).resized(self.bits(), false),
            Unary::LeadingZeros => self.count_zeros((0..self.bits()).rev()),
            Unary::TrailingZeros => self.count_zeros(0..self.bits()),
        }
    }

    fn binary(&self, operator: Binary, other: &Self) -> Self {
        match operator {
            Binary::Equal => self.is(other).to_number(64),
            Binary::LessSigned => self.is_below(other, true).to_number(64),
            Binary::LessUnsigned => self.is_below(other, false).to_number(64),
            Binary::MulHighSigned => self.high_product(other, true),
            Binary::MulHighUnsigned => self.high_product(other, false),
            _ => self.arithmetic(operator, other),
        }
    }

    fn select(&self, if_one: &Self, if_zero: &Self) -> Self {
        self.is_nonzero().choice(if_one, if_zero)
    }
}
