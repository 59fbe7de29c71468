//! Constant expressions, and the addresses of blocks.

use alloc::vec::Vec;

use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

use super::body::{Name, name_of};
use super::constant::{Constant, Walk};
use super::lexer::{Kind, Token};
use super::parser::Parser;
use super::types::Ty;
use crate::error::{Result, error};
use crate::ir::{BinOp, Cast, Global, Op, Type};

/// A constant that is neither a number nor an address plus a number.
#[derive(Clone)]
pub(super) struct Expression {
    pub(super) op: Op,
    pub(super) operands: SmallVec<[(Type, Constant); 2]>,
}

/// The address of a block is opaque in LLVM: good only for `indirectbr`, and unequal to null. So each
/// function's are numbered from 1, and no branch needs a place that is both a label and free of moves.
#[derive(Default)]
pub(super) struct BlockAddresses<'a> {
    numbers: HashMap<(Global, Name<'a>), u32>,
    counts: HashMap<Global, u32>,
}

impl<'a> Parser<'a> {
    /// `blockaddress(@function, %block)`
    pub(super) fn blockaddress(&mut self) -> Result<Constant> {
        self.advance();
        self.expect(b'(')?;
        let function =
            self.expect_kind(Kind::Global, "a function").and_then(|name| self.mention(name))?;
        self.expect(b',')?;
        let block = self.expect_kind(Kind::Local, "a block")?;
        self.expect(b')').map(|()| Constant::Bits(self.block_address(function, block).into()))
    }

    pub(super) fn block_address(&mut self, function: Global, block: Token<'a>) -> u32 {
        let BlockAddresses { numbers, counts } = &mut self.block_addresses;
        *numbers
            .entry((function, name_of(block)))
            .or_insert_with(|| *counts.entry(function).and_modify(|count| *count += 1).or_insert(1))
    }

    /// A constant of a scalar type, or `None` for one that may be anything.
    pub(super) fn scalar_operand(&mut self, ty: Ty) -> Result<Option<Constant>> {
        if self.eat_word("undef") || self.eat_word("poison") {
            Ok(None)
        } else {
            self.constant(ty).map(Some)
        }
    }

    /// Appends each scalar of a constant of any type.
    pub(super) fn aggregate_operand(
        &mut self,
        ty: Ty,
        scalars: &mut Vec<Option<Constant>>,
    ) -> Result<()> {
        let zero = (self.word() == b"zeroinitializer").then_some(Constant::Bits(0));
        if ty.scalar().is_some() {
            scalars.push(self.scalar_operand(ty)?);
        } else if self.eat_zero() {
            scalars.extend(self.types.leaves(ty)?.iter().map(|_| zero));
        } else if let Some(bits) = self.types.wide_bits(ty) {
            let limbs = self.wide_literal(bits)?;
            scalars.extend(limbs.into_iter().map(|limb| Some(Constant::Bits(limb.into()))));
        } else if self.word() == b"c" {
            scalars
                .extend(self.string(ty)?.into_iter().map(|byte| Some(Constant::Bits(byte.into()))));
        } else {
            self.members(ty, |this, member, _| this.aggregate_operand(member, scalars))?;
        }
        Ok(())
    }

    fn typed_constant(&mut self) -> Result<(Type, Constant)> {
        let (ty, scalar) = self.scalar_type()?;
        Ok((scalar, self.constant(ty)?))
    }

    pub(super) fn expression(&mut self, ty: Ty) -> Result<Constant> {
        let operator = self.advance();
        self.flags()?;
        self.expect(b'(')?;
        let (found, value) = match operator.text {
            b"getelementptr" => (Type::PTR, self.constant_address()?),
            b"add" => self.arithmetic(BinOp::Add)?,
            b"sub" => self.arithmetic(BinOp::Sub)?,
            b"xor" => self.arithmetic(BinOp::Xor)?,
            _ => {
                let operand = self.typed_constant()?;
                self.expect_word("to")?;
                let (_, to) = self.scalar_type()?;
                (to, self.converted(operand, to, Cast::ZExt))
            }
        };
        self.expect(b')')?;
        if Some(found) != ty.scalar() {
            let wrong = error!(InvalidIr, "this has type `{found}`, not `{}`", self.types.name(ty));
            return Err(wrong.at(operator.span()));
        }
        Ok(value)
    }

