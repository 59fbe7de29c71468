//! The ops of `tf_device` that fork and join.

use alloc::vec::Vec;

use super::value::Val;
use super::{Expander, Frame, only_region};
use crate::error::{Result, error};
use crate::frontend::mlir::syntax::Op;

const MAX_REPLICAS: i64 = 1 << 16;

impl<'a> Expander<'_, 'a> {
    pub(super) fn parallel_execute(
        &mut self,
        frame: &mut Frame<'a>,
        op: &'a Op,
    ) -> Result<Vec<Val>> {
        self.note_unknown_effect();
        let results = self.in_turn(&op.regions, |this, region| this.block(frame, region, &[]))?;
        Ok(results.into_iter().flatten().collect())
    }

    /// A fork and a join. The branches run one after another, with no barrier between them.
    fn in_turn<I, T>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        mut each: impl FnMut(&mut Self, I) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut previous = None;
        self.side_by_side(items, |this, item| {
            if let Some(previous) = previous {
                let turn = this.graph.turn_after(previous);
                this.go_on_after(&[this.last, turn]);
            }
            let outcome = each(this, item)?;
            previous = Some(this.last);
            Ok(outcome)
        })
    }

    /// The results are grouped by yielded value, and then by replica.
    pub(super) fn replicate(
        &mut self,
        frame: &mut Frame<'a>,
        op: &'a Op,
        operands: &[Val],
    ) -> Result<Vec<Val>> {
        let Some(count @ 1..=MAX_REPLICAS) = self.file.integer(op.attributes, "n")? else {
            return Err(error!(InvalidIr, "`n` must be from 1 to {MAX_REPLICAS}"));
        };
        let count = count as usize;
        let region = only_region(op)?;
        let mut rest = operands;
        let group = |&len: &u32| {
            rest.split_off(..len as usize).filter(|group| [1, count].contains(&group.len()))
        };
        let groups = region.groups.iter().map(group).collect::<Option<Vec<_>>>();
        let groups = groups.ok_or_else(|| {
            error!(
                InvalidIr,
                "each argument needs one value, or one for each of the {count} replicas"
            )
        })?;
        self.note_unknown_effect();
        let replicas = self.in_turn(0..count, |this, replica| {
            this.work += 1 + groups.len() + region.yields.len();
            this.check_size()?;
            // A group of one value is shared by all replicas.
            let arguments =
                Vec::from_iter(groups.iter().map(|group| group[replica % group.len()].clone()));
            this.block(frame, region, &arguments)
        })?;
        Ok((0..region.yields.len())
            .flat_map(|value| replicas.iter().map(move |results| results[value].clone()))
            .collect())
    }
}
