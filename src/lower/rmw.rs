//! Read-modify-write operations of up to 64 bits.
//!
//! `ll` is a barrier and then a load, and `sc` a store and then a barrier. These loops always end
//! in a successful `sc`, even when the value stays the same, so they need no `dbar` at any ordering.

use super::opcodes;
use super::sequence::{Lane, Sequence};
use crate::atomic::{Extension, RmwOp};
use crate::emit::Label;
use crate::isa::{Gpr, Opcode};

const SLL: [Opcode; 2] = [Opcode::SLL_W, Opcode::SLL_D];
const SRL: [Opcode; 2] = [Opcode::SRL_W, Opcode::SRL_D];
const ROTR: [Opcode; 2] = [Opcode::ROTR_W, Opcode::ROTR_D];
const BSTRINS: [Opcode; 2] = [Opcode::BSTRINS_W, Opcode::BSTRINS_D];

impl Sequence<'_> {
    pub(super) fn single_am(&mut self, op: RmwOp) {
        let old = self.old(0);
        let mut value = self.regs.value[0];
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
        let old = self.old(0);
        let lane = self.lane();
        let operand = self.temp();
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
        self.on_container(SLL, &[operand.into(), value.into(), lane.shift.into()]);
        if op == RmwOp::And {
            self.asm.nor(operand, operand, Gpr::ZERO);
        }
        let am = opcodes::am(op, self.plan.variant.container(), self.plan.needs_db());
        self.am(am, old, operand, lane.base);
        if old != Gpr::ZERO {
            let result = self.regs.result[0];
            self.asm.comment("the lane's old value");
            self.on_container(SRL, &[result.into(), old.into(), lane.shift.into()]);
            self.deliver(result);
        }
    }

    pub(super) fn amcas_loop(&mut self, op: RmwOp) {
        let address = self.regs.address;
        let old = self.old(0);
        let seen = self.temp();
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
        let address = self.regs.address;
        let old = self.old(0);
        let (ll, sc) = opcodes::ll_sc(self.width);
        let value = self.comparable(self.regs.value[0]);
        let retry = self.load_linked(ll, old, address);
        let new = self.compute(op, old, value);
        self.store_conditional(sc, new, address, retry);
        self.deliver(old);
    }

    /// Rotating the lane to the bottom of the word lets the full-width arithmetic serve, and
    /// `bstrins` keeps its carries out of the neighbours.
    pub(super) fn masked_loop(&mut self, op: RmwOp) {
        let old = self.old(0);
        let word = self.temp();
        let lane = self.lane();
        let unshift = self.unshift(lane);
        let value = self.comparable(self.regs.value[0]);
        let retry = self.load_lane(lane, word, old);
        let new = self.compute(op, if op.compares() { old } else { word }, value);
        self.replace_lane(word, new);
        self.store_lane(lane, unshift, word, retry);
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
        let (ll, _) = opcodes::ll_sc(self.plan.variant.container());
        let retry = self.load_linked(ll, word, lane.base);
        self.asm.comment("the lane to the bottom");
        self.on_container(ROTR, &[word.into(), word.into(), lane.shift.into()]);
        if old != Gpr::ZERO {
            self.asm.comment("its old value");
            self.extend(old, word, self.plan.old_extension());
        }
        retry
    }

    pub(super) fn replace_lane(&mut self, word: Gpr, new: Gpr) {
        self.asm.comment("replace the lane, and only the lane");
        let msb = i64::from(self.width.bits() - 1);
        self.on_container(BSTRINS, &[word.into(), new.into(), msb.into(), 0.into()]);
    }

    pub(super) fn store_lane(&mut self, lane: Lane, unshift: Gpr, word: Gpr, retry: Label) {
        let (_, sc) = opcodes::ll_sc(self.plan.variant.container());
        self.on_container(ROTR, &[word.into(), word.into(), unshift.into()]);
        self.store_conditional(sc, word, lane.base, retry);
    }
}
