//! The host's memory as a simulated core sees it.
//!
//! Each aligned access is one sequentially consistent atomic access of the host. The store of an AM* or an `sc`
//! is a compare-exchange with what was loaded, so it is atomic even against the host's own threads. As under
//! QEMU, an `sc` therefore succeeds after a write that changed nothing.

use core::ops::Range;
use core::ptr;

use portable_atomic::Ordering::SeqCst;
use portable_atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, AtomicU128};

use crate::isa::{Inst, MemoryKind};
use crate::sim::{Bus, Core, Fault};

/// The addresses at which a process of a 64-bit host can have memory.
const USER_SPACE: Range<u64> = 4096..1 << 57;

pub(super) struct HostBus {
    read_only: Range<u64>,
    stack_guard: Range<u64>,
    /// What the last load gave.
    loaded: u128,
    /// The address of the pending `ll`, what it loaded, and for `sc.q` what any load found in the next 8 bytes.
    reservation: Option<(u64, u64, Option<u64>)>,
    /// What memory must still hold for this instruction's store to happen.
    expected: Expected,
    /// Whether it no longer did.
    has_lost: bool,
}

#[derive(Clone, Copy)]
enum Expected {
    Anything,
    Loaded,
    Reserved(u64, Option<u64>),
}

/// Evaluates `$body` with `$atomic` bound to the atomic of `$bytes` bytes at `$address`.
macro_rules! with_atomic {
    ($address:expr, $bytes:expr, |$atomic:ident| $body:expr) => {
        with_atomic!($address, $bytes, $atomic, $body, 1 AtomicU8, 2 AtomicU16, 4 AtomicU32, 8 AtomicU64, _ AtomicU128)
    };
    ($address:expr, $bytes:expr, $atomic:ident, $body:expr, $($size:tt $Atomic:ident),*) => {
        match $bytes {
            $($size => {
                // SAFETY: The address is aligned, and whoever made the bus vouches for the access.
                let $atomic = unsafe { $Atomic::from_ptr(ptr::with_exposed_provenance_mut($address as usize)) };
                $body
            })*
        }
    };
}

impl HostBus {
    /// # Safety
    ///
    /// Each access that the code makes must be sound, but for those that fault here.
    pub(super) unsafe fn new(read_only: Range<u64>, stack_guard: Range<u64>) -> Self {
        let expected = Expected::Anything;
        Self { read_only, stack_guard, loaded: 0, reservation: None, expected, has_lost: false }
    }

    /// Executes `inst`, again and again while other threads come between its load and its store.
    pub(super) fn execute(&mut self, core: &mut Core, inst: Inst) -> Result<(), Fault> {
        let kind = inst.opcode().memory().map(|effect| effect.kind());
        if kind.is_none_or(MemoryKind::is_plain) {
            self.expected = Expected::Anything;
            return core.execute(inst, self);
        }
        let pc = core.pc;
        let registers = core.gpr;
        loop {
            self.expected = Expected::Loaded;
            self.has_lost = false;
            core.execute(inst, self)?;
            if !self.has_lost {
                return Ok(());
            }
            // An `sc` has used up its reservation, and so fails this time.
            core.pc = pc;
            core.gpr = registers;
        }
    }

    pub(super) fn is_in_guard(&self, address: u64) -> bool {
        self.stack_guard.contains(&address)
    }

    fn check_mapped(&self, address: u64) -> Result<(), Fault> {
        if !USER_SPACE.contains(&address) || self.is_in_guard(address) {
            return Err(Fault::Unmapped(address));
        }
        Ok(())
    }

    #[allow(clippy::useless_conversion, reason = "one of the widths is that of the result")]
    fn read(&self, address: u64, bytes: usize) -> u128 {
        if address.is_multiple_of(bytes as u64) {
            return with_atomic!(address, bytes, |atomic| atomic.load(SeqCst).into());
        }
        (0..bytes as u64).rev().fold(0, |value, offset| value << 8 | self.read(address + offset, 1))
    }

    fn write(&self, address: u64, bytes: usize, value: u128) {
        if address.is_multiple_of(bytes as u64) {
            return with_atomic!(address, bytes, |atomic| atomic.store(value as _, SeqCst));
        }
        for offset in 0..bytes as u64 {
            self.write(address + offset, 1, value >> (8 * offset));
        }
    }
}

impl Bus for HostBus {
    fn load(&mut self, address: u64, bytes: usize) -> Result<u128, Fault> {
        self.check_mapped(address)?;
        self.loaded = self.read(address, bytes);
        if let Some((reserved, _, high)) = &mut self.reservation
            && address == *reserved + 8
            && bytes == 8
        {
            *high = Some(self.loaded as u64);
        }
        Ok(self.loaded)
    }

    fn store(&mut self, address: u64, bytes: usize, value: u128) -> Result<(), Fault> {
        self.check_writable(address, bytes)?;
        let expected = match self.expected {
            Expected::Anything => {
                self.write(address, bytes, value);
                return Ok(());
            }
            Expected::Loaded => self.loaded,
            // An `sc.q` need not have loaded its high half.
            Expected::Reserved(low, high) if bytes == 16 => {
                high.map_or_else(|| self.read(address + 8, 8), u128::from) << 64 | u128::from(low)
            }
            Expected::Reserved(low, _) => low.into(),
        };
        // The instruction has checked that the address is aligned.
        self.has_lost = with_atomic!(address, bytes, |atomic| {
            atomic.compare_exchange(expected as _, value as _, SeqCst, SeqCst).is_err()
        });
        Ok(())
    }

    fn check_writable(&mut self, address: u64, _: usize) -> Result<(), Fault> {
        if self.read_only.contains(&address) {
            return Err(Fault::ReadOnly(address));
        }
        self.check_mapped(address)
    }

    fn reserve(&mut self, address: u64) {
        self.reservation = Some((address, self.loaded as u64, None));
    }

    fn take_reservation(&mut self) -> bool {
        let Some((_, low, high)) = self.reservation.take() else { return false };
        self.expected = Expected::Reserved(low, high);
        true
    }
}
