//! Appends what gimli writes to a section, with its relocations.

use alloc::vec::Vec;

use gimli::write::{Address, EndianVec, RelocateWriter, Relocation, RelocationTarget};
use gimli::{DW_EH_PE_pcrel, Encoding, Format, LittleEndian};

use super::super::expression::{Sym, Value};
use super::{Finisher, Location};
use crate::error::{Error, Result, error};
use crate::module::{self, Binding, Place, RelocKind, Section, SectionFlags, SectionId, Symbol};

pub(super) struct Output {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<Relocation>,
}

impl Output {
    pub(super) fn new() -> Self {
        Self { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() }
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

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}

pub(super) fn encoding(version: u16) -> Encoding {
    Encoding { address_size: 8, format: Format::Dwarf32, version }
}

pub(super) fn address(sym: Sym) -> Address {
    Address::Symbol { symbol: sym.0 as usize, addend: 0 }
}

pub(super) fn failure(error: gimli::write::Error) -> Error {
    error!(Operand, "the debugging or unwinding information cannot be written: {error}")
}

impl Finisher<'_> {
    /// Appends `output` to the section `name`. If the file has no such section, it is made with `flags`.
    pub(super) fn append_dwarf(
        &mut self,
        name: &str,
        flags: SectionFlags,
        align: u64,
        output: Output,
    ) -> Result<()> {
        let section = self.plain_section(name, flags);
        let start = self.module.section_mut(section).align_to(align);
        self.module.section_mut(section).bytes.extend_from_slice(output.bytes.slice());
        let mut own_start = None;
        for Relocation { offset, size, target, addend, eh_pe } in output.relocations {
            let is_relative =
                eh_pe.is_some_and(|encoding| encoding.application() == DW_EH_PE_pcrel);
            let kind = match size {
                4 if is_relative => RelocKind::PCREL32,
                8 if is_relative => RelocKind::PCREL64,
                4 => RelocKind::ABS32,
                8 => RelocKind::ABS64,
                _ => {
                    return Err(error!(
                        Unsupported,
                        "a pointer of {size} bytes in `{name}` is not supported"
                    ));
                }
            };
            let offset = start + offset as u64;
            if let RelocationTarget::Symbol(sym) = target {
                let target = self.object.evaluate(Value::symbol(Sym(sym as u32)).plus(addend))?;
                self.relocate(Location { section, offset }, kind, target)?;
                continue;
            }
            // With strings written in place, only a section's own start is ever referred to.
            let symbol = *own_start.get_or_insert_with(|| {
                self.module.add_symbol(Symbol {
                    binding: Binding::Local,
                    place: Place::Section { section, offset: start },
                    ..Symbol::undefined(alloc::format!(".L{name}"))
                })
            });
            let relocation = module::Relocation { offset, kind, symbol, addend };
            self.module.section_mut(section).relocations.push(relocation);
        }
        Ok(())
    }

    fn plain_section(&mut self, name: &str, flags: SectionFlags) -> SectionId {
        self.object.sections.find_plain(name).unwrap_or_else(|| {
            self.module.sections.push(Section::new(name, flags));
            SectionId(self.module.sections.len() as u32 - 1)
        })
    }
}
