//! Turns allocated machine IR into calls on the assembler.

use alloc::vec::Vec;

use regalloc2::{Block, Function as _, Inst};
use smallvec::SmallVec;

use super::addressing;
use super::allocate::{self, Assignment, Move};
use super::exceptions::CallSite;
use super::frame::{self, Frame};
use super::mir::{Area, Arg, AtomicInst, CALL_TARGET, Callee, InstKind, Mir, Remat};
use super::statement::{self, Statement};
use crate::emit::branch::opposite;
use crate::emit::{Assembler, Label};
use crate::error::{Result, error};
use crate::ir::Span;
use crate::ir::debug::LocationId;
use crate::ir::function::Function;
use crate::isa::{self, Fcc, Feature, Field, Fpr, Gpr, Opcode, Operand, Reg, RegClass, Vr, Xr};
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
    pub(super) marks: Marks,
}

/// The places in a function's code that something else must know.
#[derive(Default)]
pub(super) struct Marks {
    pub(super) calls: Vec<CallSite<Label>>,
    /// Each place in the user's source, with the label from which the code is from there.
    pub(super) locations: Vec<(Label, LocationId)>,
    pub(super) statements: Vec<Statement>,
}

struct Encoder<'a> {
    function: &'a Function,
    mir: &'a Mir,
    frame: &'a Frame,
    asm: &'a mut Assembler,
    marks: &'a mut Marks,
    labels: &'a [Label],
    /// The label of the block that follows the current one.
    next: Option<Label>,
    /// The registers of the current instruction's operands.
    allocations: &'a [allocate::Location],
}

pub(super) fn encode(
    function: &Function,
    mir: &Mir,
    assignment: &Assignment,
    frame: &Frame,
    asm: &mut Assembler,
    buffers: &mut Buffers,
) -> Result<()> {
    buffers.skip_empty_blocks(mir, &assignment.moves, asm);
    let Buffers { labels, emitted, marks, .. } = buffers;
    let mut locations = &mir.locations[..];
    let mut moves = &assignment.moves[..];
    (0..function.patchable[1]).for_each(|_| asm.nop());
    frame.prologue(asm);
    let mut encoder =
        Encoder { function, mir, frame, asm, marks, labels, next: None, allocations: &[] };
    for (position, &block) in emitted.iter().enumerate() {
        encoder.asm.bind(labels[block.index()]);
        encoder.next = emitted.get(position + 1).map(|next| labels[next.index()]);
        let insts = mir.block_insns(block);
        encoder.locate(&mut locations, insts.first());
        for inst in insts.iter() {
            while let [next, rest @ ..] = moves
                && next.before == inst.raw_u32()
            {
                encoder.copy(next)?;
                moves = rest;
            }
            encoder.locate(&mut locations, inst);
            encoder.allocations = &assignment.operands[mir.insts[inst.index()].operands.range()];
            encoder.inst(inst, block)?;
        }
    }
    Ok(())
}

