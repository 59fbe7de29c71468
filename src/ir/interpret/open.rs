//! Which bits of a value are *open*: `undef`, or read from storage that nothing has written. They may
//! be moved about and masked away, as the padding of a struct is, but nothing may depend on them.

use super::float::{signals, widened};
use crate::ir::{BinOp, Cast, Conversion, FloatOp, Op, Type};

/// Some bits, and which of them are open.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Datum {
    pub(crate) bits: u128,
    pub(crate) open: u128,
}

impl Datum {
    pub(super) const OPEN: Self = Self { bits: 0, open: u128::MAX };

    pub(crate) fn known(bits: u128) -> Self {
        Self { bits, open: 0 }
    }
}

/// The open bits in the result of a pure operation whose first operand has type `ty`.
pub(super) fn of_result(op: Op, ty: Type, operands: &[Datum]) -> u128 {
    match (op, operands) {
        _ if operands.iter().all(|operand| operand.open == 0) => 0,
        (Op::Select, &[Datum { bits, open: 0 }, a, b]) => {
            if bits == 1 {
                a.open
            } else {
                b.open
            }
        }
        (Op::Cast(Cast::Trunc | Cast::ZExt | Cast::Bitcast), [a]) => a.open,
        (Op::Cast(Cast::SExt), [a]) => ty.signed(a.open) as u128,
        // A defined 0 settles a bit of an `and`, and a defined 1 a bit of an `or`.
        (Op::Binary(BinOp::And), [a, b]) => {
            (a.open | b.open) & (a.open | a.bits) & (b.open | b.bits)
        }
        (Op::Binary(BinOp::Or), [a, b]) => {
            (a.open | b.open) & (a.open | !a.bits) & (b.open | !b.bits)
        }
        (Op::Binary(BinOp::Xor), [a, b]) => a.open | b.open,
        (Op::Binary(BinOp::Shl), &[a, Datum { bits: by @ ..128, open: 0 }]) => a.open << by,
        (Op::Binary(BinOp::LShr), &[a, Datum { bits: by @ ..128, open: 0 }]) => a.open >> by,
        (Op::Binary(BinOp::AShr), &[a, Datum { bits: by @ ..128, open: 0 }]) => {
            (ty.signed(a.open) >> by) as u128
        }
        _ => u128::MAX,
    }
}

/// The bits of a float result, of type `to`, that the language reference leaves to the machine: the sign
/// and the payload of a NaN, and all of a minimum or maximum of two zeros or of a signalling NaN.
pub(super) fn of_float(op: Op, to: Type, operands: &[Datum], result: u128) -> u128 {
    // The sign, and the fraction below the bit that makes a NaN quiet.
    let payload = if to == Type::F32 { 0x803f_ffff } else { 0x8007_ffff_ffff_ffff };
    let inputs = || operands.iter().map(|operand| operand.bits);
    match op {
        Op::Float(FloatOp::Neg | FloatOp::Abs | FloatOp::CopySign) => 0,
        Op::Float(FloatOp::MinNum | FloatOp::MaxNum)
            if inputs().any(|input| signals(to, input))
                || inputs().all(|input| widened(to, input) == 0.0) =>
        {
            u128::MAX
        }
        Op::Float(_) | Op::Convert(Conversion::Precision) if widened(to, result).is_nan() => {
            payload
        }
        _ => 0,
    }
}
