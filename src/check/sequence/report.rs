//! What a check concludes of one function.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use crate::check::{Finding, Severity};

/// Whether a function meets its specification. It prints in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// No error was found, though there may be warnings.
    Ok,
    /// There is an error.
    Faulty,
    /// It could not be judged. This is no pass.
    Unsupported,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Ok => "ok",
            Self::Faulty => "faulty",
            Self::Unsupported => "unsupported",
        })
    }
}

/// The outcome of checking one function. It prints as its findings and then its verdict.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Report {
    pub(super) name: String,
    pub(super) findings: Vec<Finding>,
    pub(super) obstacle: Option<String>,
    pub(super) notes: Vec<String>,
    pub(super) runs: u64,
    /// Set if a proof was asked for. An error says why there is none.
    pub(super) proof: Option<Result<(), String>>,
}

impl Report {
    pub(super) fn unsupported(name: &str, reason: String) -> Self {
        Self { name: name.into(), obstacle: Some(reason), ..Self::default() }
    }

    /// The function's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it meets its specification.
    pub fn verdict(&self) -> Verdict {
        match &self.obstacle {
            _ if self.findings.iter().any(|finding| finding.severity == Severity::Error) => {
                Verdict::Faulty
            }
            Some(_) => Verdict::Unsupported,
            None => Verdict::Ok,
        }
    }

    /// The errors and warnings. The search ends at the first run that faults or has wrong values.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Why the function could not be judged, or not to the end.
    pub fn reason(&self) -> Option<&str> {
        self.obstacle.as_deref()
    }

    /// What the verdict does not cover: a sentence for each branch that no run took both ways.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Whether a [solver](super::Checker::prove) has shown the code right for every input and all interference.
    pub fn is_proved(&self) -> bool {
        self.proof == Some(Ok(()))
    }

    /// Why a function that has passed its runs is not proved, if a proof was asked for.
    pub fn why_unproved(&self) -> Option<&str> {
        self.proof.as_ref()?.as_ref().err().map(String::as_str)
    }

    /// How many times the code was run.
    pub fn runs(&self) -> u64 {
        self.runs
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.findings.iter().try_for_each(|finding| write!(f, "{finding}\n\n"))?;
        write!(f, "{}: {}", self.name.escape_debug(), self.verdict())?;
        self.reason().map_or(Ok(()), |reason| write!(f, ": {reason}"))?;
        match &self.proof {
            Some(Ok(())) => f.write_str(", and proved")?,
            Some(Err(reason)) => write!(f, ", but not proved: {reason}")?,
            None => {}
        }
        self.notes.iter().try_for_each(|note| write!(f, "\n  note: {note}"))
    }
}
