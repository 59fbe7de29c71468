//! Sections: bytes, with the relocations and comments that belong to them.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::{BitOr, BitOrAssign, Range};

use super::{RelocKind, Relocation, SectionId, SymbolId};
use crate::error::{Result, error};

/// The section that unwinders read at run time.
pub(crate) const EH_FRAME: &str = ".eh_frame";

#[derive(Clone, Debug)]
pub(crate) struct Section {
    pub(crate) name: String,
    pub(crate) kind: SectionKind,
    pub(crate) flags: SectionFlags,
    pub(crate) align: u64,
    /// The size of what the linker may merge, or 0.
    pub(crate) entry_size: u64,
    /// An index into `Module::groups`.
    pub(crate) group: Option<usize>,
    /// The section that this one is kept, and ordered, with.
    pub(crate) link: Option<SectionId>,
    /// Empty in a `NO_BITS` section.
    pub(crate) bytes: Vec<u8>,
    /// The size of a `NO_BITS` section.
    pub(crate) reserved: u64,
    /// In order of offset.
    pub(crate) relocations: Vec<Relocation>,
    /// In order of offset.
    pub(crate) comments: Vec<Comment>,
    /// The offsets of the words among the code that are data, in order.
    pub(crate) data_words: Vec<u64>,
    /// From this offset on, the contents are not only functions and variables, so a listing must give
    /// every byte and relocation as it is.
    pub(crate) verbatim_from: Option<u64>,
}

/// A remark on the instruction at an offset, for listings.
pub(crate) type Comment = (u64, Cow<'static, str>);

/// Sections that the linker keeps or drops together.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Group {
    pub(crate) signature: SymbolId,
    /// Whether it keeps only one of the groups that have this signature.
    pub(crate) is_comdat: bool,
}

/// ELF's section types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SectionKind(pub(crate) u32);

/// ELF's section flags, with their values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct SectionFlags(pub(crate) u32);

impl SectionFlags {
    pub(crate) const WRITE: Self = Self(1);
    pub(crate) const ALLOC: Self = Self(2);
    pub(crate) const EXECUTE: Self = Self(4);
    pub(crate) const MERGE: Self = Self(0x10);
    pub(crate) const STRINGS: Self = Self(0x20);
    pub(crate) const LINK_ORDER: Self = Self(0x80);
    pub(crate) const GROUP: Self = Self(0x200);
    pub(crate) const TLS: Self = Self(0x400);
    pub(crate) const COMPRESSED: Self = Self(0x800);
    pub(crate) const RETAIN: Self = Self(0x20_0000);
    const EXCLUDE: Self = Self(0x8000_0000);

    /// The letter that `.section` has for each flag.
    pub(crate) const LETTERS: [(Self, u8); 10] = [
        (Self::ALLOC, b'a'),
        (Self::WRITE, b'w'),
        (Self::EXECUTE, b'x'),
        (Self::MERGE, b'M'),
        (Self::STRINGS, b'S'),
        (Self::LINK_ORDER, b'o'),
        (Self::GROUP, b'G'),
        (Self::TLS, b'T'),
        (Self::RETAIN, b'R'),
        (Self::EXCLUDE, b'e'),
    ];

    pub(crate) const TEXT: Self = Self(Self::ALLOC.0 | Self::EXECUTE.0);
    pub(crate) const DATA: Self = Self(Self::ALLOC.0 | Self::WRITE.0);

    pub(crate) fn has(self, flags: Self) -> bool {
        self.0 & flags.0 == flags.0
    }

    /// Whether a section with these flags gets an address. Code does even if it is not marked `ALLOC`.
    pub(crate) fn is_loaded(self) -> bool {
        self.has(Self::ALLOC) || self.has(Self::EXECUTE)
    }
}

