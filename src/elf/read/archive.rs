//! The members of an `ar` archive.

use object::archive::{MAGIC, THIN_MAGIC};
use object::read::archive::ArchiveFile;

use super::code::Object;
use super::file::{Isa, is_elf};
use crate::error::{Result, error};
use crate::module::corrupt;

pub(crate) fn is_archive(file: &[u8]) -> bool {
    file.starts_with(&MAGIC) || file.starts_with(&THIN_MAGIC)
}

/// A file in an archive.
pub(crate) struct Member<'a> {
    pub(crate) name: &'a [u8],
    /// Its contents, if it is whole and something other than an ELF file.
    pub(crate) other: Option<&'a [u8]>,
    pub(crate) object: Result<Object<'a>>,
}

/// The members of an archive. They end after an error, since each header leads to the next.
pub(crate) fn members(file: &[u8], isa: Isa) -> Result<impl Iterator<Item = Result<Member<'_>>>> {
    let archive = ArchiveFile::parse(file).map_err(corrupt)?;
    if archive.is_thin() {
        return Err(error!(Unsupported, "a thin archive holds only the names of its members")
            .with_help("give those files instead"));
    }
    Ok(archive.members().map(move |member| {
        let member = member.map_err(corrupt)?;
        let data = member.data(file).map_err(corrupt);
        let other = data.as_ref().ok().copied().filter(|data| !is_elf(data));
        let object = data.and_then(|data| Object::parse(data, isa));
        Ok(Member { name: member.name(), other, object })
    }))
}
