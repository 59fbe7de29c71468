//! Which way each conditional branch has gone, and inputs that may send it the other way.

use alloc::vec::Vec;

use super::case::Inputs;
use super::run::Observer;
use super::spec::Spec;
use crate::ir::Type;
use crate::isa::{Inst, Opcode};
use crate::sim::Core;

#[derive(Default)]
pub(super) struct Coverage {
    branches: Vec<Branch>,
}

struct Branch {
    pc: u64,
    inst: Inst,
    /// Whether it has fallen through, and whether it has been taken.
    ways: [bool; 2],
    /// The two values that it first compared.
    compared: [u64; 2],
    /// The inputs of that run, once the run has ended.
    inputs: Option<Inputs>,
    is_steered: bool,
}

impl Observer for Coverage {
    fn executed(&mut self, pc: u64, inst: Inst, core: &Core, _: u128) {
        let gpr = |index| core.gpr[inst.value(index) as usize];
        let compared = match inst.opcode() {
            Opcode::BEQ | Opcode::BNE | Opcode::BLT | Opcode::BGE | Opcode::BLTU | Opcode::BGEU
                if inst.value(0) != inst.value(1) =>
            {
                [gpr(0), gpr(1)]
            }
            Opcode::BEQZ | Opcode::BNEZ if inst.value(0) != 0 => [gpr(0), 0],
            Opcode::BCEQZ | Opcode::BCNEZ => [0, 0],
            _ => return,
        };
        let index =
            self.branches.binary_search_by_key(&pc, |branch| branch.pc).unwrap_or_else(|index| {
                let ways = [false, inst.target_offset() == Some(4)];
                self.branches.insert(
                    index,
                    Branch { pc, inst, ways, compared, inputs: None, is_steered: false },
                );
                index
            });
        self.branches[index].ways[usize::from(core.pc != pc + 4)] = true;
    }
}

impl Coverage {
    pub(super) fn end_run(&mut self, inputs: &Inputs) {
        for branch in &mut self.branches {
            branch.inputs.get_or_insert_with(|| inputs.clone());
        }
    }

    /// The branches that have gone only one way, and whether that is to their target.
    pub(super) fn one_sided(&self) -> impl Iterator<Item = (u64, Inst, bool)> {
        let branches = self.branches.iter().filter(|branch| branch.ways != [true; 2]);
        branches.map(|branch| (branch.pc, branch.inst, branch.ways[1]))
    }

    /// Inputs for the next branch that has gone only one way. What it compares is usually an input plus
    /// a constant, or xor a constant, so each input in turn is moved by what separates the two sides.
    pub(super) fn steer(&mut self, spec: &Spec<'_>) -> Option<Vec<Inputs>> {
        let branch = self
            .branches
            .iter_mut()
            .find(|branch| branch.ways != [true; 2] && !branch.is_steered)?;
        branch.is_steered = true;
        let (inputs, [a, b]) = (branch.inputs.as_ref()?, branch.compared);
        Some(inputs.varied(spec, |old, ty| moved(old, ty, a, b)))
    }
}

fn moved(value: u128, ty: Type, a: u64, b: u64) -> impl Iterator<Item = u128> {
    (0..ty.bits()).step_by(64).flat_map(move |shift| {
        let (half, gap) = ((value >> shift) as u64, a.wrapping_sub(b));
        let centres = [half ^ a ^ b, half.wrapping_add(gap), half.wrapping_sub(gap)];
        let halves = centres
            .into_iter()
            .flat_map(|centre| [0, 1, -1].map(|by| centre.wrapping_add_signed(by)));
        halves.map(move |new| ty.truncate(value ^ u128::from(half ^ new) << shift))
    })
}
