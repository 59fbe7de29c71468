//! Runs one thread until it needs a decision of the search, or cannot go on.
//!
//! A thread that comes to a postponed read stays there. But its later stores may be what that read is
//! waiting for, by way of other threads: that is load buffering. So a copy of the thread *runs ahead*,
//! with garbage for the values that it lacks, and performs the accesses that do not depend on them. When
//! the thread itself comes by later, it finds those answered.

mod heap;
mod library;
mod threads;

use alloc::vec::Vec;
use core::sync::atomic::Ordering;

use smallvec::SmallVec;

use super::failure::{Obstacle, Pause};
use super::memory::{self, Region};
use super::turn::{self, Turn};
use super::world::{Answer, Arrival, Context, CycleFinder, RETURN_ADDRESS, Task, World};
use crate::isa::{Gpr, Inst, MemoryKind, Transfer};
use crate::model::code::Live;
use crate::model::event::{Event, Loads, Place};
use crate::model::relation::MAX_EVENTS;
use crate::model::thread::{Data, Intent, Memory, Port, Thread, Value};
use crate::semantics::Domain;
use crate::sim::Fault;

/// How many instructions a thread may run between two accesses to shared memory.
const MAX_STEPS: u64 = 50_000_000;

/// What a thread needs the search to decide.
#[derive(Clone, Copy, Debug)]
pub(super) enum Request {
    /// What a read reads, or which writes a write comes after.
    Access(Event),
    /// Whether the `sc` with this index stores.
    Conditional(u16),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    InOrder,
    Ahead,
    /// A copy of the thread runs alone, with all memory as if it were private.
    Probing,
}

/// Runs a thread as far as it gets, and returns what it needs or else why it cannot go on.
pub(super) fn advance(world: &mut World<'_>, thread: u8) -> Result<Request, Pause> {
    let mut task = world.copy_of_task(thread);
    let outcome = run(world, &mut task, Mode::InOrder);
    let ahead = matches!(outcome, Err(Pause::Postponed)).then(|| Task::clone(&task));
    world.set_task(task);
    let Some(mut ahead) = ahead else { return outcome };

    let mark = world.memory.mark();
    let outcome = run(world, &mut ahead, Mode::Ahead);
    world.memory.undo(mark);
    outcome.map_err(|pause| match pause {
        Pause::Idle { .. } | Pause::NewlyShared(_) | Pause::Obstructed(Obstacle::Limit(..)) => {
            pause
        }
        // The thread itself will get there, if the reads that it has gone past let it.
        _ => Pause::Stalled,
    })
}

/// Whether a thread that waits would get out if it ran alone, once every write has taken effect and then
/// another thread has made these `writes` again.
pub(super) fn would_escape(world: &mut World<'_>, thread: u8, writes: &[Event]) -> bool {
    let places =
        world.execution.events.iter().filter(|event| event.is_write).map(|write| write.place);
    let contents: Vec<_> = places.map(|place| (place, turn::final_value(world, place))).collect();
    let mark = world.memory.mark();
    for (place, value) in
        contents.into_iter().chain(writes.iter().map(|write| (write.place, write.value)))
    {
        world.memory.store(place, Data::constant(value), Intent::Store);
    }
    let mut task = world.task(thread).clone();
    task.context.cycle = CycleFinder::default();
    let outcome = run(world, &mut task, Mode::Probing);
    world.memory.undo(mark);
    match outcome {
        Err(Pause::Idle { .. }) => false,
        Err(Pause::Locked(_)) => task.thread.site != world.task(thread).thread.site,
        _ => true,
    }
}

/// Whether every later store of its thread stays after `read`, so that running ahead is of no use.
pub(super) fn holds_back_stores(read: &Event) -> bool {
    matches!(read.kind, MemoryKind::RmwDb | MemoryKind::LoadLinkedAcquire)
}

fn run(world: &mut World<'_>, task: &mut Task, mode: Mode) -> Result<Request, Pause> {
    let Task { thread, context } = task;
    let mut runner = Runner {
        world,
        context,
        number: thread.number,
        mode,
        pending: Loads::NONE,
        first_pending: None,
        unperformed: SmallVec::new(),
        request: None,
    };
    let mut inst = runner.world.program.code.slot(thread.pc).and_then(|slot| slot.inst);
    for step in 1..=MAX_STEPS {
        if step % 0x1_0000 == 0 && runner.world.is_over.load(Ordering::Relaxed) {
            return Err(Pause::Stalled);
        }
        match runner.step(thread, inst) {
            Ok(next) => inst = next,
            Err(Pause::Request) => return Ok(runner.request.expect("a request was left")),
            Err(pause) => return Err(pause),
        }
    }
    Err(Obstacle::Limit(MAX_STEPS, "instructions between two accesses to shared memory").into())
}

