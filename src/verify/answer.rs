//! What an encoder says to a vector.

use alloc::string::String;

use smallvec::SmallVec;

use super::process::Transcript;

/// An encoder's answer to one vector.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Answer {
    /// The machine code that it gave.
    Words(SmallVec<[u32; 2]>),
    /// It refused these operands.
    Reject,
    /// It does not have the instruction.
    Unsupported,
    /// It ended without a reply. The text says how.
    Crash(String),
    /// It was silent until the timeout.
    Hang,
    /// It replied with this text, which is none of the protocol's.
    Garbled(String),
    /// The vector cannot be spelled for it.
    Unasked,
    /// It was not asked, since the same opcode has already stopped it.
    Spared,
}

impl Answer {
    /// The answer of a process that gave no reply.
    pub(super) fn failure(transcript: &Transcript) -> Self {
        match transcript.status {
            Some(_) => Self::Crash(transcript.ending()),
            None => Self::Hang,
        }
    }
}
