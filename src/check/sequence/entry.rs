//! The machine as a caller leaves it.

use alloc::vec::Vec;
use core::ops::Range;

use super::Subject;
use super::convention::{Convention, GOROUTINE, GOROUTINE_OFFSET, Home};
use crate::isa::Gpr;
use crate::sim::Core;

/// Where `$ra`, `$sp` and `$tp` may point, with room on both sides.
const THREADS: Range<u64> = 1 << 40..u64::MAX << 40;
/// The flags and the causes in the FCSR, which earlier code may have left in any state.
const FLOAT_HISTORY: u32 = 0x1f1f_0000;

/// The registers and the stack at the call. Whatever the signature leaves open is garbage.
///
/// Under `mask`, that garbage is `echo`: a register that is never set may by chance match memory.
pub(super) fn state(
    subject: &Subject<'_>,
    arguments: &[u128],
    (echo, mask): (u64, u64),
    garbage: &mut fastrand::Rng,
) -> (Core, Vec<u64>) {
    let mut core = Core::new(subject.cpu);
    let mut stack = Vec::new();
    core.gpr[1..].fill_with(|| echo | garbage.u64(..) & !mask);
    core.vr.fill_with(|| garbage.u128(..));
    // Garbage too, and cheaper than more of it.
    core.xr_high = core.vr.map(u128::swap_bytes);
    core.fcc.fill_with(|| garbage.bool());
    core.pc = subject.start;
    core.gpr[usize::from(Gpr::RA.0)] = garbage.u64(THREADS) & !3;
    core.gpr[usize::from(Gpr::SP.0)] = garbage.u64(THREADS) & !0xf;
    move_thread(subject, &mut core, garbage.u64(THREADS) & !0x3f);
    core.fcsr = garbage.u32(..) & FLOAT_HISTORY;
    for piece in subject.arguments.iter().chain(&subject.results) {
        if let Home::Packed(offset) = piece.home {
            stack.resize_with(offset / 8 + 1, || garbage.u64(..));
        }
    }
    for piece in &subject.arguments {
        // Zeros above a negative number are garbage too, and the kind that real callers leave.
        let open = [0, u64::MAX, garbage.u64(..), garbage.u64(..)][garbage.usize(..4)];
        let bits = piece.bits(arguments[piece.index]) | open & !piece.fixed_mask();
        match piece.home {
            Home::Gpr(gpr) => core.gpr[usize::from(gpr.0)] = bits,
            Home::Fpr(fpr) => {
                core.vr[usize::from(fpr.0)] = garbage.u128(..) << 64 | u128::from(bits)
            }
            Home::Stack(number) => {
                stack.resize(number, garbage.u64(..));
                stack.push(bits);
            }
            Home::Packed(offset) => {
                let shift = 8 * (offset % 8);
                let mask = piece.fixed_mask() << shift;
                stack[offset / 8] = stack[offset / 8] & !mask | bits << shift & mask;
            }
        }
    }
    (core, stack)
}

pub(super) fn move_thread(subject: &Subject<'_>, core: &mut Core, thread_pointer: u64) {
    core.set(Gpr::TP, thread_pointer);
    if let Convention::Go = subject.convention {
        core.set(GOROUTINE, thread_pointer.wrapping_add_signed(GOROUTINE_OFFSET));
    }
}
