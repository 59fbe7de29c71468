//! Words, which are runs of the bytes of names.
//!
//! Nearly all of a compiler's output is short words. So a word is found with one look at 16 bytes, and is then
//! kept as one number, which is quick to hash and to compare.

use crate::text::ByteSet;
use crate::text::run::{WINDOW, leading, padded, run_len};

/// Symbols may be in any script.
pub(super) static IN_NAME: ByteSet = ByteSet::alphanumeric_and(b"_.$").and_non_ascii();

/// `IN_NAME` as arithmetic. The operators do not short-circuit, so that the test can be vectorised.
#[inline(always)]
fn is_in_name(byte: u8) -> bool {
    // Setting this bit turns an upper-case letter into lower case.
    let is_letter = (byte | 0x20).wrapping_sub(b'a') < 26;
    let is_digit = byte.wrapping_sub(b'0') < 10;
    is_letter | is_digit | (byte == b'_') | (byte == b'.') | (byte == b'$') | (byte >= 0x80)
}

/// By a count of bytes: a number with that many low bytes of ones.
static LOW_BYTES: [u128; WINDOW] = {
    let mut masks = [0; WINDOW];
    let mut count = 0;
    while count < WINDOW {
        masks[count] = (1 << (8 * count)) - 1;
        count += 1;
    }
    masks
};

/// The bytes of a short word, as the halves of a little-endian number. The last byte is always zero.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Packed(pub(super) u64, pub(super) u64);

impl Packed {
    /// What a word has that is too long, or has a zero among its bytes.
    pub(super) const NONE: Self = Self(u64::MAX, u64::MAX);

    /// The first `len` bytes of `bytes`.
    #[inline(always)]
    fn new(bytes: u128, len: usize) -> Self {
        let packed = bytes & LOW_BYTES[len % WINDOW];
        Self(packed as u64, (packed >> 64) as u64)
    }

    #[inline(always)]
    pub(super) fn is_none(self) -> bool {
        self.1 == Self::NONE.1
    }
}

#[derive(Clone, Copy)]
pub(super) struct Word<'a> {
    pub(super) text: &'a [u8],
    pub(super) packed: Packed,
}

impl<'a> Word<'a> {
    /// Any bytes, such as a quoted name has.
    pub(super) fn new(text: &'a [u8]) -> Self {
        if text.len() >= WINDOW || text.contains(&0) {
            return Self { text, packed: Packed::NONE };
        }
        Self { text, packed: Packed::new(u128::from_le_bytes(padded(text)), text.len()) }
    }

    /// The word that `text` starts with, which may be empty.
    #[inline(always)]
    pub(super) fn at_start_of(text: &'a [u8]) -> Self {
        if let Some(&window) = text.first_chunk() {
            let len = leading(window, is_in_name);
            if len < WINDOW {
                return Self {
                    text: &text[..len],
                    packed: Packed::new(u128::from_le_bytes(window), len),
                };
            }
        }
        Self::long_or_last(text)
    }

    #[inline(never)]
    fn long_or_last(text: &'a [u8]) -> Self {
        Self::new(&text[..run_len(text, is_in_name)])
    }

    /// The word less its last byte, and that byte's value, if it is a digit.
    #[inline(always)]
    pub(super) fn split_last_digit(self) -> Option<(Self, usize)> {
        let (&last, stem) = self.text.split_last().filter(|(last, _)| last.is_ascii_digit())?;
        let Packed(low, high) = self.packed;
        let bytes = u128::from(high) << 64 | u128::from(low);
        let packed =
            if self.packed.is_none() { Packed::NONE } else { Packed::new(bytes, stem.len()) };
        Some((Self { text: stem, packed }, usize::from(last - b'0')))
    }
}

/// What a register at the start of `text` is remembered by, and how long that register would be.
///
/// The key is the bytes up to and including the first after the `$` that is below `-`, as commas, blanks and
/// line ends are. That takes a third of the work of finding a word, and equal keys mean equal words.
#[inline(always)]
pub(super) fn register_key(text: &[u8]) -> Option<(Packed, usize)> {
    const EACH_BYTE: u64 = u64::MAX / 255;
    let bytes = u64::from_le_bytes(*text.first_chunk()?);
    let rest = bytes >> 8;
    // The subtraction sets the top bit of the first byte that is too low. The shift has brought in a zero, so
    // there always is one.
    let too_low = rest.wrapping_sub(EACH_BYTE * u64::from(b'-')) & !rest & (EACH_BYTE << 7);
    let len = 1 + too_low.trailing_zeros() as usize / 8;
    // A mask of the bits up to that top bit, moved back past the `$`.
    let up_to_end = ((too_low ^ (too_low - 1)) << 8) | 0xff;
    Some((Packed(bytes & up_to_end, 0), len))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_two_forms_of_the_test_for_a_name_agree() {
        assert!((0..=u8::MAX).all(|byte| IN_NAME.contains(byte) == is_in_name(byte)));
    }
}
