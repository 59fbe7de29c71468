//! The encoder under test, and its answers.

use alloc::string::String;
use alloc::vec::Vec;
use core::time::Duration;
use std::ffi::OsString;
use std::process::Command;

use smallvec::SmallVec;

use super::pipe::Pipe;
use super::process::Transcript;
use super::tool::Tool;
use super::{Adapter, Vector};
use crate::error::Result;

/// An encoder's answer to one vector.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Answer {
    Words(SmallVec<[u32; 2]>),
    Reject,
    Unsupported,
    /// Holds how it ended.
    Crash(String),
    Hang,
    /// Holds what it said instead.
    Garbled(String),
    /// The vector cannot be spelled for it.
    Unasked,
    /// It was not asked, since the same opcode has already stopped it.
    Spared,
}

/// An encoder to [`verify`](super::verify).
#[derive(Clone, Debug)]
#[must_use]
pub struct Encoder {
    kind: Kind,
    patience: Duration,
}

#[derive(Clone, Debug)]
enum Kind {
    Pipe { program: OsString, arguments: Vec<OsString>, adapter: Adapter },
    Tool(Tool, Option<OsString>),
}

impl Encoder {
    const PATIENCE: Duration = Duration::from_secs(3);

    /// A program that answers each line of its input with a line, as `docs/verify.md` describes.
    pub fn command(
        program: impl Into<OsString>,
        arguments: impl IntoIterator<Item: Into<OsString>>,
        adapter: Adapter,
    ) -> Self {
        let arguments = arguments.into_iter().map(Into::into).collect();
        Self {
            kind: Kind::Pipe { program: program.into(), arguments, adapter },
            patience: Self::PATIENCE,
        }
    }

    /// An installed assembler: `program`, or else the one of the usual name on `PATH`.
    pub fn tool(tool: Tool, program: Option<OsString>) -> Self {
        Self { kind: Kind::Tool(tool, program), patience: 10 * Self::PATIENCE }
    }

    /// How long it may be silent before it counts as hung: 3 seconds, or 30 for a tool.
    pub fn timeout(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// The line that the encoder gets for a vector. A tool gets assembly, but is shown the protocol's line.
    pub(super) fn request(&self, vector: &Vector) -> String {
        let adapted = match &self.kind {
            Kind::Pipe { adapter, .. } => adapter.request(vector),
            Kind::Tool(..) => None,
        };
        adapted.unwrap_or_else(|| alloc::format!("{vector}"))
    }

    /// An answer for each vector. Those of one opcode are adjacent.
    pub(super) fn answers(&self, vectors: &[Vector]) -> Result<Vec<Answer>> {
        let (program, arguments, adapter) = match &self.kind {
            Kind::Tool(tool, program) => {
                return tool.answers(program.as_deref(), vectors, self.patience);
            }
            Kind::Pipe { program, arguments, adapter } => (program, arguments, adapter),
        };
        let requests = vectors
            .iter()
            .enumerate()
            .filter_map(|(index, vector)| Some((index, adapter.request(vector)?)));
        let mut command = Command::new(program);
        command.args(arguments);
        Pipe::new(command, self.patience, vectors).answers(requests.collect())
    }
}

impl Answer {
    pub(super) fn failure(transcript: &Transcript) -> Self {
        transcript.status.map_or(Self::Hang, |_| Self::Crash(transcript.ending()))
    }
}
