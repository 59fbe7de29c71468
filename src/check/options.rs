//! The machine that code is judged for.

use crate::isa::{Cpu, FeatureChanges};

/// How to check or to audit.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Options {
    pub(super) cpu: Option<Cpu>,
    pub(super) features: FeatureChanges,
    pub(super) warns_of_erratum: bool,
    pub(super) returns_on_stack: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            cpu: None,
            features: FeatureChanges::default(),
            warns_of_erratum: true,
            returns_on_stack: false,
        }
    }
}

impl Options {
    /// A check is for the CPU that the specification names, or else for [`Cpu::GENERIC`]. An audit
    /// takes every instruction.
    pub fn new() -> Self {
        Self::default()
    }

    /// Judges all code for `cpu`.
    pub fn cpu(self, cpu: Cpu) -> Self {
        Self { cpu: Some(cpu), ..self }
    }

    /// Changes the features of the CPU.
    pub fn features(self, features: FeatureChanges) -> Self {
        Self { features, ..self }
    }

    /// Whether an audit takes functions to return nothing in registers, as Go's assembly routines do.
    /// A check always follows the C convention.
    pub fn returns_on_stack(self, on: bool) -> Self {
        Self { returns_on_stack: on, ..self }
    }

    /// Whether to warn of AM* instructions without `_db`, with which an LA664 can lose updates. It is
    /// on by default.
    pub fn erratum_workaround(self, on: bool) -> Self {
        Self { warns_of_erratum: on, ..self }
    }
}
