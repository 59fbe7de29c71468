//! Turns allocated machine IR into calls on the assembler.

use alloc::vec::Vec;

use regalloc2::{Allocation, Block, Edit, Function as _, Inst, InstOrEdit, Output};
use smallvec::SmallVec;

use super::frame::{self, Frame};
use super::mir::{Area, Arg, AtomicInst, CALL_TARGET, Callee, InstKind, Mir, Remat};
use super::unwind::Unwind;
use crate::emit::branch::opposite;
use crate::emit::{Assembler, Label};
use crate::error::{Result, error};
use crate::ir::Span;
use crate::isa::{Fcc, Fpr, Gpr, Opcode, Operand, Reg};
use crate::lower::{Location, Regs};
use crate::module::address;

/// Copies spills around a call that returns twice. It is free on both sides of any call.
const SNAPSHOT_SCRATCH: Gpr = Gpr::T7;

#[derive(Default)]
pub(super) struct Buffers {
    /// The label of each block. A block that only jumps is left out, and has its target's label.
    pub(super) labels: Vec<Label>,
    /// By block: the one that it leads to without doing anything, or itself.
    forwards: Vec<Block>,
    emitted: Vec<Block>,
    pub(super) unwind: Unwind,
}

struct Encoder<'a> {
    mir: &'a Mir,
    frame: &'a Frame,
    asm: &'a mut Assembler,
    unwind: &'a mut Unwind,
    labels: &'a [Label],
    /// The label of the block that follows the current one.
    next: Option<Label>,
    /// The registers and spill slots of the current instruction's operands.
    allocations: &'a [Allocation],
}

