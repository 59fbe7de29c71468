//! Constants, as operands and as the initializers of variables.

mod expression;
mod initializer;
mod literal;
mod operator;

use alloc::vec::Vec;

use hashbrown::HashMap;

pub(super) use expression::{Constant, Expression, Expressions};
pub(super) use initializer::Initializer;

use operator::Operator;

use super::globals::Globals;
use super::lexer::{LocalName, Token, TokenKind};
use super::tokens::Tokens;
use super::types::{Ty, Types};
use crate::error::{Error, Result, error};
use crate::ir::{Global, Type};

/// What the constants of a module refer to.
#[derive(Default)]
pub(super) struct Constants<'a> {
    pub(super) expressions: Expressions,
    /// The blocks whose addresses are taken, with their functions.
    block_numbers: HashMap<(Global, LocalName<'a>), u32>,
    /// By function: how many of its blocks have a number.
    block_counts: HashMap<Global, u32>,
    /// By function, unless it has an `indirectbr`: where the text first takes the address of one of its blocks.
    first_mentions: HashMap<Global, Option<Token<'a>>>,
    /// How often the text has had a `blockaddress`.
    pub(super) block_mentions: usize,
    /// The bytes of all initializers so far.
    data_len: u64,
}

impl<'a> Constants<'a> {
    /// Only the blocks' numbers carry over. The outline has given one to each block whose address is taken.
    pub(super) fn fork(&self) -> Self {
        Self {
            block_numbers: self.block_numbers.clone(),
            block_counts: self.block_counts.clone(),
            first_mentions: self.first_mentions.clone(),
            ..Self::default()
        }
    }

    /// The address of a block is opaque in LLVM: good only for `indirectbr`, and unequal to null. So each
    /// function's are numbered from 1, and no branch needs a place that is both a label and free of moves.
    pub(super) fn block_address(&mut self, function: Global, block: Token<'a>) -> u32 {
        self.block_mentions += 1;
        self.first_mentions.entry(function).or_insert(Some(block));
        *self.block_numbers.entry((function, block.local_name())).or_insert_with(|| {
            let count = self.block_counts.entry(function).or_insert(0);
            *count += 1;
            *count
        })
    }

    pub(super) fn note_indirect_branch(&mut self, function: Global) {
        self.first_mentions.insert(function, None);
    }

    /// An address that no branch can use is taken for its value, as by Linux's `_THIS_IP_`.
    pub(super) fn unused_block_address(&self, function: Global) -> Option<Error> {
        self.first_mentions.get(&function)?.map(|block| {
            let warning = error!(Unsupported, "the address of this block is only a number for `indirectbr`, and does not tell where its code is");
            warning.at(block.span()).on_line(block.line)
        })
    }
}

pub(super) struct ConstantReader<'r, 'a> {
    pub(super) tokens: &'r mut Tokens<'a>,
    pub(super) types: &'r mut Types<'a>,
    pub(super) globals: &'r mut Globals<'a>,
    pub(super) constants: &'r mut Constants<'a>,
}

impl ConstantReader<'_, '_> {
    /// A constant of a scalar type. One that may be anything is zero.
    pub(super) fn scalar(&mut self, ty: Ty) -> Result<Constant> {
        let first = self.tokens.peek();
        let scalar = ty.scalar().ok_or_else(|| self.types.no_values(ty).at(first.span()))?;
        if first.kind == TokenKind::Global && ty == Ty::PTR {
            self.tokens.advance();
            return Ok(Constant::Address(self.globals.mention(self.tokens, first)?, 0));
        }
        let bits = match self.tokens.word() {
            b"zeroinitializer" | b"undef" | b"poison" => 0,
            b"null" if ty == Ty::PTR => 0,
            b"false" if ty == Ty::I1 => 0,
            b"true" if ty == Ty::I1 => 1,
            [b'0'..=b'9' | b'-' | b'+', ..] | [b'u', b'0', b'x', ..] if ty != Ty::PTR => {
                self.number(ty, scalar)?
            }
            word if let Some(operator) = Operator::named(word) => {
                return Ok(self.nested(|this| this.expression(operator, ty))?[0]);
            }
            b"blockaddress" if ty == Ty::PTR => return self.blockaddress(),
            b"dso_local_equivalent" | b"no_cfi" => {
                self.tokens.advance();
                return self.nested(|this| this.scalar(ty));
            }
            b"addrspacecast" | b"ptrauth" => {
                return Err(self.tokens.next_unsupported("this kind of constant is"));
            }
            _ => {
                let name = self.types.name(ty);
                return Err(self.tokens.expected(format_args!("a value of type `{name}`")));
            }
        };
        self.tokens.advance();
        Ok(Constant::Bits(bits))
    }

    /// A constant of a scalar type, or `None` for one that may be anything.
    pub(super) fn scalar_operand(&mut self, ty: Ty) -> Result<Option<Constant>> {
        if self.tokens.eat_word("undef") || self.tokens.eat_word("poison") {
            Ok(None)
        } else {
            self.scalar(ty).map(Some)
        }
    }

