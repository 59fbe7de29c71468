//! The search for a run of a routine that goes wrong. `docs/routines.md` states its bounds.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::branches::{Branches, Route};
use super::follower::{self, Plan};
use super::inputs::{Opening, Sample, Trial, Trials};
use super::judge::{Judge, Judgement, Outcome};
use super::plain::Suspicion;
use super::step::{Call, Ending};
use super::{example, outside};
use crate::check::sequence::Subject;
use crate::check::sequence::case::Case;
use crate::check::sequence::conduct::{Conduct, Ruling};
use crate::check::sequence::location::Location;
use crate::check::sequence::log::{Log, Stop};
use crate::check::sequence::order::Breaches;
use crate::check::sequence::run::{Disturbance, End, MAX_STEPS, Run, Schedule};
use crate::ir::Interpreter;
use crate::isa::Inst;

/// The inputs that are drawn afresh. The first eighth are easy to read.
const FRESH: usize = 512;
/// So many of those are disturbed even if they go no new way.
const CONTENDED: usize = 32;
/// The changes that may give a fresh input a meaning.
const FRESH_MENDS: usize = 24;
/// The changes that may give a varied input a meaning.
const VARIED_MENDS: usize = 3;
/// So many of the specification's first reads are kept, as the places that a change may be made to.
const MAX_READS: usize = 256;
/// The inputs that aim at one branch.
const ATTEMPTS: usize = 400;
/// The inputs that are varied with no aim.
const VARIED: usize = 1500;
/// The openings of one run that are tried with every disturbance.
const MAX_OPENINGS: usize = 12;
/// A loop is disturbed in only so many iterations on end.
const POLLS: usize = 3;
const STORMS: usize = 8;
const STORM_ACCESSES: usize = 200;
/// An input is dropped if the specification alone takes more steps on it.
const MAX_SPEC_STEPS: u64 = 5000;
/// The limit for a routine that is never so quick.
const MAX_SLOW_SPEC_STEPS: u64 = 100_000;
/// After so many instructions in all, those of the specification included, nothing more is tried.
const MAX_TOTAL_STEPS: u64 = 5_000_000;
/// The same, once the verdict can no longer be `ok`.
const MAX_DOOMED_STEPS: u64 = 500_000;

/// A branch that has gone only one way: its address, the instruction, and whether it was taken.
type Branch = (u64, Inst, bool);

/// If the search comes to its end, it gives the branches that have gone only one way.
pub(in crate::check::sequence) fn search(
    subject: &Subject<'_>,
    interpreter: &mut Interpreter<'_>,
) -> (Log, Result<Vec<Branch>, Stop>) {
    let mut search = Search {
        subject,
        interpreter,
        trials: Trials::new(subject),
        run: Run::new(subject),
        branches: Branches::default(),
        samples: Vec::new(),
        contended: 0,
        log: Log::default(),
        obstacle: None,
        has_judged: false,
        steps: 0,
        max_spec_steps: MAX_SPEC_STEPS,
    };
    let outcome = search.all().map(|()| search.branches.one_sided());
    (search.log, outcome)
}

struct Search<'a, 'm> {
    subject: &'a Subject<'a>,
    interpreter: &'a mut Interpreter<'m>,
    trials: Trials<'a>,
    run: Run<'a>,
    branches: Branches,
    /// The trials that are worth varying.
    samples: Vec<Sample>,
    /// So many samples have been disturbed in every way.
    contended: usize,
    log: Log,
    /// The search goes on after one, since a fault on another path is still a fault.
    obstacle: Option<String>,
    has_judged: bool,
    steps: u64,
    max_spec_steps: u64,
}

impl Search<'_, '_> {
    fn all(&mut self) -> Result<(), Stop> {
        for number in 0..FRESH {
            if self.steps > MAX_TOTAL_STEPS / 4 {
                if self.has_judged {
                    break;
                }
                self.max_spec_steps = MAX_SLOW_SPEC_STEPS;
            }
            self.trials.operands.is_tame = number < FRESH / 8;
            let trial = self.trials.draw();
            let is_wanted = self.samples.len() < CONTENDED && number.is_multiple_of(8)
                || self.samples.is_empty();
            self.try_mended(trial, FRESH_MENDS, is_wanted)?;
        }
        self.steer()?;
        for _ in 0..VARIED {
            let Some(sample) = self.trials.operands.rng.choice(&self.samples) else { break };
            let trial = self.trials.varied(sample, None);
            self.try_mended(trial, VARIED_MENDS, false)?;
        }
        self.steer()?;
        self.storms()?;
        if self.obstacle.is_none()
            && !self.branches.one_sided().is_empty()
            && let Some(name) =
                outside::unknown_callee(self.subject.module, self.subject.spec.function)
        {
            self.obstacle = Some(format!(
                "on a path that no run has taken, it calls `{name}`, which the module does not define"
            ));
        }
        match self.obstacle.take() {
            Some(reason) => Err(reason.into()),
            None if self.has_judged => Ok(()),
            None => Err(String::from(
                "on every input that was tried, the specification is undefined or takes too long",
            )
            .into()),
        }
    }

