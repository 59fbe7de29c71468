//! Runs a program in every way that the memory model allows.
//!
//! ```
//! use loongasm::isa::Cpu;
//! use loongasm::model::Model;
//! use loongasm::model::explore::{Explorer, Verdict};
//! use loongasm::syntax::{Options, Syntax};
//!
//! let source = b"main: li.w $a0, 8; bl malloc; move $s0, $a0; bl free; ld.d $a0, $s0, 0; b exit";
//! let assembled = Syntax::Gnu.assemble("main.s", source, &Options::new()).unwrap();
//! let explorer = Explorer::new(assembled.object(), Model::new(Cpu::GENERIC))?;
//! let report = explorer.run(|_executions| {});
//! assert_eq!(report.verdict(), Verdict::Faulty);
//! assert_eq!(report.findings()[0].rule(), "use-after-free");
//! # Ok::<(), loongasm::Error>(())
//! ```

mod builtin;
mod failure;
mod finding;
mod memory;
mod names;
mod program;
mod repair;
mod run;
mod runner;
mod search;
mod turn;
mod world;

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::num::NonZeroUsize;
use core::time::Duration;
use std::time::Instant;

pub use finding::{Finding, Step};
use program::Program;
use search::{Ending, Limits};

use super::Model;
use crate::error::Result;

/// The name and the text of each header that declares what is built in. With these a C or C++ compiler
/// needs no sysroot.
pub const HEADERS: &[(&str, &str)] = &{
    macro_rules! headers {
        ($($name:literal)*) => { [$(($name, include_str!(concat!("include/", $name)))),*] };
    }
    headers!("loongasm-builtins.h" "assert.h" "errno.h" "pthread.h" "sched.h" "stdio.h" "stdlib.h" "string.h"
        "threads.h" "unistd.h" "atomic" "cassert" "cstddef" "cstdint" "cstdio" "cstdlib" "cstring" "mutex"
        "new" "thread" "utility")
};

/// A program, and how far to go with it.
pub struct Explorer {
    program: Program,
    model: Model,
    time_limit: Option<Duration>,
    execution_limit: u64,
    threads: NonZeroUsize,
}

impl Explorer {
    /// Loads a relocatable object that has a `main`. The search has no limit, and uses one thread.
    pub fn new(object: &[u8], model: Model) -> Result<Self> {
        let program = Program::load(object)?;
        Ok(Self {
            program,
            model,
            time_limit: None,
            execution_limit: u64::MAX,
            threads: NonZeroUsize::MIN,
        })
    }

    /// Gives up after this long.
    #[must_use]
    pub fn time_limit(self, limit: Duration) -> Self {
        Self { time_limit: Some(limit), ..self }
    }

    /// Gives up if there are more executions than this.
    #[must_use]
    pub fn execution_limit(self, execution_limit: u64) -> Self {
        Self { execution_limit, ..self }
    }

    /// How many of the host's threads search. With more than one, the run that a finding shows may vary.
    #[must_use]
    pub fn threads(self, threads: NonZeroUsize) -> Self {
        Self { threads, ..self }
    }

    /// Searches until it has seen every execution, found a fault or met a limit. It calls `progress` a few
    /// times a second, with the number of executions so far.
    pub fn run(&self, mut progress: impl FnMut(u64)) -> Report {
        let limits = Limits {
            deadline: self.time_limit.and_then(|limit| Instant::now().checked_add(limit)),
            executions: self.execution_limit,
            steps: u64::MAX,
            threads: self.threads,
        };
        let program = &self.program;
        let outcome = search::search(program, self.model, &[], limits, &mut progress);
        let mut report = Report {
            verdict: Verdict::Incomplete,
            executions: outcome.executions,
            reason: None,
            findings: Vec::new(),
        };
        if let Some(run) = outcome.shortest {
            let repair = repair::find(program, &run, limits);
            report.verdict = Verdict::Faulty;
            report.findings.push(Finding::new(program, &run, &repair));
        } else if let Some(doubt) = outcome.doubt {
            if doubt.obstacle.is_unsupported() {
                report.verdict = Verdict::Unsupported;
            }
            report.reason = Some(doubt.describe(program));
        } else {
            let met = |limit| Some(alloc::format!("the search has met its limit of {limit}"));
            match outcome.ending {
                Ending::Complete => report.verdict = Verdict::Ok,
                Ending::Time => report.reason = met("time"),
                Ending::Count => report.reason = met("executions"),
            }
        }
        report
    }
}

impl fmt::Debug for Explorer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Explorer").field("model", &self.model).finish_non_exhaustive()
    }
}

/// What a search comes to. It prints as a word in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// Every execution was seen, and none has a fault.
    Ok,
    /// Some execution has a fault.
    Faulty,
    /// The search met a limit before it found a fault.
    Incomplete,
    /// The program does something that the explorer cannot follow.
    Unsupported,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ok => "ok",
            Self::Faulty => "faulty",
            Self::Incomplete => "incomplete",
            Self::Unsupported => "unsupported",
        })
    }
}

/// What a search has found.
#[derive(Clone, Debug)]
pub struct Report {
    verdict: Verdict,
    executions: u64,
    reason: Option<String>,
    findings: Vec<Finding>,
}

impl Report {
    /// Only [`Verdict::Ok`] is a pass.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// How many executions it has seen end without a fault.
    pub fn executions(&self) -> u64 {
        self.executions
    }

    /// Why it is incomplete or unsupported.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    /// The fault with the shortest run that the search has seen, if it has seen any.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }
}
