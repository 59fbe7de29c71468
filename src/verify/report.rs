//! What a verification finds.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use super::Vector;
use super::answer::Answer;
use super::cause::Occurrence;
use super::failure::Failure;
use crate::isa::{Inst, Opcode};

/// How many other mnemonics the text of a finding names.
const NAMED: usize = 12;

/// One cause of wrong answers, with its simplest case. It prints as a report of several lines.
#[derive(Clone, Debug)]
pub struct Finding {
    /// Where the cause shows. There is always one, and the first is the one to print.
    pub(super) occurrences: Vec<Occurrence>,
    pub(super) request: String,
}

/// The outcome of [`verify`](super::verify).
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Report {
    pub(super) findings: Vec<Finding>,
    pub(super) known: Vec<Finding>,
    pub(super) supported: Vec<Opcode>,
    pub(super) unsupported: Vec<Opcode>,
    pub(super) lost: Vec<Opcode>,
    pub(super) stale: Vec<String>,
    pub(super) answered: usize,
    pub(super) equivalent: usize,
    pub(super) spared: usize,
}

impl Finding {
    fn failure(&self) -> &Failure {
        &self.occurrences[0].simplest
    }

    /// The name of the kind of fault, as listed in `docs/verify.md`.
    pub fn rule(&self) -> &'static str {
        self.failure().rule.name()
    }

    /// Whether it is an error, and not a warning.
    pub fn is_error(&self) -> bool {
        self.failure().rule.is_error()
    }

    /// What is wrong, on one line.
    pub fn message(&self) -> String {
        format!("`{}` {}", self.failure().vector.assembly(), self.failure().behaviour)
    }

    /// The simplest vector that shows it.
    pub fn vector(&self) -> &Vector {
        &self.failure().vector
    }

    /// The encoder's words for that vector, if it gave any.
    pub fn words(&self) -> &[u32] {
        if let Answer::Words(words) = &self.failure().answer { words } else { &[] }
    }

    /// Every opcode that shows it.
    pub fn opcodes(&self) -> impl ExactSizeIterator<Item = Opcode> {
        let mut opcodes = Vec::from_iter(self.occurrences.iter().map(Occurrence::opcode));
        opcodes.dedup();
        opcodes.into_iter()
    }

    fn details(&self) -> Vec<String> {
        let vector = self.vector();
        let expected = self.vector().inst().ok();
        let shown = |word: u32| {
            Inst::decode(word)
                .map_or(format!("{word:#010x}"), |inst| format!("{word:#010x}  {inst:#}"))
        };
        let mut lines = alloc::vec![format!("request:  {}", self.request)];
        lines.push(format!(
            "expected: {}",
            expected.map_or("reject".into(), |inst| shown(inst.word()))
        ));
        lines.extend(self.words().iter().enumerate().map(|(index, &word)| {
            format!("{:<10}{}", if index == 0 { "actual:" } else { "" }, shown(word))
        }));
        if let &[word] = self.words() {
            let marked = if self.failure().rule.is_missing_check() {
                self.failure().bits
            } else {
                expected.map_or(0, |inst| inst.word() ^ word)
            };
            let diagram =
                format!("{}", vector.opcode.comparison(expected.map(Inst::word), word, marked));
            lines.extend(diagram.lines().map(String::from));
        }
        lines
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}[{}]: {}",
            if self.is_error() { "error" } else { "warning" },
            self.rule(),
            self.message()
        )?;
        self.details().iter().try_for_each(|line| write!(f, "\n   {}", line.trim_end()))?;
        let count: usize = self.occurrences.iter().map(|occurrence| occurrence.count).sum();
        write!(f, "\n   = in {count} of the vectors, of")?;
        self.opcodes().take(NAMED).try_for_each(|opcode| write!(f, " {opcode}"))?;
        match self.opcodes().len().saturating_sub(NAMED) {
            0 => Ok(()),
            more => write!(f, " and {more} more"),
        }
    }
}

impl Report {
    /// A finding for each cause that the baseline does not have.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// A finding for each cause that the baseline has.
    pub fn known(&self) -> &[Finding] {
        &self.known
    }

    /// The opcodes of which the encoder took no vector, and failed on none but by refusing it.
    pub fn unsupported(&self) -> &[Opcode] {
        &self.unsupported
    }

    /// The unsupported opcodes that the baseline says the encoder has. Each is an error.
    pub fn lost(&self) -> &[Opcode] {
        &self.lost
    }

    /// The lines of the baseline that no longer excuse anything.
    pub fn stale(&self) -> &[String] {
        &self.stale
    }

    /// How many vectors got an answer that was judged.
    pub fn answered(&self) -> usize {
        self.answered
    }

    /// How many of the answered vectors got other words with the same effect.
    pub fn equivalent(&self) -> usize {
        self.equivalent
    }

    /// How many vectors were left out, since others of their opcode had stopped the encoder.
    pub fn spared(&self) -> usize {
        self.spared
    }
}
