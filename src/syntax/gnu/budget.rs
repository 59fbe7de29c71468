//! Limits on what a file expands to: its text, the records kept of it, and the work of evaluating it.

use core::cell::Cell;

use super::assembler::Assembler;
use crate::error::{Result, error};
use crate::text::limits::{FUZZING_DISCOUNT, MAX_EXPANSION};

/// The records that any file may make. Each takes up to 200 bytes by the time it is in the object.
const FREE_RECORDS: usize = 1 << (22 - FUZZING_DISCOUNT);

/// So many bytes of a file allow it one more record. Compilers write about twenty for each.
const BYTES_PER_RECORD: usize = 8;

/// The operators and equated symbols that any file may have evaluated.
const FREE_STEPS: u64 = 1 << (26 - FUZZING_DISCOUNT);
const STEPS_PER_BYTE: u64 = 4;

/// Records are counted once in so many calls of `tick`.
const TICKS_PER_COUNT: u32 = 256;

#[derive(Default)]
pub(super) struct Budget {
    expanded: u64,
    ticks: u32,
    max_records: usize,
    steps_left: Cell<u64>,
}

impl Budget {
    /// For a file of `len` bytes.
    pub(super) fn new(len: usize) -> Self {
        Self {
            max_records: FREE_RECORDS + len / BYTES_PER_RECORD,
            steps_left: Cell::new(FREE_STEPS + len as u64 * STEPS_PER_BYTE),
            ..Self::default()
        }
    }

    /// Accounts for one step in evaluating an expression.
    pub(super) fn step(&self) -> Result<()> {
        self.steps_left.set(self.steps_left.get().saturating_sub(1));
        self.check_steps()
    }

    pub(super) fn check_steps(&self) -> Result<()> {
        if self.steps_left.get() > 0 {
            return Ok(());
        }
        Err(error!(Limit, "the expressions of this file take too many steps to work out")
            .with_help("long chains of `.set` are followed anew at each use"))
    }
}

impl Assembler<'_> {
    /// Accounts for text that a macro, a repetition or a repeated inclusion is about to produce.
    pub(super) fn charge(&mut self, bytes: u64) -> Result<()> {
        self.budget.expanded = self.budget.expanded.saturating_add(bytes);
        if self.budget.expanded <= MAX_EXPANSION {
            return Ok(());
        }
        Err(error!(
            Limit,
            "macros, repetitions and included files expand to more than {} MiB",
            MAX_EXPANSION >> 20
        ))
    }

    /// Every loop that makes records calls this on each turn.
    #[inline]
    pub(super) fn tick(&mut self) -> Result<()> {
        self.budget.ticks = self.budget.ticks.wrapping_add(1);
        if self.budget.ticks.is_multiple_of(TICKS_PER_COUNT) {
            self.check_records()
        } else {
            Ok(())
        }
    }

    pub(super) fn check_records(&self) -> Result<()> {
        let small = self.symbols.all.len()
            + self.nodes.len()
            + self.fixups.len()
            + self.assumptions.len()
            + self.comments.len()
            + self.chunks.stretch_count
            + self.lines.row_count()
            + self.frames.rule_count;
        // A subsection takes several times the memory of the others.
        if small + 4 * self.chunks.all.len() <= self.budget.max_records {
            return Ok(());
        }
        Err(error!(
            Limit,
            "the file makes more than {} symbols, references and other records",
            self.budget.max_records
        ))
    }
}
