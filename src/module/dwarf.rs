//! What gimli writes, as bytes and relocations.

use alloc::vec::Vec;

use gimli::write::{EndianVec, RelocateWriter, RelocationTarget};
use gimli::{DW_EH_PE_pcrel, LittleEndian};

use super::RelocKind;
use crate::error::{Error, Result, error};

/// The contents of a section. `S` is the producer's handle for a symbol.
pub(crate) struct Encoded<S> {
    pub(crate) bytes: Vec<u8>,
    /// In order of offset.
    pub(crate) pointers: Vec<Pointer<S>>,
}

/// A relocation that an encoded table needs.
pub(crate) struct Pointer<S> {
    /// From the start of the table.
    pub(crate) offset: u64,
    pub(crate) kind: RelocKind,
    pub(crate) target: Target<S>,
    pub(crate) addend: i64,
}

pub(crate) enum Target<S> {
    Symbol(S),
    /// The start of a table: of another, or of the same, as `.debug_frame` refers to its own entries.
    Section(gimli::SectionId),
}

/// Collects what gimli writes.
#[derive(Clone)]
pub(crate) struct Output {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<gimli::write::Relocation>,
}

impl Output {
    pub(crate) fn new() -> Self {
        Self { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() }
    }

    /// `symbol_of` gives the symbol for each number that gimli was given in an address.
    pub(crate) fn finish<S>(self, symbol_of: impl Fn(usize) -> S) -> Result<Encoded<S>> {
        let mut pointers = Vec::with_capacity(self.relocations.len());
        for gimli::write::Relocation { offset, size, target, addend, eh_pe } in self.relocations {
            let is_relative =
                eh_pe.is_some_and(|encoding| encoding.application() == DW_EH_PE_pcrel);
            let kind = match size {
                4 if is_relative => RelocKind::PCREL32,
                8 if is_relative => RelocKind::PCREL64,
                4 => RelocKind::ABS32,
                8 => RelocKind::ABS64,
                _ => return Err(error!(Unsupported, "a pointer of {size} bytes is not supported")),
            };
            let target = match target {
                RelocationTarget::Symbol(number) => Target::Symbol(symbol_of(number)),
                RelocationTarget::Section(section) => Target::Section(section),
            };
            pointers.push(Pointer { offset: offset as u64, kind, target, addend });
        }
        // gimli goes back to fill in some.
        pointers.sort_by_key(|pointer| pointer.offset);
        Ok(Encoded { bytes: self.bytes.into_vec(), pointers })
    }
}

impl RelocateWriter for Output {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: gimli::write::Relocation) {
        self.relocations.push(relocation);
    }
}

pub(crate) fn unwritable(error: gimli::write::Error) -> Error {
    error!(Operand, "the debugging or unwinding information cannot be written: {error}")
}
