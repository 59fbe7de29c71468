//! The caller's registers, and the checks that they suit an operation.

use alloc::vec::Vec;
use core::fmt;

use super::{Lowering, Overlap};
use crate::error::{Result, error};
use crate::isa::{Fcc, Fpr, Gpr, Reg, RegClass};
use crate::roles::{Assignment, Roles, Shape};

/// Where an operand or a result lives. Make one with `From`:
///
/// - a [`Gpr`] for up to 64 bits, including floats that are only loaded, stored or exchanged;
/// - `[low, high]`, two `Gpr`s, for 128 bits;
/// - an [`Fpr`] for floating-point arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location(Shape<Gpr, Fpr>);

impl From<Gpr> for Location {
    fn from(register: Gpr) -> Self {
        Self(Shape::One(register))
    }
}

impl From<[Gpr; 2]> for Location {
    fn from(pair: [Gpr; 2]) -> Self {
        Self(Shape::Pair(pair))
    }
}

impl From<Fpr> for Location {
    fn from(register: Fpr) -> Self {
        Self(Shape::Float(register))
    }
}

/// The registers of one atomic operation.
///
/// Inputs may share registers with each other and with outputs. Scratch registers are distinct from
/// everything. An output that is left out is not computed.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Regs<'a> {
    roles: Roles<Gpr, Fpr>,
    scratch: &'a [Gpr],
    float_scratch: Option<Fpr>,
    flag_scratch: Option<Fcc>,
}

impl<'a> Regs<'a> {
    /// No registers, which suits a fence.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads `address=$s1,value=$s2+$s3,scratch=$t4+$t5+$ft0`, where `+` joins the low and the high half,
    /// or lists scratch registers. The general ones among those are kept in `scratch`.
    pub fn parse(text: &str, scratch: &'a mut Vec<Gpr>) -> Result<Self> {
        let assignment = Assignment::parse(text)?;
        let of_class = |class| {
            assignment.scratch.iter().filter(move |it| it.class() == class).map(|it| it.number())
        };
        *scratch = of_class(RegClass::Gpr).map(Gpr).collect();
        let float_scratch = of_class(RegClass::Fpr).chain(of_class(RegClass::Vr)).next().map(Fpr);
        let flag_scratch = of_class(RegClass::Fcc).next().map(Fcc);
        Ok(Self { roles: assignment.roles, scratch, float_scratch, flag_scratch })
    }

    /// Input: the object's address.
    pub fn address(self, register: Gpr) -> Self {
        Self { roles: Roles { address: Some(register), ..self.roles }, ..self }
    }

    /// Input: what is stored, or combined with the old contents.
    pub fn value(self, location: impl Into<Location>) -> Self {
        Self { roles: Roles { value: Some(location.into().0), ..self.roles }, ..self }
    }

    /// Input: what a compare-exchange expects to find.
    pub fn expected(self, location: impl Into<Location>) -> Self {
        Self { roles: Roles { expected: Some(location.into().0), ..self.roles }, ..self }
    }

    /// Output: the old contents.
    pub fn result(self, location: impl Into<Location>) -> Self {
        Self { roles: Roles { result: Some(location.into().0), ..self.roles }, ..self }
    }

    /// Output: 1 if a compare-exchange stored, else 0.
    pub fn success(self, register: Gpr) -> Self {
        Self { roles: Roles { success: Some(register), ..self.roles }, ..self }
    }

    /// General registers that the sequence may overwrite.
    pub fn scratch(self, registers: &'a [Gpr]) -> Self {
        Self { scratch: registers, ..self }
    }

    /// A floating-point register that the sequence may overwrite, with the vector register around it.
    pub fn float_scratch(self, register: Fpr) -> Self {
        Self { float_scratch: Some(register), ..self }
    }

    /// A condition flag that the sequence may overwrite.
    pub fn flag_scratch(self, flag: Fcc) -> Self {
        Self { flag_scratch: Some(flag), ..self }
    }

