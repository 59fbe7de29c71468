//! Constant expressions, with Go's precedence. Arithmetic wraps at 64 bits, as Go's does.

use super::cursor::Cursor;
use super::literal;
use crate::error::{Result, error};
use crate::text::limits::MAX_DEPTH;

/// Go's binary operators by precedence, the loosest first.
const LEVELS: [&[&str]; 2] = [&["+", "-", "|", "^"], &["*", "/", "%", "<<", ">>", "&"]];

pub(super) fn expression(cursor: &mut Cursor<'_>) -> Result<i64> {
    binary(cursor, 0, 0)
}

/// An expression with no binary operator outside parentheses.
pub(super) fn term(cursor: &mut Cursor<'_>) -> Result<i64> {
    unary(cursor, 0)
}

/// Operands that are joined by the operators of `LEVELS[level]`. `depth` counts the parentheses and
/// signs around them.
fn binary(cursor: &mut Cursor<'_>, level: usize, depth: u32) -> Result<i64> {
    let Some(operators) = LEVELS.get(level) else { return unary(cursor, depth) };
    let start = cursor.token_start();
    let mut left = binary(cursor, level + 1, depth)?;
    while let Some(operator) = operators.iter().find(|operator| cursor.eat(operator)) {
        let right = binary(cursor, level + 1, depth)?;
        left = apply(operator, left, right).map_err(|error| error.at(cursor.span_since(start)))?;
    }
    Ok(left)
}

fn unary(cursor: &mut Cursor<'_>, depth: u32) -> Result<i64> {
    let start = cursor.token_start();
    if depth > MAX_DEPTH {
        let error = error!(Limit, "the expression nests more than {MAX_DEPTH} deep");
        return Err(error.at(start..start + 1));
    }
    match cursor.peek() {
        Some(b'0'..=b'9') => literal::integer(cursor),
        Some(b'\'') => literal::character(cursor),
        Some(operator @ (b'+' | b'-' | b'~')) => {
            cursor.advance(1);
            let value = unary(cursor, depth + 1)?;
            Ok(match operator {
                b'-' => value.wrapping_neg(),
                b'~' => !value,
                _ => value,
            })
        }
        Some(b'(') => {
            cursor.advance(1);
            let value = binary(cursor, 0, depth + 1)?;
            cursor.expect(")")?;
            Ok(value)
        }
        _ if cursor.is_at_name() => Err(cursor.expected("a number").with_help(
            "a constant needs a #define; flags such as NOSPLIT need `#include \"textflag.h\"`",
        )),
        _ => Err(cursor.expected("a number")),
    }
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
        // The remaining operators depend on whether the value has a sign, and that would be a guess.
        _ if left < 0 || right < 0 => {
            return Err(error!(Operand, "`{operator}` on a value whose top bit is set"));
        }
        ">>" => left >> right,
        _ if right == 0 => return Err(error!(Operand, "division by zero")),
        "/" => left / right,
        _ => left % right,
    })
}
