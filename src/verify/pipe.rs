//! The protocol over an encoder's pipes, and the search for the request that stops it.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::time::Duration;
use std::process::Command;

use smallvec::SmallVec;

use super::Vector;
use super::answer::Answer;
use super::process::{self, Transcript};
use crate::error::{Error, Result, error};

/// After so many opcodes have stopped an encoder that has yet to answer, it is given up.
const MAX_FAILURES_BEFORE_A_REPLY: usize = 4;
/// After so many crashes on one opcode, its other vectors are left out.
const MAX_CRASHES: usize = 4;

/// The index of a vector, and its line.
type Request = (usize, String);

pub(super) struct Pipe<'a> {
    command: Command,
    timeout: Duration,
    vectors: &'a [Vector],
    answers: Vec<Answer>,
    failures: usize,
    has_answered: bool,
}

/// How many answers a run gave before it was cut short, and why it was.
type Stop = (usize, Answer);

impl<'a> Pipe<'a> {
    pub(super) fn new(command: Command, timeout: Duration, vectors: &'a [Vector]) -> Self {
        let answers = alloc::vec![Answer::Unasked; vectors.len()];
        Self { command, timeout, vectors, answers, failures: 0, has_answered: false }
    }

    pub(super) fn answers(mut self, requests: Vec<Request>) -> Result<Vec<Answer>> {
        let mut pending = &requests[..];
        while let Some((answered, failure)) = self.ask(pending)? {
            pending = &pending[answered..];
            let done = self.find_culprit(pending, failure)?;
            let (last, _) = pending[done - 1];
            pending = &pending[done..];
            self.check_alive(last)?;
            if self.should_spare_opcode(last) {
                let opcode = self.vectors[last].opcode;
                while let [(index, _), rest @ ..] = pending
                    && self.vectors[*index].opcode == opcode
                {
                    self.answers[*index] = Answer::Spared;
                    pending = rest;
                }
            }
        }
        Ok(self.answers)
    }

    /// Whether to leave out the rest of this vector's opcode. A hang costs the whole timeout, and after
    /// a crash on the plain vector or on an illegal one, all that follow would crash too.
    fn should_spare_opcode(&self, last: usize) -> bool {
        let vector = &self.vectors[last];
        let same =
            (0..=last).rev().take_while(|&index| self.vectors[index].opcode == vector.opcode);
        let crashes = same.filter(|&index| matches!(self.answers[index], Answer::Crash(_))).count();
        match self.answers[last] {
            Answer::Hang => true,
            Answer::Crash(_) => {
                crashes >= MAX_CRASHES || vector.changed().is_empty() || vector.inst().is_err()
            }
            _ => false,
        }
    }

    /// Gives up on an encoder that fails on everything, since no vector is the cause of that.
    fn check_alive(&mut self, last: usize) -> Result<()> {
        self.failures += 1;
        if self.failures < MAX_FAILURES_BEFORE_A_REPLY || self.has_answered {
            return Ok(());
        }
        let how = if let Answer::Crash(ending) = &self.answers[last] { ending } else { "it hangs" };
        Err(self.error(&format!("answers no request: {how}")))
    }

    /// An encoder that buffers its output loses replies as it dies, so the first request without one
    /// need not be the culprit. Records answers up to one that fails alone, and returns how many.
    fn find_culprit(&mut self, pending: &[Request], mut failure: Answer) -> Result<usize> {
        let mut start = 0;
        let mut end = pending.len();
        let mut stride = 1;
        while start < end {
            // Small steps at first and after each failure, since a run that passes is quick.
            let middle = start + stride.min((end - start).div_ceil(2));
            match self.ask(&pending[start..middle])? {
                None => {
                    start = middle;
                    stride *= 2;
                }
                Some((_, how)) if middle == start + 1 => {
                    self.answers[pending[start].0] = how;
                    return Ok(middle);
                }
                Some((answered, how)) => {
                    start += answered;
                    end = middle;
                    stride = 1;
                    failure = how;
                }
            }
        }
        // No request is the cause. Silence was only that of a slow encoder with a buffer.
        if let Answer::Crash(ending) = failure {
            let ending = format!("{ending}, but only at the end of a run of many requests");
            self.answers[pending[end - 1].0] = Answer::Crash(ending);
        }
        Ok(end)
    }

    /// Runs the encoder once and records its answers. Returns `None` if it answered every request.
    fn ask(&mut self, requests: &[Request]) -> Result<Option<Stop>> {
        if requests.is_empty() {
            return Ok(None);
        }
        let input: Vec<u8> =
            requests.iter().flat_map(|(_, line)| line.bytes().chain([b'\n'])).collect();
        let transcript = process::run(&mut self.command, input, requests.len(), self.timeout)?;
        let is_clean = transcript.status.is_some_and(|status| status.success());
        // An encoder that dies may leave half a line.
        let whole = transcript.lines.iter().take_while(|line| is_clean || line.ends_with('\n'));
        let mut answered = 0;
        for (line, (index, _)) in whole.zip(requests) {
            self.answers[*index] = parse(line);
            answered += 1;
        }
        self.has_answered |= answered > 0;
        if answered < requests.len() {
            return Ok(Some((answered, Answer::failure(&transcript))));
        }
        self.check_end(&transcript)?;
        Ok(None)
    }

    /// Refuses a run that ends badly after its last reply. A line too many shifts all later replies, so
    /// that none of them can be judged.
    fn check_end(&self, transcript: &Transcript) -> Result<()> {
        if transcript.has_surplus {
            let stray = transcript.lines.iter().find_map(|line| match parse(line) {
                Answer::Garbled(text) => Some(format!(", such as `{text}`")),
                _ => None,
            });
            let stray = stray.unwrap_or_default();
            return Err(self.error(&format!("prints more lines than it gets requests{stray}")));
        }
        match transcript.status {
            Some(status) if !status.success() => {
                Err(self.error(&format!("fails after its last reply: {}", transcript.ending())))
            }
            _ => Ok(()),
        }
    }

    fn error(&self, behaviour: &str) -> Error {
        error!(Tool, "`{}` {behaviour}", self.command.get_program().display())
    }
}

fn parse(line: &str) -> Answer {
    let word = |text: &str| {
        let digits = text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or(text);
        // `from_str_radix` would take a sign.
        if digits.starts_with('+') {
            return None;
        }
        u32::from_str_radix(digits, 16).ok()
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
