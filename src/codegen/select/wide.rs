//! Arithmetic on 65 to 128 bits, in pairs of registers.

use super::Selector;
use super::insts::Src;
use super::value::ValueRegs;
use crate::atomic::Extension;
use crate::ir::{BinOp, Type, Value};
use crate::isa::Opcode as O;

impl Selector<'_, '_> {
    pub(super) fn wide_binary(&mut self, op: BinOp, a: Value, b: Value) -> ValueRegs {
        let extension = match op {
            BinOp::UDiv | BinOp::URem | BinOp::LShr => Extension::Zero,
            BinOp::SDiv | BinOp::SRem | BinOp::AShr => Extension::Sign,
            _ => Extension::Any,
        };
        let a = self.extended(a, extension);
        if let BinOp::Shl | BinOp::LShr | BinOp::AShr = op {
            return match self.function.constant(b) {
                Some(amount) => self.wide_shift_by_constant(op, a, amount as i32 & 127),
                None => self.wide_shift(op, a, b),
            };
        }
        let b = self.extended(b, extension);
        match op {
            BinOp::Add => self.wide_add(a, b),
            BinOp::Sub => self.wide_sub(a, b),
            BinOp::Mul => self.wide_mul(a, b),
            BinOp::And => {
                ValueRegs::wide(self.rr(O::AND, a.low, b.low), self.rr(O::AND, a.high, b.high))
            }
            BinOp::Or => ValueRegs::wide(self.or(a.low, b.low), self.or(a.high, b.high)),
            BinOp::Xor => {
                ValueRegs::wide(self.rr(O::XOR, a.low, b.low), self.rr(O::XOR, a.high, b.high))
            }
            BinOp::UDiv => self.wide_divide("__udivti3", a, b),
            BinOp::SDiv => self.wide_divide("__divti3", a, b),
            BinOp::URem => self.wide_divide("__umodti3", a, b),
            _ => self.wide_divide("__modti3", a, b),
        }
    }

    pub(super) fn wide_add(&mut self, a: ValueRegs, b: ValueRegs) -> ValueRegs {
        let low = self.rr(O::ADD_D, a.low, b.low);
        // A sum that has wrapped is below each of its terms.
        let carry = self.rr(O::SLTU, low, a.low);
        let high = self.rr(O::ADD_D, a.high, b.high);
        ValueRegs::wide(low, self.rr(O::ADD_D, high, carry))
    }

    pub(super) fn wide_sub(&mut self, a: ValueRegs, b: ValueRegs) -> ValueRegs {
        let borrow = self.rr(O::SLTU, a.low, b.low);
        let high = self.rr(O::SUB_D, a.high, b.high);
        ValueRegs::wide(self.rr(O::SUB_D, a.low, b.low), self.rr(O::SUB_D, high, borrow))
    }

    fn wide_mul(&mut self, a: ValueRegs, b: ValueRegs) -> ValueRegs {
        let mut high = self.rr(O::MULH_DU, a.low, b.low);
        for (high_factor, low_factor) in [(a.high, b.low), (b.high, a.low)] {
            if high_factor == Src::Zero {
                continue;
            }
            let cross = self.rr(O::MUL_D, high_factor, low_factor);
            high = self.rr(O::ADD_D, high, cross);
        }
        ValueRegs::wide(self.rr(O::MUL_D, a.low, b.low), high)
    }

    fn wide_divide(&mut self, helper: &'static str, a: ValueRegs, b: ValueRegs) -> ValueRegs {
        self.call_helper(helper, &[(Type::I128, a), (Type::I128, b)], Some(Type::I128))
    }

    /// What a right shift moves into the high half from above.
    fn fill(&mut self, op: BinOp, a: ValueRegs) -> Src {
        if op == BinOp::AShr { self.ri(O::SRAI_D, a.high, 63) } else { Src::Zero }
    }

    fn wide_shift_by_constant(&mut self, op: BinOp, a: ValueRegs, amount: i32) -> ValueRegs {
        let right = if op == BinOp::AShr { O::SRAI_D } else { O::SRLI_D };
        match (op, amount) {
            (_, 0) => a,
            (BinOp::Shl, 64..) => {
                ValueRegs::wide(Src::Zero, self.shifted(O::SLLI_D, a.low, amount - 64))
            }
            (_, 64..) => {
                ValueRegs::wide(self.shifted(right, a.high, amount - 64), self.fill(op, a))
            }
            (BinOp::Shl, _) => {
                let own = self.shifted(O::SLLI_D, a.high, amount);
                let carried = self.shifted(O::SRLI_D, a.low, 64 - amount);
                ValueRegs::wide(self.shifted(O::SLLI_D, a.low, amount), self.or(own, carried))
            }
            _ => {
                let own = self.shifted(O::SRLI_D, a.low, amount);
                let carried = self.shifted(O::SLLI_D, a.high, 64 - amount);
                ValueRegs::wide(self.or(own, carried), self.shifted(right, a.high, amount))
            }
        }
    }

    /// Bits leave the `giver` half and enter the `taker` half.
    fn wide_shift(&mut self, op: BinOp, a: ValueRegs, amount: Value) -> ValueRegs {
        let is_left = op == BinOp::Shl;
        let (giver, taker) = if is_left { (a.low, a.high) } else { (a.high, a.low) };
        let (forth, back) = if is_left { (O::SLL_D, O::SRL_D) } else { (O::SRL_D, O::SLL_D) };
        let amount = self.src(amount);

        // The instructions read six bits of the amount, so this part shifts by it modulo 64. The bits that
        // cross go back by 64 less that, in two steps, since a shift by 64 would be one by 0.
        let after_first_step = self.ri(if is_left { O::SRLI_D } else { O::SLLI_D }, giver, 1);
        let second_step = self.ri(O::XORI, amount, 63);
        let crossing = self.rr(back, after_first_step, second_step);
        let own = self.rr(forth, taker, amount);
        let taker = self.or(own, crossing);
        let giver = self.rr(if op == BinOp::AShr { O::SRA_D } else { forth }, giver, amount);

        // From 64 on, a whole half moves over as well.
        let moves_whole_half = self.ri(O::ANDI, amount, 64);
        let fill = self.fill(op, a);
        let taker = self.choose(moves_whole_half, giver, taker);
        let giver = self.choose(moves_whole_half, fill, giver);
        if is_left { ValueRegs::wide(giver, taker) } else { ValueRegs::wide(taker, giver) }
    }

    /// A register that is zero exactly if `a == b`.
    pub(super) fn wide_difference(&mut self, a: ValueRegs, b: ValueRegs) -> Src {
        let low = self.difference(a.low, b.low);
        let high = self.difference(a.high, b.high);
        self.or(low, high)
    }

    /// 1 if `a < b`, else 0. `less` is `slt` or `sltu`.
    pub(super) fn wide_less(&mut self, less: O, a: ValueRegs, b: ValueRegs) -> Src {
        // The low halves decide unless the high ones do.
        let by_low = self.rr(O::SLTU, a.low, b.low);
        let is_above = self.rr(less, b.high, a.high);
        let by_low = self.rr(O::ANDN, by_low, is_above);
        let by_high = self.rr(less, a.high, b.high);
        self.or(by_low, by_high)
    }

    /// `if condition != 0 { a } else { b }`, in one or two registers.
    pub(super) fn wide_choose(&mut self, condition: Src, a: ValueRegs, b: ValueRegs) -> ValueRegs {
        ValueRegs {
            low: self.choose(condition, a.low, b.low),
            high: self.choose(condition, a.high, b.high),
            known: a.known.common(b.known),
        }
    }
}
