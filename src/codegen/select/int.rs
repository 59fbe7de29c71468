//! Arithmetic on up to 64 bits.

use super::Selector;
use super::insts::{In, Src};
use super::value::{Known, ValueRegs};
use crate::atomic::Extension;
use crate::ir::{BinOp, Flag, Op, Promises, Value};
use crate::isa::Opcode as O;

impl Selector<'_, '_> {
    pub(super) fn binary(
        &mut self,
        op: BinOp,
        promises: Promises,
        a: Value,
        b: Value,
    ) -> ValueRegs {
        let (a, b) =
            if commutes(op) && self.function.constant(a).is_some() { (b, a) } else { (a, b) };
        if let Some(result) = self.with_constant(op, promises, a, b) {
            return result;
        }
        match op {
            BinOp::Add => self.add(a, b),
            BinOp::Sub => self.on_low_bits([O::SUB_W, O::SUB_D], a, b),
            BinOp::Mul => self.on_low_bits([O::MUL_W, O::MUL_D], a, b),
            BinOp::Shl | BinOp::LShr | BinOp::AShr => self.shift(op, a, b),
            BinOp::UDiv | BinOp::SDiv | BinOp::URem | BinOp::SRem => self.divide(op, a, b),
            BinOp::And | BinOp::Or | BinOp::Xor => self
                .fused_logic(op, a, b)
                .or_else(|| self.fused_logic(op, b, a))
                .unwrap_or_else(|| self.logic(op, a, b)),
        }
    }

    /// Arithmetic or a shift that is shorter since `b` is a constant. It is `None` for any other.
    fn with_constant(
        &mut self,
        op: BinOp,
        promises: Promises,
        a: Value,
        b: Value,
    ) -> Option<ValueRegs> {
        let unsigned = self.function.constant(b)? as u64;
        let signed = self.signed_constant(b)?;
        let bits = self.function.ty(a).bits();
        let log2 = unsigned.is_power_of_two().then_some(unsigned.trailing_zeros());
        Some(match (op, signed, log2) {
            (BinOp::Add, -2048..=2047, _) => {
                self.with_immediate([O::ADDI_W, O::ADDI_D], a, signed as i32)
            }
            (BinOp::Sub, -2047..=2048, _) => {
                self.with_immediate([O::ADDI_W, O::ADDI_D], a, -signed as i32)
            }
            (BinOp::Mul, _, Some(log2)) => self.shift_by_constant(BinOp::Shl, a, log2),
            // A word's product is left to `mul.w`, which also sign-extends it.
            (BinOp::Mul, ..) if bits != 32 => {
                let a = self.src(a);
                ValueRegs::new(self.multiplied(a, signed), Known::NOTHING)
            }
            (BinOp::SDiv, 1.., Some(log2)) if promises.has(Flag::Exact) => {
                self.shift_by_constant(BinOp::AShr, a, log2)
            }
            (BinOp::UDiv, _, Some(log2)) => self.shift_by_constant(BinOp::LShr, a, log2),
            (BinOp::URem, _, Some(log2 @ 1..)) => self.low_bits(a, log2),
            // A shift by the width or more may give any value.
            (BinOp::Shl | BinOp::LShr | BinOp::AShr, ..) => {
                self.shift_by_constant(op, a, (unsigned % u64::from(bits)) as u32)
            }
            _ => return None,
        })
    }

    /// The first of two opcodes for a word, whose result is sign-extended, or else the second.
    fn by_width(&self, [word, double]: [O; 2], value: Value) -> (O, Known) {
        if self.function.ty(value).bits() == 32 {
            (word, Known::SIGN)
        } else {
            (double, Known::NOTHING)
        }
    }

    /// An operation whose low bits depend only on the low bits of its operands.
    fn on_low_bits(&mut self, opcodes: [O; 2], a: Value, b: Value) -> ValueRegs {
        let (opcode, known) = self.by_width(opcodes, a);
        let a = self.src(a);
        let b = self.src(b);
        ValueRegs::new(self.rr(opcode, a, b), known)
    }

