//! The caller's x86-64 registers, and the checks that they suit an operation.

use super::{Lowering, NEW_PAIR, Strategy};
use crate::atomic::{RmwOp, Width};
use crate::error::{Result, error};
use crate::roles::{Roles, Shape};
use crate::x86::{Reg, Xmm};

/// Where an operand or a result lives. Make one with `From`: of a [`Reg`], of `[low, high]` for 128
/// bits, or of an [`Xmm`] for floating-point arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location(Shape<Reg, Xmm>);

impl From<Reg> for Location {
    fn from(register: Reg) -> Self {
        Self(Shape::One(register))
    }
}

impl From<[Reg; 2]> for Location {
    fn from(pair: [Reg; 2]) -> Self {
        Self(Shape::Pair(pair))
    }
}

impl From<Xmm> for Location {
    fn from(register: Xmm) -> Self {
        Self(Shape::Float(register))
    }
}

/// The x86-64 registers of one atomic operation, under the rules of [`lower::Regs`](crate::lower::Regs)
/// and of [`Lowering::fixed`].
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Regs<'a> {
    roles: Roles<Reg, Xmm>,
    scratch: &'a [Reg],
    float_scratch: Option<Xmm>,
}

/// Registers that suit their operation.
pub(super) struct Checked {
    pub(super) strategy: Strategy,
    pub(super) roles: Roles<Reg, Xmm>,
    pub(super) scratch: Option<Reg>,
    pub(super) float_scratch: Option<Xmm>,
}

impl<'a> Regs<'a> {
    /// No registers, which suits a fence.
    pub fn new() -> Self {
        Self::default()
    }

    /// Input: the object's address.
    pub fn address(mut self, register: Reg) -> Self {
        self.roles.address = Some(register);
        self
    }

    /// Input: what is stored, or combined with the old contents.
    pub fn value(mut self, location: impl Into<Location>) -> Self {
        self.roles.value = Some(location.into().0);
        self
    }

    /// Input: what a compare-exchange expects to find.
    pub fn expected(mut self, location: impl Into<Location>) -> Self {
        self.roles.expected = Some(location.into().0);
        self
    }

    /// Output: the old contents.
    pub fn result(mut self, location: impl Into<Location>) -> Self {
        self.roles.result = Some(location.into().0);
        self
    }

    /// Output: 1 if a compare-exchange stored, else 0. ZF says the same, for a branch.
    pub fn success(mut self, register: Reg) -> Self {
        self.roles.success = Some(register);
        self
    }

    /// General registers that the sequence may overwrite.
    pub fn scratch(self, registers: &'a [Reg]) -> Self {
        Self { scratch: registers, ..self }
    }

    /// An SSE register that the sequence may overwrite.
    pub fn float_scratch(self, register: Xmm) -> Self {
        Self { float_scratch: Some(register), ..self }
    }

    pub(super) fn checked(&self, lowering: &Lowering) -> Result<Checked> {
        let Self { roles, scratch, float_scratch } = *self;
        roles.check(lowering.atomic)?;
        let strategy = lowering.strategy(roles.result.is_some());
        let atomic = lowering.atomic;
        if let Some((register, why)) = self.clash(strategy, atomic.width) {
            return Err(error!(Operand, "`{atomic}`: {register} {why}"));
        }
        if let Some(xmm) = float_scratch
            && [roles.value, roles.result].contains(&Some(Shape::Float(xmm)))
        {
            return Err(error!(
                Operand,
                "`{atomic}`: the scratch SSE register is the value or the result"
            ));
        }
        Ok(Checked { strategy, roles, scratch: scratch.first().copied(), float_scratch })
    }

    /// A register that has two roles which it cannot have together, and a phrase that says which.
    fn clash(&self, strategy: Strategy, width: Width) -> Option<(Reg, &'static str)> {
        let roles = &self.roles;
        let fixed = strategy.fixed(width);
        // A value that `cmpxchg16b` stores unchanged may already be where that wants it.
        let is_in_place = matches!(strategy, Strategy::CmpXchg | Strategy::Loop(RmwOp::Xchg))
            && roles.value == Some(Shape::Pair(NEW_PAIR));
        let value = if is_in_place { &[] } else { general(&roles.value) };
        let kept = || value.iter().chain(&roles.address);
        let outputs = || general(&roles.result).iter().chain(&roles.success);
        let taken = || kept().chain(general(&roles.expected)).chain(outputs()).chain(fixed);
        if let Some(&input) = kept().find(|input| fixed.contains(input)) {
            return Some((input, "is an input, but `cmpxchg` needs it"));
        }
        for output in outputs() {
            if outputs().filter(|&other| other == output).count() > 1 {
                return Some((*output, "holds two outputs"));
            }
        }
        let shared = self.scratch.iter().find(|&scratch| taken().any(|other| other == scratch))?;
        Some((*shared, "cannot be scratch: it is an operand, an output or fixed"))
    }
}

/// The general registers of a location, the low one first.
pub(super) fn general(location: &Option<Shape<Reg, Xmm>>) -> &[Reg] {
    match location {
        Some(Shape::One(register)) => core::slice::from_ref(register),
        Some(Shape::Pair(pair)) => pair,
        _ => &[],
    }
}
