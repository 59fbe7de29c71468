//! Comparisons and selections.

use super::Selector;
use super::insts::{In, Src};
use super::value::{Known, ValueRegs, usual_extension};
use crate::atomic::Extension;
use crate::ir::{Cond, Op, Type, Value};
use crate::isa::Opcode as O;

/// A comparison as the machine makes it: `==` or `<`, perhaps negated.
pub(super) struct Test {
    pub(super) relation: Relation,
    pub(super) is_negated: bool,
    pub(super) a: Value,
    pub(super) b: Value,
    /// The extension in which the two are compared.
    pub(super) extension: Extension,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Relation {
    Equal,
    /// Signed.
    Less,
    /// Unsigned.
    Below,
}

impl Selector<'_, '_> {
    pub(super) fn test(&self, cond: Cond, a: Value, b: Value) -> Test {
        let (relation, is_negated, a, b) = match cond {
            Cond::Eq | Cond::Ne if self.function.constant(a).is_some() => {
                (Relation::Equal, cond == Cond::Ne, b, a)
            }
            Cond::Eq | Cond::Ne => (Relation::Equal, cond == Cond::Ne, a, b),
            Cond::Slt | Cond::Sge => (Relation::Less, cond == Cond::Sge, a, b),
            Cond::Sgt | Cond::Sle => (Relation::Less, cond == Cond::Sle, b, a),
            Cond::Ult | Cond::Uge => (Relation::Below, cond == Cond::Uge, a, b),
            Cond::Ugt | Cond::Ule => (Relation::Below, cond == Cond::Ule, b, a),
        };
        let extension =
            if cond.is_signed() { Extension::Sign } else { self.cheapest_extension(a, b) };
        Test { relation, is_negated, a, b, extension }
    }

    /// Either extension keeps equality and the unsigned order.
    pub(super) fn cheapest_extension(&self, a: Value, b: Value) -> Extension {
        let ready = |extension| {
            usize::from(self.is_extended(a, extension))
                + usize::from(self.is_extended(b, extension))
        };
        match ready(Extension::Sign).cmp(&ready(Extension::Zero)) {
            core::cmp::Ordering::Greater => Extension::Sign,
            core::cmp::Ordering::Less => Extension::Zero,
            core::cmp::Ordering::Equal => usual_extension(self.function.ty(a)),
        }
    }

    pub(super) fn compare(&mut self, cond: Cond, a: Value, b: Value) -> ValueRegs {
        let test = self.test(cond, a, b);
        let result = match test.relation {
            Relation::Equal => {
                let difference = self.difference_of(&test);
                if test.is_negated {
                    self.rr(O::SLTU, Src::Zero, difference)
                } else {
                    self.ri(O::SLTUI, difference, 1)
                }
            }
            Relation::Less | Relation::Below => {
                let less = self.less(&test);
                if test.is_negated { self.ri(O::XORI, less, 1) } else { less }
            }
        };
        ValueRegs::new(result, Known::ZERO)
    }

    /// `test.b` as it would be in a register, if it is a constant that fits 12 signed bits, negated or not.
    fn small_constant(&self, test: &Test) -> Option<i32> {
        let signed = self.signed_constant(test.b)?;
        let extended = if test.extension == Extension::Zero {
            self.function.constant(test.b)? as i64
        } else {
            signed
        };
        (-2047..2048).contains(&extended).then_some(extended as i32)
    }

    /// A register that is zero exactly if the two sides of `test` are equal.
    fn difference_of(&mut self, test: &Test) -> Src {
        let a = self.extended(test.a, test.extension);
        match self.small_constant(test) {
            Some(constant) => self.displaced(a.low, (-constant).into()),
            None => {
                let b = self.extended(test.b, test.extension);
                self.wide_difference(a, b)
            }
        }
    }

    /// A register that is zero exactly if `a == b`.
    pub(super) fn difference(&mut self, a: Src, b: Src) -> Src {
        match (a, b) {
            (Src::Zero, only) | (only, Src::Zero) => only,
            _ => self.rr(O::XOR, a, b),
        }
    }

    /// 1 if `test.a` is less than or below `test.b`, and else 0.
    fn less(&mut self, test: &Test) -> Src {
        let (registers, immediate) =
            if test.relation == Relation::Less { (O::SLT, O::SLTI) } else { (O::SLTU, O::SLTUI) };
        let a = self.extended(test.a, test.extension);
        if let Some(constant) = self.small_constant(test) {
            return self.ri(immediate, a.low, constant);
        }
        let b = self.extended(test.b, test.extension);
        if self.function.ty(test.a).bits() > 64 {
            self.wide_less(registers, a, b)
        } else {
            self.rr(registers, a.low, b.low)
        }
    }

    /// A register that is not zero exactly if `condition` holds, and whether it tells the opposite instead.
    fn truth(&mut self, condition: Value) -> (Src, bool) {
        let Some((Op::Compare(cond), &[a, b])) = self.deferred(condition) else {
            return (self.extended(condition, Extension::Zero).low, false);
        };
        let test = self.test(cond, a, b);
        match test.relation {
            Relation::Equal => (self.difference_of(&test), !test.is_negated),
            _ => (self.less(&test), test.is_negated),
        }
    }

    fn select_float(&mut self, condition: Value, a: Value, b: Value) -> ValueRegs {
        let a = self.src(a);
        let b = self.src(b);
        if let Some((Op::FloatCompare(cond), &[x, y])) = self.deferred(condition) {
            self.float_flag(cond, x, y);
        } else {
            let condition = self.src(condition);
            self.op_without_result(O::MOVGR2CF, &[In::Flag, condition.into()]);
        }
        ValueRegs::new(self.op(O::FSEL, &[b.into(), a.into(), In::Flag]), Known::NOTHING)
    }

    pub(super) fn select(&mut self, condition: Value, a: Value, b: Value) -> ValueRegs {
        if self.function.ty(a).is_float() {
            return self.select_float(condition, a, b);
        }
        // This is how LLVM writes `condition || b`.
        if self.function.ty(a) == Type::I1 && self.function.constant(a) == Some(1) {
            let [a, b] = [condition, b].map(|value| self.extended(value, Extension::Zero).low);
            return ValueRegs::new(self.or(a, b), Known::ZERO);
        }
        let (truth, is_opposite) = self.truth(condition);
        let a = self.regs(a);
        let b = self.regs(b);
        if is_opposite { self.wide_choose(truth, b, a) } else { self.wide_choose(truth, a, b) }
    }
}
