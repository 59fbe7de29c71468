//! Counts, reversals, rotations and high products, each of which is one instruction.

use super::Selector;
use super::value::{Known, ValueRegs};
use crate::ir::{BitOp, Value};
use crate::isa::Opcode as O;

impl Selector<'_, '_> {
    /// The instructions for narrow types read only the low bits, so nothing needs extending.
    pub(super) fn bits(&mut self, op: BitOp, operands: &[Value]) -> ValueRegs {
        let width = self.function.ty(operands[0]).bits();
        let (opcode, known) = match (op, width) {
            (BitOp::LeadingZeros, 32) => (O::CLZ_W, Known::BOTH),
            (BitOp::LeadingZeros, _) => (O::CLZ_D, Known::BOTH),
            (BitOp::TrailingZeros, 32) => (O::CTZ_W, Known::BOTH),
            (BitOp::TrailingZeros, _) => (O::CTZ_D, Known::BOTH),
            (BitOp::SwapBytes, 16) => (O::REVB_2H, Known::NOTHING),
            (BitOp::SwapBytes, 32) => (O::REVB_2W, Known::NOTHING),
            (BitOp::SwapBytes, _) => (O::REVB_D, Known::BOTH),
            (BitOp::Reverse, 8) => (O::BITREV_4B, Known::NOTHING),
            (BitOp::Reverse, 32) => (O::BITREV_W, Known::SIGN),
            (BitOp::Reverse, _) => (O::BITREV_D, Known::BOTH),
            (BitOp::RotateRight, 32) => (O::ROTR_W, Known::SIGN),
            (BitOp::RotateRight, _) => (O::ROTR_D, Known::BOTH),
            (BitOp::MulHigh, _) => (O::MULH_D, Known::BOTH),
            (BitOp::MulHighUnsigned, _) => (O::MULH_DU, Known::BOTH),
        };
        let a = self.src(operands[0]);
        let Some(&b) = operands.get(1) else { return ValueRegs::new(self.unary(opcode, a), known) };
        let result = match self.function.constant(b) {
            Some(amount) if op == BitOp::RotateRight => {
                let opcode = if width == 32 { O::ROTRI_W } else { O::ROTRI_D };
                self.ri(opcode, a, (amount as u32 % width) as i32)
            }
            _ => {
                let b = self.src(b);
                self.rr(opcode, a, b)
            }
        };
        ValueRegs::new(result, known)
    }
}
