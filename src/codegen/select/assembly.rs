//! Inline assembly: tells the allocator what a statement does to registers.

use alloc::vec::Vec;

use regalloc2::{Operand, PReg, PRegSet, VReg};

use super::Selector;
use super::insts::{In, Src};
use super::value::{Known, ValueRegs};
use crate::atomic::Extension;
use crate::codegen::abi;
use crate::codegen::mir::{AssemblyInst, InstKind};
use crate::error::{Result, error};
use crate::ir::assembly::{Assembly, Choice, Input};
use crate::ir::function::Inst;
use crate::ir::{Span, Type, Value};
use crate::isa::{Gpr, Opcode, Reg, RegClass};

/// The register that the allocator must give an operand. One that it does not own, such as `$tp`, gets any,
/// and the encoder copies between the two.
fn fixed(choice: Choice) -> Option<PReg> {
    choice.named().and_then(abi::allocated)
}

fn class_for(ty: Type) -> RegClass {
    match ty.bits() {
        128 if ty.is_vector() => RegClass::Vr,
        256 if ty.is_vector() => RegClass::Xr,
        _ if ty.is_float() => RegClass::Fpr,
        _ => RegClass::Gpr,
    }
}

impl Selector<'_, '_> {
    /// With `edges`, it is `asm goto`, and ends the block.
    pub(super) fn assembly(&mut self, source: u32, inst: &Inst, edges: Option<Span>) -> Result<()> {
        let function = self.function;
        let statement = &function.assemblies[source as usize];
        check_named(statement, edges.is_some())?;
        let clobbers = self.reserve_named(statement);
        let values = function.list(inst.operands);
        let mut inputs = Vec::new();
        for &value in values {
            let vreg = self.assembly_input(value, &inputs);
            inputs.push(vreg);
        }

        // An input may share its register with an output, but with no clobber or early output. The allocator
        // has these all at the end of the instruction, so the inputs have to last until then.
        let named_outputs = statement.outputs.iter().filter_map(|output| fixed(output.choice));
        let written = named_outputs.fold(clobbers, PRegSet::with);
        let may_share =
            written == PRegSet::empty() && !statement.outputs.iter().any(|output| output.is_early);
        let used = if may_share { Operand::reg_use } else { Operand::reg_use_at_end };
        let mut described = AssemblyInst {
            source,
            line: inst.line,
            inputs: Vec::new(),
            outputs: Vec::new(),
            clobbers,
        };
        for ((&input, &vreg), &value) in statement.inputs.iter().zip(&inputs).zip(values) {
            let operand = match input {
                Input::Tied(output) => match fixed(statement.outputs[output].choice) {
                    Some(register) => Operand::reg_fixed_use(vreg, register),
                    None => Operand::reg_use(vreg),
                },
                Input::Register(choice) => match fixed(choice) {
                    Some(register) if written.contains(register) => {
                        Operand::reg_fixed_use(vreg, register)
                    }
                    Some(register) => Operand::reg_fixed_use_at_end(vreg, register),
                    None => used(vreg),
                },
            };
            described.inputs.push((self.mir.operand(operand), class_for(function.ty(value))));
        }
        for (index, (output, value)) in statement.outputs.iter().zip(inst.results()).enumerate() {
            let ty = function.ty(value);
            let vreg = self.vreg(abi::class_of(ty));
            let tied = statement
                .inputs
                .iter()
                .position(|input| matches!(*input, Input::Tied(to) if to == index));
            let operand = match (fixed(output.choice), tied) {
                (Some(register), _) => Operand::reg_fixed_def(vreg, register),
                (None, Some(input)) => Operand::reg_reuse_def(vreg, input),
                (None, None) => Operand::reg_def(vreg),
            };
            described.outputs.push((self.mir.operand(operand), class_for(ty)));
            self.define(value, ValueRegs::new(Src::Reg(vreg), Known::NOTHING));
        }

        let index = self.mir.assemblies.len() as u32;
        self.mir.assemblies.push(described);
        match edges {
            Some(edges) => self.end_block(InstKind::AssemblyGoto(index), &self.sole_targets(edges)),
            None => self.mir.push(InstKind::Assembly(index)),
        }
        Ok(())
    }

    /// A register for an input, which is none of `others`: one register cannot be both tied and kept.
    fn assembly_input(&mut self, value: Value, others: &[VReg]) -> VReg {
        let ty = self.function.ty(value);
        // Templates count on what GCC gives them: a word with its sign extended, and a clean truth value.
        let extension = match ty {
            Type::I32 => Extension::Sign,
            Type::I1 => Extension::Zero,
            _ => Extension::Any,
        };
        let source = self.extended(value, extension).low;
        let vreg = self.allocatable(source);
        if !others.contains(&vreg) {
            return vreg;
        }
        let copy = match class_for(ty) {
            RegClass::Gpr => self.rr(Opcode::OR, source, Src::Zero),
            RegClass::Fpr => self.unary(Opcode::FMOV_D, source),
            _ => self.vector_op(Opcode::VORI_B, ty, &[source.into(), In::Imm(0)]),
        };
        self.allocatable(copy)
    }

    /// Has the frame save or leave alone the registers that `statement` names. Returns its clobbers.
    fn reserve_named(&mut self, statement: &Assembly) -> PRegSet {
        let [outputs, inputs] = named_registers(statement);
        let needs = &mut self.mir.needs;
        for &register in outputs.iter().chain(&inputs).chain(&statement.clobbers) {
            needs.saves_return_address |= register == Gpr::RA.into();
            needs.reserves_fp |= register == Gpr::FP.into();
        }
        // An output of a blank template only reads its register.
        let outputs = if statement.is_blank() { Vec::new() } else { outputs };
        let set = (0..statement.inputs.len()).filter_map(|input| statement.register_set_by(input));
        let mut written = set.chain(outputs).chain(statement.clobbers.iter().copied());
        needs.overwrites_fp |= written.any(|register| register == Gpr::FP.into());
        let clobbers: PRegSet =
            statement.clobbers.iter().copied().filter_map(abi::allocated).collect();
        needs.clobbered.union_from(clobbers);
        clobbers
    }
}

/// The registers that the outputs name, and those that the inputs do.
fn named_registers(statement: &Assembly) -> [Vec<Reg>; 2] {
    let outputs = statement.outputs.iter().filter_map(|output| output.choice.named());
    let inputs = (0..statement.inputs.len()).filter_map(|input| statement.choice_of(input).named());
    [outputs.collect(), inputs.collect()]
}

fn check_named(statement: &Assembly, is_goto: bool) -> Result<()> {
    let [outputs, inputs] = named_registers(statement);
    for list in [&outputs, &inputs] {
        let is_same = |a: Reg, b: Reg| {
            a == b || abi::allocated(a).is_some_and(|it| Some(it) == abi::allocated(b))
        };
        if let Some((_, twice)) =
            list.iter().enumerate().find(|&(at, &a)| list[..at].iter().any(|&b| is_same(a, b)))
        {
            return Err(error!(InvalidIr, "two operands of this assembly are both in `{twice}`"));
        }
    }
    if is_goto && let Some(register) = outputs.iter().find(|&&it| abi::allocated(it).is_none()) {
        return Err(error!(
            Unsupported,
            "`asm goto` with an output in `{register}` is not supported"
        ));
    }
    Ok(())
}
