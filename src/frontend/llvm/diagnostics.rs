//! What there is to say of a text that does not stop the reading of it.

use alloc::vec::Vec;

use hashbrown::HashSet;

use super::lexer::Token;
use super::tokens::Tokens;
use crate::error::{Error, Result, error};
use crate::ir;

/// What a module is read for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Compilation,
    /// It says what other code should do. Reading goes on after what is valid but unsupported.
    Specification,
}

pub(super) struct Diagnostics<'a> {
    pub(super) purpose: Purpose,
    warnings: Vec<Error>,
    /// The names that a warning has called unknown.
    unknown_names: HashSet<&'a [u8]>,
    /// The first reason why a specification could not be compiled.
    refusal: Option<Error>,
}

impl<'a> Diagnostics<'a> {
    pub(super) fn new(purpose: Purpose) -> Self {
        Self { purpose, warnings: Vec::new(), unknown_names: HashSet::new(), refusal: None }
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
    pub(super) fn warn_of_unknown(&mut self, tokens: &Tokens<'_>, what: &str, name: Token<'a>) {
        if self.unknown_names.insert(name.text) {
            let spelling = tokens.spelling(name);
            let warning = error!(Unsupported, "the {what} `{spelling}` is unknown, and ignored");
            self.warnings.push(warning.at(name.span()).on_line(name.line));
        }
    }

    pub(super) fn warn(&mut self, warning: Error) {
        self.warnings.push(warning);
    }

    /// The code generator reports what is left in the module.
    pub(super) fn leave_in(self, module: &mut ir::Module) {
        module.warnings = self.warnings;
        module.refusal = self.refusal;
    }
}
