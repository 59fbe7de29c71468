//! Proves that code is one operation, for all inputs and under all interference.
//!
//! `walk` runs every path of the code on formulas, through `semantics`, and `meaning` does the same for
//! the specification. Before each access the block around the location is a new unknown. A path ends as a
//! *claim*: if these facts hold, then so do these duties. A solver looks for a counter-example to each, and
//! the simulator must confirm one before it counts as a fault.

mod claim;
mod entry;
mod float;
mod meaning;
mod smt;
mod term;
mod walk;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use claim::{Claim, Progress};
use entry::{Cell, Entry};
pub(super) use smt::Solver;
use term::Term;

use super::Subject;
use super::case::{Case, Inputs};
use super::explore::Explorer;
use super::log::Stop;
use super::run::Disturbance;
use crate::isa::Gpr;

/// The inputs of a run, and what happens before which of its accesses.
type Witness = (Case, Vec<(usize, Disturbance)>);

/// A loop may be wrong only after many turns, of which a claim knows nothing. So a counter-example that
/// does not show at once is tried with a disturbance before each of so many accesses.
const LONG_STORM: usize = 50_000;

/// The inner error says why there is no proof. The outer one is for a fault that the simulator has confirmed.
pub(super) fn prove(
    subject: &Subject<'_>,
    explorer: &mut Explorer<'_, '_>,
    solver: &mut Solver,
) -> Result<Result<(), String>, Stop> {
    match Prover::new(subject, explorer, solver).and_then(|mut prover| prover.all()) {
        Ok(()) => Ok(Ok(())),
        Err(Stop::Unsupported(reason)) => Ok(Err(reason)),
        Err(Stop::Spoiled) => Err(Stop::Spoiled),
    }
}

struct Prover<'p, 'a, 'm> {
    subject: &'p Subject<'p>,
    explorer: &'p mut Explorer<'a, 'm>,
    solver: &'p mut Solver,
    entry: Entry,
}

impl<'p, 'a, 'm> Prover<'p, 'a, 'm> {
    fn new(
        subject: &'p Subject<'p>,
        explorer: &'p mut Explorer<'a, 'm>,
        solver: &'p mut Solver,
    ) -> Result<Self, Stop> {
        let entry = Entry::new(subject, explorer.cases.interpreter)?;
        Ok(Self { subject, explorer, solver, entry })
    }

    fn all(&mut self) -> Result<(), Stop> {
        let (claims, progress) =
            walk::all(self.subject, self.explorer.cases.interpreter, &self.entry, self.solver)?;
        let mut doubt = None;
        // Another path may still have a fault that a run can show.
        for claim in &claims {
            if let Some(reason) = self.refute(claim, doubt.is_none())? {
                doubt.get_or_insert(reason);
            }
            if self.explorer.log.has_error() {
                return Err(Stop::Spoiled);
            }
        }
        doubt.map_or_else(|| self.termination(&progress), |reason| Err(reason.into()))
    }

    /// Returns why the claim is not proved, if it is not, and if no run shows a fault.
    fn refute(&mut self, claim: &Claim, tries_storms: bool) -> Result<Option<String>, Stop> {
        let mut facts = claim.facts.clone();
        facts.push(Term::all(claim.duties.iter().map(|duty| duty.holds.clone())).not());
        let wanted = self.wanted(claim);
        let Some(mut values) = smt::solve(self.solver, &facts, &wanted)? else { return Ok(None) };
        if !claim.as_entered.is_empty() {
            facts.extend_from_slice(&claim.as_entered);
            values = smt::solve(self.solver, &facts, &wanted)?.unwrap_or(values);
        }
        let (duties, rest) = values.split_at(claim.duties.len());
        if let Some((case, schedule)) = self.witness(claim, rest)? {
            self.explorer.attempt(&case, &schedule)?;
            if tries_storms && !self.explorer.log.has_error() {
                self.explorer.storms(&case, LONG_STORM)?;
            }
        }
        let broken = claim.duties.iter().zip(duties).find(|&(_, &holds)| holds == 0);
        Ok(Some(
            broken
                .map_or("the solver's answer fits no duty".into(), |(duty, _)| duty.doubt.clone()),
        ))
    }

