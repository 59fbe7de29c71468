//! Converts GNU assembly to Go's.
//!
//! The file is assembled first, so macros and pseudo-instructions are already words. Go has functions
//! and variables where ELF has sections, so each section is then cut into such definitions.

mod code;
mod data;
mod definitions;
mod names;

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;
use core::ops::Range;

use super::gnu::comments::OWN_LINE;
use super::options::{Options, Outcome};
use crate::error::{Error, ErrorKind, Result, error};
use crate::module::section::{Comment, within};
use crate::module::{RelocKind, Relocation, Section, SectionFlags};
use crate::text::limits::{MAX_ERRORS, MAX_OUTPUT};
use definitions::{Definitions, is_code};

/// The bytes of code and data that one file may hold. Each becomes five to ten bytes of text.
const MAX_CONTENTS: u64 = MAX_OUTPUT / 16;

/// The relocations that Go has some way to say. The assembler refuses others, since it knows their
/// lines.
const RELOCATIONS: [RelocKind; 9] = [
    RelocKind::B16,
    RelocKind::B21,
    RelocKind::B26,
    RelocKind::CALL36,
    RelocKind::PCALA_HI20,
    RelocKind::PCALA_LO12,
    RelocKind::GOT_PC_HI20,
    RelocKind::GOT_PC_LO12,
    RelocKind::ABS64,
];

pub(super) fn convert(name: &str, source: &[u8], options: &Options) -> Result<String, Vec<Error>> {
    let Outcome { module, mut errors, .. } =
        super::gnu::assemble_for_conversion(name, source, options, &RELOCATIONS);
    if !errors.is_empty() {
        return Err(errors);
    }
    let loaded = module.sections.iter().filter(|section| section.flags.has(SectionFlags::ALLOC));
    if loaded.map(|section| section.bytes.len() as u64).sum::<u64>() > MAX_CONTENTS {
        let limit = MAX_CONTENTS >> 20;
        return Err(
            [error!(Limit, "more than {limit} MiB of code and data cannot be converted")].into()
        );
    }
    let definitions = Definitions::new(&module).map_err(|error| [error])?;
    let mut out = String::from("#include \"textflag.h\"\n");
    for (section, own) in module.sections.iter().zip(&definitions.by_section) {
        let mut comments = Comments(&section.comments);
        for (index, definition) in own.iter().enumerate() {
            out.push('\n');
            comments.write_before(definition.range.start, "", &mut out);
            let written = if is_code(section) {
                code::function(&definitions, section, own, index, &mut comments, &mut out)
            } else {
                data::variable(&definitions, section, definition, &mut comments, &mut out)
            };
            if let Err(error) = written.and_then(|()| check_length(&out)) {
                let is_fatal = error.kind() == ErrorKind::Limit;
                errors.push(error);
                if is_fatal || errors.len() == MAX_ERRORS {
                    return Err(errors);
                }
            }
        }
        comments.write_before(u64::MAX, "", &mut out);
    }
    if errors.is_empty() { Ok(out) } else { Err(errors) }
}

/// Refuses too long a text. A long name that is used often can make it far larger than the file.
fn check_length(out: &str) -> Result<()> {
    if out.len() as u64 <= MAX_OUTPUT {
        return Ok(());
    }
    Err(error!(Limit, "the output would be larger than {} MiB", MAX_OUTPUT >> 20))
}

/// The comments of a section that are still to be written.
struct Comments<'a>(&'a [Comment]);

impl Comments<'_> {
    /// Writes every comment before `offset`, and those at `offset` that had lines of their own.
    fn write_before(&mut self, offset: u64, indent: &str, out: &mut String) {
        let is_above =
            |(at, text): &Comment| *at < offset || *at == offset && text.starts_with(OWN_LINE);
        while let [comment @ (_, text), rest @ ..] = self.0
            && is_above(comment)
        {
            let _ = writeln!(out, "{indent}//{}", text.trim_start_matches(OWN_LINE));
            self.0 = rest;
        }
    }

    /// Ends a line with the comments on what comes before `end`.
    fn end_line(&mut self, end: u64, out: &mut String) {
        while let [(offset, text), rest @ ..] = self.0
            && *offset < end
        {
            let _ = write!(out, "\t//{}", text.trim_start_matches(OWN_LINE));
            self.0 = rest;
        }
        out.push('\n');
    }
}

fn relocations_in(section: &Section, range: Range<u64>) -> &[Relocation] {
    within(&section.relocations, range, |relocation| relocation.offset)
}
