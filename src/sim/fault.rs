//! Why an instruction cannot be executed.

use core::fmt;

use crate::elf::read::relocation_name;
use crate::isa::{Feature, Opcode};

/// What stops an instruction. It prints as a phrase whose subject is that instruction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fault {
    Unmapped(u64),
    ReadOnly(u64),
    Misaligned(u64),
    NotExecutable(u64),
    /// The bytes await a relocation of this type, which the loader could not apply.
    Unrelocated(u32),
    /// A store needs more of the host's memory than a simulation may take.
    OutOfMemory,
    /// The word is no instruction.
    Undefined(u32),
    MissingFeature(Feature),
    /// The operands break the opcode's rule.
    RegisterOverlap,
    /// An `sc` differs from the pending `ll` in address or width.
    UnpairedSc,
    /// `break`, `ud`, a failed bound check or an enabled floating-point exception.
    Trap,
    Unsimulated(Opcode),
    /// An access of 32 bytes reaches the location that is checked. Nothing says which parts of it are atomic.
    #[cfg(feature = "check")]
    WideAccess,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Unmapped(address) => write!(f, "accesses unmapped memory at {address:#x}"),
            Self::ReadOnly(address) => write!(f, "writes to read-only memory at {address:#x}"),
            Self::Misaligned(address) => write!(f, "accesses the misaligned address {address:#x}"),
            Self::NotExecutable(address) => write!(f, "jumps to data at {address:#x}"),
            Self::Unrelocated(kind) => match relocation_name(kind) {
                Some(name) => write!(f, "needs an {name} that the simulator cannot apply"),
                None => write!(f, "needs a relocation of the unknown type {kind}"),
            },
            Self::OutOfMemory => f.write_str("uses more than the simulator's 1 GiB of memory"),
            Self::Undefined(word) => write!(f, "is the undefined instruction {word:#010x}"),
            Self::MissingFeature(feature) => write!(f, "needs `{feature}`, which the CPU lacks"),
            Self::RegisterOverlap => f.write_str("has operands that the manual forbids together"),
            Self::UnpairedSc => f.write_str("differs in address or width from the `ll` before it"),
            Self::Trap => f.write_str("traps"),
            Self::Unsimulated(opcode) => write!(f, "is `{opcode}`, which is not simulated"),
            #[cfg(feature = "check")]
            Self::WideAccess => f.write_str("reaches the location with an access of 32 bytes"),
        }
    }
}
