//! The state of the processor: breakpoints, the instruction cache and the rounding mode.

use super::Parts;
use crate::ir::{BinOp, Builder, Cast, Cond, Op, Type, Value};
use crate::isa::Opcode;

/// `$fcsr3` holds only the rounding mode.
const ROUNDING_FCSR: i128 = 3;
/// The lowest bit of the rounding mode.
const ROUNDING_SHIFT: u32 = 8;

impl Builder {
    /// One particular instruction, and its result if it has one.
    pub(crate) fn machine_op(
        &mut self,
        opcode: Opcode,
        inputs: &[Value],
        result: Option<Type>,
    ) -> Parts {
        self.push(Op::Machine(opcode), inputs.iter().copied(), result).results().collect()
    }

    pub(crate) fn breakpoint(&mut self) {
        let code = self.constant(Type::I32, 0);
        self.machine_op(Opcode::BREAK, &[code], None);
    }

    /// Makes the code that has been written between two addresses fit to run.
    pub(crate) fn clear_cache(&mut self, start: Value, end: Value) {
        self.call_runtime_procedure("__clear_cache", &[start, end]);
    }

    /// The rounding mode, as an `i32` in the numbering of C's `FLT_ROUNDS`.
    pub(crate) fn rounding_mode(&mut self) -> Value {
        let fcsr = self.constant(Type::I32, ROUNDING_FCSR);
        let field = self.machine_op(Opcode::MOVFCSR2GR, &[fcsr], Some(Type::I32))[0];
        let mode = self.with_constant(BinOp::LShr, field, ROUNDING_SHIFT);
        self.renumber_mode(mode)
    }

    /// `mode` is an `i32` in the numbering of C's `FLT_ROUNDS`.
    pub(crate) fn set_rounding_mode(&mut self, mode: Value) {
        let mode = self.renumber_mode(mode);
        let field = self.with_constant(BinOp::Shl, mode, ROUNDING_SHIFT);
        let fcsr = self.constant(Type::I32, ROUNDING_FCSR);
        self.machine_op(Opcode::MOVGR2FCSR, &[fcsr, field], None);
    }

    /// C numbers "towards zero" 0 and "to the nearest" 1. The machine has them the other way round, and
    /// agrees on 2 and 3.
    fn renumber_mode(&mut self, mode: Value) -> Value {
        let differs = self.compare_with(Cond::Ult, mode, 2);
        let differs = self.cast(Cast::ZExt, differs, Type::I32);
        self.binary(BinOp::Xor, mode, differs)
    }
}
