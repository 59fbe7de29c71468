//! Register allocation: a quick allocator of our own, and regalloc2 where that is worth its time.
//!
//! The quick one makes the shorter code on the whole, but it knows nothing of loops. So unless it must be quick, a
//! function that it has left with spills in a loop goes to regalloc2 too, and the better result is kept.

mod assignment;
mod cost;
mod quick;
mod thorough;

pub(super) use assignment::{Assignment, Location, MAX_SNAPSHOT_WORDS, Move};

use super::mir::Mir;
use crate::error::Result;
use cost::Loops;
use quick::Quick;
use thorough::Thorough;

/// regalloc2 takes time in proportion to the instructions times the spilled values, or worse.
const MAX_THOROUGH_WORK: usize = 1 << 22;

/// Even with few spills, its time grows faster than the function from about here on.
const MAX_THOROUGH_INSTS: usize = 1 << 15;

#[derive(Default)]
pub(super) struct Allocators {
    quick: Quick,
    /// It is costly to make, and most modules never need it.
    thorough: Option<Thorough>,
    loops: Loops,
    assignments: [Assignment; 2],
}

impl Allocators {
    /// With `is_quick`, it spends no time on better code.
    pub(super) fn allocate(&mut self, mir: &Mir, is_quick: bool) -> Result<&Assignment> {
        let [first, second] = &mut self.assignments;
        let is_usable = self.quick.allocate(mir, first).is_ok() && first.can_keep_spills(mir);
        if !is_usable {
            self.thorough.get_or_insert_default().allocate(mir, second)?;
            return Ok(second);
        }
        let work = mir.insts.len() * first.spill_words as usize;
        let is_too_large = work > MAX_THOROUGH_WORK
            || mir.insts.len() > MAX_THOROUGH_INSTS
            || self.quick.was_over_budget();
        if is_quick || work == 0 || is_too_large {
            return Ok(first);
        }
        self.loops.find(mir);
        if !self.loops.have_spills(first) {
            return Ok(first);
        }
        if self.thorough.get_or_insert_default().allocate(mir, second).is_err() {
            return Ok(first);
        }
        let is_better =
            second.can_keep_spills(mir) && self.loops.cost(second) < self.loops.cost(first);
        Ok(if is_better { second } else { first })
    }
}
