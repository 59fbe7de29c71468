//! The bytes of each subsection, cut into fragments.
//!
//! A fragment is bytes of a fixed length, and then a tail whose length is only a guess until layout: padding,
//! a conditional branch, a LEB128 number or a fill. Distances within a fragment never change.

use alloc::vec::Vec;

use crate::error::{Error, Result, error};
use crate::module::SectionId;
use crate::syntax::gnu::diagnostics::Place;
use crate::syntax::gnu::expression::Value;
use crate::text::limits::{MAX_OUTPUT, MAX_RESERVED};

/// A place in the output, which stays meaningful when tails before it change their length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Position {
    pub(crate) fragment: u32,
    pub(crate) offset: u32,
}

pub(crate) struct Fragment {
    /// Its offset in the section. Until layout, that in the subsection.
    pub(crate) address: u64,
    /// Its offset in the subsection as that was first written, with every tail as it was guessed.
    pub(crate) start: u64,
    pub(crate) tail_len: u64,
    /// The bytes before the tail. The last fragment of a subsection learns this when it is closed.
    pub(crate) fixed_len: u32,
    /// An index into `Fragments::subsections`.
    pub(crate) subsection: u32,
    /// The fragment that follows in the subsection. The last one names itself.
    pub(crate) next: u32,
    pub(crate) tail: Tail,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tail {
    None,
    /// Holds an index into `Fragments::alignments`.
    Padding(u32),
    /// A conditional branch. Holds the index of its fix-up.
    Branch(u32),
    /// Holds the index of its fix-up.
    Leb128(u32),
    /// Holds an index into `Fragments::fills`.
    Fill(u32),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Alignment {
    pub(crate) log2: u8,
    pub(crate) max_skip: u32,
    pub(crate) pattern: Pattern,
}

impl Alignment {
    /// The bytes from `offset` to the boundary, or none if they would be more than `max_skip`.
    pub(crate) fn padding(self, offset: u64) -> u64 {
        // What a number lacks of a multiple of a power of two is the low bits of its negation.
        let len = offset.wrapping_neg() & ((1 << self.log2) - 1);
        if len <= self.max_skip.into() { len } else { 0 }
    }
}

/// Copies of a pattern: as many as `value` says, or with `is_origin`, up to the offset that it says.
#[derive(Clone, Copy)]
pub(crate) struct Fill {
    pub(crate) value: Value,
    pub(crate) place: Place,
    pub(crate) pattern: Pattern,
    pub(crate) is_origin: bool,
}

/// One to eight bytes to repeat.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Pattern {
    bytes: [u8; 8],
    pub(crate) len: u8,
}

impl Pattern {
    pub(crate) const ZERO: Self = Self::new(0, 1);

    pub(crate) const fn new(value: i64, len: u8) -> Self {
        Self { bytes: value.to_le_bytes(), len }
    }

    fn bytes(&self) -> &[u8] {
        &self.bytes[..self.len.into()]
    }

    /// Appends `len` bytes. Zeros come first where the pattern does not go into that evenly.
    pub(crate) fn append_to(self, out: &mut Vec<u8>, len: u64) {
        // Nearly all padding in code is no word, or one.
        match (len, self.len) {
            (0, _) => return,
            (4, 4) => return out.extend_from_slice(&self.bytes[..4]),
            _ => {}
        }
        let start = out.len();
        if len > 1 << 20 {
            // Doubling so large a vector could exhaust memory that the exact size fits in.
            out.reserve_exact(len as usize + (1 << 16));
        }
        out.resize(start + len as usize, 0);
        if !is_zero(self.bytes()) {
            for copy in out[start..].rchunks_exact_mut(self.len.into()) {
                copy.copy_from_slice(self.bytes());
            }
        }
    }
}

pub(crate) struct Subsection {
    pub(crate) section: SectionId,
    pub(crate) number: i64,
    /// False in a section such as `.bss`, which only reserves zeros.
    pub(crate) has_contents: bool,
    pub(crate) has_instructions: bool,
    pub(crate) bytes: Vec<u8>,
    /// The size, if it has no contents.
    reserved: u64,
    pub(crate) first_fragment: u32,
    last_fragment: u32,
    /// The `start` of the last fragment, which every label needs.
    last_start: u64,
}

impl Subsection {
    #[inline(always)]
    pub(crate) fn len(&self) -> u64 {
        self.bytes.len() as u64 + self.reserved
    }
}

#[derive(Default)]
pub(crate) struct Fragments {
    /// In the order of their making.
    pub(crate) all: Vec<Fragment>,
    pub(crate) subsections: Vec<Subsection>,
    /// The index of the subsection that bytes go to.
    pub(crate) current: usize,
    pub(crate) alignments: Vec<Alignment>,
    pub(crate) fills: Vec<Fill>,
    /// Whether addresses are in terms of sections, so that any two positions in one can be compared.
    pub(crate) are_laid_out: bool,
    /// The bytes made by other means than spelling each out.
    generated: u64,
}

impl Fragments {
    /// Returns the index of the new subsection.
    pub(super) fn add_subsection(
        &mut self,
        section: SectionId,
        number: i64,
        has_contents: bool,
    ) -> usize {
        let index = self.subsections.len();
        let first_fragment = self.add_fragment(index, 0);
        self.subsections.push(Subsection {
            section,
            number,
            has_contents,
            has_instructions: false,
            bytes: Vec::new(),
            reserved: 0,
            first_fragment,
            last_fragment: first_fragment,
            last_start: 0,
        });
        index
    }

