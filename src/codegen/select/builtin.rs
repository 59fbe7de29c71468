//! An instruction that the source asks for by name. Its row says what each operand is.

use regalloc2::Operand;

use super::Selector;
use super::insts::Src;
use super::value::{Known, ValueRegs};
use crate::codegen::mir::{Arg, InstKind};
use crate::error::Result;
use crate::ir::Value;
use crate::ir::function::Inst;
use crate::isa::{Field, Opcode, Reg, RegClass};

impl Selector<'_, '_> {
    pub(super) fn builtin(&mut self, opcode: Opcode, inst: &Inst) -> Result<()> {
        opcode.require(self.cpu)?;
        let values = self.function.list(inst.operands);
        let first = inst.results.len();
        let fields = &opcode.fields()[first..];
        let mut args = [Arg::Absent; 4];
        // Making an input may take instructions, so all are made before any becomes an operand.
        let mut registers = [None; 4];
        for (index, (field, &value)) in (first..).zip(fields.iter().zip(values)) {
            match self.immediate(field, value) {
                Some(arg) => args[index] = arg,
                None => registers[index] = Some(self.src(value)),
            }
        }
        if let Some(value) = inst.results().next() {
            let result = self.result_of(opcode);
            args[0] = self.mir.operand(Operand::reg_def(result));
            self.define(value, ValueRegs::new(Src::Reg(result), Known::NOTHING));
        }
        for (arg, register) in args.iter_mut().zip(registers) {
            if let Some(src) = register {
                *arg = self.read(src, Operand::reg_use);
            }
        }
        self.mir.push(InstKind::Op(opcode, args));
        Ok(())
    }

    /// `None` if `field` takes an allocated register. The verifier has checked that any other gets a constant.
    fn immediate(&self, field: &Field, value: Value) -> Option<Arg> {
        let number = self.signed_constant(value)?;
        match field.class() {
            Some(RegClass::Gpr | RegClass::Fpr) => None,
            Some(class) => Reg::new(class, number as u8).map(Arg::Fixed),
            None => Some(Arg::Imm(number as i32)),
        }
    }
}
