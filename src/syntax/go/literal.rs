//! Integers, floats, characters and strings, as Go spells them.

use alloc::vec::Vec;

use super::cursor::Cursor;
use super::lex::is_in_word;
use crate::error::{Result, error};
use crate::text::{Scanner, excerpt};

/// Up to 64 bits, of which the top one becomes the sign.
pub(super) fn integer(cursor: &mut Cursor<'_>) -> Result<i64> {
    let start = cursor.token_start();
    let word = cursor.word();
    let (digits, radix) = match word {
        [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
        [b'0', b'b' | b'B', digits @ ..] => (digits, 2),
        [b'0', b'o' | b'O', digits @ ..] => (digits, 8),
        [b'0', ..] => (word, 8),
        _ => (word, 10),
    };
    let digits = digits.iter().copied().filter(|&byte| byte != b'_');
    match value_of(digits, radix) {
        Some(value) => Ok(value.cast_signed()),
        None => Err(error!(Syntax, "`{}` is not an integer of up to 64 bits", excerpt(word))
            .at(cursor.span_since(start))),
    }
}

/// `None` if there is no digit, if one is not of this radix, or if the value is too large.
fn value_of(mut digits: impl Iterator<Item = u8>, radix: u32) -> Option<u64> {
    let digit = |byte: u8| char::from(byte).to_digit(radix).map(u64::from);
    let mut value = digit(digits.next()?)?;
    for byte in digits {
        value = value.checked_mul(radix.into())?.checked_add(digit(byte)?)?;
    }
    Some(value)
}

/// A floating-point literal with any signs and parentheses around it, if that is what follows.
pub(super) fn float(cursor: &mut Cursor<'_>) -> Result<Option<f64>> {
    let mut ahead = Scanner::starting_at(cursor.rest(), 0);
    let prefix = ahead.take_while(|byte| b"+-( \t".contains(&byte));
    let literal = take_number(&mut ahead);
    if !is_float(literal) {
        return Ok(None);
    }
    let start = cursor.token_start() + prefix.len();
    cursor.advance(ahead.offset());
    let value = str::from_utf8(literal).ok().and_then(|text| text.parse::<f64>().ok());
    let Some(mut value) = value.filter(|value| value.is_finite()) else {
        let error = error!(Syntax, "`{}` is not a number of 64 bits", excerpt(literal));
        return Err(error.at(start..start + literal.len()));
    };
    for byte in prefix {
        match byte {
            b'(' => cursor.expect(")")?,
            b'-' => value = -value,
            _ => {}
        }
    }
    Ok(Some(value))
}

/// Takes letters, digits and points, and the sign of an exponent.
fn take_number<'a>(scanner: &mut Scanner<'a>) -> &'a [u8] {
    let start = scanner.offset();
    loop {
        let run = scanner.take_while(|byte| is_in_word(byte) || byte == b'.');
        let ends_in_exponent = matches!(run.last(), Some(b'e' | b'E'));
        if !ends_in_exponent || !matches!(scanner.peek(), Some(b'+' | b'-')) {
            return scanner.since(start);
        }
        scanner.advance(1);
    }
}

/// A float has a point or an exponent straight after its first digits. `0x1e` has neither.
fn is_float(number: &[u8]) -> bool {
    let digit_count = number.iter().take_while(|byte| byte.is_ascii_digit()).count();
    match number.get(digit_count) {
        Some(b'.') => true,
        Some(b'e' | b'E') => digit_count > 0,
        _ => false,
    }
}

/// `'a'`, which is one byte or one character of UTF-8.
pub(super) fn character(cursor: &mut Cursor<'_>) -> Result<i64> {
    let start = cursor.token_start();
    let bytes = quoted(cursor, b'\'')?;
    if let [byte] = bytes[..] {
        return Ok(byte.into());
    }
    match str::from_utf8(&bytes).unwrap_or("").parse::<char>() {
        Ok(character) => Ok(u32::from(character).into()),
        Err(_) => Err(error!(Syntax, "expected one character").at(cursor.span_since(start))),
    }
}

pub(super) fn string(cursor: &mut Cursor<'_>) -> Result<Vec<u8>> {
    quoted(cursor, b'"')
}

/// The text between two `quote`s, with its escapes replaced.
fn quoted(cursor: &mut Cursor<'_>, quote: u8) -> Result<Vec<u8>> {
    if cursor.peek() != Some(quote) {
        return Err(cursor.expected("a string"));
    }
    let start = cursor.token_start();
    let token = cursor.token();
    let span = start..start + token.len();
    let mut inside = Scanner::starting_at(token, 1);
    let mut bytes = Vec::new();
    loop {
        bytes.extend(inside.take_while(|byte| byte != quote && byte != b'\\'));
        if inside.eat(&[quote]) {
            return Ok(bytes);
        }
        if !inside.eat(b"\\") {
            return Err(error!(Syntax, "the quote is not closed").at(span));
        }
        if escape(&mut inside, &mut bytes).is_none() {
            return Err(error!(Syntax, "invalid escape").at(span));
        }
    }
}

/// Reads what follows a backslash, and appends what it stands for.
fn escape(scanner: &mut Scanner<'_>, bytes: &mut Vec<u8>) -> Option<()> {
    let letter = scanner.peek()?;
    if letter.is_ascii_digit() {
        bytes.push(take_digits(scanner, 3, 8)?.try_into().ok()?);
        return Some(());
    }
    scanner.advance(1);
    match letter {
        b'x' => bytes.push(take_digits(scanner, 2, 16)? as u8),
        b'u' | b'U' => {
            let count = if letter == b'u' { 4 } else { 8 };
            let character = char::from_u32(take_digits(scanner, count, 16)? as u32)?;
            bytes.extend(character.encode_utf8(&mut [0; 4]).bytes());
        }
        b'a' => bytes.push(0x07),
        b'b' => bytes.push(0x08),
        b'f' => bytes.push(0x0c),
        b'n' => bytes.push(b'\n'),
        b'r' => bytes.push(b'\r'),
        b't' => bytes.push(b'\t'),
        b'v' => bytes.push(0x0b),
        b'\\' | b'\'' | b'"' => bytes.push(letter),
        _ => return None,
    }
    Some(())
}

/// The value of exactly `count` digits.
fn take_digits(scanner: &mut Scanner<'_>, count: usize, radix: u32) -> Option<u64> {
    let digits = scanner.rest().get(..count)?;
    scanner.advance(count);
    value_of(digits.iter().copied(), radix)
}
