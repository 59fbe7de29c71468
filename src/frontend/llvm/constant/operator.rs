//! Constant expressions. LLVM 22 has few, and we read those of LLVM 16 to 18 too.

use smallvec::{SmallVec, smallvec};

use super::{Constant, ConstantReader, Expression};
use crate::error::{Result, error};
use crate::frontend::llvm::types::{IndexWalk, Ty};
use crate::frontend::llvm::{flags, keyword};
use crate::ir::{BinOp, Cast, Cond, Conversion, Op, Type};

#[derive(Clone, Copy)]
pub(super) enum Operator {
    ElementAddress,
    Binary(BinOp),
    /// Any cast of integers and pointers. Holds the one that it is if it widens.
    Resize(Cast),
    ToFloat(Conversion),
    Compare,
    Select,
}

impl Operator {
    pub(super) fn named(word: &[u8]) -> Option<Self> {
        Some(match word {
            b"getelementptr" => Self::ElementAddress,
            b"ptrtoint" | b"ptrtoaddr" | b"inttoptr" | b"bitcast" | b"trunc" | b"zext" => {
                Self::Resize(Cast::ZExt)
            }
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
    pub(super) fn expression(&mut self, operator: Operator, ty: Ty) -> Result<Constant> {
        let span = self.tokens.advance().span();
        flags::read(self.tokens)?;
        let cond = match operator {
            Operator::Compare => keyword::read_condition(self.tokens)?,
            _ => Cond::Eq,
        };
        self.tokens.expect(b'(')?;
        let (found, value) = self.operands_of(operator, cond)?;
        self.tokens.expect(b')')?;
        if Some(found) != ty.scalar() {
            let wrong = error!(InvalidIr, "this has type `{found}`, not `{}`", self.types.name(ty));
            return Err(wrong.at(span));
        }
        Ok(value)
    }

    /// Reads what is between the brackets, and returns the expression with its type. Only a comparison
    /// uses `cond`.
    fn operands_of(&mut self, operator: Operator, cond: Cond) -> Result<(Type, Constant)> {
        Ok(match operator {
            Operator::Binary(op) => {
                let (ty, a, b) = self.pair()?;
                (ty, self.constants.expressions.binary(op, ty, a, b))
            }
            Operator::Resize(extension) => {
                let (from, operand) = self.typed_scalar()?;
                let to = self.destination()?;
                (to, self.constants.expressions.resize(operand, from, to, extension))
            }
            Operator::ToFloat(conversion) => {
                let operand = self.typed_scalar()?;
                (self.destination()?, self.unfolded(Op::Convert(conversion), smallvec![operand]))
            }
            Operator::Select => {
                let condition = self.typed_scalar()?;
                self.tokens.expect(b',')?;
                let (ty, a, b) = self.pair()?;
                (ty, self.unfolded(Op::Select, smallvec![condition, (ty, a), (ty, b)]))
            }
            Operator::Compare => {
                let (ty, a, b) = self.pair()?;
                (Type::I1, self.unfolded(Op::Compare(cond), smallvec![(ty, a), (ty, b)]))
            }
            Operator::ElementAddress => (Type::PTR, self.element_address()?),
        })
    }

    fn unfolded(&mut self, op: Op, operands: SmallVec<[(Type, Constant); 2]>) -> Constant {
        self.constants.expressions.add(Expression { op, operands })
    }

    /// A scalar constant after its type.
    fn typed_scalar(&mut self) -> Result<(Type, Constant)> {
        let span = self.tokens.peek().span();
        let ty = self.types.read(self.tokens)?;
        let Some(scalar) = ty.scalar() else {
            let name = self.types.name(ty);
            return Err(
                error!(Unsupported, "a constant expression on `{name}` is not supported").at(span)
            );
        };
        Ok((scalar, self.scalar(ty)?))
    }

    /// `TYPE a, TYPE b`
    fn pair(&mut self) -> Result<(Type, Constant, Constant)> {
        let (ty, scalar) = self.types.read_scalar(self.tokens)?;
        let a = self.scalar(ty)?;
        self.tokens.expect(b',')?;
        self.types.expect(self.tokens, ty)?;
        Ok((scalar, a, self.scalar(ty)?))
    }

    /// `to TYPE`
    fn destination(&mut self) -> Result<Type> {
        self.tokens.expect_word("to")?;
        Ok(self.types.read_scalar(self.tokens)?.1)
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