    fn with_immediate(&mut self, opcodes: [O; 2], a: Value, immediate: i32) -> ValueRegs {
        let (opcode, known) = self.by_width(opcodes, a);
        let a = self.src(a);
        ValueRegs::new(self.ri(opcode, a, immediate), known)
    }

    /// The low `count` bits of `a`, which are fewer than all.
    fn low_bits(&mut self, a: Value, count: u32) -> ValueRegs {
        let a = self.src(a);
        ValueRegs::new(self.pick(a, count - 1, 0), Known::BOTH)
    }

    /// `and`, `or` or `xor`.
    fn logic(&mut self, op: BinOp, a: Value, b: Value) -> ValueRegs {
        let bits = self.function.ty(a).bits();
        let constant = self.function.constant(b).map(|bits| bits as u64);
        let (on_registers, on_immediate) = match op {
            BinOp::And => (O::AND, O::ANDI),
            BinOp::Or => (O::OR, O::ORI),
            _ => (O::XOR, O::XORI),
        };
        // A mask of the low bits that is too long for `andi` is one `bstrpick`.
        if op == BinOp::And
            && let Some(mask @ 0x1000..) = constant
            && mask.trailing_ones() == mask.count_ones()
            && mask.count_ones() < bits
        {
            return self.low_bits(a, mask.count_ones());
        }
        let a = self.regs(a);
        // The zeros of `b`, if it is a constant, sign-extended to 64 bits.
        let zeros = self.signed_constant(b).map(|mask| !mask as u64);
        let (result, known_of_b) = match (op, constant, zeros) {
            (_, Some(small @ ..0x1000), _) => {
                let is_top_bit_clear = small >> (bits - 1) == 0;
                (
                    self.ri(on_immediate, a.low, small as i32),
                    Known { sign: is_top_bit_clear, zero: true },
                )
            }
            (BinOp::And, _, Some(zeros)) if is_run(zeros) => {
                (self.cleared(a.low, zeros.ilog2(), zeros.trailing_zeros()), Known::SIGN)
            }
            (BinOp::Xor, _, Some(0)) => (self.rr(O::NOR, a.low, Src::Zero), Known::SIGN),
            _ => {
                let b = self.regs(b);
                (self.rr(on_registers, a.low, b.low), b.known)
            }
        };
        let common = a.known.common(known_of_b);
        let known = match op {
            // Bits that are clear in either operand, the sign bit included, are clear in the result.
            BinOp::And if a.known == Known::BOTH || known_of_b == Known::BOTH => Known::BOTH,
            BinOp::And => Known { zero: a.known.zero || known_of_b.zero, ..common },
            _ => common,
        };
        ValueRegs::new(result, known)
    }

    fn shift_by_constant(&mut self, op: BinOp, a: Value, amount: u32) -> ValueRegs {
        let bits = self.function.ty(a).bits();
        match op {
            _ if amount == 0 => self.regs(a),
            BinOp::Shl => self.with_immediate([O::SLLI_W, O::SLLI_D], a, amount as i32),
            BinOp::LShr => {
                let a = self.src(a);
                // `bstrpick` ignores what lies above a narrow value. The top bit of the result is clear.
                let shifted = if bits == 64 {
                    self.ri(O::SRLI_D, a, amount as i32)
                } else {
                    self.pick(a, bits - 1, amount)
                };
                ValueRegs::new(shifted, Known::BOTH)
            }
            _ if bits == 32 => self.with_immediate([O::SRAI_W, O::SRAI_D], a, amount as i32),
            _ => {
                let a = self.extended(a, Extension::Sign).low;
                ValueRegs::new(self.ri(O::SRAI_D, a, amount as i32), Known::SIGN)
            }
        }
    }

    fn shift(&mut self, op: BinOp, a: Value, amount: Value) -> ValueRegs {
        let bits = self.function.ty(a).bits();
        let (opcodes, shifted_in) = match op {
            BinOp::Shl => ([O::SLL_W, O::SLL_D], Extension::Any),
            BinOp::LShr => ([O::SRL_W, O::SRL_D], Extension::Zero),
            _ => ([O::SRA_W, O::SRA_D], Extension::Sign),
        };
        if bits == 32 {
            return self.on_low_bits(opcodes, a, amount);
        }
        // The instruction reads six bits of the amount.
        let amount =
            self.extended(amount, if bits < 6 { Extension::Zero } else { Extension::Any }).low;
        let a = self.extended(a, shifted_in).low;
        ValueRegs::new(self.rr(opcodes[1], a, amount), shifted_in.into())
    }

