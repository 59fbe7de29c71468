//! Symbols.

use alloc::string::String;

use super::{Owner, SectionId};

/// A symbol of one [`Module`](super::Module).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolId(pub(crate) u32, pub(super) Owner);

impl SymbolId {
    /// The symbol of a relocation that refers to none.
    pub(crate) const NONE: Self = Self(u32::MAX, Owner(0));

    /// The first byte of the [`Code`](crate::emit::Code) that has the relocation. No module has it.
    pub(crate) const CODE_START: Self = Self(u32::MAX - 1, Owner(0));

    /// A number that stands in for a symbol until its module has that.
    pub(crate) fn provisional(number: u32) -> Self {
        Self(number, Owner(0))
    }

    /// Whether it stands for an address that needs no resolver.
    pub(crate) fn is_nameless(self) -> bool {
        self == Self::NONE || self == Self::CODE_START
    }
}

/// Which other objects can refer to a definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Binding {
    /// No other object.
    Local,
    /// Every object.
    Global,
    /// Every object, but a global definition elsewhere takes its place.
    Weak,
    /// Every object, and the dynamic linker lets a process have only one definition.
    Unique,
}

/// ELF's symbol visibilities, with their numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Visibility {
    #[default]
    Default = 0,
    Internal = 1,
    Hidden = 2,
    Protected = 3,
}

/// ELF's symbol types, with their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SymbolKind {
    Unknown = 0,
    Object = 1,
    Function = 2,
    File = 4,
    ThreadLocal = 6,
    /// A function that returns the address of the real one.
    Indirect = 10,
}

/// Where a symbol is defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Undefined,
    Absolute(u64),
    Section {
        section: SectionId,
        offset: u64,
    },
    /// Zeroed storage that the linker allocates, once for all objects that ask for it.
    Common {
        align: u64,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Symbol {
    pub(crate) name: String,
    pub(crate) binding: Binding,
    pub(crate) visibility: Visibility,
    pub(crate) kind: SymbolKind,
    pub(crate) place: Place,
    pub(crate) size: u64,
}

impl Symbol {
    pub(crate) fn undefined(name: String) -> Self {
        Self {
            name,
            binding: Binding::Global,
            visibility: Visibility::Default,
            kind: SymbolKind::Unknown,
            place: Place::Undefined,
            size: 0,
        }
    }

    /// Whether it stands for a number that the module's own code has given as an address.
    pub(crate) fn is_bare_address(&self) -> bool {
        self.binding == Binding::Local && matches!(self.place, Place::Absolute(_))
    }

    /// Whether its address must come from outside the module. An indirect function's must, since
    /// our linker runs no resolver.
    pub(crate) fn is_imported(&self) -> bool {
        self.place == Place::Undefined || self.kind == SymbolKind::Indirect
    }
}
