//! Turns allocated machine IR into calls on the assembler.

use alloc::vec::Vec;

use regalloc2::{Allocation, Block, Edit, Function as _, Inst, InstOrEdit, Output};
use smallvec::SmallVec;

use super::frame::{self, Frame};
use super::mir::{Arg, AtomicInst, Callee, Kind, Mir};
use crate::emit::branch::opposite;
use crate::emit::{Assembler, Label};
use crate::error::{Result, error};
use crate::isa::{Fcc, Fpr, Gpr, Opcode, Operand, Reg};
use crate::lower::{Location, Regs};

#[derive(Default)]
pub(super) struct Buffers {
    /// By block. An edge block that needs no moves is left out, and has its target's label.
    labels: Vec<Label>,
    emitted: Vec<Block>,
}

struct Encoder<'a> {
    mir: &'a Mir,
    frame: &'a Frame,
    asm: &'a mut Assembler,
    labels: &'a [Label],
    /// The label of the block that follows the current one.
    next: Option<Label>,
    /// Those of the current instruction.
    allocations: &'a [Allocation],
}

pub(super) fn encode(
    mir: &Mir,
    output: &Output,
    frame: &Frame,
    asm: &mut Assembler,
    buffers: &mut Buffers,
) -> Result<()> {
    let Buffers { labels, emitted } = buffers;
    labels.clear();
    labels.extend(mir.blocks.iter().map(|_| asm.label()));
    emitted.clear();
    for block in (0..mir.blocks.len()).map(Block::new) {
        if mir.blocks[block.index()].is_edge
            && output.block_insts_and_edits(mir, block).count() == 1
        {
            labels[block.index()] = labels[mir.block_succs(block)[0].index()];
        } else {
            emitted.push(block);
        }
    }

    frame.prologue(asm);
    let mut encoder = Encoder { mir, frame, asm, labels, next: None, allocations: &[] };
    for (position, &block) in emitted.iter().enumerate() {
        encoder.asm.bind(labels[block.index()]);
        encoder.next = emitted.get(position + 1).map(|next| labels[next.index()]);
        for step in output.block_insts_and_edits(mir, block) {
            match step {
                InstOrEdit::Edit(&Edit::Move { from, to }) => encoder.copy(from, to)?,
                InstOrEdit::Inst(inst) => {
                    encoder.allocations = output.inst_allocs(inst);
                    encoder.inst(inst, block)?;
                }
            }
        }
    }
    Ok(())
}

