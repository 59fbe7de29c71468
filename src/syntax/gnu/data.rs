//! Directives that emit data or padding.

use alloc::vec::Vec;

use smallvec::SmallVec;

use super::assembler::Assembler;
use super::chunk::{Computed, Meaning, Pattern, StretchKind, no_contents, padding};
use super::expr::{Value, integer};
use super::fixup::{Fixup, FixupKind};
use crate::emit::constant::nop;
use crate::error::{Result, error};
use crate::module::{MAX_ALIGN, RelocKind, SectionFlags};

/// Fails unless `size` bytes hold `number`, signed or not.
pub(super) fn check_fits(number: i64, size: u8) -> Result<()> {
    if size >= 8 || (-1 << (8 * size - 1)..1 << (8 * size)).contains(&number) {
        return Ok(());
    }
    Err(error!(Operand, "{number} does not fit {} bits", 8 * size))
}

/// `number` in LEB128, padded to at least `len` bytes.
pub(super) fn leb128(number: i64, is_signed: bool, len: u64) -> SmallVec<[u8; 16]> {
    let mut rest = if is_signed { i128::from(number) } else { (number as u64).into() };
    let mut bytes = SmallVec::new();
    loop {
        let byte = (rest & 0x7f) as u8;
        rest >>= 7;
        if rest == -i128::from(is_signed && byte & 0x40 != 0) && bytes.len() as u64 + 1 >= len {
            bytes.push(byte);
            return bytes;
        }
        bytes.push(byte | 0x80);
    }
}

