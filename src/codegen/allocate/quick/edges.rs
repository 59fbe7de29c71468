//! Where each block finds its values, and the moves that bring them there.
//!
//! Selection has split the edges, so only a jump leads to a block that has parameters or another predecessor.

use regalloc2::{Block, Function as _, VReg};

use super::registers::Class;
use super::{Allocator, NOWHERE, TooDemanding};
use crate::codegen::allocate::assignment::Location;
use crate::codegen::mir::InstKind;

impl Allocator<'_> {
    pub(super) fn enter(&mut self, block: Block) -> Result<(), TooDemanding> {
        if !self.is_settled[block.index()] {
            return Err(TooDemanding);
        }
        self.release_all(self.occupied);
        for entry in self.liveness.live_into(block) {
            let register = self.entries[entry];
            if register != NOWHERE {
                self.assign(self.liveness.live_in[entry], register);
            }
        }
        for param in self.mir.block_params(block) {
            let origin = self.values[param.vreg()].origin;
            if origin.set() != 0 {
                self.assign(param.vreg() as u32, origin);
            }
        }
        Ok(())
    }

    pub(super) fn leave(&mut self, block: Block) -> Result<(), TooDemanding> {
        let mir = self.mir;
        let data = &mir.blocks[block.index()];
        let last = data.insts.end - 1;
        if matches!(mir.insts[last as usize].kind, InstKind::Jump) {
            self.jump(mir.block_succs(block)[0], &mir.vregs[data.jump_args.range()]);
            self.parallel.flush(last, self.moves, self.spills);
            return Ok(());
        }
        for &successor in mir.block_succs(block) {
            if mir.block_preds(successor).iter().any(|&other| other != block) {
                return Err(TooDemanding);
            }
            self.is_settled[successor.index()] = true;
            let range = self.liveness.live_into(successor);
            for (&value, entry) in
                self.liveness.live_in[range.clone()].iter().zip(&mut self.entries[range])
            {
                *entry = self.values[value as usize].register;
            }
        }
        Ok(())
    }

    fn jump(&mut self, target: Block, arguments: &[VReg]) {
        if self.is_settled[target.index()] {
            for entry in self.liveness.live_into(target) {
                let to = self.entries[entry];
                if to != NOWHERE {
                    self.parallel.add(
                        self.location(self.liveness.live_in[entry]),
                        to,
                        Class::of_register(to),
                    );
                }
            }
        } else {
            self.settle(target, arguments);
        }
        for (argument, &param) in arguments.iter().zip(self.mir.block_params(target)) {
            let to = self.values[param.vreg()].origin;
            if to != NOWHERE {
                self.parallel.add(self.location(argument.vreg() as u32), to, Class::of(param));
            }
        }
    }

    /// Decides where `target` finds its values, so that this edge needs few moves.
    fn settle(&mut self, target: Block, arguments: &[VReg]) {
        self.is_settled[target.index()] = true;
        let is_join = self.mir.block_preds(target).len() > 1;
        let mut free = self.allocatable;
        for entry in self.liveness.live_into(target) {
            let value = self.liveness.live_in[entry];
            let mut register = self.values[value as usize].register;
            // The other edges might have to load it for nothing.
            if is_join && self.is_spilled(value) {
                register = NOWHERE;
            }
            self.entries[entry] = register;
            free &= !register.set();
        }

        let params = self.mir.block_params(target);
        let liveness = self.liveness;
        let used = || {
            params.iter().zip(arguments).filter(|(param, _)| liveness.facts[param.vreg()].is_used)
        };
        for (&param, argument) in used() {
            let facts = &liveness.facts[param.vreg()];
            let register = self.values[argument.vreg()].register;
            let kept = free & self.kept & Class::of(param).registers();
            let suitable = if facts.outlives_call && kept != 0 { kept } else { free };
            if register.set() & suitable != 0 && !facts.is_untracked {
                self.place_parameter(param, register, target);
                free &= !register.set();
            }
        }
        for (&param, _) in used() {
            if self.values[param.vreg()].origin != NOWHERE {
                continue;
            }
            let candidates = free & Class::of(param).registers();
            let origin = if candidates == 0 || liveness.facts[param.vreg()].is_untracked {
                // An edge that passes a parameter on to itself has no move to show that it needs the spill.
                let last_edge = self.mir.block_preds(target).last().map(|block| block.0);
                self.add_spill(param.vreg() as u32, Class::of(param), last_edge)
            } else {
                self.best_of(candidates, param.vreg() as u32)
            };
            self.place_parameter(param, origin, target);
            free &= !origin.set();
        }
    }

    fn place_parameter(&mut self, param: VReg, origin: Location, block: Block) {
        let value = &mut self.values[param.vreg()];
        value.origin = origin;
        value.defined_before = self.mir.blocks[block.index()].insts.start;
    }
}
