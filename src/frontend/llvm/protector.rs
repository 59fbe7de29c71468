//! The stack protector: which functions get a guard, and which slots lie next to it. The rules are
//! those of `ssp`, `sspstrong` and `sspreq` in the LangRef.

use alloc::vec::Vec;

use super::attribute::Attributes;
use super::treatment::Keyword;
use super::types::Arrays;
use crate::ir::function::{Def, Exposure, Function, Inst};
use crate::ir::{Op, Value};

/// The size from which an array is large, unless the function gives another.
const DEFAULT_BUFFER_SIZE: u64 = 8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Level {
    /// `ssp`: only large arrays of characters count.
    Basic,
    /// `sspstrong`: any array counts, and any variable whose address is taken.
    Strong,
    /// `sspreq`: the layout of `sspstrong`, and a guard in any case.
    Always,
}

impl Level {
    pub(super) fn of(attributes: &Attributes<'_>) -> Option<Self> {
        if attributes.has(Keyword::SspReq) {
            Some(Self::Always)
        } else if attributes.has(Keyword::SspStrong) {
            Some(Self::Strong)
        } else if attributes.has(Keyword::Ssp) {
            Some(Self::Basic)
        } else {
            None
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Alloca {
    /// `None` for storage that is allocated at run time.
    pub(super) slot: Option<u32>,
    pub(super) arrays: Arrays,
}

/// What a function's attributes ask for.
#[derive(Clone, Copy)]
pub(super) struct Protection {
    pub(super) level: Level,
    pub(super) buffer_size: Option<u64>,
}

/// Gives each slot its exposure, and the function a guard if any is exposed.
/// Slots that we add ourselves, as for `byval`, are not among `allocas`.
pub(super) fn protect(function: &mut Function, allocas: &[Alloca], protection: Protection) {
    let Protection { level, buffer_size } = protection;
    let is_strong = level != Level::Basic;
    let is_large = |size: u64| size >= buffer_size.unwrap_or(DEFAULT_BUFFER_SIZE);
    let is_taken = if is_strong { taken_addresses(function) } else { Vec::new() };
    function.protects_stack = level == Level::Always;
    for &Alloca { slot, arrays } in allocas {
        let largest = if is_strong { arrays.of_any_type } else { arrays.of_characters };
        let exposure = match largest {
            Some(size) if is_large(size) => Exposure::LargeArray,
            _ if !is_strong => Exposure::None,
            Some(_) => Exposure::SmallArray,
            None if slot.is_none_or(|slot| is_taken[slot as usize]) => Exposure::AddressTaken,
            None => Exposure::None,
        };
        function.protects_stack |= exposure != Exposure::None;
        if let Some(slot) = slot {
            function.slots[slot as usize].exposure = exposure;
        }
    }
}

/// By slot: whether anything uses its address, other than to access bytes inside it.
fn taken_addresses(function: &Function) -> Vec<bool> {
    let mut is_taken = Vec::from_iter(function.slots.iter().map(|slot| slot.is_passed_on));
    let mut take = |value: Value, accessed_bytes: Option<u32>| {
        if let Def::Slot(slot, offset) = function.def(value) {
            let size = function.slots[slot as usize].size;
            let is_inside = |bytes| offset >= 0 && offset as u64 + u64::from(bytes) <= size;
            is_taken[slot as usize] |= !accessed_bytes.is_some_and(is_inside);
        }
    };
    for inst in &function.insts {
        // An access has its address as its first operand.
        if let [first, others @ ..] = function.list(inst.operands) {
            take(*first, accessed_bytes(function, inst));
            others.iter().for_each(|&value| take(value, None));
        }
    }
    for edge in &function.edges {
        function.list(edge.args).iter().for_each(|&value| take(value, None));
    }
    is_taken
}

fn accessed_bytes(function: &Function, inst: &Inst) -> Option<u32> {
    match inst.op {
        Op::Load(_) => Some(function.ty(inst.result()).bytes()),
        Op::Store(_) => Some(function.ty(function.list(inst.operands)[1]).bytes()),
        Op::Atomic(atomic) => atomic.width().map(|width| width.bits() / 8),
        _ => None,
    }
}