impl Assembler<'_> {
    pub(super) fn integers(&mut self, size: u8) -> Result<()> {
        self.each(|this| {
            let place = this.cursor.place();
            let value = this.expression()?;
            let Some(number) = value.known() else {
                return this.unknown_data(FixupKind::Data(size), size, value, place);
            };
            check_fits(number, size).map_err(|error| error.at(this.cursor.since(place)))?;
            this.chunks.append(&number.to_le_bytes()[..size.into()])
        })
    }

    pub(super) fn relocated_data(&mut self, kind: RelocKind, size: u8) -> Result<()> {
        let place = self.cursor.place();
        let value = self.keeping_names(Self::expression)?;
        self.unknown_data(FixupKind::Relocation(kind), size, value, place)
    }

    fn unknown_data(&mut self, kind: FixupKind, size: u8, value: Value, place: u32) -> Result<()> {
        self.chunks.current().reserved.map_or(Ok(()), |_| Err(no_contents()))?;
        self.fixups.push(Fixup { position: self.chunks.position(), kind, value, place });
        self.chunks.append(&[0; 8][..size.into()])
    }

    pub(super) fn leb128s(&mut self, is_signed: bool) -> Result<()> {
        self.each(|this| {
            let place = this.cursor.place();
            let value = this.expression()?;
            if let Some(number) = value.known() {
                return this.chunks.append(&leb128(number, is_signed, 1));
            }
            this.unknown_data(FixupKind::Leb128 { is_signed }, 1, value, place)?;
            this.chunks
                .stretch_by(1, Computed { value, place, meaning: Meaning::Leb128 { is_signed } });
            Ok(())
        })
    }

    pub(super) fn octas(&mut self) -> Result<()> {
        self.each(|this| {
            let before = this.cursor;
            let is_negative = this.cursor.eat(b'-');
            let number = integer(this.cursor.word())
                .ok_or_else(|| before.expected("an integer of up to 128 bits"))?;
            this.chunks
                .append(&if is_negative { number.wrapping_neg() } else { number }.to_le_bytes())
        })
    }

    pub(super) fn floats(&mut self, size: u8) -> Result<()> {
        self.each(|this| {
            let before = this.cursor;
            let text = str::from_utf8(this.cursor.field()).unwrap_or("");
            let text = ["0f", "0F", "0d", "0D"]
                .into_iter()
                .find_map(|prefix| text.strip_prefix(prefix))
                .unwrap_or(text);
            let is_finite = text.bytes().any(|byte| byte.is_ascii_digit());
            let bits = match size {
                4 => text
                    .parse::<f32>()
                    .ok()
                    .filter(|float| float.is_finite() == is_finite)
                    .map(|float| float.to_bits().into()),
                _ => text
                    .parse::<f64>()
                    .ok()
                    .filter(|float| float.is_finite() == is_finite)
                    .map(f64::to_bits),
            };
            let bits = bits.ok_or_else(|| {
                before.expected(format_args!("a decimal number that a float of {size} bytes holds"))
            })?;
            this.chunks.append(&bits.to_le_bytes()[..size.into()])
        })
    }

    /// Strings side by side are one, and `terminator` ends each.
    pub(super) fn strings(&mut self, terminator: &[u8]) -> Result<()> {
        self.each(|this| {
            let mut bytes = this.cursor.string()?;
            while this.cursor.peek() == b'"' {
                bytes.extend(this.cursor.string()?);
            }
            this.chunks.append(&bytes)?;
            this.chunks.append(terminator)
        })
    }

    pub(super) fn base64(&mut self) -> Result<()> {
        const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        self.each(|this| {
            let text = this.cursor.string()?;
            let mut bytes = Vec::new();
            if text.is_empty() {
                return Err(error!(Syntax, "this string is empty"));
            }
            let digits = text.strip_suffix(b"==").or(text.strip_suffix(b"=")).unwrap_or(&text);
            for group in digits.chunks(4) {
                let step = |bits: u32, digit| {
                    Some(bits << 6 | DIGITS.iter().position(|known| known == digit)? as u32)
                };
                let bits = group.iter().try_fold(0, step).filter(|_| text.len().is_multiple_of(4));
                let bits = bits.ok_or_else(|| error!(Syntax, "this string is not base64"))?;
                bytes.extend(&(bits << (32 - 6 * group.len())).to_be_bytes()[..group.len() - 1]);
            }
            this.chunks.append(&bytes)
        })
    }

    pub(super) fn incbin(&mut self) -> Result<()> {
        let (_, contents) = self.included_file()?;
        let skip = self
            .optional(|this| this.bounded("the offset", 0..=contents.len() as i64))?
            .unwrap_or(0) as usize;
        let count =
            self.optional(|this| this.bounded("the count", 0..=(contents.len() - skip) as i64))?;
        self.chunks.charge(contents.len() as u64 + 4096)?;
        self.chunks
            .append(&contents[skip..count.map_or(contents.len(), |count| skip + count as usize)])
    }

    /// `, value`: something to pad with, of `size` bytes.
    fn pattern(&mut self, size: u8) -> Result<Option<Pattern>> {
        self.optional(|this| {
            this.absolute()
                .and_then(|number| check_fits(number, size).map(|()| Pattern::new(number, size)))
        })
    }

    pub(super) fn space(&mut self) -> Result<()> {
        let place = self.cursor.place();
        let count = self.expression()?;
        let pattern = self.pattern(1)?.unwrap_or(Pattern::ZERO);
        self.repeat(Computed { value: count, place, meaning: Meaning::Count(pattern) }, pattern)
    }

    pub(super) fn fill(&mut self) -> Result<()> {
        let place = self.cursor.place();
        let count = self.expression()?;
        let size = self.optional(|this| this.bounded("the size", 1..=8))?.unwrap_or(1) as u8;
        // Other assemblers take only the low four bytes of the value, and put zeros above them.
        let value = self
            .pattern(size.min(4))?
            .map_or(0, |pattern| i64::from_le_bytes(pattern.bytes) & 0xffff_ffff);
        let pattern = Pattern::new(value, size);
        self.repeat(Computed { value: count, place, meaning: Meaning::Count(pattern) }, pattern)
    }

    pub(super) fn org(&mut self) -> Result<()> {
        let place = self.cursor.place();
        let value = self.expression()?;
        let pattern = self.pattern(1)?.unwrap_or(Pattern::ZERO);
        self.repeat(Computed { value, place, meaning: Meaning::Origin(pattern) }, pattern)
    }

    pub(super) fn repeat(&mut self, computed: Computed, pattern: Pattern) -> Result<()> {
        self.symbols.round += 1;
        let len = self.computed_len(computed, self.chunks.position(), 0);
        if let (Meaning::Count(_), Some(_)) = (computed.meaning, computed.value.known()) {
            return self.chunks.fill(pattern, len?);
        }
        let guess = len.unwrap_or(0);
        self.chunks.fill(pattern, guess)?;
        self.chunks.stretch_by(guess, computed);
        Ok(())
    }

    /// The alignment is in bytes, or else a power of two. A given fill value has `size` bytes.
    pub(super) fn align(&mut self, is_in_bytes: bool, size: u8) -> Result<()> {
        let log2 = if is_in_bytes {
            self.alignment()?
        } else {
            self.bounded("the power of two", 0..=MAX_ALIGN.ilog2().into())? as u8
        };
        // Some versions of GCC ask for nops by giving the whole word as the fill byte.
        let pattern = self
            .optional(|this| match this.absolute()? {
                number if size == 1 && number == i64::from(nop().word()) => Ok(None),
                number => check_fits(number, size).map(|()| Some(Pattern::new(number, size))),
            })?
            .flatten();
        let max_skip = self
            .optional(|this| this.bounded("the most to skip", 0..=i64::MAX))?
            .filter(|&most| most > 0);
        self.align_to(
            log2,
            pattern,
            max_skip.and_then(|most| most.try_into().ok()).unwrap_or(u32::MAX),
        )
    }

    /// Reads an alignment in bytes, and returns its logarithm.
    pub(super) fn alignment(&mut self) -> Result<u8> {
        let place = self.cursor.place();
        let bytes = self.bounded("the alignment", 0..=MAX_ALIGN as i64)?.max(1) as u64;
        crate::module::check_alignment(bytes)
            .map(|()| bytes.ilog2() as u8)
            .map_err(|error| error.at(self.cursor.since(place)))
    }

    pub(super) fn align_to(
        &mut self,
        log2: u8,
        pattern: Option<Pattern>,
        max_skip: u32,
    ) -> Result<()> {
        let section = self.module.section_mut(self.chunks.current().section);
        section.align = section.align.max(1 << log2);
        let is_code =
            section.flags.has(SectionFlags::EXECUTE) && self.chunks.current().reserved.is_none();
        let pattern = pattern.unwrap_or(if is_code {
            Pattern::new(nop().word().into(), 4)
        } else {
            Pattern::ZERO
        });
        let guess = padding(self.chunks.current().len(), log2, max_skip);
        self.chunks.fill(pattern, guess)?;
        self.chunks.stretch(guess, StretchKind::Align { log2, max_skip, pattern });
        Ok(())
    }
}
