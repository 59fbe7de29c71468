//! Looks for a way in which the specification can follow one run of the code.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::barriers::Barriers;
use super::demands::Demands;
use super::follower::{self, Plan};
use super::instants::Accesses;
use super::plain::{Suspicion, Tenures};
use super::step::{Call, Ending, Form, Operation, Step};
use super::ways::Ways;
use crate::atomic::AtomicKind;
use crate::check::finding::{Rule, Severity};
use crate::check::sequence::conduct::{Conduct, Ruling};
use crate::check::sequence::convention::Piece;
use crate::check::sequence::order::Breaches;
use crate::check::sequence::rules::{self, Breach, Flaw};
use crate::check::sequence::run::Schedule;
use crate::ir::{Interpreter, Op};

/// No more ways of following one run are tried once they have cost this much.
const MAX_COST: u64 = 500_000;
/// A loop has polled a location if it has read it so often.
const POLLS: usize = 3;
/// So many of the last operations of a wait show what it polls.
const LAST_OPERATIONS: usize = 64;
/// Of a run that never ends, so many events after the last disturbance are followed.
const ENDLESS_EVENTS: usize = 256;
/// Two pointers that are this close may be to one object.
const OBJECT_SIZE: u128 = 4096;

pub(super) enum Outcome {
    Ruled(Ruling),
    /// Both wait for another core.
    Waiting,
    /// The specification allows anything, or takes too long.
    Unjudged,
}

pub(super) struct Judgement {
    pub(super) outcome: Outcome,
    /// The way of following the run that the outcome rests on.
    pub(super) call: Call,
    /// Loads that are too early or too late, and are made again in good time.
    pub(super) repeated_loads: Vec<Suspicion>,
}

/// A way of following in which all values agree.
struct Agreement {
    breaches: Breaches,
    suspicions: Vec<Suspicion>,
}

impl Agreement {
    fn errors(&self) -> usize {
        self.breaches.iter().filter(|breach| breach.severity == Severity::Error).count()
    }
}

pub(super) struct Judge<'a, 'm> {
    conduct: Conduct<'a>,
    interpreter: &'a mut Interpreter<'m>,
    accesses: Accesses<'a>,
    barriers: Barriers<'a>,
    /// The cost of all the ways that it has followed.
    pub(super) cost: u64,
}

impl<'a, 'm> Judge<'a, 'm> {
    pub(super) fn new(
        conduct: Conduct<'a>,
        schedule: &'a Schedule,
        interpreter: &'a mut Interpreter<'m>,
    ) -> Self {
        let mut events = &conduct.run.events[..];
        if conduct.run.end.is_overdue() {
            let last_disturbed =
                schedule.last().and_then(|&(access, _)| conduct.run.touches().nth(access));
            events = &events
                [..events.len().min(last_disturbed.map_or(0, |(index, _)| index) + ENDLESS_EVENTS)];
        }
        Self {
            conduct,
            interpreter,
            accesses: Accesses::new(events, schedule),
            barriers: Barriers::new(conduct.subject.image, events),
            cost: 0,
        }
    }

    fn follow(
        &mut self,
        choices: &[usize],
        is_by_value: bool,
        inversion: Option<(usize, u128)>,
    ) -> Call {
        // Unoptimised IR takes many steps for one instruction.
        let max_steps = 20_000 + 32 * self.conduct.run.steps;
        let plan =
            Plan { accesses: Some(&self.accesses), choices, is_by_value, inversion, max_steps };
        let call =
            follower::follow(self.conduct.subject, self.interpreter, self.conduct.case, plan);
        self.cost += call.cost;
        call
    }

    pub(super) fn judge(&mut self) -> Judgement {
        let call = self.follow(&[], true, None);
        let goes_on = self.conduct.run.end.is_overdue();
        let outcome = match (&call.ending, self.conduct.ending()) {
            (Ending::Obstacle(reason), _) => Outcome::Ruled(Ruling::Unsupported(reason.clone())),
            (Ending::Undefined | Ending::TooLong, _) => Outcome::Unjudged,
            (Ending::Endless, _) if goes_on => self.waiting(&call),
            (_, Some(_)) if goes_on && self.may_wait(&call) => Outcome::Waiting,
            (_, Some(Ruling::Wrong(flaw))) => self.condemn(&call, flaw),
            (_, Some(ruling)) => Outcome::Ruled(ruling),
            (_, None) => return self.search(call),
        };
        Judgement { outcome, call, repeated_loads: Vec::new() }
    }

    /// Whether the specification does not end either, in some other way than `first`.
    fn may_wait(&mut self, first: &Call) -> bool {
        let mut ways = Ways::default();
        ways.branch(&[], &first.alternatives);
        while let Some(choices) = ways.next(self.cost > MAX_COST) {
            let call = self.follow(&choices, true, None);
            if call.unmatched.is_none() && !matches!(call.ending, Ending::Returned(_)) {
                return true;
            }
            ways.branch(&choices, &call.alternatives);
        }
        ways.is_cut_short
    }

