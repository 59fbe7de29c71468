//! Finds the registers that matter at each instruction.
//!
//! A return is taken to lead to just after any call, so nothing rests on a calling convention but for the
//! arguments of a call through a pointer.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::detour::{self, Detour, Detours};
use super::{Code, Live, Outside, RESERVATION, arguments, bit, registers};
use crate::isa::{Gpr, Inst, Operation, RegClass, Transfer};

/// Sets `live` in each slot of `code`, whose `instructions` these are.
///
/// A register matters only if it can reach an access or a call, or steer the way to one. So the counter
/// of a back-off does not, except in the loop that counts it down.
pub(super) fn find(
    code: &mut Code,
    instructions: &[(u64, Inst)],
    outside: &dyn Fn(u64) -> Outside,
) {
    let finder = Detours { code, outside };
    let is_branch = |(_, inst): &&(u64, Inst)| inst.opcode().transfer() == Some(Transfer::Branch);
    let branches = instructions.iter().filter(is_branch);
    let detours = branches.filter_map(|&(pc, _)| Some((pc, finder.of_branch(pc)?))).collect();
    let is_head = |&pc: &u64| code.slot(pc).is_some_and(|slot| slot.is_loop_head);
    let heads = instructions.iter().map(|&(pc, _)| pc).filter(is_head);
    // The heads of the loops that may do nothing but compute, in order of address.
    let delays: Vec<u64> = heads.filter(|&pc| finder.may_loop(pc)).collect();

    Analysis { outside, detours: Some(&detours) }.run(code, instructions);
    let live_at = |code: &Code, pc| code.slot(pc).map_or(0, |slot| slot.live);
    let mattering: Vec<Live> = instructions.iter().map(|&(pc, _)| live_at(code, pc)).collect();
    // At the head of a delay, every register that is read later counts. The sets only grow, so this second
    // run can go on from those of the first, which all other instructions then get back.
    Analysis { outside, detours: None }.run(code, instructions);
    for (&(pc, _), live) in instructions.iter().zip(mattering) {
        if delays.binary_search(&pc).is_err() {
            code.slot_mut(pc).expect("the instruction came from a slot").live = live;
        }
    }
}

struct Analysis<'a> {
    outside: &'a dyn Fn(u64) -> Outside,
    /// By the address of the branch. Without these, a register matters if anything reads it.
    detours: Option<&'a HashMap<u64, Detour>>,
}

impl Analysis<'_> {
    fn run(&self, code: &mut Code, instructions: &[(u64, Inst)]) {
        // A thread's result.
        let mut at_return = bit(Gpr::A0);
        let mut has_changed = true;
        while core::mem::take(&mut has_changed) {
            for &(pc, inst) in instructions.iter().rev() {
                let is_outside = code.target(pc, inst).is_some_and(|to| code.slot(to).is_none());
                let next = self.live_at(code, pc.wrapping_add(4));
                if inst.link().is_some() && !is_outside && next & !at_return != 0 {
                    at_return |= next;
                    has_changed = true;
                }
                let after = self.live_after(code, pc, inst, at_return);
                let read = if self.matters(code, pc, inst, after) { read(inst) } else { 0 };
                let live = after & !detour::written(inst) | read;
                let slot = code.slot_mut(pc).expect("the instruction came from a slot");
                has_changed |= live & !slot.live != 0;
                slot.live |= live;
            }
        }
    }

    fn live_at(&self, code: &Code, pc: u64) -> Live {
        code.slot(pc).map_or_else(|| (self.outside)(pc).reads, |slot| slot.live)
    }

    fn live_after(&self, code: &Code, pc: u64, inst: Inst, at_return: Live) -> Live {
        let next = self.live_at(code, pc.wrapping_add(4));
        let is_call = inst.link().is_some();
        match (inst.opcode().transfer(), code.target(pc, inst)) {
            (Some(Transfer::Branch), Some(target)) => next | self.live_at(code, target),
            (_, Some(target)) if code.slot(target).is_none() && (self.outside)(target).returns => {
                let on_return = if is_call { next } else { at_return };
                self.live_at(code, target) | on_return & !bit(Gpr::A0)
            }
            (_, Some(target)) => self.live_at(code, target),
            (Some(Transfer::Indirect), None) if is_call => arguments(8) | bit(Gpr::T8) | next,
            (Some(Transfer::Indirect), None) if inst.rj() == Gpr::RA => at_return,
            (Some(Transfer::Indirect), None) => Live::MAX,
            _ => next,
        }
    }

    /// Whether the operands of `inst` can make a difference, given what is live `after` it.
    fn matters(&self, code: &Code, pc: u64, inst: Inst, after: Live) -> bool {
        let Some(detours) = self.detours else { return true };
        match detours.get(&pc) {
            Some(detour) => detour.written & self.live_at(code, detour.end) != 0,
            None if matches!(inst.opcode().operation(), Some(Operation::Integer(_))) => {
                detour::written(inst) & after != 0
            }
            None => true,
        }
    }
}

/// The general registers that `inst` reads, and the reservation if it needs one.
fn read(inst: Inst) -> Live {
    let operands = registers(inst).filter(|&(it, is_read)| is_read && it.class() == RegClass::Gpr);
    let is_sc = inst.opcode().memory().is_some_and(|effect| effect.kind().is_sc());
    operands.fold(if is_sc { RESERVATION } else { 0 }, |all, (it, _)| all | bit(Gpr(it.number())))
}