    pub(super) fn checked(&self, lowering: &Lowering) -> Result<Checked<'a>> {
        let roles = &self.roles;
        roles.check(lowering.atomic)?;
        let mut checked = Checked {
            address: roles.address.unwrap_or(Gpr::ZERO),
            value: gprs(roles.value),
            expected: gprs(roles.expected),
            result: gprs(roles.result),
            success: roles.success.filter(|&register| register != Gpr::ZERO),
            float_value: fpr(roles.value).unwrap_or(Fpr::FA0),
            float_result: fpr(roles.result),
            scratch: self.scratch,
            float_scratch: self.float_scratch.unwrap_or(Fpr::FA0),
            flag_scratch: self.flag_scratch.unwrap_or(Fcc::FCC0),
            is_old_in_scratch: false,
        };
        checked.is_old_in_scratch = !checked.can_result_hold_old(lowering);
        self.check_overlaps(&checked, lowering)?;
        self.check_enough_scratch(lowering, checked.is_old_in_scratch)?;
        Ok(checked)
    }

    fn check_overlaps(&self, checked: &Checked<'_>, lowering: &Lowering) -> Result<()> {
        let refuse =
            |register: Reg, why| Err(error!(Operand, "`{}`: {register} {why}", lowering.atomic));
        let mut outputs = 0;
        for register in
            checked.result.into_iter().chain(checked.success).filter(|&r| r != Gpr::ZERO)
        {
            if outputs & bit(register) != 0 {
                return refuse(register.into(), "holds two outputs");
            }
            outputs |= bit(register);
        }
        let data = set(&checked.value) | set(&checked.expected);
        if lowering.overwrites_address() && data & bit(checked.address) != 0 {
            return refuse(
                checked.address.into(),
                "is an address to clobber, and another input too",
            );
        }
        let inputs = data | bit(checked.address);
        let mut taken = 0;
        for &register in self.scratch {
            let why = match bit(register) {
                0 => Some("cannot be scratch"),
                own if outputs & own != 0 => Some("cannot be scratch: it is an output"),
                own if inputs & own != 0 => Some("cannot be scratch: it is an input"),
                own if taken & own != 0 => Some("cannot be scratch twice"),
                _ => None,
            };
            if let Some(why) = why {
                return refuse(register.into(), why);
            }
            taken |= bit(register);
        }
        if let Some(register) = self.float_scratch
            && [fpr(self.roles.value), fpr(self.roles.result)].contains(&Some(register))
        {
            return refuse(register.into(), "cannot be scratch: it is the value or the result");
        }
        Ok(())
    }

    fn check_enough_scratch(&self, lowering: &Lowering, is_old_in_scratch: bool) -> Result<()> {
        let for_old = if is_old_in_scratch { lowering.scratch_for_old() } else { 0 };
        let classes = [
            (RegClass::Gpr, self.scratch.len(), for_old),
            (RegClass::Fpr, self.float_scratch.is_some().into(), 0),
            (RegClass::Fcc, self.flag_scratch.is_some().into(), 0),
        ];
        for (class, given, extra) in classes {
            let needed = lowering.temporaries(class) + extra;
            if given < needed {
                let atomic = lowering.atomic;
                return Err(error!(
                    Operand,
                    "`{atomic}` needs {needed} scratch {class}(s) here, but has {given}"
                ));
            }
        }
        Ok(())
    }
}

/// Registers that suit their operation. A general register that is not there reads as `$zero`.
pub(super) struct Checked<'a> {
    pub(super) address: Gpr,
    pub(super) value: [Gpr; 2],
    pub(super) expected: [Gpr; 2],
    pub(super) result: [Gpr; 2],
    pub(super) success: Option<Gpr>,
    pub(super) float_value: Fpr,
    pub(super) float_result: Option<Fpr>,
    pub(super) scratch: &'a [Gpr],
    pub(super) float_scratch: Fpr,
    pub(super) flag_scratch: Fcc,
    /// Whether scratch registers must hold the old contents, since the result's cannot.
    pub(super) is_old_in_scratch: bool,
}

impl Checked<'_> {
    /// Whether the sequence can load the old contents straight into the result. It cannot if that
    /// would overwrite an input that is still needed, or if it needs them and there is no result.
    fn can_result_hold_old(&self, lowering: &Lowering) -> bool {
        let mut inputs = bit(self.address) | set(&self.value);
        match lowering.overlap() {
            Overlap::Free => return true,
            // Only the success flag needs the expected value once the AMCAS has run.
            Overlap::Expected if self.success.is_none() => {}
            _ => inputs |= set(&self.expected),
        }
        let result = &self.result[..lowering.scratch_for_old()];
        let overwrites_input = inputs & set(result) != 0;
        let is_missing = lowering.reads_old() && result.contains(&Gpr::ZERO);
        !overwrites_input && !is_missing
    }
}

fn gprs(location: Option<Shape<Gpr, Fpr>>) -> [Gpr; 2] {
    match location {
        Some(Shape::One(register)) => [register, Gpr::ZERO],
        Some(Shape::Pair(pair)) => pair,
        _ => [Gpr::ZERO; 2],
    }
}

fn fpr(location: Option<Shape<Gpr, Fpr>>) -> Option<Fpr> {
    match location {
        Some(Shape::Float(register)) => Some(register),
        _ => None,
    }
}

/// The register as a member of a set of 32 bits. `$zero` clashes with nothing, so its bit is left out.
fn bit(register: Gpr) -> u32 {
    (1 << register.number()) & !1
}

fn set(registers: &[Gpr]) -> u32 {
    registers.iter().fold(0, |set, &register| set | bit(register))
}

/// It prints as the command's `--regs` and `check::operation` take it.
impl fmt::Display for Regs<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let others =
            self.float_scratch.map(Reg::from).into_iter().chain(self.flag_scratch.map(Reg::from));
        let scratch = self.scratch.iter().map(|&register| register.into()).chain(others).collect();
        Assignment { roles: self.roles, scratch }.fmt(f)
    }
}
