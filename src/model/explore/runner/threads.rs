//! Threads and mutexes.
//!
//! A start and a join are full barriers. A mutex acquires and releases, and orders no more than that. Its
//! first word is 1 while it is locked.

use super::{Call, Mode, offset};
use crate::isa::{MemoryKind, Pairs};
use crate::model::event::Role;
use crate::model::explore::failure::{Cause, Obstacle, Pause};
use crate::model::explore::memory::MAX_THREADS;
use crate::model::relation::Set;
use crate::model::thread::{Data, Manner, Value};
use crate::semantics::Domain;

/// Where glibc's mutex says whether it is recursive or checks for errors.
const MUTEX_KIND: u64 = 16;

/// Where a static variable's guard, whose first byte says that the variable is ready, has its mutex.
const GUARD_MUTEX: u64 = 4;

const SPECIAL_MUTEX: Obstacle =
    Obstacle::Unsupported("uses a mutex that is not of the default kind");

/// The `pthread_t` of a thread. libstdc++ takes 0 for none.
pub(super) fn id(thread: usize) -> u64 {
    thread as u64 + 1
}

/// The end of the process.
pub(super) fn exit(status: u64) -> Pause {
    match status as i32 {
        0 => Pause::Exited,
        status => Cause::ExitStatus(status).into(),
    }
}

