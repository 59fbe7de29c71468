//! The bits of numbers as LLVM writes them. A number that its type does not hold exactly gives `None`.

use alloc::vec;
use alloc::vec::Vec;

use crate::frontend::llvm::lexer::decimal;
use crate::ir::{Float16, Type};

/// How many more bits the fraction of a `double` has than that of a `float`.
const EXTRA_FRACTION_BITS: u32 = 52 - 23;

/// As in LLVM, a number that is too wide for its type stands for its low bits.
pub(super) fn integer(text: &[u8], ty: Type) -> Option<u128> {
    let bits = match text {
        [b'-', digits @ ..] => decimal(digits)?.wrapping_neg(),
        [b'u', b'0', b'x', digits @ ..] => hex(digits)?,
        digits => decimal(digits)?,
    };
    Some(ty.truncate(bits))
}

/// The words of a decimal integer of more than 128 bits, lowest first.
pub(super) fn wide(text: &[u8], bits: u32) -> Option<Vec<u64>> {
    let is_negative = text.starts_with(b"-");
    let digits = if is_negative { &text[1..] } else { text };
    if digits.is_empty() {
        return None;
    }
    let mut words = vec![0; bits.div_ceil(64) as usize];
    let top = words.len() - 1;
    let top_mask = u64::MAX >> (bits.next_multiple_of(64) - bits);
    for &digit in digits {
        // Multiplies by ten, and adds the digit as the first carry.
        let mut carry = u128::from(char::from(digit).to_digit(10)?);
        for word in &mut words {
            carry += u128::from(*word) * 10;
            *word = carry as u64;
            carry >>= 64;
        }
        if carry != 0 || words[top] > top_mask {
            return None;
        }
    }
    if !is_negative || words.iter().all(|&word| word == 0) {
        return Some(words);
    }
    // Two's complement: flips the bits, and adds one.
    let mut carry = true;
    for word in &mut words {
        (*word, carry) = (!*word).overflowing_add(carry.into());
    }
    words[top] &= top_mask;
    let has_sign_bit = words[top] > top_mask / 2;
    has_sign_bit.then_some(words)
}

/// LLVM writes even a `float` as the `double` of the same value.
pub(super) fn float(text: &[u8], ty: Type) -> Option<u128> {
    let double = match text {
        [b'0', b'x', digits @ ..] => f64::from_bits(hex(digits)?.try_into().ok()?),
        _ => core::str::from_utf8(text).ok().filter(|text| text.contains('.'))?.parse().ok()?,
    };
    let bits = double.to_bits();
    if ty == Type::F64 {
        return Some(bits.into());
    }
    if double.is_nan() {
        // By hand, since a conversion would quieten a signalling NaN. The exponent is all ones, so its
        // low eight bits are the exponent of the `float`.
        let sign = bits >> 63 << 31;
        let exponent_and_fraction = (bits >> EXTRA_FRACTION_BITS) & 0x7fff_ffff;
        let is_exact = bits.trailing_zeros() >= EXTRA_FRACTION_BITS;
        return is_exact.then_some((sign | exponent_and_fraction).into());
    }
    let single = double as f32;
    (f64::from(single) == double).then_some(single.to_bits().into())
}

/// `0xL`, the low 64 bits, and then the high ones.
pub(super) fn quad(text: &[u8]) -> Option<u128> {
    let digits = text.strip_prefix(b"0xL").filter(|digits| digits.len() == 32)?;
    hex(digits).map(|halves| halves.rotate_left(64))
}

/// `0xH` for a `half` or `0xR` for a `bfloat`, and the bits. Older IR and people write a `double`.
pub(super) fn float16(text: &[u8], format: Float16) -> Option<u128> {
    let (prefix, fraction_bits, bias) = match format {
        Float16::Half => (b"0xH", 10, 15),
        Float16::Brain => (b"0xR", 7, 127),
    };
    if let Some(digits) = text.strip_prefix(prefix) {
        return hex(digits).filter(|&bits| bits >> 16 == 0);
    }
    let double = f64::from_bits(float(text, Type::F64)? as u64);
    let sign = u128::from(double.is_sign_negative()) << 15;
    let infinity = (2 * bias as u128 + 1) << fraction_bits;
    if !double.is_finite() {
        let fraction = u128::from(double.to_bits() << 12 >> (64 - fraction_bits));
        let is_exact = double.to_bits().trailing_zeros() >= 52 - fraction_bits as u32;
        return is_exact.then_some(sign | infinity | fraction);
    }
    // The significand counts units of the last place. Its leading one adds one to the exponent's field.
    let exponent = libm::ilogb(double).max(1 - bias);
    let significand = libm::scalbn(double.abs(), fraction_bits - exponent);
    let magnitude = (((exponent + bias - 1) as u128) << fraction_bits) + significand as u128;
    (libm::trunc(significand) == significand && magnitude < infinity).then_some(sign | magnitude)
}

fn hex(digits: &[u8]) -> Option<u128> {
    u128::from_str_radix(core::str::from_utf8(digits).ok()?, 16).ok()
}
