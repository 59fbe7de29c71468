//! The errors and warnings of one run, and the places that they point to.

use alloc::vec::Vec;
use core::ops::Range;

use crate::error::{Error, ErrorKind, Result, error};
use crate::text::limits::MAX_ERRORS;

/// A byte of any of the texts that one run reads, which `Sources` numbers consecutively.
pub(super) type Place = u32;

pub(super) fn span(start: Place, len: usize) -> Range<usize> {
    start as usize..start as usize + len
}

/// Points `error` at the expression that starts at `place`, unless it has a span already.
pub(super) fn at(error: Error, place: Place) -> Error {
    error.at(span(place, 1))
}

/// A name as the object file will have it.
pub(super) fn utf8(name: &[u8]) -> Result<&str> {
    match str::from_utf8(name) {
        Ok(text) if !text.contains('\0') => Ok(text),
        _ => Err(error!(
            Syntax,
            "the name `{}` has a NUL or is not UTF-8",
            crate::text::excerpt(name)
        )),
    }
}

#[derive(Default)]
pub(super) struct Diagnostics {
    pub(super) errors: Vec<Error>,
    pub(super) warnings: Vec<Error>,
    /// Whether a limit is passed. Going on could take for ever, and would only find errors that follow from it.
    pub(super) is_fatal: bool,
}

impl Diagnostics {
    #[cold]
    pub(super) fn report(&mut self, error: Error) {
        if self.is_fatal {
            return;
        }
        self.is_fatal = error.kind() == ErrorKind::Limit;
        self.errors.push(error);
        if self.errors.len() == MAX_ERRORS {
            self.errors.push(error!(Limit, "stopping after {MAX_ERRORS} errors"));
            self.is_fatal = true;
        }
    }

    /// Reports the error, if there is one.
    #[inline]
    pub(super) fn check(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.report(error);
        }
    }

    #[cold]
    pub(super) fn warn(&mut self, warning: Error) {
        if self.warnings.len() < MAX_ERRORS {
            self.warnings.push(warning);
        }
    }
}
