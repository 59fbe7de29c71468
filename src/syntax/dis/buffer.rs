//! Text as bytes. `core::fmt` would take most of the disassembler's time, so numbers are made here.

use alloc::vec::Vec;
use core::fmt::{self, Write};

pub(super) struct Buffer(pub(super) Vec<u8>);

impl Buffer {
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub(super) fn push(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.extend_from_slice(bytes.as_ref());
    }

    /// Appends the first `len` bytes. Copying them all is a move or two, where a copy of varying
    /// length is a call and a mispredicted branch.
    #[inline]
    pub(super) fn push_prefix<const N: usize>(&mut self, bytes: &[u8; N], len: usize) {
        let end = self.len() + len;
        self.push(bytes);
        self.0.truncate(end);
    }

    /// For what is rare enough to go through `core::fmt`.
    #[cold]
    pub(super) fn display(&mut self, value: impl fmt::Display) {
        write!(self, "{value}").expect("a buffer takes any text");
    }

    /// `0x` and as many digits as it takes.
    #[inline]
    pub(super) fn hex(&mut self, value: u64) {
        let len = (value | 1).ilog2() / 4 + 1;
        let aligned = value << (64 - 4 * len);
        self.push("0x");
        self.push_prefix(&hex_digits((aligned >> 32) as u32), len.min(8) as usize);
        if len > 8 {
            self.push_prefix(&hex_digits(aligned as u32), len as usize - 8);
        }
    }

    /// What follows a symbol: nothing, `+0x…` or `-0x…`.
    #[inline]
    pub(super) fn addend(&mut self, value: i64) {
        if value != 0 {
            self.push(if value < 0 { b"-" } else { b"+" });
            self.hex(value.unsigned_abs());
        }
    }

    #[inline]
    pub(super) fn decimal(&mut self, value: i64) {
        let Ok(magnitude @ ..100_000_000) = u32::try_from(value.unsigned_abs()) else {
            return self.display(value);
        };
        let digits = decimal_digits(magnitude);
        let zeros = (digits | 1 << 56).trailing_zeros() as usize / 8;
        self.push_prefix(b"-", usize::from(value < 0));
        self.push_prefix(&((digits | ZEROS) >> (8 * zeros)).to_le_bytes(), 8 - zeros);
    }

    /// A name from the file, which must not be able to end the line or command a terminal.
    #[inline]
    pub(super) fn name(&mut self, name: &[u8]) {
        // Without an early exit, the compiler tests many bytes at once.
        match name.iter().fold(true, |all, &byte| all & is_plain(byte)) {
            true => self.push(name),
            false => self.escaped(name),
        }
    }

    #[cold]
    fn escaped(&mut self, name: &[u8]) {
        for chunk in name.utf8_chunks() {
            for c in chunk.valid().chars() {
                match c.is_alphanumeric() || u8::try_from(c).is_ok_and(is_plain) {
                    true => self.display(c),
                    false => self.escapes(c.encode_utf8(&mut [0; 4]).as_bytes()),
                }
            }
            self.escapes(chunk.invalid());
        }
    }

    fn escapes(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|byte| self.display(format_args!("\\x{byte:02x}")));
    }
}

impl Write for Buffer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text);
        Ok(())
    }
}

fn is_plain(byte: u8) -> bool {
    matches!(byte, b' '..=b'~') & (byte != b'\\')
}

const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);

/// All eight digits.
#[inline]
pub(super) fn hex_digits(value: u32) -> [u8; 8] {
    static PAIRS: [[u8; 2]; 256] = {
        let (digits, mut pairs, mut byte) = (b"0123456789abcdef", [[0; 2]; 256], 0);
        while byte < 256 {
            pairs[byte] = [digits[byte / 16], digits[byte % 16]];
            byte += 1;
        }
        pairs
    };
    let [[a, b], [c, d], [e, f], [g, h]] = value.to_be_bytes().map(|byte| PAIRS[usize::from(byte)]);
    [a, b, c, d, e, f, g, h]
}

/// The eight digits of a value below 10⁸, one in each byte, from the lowest byte up.
///
/// Each step splits every lane in two at once. Within a lane, `* 10486 >> 20` divides by 100 and
/// `* 103 >> 10` by 10.
#[inline]
fn decimal_digits(value: u32) -> u64 {
    let fours = u64::from(value / 10_000) | u64::from(value % 10_000) << 32;
    let hundreds = ((fours * 10486) >> 20) & 0x0000_007f_0000_007f;
    let twos = hundreds | (fours - hundreds * 100) << 16;
    let tens = ((twos * 103) >> 10) & 0x000f_000f_000f_000f;
    tens | (twos - tens * 10) << 8
}
