//! Which ways the code has gone. A run that goes a new way is worth varying.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use hashbrown::HashSet;

use crate::check::sequence::coverage;
use crate::check::sequence::run::Observer;
use crate::isa::{Inst, Transfer};
use crate::sim::Core;

/// The first time in a run that an instruction goes one way.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub(super) pc: u64,
    inst: Inst,
    next: u64,
    /// `None` if it has no two ways to go.
    pub(super) compared: Option<[u64; 2]>,
}

/// The turns of one run.
#[derive(Default)]
pub(super) struct Route {
    pub(super) turns: Vec<Turn>,
    seen: HashSet<(u64, u64)>,
}

impl Observer for Route {
    fn executed(&mut self, pc: u64, inst: Inst, core: &Core, _: u128) {
        let is_choice = match inst.opcode().transfer() {
            Some(Transfer::Branch) => true,
            Some(Transfer::Indirect) => inst.rj() != crate::isa::Gpr::RA,
            _ => false,
        };
        if is_choice && self.seen.insert((pc, core.pc)) {
            self.turns.push(Turn {
                pc,
                inst,
                next: core.pc,
                compared: coverage::compared(inst, core),
            });
        }
    }
}

pub(super) struct Branch {
    inst: Inst,
    /// Whether a judged run has fallen through it, and whether one has taken it.
    ways: [bool; 2],
    /// The indices of the samples that reach it.
    pub(super) samples: Vec<usize>,
    /// How often the search has tried to send it the other way.
    pub(super) attempts: usize,
}

#[derive(Default)]
pub(super) struct Branches {
    /// Each instruction with where it has led, and whether that run was judged.
    edges: HashSet<(u64, u64, bool)>,
    pub(super) by_address: BTreeMap<u64, Branch>,
}

impl Branches {
    /// Returns whether the route has anything new. Its run must then become the sample with this index.
    pub(super) fn add(&mut self, route: &Route, is_judged: bool, sample: usize) -> bool {
        let known = self.edges.len();
        self.edges.extend(route.turns.iter().map(|turn| (turn.pc, turn.next, is_judged)));
        if self.edges.len() == known {
            return false;
        }
        for turn in route.turns.iter().filter(|turn| turn.compared.is_some()) {
            let fresh =
                || Branch { inst: turn.inst, ways: [false; 2], samples: Vec::new(), attempts: 0 };
            let branch = self.by_address.entry(turn.pc).or_insert_with(fresh);
            branch.ways[usize::from(turn.next != turn.pc + 4)] |= is_judged;
            branch.samples.push(sample);
        }
        true
    }

    /// The branches that judged runs have sent only one way, and whether that is to their target.
    pub(super) fn one_sided(&self) -> Vec<(u64, Inst, bool)> {
        let branches =
            self.by_address.iter().filter(|(_, branch)| branch.ways[0] != branch.ways[1]);
        branches.map(|(&pc, branch)| (pc, branch.inst, branch.ways[1])).collect()
    }
}

impl Branch {
    pub(super) fn is_covered(&self) -> bool {
        self.ways == [true; 2]
    }
}
