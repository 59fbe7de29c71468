//! The search for a run that goes wrong: which inputs and which schedules are tried.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use smallvec::SmallVec;

use super::case::{Case, Cases};
use super::coverage::Coverage;
use super::judge::Judge;
use super::log::{Log, Stop};
use super::rules::Flaw;
use super::run::{Disturbance, Run, Schedule};
use super::{Subject, example};
use crate::ir::{Interpreter, Type};
use crate::isa::MemoryKind;

/// So many inputs, each under every schedule of up to so many disturbances. The simplest come first,
/// since the first counter-example is the one that is shown. `docs/check.md` states these bounds.
const ROUNDS: [(usize, usize); 4] = [(1024, 0), (192, 1), (24, 2), (3, 3)];
/// How many of each round's first inputs are easy to read.
const TAME_SHARE: usize = 8;
/// So many inputs are made equal to the location, and then have each bit inverted in turn.
const SWEEPS: usize = 2;
/// So many inputs get a disturbance before each of their first `STORM_ACCESSES` accesses.
const STORMS: usize = 8;
const STORM_ACCESSES: usize = 200;
/// How many of the inputs that are drawn may be without meaning, for each that has one.
const ATTEMPTS: usize = 32;
/// The instructions that all runs of one function may take together.
const MAX_TOTAL_STEPS: u64 = 100_000_000;
/// A loop that polls the location is disturbed in only so many iterations on end.
const POLLS: usize = 2;

pub(super) struct Explorer<'a, 'm> {
    subject: &'a Subject<'a>,
    pub(super) cases: Cases<'a, 'm>,
    run: Run<'a>,
    pub(super) coverage: Coverage,
    pub(super) log: Log,
    steps: u64,
    has_reached_operation: bool,
}

impl<'a, 'm> Explorer<'a, 'm> {
    pub(super) fn new(subject: &'a Subject<'a>, interpreter: &'a mut Interpreter<'m>) -> Self {
        Self {
            subject,
            cases: Cases::new(subject, interpreter),
            run: Run::new(subject),
            coverage: Coverage::default(),
            log: Log::default(),
            steps: 0,
            has_reached_operation: false,
        }
    }

    pub(super) fn search(&mut self) -> Result<(), Stop> {
        for (count, depth) in ROUNDS {
            self.round(count, depth > 0, |this, case| {
                this.schedules(case, &mut Vec::new(), depth)
            })?;
        }
        self.round(SWEEPS, false, Self::sweep)?;
        self.round(STORMS, true, |this, case| this.storms(case, STORM_ACCESSES))?;
        while let Some(steered) = self.coverage.steer(&self.subject.spec) {
            for inputs in steered {
                if let Some(case) = self.cases.complete(inputs)? {
                    self.schedules(&case, &mut Vec::new(), 2)?;
                }
            }
        }
        if self.subject.spec.atomic.is_some() && !self.has_reached_operation {
            Err(String::from("no input takes the specification to its atomic operation").into())
        } else {
            Ok(())
        }
    }

    fn round(
        &mut self,
        count: usize,
        is_contended: bool,
        mut try_case: impl FnMut(&mut Self, &Case) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let mut done = 0;
        for attempt in 0..ATTEMPTS * count.max(64) {
            self.cases.operands.is_tame = attempt < count / TAME_SHARE;
            if let Some(case) = self.cases.draw(is_contended)? {
                try_case(self, &case)?;
                done += 1;
                if done == count {
                    return Ok(());
                }
            }
        }
        Err(String::from("the specification is undefined for nearly every input").into())
    }

    /// Tries `schedule`, and then each that adds up to `more` later disturbances.
    fn schedules(
        &mut self,
        case: &Case,
        schedule: &mut Vec<(usize, Disturbance)>,
        more: usize,
    ) -> Result<(), Stop> {
        self.attempt(case, schedule)?;
        if more == 0 {
            return Ok(());
        }
        // A write before the first access would only make another input.
        let first = schedule.last().map_or(1, |&(access, _)| access + 1);
        for next in self.disturbances(case, first) {
            schedule.push(next);
            self.schedules(case, schedule, more - 1)?;
            schedule.pop();
        }
        Ok(())
    }

    /// The disturbances that would have made a difference to the last run, from its access number `first` on.
    fn disturbances(&self, case: &Case, first: usize) -> SmallVec<[(usize, Disturbance); 16]> {
        let mut found = SmallVec::new();
        let mut previous = None;
        let mut repeats = 0;
        for (access, (index, touch)) in self.run.touches().enumerate() {
            let event = &self.run.events[index];
            let is_poll = event.kind == MemoryKind::Load && previous == Some(event.pc);
            repeats = if is_poll { repeats + 1 } else { 0 };
            previous = Some(event.pc);
            if access < first || repeats >= POLLS {
                continue;
            }
            let current = case.location.value_in(touch.before);
            let writes = case.written.iter().filter(|&&value| value != current);
            let all = event
                .is_sc()
                .then_some(Disturbance::Preemption)
                .into_iter()
                .chain(writes.map(|&value| Disturbance::Write(value)))
                .chain((case.location.bytes < 16).then_some(Disturbance::Neighbours));
            found.extend(all.map(|disturbance| (access, disturbance)));
        }
        found
    }

    /// Shows a comparison that overlooks a bit.
    fn sweep(&mut self, case: &Case) -> Result<(), Stop> {
        let flips = |old: u128, ty: Type| (0..ty.bits()).map(move |bit| old ^ 1 << bit);
        for inputs in case.tied().varied(&self.subject.spec, flips) {
            if let Some(case) = self.cases.complete(inputs)? {
                self.attempt(&case, &[])?;
            }
        }
        Ok(())
    }

    /// Shows a loop that gives up after some number of attempts.
    pub(super) fn storms(&mut self, case: &Case, accesses: usize) -> Result<(), Stop> {
        let accesses = 1..accesses;
        let write = |access: usize| Disturbance::Write(case.written[access % case.written.len()]);
        let kinds: [&dyn Fn(usize) -> Disturbance; 3] =
            [&|_| Disturbance::Preemption, &write, &|_| Disturbance::Neighbours];
        kinds.into_iter().try_for_each(|kind| {
            self.attempt(
                case,
                &accesses.clone().map(|access| (access, kind(access))).collect::<Vec<_>>(),
            )
        })
    }

    pub(super) fn attempt(&mut self, case: &Case, schedule: &Schedule) -> Result<(), Stop> {
        self.run.perform(case, schedule, &mut self.coverage);
        self.coverage.end_run(&case.inputs);
        self.has_reached_operation |= case.choices[0].meaning.request.is_some();
        self.log.runs += 1;
        self.steps += self.run.steps;
        let judge = Judge { subject: self.subject, case, run: &self.run };
        let conduct = judge.conduct();
        let describe = |flaw: &Flaw| example::describe(conduct, schedule, flaw);
        self.log.enter(conduct, judge.ruling(), describe)?;
        if self.steps > MAX_TOTAL_STEPS {
            return Err(
                format!("its runs take more than {MAX_TOTAL_STEPS} instructions in all").into()
            );
        }
        Ok(())
    }
}
