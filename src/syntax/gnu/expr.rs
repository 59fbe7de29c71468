//! Reads expressions. What is known folds at once, and the rest becomes a tree for `eval`.

use super::assembler::Assembler;
use super::cursor::is_in_name;
use super::symbol::{Definition, Sym};
use crate::error::{Result, error};
use crate::text;
use crate::text::limits::MAX_DEPTH;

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
    /// Holds an index into `Assembler::nodes`.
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

    pub(super) fn known(self) -> Option<i64> {
        (self.term == Term::None).then_some(self.addend)
    }

    pub(super) fn plus(self, number: i64) -> Self {
        Self { addend: self.addend.wrapping_add(number), ..self }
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

/// GNU as reads an instruction's operand much as C would, though with shifts above sums, and a
/// directive's by other rules. LLVM reads both by the latter.
#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Directive,
    Operand,
    GnuOperand,
}

impl Operator {
    fn precedence(self, dialect: Dialect) -> u8 {
        use Operator::*;
        let (in_directive, in_operand) = match self {
            Mul | Div | Rem => (6, 10),
            ShiftLeft | ShiftRight | ShiftRightSigned => (6, 9),
            And => (5, 5),
            Xor => (5, 4),
            Or | OrNot => (5, 3),
            Add | Sub => (4, 8),
            Less | LessOrEqual | Greater | GreaterOrEqual => (3, 7),
            Equal | NotEqual => (3, 6),
            LogicalAnd => (2, 2),
            LogicalOr => (1, 1),
        };
        if dialect == Dialect::GnuOperand { in_operand } else { in_directive }
    }

