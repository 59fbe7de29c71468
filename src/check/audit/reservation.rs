//! What becomes of the reservation of one `ll`: each `sc` that it reaches, and what lies between.

use alloc::vec::Vec;
use core::iter;

use super::code::{Code, Flow, PlacedInst};
use super::reach::Reach;
use super::registers::Set;
use super::values::{Value, Values};
use super::walk::{Path, walk};
use crate::isa::{MemoryKind, Opcode};

/// How many instructions before an `ll` are read, to learn how its registers are related.
const LEAD_IN: usize = 16;

/// How many accesses are kept of one path. One is enough for a warning.
const ACCESSES: usize = 8;

pub(super) struct Reservation {
    pub(super) ll: PlacedInst,
    /// The registers just after the `ll`.
    pub(super) values: Values,
    pub(super) address: Value,
    pub(super) loaded: Value,
    pub(super) pairings: Vec<Pairing>,
    /// Whether every path was followed to its end.
    pub(super) is_complete: bool,
}

/// One path from an `ll` to an `sc`.
pub(super) struct Pairing {
    pub(super) sc: PlacedInst,
    /// How far the address of the `sc` is above that of the `ll`, if that is known.
    pub(super) distance: Option<i32>,
    /// Whether it stores just what the `ll` loaded.
    pub(super) writes_back: bool,
    /// Whether it stores something computed from a load of the high half before the `ll`.
    pub(super) writes_early_half: bool,
    pub(super) between: Vec<Access>,
}

/// A load, a store or a call.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Access {
    pub(super) site: PlacedInst,
    /// Whether it loads from the 16 bytes that start at the address of the `ll`.
    pub(super) reads_pair: bool,
    /// Whether a barrier keeps it behind the `ll`.
    pub(super) is_ordered: bool,
}

#[derive(Clone, PartialEq)]
struct State {
    values: Values,
    /// The registers with anything computed from a load of the high half before the `ll`.
    early: Set,
    between: Vec<Access>,
    is_ordered: bool,
}

impl Reservation {
    pub(super) fn follow(code: &Code<'_>, reach: &Reach, ll: PlacedInst) -> Self {
        let sites = lead_in(code, reach, ll);
        let mut values = Values::new();
        sites.iter().for_each(|&site| values.execute(code, site, Flow::Next));
        let address = values.address(ll).expect("`ll` has no index register");
        let early = early_half(code, &sites, address).without(Set::of(ll.inst.rd()));
        values.execute(code, ll, Flow::Next);
        let loaded = values.of(ll.inst.rd());
        let is_ordered = ll.kind() == Some(MemoryKind::LoadLinkedAcquire);
        let state = State { values: values.clone(), early, between: Vec::new(), is_ordered };
        let mut this =
            Self { ll, values, address, loaded, pairings: Vec::new(), is_complete: true };
        this.is_complete = walk(code, ll, state, |site, flow, state| {
            let path = this.visit(site, flow, state, reach);
            state.values.execute(code, site, flow);
            state.early = traces(state.early, site, flow);
            path
        });
        this
    }

    fn visit(
        &mut self,
        site: PlacedInst,
        flow: Flow,
        state: &mut State,
        reach: &Reach,
    ) -> Path<State> {
        if site.is_ll() || !reach.is_code(site.place) {
            return Path::Ends;
        }
        if site.is_sc() {
            self.pairings.push(Pairing {
                sc: site,
                distance: self.distance(site, &state.values),
                writes_back: state.values.of(site.inst.rd()) == self.loaded,
                writes_early_half: state.early.meets(Set::read_by(site.inst)),
                between: core::mem::take(&mut state.between),
            });
            return Path::Ends;
        }
        if (site.bytes() != 0 || matches!(flow, Flow::Call(_))) && state.between.len() < ACCESSES {
            let reads_pair = site.kind() == Some(MemoryKind::Load)
                && matches!(self.distance(site, &state.values), Some(0..16));
            // This is an exit, past its barrier and into the rest of the function.
            if state.is_ordered && !reads_pair && !self.pairings.is_empty() {
                return Path::Ends;
            }
            state.between.push(Access { site, reads_pair, is_ordered: state.is_ordered });
        }
        state.is_ordered |= site.orders_loads();
        Path::Continues
    }

    /// How far the address of an access is above that of the `ll`, if that is known.
    pub(super) fn distance(&self, access: PlacedInst, values: &Values) -> Option<i32> {
        values.address(access)?.above(self.address)
    }
}

impl Pairing {
    pub(super) fn is_quad(&self) -> bool {
        self.sc.inst.opcode() == Opcode::SC_Q
    }
}

/// The instructions before an `ll`, for control that falls into it.
fn lead_in(code: &Code<'_>, reach: &Reach, ll: PlacedInst) -> Vec<PlacedInst> {
    let previous = |site: &PlacedInst| {
        let place = site.place.plus(-4);
        let falls = |site: &PlacedInst| matches!(code.flow(*site), Flow::Next | Flow::Branch(_));
        let is_same_function = reach.is_code(place) && !reach.starts_function(site.place);
        if is_same_function { code.at(place).filter(falls) } else { None }
    };
    let mut sites: Vec<_> = iter::successors(previous(&ll), previous).take(LEAD_IN).collect();
    sites.reverse();
    sites
}

/// The registers that a lead-in leaves with traces of the high half of the pair at `address`.
fn early_half(code: &Code<'_>, lead_in: &[PlacedInst], address: Value) -> Set {
    let mut values = Values::new();
    let mut early = Set::default();
    for &site in lead_in {
        early = traces(early, site, Flow::Next);
        if site.kind() == Some(MemoryKind::Load)
            && matches!(values.address(site).and_then(|it| it.above(address)), Some(8..16))
        {
            early = early | Set::written_by(site.inst, Flow::Next);
        }
        values.execute(code, site, Flow::Next);
    }
    early
}

/// The registers with anything computed from `sources`, after one more instruction.
fn traces(sources: Set, site: PlacedInst, flow: Flow) -> Set {
    let computes = flow == Flow::Next && !site.has_effects();
    let is_traced = computes && sources.meets(Set::read_by(site.inst));
    sources.updated(Set::written_by(site.inst, flow), is_traced)
}
