//! What the JIT needs from LoongArch and from Linux.

mod memory;
mod twice;
mod unwind;

use core::arch::asm;

pub(super) use memory::Memory;
pub(super) use twice::MappedTwice;
pub(super) use unwind::UnwindTable;

use crate::error::Result;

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
    // SAFETY: It only reads what the kernel gave the process.
    Ok(unsafe { libc::getauxval(libc::AT_HWCAP) })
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
pub(super) fn page_size() -> Result<usize> {
    // SAFETY: It only reads what the kernel gave the process.
    Ok(unsafe { libc::getauxval(libc::AT_PAGESZ) } as usize)
}

/// Makes instruction fetches see the stores so far.
///
/// `ibar` covers this core. The manual has hardware keep the instruction caches of other cores coherent, so
/// for those it is enough that the stores complete before the code is handed over, as `dbar` ensures.
fn publish_code() {
    // SAFETY: Barriers change no state.
    unsafe { asm!("dbar 0", "ibar 0", options(nostack)) };
}
