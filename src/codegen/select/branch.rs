//! Conditional branches, with their comparisons folded in.

use regalloc2::Operand;

use super::Selector;
use super::compare::Relation;
use super::control::{Target, Way};
use super::insts::Src;
use crate::atomic::Extension;
use crate::codegen::demand::folded_flag;
use crate::codegen::mir::{Arg, InstKind};
use crate::ir::{BinOp, Cond, Op, Span, Value};
use crate::isa::{Fcc, Opcode};

/// One side of a conditional branch.
#[derive(Clone, Copy)]
struct Exit {
    way: Way,
    /// Whether several branches take it.
    is_shared: bool,
}

impl Exit {
    fn sole(way: Way) -> Self {
        Self { way, is_shared: false }
    }

    fn shared(self) -> Self {
        Self { is_shared: true, ..self }
    }
}

impl Selector<'_, '_> {
    /// The IR's edges for true and for false are `first_edge` and the next.
    pub(super) fn branch(&mut self, condition: Value, first_edge: u32) {
        let exits = [first_edge, first_edge + 1]
            .map(|edge| Exit::sole(Way::Edge(edge, self.early_arguments(edge))));
        match folded_flag(self.function, condition, self.block) {
            Some([old, expected]) => {
                let targets = self.targets(exits);
                self.branch_on(Cond::Eq, old, expected, targets)
            }
            None => self.branch_by(condition, exits),
        }
    }

    /// An edge's few constants are made before the branch, so that it may need no block of its own.
    fn early_arguments(&mut self, edge: u32) -> Option<Span> {
        let arguments = self.function.list(self.function.edges[edge as usize].args);
        let constants =
            arguments.iter().filter(|&&value| self.function.constant(value).is_some()).count();
        if (1..=2).contains(&constants) { Some(self.edge_arguments(edge)) } else { None }
    }

    fn targets(&mut self, exits: [Exit; 2]) -> [Target; 2] {
        exits.map(|exit| self.target_for(exit.way, exit.is_shared))
    }

    /// `a && b` and `a || b` become two branches, which costs less than making either a value.
    fn branch_by(&mut self, condition: Value, [then, otherwise]: [Exit; 2]) {
        let is = |value: Value, bit: u128| self.function.constant(value) == Some(bit);
        match self.deferred(condition) {
            Some((Op::Compare(cond), &[a, b])) => {
                let targets = self.targets([then, otherwise]);
                self.branch_on(cond, a, b, targets)
            }
            Some((Op::FloatCompare(cond), &[a, b])) => {
                self.float_flag(cond, a, b);
                let targets = self.targets([then, otherwise]);
                self.end_block(
                    InstKind::Branch(Opcode::BCNEZ, [Arg::Fixed(Fcc::FCC0.into()), Arg::Absent]),
                    &targets,
                )
            }
            Some((Op::Binary(BinOp::Xor), &[a, b])) if is(b, 1) => {
                self.branch_by(a, [otherwise, then])
            }
            Some((Op::Binary(BinOp::And), &[a, b])) => self.branch_by_and(a, b, [then, otherwise]),
            Some((Op::Binary(BinOp::Or), &[a, b])) => self.branch_by_or(a, b, [then, otherwise]),
            Some((Op::Select, &[a, b, no])) if is(no, 0) => {
                self.branch_by_and(a, b, [then, otherwise])
            }
            Some((Op::Select, &[a, yes, b])) if is(yes, 1) => {
                self.branch_by_or(a, b, [then, otherwise])
            }
            _ => {
                let condition = self.extended(condition, Extension::Zero).low;
                let targets = self.targets([then, otherwise]);
                self.branch_if_set(condition, targets);
            }
        }
    }

    fn branch_by_and(&mut self, a: Value, b: Value, [then, otherwise]: [Exit; 2]) {
        let second_test = self.new_target();
        self.branch_by(a, [Exit::sole(Way::Block(second_test)), otherwise.shared()]);
        self.begin(second_test);
        self.branch_by(b, [then, otherwise.shared()]);
    }

    fn branch_by_or(&mut self, a: Value, b: Value, [then, otherwise]: [Exit; 2]) {
        let second_test = self.new_target();
        self.branch_by(a, [then.shared(), Exit::sole(Way::Block(second_test))]);
        self.begin(second_test);
        self.branch_by(b, [then.shared(), otherwise]);
    }

    /// Goes to the first target if `condition` is not zero, and else to the second.
    pub(super) fn branch_if_set(&mut self, condition: Src, targets: [Target; 2]) {
        let register = self.read(condition, Operand::reg_use);
        self.end_block(InstKind::Branch(Opcode::BNEZ, [register, Arg::Absent]), &targets);
    }

    /// Goes to the first target if `a cond b`, and else to the second.
    pub(super) fn branch_on(&mut self, cond: Cond, a: Value, b: Value, mut targets: [Target; 2]) {
        if self.function.ty(a).bits() > 64 {
            let holds = self.compare(cond, a, b).low;
            return self.branch_if_set(holds, targets);
        }
        let test = self.test(cond, a, b);
        let [a, b] = [test.a, test.b].map(|value| self.signed_constant(value));
        // `-1 < x` is `!(x < 0)`, `x < 1` is `!(0 < x)`, and so on: `$zero` needs no instruction. A side
        // of `None` stands for it.
        let (opcode, a, b, is_opposite) = match (test.relation, a, b) {
            (Relation::Less, Some(-1), _) => (Opcode::BLT, Some(test.b), None, true),
            (Relation::Less, _, Some(1)) => (Opcode::BLT, None, Some(test.a), true),
            (Relation::Less, ..) => (Opcode::BLT, Some(test.a), Some(test.b), false),
            (Relation::Below, ..) => (Opcode::BLTU, Some(test.a), Some(test.b), false),
            (Relation::Equal, ..) => (Opcode::BEQ, Some(test.a), Some(test.b), false),
        };
        if test.is_negated != is_opposite {
            targets.reverse();
        }
        let [a, b] = [a, b]
            .map(|side| side.map_or(Src::Zero, |value| self.extended(value, test.extension).low));
        self.branch_between(opcode, a, b, targets);
    }

    /// Goes to the first target if the branch `opcode` is taken on `a` and `b`, and else to the second.
    pub(super) fn branch_between(&mut self, opcode: Opcode, a: Src, b: Src, targets: [Target; 2]) {
        let first = self.read(a, Operand::reg_use);
        let kind = match (opcode, b) {
            (Opcode::BEQ, Src::Zero) => InstKind::Branch(Opcode::BEQZ, [first, Arg::Absent]),
            _ => InstKind::Branch(opcode, [first, self.read(b, Operand::reg_use)]),
        };
        self.end_block(kind, &targets);
    }
}
