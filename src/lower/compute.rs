//! The arithmetic inside a loop of up to 64 bits.

use super::sequence::Sequence;
use crate::atomic::{RmwOp, Width};
use crate::isa::{Feature, Fpr, Gpr, Opcode};

const ADD: [Opcode; 2] = [Opcode::ADD_W, Opcode::ADD_D];
const ADDI: [Opcode; 2] = [Opcode::ADDI_W, Opcode::ADDI_D];
const SUB: [Opcode; 2] = [Opcode::SUB_W, Opcode::SUB_D];

impl Sequence<'_> {
    /// The register that holds `op(old, value)` in its low bits: a temporary, except for `Xchg`.
    ///
    /// An operation that compares needs both inputs extended alike.
    pub(super) fn compute(&mut self, op: RmwOp, old: Gpr, value: Gpr) -> Gpr {
        if op == RmwOp::Xchg {
            return value;
        }
        let new = self.temp();
        self.asm.comment("the new value");
        match op {
            RmwOp::Max => self.choose(new, Opcode::BGE, [old, value], old, value),
            RmwOp::Min => self.choose(new, Opcode::BLT, [old, value], old, value),
            RmwOp::UMax => self.choose(new, Opcode::BGEU, [old, value], old, value),
            RmwOp::UMin => self.choose(new, Opcode::BLTU, [old, value], old, value),
            RmwOp::UIncWrap => {
                self.on_registers(ADDI, new, old, 1);
                self.choose(new, Opcode::BLTU, [old, value], new, Gpr::ZERO);
            }
            // Zero wraps to the greatest value, so one comparison covers both ways to get `value`.
            RmwOp::UDecWrap => {
                self.on_registers(ADDI, new, old, -1);
                self.choose(new, Opcode::BLTU, [new, value], new, value);
            }
            // LA32R has no `masknez`.
            RmwOp::USubCond if !self.plan.has(Feature::La64) => {
                self.on_registers(SUB, new, old, value);
                self.choose(new, Opcode::BGEU, [old, value], new, old);
            }
            // Subtracts `value`, or zero if that would borrow.
            RmwOp::USubCond => {
                self.asm.sltu(new, old, value);
                self.asm.masknez(new, value, new);
                self.on_registers(SUB, new, old, new);
            }
            RmwOp::USubSat => {
                self.on_registers(SUB, new, old, value);
                self.choose(new, Opcode::BGEU, [old, value], new, Gpr::ZERO);
            }
            RmwOp::Add => self.on_registers(ADD, new, old, value),
            RmwOp::Sub if self.plan.variant.is_reversed => self.on_registers(SUB, new, value, old),
            RmwOp::Sub => self.on_registers(SUB, new, old, value),
            RmwOp::And | RmwOp::Nand | RmwOp::Or | RmwOp::Xor => self.bitwise(op, new, old, value),
            RmwOp::FAdd
            | RmwOp::FSub
            | RmwOp::FMax
            | RmwOp::FMin
            | RmwOp::FMaximum
            | RmwOp::FMinimum => self.compute_float(op, new, old),
            RmwOp::Xchg => unreachable!("an exchange computes nothing"),
        }
        new
    }

    pub(super) fn bitwise(&mut self, op: RmwOp, new: Gpr, old: Gpr, value: Gpr) {
        match op {
            RmwOp::Or => self.asm.or(new, old, value),
            RmwOp::Xor => self.asm.xor(new, old, value),
            RmwOp::And | RmwOp::Nand => self.asm.and(new, old, value),
            _ => unreachable!("{op:?} is not bitwise"),
        }
        if op == RmwOp::Nand {
            self.asm.nor(new, new, Gpr::ZERO);
        }
    }

    /// Sets `new` to `taken` if `branch` would be taken on `[a, b]`, and else to `otherwise`.
    fn choose(&mut self, new: Gpr, branch: Opcode, [a, b]: [Gpr; 2], taken: Gpr, otherwise: Gpr) {
        let chosen = self.asm.label();
        self.copy(new, taken);
        self.asm.emit_branch(branch, &[a.into(), b.into(), 0.into()], chosen);
        self.asm.move_(new, otherwise);
        self.asm.bind(chosen);
    }

    fn compute_float(&mut self, op: RmwOp, new: Gpr, old: Gpr) {
        let float = self.regs.float_scratch;
        let FloatOpcodes { add, sub, max, min, unordered, to_float, to_bits } =
            if self.width == Width::W32 { SINGLE } else { DOUBLE };
        self.asm.emit(to_float, &[float.into(), old.into()]);
        match op {
            RmwOp::FAdd => self.float_step(add, float),
            RmwOp::FSub => self.float_step(sub, float),
            RmwOp::FMax => self.float_step(max, float),
            RmwOp::FMin => self.float_step(min, float),
            RmwOp::FMaximum => self.float_step_or_nan(max, float, unordered, add),
            RmwOp::FMinimum => self.float_step_or_nan(min, float, unordered, add),
            _ => unreachable!("{op:?} has no floating-point step"),
        }
        self.asm.emit(to_bits, &[new.into(), float.into()]);
    }

    /// Combines `float` with the operation's value.
    fn float_step(&mut self, opcode: Opcode, float: Fpr) {
        self.asm.emit(opcode, &[float.into(), float.into(), self.regs.float_value.into()]);
    }

    /// A step of `fmax` or `fmin` that yields a NaN if either input is one. Those instructions put -0
    /// below +0 as they should, but drop a quiet NaN. An addition passes it on.
    fn float_step_or_nan(&mut self, opcode: Opcode, float: Fpr, unordered: Opcode, add: Opcode) {
        let flag = self.regs.flag_scratch;
        let ordered = self.asm.label();
        let done = self.asm.label();
        self.asm.emit(unordered, &[flag.into(), float.into(), self.regs.float_value.into()]);
        self.asm.bceqz(flag, ordered);
        self.asm.comment("pass the NaN on");
        self.float_step(add, float);
        self.asm.b(done);
        self.asm.bind(ordered);
        self.float_step(opcode, float);
        self.asm.bind(done);
    }
}

/// The instructions for one floating-point format.
struct FloatOpcodes {
    add: Opcode,
    sub: Opcode,
    max: Opcode,
    min: Opcode,
    /// Sets a condition flag if either input is a NaN.
    unordered: Opcode,
    /// The move from a general register.
    to_float: Opcode,
    /// The move to a general register.
    to_bits: Opcode,
}

const SINGLE: FloatOpcodes = FloatOpcodes {
    add: Opcode::FADD_S,
    sub: Opcode::FSUB_S,
    max: Opcode::FMAX_S,
    min: Opcode::FMIN_S,
    unordered: Opcode::FCMP_CUN_S,
    to_float: Opcode::MOVGR2FR_W,
    to_bits: Opcode::MOVFR2GR_S,
};

const DOUBLE: FloatOpcodes = FloatOpcodes {
    add: Opcode::FADD_D,
    sub: Opcode::FSUB_D,
    max: Opcode::FMAX_D,
    min: Opcode::FMIN_D,
    unordered: Opcode::FCMP_CUN_D,
    to_float: Opcode::MOVGR2FR_D,
    to_bits: Opcode::MOVFR2GR_D,
};
