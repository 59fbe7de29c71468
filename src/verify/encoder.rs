//! The encoder under test, and the protocol over its pipes.

use alloc::string::String;
use alloc::vec::Vec;
use core::time::Duration;
use std::ffi::OsString;
use std::process::Command;

use smallvec::SmallVec;

use super::process::{self, Transcript};
use super::tool::Tool;
use super::{Adapter, Vector};
use crate::error::{Result, error};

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
        let mut pipe = Pipe {
            command: Command::new(program),
            patience: self.patience,
            vectors,
            failures: 0,
            has_answered: false,
            answers: alloc::vec![Answer::Unsupported; vectors.len()],
        };
        pipe.command.args(arguments);
        pipe.ask_all(requests.collect())?;
        Ok(pipe.answers)
    }
}

/// After so many opcodes have stopped an encoder that has yet to answer, it is given up.
const HOPELESS: usize = 4;

/// The index of a vector, and its line.
type Request = (usize, String);

struct Pipe<'a> {
    command: Command,
    patience: Duration,
    vectors: &'a [Vector],
    answers: Vec<Answer>,
    failures: usize,
    has_answered: bool,
}

impl Pipe<'_> {
    fn ask_all(&mut self, mut pending: Vec<Request>) -> Result<()> {
        while let Some((answered, failure)) = self.ask(&pending)? {
            pending.drain(..answered);
            let (position, failure) = self.culprit(&pending, failure)?;
            let (culprit, _) = pending[position];
            self.answers[culprit] = failure;
            self.check_alive(culprit)?;
            // The rest of that opcode would mostly stop it again, and each hang costs the whole timeout.
            let opcode = self.vectors[culprit].opcode;
            let same = pending[position..]
                .iter()
                .take_while(|(index, _)| self.vectors[*index].opcode == opcode)
                .count();
            pending
                .drain(..position + same)
                .skip(position + 1)
                .for_each(|(index, _)| self.answers[index] = Answer::Spared);
        }
        Ok(())
    }

    /// An encoder that fails on everything has a fault that no vector is the cause of.
    fn check_alive(&mut self, culprit: usize) -> Result<()> {
        self.failures += 1;
        if self.failures < HOPELESS || self.has_answered {
            return Ok(());
        }
        let how =
            if let Answer::Crash(ending) = &self.answers[culprit] { ending } else { "it hangs" };
        Err(error!(Tool, "`{}` answers no request: {how}", self.command.get_program().display()))
    }

    /// An encoder that buffers its output loses replies as it dies, so the first request without one
    /// need not be the culprit. All before the culprit get their answers here.
    fn culprit(&mut self, pending: &[Request], mut failure: Answer) -> Result<(usize, Answer)> {
        let (mut start, mut end, mut stride) = (0, pending.len(), 1);
        while end - start > 1 {
            // Small steps at first and after each failure, since a run that passes is quick.
            let middle = start + stride.min((end - start) / 2);
            match self.ask(&pending[start..middle])? {
                None => (start, stride) = (middle, stride * 2),
                Some((answered, how)) => {
                    (start, end, stride, failure) = (start + answered, middle, 1, how)
                }
            }
        }
        Ok((start, failure))
    }

    /// Records the answers of one run. If that was cut short, returns how many it gave, and why.
    fn ask(&mut self, requests: &[Request]) -> Result<Option<(usize, Answer)>> {
        if requests.is_empty() {
            return Ok(None);
        }
        let input: Vec<u8> =
            requests.iter().flat_map(|(_, line)| line.bytes().chain([b'\n'])).collect();
        let transcript = process::run(&mut self.command, input, requests.len(), self.patience)?;
        let is_clean = transcript.status.is_some_and(|status| status.success());
        let whole = transcript.lines.iter().take_while(|line| is_clean || line.ends_with('\n'));
        let answered = whole
            .zip(requests)
            .map(|(line, (index, _))| self.answers[*index] = parse(line))
            .count();
        self.has_answered |= answered > 0;
        Ok((answered < requests.len()).then(|| (answered, Answer::failure(&transcript))))
    }
}

impl Answer {
    pub(super) fn failure(transcript: &Transcript) -> Self {
        transcript.status.map_or(Self::Hang, |_| Self::Crash(transcript.ending()))
    }
}

fn parse(line: &str) -> Answer {
    let word = |text: &str| {
        let digits = text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or(text);
        u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
    };
    match line.trim() {
        "reject" => Answer::Reject,
        "unsupported" => Answer::Unsupported,
        line => match line.split_whitespace().map(word).collect::<Option<SmallVec<_>>>() {
            Some(words) if !words.is_empty() => Answer::Words(words),
            _ => Answer::Garbled(crate::text::excerpt(line.as_bytes())),
        },
    }
}
