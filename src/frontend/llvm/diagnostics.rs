//! What there is to say of a text that does not stop the reading of it.

use alloc::vec::Vec;

use hashbrown::HashSet;

use super::lexer::Token;
use super::tokens::Tokens;
use crate::error::{Error, Result, error};

/// What a module is read for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Compilation,
    /// It says what other code should do. Reading goes on after what is valid but unsupported.
    Specification,
}

#[derive(Clone)]
pub(super) struct Warning {
    pub(super) error: Error,
    /// The name that it calls unknown, if it does.
    unknown_name: Option<Vec<u8>>,
}

pub(super) struct Diagnostics {
    pub(super) purpose: Purpose,
    pub(super) warnings: Vec<Warning>,
    /// The names that a warning has called unknown.
    unknown_names: HashSet<Vec<u8>>,
    /// The first reason why a specification could not be compiled.
    pub(super) refusal: Option<Error>,
}

impl Diagnostics {
    pub(super) fn new(purpose: Purpose) -> Self {
        Self { purpose, warnings: Vec::new(), unknown_names: HashSet::new(), refusal: None }
    }

    /// Empty, but it warns of no name again.
    pub(super) fn fork(&self) -> Self {
        Self { unknown_names: self.unknown_names.clone(), ..Self::new(self.purpose) }
    }

    /// Refuses what bears only on the code that is generated. A specification is never compiled, so
    /// there the refusal is kept for whoever tries.
    pub(super) fn refuse_to_compile(&mut self, refusal: Error, token: Token<'_>) -> Result<()> {
        if self.purpose == Purpose::Compilation {
            return Err(refusal);
        }
        self.refusal.get_or_insert(refusal.on_line(token.line));
        Ok(())
    }

    /// Warns, once for each name, of a string attribute or metadata that has no row in `treatment`.
    #[cold]
    pub(super) fn warn_of_unknown(&mut self, tokens: &Tokens<'_>, what: &str, name: Token<'_>) {
        if !self.unknown_names.contains(name.text) {
            let spelling = tokens.spelling(name);
            let warning = error!(Unsupported, "the {what} `{spelling}` is unknown, and ignored");
            let error = warning.at(name.span()).on_line(name.line);
            self.adopt([Warning { error, unknown_name: Some(name.text.into()) }]);
        }
    }

    pub(super) fn warn(&mut self, error: Error) {
        self.warnings.push(Warning { error, unknown_name: None });
    }

    /// Adds the warnings of a fork, less those of names that another has warned of.
    pub(super) fn adopt(&mut self, warnings: impl IntoIterator<Item = Warning>) {
        for warning in warnings {
            if warning.unknown_name.clone().is_none_or(|name| self.unknown_names.insert(name)) {
                self.warnings.push(warning);
            }
        }
    }
}
