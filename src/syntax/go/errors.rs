//! Where a statement is, and the errors of a file.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::ops::Range;

use super::lex::Line;
use crate::error::{Error, ErrorKind, Result};
use crate::text::limits::MAX_ERRORS;

/// Where a statement is.
#[derive(Clone)]
pub(super) struct Origin {
    pub(super) line: Rc<Line>,
    pub(super) span: Range<usize>,
}

impl Origin {
    /// Puts an error on this statement, unless it has a narrower span within the line.
    pub(super) fn blame(&self, error: Error) -> Error {
        self.line.blame(error, self.span.clone())
    }
}

/// The errors so far, each with the serial number of its line. They come from several passes, and so
/// out of order.
#[derive(Default)]
pub(super) struct Errors {
    list: Vec<(usize, Error)>,
    has_hit_limit: bool,
}

impl Errors {
    /// Adds an error that already has its place.
    pub(super) fn push(&mut self, serial: usize, error: Error) {
        if !self.is_full() {
            self.has_hit_limit = error.kind() == ErrorKind::Limit;
            self.list.push((serial, error));
        }
    }

    pub(super) fn report(&mut self, origin: &Origin, error: Error) {
        self.push(origin.line.serial, origin.blame(error));
    }

    /// Whether to give up: there are too many errors, or the file is beyond a limit.
    pub(super) fn is_full(&self) -> bool {
        self.has_hit_limit || self.list.len() >= MAX_ERRORS
    }

    /// Fails with the errors in the order of the source, if there are any.
    pub(super) fn check(mut self) -> Result<(), Vec<Error>> {
        if self.list.is_empty() {
            return Ok(());
        }
        self.list.sort_by_key(|&(serial, _)| serial);
        Err(self.list.into_iter().map(|(_, error)| error).collect())
    }
}
