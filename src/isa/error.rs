//! Why an instruction cannot be encoded. The error is `Copy` and never allocates.

use core::fmt;

use super::{Cpu, EncodeErrorKind, Feature, Opcode, Operand, Rule};

/// Why an instruction cannot be encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EncodeError {
    opcode: Opcode,
    cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cause {
    Count(usize),
    Operand(EncodeErrorKind, usize, Operand),
    Rule(Rule, usize, Operand),
    Feature(Feature),
}

impl EncodeError {
    pub(crate) fn operand_count(opcode: Opcode, found: usize) -> Self {
        Self { opcode, cause: Cause::Count(found) }
    }

    pub(crate) fn operand(
        kind: EncodeErrorKind,
        opcode: Opcode,
        index: usize,
        found: Operand,
    ) -> Self {
        Self { opcode, cause: Cause::Operand(kind, index, found) }
    }

    pub(super) fn broken_rule(opcode: Opcode, rule: Rule, index: usize, found: Operand) -> Self {
        Self { opcode, cause: Cause::Rule(rule, index, found) }
    }

    /// What went wrong.
    pub fn kind(self) -> EncodeErrorKind {
        match self.cause {
            Cause::Count(_) => EncodeErrorKind::OperandCount,
            Cause::Operand(kind, ..) => kind,
            Cause::Rule(..) => EncodeErrorKind::Rule,
            Cause::Feature(_) => EncodeErrorKind::MissingFeature,
        }
    }

    /// The position of the operand at fault, counting from 0, if one is.
    pub(crate) fn operand_index(self) -> Option<usize> {
        match self.cause {
            Cause::Operand(_, index, _) | Cause::Rule(_, index, _) => Some(index),
            Cause::Count(_) | Cause::Feature(_) => None,
        }
    }
}

impl Opcode {
    /// Fails, naming the missing feature, unless `cpu` runs it.
    #[inline]
    pub fn require(self, cpu: Cpu) -> Result<(), EncodeError> {
        match cpu.first_missing(self.requirements()) {
            None => Ok(()),
            Some(feature) => Err(EncodeError { opcode: self, cause: Cause::Feature(feature) }),
        }
    }
}

impl fmt::Display for EncodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let opcode = self.opcode;
        let fields = self.opcode.fields();
        match self.cause {
            Cause::Count(found) => {
                write!(f, "`{}` takes {}", opcode.syntax(), fields.len())?;
                write!(f, " operand{}, not {found}", if fields.len() == 1 { "" } else { "s" })
            }
            Cause::Operand(_, index, found) => {
                let field = &fields[index];
                write!(f, "{} of `{opcode}` cannot be {found}: it must be {field}", field.name)
            }
            Cause::Rule(rule, index, found) => {
                write!(f, "{} of `{opcode}` cannot be {found} here: {rule}", fields[index].name)
            }
            Cause::Feature(feature) => {
                write!(f, "`{opcode}` needs the feature `{feature}`, which the chosen CPU lacks")
            }
        }
    }
}

impl core::error::Error for EncodeError {}