    fn is_spent(&self) -> bool {
        self.steps > if self.obstacle.is_some() { MAX_DOOMED_STEPS } else { MAX_TOTAL_STEPS }
    }

    /// Aims at each branch that has gone only one way, in turns, until each has had its attempts.
    fn steer(&mut self) -> Result<(), Stop> {
        while !self.is_spent() {
            self.contend()?;
            let open = self
                .branches
                .by_address
                .iter_mut()
                .filter(|(_, it)| !it.is_covered() && it.attempts < ATTEMPTS);
            let Some((&pc, branch)) = open.min_by_key(|(_, branch)| branch.attempts) else { break };
            branch.attempts += 1;
            let index =
                *self.trials.operands.rng.choice(&branch.samples).expect("a sample has reached it");
            let sample = &self.samples[index];
            let compared =
                sample.turns.iter().find(|turn| turn.pc == pc).and_then(|turn| turn.compared);
            let trial = self.trials.varied(sample, compared);
            self.try_mended(trial, VARIED_MENDS, false)?;
        }
        Ok(())
    }

    /// Adds each disturbance to each new sample.
    fn contend(&mut self) -> Result<(), Stop> {
        while let Some(sample) = self.samples.get(self.contended) {
            self.contended += 1;
            let trial = sample.trial.clone();
            let mut openings = sample.openings.clone();
            if openings.len() > MAX_OPENINGS {
                self.trials.operands.rng.shuffle(&mut openings);
                openings.truncate(MAX_OPENINGS);
            }
            for opening in openings {
                for disturbance in self.trials.disturbances(opening) {
                    let mut disturbed = trial.clone();
                    disturbed.schedule.push((opening.access, disturbance));
                    self.attempt(disturbed, false)?;
                }
            }
        }
        Ok(())
    }

    /// Shows a loop that gives up after some number of attempts.
    fn storms(&mut self) -> Result<(), Stop> {
        let quiet = self.samples.iter().filter(|sample| sample.trial.schedule.is_empty());
        let storms =
            quiet.filter_map(|sample| Some((sample.trial.clone(), *sample.openings.last()?)));
        for (trial, Opening { place, value, access, .. }) in Vec::from_iter(storms.take(STORMS)) {
            let changed = |access: usize| {
                let step = if place.bytes == 8 { 1 << 20 } else { 1 };
                Disturbance::Store(
                    place,
                    value.wrapping_add(step * access as u128) & place.value_in(u128::MAX),
                )
            };
            let kinds: [&dyn Fn(usize) -> Disturbance; 2] =
                [&|_| Disturbance::Preemption, &changed];
            for kind in kinds {
                let mut trial = trial.clone();
                trial
                    .schedule
                    .extend((access..access + STORM_ACCESSES).map(|access| (access, kind(access))));
                self.attempt(trial, false)?;
            }
        }
        Ok(())
    }

    /// Changes the trial until the specification alone has a meaning for it, and then runs it.
    fn try_mended(&mut self, mut trial: Trial, mends: usize, is_wanted: bool) -> Result<(), Stop> {
        // The trial that has come furthest, with its steps and what it has read.
        let mut furthest: Option<(Trial, u64, Vec<Location>)> = None;
        for _ in 0..=mends {
            if self.is_spent() {
                break;
            }
            let plan = Plan { max_steps: self.max_spec_steps, ..Plan::default() };
            let call =
                follower::follow(self.subject, self.interpreter, &self.trials.case(&trial), plan);
            let reads = Vec::from_iter(call.reads().take(MAX_READS));
            self.steps += call.cost;
            if !matches!(call.ending, Ending::Undefined | Ending::TooLong) {
                return self.attempt(trial, is_wanted);
            }
            let is_long = matches!(call.ending, Ending::TooLong);
            if is_long || furthest.as_ref().is_none_or(|&(_, cost, _)| cost <= call.cost) {
                furthest = Some((trial, if is_long { 0 } else { call.cost }, reads));
            }
            let (base, _, reads) = furthest.as_ref().expect("it has been set");
            trial = self.trials.mended(base, reads);
        }
        Ok(())
    }

    /// With `is_wanted`, the trial becomes a sample even if it goes no new way.
    fn attempt(&mut self, mut trial: Trial, is_wanted: bool) -> Result<(), Stop> {
        if self.is_spent() {
            return Ok(());
        }
        let case = self.trials.case(&trial);
        let (mut route, mut judgement) =
            self.judge(&case, &mut trial.schedule, self.max_spec_steps);
        let is_cut_short = self.run.end.is_overdue() && self.run.steps >= self.max_spec_steps;
        if is_cut_short && matches!(judgement.outcome, Outcome::Ruled(_)) {
            (route, judgement) = self.judge(&case, &mut trial.schedule, MAX_STEPS);
        }
        let Judgement { outcome, call, repeated_loads } = judgement;
        let openings = self.openings(&call, &trial.schedule);
        let is_judged = match outcome {
            Outcome::Unjudged => return Ok(()),
            Outcome::Waiting => false,
            Outcome::Ruled(Ruling::Unsupported(reason)) => {
                self.obstacle.get_or_insert(reason);
                false
            }
            Outcome::Ruled(ruling) => {
                self.enter(&case, &trial.schedule, &call, ruling)?;
                self.probe(&case, &trial.schedule, &call, &repeated_loads)?;
                true
            }
        };
        self.has_judged |= is_judged;
        if self.branches.add(&route, is_judged, self.samples.len()) || is_wanted {
            let mut reads = Vec::new();
            for place in call.reads().take(MAX_READS) {
                if !reads.contains(&place) {
                    reads.push(place);
                }
            }
            self.samples.push(Sample { trial, reads, openings, turns: route.turns });
        }
        Ok(())
    }

