//! Threads on one memory, and the schedule by which they take turns.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::ops::ControlFlow;

use super::bus::{LINE, Reservation, SharedBus};
use super::execute::Core;
use super::explain::Stopped;
use super::image::{IMAGE_END, Image, ThreadLocals};
use super::memory::{MAX_RESIDENT, Protection, Region};
use super::runtime;
use super::step::Step;
use super::thread::{STACK_SIZE, Thread};
use crate::error::{Error, Result, error};
use crate::isa::{Cpu, Gpr};

/// A thread's first `$ra`. Nothing is mapped there.
const EXIT: u64 = IMAGE_END;

/// Allocations are multiples of this apart, with at least as much unmapped between them.
const GAP: u64 = 1 << 20;

/// An [`Image`], more memory, and threads that run in it.
///
/// A store to a 64-byte line breaks every other thread's reservation on it, whatever it writes.
pub struct Machine {
    /// The image's memory is all of the machine's.
    image: Image,
    cpu: Cpu,
    threads: Vec<Thread>,
    reservations: Vec<Reservation>,
    schedule: fastrand::Rng,
    step_limit: u64,
    /// Where the next allocation goes.
    free: u64,
}

impl Machine {
    /// A machine with no threads yet. An instruction that `cpu` lacks is a fault.
    pub fn new(image: Image, cpu: Cpu) -> Self {
        Self {
            image,
            cpu,
            threads: Vec::new(),
            reservations: Vec::new(),
            schedule: fastrand::Rng::with_seed(0),
            step_limit: 100_000_000,
            free: EXIT + GAP,
        }
    }

