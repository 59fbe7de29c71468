//! Reads expressions.

use core::ops::RangeInclusive;

use super::Parser;
use crate::error::{Error, Result, error};
use crate::isa::Reg;
use crate::syntax::gnu::diagnostics::Place;
use crate::syntax::gnu::expression::{Node, Operator, Value};
use crate::syntax::gnu::word::IN_NAME;
use crate::text::limits::MAX_DEPTH;
use crate::text::{self, ByteSet};

/// GNU as reads an instruction's operand much as C would, though with shifts above sums, and a
/// directive's by other rules. LLVM reads both by the latter.
#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Directive,
    Operand,
    GnuOperand,
}

static STARTS_OPERATOR: ByteSet = ByteSet::of(b"<>=!&|^*/%+-");

/// The bytes of the operators that the two dialects of operands rank or evaluate differently.
static IN_DOUBTFUL_OPERATOR: ByteSet = ByteSet::of(b"<>=!&|^");

fn precedence(operator: Operator, dialect: Dialect) -> u8 {
    use Operator::*;
    let (in_directive, in_operand) = match operator {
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

impl Parser<'_> {
    /// An expression in a directive.
    #[inline(always)]
    pub(super) fn expression(&mut self) -> Result<Value> {
        self.expression_in(Dialect::Directive)
    }

    /// An expression in an instruction, where `>>` keeps the sign, as GCC's output needs.
    #[inline(always)]
    pub(super) fn operand_expression(&mut self) -> Result<Value> {
        self.expression_in(Dialect::Operand)
    }

    /// Reads what a relocation refers to, with `read`. The result is a number only if it has no symbol.
    #[inline(always)]
    pub(super) fn keeping_names(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        self.keeps_names = true;
        let value = read(self);
        self.keeps_names = false;
        value
    }

    /// Reads an operand that must have a symbol.
    pub(super) fn symbolic_operand(&mut self) -> Result<Value> {
        let place = self.cursor.place();
        let value = self.keeping_names(Self::operand_expression)?;
        if value.known().is_some() {
            return Err(error!(Operand, "a symbol is needed here, not a number")
                .with_help("to load a number, use `li.d`")
                .at(self.cursor.since(place)));
        }
        Ok(value)
    }

    /// Reads an expression whose value is needed at once.
    pub(crate) fn absolute(&mut self) -> Result<i64> {
        if let Some(number) = self.lone_number() {
            return Ok(number);
        }
        let place = self.cursor.place();
        let value = self.whole_expression(Dialect::Directive)?;
        self.number_now(value, place)
    }

    /// What `value`, which has just been read from `place` on, comes to now.
    #[inline]
    pub(super) fn number_now(&mut self, value: Value, place: Place) -> Result<i64> {
        match value.known() {
            Some(number) => Ok(number),
            None => {
                self.builder.number_now(value, place).map_err(|error| self.spanning(error, place))
            }
        }
    }

    /// Like `absolute`, for a number that must be in `range`. `what` names it.
    #[inline]
    pub(crate) fn bounded(&mut self, what: &str, range: RangeInclusive<i64>) -> Result<i64> {
        let place = self.cursor.place();
        let number = self.absolute()?;
        if range.contains(&number) {
            return Ok(number);
        }
        let (min, max) = range.into_inner();
        let error = error!(Operand, "{what} cannot be {number}: it must be from {min} to {max}");
        Err(self.spanning(error, place))
    }

    /// Points `error` at all that has been read from `start` on.
    #[cold]
    pub(super) fn spanning(&self, error: Error, start: Place) -> Error {
        error.at(self.cursor.since(start))
    }

    /// Most expressions are a number alone, so only that much is inlined.
    #[inline(always)]
    fn expression_in(&mut self, dialect: Dialect) -> Result<Value> {
        match self.lone_number() {
            Some(number) => Ok(Value::number(number)),
            None => self.whole_expression(dialect),
        }
    }

    /// Passes an expression that is just a short number, perhaps negative.
    #[inline(always)]
    fn lone_number(&mut self) -> Option<i64> {
        let start = self.cursor.place();
        let is_negative = match self.cursor.peek() {
            b'0'..=b'9' => false,
            b'-' => self.cursor.eat(b'-'),
            _ => return None,
        };
        match self.cursor.short_number() {
            Some(number) if !STARTS_OPERATOR.contains(self.cursor.peek()) => {
                Some(if is_negative { -number } else { number })
            }
            _ => {
                self.cursor = self.cursor.back_at(start);
                None
            }
        }
    }

    #[inline(never)]
    fn whole_expression(&mut self, dialect: Dialect) -> Result<Value> {
        let start = self.cursor.place();
        let first_node = self.builder.nodes.len();
        let is_name = IN_NAME.contains(self.cursor.peek());
        let first = if is_name { self.primary() } else { self.unary(dialect, 0) };
        let first = first.map_err(|error| self.spanning(error, start))?;
        if is_name && !STARTS_OPERATOR.contains(self.cursor.peek()) {
            return Ok(first);
        }
        let value =
            self.operators(first, dialect, 0, 0).map_err(|error| self.spanning(error, start))?;
        if dialect == Dialect::Operand {
            self.check_unambiguous(value, start, first_node)?;
        }
        Ok(value)
    }

    /// Reads the operand at `start` again as GNU as would, and fails unless that gives `value` too.
    fn check_unambiguous(&mut self, value: Value, start: Place, first_node: usize) -> Result<()> {
        if !self.cursor.text_since(start).iter().any(|&byte| IN_DOUBTFUL_OPERATOR.contains(byte)) {
            return Ok(());
        }
        let end = self.cursor;
        let first_gnu_node = self.builder.nodes.len();
        self.cursor = end.back_at(start);
        let in_gnu = self.binary(Dialect::GnuOperand, 0, 0);
        self.cursor = end;
        let shape = |node: &Node| (node.operator, node.left.addend, node.right.addend);
        let ours = self.builder.nodes[first_node..first_gnu_node].iter().map(shape);
        let theirs = self.builder.nodes[first_gnu_node..].iter().map(shape);
        if in_gnu.is_ok_and(|in_gnu| in_gnu.addend == value.addend) && ours.eq(theirs) {
            return Ok(());
        }
        Err(error!(Syntax, "GNU as and LLVM give this operand different values")
            .with_help("add parentheses, and write a comparison as `((a == b) & 1)`")
            .at(self.cursor.since(start)))
    }

    /// Operands joined by operators that rank above `floor`.
    #[inline]
    fn binary(&mut self, dialect: Dialect, floor: u8, depth: u32) -> Result<Value> {
        let is_name = IN_NAME.contains(self.cursor.peek()) && depth <= MAX_DEPTH;
        let left = if is_name { self.primary()? } else { self.unary(dialect, depth)? };
        if !STARTS_OPERATOR.contains(self.cursor.peek()) {
            return Ok(left);
        }
        self.operators(left, dialect, floor, depth)
    }

    /// What follows `left` in `binary`.
    fn operators(
        &mut self,
        mut left: Value,
        dialect: Dialect,
        floor: u8,
        depth: u32,
    ) -> Result<Value> {
        while let Some((operator, len)) = self.peek_operator(dialect)
            && precedence(operator, dialect) > floor
        {
            self.cursor.advance(len);
            let right = self.binary(dialect, precedence(operator, dialect), depth + 1)?;
            left = self.builder.combined(operator, left, right)?;
            // In an operand, GNU as makes a comparison that holds 1, and not all ones.
            if dialect == Dialect::GnuOperand && operator.is_comparison() {
                left = self.builder.combined(Operator::Sub, Value::number(0), left)?;
            }
        }
        Ok(left)
    }

    /// The operator that is next, and its length.
    #[inline]
    fn peek_operator(&self, dialect: Dialect) -> Option<(Operator, usize)> {
        use Operator::*;
        Some(match (self.cursor.peek(), self.cursor.peek_at(1)) {
            (b'<', b'<') => (ShiftLeft, 2),
            (b'>', b'>') if dialect == Dialect::Directive => (ShiftRight, 2),
            (b'>', b'>') => (ShiftRightSigned, 2),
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

    fn unary(&mut self, dialect: Dialect, depth: u32) -> Result<Value> {
        if depth > MAX_DEPTH {
            return Err(error!(Limit, "an expression nests more than {MAX_DEPTH} deep"));
        }
        // Each unary operator is a binary one with a fixed left operand.
        let (left, operator) = match self.cursor.peek() {
            b'(' => {
                self.cursor.advance(1);
                let inner = self.binary(dialect, 0, depth + 1)?;
                self.cursor.expect(b')')?;
                return Ok(inner);
            }
            b'+' => (0, Operator::Add),
            b'-' => (0, Operator::Sub),
            b'~' => (-1, Operator::Xor),
            b'!' => (0, Operator::Equal),
            _ => return self.primary(),
        };
        self.cursor.advance(1);
        let operand = self.unary(dialect, depth + 1)?;
        let result = self.builder.combined(operator, Value::number(left), operand)?;
        if operator == Operator::Equal {
            // Unlike a comparison, `!` gives 1.
            return self.builder.combined(Operator::And, result, Value::number(1));
        }
        Ok(result)
    }

    #[inline(always)]
    fn primary(&mut self) -> Result<Value> {
        let place = self.cursor.place();
        let word = self.cursor.peek_word();
        let sym = match word.text {
            [b'0'..=b'9', ..] => return self.number_or_label(),
            [] if self.cursor.peek() == b'"' => self.symbol()?,
            [] if self.cursor.peek() == b'\'' => {
                return Ok(Value::number(self.cursor.character_constant()?.into()));
            }
            [] => return Err(self.cursor.expected("an expression")),
            [b'$', name @ ..] if Reg::from_bare_name(name).is_some() => {
                return Err(self.cursor.expected("a number or a symbol, not a register"));
            }
            b"." => {
                self.cursor.advance(1);
                self.builder.here(self.cursor.place())
            }
            _ => {
                self.cursor.advance(word.text.len());
                self.builder.symbols.named(word, place)
            }
        };
        if !self.formulas.is_empty() {
            return self.mention_among_formulas(sym);
        }
        Ok(self.builder.symbols.mention(sym, self.keeps_names))
    }

    /// A word that starts with a digit: a number, or a numbered label such as `1f`.
    fn number_or_label(&mut self) -> Result<Value> {
        if let Some(number) = self.cursor.short_number() {
            return Ok(Value::number(number));
        }
        let place = self.cursor.place();
        let word = self.cursor.word_text();
        if let [digits @ .., direction @ (b'b' | b'f')] = word
            && let Some(number) = digits_in(digits, 10).and_then(|number| number.try_into().ok())
        {
            let symbols = &mut self.builder.symbols;
            return Ok(Value::symbol(match direction {
                b'f' => symbols.next_numbered(number, word, place),
                _ => symbols.last_numbered(number, word, place)?,
            }));
        }
        match integer(word).and_then(|number| u64::try_from(number).ok()) {
            Some(number) => Ok(Value::number(number as i64)),
            None => {
                Err(error!(Syntax, "`{}` is not an integer of up to 64 bits", text::excerpt(word))
                    .at(self.cursor.since(place)))
            }
        }
    }
}

/// In decimal, `0x`, `0b` or octal. C's suffixes may follow, as they do after the C preprocessor.
pub(super) fn integer(word: &[u8]) -> Option<u128> {
    let longs = word.iter().rev().take_while(|byte| b"lL".contains(byte)).count();
    let word = &word[..word.len() - longs];
    match word.strip_suffix(b"u").or(word.strip_suffix(b"U")).unwrap_or(word) {
        [b'0', b'x' | b'X', digits @ ..] => digits_in(digits, 16),
        [b'0', b'b' | b'B', digits @ ..] => digits_in(digits, 2),
        digits @ [b'0', ..] => digits_in(digits, 8),
        digits => digits_in(digits, 10),
    }
}

fn digits_in(digits: &[u8], radix: u32) -> Option<u128> {
    if digits.is_empty() {
        return None;
    }
    digits.iter().try_fold(0_u128, |number, &byte| {
        number.checked_mul(radix.into())?.checked_add(char::from(byte).to_digit(radix)?.into())
    })
}
