//! Stack probes: `$sp` never passes a guard page without an access to it.

use crate::emit::Assembler;
use crate::isa::Gpr;
use crate::module::unwind::Rule;

/// A frame of up to so many bytes is not probed. With the first step of a callee's, which is under 2 KiB, it
/// is still smaller than a guard page.
pub(super) const MAX_UNPROBED: i64 = 1024;

/// Lowers `$sp` by `distance`, and touches the stack after each whole `interval`. This is for a prologue,
/// where no temporary register is in use. `frame_from` gives the unwind rule, if one is needed, that finds the
/// frame from a register which holds the lowered `$sp`.
pub(super) fn allocate_intervals(
    asm: &mut Assembler,
    distance: i64,
    interval: i64,
    frame_from: impl Fn(Gpr) -> Option<Rule>,
) {
    const END: Gpr = Gpr::T8;
    const STEP: Gpr = Gpr::T7;
    if distance == 0 {
        return;
    }
    asm.li(END, distance);
    asm.sub_d(END, Gpr::SP, END);
    asm.note_rules(frame_from(END));
    asm.li(STEP, interval);
    let again = asm.here();
    asm.sub_d(Gpr::SP, Gpr::SP, STEP);
    asm.st_d(Gpr::ZERO, Gpr::SP, 0);
    asm.bne(Gpr::SP, END, again);
    asm.note_rules(frame_from(Gpr::SP));
}

/// Lowers `$sp` by `size`, and reads the stack at least once in each interval and at the end. The frame
/// pointer is set, so the unwind rules stay as they are.
pub(super) fn allocate(asm: &mut Assembler, size: Gpr, [end, step, left]: [Gpr; 3], interval: u32) {
    let test = asm.label();
    asm.sub_d(end, Gpr::SP, size);
    asm.li(step, interval.into());
    asm.b(test);
    let again = asm.here();
    asm.sub_d(Gpr::SP, Gpr::SP, step);
    asm.ld_d(left, Gpr::SP, 0);
    asm.bind(test);
    asm.sub_d(left, Gpr::SP, end);
    asm.bltu(step, left, again);
    asm.move_(Gpr::SP, end);
    asm.ld_d(left, Gpr::SP, 0);
}