    fn arithmetic(&mut self, op: BinOp) -> Result<(Type, Constant)> {
        let (ty, scalar) = self.scalar_type()?;
        let a = self.constant(ty)?;
        self.expect(b',')?;
        self.expect_type(ty)?;
        let b = self.constant(ty)?;
        Ok((scalar, self.folded(op, scalar, a, b)))
    }

    /// The inside of a constant `getelementptr`.
    fn constant_address(&mut self) -> Result<Constant> {
        let mut walk = self.ty().map(Walk::new)?;
        self.expect(b',')?;
        self.expect_type(Ty::PTR)?;
        let mut address = self.constant(Ty::PTR)?;
        while self.eat(b',') {
            let span = self.token.span();
            let (ty, index) = self.typed_constant()?;
            let known =
                if let Constant::Bits(bits) = index { Some(ty.signed(bits) as i64) } else { None };
            let stride = self.step(&mut walk, known).map_err(|error| error.at(span))?;
            if known.is_none() {
                if let Constant::Expression(_) = address {
                    // Each would deepen the expression, beyond what the nesting of the text limits.
                    return Err(self.unsupported(self.token, "a second index that is no number is"));
                }
                let index = self.converted((ty, index), Type::PTR, Cast::SExt);
                let offset =
                    self.folded(BinOp::Mul, Type::PTR, index, Constant::Bits(stride.into()));
                address = self.folded(BinOp::Add, Type::PTR, address, offset);
            }
        }
        Ok(self.folded(BinOp::Add, Type::PTR, address, Constant::Bits((walk.offset as u64).into())))
    }

    fn converted(&mut self, (from, value): (Type, Constant), to: Type, extend: Cast) -> Constant {
        let cast = match value {
            Constant::Bits(bits) => return Constant::Bits(to.truncate(bits)),
            _ if from == to => return value,
            _ if from.bits() == to.bits() => Cast::Bitcast,
            _ if from.bits() < to.bits() => extend,
            _ => Cast::Trunc,
        };
        self.deferred(Expression { op: Op::Cast(cast), operands: smallvec![(from, value)] })
    }

    fn folded(&mut self, op: BinOp, ty: Type, a: Constant, b: Constant) -> Constant {
        use Constant::{Address, Bits};
        match (op, a, b) {
            (BinOp::Add, Bits(a), Bits(b)) => Bits(ty.truncate(a.wrapping_add(b))),
            (BinOp::Sub, Bits(a), Bits(b)) => Bits(ty.truncate(a.wrapping_sub(b))),
            (BinOp::Xor, Bits(a), Bits(b)) => Bits(a ^ b),
            (BinOp::Add, Address(global, a), Bits(b))
            | (BinOp::Add, Bits(b), Address(global, a)) => {
                Address(global, a.wrapping_add(b as i64))
            }
            (BinOp::Sub, Address(global, a), Bits(b)) => Address(global, a.wrapping_sub(b as i64)),
            (BinOp::Sub, Address(x, a), Address(y, b)) if x == y => {
                Bits(ty.truncate(a.wrapping_sub(b) as u128))
            }
            _ => self
                .deferred(Expression { op: Op::Binary(op), operands: smallvec![(ty, a), (ty, b)] }),
        }
    }

    fn deferred(&mut self, expression: Expression) -> Constant {
        self.expressions.push(expression);
        Constant::Expression(self.expressions.len() as u32 - 1)
    }

    /// If an expression is the 32-bit distance from the variable being read to an address, as in a
    /// relative lookup table: that address's global and addend.
    pub(super) fn distance(&self, index: u32) -> Option<(Global, i64)> {
        let parts = |index: u32| {
            let Expression { op, operands } = &self.expressions[index as usize];
            (*op, &operands[..])
        };
        let (Op::Cast(Cast::Trunc), &[(_, Constant::Expression(inner))]) = parts(index) else {
            return None;
        };
        match parts(inner) {
            (
                Op::Binary(BinOp::Sub),
                &[(_, Constant::Address(to, a)), (_, Constant::Address(from, b))],
            ) => (Some(from) == self.variable).then_some((to, a.wrapping_sub(b))),
            _ => None,
        }
    }
}
