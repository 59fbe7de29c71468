//! Division of up to 64 bits. By a constant it is a multiplication, which is several times as fast.

use super::Selector;
use super::insts::Src;
use super::value::{Known, ValueRegs, extended_constant};
use crate::atomic::Extension;
use crate::ir::{BinOp, Value};
use crate::isa::Opcode as O;

impl Selector<'_, '_> {
    pub(super) fn divide(&mut self, op: BinOp, a: Value, b: Value) -> ValueRegs {
        let ([on_words, on_doublewords], extension) = match op {
            BinOp::UDiv => ([O::DIV_WU, O::DIV_DU], Extension::Zero),
            BinOp::URem => ([O::MOD_WU, O::MOD_DU], Extension::Zero),
            BinOp::SDiv => ([O::DIV_W, O::DIV_D], Extension::Sign),
            _ => ([O::MOD_W, O::MOD_D], Extension::Sign),
        };
        let ty = self.function.ty(a);
        let divisor = self.function.constant(b).map(|bits| extended_constant(ty, bits, extension));
        if let Some(Ok(divisor @ 2..)) = divisor.map(i64::try_from) {
            let a = self.extended(a, extension).low;
            return ValueRegs::new(self.by_constant(op, a, divisor, ty.bits()), extension.into());
        }
        // Before the LA664, a word's division is unpredictable unless both inputs are sign-extended.
        let (opcode, extension) =
            if ty.bits() == 32 { (on_words, Extension::Sign) } else { (on_doublewords, extension) };
        let a = self.extended(a, extension).low;
        let b = self.extended(b, extension).low;
        ValueRegs::new(self.rr(opcode, a, b), Known::from(extension))
    }

    /// `a` has `bits` bits and is extended to 64. `divisor` is at least 2.
    fn by_constant(&mut self, op: BinOp, a: Src, divisor: i64, bits: u32) -> Src {
        let quotient = match op {
            BinOp::UDiv | BinOp::URem => self.unsigned_quotient(a, divisor as u64, bits),
            _ => self.signed_quotient(a, divisor as u64),
        };
        if matches!(op, BinOp::UDiv | BinOp::SDiv) {
            return quotient;
        }
        let product = self.multiplied(quotient, divisor);
        self.rr(O::SUB_D, a, product)
    }

    /// The method of Granlund and Montgomery, "Division by Invariant Integers using Multiplication".
    fn unsigned_quotient(&mut self, a: Src, divisor: u64, bits: u32) -> Src {
        let log2 = divisor.next_power_of_two().ilog2();
        // The quotient is `a * reciprocal >> (64 + shift)`, with the reciprocal rounded up.
        let reciprocal = |shift: u32| (1_u128 << (64 + shift)).div_ceil(divisor.into());
        // The rounding is harmless if its error, times the greatest `a`, stays within the bits shifted out.
        let is_exact = |&shift: &u32| {
            let scale = 1 << (64 + shift);
            let error = reciprocal(shift) * u128::from(divisor) - scale;
            error << bits <= scale
        };
        let shift = (0..log2).find(is_exact);
        let factor = self.constant(reciprocal(shift.unwrap_or(log2)) as i64);
        let high = self.rr(O::MULH_DU, a, factor);
        if let Some(shift) = shift {
            return self.shifted(O::SRLI_D, high, shift as i32);
        }
        // The factor has a 65th bit, which adds `a`. Halving first keeps the sum within 64.
        let difference = self.rr(O::SUB_D, a, high);
        let half = self.ri(O::SRLI_D, difference, 1);
        let sum = self.rr(O::ADD_D, half, high);
        self.shifted(O::SRLI_D, sum, log2 as i32 - 1)
    }

    fn signed_quotient(&mut self, a: Src, divisor: u64) -> Src {
        let log2 = divisor.next_power_of_two().ilog2();
        if divisor.is_power_of_two() {
            // A shift rounds down, so a negative `a` first gets `divisor - 1` added.
            let signs = self.ri(O::SRAI_D, a, 63);
            let bias = self.ri(O::SRLI_D, signs, 64 - log2 as i32);
            let biased = self.rr(O::ADD_D, a, bias);
            return self.ri(O::SRAI_D, biased, log2 as i32);
        }
        // The factor is above 2^63, so as a signed number it is 2^64 too small.
        let factor = self.constant(((1_u128 << (63 + log2)) / u128::from(divisor) + 1) as i64);
        let high = self.rr(O::MULH_D, a, factor);
        let sum = self.rr(O::ADD_D, high, a);
        let floor = self.ri(O::SRAI_D, sum, log2 as i32 - 1);
        // Adding 1 to a negative quotient rounds it towards zero.
        let is_negative = self.ri(O::SRLI_D, a, 63);
        self.rr(O::ADD_D, floor, is_negative)
    }
}
