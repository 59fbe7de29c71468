//! One thread of the host that searches: it decides who goes next, and tries each answer to the request.

use alloc::vec::Vec;

use super::ending::{self, Judgement};
use super::path::{Choice, Path};
use super::pool::Pool;
use crate::isa::MemoryKind;
use crate::model::event::{Event, Loads, Role};
use crate::model::execution::Sources;
use crate::model::explore::failure::{Doubt, Failure, Obstacle, Pause};
use crate::model::explore::run::{self, Run};
use crate::model::explore::runner::{self, Request};
use crate::model::explore::turn::Turn;
use crate::model::explore::world::{Answer, World};
use crate::model::program_order::are_paired;
use crate::model::relation::{MAX_EVENTS, Set};
use crate::model::{axioms, choices};

/// How many steps a worker takes before it adds them to the pool's count.
const STEP_BATCH: u64 = 256;

#[derive(Clone, Copy)]
struct Postponed {
    read: Event,
    /// How many events there were when it was postponed. It must get a byte from a newer one.
    declined: usize,
}

/// What a step decides.
enum Decision {
    New(Request),
    /// Whether the postponed read at this position takes one of the writes that have come since.
    Offer(usize),
}

pub(super) struct Worker<'a> {
    world: World<'a>,
    pool: &'a Pool,
    path: Path,
    postponed: Vec<Postponed>,
    /// For each event, the depth of the fork at which it was added.
    depths: Vec<usize>,
    steps: u64,
}

impl<'a> Worker<'a> {
    pub(super) fn new(world: World<'a>, pool: &'a Pool) -> Self {
        Self {
            world,
            pool,
            path: Path::default(),
            postponed: Vec::new(),
            depths: Vec::new(),
            steps: 0,
        }
    }

    pub(super) fn work(mut self) {
        while let Some(prefix) = self.pool.take_work() {
            self.path.prefix = prefix;
            let mark = self.world.mark();
            self.step(0);
            self.world.undo(mark);
        }
    }

    /// Searches all that follows from the present state. `last` is the thread that took the last step.
    /// The caller undoes the changes to the world.
    fn step(&mut self, last: u8) {
        self.steps += 1;
        if self.steps.is_multiple_of(STEP_BATCH) {
            self.pool.count_steps(STEP_BATCH);
        }
        if self.pool.is_hungry()
            && let Some(prefix) = self.path.split()
        {
            self.pool.give_work(prefix);
        }
        let decision = self.next_decision(last);
        if self.pool.is_over() {
            return;
        }
        if let Some((thread, _)) = decision
            && self.world.execution.len() == MAX_EVENTS
        {
            let pc = self.world.task(thread).thread.site;
            return self.pool.add_doubt(Doubt { thread, pc, obstacle: Obstacle::EVENTS });
        }
        match decision {
            Some((thread, Decision::New(Request::Conditional(index)))) => {
                self.decide_sc(thread, index)
            }
            Some((_, Decision::New(Request::Access(write)))) if write.is_write => {
                self.add_write(write)
            }
            Some((_, Decision::New(Request::Access(read)))) => self.add_read(read, None),
            Some((_, Decision::Offer(position))) => {
                let postponed = self.postponed.remove(position);
                self.add_read(postponed.read, Some(postponed.declined));
                self.postponed.insert(position, postponed);
            }
            None => self.finish_execution(),
        }
    }

    /// Runs threads until one needs a decision. The `last` goes first, so that an atomic operation is
    /// finished at once. Then comes a read with news, or else the thread with the lowest number.
    fn next_decision(&mut self, last: u8) -> Option<(u8, Decision)> {
        if self.world.pauses[usize::from(last)].is_none()
            && let Some(request) = self.advance(last)
        {
            return Some((last, Decision::New(request)));
        }
        while !self.pool.is_over() {
            if let Some(position) = self.postponed.iter().position(|it| self.has_news(it)) {
                return Some((self.postponed[position].read.thread, Decision::Offer(position)));
            }
            let first_ready = |world: &World<'_>| world.pauses.iter().position(Option::is_none);
            if first_ready(&self.world).is_none() {
                self.wake_idle_threads();
            }
            let thread = first_ready(&self.world)? as u8;
            if let Some(request) = self.advance(thread) {
                return Some((thread, Decision::New(request)));
            }
        }
        None
    }