    #[inline]
    fn add_fragment(&mut self, subsection: usize, start: u64) -> u32 {
        let index = self.all.len() as u32;
        self.all.push(Fragment {
            address: start,
            start,
            tail_len: 0,
            fixed_len: 0,
            subsection: subsection as u32,
            next: index,
            tail: Tail::None,
        });
        index
    }

    #[inline(always)]
    pub(crate) fn current(&self) -> &Subsection {
        &self.subsections[self.current]
    }

    /// Where the next byte goes.
    #[inline(always)]
    pub(crate) fn position(&self) -> Position {
        let subsection = self.current();
        let offset = (subsection.len() - subsection.last_start) as u32;
        Position { fragment: subsection.last_fragment, offset }
    }

    #[inline]
    pub(crate) fn fragment(&self, position: Position) -> &Fragment {
        &self.all[position.fragment as usize]
    }

    #[inline]
    pub(crate) fn section(&self, position: Position) -> SectionId {
        self.subsections[self.fragment(position).subsection as usize].section
    }

    /// The offset in the section. Until layout, that in the subsection.
    #[inline]
    pub(crate) fn address(&self, position: Position) -> u64 {
        self.fragment(position).address + u64::from(position.offset)
    }

    /// The bytes from one position to another, if that is known or at least guessed.
    #[inline]
    pub(crate) fn distance(&self, from: Position, to: Position) -> Option<i64> {
        let is_known = self.fragment(from).subsection == self.fragment(to).subsection
            || self.are_laid_out && self.section(from) == self.section(to);
        is_known.then(|| self.address(to).wrapping_sub(self.address(from)) as i64)
    }

    /// The indices of a subsection's fragments, in order.
    pub(crate) fn of(&self, subsection: usize) -> impl Iterator<Item = usize> {
        let first = self.subsections[subsection].first_fragment as usize;
        core::iter::successors(Some(first), |&index| self.after(index))
    }

    /// The indices of all the fragments, in a list for each subsection.
    pub(crate) fn by_subsection(&self) -> Vec<Vec<u32>> {
        let indices = |subsection| self.of(subsection).map(|index| index as u32).collect();
        (0..self.subsections.len()).map(indices).collect()
    }

    #[inline]
    pub(crate) fn after(&self, fragment: usize) -> Option<usize> {
        let next = self.all[fragment].next as usize;
        (next != fragment).then_some(next)
    }

    pub(super) fn record_count(&self) -> usize {
        // A subsection takes several times the memory of a fragment.
        self.all.len() + 3 * self.subsections.len()
    }

    /// Checked often enough, this also keeps every offset within a fragment below 2^32.
    pub(super) fn check_size(&self) -> Result<()> {
        check_output(self.current().bytes.len() as u64)
    }

    #[inline(always)]
    pub(super) fn check_has_contents(&self) -> Result<()> {
        if self.current().has_contents { Ok(()) } else { Err(no_contents()) }
    }

    /// Returns the word's offset in the subsection.
    #[inline(always)]
    pub(super) fn append_word(&mut self, word: u32) -> Result<usize> {
        let subsection = &mut self.subsections[self.current];
        if !subsection.has_contents {
            return Err(no_contents());
        }
        let offset = subsection.bytes.len();
        subsection.has_instructions = true;
        subsection.bytes.extend_from_slice(&word.to_le_bytes());
        Ok(offset)
    }

