//! Read-modify-write and compare-exchange on LA32, which has no AM* instructions.
//!
//! The loops use only what LA32R has. Nothing says that `ll` and `sc` are barriers on these cores, so each
//! loop stands between the barriers that its ordering needs.

use super::sequence::{Lane, Sequence};
use crate::atomic::{Ordering, RmwOp, Width};
use crate::emit::Label;
use crate::isa::{Barrier, Gpr};

/// A byte or a halfword, in the word around it.
#[derive(Clone, Copy)]
struct Part {
    lane: Lane,
    /// Ones in the lane.
    mask: Gpr,
    word: Gpr,
}

impl Sequence<'_> {
    pub(super) fn fenced_loop(&mut self, op: RmwOp) {
        let old = self.old(0);
        let part = self.part();
        let value = self.comparable(self.regs.value[0]);
        let retry = self.enter(part, old);
        let new = self.compute(op, old, value);
        let spare = if op == RmwOp::Xchg { self.temp() } else { new };
        self.store_or_retry(part, new, spare, retry);
        self.leave();
        self.deliver(old);
    }

    pub(super) fn fenced_cas(&mut self) {
        let old = self.old(0);
        let part = self.part();
        let expected = self.comparable(self.regs.expected[0]);
        let spare = self.temp();
        let done = self.asm.label();
        let retry = self.enter(part, old);
        self.asm.comment("not the expected value: store nothing");
        self.asm.bne(old, expected, done);
        self.store_or_retry(part, self.regs.value[0], spare, retry);
        self.asm.bind(done);
        self.leave();
        self.conclude(old, expected);
    }

    /// `None` if the object is a whole word.
    fn part(&mut self) -> Option<Part> {
        if self.width == Width::W32 {
            return None;
        }
        let address = self.regs.address;
        let lane = Lane { base: self.temp(), shift: self.temp() };
        let mask = self.temp();
        self.asm.comment("the lane's position in its word, in bits");
        self.asm.slli_w(lane.shift, address, 3);
        self.asm.comment("the word's address");
        self.asm.andi(lane.base, address, 3);
        self.asm.xor(lane.base, lane.base, address);
        self.asm.comment("the lane's bits");
        self.asm.addi_w(mask, Gpr::ZERO, -1);
        self.asm.srli_w(mask, mask, 32 - self.width.bits() as u8);
        self.asm.sll_w(mask, mask, lane.shift);
        Some(Part { lane, mask, word: self.temp() })
    }

    /// Starts the loop with the object's value in `old`, and returns its head.
    fn enter(&mut self, part: Option<Part>, old: Gpr) -> Label {
        self.barrier(match self.plan.atomic.ordering {
            _ if self.is_seq_cst() => Some(Barrier::FULL),
            Ordering::Release | Ordering::AcqRel => Some(Barrier::RELEASE),
            _ => None,
        });
        let retry = self.asm.here();
        let Some(Part { lane, word, .. }) = part else {
            self.asm.ll_w(old, self.regs.address, 0);
            return retry;
        };
        self.asm.ll_w(word, lane.base, 0);
        self.asm.comment("the lane's old value");
        self.asm.srl_w(old, word, lane.shift);
        self.extend(old, old, self.plan.old_extension());
        retry
    }

    /// It overwrites `spare`, which may be `new`.
    fn store_or_retry(&mut self, part: Option<Part>, new: Gpr, spare: Gpr, retry: Label) {
        if let Some(Part { lane, mask, word }) = part {
            self.asm.comment("replace the lane, and only the lane");
            self.asm.sll_w(spare, new, lane.shift);
            self.asm.xor(spare, spare, word);
            self.asm.and(spare, spare, mask);
            self.asm.xor(spare, spare, word);
        } else {
            self.copy(spare, new);
        }
        self.asm.sc_w(spare, part.map_or(self.regs.address, |part| part.lane.base), 0);
        self.asm.comment("retry if the reservation was lost");
        // LA32R has no `beqz`.
        self.asm.beq(spare, Gpr::ZERO, retry);
    }

    /// One barrier serves success and failure alike.
    fn leave(&mut self) {
        let acquires = matches!(self.plan.atomic.ordering, Ordering::Acquire | Ordering::AcqRel);
        let ordering = match self.plan.failure_ordering() {
            _ if self.is_seq_cst() => Ordering::SeqCst,
            _ if acquires => Ordering::Acquire,
            of_failure => of_failure,
        };
        self.barrier(self.barrier_after_read(ordering));
    }

    fn is_seq_cst(&self) -> bool {
        [self.plan.atomic.ordering, self.plan.failure_ordering()].contains(&Ordering::SeqCst)
    }
}
