//! The encoder under test, and its answers.

use alloc::string::String;
use alloc::vec::Vec;
use core::time::Duration;
use std::ffi::OsString;
use std::process::Command;

use super::answer::Answer;
use super::pipe::Pipe;
use super::tool::Tool;
use super::{Adapter, Vector};
use crate::error::Result;

/// An encoder to [`verify`](super::verify).
#[derive(Clone, Debug)]
#[must_use]
pub struct Encoder {
    interface: Interface,
    timeout: Duration,
}

/// How an encoder is asked: over the protocol's pipes, or as an assembler with files.
#[derive(Clone, Debug)]
enum Interface {
    Pipe { program: OsString, arguments: Vec<OsString>, adapter: Adapter },
    Tool(Tool, Option<OsString>),
}

impl Encoder {
    const DEFAULT_TIMEOUT: Duration = Duration::from_secs(3);

    /// A program that answers each line of its input with a line, as `docs/verify.md` describes.
    pub fn command(
        program: impl Into<OsString>,
        arguments: impl IntoIterator<Item: Into<OsString>>,
        adapter: Adapter,
    ) -> Self {
        let arguments = arguments.into_iter().map(Into::into).collect();
        Self {
            interface: Interface::Pipe { program: program.into(), arguments, adapter },
            timeout: Self::DEFAULT_TIMEOUT,
        }
    }

    /// An installed assembler: `program`, or else the one of the usual name on `PATH`.
    pub fn tool(tool: Tool, program: Option<OsString>) -> Self {
        Self { interface: Interface::Tool(tool, program), timeout: 10 * Self::DEFAULT_TIMEOUT }
    }

    /// How long it may be silent before it counts as hung: 3 seconds, or 30 for a tool.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// The line that the encoder gets for a vector. A tool gets assembly, but is shown the protocol's
    /// line.
    pub(super) fn request(&self, vector: &Vector) -> String {
        let adapted = match &self.interface {
            Interface::Pipe { adapter, .. } => adapter.request(vector),
            Interface::Tool(..) => None,
        };
        adapted.unwrap_or_else(|| alloc::format!("{vector}"))
    }

    /// An answer for each vector. The vectors of one opcode must be adjacent.
    pub(super) fn answers(&self, vectors: &[Vector]) -> Result<Vec<Answer>> {
        let (program, arguments, adapter) = match &self.interface {
            Interface::Tool(tool, program) => {
                return tool.answers(program.as_deref(), vectors, self.timeout);
            }
            Interface::Pipe { program, arguments, adapter } => (program, arguments, adapter),
        };
        let requests = vectors
            .iter()
            .enumerate()
            .filter_map(|(index, vector)| Some((index, adapter.request(vector)?)));
        let mut command = Command::new(program);
        command.args(arguments);
        Pipe::new(command, self.timeout, vectors).answers(requests.collect())
    }
}
