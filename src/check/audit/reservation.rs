//! What becomes of the reservation of one `ll`: each `sc` that it reaches, and what lies between.

use alloc::vec::Vec;
use core::ops::Range;

use super::code::{Addresses, Code, Flow, PlacedInst};
use super::reach::Reach;
use super::registers::Set;
use super::values::{Value, Values};
use super::walk::{Path, lead_in, walk};
use crate::isa::{Gpr, IntegerOperation, MemoryKind, Opcode, Operation};
use crate::semantics::partial;

/// How many accesses are kept of one path. One is enough for a warning.
const ACCESSES: usize = 8;

pub(super) struct Reservation {
    pub(super) ll: PlacedInst,
    /// The registers just after the `ll`.
    pub(super) values: Values,
    pub(super) address: Value,
    pub(super) loaded: Value,
    /// Whether the word is that around a byte or a halfword: its address is rounded down, and something
    /// is shifted by what was cut off.
    pub(super) is_around_part: bool,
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
    /// Whether, as the high half, it stores just what a load after the `ll` found there.
    pub(super) writes_half_back: bool,
    /// Whether it stores something computed from a load of the location before the `ll`, whose own result
    /// nothing has looked at.
    pub(super) writes_early_value: bool,
    /// Whether it stores a whole sum of what the `ll` loaded, as it is.
    pub(super) writes_sum: bool,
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
    /// The same for the location itself, until something reads the result of the `ll`.
    early_value: Set,
    /// The registers with a sum or a difference of that result.
    sums: Set,
    /// What a load of the high half after the `ll` has found.
    high_half: Option<Value>,
    between: Vec<Access>,
    is_ordered: bool,
}

impl Reservation {
    pub(super) fn follow(code: &Code<'_>, reach: &Reach, ll: PlacedInst) -> Self {
        let sites = lead_in(code, reach, ll);
        let mut values = Values::new();
        sites.iter().for_each(|&site| values.execute(code, site, Flow::Next));
        let address = values.address(ll).expect("`ll` has no index register");
        let [early_value, early] = [0..ll.bytes() as i32, 8..16]
            .map(|bytes| early_loads(code, &sites, address, bytes).without(Set::of(ll.inst.rd())));
        let is_around_part = is_around_part(code, &sites, ll);
        values.execute(code, ll, Flow::Next);
        let loaded = values.of(ll.inst.rd());
        let is_ordered = ll.kind() == Some(MemoryKind::LoadLinkedAcquire);
        let state = State {
            values: values.clone(),
            early,
            early_value,
            sums: Set::default(),
            high_half: None,
            between: Vec::new(),
            is_ordered,
        };
        let mut this = Self {
            ll,
            values,
            address,
            loaded,
            is_around_part,
            pairings: Vec::new(),
            is_complete: true,
        };
        this.is_complete = walk(code, ll, state, |site, flow, state| {
            let path = this.visit(site, flow, state, reach);
            this.execute(code, site, flow, state);
            path
        });
        this
    }

    fn execute(&self, code: &Code<'_>, site: PlacedInst, flow: Flow, state: &mut State) {
        let reads_result = state.values.is_in(Set::read_by(site.inst), self.loaded);
        let is_sum = matches!(
            site.inst.opcode().operation(),
            Some(Operation::Integer(IntegerOperation::Add | IntegerOperation::Sub))
        );
        let is_half = site.kind() == Some(MemoryKind::Load)
            && site.bytes() == 8
            && self.distance(site, &state.values) == Some(8);
        state.sums = state.sums.updated(Set::written_by(site.inst, flow), is_sum && reads_result);
        state.early = traces(state.early, site, flow);
        state.early_value =
            if reads_result { Set::default() } else { traces(state.early_value, site, flow) };
        state.values.execute(code, site, flow);
        if is_half {
            state.high_half = Some(state.values.of(site.inst.rd()));
        }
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
                writes_half_back: site.inst.opcode() == Opcode::SC_Q
                    && state.high_half == Some(state.values.of(site.inst.rk())),
                writes_early_value: state.early_value.meets(Set::of(site.inst.rd())),
                writes_sum: state.sums.meets(Set::of(site.inst.rd())),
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

fn is_around_part(code: &Code<'_>, lead_in: &[PlacedInst], ll: PlacedInst) -> bool {
    let mut constants = Addresses::default();
    // Each pointer that has been rounded down, with the registers that hold it so.
    let mut rounded = Vec::<(Value, Set)>::new();
    // For each register, the value that it is computed from by constants alone.
    let mut origins = Values::new().all();
    let mut values = Values::new();
    let mut amounts = Vec::new();
    for &site in lead_in {
        let inst = site.inst;
        let written = Set::written_by(inst, Flow::Next);
        let mut unknowns = Set::read_by(inst)
            .numbers()
            .filter(|&number| constants.of(Gpr(number as u8)).is_none());
        let source = match (unknowns.next(), unknowns.next()) {
            (Some(only), None) if !site.has_effects() => Some(only),
            _ => None,
        };
        // What it makes of all ones tells a mask.
        let of_ones = partial::result(inst, |register| constants.of(register).or(Some(u64::MAX)));
        rounded.iter_mut().for_each(|(_, holders)| *holders = holders.without(written));
        if of_ones == Some(!3)
            && let Some(number) = source
        {
            rounded.push((origins[number], written));
        }
        if inst.opcode() == Opcode::SLL_W || inst.opcode() == Opcode::SLL_D {
            amounts.push(origins[usize::from(inst.rk().number())]);
        }
        constants.execute(code, site);
        values.execute(code, site, Flow::Next);
        let origin = source.map(|number| origins[number]);
        written
            .numbers()
            .for_each(|number| origins[number] = origin.unwrap_or(values.of(Gpr(number as u8))));
    }
    ll.bytes() == 4
        && rounded.iter().any(|(pointer, holders)| {
            holders.meets(Set::of(ll.inst.rj())) && amounts.contains(pointer)
        })
}

/// The registers that a lead-in leaves with traces of a load at one of these distances from `address`.
fn early_loads(
    code: &Code<'_>,
    lead_in: &[PlacedInst],
    address: Value,
    distances: Range<i32>,
) -> Set {
    let mut values = Values::new();
    let mut early = Set::default();
    for &site in lead_in {
        early = traces(early, site, Flow::Next);
        if site.kind() == Some(MemoryKind::Load)
            && values
                .address(site)
                .and_then(|it| it.above(address))
                .is_some_and(|it| distances.contains(&it))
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