    /// Appends the low `size` bytes of `number`.
    #[inline(always)]
    pub(crate) fn append_integer(&mut self, number: i64, size: u8) -> Result<()> {
        self.append(&number.to_le_bytes()[..size.into()])
    }

    #[inline(always)]
    pub(crate) fn append(&mut self, bytes: &[u8]) -> Result<()> {
        let subsection = &mut self.subsections[self.current];
        if !subsection.has_contents {
            return self.reserve(bytes, bytes.len() as u64);
        }
        subsection.bytes.extend_from_slice(bytes);
        Ok(())
    }

    /// Appends `len` bytes of a pattern.
    pub(crate) fn fill(&mut self, pattern: Pattern, len: u64) -> Result<()> {
        if !self.current().has_contents {
            return self.reserve(pattern.bytes(), len);
        }
        self.charge(len)?;
        pattern.append_to(&mut self.subsections[self.current].bytes, len);
        Ok(())
    }

    /// Extends a subsection without contents by `len` bytes, which are `contents` over and over.
    #[inline(never)]
    fn reserve(&mut self, contents: &[u8], len: u64) -> Result<()> {
        self.reserve_within_fragment(contents, len)?;
        // Offsets within a fragment have 32 bits, so anything large becomes a tail that never changes.
        let subsection = self.current();
        if subsection.len() - subsection.last_start > MAX_OUTPUT {
            self.end_with(Tail::None, len);
        }
        Ok(())
    }

    fn reserve_within_fragment(&mut self, contents: &[u8], len: u64) -> Result<()> {
        if !is_zero(contents) {
            return Err(no_contents());
        }
        let subsection = &mut self.subsections[self.current];
        let size = subsection.reserved.saturating_add(len);
        check_reserved(size)?;
        subsection.reserved = size;
        Ok(())
    }

    /// Accounts for bytes that are about to be generated.
    pub(crate) fn charge(&mut self, len: u64) -> Result<()> {
        self.generated = self.generated.saturating_add(len);
        check_output(self.generated)
    }

    /// Makes the last `guess` bytes the tail of their fragment, and starts the next.
    #[inline]
    pub(super) fn end_with(&mut self, tail: Tail, guess: u64) {
        let end = self.current().len();
        let next = self.add_fragment(self.current, end);
        let subsection = &mut self.subsections[self.current];
        let last = &mut self.all[subsection.last_fragment as usize];
        last.fixed_len = (end - guess - last.start) as u32;
        last.tail = tail;
        last.tail_len = guess;
        last.next = next;
        subsection.last_fragment = next;
        subsection.last_start = end;
    }

    pub(super) fn end_with_padding(&mut self, alignment: Alignment) -> Result<()> {
        let guess = alignment.padding(self.current().len());
        // A compiler asks for the same alignment time after time.
        if self.alignments.last() != Some(&alignment) {
            self.alignments.push(alignment);
        }
        self.append_tail(Tail::Padding(self.alignments.len() as u32 - 1), alignment.pattern, guess)
    }

    pub(super) fn end_with_fill(&mut self, fill: Fill, guess: u64) -> Result<()> {
        self.append_tail(Tail::Fill(self.fills.len() as u32), fill.pattern, guess)?;
        self.fills.push(fill);
        Ok(())
    }

    fn append_tail(&mut self, tail: Tail, pattern: Pattern, guess: u64) -> Result<()> {
        if self.current().has_contents {
            self.fill(pattern, guess)?;
        } else {
            self.reserve_within_fragment(pattern.bytes(), guess)?;
        }
        self.end_with(tail, guess);
        Ok(())
    }

    /// Gives the last fragment of each subsection its length. Nothing may be appended afterwards.
    pub(crate) fn close(&mut self) {
        for subsection in &self.subsections {
            let len = subsection.len() - subsection.last_start;
            self.all[subsection.last_fragment as usize].fixed_len = len as u32;
        }
    }
}

fn is_zero(bytes: &[u8]) -> bool {
    bytes.iter().all(|&byte| byte == 0)
}

#[cold]
fn no_contents() -> Error {
    error!(Operand, "this section has no contents, so it can hold only zeros")
}

pub(crate) fn check_output(size: u64) -> Result<()> {
    if size <= MAX_OUTPUT {
        return Ok(());
    }
    Err(error!(Limit, "the output would be larger than {} MiB", MAX_OUTPUT >> 20))
}

pub(crate) fn check_reserved(size: u64) -> Result<()> {
    if size <= MAX_RESERVED {
        return Ok(());
    }
    Err(error!(Limit, "the section would be larger than {} GiB", MAX_RESERVED >> 30))
}
