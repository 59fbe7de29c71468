//! Which general registers differ by a known amount, along one path.

use core::ops::Range;

use super::code::{Code, Flow, PlacedInst};
use super::registers::Set;
use crate::isa::{Addressing, Gpr};
use crate::semantics::partial::{self, Partial};
use crate::semantics::{self, Binary, Domain, Unary};

/// The constants that are kept in a register: those that one 12-bit immediate can give.
const SMALL_CONSTANTS: Range<i64> = -2048..4096;

/// Some unknown number plus a known one.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Value {
    /// Names the unknown: a register as it was at the start, or as one instruction left it.
    base: u32,
    offset: i32,
}

impl Value {
    pub(super) const ZERO: Self = Self { base: 0, offset: 0 };

    /// `None` if the constant is too large to be an offset.
    pub(super) fn constant(constant: u64) -> Option<Self> {
        Some(Self::ZERO.plus(constant.cast_signed().try_into().ok()?))
    }

    fn plus(self, offset: i32) -> Self {
        Self { offset: self.offset.wrapping_add(offset), ..self }
    }

    /// How far this is above `other`, if that is known.
    pub(super) fn above(self, other: Self) -> Option<i32> {
        (self.base == other.base).then(|| self.offset.wrapping_sub(other.offset))
    }
}

/// The value of each general register, as far as copies and the addition of constants tell.
#[derive(Clone, PartialEq)]
pub(super) struct Values([Value; 32]);

impl Values {
    pub(super) fn new() -> Self {
        Self(core::array::from_fn(|number| Value { base: number as u32, offset: 0 }))
    }

    pub(super) fn of(&self, register: Gpr) -> Value {
        self.0[usize::from(register.number())]
    }

    pub(super) fn is_in(&self, set: Set, value: Value) -> bool {
        set.numbers().any(|number| self.0[number] == value)
    }

    /// The address of an access, unless it is the sum of two unknowns. An access with a bound has none
    /// here, since it may trap instead, and so is no part of an atomic sequence.
    pub(super) fn address(&self, site: PlacedInst) -> Option<Value> {
        let addressing = site.inst.opcode().addressing()?;
        if matches!(addressing, Addressing::AboveBound | Addressing::UpToBound) {
            return None;
        }
        semantics::address(site.inst, |register| self.term(register))?.value()
    }

    pub(super) fn execute(&mut self, code: &Code<'_>, site: PlacedInst, flow: Flow) {
        let known = match partial::result(site.inst, |register| self.term(register)) {
            // The linker has yet to fill in the immediate.
            _ if code.relocation(site.place).is_some() => None,
            Term::Literal(constant) if !SMALL_CONSTANTS.contains(&constant.cast_signed()) => None,
            term => term.value(),
        };
        let word = (site.place.offset / 4) as u32;
        for number in Set::written_by(site.inst, flow).numbers() {
            // A name of its own for each register of each word. The bases below 32 are those of the start.
            let base = word.wrapping_add(1) << 5 | number as u32;
            self.0[number] = known.unwrap_or(Value { base, offset: 0 });
        }
    }

    fn term(&self, register: Gpr) -> Term {
        match self.of(register) {
            Value::ZERO => Term::Literal(0),
            value => Term::Sum(value),
        }
    }
}

/// The domain in which an instruction is evaluated.
///
/// A constant in a register takes part only in sums and copies. To fold it through everything would
/// give each turn of a counted loop a new state, and a walk would give up before the loop's exit.
#[derive(Clone, Copy)]
enum Term {
    /// Computed from immediates and zero alone.
    Literal(u64),
    Sum(Value),
    Unknown,
}

impl Term {
    fn value(self) -> Option<Value> {
        match self {
            Self::Literal(constant) => Value::constant(constant),
            Self::Sum(value) => Some(value),
            Self::Unknown => None,
        }
    }

    /// This term plus `addend`, if that is a constant.
    fn plus(self, addend: Self) -> Option<Value> {
        let constant = addend.value()?.above(Value::ZERO)?;
        Some(self.value()?.plus(constant))
    }
}

impl Domain for Term {
    fn constant(value: u64) -> Self {
        Self::Literal(value)
    }

    fn unary(&self, operator: Unary) -> Self {
        match self {
            Self::Literal(constant) => Self::Literal(constant.unary(operator)),
            _ => Self::Unknown,
        }
    }

    fn binary(&self, operator: Binary, other: &Self) -> Self {
        match (*self, operator, *other) {
            (Self::Literal(a), _, Self::Literal(b)) => Self::Literal(a.binary(operator, &b)),
            (a, Binary::Add, b) => a.plus(b).or(b.plus(a)).map_or(Self::Unknown, Self::Sum),
            (copied, Binary::Or, Self::Literal(0)) | (Self::Literal(0), Binary::Or, copied) => {
                copied
            }
            _ => Self::Unknown,
        }
    }

    fn select(&self, if_one: &Self, if_zero: &Self) -> Self {
        match self {
            Self::Literal(0) => *if_zero,
            Self::Literal(_) => *if_one,
            _ => Self::Unknown,
        }
    }
}

impl Partial for Term {
    const UNKNOWN: Self = Self::Unknown;
}
