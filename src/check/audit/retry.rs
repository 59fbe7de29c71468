//! Follows each outcome of an `sc`, to see whether a failure leads to a try that can succeed.

use super::code::{Code, Flow, PlacedInst};
use super::flag::{Flag, Outcome};
use super::registers::Set;
use super::walk::{Path, walk};
use crate::check::Severity;

#[derive(Clone, Copy)]
pub(super) enum Fault {
    /// A failure comes back to the `sc` with no new reservation.
    SkipsLl,
    /// A failure leads to this `ll` or `sc`, whose address is made of the flag.
    LosesAddress(PlacedInst),
}

#[derive(Clone, PartialEq)]
struct State {
    flag: Flag,
    /// Whether the path has passed an `ll`, or a call that may have one.
    may_be_reserved: bool,
    /// Whether it has passed a branch that the outcome does not decide, or a call.
    is_doubtful: bool,
}

impl State {
    fn after(sc: PlacedInst) -> Self {
        Self { flag: Flag::of(sc), may_be_reserved: false, is_doubtful: false }
    }

    fn step(
        &mut self,
        code: &Code<'_>,
        site: PlacedInst,
        flow: Flow,
        outcome: Outcome,
    ) -> Path<Self> {
        if let Flow::Branch(_) = flow
            && let Some(is_taken) = self.flag.takes(site.inst, outcome)
        {
            return Path::decided(is_taken, self.clone());
        }
        self.may_be_reserved |= site.is_ll() || matches!(flow, Flow::Call(_));
        self.is_doubtful |= matches!(flow, Flow::Branch(_) | Flow::Switch | Flow::Call(_));
        self.flag.execute(code, site, flow);
        Path::Continues
    }

    /// How grave a fault on this path is.
    fn severity(&self) -> Severity {
        if self.is_doubtful { Severity::Warning } else { Severity::Error }
    }

    fn fault(&self, sc: PlacedInst, site: PlacedInst) -> Option<Fault> {
        if site == sc && !self.may_be_reserved {
            return Some(Fault::SkipsLl);
        }
        let is_try = site.is_ll() || site == sc;
        (is_try && self.flag.fills(Set::of(site.inst.rj()))).then_some(Fault::LosesAddress(site))
    }
}

/// The gravest fault on the paths from a failure of `sc` to the end of the next try.
pub(super) fn find(code: &Code<'_>, sc: PlacedInst) -> Option<(Severity, Fault)> {
    let mut worst: Option<(Severity, Fault)> = None;
    walk(code, sc, State::after(sc), |site, flow, state| {
        if let Some(fault) = state.fault(sc, site) {
            let severity = state.severity();
            if worst.is_none_or(|(known, _)| known < severity) {
                worst = Some((severity, fault));
            }
            return Path::Ends;
        }
        if site.is_sc() || state.may_be_reserved && state.flag.is_gone() {
            return Path::Ends;
        }
        state.step(code, site, flow, Outcome::Failed)
    });
    worst
}

/// Whether a success goes straight back to `ll`, and a failure is not seen to.
pub(super) fn is_inverted(code: &Code<'_>, sc: PlacedInst, ll: PlacedInst) -> bool {
    let repeats = |outcome, must_be_sure: bool| {
        let mut is_reached = false;
        walk(code, sc, State::after(sc), |site, flow, state| {
            if is_reached || must_be_sure && state.is_doubtful {
                return Path::Ends;
            }
            is_reached = site == ll;
            state.step(code, site, flow, outcome)
        });
        is_reached
    };
    repeats(Outcome::Stored, true) && !repeats(Outcome::Failed, false)
}

/// Whether a failure leads back to the `ll` with the flag still in its register, and the next try stores
/// that, or something computed from it. It is an error if nothing but the flag has led back.
pub(super) fn stores_flag(code: &Code<'_>, sc: PlacedInst, ll: PlacedInst) -> Option<Severity> {
    let flag = Set::of(sc.inst.rd());
    let stored = Set::read_by(sc.inst).without(Set::of(sc.inst.rj()));
    let mut worst = None;
    // Once the path has passed the `ll`, the second part has the registers with traces of the flag.
    walk(code, sc, (State::after(sc), None::<Set>), |site, flow, (state, traces)| {
        let written = Set::written_by(site.inst, flow);
        match traces {
            Some(traces) if site == sc && traces.meets(stored) => {
                worst = worst.max(Some(state.severity()));
                Path::Ends
            }
            _ if site.is_sc() || traces.is_some_and(Set::is_empty) => Path::Ends,
            Some(traces) => {
                *traces = traces
                    .updated(written, !site.has_effects() && traces.meets(Set::read_by(site.inst)));
                Path::Continues
            }
            None if site == ll => {
                *traces = Some(flag.without(written));
                Path::Continues
            }
            None if written.meets(flag) => Path::Ends,
            None => state.step(code, site, flow, Outcome::Failed).map(|state| (state, None)),
        }
    });
    worst
}