    /// Whether a write that the read might take has come since it was postponed.
    fn has_news(&self, Postponed { read, declined }: &Postponed) -> bool {
        let is_news =
            |it: &Event| it.is_write && it.thread != read.thread && it.place.overlaps(read.place);
        self.world.execution.events[*declined..].iter().any(is_news)
    }

    /// Runs a thread, and returns its request unless it pauses.
    fn advance(&mut self, thread: u8) -> Option<Request> {
        let pause = match runner::advance(&mut self.world, thread) {
            Ok(request) => return Some(request),
            Err(pause) => pause,
        };
        self.world.set_pause(thread, Some(pause));
        let stopped = &self.world.task(thread).thread;
        let pc = stopped.site;
        match pause {
            // The sooner a thread goes on, the more executions share what it then does.
            Pause::Ended(_) => self.wake_joiners(thread),
            Pause::NewlyShared(block) => self.pool.share(block),
            Pause::Obstructed(obstacle) => self.pool.add_doubt(Doubt { thread, pc, obstacle }),
            Pause::Failed(cause) => {
                let accesses = stopped.history.accesses;
                self.world.failure.get_or_insert(Failure { thread, pc, accesses, cause });
            }
            _ => {}
        }
        None
    }

    fn wake_joiners(&mut self, ended: u8) {
        for thread in 0..self.world.tasks.len() as u8 {
            if matches!(self.world.pauses[usize::from(thread)], Some(Pause::Joining(other)) if other == ended)
            {
                self.world.set_pause(thread, None);
            }
        }
    }

    /// Lets each idle thread go on whose last turn has been noticed since.
    fn wake_idle_threads(&mut self) {
        for thread in 0..self.world.tasks.len() as u8 {
            if let Some(Pause::Idle { from, to }) = self.world.pauses[usize::from(thread)]
                && !Turn::new(&self.world, thread, from, to).is_unnoticed()
            {
                self.world.set_pause(thread, None);
            }
        }
    }

    fn decide_sc(&mut self, thread: u8, index: u16) {
        let answers = [Answer::Succeeds, Answer::Fails];
        self.path.enter(answers.len());
        while let Some(Choice::Way(way)) = self.path.next() {
            let mark = self.world.mark();
            self.world.set_answer(thread, index, answers[way]);
            self.step(thread);
            self.world.undo(mark);
        }
    }

    fn add_write(&mut self, write: Event) {
        let synchronized = self.world.task(write.thread).context.synchronized;
        // An AM* that always stores has done this at its read, for the reads that were there then.
        let follows_own_read = self
            .world
            .execution
            .events
            .last()
            .is_some_and(|it| are_paired(it, &write) && it.thread == write.thread);
        if write.role != Role::Update || !follows_own_read {
            self.offer_to_earlier_reads(&write, &synchronized);
        }
        let ways = choices::of_write(&self.world.execution, &write, &synchronized);
        // With another value an `amcas` does not store, and later stores may then pass it with no branch
        // between. So what follows it here does not show every write that its read might take.
        if write.role == Role::Compare && write.kind == MemoryKind::Rmw {
            self.want_postponing(|read| are_paired(read, &write), write.thread);
        }
        // A write that its thread may have gone past can turn out to fit nowhere. The path then ends before
        // it has shown the later writes, which only waiting for those gets round.
        let may_be_overtaken = !follows_own_read
            || matches!(write.kind, MemoryKind::Rmw | MemoryKind::StoreConditionalRelease);
        let depth = self.path.enter(ways.len());
        while let Some(Choice::Way(way)) = self.path.next() {
            self.world.execution.push_write(write, &ways[way], &synchronized);
            if !self.go_on_if_allowed(depth) && way == 0 && may_be_overtaken {
                let is_source = |read: &Event| write.operands.intersects(Loads::only(read.ordinal));
                self.want_postponing(
                    |read| is_source(read) || are_paired(read, &write),
                    write.thread,
                );
            }
        }
    }

