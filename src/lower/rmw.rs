//! Read-modify-write operations of up to 64 bits.
//!
//! `ll` is a barrier and then a load, and `sc` a store and then a barrier. These loops always end
//! in a successful `sc`, even when the value stays the same, so they need no `dbar` at any ordering.

use super::opcodes;
use super::sequence::{Lane, Sequence};
use super::strategy::compares;
use crate::atomic::{Extension, RmwOp, Width};
use crate::emit::Label;
use crate::isa::{Gpr, Opcode};

impl Sequence<'_> {
    pub(super) fn single_am(&mut self, op: RmwOp) {
        let (old, mut value) = (self.old(0), self.regs.value[0]);
        if op == RmwOp::Sub {
            let negated = self.temp();
            self.asm.comment("there is no amsub");
            self.asm.sub_d(negated, Gpr::ZERO, value);
            value = negated;
        }
        self.am(opcodes::am(op, self.width, self.plan.needs_db()), old, value, self.regs.address);
        self.deliver(old);
    }

    pub(super) fn am_on_word(&mut self, op: RmwOp) {
        let (old, lane, operand) = (self.old(0), self.lane(), self.temp());
        let mut value = self.regs.value[0];
        if op == RmwOp::And {
            self.asm.comment("the bits to clear");
            self.asm.nor(operand, value, Gpr::ZERO);
            value = operand;
        }
        if op == RmwOp::And || self.plan.operand_extension != Extension::Zero {
            self.extend(operand, value, Extension::Zero);
            value = operand;
        }
        self.asm.comment("into the lane; the other lanes stay as they are");
        self.asm.sll_w(operand, value, lane.shift);
        if op == RmwOp::And {
            self.asm.nor(operand, operand, Gpr::ZERO);
        }
        self.am(opcodes::am(op, Width::W32, self.plan.needs_db()), old, operand, lane.base);
        if old != Gpr::ZERO {
            let result = self.regs.result[0];
            self.asm.comment("the lane's old value");
            self.asm.srl_w(result, old, lane.shift);
            self.deliver(result);
        }
    }

    pub(super) fn amcas_loop(&mut self, op: RmwOp) {
        let (address, old, seen) = (self.regs.address, self.old(0), self.temp());
        let value = self.comparable(self.regs.value[0]);
        self.asm.comment("a first guess, sign-extended as amcas leaves it");
        self.access(opcodes::load(self.width, Extension::Sign), old, address);
        let retry = self.asm.here();
        self.asm.move_(seen, old);
        let new = self.compute(op, old, value);
        self.am(opcodes::amcas(self.width, self.plan.needs_db()), old, new, address);
        self.asm.comment("retry if the guess was wrong");
        self.asm.bne(old, seen, retry);
        self.deliver(old);
    }

    pub(super) fn ll_sc_loop(&mut self, op: RmwOp) {
        let (address, old, (ll, sc)) = (self.regs.address, self.old(0), opcodes::ll_sc(self.width));
        let value = self.comparable(self.regs.value[0]);
        let retry = self.load_linked(ll, old, address);
        let new = self.compute(op, old, value);
        self.store_conditional(sc, new, address, retry);
        self.deliver(old);
    }

    /// Rotating the lane to the bottom of the word lets the full-width arithmetic serve, and
    /// `bstrins` keeps its carries out of the neighbours.
    pub(super) fn masked_loop(&mut self, op: RmwOp) {
        let (old, word, lane) = (self.old(0), self.temp(), self.lane());
        let (unshift, value) = (self.unshift(lane), self.comparable(self.regs.value[0]));
        let retry = self.load_lane(lane, word, old);
        let new = self.compute(op, if compares(op) { old } else { word }, value);
        self.store_lane(lane, unshift, word, new, retry);
        self.deliver(old);
    }

    /// Starts a loop, and returns its head.
    pub(super) fn load_linked(&mut self, ll: Opcode, data: Gpr, address: Gpr) -> Label {
        let retry = self.asm.here();
        self.asm.comment("a barrier, then the load");
        self.access(ll, data, address);
        retry
    }

    pub(super) fn store_conditional(&mut self, sc: Opcode, data: Gpr, address: Gpr, retry: Label) {
        self.asm.comment("the store, then a barrier");
        self.access(sc, data, address);
        self.retry_if_lost(data, retry);
    }

    pub(super) fn retry_if_lost(&mut self, stored: Gpr, retry: Label) {
        self.asm.comment("retry if the reservation was lost");
        self.asm.beqz(stored, retry);
    }

    /// Starts a loop with the lane at the bottom of `word`, and its value in `old`.
    pub(super) fn load_lane(&mut self, lane: Lane, word: Gpr, old: Gpr) -> Label {
        let retry = self.load_linked(Opcode::LL_W, word, lane.base);
        self.asm.comment("the lane to the bottom");
        self.asm.rotr_w(word, word, lane.shift);
        if old != Gpr::ZERO {
            self.asm.comment("its old value");
            self.extend(old, word, self.plan.old_extension());
        }
        retry
    }

    pub(super) fn store_lane(
        &mut self,
        lane: Lane,
        unshift: Gpr,
        word: Gpr,
        new: Gpr,
        retry: Label,
    ) {
        self.asm.comment("replace the lane, and only the lane");
        self.asm.bstrins_w(word, new, self.msb(), 0);
        self.asm.rotr_w(word, word, unshift);
        self.store_conditional(Opcode::SC_W, word, lane.base, retry);
    }
}
