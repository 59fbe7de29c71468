//! An arena's bytes, and what runs them.

use core::ops::Range;
use core::ptr;

#[cfg(feature = "sim")]
use super::simulator::Simulator;
use crate::error::Result;
use crate::jit::HostFunction;
use crate::jit::convention::{Registers, Returned};
use crate::jit::host::MappedTwice;

/// Room for code, and after it as much again for variables and unwind tables.
#[derive(Debug)]
pub(super) enum Memory {
    Native(MappedTwice),
    #[cfg(feature = "sim")]
    Simulated(Simulator),
}

impl Memory {
    pub(super) fn is_native(&self) -> bool {
        matches!(self, Self::Native(_))
    }

    /// The address of the code's room.
    pub(super) fn start(&self) -> u64 {
        self.views()[0] as u64
    }

    /// Where to write the code that runs at `address`.
    pub(super) fn writable(&self, address: u64) -> *mut u8 {
        let [running, writable] = self.views();
        ptr::with_exposed_provenance_mut(writable + (address as usize - running))
    }

    fn views(&self) -> [usize; 2] {
        match self {
            Self::Native(memory) => memory.views(),
            #[cfg(feature = "sim")]
            Self::Simulated(simulator) => [simulator.start(); 2],
        }
    }

    /// Fails if this process may not change the code.
    pub(super) fn check_owner(&self) -> Result<()> {
        match self {
            Self::Native(memory) => memory.check_owner(),
            #[cfg(feature = "sim")]
            Self::Simulated(_) => Ok(()),
        }
    }

    /// Makes fetches see what was written. `stale` has the addresses of instructions that may have run before.
    pub(super) fn publish(&self, stale: Range<u64>) -> Result<()> {
        let offset = |address: u64| (address - self.start()) as usize;
        match self {
            Self::Native(memory) => memory.publish(offset(stale.start)..offset(stale.end)),
            #[cfg(feature = "sim")]
            Self::Simulated(_) => Ok(()),
        }
    }

    pub(super) fn host_function(&self, function: impl HostFunction) -> u64 {
        match self {
            Self::Native(_) => function.pointer().expose_provenance() as u64,
            #[cfg(feature = "sim")]
            Self::Simulated(simulator) => simulator.host_function(function),
        }
    }

    /// # Safety
    ///
    /// It must be sound to call `address` with these arguments.
    pub(super) unsafe fn call(&self, address: u64, arguments: &Registers) -> Result<Returned> {
        match self {
            // SAFETY: The caller vouches for it.
            Self::Native(memory) => Ok(unsafe { memory.call(address, arguments) }),
            // SAFETY: The caller vouches for it.
            #[cfg(feature = "sim")]
            Self::Simulated(simulator) => unsafe { simulator.call(address, arguments) },
        }
    }
}
