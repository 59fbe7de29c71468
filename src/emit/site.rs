//! Places that a JIT changes once the code is in memory.

use super::deferred::Task;
use super::{Assembler, Label};
use crate::error::error;
use crate::isa::Gpr;

/// Instructions that may be replaced, from [`Assembler::patchable`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site(Label);

/// An aligned literal of 8 bytes that may be replaced, from [`Assembler::patchable_literal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LiteralSite(Label);

impl Site {
    /// Its first instruction, for [`Code::offset`](super::Code::offset).
    pub fn label(self) -> Label {
        self.0
    }
}

impl LiteralSite {
    /// The literal, for [`Code::offset`](super::Code::offset).
    pub fn label(self) -> Label {
        self.0
    }
}

impl Assembler {
    /// Appends what `emit` does, and `nop`s up to exactly `size` bytes. More than that is an error, also if it
    /// comes from widening a branch.
    ///
    /// Only one word can be replaced while other threads may run it.
    pub fn patchable(&mut self, size: usize, emit: impl FnOnce(&mut Self)) -> Site {
        let start = self.here();
        self.deferred().sites.push((start, size));
        let first = self.code.words.len();
        emit(self);
        self.end_site(start, first, size);
        Site(start)
    }

    fn end_site(&mut self, start: Label, first_word: usize, size: usize) {
        /// Far above any sequence, and low enough that a mistaken size does not fill the memory.
        const MAX_SIZE: usize = 1 << 16;
        if !size.is_multiple_of(4) || !(4..=MAX_SIZE).contains(&size) {
            let error = error!(Operand, "a patchable site cannot have {size} bytes");
            return self.fail(error.with_help("its size is a multiple of 4, from 4 to 65536"));
        }
        let used = 4 * self.code.words.len().saturating_sub(first_word);
        if used > size {
            return self.fail(error!(Operand, "{used} bytes overflow a patchable site of {size}"));
        }
        for _ in 0..(size - used) / 4 {
            self.nop();
        }
        let end = self.here();
        self.deferred().tasks.push(Task::KeepSize { start, end, size });
    }

    /// As [`load_literal`](Self::load_literal), from a literal of its own. One aligned store replaces that,
    /// even while other threads run. Followed by `jr` or `jirl`, it makes a patchable jump of any distance.
    pub fn patchable_literal(&mut self, rd: Gpr, value: u64) -> LiteralSite {
        let literal = self.label();
        let deferred = self.deferred();
        deferred.pool.patchable.push((value, literal));
        deferred.sites.push((literal, 8));
        self.load_from(rd, literal);
        LiteralSite(literal)
    }
}