    /// The lanes of a constant vector. `None` may be anything.
    pub(super) fn lanes(&mut self, ty: Ty) -> Result<Vec<Option<Constant>>> {
        let count = ty.single().map_or(0, Type::lanes) as usize;
        if self.is_at_zero_or_undefined() {
            return Ok(alloc::vec![self.scalar_operand(ty.lane())?; count]);
        }
        if self.tokens.eat_word("splat") {
            self.tokens.expect(b'(')?;
            self.types.expect(self.tokens, ty.lane())?;
            let lane = self.scalar_operand(ty.lane())?;
            self.tokens.expect(b')')?;
            return Ok(alloc::vec![lane; count]);
        }
        match Operator::named(self.tokens.word()) {
            Some(Operator::ElementAddress) => {
                return Err(self
                    .tokens
                    .next_unsupported("a constant `getelementptr` on vectors is"));
            }
            Some(operator) => {
                return Ok(self
                    .nested(|this| this.expression(operator, ty))?
                    .into_iter()
                    .map(Some)
                    .collect());
            }
            None => {}
        }
        self.tokens.expect(b'<')?;
        let mut lanes = Vec::with_capacity(count);
        for index in 0..count {
            if index > 0 {
                self.tokens.expect(b',')?;
            }
            self.types.expect(self.tokens, ty.lane())?;
            lanes.push(self.scalar_operand(ty.lane())?);
        }
        self.tokens.expect(b'>')?;
        Ok(lanes)
    }

    /// Reads a constant of any type, and appends each of its scalars, the lanes of its vectors among them.
    pub(super) fn operand(&mut self, ty: Ty, scalars: &mut Vec<Option<Constant>>) -> Result<()> {
        let known = |bits: u64| Some(Constant::Bits(bits.into()));
        if ty.scalar().is_some() {
            scalars.push(self.scalar_operand(ty)?);
        } else if ty.is_vector() {
            scalars.extend(self.lanes(ty)?);
        } else if self.is_at_zero_or_undefined() {
            let count: u32 = self.types.leaves(ty)?.iter().map(|(leaf, _)| leaf.lanes()).sum();
            let each = self.scalar_operand(Ty::I8)?;
            scalars.resize(scalars.len() + count as usize, each);
        } else if let Some(bits) = self.types.wide_bits(ty) {
            scalars.extend(self.limbs(bits)?.into_iter().map(known));
        } else if self.tokens.word() == b"c" {
            scalars.extend(self.string(ty)?.into_iter().map(|byte| known(byte.into())));
        } else {
            self.members(ty, |this, member, _| this.operand(member, scalars))?;
        }
        Ok(())
    }

    /// Whether one of the words is next that stand for a whole constant of any type.
    fn is_at_zero_or_undefined(&self) -> bool {
        matches!(self.tokens.word(), b"zeroinitializer" | b"undef" | b"poison")
    }

    /// Reads something that may contain its own kind.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.tokens.enter()?;
        let inner = read(self)?;
        self.tokens.leave();
        Ok(inner)
    }

    /// The bits of the number that is next.
    fn number(&self, ty: Ty, scalar: Type) -> Result<u128> {
        let token = self.tokens.peek();
        let bits = match ty {
            Ty::FP128 => literal::quad(token.text),
            Ty::FLOAT | Ty::DOUBLE => literal::float(token.text, scalar),
            _ if let Some(format) = ty.float16() => literal::float16(token.text, format),
            _ => literal::integer(token.text, scalar),
        };
        bits.ok_or_else(|| {
            let number = self.tokens.spelling(token);
            let ty = self.types.name(ty);
            error!(Syntax, "`{number}` is not a number that `{ty}` holds exactly").at(token.span())
        })
    }

    /// A number of more than 128 bits.
    fn limbs(&mut self, bits: u32) -> Result<Vec<u64>> {
        let limbs = literal::wide(self.tokens.word(), bits)
            .ok_or_else(|| self.tokens.expected(format_args!("a number that `i{bits}` holds")))?;
        self.tokens.advance();
        Ok(limbs)
    }

    /// `c"…"`
    fn string(&mut self, ty: Ty) -> Result<Vec<u8>> {
        self.tokens.advance();
        let bytes = self.tokens.expect_kind(TokenKind::String, "a string")?.unescaped();
        let len = bytes.len() as u64;
        if self.types.element(ty)? != Some(Ty::I8) || self.types.member_count(ty)? != len {
            let ty = self.types.name(ty);
            return Err(error!(InvalidIr, "a string of {len} bytes is not of type `{ty}`"));
        }
        Ok(bytes.into_owned())
    }

    /// Reads the brackets and types of an array or struct constant. `read_member` reads each value, given
    /// its type and offset.
    fn members(
        &mut self,
        ty: Ty,
        mut read_member: impl FnMut(&mut Self, Ty, u64) -> Result<()>,
    ) -> Result<()> {
        let count = self.types.member_count(ty)?;
        let is_packed = self.tokens.eat(b'<');
        let close = if self.tokens.eat(b'[') {
            b']'
        } else {
            self.tokens.expect(b'{')?;
            b'}'
        };
        let mut index = 0;
        let mut has_more = !self.tokens.eat(close);
        while has_more {
            let span = self.tokens.peek().span();
            let (member, offset) = self.types.member(ty, index).map_err(|error| error.at(span))?;
            self.types.expect(self.tokens, member)?;
            self.nested(|this| read_member(this, member, offset))?;
            index += 1;
            has_more = self.tokens.list_goes_on(close)?;
        }
        if index != count {
            let ty = self.types.name(ty);
            return Err(error!(InvalidIr, "`{ty}` has {count} members, not {index}"));
        }
        if is_packed { self.tokens.expect(b'>') } else { Ok(()) }
    }

    /// `blockaddress(@function, %block)`
    pub(super) fn blockaddress(&mut self) -> Result<Constant> {
        self.tokens.advance();
        self.tokens.expect(b'(')?;
        let name = self.tokens.expect_kind(TokenKind::Global, "a function")?;
        let function = self.globals.mention(self.tokens, name)?;
        self.tokens.expect(b',')?;
        let block = self.tokens.expect_kind(TokenKind::Local, "a block")?;
        self.tokens.expect(b')')?;
        Ok(Constant::Bits(self.constants.block_address(function, block).into()))
    }
}
