//! The bytes of each subsection, and the stretches in them whose length is only a guess so far.

use alloc::vec::Vec;

use super::cursor::Place;
use super::expr::Value;
use crate::error::{Result, error};
use crate::module::SectionId;
use crate::text::limits::{MAX_OUTPUT, MAX_RESERVED};

/// A place in the output, which stays meaningful when stretches before it change their length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Position {
    pub(super) chunk: u32,
    /// How many of the chunk's stretches come before it.
    pub(super) stretches: u32,
    /// In the chunk as it was first written.
    pub(super) offset: u64,
}

pub(super) struct Chunk {
    pub(super) section: SectionId,
    pub(super) subsection: i64,
    pub(super) bytes: Vec<u8>,
    /// In a section that has no contents, the size. `bytes` then stays empty.
    pub(super) reserved: Option<u64>,
    pub(super) stretches: Vec<Stretch>,
    /// Where it starts in its section, once laid out.
    pub(super) base: u64,
}

pub(super) struct Stretch {
    pub(super) offset: u64,
    /// Its length as it was first written.
    pub(super) guess: u64,
    pub(super) len: u64,
    /// How far what follows it has moved within the chunk.
    pub(super) shift: i64,
    pub(super) kind: StretchKind,
}

#[derive(Clone, Copy)]
pub(super) enum StretchKind {
    Align {
        log2: u8,
        max_skip: u32,
        pattern: Pattern,
    },
    /// A conditional branch. Holds the index of its fix-up.
    Branch(u32),
    /// Holds an index into `Chunks::computed`.
    Computed(u32),
}

/// A stretch whose length follows from an expression.
#[derive(Clone, Copy)]
pub(super) struct Computed {
    pub(super) value: Value,
    pub(super) place: Place,
    pub(super) meaning: Meaning,
}

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Leb128 {
        is_signed: bool,
    },
    /// So many copies.
    Count(Pattern),
    /// Padding up to this offset in the section.
    Origin(Pattern),
}

/// One to eight bytes to repeat.
#[derive(Clone, Copy)]
pub(super) struct Pattern {
    pub(super) bytes: [u8; 8],
    pub(super) len: u8,
}

impl Pattern {
    pub(super) const ZERO: Self = Self::new(0, 1);

    pub(super) const fn new(value: i64, len: u8) -> Self {
        Self { bytes: value.to_le_bytes(), len }
    }

    pub(super) fn is_zero(self) -> bool {
        self.bytes[..self.len.into()].iter().all(|&byte| byte == 0)
    }

    /// Appends `len` bytes. Zeros come first where the pattern does not go into that evenly.
    pub(super) fn fill(self, out: &mut Vec<u8>, len: u64) {
        let end = out.len() + len as usize;
        let step = usize::from(self.len);
        if len > 1 << 20 {
            // Doubling so large a vector could exhaust memory that the exact size fits in.
            out.reserve_exact(len as usize + (1 << 16));
        }
        out.resize(end, 0);
        if !self.is_zero() {
            out[end - len as usize..]
                .rchunks_exact_mut(step)
                .for_each(|copy| copy.copy_from_slice(&self.bytes[..step]));
        }
    }
}

impl Chunk {
    pub(super) fn len(&self) -> u64 {
        self.reserved.unwrap_or(self.bytes.len() as u64)
    }

    /// How far a position with so many stretches before it has moved within the chunk.
    pub(super) fn shift(&self, stretches: u32) -> i64 {
        stretches.checked_sub(1).map_or(0, |last| self.stretches[last as usize].shift)
    }
}

#[derive(Default)]
pub(super) struct Chunks {
    pub(super) all: Vec<Chunk>,
    pub(super) current: usize,
    pub(super) computed: Vec<Computed>,
    /// Whether chunks have their bases, so that positions in one section can be compared.
    pub(super) are_laid_out: bool,
    /// In all the chunks.
    pub(super) stretch_count: usize,
    /// The bytes made by other means than spelling each out.
    generated: u64,
}

impl Chunks {
    #[inline]
    pub(super) fn current(&mut self) -> &mut Chunk {
        &mut self.all[self.current]
    }

    #[inline]
    pub(super) fn position(&self) -> Position {
        let chunk = &self.all[self.current];
        Position {
            chunk: self.current as u32,
            stretches: chunk.stretches.len() as u32,
            offset: chunk.len(),
        }
    }

    /// The section and the offset in it. Until the chunks are laid out, that is the offset in the chunk.
    pub(super) fn address(&self, position: Position) -> (SectionId, u64) {
        let chunk = &self.all[position.chunk as usize];
        (
            chunk.section,
            (chunk.base + position.offset).wrapping_add_signed(chunk.shift(position.stretches)),
        )
    }

    /// Whether the distance between two positions is known, or at least guessed.
    pub(super) fn are_comparable(&self, a: Position, b: Position) -> bool {
        a.chunk == b.chunk || self.are_laid_out && self.address(a).0 == self.address(b).0
    }

    #[inline]
    pub(super) fn append(&mut self, bytes: &[u8]) -> Result<()> {
        let chunk = self.current();
        match &mut chunk.reserved {
            None => chunk.bytes.extend_from_slice(bytes),
            Some(size) if bytes.iter().all(|&byte| byte == 0) => *size += bytes.len() as u64,
            Some(_) => return Err(no_contents()),
        }
        Ok(())
    }

    pub(super) fn fill(&mut self, pattern: Pattern, len: u64) -> Result<()> {
        match self.current().reserved {
            Some(_) if !pattern.is_zero() => return Err(no_contents()),
            Some(size) => self.current().reserved = Some(check_reserved(size.saturating_add(len))?),
            None => {
                self.charge(len)?;
                pattern.fill(&mut self.current().bytes, len);
            }
        }
        Ok(())
    }

    /// Accounts for bytes that are about to be generated.
    pub(super) fn charge(&mut self, len: u64) -> Result<()> {
        self.generated = self.generated.saturating_add(len);
        check_output(self.generated)
    }

    /// Marks the last `guess` bytes as a stretch.
    #[inline]
    pub(super) fn stretch(&mut self, guess: u64, kind: StretchKind) {
        self.stretch_count += 1;
        let chunk = self.current();
        chunk.stretches.push(Stretch {
            offset: chunk.len() - guess,
            guess,
            len: guess,
            shift: 0,
            kind,
        });
    }

    pub(super) fn stretch_by(&mut self, guess: u64, computed: Computed) {
        self.stretch(guess, StretchKind::Computed(self.computed.len() as u32));
        self.computed.push(computed);
    }
}

#[cold]
pub(super) fn no_contents() -> crate::Error {
    error!(Operand, "this section has no contents, so it can hold only zeros")
}

pub(super) fn check_output(size: u64) -> Result<()> {
    if size <= MAX_OUTPUT {
        Ok(())
    } else {
        Err(error!(Limit, "the output would be larger than {} MiB", MAX_OUTPUT >> 20))
    }
}

pub(super) fn check_reserved(size: u64) -> Result<u64> {
    if size <= MAX_RESERVED {
        Ok(size)
    } else {
        Err(error!(Limit, "the section would be larger than {} GiB", MAX_RESERVED >> 30))
    }
}

/// The padding from `offset` to a multiple of `2^log2`, or none if that would exceed `max_skip`.
pub(super) fn padding(offset: u64, log2: u8, max_skip: u32) -> u64 {
    Some(offset.wrapping_neg() & ((1 << log2) - 1))
        .filter(|&len| len <= max_skip.into())
        .unwrap_or(0)
}