    /// A wait must look at what it waits for.
    fn waiting(&self, call: &Call) -> Outcome {
        let last = Vec::from_iter(
            call.operations().rev().take(LAST_OPERATIONS).map(|it| (it.place, it.instant)),
        );
        let mut polled =
            last.iter().filter(|&poll| last.iter().filter(|it| *it == poll).count() >= POLLS);
        let reads = |place| {
            self.conduct
                .run
                .touches()
                .filter(|(_, touch)| touch.place.overlaps(place))
                .take(POLLS)
                .count()
        };
        if polled.all(|&(place, _)| reads(place) == POLLS) {
            return Outcome::Waiting;
        }
        let message = "it waits without reading a location again, so no write to that can end it";
        Outcome::Ruled(Ruling::Wrong(Flaw::outcome(
            rules::NO_PROGRESS,
            self.conduct.run.last,
            message,
        )))
    }

    /// `first` is the likeliest way.
    fn search(&mut self, first: Call) -> Judgement {
        let flaw = match self.agreement(&first) {
            Ok(agreement) => return self.best_order(first, Vec::new(), agreement),
            Err(flaw) => flaw,
        };
        let mut ways = Ways::default();
        ways.branch(&[], &first.alternatives);
        let mut is_excused = false;
        while let Some(choices) = ways.next(self.cost > MAX_COST) {
            let call = self.follow(&choices, true, None);
            is_excused |= !matches!(call.ending, Ending::Returned(_) | Ending::Endless);
            if let Ok(agreement) = self.agreement(&call) {
                return self.best_order(call, choices, agreement);
            }
            ways.branch(&choices, &call.alternatives);
        }
        let outcome = if is_excused || ways.is_cut_short {
            Outcome::Unjudged
        } else {
            self.condemn(&first, flaw)
        };
        Judgement { outcome, call: first, repeated_loads: Vec::new() }
    }

    /// If barriers are missing, other accesses with the same values may have them.
    fn best_order(
        &mut self,
        mut call: Call,
        mut choices: Vec<usize>,
        mut best: Agreement,
    ) -> Judgement {
        let mut is_by_value = true;
        let mut ways = Ways::default();
        let mut next = Some(Vec::new());
        while let Some(tried) = next
            && best.errors() > 0
        {
            let other = self.follow(&tried, false, None);
            ways.branch(&tried, &other.alternatives);
            if let Ok(agreement) = self.agreement(&other)
                && agreement.errors() < best.errors()
            {
                best = agreement;
                call = other;
                choices = tried;
                is_by_value = false;
            }
            next = ways.next(self.cost > MAX_COST);
        }
        let Agreement { mut breaches, suspicions } = best;
        let (repeated_loads, only_loads): (Vec<_>, Vec<_>) =
            suspicions.into_iter().partition(|it| it.is_read_again);
        for suspicion in only_loads {
            if self.depends_on(&call, &suspicion, &choices, is_by_value) {
                breaches.push(suspicion.breach);
            }
        }
        breaches.extend(self.write_in_load());
        let is_faulty = breaches.iter().any(|breach| breach.severity == Severity::Error);
        let outcome = if is_faulty && self.breaks_aliasing(&call) {
            Outcome::Unjudged
        } else {
            Outcome::Ruled(Ruling::Right(breaches))
        };
        Judgement { outcome, call, repeated_loads }
    }

    /// Whether the run would be wrong if another core had changed the bytes just before the specification reads them.
    fn depends_on(
        &mut self,
        call: &Call,
        suspicion: &Suspicion,
        choices: &[usize],
        is_by_value: bool,
    ) -> bool {
        let Step::Plain(load) = call.steps[suspicion.step] else {
            unreachable!("a plain load is suspected")
        };
        let value = suspicion.bytes.value_in(load.place.replaced(0, load.datum.bits));
        suspicion.inversions(value).map(|bits| suspicion.bytes.replaced(0, bits)).any(|bits| {
            let changed = self.follow(choices, is_by_value, Some((suspicion.step, bits)));
            matches!(changed.ending, Ending::Returned(_) | Ending::Endless)
                && self.agreement(&changed).is_err()
        })
    }

    fn agreement(&self, call: &Call) -> Result<Agreement, Flaw> {
        let Conduct { subject, run, .. } = self.conduct;
        if let Some(operation) = &call.unmatched {
            return Err(self.missing(operation));
        }
        let Ending::Returned(results) = &call.ending else {
            return Err(Flaw::outcome(
                rules::WRONG_RESULT,
                run.last,
                "it returns where the specification goes on waiting",
            ));
        };
        let demands = Demands::new(&self.barriers, &call.steps, run.core.cpu);
        let mut tenures = Tenures::new(&self.barriers, &call.steps, &demands.windows);
        tenures.judge()?;
        if !self.conduct.has_results(results, subject.judged_bits()) {
            return Err(if self.conduct.has_results(results, Piece::value_mask) {
                Flaw::outcome(rules::WRONG_EXTENSION, run.last, rules::UNEXTENDED)
            } else {
                Flaw::outcome(rules::WRONG_RESULT, run.last, "the result is wrong")
            });
        }
        let all = demands.breaches.iter().chain(&tenures.breaches);
        let breaches = all.filter(|breach| !subject.options.allows(breach.rule));
        let breaches =
            breaches.map(|&breach| Breach { site: breach.site.or(run.last), ..breach }).collect();
        Ok(Agreement { breaches, suspicions: tenures.suspicions() })
    }

