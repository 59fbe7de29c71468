//! An instruction that the source asks for by name. Its row says what each operand is.

use smallvec::SmallVec;

use super::Selector;
use super::insts::{In, Src};
use super::value::{Known, ValueRegs};
use crate::atomic::Extension;
use crate::error::Result;
use crate::ir::Value;
use crate::ir::function::Inst;
use crate::isa::{Fcsr, Field, Opcode, Operation, RegClass};

impl Selector<'_, '_> {
    pub(super) fn builtin(&mut self, opcode: Opcode, inst: &Inst) -> Result<()> {
        opcode.require(self.cpu)?;
        let values = self.function.list(inst.operands);
        // The inputs are the last fields. The first is among them if it is both read and written.
        let fields = &opcode.fields()[opcode.fields().len() - values.len()..];
        let mut inputs: SmallVec<[In; 4]> = fields
            .iter()
            .zip(values)
            .map(|(field, &value)| self.input(opcode, field, value))
            .collect();
        let Some(result) = inst.results().next() else {
            self.op_without_result(opcode, &inputs);
            return Ok(());
        };
        let first = &opcode.fields()[0];
        let register = match inputs[..] {
            [In::Src(old), ref others @ ..] if first.is_read() => {
                self.op_in_place(opcode, old, others)
            }
            _ if first.class() == Some(RegClass::Fcc) => {
                inputs.insert(0, In::Flag);
                self.op_without_result(opcode, &inputs);
                self.op(Opcode::MOVCF2GR, &[In::Flag])
            }
            _ => self.op(opcode, &inputs),
        };
        self.define(result, ValueRegs::new(register, Known::NOTHING));
        Ok(())
    }

    /// The front end has checked that a field which takes no allocated register gets a constant.
    fn input(&mut self, opcode: Opcode, field: &Field, value: Value) -> In {
        match (field.class(), self.signed_constant(value)) {
            (None, Some(number)) => In::Imm(number as i32),
            (Some(RegClass::Fcsr), Some(number)) => In::Fcsr(Fcsr(number as u8)),
            // With `$zero` for its mask, `csrxchg` would be another instruction.
            (Some(RegClass::Gpr), Some(0)) if *field.range().start() > 0 => {
                Src::Reg(self.allocatable(Src::Zero)).into()
            }
            _ if matches!(
                opcode.operation(),
                Some(Operation::Integer(_) | Operation::Float(_) | Operation::Vector(_))
            ) =>
            {
                self.src(value).into()
            }
            // The others may read all 64 bits of what the source gives as an `int`, such as an address or a mask.
            _ => self.extended(value, Extension::Sign).low.into(),
        }
    }
}
