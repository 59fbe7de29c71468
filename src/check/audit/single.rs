//! The rules that need only one instruction.

use alloc::format;
use alloc::vec::Vec;
use core::cell::LazyCell;

use super::code::{Code, Flow, PlacedInst};
use super::comparison;
use super::guards::Guards;
use super::log::Log;
use super::reach::Reach;
use crate::check::Options;
use crate::check::finding::Rule;
use crate::isa::{Cpu, Feature, MemoryKind};

#[derive(Clone, Debug, Default)]
pub(super) struct Census {
    pub(super) instructions: usize,
    pub(super) atomics: usize,
    pub(super) features: u16,
}

/// Judges and counts every instruction. Also returns each `ll` and `sc`, in order.
pub(super) fn judge(
    code: &Code<'_>,
    reach: &Reach,
    cpu: Cpu,
    options: Options,
    log: &mut Log,
) -> (Census, Vec<PlacedInst>) {
    let mut census = Census { instructions: reach.instructions(), atomics: 0, features: 0 };
    let mut linked = Vec::new();
    let guards = LazyCell::new(|| Guards::new(code, reach));
    for site in reach.notable().filter_map(|place| code.at(place)) {
        let opcode = site.inst.opcode();
        census.features |= opcode.feature_set();
        if let Some(feature) = cpu.first_missing(opcode.requirements()) {
            missing_feature(site, feature, guards.is_guarded(site.place), log);
        }
        let is_am = site.kind().is_some_and(MemoryKind::is_am);
        if is_am && code.flow(site) != Flow::Trap {
            census.atomics += 1;
            judge_am(site, options, log);
            comparison::judge(code, reach, site, log);
        } else if site.is_ll() || site.is_sc() {
            linked.push(site);
            comparison::judge(code, reach, site, log);
        }
    }
    if options.lists_strays {
        let strays = reach.strays().filter_map(|place| code.at(place));
        strays
            .filter(|site| site.inst.with_barrier().is_some())
            .for_each(|site| judge_am(site, options, log));
    }
    census.atomics += linked.len();
    (census, linked)
}

fn missing_feature(site: PlacedInst, feature: Feature, is_guarded: bool, log: &mut Log) {
    let message = format!("this needs `{feature}`, which the CPU lacks");
    if is_guarded {
        log.warn(Rule::MISSING_FEATURE, site, message + "; a test at run time seems to guard it");
    } else {
        log.error(
            Rule::MISSING_FEATURE,
            site,
            message + "; no test at run time is seen to guard it",
        );
    }
}

fn judge_am(site: PlacedInst, options: Options, log: &mut Log) {
    if site.inst.validate().is_err() {
        let message = if site.inst.rd() == site.inst.rj() {
            "the result register is also the address, so this traps"
        } else {
            "the result register is also the operand, so the result is undefined"
        };
        log.error(Rule::REGISTER_OVERLAP, site, message.into());
    }
    if options.warns_of_erratum && site.kind() == Some(MemoryKind::Rmw) {
        let message = "an AM* instruction without `_db` can lose another core's update on an LA664";
        log.warn(Rule::ERRATUM, site, message.into());
    }
}
