//! The limit on how much the functions of a module may expand to.

use alloc::format;

use crate::error::{Error, Result, error};
use crate::text::limits::FUZZING_DISCOUNT;

/// How many values and operands a module may expand to, besides one for each byte of its text. Clang's
/// IR has about one for ten bytes, but one line that multiplies two `i4096` has 35,000.
const MAX_EXPANSION: usize = 1 << (22 - FUZZING_DISCOUNT);

/// How many values and operands the functions so far have left for the others.
#[derive(Clone, Copy)]
pub(in crate::frontend::llvm) struct Budget(usize);

impl Budget {
    pub(in crate::frontend::llvm) fn new(text_len: usize) -> Self {
        Self(MAX_EXPANSION + text_len)
    }

    pub(super) fn check(self, size: usize) -> Result<()> {
        if size > self.0 { Err(exceeded()) } else { Ok(()) }
    }

    pub(in crate::frontend::llvm) fn spend(&mut self, size: usize) -> Result<()> {
        self.check(size)?;
        self.0 -= size;
        Ok(())
    }
}

#[cold]
fn exceeded() -> Error {
    error!(Limit, "the module expands to too many operations").with_help(format!(
        "the limit is {MAX_EXPANSION} values and operands, and one more for each byte of the text"
    ))
}
