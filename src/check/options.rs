//! The machine that code is judged for.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::vec::Vec;

use super::all_rules;
use super::finding::Rule;
use crate::error::{Result, error};
use crate::isa::{Cpu, FeatureChanges};

/// How to check or to audit.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Options {
    pub(super) cpu: Option<Cpu>,
    pub(super) features: FeatureChanges,
    pub(super) warns_of_erratum: bool,
    pub(super) returns_on_stack: bool,
    pub(super) follows_go: bool,
    /// Whether an audit also lists the plain AM* words that it takes for data, unless a symbol says that they are.
    pub(super) lists_strays: bool,
    /// A bit for each of [`all_rules`].
    allowed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            cpu: None,
            features: FeatureChanges::default(),
            warns_of_erratum: true,
            returns_on_stack: false,
            follows_go: false,
            lists_strays: false,
            allowed: 0,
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
    pub fn returns_on_stack(self, on: bool) -> Self {
        Self { returns_on_stack: on, ..self }
    }

    /// Whether a check takes functions to have their arguments and results on the stack, as Go's assembly
    /// routines do, and not where C has them.
    pub fn go_convention(self, on: bool) -> Self {
        Self { follows_go: on, ..self }
    }

    /// Drops the findings of the rule with this name. If a run cannot be judged past such a fault, as after
    /// a wrong result, the verdict of a check is unsupported.
    pub fn allow(self, rule: &str) -> Result<Self> {
        let Some(number) = all_rules().position(|known| known.name == rule) else {
            let names: BTreeSet<&str> = all_rules().map(|rule| rule.name).collect();
            let help = format!("the rules are {}", Vec::from_iter(names).join(", "));
            return Err(
                error!(Syntax, "there is no rule `{}`", rule.escape_debug()).with_help(help)
            );
        };
        Ok(Self { allowed: self.allowed | 1 << number, ..self })
    }

    #[inline]
    pub(super) fn allows(self, rule: Rule) -> bool {
        self.allowed != 0
            && all_rules()
                .position(|known| known.name == rule.name)
                .is_some_and(|it| self.allowed >> it & 1 == 1)
    }

    /// Whether to warn of AM* instructions without `_db`, with which an LA664 can lose updates. It is
    /// on by default.
    pub fn erratum_workaround(self, on: bool) -> Self {
        Self { warns_of_erratum: on, ..self }
    }
}
