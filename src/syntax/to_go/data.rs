//! Writes a variable.

use alloc::string::String;
use core::fmt::Write;

use super::definitions::{Definition, Definitions};
use super::{Comments, check_length, relocations_in};
use crate::error::{Result, error};
use crate::module::{RelocKind, Section, SectionFlags};

pub(super) fn variable(
    definitions: &Definitions<'_>,
    section: &Section,
    definition: &Definition<'_>,
    comments: &mut Comments<'_>,
    out: &mut String,
) -> Result<()> {
    let name = &definition.name;
    let start = definition.range.start;
    let mut at = start;
    let end = definition.range.end.min(section.bytes.len() as u64);
    let mut labels = definition.labels.iter().peekable();
    while at < end {
        check_length(out)?;
        let next = relocations_in(section, at..end).first();
        let (len, value) = match next {
            Some(pointer)
                if pointer.offset == at && pointer.kind == RelocKind::ABS64 && at + 8 <= end =>
            {
                (8, Some(definitions.reference(pointer)?))
            }
            Some(other) if other.offset == at => {
                return Err(error!(Unsupported, "Go has nothing like {} in `{name}`", other.kind));
            }
            _ => {
                // A DATA has 1, 2, 4 or 8 bytes, and must stop short of the next relocation.
                let room = next.map_or(end, |next| next.offset) - at;
                let len = 1 << room.min(8).ilog2();
                let mut bytes = [0; 8];
                bytes[..len].copy_from_slice(&section.bytes[at as usize..][..len]);
                let number = u64::from_le_bytes(bytes);
                // Go fills in the zeros by itself.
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
        if definition.is_weak { "|DUPOK" } else { "" },
        aligning_size(section, definition)?
    );
    Ok(())
}

/// The size to declare, which may be more than the variable has. Go has no way to ask for an
/// alignment, but its linker aligns a variable by its size, up to 32 bytes.
fn aligning_size(section: &Section, definition: &Definition<'_>) -> Result<u64> {
    // The variable is as aligned as both its section and its offset there are.
    let align = 1 << (section.align.max(1) | definition.range.start).trailing_zeros();
    if align > 32 {
        return Err(error!(Unsupported, "Go cannot align `{}` to {align} bytes", definition.name));
    }
    Ok((definition.range.end - definition.range.start).max(align))
}
