//! Limits on what a file expands to: its text, the records kept of it, and the work of evaluating it.

use core::cell::Cell;

use crate::error::{Result, error};
use crate::text::limits::{FUZZING_DISCOUNT, MAX_EXPANSION};

/// The records that any file may make. Each takes up to 200 bytes by the time it is in the object.
const FREE_RECORDS: usize = 1 << (22 - FUZZING_DISCOUNT);

/// So many bytes of a file allow it one more record. Compilers write about twenty for each.
const BYTES_PER_RECORD: usize = 8;

/// The operators and equated symbols that any file may have evaluated.
const FREE_STEPS: u64 = 1 << (26 - FUZZING_DISCOUNT);
const STEPS_PER_BYTE: u64 = 4;

pub(super) struct Budget {
    expanded: u64,
    /// Counts round and round, so that the records are counted only once in 256 ticks.
    ticks: u8,
    max_records: usize,
    steps_left: Cell<u64>,
}

impl Budget {
    /// For a file of `len` bytes.
    pub(super) fn new(len: usize) -> Self {
        Self {
            expanded: 0,
            ticks: 0,
            max_records: FREE_RECORDS + len / BYTES_PER_RECORD,
            steps_left: Cell::new(FREE_STEPS + len as u64 * STEPS_PER_BYTE),
        }
    }

    /// Accounts for text that a macro, a repetition or a repeated inclusion is about to produce.
    pub(super) fn charge_text(&mut self, bytes: u64) -> Result<()> {
        self.expanded = self.expanded.saturating_add(bytes);
        if self.expanded <= MAX_EXPANSION {
            return Ok(());
        }
        Err(error!(
            Limit,
            "macros, repetitions and included files expand to more than {} MiB",
            MAX_EXPANSION >> 20
        ))
    }

    /// Tells whether it is time to count the records again.
    #[inline(always)]
    pub(super) fn tick(&mut self) -> bool {
        self.ticks = self.ticks.wrapping_add(1);
        self.ticks == 0
    }

    pub(super) fn check_records(&self, count: usize) -> Result<()> {
        if count <= self.max_records {
            return Ok(());
        }
        Err(error!(
            Limit,
            "the file makes more than {} symbols, references and other records", self.max_records
        ))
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
