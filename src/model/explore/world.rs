//! The state of a program part of the way through one execution, with the means to go back.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::sync::atomic::AtomicBool;

use hashbrown::HashSet;
use smallvec::SmallVec;

use super::failure::{Failure, Pause};
use super::memory::{self, Memory};
use super::program::Program;
use crate::isa::{Barrier, Gpr};
use crate::model::Model;
use crate::model::event::Place;
use crate::model::execution::Execution;
use crate::model::relation::Set;
use crate::model::thread::{Data, Intent, Thread, Value};
use crate::semantics::Domain;

/// Where the outermost function of each thread returns to.
pub(super) const RETURN_ADDRESS: u64 = 0x7fff_ffff_f000;

/// A barrier that the explorer runs before the instruction at an address, as if the program had it.
pub(super) type Insertion = (u64, Barrier);

/// What a thread has beside its registers.
#[derive(Clone)]
pub(super) struct Context {
    /// The events of other threads that starts and joins have put before its next one.
    pub(super) synchronized: Set,
    /// The function that it starts in.
    pub(super) entry: u64,
    /// The functions that it has yet to call, the next one last, and the argument of each.
    pub(super) calls: SmallVec<[u64; 2]>,
    pub(super) argument: u64,
    pub(super) allocations: u64,
    /// The mutexes that it has locked.
    pub(super) held: SmallVec<[u64; 2]>,
    /// Tells the contents of its private memory from any that it had earlier.
    pub(super) memory_hash: u64,
    /// How many of its entries in [`World::arrivals`] are of this execution.
    pub(super) arrivals: usize,
    /// Its state when it last came to the head of a loop.
    pub(super) last_state: u64,
    /// For loops with no shared access in them.
    pub(super) cycle: CycleFinder,
    /// A bit for each thread that it has joined.
    pub(super) joined: u64,
}

/// Notices that a sequence of states repeats, by Brent's method: it compares each with that of the last
/// turn whose number was a power of two.
#[derive(Clone, Copy, Default)]
pub(super) struct CycleFinder {
    /// How many accesses came before the sequence.
    accesses: u16,
    turns: u64,
    saved: u64,
}

impl CycleFinder {
    pub(super) fn repeats(&mut self, state: u64, accesses: u16) -> bool {
        if self.accesses != accesses {
            *self = Self { accesses, turns: 0, saved: 0 };
        }
        let repeats = self.turns > 0 && self.saved == state;
        self.turns += 1;
        if self.turns.is_power_of_two() {
            self.saved = state;
        }
        repeats
    }
}

#[derive(Clone)]
pub(super) struct Task {
    pub(super) thread: Thread,
    pub(super) context: Context,
}

/// A thread at the head of a loop.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    pub(super) pc: u64,
    pub(super) state: u64,
    pub(super) accesses: u16,
}

/// What the search has decided about one access of a thread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Answer {
    #[default]
    None,
    /// It is a read, and will read a write that is not there yet.
    Postponed,
    /// It is the event with this number.
    Performed(u16),
    /// It is an `sc`, and will store.
    Succeeds,
    Fails,
}

enum Change {
    Task(u8, Box<Task>),
    Pause(u8, Option<Pause>),
    Answer(u8, u16, Answer),
}

#[derive(Clone, Copy)]
pub(super) struct Mark {
    changes: usize,
    memory: usize,
    threads: usize,
    has_failure: bool,
}

pub(super) struct World<'a> {
    pub(super) program: &'a Program,
    pub(super) insertions: &'a [Insertion],
    /// Whether the search has ended, so that a thread need not finish what it is computing.
    pub(super) is_over: &'a AtomicBool,
    pub(super) execution: Execution,
    pub(super) memory: Memory<'a>,
    /// Each thread, before its first access that is not performed. Boxes are quick to swap.
    #[allow(clippy::vec_box, reason = "the trail takes the boxes over")]
    pub(super) tasks: Vec<Box<Task>>,
    /// For each thread, why it cannot run.
    pub(super) pauses: Vec<Option<Pause>>,
    /// The first failure of this execution.
    pub(super) failure: Option<Failure>,
    /// For each thread, the heads of loops that it has come to.
    pub(super) arrivals: Vec<Vec<Arrival>>,
    /// For each thread, by the index of the access.
    answers: Vec<Vec<Answer>>,
    trail: Vec<Change>,
    /// Boxes to use again.
    #[allow(clippy::vec_box, reason = "the boxes are what is kept")]
    spare_tasks: Vec<Box<Task>>,
}

