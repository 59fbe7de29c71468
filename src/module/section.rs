//! Sections: bytes, with the relocations and comments that belong to them.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::BitOr;

use super::Relocation;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SectionId(pub(crate) u32);

#[derive(Clone, Debug)]
pub(crate) struct Section {
    pub(crate) name: String,
    pub(crate) kind: SectionKind,
    pub(crate) flags: SectionFlags,
    pub(crate) align: u64,
    /// Empty in a `NoBits` section.
    pub(crate) bytes: Vec<u8>,
    /// The size of a `NoBits` section.
    pub(crate) reserved: u64,
    /// In order of offset.
    pub(crate) relocations: Vec<Relocation>,
    /// In order of offset.
    pub(crate) comments: Vec<Comment>,
}

/// A remark on the instruction at an offset, for listings.
pub(crate) type Comment = (u64, Cow<'static, str>);

/// ELF's section types, with their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SectionKind {
    ProgBits = 1,
    Note = 7,
    NoBits = 8,
    InitArray = 14,
    FiniArray = 15,
    PreinitArray = 16,
}

/// ELF's section flags, with their values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct SectionFlags(pub(crate) u32);

impl SectionFlags {
    pub(crate) const WRITE: Self = Self(1);
    pub(crate) const ALLOC: Self = Self(2);
    pub(crate) const EXECUTE: Self = Self(4);
    pub(crate) const RETAIN: Self = Self(0x20_0000);

    pub(crate) const TEXT: Self = Self(Self::ALLOC.0 | Self::EXECUTE.0);
    pub(crate) const DATA: Self = Self(Self::ALLOC.0 | Self::WRITE.0);

    pub(crate) fn has(self, flags: Self) -> bool {
        self.0 & flags.0 == flags.0
    }
}

impl BitOr for SectionFlags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl SectionKind {
    /// The type that ELF tools expect of a section with this name.
    pub(crate) fn implied_by(name: &str) -> Self {
        let kinds = [
            (".bss", Self::NoBits),
            (".sbss", Self::NoBits),
            (".tbss", Self::NoBits),
            (".note", Self::Note),
            (".init_array", Self::InitArray),
            (".fini_array", Self::FiniArray),
            (".preinit_array", Self::PreinitArray),
        ];
        kinds
            .into_iter()
            .find(|(stem, _)| is_in_family(name, stem))
            .map_or(Self::ProgBits, |(_, kind)| kind)
    }
}

/// Whether `name` is `stem`, or `stem` followed by `.` and more.
pub(crate) fn is_in_family(name: &str, stem: &str) -> bool {
    name.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

impl Section {
    pub(crate) fn new(name: &str, flags: SectionFlags) -> Self {
        Self {
            name: name.into(),
            kind: SectionKind::implied_by(name),
            flags,
            align: 1,
            bytes: Vec::new(),
            reserved: 0,
            relocations: Vec::new(),
            comments: Vec::new(),
        }
    }

    pub(crate) fn size(&self) -> u64 {
        self.bytes.len() as u64 + self.reserved
    }

    /// Extends the section with zeros up to `size`.
    pub(crate) fn grow_to(&mut self, size: u64) {
        match self.kind {
            SectionKind::NoBits => self.reserved = size,
            _ => self.bytes.resize(size as usize, 0),
        }
    }

    /// Pads with zeros to a multiple of `align`, and returns that offset.
    pub(crate) fn align_to(&mut self, align: u64) -> u64 {
        self.align = self.align.max(align);
        let offset = self.size().next_multiple_of(align);
        self.grow_to(offset);
        offset
    }
}
