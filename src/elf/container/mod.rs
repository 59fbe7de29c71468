//! Tells the files that may hold code, in a form that we do not open, from those that hold none.
//!
//! A tool that judges code must name the first kind, and may skip the second.

mod magic;
mod name;

pub(super) use magic::coff_header;

use crate::error::{Error, error};
use name::Name;

/// How many bytes from the start of a file decide what it is.
pub(crate) const START: usize = 1 << 17;

/// What a file is, if it may hold code though it is neither an ELF file nor an `ar` archive.
pub(crate) fn describe(path: &[u8], contents: &[u8]) -> Option<&'static str> {
    const COMPRESSED: &str = "a compressed file";
    let start = &contents[..contents.len().min(START)];
    let name = Name::new(path);
    if !magic::is_compressed(start) && !name.is_compressed() {
        return describe_plain(&name, start);
    }
    // Documentation has every name that a program has, and nearly all of it is in gzip's format.
    let is_suspect =
        |inner: &[u8]| magic::is_compressed(inner) || describe_plain(&name, inner).is_some();
    let may_hold_code = match magic::start_of_gzip(start) {
        Some(inner) => {
            is_suspect(&inner) || magic::later_gzip_members(start).any(|inner| is_suspect(&inner))
        }
        None if start.is_empty() || magic::is_text(start) => describe_plain(&name, start).is_some(),
        None => !name.is_of_text(),
    };
    may_hold_code.then_some(COMPRESSED)
}

fn describe_plain(name: &Name, start: &[u8]) -> Option<&'static str> {
    if name.is_of_go_exports() || magic::is_foreign_pe(start) {
        return None;
    }
    magic::describe(start).or_else(|| name.describe(magic::is_text(start)))
}

/// The error for what [`describe`] has found.
pub(crate) fn unopened(description: &str) -> Error {
    error!(Unsupported, "this is {description}: it may hold code, and was not read")
        .with_help("unpack or link it, and give the ELF files that come out")
}
