//! Checks atomic sequences against their specification, and audits binaries that have none.

mod finding;
mod options;

pub use finding::{Finding, Severity};
pub use options::Options;
