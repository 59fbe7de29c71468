//! Pages from the kernel.

use alloc::vec::Vec;
use core::ffi::c_int;
use core::ops::Range;
use core::{ptr, slice};
use std::io;
use std::os::fd::RawFd;

use libc::{MAP_ANONYMOUS, MAP_NORESERVE, MAP_PRIVATE, PROT_EXEC, PROT_READ, PROT_WRITE};

use super::{UnwindTable, page_size, publish_code};
use crate::error::{Error, Result, error};
use crate::link::Plan;

/// How many mappings may prove unfit for an unwind table. One is rare.
const MAX_TRIES: usize = 256;

/// Pages that are unmapped on drop.
#[derive(Debug)]
pub(super) struct Mapping(pub(super) Range<usize>);

impl Mapping {
    /// Private zeros, which take memory only once they are written.
    pub(super) fn anonymous(size: usize) -> io::Result<Self> {
        Self::writable(size, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1)
    }

    pub(super) fn writable(size: usize, flags: c_int, file: RawFd) -> io::Result<Self> {
        // SAFETY: The kernel chooses an address that is free.
        let start =
            unsafe { libc::mmap(ptr::null_mut(), size, PROT_READ | PROT_WRITE, flags, file, 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let start = start.expose_provenance();
        Ok(Self(start..start + size))
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: The pages are this value's alone.
        unsafe { libc::munmap(ptr::with_exposed_provenance_mut(self.0.start), self.0.len()) };
    }
}

/// One mapping for a module's code and data, since only that keeps them within reach of each other.
#[derive(Debug)]
pub(in crate::jit) struct Memory {
    _mapping: Mapping,
}

impl Memory {
    /// Lends `fill` zeroed bytes for `plan`, with their address, and then protects them.
    pub(in crate::jit) fn new<T>(
        plan: &Plan<'_>,
        fill: impl FnOnce(u64, &mut [u8]) -> Result<T>,
    ) -> Result<(Self, T)> {
        let refused = |cause| refusal(plan.size(), cause);
        // A mapping is aligned only to a page, so a greater alignment needs room to slide.
        let size = plan.size().max(1) + plan.alignment() - page_size()?;
        // These are kept for now, so that the kernel does not give them again.
        let mut unsuitable = Vec::new();
        let mapping = loop {
            let mapping =
                Mapping::writable(size, MAP_PRIVATE | MAP_ANONYMOUS, -1).map_err(refused)?;
            if UnwindTable::can_cover(mapping.0.start as u64..mapping.0.end as u64) {
                break mapping;
            }
            if unsuitable.len() == MAX_TRIES {
                return Err(error!(Limit, "the unwinder finds no table that is registered"));
            }
            unsuitable.push(mapping);
        };
        let base = mapping.0.start.next_multiple_of(plan.alignment());
        let start = ptr::with_exposed_provenance_mut(base);
        // SAFETY: The bytes lie in the mapping, to which nothing else refers.
        let filled = fill(base as u64, unsafe { slice::from_raw_parts_mut(start, plan.size()) })?;

        for (part, protection) in
            [(plan.code(), PROT_READ | PROT_EXEC), (plan.constants(), PROT_READ)]
        {
            // SAFETY: These are whole pages of the mapping, and the slice is gone.
            if unsafe { libc::mprotect(start.add(part.start).cast(), part.len(), protection) } != 0
            {
                return Err(refused(io::Error::last_os_error()));
            }
        }
        // No core can have fetched from these pages while they were not executable.
        publish_code();
        Ok((Self { _mapping: mapping }, filled))
    }
}

pub(super) fn refusal(size: usize, cause: io::Error) -> Error {
    error!(Limit, "the system refused {size} bytes of executable memory: {cause}")
}
