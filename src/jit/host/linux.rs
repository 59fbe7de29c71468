//! What the JIT needs from LoongArch and from Linux.

use core::arch::asm;
use core::ffi::{c_int, c_ulong, c_void};
use core::ops::Range;
use core::ptr;
use std::io;

use dynasmrt::mmap::{ExecutableBuffer, MutableBuffer};

use crate::error::{Error, Result, error};
use crate::link::Packed;

const AT_PAGESZ: c_ulong = 6;
const AT_HWCAP: c_ulong = 16;
const PROT_READ: c_int = 1;
const PROT_WRITE: c_int = 2;

// SAFETY: These are the signatures in glibc and musl, one of which `std` links.
unsafe extern "C" {
    safe fn getauxval(key: c_ulong) -> c_ulong;
    fn mprotect(start: *mut c_void, size: usize, protection: c_int) -> c_int;
}

/// Words 1 to 3.
pub(super) fn cpucfg() -> Result<[u32; 3]> {
    Ok([1_u64, 2, 3].map(|number| {
        let word: u64;
        // SAFETY: `cpucfg` is unprivileged, and only writes its result.
        unsafe {
            asm!("cpucfg {}, {}", lateout(reg) word, in(reg) number, options(nomem, nostack))
        };
        word as u32
    }))
}

pub(super) fn hwcap() -> Result<u64> {
    Ok(getauxval(AT_HWCAP))
}

/// What memory holds after `sc.q` has stored `value`. The CPU must announce SCQ.
///
/// It gives up after some attempts, since under a debugger that steps, every `sc.q` fails.
pub(super) fn store_quad(value: u128) -> Option<u128> {
    const ATTEMPTS: usize = 100;
    const { assert!(align_of::<u128>() == 16) };
    let mut memory = !value;
    let has_stored = (0..ATTEMPTS).any(|_| {
        let mut low_then_flag = value as u64;
        // SAFETY: The instructions access only `memory`, which is aligned as `sc.q` needs.
        unsafe {
            asm!(
                "ll.d {old}, {address}, 0",
                "ld.d {old}, {address}, 8",
                "sc.q {low}, {high}, {address}",
                old = out(reg) _,
                low = inout(reg) low_then_flag,
                high = in(reg) (value >> 64) as u64,
                address = in(reg) &raw mut memory,
                options(nostack),
            )
        };
        low_then_flag != 0
    });
    has_stored.then_some(memory)
}

/// Kernels are built for 4, 16 or 64 KiB.
pub(super) fn page_size() -> Result<u64> {
    Ok(getauxval(AT_PAGESZ))
}

/// One mapping for code and data, since only that keeps them within reach of each other.
#[derive(Debug)]
pub(super) struct Memory {
    _mapping: ExecutableBuffer,
}

impl Memory {
    /// Lends `fill` zeroed bytes for `layout`, with their address, and then protects them.
    pub(super) fn new<T>(
        layout: &Packed<'_>,
        fill: impl FnOnce(u64, &mut [u8]) -> Result<T>,
    ) -> Result<(Self, T)> {
        let refused = |cause| refusal(layout, cause);
        // A mapping is aligned only to a page, so a greater alignment needs room to slide.
        let size = (layout.size + layout.align - page_size()?) as usize;
        let mut buffer = MutableBuffer::new(size).map_err(refused)?;
        buffer.set_len(size);
        let start = buffer.as_ptr().addr();
        let base = start.next_multiple_of(layout.align as usize);
        let filled = fill(base as u64, &mut buffer[base - start..][..layout.size as usize])?;

        // From here on the code owns its variables, so the buffer must never lend them as a slice.
        buffer.as_mut_ptr().expose_provenance();
        buffer.set_len(0);
        // dynasmrt protects only whole buffers. Data is thus executable for a moment, while it is
        // not writable.
        let mapping = buffer.make_exec().map_err(refused)?;
        let [constants, variables] =
            [layout.constants, layout.variables].map(|at| base + at as usize);
        // SAFETY: Both ranges lie in `mapping`, to which there are no references.
        unsafe {
            protect(constants..variables, PROT_READ).map_err(refused)?;
            protect(variables..start + size, PROT_READ | PROT_WRITE).map_err(refused)?;
        }
        publish_code();
        Ok((Self { _mapping: mapping }, filled))
    }
}

/// # Safety
///
/// The pages must be the caller's, and nothing may rely on their old protection.
unsafe fn protect(pages: Range<usize>, protection: c_int) -> io::Result<()> {
    if pages.is_empty() {
        return Ok(());
    }
    // SAFETY: The caller vouches for the pages.
    match unsafe {
        mprotect(ptr::with_exposed_provenance_mut(pages.start), pages.len(), protection)
    } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// Makes instruction fetches see the stores so far, which dynasmrt does not do on LoongArch.
///
/// `ibar` covers this core. The manual has hardware keep the instruction caches of other cores
/// coherent, and none of them can have fetched from these pages while they were not executable. So
/// for them it is enough that the stores complete before the code is handed over, as `dbar` ensures.
fn publish_code() {
    // SAFETY: Barriers change no state.
    unsafe { asm!("dbar 0", "ibar 0", options(nostack)) };
}

fn refusal(layout: &Packed<'_>, cause: io::Error) -> Error {
    error!(Limit, "the system refused {} bytes of executable memory: {cause}", layout.size)
}
