//! The function that is being built, and the reading of operands into it.

use alloc::vec::Vec;

use super::budget::Budget;
use super::landing::LandingPads;
use super::locals::{Locals, Typed};
use super::phi::Phis;
use crate::error::{Error, Result, error};
use crate::frontend::llvm::constant::{Constant, Expression};
use crate::frontend::llvm::context::Context;
use crate::frontend::llvm::lexer::{Token, TokenKind};
use crate::frontend::llvm::protector::Alloca;
use crate::frontend::llvm::tokens::Tokens;
use crate::frontend::llvm::types::{Ty, Types};
use crate::ir::function::Def;
use crate::ir::legalize::Parts;
use crate::ir::{Block, Builder, Global, Type, Value};

/// One function, while its instructions are read.
pub(super) struct Body<'r, 'a> {
    pub(super) context: &'r mut Context<'a>,
    pub(super) builder: Builder,
    pub(super) locals: &'r mut Locals<'a>,
    pub(super) phis: &'r mut Phis<'a>,
    pub(super) allocas: &'r mut Vec<Alloca>,
    pub(super) pads: LandingPads,
    pub(super) budget: Budget,
    /// The lanes of the vectors that have been defined. Each may become an instruction of its own.
    pub(super) lane_count: usize,
    pub(super) global: Global,
    /// The type that the function returns.
    pub(super) result: Ty,
}

