//! One instruction of eBPF (RFC 9669) as LoongArch code. It has the common ones, and panics on any other.

use loongasm::Error;
use loongasm::atomic::{Atomic, Extension, Ordering, RmwOp, Width};
use loongasm::emit::{Assembler, Label};
use loongasm::isa::{Gpr, RegClass};
use loongasm::lower::{Lowering, Options, Regs};

/// r0 to r9, all in registers that a call keeps. There is no stack, and so no r10.
pub const REGISTERS: [Gpr; 10] =
    [Gpr::S0, Gpr::S1, Gpr::S2, Gpr::S3, Gpr::S4, Gpr::S5, Gpr::S6, Gpr::S7, Gpr::S8, Gpr::FP];

// The classes, in the low three bits of an opcode.
const LDX: u8 = 1;
const STX: u8 = 3;
const ALU: u8 = 4;
const JMP: u8 = 5;
const JMP32: u8 = 6;
const ALU64: u8 = 7;

// The modes of an access, in the high three.
const MEM: u8 = 3;
const ATOMIC: u8 = 6;

#[derive(Clone, Copy, Debug)]
pub struct Insn {
    pub opcode: u8,
    pub dst: Gpr,
    pub src: Gpr,
    pub offset: i16,
    pub imm: i32,
}

/// Where control goes after an instruction.
pub enum Flow {
    Next,
    Jump,
    /// To the next instruction, or else to the label, which stands for the jump's target.
    Branch(Label),
    Return,
}

impl Insn {
    pub fn decode([opcode, registers, offset0, offset1, imm @ ..]: [u8; 8]) -> Self {
        Self {
            opcode,
            dst: REGISTERS[usize::from(registers & 15)],
            src: REGISTERS[usize::from(registers >> 4)],
            offset: i16::from_le_bytes([offset0, offset1]),
            imm: i32::from_le_bytes(imm),
        }
    }

    /// The second operand of arithmetic or of a comparison.
    fn operand(self, asm: &mut Assembler) -> Gpr {
        if self.opcode & 8 != 0 {
            return self.src;
        }
        asm.li(Gpr::T1, self.imm.into());
        Gpr::T1
    }

    fn address(self, asm: &mut Assembler, base: Gpr) -> Gpr {
        asm.li(Gpr::T0, self.offset.into());
        asm.add_d(Gpr::T0, Gpr::T0, base);
        Gpr::T0
    }

    fn width(self) -> Width {
        [Width::W32, Width::W16, Width::W8, Width::W64][usize::from(self.opcode >> 3 & 3)]
    }
}

pub fn instruction(asm: &mut Assembler, insn: Insn, helpers: &[u64]) -> Result<Flow, Error> {
    match (insn.opcode & 7, insn.opcode >> 5) {
        (ALU | ALU64, _) if insn.offset == 0 => arithmetic(asm, insn),
        (JMP | JMP32, _) => return Ok(jump(asm, insn, helpers)),
        (LDX, MEM) => {
            let address = insn.address(asm, insn.src);
            match insn.width() {
                Width::W8 => asm.ld_bu(insn.dst, address, 0),
                Width::W16 => asm.ld_hu(insn.dst, address, 0),
                Width::W32 => asm.ld_wu(insn.dst, address, 0),
                _ => asm.ld_d(insn.dst, address, 0),
            }
        }
        (STX, MEM) => {
            let address = insn.address(asm, insn.dst);
            match insn.width() {
                Width::W8 => asm.st_b(insn.src, address, 0),
                Width::W16 => asm.st_h(insn.src, address, 0),
                Width::W32 => asm.st_w(insn.src, address, 0),
                _ => asm.st_d(insn.src, address, 0),
            }
        }
        (STX, ATOMIC) => atomic(asm, insn)?,
        _ => unsupported(insn),
    }
    Ok(Flow::Next)
}

fn arithmetic(asm: &mut Assembler, insn: Insn) {
    let dst = insn.dst;
    let operand = insn.operand(asm);
    match insn.opcode >> 4 {
        0x0 => asm.add_d(dst, dst, operand),
        0x1 => asm.sub_d(dst, dst, operand),
        0x2 => asm.mul_d(dst, dst, operand),
        0x4 => asm.or(dst, dst, operand),
        0x5 => asm.and(dst, dst, operand),
        0xa => asm.xor(dst, dst, operand),
        0xb => asm.move_(dst, operand),
        _ => unsupported(insn),
    }
    if insn.opcode & 7 == ALU {
        asm.bstrpick_d(dst, dst, 31, 0);
    }
}

fn jump(asm: &mut Assembler, insn: Insn, helpers: &[u64]) -> Flow {
    match insn.opcode {
        0x05 => return Flow::Jump,
        0x95 => return Flow::Return,
        0x85 => {
            asm.move_(Gpr::A0, REGISTERS[1]);
            asm.move_(Gpr::A1, REGISTERS[2]);
            asm.call_address(helpers[insn.imm as usize - 1]);
            asm.move_(REGISTERS[0], Gpr::A0);
            return Flow::Next;
        }
        _ => {}
    }
    let mut left = insn.dst;
    let mut right = insn.operand(asm);
    if insn.opcode & 7 == JMP32 {
        // Sign extension keeps the unsigned order too.
        asm.addi_w(Gpr::T0, left, 0);
        asm.addi_w(Gpr::T1, right, 0);
        [left, right] = [Gpr::T0, Gpr::T1];
    }
    let taken = asm.label();
    match insn.opcode >> 4 {
        0x1 => asm.beq(left, right, taken),
        0x2 => asm.bltu(right, left, taken),
        0x3 => asm.bgeu(left, right, taken),
        0x5 => asm.bne(left, right, taken),
        0x6 => asm.blt(right, left, taken),
        0x7 => asm.bge(left, right, taken),
        _ => unsupported(insn),
    }
    Flow::Branch(taken)
}

fn atomic(asm: &mut Assembler, insn: Insn) -> Result<(), Error> {
    let fetches = insn.imm & 1 != 0;
    let rmw = |op| Atomic::rmw(op, insn.width(), Ordering::SeqCst);
    let atomic = match insn.imm & !1 {
        0x00 => rmw(RmwOp::Add),
        0x40 => rmw(RmwOp::Or),
        0x50 => rmw(RmwOp::And),
        0xa0 => rmw(RmwOp::Xor),
        0xe0 => rmw(RmwOp::Xchg),
        0xf0 => Atomic::cmpxchg(insn.width(), Ordering::SeqCst, Ordering::SeqCst),
        _ => unsupported(insn),
    }?;
    let lowering =
        Lowering::new(atomic, Options::new(asm.cpu()))?.result_extension(Extension::Zero);
    let scratch = &[Gpr::T1, Gpr::T2, Gpr::T3, Gpr::T4][..lowering.scratch_count(RegClass::Gpr)];
    let mut regs =
        Regs::new().address(insn.address(asm, insn.dst)).value(insn.src).scratch(scratch);
    if atomic.is_cmpxchg() {
        regs = regs.expected(REGISTERS[0]).result(REGISTERS[0]);
    } else if fetches {
        regs = regs.result(insn.src);
    }
    lowering.emit(asm, &regs)
}

fn unsupported(insn: Insn) -> ! {
    panic!("this example does not translate {insn:x?}")
}