impl Call<'_, '_, '_> {
    /// All that the thread with this number has done, or has waited for.
    fn past_of(&self, thread: u8, synchronized: Set) -> Set {
        self.memory.world.execution.of_thread(thread) | synchronized
    }

    /// Stalls a copy that runs ahead or probes. Only the thread itself may start or join another.
    fn catch_up(&self) -> Result<(), Pause> {
        if self.memory.mode == Mode::InOrder { Ok(()) } else { Err(Pause::Stalled) }
    }

    /// Starts a thread that calls each of `functions` in turn, and stores its ID at `handle`.
    pub(super) fn create_thread(
        &mut self,
        handle: Value,
        functions: &[u64],
        argument: u64,
    ) -> Result<(), Pause> {
        self.catch_up()?;
        let number = self.memory.world.tasks.len();
        if number == MAX_THREADS {
            return Err(Obstacle::Limit(MAX_THREADS as u64, "threads").into());
        }
        self.store(handle, 8, Value::constant(id(number)))?;
        self.thread.history.add_barrier(Pairs::ALL);
        let past = self.past_of(self.thread.number, self.memory.context.synchronized);
        self.memory.world.start(functions, argument, past);
        Ok(())
    }

    /// `owner` is a `unique_ptr` to an object with two virtual destructors and then the function to run.
    pub(super) fn start_cxx_thread(&mut self, handle: Value, owner: Value) -> Result<(), Pause> {
        let state = self.load(owner, 8)?;
        let table = self.load(state, 8)?;
        let delete = self.load(offset(table, 8), 8)?;
        let run = self.load(offset(table, 16), 8)?;
        self.store(owner, 8, Value::constant(0))?;
        self.create_thread(handle, &[run.bits, delete.bits], state.bits)
    }

    /// Waits for a thread, and gives its result to `finish`.
    fn join_then(
        &mut self,
        id: Value,
        finish: impl FnOnce(&mut Self, u64) -> Result<(), Pause>,
    ) -> Result<(), Pause> {
        self.catch_up()?;
        let world = &self.memory.world;
        let is_joinable = |&other: &usize| {
            self::id(other) == id.bits && self.memory.context.joined >> other & 1 == 0
        };
        let other = (0..world.tasks.len()).find(is_joinable).ok_or(Cause::InvalidThread)? as u8;
        let Some(Pause::Ended(result)) = world.pauses[usize::from(other)] else {
            return Err(Pause::Joining(other));
        };
        let past = self.past_of(other, world.task(other).context.synchronized);
        // If `finish` stops the call, it comes here again, and adding the same events twice changes nothing.
        self.memory.context.synchronized |= past;
        self.thread.history.add_barrier(Pairs::ALL);
        finish(self, result)?;
        self.memory.context.joined |= 1 << other;
        Ok(())
    }

    /// Stores so many `bytes` of the thread's result, unless `destination` is null.
    pub(super) fn join(
        &mut self,
        id: Value,
        destination: Value,
        bytes: usize,
    ) -> Result<(), Pause> {
        self.join_then(id, |call, result| match destination.bits {
            0 => Ok(()),
            _ => call.store(destination, bytes, Value::constant(result)),
        })
    }

    pub(super) fn join_cxx_thread(&mut self, handle: Value) -> Result<(), Pause> {
        let id = self.load(handle, 8)?;
        self.join_then(id, |call, _| call.store(handle, 8, Value::constant(0)))
    }

    pub(super) fn init_mutex(&mut self, mutex: Value, attributes: Value) -> Result<(), Pause> {
        if self.decide(attributes)? != 0 {
            return Err(SPECIAL_MUTEX.into());
        }
        self.store(mutex, 4, Value::constant(0))?;
        self.store(offset(mutex, MUTEX_KIND), 4, Value::constant(0))
    }

    pub(super) fn lock(&mut self, mutex: Value) -> Result<(), Pause> {
        let read = self.thread.history.accesses;
        if self.try_lock(mutex)? { Ok(()) } else { Err(Pause::Locked(read)) }
    }

    pub(super) fn try_lock(&mut self, mutex: Value) -> Result<bool, Pause> {
        let address = self.decide(mutex)?;
        if self.memory.context.held.contains(&address) {
            self.check_kind(mutex)?;
        }
        let is_taken = self.take(mutex)?;
        if is_taken {
            self.memory.context.held.push(address);
        }
        Ok(is_taken)
    }

    pub(super) fn unlock(&mut self, mutex: Value) -> Result<(), Pause> {
        let address = self.decide(mutex)?;
        let Some(position) = self.memory.context.held.iter().position(|&held| held == address)
        else {
            self.check_kind(mutex)?;
            return Err(Cause::NotLocked { mutex: address }.into());
        };
        self.give_back(mutex)?;
        self.memory.context.held.remove(position);
        Ok(())
    }

    /// Gives up on a mutex that is recursive or checks for errors. To lock one twice, or to unlock one that
    /// the thread does not hold, is a fault only with the default kind.
    fn check_kind(&mut self, mutex: Value) -> Result<(), Pause> {
        let kind = self.load(offset(mutex, MUTEX_KIND), 4)?;
        if matches!(self.decide(kind)?, 1 | 2) { Err(SPECIAL_MUTEX.into()) } else { Ok(()) }
    }

    /// Locks the word at `address`, if it is not locked.
    fn take(&mut self, address: Value) -> Result<bool, Pause> {
        let manner = self.atomically(MemoryKind::LoadLinkedAcquire, Role::Lock);
        let state = self.read(address, 4, manner)?.low();
        if self.decide(state)? != 0 {
            return Ok(false);
        }
        self.write(address, 4, Data::constant(1), Manner { kind: MemoryKind::Store, ..manner })?;
        Ok(true)
    }

    fn give_back(&mut self, address: Value) -> Result<(), Pause> {
        let manner = Manner::new(MemoryKind::StoreConditionalRelease, Role::Unlock);
        self.write(address, 4, Data::default(), manner)
    }

    /// Says whether the caller is to initialise the variable.
    pub(super) fn acquire_guard(&mut self, guard: Value) -> Result<bool, Pause> {
        let read = self.thread.history.accesses;
        if !self.take(offset(guard, GUARD_MUTEX))? {
            return Err(Pause::Locked(read));
        }
        let is_ready = self.load(guard, 1)?;
        if self.decide(is_ready)? == 0 {
            return Ok(true);
        }
        self.give_back(offset(guard, GUARD_MUTEX))?;
        Ok(false)
    }

    pub(super) fn release_guard(&mut self, guard: Value) -> Result<(), Pause> {
        let release = Manner::new(MemoryKind::StoreConditionalRelease, Role::Plain);
        self.write(guard, 1, Data::constant(1), release)?;
        self.give_back(offset(guard, GUARD_MUTEX))
    }
}
