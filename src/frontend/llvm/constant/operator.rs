//! Constant expressions. LLVM 22 has few, and we read those of LLVM 16 to 18 too.

use smallvec::{SmallVec, smallvec};

use super::expression::Lanes;
use super::{Constant, ConstantReader, Expression};
use crate::error::{Result, error};
use crate::frontend::llvm::types::{IndexWalk, Ty};
use crate::frontend::llvm::{flags, keyword};
use crate::ir::{BinOp, Cast, Cond, Conversion, Op, Type};

#[derive(Clone, Copy)]
pub(super) enum Operator {
    ElementAddress,
    Binary(BinOp),
    /// Any cast of integers and pointers. Holds the extension to use if the new type is wider.
    Resize(Cast),
    Bitcast,
    ToFloat(Conversion),
    Compare,
    Select,
}

impl Operator {
    pub(super) fn named(word: &[u8]) -> Option<Self> {
        Some(match word {
            b"getelementptr" => Self::ElementAddress,
            b"ptrtoint" | b"ptrtoaddr" | b"inttoptr" | b"trunc" | b"zext" => {
                Self::Resize(Cast::ZExt)
            }
            b"bitcast" => Self::Bitcast,
            b"sext" => Self::Resize(Cast::SExt),
            b"sitofp" => Self::ToFloat(Conversion::FromSigned),
            b"uitofp" => Self::ToFloat(Conversion::FromUnsigned),
            b"icmp" => Self::Compare,
            b"select" => Self::Select,
            _ => Self::Binary(keyword::binary_op(word)?),
        })
    }
}

impl ConstantReader<'_, '_> {
    /// `OPERATOR (…)`, whose type must be `ty`.
    pub(super) fn expression(&mut self, operator: Operator, ty: Ty) -> Result<Lanes> {
        let span = self.tokens.advance().span();
        flags::read(self.tokens)?;
        let cond = match operator {
            Operator::Compare => keyword::read_condition(self.tokens)?,
            _ => Cond::Eq,
        };
        self.tokens.expect(b'(')?;
        let (found, value) = self.operands_of(operator, cond)?;
        self.tokens.expect(b')')?;
        if Some(found) != ty.single() {
            let wrong = error!(InvalidIr, "this has type `{found}`, not `{}`", self.types.name(ty));
            return Err(wrong.at(span));
        }
        Ok(value)
    }

    /// Reads what is between the brackets, and returns the expression with its type. Only a comparison
    /// uses `cond`.
    fn operands_of(&mut self, operator: Operator, cond: Cond) -> Result<(Type, Lanes)> {
        Ok(match operator {
            Operator::Binary(op) => {
                let (ty, pairs) = self.pairs()?;
                let expressions = &mut self.constants.expressions;
                (ty, pairs.map(|(a, b)| expressions.binary(op, ty.lane(), a, b)).collect())
            }
            Operator::Bitcast => {
                let (from, lanes) = self.typed_lanes()?;
                let to = self.destination(|to| to.bits() == from.bits())?;
                (to, self.constants.expressions.regroup(&lanes, from.lane(), to))
            }
            Operator::Resize(extension) => {
                let (from, lanes) = self.typed_lanes()?;
                let to = self.destination(|to| to.lanes() == from.lanes())?;
                let expressions = &mut self.constants.expressions;
                (
                    to,
                    lanes
                        .iter()
                        .map(|&lane| expressions.resize(lane, from.lane(), to.lane(), extension))
                        .collect(),
                )
            }
            Operator::ToFloat(conversion) => {
                let operand = self.typed_scalar()?;
                let to = self.destination(|to| !to.is_vector())?;
                (to, smallvec![self.unfolded(Op::Convert(conversion), smallvec![operand])])
            }
            Operator::Select => {
                let condition = self.typed_scalar()?;
                self.tokens.expect(b',')?;
                let (ty, pairs) = self.pairs()?;
                let choose = |(a, b)| {
                    self.unfolded(Op::Select, smallvec![condition, (ty.lane(), a), (ty.lane(), b)])
                };
                (ty, pairs.map(choose).collect())
            }
            Operator::Compare => {
                let (ty, pairs) = self.pairs()?;
                let compare = |(a, b)| {
                    self.unfolded(Op::Compare(cond), smallvec![(ty.lane(), a), (ty.lane(), b)])
                };
                (ty.with_lane(Type::I1), pairs.map(compare).collect())
            }
            Operator::ElementAddress => (Type::PTR, smallvec![self.element_address()?]),
        })
    }