impl<'a> World<'a> {
    /// A program that is about to call its first function.
    pub(super) fn new(
        program: &'a Program,
        model: Model,
        insertions: &'a [Insertion],
        shared: &HashSet<u64>,
        is_over: &'a AtomicBool,
    ) -> Self {
        let mut world = Self {
            program,
            insertions,
            is_over,
            execution: Execution::new(model),
            memory: Memory::new(&program.image, shared),
            tasks: Vec::new(),
            pauses: Vec::new(),
            failure: None,
            arrivals: alloc::vec![Vec::new(); memory::MAX_THREADS],
            answers: alloc::vec![Vec::new(); memory::MAX_THREADS],
            trail: Vec::new(),
            spare_tasks: Vec::new(),
        };
        world.start(&program.entries, 1, Set::EMPTY);
        let main = &mut world.tasks[0];
        main.context.entry = *program.entries.last().expect("`main` is the last");
        main.thread.set(Gpr::SP, Value::constant(memory::ARGV));
        world.memory.store(
            Place { address: memory::ARGV, bytes: 16 },
            Data::constant((memory::ARGV + 8).into()),
            Intent::Store,
        );
        world
    }

    /// Adds a thread that calls each of `functions` with `argument`.
    pub(super) fn start(&mut self, functions: &[u64], argument: u64, synchronized: Set) {
        let number = self.tasks.len() as u8;
        let mut thread = Thread::new(number, RETURN_ADDRESS, self.execution.model.cpu);
        for register in [Gpr::SP, Gpr::TP] {
            thread.set(register, Value::constant(memory::stack_top(number)));
        }
        let context = Context {
            synchronized,
            entry: functions[0],
            calls: functions.iter().rev().copied().collect(),
            argument,
            allocations: 0,
            held: SmallVec::new(),
            memory_hash: 0,
            arrivals: 0,
            last_state: 0,
            cycle: CycleFinder::default(),
            joined: 0,
        };
        self.tasks.push(Box::new(Task { thread, context }));
        self.pauses.push(None);
    }

    pub(super) fn mark(&mut self) -> Mark {
        Mark {
            changes: self.trail.len(),
            memory: self.memory.mark(),
            threads: self.tasks.len(),
            has_failure: self.failure.is_some(),
        }
    }

    /// Goes back in all but the execution, whose events the search removes one by one.
    pub(super) fn undo(&mut self, mark: Mark) {
        while self.trail.len() > mark.changes {
            match self.trail.pop().expect("the trail is longer than the mark") {
                Change::Task(thread, task) => {
                    self.spare_tasks
                        .push(core::mem::replace(&mut self.tasks[usize::from(thread)], task));
                }
                Change::Pause(thread, pause) => self.pauses[usize::from(thread)] = pause,
                Change::Answer(thread, index, answer) => {
                    self.answers[usize::from(thread)][usize::from(index)] = answer;
                }
            }
        }
        self.memory.undo(mark.memory);
        self.tasks.truncate(mark.threads);
        self.pauses.truncate(mark.threads);
        if !mark.has_failure {
            self.failure = None;
        }
    }

    #[inline]
    pub(super) fn task(&self, thread: u8) -> &Task {
        &self.tasks[usize::from(thread)]
    }

    /// A copy to run, and then to give to [`set_task`](Self::set_task).
    pub(super) fn copy_of_task(&mut self, thread: u8) -> Box<Task> {
        let task = &self.tasks[usize::from(thread)];
        let Some(mut copy) = self.spare_tasks.pop() else { return task.clone() };
        copy.clone_from(task);
        copy
    }

    pub(super) fn set_task(&mut self, task: Box<Task>) {
        let thread = task.thread.number;
        let old = core::mem::replace(&mut self.tasks[usize::from(thread)], task);
        self.trail.push(Change::Task(thread, old));
    }

    pub(super) fn set_pause(&mut self, thread: u8, pause: Option<Pause>) {
        let old = core::mem::replace(&mut self.pauses[usize::from(thread)], pause);
        self.trail.push(Change::Pause(thread, old));
    }

    #[inline]
    pub(super) fn answer(&self, thread: u8, index: u16) -> Answer {
        self.answers[usize::from(thread)].get(usize::from(index)).copied().unwrap_or_default()
    }

    pub(super) fn set_answer(&mut self, thread: u8, index: u16, answer: Answer) {
        let answers = &mut self.answers[usize::from(thread)];
        if answers.len() <= usize::from(index) {
            answers.resize(usize::from(index) + 1, Answer::None);
        }
        let old = core::mem::replace(&mut answers[usize::from(index)], answer);
        self.trail.push(Change::Answer(thread, index, old));
    }

    /// The answers for a thread's accesses from this index on.
    pub(super) fn answers_from(&self, thread: u8, index: u16) -> &[Answer] {
        self.answers[usize::from(thread)].get(usize::from(index)..).unwrap_or_default()
    }
}
