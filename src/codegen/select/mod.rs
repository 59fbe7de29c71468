//! Instruction selection: one pass over a function's blocks, dominators first, that makes machine IR.

mod address;
mod assembly;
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
mod vector;
mod wide;

use alloc::vec::Vec;

use regalloc2::VReg;

use super::demand::Demand;
use super::mir::{InstKind, Mir};
use super::references::{References, VectorBits};
use crate::error::{Error, Result, error};
use crate::ir::cfg::Order;
use crate::ir::debug::LocationId;
use crate::ir::function::{FramePointer, Function, Inst};
use crate::ir::{self, Block, Global, Op};
use crate::isa::Cpu;
use crate::lower;
use address::Recent;
use control::{Blocks, Way};
use insts::Src;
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
    source: &'m ir::Module,
    references: &'a mut References,
    mir: &'a mut Mir,
    demand: &'a Demand,
    values: &'a mut Values,
    blocks: &'a mut Blocks,
    slot_offsets: &'a mut Vec<i32>,
    /// The IR block that is being selected.
    block: Block,
    recent: Recent,
    /// The constant vectors that have been made since the last call or the start of the block.
    recent_vectors: Vec<(VectorBits, Src)>,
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
    source: &ir::Module,
    references: &mut References,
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
        source,
        references,
        mir,
        demand,
        values,
        blocks,
        slot_offsets,
        block: Block::ENTRY,
        recent: Recent::new(),
        recent_vectors: Vec::new(),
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
    mir.needs.reserves_fp |= function.frame_pointer != FramePointer::Never;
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
        // What has no place of its own must not seem to be from the block that happens to come before.
        if self.function.location.is_some() {
            self.locate(insts.iter().find_map(|inst| inst.location));
        }
        while let [inst, rest @ ..] = insts {
            insts = rest;
            if !self.is_due(inst) {
                continue;
            }
            self.locate(inst.location);
            let on_line = |error: Error| error.on_line(inst.line);
            if let Op::Call(signature, _) = inst.op {
                self.complain_of(inst, &self.function.call_signatures[signature as usize])?;
            }
            if let [terminator] = rest
                && self.with_terminator(inst, terminator).map_err(on_line)?
            {
                break;
            }
            self.inst(inst).map_err(on_line)?;
        }
        self.emit_edge_blocks();
        Ok(())
    }

    fn locate(&mut self, location: Option<LocationId>) {
        if let Some(location) = location
            && self.mir.locations.last().is_none_or(|&(_, last)| last != location)
        {
            self.mir.locations.push((self.mir.insts.len() as u32, location));
        }
    }

    /// Selects `inst` and the `terminator` after it as one, and tells whether it could.
    fn with_terminator(&mut self, inst: &Inst, terminator: &Inst) -> Result<bool> {
        match (inst.op, terminator.op) {
            (Op::Call(signature, kind), _) => {
                let signature = &self.function.call_signatures[signature as usize];
                match terminator.op {
                    Op::Invoke(edges) => self.invoke(inst, signature, kind, edges)?,
                    _ if self.can_tail_call(inst, signature, kind, terminator) => {
                        self.tail_call(inst, signature, terminator)
                    }
                    _ => return Ok(false),
                }
            }
            (Op::Assembly(index), Op::AssemblyGoto(edges)) => {
                self.assembly(index, inst, Some(edges))?
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Whether an instruction is selected where it stands, rather than by its user or not at all.
    fn is_due(&self, inst: &Inst) -> bool {
        !inst.is_pure()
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
            Op::Assembly(index) => self.assembly(index, inst, None)?,
            // The call that unwinds to here has defined its results.
            Op::Catch(_) => {}
            Op::Return => self.ret(operands),
            Op::Jump(_) => self.jump(Way::Edge(edges.start, None)),
            Op::Branch(_) => self.branch(operands[0], edges.start),
            Op::Switch(_) => self.switch(operands[0], &operands[1..], edges.start),
            Op::Unreachable => self.unreachable(),
            Op::InRange(_) => {}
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
        let ty = function.ty(inst.result());
        match inst.op {
            _ if ty.is_vector() => ValueRegs::new(self.vector(inst.op, operands, ty), Known::BOTH),
            Op::Vector(op) => self.scalar_of_vector(op, operands, inst.result()),
            Op::Binary(op) if function.ty(operands[0]).bits() > 64 => {
                self.wide_binary(op, operands[0], operands[1])
            }
            Op::Binary(op) => self.binary(op, inst.promises, operands[0], operands[1]),
            Op::Compare(cond) => self.compare(cond, operands[0], operands[1]),
            Op::Cast(cast) => self.cast(cast, inst.promises, operands[0], ty),
            Op::Bits(op) => self.bits(op, operands),
            Op::Float(op) => self.float(op, operands),
            Op::FloatCompare(cond) => self.float_compare(cond, operands[0], operands[1]),
            Op::SignalingCompare(cond) => self.signaling_compare(cond, operands[0], operands[1]),
            Op::Convert(how) => self.convert(how, operands[0], ty),
            Op::IsClass(classes) => self.is_class(classes, operands[0]),
            Op::Select => self.select(operands[0], operands[1], operands[2]),
            Op::Load(access) => self.load(inst.result(), operands[0], access),
            Op::Frame(op) => ValueRegs::new(self.frame_op(op, operands), Known::BOTH),
            op => unreachable!("{op:?} does not have one result"),
        }
    }

    /// After a call, `unreachable` only says that the callee does not return. A naked function must have
    /// nothing but its assembly.
    fn unreachable(&mut self) {
        let needs_no_trap = self.function.is_naked
            || matches!(
                self.mir.insts.last().map(|last| last.kind),
                Some(InstKind::Call(..) | InstKind::Trap)
            );
        self.end_block(if needs_no_trap { InstKind::NoReturn } else { InstKind::Unreachable }, &[]);
    }
}