impl BitOr for SectionFlags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for SectionFlags {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl SectionKind {
    pub(crate) const PROG_BITS: Self = Self(1);
    pub(crate) const NOTE: Self = Self(7);
    pub(crate) const NO_BITS: Self = Self(8);
    pub(crate) const INIT_ARRAY: Self = Self(14);
    pub(crate) const FINI_ARRAY: Self = Self(15);
    pub(crate) const PREINIT_ARRAY: Self = Self(16);

    /// The name that `.section` has for each type.
    pub(crate) const NAMES: [(Self, &str); 6] = [
        (Self::PROG_BITS, "progbits"),
        (Self::NOTE, "note"),
        (Self::NO_BITS, "nobits"),
        (Self::INIT_ARRAY, "init_array"),
        (Self::FINI_ARRAY, "fini_array"),
        (Self::PREINIT_ARRAY, "preinit_array"),
    ];

    /// The type that ELF tools expect of a section with this name.
    fn implied_by(name: &str) -> Self {
        let kinds = [
            (".bss", Self::NO_BITS),
            (".sbss", Self::NO_BITS),
            (".tbss", Self::NO_BITS),
            (".noinit", Self::NO_BITS),
            (".gnu.linkonce.b", Self::NO_BITS),
            (".note", Self::NOTE),
            (".init_array", Self::INIT_ARRAY),
            (".fini_array", Self::FINI_ARRAY),
            (".preinit_array", Self::PREINIT_ARRAY),
        ];
        kinds
            .into_iter()
            .find(|(stem, _)| is_in_family(name, stem))
            .map_or(Self::PROG_BITS, |(_, kind)| kind)
    }
}

/// Whether `name` is `stem`, or `stem` followed by `.` and more.
pub(crate) fn is_in_family(name: &str, stem: &str) -> bool {
    name.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The items whose offset is in `range`, of a list that is in order of offset, as a section's relocations
/// and comments are.
pub(crate) fn within<T>(items: &[T], range: Range<u64>, offset: impl Fn(&T) -> u64) -> &[T] {
    let from = &items[items.partition_point(|item| offset(item) < range.start)..];
    &from[..from.partition_point(|item| offset(item) < range.end)]
}

impl Section {
    pub(crate) fn new(name: &str, flags: SectionFlags) -> Self {
        Self {
            name: name.into(),
            kind: SectionKind::implied_by(name),
            flags,
            align: 1,
            entry_size: 0,
            group: None,
            link: None,
            bytes: Vec::new(),
            reserved: 0,
            relocations: Vec::new(),
            comments: Vec::new(),
            data_words: Vec::new(),
            verbatim_from: None,
        }
    }

    pub(crate) fn size(&self) -> u64 {
        self.bytes.len() as u64 + self.reserved
    }

    /// Fails if a section of zeros has been given contents, which a file would lose.
    pub(crate) fn check_zeros(&self) -> Result<()> {
        let is_empty = self.bytes.is_empty() && self.relocations.is_empty();
        if self.kind == SectionKind::NO_BITS && !is_empty {
            let name = &self.name;
            return Err(error!(
                Operand,
                "`{name}` can hold only zeros, but a table belongs there too"
            ));
        }
        Ok(())
    }

    /// Appends 8 bytes that the linker sets to `symbol + addend`.
    pub(crate) fn append_address(&mut self, symbol: SymbolId, addend: i64) {
        let offset = self.size();
        self.relocations.push(Relocation { offset, kind: RelocKind::ABS64, symbol, addend });
        self.bytes.extend([0; 8]);
    }

    /// Appends 4 bytes that the linker sets to the distance from them to `symbol + addend`.
    pub(crate) fn append_distance(&mut self, symbol: SymbolId, addend: i64) {
        let offset = self.size();
        self.relocations.push(Relocation { offset, kind: RelocKind::PCREL32, symbol, addend });
        self.bytes.extend([0; 4]);
    }

    /// Extends the section with zeros up to `size`.
    pub(crate) fn grow_to(&mut self, size: u64) {
        match self.kind {
            SectionKind::NO_BITS => self.reserved = size,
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
