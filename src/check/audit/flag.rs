//! What becomes of the flag that `sc` leaves in its register.

use super::code::{Code, Flow, Site};
use super::registers::Set;
use super::walk::{Path, walk};
use crate::elf::read::Place;

/// Whether it is certain that no path tests, stores, returns or passes on the flag, or anything
/// computed from it.
pub(super) fn is_ignored(code: &Code<'_>, sc: Site) -> bool {
    let mut is_used = false;
    let is_complete = walk(code, sc, Set::operand(sc.inst, 0), |site, flow, holders| {
        let (reads, written) =
            (holders.meets(Set::read_by(site.inst)), Set::written_by(site.inst, flow));
        let only_computes = flow == Flow::Next && !written.is_empty() && !site.has_effects();
        is_used |= reads && !only_computes || holders.meets(Set::handed_on(flow));
        *holders = holders.updated(written, reads);
        if is_used || holders.is_empty() { Path::Ends } else { Path::Continues }
    });
    Set::operand(sc.inst, 0).is_empty() || is_complete && !is_used
}

/// Whether every path from an `sc` goes back to its `ll`, which then shows whether it stored.
pub(super) fn always_returns_to(code: &Code<'_>, sc: Site, ll: Place) -> bool {
    let mut leaves = false;
    let is_complete = walk(code, sc, (), |site, flow, ()| {
        leaves |= !Set::handed_on(flow).is_empty() && !matches!(flow, Flow::Call(_));
        if leaves || site.place == ll { Path::Ends } else { Path::Continues }
    });
    is_complete && !leaves
}