pub(super) fn encode(
    mir: &Mir,
    output: &Output,
    frame: &Frame,
    asm: &mut Assembler,
    buffers: &mut Buffers,
) -> Result<()> {
    buffers.skip_empty_blocks(mir, output, asm);
    let Buffers { labels, emitted, unwind, .. } = buffers;
    frame.prologue(asm, unwind);
    let mut encoder = Encoder { mir, frame, asm, unwind, labels, next: None, allocations: &[] };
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

impl Buffers {
    fn skip_empty_blocks(&mut self, mir: &Mir, output: &Output, asm: &mut Assembler) {
        let blocks = || (0..mir.blocks.len()).map(Block::new);
        self.forwards.clear();
        self.forwards.extend(blocks());
        for block in blocks().skip(1).rev() {
            let insts = mir.block_insns(block);
            let only_jumps =
                insts.len() == 1 && matches!(mir.insts[insts.first().index()].kind, InstKind::Jump);
            if only_jumps && output.block_insts_and_edits(mir, block).count() == 1 {
                // In a loop of such blocks, the last one to get here leads to itself, and so stays.
                self.forwards[block.index()] = self.destination(mir.block_succs(block)[0]);
            }
        }
        self.emitted.clear();
        self.emitted.extend(blocks().filter(|block| self.forwards[block.index()] == *block));
        self.labels.clear();
        self.labels.extend(blocks().map(|_| asm.label()));
        for block in blocks() {
            let destination = self.destination(block);
            self.forwards[block.index()] = destination;
            self.labels[block.index()] = self.labels[destination.index()];
        }
    }

    fn destination(&self, mut block: Block) -> Block {
        while self.forwards[block.index()] != block {
            block = self.forwards[block.index()];
        }
        block
    }
}

impl Encoder<'_> {
    fn inst(&mut self, inst: Inst, block: Block) -> Result<()> {
        let successor = |index: usize| self.labels[self.mir.block_succs(block)[index].index()];
        match self.mir.insts[inst.index()].kind {
            InstKind::Enter | InstKind::NoReturn => {}
            InstKind::Op(opcode, args) => {
                self.asm.emit(opcode, &args.map(|arg| self.operand(arg))[..opcode.fields().len()])
            }
            InstKind::Make(source) => self.make(self.first(), source),
            InstKind::InPage(opcode, args, symbol, addend) => {
                self.asm.relocate(address::OFFSET_IN_PAGE, symbol, addend.into());
                self.asm.emit(opcode, &[self.operand(args[0]), self.operand(args[1]), 0.into()]);
            }
            InstKind::Frame(opcode, register, area, offset) => {
                let register = self.register(register).unwrap_or(Gpr::ZERO.into());
                frame::access(self.asm, opcode, register, self.frame.address(area, offset.into()));
            }
            InstKind::Atomic(index) => self.atomic(&self.mir.atomics[index as usize])?,
            InstKind::Call(callee, presets) => self.call(callee, presets),
            InstKind::CallTwice(callee, presets, snapshot) => {
                self.frame.snapshot(snapshot).for_each(|[spill, copy]| self.transfer(spill, copy));
                self.call(callee, presets);
                self.frame.snapshot(snapshot).for_each(|[spill, copy]| self.transfer(copy, spill));
            }
            InstKind::Trap | InstKind::Unreachable => self.asm.ud(0),
            InstKind::Jump => self.jump(successor(0)),
            InstKind::Branch(opcode, args) => self.branch(opcode, args, successor(0), successor(1)),
            InstKind::JumpThrough => self.asm.jr(self.first()),
            InstKind::Leave(callee, presets) => self.leave(callee, presets),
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

    fn make(&mut self, rd: Gpr, source: Remat) {
        let (recipe, symbol, addend) = match source {
            Remat::Constant(value) => return self.asm.li(rd, value),
            Remat::Slot(offset) => {
                let slot = self.frame.address(Area::Slots, offset.into());
                return frame::access(self.asm, Opcode::ADDI_D, rd.into(), slot);
            }
            Remat::Near(symbol, addend) => (address::PC_RELATIVE.normal, symbol, addend),
            Remat::Page(symbol, addend) => (address::PAGE, symbol, addend),
            Remat::Far(symbol) => (address::GOT.normal, symbol, 0),
            Remat::LocalExec(symbol) => (address::TLS_LOCAL_EXEC, symbol, 0),
            Remat::InitialExec(symbol) => (address::TLS_INITIAL_EXEC.normal, symbol, 0),
            Remat::GeneralDynamic(symbol) => (address::TLS_GENERAL_DYNAMIC.normal, symbol, 0),
        };
        self.asm.expand(recipe, rd, Gpr::ZERO, symbol, addend.into());
    }

    fn set(&mut self, presets: Span) {
        self.mir.presets[presets.range()]
            .iter()
            .for_each(|&(register, source)| self.make(register, source));
    }

    fn call(&mut self, callee: Callee, presets: Span) {
        self.set(presets);
        match callee {
            Callee::Neighbour(symbol) => self.asm.call_near(symbol),
            Callee::Symbol(symbol) => self.asm.call(symbol),
            Callee::Indirect => self.asm.jirl(Gpr::RA, CALL_TARGET, 0),
        }
    }

    fn leave(&mut self, callee: Option<Callee>, presets: Span) {
        self.set(presets);
        self.frame.epilogue(self.asm, self.unwind, |asm| match callee {
            None => asm.ret(),
            Some(Callee::Neighbour(symbol)) => {
                asm.expand(address::NEAR_JUMP, Gpr::ZERO, Gpr::ZERO, symbol, 0)
            }
            Some(Callee::Symbol(symbol)) => asm.tail_call(CALL_TARGET, symbol),
            Some(Callee::Indirect) => asm.jr(CALL_TARGET),
        });
    }

    fn transfer(&mut self, from: frame::Address, to: frame::Address) {
        frame::load(self.asm, SNAPSHOT_SCRATCH.into(), from);
        frame::store(self.asm, SNAPSHOT_SCRATCH.into(), to);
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
        let mut regs = Regs::new().flag_scratch(Fcc::FCC0);
        let mut scratch = SmallVec::<[Gpr; 8]>::new();
        for register in (inst.first_scratch..self.allocations.len() as u8)
            .filter_map(|index| self.register(Arg::Allocated(index)))
        {
            if frame::is_float(register) {
                regs = regs.float_scratch(Fpr(register.number()))
            } else {
                scratch.push(Gpr(register.number()))
            }
        }
        if let Some(address) = self.register(inst.address) {
            regs = regs.address(Gpr(address.number()));
        }
        if let Some(value) = self.location(inst.value) {
            regs = regs.value(value);
        }
        if let Some(expected) = self.location(inst.expected) {
            regs = regs.expected(expected);
        }
        if let Some(result) = self.location(inst.result) {
            regs = regs.result(result);
        }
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