    /// Also drops the disturbances that the run has ended before.
    fn judge(
        &mut self,
        case: &Case,
        schedule: &mut Vec<(usize, Disturbance)>,
        max_steps: u64,
    ) -> (Route, Judgement) {
        let mut route = Route::default();
        self.run.max_steps = max_steps;
        self.run.perform(case, schedule, &mut route);
        self.log.runs += 1;
        self.steps += self.run.steps + self.run.events.len() as u64;
        let accesses = self.run.touches().count();
        schedule.retain(|&(access, _)| access < accesses);
        let conduct = Conduct { subject: self.subject, case, run: &self.run };
        let mut judge = Judge::new(conduct, schedule, self.interpreter);
        let judgement = judge.judge();
        self.steps += judge.cost;
        (route, judgement)
    }

    fn enter(
        &mut self,
        case: &Case,
        schedule: &Schedule,
        call: &Call,
        ruling: Ruling,
    ) -> Result<(), Stop> {
        let conduct = Conduct { subject: self.subject, case, run: &self.run };
        self.log.enter(conduct, ruling, |flaw| example::describe(conduct, schedule, call, flaw))
    }

    /// Gives each load that is out of its time another value, to see whether the code uses that or its repetition.
    fn probe(
        &mut self,
        case: &Case,
        schedule: &Schedule,
        call: &Call,
        loads: &[Suspicion],
    ) -> Result<(), Stop> {
        for load in loads.iter().take(2) {
            let access = self.run.touches().take_while(|&(event, _)| event < load.event).count();
            let touch = self.run.events[load.event].touch.expect("it is an access");
            let value = load.bytes.value_in(touch.before);
            let is_used = load.inversions(value).any(|bits| {
                let mut probing = schedule.to_vec();
                let stores = [(access, value ^ bits), (access + 1, value)];
                probing.extend(
                    stores.map(|(at, stored)| (at, Disturbance::Store(load.bytes, stored))),
                );
                probing.sort_by_key(|&(access, _)| access);
                let mut other = Run::new(self.subject);
                other.max_steps = self.run.max_steps;
                other.perform(case, &probing, &mut Route::default());
                self.steps += other.steps;
                !matches!(other.end, End::Undecided)
                    && self.effects(&other, call) != self.effects(&self.run, call)
            });
            if is_used {
                self.enter(
                    case,
                    schedule,
                    call,
                    Ruling::Right(Breaches::from_slice(&[load.breach])),
                )?;
            }
        }
        Ok(())
    }

    /// What a run has changed and returned, if it has returned.
    fn effects(&self, run: &Run<'_>, call: &Call) -> Option<Vec<u128>> {
        let (End::Returned, Ending::Returned(results)) = (run.end, &call.ending) else {
            return None;
        };
        let changes = run.touches().filter(|(_, touch)| touch.before != touch.after);
        let changes =
            changes.flat_map(|(_, it)| [it.place.block().address.into(), it.before ^ it.after]);
        let result =
            |&piece| run.read(piece) & self.subject.judged_bits()(piece) & piece.wanted(results).1;
        Some(changes.chain(self.subject.results.iter().map(result).map(u128::from)).collect())
    }

    /// The accesses of the last run, after its last disturbance, to what the specification accesses atomically.
    fn openings(&self, call: &Call, schedule: &Schedule) -> Vec<Opening> {
        let first = schedule.last().map_or(0, |&(access, _)| access + 1);
        let mut openings = Vec::new();
        let mut sites = Vec::new();
        for (access, (index, touch)) in
            self.run.touches().enumerate().skip(first).take(STORM_ACCESSES)
        {
            let event = &self.run.events[index];
            let own = call.operations().find(|operation| {
                operation.instant >= Some(index) && operation.place.overlaps(touch.place)
            });
            let Some(operation) =
                own.or_else(|| call.operations().rfind(|it| it.place.overlaps(touch.place)))
            else {
                continue;
            };
            if sites.iter().filter(|&&site| site == event.pc).count() == POLLS {
                continue;
            }
            sites.push(event.pc);
            let place = operation.place;
            let mut bytes = touch.place.addresses().map(|address| Location { address, bytes: 1 });
            openings.push(Opening {
                access,
                place,
                value: place.value_in(touch.before),
                operand: operation.operand,
                is_sc: event.is_sc(),
                neighbour: bytes
                    .find(|byte| !byte.overlaps(place))
                    .map(|byte| (byte, byte.value_in(touch.before))),
            });
        }
        openings
    }
}
