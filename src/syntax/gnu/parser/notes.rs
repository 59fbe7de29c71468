//! `.version` and `.gnu_attribute`, which describe the object in sections of their own.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::Parser;
use crate::error::Result;
use crate::module::SectionFlags;
use crate::module::section::SectionKind;
use crate::syntax::gnu::builder::numbers::{leb128_len, write_leb128};

/// By tag: the encoded value.
pub(super) type Attributes = BTreeMap<i64, Vec<u8>>;

const SHT_GNU_ATTRIBUTES: SectionKind = SectionKind(0x6fff_fff5);
const NT_VERSION: u32 = 1;
/// The attributes after this are of the whole file.
const TAG_FILE: u8 = 1;
/// It has a number and a string. Of the other tags, the odd ones have a string and the even ones a number.
const TAG_COMPATIBILITY: i64 = 32;

impl Parser<'_> {
    pub(super) fn version_note(&mut self) -> Result<()> {
        let mut name = self.cursor.string()?;
        name.push(0);
        let header = [name.len() as u32, 0, NT_VERSION].map(u32::to_le_bytes);
        self.builder.in_section((".note", SectionFlags::default()), 0, |builder| {
            builder.align(2, None, u32::MAX)?;
            builder.fragments.append(header.as_flattened())?;
            builder.fragments.append(&name)?;
            builder.align(2, None, u32::MAX)
        })
    }

    /// `tag, value`
    pub(super) fn attribute(&mut self) -> Result<()> {
        let tag = self.bounded("the tag", 4..=i32::MAX.into())?;
        let mut value = Vec::new();
        if tag % 2 == 0 {
            self.cursor.expect(b',')?;
            value = uleb128(self.bounded("the value", 0..=u32::MAX.into())?);
        }
        if tag % 2 == 1 || tag == TAG_COMPATIBILITY {
            self.cursor.expect(b',')?;
            value.extend(self.text()?.bytes().chain([0]));
        }
        self.attributes.insert(tag, value);
        Ok(())
    }

    pub(super) fn finish_attributes(&mut self) -> Result<()> {
        // A zero or an empty string goes without saying.
        let given = self.attributes.iter().filter(|(_, value)| value.iter().any(|&byte| byte != 0));
        let list =
            Vec::from_iter(given.flat_map(|(&tag, value)| [uleb128(tag), value.clone()].concat()));
        if list.is_empty() {
            return Ok(());
        }
        // Each length counts from the start of its own part.
        let of_file = [&[TAG_FILE][..], &(list.len() as u32 + 5).to_le_bytes(), &list].concat();
        let contents =
            [&b"A"[..], &(of_file.len() as u32 + 8).to_le_bytes(), b"gnu\0", &of_file].concat();
        self.builder.in_section((".gnu.attributes", SectionFlags::default()), 0, |builder| {
            builder.sections.get_mut(builder.fragments.current().section).kind = SHT_GNU_ATTRIBUTES;
            builder.fragments.append(&contents)
        })
    }
}

fn uleb128(number: i64) -> Vec<u8> {
    let mut bytes = alloc::vec![0; leb128_len(number, false)];
    write_leb128(&mut bytes, number, false);
    bytes
}
