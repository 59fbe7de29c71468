//! Memory that simulated code accesses by its address.

use alloc::alloc::{Layout, alloc_zeroed, dealloc};
use core::ops::Range;
use core::ptr;

use crate::error::{Result, error};

/// Zeros from the allocator, which leaves large ones untouched until they are used.
#[derive(Debug)]
pub(super) struct Zeros {
    start: usize,
    layout: Layout,
}

impl Zeros {
    /// `size` is not zero.
    pub(super) fn new(size: usize) -> Result<Self> {
        let refused = || error!(Limit, "the system refused {size} bytes of memory");
        // With a greater alignment, the allocator would write the zeros itself.
        let layout = Layout::from_size_align(size, 16).map_err(|_| refused())?;
        // SAFETY: The size is not zero.
        match unsafe { alloc_zeroed(layout) }.expose_provenance() {
            0 => Err(refused()),
            start => Ok(Self { start, layout }),
        }
    }

    pub(super) fn addresses(&self) -> Range<u64> {
        self.start as u64..(self.start + self.layout.size()) as u64
    }
}

impl Drop for Zeros {
    fn drop(&mut self) {
        // SAFETY: It was allocated with this layout.
        unsafe { dealloc(ptr::with_exposed_provenance_mut(self.start), self.layout) };
    }
}
