//! Which values need a register, found backwards before instructions are selected.
//!
//! A value whose every use folds it in, like the comparison of a branch or the constant part of an
//! address, needs none. Selection asks the same two functions what folds, so the passes agree.

use alloc::vec::Vec;

use crate::atomic::Extension;
use crate::ir::function::Function;
use crate::ir::{BinOp, Block, Cast, Cond, Op, Value};

/// By value.
#[derive(Default)]
pub(super) struct Demand(Vec<Need>);

#[derive(Clone, Copy, PartialEq)]
enum Need {
    Nothing,
    /// Only branches use it, and they make its comparison themselves.
    Comparison,
    /// A register, best in this extension.
    Register(Extension),
}

impl Demand {
    /// In `layout`, every block comes after those that dominate it.
    pub(super) fn compute(&mut self, function: &Function, layout: &[Block]) {
        self.0.clear();
        self.0.resize(function.values.len(), Need::Nothing);
        for &block in layout.iter().rev() {
            for edge in function.edges_of(block) {
                self.add_all(function.list(edge.args), Extension::Any);
            }
            for index in function.blocks[block.index()].insts.range().rev() {
                self.visit(function, index, block);
            }
        }
    }

    pub(super) fn is_needed(&self, value: Value) -> bool {
        matches!(self.0[value.index()], Need::Register(_))
    }

    pub(super) fn is_used(&self, value: Value) -> bool {
        self.0[value.index()] != Need::Nothing
    }

    pub(super) fn wish(&self, value: Value) -> Extension {
        match self.0[value.index()] {
            Need::Register(wish) => wish,
            _ => Extension::Any,
        }
    }

    fn visit(&mut self, function: &Function, index: usize, block: Block) {
        let inst = &function.insts[index];
        let operands = function.list(inst.operands);
        match inst.op {
            op if op.is_pure() && !self.is_needed(inst.result()) => {}
            Op::Load(_) | Op::Store(_) => {
                self.add(folded_address(function, operands[0]).0, Extension::Any);
                self.add_all(&operands[1..], Extension::Any);
            }
            Op::Branch(_) => match folded_comparison(function, operands[0], block) {
                Some((cond, a, b)) => {
                    self.add_all(&[a, b], for_comparison(cond));
                    if !self.is_needed(operands[0]) {
                        self.0[operands[0].index()] = Need::Comparison;
                    }
                }
                None => self.add(operands[0], Extension::Zero),
            },
            Op::Atomic(atomic) if atomic.is_cmpxchg() => {
                self.add_all(operands, Extension::Any);
                if self.is_needed(Value(inst.result().0 + 1)) {
                    self.add(inst.result(), Extension::Any);
                }
            }
            Op::Return => {
                operands
                    .iter()
                    .zip(&function.signature.results)
                    .for_each(|(&value, result)| self.add(value, result.extension));
            }
            Op::Compare(cond) => self.add_all(operands, for_comparison(cond)),
            Op::Cast(Cast::SExt) | Op::Binary(BinOp::AShr | BinOp::SDiv | BinOp::SRem) => {
                self.add_all(operands, Extension::Sign)
            }
            Op::Cast(Cast::ZExt) => self.add_all(operands, Extension::Zero),
            _ => self.add_all(operands, Extension::Any),
        }
    }

    fn add(&mut self, value: Value, wish: Extension) {
        if wish != Extension::Any || !self.is_needed(value) {
            self.0[value.index()] = Need::Register(wish);
        }
    }

    fn add_all(&mut self, values: &[Value], wish: Extension) {
        values.iter().for_each(|&value| self.add(value, wish));
    }
}

fn for_comparison(cond: Cond) -> Extension {
    if cond.is_signed() { Extension::Sign } else { Extension::Any }
}

/// The base and the offset with which a plain load or store reaches `address`.
pub(super) fn folded_address(function: &Function, address: Value) -> (Value, i32) {
    let sum =
        function.producer(address).filter(|(_, inst)| matches!(inst.op, Op::Binary(BinOp::Add)));
    match sum.map(|(_, inst)| function.list(inst.operands)) {
        // The last byte of a 128-bit access must be in reach too.
        Some(&[base, offset]) => match function.constant(offset).map(|offset| offset as i64) {
            Some(offset @ -2048..=2032) => (base, offset as i32),
            _ => (address, 0),
        },
        _ => (address, 0),
    }
}

/// The comparison that a branch on `condition` at the end of `block` can make itself.
pub(super) fn folded_comparison(
    function: &Function,
    condition: Value,
    block: Block,
) -> Option<(Cond, Value, Value)> {
    let (index, inst) = function.producer(condition)?;
    let is_in_block = function.blocks[block.index()].insts.range().contains(&index);
    let comparison = match (inst.op, function.list(inst.operands)) {
        (Op::Compare(cond), &[a, b]) => (cond, a, b),
        // Every compare-exchange that `lower` makes is strong.
        (Op::Atomic(_), &[_, expected, _]) if condition != inst.result() => {
            (Cond::Eq, inst.result(), expected)
        }
        _ => return None,
    };
    (is_in_block && function.ty(comparison.1).bits() <= 64).then_some(comparison)
}
