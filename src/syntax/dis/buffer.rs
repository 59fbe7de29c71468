//! Text as bytes. `core::fmt` would take most of the disassembler's time, so numbers are made here.

use alloc::vec::Vec;
use core::fmt::{self, Write};

/// Any `u8` is a valid position in a window, with room for the longest piece after it.
const WINDOW: usize = 256 + 32;

/// Text of any length.
#[derive(Default)]
pub(super) struct Buffer {
    /// The text, then scratch space.
    bytes: Vec<u8>,
    len: usize,
}

impl Buffer {
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// The text from `start` on, if it is short enough.
    #[inline(always)]
    pub(super) fn since<const N: usize>(&self, start: usize) -> Option<Padded<N>> {
        let bytes = self.bytes[start..].first_chunk()?;
        let len = self.len - start;
        (len <= N).then_some(Padded { bytes: *bytes, len: len as u8 })
    }

    /// Empties the buffer, and returns the text that was in it.
    pub(super) fn take(&mut self) -> &[u8] {
        &self.bytes[..core::mem::take(&mut self.len)]
    }

    /// Room for fewer than 256 more bytes, which count once the window is dropped.
    #[inline(always)]
    pub(super) fn window(&mut self) -> Window<'_> {
        let bytes = room(&mut self.bytes, self.len, WINDOW).try_into().expect("it has that length");
        Window { bytes, len: 0, total: &mut self.len }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, bytes: impl AsRef<[u8]>) {
        let bytes = bytes.as_ref();
        room(&mut self.bytes, self.len, bytes.len()).copy_from_slice(bytes);
        self.len += bytes.len();
    }

    /// For what is rare enough to go through `core::fmt`.
    #[cold]
    pub(super) fn display(&mut self, value: impl fmt::Display) {
        write!(self, "{value}").expect("a buffer takes any text");
    }

    /// A name from the file, which must not be able to end the line or command a terminal.
    pub(super) fn name(&mut self, name: &[u8]) {
        if is_plain(name) { self.push(name) } else { self.escaped(name) }
    }

    #[cold]
    fn escaped(&mut self, name: &[u8]) {
        for chunk in name.utf8_chunks() {
            for c in chunk.valid().chars() {
                let mut bytes = [0; 4];
                let bytes = c.encode_utf8(&mut bytes).as_bytes();
                if c.is_alphanumeric() || is_plain(bytes) {
                    self.push(bytes)
                } else {
                    self.escapes(bytes)
                }
            }
            self.escapes(chunk.invalid());
        }
    }

    fn escapes(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|byte| self.display(format_args!("\\x{byte:02x}")));
    }
}

#[inline(always)]
fn room(bytes: &mut Vec<u8>, start: usize, len: usize) -> &mut [u8] {
    #[cold]
    #[inline(never)]
    fn grow(bytes: &mut Vec<u8>, start: usize, len: usize) -> &mut [u8] {
        bytes.resize((start + len).next_multiple_of(4096), 0);
        &mut bytes[start..start + len]
    }
    match bytes.get(start..start + len) {
        Some(_) => &mut bytes[start..start + len],
        None => grow(bytes, start, len),
    }
}

impl Write for Buffer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text);
        Ok(())
    }
}

/// Whether a name needs no escapes.
pub(super) fn is_plain(name: &[u8]) -> bool {
    // Without an early exit, the compiler tests many bytes at once.
    name.iter().fold(true, |all, &byte| all & matches!(byte, b' '..=b'~') & (byte != b'\\'))
}

/// A short text in an array. Copying all of that is a move or two, where a copy of varying length is
/// a call and a mispredicted branch.
#[derive(Clone, Copy)]
pub(super) struct Padded<const N: usize> {
    bytes: [u8; N],
    len: u8,
}

impl<const N: usize> Padded<N> {
    pub(super) fn new(text: &[u8]) -> Self {
        let mut bytes = [0; N];
        bytes[..text.len()].copy_from_slice(text);
        Self { bytes, len: text.len() as u8 }
    }
}

/// The end of a [`Buffer`], where short pieces go without a check of bounds each.
pub(super) struct Window<'b> {
    bytes: &'b mut [u8; WINDOW],
    len: u8,
    total: &'b mut usize,
}

