//! A fault of the program, with the run that shows it and the barriers that mend it.

mod steps;
mod table;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

pub use steps::Step;

use super::program::Program;
use super::repair::{Repair, Trial};
use super::run::Run;
use crate::isa::Barrier;

/// A fault that some execution has. It prints as a report of several lines.
#[derive(Clone, Debug)]
pub struct Finding {
    rule: &'static str,
    message: String,
    site: String,
    /// The function that each thread starts in.
    entries: Vec<String>,
    steps: Vec<Step>,
    reordered: Vec<[usize; 2]>,
    barriers: Vec<(Barrier, String)>,
    trial: Trial,
}

impl Finding {
    pub(super) fn new(program: &Program, run: &Run, repair: &Repair) -> Self {
        let failure = run.failure;
        let (steps, step_of_event) = steps::of(program, run);
        Self {
            rule: failure.cause.rule(),
            message: format!("thread {} {}", failure.thread, failure.cause.describe(program)),
            site: program.site(failure.pc),
            entries: run.threads.iter().map(|thread| program.location(thread.entry)).collect(),
            steps,
            reordered: repair
                .reordered
                .iter()
                .map(|pair| pair.map(|event| step_of_event[event]))
                .collect(),
            barriers: repair
                .barriers
                .iter()
                .map(|&(pc, barrier)| (barrier, program.site(pc)))
                .collect(),
            trial: repair.trial,
        }
    }

    /// The kind of fault, such as `assertion`, `hang` or `use-after-free`. `docs/model.md` lists them.
    pub fn rule(&self) -> &str {
        self.rule
    }

    /// What goes wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Where it goes wrong: the line, if the object has lines, and the offset in a function.
    pub fn site(&self) -> &str {
        &self.site
    }

    /// The accesses to shared memory that lead to it, and how the run ends.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Pairs of steps of one thread, counting from 1, of which the second takes effect before the first.
    /// There are none if the fault needs no reordering.
    pub fn reordered(&self) -> &[[usize; 2]] {
        &self.reordered
    }

    /// The weakest barriers that were found to forbid the run, and any other that failed once they were
    /// there. Each comes with the site of the instruction that it goes before.
    pub fn barriers(&self) -> impl Iterator<Item = (Barrier, &str)> {
        self.barriers.iter().map(|(barrier, site)| (*barrier, site.as_str()))
    }

    /// Whether a whole search of the program with the [`barriers`](Self::barriers) has found no fault.
    pub fn is_mended(&self) -> bool {
        matches!(self.trial, Trial::Passes { .. })
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "error[{}]: {}\n --> {}\n", self.rule, self.message, self.site)?;
        table::write(f, &self.entries, &self.steps)?;
        for &[first, second] in &self.reordered {
            let [a, b] = [first, second].map(|step| self.steps[step - 1].noun());
            write!(f, "\nnote: step {second}, {b}, takes effect before step {first}, {a}")?;
        }
        for &(barrier, ref site) in &self.barriers {
            write!(f, "\nhelp: put `dbar {:#x}` before {site}: it {barrier}", i64::from(barrier))?;
        }
        let those = if self.barriers.len() == 1 { "that barrier" } else { "those barriers" };
        match self.trial {
            Trial::None => write!(f, "\nnote: this run reorders nothing, so no barrier forbids it"),
            Trial::Passes { executions: 1 } => {
                write!(f, "\nnote: with {those}, the one execution passes")
            }
            Trial::Passes { executions } => {
                write!(f, "\nnote: with {those}, all {executions} executions pass")
            }
            Trial::Fails => {
                write!(f, "\nnote: with {those} this run is gone, but another still fails")
            }
            Trial::Incomplete => {
                write!(f, "\nnote: with {those}, a search that met its limit found no fault")
            }
        }
    }
}