    fn missing(&self, operation: &Operation) -> Flaw {
        let run = self.conduct.run;
        let last = run.touches().rfind(|(_, touch)| touch.place.overlaps(operation.place));
        let site = last.map(|(index, _)| run.events[index].site()).or(run.last);
        let rule = if run.is_disturbed { rules::NOT_ATOMIC } else { rules::WRONG_MEMORY };
        let what = match operation.form {
            Form::Atomic => format!("`{}`", operation.atomic),
            _ if operation.reads() => "volatile load".into(),
            _ => "volatile store".into(),
        };
        Flaw::outcome(
            rule,
            site,
            format!(
                "none of its accesses is the specification's {what} at [{:#x}]",
                operation.place.address
            ),
        )
    }

    /// A specification that stores nowhere may be given read-only memory.
    fn write_in_load(&self) -> Option<Breach> {
        let event =
            self.barriers.events.iter().find(|event| event.touch.is_some() && !event.is_read())?;
        let may_store = |op| match op {
            Op::Atomic(atomic) => !matches!(atomic.kind, AtomicKind::Load | AtomicKind::Fence),
            _ => matches!(op, Op::Store(_) | Op::Call(..)),
        };
        let only_reads =
            !self.conduct.subject.spec.function.insts.iter().any(|inst| may_store(inst.op));
        only_reads.then(|| Breach::error(Rule::LOAD_WRITES, Some(event.site()), rules::LOAD_FAULTS))
    }

    /// Blames the code, unless the two differ for a reason that is no fault of its own.
    fn condemn(&mut self, call: &Call, flaw: Flaw) -> Outcome {
        if self.breaks_aliasing(call) {
            return Outcome::Unjudged;
        }
        if let Some(reason) = self.incomparable(call) {
            return Outcome::Ruled(Ruling::Unsupported(reason));
        }
        let flaw = Flaw { site: flaw.site.or(self.conduct.run.last), ..flaw };
        Outcome::Ruled(Ruling::Wrong(self.conduct.explained(flaw)))
    }

    /// Whether the inputs overlap where the specification promises that they do not, by `noalias` or by types.
    fn breaks_aliasing(&self, call: &Call) -> bool {
        let Conduct { subject, case, .. } = self.conduct;
        let arguments = &case.inputs.arguments;
        let loaded = call.plain().filter(|plain| !plain.is_store).map(|plain| plain.datum.bits);
        let values =
            arguments.iter().copied().chain(loaded).chain(call.operations().map(|it| it.old));
        let values = Vec::from_iter(values);
        let mut params = subject.spec.function.signature.params.iter().zip(arguments);
        let is_aliased = params.any(|(param, &pointer)| {
            param.is_unaliased
                && pointer >= OBJECT_SIZE
                && values.iter().filter(|it| it.abs_diff(pointer) < OBJECT_SIZE).count() > 1
        });
        let tagged = Vec::from_iter(call.plain().filter(|plain| plain.access.type_tag.is_some()));
        is_aliased
            || tagged.iter().filter(|plain| plain.is_store).any(|store| {
                tagged.iter().any(|other| {
                    other.place.overlaps(store.place)
                        && !subject.module.may_alias(other.access, store.access)
                })
            })
    }

    /// The code and the specification have their stacks and their unnamed data at different addresses.
    fn incomparable(&mut self, call: &Call) -> Option<String> {
        let values = visible_values(call);
        let halves = values.iter().flat_map(|&value| [value as u64, (value >> 64) as u64]);
        if let Some(global) = halves.filter_map(|half| self.interpreter.unplaced_at(half)).next() {
            return Some(format!(
                "it passes on the address of `{}`, for which the file has no symbol",
                global.name
            ));
        }
        // The interpreter never gives two calls the same slots.
        let again = self.follow(&[], true, None);
        (visible_values(&again) != values)
            .then(|| "what it does depends on the address of a local variable".into())
    }
}

/// All that a call has stored or returned, and where.
fn visible_values(call: &Call) -> Vec<u128> {
    let plain = call
        .plain()
        .filter(|plain| plain.is_store)
        .map(|plain| [plain.place.address.into(), plain.datum.bits]);
    let atomic =
        call.operations().map(|it| [it.place.address.into(), it.new.unwrap_or(it.operand)]);
    let results = match &call.ending {
        Ending::Returned(results) => &results[..],
        _ => &[],
    };
    plain
        .chain(atomic)
        .flatten()
        .chain(results.iter().flatten().map(|result| result.bits))
        .collect()
}
