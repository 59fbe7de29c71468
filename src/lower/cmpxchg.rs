//! Compare-exchange of up to 64 bits.
//!
//! A weak one gets the strong sequence. The retry costs one branch, and no source says what a failed
//! `sc` orders. Success is therefore always the same as "the old contents were the expected ones".

use super::opcodes;
use super::sequence::Sequence;
use crate::atomic::{Extension, Ordering, Width};
use crate::emit::Label;
use crate::isa::Gpr;

impl Sequence<'_> {
    pub(super) fn single_amcas(&mut self) {
        let old = self.old(0);
        let mut expected = self.regs.expected[0];
        self.copy(old, expected);
        let db = self.plan.needs_db();
        self.am(opcodes::amcas(self.width, db), old, self.regs.value[0], self.regs.address);
        if !db {
            // A failed one only reads, and nothing says that it is then any more than a load.
            self.barrier(self.barrier_after_read(Ordering::Relaxed));
        }
        let is_extended =
            self.width == Width::W64 || self.plan.operand_extension == Extension::Sign;
        if !is_extended && let Some(success) = self.regs.success {
            self.asm.comment("amcas sign-extends the old value");
            self.extend(success, expected, Extension::Sign);
            expected = success;
        }
        self.conclude(old, expected);
    }

    pub(super) fn ll_sc_cas(&mut self) {
        let address = self.regs.address;
        let old = self.old(0);
        let new = self.temp();
        let expected = self.comparable(self.regs.expected[0]);
        let (ll, sc) = opcodes::ll_sc(self.width);
        let retry = self.load_linked(ll, old, address);
        if self.plan.variant.always_writes {
            self.asm.move_(new, old);
        }
        let exit = self.if_expected(old, expected, |this| this.asm.move_(new, this.regs.value[0]));
        self.store_conditional(sc, new, address, retry);
        self.mismatch_exit(exit);
        self.conclude(old, expected);
    }

    /// Only the lane is compared, so a write to a neighbour retries rather than fails.
    pub(super) fn masked_cas(&mut self) {
        let old = self.old(0);
        let word = self.temp();
        let lane = self.lane();
        let unshift = self.unshift(lane);
        let expected = self.comparable(self.regs.expected[0]);
        let retry = self.load_lane(lane, word, old);
        let exit =
            self.if_expected(old, expected, |this| this.replace_lane(word, this.regs.value[0]));
        self.store_lane(lane, unshift, word, retry);
        self.mismatch_exit(exit);
        self.conclude(old, expected);
    }

    /// Runs `replace` only on a match. Returns where a mismatch goes, unless it goes on to the store.
    fn if_expected(
        &mut self,
        old: Gpr,
        expected: Gpr,
        replace: impl FnOnce(&mut Self),
    ) -> Option<Label> {
        let mismatch = self.asm.label();
        let always_writes = self.plan.variant.always_writes;
        self.asm.comment(if always_writes {
            "not the expected value: write it back"
        } else {
            "not the expected value: store nothing"
        });
        self.asm.bne(old, expected, mismatch);
        replace(self);
        if always_writes {
            self.asm.bind(mismatch);
            return None;
        }
        Some(mismatch)
    }

    /// Binds the exit for a mismatch. It skips `sc` and the barrier in that, so it may need one of its
    /// own.
    fn mismatch_exit(&mut self, exit: Option<Label>) {
        let Some(mismatch) = exit else { return };
        let Some(barrier) = self.barrier_after_read(self.plan.failure_ordering()) else {
            return self.asm.bind(mismatch);
        };
        let done = self.asm.label();
        self.asm.b(done);
        self.asm.bind(mismatch);
        self.asm.dbar(barrier);
        self.asm.bind(done);
    }

    /// Writes the success flag and the result. The flag comes first, since the result may overwrite the
    /// expected value.
    pub(super) fn conclude(&mut self, old: Gpr, expected: Gpr) {
        if let Some(success) = self.regs.success {
            self.asm.comment("it stored if the old value was the expected one");
            self.asm.xor(success, old, expected);
            self.asm.sltui(success, success, 1);
        }
        self.deliver(old);
    }
}
