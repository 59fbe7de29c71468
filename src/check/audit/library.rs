//! Calls into libatomic for 16 bytes, which it may do under a lock.

use alloc::format;
use alloc::string::String;

use super::code::{Addresses, Code, PlacedInst};
use super::log::Log;
use super::reach::Reach;
use super::role::Role;
use super::walk::lead_in;
use crate::check::finding::Rule;
use crate::isa::{Gpr, Opcode};

pub(super) const MAY_LOCK: Rule = Rule {
    name: "library-may-lock",
    repair: "use `sc.q` for every access to the object, or libatomic for every one, and never in memory that processes share",
};

/// Whether this function of libatomic takes the size as its first argument.
fn is_generic(name: &[u8]) -> bool {
    matches!(
        name,
        b"__atomic_load" | b"__atomic_store" | b"__atomic_exchange" | b"__atomic_compare_exchange"
    )
}

fn may_be_wide(name: &[u8]) -> bool {
    is_generic(name) || name.starts_with(b"__atomic_") && name.ends_with(b"_16")
}

/// `linked` has every `ll` and `sc`.
pub(super) fn judge(code: &Code<'_>, reach: &Reach, linked: &[PlacedInst], log: &mut Log) {
    let object = code.object;
    let entries = code.entries_of(may_be_wide);
    let relocations = || object.sections.iter().flat_map(|section| &section.relocations);
    // In libatomic itself, these functions call each other.
    let is_library =
        object.symbols.iter().any(|it| it.name == b"__atomic_is_lock_free") && object.is_stripped;
    if is_library
        || entries.is_empty() && !relocations().any(|relocation| may_be_wide(relocation.symbol))
    {
        return;
    }
    let has_inline = linked.iter().any(|site| site.inst.opcode() == Opcode::SC_Q);
    let transfers = reach.code_where(|word| word.role == Role::Transfer);
    for site in transfers.filter_map(|place| code.at(place)) {
        let Some(name) = code.callee(site, &entries).filter(|name| may_be_wide(name)) else {
            continue;
        };
        if is_generic(name) && first_argument(code, reach, site) != Some(16) {
            continue;
        }
        let harm = if has_inline {
            "and the file has `sc.q` too, which takes none: on one object the two lose updates"
        } else {
            "so it is not lock-free, and not atomic against `sc.q` or between processes"
        };
        log.warn(
            MAY_LOCK,
            site,
            format!("`{}` may take a lock, {harm}", String::from_utf8_lossy(name)),
        );
    }
}

fn first_argument(code: &Code<'_>, reach: &Reach, call: PlacedInst) -> Option<u64> {
    let mut constants = Addresses::default();
    for site in lead_in(code, reach, call) {
        constants.execute(code, site);
    }
    constants.of(Gpr::A0)
}
