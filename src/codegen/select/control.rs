//! Machine blocks and the edges between them.
//!
//! The allocator needs somewhere to put each edge's moves. So a conditional branch reaches a block
//! that has parameters or other predecessors through an edge block, which is dropped if it stays empty.

use alloc::vec::Vec;

use regalloc2::VReg;
use smallvec::SmallVec;

use super::Selector;
use super::address::Recent;
use super::insts::Src;
use super::value::{ValueRegs, is_pair};
use crate::atomic::Extension;
use crate::codegen::abi;
use crate::codegen::mir::{InstKind, MirBlock, Remat};
use crate::ir::function::Function;
use crate::ir::{Block, Span, Type, Value};

/// A machine block, perhaps before it has begun. The first ones stand for the IR's blocks.
#[derive(Clone, Copy)]
pub(super) struct Target(u32);

/// Where a conditional branch leads.
#[derive(Clone, Copy)]
pub(super) enum Way {
    /// Along the IR's edge of this index, with its arguments if they have been made.
    Edge(u32, Option<Span>),
    Block(Target),
}

/// The edges that lead to an IR block.
#[derive(Clone, Copy, PartialEq)]
struct Predecessors {
    count: u32,
    /// Where the last of them is from.
    last: Block,
}

#[derive(Default)]
pub(super) struct Blocks {
    /// By target: the index of its machine block.
    indices: Vec<u32>,
    /// By IR block.
    predecessors: Vec<Predecessors>,
    /// The edge blocks of the current IR block.
    pending: Vec<(Target, Way)>,
    /// Whether the current machine block is the first of its IR block, and so dominates the others.
    is_first_of_ir_block: bool,
    /// What was recent as the first machine block of the last IR block ended.
    recent_at_exit: Recent,
}

impl Blocks {
    pub(super) fn reset(&mut self, function: &Function, layout: &[Block]) {
        self.indices.clear();
        self.indices.resize(function.blocks.len(), 0);
        self.predecessors.clear();
        self.predecessors
            .resize(function.blocks.len(), Predecessors { count: 0, last: Block::ENTRY });
        for &block in layout {
            for edge in function.edges_of(block) {
                let predecessors = &mut self.predecessors[edge.target.index()];
                predecessors.count += 1;
                predecessors.last = block;
            }
        }
        self.recent_at_exit.clear();
    }

    pub(super) fn dominates_rest_of_ir_block(&self) -> bool {
        self.is_first_of_ir_block
    }

    /// Whether every edge to `block` has been dropped.
    pub(super) fn is_orphan(&self, block: Block) -> bool {
        block != Block::ENTRY && self.predecessors[block.index()].count == 0
    }
}

impl Selector<'_, '_> {
    pub(super) fn new_target(&mut self) -> Target {
        self.blocks.indices.push(0);
        Target(self.blocks.indices.len() as u32 - 1)
    }

    pub(super) fn begin(&mut self, target: Target) {
        let start = self.mir.insts.len() as u32;
        self.blocks.indices[target.0 as usize] = self.mir.blocks.len() as u32;
        self.blocks.is_first_of_ir_block = false;
        self.recent.clear();
        self.recent_vectors.clear();
        self.mir.blocks.push(MirBlock { insts: Span { start, end: start }, ..MirBlock::default() });
    }

    fn current(&mut self) -> &mut MirBlock {
        self.mir.blocks.last_mut().expect("a block has begun")
    }

    pub(super) fn begin_block(&mut self, block: Block) {
        self.begin(Target(block.0));
        // What the last block has made is still there if every path to this one comes straight from it.
        if self.blocks.predecessors[block.index()] == (Predecessors { count: 1, last: self.block })
        {
            core::mem::swap(&mut self.recent, &mut self.blocks.recent_at_exit);
        }
        self.block = block;
        self.blocks.is_first_of_ir_block = true;
        let function = self.function;
        let start = self.mir.vregs.len() as u32;
        // `enter` defines the entry block's parameters.
        let params = if block == Block::ENTRY { &[] } else { function.params(block) };
        for &param in params {
            let ty = function.ty(param);
            let low = self.parameter(ty);
            let high = if is_pair(ty) { self.parameter(ty) } else { Src::Zero };
            self.define(
                param,
                ValueRegs { low, high, known: self.parameter_extension(param).into() },
            );
        }
        self.current().params = Span { start, end: self.mir.vregs.len() as u32 };
    }

