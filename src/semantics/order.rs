//! What each instruction keeps in order. The memory model and the checker both judge by this.
//!
//! A barrier orders everything before it against everything after it. The acquire of `llacq` and the
//! release of `screl` order only that instruction's own access.

use crate::isa::{Barrier, Cpu, Feature, Inst, MemoryKind, Pairs};

/// What the barrier before the instruction's own access keeps in order. That is all of a `dbar`.
pub(crate) fn leading(inst: Inst) -> Pairs {
    inst.leading_barrier().map_or(Pairs::NONE, Barrier::orders)
}

/// What the barrier after the instruction's own access keeps in order.
pub(crate) fn trailing(inst: Inst) -> Pairs {
    inst.trailing_barrier().map_or(Pairs::NONE, Barrier::orders)
}

/// What an access keeps in order from itself to later accesses.
#[inline]
pub(crate) fn acquired(kind: MemoryKind) -> Pairs {
    match kind {
        MemoryKind::LoadLinkedAcquire => Pairs::LOAD_LOAD | Pairs::LOAD_STORE,
        _ => Pairs::NONE,
    }
}

/// What an access keeps in order from earlier accesses to itself.
#[inline]
pub(crate) fn released(kind: MemoryKind) -> Pairs {
    match kind {
        MemoryKind::StoreConditionalRelease => Pairs::LOAD_STORE | Pairs::STORE_STORE,
        _ => Pairs::NONE,
    }
}

/// Whether two loads of one address stay in order, given what is kept in order between them.
#[inline]
pub(crate) fn keeps_loads_of_one_address(cpu: Cpu, between: Pairs) -> bool {
    cpu.has(Feature::LdSeqSa) || between.has_loads_of_one_address()
}
