//! `switch`: a jump table where the cases are dense, and bisection elsewhere.

use alloc::vec::Vec;
use core::cmp::Reverse;

use hashbrown::HashMap;
use regalloc2::Operand;

use super::Selector;
use super::control::{Target, Way};
use super::insts::In;
use super::value::extended_constant;
use crate::atomic::Extension;
use crate::codegen::mir::{InstKind, Remat};
use crate::codegen::references::Reference;
use crate::ir::{Block, Cond, Op, Span, Value};
use crate::isa::Opcode;
use crate::module::SymbolId;

/// Up to this many cases are tried in turn.
const LINEAR_CASES: usize = 4;
/// A table has at most so many entries for each case.
const ENTRIES_PER_CASE: u128 = 10;

#[derive(Clone, Copy)]
struct Case {
    /// The constant, in the extension of the switch.
    number: i128,
    constant: Value,
    edge: u32,
}

#[derive(Clone, Copy)]
struct Switch {
    value: Value,
    extension: Extension,
    /// The edge for values that no case has, unless there are none.
    default: Option<u32>,
}

impl Selector<'_, '_> {
    /// The IR's edge for the default is `default_edge`, and those of the cases follow it.
    pub(super) fn switch(&mut self, value: Value, constants: &[Value], default_edge: u32) {
        let function = self.function;
        let ty = self.function.ty(value);
        let Some(&first) = constants.first() else {
            return self.jump(Way::Edge(default_edge, None));
        };
        let extension =
            if ty.bits() >= 64 { Extension::Sign } else { self.cheapest_extension(value, first) };
        // The extension is made here, once for all the comparisons.
        self.extended(value, extension);
        let case = |(&constant, edge)| {
            let bits = function.constant(constant).unwrap_or(0);
            Case { number: extended_constant(ty, bits, extension), constant, edge }
        };
        let mut cases: Vec<Case> = constants.iter().zip(default_edge + 1..).map(case).collect();
        cases.sort_unstable_by_key(|case| case.number);
        let default_block = function.edges[default_edge as usize].target;
        let default = if matches!(function.insts_of(default_block)[0].op, Op::Unreachable) {
            self.drop_edge(default_edge);
            None
        } else {
            Some(default_edge)
        };
        self.search(Switch { value, extension, default }, &cases);
    }

    fn search(&mut self, switch: Switch, cases: &[Case]) {
        if cases.len() <= LINEAR_CASES {
            return self.try_in_turn(switch, cases);
        }
        let span = cases[cases.len() - 1].number.abs_diff(cases[0].number);
        if span < ENTRIES_PER_CASE * cases.len() as u128
            && self.function.ty(switch.value).bits() <= 64
            && !self.function.forbids_jump_tables
        {
            return self.table(switch, cases);
        }
        // Splits at the widest gap near the middle, so that a dense run tends to stay whole.
        let gap = |&at: &usize| {
            (cases[at].number.abs_diff(cases[at - 1].number), Reverse(at.abs_diff(cases.len() / 2)))
        };
        let middle = (cases.len() / 4..=3 * cases.len() / 4).max_by_key(gap).unwrap_or(1);
        let targets = [self.new_target(), self.new_target()];
        let less = if switch.extension == Extension::Sign { Cond::Slt } else { Cond::Ult };
        self.branch_on(less, switch.value, cases[middle].constant, targets);
        for (target, half) in targets.into_iter().zip([&cases[..middle], &cases[middle..]]) {
            self.begin(target);
            self.search(switch, half);
        }
    }

    fn try_in_turn(&mut self, switch: Switch, cases: &[Case]) {
        // Without a default, the last case needs no test.
        let (tried, otherwise) = match switch.default {
            Some(default) => (cases, default),
            None => (&cases[..cases.len() - 1], cases[cases.len() - 1].edge),
        };
        for case in tried {
            let targets = [self.target_for(Way::Edge(case.edge, None), false), self.new_target()];
            self.branch_on(Cond::Eq, switch.value, case.constant, targets);
            self.begin(targets[1]);
        }
        self.jump(Way::Edge(otherwise, None));
    }

    /// Jumps through a table, in which each entry is the distance from itself to its block.
    fn table(&mut self, switch: Switch, cases: &[Case]) {
        let lowest = cases[0].number;
        let highest = cases[cases.len() - 1].number;
        // A few more entries save the subtraction.
        let lowest = if (0..=4).contains(&lowest) { 0 } else { lowest };
        let value = self.extended(switch.value, switch.extension).low;
        let index = self.displaced(value, (lowest as i64).wrapping_neg());
        if let Some(default) = switch.default {
            let targets = [self.target_for(Way::Edge(default, None), true), self.new_target()];
            let last = self.constant((highest - lowest) as i64);
            self.branch_between(Opcode::BLTU, last, index, targets);
            self.begin(targets[1]);
        }
        let (symbol, successors) = self.fill_table(switch, cases, lowest);
        let start = self.materialize(Remat::Near(symbol, 0));
        let entry = self.op(Opcode::ALSL_D, &[index.into(), start.into(), In::Imm(2)]);
        let distance = self.ri(Opcode::LD_W, entry, 0);
        let destination = self.rr(Opcode::ADD_D, entry, distance);
        self.read(destination, Operand::reg_use);
        self.end_block(InstKind::JumpThrough, &successors);
    }

    /// Returns the table's symbol, and each of its targets once.
    fn fill_table(
        &mut self,
        switch: Switch,
        cases: &[Case],
        lowest: i128,
    ) -> (SymbolId, Vec<Target>) {
        let mut targets = HashMap::<Block, Target>::new();
        let mut successors = Vec::new();
        let mut rest = cases.iter().peekable();
        let start = self.mir.table_entries.len() as u32;
        for number in lowest..=cases[cases.len() - 1].number {
            let case = rest.next_if(|case| case.number == number);
            // Without a default, no value falls in a gap, so any edge will do there.
            let edge = case.map(|case| case.edge).or(switch.default).unwrap_or(cases[0].edge);
            // Edges to one block have the same arguments.
            let target =
                *targets.entry(self.function.edges[edge as usize].target).or_insert_with(|| {
                    let target = self.target_for(Way::Edge(edge, None), case.is_none());
                    successors.push(target);
                    target
                });
            self.table_entry(target);
        }
        let symbol = self.references.symbol(Reference::Table(self.mir.tables.len()));
        self.mir.tables.push((symbol, Span { start, end: self.mir.table_entries.len() as u32 }));
        (symbol, successors)
    }
}
