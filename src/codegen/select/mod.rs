//! Instruction selection: one pass over a function's blocks, dominators first, that makes machine IR.

mod address;
mod atomic;
mod bits;
mod branch;
mod builtin;
mod call;
mod compare;
mod control;
mod divide;
mod float;
mod insts;
mod int;
mod libatomic;
mod memory;
mod stack;
mod switch;
mod value;
mod wide;

use alloc::vec::Vec;

use regalloc2::VReg;

use super::demand::Demand;
use super::mir::{InstKind, Mir};
use super::symbols::Symbols;
use crate::error::{Result, error};
use crate::ir::cfg::Order;
use crate::ir::function::{FramePointer, Function, Inst};
use crate::ir::{Block, Global, Op};
use crate::isa::Cpu;
use crate::lower;
use address::Recent;
use control::{Blocks, Way};
use memory::Place;
use value::{Known, ValueRegs, Values};

/// What selection keeps from one function to the next, for its memory.
#[derive(Default)]
pub(super) struct Buffers {
    mir: Mir,
    demand: Demand,
    values: Values,
    blocks: Blocks,
    /// By slot: its offset in the frame's area for slots.
    slot_offsets: Vec<i32>,
}

struct Selector<'a, 'm> {
    function: &'a Function,
    global: Global,
    cpu: Cpu,
    atomics: lower::Options,
    symbols: &'a mut Symbols<'m>,
    mir: &'a mut Mir,
    demand: &'a Demand,
    values: &'a mut Values,
    blocks: &'a mut Blocks,
    slot_offsets: &'a mut Vec<i32>,
    /// The IR block that is being selected.
    block: Block,
    recent: Recent,
    /// How many argument registers the named parameters leave.
    free_gprs: u8,
    /// Where the stack protector keeps its value.
    guard: Option<Place>,
    /// Whether anything points into the frame other than at a slot. It is `None` until a tail call asks.
    is_frame_exposed: Option<bool>,
}

pub(super) fn select<'b>(
    function: &Function,
    global: Global,
    cpu: Cpu,
    atomics: lower::Options,
    symbols: &mut Symbols<'_>,
    buffers: &'b mut Buffers,
) -> Result<&'b Mir> {
    let layout = (function.blocks.len() > 1).then(|| Order::new(function).layout(function));
    let layout = layout.as_deref().unwrap_or(&[Block::ENTRY]);
    let Buffers { mir, demand, values, blocks, slot_offsets } = buffers;
    mir.clear();
    demand.compute(function, layout);
    values.reset(function);
    blocks.reset(function, layout);
    let mut selector = Selector {
        function,
        global,
        cpu,
        atomics,
        symbols,
        mir,
        demand,
        values,
        blocks,
        slot_offsets,
        block: Block::ENTRY,
        recent: Recent::new(),
        free_gprs: 0,
        guard: None,
        is_frame_exposed: None,
    };
    selector.place_slots()?;
    for &block in layout {
        selector.block(block)?;
    }
    if selector.mir.vreg_count >= VReg::MAX {
        return Err(error!(Limit, "the function needs more than {} virtual registers", VReg::MAX)
            .with_help("split it into smaller ones"));
    }
    selector.link_blocks();
    mir.needs.frame_pointer |= match function.frame_pointer {
        FramePointer::Always => true,
        FramePointer::WithCalls => mir.needs.saves_return_address,
        FramePointer::Never | FramePointer::Reserved => false,
    };
    Ok(mir)
}

impl Selector<'_, '_> {
    fn block(&mut self, block: Block) -> Result<()> {
        if self.blocks.is_orphan(block) {
            return Ok(());
        }
        self.begin_block(block);
        if block == Block::ENTRY {
            self.enter();
            self.set_stack_guard();
        }
        let mut insts = self.function.insts_of(block);
        while let [inst, rest @ ..] = insts {
            if let Op::Call(signature, kind) = inst.op {
                let signature = &self.function.call_signatures[signature as usize];
                self.complain_of(inst, signature)?;
                if let [terminator] = rest
                    && self.can_tail_call(inst, signature, kind, terminator)
                {
                    self.tail_call(inst, signature, terminator);
                    break;
                }
            }
            if self.is_due(inst) {
                self.inst(inst).map_err(|error| error.on_line(inst.line))?;
            }
            insts = rest;
        }
        self.emit_edge_blocks();
        Ok(())
    }

    /// Whether an instruction is selected where it stands, rather than by its user or not at all.
    fn is_due(&self, inst: &Inst) -> bool {
        !inst.op.is_pure()
            || (self.demand.is_needed(inst.result()) && !self.demand.is_deferred(inst.result()))
    }

    fn inst(&mut self, inst: &Inst) -> Result<()> {
        let function = self.function;
        let operands = function.list(inst.operands);
        let edges = inst.op.edges().unwrap_or_default();
        match inst.op {
            Op::Store(access) => self.store(operands[0], operands[1], access),
            Op::Atomic(atomic) => self.atomic(atomic, inst)?,
            Op::Call(signature, kind) => {
                self.call(inst, &function.call_signatures[signature as usize], kind)?
            }
            Op::Machine(opcode) => self.builtin(opcode, inst)?,
            Op::Return => self.ret(operands)?,
            Op::Jump(_) => self.jump(Way::Edge(edges.start, None)),
            Op::Branch(_) => self.branch(operands[0], edges.start),
            Op::Switch(_) => self.switch(operands[0], &operands[1..], edges.start),
            Op::Unreachable => self.unreachable(),
            Op::Trap => self.mir.push(InstKind::Trap),
            _ => {
                let regs = self.compute(inst);
                self.define(inst.result(), regs);
            }
        }
        Ok(())
    }

    /// An instruction that has one result.
    fn compute(&mut self, inst: &Inst) -> ValueRegs {
        let function = self.function;
        let operands = function.list(inst.operands);
        match inst.op {
            Op::Binary(op) if function.ty(operands[0]).bits() > 64 => {
                self.wide_binary(op, operands[0], operands[1])
            }
            Op::Binary(op) => self.binary(op, inst.promises, operands[0], operands[1]),
            Op::Compare(cond) => self.compare(cond, operands[0], operands[1]),
            Op::Cast(cast) => {
                self.cast(cast, inst.promises, operands[0], function.ty(inst.result()))
            }
            Op::Bits(op) => self.bits(op, operands),
            Op::Float(op) => self.float(op, operands),
            Op::FloatCompare(cond) => self.float_compare(cond, operands[0], operands[1]),
            Op::Convert(how) => self.convert(how, operands[0], function.ty(inst.result())),
            Op::IsClass(classes) => self.is_class(classes, operands[0]),
            Op::Select => self.select(operands[0], operands[1], operands[2]),
            Op::Load(access) => self.load(inst.result(), operands[0], access),
            Op::Frame(op) => ValueRegs::new(self.frame_op(op, operands), Known::BOTH),
            op => unreachable!("{op:?} does not have one result"),
        }
    }

    /// After a call, `unreachable` only says that the callee does not return.
    fn unreachable(&mut self) {
        let follows_call = matches!(
            self.mir.insts.last().map(|last| last.kind),
            Some(InstKind::Call(..) | InstKind::Trap)
        );
        self.end_block(if follows_call { InstKind::NoReturn } else { InstKind::Unreachable }, &[]);
    }
}
