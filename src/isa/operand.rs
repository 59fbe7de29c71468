//! The operands of an instruction.

use core::fmt;

use super::reg::{Fcc, Fcsr, Fpr, Gpr, Reg, Scr, Vr, Xr};

/// A register or an immediate. Offsets are in bytes, as in assembly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Operand {
    /// A register.
    Reg(Reg),
    /// An immediate.
    Imm(i64),
}

impl From<Reg> for Operand {
    #[inline]
    fn from(reg: Reg) -> Self {
        Self::Reg(reg)
    }
}

macro_rules! from_register_types {
    ($($class:ident)*) => {$(
        impl From<$class> for Operand {
            #[inline]
            fn from(register: $class) -> Self {
                Self::Reg(register.into())
            }
        }
    )*};
}

from_register_types!(Gpr Fpr Vr Xr Fcc Fcsr Scr);

impl From<i64> for Operand {
    #[inline]
    fn from(value: i64) -> Self {
        Self::Imm(value)
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reg(reg) => reg.fmt(f),
            Self::Imm(value) => value.fmt(f),
        }
    }
}
