//! Arithmetic on 65 to 128 bits, in pairs of registers.

use super::Selector;
use super::insts::Src;
use super::value::Held;
use crate::atomic::Extension;
use crate::ir::{BinOp, Type, Value};
use crate::isa::Opcode as O;

impl Selector<'_, '_> {
    pub(super) fn wide_binary(&mut self, op: BinOp, a: Value, b: Value) -> Held {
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
                Held::wide(self.rr(O::AND, a.low, b.low), self.rr(O::AND, a.high, b.high))
            }
            BinOp::Or => Held::wide(self.or(a.low, b.low), self.or(a.high, b.high)),
            BinOp::Xor => {
                Held::wide(self.rr(O::XOR, a.low, b.low), self.rr(O::XOR, a.high, b.high))
            }
            BinOp::UDiv => self.wide_divide("__udivti3", a, b),
            BinOp::SDiv => self.wide_divide("__divti3", a, b),
            BinOp::URem => self.wide_divide("__umodti3", a, b),
            _ => self.wide_divide("__modti3", a, b),
        }
    }

    pub(super) fn wide_add(&mut self, a: Held, b: Held) -> Held {
        let low = self.rr(O::ADD_D, a.low, b.low);
        let carry = self.rr(O::SLTU, low, a.low);
        let high = self.rr(O::ADD_D, a.high, b.high);
        Held::wide(low, self.rr(O::ADD_D, high, carry))
    }

    pub(super) fn wide_sub(&mut self, a: Held, b: Held) -> Held {
        let borrow = self.rr(O::SLTU, a.low, b.low);
        let high = self.rr(O::SUB_D, a.high, b.high);
        Held::wide(self.rr(O::SUB_D, a.low, b.low), self.rr(O::SUB_D, high, borrow))
    }

    fn wide_mul(&mut self, a: Held, b: Held) -> Held {
        let mut high = self.rr(O::MULH_DU, a.low, b.low);
        for (x, y) in
            [(a.high, b.low), (b.high, a.low)].into_iter().filter(|&(x, _)| x != Src::Zero)
        {
            let cross = self.rr(O::MUL_D, x, y);
            high = self.rr(O::ADD_D, high, cross);
        }
        Held::wide(self.rr(O::MUL_D, a.low, b.low), high)
    }

    fn wide_divide(&mut self, helper: &'static str, a: Held, b: Held) -> Held {
        self.call_helper(helper, &[(Type::I128, a), (Type::I128, b)], Some(Type::I128))
    }

    /// What a right shift moves into the high half from above.
    fn fill(&mut self, op: BinOp, a: Held) -> Src {
        if op == BinOp::AShr { self.ri(O::SRAI_D, a.high, 63) } else { Src::Zero }
    }

    pub(super) fn shifted(&mut self, opcode: O, a: Src, amount: i32) -> Src {
        if amount == 0 || a == Src::Zero { a } else { self.ri(opcode, a, amount) }
    }

    fn wide_shift_by_constant(&mut self, op: BinOp, a: Held, amount: i32) -> Held {
        let right = if op == BinOp::AShr { O::SRAI_D } else { O::SRLI_D };
        match (op, amount) {
            (_, 0) => a,
            (BinOp::Shl, 64..) => {
                Held::wide(Src::Zero, self.shifted(O::SLLI_D, a.low, amount - 64))
            }
            (_, 64..) => Held::wide(self.shifted(right, a.high, amount - 64), self.fill(op, a)),
            (BinOp::Shl, _) => {
                let own = self.shifted(O::SLLI_D, a.high, amount);
                let carried = self.shifted(O::SRLI_D, a.low, 64 - amount);
                Held::wide(self.shifted(O::SLLI_D, a.low, amount), self.or(own, carried))
            }
            _ => {
                let own = self.shifted(O::SRLI_D, a.low, amount);
                let carried = self.shifted(O::SLLI_D, a.high, 64 - amount);
                Held::wide(self.or(own, carried), self.shifted(right, a.high, amount))
            }
        }
    }

    /// Bits leave the `source` half and enter the `sink` half.
    fn wide_shift(&mut self, op: BinOp, a: Held, amount: Value) -> Held {
        let (source, sink, source_shift, sink_shift, back_by_one, back) = match op {
            BinOp::Shl => (a.low, a.high, O::SLL_D, O::SLL_D, O::SRLI_D, O::SRL_D),
            BinOp::LShr => (a.high, a.low, O::SRL_D, O::SRL_D, O::SLLI_D, O::SLL_D),
            _ => (a.high, a.low, O::SRA_D, O::SRL_D, O::SLLI_D, O::SLL_D),
        };
        let amount = self.src(amount);
        // Back by 64 - amount, in two steps, since a shift by 64 would be one by 0.
        let by_one = self.ri(back_by_one, source, 1);
        let rest = self.ri(O::XORI, amount, 63);
        let carried = self.rr(back, by_one, rest);
        let own = self.rr(sink_shift, sink, amount);
        let sink = self.or(own, carried);
        let source = self.rr(source_shift, source, amount);
        let is_whole_half = self.ri(O::ANDI, amount, 64);
        let fill = self.fill(op, a);
        let sink = self.choose(is_whole_half, source, sink);
        let source = self.choose(is_whole_half, fill, source);
        if op == BinOp::Shl { Held::wide(source, sink) } else { Held::wide(sink, source) }
    }

    /// A register that is zero exactly if `a == b`.
    pub(super) fn wide_difference(&mut self, a: Held, b: Held) -> Src {
        let low = self.difference(a.low, b.low);
        let high = self.difference(a.high, b.high);
        self.or(low, high)
    }

    /// 1 if `a < b`, else 0. `less` is `slt` or `sltu`.
    pub(super) fn wide_less(&mut self, less: O, a: Held, b: Held) -> Src {
        let by_low = self.rr(O::SLTU, a.low, b.low);
        let is_above = self.rr(less, b.high, a.high);
        let by_low = self.rr(O::ANDN, by_low, is_above);
        let by_high = self.rr(less, a.high, b.high);
        self.or(by_low, by_high)
    }

    pub(super) fn wide_choose(&mut self, condition: Src, a: Held, b: Held) -> Held {
        Held {
            low: self.choose(condition, a.low, b.low),
            high: self.choose(condition, a.high, b.high),
            known: a.known.common(b.known),
        }
    }
}
