//! What an instruction does to memory.

use core::fmt;

/// An instruction's access to memory, or the order that it imposes on other accesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryEffect {
    pub(super) kind: MemoryKind,
    pub(super) bytes: u8,
}

/// The kinds of [`MemoryEffect`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MemoryKind {
    /// An ordinary load.
    Load,
    /// An ordinary store.
    Store,
    /// An AM* instruction that orders nothing.
    Rmw,
    /// An AM*_DB instruction: a full barrier on both sides.
    RmwDb,
    /// LL.
    LoadLinked,
    /// LLACQ.
    LoadLinkedAcquire,
    /// SC.
    StoreConditional,
    /// SCREL.
    StoreConditionalRelease,
    /// PRELD.
    Prefetch,
    /// DBAR.
    DataBarrier,
    /// IBAR.
    InstructionBarrier,
}

impl MemoryKind {
    /// Whether it is an ordinary load or store.
    #[inline]
    pub(crate) fn is_plain(self) -> bool {
        matches!(self, Self::Load | Self::Store)
    }

    pub(crate) fn is_am(self) -> bool {
        matches!(self, Self::Rmw | Self::RmwDb)
    }

    pub(crate) fn is_ll(self) -> bool {
        matches!(self, Self::LoadLinked | Self::LoadLinkedAcquire)
    }

    pub(crate) fn is_sc(self) -> bool {
        matches!(self, Self::StoreConditional | Self::StoreConditionalRelease)
    }
}

impl MemoryEffect {
    /// What the instruction does.
    pub fn kind(self) -> MemoryKind {
        self.kind
    }

    /// How many bytes it accesses at most: 0 for a barrier or a prefetch.
    pub fn bytes(self) -> usize {
        self.bytes.into()
    }

    /// For an `sc`, how many bytes its `ll` must load. There is no `ll.q`: `sc.q` pairs with `ll.d`.
    pub(crate) fn linked_bytes(self) -> usize {
        self.bytes().min(8)
    }
}

impl fmt::Display for MemoryEffect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (access, order) = match self.kind {
            MemoryKind::Prefetch => return f.write_str("prefetches a cache line"),
            MemoryKind::DataBarrier => {
                return f.write_str("orders loads and stores, as its hint says");
            }
            MemoryKind::InstructionBarrier => {
                return f.write_str("orders stores before instruction fetches");
            }
            MemoryKind::Load => ("loads", ""),
            MemoryKind::Store => ("stores", ""),
            MemoryKind::Rmw => ("atomically reads and writes", "; orders nothing"),
            MemoryKind::RmwDb => ("atomically reads and writes", "; a full barrier on both sides"),
            MemoryKind::LoadLinked => ("loads and reserves", "; a barrier comes before the load"),
            MemoryKind::LoadLinkedAcquire => ("loads and reserves", ", with acquire order"),
            MemoryKind::StoreConditional => {
                ("stores", " if still reserved; a barrier follows the store")
            }
            MemoryKind::StoreConditionalRelease => {
                ("stores", " if still reserved, with release order")
            }
        };
        write!(f, "{access} {} byte{}{order}", self.bytes, if self.bytes == 1 { "" } else { "s" })
    }
}
