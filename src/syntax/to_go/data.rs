//! Writes a variable.

use alloc::string::String;
use core::fmt::Write;

use super::pieces::{Piece, Pieces};
use super::{Comments, check_length, relocations_in};
use crate::error::{Result, error};
use crate::module::{RelocKind, Section, SectionFlags};

pub(super) fn variable(
    pieces: &Pieces<'_>,
    section: &Section,
    piece: &Piece<'_>,
    comments: &mut Comments<'_>,
    out: &mut String,
) -> Result<()> {
    let name = &piece.name;
    let start = piece.range.start;
    let mut at = start;
    let end = piece.range.end.min(section.bytes.len() as u64);
    let mut labels = piece.labels.iter().peekable();
    while at < end {
        check_length(out)?;
        let next = relocations_in(section, at..end).first();
        let (len, value) = match next {
            Some(pointer)
                if pointer.offset == at && pointer.kind == RelocKind::ABS64 && at + 8 <= end =>
            {
                (8, Some(pieces.reference(pointer)?))
            }
            Some(other) if other.offset == at => {
                return Err(error!(Unsupported, "Go has nothing like {} in `{name}`", other.kind));
            }
            _ => {
                let len = 1 << (next.map_or(end, |next| next.offset) - at).min(8).ilog2();
                let number = section.bytes[at as usize..][..len]
                    .iter()
                    .rfold(0_u64, |number, &byte| number << 8 | u64::from(byte));
                (len as u64, (number != 0).then(|| alloc::format!("{number:#x}")))
            }
        };
        comments.write_before(at, "", out);
        while let Some((offset, label)) = labels.next_if(|(offset, _)| *offset < at + len) {
            check_length(out)?;
            let _ = writeln!(out, "// {} is {name}+{}", label.escape_debug(), offset - start);
        }
        if let Some(value) = value {
            let _ = write!(out, "DATA {name}+{}(SB)/{len}, ${value}", at - start);
            comments.end_line(at + len, out);
        }
        at += len;
    }
    let access = if section.flags.has(SectionFlags::WRITE) { "NOPTR" } else { "RODATA|NOPTR" };
    let _ = writeln!(
        out,
        "GLOBL {name}(SB), {access}{}, ${}",
        if piece.is_weak { "|DUPOK" } else { "" },
        aligning_size(section, piece)?
    );
    Ok(())
}

/// Go has no way to ask for an alignment. Its linker aligns a variable by its size, up to 32 bytes.
fn aligning_size(section: &Section, piece: &Piece<'_>) -> Result<u64> {
    let align = 1 << (section.align.max(1) | piece.range.start).trailing_zeros();
    if align > 32 {
        return Err(error!(Unsupported, "Go cannot align `{}` to {align} bytes", piece.name));
    }
    Ok((piece.range.end - piece.range.start).max(align))
}
