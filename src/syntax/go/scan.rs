//! Steps through a line: words, numbers, strings and constant expressions.

use alloc::vec::Vec;
use core::fmt::Display;
use core::ops::Range;

use super::lex::{is_in_word, token_len};
use crate::error::{Error, Result, error};
use crate::text::excerpt;
use crate::text::limits::MAX_DEPTH;

/// Go's operators, the loosest first.
const LEVELS: [&[&str]; 2] = [&["+", "-", "|", "^"], &["*", "/", "%", "<<", ">>", "&"]];

#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    text: &'a [u8],
    at: usize,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(text: &'a [u8]) -> Self {
        Self::starting_at(text, 0)
    }

    pub(super) fn starting_at(text: &'a [u8], at: usize) -> Self {
        Self { text, at }
    }

    /// Skips blanks, and returns the place of what follows.
    pub(super) fn place(&mut self) -> usize {
        self.at = self.text.len() - self.text[self.at..].trim_ascii_start().len();
        self.at
    }

    pub(super) fn rest(&mut self) -> &'a [u8] {
        &self.text[self.place()..]
    }

    pub(super) fn since(&self, start: usize) -> Range<usize> {
        start..start + self.text[start..self.at].trim_ascii_end().len()
    }

    pub(super) fn peek(&mut self) -> Option<u8> {
        self.rest().first().copied()
    }

    pub(super) fn is_at_end_of_statement(&mut self) -> bool {
        matches!(self.peek(), None | Some(b';'))
    }

    pub(super) fn skip_statement(&mut self) {
        while !self.is_at_end_of_statement() {
            self.at += token_len(self.rest().iter().copied());
        }
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        self.rest().starts_with(token.as_bytes()).then(|| self.at += token.len()).is_some()
    }

    pub(super) fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(format_args!("`{token}`"))) }
    }

    pub(super) fn expected(&mut self, what: impl Display) -> Error {
        let start = self.place();
        let rest = self.rest();
        match &rest[..token_len(rest.iter().copied())] {
            [] => error!(Syntax, "expected {what}, but the line ends").at(start..start),
            found => error!(Syntax, "expected {what}, found `{}`", excerpt(found))
                .at(start..start + found.len()),
        }
    }

    /// A run of letters and digits, which may be empty.
    pub(super) fn word(&mut self) -> &'a [u8] {
        let rest = self.rest();
        let len = rest.iter().take_while(|&&byte| is_in_word(byte)).count();
        self.at += len;
        &rest[..len]
    }

    pub(super) fn is_at_name(&mut self) -> bool {
        self.peek().is_some_and(|byte| is_in_word(byte) && !byte.is_ascii_digit())
    }

    pub(super) fn name(&mut self, what: &str) -> Result<&'a str> {
        if !self.is_at_name() {
            return Err(self.expected(what));
        }
        let start = self.place();
        let word = self.word();
        let is_valid = |name: &&str| name.chars().all(|c| c.is_alphanumeric() || "_·∕".contains(c));
        core::str::from_utf8(word).ok().filter(is_valid).ok_or_else(|| {
            error!(Syntax, "`{}` is not a name", excerpt(word))
                .with_help("a name has letters, digits, `_`, `·` and `∕`, in UTF-8")
                .at(self.since(start))
        })
    }

    /// Arithmetic wraps at 64 bits, as Go's does.
    pub(super) fn expression(&mut self) -> Result<i64> {
        self.level(0, 0)
    }

    /// An expression with no operator outside parentheses.
    pub(super) fn term(&mut self) -> Result<i64> {
        self.factor(0)
    }

    fn level(&mut self, level: usize, depth: u32) -> Result<i64> {
        let Some(operators) = LEVELS.get(level) else { return self.factor(depth) };
        let start = self.place();
        let mut left = self.level(level + 1, depth)?;
        while let Some(operator) = operators.iter().find(|operator| self.eat(operator)) {
            let right = self.level(level + 1, depth)?;
            left = apply(operator, left, right).map_err(|error| error.at(self.since(start)))?;
        }
        Ok(left)
    }

    fn factor(&mut self, depth: u32) -> Result<i64> {
        let start = self.place();
        if depth > MAX_DEPTH {
            let error = error!(Limit, "the expression nests more than {MAX_DEPTH} deep");
            return Err(error.at(start..start + 1));
        }
        match self.peek() {
            Some(b'0'..=b'9') => self.integer(),
            Some(b'\'') => self.character(),
            _ if self.eat("+") => self.factor(depth + 1),
            _ if self.eat("-") => self.factor(depth + 1).map(i64::wrapping_neg),
            _ if self.eat("~") => self.factor(depth + 1).map(|value| !value),
            _ if self.eat("(") => {
                self.level(0, depth + 1).and_then(|n| self.expect(")").map(|()| n))
            }
            _ if self.is_at_name() => Err(self.expected("a number").with_help(
                "a constant needs a #define; flags such as NOSPLIT need `#include \"textflag.h\"`",
            )),
            _ => Err(self.expected("a number")),
        }
    }

    fn integer(&mut self) -> Result<i64> {
        let start = self.place();
        let word = self.word();
        let (digits, radix) = match word {
            [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
            [b'0', b'b' | b'B', digits @ ..] => (digits, 2),
            [b'0', b'o' | b'O', digits @ ..] => (digits, 8),
            [b'0', ..] => (word, 8),
            _ => (word, 10),
        };
        let mut digits = digits.iter().filter(|&&byte| byte != b'_').peekable();
        let value = digits.peek().map(|_| 0u64).and_then(|zero| {
            digits.try_fold(zero, |value, &byte| {
                let digit = char::from(byte).to_digit(radix)?;
                value.checked_mul(radix.into())?.checked_add(digit.into())
            })
        });
        value.map(u64::cast_signed).ok_or_else(|| {
            error!(Syntax, "`{}` is not an integer of up to 64 bits", excerpt(word))
                .at(self.since(start))
        })
    }

    /// A floating-point literal with any signs and parentheses around it, if that is what follows.
    pub(super) fn float(&mut self) -> Option<Result<f64>> {
        let rest = self.rest();
        let (wrapping, rest) = rest.split_at(rest.iter().position(|b| !b"+-( \t".contains(b))?);
        let is_in_float = |&(index, &byte): &(usize, &u8)| {
            let is_exponent_sign = b"+-".contains(&byte) && b"eE".contains(&rest[index - 1]);
            is_in_word(byte) || byte == b'.' || is_exponent_sign
        };
        let literal = &rest[..rest.iter().enumerate().take_while(is_in_float).count()];
        let after_digits = literal.iter().position(|byte| !byte.is_ascii_digit())?;
        if literal[after_digits] != b'.'
            && (after_digits == 0 || literal[after_digits] | 32 != b'e')
        {
            return None;
        }
        let start = self.at + wrapping.len();
        self.at = start + literal.len();
        let value = core::str::from_utf8(literal).ok().and_then(|text| text.parse::<f64>().ok());
        let Some(value) = value.filter(|value| value.is_finite()) else {
            let error = error!(Syntax, "`{}` is not a number of 64 bits", excerpt(literal));
            return Some(Err(error.at(start..self.at)));
        };
        Some(wrapping.iter().try_fold(value, |value, byte| match byte {
            b'(' => self.expect(")").map(|()| value),
            b'-' => Ok(-value),
            _ => Ok(value),
        }))
    }

    fn character(&mut self) -> Result<i64> {
        let start = self.place();
        let bytes = self.quoted(b'\'')?;
        let mut chars = core::str::from_utf8(&bytes).unwrap_or("").chars();
        match (&bytes[..], chars.next(), chars.next()) {
            (&[byte], ..) => Ok(byte.into()),
            (_, Some(only), None) => Ok(u32::from(only).into()),
            _ => Err(error!(Syntax, "expected one character").at(self.since(start))),
        }
    }

    /// The text between two `quote`s, with Go's escapes.
    pub(super) fn quoted(&mut self, quote: u8) -> Result<Vec<u8>> {
        if self.peek() != Some(quote) {
            return Err(self.expected("a string"));
        }
        let start = self.at;
        let mut bytes = Vec::new();
        let token = &self.text[start..start + token_len(self.rest().iter().copied())];
        let mut rest = &token[1..];
        self.at += token.len();
        loop {
            match rest.split_off_first() {
                None => return Err(error!(Syntax, "the quote is not closed").at(start..self.at)),
                Some(&byte) if byte == quote => return Ok(bytes),
                Some(b'\\') => escape(&mut rest, &mut bytes)
                    .ok_or_else(|| error!(Syntax, "invalid escape").at(start..self.at))?,
                Some(&byte) => bytes.push(byte),
            }
        }
    }
}

