//! GNU syntax.

pub(super) mod listing;
pub(super) mod parse;
