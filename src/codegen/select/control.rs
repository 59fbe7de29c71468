//! Machine blocks and the branches between them.
//!
//! The allocator needs somewhere to put each edge's moves. So a conditional branch reaches a block
//! that has parameters or other predecessors through an edge block, which is dropped if it stays empty.

use alloc::vec::Vec;

use regalloc2::{Operand, RegClass, VReg};
use smallvec::SmallVec;

use super::Selector;
use super::compare::Relation;
use super::insts::Src;
use super::value::Held;
use crate::atomic::Extension;
use crate::codegen::demand::folded_comparison;
use crate::codegen::mir::{Arg, Kind, MirBlock};
use crate::ir::function::{Function, Span};
use crate::ir::{Block, Cond, Type, Value};
use crate::isa::Opcode;

/// A machine block, perhaps before it has begun. The first ones stand for the IR's blocks.
#[derive(Clone, Copy)]
pub(super) struct Target(u32);

#[derive(Default)]
pub(super) struct Blocks {
    /// By target: the index of its machine block.
    indices: Vec<u32>,
    /// By IR block.
    predecessor_counts: Vec<u32>,
    /// The edge blocks of the current IR block, each with the index of its IR edge.
    pending: Vec<(Target, u32)>,
    is_first_of_ir_block: bool,
}

impl Blocks {
    pub(super) fn reset(&mut self, function: &Function, layout: &[Block]) {
        for table in [&mut self.indices, &mut self.predecessor_counts] {
            table.clear();
            table.resize(function.blocks.len(), 0);
        }
        for edge in layout.iter().flat_map(|&block| function.edges_of(block)) {
            self.predecessor_counts[edge.target.index()] += 1;
        }
    }

    pub(super) fn dominates_rest_of_ir_block(&self) -> bool {
        self.is_first_of_ir_block
    }
}

/// Up to this many cases are tried in turn, and more by bisection.
const LINEAR_CASES: usize = 4;

/// The extension of a block's parameter: the one that costs its usual producers nothing.
fn parameter_extension(ty: Type) -> Extension {
    match ty {
        Type::I1 => Extension::Zero,
        Type::I32 => Extension::Sign,
        _ => Extension::Any,
    }
}

impl Selector<'_, '_> {
    pub(super) fn new_target(&mut self) -> Target {
        self.blocks.indices.push(0);
        Target(self.blocks.indices.len() as u32 - 1)
    }

    pub(super) fn begin(&mut self, target: Target, is_edge: bool) {
        let start = self.mir.insts.len() as u32;
        self.blocks.indices[target.0 as usize] = self.mir.blocks.len() as u32;
        self.blocks.is_first_of_ir_block = false;
        self.mir.blocks.push(MirBlock {
            insts: Span { start, end: start },
            is_edge,
            ..MirBlock::default()
        });
    }

    fn current(&mut self) -> &mut MirBlock {
        self.mir.blocks.last_mut().expect("a block has begun")
    }

    pub(super) fn begin_block(&mut self, block: Block) {
        self.begin(Target(block.0), false);
        (self.block, self.blocks.is_first_of_ir_block) = (block, true);
        let (function, start) = (self.function, self.mir.vregs.len() as u32);
        for &param in if block == Block::ENTRY { &[] } else { function.params(block) } {
            let ty = function.ty(param);
            let (low, high) =
                (self.parameter(ty), if ty.bits() > 64 { self.parameter(ty) } else { Src::Zero });
            self.define(param, Held { low, high, known: parameter_extension(ty).into() });
        }
        self.current().params = Span { start, end: self.mir.vregs.len() as u32 };
    }

    fn parameter(&mut self, ty: Type) -> Src {
        let vreg = self.vreg(if ty.is_float() { RegClass::Float } else { RegClass::Int });
        self.mir.vregs.push(vreg);
        Src::Reg(vreg)
    }

    /// Until `link_blocks`, the links hold targets.
    pub(super) fn end_block(&mut self, kind: Kind, successors: &[Target]) {
        self.mir.push(kind);
        let links = successors.iter().map(|target| regalloc2::Block(target.0));
        self.current().successors = Span::append(&mut self.mir.links, links);
        self.current().insts.end = self.mir.insts.len() as u32;
    }

    pub(super) fn link_blocks(&mut self) {
        self.mir.links.iter_mut().for_each(|link| link.0 = self.blocks.indices[link.index()]);
        self.mir.link_predecessors();
    }

