//! Integers as bytes.

use crate::error::{Error, Result, error};

/// Fails unless `size` bytes hold `number`, signed or not.
#[inline(always)]
pub(crate) fn check_fits(number: i64, size: u8) -> Result<()> {
    let bits = 8 * size;
    if bits >= 64 || (-1 << (bits - 1)..1 << bits).contains(&number) {
        return Ok(());
    }
    Err(too_large(number, bits))
}

#[cold]
fn too_large(number: i64, bits: u8) -> Error {
    error!(Operand, "{number} does not fit {bits} bits")
}

/// The fewest bytes that hold `number` in LEB128, at seven bits to the byte.
#[inline]
pub(crate) fn leb128_len(number: i64, is_signed: bool) -> usize {
    // Inverting a negative number turns its copies of the sign into leading zeros. One of those must stay.
    let unused_bits = if is_signed {
        (number ^ number >> 63).leading_zeros() - 1
    } else {
        (number | 1).leading_zeros()
    };
    (64 - unused_bits).div_ceil(7) as usize
}

/// Fills `out`, which may be longer than need be, with `number` in LEB128.
#[inline]
pub(crate) fn write_leb128(out: &mut [u8], mut number: i64, is_signed: bool) {
    const MORE_FOLLOWS: u8 = 0x80;
    for byte in out.iter_mut() {
        *byte = number as u8 | MORE_FOLLOWS;
        number = if is_signed { number >> 7 } else { (number as u64 >> 7) as i64 };
    }
    if let Some(last) = out.last_mut() {
        *last &= !MORE_FOLLOWS;
    }
}
