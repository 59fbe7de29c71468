//! Tells the unwinder of code that no shared library holds.

use alloc::vec::Vec;
use core::ops::Range;
use core::ptr;

// SAFETY: These are the signatures in libgcc and in LLVM's libunwind, one of which `std` links.
unsafe extern "C" {
    fn __register_frame(entry: *const u8);
    fn __deregister_frame(entry: *const u8);
    fn _Unwind_Find_FDE(pc: usize, bases: &mut [usize; 3]) -> *const u8;
}

/// An `.eh_frame` that is registered until this is dropped.
#[derive(Debug)]
pub(in crate::jit) struct UnwindTable(Vec<usize>);

impl UnwindTable {
    /// # Safety
    ///
    /// A linked table that ends with a zero must be at `address`, and outlive the result.
    pub(in crate::jit) unsafe fn register(address: u64) -> Self {
        // libgcc takes a whole table. LLVM's libunwind, which Rust has with musl, takes one function at a time.
        let entries = if cfg!(target_env = "gnu") {
            [address as usize].into()
        } else {
            // SAFETY: The caller vouches for the table.
            unsafe { functions(address as usize) }
        };
        for &entry in &entries {
            // SAFETY: The caller vouches for the table.
            unsafe { __register_frame(ptr::with_exposed_provenance(entry)) };
        }
        Self(entries)
    }

    /// Whether the unwinder would find a table for `code`, where nothing runs yet.
    ///
    /// libgcc 13 to 14.2 keeps tables in a B-tree, and never moves a boundary between two leaves for a new table
    /// (GCC bug 119151). It loses what lies past one, and each is where some earlier table began. So this registers a
    /// trial table, and looks up its last byte.
    pub(in crate::jit) fn can_cover(code: Range<u64>) -> bool {
        // A CIE of 12 bytes and version 1, with no augmentation and no rules. Then an FDE of 20, and the end.
        let table: [u64; 6] =
            [12, 0x01_78_01_00_01, 20 << 32 | 20, code.start, code.end - code.start, 0];
        // SAFETY: The table is whole, and outlives its registration.
        let _trial = unsafe { Self::register(table.as_ptr().expose_provenance() as u64) };
        // SAFETY: It takes any address.
        !unsafe { _Unwind_Find_FDE(code.end as usize - 1, &mut [0; 3]) }.is_null()
    }
}

impl Drop for UnwindTable {
    fn drop(&mut self) {
        for &entry in &self.0 {
            // SAFETY: It was registered, and is still in memory.
            unsafe { __deregister_frame(ptr::with_exposed_provenance(entry)) };
        }
    }
}

/// The addresses of the FDEs.
///
/// # Safety
///
/// A table that ends with a zero must be at `entry`.
unsafe fn functions(mut entry: usize) -> Vec<usize> {
    // SAFETY: An entry starts with its length, and then has a word that is zero only in a CIE.
    let word = |at| unsafe { ptr::with_exposed_provenance::<u32>(at).read_unaligned() };
    let mut functions = Vec::new();
    while word(entry) != 0 {
        if word(entry + 4) != 0 {
            functions.push(entry);
        }
        entry += 4 + word(entry) as usize;
    }
    functions
}