    fn is_comparison(self) -> bool {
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

impl Assembler<'_> {
    /// An expression in a directive.
    pub(super) fn expression(&mut self) -> Result<Value> {
        self.plain_decimal().map_or_else(|| self.whole_expression(Dialect::Directive), Ok)
    }

    /// An expression in an instruction, where `>>` keeps the sign, as GCC's output needs.
    #[inline]
    pub(super) fn operand_expression(&mut self) -> Result<Value> {
        self.plain_decimal().map_or_else(|| self.unambiguous_expression(), Ok)
    }

    /// Most expressions are just this.
    #[inline]
    fn plain_decimal(&mut self) -> Option<Value> {
        let rest = self.cursor.rest();
        let digits = rest.strip_prefix(b"-").unwrap_or(rest);
        let mut number = 0_i64;
        let mut len = 0;
        while let Some(digit @ b'0'..=b'9') = digits.get(len).filter(|_| len < 18) {
            number = number * 10 + i64::from(digit - b'0');
            len += 1;
        }
        let is_whole = len > 0
            && (len == 1 || digits[0] != b'0')
            && matches!(digits.get(len), Some(b'\n' | b',' | b'\r'));
        is_whole.then(|| self.cursor.advance(rest.len() - digits.len() + len))?;
        Some(Value::number(if digits.len() < rest.len() { -number } else { number }))
    }

    fn unambiguous_expression(&mut self) -> Result<Value> {
        let start = self.cursor;
        let nodes = self.nodes.len();
        let value = self.whole_expression(Dialect::Operand)?;
        if !self.cursor.text_since(start.place()).iter().any(|byte| b"<>&|^=!".contains(byte)) {
            return Ok(value);
        }
        let end = core::mem::replace(&mut self.cursor, start);
        let middle = self.nodes.len();
        let in_gnu = self.whole_expression(Dialect::GnuOperand);
        self.cursor = end;
        let shape = |nodes: &[Node]| {
            nodes
                .iter()
                .map(|node| (node.operator, node.left.addend, node.right.addend))
                .collect::<alloc::vec::Vec<_>>()
        };
        if in_gnu.is_ok_and(|in_gnu| in_gnu.addend == value.addend)
            && shape(&self.nodes[nodes..middle]) == shape(&self.nodes[middle..])
        {
            return Ok(value);
        }
        let error = error!(Syntax, "GNU as and LLVM give this operand different values");
        Err(error
            .with_help("add parentheses, and write a comparison as `((a == b) & 1)`")
            .at(self.cursor.since(start.place())))
    }

    fn whole_expression(&mut self, dialect: Dialect) -> Result<Value> {
        let start = self.cursor.place();
        self.binary(dialect, 0, 0).map_err(|error| error.at(self.cursor.since(start)))
    }

    /// Operands joined by operators that rank above `floor`.
    fn binary(&mut self, dialect: Dialect, floor: u8, depth: u32) -> Result<Value> {
        let mut left = self.unary(dialect, depth)?;
        while let Some((operator, len)) =
            self.operator(dialect).filter(|(operator, _)| operator.precedence(dialect) > floor)
        {
            self.cursor.advance(len);
            let right = self.binary(dialect, operator.precedence(dialect), depth + 1)?;
            left = self.combined(operator, left, right)?;
            if dialect == Dialect::GnuOperand && operator.is_comparison() {
                left = self.combined(Operator::Sub, Value::number(0), left)?;
            }
        }
        Ok(left)
    }

    fn operator(&self, dialect: Dialect) -> Option<(Operator, usize)> {
        use Operator::*;
        Some(match (self.cursor.peek(), self.cursor.peek_at(1)) {
            (b'<', b'<') => (ShiftLeft, 2),
            (b'>', b'>') => {
                (if dialect == Dialect::Directive { ShiftRight } else { ShiftRightSigned }, 2)
            }
            (b'=', b'=') => (Equal, 2),
            (b'!', b'=') | (b'<', b'>') => (NotEqual, 2),
            (b'<', b'=') => (LessOrEqual, 2),
            (b'>', b'=') => (GreaterOrEqual, 2),
            (b'&', b'&') => (LogicalAnd, 2),
            (b'|', b'|') => (LogicalOr, 2),
            (b'/', b'/' | b'*') => return None,
            (b'*', _) => (Mul, 1),
            (b'/', _) => (Div, 1),
            (b'%', _) => (Rem, 1),
            (b'&', _) => (And, 1),
            (b'^', _) => (Xor, 1),
            (b'|', _) => (Or, 1),
            (b'!', _) => (OrNot, 1),
            (b'+', _) => (Add, 1),
            (b'-', _) => (Sub, 1),
            (b'<', _) => (Less, 1),
            (b'>', _) => (Greater, 1),
            _ => return None,
        })
    }

    pub(super) fn combined(
        &mut self,
        operator: Operator,
        left: Value,
        right: Value,
    ) -> Result<Value> {
        Ok(match (operator, left.known(), right.known()) {
            (_, Some(a), Some(b)) => Value::number(operator.apply(a, b)?),
            (Operator::Add, Some(a), _) => right.plus(a),
            (Operator::Add, _, Some(b)) => left.plus(b),
            (Operator::Sub, _, Some(b)) => left.plus(b.wrapping_neg()),
            _ => {
                self.tick()?;
                self.nodes.push(Node { operator, left, right });
                Value { term: Term::Node(self.nodes.len() as u32 - 1), addend: 0 }
            }
        })
    }

    fn unary(&mut self, dialect: Dialect, depth: u32) -> Result<Value> {
        if depth > MAX_DEPTH {
            return Err(error!(Limit, "an expression nests more than {MAX_DEPTH} deep"));
        }
        let (operator, left) = match self.cursor.peek() {
            b'(' => {
                self.cursor.advance(1);
                let inner = self.binary(dialect, 0, depth + 1)?;
                return self.cursor.expect(b')').map(|()| inner);
            }
            b'+' => (Operator::Add, 0),
            b'-' => (Operator::Sub, 0),
            b'~' => (Operator::Xor, -1),
            b'!' => (Operator::Equal, 0),
            _ => return self.primary(),
        };
        self.cursor.advance(1);
        let operand = self.unary(dialect, depth + 1)?;
        let result = self.combined(operator, Value::number(left), operand)?;
        if operator == Operator::Equal {
            self.combined(Operator::And, result, Value::number(1))
        } else {
            Ok(result)
        }
    }

    fn primary(&mut self) -> Result<Value> {
        let place = self.cursor.place();
        let word = self.cursor.peek_word();
        let sym = match (self.cursor.peek(), word) {
            (b'\'', _) => {
                return self.cursor.character_constant().map(|byte| Value::number(byte.into()));
            }
            (b'0'..=b'9', _) => return self.number_or_label(),
            (_, b".") => {
                self.cursor.advance(1);
                self.here()
            }
            (b'$', _) if crate::isa::Reg::from_bare_name(&word[1..]).is_some() => {
                return Err(self.cursor.expected("a number or a symbol, not a register"));
            }
            (b'"', _) => self.symbol()?,
            (first, _) if is_in_name(first) => {
                self.cursor.advance(word.len());
                self.symbols.named(word, place)
            }
            _ => return Err(self.cursor.expected("an expression")),
        };
        self.symbols[sym].is_used = true;
        let Definition::Equate(index) = self.symbols[sym].definition else {
            return Ok(Value::symbol(sym));
        };
        let equate = &mut self.symbols.equates[index as usize];
        if equate.value.known().is_some() && !self.symbols.keeps_names {
            return Ok(equate.value);
        }
        // This mention must keep its value if the symbol is set again.
        equate.is_superseding = false;
        Ok(Value::symbol(sym))
    }

    fn number_or_label(&mut self) -> Result<Value> {
        let place = self.cursor.place();
        let word = self.cursor.word();
        if let [digits @ .., direction @ (b'b' | b'f')] = word
            && let Some(number) = parse(digits, 10).and_then(|number| number.try_into().ok())
        {
            return self
                .symbols
                .numbered(number, *direction == b'f', word, place)
                .map(Value::symbol);
        }
        let number = integer(word).and_then(|number| u64::try_from(number).ok());
        let wrong = || {
            error!(Syntax, "`{}` is not an integer of up to 64 bits", text::excerpt(word))
                .at(self.cursor.since(place))
        };
        number.map(|number| Value::number(number as i64)).ok_or_else(wrong)
    }
}

/// In decimal, `0x`, `0b` or octal. C's suffixes may follow, as they do after the C preprocessor.
pub(super) fn integer(word: &[u8]) -> Option<u128> {
    let longs = word.iter().rev().take_while(|byte| b"lL".contains(byte)).count();
    let word = &word[..word.len() - longs];
    match word.strip_suffix(b"u").or(word.strip_suffix(b"U")).unwrap_or(word) {
        [b'0', b'x' | b'X', digits @ ..] => parse(digits, 16),
        [b'0', b'b' | b'B', digits @ ..] => parse(digits, 2),
        digits @ [b'0', ..] => parse(digits, 8),
        digits => parse(digits, 10),
    }
}

fn parse(digits: &[u8], radix: u32) -> Option<u128> {
    let step = |number: u128, &byte: &u8| {
        number.checked_mul(radix.into())?.checked_add(char::from(byte).to_digit(radix)?.into())
    };
    digits.iter().try_fold(0, step).filter(|_| !digits.is_empty())
}
