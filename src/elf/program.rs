//! Where a linked file's code is, by what no `strip` can remove: its header and its unwind table.

use alloc::vec::Vec;
use core::ops::Range;

use object::elf;

use super::read::file::{File, LOONGARCH, Segment};

/// How every linker starts `.eh_frame_hdr`: version 1, then the encodings of the pointer to
/// `.eh_frame`, of the number of entries and of the entries, all of four bytes.
const INDEX_HEADER: [u8; 4] = [1, 0x1b, 0x03, 0x3b];

#[derive(Default)]
pub(crate) struct Program {
    pub(crate) entry: Option<u64>,
    /// The addresses of the functions in the unwind table. A range is empty if its end is unknown.
    pub(crate) functions: Vec<Range<u64>>,
    pub(crate) has_section_headers: bool,
}

impl Program {
    /// These are only hints, so whatever is damaged is left out.
    pub(crate) fn read(bytes: &[u8]) -> Self {
        let Ok(file) = File::parse(bytes, LOONGARCH) else { return Self::default() };
        let mut segments = file.segments().into_iter().flatten();
        let index = segments.find(|segment| segment.kind == elf::PT_GNU_EH_FRAME);
        Self {
            entry: file.entry(),
            functions: index.and_then(|index| functions(&index, bytes)).unwrap_or_default(),
            has_section_headers: file.has_section_headers(),
        }
    }
}

fn functions(index: &Segment<'_>, file: &[u8]) -> Option<Vec<Range<u64>>> {
    // The pointer to `.eh_frame` and the number of entries come before the entries.
    let entries = index.contents().ok()?.strip_prefix(&INDEX_HEADER)?.get(8..)?;
    // Entries count from the index, which shares its segment with the descriptions.
    let field = |at: i64| {
        let at = usize::try_from(index.file_offset.checked_add_signed(at)?).ok()?;
        Some(i64::from(i32::from_le_bytes(*file.get(at..)?.first_chunk()?)))
    };
    let function = |entry: &[[u8; 4]; 2]| {
        let [start, description] = entry.map(|bytes| i64::from(i32::from_le_bytes(bytes)));
        // A description that has its start in the usual encoding has its length in that too.
        let is_usual = field(description + 8) == Some(start - (description + 8));
        let length = if is_usual { field(description + 12).unwrap_or(0) } else { 0 };
        let start = index.address.wrapping_add_signed(start);
        start..start.saturating_add_signed(length.max(0))
    };
    Some(entries.as_chunks().0.as_chunks().0.iter().map(function).collect())
}
