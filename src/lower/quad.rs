//! Read-modify-write and compare-exchange on 128 bits.
//!
//! There is no `ll.q`. The halves are read by `ll.d` and a plain load, and are one snapshot only once
//! `sc.q` has succeeded. So every way out of these loops goes through a successful `sc.q`.

use super::sequence::Sequence;
use crate::atomic::{Ordering, RmwOp};
use crate::emit::Label;
use crate::isa::{Gpr, Opcode};

/// The low and the high half.
type Pair = [Gpr; 2];

const ZERO: Pair = [Gpr::ZERO; 2];

impl Sequence<'_> {
    pub(super) fn quad_loop(&mut self, op: RmwOp) {
        let old = [self.old(0), self.old(1)];
        let value = self.regs.value;
        let low = self.temp();
        let retry = self.load_pair(old);
        if op == RmwOp::Xchg {
            self.store_pair(low, value, retry);
        } else {
            let new = [low, self.temp()];
            self.asm.comment("the new value");
            self.compute_pair(op, new, old, value);
            self.store_pair(low, new, retry);
        }
        self.copy_pair(self.regs.result, old);
    }

    pub(super) fn quad_cas(&mut self) {
        let old = [self.old(0), self.old(1)];
        let expected = self.regs.expected;
        let low = self.temp();
        let mismatch = self.asm.label();
        let done = self.asm.label();
        let retry = self.load_pair(old);
        self.asm.bne(old[0], expected[0], mismatch);
        self.asm.bne(old[1], expected[1], mismatch);
        self.store_pair(low, self.regs.value, retry);
        self.asm.b(done);
        self.asm.bind(mismatch);
        self.asm.comment("not the expected value: write it back, to prove that it is not torn");
        self.store_pair(low, old, retry);
        self.asm.bind(done);
        if let Some(success) = self.regs.success {
            self.asm.comment("it stored if the old value was the expected one");
            self.asm.xor(low, old[0], expected[0]);
            self.asm.xor(success, old[1], expected[1]);
            self.asm.or(success, success, low);
            self.asm.sltui(success, success, 1);
        }
        self.copy_pair(self.regs.result, old);
    }

    /// Starts a loop by reading both halves, and returns its head.
    fn load_pair(&mut self, [low, high]: Pair) -> Label {
        let retry = self.load_linked(Opcode::LL_D, low, self.regs.address);
        // Read before the reservation began, the high half could be stale without `sc.q` failing.
        self.barrier(self.barrier_after_read(Ordering::Relaxed));
        self.asm.comment("the high half");
        self.asm.ld_d(high, self.regs.address, 8);
        retry
    }

    /// Ends a loop by storing both halves. `sc.q` overwrites its low half, so that goes through
    /// `stored`.
    fn store_pair(&mut self, stored: Gpr, [low, high]: Pair, retry: Label) {
        self.copy(stored, low);
        self.asm.comment("the store, then a barrier");
        self.asm.sc_q(stored, high, self.regs.address);
        self.retry_if_lost(stored, retry);
    }

    fn compute_pair(&mut self, op: RmwOp, new: Pair, old: Pair, value: Pair) {
        match op {
            RmwOp::Add => self.add_pair(new, old, value),
            RmwOp::Sub => self.sub_pair(new, old, value),
            RmwOp::Max => self.choose_pair(new, Opcode::BLT, [value, old], old, value),
            RmwOp::Min => self.choose_pair(new, Opcode::BLT, [old, value], old, value),
            RmwOp::UMax => self.choose_pair(new, Opcode::BLTU, [value, old], old, value),
            RmwOp::UMin => self.choose_pair(new, Opcode::BLTU, [old, value], old, value),
            // The high half gets a carry if the low half becomes zero.
            RmwOp::UIncWrap => {
                self.asm.addi_d(new[0], old[0], 1);
                self.asm.sltui(new[1], new[0], 1);
                self.asm.add_d(new[1], old[1], new[1]);
                self.choose_pair(new, Opcode::BLTU, [old, value], new, ZERO);
            }
            // The high half loses a borrow if the low half was zero.
            RmwOp::UDecWrap => {
                self.asm.addi_d(new[0], old[0], -1);
                self.asm.sltui(new[1], old[0], 1);
                self.asm.sub_d(new[1], old[1], new[1]);
                self.choose_pair(new, Opcode::BLTU, [new, value], new, value);
            }
            RmwOp::USubCond | RmwOp::USubSat => {
                let too_small = self.asm.label();
                self.copy_pair(new, if op == RmwOp::USubCond { old } else { ZERO });
                self.branch_if_less(Opcode::BLTU, [old, value], too_small);
                self.sub_pair(new, old, value);
                self.asm.bind(too_small);
            }
            RmwOp::And | RmwOp::Nand | RmwOp::Or | RmwOp::Xor => {
                self.bitwise(op, new[0], old[0], value[0]);
                self.bitwise(op, new[1], old[1], value[1]);
            }
            RmwOp::Xchg => unreachable!("an exchange computes nothing"),
            RmwOp::FAdd
            | RmwOp::FSub
            | RmwOp::FMax
            | RmwOp::FMin
            | RmwOp::FMaximum
            | RmwOp::FMinimum => unreachable!("no float has 128 bits"),
        }
    }

    /// The low halves carry if their sum is less than either of them.
    fn add_pair(&mut self, new: Pair, a: Pair, b: Pair) {
        self.asm.add_d(new[0], a[0], b[0]);
        self.asm.sltu(new[1], new[0], b[0]);
        self.asm.add_d(new[1], a[1], new[1]);
        self.asm.add_d(new[1], new[1], b[1]);
    }

    /// The low halves borrow if the first is less than the second.
    fn sub_pair(&mut self, new: Pair, a: Pair, b: Pair) {
        self.asm.sub_d(new[0], a[0], b[0]);
        self.asm.sltu(new[1], a[0], b[0]);
        self.asm.sub_d(new[1], a[1], new[1]);
        self.asm.sub_d(new[1], new[1], b[1]);
    }

    /// Sets `new` to `if_less` if the first of `compared` is less than the second, and else to
    /// `otherwise`. `less` is the signed or the unsigned branch.
    fn choose_pair(
        &mut self,
        new: Pair,
        less: Opcode,
        compared: [Pair; 2],
        if_less: Pair,
        otherwise: Pair,
    ) {
        let chosen = self.asm.label();
        self.copy_pair(new, if_less);
        self.branch_if_less(less, compared, chosen);
        self.copy_pair(new, otherwise);
        self.asm.bind(chosen);
    }

    /// The high halves decide, by `less`. If they are equal the low halves do, and those have no sign.
    fn branch_if_less(&mut self, less: Opcode, [a, b]: [Pair; 2], target: Label) {
        let not_less = self.asm.label();
        self.asm.emit_branch(less, &[a[1].into(), b[1].into(), 0.into()], target);
        self.asm.bne(a[1], b[1], not_less);
        self.asm.bltu(a[0], b[0], target);
        self.asm.bind(not_less);
    }

    /// Copies both halves. The pairs must be the same, or share no register.
    fn copy_pair(&mut self, to: Pair, from: Pair) {
        self.copy(to[0], from[0]);
        self.copy(to[1], from[1]);
    }
}
