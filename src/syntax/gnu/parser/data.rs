//! Directives that emit data or padding.

use alloc::vec::Vec;

use super::Parser;
use super::expression::integer;
use crate::emit::constant::nop;
use crate::error::{Result, error};
use crate::module::{MAX_ALIGN, RelocKind, check_alignment};
use crate::syntax::gnu::builder::FixupKind;
use crate::syntax::gnu::builder::fragments::{Fill, Pattern};
use crate::syntax::gnu::builder::numbers::check_fits;
use crate::syntax::gnu::expression::Value;

impl Parser<'_> {
    /// With its size a constant, appending a number is one store.
    #[inline(never)]
    pub(super) fn integers<const SIZE: u8>(&mut self) -> Result<()> {
        self.each(|parser| {
            let place = parser.cursor.place();
            let value = parser.expression()?;
            let Some(number) = value.known() else {
                return parser.builder.placeholder(FixupKind::Data(SIZE), SIZE, value, place);
            };
            check_fits(number, SIZE).map_err(|error| parser.spanning(error, place))?;
            parser.builder.fragments.append_integer(number, SIZE)
        })
    }

    pub(super) fn relocated_data(&mut self, kind: RelocKind, size: u8) -> Result<()> {
        let place = self.cursor.place();
        let value = self.keeping_names(Self::expression)?;
        self.builder.placeholder(FixupKind::Relocation(kind), size, value, place)
    }

    /// `offset, type[, expression]`
    pub(super) fn reloc(&mut self) -> Result<()> {
        let offset_place = self.cursor.place();
        let offset = self.expression()?;
        self.cursor.expect(b',')?;
        let before_name = self.cursor;
        let name = self.cursor.word_text();
        let place = self.cursor.place();
        let value = self.optional(|parser| parser.keeping_names(Self::expression))?;
        let short_name = match name {
            // With these, a linker would delete instructions from between a branch and its target.
            b"R_LARCH_RELAX" | b"R_LARCH_ALIGN" => return Ok(()),
            b"BFD_RELOC_NONE" | b"BFD_RELOC_32" | b"BFD_RELOC_64" => {
                name.strip_prefix(b"BFD_RELOC_")
            }
            _ => name.strip_prefix(b"R_LARCH_"),
        };
        let is_named = |kind: &RelocKind| Some(kind.short_name().as_bytes()) == short_name;
        let Some(kind) = RelocKind::all().find(is_named) else {
            return Err(before_name.expected("a relocation type such as `R_LARCH_64`"));
        };
        self.builder.fix_up(FixupKind::ExplicitOffset, offset, offset_place);
        self.builder.fix_up(FixupKind::Explicit(kind), value.unwrap_or(Value::number(0)), place);
        Ok(())
    }

    pub(super) fn leb128s(&mut self, is_signed: bool) -> Result<()> {
        self.each(|parser| {
            let place = parser.cursor.place();
            let value = parser.expression()?;
            parser.builder.leb128(is_signed, value, place)
        })
    }

    pub(super) fn octas(&mut self) -> Result<()> {
        self.each(|parser| {
            let before = parser.cursor;
            let is_negative = parser.cursor.eat(b'-');
            let Some(magnitude) = integer(parser.cursor.word_text()) else {
                return Err(before.expected("an integer of up to 128 bits"));
            };
            let number = if is_negative { magnitude.wrapping_neg() } else { magnitude };
            parser.builder.fragments.append(&number.to_le_bytes())
        })
    }

    pub(super) fn floats(&mut self, size: u8) -> Result<()> {
        self.each(|parser| {
            let bits = parser.float(size)?;
            parser.builder.fragments.append_integer(bits, size)
        })
    }

    fn float(&mut self, size: u8) -> Result<i64> {
        let before = self.cursor;
        let text = str::from_utf8(self.cursor.field()).unwrap_or("");
        let expected =
            || before.expected(format_args!("a decimal number that a float of {size} bytes holds"));
        Ok(float_bits(text, size).ok_or_else(expected)? as i64)
    }

    /// `count[, value]`, where the value has `size` bytes.
    pub(super) fn block(&mut self, size: u8) -> Result<()> {
        self.padding(size, false)
    }

    /// `count, value`
    pub(super) fn block_of_floats(&mut self, size: u8) -> Result<()> {
        let place = self.cursor.place();
        let value = self.expression()?;
        self.cursor.expect(b',')?;
        let pattern = Pattern::new(self.float(size)?, size);
        self.builder.fill(Fill { value, place, pattern, is_origin: false })
    }

    /// `[bytes]`: one `nop`, or enough for so many bytes.
    pub(super) fn nops(&mut self) -> Result<()> {
        let is_bare = self.cursor.is_at_end_of_statement();
        let bytes = if is_bare { 0 } else { self.bounded("the size", 0..=1 << 20)? as u64 };
        self.builder.fragments.charge(bytes)?;
        (0..bytes.div_ceil(4).max(1)).try_for_each(|_| self.emit(nop()))
    }

    /// Strings in which each character, and the zero at the end, has `size` bytes.
    pub(super) fn wide_strings(&mut self, size: u8) -> Result<()> {
        self.each(|parser| {
            let mut characters = parser.cursor.string()?.into_iter().chain([0]);
            characters.try_for_each(|it| parser.builder.fragments.append_integer(it.into(), size))
        })
    }

    /// Strings side by side are one, and `terminator` ends each.
    pub(super) fn strings(&mut self, terminator: &[u8]) -> Result<()> {
        self.each(|parser| {
            parser.string.clear();
            parser.cursor.append_string(&mut parser.string)?;
            while parser.cursor.peek() == b'"' {
                parser.cursor.append_string(&mut parser.string)?;
            }
            parser.string.extend(terminator);
            parser.builder.fragments.append(&parser.string)
        })
    }

    pub(super) fn base64(&mut self) -> Result<()> {
        self.each(|parser| {
            let text = parser.cursor.string()?;
            if text.is_empty() {
                return Err(error!(Syntax, "this string is empty"));
            }
            let bytes =
                from_base64(&text).ok_or_else(|| error!(Syntax, "this string is not base64"))?;
            parser.builder.fragments.append(&bytes)
        })
    }

    /// What follows the name of the file in `.incbin`: `[, offset[, count]]`.
    pub(crate) fn included_bytes(&mut self, contents: &[u8]) -> Result<()> {
        /// What opening a file counts as, in bytes of output.
        const OPENING: u64 = 4096;
        let offset =
            self.optional(|parser| parser.bounded("the offset", 0..=contents.len() as i64))?;
        let rest = &contents[offset.unwrap_or(0) as usize..];
        let count = self.optional(|parser| parser.bounded("the count", 0..=rest.len() as i64))?;
        self.builder.fragments.charge(OPENING + contents.len() as u64)?;
        self.builder.fragments.append(count.map_or(rest, |count| &rest[..count as usize]))
    }

    /// `, value`: a number of `size` bytes to pad with.
    fn padding_value(&mut self, size: u8) -> Result<Option<i64>> {
        self.optional(|parser| {
            let number = parser.absolute()?;
            check_fits(number, size)?;
            Ok(number)
        })
    }

    /// `offset[, byte]`
    pub(super) fn org(&mut self) -> Result<()> {
        self.padding(1, true)
    }

    fn padding(&mut self, size: u8, is_origin: bool) -> Result<()> {
        let place = self.cursor.place();
        let value = self.expression()?;
        let pattern = Pattern::new(self.padding_value(size)?.unwrap_or(0), size);
        self.builder.fill(Fill { value, place, pattern, is_origin })
    }

    /// `count[, size[, value]]`
    pub(super) fn fill(&mut self) -> Result<()> {
        let place = self.cursor.place();
        let count = self.expression()?;
        let size = self.optional(|parser| parser.bounded("the size", 1..=8))?.unwrap_or(1) as u8;
        // Other assemblers take only the low four bytes of the value, and put zeros above them.
        let value = self.padding_value(size.min(4))?.unwrap_or(0) & 0xffff_ffff;
        let pattern = Pattern::new(value, size);
        self.builder.fill(Fill { value: count, place, pattern, is_origin: false })
    }

    /// `exponent[, value[, most to skip]]`, where the value has `size` bytes.
    pub(super) fn align_to_power(&mut self, size: u8) -> Result<()> {
        let log2 = self.bounded("the power of two", 0..=MAX_ALIGN.ilog2().into())?;
        self.align(log2 as u8, size)
    }

    /// `bytes[, value[, most to skip]]`, where the value has `size` bytes.
    pub(super) fn align_to_bytes(&mut self, size: u8) -> Result<()> {
        let log2 = self.alignment()?;
        self.align(log2, size)
    }

    fn align(&mut self, log2: u8, size: u8) -> Result<()> {
        let pattern = match self.optional(Self::absolute)? {
            None => None,
            // Some versions of GCC ask for nops by giving the whole word as the fill byte.
            Some(number) if size == 1 && number == i64::from(nop().word()) => None,
            Some(number) => {
                check_fits(number, size)?;
                Some(Pattern::new(number, size))
            }
        };
        let max_skip =
            match self.optional(|parser| parser.bounded("the most to skip", 0..=i64::MAX))? {
                None | Some(0) => u32::MAX,
                Some(most) => most.try_into().unwrap_or(u32::MAX),
            };
        self.builder.align(log2, pattern, max_skip)
    }

    /// Reads an alignment in bytes, and returns its logarithm.
    pub(super) fn alignment(&mut self) -> Result<u8> {
        let place = self.cursor.place();
        let bytes = self.bounded("the alignment", 0..=MAX_ALIGN as i64)?.max(1) as u64;
        check_alignment(bytes).map_err(|error| self.spanning(error, place))?;
        Ok(bytes.ilog2() as u8)
    }
}

