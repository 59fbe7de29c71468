//! Where in the user's own source each instruction comes from.

use alloc::vec::Vec;
use core::num::NonZeroU32;

/// Holds one more than an index into `DebugInfo::locations`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LocationId(NonZeroU32);

impl LocationId {
    pub(crate) fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    pub(crate) fn shifted(self, count: usize) -> Self {
        Self::new(self.index() + count)
    }

    pub(crate) fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct DebugInfo {
    /// The version of DWARF that the source asks for.
    pub(crate) version: u16,
    /// The file that was compiled, and the folder in which it was.
    pub(crate) primary: File,
    pub(crate) producer: Vec<u8>,
    /// DWARF's number for the language.
    pub(crate) language: Option<u16>,
    pub(crate) files: Vec<File>,
    pub(crate) subprograms: Vec<Subprogram>,
    pub(crate) locations: Vec<Location>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct File {
    pub(crate) name: Vec<u8>,
    pub(crate) folder: Vec<u8>,
}

/// A function of the source, which may have been inlined in many places.
#[derive(Clone, Debug)]
pub(crate) struct Subprogram {
    pub(crate) name: Vec<u8>,
    /// The mangled name, or nothing.
    pub(crate) linkage_name: Vec<u8>,
    /// An index into `DebugInfo::files`.
    pub(crate) file: u32,
    pub(crate) line: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Location {
    /// An index into `DebugInfo::files`.
    pub(crate) file: u32,
    /// Zero if the instruction stands for no one line.
    pub(crate) line: u32,
    pub(crate) column: u32,
    /// An index into `DebugInfo::subprograms`.
    pub(crate) subprogram: u32,
    /// The call that was inlined to put it here. No chain of these has a cycle.
    pub(crate) inlined_at: Option<LocationId>,
}
