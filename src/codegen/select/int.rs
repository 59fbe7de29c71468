//! Arithmetic on up to 64 bits.

use super::Selector;
use super::value::{Held, Known};
use crate::atomic::Extension;
use crate::ir::{BinOp, Value};
use crate::isa::Opcode as O;

impl Selector<'_, '_> {
    pub(super) fn binary(&mut self, op: BinOp, a: Value, b: Value) -> Held {
        let commutes = matches!(op, BinOp::Add | BinOp::Mul | BinOp::And | BinOp::Or | BinOp::Xor);
        let (a, b) = if commutes && self.function.constant(a).is_some() { (b, a) } else { (a, b) };
        let unsigned = self.function.constant(b).map(|bits| bits as u64);
        let log2 = unsigned.filter(|number| number.is_power_of_two()).map(u64::trailing_zeros);
        match (op, self.signed_constant(b), log2) {
            (BinOp::Add, Some(n @ -2048..=2047), _) => {
                self.with_immediate([O::ADDI_W, O::ADDI_D], a, n as i32)
            }
            (BinOp::Sub, Some(n @ -2047..=2048), _) => {
                self.with_immediate([O::ADDI_W, O::ADDI_D], a, -n as i32)
            }
            (BinOp::Mul, _, Some(log2)) => self.shift_by_constant(BinOp::Shl, a, log2),
            (BinOp::UDiv, _, Some(log2)) => self.shift_by_constant(BinOp::LShr, a, log2),
            (BinOp::URem, _, Some(log2 @ 1..)) => self.low_bits(a, log2),
            (BinOp::Shl | BinOp::LShr | BinOp::AShr, Some(_), _) => self.shift_by_constant(
                op,
                a,
                (unsigned.unwrap_or(0) % u64::from(self.function.ty(a).bits())) as u32,
            ),
            (BinOp::Add, ..) => self.on_low_bits([O::ADD_W, O::ADD_D], a, b),
            (BinOp::Sub, ..) => self.on_low_bits([O::SUB_W, O::SUB_D], a, b),
            (BinOp::Mul, ..) => self.on_low_bits([O::MUL_W, O::MUL_D], a, b),
            (BinOp::Shl | BinOp::LShr | BinOp::AShr, ..) => self.shift(op, a, b),
            (BinOp::UDiv | BinOp::SDiv | BinOp::URem | BinOp::SRem, ..) => self.divide(op, a, b),
            (BinOp::And | BinOp::Or | BinOp::Xor, ..) => self.logic(op, a, b, unsigned),
        }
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
    fn on_low_bits(&mut self, opcodes: [O; 2], a: Value, b: Value) -> Held {
        let ((opcode, known), a, b) = (self.by_width(opcodes, a), self.src(a), self.src(b));
        Held::new(self.rr(opcode, a, b), known)
    }

    fn with_immediate(&mut self, opcodes: [O; 2], a: Value, immediate: i32) -> Held {
        let ((opcode, known), a) = (self.by_width(opcodes, a), self.src(a));
        Held::new(self.ri(opcode, a, immediate), known)
    }

    /// The low `count` bits of `a`, which are fewer than all.
    fn low_bits(&mut self, a: Value, count: u32) -> Held {
        let a = self.src(a);
        Held::new(self.pick(a, count - 1, 0), Known::BOTH)
    }

    fn logic(&mut self, op: BinOp, a: Value, b: Value, constant: Option<u64>) -> Held {
        let bits = self.function.ty(a).bits();
        let (registers, immediate) = match op {
            BinOp::And => (O::AND, O::ANDI),
            BinOp::Or => (O::OR, O::ORI),
            _ => (O::XOR, O::XORI),
        };
        if let Some(mask @ 0x1000..) = constant.filter(|mask| {
            op == BinOp::And && mask & mask.wrapping_add(1) == 0 && mask.count_ones() < bits
        }) {
            return self.low_bits(a, mask.count_ones());
        }
        let a = self.held(a);
        let (result, b) = match constant {
            Some(small @ ..0x1000) => (
                self.ri(immediate, a.low, small as i32),
                Known { sign: small >> (bits - 1) == 0, zero: true },
            ),
            _ if op == BinOp::Xor && self.signed_constant(b) == Some(-1) => {
                (self.rr(O::NOR, a.low, super::insts::Src::Zero), Known::SIGN)
            }
            _ => {
                let b = self.held(b);
                (self.rr(registers, a.low, b.low), b.known)
            }
        };
        let known = match op {
            // Bits that are clear in either operand, the sign bit included, are clear in the result.
            BinOp::And if a.known == Known::BOTH || b == Known::BOTH => Known::BOTH,
            BinOp::And => Known { zero: a.known.zero || b.zero, ..a.known.common(b) },
            _ => a.known.common(b),
        };
        Held::new(result, known)
    }

    fn shift_by_constant(&mut self, op: BinOp, a: Value, amount: u32) -> Held {
        let bits = self.function.ty(a).bits();
        match op {
            _ if amount == 0 => self.held(a),
            BinOp::Shl => self.with_immediate([O::SLLI_W, O::SLLI_D], a, amount as i32),
            BinOp::LShr => {
                let a = self.src(a);
                Held::new(
                    if bits == 64 {
                        self.ri(O::SRLI_D, a, amount as i32)
                    } else {
                        self.pick(a, bits - 1, amount)
                    },
                    Known::BOTH,
                )
            }
            _ if bits == 32 => self.with_immediate([O::SRAI_W, O::SRAI_D], a, amount as i32),
            _ => {
                let a = self.extended(a, Extension::Sign).low;
                Held::new(self.ri(O::SRAI_D, a, amount as i32), Known::SIGN)
            }
        }
    }

    fn shift(&mut self, op: BinOp, a: Value, amount: Value) -> Held {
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
        Held::new(self.rr(opcodes[1], a, amount), shifted_in.into())
    }

    fn divide(&mut self, op: BinOp, a: Value, b: Value) -> Held {
        let (opcodes, extension) = match op {
            BinOp::UDiv => ([O::DIV_WU, O::DIV_DU], Extension::Zero),
            BinOp::URem => ([O::MOD_WU, O::MOD_DU], Extension::Zero),
            BinOp::SDiv => ([O::DIV_W, O::DIV_D], Extension::Sign),
            _ => ([O::MOD_W, O::MOD_D], Extension::Sign),
        };
        // Before the LA664, a word's division is unpredictable unless both inputs are sign-extended.
        let is_word = self.function.ty(a).bits() == 32;
        let (opcode, extension) =
            if is_word { (opcodes[0], Extension::Sign) } else { (opcodes[1], extension) };
        let (a, b) = (self.extended(a, extension).low, self.extended(b, extension).low);
        Held::new(self.rr(opcode, a, b), extension.into())
    }
}
