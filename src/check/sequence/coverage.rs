//! Which way each conditional branch has gone, and inputs that may send it the other way.

use alloc::collections::BTreeMap;
use alloc::rc::Rc;
use alloc::vec::Vec;

use super::case::Inputs;
use super::run::Observer;
use super::spec::Spec;
use crate::ir::Type;
use crate::isa::{Inst, Transfer};
use crate::sim::Core;

#[derive(Default)]
pub(super) struct Coverage {
    /// The conditional branches, in the order in which they were first reached.
    branches: Vec<Branch>,
    /// The index of each branch, by its address.
    indices: BTreeMap<u64, usize>,
    /// For each branch, the inputs of the run that first reached it, once that run has ended.
    inputs: Vec<Rc<Inputs>>,
    /// So many branches have had their turn at being steered.
    steered: usize,
}

struct Branch {
    inst: Inst,
    /// Whether it has fallen through, and whether it has been taken.
    ways: [bool; 2],
    /// The two values that it first compared.
    compared: [u64; 2],
}

impl Observer for Coverage {
    #[inline]
    fn executed(&mut self, pc: u64, inst: Inst, core: &Core, _: u128) {
        if inst.opcode().transfer() == Some(Transfer::Branch) {
            self.branched(pc, inst, core);
        }
    }
}

/// What `inst` has compared, if it is a branch that has two ways to go.
#[inline]
pub(super) fn compared(inst: Inst, core: &Core) -> Option<[u64; 2]> {
    if inst.opcode().transfer() != Some(Transfer::Branch) || inst.target_offset() == Some(4) {
        return None;
    }
    match inst.compared() {
        Some([a, b]) if a == b => None,
        Some([a, b]) => Some([core.get(a), core.get(b)]),
        // No input moves a condition flag by a known amount.
        None => Some([0, 0]),
    }
}

impl Coverage {
    #[inline(never)]
    fn branched(&mut self, pc: u64, inst: Inst, core: &Core) {
        let way = usize::from(core.pc != pc + 4);
        if let Some(&index) = self.indices.get(&pc) {
            self.branches[index].ways[way] = true;
        } else if let Some(compared) = compared(inst, core) {
            self.indices.insert(pc, self.branches.len());
            self.branches.push(Branch { inst, ways: [way == 0, way == 1], compared });
        }
    }

    pub(super) fn end_run(&mut self, inputs: &Inputs) {
        if self.inputs.len() < self.branches.len() {
            self.inputs.resize(self.branches.len(), Rc::new(inputs.clone()));
        }
    }

    /// The branches that have gone only one way, and whether that is to their target.
    pub(super) fn one_sided(&self) -> impl Iterator<Item = (u64, Inst, bool)> {
        let branches = self.indices.iter().map(|(&pc, &index)| (pc, &self.branches[index]));
        let one_sided = branches.filter(|(_, branch)| branch.ways != [true; 2]);
        one_sided.map(|(pc, branch)| (pc, branch.inst, branch.ways[1]))
    }

    /// Inputs for the next branch that has gone only one way. What it compares is usually an input plus
    /// a constant, or xor a constant, so each input in turn is moved by what separates the two sides.
    pub(super) fn steer(&mut self, spec: &Spec<'_>) -> Option<Vec<Inputs>> {
        let index = (self.steered..self.branches.len())
            .find(|&index| self.branches[index].ways != [true; 2])?;
        self.steered = index + 1;
        let [a, b] = self.branches[index].compared;
        Some(self.inputs[index].varied(spec, |old, ty| moved(old, ty, a, b)))
    }
}

/// The values that differ from `value`, in one half, by about what separates `a` from `b`.
pub(super) fn moved(value: u128, ty: Type, a: u64, b: u64) -> impl Iterator<Item = u128> {
    (0..ty.bits()).step_by(64).flat_map(move |shift| {
        let half = (value >> shift) as u64;
        let gap = a.wrapping_sub(b);
        let centres = [half ^ a ^ b, half.wrapping_add(gap), half.wrapping_sub(gap)];
        let halves = centres
            .into_iter()
            .flat_map(|centre| [0, 1, -1].map(|by| centre.wrapping_add_signed(by)));
        halves.map(move |new| ty.truncate(value ^ u128::from(half ^ new) << shift))
    })
}
