//! Intrinsics that stand for particular instructions: `llvm.loongarch.*`, and the rounding mode.

use smallvec::smallvec;

use crate::frontend::llvm::body::{Body, Parts};
use crate::ir::{BinOp, Cast, Cond, Op, Type, Value};
use crate::isa::Opcode as O;

#[derive(Clone, Copy)]
pub(super) enum Machine {
    /// Holds the types of the instruction's inputs, and of its result.
    Builtin(O, &'static [Type], Option<Type>),
    Breakpoint,
    ClearCache,
    GetRounding,
    SetRounding,
}

/// `$fcsr3` holds only the rounding mode, in the bits from this one on.
const ROUNDING_FCSR: i128 = 3;
const ROUNDING_SHIFT: u32 = 8;

/// The builtins that touch no register but their operands, and that a user's program may run.
#[rustfmt::skip]
pub(super) fn builtin(opcode: O) -> Option<Machine> {
    const INT: Type = Type::I32;
    let (inputs, result): (&[Type], _) = match opcode {
        O::DBAR | O::IBAR | O::BREAK => (&[INT], None),
        O::CPUCFG | O::MOVFCSR2GR => (&[INT], Some(INT)),
        O::MOVGR2FCSR => (&[INT, INT], None),
        O::ASRTLE_D | O::ASRTGT_D => (&[Type::I64, Type::I64], None),
        O::CRC_W_B_W | O::CRC_W_H_W | O::CRC_W_W_W
        | O::CRCC_W_B_W | O::CRCC_W_H_W | O::CRCC_W_W_W => (&[INT, INT], Some(INT)),
        O::CRC_W_D_W | O::CRCC_W_D_W => (&[Type::I64, INT], Some(INT)),
        O::FRECIPE_S | O::FRSQRTE_S => (&[Type::F32], Some(Type::F32)),
        O::FRECIPE_D | O::FRSQRTE_D => (&[Type::F64], Some(Type::F64)),
        _ => return None,
    };
    Some(Machine::Builtin(opcode, inputs, result))
}

impl Body<'_, '_> {
    pub(super) fn machine_intrinsic(&mut self, op: Machine, arguments: &[Value]) -> Option<Parts> {
        let takes =
            |types: &[Type]| arguments.iter().map(|&a| self.type_of(a)).eq(types.iter().copied());
        Some(match op {
            Machine::Builtin(opcode, inputs, result) if takes(inputs) => {
                self.machine_op(opcode, arguments, result)
            }
            Machine::Breakpoint if takes(&[]) => {
                let code = self.b.constant(Type::I32, 0);
                self.machine_op(O::BREAK, &[code], None)
            }
            Machine::ClearCache if takes(&[Type::PTR; 2]) => {
                self.call_library_procedure("__clear_cache", arguments);
                Parts::new()
            }
            Machine::GetRounding if takes(&[]) => {
                let fcsr = self.b.constant(Type::I32, ROUNDING_FCSR);
                let field = self.machine_op(O::MOVFCSR2GR, &[fcsr], Some(Type::I32))[0];
                let mode = self.with_constant(BinOp::LShr, field, ROUNDING_SHIFT);
                smallvec![self.renumbered_mode(mode)]
            }
            Machine::SetRounding if takes(&[Type::I32]) => {
                let mode = self.renumbered_mode(arguments[0]);
                let field = self.with_constant(BinOp::Shl, mode, ROUNDING_SHIFT);
                let fcsr = self.b.constant(Type::I32, ROUNDING_FCSR);
                self.machine_op(O::MOVGR2FCSR, &[fcsr, field], None)
            }
            _ => return None,
        })
    }

    fn machine_op(&mut self, opcode: O, inputs: &[Value], result: Option<Type>) -> Parts {
        self.b.push(Op::Machine(opcode), inputs.iter().copied(), result).results().collect()
    }

    /// C numbers "towards zero" 0 and "to the nearest" 1. The machine has them the other way round.
    fn renumbered_mode(&mut self, mode: Value) -> Value {
        let differs = self.compare_with(Cond::Ult, mode, 2);
        let differs = self.b.cast(Cast::ZExt, differs, Type::I32);
        self.b.binary(BinOp::Xor, mode, differs)
    }
}
