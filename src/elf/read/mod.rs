//! Reads little-endian ELF files of either class, alone or in archives.
//!
//! [`file::File`] is the one view of a file's tables. From it, [`Object`] gathers the code for those who
//! read instructions, and [`module::loadable`] makes a module for the linker.

mod archive;
mod class;
mod code;
pub(crate) mod file;
#[cfg(feature = "sim")]
pub(crate) mod module;

pub(crate) use archive::{Member, is_archive, members};
pub(crate) use code::{Object, Place, Relocation, Section, Symbol};
pub(crate) use file::{ANY_LOONGARCH, LOONGARCH, X86, is_elf, relocation_name};
