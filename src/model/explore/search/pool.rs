//! What the workers of one search share: the work that is waiting, the limits and the outcome.

use alloc::vec::Vec;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicU64};
use core::time::Duration;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::path::Prefix;
use super::{Ending, Limits, Outcome};
use crate::model::explore::failure::Doubt;
use crate::model::explore::run::Run;

/// How many more steps a search takes after a failure, to look for a shorter run.
const STEPS_AFTER_FAILURE: u64 = 20_000;

/// How many more it takes after a thread has met a limit, to look for a failure.
const STEPS_AFTER_LIMIT: u64 = 200_000;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Default)]
struct State {
    waiting_work: Vec<Prefix>,
    idle_workers: usize,
    newly_shared: Vec<u64>,
    outcome: Outcome,
}

pub(super) struct Pool {
    limits: Limits,
    state: Mutex<State>,
    has_changed: Condvar,
    has_ended: Condvar,
    pub(super) is_over: AtomicBool,
    /// Whether a worker is idle with no work waiting for it.
    is_hungry: AtomicBool,
    executions: AtomicU64,
    steps: AtomicU64,
    last_step: AtomicU64,
}

impl Pool {
    pub(super) fn new(limits: Limits) -> Self {
        Self {
            limits,
            state: Mutex::new(State {
                waiting_work: [Prefix::default()].into(),
                ..State::default()
            }),
            has_changed: Condvar::new(),
            has_ended: Condvar::new(),
            is_over: false.into(),
            is_hungry: false.into(),
            executions: 0.into(),
            steps: 0.into(),
            last_step: limits.steps.into(),
        }
    }

    /// A worker's panic is passed on when the workers are joined.
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for work, until there will be no more.
    pub(super) fn take_work(&self) -> Option<Prefix> {
        let mut state = self.state();
        state.idle_workers += 1;
        while !self.is_over() {
            if let Some(prefix) = state.waiting_work.pop() {
                state.idle_workers -= 1;
                self.update_hunger(&state);
                return Some(prefix);
            }
            if state.idle_workers == self.limits.threads.get() {
                self.end_with(state);
                break;
            }
            self.update_hunger(&state);
            state = self.has_changed.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    pub(super) fn give_work(&self, prefix: Prefix) {
        let mut state = self.state();
        state.waiting_work.push(prefix);
        self.update_hunger(&state);
        self.has_changed.notify_one();
    }

    fn update_hunger(&self, state: &State) {
        self.is_hungry.store(state.idle_workers > state.waiting_work.len(), Relaxed);
    }

    #[inline]
    pub(super) fn is_hungry(&self) -> bool {
        self.is_hungry.load(Relaxed)
    }

    #[inline]
    pub(super) fn is_over(&self) -> bool {
        self.is_over.load(Relaxed)
    }

    pub(super) fn end(&self) {
        self.end_with(self.state());
    }

    /// It takes the lock, so that no one is between looking at the flag and waiting.
    fn end_with(&self, _state: MutexGuard<'_, State>) {
        self.is_over.store(true, Relaxed);
        self.has_changed.notify_all();
        self.has_ended.notify_all();
    }

    fn end_early(&self, mut state: MutexGuard<'_, State>, ending: Ending) {
        state.outcome.ending = ending;
        self.end_with(state);
    }

    /// Keeps the time and reports progress, until the search is over.
    pub(super) fn supervise(&self, progress: &mut dyn FnMut(u64)) {
        loop {
            let state = self.state();
            if self.limits.deadline.is_some_and(|deadline| Instant::now() >= deadline)
                && !self.is_over()
            {
                return self.end_early(state, Ending::Time);
            }
            drop(self.has_ended.wait_timeout_while(state, PROGRESS_INTERVAL, |_| !self.is_over()));
            if self.is_over() {
                return;
            }
            progress(self.executions.load(Relaxed));
        }
    }

    pub(super) fn count_execution(&self) {
        if self.executions.fetch_add(1, Relaxed) >= self.limits.executions {
            self.end_early(self.state(), Ending::Count);
        }
    }

    pub(super) fn count_steps(&self, steps: u64) {
        if self.steps.fetch_add(steps, Relaxed) >= self.last_step.load(Relaxed) {
            self.end_early(self.state(), Ending::Count);
        }
    }

    fn end_within(&self, steps: u64) {
        self.last_step.fetch_min(self.steps.load(Relaxed) + steps, Relaxed);
    }

    /// Keeps the run that `run` makes, if no known one has so few events as its `length`.
    pub(super) fn add_failure(&self, length: usize, run: impl FnOnce() -> Run) {
        let shortest = &mut self.state().outcome.shortest;
        if shortest.as_ref().is_none_or(|known| length < known.execution.len()) {
            *shortest = Some(run());
        }
        self.end_within(STEPS_AFTER_FAILURE);
    }

    pub(super) fn add_doubt(&self, doubt: Doubt) {
        let mut state = self.state();
        if doubt.obstacle.is_unsupported() {
            state.outcome.doubt = Some(doubt);
            return self.end_with(state);
        }
        state.outcome.doubt.get_or_insert(doubt);
        self.end_within(STEPS_AFTER_LIMIT);
    }

    /// Ends the search, so that it can start again with this block shared.
    pub(super) fn share(&self, block: u64) {
        let mut state = self.state();
        state.newly_shared.push(block);
        self.end_with(state);
    }

    /// The outcome, and the blocks that were wrongly taken to be private.
    pub(super) fn finish(self) -> (Outcome, Vec<u64>) {
        let state = self.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        let executions = self.executions.into_inner().min(self.limits.executions);
        (Outcome { executions, ..state.outcome }, state.newly_shared)
    }
}
