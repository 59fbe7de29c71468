//! The `nop`s that a linker deletes.
//!
//! An assembler that lets the linker relax code cannot know where that code will lie. So it pads each
//! alignment for the worst case and marks it with `R_LARCH_ALIGN`. This is the only marker that a linker
//! must act on: the shorter sequences that `R_LARCH_RELAX` permits compute the same.

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::ops::Range;

use crate::error::Result;
use crate::module::{RelocKind, Relocation, Section, SymbolId, corrupt};

/// What is deleted from one section.
#[derive(Clone, Default)]
pub(crate) struct Padding {
    /// In order, and disjoint.
    cuts: Vec<Cut>,
}

#[derive(Clone)]
struct Cut {
    /// In the file's offsets.
    range: Range<u64>,
    /// Where the byte after it ends up.
    linked_at: u64,
}

/// What one `R_LARCH_ALIGN` says.
struct Alignment {
    boundary: u64,
    /// The bytes of `nop` at its place.
    padding: u64,
    /// If reaching the boundary takes more bytes than this, the code is left unaligned.
    max_skip: u64,
}

impl Alignment {
    /// Without a symbol, the addend counts the padding. With one, its low byte is the first
    /// operand of `.align` and the rest is the third, where zero means no limit.
    fn of(marker: &Relocation) -> Option<Self> {
        let addend = u64::try_from(marker.addend).ok()?;
        if marker.symbol == SymbolId::NONE {
            let boundary = (addend + 1).checked_next_power_of_two()?;
            return Some(Self { boundary, padding: addend, max_skip: u64::MAX });
        }
        let boundary = 1_u64.checked_shl(u32::from(addend as u8))?;
        let max_skip = if addend >> 8 == 0 { u64::MAX } else { addend >> 8 };
        Some(Self { boundary, padding: boundary.saturating_sub(4), max_skip })
    }
}

impl Padding {
    /// What the markers of `section` delete from it, once it is placed at `start`.
    pub(super) fn new(section: &Section, start: u64) -> Result<Self> {
        let unfit = || corrupt("an R_LARCH_ALIGN does not fit the padding at its place");
        let mut padding = Self::default();
        let mut previous_end = 0;
        for marker in section.relocations.iter().filter(|entry| entry.kind == RelocKind::ALIGN) {
            let alignment = Alignment::of(marker).ok_or_else(unfit)?;
            let offset = marker.offset;
            let end = offset.saturating_add(alignment.padding);
            if offset < previous_end || end > section.bytes.len() as u64 {
                return Err(unfit());
            }
            previous_end = end;
            let linked = padding.linked_offset(offset);
            // The bytes from here up to the next multiple of the boundary.
            let needed = (start + linked).wrapping_neg() % alignment.boundary;
            let kept = if needed > alignment.max_skip { 0 } else { needed };
            if kept > alignment.padding {
                return Err(unfit());
            }
            padding.cuts.push(Cut { range: offset + kept..end, linked_at: linked + kept });
        }
        Ok(padding)
    }

    /// The section's bytes that stay.
    pub(super) fn remove_from<'a>(&self, contents: &'a [u8]) -> Cow<'a, [u8]> {
        if self.cuts.is_empty() {
            return contents.into();
        }
        let mut kept = Vec::with_capacity(contents.len());
        let mut next = 0;
        for cut in &self.cuts {
            kept.extend_from_slice(&contents[next..cut.range.start as usize]);
            next = cut.range.end as usize;
        }
        kept.extend_from_slice(&contents[next..]);
        kept.into()
    }

    /// Where the byte at an offset of the file ends up. For a deleted byte, that is where the next does.
    pub(crate) fn linked_offset(&self, offset: u64) -> u64 {
        self.last_cut_from(offset)
            .map_or(offset, |cut| cut.linked_at + offset.saturating_sub(cut.range.end))
    }

    /// The offset in the file of a byte that stays.
    pub(crate) fn file_offset(&self, linked: u64) -> u64 {
        let earlier = &self.cuts[..self.cuts.partition_point(|cut| cut.linked_at <= linked)];
        earlier.last().map_or(linked, |cut| cut.range.end + (linked - cut.linked_at))
    }

    pub(super) fn deletes(&self, offset: u64) -> bool {
        self.last_cut_from(offset).is_some_and(|cut| offset < cut.range.end)
    }

    /// The last cut that starts at or before an offset of the file.
    fn last_cut_from(&self, offset: u64) -> Option<&Cut> {
        self.cuts[..self.cuts.partition_point(|cut| cut.range.start <= offset)].last()
    }
}
