//! Appends a table that gimli has written to its section, with its relocations.

use super::{Finisher, Location};
use crate::error::Result;
use crate::module::dwarf::{Encoded, Pointer, Target};
use crate::module::{Binding, Place, Relocation, Section, SectionFlags, SectionId, Symbol};
use crate::syntax::gnu::expression::{Sym, Value};

impl Finisher<'_> {
    /// If the file has no section `name`, one is made with `flags`.
    pub(super) fn append_table(
        &mut self,
        name: &str,
        flags: SectionFlags,
        align: u64,
        table: Encoded<Sym>,
    ) -> Result<()> {
        let section = self.object.sections.find_plain(name).unwrap_or_else(|| {
            self.module.sections.push(Section::new(name, flags));
            SectionId(self.module.sections.len() as u32 - 1)
        });
        let start = self.module.section_mut(section).align_to(align);
        self.module.section_mut(section).bytes.extend_from_slice(&table.bytes);
        self.module.section_mut(section).check_zeros()?;
        let mut start_symbol = None;
        for Pointer { offset, kind, target, addend } in table.pointers {
            let offset = start + offset;
            if let Target::Symbol(sym) = target {
                let target = self.object.evaluate(Value::symbol(sym).plus(addend))?;
                self.relocate(Location { section, offset }, kind, target)?;
                continue;
            }
            // With strings written in place, these tables refer to no section but their own.
            let symbol = *start_symbol.get_or_insert_with(|| {
                self.module.add_symbol(Symbol {
                    binding: Binding::Local,
                    place: Place::Section { section, offset: start },
                    ..Symbol::undefined(alloc::format!(".L{name}"))
                })
            });
            let relocation = Relocation { offset, kind, symbol, addend };
            self.module.section_mut(section).relocations.push(relocation);
        }
        Ok(())
    }
}