fn escape(rest: &mut &[u8], bytes: &mut Vec<u8>) -> Option<()> {
    let letter = *rest.first()?;
    let mut number = |skip: usize, len: usize, radix| {
        let digits = &rest.split_off(..skip + len)?[skip..];
        digits.iter().try_fold(0, |n, &digit| Some(n * radix + char::from(digit).to_digit(radix)?))
    };
    match letter {
        b'0'..=b'7' => bytes.push(number(0, 3, 8)?.try_into().ok()?),
        b'x' => bytes.push(number(1, 2, 16)? as u8),
        b'u' | b'U' => {
            let c = char::from_u32(number(1, if letter == b'u' { 4 } else { 8 }, 16)?)?;
            bytes.extend(c.encode_utf8(&mut [0; 4]).bytes());
        }
        _ => {
            let index = b"abfnrtv\\'\"".iter().position(|&known| known == letter)?;
            bytes.push(b"\x07\x08\x0c\n\r\t\x0b\\'\""[index]);
            rest.split_off_first();
        }
    }
    Some(())
}

fn apply(operator: &str, left: i64, right: i64) -> Result<i64> {
    Ok(match operator {
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "*" => left.wrapping_mul(right),
        "|" => left | right,
        "^" => left ^ right,
        "&" => left & right,
        "<<" | ">>" if !(0..64).contains(&right) => {
            return Err(error!(Operand, "cannot shift by {right}").with_help("a count is 0 to 63"));
        }
        "<<" => left << right,
        // Whether the value has a sign would be a guess.
        _ if left < 0 || right < 0 => {
            return Err(error!(Operand, "`{operator}` on a value whose top bit is set"));
        }
        ">>" => left >> right,
        _ if right == 0 => return Err(error!(Operand, "division by zero")),
        "/" => left / right,
        _ => left % right,
    })
}
