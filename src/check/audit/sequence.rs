//! The rules for LL/SC sequences.

use alloc::format;
use alloc::string::String;
use alloc::vec;

use super::code::{Code, Flow, PlacedInst};
use super::log::Log;
use super::reach::Reach;
use super::registers::Set;
use super::reservation::{Access, Pairing, Reservation};
use super::values::Value;
use super::walk::{Path, STEPS, walk};
use super::{flag, retry, torn};
use crate::check::finding::Rule;
use crate::check::{Options, Severity};
use crate::isa::{Cpu, Feature, MemoryEffect, MemoryKind};

pub(super) const RULES: [Rule; 7] = [
    SC_IGNORED,
    SC_RETRY,
    SC_STORES_FLAG,
    EXIT_WITHOUT_BARRIER,
    STALE_HALF,
    STALE_VALUE,
    ACCESS_IN_LOOP,
];

const SC_STORES_FLAG: Rule = Rule {
    name: "sc-stores-flag",
    repair: "copy the value to the register of `sc` inside the loop",
};
const STALE_VALUE: Rule = Rule {
    name: "stale-value",
    repair: "compute from the result of `ll`, or compare that with the earlier load",
};
const SC_IGNORED: Rule = Rule {
    name: "sc-ignored",
    repair: "branch back to the `ll` while the register of `sc` is zero",
};
const SC_RETRY: Rule = Rule {
    name: "sc-retry",
    repair: "branch back to the `ll` while the register of `sc` is zero, and keep the address in another",
};
const EXIT_WITHOUT_BARRIER: Rule = Rule {
    name: "ll-exit-without-barrier",
    repair: "put `dbar 0x14` on the exit, or `dbar 0x700` if a failure is relaxed",
};
const STALE_HALF: Rule = Rule {
    name: "stale-half",
    repair: "load the high half after `ll.d` and a `dbar 0x700`, on every try",
};
const ACCESS_IN_LOOP: Rule = Rule {
    name: "access-between-ll-sc",
    repair: "move it out of the loop, or compute first and use a compare-exchange",
};

/// Judges the sequences of `linked`, which has every `ll` and `sc` in order.
pub(super) fn judge(
    code: &Code<'_>,
    reach: &Reach,
    linked: &[PlacedInst],
    options: Options,
    log: &mut Log,
) {
    let mut judge = Judge {
        code,
        log,
        keeps_loads_in_order: ld_seq_sa(options),
        returns_on_stack: options.returns_on_stack,
    };
    let mut partners = vec![Partners::default(); linked.len()];
    for &ll in linked.iter().filter(|site| site.is_ll()) {
        let reservation = Reservation::follow(code, reach, ll);
        for pairing in &reservation.pairings {
            if let Ok(index) = linked.binary_search_by_key(&pairing.sc.place, |site| site.place) {
                partners[index].add(ll, pairing);
                partners[index].starts_as_zero |=
                    reservation.values.of(pairing.sc.inst.rd()) == Value::ZERO;
            }
        }
        judge.accesses(&reservation);
        judge.exits(&reservation);
        judge.halves(&reservation);
        judge.stale_half(&reservation);
        judge.stored_values(&reservation);
    }
    for (&sc, partners) in linked.iter().zip(&partners).filter(|(site, _)| site.is_sc()) {
        judge.pairing(sc, partners);
        judge.flag(sc, partners);
    }
}

/// Whether the CPU has `ld-seq-sa`, if the options say.
fn ld_seq_sa(options: Options) -> Option<bool> {
    let [at_least, at_most] = [Cpu::GENERIC, Cpu::LA664]
        .map(|cpu| options.cpu.unwrap_or(cpu).changed(options.features).has(Feature::LdSeqSa));
    (at_least == at_most).then_some(at_least)
}

/// How an `sc` differs from an `ll`, the least grave way first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mismatch {
    UnknownAddress,
    Distance(i32),
    Width,
}

/// What the paths to one `sc` have shown.
#[derive(Clone, Copy, Default)]
struct Partners {
    /// An `ll` that it matches.
    matched: Option<PlacedInst>,
    /// Whether it stores anything but what such an `ll` loaded.
    changes_memory: bool,
    /// Whether its register is known to be zero at such an `ll`, which is what a failure leaves there.
    starts_as_zero: bool,
    /// The gravest mismatch, and its `ll`.
    mismatch: Option<(Mismatch, PlacedInst)>,
    /// Whether it may match on some path.
    may_match: bool,
}