    /// What a counter-example must give values to, in the order in which [`witness`](Self::witness) takes them.
    fn wanted(&self, claim: &Claim) -> Vec<Term> {
        let duties = claim.duties.iter().map(|duty| duty.holds.to_number(1));
        let blocks = claim
            .contacts
            .iter()
            .flat_map(|contact| [contact.before.clone(), contact.after.clone()]);
        let inputs =
            self.entry.arguments.iter().chain([&self.entry.block]).chain(self.entry.cells.values());
        duties.chain(inputs.cloned()).chain(blocks).collect()
    }

    /// The run that the solver's values describe.
    fn witness(&mut self, claim: &Claim, values: &[u128]) -> Result<Option<Witness>, Stop> {
        let (arguments, values) = values.split_at(self.entry.arguments.len());
        let (first_block, values) = values.split_first().expect("the first block is wanted");
        let (cells, blocks) = values.split_at(self.entry.cells.len());
        let blocks: &[[u128; 2]] = blocks.as_chunks().0;
        let Some(location) = self.explorer.cases.location_for(arguments) else { return Ok(None) };
        let found = [first_block].into_iter().chain(blocks.iter().map(|[before, _]| before));
        let inputs = Inputs {
            arguments: arguments.into(),
            values: found.map(|&it| location.value_in(it)).collect(),
            seed: 0,
        };
        let Some(mut case) = self.explorer.cases.complete(inputs)? else { return Ok(None) };
        case.block = *first_block;
        for (&cell, &value) in self.entry.cells.keys().zip(cells) {
            match cell {
                // These must point to memory, and the case has chosen such values.
                Cell::Gpr(number) if [Gpr::RA, Gpr::SP, Gpr::TP].contains(&Gpr(number)) => {}
                Cell::Gpr(number) => case.entry.set(Gpr(number), value as u64),
                Cell::Vr(number, half) => {
                    let register = &mut case.entry.vr[usize::from(number)];
                    let shift = 64 * half;
                    *register = *register & !(u128::from(u64::MAX) << shift) | value << shift;
                }
                Cell::Fcc(number) => case.entry.fcc[usize::from(number)] = value != 0,
                Cell::XrHigh(_) | Cell::Stack(_) => {}
            }
        }
        let mut schedule = Vec::new();
        let mut block = *first_block;
        for (access, (contact, &[before, after])) in claim.contacts.iter().zip(blocks).enumerate() {
            if before != block {
                schedule.push((access, Disturbance::Store(location.block(), before)));
            } else if contact.has_lost_reservation {
                schedule.push((access, Disturbance::Preemption));
            }
            block = after;
        }
        Ok(Some((case, schedule)))
    }

    /// Each loop must end once nothing disturbs it: within two turns, or because one distance shrinks in all.
    fn termination(&mut self, progress: &[Progress]) -> Result<(), Stop> {
        let mut possible = Vec::new();
        for turns in progress {
            if smt::solve(self.solver, &turns.facts, &[])?.is_some() {
                possible.push(turns);
            }
        }
        possible.sort_by_key(|turns| turns.head);
        for of_loop in possible.chunk_by(|a, b| a.head == b.head) {
            if !self.has_rank(of_loop)? {
                let (_, address) = self.subject.image.locate(of_loop[0].head);
                return Err(format!(
                    "nothing shows that the loop at {address:#x} ends once it is undisturbed"
                )
                .into());
            }
        }
        Ok(())
    }

    fn has_rank(&mut self, of_loop: &[&Progress]) -> Result<bool, String> {
        'ranks: for (rank, _) in &of_loop[0].shrinks {
            for turns in of_loop {
                let Some((_, shrinks)) = turns.shrinks.iter().find(|(other, _)| other == rank)
                else {
                    continue 'ranks;
                };
                if smt::solve(self.solver, &[&turns.facts[..], &[shrinks.not()]].concat(), &[])?
                    .is_some()
                {
                    continue 'ranks;
                }
            }
            return Ok(true);
        }
        Ok(false)
    }
}
