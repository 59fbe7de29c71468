//! Conditional branches, with their comparisons folded in.

use regalloc2::Operand;

use super::Selector;
use super::compare::Relation;
use super::control::{Target, Way};
use super::insts::Src;
use crate::atomic::Extension;
use crate::codegen::demand::folded_flag;
use crate::codegen::mir::{Arg, Kind};
use crate::ir::function::Span;
use crate::ir::{BinOp, Cond, Op, Value};
use crate::isa::{Fcc, Opcode};

/// A way, and whether several branches take it.
type Exit = (Way, bool);

impl Selector<'_, '_> {
    /// The IR's edges for true and for false are `first_edge` and the next.
    pub(super) fn branch(&mut self, condition: Value, first_edge: u32) {
        let exits = [first_edge, first_edge + 1]
            .map(|edge| (Way::Edge(edge, self.early_arguments(edge)), false));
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
        (1..=2).contains(&constants).then(|| self.edge_arguments(edge))
    }

    fn targets(&mut self, exits: [Exit; 2]) -> [Target; 2] {
        exits.map(|(way, is_shared)| self.target_for(way, is_shared))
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
                    Kind::Branch(Opcode::BCNEZ, [Arg::Fixed(Fcc::FCC0.into()), Arg::Absent]),
                    &targets,
                )
            }
            Some((Op::Binary(BinOp::Xor), &[a, b])) if is(b, 1) => {
                self.branch_by(a, [otherwise, then])
            }
            Some((Op::Binary(BinOp::And), &[a, b])) => {
                self.branch_by_both(a, b, true, [then, otherwise])
            }
            Some((Op::Binary(BinOp::Or), &[a, b])) => {
                self.branch_by_both(a, b, false, [then, otherwise])
            }
            Some((Op::Select, &[a, b, no])) if is(no, 0) => {
                self.branch_by_both(a, b, true, [then, otherwise])
            }
            Some((Op::Select, &[a, yes, b])) if is(yes, 1) => {
                self.branch_by_both(a, b, false, [then, otherwise])
            }
            _ => {
                let condition = self.extended(condition, Extension::Zero).low;
                let targets = self.targets([then, otherwise]);
                self.branch_if_set(condition, targets);
            }
        }
    }

    /// `b` decides if `a` is `go_on`, and otherwise `a` does.
    fn branch_by_both(&mut self, a: Value, b: Value, go_on: bool, mut exits: [Exit; 2]) {
        let second = self.new_target();
        let (undecided, decided) = if go_on { (0, 1) } else { (1, 0) };
        exits[decided].1 = true;
        let mut first_exits = exits;
        first_exits[undecided] = (Way::Block(second), false);
        self.branch_by(a, first_exits);
        self.begin(second);
        self.branch_by(b, exits);
    }

    pub(super) fn branch_if_set(&mut self, condition: Src, targets: [Target; 2]) {
        let register = self.read(condition, Operand::reg_use);
        self.end_block(Kind::Branch(Opcode::BNEZ, [register, Arg::Absent]), &targets);
    }

    pub(super) fn branch_on(&mut self, cond: Cond, a: Value, b: Value, mut targets: [Target; 2]) {
        if self.function.ty(a).bits() > 64 {
            let holds = self.compare(cond, a, b).low;
            return self.branch_if_set(holds, targets);
        }
        let test = self.test(cond, a, b);
        let [a, b] = [test.a, test.b].map(|value| self.signed_constant(value));
        // `-1 < x` is `!(x < 0)`, `x < 1` is `!(0 < x)`, and so on: `$zero` needs no instruction.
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

    pub(super) fn branch_between(&mut self, opcode: Opcode, a: Src, b: Src, targets: [Target; 2]) {
        let first = self.read(a, Operand::reg_use);
        let kind = match (opcode, b) {
            (Opcode::BEQ, Src::Zero) => Kind::Branch(Opcode::BEQZ, [first, Arg::Absent]),
            _ => Kind::Branch(opcode, [first, self.read(b, Operand::reg_use)]),
        };
        self.end_block(kind, &targets);
    }
}