fn offset(address: Value, bytes: u64) -> Value {
    address.add(&Value::constant(bytes))
}

fn is_computed_jump(inst: Inst) -> bool {
    inst.opcode().transfer() == Some(Transfer::Indirect)
        && inst.link().is_none()
        && inst.rj() != Gpr::RA
}

/// All that is outside a thread while it runs.
struct Runner<'r, 'a> {
    world: &'r mut World<'a>,
    context: &'r mut Context,
    number: u8,
    mode: Mode,
    /// The reads that it has gone past, and the index of the first.
    pending: Loads,
    first_pending: Option<u16>,
    /// The bytes whose latest write it has gone past, for want of its data: a block and a mask for each.
    unperformed: SmallVec<[(u64, u16); 4]>,
    request: Option<Request>,
}

/// A thread that is in a built-in function.
type Call<'c, 'r, 'a> = Port<'c, Runner<'r, 'a>>;

impl Runner<'_, '_> {
    /// Executes `inst`, which is what the thread's `pc` points to, and returns what that points to then.
    #[inline]
    fn step(&mut self, thread: &mut Thread, inst: Option<Inst>) -> Result<Option<Inst>, Pause> {
        let code = &self.world.program.code;
        for (_, barrier) in self.world.insertions.iter().filter(|(pc, _)| *pc == thread.pc) {
            thread.history.add_barrier(barrier.orders());
        }
        if self.first_pending.is_some_and(|read| thread.history.holds_stores_behind(read)) {
            return Err(Pause::Stalled);
        }
        match inst {
            Some(inst) => thread.step(inst, self)?,
            None => self.leave_code(thread)?,
        }
        let has_jumped_back = thread.pc <= thread.site && inst.is_some_and(is_computed_jump);
        let Some(next) = code.slot(thread.pc) else { return Ok(None) };
        if next.is_loop_head || has_jumped_back {
            self.arrive(thread, next.live)?;
        }
        Ok(next.inst)
    }

    /// Does what stands for the code at an address that has none.
    fn leave_code(&mut self, thread: &mut Thread) -> Result<(), Pause> {
        let program = self.world.program;
        if thread.pc == RETURN_ADDRESS {
            return self.call_next(thread);
        }
        let Some(builtin) = program.builtin_at(thread.pc) else {
            if program.image.undefined_at(thread.pc).is_some() {
                return Err(Obstacle::Undefined(thread.pc).into());
            }
            return Err(program.image.fetch(thread.pc).expect_err("there is no code here").into());
        };
        // Like an instruction, a call that is stopped part of the way starts again from the beginning.
        let history = thread.history;
        let memory_hash = self.context.memory_hash;
        let mark = self.world.memory.mark();
        thread.history.drop_reservation();
        match (Port { thread, memory: self }).call(builtin) {
            Ok(result) => {
                thread.set(Gpr::A0, result);
                thread.pc = thread.get(Gpr::RA).bits;
                Ok(())
            }
            Err(pause) => {
                thread.history = history;
                self.context.memory_hash = memory_hash;
                self.world.memory.undo(mark);
                Err(pause)
            }
        }
    }

    /// Calls the thread's next outermost function, or ends the thread.
    fn call_next(&mut self, thread: &mut Thread) -> Result<(), Pause> {
        let result = thread.get(Gpr::A0).bits;
        let Some(function) = self.context.calls.pop() else {
            return Err(if self.number == 0 {
                threads::exit(result)
            } else {
                Pause::Ended(result)
            });
        };
        thread.pc = function;
        thread.set(Gpr::A0, Value::constant(self.context.argument));
        thread.set(Gpr::A1, Value::constant(memory::ARGV));
        thread.set(Gpr::RA, Value::constant(RETURN_ADDRESS));
        Ok(())
    }

    /// Stops a thread at the head of a loop if its last turn, or its last few, changed nothing. Whatever it
    /// could do from here it could have done without them, and the search tries that too.
    fn arrive(&mut self, thread: &Thread, live: Live) -> Result<(), Pause> {
        let state = thread.state(live, self.pending) ^ self.context.memory_hash;
        let accesses = thread.history.accesses;
        if self.mode == Mode::Probing {
            return self.arrive_in_probe(state, accesses);
        }
        self.context.last_state = state;
        let arrivals = &mut self.world.arrivals[usize::from(self.number)];
        arrivals.truncate(self.context.arrivals);
        let mut from =
            arrivals.iter().rfind(|arrival| arrival.state == state).map(|it| it.accesses);
        // A loop with no shared access may turn millions of times, so only its first turn is listed.
        let mut since_access =
            arrivals.iter().rev().take_while(|arrival| arrival.accesses == accesses);
        if !since_access.any(|arrival| arrival.pc == thread.pc) {
            arrivals.push(Arrival { pc: thread.pc, state, accesses });
            self.context.arrivals += 1;
        }
        if self.context.cycle.repeats(state, accesses) {
            from = Some(accesses);
        }
        let Some(from) = from else { return Ok(()) };

        // A thread must catch up with the accesses that it has made while it ran ahead.
        let is_behind =
            self.world.answers_from(self.number, accesses).iter().any(|it| *it != Answer::None);
        let is_idle = !is_behind
            && self.unperformed.is_empty()
            && Turn::new(self.world, self.number, from, accesses).is_unnoticed();
        if is_idle { Err(Pause::Idle { from, to: accesses }) } else { Ok(()) }
    }