impl Partners {
    fn add(&mut self, ll: PlacedInst, pairing: &Pairing) {
        let linked_bytes = pairing.sc.inst.opcode().memory().map(MemoryEffect::linked_bytes);
        let mismatch = match pairing.distance {
            _ if Some(ll.bytes()) != linked_bytes => Some(Mismatch::Width),
            Some(0) => None,
            Some(distance) => Some(Mismatch::Distance(distance)),
            None => Some(Mismatch::UnknownAddress),
        };
        self.may_match |= mismatch <= Some(Mismatch::UnknownAddress);
        if mismatch.is_none() {
            self.matched = Some(ll);
            self.changes_memory |= !pairing.writes_back;
        } else if mismatch > self.mismatch.map(|(known, _)| known) {
            self.mismatch = mismatch.zip(Some(ll));
        }
    }
}

struct Judge<'a> {
    code: &'a Code<'a>,
    log: &'a mut Log,
    keeps_loads_in_order: Option<bool>,
    returns_on_stack: bool,
}

impl Judge<'_> {
    /// How a message refers to another instruction.
    fn mention(&self, site: PlacedInst) -> String {
        format!("the `{}` at {:#x}", site.inst.spelling(true).0, self.code.address(site.place))
    }

    fn pairing(&mut self, sc: PlacedInst, partners: &Partners) {
        let Some((mismatch, ll)) = partners.mismatch else {
            if partners.matched.is_none() {
                let message = format!(
                    "no `ll` leads here within {STEPS} instructions, so this stores only if a caller \
                     holds the reservation"
                );
                self.log.warn(Rule::SC_MISMATCH, sc, message);
            }
            return;
        };
        let reserved = ll.bytes();
        let ll = self.mention(ll);
        let message = match mismatch {
            Mismatch::Width => {
                format!("this stores {} bytes, but {ll} loads {reserved}", sc.bytes())
            }
            Mismatch::Distance(bytes) => {
                format!("the address is {bytes:+} bytes from that of {ll}")
            }
            Mismatch::UnknownAddress => format!("the address may differ from that of {ll}"),
        };
        // Where another path matches, the one that does not may be impossible.
        let severity = if partners.may_match { Severity::Warning } else { Severity::Error };
        self.log.add(severity, Rule::SC_MISMATCH, sc, message);
    }

    /// An `sc` that matches no `ll` may be there to clear a reservation, and is meant to fail.
    fn flag(&mut self, sc: PlacedInst, partners: &Partners) {
        let Some(ll) = partners.matched else { return };
        if !flag::is_ignored(self.code, sc, self.returns_on_stack) {
            if !partners.starts_as_zero
                && let Some(severity) = retry::stores_flag(self.code, sc, ll)
            {
                let message =
                    "a failure leaves 0 in this register, and the retry takes that for the value";
                self.log.add(severity, SC_STORES_FLAG, sc, message.into());
            }
            return self.retry(sc, ll, partners.changes_memory);
        }
        let (severity, outcome) = if !partners.changes_memory {
            (Severity::Warning, "which is harmless only if it is there to end the reservation")
        } else if flag::always_returns_to(self.code, sc, ll.place) {
            (Severity::Warning, "so the loop repeats whether or not it stored")
        } else {
            (Severity::Error, "so the update is lost whenever it fails")
        };
        self.log.add(severity, SC_IGNORED, sc, format!("nothing uses the result, {outcome}"));
    }

    /// A loop that repeats until it is disturbed may be meant to, above all if it changes nothing.
    fn retry(&mut self, sc: PlacedInst, ll: PlacedInst, changes_memory: bool) {
        if let Some((severity, fault)) = retry::find(self.code, sc) {
            let verb = if severity == Severity::Error { "leads" } else { "may lead" };
            let place = match fault {
                retry::Fault::SkipsLl => "back here with no `ll`, so that every retry fails".into(),
                retry::Fault::LosesAddress(next) => {
                    format!("to {} with the result in place of the address", self.mention(next))
                }
            };
            self.log.add(severity, SC_RETRY, sc, format!("a failure {verb} {place}"));
        } else if changes_memory && retry::is_inverted(self.code, sc, ll) {
            let ll = self.mention(ll);
            let message = format!("a success goes back to {ll}, and a failure leaves the loop");
            self.log.warn(SC_RETRY, sc, message);
        }
    }

    /// One finding of a kind for each `ll` keeps their number in proportion to the code.
    fn accesses(&mut self, reservation: &Reservation) {
        let between = reservation.pairings.iter().flat_map(|pairing| {
            pairing.between.iter().map(|access| (access, pairing.is_quad() && access.reads_pair))
        });
        if let Some((access, _)) = between.clone().find(|&(_, is_half)| !is_half) {
            let what = if access.site.bytes() == 0 { "call" } else { "access" };
            let ll = self.mention(reservation.ll);
            let message = format!("this {what} between {ll} and its `sc` may make every try fail");
            self.log.warn(ACCESS_IN_LOOP, access.site, message);
        }
        let mut halves = between.filter_map(|(access, is_half)| is_half.then_some(access));
        if let Some(half) = halves.find(|half| !half.is_ordered) {
            self.unordered(half, reservation.ll);
        }
    }

    fn unordered(&mut self, half: &Access, ll: PlacedInst) {
        let (severity, cpu) = match self.keeps_loads_in_order {
            Some(true) => return,
            Some(false) => (Severity::Error, "the CPU lacks `ld-seq-sa`, so"),
            None => (Severity::Warning, "on a CPU without `ld-seq-sa`,"),
        };
        let ll = self.mention(ll);
        let message = format!("{cpu} this load may pass {ll}, and `sc.q` succeed on a stale half");
        self.log.add(severity, Rule::UNORDERED_HALVES, half.site, message);
    }

    /// With `ld-seq-sa` a relaxed failure needs no barrier, and a binary does not say which are.
    fn exits(&mut self, reservation: &Reservation) {
        let ll = reservation.ll;
        if self.keeps_loads_in_order == Some(true) || ll.kind() != Some(MemoryKind::LoadLinked) {
            return;
        }
        let between = reservation.pairings.iter().flat_map(|pairing| &pairing.between);
        let mut exit = None;
        walk(self.code, ll, (), |site, flow, ()| {
            let is_barrier =
                matches!(site.kind(), Some(MemoryKind::DataBarrier | MemoryKind::RmwDb));
            if exit.is_some() || is_barrier || site.is_ll() || site.is_sc() || flow == Flow::Trap {
                return Path::Ends;
            }
            let needs_order = site.bytes() != 0 || !Set::handed_on(flow).is_empty();
            if needs_order && !between.clone().any(|access| access.site == site) {
                exit = Some(site);
            }
            Path::Continues
        });
        if let Some(exit) = exit {
            let message =
                format!("a path skips `sc` and reaches {} with no barrier", self.mention(exit));
            self.log.warn(EXIT_WITHOUT_BARRIER, ll, message);
        }
    }

    /// Storing a high half from before the `ll` is right if that half never changes, or if the low half is its version number.
    fn stale_half(&mut self, reservation: &Reservation) {
        let is_stale = |pairing: &&Pairing| {
            let reads_again = pairing.between.iter().any(|access| access.reads_pair);
            pairing.is_quad() && pairing.writes_early_half && !reads_again
        };
        if let Some(pairing) = reservation.pairings.iter().find(is_stale) {
            let ll = self.mention(reservation.ll);
            let message =
                format!("the high half is loaded before {ll}, so this may undo a store in between");
            self.log.warn(STALE_HALF, pairing.sc, message);
        }
    }

    fn stored_values(&mut self, reservation: &Reservation) {
        let mut matching =
            reservation.pairings.iter().filter(|pairing| pairing.distance == Some(0));
        if let Some(pairing) = matching.clone().find(|pairing| pairing.writes_early_value) {
            let ll = self.mention(reservation.ll);
            let message = format!(
                "the value comes from a load before {ll}, so this may undo a store in between"
            );
            self.log.warn(STALE_VALUE, pairing.sc, message);
        }
        if let Some(pairing) =
            matching.clone().find(|pairing| pairing.writes_sum && reservation.is_around_part)
        {
            let message = "the location seems to be a part of this word, and a carry out of it changes its neighbour";
            self.log.warn(Rule::NEIGHBOUR_CHANGED, pairing.sc, message.into());
        }
        if matching.clone().all(|pairing| pairing.writes_back && pairing.writes_half_back)
            && let Some(pairing) = matching.next()
        {
            let message =
                "this only confirms a load of 128 bits, which therefore faults on read-only memory";
            self.log.warn(Rule::LOAD_WRITES, pairing.sc, message.into());
        }
    }

    /// After a 64-bit loop, a load of the next doubleword is just a load of the next field.
    fn halves(&mut self, reservation: &Reservation) {
        let is_quad = match &reservation.pairings[..] {
            [] => reservation.is_complete,
            pairings => pairings.iter().any(Pairing::is_quad),
        };
        if reservation.ll.bytes() != 8 || !is_quad {
            return;
        }
        if let Some((severity, exit)) = torn::find(self.code, reservation) {
            let verb = if severity == Severity::Error { "reach" } else { "may reach" };
            let message = format!(
                "both halves {verb} {} with no successful `sc.q`, so they can be a value that \
                 memory never held",
                self.mention(exit)
            );
            self.log.add(severity, Rule::TORN_READ, reservation.ll, message);
        }
    }
}
