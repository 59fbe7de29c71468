//! Links a [`Module`](crate::module::Module) into memory at any address. Nothing here depends on the host.
//!
//! There are two steps. A [`Layout`] gives each section, common symbol and GOT entry its offset. Then
//! [`link`] hands those parts to a [`Loader`], resolves the symbols and applies the relocations. The loader
//! owns the memory, supplies the symbols that the module lacks, and decides whether a relocation that
//! cannot be applied is an error.
//!
//! [`Packed`] is the layout and the loader for code that is to run from one buffer, as a JIT's does. The
//! simulator has its own of each, which keep the parts far apart so that a stray access faults.

pub(crate) mod layout;
mod linker;
pub(crate) mod memory;
mod packed;
pub(crate) mod padding;
pub(crate) mod patch;
mod stubs;

pub(crate) use layout::Layout;
pub(crate) use linker::{Import, Loader, link};
pub(crate) use packed::Packed;
