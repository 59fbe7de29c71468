//! Puts the events of a run in an order for reading, and describes each.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use crate::model::event::{Event, Role};
use crate::model::execution::Execution;
use crate::model::explore::failure::{Cause, Pause};
use crate::model::explore::program::Program;
use crate::model::explore::run::Run;
use crate::model::relation::Set;

/// One line of a run.
#[derive(Clone, Debug)]
pub struct Step {
    thread: usize,
    text: String,
    /// How another sentence refers to it.
    noun: String,
    reads_from: Vec<usize>,
    source: String,
}

impl Step {
    /// The number of its thread. That of `main` is 0, and the others count up as they start.
    pub fn thread(&self) -> usize {
        self.thread
    }

    /// What it does, such as `load flag = 1, from 3`.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// For a load, the steps whose stores it reads, counting from 1. What was there before the threads
    /// started is 0.
    pub fn reads_from(&self) -> &[usize] {
        &self.reads_from
    }

    /// Its line, or else its offset in a function.
    pub fn source(&self) -> &str {
        &self.source
    }

    pub(super) fn noun(&self) -> &str {
        &self.noun
    }
}

/// The steps of a run, and the number of each event's step.
pub(super) fn of(program: &Program, run: &Run) -> (Vec<Step>, Vec<usize>) {
    let x = &run.execution;
    let groups = in_reading_order(x);
    let mut numbers = alloc::vec![0; x.len()];
    for (number, &(event, write)) in (1..).zip(&groups) {
        numbers[event] = number;
        numbers[write.unwrap_or(event)] = number;
    }
    let mut steps = Vec::new();
    for (event, write) in groups {
        let sources =
            x.sources[event].iter().map(|source| source.write().map_or(0, |it| numbers[it]));
        let mut reads_from: Vec<usize> = sources.collect();
        reads_from.sort_unstable();
        steps.push(access(
            program,
            &x.events[event],
            write.map(|write| &x.events[write]),
            reads_from,
        ));
    }
    steps.extend(endings(program, run));
    (steps, numbers)
}

/// Each event, with the write that is part of the same instruction. Each thread keeps its program order.
/// As far as that allows, a write comes before those that read it, and after those that miss it.
fn in_reading_order(x: &Execution) -> Vec<(usize, Option<usize>)> {
    let mut left: Set = (0..x.len()).collect();
    let mut order = Vec::new();
    let mut last_thread = 0;
    while !left.is_empty() {
        let is_next =
            |&event: &usize| left.iter().all(|other| !x.events[other].precedes(&x.events[event]));
        let cost = |&event: &usize| {
            let waits_for = [&x.synchronized, &x.rfe, &x.co, &x.fr]
                .map(|it| it.before(event).intersects(&left));
            (waits_for, x.events[event].thread != last_thread, event)
        };
        let event =
            left.iter().filter(is_next).min_by_key(cost).expect("program order has no cycle");
        let is_rest =
            |&write: &usize| x.pair.has(event, write) && x.events[write].role != Role::Link;
        let write = left.iter().find(is_rest);
        left.remove(event);
        left.remove(write.unwrap_or(event));
        last_thread = x.events[event].thread;
        order.push((event, write));
    }
    order
}

fn access(program: &Program, event: &Event, write: Option<&Event>, reads_from: Vec<usize>) -> Step {
    let verb = match (event.role, event.is_write) {
        (Role::Plain, false) => "load",
        (Role::Plain, true) => "store",
        (Role::Update, _) => "update",
        (Role::Compare, _) => "cas",
        (Role::Link, false) => "ll",
        (Role::Link, true) => "sc",
        (Role::Lock, _) => "lock",
        (Role::Unlock, _) => "unlock",
        (Role::Free, _) => "free",
    };
    let location = program.location(event.place.address);
    let mut text = format!("{verb} {location}");
    match (event.role, write) {
        (Role::Lock, None) => text += ", which is held",
        (Role::Lock | Role::Unlock | Role::Free, _) => {}
        (_, None) => text += &format!(" = {}", program.value(event)),
        (_, Some(write)) => {
            text += &format!(" = {} -> {}", program.value(event), program.value(write))
        }
    }
    if !event.is_write {
        let name = |&step: &usize| if step == 0 { "the start".into() } else { step.to_string() };
        text +=
            &format!(", from {}", reads_from.iter().map(name).collect::<Vec<_>>().join(" and "));
    }
    let noun = format!("the {verb} of `{location}`");
    Step { thread: event.thread.into(), text, noun, reads_from, source: program.source(event.pc) }
}

/// What becomes of the thread that fails, or of each that never ends.
fn endings(program: &Program, run: &Run) -> Vec<Step> {
    let step = |thread: usize, pc: u64, text: String| Step {
        thread,
        text,
        noun: String::new(),
        reads_from: Vec::new(),
        source: program.source(pc),
    };
    let failure = run.failure;
    if !matches!(failure.cause, Cause::Hang | Cause::Deadlock) {
        let text = match failure.cause {
            Cause::Assertion(_) => "fails the assertion".into(),
            cause => cause.describe(program),
        };
        return [step(failure.thread.into(), failure.pc, text)].into();
    }
    let waiting = run.threads.iter().enumerate().filter_map(|(number, thread)| {
        let text = match thread.pause? {
            Pause::Joining(other) => format!("waits for thread {other}"),
            Pause::Locked(_) => "waits for the mutex".into(),
            Pause::Idle { .. } => "loops forever".into(),
            _ => return None,
        };
        Some(step(number, thread.pc, text))
    });
    waiting.collect()
}
