//! Why operands are refused. A field can say that much without knowing its opcode.

/// The kinds of [`EncodeError`](super::EncodeError).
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
    /// Operands that break the opcode's [`Rule`](super::Rule).
    Rule,
    /// An instruction that the CPU does not have.
    MissingFeature,
}