    /// Asks for the postponing of some reads of one thread.
    fn want_postponing(&mut self, is_chosen: impl Fn(&Event) -> bool, thread: u8) {
        let x = &self.world.execution;
        for event in x.of_thread(thread).iter() {
            if !x.events[event].is_write && is_chosen(&x.events[event]) {
                self.path.want_postponing(self.depths[event]);
            }
        }
    }

    /// `declined` is as in [`Postponed`], for a read that has been postponed before.
    fn add_read(&mut self, read: Event, declined: Option<usize>) {
        let synchronized = self.world.task(read.thread).context.synchronized;
        if read.role == Role::Update {
            self.offer_to_earlier_reads(&read, &synchronized);
        }
        let mut ways = choices::of_read(&self.world.execution, &read, &synchronized);
        let is_new = |sources: &Sources| {
            let mut writes = sources.iter().filter_map(|source| source.write());
            declined.is_none_or(|count| writes.any(|write| write >= count))
        };
        let can_read_latest = is_new(&ways[0]);
        if declined.is_some() {
            ways.retain(|sources| is_new(sources));
        }
        let initial = self.world.memory.contents(read.place);

        let depth = self.path.enter(ways.len());
        // Only the paths on which it reads the latest value are sure to come to every later write.
        if !can_read_latest {
            self.path.want_postponing(depth);
        }
        while let Some(choice) = self.path.next() {
            let Choice::Way(way) = choice else {
                self.postpone(read);
                continue;
            };
            let value = self.world.execution.value(read.place, &ways[way], initial);
            self.world.execution.push_read(
                Event { value, ..read },
                Sources::from_slice(&ways[way]),
                &synchronized,
            );
            if !self.go_on_if_allowed(depth) && way == 0 {
                self.path.want_postponing(depth);
            }
        }
    }

    fn postpone(&mut self, read: Event) {
        let mark = self.world.mark();
        self.world.set_answer(read.thread, read.index, Answer::Postponed);
        if runner::holds_back_stores(&read) && self.world.pauses[usize::from(read.thread)].is_none()
        {
            self.world.set_pause(read.thread, Some(Pause::Stalled));
        }
        self.postponed.push(Postponed { read, declined: self.world.execution.len() });
        self.step(read.thread);
        self.postponed.pop();
        self.world.undo(mark);
    }

    /// Asks for the postponing of each read that might have read the write of `event`, had that come first.
    fn offer_to_earlier_reads(&mut self, event: &Event, synchronized: &Set) {
        let x = &self.world.execution;
        let mut causes = None;
        for (number, read) in x.at(event.place) {
            if !read.is_write
                && read.thread != event.thread
                && !self.path.is_postponing_wanted(self.depths[number])
                && !causes.get_or_insert_with(|| x.causes(event, synchronized)).has(number)
            {
                self.path.want_postponing(self.depths[number]);
            }
        }
    }

    /// Searches on from the newest event if the axioms allow it, which it returns, and then removes it.
    fn go_on_if_allowed(&mut self, depth: usize) -> bool {
        let is_allowed = axioms::allows_newest(&self.world.execution);
        if is_allowed {
            let mark = self.world.mark();
            let number = self.world.execution.len() - 1;
            let Event { thread, index, .. } = self.world.execution.events[number];
            self.world.set_answer(thread, index, Answer::Performed(number as u16));
            if self.world.pauses[usize::from(thread)].is_some() {
                self.world.set_pause(thread, None);
            }
            if self.world.failure.is_none() {
                self.world.failure = run::misuse_of_freed(&self.world.execution);
            }
            self.depths.push(depth);
            self.step(thread);
            self.depths.pop();
            self.world.undo(mark);
        }
        self.world.execution.pop();
        is_allowed
    }

    /// Judges a state in which no thread can go on.
    fn finish_execution(&mut self) {
        // The write that it was postponed for has not come.
        if !self.postponed.is_empty() {
            return;
        }
        match ending::judge(&mut self.world) {
            Judgement::Passed => self.pool.count_execution(),
            Judgement::Unfinished => {}
            Judgement::Failed(failure) => {
                let events = run::leading_to(&self.world, failure);
                self.pool
                    .add_failure(events.iter().count(), || Run::new(&self.world, failure, events));
            }
        }
    }
}

impl Drop for Worker<'_> {
    /// After a panic, the others must not wait for this one.
    fn drop(&mut self) {
        self.pool.end();
    }
}
