//! regalloc2, which weighs each use by its loops, and splits live ranges where that costs least.

use regalloc2::{
    Allocation, Ctx, Edit, InstPosition, MachineEnv, OperandConstraint, OperandKind, PRegSet,
    RegAllocError, RegallocOptions,
};

use super::assignment::{Assignment, Location, Move};
use crate::codegen::abi;
use crate::codegen::mir::{InstKind, Mir};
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
        check_assemblies(mir)?;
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

/// Once an output reuses an input, regalloc2 has every other input last to the end of the instruction. It panics if
/// the instruction overwrites the register that one of those names.
fn check_assemblies(mir: &Mir) -> Result<()> {
    if mir.assemblies.is_empty() {
        return Ok(());
    }
    for inst in &mir.insts {
        let (InstKind::Assembly(index) | InstKind::AssemblyGoto(index)) = inst.kind else {
            continue;
        };
        let statement = &mir.assemblies[index as usize];
        let operands = &mir.operands[inst.operands.range()];
        let named = |kind| {
            operands.iter().filter(move |it| it.kind() == kind).filter_map(|it| {
                match it.constraint() {
                    OperandConstraint::FixedReg(register) => Some(register),
                    _ => None,
                }
            })
        };
        let written = named(OperandKind::Def).fold(statement.clobbers, PRegSet::with);
        let has_reuse =
            operands.iter().any(|it| matches!(it.constraint(), OperandConstraint::Reuse(_)));
        if has_reuse && named(OperandKind::Use).any(|register| written.contains(register)) {
            let error = error!(
                Unsupported,
                "too few registers are left for assembly that ties both named and other ones"
            );
            return Err(error.on_line(statement.line));
        }
    }
    Ok(())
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
