//! Guesses what the moves of an assignment cost at run time.

use alloc::vec::Vec;

use regalloc2::{Block, Function as _};

use super::assignment::{Assignment, Move};
use crate::codegen::mir::Mir;

/// A loop is taken to run four times, and one that is deeper than this no more often than its parent.
const MAX_DEPTH: i32 = 3;

/// Takes the instructions from a block to the last branch back to it for a loop.
#[derive(Default)]
pub(super) struct Loops {
    /// By instruction: how many loops it is in.
    depths: Vec<i32>,
}

impl Loops {
    pub(super) fn find(&mut self, mir: &Mir) {
        self.depths.clear();
        self.depths.resize(mir.insts.len() + 1, 0);
        for (index, block) in mir.blocks.iter().enumerate() {
            let last = mir.block_preds(Block::new(index)).last().map(|it| it.index());
            if let Some(last) = last.filter(|&last| last >= index) {
                self.depths[block.insts.start as usize] += 1;
                self.depths[mir.blocks[last].insts.end as usize] -= 1;
            }
        }
        let mut depth = 0;
        for change in &mut self.depths {
            depth += *change;
            *change = depth;
        }
    }

    pub(super) fn have_spills(&self, assignment: &Assignment) -> bool {
        assignment
            .moves
            .iter()
            .any(|it| it.spill_word().is_some() && self.depths[it.before as usize] > 0)
    }

    pub(super) fn cost(&self, assignment: &Assignment) -> u64 {
        let cost = |it: &Move| {
            let once = if it.spill_word().is_some() { 2 } else { 1 };
            once << (2 * self.depths[it.before as usize].min(MAX_DEPTH))
        };
        assignment.moves.iter().map(cost).sum()
    }
}
