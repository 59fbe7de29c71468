//! Finds the branches that only pass the time, as those of a back-off do: their two ways meet again, and
//! until then do nothing but compute in general registers. Such a stretch is taken to end.

use smallvec::{SmallVec, smallvec};

use super::{Code, Live, Outside, RESERVATION, bit};
use crate::isa::{Gpr, Inst, Operation, RegClass, Transfer};

/// The most instructions of a detour.
const MAX_LENGTH: usize = 48;

pub(super) struct Detour {
    /// Where the ways meet.
    pub(super) end: u64,
    /// The registers that some way writes.
    pub(super) written: Live,
}

pub(super) struct Detours<'a> {
    pub(super) code: &'a Code,
    pub(super) outside: &'a dyn Fn(u64) -> Outside,
}

/// The instructions that some way comes to, the nearest first.
struct Reach {
    found: SmallVec<[u64; MAX_LENGTH]>,
    /// Whether one of them does more than compute.
    has_effect: bool,
    is_cut_short: bool,
}

impl Detours<'_> {
    pub(super) fn of_branch(&self, branch: u64) -> Option<Detour> {
        self.reach(branch, None).found.into_iter().filter(|&end| end != branch).find_map(|end| {
            let reach = self.reach(branch, Some(end));
            let written_at = |&pc: &u64| match self.code.slot(pc).and_then(|slot| slot.inst) {
                Some(call) if call.link().is_some() => written(call) | bit(Gpr::A0),
                inst => inst.map_or(0, written),
            };
            let written = || reach.found.iter().map(written_at).fold(0, |all, it| all | it);
            let is_detour =
                !reach.has_effect && !reach.is_cut_short && self.all_lead_to(&reach.found, end);
            is_detour.then(|| Detour { end, written: written() })
        })
    }

    /// Whether there is a way to `end` from each of these instructions, as there is not from `for (;;);`.
    fn all_lead_to(&self, instructions: &[u64], end: u64) -> bool {
        let mut left = SmallVec::<[u64; MAX_LENGTH]>::from_slice(instructions);
        let leads_out = |pc: u64, left: &[u64]| {
            self.successors(pc).iter().any(|next| *next == end || !left.contains(next))
        };
        while let Some(position) = left.iter().rposition(|&pc| leads_out(pc, &left)) {
            left.remove(position);
        }
        left.is_empty()
    }

    /// Whether a way might lead from `head` back to it that only computes.
    pub(super) fn may_loop(&self, head: u64) -> bool {
        let reach = self.reach(head, None);
        reach.is_cut_short || reach.found.contains(&head)
    }

    /// What follows `start`, up to `end` and up to any instruction that does more than compute.
    fn reach(&self, start: u64, end: Option<u64>) -> Reach {
        let mut reach = Reach { found: SmallVec::new(), has_effect: false, is_cut_short: false };
        let mut from = Some(start);
        let mut visited = 0;
        while let Some(pc) = from {
            let successors = self.successors(pc);
            reach.has_effect |= successors.is_empty();
            for next in successors {
                if Some(next) != end && !reach.found.contains(&next) {
                    reach.found.push(next);
                }
            }
            reach.is_cut_short = reach.found.len() > MAX_LENGTH;
            if reach.is_cut_short || reach.has_effect && end.is_some() {
                break;
            }
            from = reach.found.get(visited).copied();
            visited += 1;
        }
        reach
    }

    /// Where the instruction at `pc` leads. Nowhere, if it does more than compute.
    fn successors(&self, pc: u64) -> SmallVec<[u64; 2]> {
        let Some(inst) = self.code.slot(pc).and_then(|slot| slot.inst) else { return smallvec![] };
        let next = pc.wrapping_add(4);
        match (inst.opcode().operation(), self.code.target(pc, inst)) {
            (Some(Operation::Integer(_) | Operation::Ibar | Operation::Prefetch), _) => {
                smallvec![next]
            }
            (_, Some(target)) if inst.opcode().transfer() == Some(Transfer::Branch) => {
                smallvec![next, target]
            }
            (_, Some(target)) if inst.link().is_none() => smallvec![target],
            (_, Some(target)) if (self.outside)(target).is_empty => smallvec![next],
            _ => smallvec![],
        }
    }
}

/// The general registers that `inst` writes, and the reservation if it makes one.
pub(super) fn written(inst: Inst) -> Live {
    let is_ll = inst.opcode().memory().is_some_and(|effect| effect.kind().is_ll());
    let operands =
        inst.written().filter(|it| it.class() == RegClass::Gpr).map(|it| Gpr(it.number()));
    operands.chain(inst.link()).fold(if is_ll { RESERVATION } else { 0 }, |all, it| all | bit(it))
}
