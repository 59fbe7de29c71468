//! Register allocation: a quick allocator of our own, and regalloc2 where that is worth its time.

mod assignment;
mod quick;
mod thorough;

pub(super) use assignment::{Assignment, Location, Move};

use super::frame;
use super::mir::Mir;
use crate::error::Result;
use quick::Quick;
use thorough::Thorough;

#[derive(Default)]
pub(super) struct Allocators {
    quick: Quick,
    thorough: Thorough,
    assignment: Assignment,
}

impl Allocators {
    /// With `is_quick`, it spends no time on better code.
    pub(super) fn allocate(&mut self, mir: &Mir, is_quick: bool) -> Result<&Assignment> {
        let outcome = self.quick.allocate(mir, &mut self.assignment);
        let is_usable = outcome.is_ok() && frame::can_keep_spills(mir, &self.assignment);
        let is_good_enough = is_quick || self.quick.was_over_budget();
        if !(is_usable && is_good_enough) {
            self.thorough.allocate(mir, &mut self.assignment)?;
        }
        Ok(&self.assignment)
    }
}