impl Buffers {
    fn skip_empty_blocks(&mut self, mir: &Mir, mut moves: &[Move], asm: &mut Assembler) {
        let blocks = || (0..mir.blocks.len()).map(Block::new);
        self.forwards.clear();
        self.forwards.extend(blocks());
        for block in blocks().skip(1).rev() {
            let insts = mir.block_insns(block);
            let only_jumps =
                insts.len() == 1 && matches!(mir.insts[insts.first().index()].kind, InstKind::Jump);
            let first = insts.first().raw_u32();
            while let [earlier @ .., last] = moves
                && last.before > first
            {
                moves = earlier;
            }
            if only_jumps && moves.last().is_none_or(|last| last.before < first) {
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
    /// Takes from `locations` those that hold from `inst` on, or from before it, and marks the last.
    #[inline]
    fn locate(&mut self, locations: &mut &[(u32, LocationId)], inst: Inst) {
        if locations.is_empty() {
            return;
        }
        let passed =
            locations.iter().take_while(|&&(first, _)| first as usize <= inst.index()).count();
        if let Some(&(_, location)) = locations.split_off(..passed).unwrap_or_default().last() {
            self.marks.locations.push((self.asm.here(), location));
        }
    }

    fn inst(&mut self, inst: Inst, block: Block) -> Result<()> {
        let Self { labels, mir, .. } = *self;
        let successor = |index: usize| labels[mir.block_succs(block)[index].index()];
        match self.mir.insts[inst.index()].kind {
            InstKind::Define | InstKind::NoReturn => {}
            InstKind::Op(opcode, args) => self.emit(opcode, args),
            InstKind::Make(source) => self.make(self.general(0), source),
            InstKind::InPage(opcode, args, symbol, addend) => {
                self.asm.relocate(address::OFFSET_IN_PAGE, symbol, addend.into());
                self.emit(opcode, [args[0], args[1], Arg::Imm(0), Arg::Absent]);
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
            InstKind::Invoke(callee, presets, handler) => {
                let start = self.asm.here();
                self.call(callee, presets);
                let end = self.asm.here();
                self.marks.calls.push(CallSite { start, end, landing_pad: successor(1), handler });
                self.jump(successor(0));
            }
            InstKind::Assembly(index) => self.assembly(index, Vec::new()),
            InstKind::AssemblyGoto(index) => {
                let labels = (1..self.mir.block_succs(block).len()).map(successor).collect();
                self.assembly(index, labels);
                self.jump(successor(0));
            }
            InstKind::Probe(interval) => {
                let scratch = [1, 2, 3].map(|index| self.general(index));
                super::probe::allocate(self.asm, self.general(0), scratch, interval);
            }
            InstKind::Trap | InstKind::Unreachable => self.asm.ud(0),
            InstKind::Jump => self.jump(successor(0)),
            InstKind::Branch(opcode, args) => self.branch(opcode, args, successor(0), successor(1)),
            InstKind::JumpThrough => self.asm.jr(self.general(0)),
            InstKind::Leave(callee, presets) => self.leave(callee, presets),
        }
        Ok(())
    }

    fn register(&self, arg: Arg) -> Option<Reg> {
        match arg {
            Arg::Allocated(index) => self.allocations[usize::from(index)].register(),
            Arg::Fixed(register) => Some(register),
            Arg::Imm(_) | Arg::Absent => None,
        }
    }

    #[inline]
    fn operand(&self, arg: Arg) -> Operand {
        match arg {
            Arg::Imm(value) => Operand::Imm(value.into()),
            _ => self.register(arg).map_or(Operand::Imm(0), Operand::Reg),
        }
    }

    fn emit(&mut self, opcode: Opcode, args: [Arg; 4]) {
        // No instruction has more than four operands, so `% 4` only spares a check of the bounds.
        let operand = |index: usize, field: &Field| match self.operand(args[index % 4]) {
            Operand::Reg(register) if self.mir.vector_bytes != 0 => {
                frame::named_for(field, register).into()
            }
            other => other,
        };
        let inst =
            opcode.require(self.asm.cpu()).and_then(|()| isa::Inst::with_operands(opcode, operand));
        self.asm.emit_or_fail(inst);
    }

    /// The general register of one of the instruction's operands.
    fn general(&self, index: u8) -> Gpr {
        Gpr(self.register(Arg::Allocated(index)).map_or(0, Reg::number))
    }

    /// Leaves a `nop`, in whose place the statement's text goes.
    fn assembly(&mut self, index: u32, labels: Vec<Label>) {
        let inst = &self.mir.assemblies[index as usize];
        let registers = |operands: &[(Arg, RegClass)]| {
            let named =
                |&(arg, class): &(Arg, RegClass)| Reg::new(class, self.register(arg)?.number());
            Vec::from_iter(operands.iter().filter_map(named))
        };
        let source = &self.function.assemblies[inst.source as usize];
        let template =
            statement::with_registers(source, &registers(&inst.inputs), &registers(&inst.outputs));
        let place = self.asm.here();
        self.marks.statements.push(Statement { place, line: inst.line, template, labels });
        self.asm.nop();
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

    fn make_presets(&mut self, presets: Span) {
        self.mir.presets[presets.range()]
            .iter()
            .for_each(|&(register, source)| self.make(register, source));
    }

    fn call(&mut self, callee: Callee, presets: Span) {
        self.make_presets(presets);
        match callee {
            Callee::Neighbour(symbol) => self.asm.call_near(symbol),
            Callee::Symbol(symbol) => self.asm.call(symbol),
            Callee::Indirect => self.asm.jirl(Gpr::RA, CALL_TARGET, 0),
        }
    }

    fn leave(&mut self, callee: Option<Callee>, presets: Span) {
        self.make_presets(presets);
        self.frame.epilogue(self.asm, |asm| match callee {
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

    fn copy(&mut self, step: &Move) -> Result<()> {
        let Move { from, to, .. } = *step;
        let [load_float, store_float] = addressing::of_float_register(self.mir.vector_bytes);
        match (from.register(), to.register(), step.spill_word()) {
            (Some(from), Some(to), _) if frame::is_float(to) => match self.mir.vector_bytes {
                32 => self.asm.xvori_b(Xr(to.number()), Xr(from.number()), 0),
                16 => self.asm.vori_b(Vr(to.number()), Vr(from.number()), 0),
                _ => self.asm.fmov_d(Fpr(to.number()), Fpr(from.number())),
            },
            (Some(from), Some(to), _) => self.asm.move_(Gpr(to.number()), Gpr(from.number())),
            (Some(from), None, Some(slot)) => {
                let opcode = if frame::is_float(from) { store_float } else { Opcode::ST_D };
                self.access_spill(opcode, from, slot)?;
            }
            (None, Some(to), Some(slot)) => {
                let opcode = if frame::is_float(to) { load_float } else { Opcode::LD_D };
                self.access_spill(opcode, to, slot)?;
            }
            _ => {
                return Err(error!(
                    Internal,
                    "the register allocator asks for a move from {from:?} to {to:?}"
                ));
            }
        }
        Ok(())
    }

    fn access_spill(&mut self, opcode: Opcode, register: Reg, slot: u32) -> Result<()> {
        // The stack is aligned to only 16 bytes. Every CPU that has LASX can do without that.
        if matches!(opcode, Opcode::XVLD | Opcode::XVST) && !self.asm.cpu().has(Feature::Ual) {
            return Err(error!(
                Unsupported,
                "spilling 256 bits without unaligned accesses is not supported"
            )
            .with_help("compile without `lasx`, or with `ual`"));
        }
        frame::access(self.asm, opcode, register, self.frame.spill(slot));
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
