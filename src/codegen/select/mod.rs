//! Instruction selection: one pass over a function's blocks, dominators first, that makes machine IR.

mod atomic;
mod bits;
mod builtin;
mod call;
mod compare;
mod control;
mod float;
mod insts;
mod int;
mod libatomic;
mod memory;
mod value;
mod wide;

use alloc::vec::Vec;

use super::demand::Demand;
use super::mir::{Kind, Mir};
use super::symbols::Symbols;
use crate::error::Result;
use crate::ir::cfg::Order;
use crate::ir::function::{Function, Inst};
use crate::ir::{Block, Global, Op};
use crate::isa::Cpu;
use crate::lower;
use control::Blocks;
use value::Values;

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
    };
    selector.place_slots()?;
    layout.iter().try_for_each(|&block| selector.block(block))?;
    selector.link_blocks();
    Ok(mir)
}

impl Selector<'_, '_> {
    fn block(&mut self, block: Block) -> Result<()> {
        self.begin_block(block);
        if block == Block::ENTRY {
            self.enter();
        }
        for inst in self.function.insts_of(block) {
            if !inst.op.is_pure() || self.demand.is_needed(inst.result()) {
                self.inst(inst).map_err(|error| error.on_line(inst.line))?;
            }
        }
        self.emit_edge_blocks();
        Ok(())
    }

    fn inst(&mut self, inst: &Inst) -> Result<()> {
        let function = self.function;
        let operands = function.list(inst.operands);
        let held = match inst.op {
            Op::Binary(op) if function.ty(operands[0]).bits() > 64 => {
                self.wide_binary(op, operands[0], operands[1])
            }
            Op::Binary(op) => self.binary(op, operands[0], operands[1]),
            Op::Compare(cond) => self.compare(cond, operands[0], operands[1]),
            Op::Cast(cast) => self.cast(cast, operands[0], function.ty(inst.result())),
            Op::Bits(op) => self.bits(op, operands),
            Op::Float(op) => self.float(op, operands),
            Op::FloatCompare(cond) => self.float_compare(cond, operands[0], operands[1]),
            Op::Convert(how) => self.convert(how, operands[0], function.ty(inst.result())),
            Op::IsClass(classes) => self.is_class(classes, operands[0]),
            Op::Select => self.select(operands[0], operands[1], operands[2]),
            Op::Load(access) => self.load(inst.result(), operands[0], access),
            _ => return self.effect(inst),
        };
        self.define(inst.result(), held);
        Ok(())
    }

    fn effect(&mut self, inst: &Inst) -> Result<()> {
        let function = self.function;
        let (operands, edges) = (function.list(inst.operands), inst.op.edges().unwrap_or_default());
        match inst.op {
            Op::Store(access) => self.store(operands[0], operands[1], access),
            Op::Atomic(atomic) => self.atomic(atomic, inst)?,
            Op::Call(signature, _) => {
                self.call(inst, &function.call_signatures[signature as usize])?
            }
            Op::Machine(opcode) => self.builtin(opcode, inst)?,
            Op::Return => self.ret(operands)?,
            Op::Jump(_) => self.jump(edges.start),
            Op::Branch(_) => self.branch(operands[0], edges.start),
            Op::Switch(_) => self.switch(operands[0], &operands[1..], edges.start),
            Op::Unreachable => self.end_block(Kind::Unreachable, &[]),
            _ => self.mir.push(Kind::Trap),
        }
        Ok(())
    }
}
