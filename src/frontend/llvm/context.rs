//! The state of the stages that both the module and the body of a function are read with.

use super::attribute::{Groups, Owner, ValueAttributes};
use super::constant::{ConstantReader, Constants};
use super::diagnostics::{Diagnostics, Purpose};
use super::globals::Globals;
use super::metadata::{Holder, Metadata};
use super::tokens::Tokens;
use super::types::{Ty, Types};
use crate::error::Result;
use crate::ir::debug::LocationId;

/// Its methods only hand a stage the stages that it builds on.
pub(super) struct Context<'a> {
    pub(super) tokens: Tokens<'a>,
    pub(super) diagnostics: Diagnostics,
    pub(super) types: Types<'a>,
    pub(super) groups: Groups<'a>,
    pub(super) metadata: Metadata<'a>,
    pub(super) globals: Globals<'a>,
    pub(super) constants: Constants<'a>,
}

impl<'a> Context<'a> {
    pub(super) fn new(source: &'a [u8], purpose: Purpose) -> Self {
        Self {
            tokens: Tokens::new(source),
            diagnostics: Diagnostics::new(purpose),
            types: Types::new(),
            groups: Groups::default(),
            metadata: Metadata::default(),
            globals: Globals::default(),
            constants: Constants::default(),
        }
    }

    /// A context for reading on, which knows all that this one has read, and cannot add to the module.
    pub(super) fn fork(&self) -> Context<'_> {
        Context {
            tokens: self.tokens.clone(),
            diagnostics: self.diagnostics.fork(),
            types: self.types.clone(),
            groups: self.groups.fork(),
            metadata: self.metadata.fork(),
            globals: self.globals.fork(),
            constants: self.constants.fork(),
        }
    }

    pub(super) fn ty(&mut self) -> Result<Ty> {
        self.types.read(&mut self.tokens)
    }

    pub(super) fn expect_type(&mut self, wanted: Ty) -> Result<()> {
        self.types.expect(&mut self.tokens, wanted)
    }

    pub(super) fn value_attributes(&mut self) -> Result<ValueAttributes> {
        ValueAttributes::read(&mut self.tokens, &mut self.types, &mut self.diagnostics)
    }

    pub(super) fn attributes(&mut self, owner: Owner) -> Result<()> {
        self.groups.read_uses(&mut self.tokens, &mut self.diagnostics, owner)
    }

    pub(super) fn attachment(&mut self, holder: Holder) -> Result<Option<LocationId>> {
        self.metadata.read_attachment(&mut self.tokens, &mut self.diagnostics, holder)
    }

    pub(super) fn constant_reader(&mut self) -> ConstantReader<'_, 'a> {
        let Self { tokens, types, globals, constants, .. } = self;
        ConstantReader { tokens, types, globals, constants }
    }
}