    /// The extension of a block's parameter: the one that costs its usual producers nothing.
    fn parameter_extension(&self, param: Value) -> Extension {
        match self.function.ty(param) {
            Type::I1 => Extension::Zero,
            Type::I32 => Extension::Sign,
            _ => Extension::Any,
        }
    }

    fn parameter(&mut self, ty: Type) -> Src {
        let vreg = self.vreg(abi::class_of(ty));
        self.mir.vregs.push(vreg);
        Src::Reg(vreg)
    }

    /// Until `link_blocks`, the links hold targets.
    pub(super) fn end_block(&mut self, kind: InstKind, successors: &[Target]) {
        self.mir.push(kind);
        let links = successors.iter().map(|target| regalloc2::Block(target.0));
        self.current().successors = Span::append(&mut self.mir.links, links);
        self.current().insts.end = self.mir.insts.len() as u32;
        if self.blocks.is_first_of_ir_block {
            core::mem::swap(&mut self.recent, &mut self.blocks.recent_at_exit);
        }
    }

    pub(super) fn link_blocks(&mut self) {
        for link in self.mir.links.iter_mut().chain(&mut self.mir.table_entries) {
            link.0 = self.blocks.indices[link.index()];
        }
        self.mir.link_predecessors();
    }

    /// Forgets the IR's edge of this index. Its target has no edges of its own.
    pub(super) fn drop_edge(&mut self, edge: u32) {
        let target = self.function.edges[edge as usize].target;
        let predecessors = &mut self.blocks.predecessors[target.index()];
        predecessors.count -= 1;
        // Where the other edges are from is not known. No block follows itself in the layout, so with this the
        // target takes over nothing that is recent.
        predecessors.last = target;
    }

    /// Makes the arguments of the IR's edge of this index.
    pub(super) fn edge_arguments(&mut self, edge: u32) -> Span {
        let function = self.function;
        let edge = self.function.edges[edge as usize];
        let mut arguments = SmallVec::<[VReg; 8]>::new();
        for (&value, &param) in function.list(edge.args).iter().zip(function.params(edge.target)) {
            let extension = self.parameter_extension(param);
            // A constant of its own can share the parameter's register.
            match self.remat_of(value, extension) {
                Some(remat) => arguments.push(self.defining(InstKind::Make(remat))),
                None => {
                    for half in self.extended(value, extension).halves(function.ty(value)) {
                        arguments.push(self.allocatable(half));
                    }
                }
            }
        }
        Span::append(&mut self.mir.vregs, arguments)
    }

    /// A register that holds `src` and that the allocator can move and overwrite.
    pub(super) fn allocatable(&mut self, src: Src) -> VReg {
        match src {
            Src::Zero => self.defining(InstKind::Make(Remat::Constant(0))),
            Src::Reg(vreg) => vreg,
        }
    }

    pub(super) fn jump(&mut self, way: Way) {
        let target = match way {
            Way::Edge(edge, arguments) => {
                self.current().jump_args = arguments.unwrap_or_else(|| self.edge_arguments(edge));
                Target(self.function.edges[edge as usize].target.0)
            }
            Way::Block(target) => target,
        };
        self.end_block(InstKind::Jump, &[target]);
    }

    /// Where a conditional branch goes to take `way`. With `is_shared`, other branches take it too.
    pub(super) fn target_for(&mut self, way: Way, is_shared: bool) -> Target {
        match way {
            Way::Block(target) if !is_shared => return target,
            Way::Edge(edge, _) if !is_shared => {
                let block = self.function.edges[edge as usize].target;
                if self.blocks.predecessors[block.index()].count == 1
                    && self.function.params(block).is_empty()
                {
                    return Target(block.0);
                }
            }
            _ => {}
        }
        let target = self.new_target();
        self.blocks.pending.push((target, way));
        target
    }

    /// Where the IR's edges of these indices lead. No other edge leads there, and they have no arguments.
    pub(super) fn sole_targets(&self, edges: Span) -> SmallVec<[Target; 2]> {
        self.function.edges[edges.range()].iter().map(|edge| Target(edge.target.0)).collect()
    }

    pub(super) fn emit_edge_blocks(&mut self) {
        for index in 0..self.blocks.pending.len() {
            let (target, way) = self.blocks.pending[index];
            self.begin(target);
            self.jump(way);
        }
        self.blocks.pending.clear();
    }

    /// Notes where an entry of a jump table leads.
    pub(super) fn table_entry(&mut self, target: Target) {
        self.mir.table_entries.push(regalloc2::Block(target.0));
    }
}