    /// Ends the block by taking the IR's edge of this index.
    pub(super) fn jump(&mut self, edge: u32) {
        let (function, edge) = (self.function, self.function.edges[edge as usize]);
        let mut arguments = SmallVec::<[VReg; 8]>::new();
        for &value in function.list(edge.args) {
            let ty = function.ty(value);
            for half in self.extended(value, parameter_extension(ty)).halves(ty) {
                arguments.push(self.allocatable(half));
            }
        }
        self.current().jump_args = Span::append(&mut self.mir.vregs, arguments);
        self.end_block(Kind::Jump, &[Target(edge.target.0)]);
    }

    /// Where a conditional branch goes to take the IR's edge of this index.
    fn way(&mut self, edge: u32) -> Target {
        let block = self.function.edges[edge as usize].target;
        let is_direct = self.blocks.predecessor_counts[block.index()] == 1
            && self.function.params(block).is_empty();
        if is_direct { Target(block.0) } else { self.edge_block(edge) }
    }

    fn edge_block(&mut self, edge: u32) -> Target {
        let target = self.new_target();
        self.blocks.pending.push((target, edge));
        target
    }

    pub(super) fn emit_edge_blocks(&mut self) {
        for index in 0..self.blocks.pending.len() {
            let (target, edge) = self.blocks.pending[index];
            self.begin(target, true);
            self.jump(edge);
        }
        self.blocks.pending.clear();
    }

    /// The IR's edges for true and for false are `first_edge` and the next.
    pub(super) fn branch(&mut self, condition: Value, first_edge: u32) {
        let ways = [self.way(first_edge), self.way(first_edge + 1)];
        match folded_comparison(self.function, condition, self.block) {
            Some((cond, a, b)) => self.branch_on(cond, a, b, ways),
            None => {
                let condition = self.extended(condition, Extension::Zero).low;
                self.branch_if_set(condition, ways);
            }
        }
    }

    pub(super) fn branch_if_set(&mut self, condition: Src, ways: [Target; 2]) {
        let register = self.read(condition, Operand::reg_use);
        self.end_block(Kind::Branch(Opcode::BNEZ, [register, Arg::Absent]), &ways);
    }

    fn branch_on(&mut self, cond: Cond, a: Value, b: Value, mut ways: [Target; 2]) {
        if self.function.ty(a).bits() > 64 {
            let holds = self.compare(cond, a, b).low;
            return self.branch_if_set(holds, ways);
        }
        let test = self.test(cond, a, b);
        let (a, b) =
            (self.extended(test.a, test.extension).low, self.extended(test.b, test.extension).low);
        let opcode = match test.relation {
            Relation::Equal if b == Src::Zero => Opcode::BEQZ,
            Relation::Equal => Opcode::BEQ,
            Relation::Less => Opcode::BLT,
            Relation::Below => Opcode::BLTU,
        };
        if test.is_negated {
            ways.reverse();
        }
        let first = self.read(a, Operand::reg_use);
        let second =
            if opcode == Opcode::BEQZ { Arg::Absent } else { self.read(b, Operand::reg_use) };
        self.end_block(Kind::Branch(opcode, [first, second]), &ways);
    }

    /// The IR's edge for the default is `default_edge`, and those of the cases follow it.
    pub(super) fn switch(&mut self, value: Value, constants: &[Value], default_edge: u32) {
        let mut cases: Vec<(Value, u32)> =
            constants.iter().copied().zip(default_edge + 1..).collect();
        cases.sort_unstable_by_key(|&(constant, _)| self.function.constant(constant));
        if let Some(&(first, _)) = cases.first() {
            // Here, where it is made once for all the comparisons.
            self.extended(value, self.cheapest_extension(value, first));
            self.search(value, &cases, default_edge);
        } else {
            self.jump(default_edge);
        }
    }

    fn search(&mut self, value: Value, cases: &[(Value, u32)], default_edge: u32) {
        if cases.len() > LINEAR_CASES {
            let (lower, upper) = cases.split_at(cases.len() / 2);
            let ways = [self.new_target(), self.new_target()];
            self.branch_on(Cond::Ult, value, upper[0].0, ways);
            for (way, half) in ways.into_iter().zip([lower, upper]) {
                self.begin(way, false);
                self.search(value, half, default_edge);
            }
            return;
        }
        for (index, &(constant, edge)) in cases.iter().enumerate() {
            let is_last = index + 1 == cases.len();
            let ways = [
                self.way(edge),
                if is_last { self.edge_block(default_edge) } else { self.new_target() },
            ];
            self.branch_on(Cond::Eq, value, constant, ways);
            if !is_last {
                self.begin(ways[1], false);
            }
        }
    }
}