impl<'a> Body<'_, 'a> {
    pub(super) fn tokens(&mut self) -> &mut Tokens<'a> {
        &mut self.context.tokens
    }

    pub(super) fn types(&mut self) -> &mut Types<'a> {
        &mut self.context.types
    }

    /// Reads the type of a scalar or a vector.
    pub(super) fn single_type(&mut self) -> Result<(Ty, Type)> {
        self.context.types.read_single(&mut self.context.tokens)
    }

    /// The values and operands that the function has expanded to so far.
    pub(super) fn expanded_size(&self) -> usize {
        let function = &self.builder.function;
        function.values.len() + function.operands.len() + self.locals.part_count() + self.lane_count
    }

    /// Lists of operands can be far longer than their text too, so they are checked as they grow.
    pub(super) fn check_budget(&self) -> Result<()> {
        self.budget.check(self.expanded_size() + self.phis.incoming_count())
    }

    pub(super) fn define(&mut self, name: Option<Token<'a>>, value: Typed) -> Result<()> {
        if value.ty.is_vector() {
            self.lane_count += self.builder.ty(value.parts[0]).lanes() as usize;
        }
        self.locals.define_value(name, value, self.context, &mut self.builder.function)
    }

    /// `%name`, as a block.
    pub(super) fn block(&mut self) -> Result<Block> {
        let name = self.tokens().expect_kind(TokenKind::Local, "a block")?;
        self.locals.block(name, &self.context.tokens, &mut self.builder)
    }

    /// `label %name`
    pub(super) fn label(&mut self) -> Result<Block> {
        self.tokens().expect_word("label")?;
        self.block()
    }

    /// An operand that is a scalar or a vector.
    pub(super) fn value(&mut self, ty: Ty) -> Result<Value> {
        let single = ty.single().ok_or_else(|| self.context.types.no_values(ty))?;
        if let Some(name) = self.tokens().take(TokenKind::Local) {
            return Ok(self.locals.value(name, ty, self.context, &mut self.builder)?[0]);
        }
        if single.is_vector() {
            let lanes = self.context.constant_reader().lanes(ty)?;
            return Ok(self.constant_leaf(single, &lanes));
        }
        let constant = self.context.constant_reader().scalar_operand(ty)?;
        Ok(self.constant_or_undefined(single, constant))
    }

    /// A scalar or a vector after its type.
    pub(super) fn typed_value(&mut self) -> Result<(Ty, Value)> {
        let (ty, _) = self.single_type()?;
        Ok((ty, self.value(ty)?))
    }

    /// A scalar or a vector after its type, of which `is_wanted` must hold. `wanted` says that in words.
    #[inline]
    pub(super) fn typed_value_if(
        &mut self,
        is_wanted: impl FnOnce(Ty) -> bool,
        wanted: &str,
    ) -> Result<(Ty, Value)> {
        let span = self.tokens().peek().span();
        let (ty, value) = self.typed_value()?;
        if !is_wanted(ty) {
            let name = self.types().name(ty);
            return Err(error!(InvalidIr, "expected {wanted}, found `{name}`").at(span));
        }
        Ok((ty, value))
    }

    /// A scalar after its type.
    pub(super) fn typed_scalar(&mut self) -> Result<(Ty, Value)> {
        let (ty, _) = self.context.types.read_scalar(&mut self.context.tokens)?;
        Ok((ty, self.value(ty)?))
    }

    /// A scalar or a vector after its type, which must be `ty`.
    pub(super) fn value_of_type(&mut self, ty: Ty) -> Result<Value> {
        self.context.expect_type(ty)?;
        self.value(ty)
    }

    /// `, ptr ADDRESS`
    pub(super) fn next_address(&mut self) -> Result<Value> {
        if self.tokens().eat_comma_and(b" ptr ") {
            self.tokens().refuse_other_pointer()?;
            return self.value(Ty::PTR);
        }
        self.tokens().expect(b',')?;
        self.value_of_type(Ty::PTR)
    }

    /// An operand of any type.
    pub(super) fn parts(&mut self, ty: Ty) -> Result<Parts> {
        // `value` has the message for `void`.
        if ty.single().is_some() || ty == Ty::VOID {
            return Ok(Parts::from_slice(&[self.value(ty)?]));
        }
        let leaves = self.types().leaves(ty)?;
        if let Some(name) = self.tokens().take(TokenKind::Local) {
            return self
                .locals
                .value(name, ty, self.context, &mut self.builder)
                .map(Parts::from_slice);
        }
        let mut constants = Vec::new();
        self.context.constant_reader().operand(ty, &mut constants)?;
        let mut rest = &constants[..];
        let leaf = |&(ty, _): &(Type, u64)| {
            self.constant_leaf(ty, rest.split_off(..ty.lanes() as usize).unwrap_or_default())
        };
        Ok(leaves.iter().map(leaf).collect())
    }

    /// An operand of any type, after that type.
    pub(super) fn typed_parts(&mut self) -> Result<Typed> {
        let span = self.tokens().peek().span();
        let ty = self.context.ty()?;
        let parts = self.parts(ty).map_err(|error| error.at(span))?;
        Ok(Typed { ty, parts })
    }

    /// The scalar or the vector that has these lanes.
    fn constant_leaf(&mut self, ty: Type, lanes: &[Option<Constant>]) -> Value {
        if lanes.iter().all(Option::is_none) {
            return self.builder.undefined(ty);
        }
        let lanes: Parts =
            lanes.iter().map(|&lane| self.constant_or_undefined(ty.lane(), lane)).collect();
        if ty.is_vector() { self.builder.constant_vector(ty, lanes.into_iter()) } else { lanes[0] }
    }

    fn constant_or_undefined(&mut self, ty: Type, constant: Option<Constant>) -> Value {
        match constant {
            Some(constant) => self.constant(ty, constant),
            None => self.builder.undefined(ty),
        }
    }

    fn constant(&mut self, ty: Type, constant: Constant) -> Value {
        match constant {
            Constant::Bits(bits) => self.builder.constant(ty, bits as i128),
            Constant::Address(global, offset) => {
                self.builder.value(ty, Def::Global(global, offset))
            }
            Constant::Expression(id) => {
                let Expression { op, operands } =
                    self.context.constants.expressions.get(id).clone();
                let values: Parts =
                    operands.into_iter().map(|(ty, operand)| self.constant(ty, operand)).collect();
                self.builder.expression(op, &values, ty)
            }
        }
    }

    #[cold]
    pub(super) fn impossible_cast(&self, keyword: &[u8], from: Ty, to: Ty) -> Error {
        let from = self.context.types.name(from);
        let to = self.context.types.name(to);
        error!(InvalidIr, "`{}` cannot turn `{from}` into `{to}`", keyword.escape_ascii())
    }
}
