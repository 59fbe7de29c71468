//! Plain blocks, and calls.

use alloc::vec::Vec;

use super::value::Val;
use super::{Expander, Frame};
use crate::error::{Result, error};
use crate::frontend::mlir::syntax::{Function, Region};
use crate::ir::Effect;

impl<'a> Expander<'_, 'a> {
    /// Expands a block as the next step of the current op, and returns what it yields.
    ///
    /// Its effects keep the order of the text, or if edges are derived only that of their conflicts.
    pub(super) fn block(
        &mut self,
        frame: &mut Frame<'a>,
        region: &Region,
        arguments: &[Val],
    ) -> Result<Vec<Val>> {
        if arguments.len() != region.arguments.len() {
            return Err(error!(
                InvalidIr,
                "{} values are passed, where {} are taken",
                arguments.len(),
                region.arguments.len()
            ));
        }
        frame.set(region.arguments, arguments.iter().cloned());
        let start = self.last;
        let mut last_observable = None;
        let mut ends = Vec::new();
        let mut conflicts =
            if self.unit.options.derives_edges { Some(self.conflicts(&region.ops)?) } else { None };
        for (position, &op) in region.ops.iter().enumerate() {
            let op = self.deeper(|this| this.op(frame, op, start))?;
            match &mut conflicts {
                Some(conflicts) => self.add_conflicts(conflicts, position, &op)?,
                None if op.is_observable => {
                    if let Some(earlier) = last_observable {
                        self.graph.must_precede(earlier, op.entry);
                    }
                    last_observable = Some(op.exit);
                }
                None => {}
            }
            ends.push(op.exit);
        }
        self.finish_block(frame, region, start, ends)
    }

    /// Goes on after `ends` and after what the block yields, and returns that.
    pub(super) fn finish_block(
        &mut self,
        frame: &Frame<'a>,
        region: &Region,
        start: Effect,
        mut ends: Vec<Effect>,
    ) -> Result<Vec<Val>> {
        let yields = frame.get(self.file, region.yields)?;
        // A value from before the block may be yielded without any op of the block having used it.
        let passed_on =
            yields.iter().filter_map(|value| value.origin.node).filter(|node| node.0 < start.0);
        ends.extend(passed_on);
        // A block of one op, as most islands are, needs no node of its own.
        if !matches!(ends[..], [only] if only.0 > start.0) {
            ends.push(start);
        }
        self.go_on_after(&ends);
        Ok(yields)
    }

    pub(super) fn call(&mut self, name: &str, arguments: &[Val]) -> Result<Vec<Val>> {
        let function = self.file.function(name).filter(|function| function.body.is_some());
        let function = function.ok_or_else(|| {
            error!(Symbol, "the module does not define `@{}`", name.escape_debug())
        })?;
        self.inline(function, arguments)
    }

    pub(super) fn inline(&mut self, function: &'a Function, arguments: &[Val]) -> Result<Vec<Val>> {
        self.work += function.makers.len();
        self.check_size()?;
        for (argument, value) in function.arguments.iter().zip(arguments) {
            self.check_types(core::slice::from_ref(&argument.ty), core::slice::from_ref(value))?;
        }
        let mut frame = Frame { function, values: alloc::vec![None; function.makers.len()] };
        let results = match &function.body {
            Some(body) => self.block(&mut frame, body, arguments)?,
            None => Vec::new(),
        };
        if results.len() != function.results.len() {
            return Err(error!(
                InvalidIr,
                "`@{}` returns {} values, not {}",
                function.name,
                results.len(),
                function.results.len()
            ));
        }
        self.check_types(self.file.types(function.results), &results)?;
        Ok(results)
    }
}
