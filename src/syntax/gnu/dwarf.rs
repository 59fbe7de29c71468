//! Appends what gimli writes to a section, with its relocations.

use alloc::vec::Vec;

use gimli::write::{Address, EndianVec, RelocateWriter, Relocation, RelocationTarget};
use gimli::{DW_EH_PE_pcrel, Encoding, Format, LittleEndian};

use super::assembler::Assembler;
use super::expr::Value;
use super::symbol::Sym;
use crate::error::{Error, Result, error};
use crate::module::{self, Binding, Place, RelocKind, SectionFlags, Symbol};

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

impl Assembler<'_> {
    /// Returns the offset at which `output` starts.
    pub(super) fn append_dwarf(
        &mut self,
        name: &'static str,
        align: u64,
        output: Output,
    ) -> Result<u64> {
        let section = self.plain_section(name, SectionFlags::default());
        let start = self.module.section_mut(section).align_to(align);
        self.module.section_mut(section).bytes.extend_from_slice(output.bytes.slice());
        let mut own_start = None;
        for Relocation { offset, size, target, addend, eh_pe } in output.relocations {
            let kind = match (
                eh_pe.is_some_and(|encoding| encoding.application() == DW_EH_PE_pcrel),
                size,
            ) {
                (true, 4) => RelocKind::PCREL32,
                (true, 8) => RelocKind::PCREL64,
                (false, 4) => RelocKind::ABS32,
                (false, 8) => RelocKind::ABS64,
                _ => {
                    return Err(error!(
                        Unsupported,
                        "a pointer of {size} bytes in `{name}` is not supported"
                    ));
                }
            };
            let offset = start + offset as u64;
            if let RelocationTarget::Symbol(sym) = target {
                self.relocate(
                    (section, offset),
                    kind,
                    self.evaluate(Value::symbol(Sym(sym as u32)).plus(addend))?,
                )?;
                continue;
            }
            // With strings written in place, only a section's own start is ever referred to.
            let own = Symbol {
                binding: Binding::Local,
                place: Place::Section { section, offset: start },
                ..Symbol::undefined(alloc::format!(".L{name}"))
            };
            let symbol = *own_start.get_or_insert_with(|| self.module.add_symbol(own));
            self.module.section_mut(section).relocations.push(module::Relocation {
                offset,
                kind,
                symbol,
                addend,
            });
        }
        Ok(start)
    }
}
