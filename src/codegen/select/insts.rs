//! Appends machine instructions. The tables say which operands each reads and writes.

use regalloc2::{Operand, RegClass, VReg};

use super::Selector;
use crate::codegen::mir::{Arg, InstKind};
use crate::isa::{self, Fcc, Fcsr, Gpr, Opcode};

/// A register to read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Src {
    Zero,
    Reg(VReg),
}

/// An input of an instruction.
#[derive(Clone, Copy)]
pub(super) enum In {
    Src(Src),
    Imm(i32),
    /// A register that is never allocated.
    Fixed(Gpr),
    Fcsr(Fcsr),
    /// `$fcc0`. It is never allocated, and lives only from one instruction to the next.
    Flag,
}

impl From<Src> for In {
    fn from(src: Src) -> Self {
        Self::Src(src)
    }
}

impl Selector<'_, '_> {
    pub(super) fn vreg(&mut self, class: RegClass) -> VReg {
        self.mir.vreg_count += 1;
        // A number beyond the allocator's would run into the next field. Such a function is refused.
        VReg::new(self.mir.vreg_count.min(VReg::MAX) - 1, class)
    }

    /// Makes `src` an operand of the next instruction.
    pub(super) fn read(&mut self, src: Src, operand: fn(VReg) -> Operand) -> Arg {
        match src {
            Src::Zero => Arg::Fixed(Gpr::ZERO.into()),
            Src::Reg(vreg) => self.mir.operand(operand(vreg)),
        }
    }

    /// Makes a new register an operand of the next instruction.
    pub(super) fn output(&mut self, class: RegClass, operand: fn(VReg) -> Operand) -> (Src, Arg) {
        let vreg = self.vreg(class);
        (Src::Reg(vreg), self.mir.operand(operand(vreg)))
    }

    /// Gives the next instruction registers that it may overwrite at any time.
    pub(super) fn add_scratch(&mut self, class: RegClass, count: usize) {
        for _ in 0..count {
            self.output(class, Operand::reg_temp);
        }
    }

    /// Appends an instruction whose only operand is the general register that it sets.
    pub(super) fn defining(&mut self, kind: InstKind) -> VReg {
        let vreg = self.vreg(RegClass::Int);
        self.mir.operand(Operand::reg_def(vreg));
        self.mir.push(kind);
        vreg
    }

    /// A new register for the first operand of `opcode`.
    pub(super) fn result_of(&mut self, opcode: Opcode) -> VReg {
        let is_general = opcode.fields()[0].class() == Some(isa::RegClass::Gpr);
        self.vreg(if is_general { RegClass::Int } else { RegClass::Float })
    }

    /// Appends an instruction that sets its first operand, and returns that. `inputs` are the others.
    pub(super) fn op(&mut self, opcode: Opcode, inputs: &[In]) -> Src {
        let result = self.result_of(opcode);
        let field = &opcode.fields()[0];
        debug_assert!(
            field.is_written() && !field.is_read(),
            "{opcode} does not just set its first operand"
        );
        let first = self.mir.operand(Operand::reg_def(result));
        self.append(opcode, Some(first), inputs);
        Src::Reg(result)
    }

    /// Appends an instruction that sets no allocated register. `inputs` are all of its operands.
    pub(super) fn op_without_result(&mut self, opcode: Opcode, inputs: &[In]) {
        self.append(opcode, None, inputs);
    }

    fn append(&mut self, opcode: Opcode, first: Option<Arg>, inputs: &[In]) {
        let mut args = [first.unwrap_or(Arg::Absent), Arg::Absent, Arg::Absent, Arg::Absent];
        for (arg, &input) in args[first.is_some().into()..].iter_mut().zip(inputs) {
            *arg = match input {
                In::Src(src) => self.read(src, Operand::reg_use),
                In::Imm(value) => Arg::Imm(value),
                In::Fixed(register) => Arg::Fixed(register.into()),
                In::Fcsr(register) => Arg::Fixed(register.into()),
                In::Flag => Arg::Fixed(Fcc::FCC0.into()),
            };
        }
        self.mir.push(InstKind::Op(opcode, args));
    }

    /// Appends an instruction that changes its first operand, which starts as `first`, and returns that.
    pub(super) fn op_in_place(&mut self, opcode: Opcode, first: Src, inputs: &[In]) -> Src {
        let first = self.allocatable(first);
        let result = self.result_of(opcode);
        self.mir.operand(Operand::reg_use(first));
        let tied = self.mir.operand(Operand::reg_reuse_def(result, 0));
        self.append(opcode, Some(tied), inputs);
        Src::Reg(result)
    }

    /// `a`, with bits `msb` down to `lsb` cleared.
    pub(super) fn cleared(&mut self, a: Src, msb: u32, lsb: u32) -> Src {
        let inputs = [Src::Zero.into(), In::Imm(msb as i32), In::Imm(lsb as i32)];
        self.op_in_place(Opcode::BSTRINS_D, a, &inputs)
    }

    pub(super) fn unary(&mut self, opcode: Opcode, a: Src) -> Src {
        self.op(opcode, &[a.into()])
    }

    /// An instruction on two registers.
    pub(super) fn rr(&mut self, opcode: Opcode, a: Src, b: Src) -> Src {
        self.op(opcode, &[a.into(), b.into()])
    }

    /// An instruction on a register and an immediate.
    pub(super) fn ri(&mut self, opcode: Opcode, a: Src, imm: i32) -> Src {
        self.op(opcode, &[a.into(), In::Imm(imm)])
    }

    /// Bits `msb` down to `lsb` of `a`, zero-extended.
    pub(super) fn pick(&mut self, a: Src, msb: u32, lsb: u32) -> Src {
        self.op(Opcode::BSTRPICK_D, &[a.into(), In::Imm(msb as i32), In::Imm(lsb as i32)])
    }

    /// `a + offset`.
    pub(super) fn displaced(&mut self, a: Src, offset: i64) -> Src {
        match offset {
            0 => a,
            -2048..2048 => self.ri(Opcode::ADDI_D, a, offset as i32),
            _ => {
                let offset = self.constant(offset);
                self.rr(Opcode::ADD_D, a, offset)
            }
        }
    }

    /// A shift by an immediate, unless it would change nothing.
    pub(super) fn shifted(&mut self, opcode: Opcode, a: Src, amount: i32) -> Src {
        if amount == 0 || a == Src::Zero { a } else { self.ri(opcode, a, amount) }
    }

    /// `a | b`.
    pub(super) fn or(&mut self, a: Src, b: Src) -> Src {
        match (a, b) {
            (Src::Zero, only) | (only, Src::Zero) => only,
            _ => self.rr(Opcode::OR, a, b),
        }
    }

    /// `if condition != 0 { a } else { b }`.
    pub(super) fn choose(&mut self, condition: Src, a: Src, b: Src) -> Src {
        let a = if a == Src::Zero { a } else { self.rr(Opcode::MASKEQZ, a, condition) };
        let b = if b == Src::Zero { b } else { self.rr(Opcode::MASKNEZ, b, condition) };
        self.or(a, b)
    }
}
