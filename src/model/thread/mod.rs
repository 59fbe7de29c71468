//! One thread: it runs instructions through `semantics`, and turns their accesses into events.
//!
//! What a read returns is up to a [`Memory`]. That may stop an instruction part of the way through, and
//! the thread is then as it was before, and can try the instruction again.

mod access;
mod float;
mod processor;
mod value;

use alloc::rc::Rc;
use std::hash::{DefaultHasher, Hash, Hasher};

pub(super) use access::Manner;
use float::Floats;
pub(super) use value::{Data, Value};

use super::code::{Live, RESERVATION};
use super::event::{Barriers, Event, Loads, Place};
use crate::isa::{Cpu, Gpr, Inst, MemoryKind, Pairs};
use crate::semantics::{self, Next};
use crate::sim::Fault;

/// Why a place is accessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Intent {
    Load,
    /// The load of an `ll`.
    Link,
    /// A store, or the load of an AM*.
    Store,
    Free,
}

impl Intent {
    #[inline]
    pub(super) fn is_load(self) -> bool {
        matches!(self, Self::Load | Self::Link)
    }
}

/// All that is outside a thread.
pub(super) trait Memory {
    /// Why an instruction does not complete.
    type Stop: From<Fault>;

    /// Comes before each access, and says whether it is an event. Otherwise the place is private: no
    /// two threads use it with one of them writing.
    fn is_shared(&mut self, place: Place, intent: Intent) -> Result<bool, Self::Stop>;

    fn load_private(&mut self, place: Place) -> Data;

    fn store_private(&mut self, place: Place, data: Data, intent: Intent);

    /// The value of a read.
    fn read(&mut self, read: &Event) -> Result<u128, Self::Stop>;

    fn write(&mut self, write: &Event) -> Result<(), Self::Stop>;

    /// Whether the `sc` that would be the access with this index stores. One may always fail.
    fn lets_store(&mut self, index: u16) -> Result<bool, Self::Stop>;

    /// The loads that the thread has gone past without their values. What depends on them is garbage.
    fn pending(&self) -> Loads {
        Loads::NONE
    }

    /// Comes before a decision that depends on these loads.
    fn wait_for(&mut self, _loads: Loads) -> Result<(), Self::Stop> {
        Ok(())
    }
}

#[derive(Clone, Copy, Debug)]
struct Reservation {
    place: Place,
    kind: MemoryKind,
    /// The index of the read, if that is an event.
    index: Option<u16>,
}

/// What the next event of a thread comes after.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct History {
    /// An `sc` or an `amcas` that does not store counts as if it did.
    pub(super) accesses: u16,
    loads: u16,
    /// As in [`Event`].
    control: Loads,
    barriers: Barriers,
    reservation: Option<Reservation>,
}

impl History {
    #[inline]
    pub(super) fn add_barrier(&mut self, kept: Pairs) {
        self.barriers.add(kept, self.accesses);
    }

    pub(super) fn drop_reservation(&mut self) {
        self.reservation = None;
    }

    /// Whether barriers keep every later store after the access with this index, which is a load.
    #[inline]
    pub(super) fn holds_stores_behind(&self, index: u16) -> bool {
        self.barriers.keep_since(index, Pairs::LOAD_STORE)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Thread {
    pub(super) number: u8,
    pub(super) pc: u64,
    /// The address of the last instruction that it began, which the next event is put down to.
    pub(super) site: u64,
    pub(super) history: History,
    cpu: Cpu,
    gpr: [Value; 32],
    /// Few threads touch these, so copies of a thread share them.
    floats: Option<Rc<Floats>>,
}

/// A thread and its memory.
pub(super) struct Port<'a, M> {
    pub(super) thread: &'a mut Thread,
    pub(super) memory: &'a mut M,
}

impl Thread {
    /// Every register is zero.
    pub(super) fn new(number: u8, pc: u64, cpu: Cpu) -> Self {
        let gpr = [Value::default(); 32];
        Self { number, pc, site: pc, history: History::default(), cpu, gpr, floats: None }
    }

    #[inline]
    pub(super) fn get(&self, register: Gpr) -> Value {
        self.gpr[usize::from(register.number())]
    }

    #[inline]
    pub(super) fn set(&mut self, register: Gpr, value: Value) {
        if register != Gpr::ZERO {
            self.gpr[usize::from(register.number())] = value;
        }
    }

    /// Executes `inst` as the instruction at `pc`, and advances `pc`.
    #[inline]
    pub(super) fn step<M: Memory>(&mut self, inst: Inst, memory: &mut M) -> Result<(), M::Stop> {
        self.site = self.pc;
        let before = inst.opcode().memory().map(|_| self.history);
        let mut port = Port { thread: self, memory };
        let following = port.thread.pc.wrapping_add(4);
        port.thread.pc = match semantics::execute(inst, &mut port) {
            Ok(Next::Following) => following,
            Ok(Next::Jump(target)) => port.decide(target)?,
            Ok(Next::Branch { is_taken, target }) => {
                if port.decide(is_taken)? == 1 {
                    target.bits
                } else {
                    following
                }
            }
            Err(stop) => {
                if let Some(before) = before {
                    port.thread.history = before;
                }
                return Err(stop);
            }
        };
        Ok(())
    }

    /// A hash of all of its own that decides what it does from here on, given which registers are `live`.
    pub(super) fn state(&self, live: Live, pending: Loads) -> u64 {
        let hasher = &mut DefaultHasher::new();
        self.pc.hash(hasher);
        let mut left = live & !RESERVATION;
        while left != 0 {
            let value = self.gpr[left.trailing_zeros() as usize];
            // Clears the lowest bit that is set.
            left &= left - 1;
            value.bits.hash(hasher);
            if value.loads.intersects(pending) {
                value.loads.among(pending).hash(hasher);
            }
        }
        if live & RESERVATION != 0 {
            self.history.reservation.map(|reservation| reservation.place.address).hash(hasher);
        }
        if let Some(floats) = &self.floats {
            floats.hash_state(hasher);
        }
        hasher.finish()
    }
}