impl Encoder<'_> {
    fn inst(&mut self, inst: Inst, block: Block) -> Result<()> {
        let successor = |index: usize| self.labels[self.mir.block_succs(block)[index].index()];
        match self.mir.insts[inst.index()].kind {
            Kind::Enter => {}
            Kind::Op(opcode, args) => {
                self.asm.emit(opcode, &args.map(|arg| self.operand(arg))[..opcode.fields().len()])
            }
            Kind::Constant(value) => self.asm.li(self.first(), value),
            Kind::Near(symbol, addend) => self.asm.la_local(self.first(), symbol, addend.into()),
            Kind::Far(symbol) => self.asm.la_global(self.first(), symbol),
            Kind::Frame(opcode, register, area, offset) => {
                let register = self.register(register).unwrap_or(Gpr::ZERO.into());
                frame::access(
                    self.asm,
                    opcode,
                    register,
                    self.frame.start_of(area) + i64::from(offset),
                );
            }
            Kind::Atomic(index) => self.atomic(&self.mir.atomics[index as usize])?,
            Kind::Call(Callee::Neighbour(symbol)) => self.asm.call_near(symbol),
            Kind::Call(Callee::Symbol(symbol)) => self.asm.call(symbol),
            Kind::Call(Callee::Indirect) => self.asm.jirl(Gpr::RA, self.first(), 0),
            Kind::Trap | Kind::Unreachable => self.asm.ud(0),
            Kind::Jump => self.jump(successor(0)),
            Kind::Branch(opcode, args) => self.branch(opcode, args, successor(0), successor(1)),
            Kind::Return => {
                self.frame.epilogue(self.asm);
                self.asm.ret();
            }
        }
        Ok(())
    }

    fn register(&self, arg: Arg) -> Option<Reg> {
        match arg {
            Arg::Allocated(index) => {
                self.allocations[usize::from(index)].as_reg().map(frame::register)
            }
            Arg::Fixed(register) => Some(register),
            Arg::Imm(_) | Arg::Absent => None,
        }
    }

    fn operand(&self, arg: Arg) -> Operand {
        match arg {
            Arg::Imm(value) => Operand::Imm(value.into()),
            _ => self.register(arg).map_or(Operand::Imm(0), Operand::Reg),
        }
    }

    /// The general register of the instruction's first operand.
    fn first(&self) -> Gpr {
        Gpr(self.register(Arg::Allocated(0)).map_or(0, Reg::number))
    }

    fn copy(&mut self, from: Allocation, to: Allocation) -> Result<()> {
        let register = |allocation: Allocation| allocation.as_reg().map(frame::register);
        match (register(from), register(to), from.as_stack().or(to.as_stack())) {
            (Some(from), Some(to), _) if frame::is_float(to) => {
                self.asm.fmov_d(Fpr(to.number()), Fpr(from.number()))
            }
            (Some(from), Some(to), _) => self.asm.move_(Gpr(to.number()), Gpr(from.number())),
            (Some(from), None, Some(slot)) => frame::store(self.asm, from, self.frame.spill(slot)),
            (None, Some(to), Some(slot)) => frame::load(self.asm, to, self.frame.spill(slot)),
            _ => {
                return Err(error!(
                    Internal,
                    "the register allocator asks for a move from {from} to {to}"
                ));
            }
        }
        Ok(())
    }

    fn jump(&mut self, target: Label) {
        if self.next != Some(target) {
            self.asm.b(target);
        }
    }

    fn branch(&mut self, opcode: Opcode, args: [Arg; 2], taken: Label, otherwise: Label) {
        let (opcode, taken, otherwise) = match opposite(opcode) {
            Some(opposite) if self.next == Some(taken) => (opposite, otherwise, taken),
            _ => (opcode, taken, otherwise),
        };
        let operands = [self.operand(args[0]), self.operand(args[1]), Operand::Imm(0)];
        self.asm.emit_branch(opcode, &operands[..opcode.fields().len()], taken);
        self.jump(otherwise);
    }

    fn atomic(&mut self, inst: &AtomicInst) -> Result<()> {
        let (mut regs, mut scratch) =
            (Regs::new().flag_scratch(Fcc::FCC0), SmallVec::<[Gpr; 8]>::new());
        for register in (inst.first_scratch..self.allocations.len() as u8)
            .filter_map(|index| self.register(Arg::Allocated(index)))
        {
            match frame::is_float(register) {
                true => regs = regs.float_scratch(Fpr(register.number())),
                false => scratch.push(Gpr(register.number())),
            }
        }
        regs =
            self.register(inst.address).map_or(regs, |address| regs.address(Gpr(address.number())));
        regs = self.location(inst.value).map_or(regs, |value| regs.value(value));
        regs = self.location(inst.expected).map_or(regs, |expected| regs.expected(expected));
        regs = self.location(inst.result).map_or(regs, |result| regs.result(result));
        inst.lowering.emit(self.asm, &regs.scratch(&scratch))
    }

    fn location(&self, halves: [Arg; 2]) -> Option<Location> {
        let low = self.register(halves[0])?;
        Some(match self.register(halves[1]) {
            Some(high) => [Gpr(low.number()), Gpr(high.number())].into(),
            None if frame::is_float(low) => Fpr(low.number()).into(),
            None => Gpr(low.number()).into(),
        })
    }
}
