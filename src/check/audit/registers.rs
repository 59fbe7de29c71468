//! Sets of general registers, and those that an instruction reads, writes and hands on.

use core::ops::{BitAnd, BitOr};

use super::code::Flow;
use crate::isa::{Field, Gpr, Inst, RegClass};

/// A set of general registers.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Set(u32);

/// The psABI's roles.
impl Set {
    /// `$a0` and `$a1`.
    pub(super) const RESULTS: Self = Self::range(4, 5);
    /// `$a1`, which is a result only if `$a0` is.
    pub(super) const SECOND_RESULT: Self = Self::range(5, 5);
    /// `$a0` to `$a7`.
    pub(super) const ARGUMENTS: Self = Self::range(4, 11);
    /// `$tp`, `$sp`, and `$r21` to `$s8`.
    pub(super) const PRESERVED: Self = Self(Self::range(2, 3).0 | Self::range(21, 31).0);
    pub(super) const STACK: Self = Self::range(3, 3);
    pub(super) const ALL: Self = Self::range(1, 31);

    /// The registers from `first` to `last`, both included.
    const fn range(first: u32, last: u32) -> Self {
        Self(u32::MAX >> (31 - last) & u32::MAX << first)
    }

    /// One register. `$zero` is in no set, since it holds nothing.
    pub(super) fn of(register: Gpr) -> Self {
        Self(1 << register.number() & Self::ALL.0)
    }

    /// The register of an operand, if it is a general one.
    pub(super) fn operand(inst: Inst, index: usize) -> Self {
        match inst.opcode().fields()[index].class() {
            Some(RegClass::Gpr) => Self::of(Gpr(inst.value(index) as u8)),
            _ => Self::default(),
        }
    }

    fn operands(inst: Inst, is_chosen: fn(&Field) -> bool) -> Self {
        let chosen = inst.opcode().fields().iter().zip(0..).filter(|(field, _)| is_chosen(field));
        chosen.fold(Self::default(), |set, (_, index)| set | Self::operand(inst, index))
    }

    pub(super) fn read_by(inst: Inst) -> Self {
        Self::operands(inst, Field::is_read)
    }

    pub(super) fn written_by(inst: Inst, flow: Flow) -> Self {
        match flow {
            Flow::Call(_) => Self::ALL.without(Self::PRESERVED),
            _ => Self::operands(inst, Field::is_written),
        }
    }

    /// The registers that code elsewhere may look at, once control has gone this way.
    pub(super) fn handed_on(flow: Flow) -> Self {
        match flow {
            Flow::Return => Self::RESULTS | Self::PRESERVED,
            Flow::Call(_) => Self::ARGUMENTS,
            Flow::Jump(None) | Flow::Branch(None) => Self::ARGUMENTS | Self::PRESERVED,
            Flow::Indirect => Self::ALL,
            _ => Self::default(),
        }
    }

    pub(super) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(super) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub(super) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// This set with `written` in it or out of it.
    pub(super) fn updated(self, written: Self, is_in: bool) -> Self {
        if is_in { self | written } else { self.without(written) }
    }

    pub(super) fn numbers(self) -> impl Iterator<Item = usize> {
        // Each step clears the lowest bit that is set.
        let rest = |&bits: &u32| Some(bits & bits.wrapping_sub(1));
        let sets = core::iter::successors(Some(self.0), rest).take_while(|&bits| bits != 0);
        sets.map(|bits| bits.trailing_zeros() as usize)
    }
}

impl BitOr for Set {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Set {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