    fn unfolded(&mut self, op: Op, operands: SmallVec<[(Type, Constant); 2]>) -> Constant {
        self.constants.expressions.add(Expression { op, operands })
    }

    /// A scalar constant after its type.
    fn typed_scalar(&mut self) -> Result<(Type, Constant)> {
        let (ty, scalar) = self.types.read_scalar(self.tokens)?;
        Ok((scalar, self.scalar(ty)?))
    }

    /// A scalar or a vector after its type. A lane that may be anything is zero.
    fn typed_lanes(&mut self) -> Result<(Type, Lanes)> {
        let (ty, single) = self.types.read_single(self.tokens)?;
        if !single.is_vector() {
            return Ok((single, smallvec![self.scalar(ty)?]));
        }
        Ok((
            single,
            self.lanes(ty)?.into_iter().map(|lane| lane.unwrap_or(Constant::Bits(0))).collect(),
        ))
    }

    /// `TYPE a, TYPE b`, lane by lane.
    fn pairs(&mut self) -> Result<(Type, impl Iterator<Item = (Constant, Constant)> + use<>)> {
        let (ty, a) = self.typed_lanes()?;
        self.tokens.expect(b',')?;
        let span = self.tokens.peek().span();
        let (other, b) = self.typed_lanes()?;
        if other != ty {
            return Err(error!(InvalidIr, "expected the type `{ty}`, found `{other}`").at(span));
        }
        Ok((ty, a.into_iter().zip(b)))
    }

    /// `to TYPE`
    fn destination(&mut self, is_possible: impl Fn(Type) -> bool) -> Result<Type> {
        self.tokens.expect_word("to")?;
        let span = self.tokens.peek().span();
        let (_, to) = self.types.read_single(self.tokens)?;
        if is_possible(to) {
            Ok(to)
        } else {
            Err(error!(InvalidIr, "this cast cannot yield `{to}`").at(span))
        }
    }

    /// The inside of a constant `getelementptr`.
    fn element_address(&mut self) -> Result<Constant> {
        let mut walk = IndexWalk::new(self.types.read(self.tokens)?);
        self.tokens.expect(b',')?;
        self.types.expect(self.tokens, Ty::PTR)?;
        let mut address = self.scalar(Ty::PTR)?;
        while self.tokens.eat(b',') {
            // Until LLVM 19 this stood on an index. It is a fact for an optimiser.
            self.tokens.eat_word("inrange");
            let span = self.tokens.peek().span();
            let (ty, index) = self.typed_scalar()?;
            let known = match index {
                Constant::Bits(bits) => Some(ty.signed(bits) as i64),
                _ => None,
            };
            let stride = walk.step(self.types, known).map_err(|error| error.at(span))?;
            if known.is_some() {
                continue;
            }
            if let Constant::Expression(_) = address {
                // Each would deepen the expression, beyond what the nesting of the text limits.
                return Err(self.tokens.next_unsupported("a second index that is no number is"));
            }
            let expressions = &mut self.constants.expressions;
            let index = expressions.resize(index, ty, Type::PTR, Cast::SExt);
            let offset =
                expressions.binary(BinOp::Mul, Type::PTR, index, Constant::Bits(stride.into()));
            address = expressions.binary(BinOp::Add, Type::PTR, address, offset);
        }
        let offset = Constant::Bits((walk.offset as u64).into());
        Ok(self.constants.expressions.binary(BinOp::Add, Type::PTR, address, offset))
    }
}
