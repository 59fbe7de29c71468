//! The memory that a machine's threads share, and their reservations on it.

use alloc::vec::Vec;

use super::execute::Bus;
use super::fault::Fault;
use super::memory::Memory;

/// A reservation covers a cache line.
pub(super) const LINE: u64 = 64;

pub(super) struct Reservation {
    thread: usize,
    line: u64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Store {
    pub(super) address: u64,
    pub(super) bytes: usize,
    pub(super) value: u128,
}

/// One thread's way to memory, for one step.
pub(super) struct SharedBus<'a> {
    pub(super) memory: &'a mut Memory,
    pub(super) reservations: &'a mut Vec<Reservation>,
    pub(super) thread: usize,
    pub(super) last_load: Option<u64>,
    pub(super) last_store: Option<Store>,
}

impl Bus for SharedBus<'_> {
    fn load(&mut self, address: u64, bytes: usize) -> Result<u128, Fault> {
        self.last_load = Some(address);
        self.memory.load(address, bytes)
    }

    fn store(&mut self, address: u64, bytes: usize, value: u128) -> Result<(), Fault> {
        self.memory.check_writable(address, bytes)?;
        self.memory.write(address, &value.to_le_bytes()[..bytes])?;
        let lines = address / LINE..=(address + bytes as u64 - 1) / LINE;
        self.reservations.retain(|reservation| {
            reservation.thread == self.thread || !lines.contains(&reservation.line)
        });
        self.last_store = Some(Store { address, bytes, value });
        Ok(())
    }

    fn check_writable(&mut self, address: u64, bytes: usize) -> Result<(), Fault> {
        self.memory.check_writable(address, bytes)
    }

    fn reserve(&mut self, address: u64) {
        self.take_reservation();
        self.reservations.push(Reservation { thread: self.thread, line: address / LINE });
    }

    fn take_reservation(&mut self) -> bool {
        let is_own = |reservation: &Reservation| reservation.thread == self.thread;
        let Some(index) = self.reservations.iter().position(is_own) else { return false };
        self.reservations.swap_remove(index);
        true
    }
}
