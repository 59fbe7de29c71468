//! The errors of this module. They are `Copy` and never allocate.

use core::fmt;

use super::{Feature, Opcode, Operand, Rule};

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

/// The kinds of [`EncodeError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EncodeErrorKind {
    /// Too few or too many operands.
    OperandCount,
    /// A register of the wrong class, an immediate for a register, or the reverse.
    OperandClass,
    /// A value that the field cannot hold.
    OutOfRange,
    /// An immediate that is not a multiple of the field's step.
    Misaligned,
    /// Operands that break the opcode's [`Rule`].
    Rule,
    /// An instruction that the CPU does not have.
    MissingFeature,
}

impl EncodeError {
    pub(super) fn operand_count(opcode: Opcode, found: usize) -> Self {
        Self { opcode, cause: Cause::Count(found) }
    }

    pub(super) fn operand(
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

    pub(super) fn missing_feature(opcode: Opcode, feature: Feature) -> Self {
        Self { opcode, cause: Cause::Feature(feature) }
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

/// A name that failed to parse. It prints what would be valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownName(Wanted);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Wanted {
    Described(&'static str),
    Feature,
}

impl UnknownName {
    pub(super) const CPU: Self = Self(Wanted::Described("a CPU: generic, la464 or la664"));
    pub(super) const FEATURE: Self = Self(Wanted::Feature);
    pub(super) const FEATURE_SIGN: Self = Self(Wanted::Described("`+` or `-` before each feature"));
    pub(super) const GO_MNEMONIC: Self = Self(Wanted::Described("a Go mnemonic, such as AMADDDBW"));
    pub(super) const MNEMONIC: Self = Self(Wanted::Described("a mnemonic, such as amadd_db.w"));
    pub(super) const REGISTER: Self =
        Self(Wanted::Described("a register, such as $a0, $r4 or $fa0"));
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Wanted::Described(wanted) => write!(f, "expected {wanted}"),
            Wanted::Feature => {
                f.write_str("expected a feature, one of:")?;
                Feature::all_in(u16::MAX).try_for_each(|feature| write!(f, " {feature}"))
            }
        }
    }
}

impl core::error::Error for UnknownName {}
