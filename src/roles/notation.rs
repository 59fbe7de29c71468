//! The registers of an operation as text: `address=$s1,value=$s2+$s3,scratch=$t4+$ft0`.

use alloc::vec::Vec;
use core::fmt;

use super::{Roles, Shape};
use crate::error::{Error, Result, error};
use crate::isa::{Fpr, Gpr, Reg, RegClass};

#[derive(Clone, Debug, Default)]
pub(crate) struct Assignment {
    pub(crate) roles: Roles<Gpr, Fpr>,
    pub(crate) scratch: Vec<Reg>,
}

impl Assignment {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let mut assignment = Self::default();
        for item in text.split(',').map(str::trim).filter(|item| !item.is_empty()) {
            let (role, names) = item.split_once('=').unwrap_or((item, ""));
            let role = role.trim();
            let registers = || names.split('+').map(|name| register(role, name.trim()));
            let shape = || shape(role, &registers().collect::<Result<Vec<_>>>()?);
            let one = || match shape()? {
                Shape::One(register) => Ok(register),
                _ => Err(error!(Operand, "`{role}` takes one general register")),
            };
            let roles = &mut assignment.roles;
            let is_repeated = match role {
                "address" => roles.address.replace(one()?).is_some(),
                "value" => roles.value.replace(shape()?).is_some(),
                "expected" => roles.expected.replace(shape()?).is_some(),
                "result" => roles.result.replace(shape()?).is_some(),
                "success" => roles.success.replace(one()?).is_some(),
                "scratch" => {
                    assignment.scratch.extend(registers().collect::<Result<Vec<_>>>()?);
                    false
                }
                _ => {
                    return Err(error!(Syntax, "there is no role `{}`", role.escape_debug())
                        .with_help(
                            "the roles are address, value, expected, result, success and scratch",
                        ));
                }
            };
            if is_repeated {
                return Err(error!(Syntax, "`{role}` is given twice"));
            }
        }
        Ok(assignment)
    }
}

fn register(role: &str, name: &str) -> Result<Reg> {
    Reg::from_bare_name(name.trim_start_matches('$').as_bytes())
        .ok_or_else(|| no_register(role, name))
}

fn no_register(role: &str, name: &str) -> Error {
    if name.is_empty() {
        return error!(Syntax, "`{role}` lacks a register")
            .with_help("in a shell, a `$` needs single quotes");
    }
    error!(Syntax, "`{}` is no register", name.escape_debug())
}

fn shape(role: &str, registers: &[Reg]) -> Result<Shape<Gpr, Fpr>> {
    let is_general = registers.iter().all(|register| register.class() == RegClass::Gpr);
    match *registers {
        [one] if is_general => Ok(Shape::One(Gpr(one.number()))),
        [low, high] if is_general => Ok(Shape::Pair([low, high].map(|half| Gpr(half.number())))),
        [float] if float.class() == RegClass::Fpr => Ok(Shape::Float(Fpr(float.number()))),
        _ => Err(error!(
            Operand,
            "`{role}` takes a general or a float register, or a pair as `low+high`"
        )),
    }
}

impl Shape<Gpr, Fpr> {
    /// The low half first.
    pub(crate) fn registers(self) -> Vec<Reg> {
        match self {
            Self::One(register) => [register.into()].into(),
            Self::Pair(halves) => halves.map(Reg::from).into(),
            Self::Float(register) => [register.into()].into(),
        }
    }
}

impl fmt::Display for Assignment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Roles { address, value, expected, result, success } = self.roles;
        let roles = [
            ("address", address.map(Shape::One)),
            ("expected", expected),
            ("value", value),
            ("result", result),
            ("success", success.map(Shape::One)),
        ];
        let given = roles.into_iter().filter_map(|(role, shape)| Some((role, shape?.registers())));
        let mut separator = "";
        for (role, registers) in given.chain([("scratch", self.scratch.clone())]) {
            for (index, register) in registers.iter().enumerate() {
                match index {
                    0 => write!(f, "{separator}{role}={register}")?,
                    _ => write!(f, "+{register}")?,
                }
                separator = ",";
            }
        }
        Ok(())
    }
}