impl Drop for Window<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.total += usize::from(self.len);
    }
}

impl Window<'_> {
    /// Appends the first `len` bytes.
    #[inline(always)]
    pub(super) fn prefix<const N: usize>(&mut self, bytes: &[u8; N], len: u8) {
        self.bytes[usize::from(self.len)..][..N].copy_from_slice(bytes);
        self.len += len;
    }

    #[inline(always)]
    pub(super) fn push<const N: usize>(&mut self, bytes: &[u8; N]) {
        self.prefix(bytes, N as u8);
    }

    #[inline(always)]
    pub(super) fn padded<const N: usize>(&mut self, text: &Padded<N>) {
        self.prefix(&text.bytes, text.len);
    }

    #[inline(always)]
    pub(super) fn take_back(&mut self, len: u8) {
        self.len -= len;
    }

    /// Eight hex digits.
    #[inline(always)]
    pub(super) fn word(&mut self, value: u32) {
        self.hex_digits(value, 8);
    }

    /// The first `len` of the eight hex digits of `value`.
    #[inline(always)]
    fn hex_digits(&mut self, value: u32, len: u8) {
        let pairs = value.to_be_bytes().map(|byte| u64::from(HEX_PAIRS[usize::from(byte)]));
        let digits = pairs[0] | pairs[1] << 16 | pairs[2] << 32 | pairs[3] << 48;
        self.prefix(&digits.to_le_bytes(), len);
    }

    /// `0x` and as many digits as it takes.
    #[inline(always)]
    pub(super) fn hex(&mut self, value: u64) {
        // Zero has one digit too. The shift moves the first digit to the top.
        let len = (value | 1).ilog2() as u8 / 4 + 1;
        let aligned = value << (64 - 4 * len);
        self.push(b"0x");
        self.hex_digits((aligned >> 32) as u32, len.min(8));
        if len > 8 {
            self.hex_digits(aligned as u32, len - 8);
        }
    }

    /// What follows a symbol: nothing, `+0x…` or `-0x…`.
    #[inline(always)]
    pub(super) fn addend(&mut self, value: i64) {
        if value != 0 {
            self.push(if value < 0 { b"-" } else { b"+" });
            self.hex(value.unsigned_abs());
        }
    }

    /// A value of at most nine digits, which every operand is.
    #[inline(always)]
    pub(super) fn decimal(&mut self, value: i32) {
        const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);
        self.prefix(b"-", u8::from(value < 0));
        let magnitude = value.unsigned_abs();
        if magnitude >= 100_000_000 {
            self.push(&[b'0' + (magnitude / 100_000_000) as u8]);
            return self.push(&(decimal_digits(magnitude % 100_000_000) | ZEROS).to_le_bytes());
        }
        let digits = decimal_digits(magnitude);
        // The leading zeros are the low bytes. The bit in the top byte keeps the last digit.
        let zeros = (digits | 1 << 56).trailing_zeros() as u8 / 8;
        self.prefix(&((digits | ZEROS) >> (8 * zeros)).to_le_bytes(), 8 - zeros);
    }
}

/// By byte: its two hex digits.
static HEX_PAIRS: [u16; 256] = {
    let digits = b"0123456789abcdef";
    let mut pairs = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        pairs[byte] = u16::from_le_bytes([digits[byte / 16], digits[byte % 16]]);
        byte += 1;
    }
    pairs
};

/// The eight digits of a value below 10⁸, one in each byte, from the lowest byte up.
///
/// Each step splits every lane in two at once. Within a lane, `* 10486 >> 20` divides by 100 and
/// `* 103 >> 10` by 10.
#[inline(always)]
fn decimal_digits(value: u32) -> u64 {
    let fours = u64::from(value / 10_000) | u64::from(value % 10_000) << 32;
    let hundreds = ((fours * 10486) >> 20) & 0x0000_007f_0000_007f;
    let twos = hundreds | (fours - hundreds * 100) << 16;
    let tens = ((twos * 103) >> 10) & 0x000f_000f_000f_000f;
    tens | (twos - tens * 10) << 8
}
