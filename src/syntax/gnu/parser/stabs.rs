//! `.stabs`, `.stabn` and `.stabd`: debug information in the format from before DWARF.

use alloc::vec::Vec;

use super::Parser;
use crate::error::Result;
use crate::module::SectionFlags;
use crate::module::section::SectionKind;
use crate::syntax::gnu::builder::FixupKind;
use crate::syntax::gnu::diagnostics::Place;
use crate::syntax::gnu::expression::Value;

const SHT_STRTAB: SectionKind = SectionKind(3);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stab {
    /// `string, type, other, description, value`
    WithString,
    /// The same without the string.
    WithValue,
    /// Without the value too, which is the current address.
    Here,
}

#[derive(Default)]
pub(super) struct Table {
    entries: Vec<Entry>,
}

struct Entry {
    string: Vec<u8>,
    /// The type, the other byte, and two bytes of description.
    fields: i64,
    value: Value,
    place: Place,
}

impl Parser<'_> {
    pub(super) fn stab(&mut self, form: Stab) -> Result<()> {
        let mut string = Vec::new();
        if form == Stab::WithString {
            string = self.cursor.string()?;
            self.cursor.expect(b',')?;
        }
        let mut fields = self.bounded("the type", 0..=255)?;
        self.cursor.expect(b',')?;
        fields |= (self.bounded("this byte", -128..=255)? & 0xff) << 8;
        self.cursor.expect(b',')?;
        fields |= (self.bounded("the description", -0x8000..=0xffff)? & 0xffff) << 16;
        let place = self.cursor.place();
        let value = if form == Stab::Here {
            Value::symbol(self.builder.here(place))
        } else {
            self.cursor.expect(b',')?;
            self.expression()?
        };
        // What an entry holds in memory until the end.
        self.builder.fragments.charge(64 + string.len() as u64)?;
        self.stabs.get_or_insert_default().entries.push(Entry { string, fields, value, place });
        Ok(())
    }

    /// The first entry names the file, and has the sizes of both tables.
    pub(super) fn finish_stabs(&mut self, file: &str) -> Result<()> {
        let Some(Table { entries }) = self.stabs.take() else { return Ok(()) };
        let file = self.builder.symbols.file.unwrap_or(file);
        let mut strings = [b"\0", file.as_bytes(), b"\0"].concat();
        let mut offsets = Vec::new();
        for Entry { string, .. } in &entries {
            offsets.push(if string.is_empty() { 0 } else { strings.len() as i64 });
            if !string.is_empty() {
                strings.extend(string.iter().chain(&[0]));
            }
        }
        let none = SectionFlags::default();
        let string_section = self.builder.sections.plain(".stabstr", none);
        self.builder.sections.get_mut(string_section).kind = SHT_STRTAB;
        self.builder
            .in_section((".stabstr", none), 0, |builder| builder.fragments.append(&strings))?;
        self.builder.in_section((".stab", none), 0, |builder| {
            let section = builder.sections.get_mut(builder.fragments.current().section);
            section.entry_size = 12;
            section.align = 4;
            section.link = Some(string_section);
            let header = [1, (entries.len() as u32) << 16, strings.len() as u32];
            builder.fragments.append(header.map(u32::to_le_bytes).as_flattened())?;
            for (entry, offset) in entries.iter().zip(offsets) {
                builder.fragments.append_integer(offset, 4)?;
                builder.fragments.append_integer(entry.fields, 4)?;
                builder.placeholder(FixupKind::Data(4), 4, entry.value, entry.place)?;
            }
            Ok(())
        })
    }
}