    /// Stops a copy that is back where the thread is, or that has settled in another loop.
    fn arrive_in_probe(&mut self, state: u64, accesses: u16) -> Result<(), Pause> {
        if state == self.context.last_state {
            return Err(Pause::Idle { from: accesses, to: accesses });
        }
        if self.context.cycle.repeats(state, accesses) { Err(Pause::Stalled) } else { Ok(()) }
    }

    fn ask(&mut self, index: u16, request: Request) -> Pause {
        // An `sc` that fails has an index, but is no event.
        if usize::from(index) >= MAX_EVENTS {
            return Obstacle::EVENTS.into();
        }
        self.request = Some(request);
        Pause::Request
    }

    fn has_company(&self) -> bool {
        let mut others =
            self.world.pauses.iter().enumerate().filter(|&(other, _)| other != self.number.into());
        others.any(|(_, pause)| !matches!(pause, Some(Pause::Ended(_))))
    }
}

impl Memory for Runner<'_, '_> {
    type Stop = Pause;

    #[inline]
    fn is_shared(&mut self, place: Place, intent: Intent) -> Result<bool, Pause> {
        let memory = &mut self.world.memory;
        memory.check_bounds(place, intent)?;
        if let Region::Stack { thread, .. } | Region::ThreadLocals { thread, .. } =
            Region::of(place.address)
            && self.context.joined >> thread & 1 == 1
        {
            return Err(Fault::Unmapped(place.address).into());
        }
        let is_alone = self.world.tasks.len() == 1 || self.mode == Mode::Probing;
        let is_shared = !is_alone && memory.is_shared(self.number, place, intent)?;
        memory.check_not_freed(place, intent)?;
        Ok(is_shared)
    }

    fn load_private(&mut self, place: Place) -> Data {
        self.world.memory.load(place)
    }

    fn store_private(&mut self, place: Place, data: Data, intent: Intent) {
        self.context.memory_hash ^= self.world.memory.store(place, data, intent);
    }

    #[inline]
    fn read(&mut self, read: &Event) -> Result<u128, Pause> {
        let is_blocked = |&(block, mask): &(u64, u16)| {
            block == read.place.block() && mask & read.place.mask() != 0
        };
        match self.world.answer(self.number, read.index) {
            Answer::Performed(event) => {
                return Ok(self.world.execution.events[usize::from(event)].value);
            }
            Answer::Postponed if self.mode == Mode::InOrder => return Err(Pause::Postponed),
            Answer::Postponed if holds_back_stores(read) => return Err(Pause::Stalled),
            // Dependencies make no difference to a thread that is the last.
            _ if read.ordinal >= Loads::LIMIT && self.has_company() => {
                return Err(Obstacle::LOADS.into());
            }
            Answer::Postponed => {}
            _ if self.unperformed.iter().any(is_blocked) => {}
            _ => return Err(self.ask(read.index, Request::Access(*read))),
        }
        self.pending |= Loads::only(read.ordinal);
        self.first_pending.get_or_insert(read.index);
        Ok(0)
    }

    #[inline]
    fn write(&mut self, write: &Event) -> Result<(), Pause> {
        if write.operands.intersects(self.pending) {
            self.unperformed.push((write.place.block(), write.place.mask()));
            return Ok(());
        }
        if !matches!(self.world.answer(self.number, write.index), Answer::Performed(_)) {
            return Err(self.ask(write.index, Request::Access(*write)));
        }
        for (_, mask) in
            self.unperformed.iter_mut().filter(|(block, _)| *block == write.place.block())
        {
            *mask &= !write.place.mask();
        }
        Ok(())
    }

    fn lets_store(&mut self, index: u16) -> Result<bool, Pause> {
        match self.world.answer(self.number, index) {
            Answer::None => Err(self.ask(index, Request::Conditional(index))),
            answer => Ok(answer != Answer::Fails),
        }
    }

    fn pending(&self) -> Loads {
        self.pending
    }

    #[inline]
    fn wait_for(&mut self, loads: Loads) -> Result<(), Pause> {
        if loads.intersects(self.pending) { Err(Pause::Stalled) } else { Ok(()) }
    }
}