    /// Chooses the schedule. The same seed gives the same run. The default is 0.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { schedule: fastrand::Rng::with_seed(seed), ..self }
    }

    /// How many instructions one run may take, in all threads together. The default is 100 million.
    #[must_use]
    pub fn step_limit(self, step_limit: u64) -> Self {
        Self { step_limit, ..self }
    }

    /// Adds memory with these contents, padded to whole lines, and returns its address.
    ///
    /// It goes above `0x7000_0000_0000`, like the stacks, with nothing mapped on either side.
    pub fn allocate(&mut self, contents: &[u8], protection: Protection) -> Result<u64> {
        self.place(contents.into(), protection)
    }

    /// Adds exactly these bytes at an address of the caller's choice.
    pub fn map(&mut self, address: u64, contents: &[u8], protection: Protection) -> Result<()> {
        self.add(address, contents.len() as u64, contents.into(), protection)
    }

    /// Fills `buffer` from memory.
    pub fn read(&self, address: u64, buffer: &mut [u8]) -> Result<()> {
        self.image.memory.read(address, buffer).map_err(|fault| error!(Fault, "a read {fault}"))
    }

    /// Changes writable memory.
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        let memory = &mut self.image.memory;
        (memory.check_writable(address, bytes.len()).and_then(|()| memory.write(address, bytes)))
            .map_err(|fault| error!(Fault, "the caller {fault}"))
    }

    /// Adds a thread that will call the function at `entry`, and end when that returns.
    ///
    /// It has a stack of 8 MiB and thread-local variables of its own. Its other registers are zero.
    pub fn spawn(&mut self, entry: u64) -> Result<&mut Thread> {
        let stack = self.place(alloc::vec![0; STACK_SIZE], Protection::Writable)?;
        let thread_locals = self.place(self.thread_locals()?, Protection::Writable)?;
        let mut thread = Thread { core: Core::new(self.cpu), exit: EXIT, previous: None, stack };
        thread.core.pc = entry;
        thread.set_gpr(Gpr::RA, EXIT).set_gpr(Gpr::TP, thread_locals);
        thread.set_gpr(Gpr::SP, stack + STACK_SIZE as u64);
        Ok(self.threads.push_mut(thread))
    }

    /// Every thread that has been spawned, in order.
    pub fn threads(&self) -> &[Thread] {
        &self.threads
    }

    /// Every thread that has been spawned, for changing it between runs.
    pub fn threads_mut(&mut self) -> &mut [Thread] {
        &mut self.threads
    }

    /// Runs until every thread has ended. A fault, or the step limit, is an error that says where.
    pub fn run(&mut self) -> Result<()> {
        self.trace(|_| ControlFlow::Continue(()))
    }

    /// Like [`run`](Self::run), but shows each step to `observe`, which may stop the run. A later
    /// run goes on from there.
    pub fn trace(&mut self, mut observe: impl FnMut(&Step<'_>) -> ControlFlow<()>) -> Result<()> {
        let mut running: Vec<_> = (0..self.threads.len()).collect();
        running.retain(|&number| !self.threads[number].has_ended());
        let mut steps_left = self.step_limit;
        while !running.is_empty() {
            let (index, turn) = self.next_turn(running.len());
            let number = running[index];
            for _ in 0..turn {
                if self.step(number, &mut steps_left, &mut observe)?.is_break() {
                    return Ok(());
                }
                if self.threads[number].has_ended() {
                    running.remove(index);
                    break;
                }
            }
        }
        Ok(())
    }

    /// Who runs next, and for how many steps. Short turns find races, and long ones find what needs
    /// one thread to stall.
    fn next_turn(&mut self, running: usize) -> (usize, u32) {
        let longest = 1 << self.schedule.u32(0..7);
        (self.schedule.u32(0..running as u32) as usize, self.schedule.u32(1..=longest))
    }

    #[inline]
    fn step(
        &mut self,
        number: usize,
        steps_left: &mut u64,
        observe: &mut impl FnMut(&Step<'_>) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        let Core { pc, fcsr: old_fcsr, .. } = self.threads[number].core;
        let fetched = self.image.fetch(pc);
        let callee = if fetched.is_err() { self.image.undefined_at(pc) } else { None };
        let callee = callee.map(String::from);
        let core = &mut self.threads[number].core;
        let cost = callee.as_ref().map_or(0, |name| runtime::cost(name, core));
        let Some(left) = steps_left.checked_sub(cost.max(1)) else {
            return Err(self.stopped(number).by_limit(self.step_limit));
        };
        *steps_left = left;

        let Self { image: Image { memory, .. }, reservations, .. } = self;
        let mut bus =
            SharedBus { memory, reservations, thread: number, last_load: None, last_store: None };
        let outcome = match fetched {
            Ok(inst) => core.execute(inst, &mut bus),
            Err(fault) => {
                callee.and_then(|name| runtime::call(&name, core, &mut bus)).unwrap_or(Err(fault))
            }
        };
        let load = bus.last_load;
        let store = bus.last_store;
        outcome.map_err(|fault| self.stopped(number).by(fault))?;

        self.threads[number].previous = Some(pc);
        let image = &self.image;
        let core = &self.threads[number].core;
        Ok(observe(&Step {
            image,
            thread: number,
            pc,
            inst: fetched.ok(),
            load,
            store,
            old_fcsr,
            core,
        }))
    }

    #[cold]
    fn stopped(&self, number: usize) -> Stopped<'_> {
        let thread = &self.threads[number];
        Stopped { image: &self.image, thread, number: (self.threads.len() > 1).then_some(number) }
    }

    /// The first contents of a thread's own variables.
    fn thread_locals(&self) -> Result<Vec<u8>> {
        let ThreadLocals { template, size } = &self.image.thread_locals;
        if size.saturating_mul(self.threads.len() as u64 + 1) > MAX_RESIDENT {
            return Err(error!(Limit, "the thread-local variables take more than 1 GiB"));
        }
        let mut bytes = alloc::vec![0; *size as usize];
        (self.image.memory.read_mapped(template.clone(), &mut bytes))
            .map_err(|fault| error!(Unsupported, "a thread-local variable {fault}"))?;
        Ok(bytes)
    }

    fn place(&mut self, bytes: Vec<u8>, protection: Protection) -> Result<u64> {
        let address = self.free;
        let size = (bytes.len() as u64).next_multiple_of(LINE);
        self.add(address, size, bytes, protection)?;
        self.free += size.next_multiple_of(GAP) + GAP;
        Ok(address)
    }

    fn add(&mut self, start: u64, size: u64, bytes: Vec<u8>, protection: Protection) -> Result<()> {
        let region =
            start.checked_add(size).map(|end| Region { range: start..end, bytes, protection });
        if region.is_some_and(|region| self.image.memory.map(region)) {
            Ok(())
        } else {
            Err(no_room(start, size))
        }
    }
}

fn no_room(start: u64, size: u64) -> Error {
    error!(Operand, "there is no room for {size} bytes at {start:#x}")
}

impl fmt::Debug for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut machine = f.debug_struct("Machine");
        machine.field("cpu", &self.cpu).field("threads", &self.threads).finish_non_exhaustive()
    }
}
