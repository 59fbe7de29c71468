//! regalloc2, which weighs each use by its loops, and splits live ranges where that costs least.

use regalloc2::{Allocation, Ctx, Edit, InstPosition, MachineEnv, RegAllocError, RegallocOptions};

use super::assignment::{Assignment, Location, Move};
use crate::codegen::abi;
use crate::codegen::mir::Mir;
use crate::error::{Error, Result, error};

pub(super) struct Thorough {
    /// The registers to allocate from: first with `$fp` among them, and then without.
    registers: [MachineEnv; 2],
    context: Ctx,
}

impl Default for Thorough {
    fn default() -> Self {
        Self { registers: [false, true].map(abi::allocatable), context: Ctx::default() }
    }
}

impl Thorough {
    pub(super) fn allocate(&mut self, mir: &Mir, assignment: &mut Assignment) -> Result<()> {
        let checks =
            RegallocOptions { validate_ssa: cfg!(debug_assertions), ..RegallocOptions::default() };
        let registers = &self.registers[usize::from(mir.needs.withholds_fp())];
        let output = regalloc2::run_with_ctx(mir, registers, &checks, &mut self.context);
        let output = output.map_err(|error| failure(error, mir))?;
        assignment.clear();
        assignment.spill_words = output.num_spillslots as u32;
        assignment.operands.extend(output.allocs.iter().copied().map(location));
        assignment.moves.extend(output.edits.iter().map(|&(point, Edit::Move { from, to })| {
            Move {
                // Nothing comes after the last instruction of a block.
                before: point.inst().raw_u32() + u32::from(point.pos() == InstPosition::After),
                from: location(from),
                to: location(to),
            }
        }));
        Ok(())
    }
}

fn location(allocation: Allocation) -> Location {
    match allocation.as_reg() {
        Some(register) => Location::of(register),
        None => Location::spill(allocation.index() as u32),
    }
}

fn failure(error: RegAllocError, mir: &Mir) -> Error {
    let largest = mir.assemblies.iter().max_by_key(|it| it.inputs.len() + it.outputs.len());
    match (error, largest) {
        (RegAllocError::TooManyLiveRegs, Some(largest)) => {
            error!(InvalidIr, "the assembly needs more registers than there are")
                .on_line(largest.line)
        }
        (error, _) => error!(Internal, "register allocation failed: {error}"),
    }
}