/// `None` also for digits that overflow to an infinity.
fn float_bits(text: &str, size: u8) -> Option<u64> {
    let bare = ["0f", "0F", "0d", "0D"].into_iter().find_map(|prefix| text.strip_prefix(prefix));
    let text = bare.unwrap_or(text);
    let has_digits = text.bytes().any(|byte| byte.is_ascii_digit());
    if size == 4 {
        let float = text.parse::<f32>().ok()?;
        (float.is_finite() == has_digits).then_some(float.to_bits().into())
    } else {
        let float = text.parse::<f64>().ok()?;
        (float.is_finite() == has_digits).then_some(float.to_bits())
    }
}

fn from_base64(text: &[u8]) -> Option<Vec<u8>> {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    if !text.len().is_multiple_of(4) {
        return None;
    }
    let digits = text.strip_suffix(b"==").or(text.strip_suffix(b"=")).unwrap_or(text);
    let mut bytes = Vec::new();
    for group in digits.chunks(4) {
        // A digit has six bits. They fill a word from the top, and make one byte fewer than there are digits.
        let mut bits = 0_u32;
        for (digit, shift) in group.iter().zip([26, 20, 14, 8]) {
            bits |= (DIGITS.iter().position(|known| known == digit)? as u32) << shift;
        }
        bytes.extend(&bits.to_be_bytes()[..group.len() - 1]);
    }
    Some(bytes)
}