    /// `a * factor`, in all 64 bits. `alsl` multiplies by 3, 5, 9 or 17, as `(a << n) + a`.
    pub(super) fn multiplied(&mut self, a: Src, factor: i64) -> Src {
        let zeros = factor.trailing_zeros() as i32;
        let odd = factor.unbounded_shr(factor.trailing_zeros());
        let product = match odd {
            1 => a,
            3 | 5 | 9 | 17 => {
                self.op(O::ALSL_D, &[a.into(), a.into(), In::Imm(odd.ilog2() as i32)])
            }
            _ => {
                let factor = self.constant(factor);
                return self.rr(O::MUL_D, a, factor);
            }
        };
        self.shifted(O::SLLI_D, product, zeros)
    }

    /// If `value` is deferred and is another times 2, 4, 8 or 16: that one, and the shift.
    pub(super) fn scaled(&self, value: Value) -> Option<(Value, i32)> {
        let (op, &[a, b]) = self.deferred(value)? else { return None };
        match (op, self.function.constant(b)?) {
            (Op::Binary(BinOp::Shl), shift @ 1..=4) => Some((a, shift as i32)),
            (Op::Binary(BinOp::Mul), factor @ (2 | 4 | 8 | 16)) => Some((a, factor.ilog2() as i32)),
            _ => None,
        }
    }

    fn add(&mut self, a: Value, b: Value) -> ValueRegs {
        let (scaled, shift, base) = match (self.scaled(a), self.scaled(b)) {
            (_, Some((scaled, shift))) => (scaled, shift, a),
            (Some((scaled, shift)), None) => (scaled, shift, b),
            (None, None) => return self.on_low_bits([O::ADD_W, O::ADD_D], a, b),
        };
        let (opcode, known) = self.by_width([O::ALSL_W, O::ALSL_D], a);
        let scaled = self.src(scaled);
        let base = self.src(base);
        ValueRegs::new(self.op(opcode, &[scaled.into(), base.into(), In::Imm(shift)]), known)
    }

    /// `x >> n & mask`, `a & !x` and `a | !x` are one instruction each.
    fn fused_logic(&mut self, op: BinOp, a: Value, b: Value) -> Option<ValueRegs> {
        let (Op::Binary(inner), &[x, by]) = self.deferred(a)? else { return None };
        let bits = self.function.ty(a).bits();
        let by = self.signed_constant(by)?;
        match (op, inner, self.function.constant(b)) {
            (BinOp::And, BinOp::LShr, Some(mask @ 1..))
                if (mask + 1).is_power_of_two() && (0..bits.into()).contains(&by) =>
            {
                let x = self.src(x);
                let msb = (by as u32 + mask.count_ones()).min(bits) - 1;
                Some(ValueRegs::new(
                    self.pick(x, msb, by as u32),
                    Known { sign: by > 0, zero: true },
                ))
            }
            (BinOp::And | BinOp::Or, BinOp::Xor, None) if by == -1 => {
                let kept = self.regs(b);
                let x = self.regs(x);
                let known = Known {
                    sign: kept.known.sign && x.known.sign,
                    zero: kept.known.zero && op == BinOp::And,
                };
                let opcode = if op == BinOp::And { O::ANDN } else { O::ORN };
                Some(ValueRegs::new(self.rr(opcode, kept.low, x.low), known))
            }
            _ => None,
        }
    }
}

pub(super) fn commutes(op: BinOp) -> bool {
    matches!(op, BinOp::Add | BinOp::Mul | BinOp::And | BinOp::Or | BinOp::Xor)
}

/// Whether some bits are set, and they are adjacent.
fn is_run(bits: u64) -> bool {
    bits != 0 && bits.leading_zeros() + bits.count_ones() + bits.trailing_zeros() == 64
}
