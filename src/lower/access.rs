//! Loads, stores and fences.
//!
//! As in LLVM, GCC and Go, the barrier between a seq_cst store and a later seq_cst load follows the
//! store. Code from all four can then share an object.

use super::opcodes;
use super::sequence::Sequence;
use crate::atomic::{Ordering, RmwOp};
use crate::isa::{Barrier, Gpr, Vr};

impl Sequence<'_> {
    pub(super) fn fence(&mut self) {
        self.asm.dbar(match self.plan.atomic.ordering {
            Ordering::Acquire => Barrier::ACQUIRE,
            Ordering::Release => Barrier::RELEASE,
            _ => Barrier::FULL,
        });
    }

    pub(super) fn load(&mut self) {
        let opcode = opcodes::load(self.width, self.plan.old_extension());
        self.access(opcode, self.regs.result[0], self.regs.address);
        self.barrier(self.barrier_after_read(self.plan.atomic.ordering));
    }

    pub(super) fn store(&mut self) {
        let value = self.regs.value[0];
        let address = self.regs.address;
        let can_swap = opcodes::has_am(RmwOp::Xchg, self.width, self.plan.options.cpu);
        if can_swap && self.plan.atomic.ordering != Ordering::Relaxed {
            return self.am(opcodes::am(RmwOp::Xchg, self.width, true), Gpr::ZERO, value, address);
        }
        self.between_store_barriers(|this| this.access(opcodes::store(this.width), value, address));
    }

    /// Loads 128 bits with `vld`. Confirming a read with `sc.q` would write, and so fault on a read-only
    /// page.
    pub(super) fn vector_load(&mut self) {
        let vector = Vr(self.regs.float_scratch.number());
        self.asm.comment("one aligned access, so the halves cannot tear");
        self.asm.vld(vector, self.regs.address, 0);
        self.barrier(self.barrier_after_read(self.plan.atomic.ordering));
        for (half, index) in self.regs.result.into_iter().zip(0..) {
            if half != Gpr::ZERO {
                self.asm.vpickve2gr_d(half, vector, index);
            }
        }
    }

    pub(super) fn vector_store(&mut self) {
        let vector = Vr(self.regs.float_scratch.number());
        let [low, high] = self.regs.value;
        self.asm.vreplgr2vr_d(vector, low);
        self.asm.vinsgr2vr_d(vector, high, 1);
        self.between_store_barriers(|this| {
            this.asm.comment("one aligned access, so the halves cannot tear");
            this.asm.vst(vector, this.regs.address, 0);
        });
    }

    fn between_store_barriers(&mut self, store: impl FnOnce(&mut Self)) {
        let ordering = self.plan.atomic.ordering;
        self.barrier((ordering != Ordering::Relaxed).then_some(Barrier::RELEASE));
        store(self);
        self.barrier((ordering == Ordering::SeqCst).then_some(Barrier::STORE_ANY));
    }
}
