//! The search for a program's executions.
//!
//! It goes depth first, and keeps nothing but the path that it is on. Each step adds one access of one
//! thread, in each way that the axioms allow: a write after each set of earlier writes, and a read from
//! each write that is there. A read may also be *postponed*, to read a write that comes later. Which
//! thread goes next follows from the steps so far, so one path leads to each execution.
//!
//! Most reads have no later write to wait for. So a read is postponed only once the paths on which it
//! was not have come to a write that it might have read.

mod ending;
mod path;
mod pool;
mod worker;

use core::num::NonZeroUsize;
use std::thread;
use std::time::Instant;

use hashbrown::HashSet;
use pool::Pool;
use worker::Worker;

use super::failure::Doubt;
use super::program::Program;
use super::run::Run;
use super::world::{Insertion, World};
use crate::model::Model;

/// The search recurses a few times for each access.
const STACK_SIZE: usize = 64 << 20;

#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub(super) deadline: Option<Instant>,
    pub(super) executions: u64,
    pub(super) steps: u64,
    pub(super) threads: NonZeroUsize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Ending {
    #[default]
    Complete,
    Time,
    /// It has seen too many executions, or taken too many steps.
    Count,
}

#[derive(Default)]
pub(super) struct Outcome {
    /// How many executions have ended without a fault.
    pub(super) executions: u64,
    /// The shortest of the runs that fail.
    pub(super) shortest: Option<Run>,
    pub(super) doubt: Option<Doubt>,
    pub(super) ending: Ending,
}

pub(super) fn search(
    program: &Program,
    model: Model,
    insertions: &[Insertion],
    limits: Limits,
    progress: &mut dyn FnMut(u64),
) -> Outcome {
    let mut shared = HashSet::new();
    loop {
        let pool = Pool::new(limits);
        thread::scope(|scope| {
            let work = || {
                Worker::new(World::new(program, model, insertions, &shared, &pool.is_over), &pool)
                    .work()
            };
            for _ in 0..limits.threads.get() {
                let builder = thread::Builder::new().stack_size(STACK_SIZE);
                builder.spawn_scoped(scope, work).expect("the host can start a thread");
            }
            pool.supervise(progress);
        });
        let (outcome, newly_shared) = pool.finish();
        // A run that has been found is a true one, since none of its own blocks was wrongly private.
        if newly_shared.is_empty() || outcome.shortest.is_some() || outcome.ending == Ending::Time {
            return outcome;
        }
        shared.extend(newly_shared);
    }
}
