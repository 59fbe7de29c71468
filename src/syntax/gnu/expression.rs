//! Expressions as data. What is known folds as it is read, and only the rest becomes a tree.

use crate::error::{Result, error};

/// One of the builder's symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Sym(pub(super) u32);

/// `term + addend`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Value {
    pub(super) term: Term,
    pub(super) addend: i64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Term {
    None,
    Symbol(Sym),
    /// The first symbol less the second. Debug information is full of these, and so they need no node.
    Difference(Sym, Sym),
    /// Holds an index into `Builder::nodes`.
    Node(u32),
}

pub(super) struct Node {
    pub(super) operator: Operator,
    pub(super) left: Value,
    pub(super) right: Value,
}

impl Value {
    pub(super) const fn number(addend: i64) -> Self {
        Self { term: Term::None, addend }
    }

    pub(super) fn symbol(sym: Sym) -> Self {
        Self { term: Term::Symbol(sym), addend: 0 }
    }

    #[inline(always)]
    pub(super) fn known(self) -> Option<i64> {
        matches!(self.term, Term::None).then_some(self.addend)
    }

    pub(super) fn plus(self, number: i64) -> Self {
        Self { addend: self.addend.wrapping_add(number), ..self }
    }

    /// `self operator right`, if that needs no node.
    #[inline]
    pub(super) fn folded(self, operator: Operator, right: Self) -> Result<Option<Self>> {
        Ok(Some(match (operator, self.term, right.term) {
            (_, Term::None, Term::None) => Self::number(operator.apply(self.addend, right.addend)?),
            (Operator::Add, Term::None, _) => right.plus(self.addend),
            (Operator::Add, _, Term::None) => self.plus(right.addend),
            (Operator::Sub, _, Term::None) => self.plus(right.addend.wrapping_neg()),
            (Operator::Sub, Term::Symbol(to), Term::Symbol(from)) => Self {
                term: Term::Difference(to, from),
                addend: self.addend.wrapping_sub(right.addend),
            },
            _ => return Ok(None),
        }))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operator {
    Mul,
    Div,
    Rem,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    And,
    Xor,
    Or,
    OrNot,
    Add,
    Sub,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    LogicalAnd,
    LogicalOr,
}

impl Operator {
    pub(super) fn is_comparison(self) -> bool {
        use Operator::*;
        matches!(self, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
    }

    /// A comparison that holds is all ones.
    pub(super) fn apply(self, a: i64, b: i64) -> Result<i64> {
        use Operator::*;
        Ok(match self {
            Div | Rem if b == 0 => return Err(error!(Operand, "division by zero")),
            ShiftLeft | ShiftRight | ShiftRightSigned if !(0..64).contains(&b) => {
                return Err(error!(
                    Operand,
                    "cannot shift by {b}: the amount must be from 0 to 63"
                ));
            }
            Mul => a.wrapping_mul(b),
            Div => a.wrapping_div(b),
            Rem => a.wrapping_rem(b),
            ShiftLeft => a << b,
            ShiftRight => (a as u64 >> b) as i64,
            ShiftRightSigned => a >> b,
            And => a & b,
            Xor => a ^ b,
            Or => a | b,
            OrNot => a | !b,
            Add => a.wrapping_add(b),
            Sub => a.wrapping_sub(b),
            Equal => -i64::from(a == b),
            NotEqual => -i64::from(a != b),
            Less => -i64::from(a < b),
            LessOrEqual => -i64::from(a <= b),
            Greater => -i64::from(a > b),
            GreaterOrEqual => -i64::from(a >= b),
            LogicalAnd => (a != 0 && b != 0).into(),
            LogicalOr => (a != 0 || b != 0).into(),
        })
    }
}
