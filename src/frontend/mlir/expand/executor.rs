//! `tf_executor.graph`, in which only values and tokens give an order.

use alloc::vec::Vec;

use super::value::{Item, Val};
use super::{Expander, Frame, only_region};
use crate::error::{Result, error};
use crate::frontend::mlir::ops::OpKind;
use crate::frontend::mlir::syntax::{Op, Region};
use crate::ir::Span;
use crate::text;

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Not,
    Begun,
    Done,
}

/// Orders the ops of a graph, by their positions, so that each comes after those that it uses.
struct Walk<'w> {
    ops: &'w [Op],
    uses: &'w [u32],
    makers: &'w [Option<u32>],
    region: &'w Region,
    visits: Vec<Visit>,
    order: Vec<usize>,
}

impl Walk<'_> {
    fn op(&self, position: usize) -> &Op {
        &self.ops[self.region.ops[position] as usize]
    }

    /// The op of the graph that makes the value of a use.
    fn maker(&self, used: u32) -> Option<usize> {
        self.region.ops.binary_search(&self.makers[self.uses[used as usize] as usize]?).ok()
    }

    /// A depth-first search. Each op on the path has the uses that are still to be followed.
    fn visit(&mut self, root: usize) -> Result<()> {
        let mut path = Vec::<(usize, Span)>::new();
        let mut next = Some(root);
        loop {
            if let Some(position) = next.take() {
                match self.visits[position] {
                    Visit::Done => {}
                    Visit::Begun => {
                        let error =
                            error!(InvalidIr, "the graph has a cycle: this op depends on itself");
                        return Err(error.at(self.op(position).name.range()));
                    }
                    Visit::Not => {
                        self.visits[position] = Visit::Begun;
                        path.push((position, self.op(position).all_uses));
                    }
                }
            }
            let Some((position, uses)) = path.last_mut() else { return Ok(()) };
            if uses.len() != 0 {
                next = self.maker(uses.start);
                uses.start += 1;
            } else {
                self.visits[*position] = Visit::Done;
                self.order.push(*position);
                path.pop();
            }
        }
    }
}

impl<'a> Expander<'_, 'a> {
    pub(super) fn executor_graph(
        &mut self,
        frame: &mut Frame<'a>,
        graph: &'a Op,
    ) -> Result<Vec<Val>> {
        let region = only_region(graph)?;
        let start = self.last;
        let derives = self.unit.options.derives_edges && self.awaits_edges(frame, region);
        // What `convert_graph_def` prints fetches nothing, and TensorFlow leaves it whole.
        let is_whole = frame.function.name == "main"
            && !self.file.has(frame.function.attributes, "tf.entry_function");
        let kept = self.kept_ops(frame, graph, derives || is_whole)?;
        let mut conflicts = if derives { Some(self.conflicts(&kept)?) } else { None };
        let mut ends = Vec::new();
        for (position, &op) in kept.iter().enumerate() {
            let op = self.deeper(|this| this.op(frame, op, start))?;
            if let Some(conflicts) = &mut conflicts {
                self.add_conflicts(conflicts, position, &op)?;
            }
            ends.push(op.exit);
        }
        let mut results = self.finish_block(frame, region, start, ends)?;
        results.retain(|result| !matches!(result.item, Item::Token));
        Ok(results)
    }

    /// Whether TensorFlow's analysis has yet to give the graph its edges: it has parallel ids, or no token in use.
    fn awaits_edges(&self, frame: &Frame<'_>, region: &Region) -> bool {
        let ops = || region.ops.iter().map(|&op| &self.file.ops[op as usize]);
        // The last result of an island or a trigger is its token.
        let is_token = |&value: &u32| {
            frame.function.makers[value as usize].is_some_and(|maker| {
                let maker = &self.file.ops[maker as usize];
                matches!(maker.kind, OpKind::Island | OpKind::Trigger)
                    && value + 1 == maker.results.end
            })
        };
        let fetches_token = self.file.uses[region.yields.range()].iter().any(is_token);
        ops().any(|op| self.tagged(op).is_some())
            || !fetches_token && ops().all(|op| op.operands.len() == 0)
    }

    /// The ops that the fetch needs, each after those that it uses. Warns of each effect that is dropped.
    fn kept_ops(&mut self, frame: &Frame<'_>, graph: &'a Op, keeps_all: bool) -> Result<Vec<u32>> {
        let file = self.file;
        let region = only_region(graph)?;
        let new_walk = || Walk {
            ops: &file.ops,
            uses: &file.uses,
            makers: &frame.function.makers,
            region,
            visits: alloc::vec![Visit::Not; region.ops.len()],
            order: Vec::new(),
        };
        let mut all = new_walk();
        let mut fetched = new_walk();
        self.work += graph.all_uses.len() + region.ops.len();
        for position in 0..region.ops.len() {
            all.visit(position)?;
        }
        for used in region.yields.start..region.yields.end {
            if let Some(root) = fetched.maker(used) {
                fetched.visit(root)?;
            }
        }
        let mut kept = Vec::new();
        for position in all.order {
            if keeps_all || fetched.visits[position] == Visit::Done {
                kept.push(region.ops[position]);
            } else {
                self.warn_of_dropped(region.ops[position]);
            }
        }
        Ok(kept)
    }

    fn warn_of_dropped(&mut self, index: u32) {
        let file = self.file;
        let is_stateless = |op: &Op| {
            file.is_true(op.attributes, "is_stateless")
                || file.text(op.name) == b"tf.PartitionedCall"
        };
        let inner = &file.ops[file.ops[index as usize].first_inner as usize..=index as usize];
        for op in inner.iter().filter(|op| op.kind.may_have_effect() && !is_stateless(op)) {
            let name = file.string(op.attributes, "name").ok().flatten();
            let name = name.map_or_else(Default::default, |name| {
                alloc::format!(" (`{}`)", name.escape_debug())
            });
            let kind = text::excerpt(file.text(op.name));
            self.warn(
                op,
                error!(
                    InvalidIr,
                    "`{kind}`{name} is dropped, as in TensorFlow, since nothing fetches it"
                ),
            );
        }
    }
}
