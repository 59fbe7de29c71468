//! How many small changes to right sequences the checker notices, and why it may pass the others.
//!
//! The usual run takes a sample of the functions. `PROVE=all` takes them all, which keeps Z3 busy for long.

use std::collections::BTreeMap;

use loongasm::check::{Checker, Options, Report, Verdict};
use loongasm::frontend::llvm;
use loongasm::isa::{Cpu, Gpr, Inst, MemoryKind, Opcode};

use crate::common::Folder;
use crate::mutants::{Change, Mutant, mutants};
use crate::solver::{prover, sample};
use crate::support::{LLC, full_matrix, functions};

/// A prime, so that the sample does not fall in step with the operations or the orderings.
const STRIDE: usize = 131;
/// One in so many killed mutants is hidden from the runs, to show that the prover can say no.
const CONTROL: usize = 10;

#[derive(Default)]
struct Tally {
    /// By change: how many mutants were killed, and how many survived.
    fates: BTreeMap<Change, [usize; 2]>,
    reasons: BTreeMap<&'static str, usize>,
}

/// Why a mutant with less of a barrier still orders all that it must.
fn excuse(name: &str, original: &[Inst], mutant: &Mutant) -> Option<&'static str> {
    let old = original[mutant.at];
    let new = mutant.code[mutant.at];
    let kind = |inst: &Inst| inst.opcode().memory().map(|effect| effect.kind());
    let hint = (new.opcode() == Opcode::DBAR).then(|| new.word() & 0x7fff);
    let has_sc = original.iter().any(|inst| kind(inst) == Some(MemoryKind::StoreConditional));
    let is_cas = name.starts_with("cas.");
    let stores_later =
        original[mutant.at..].iter().any(|inst| kind(inst) == Some(MemoryKind::Store));
    let is_relaxed = name.split('.').skip(3).all(|ordering| ordering == "monotonic");
    match (name.split('.').next()?, name.ends_with("seq_cst"), hint) {
        _ if old.opcode() != Opcode::DBAR && new.opcode() != Opcode::DBAR => {
            is_relaxed.then_some("a relaxed operation has `_db` only for the erratum")
        }
        _ if has_sc && name.contains("i128") => {
            Some("with `ld-seq-sa`, the halves need no barrier")
        }
        _ if has_sc && !is_cas => Some("the barrier is on a path that goes back to `ll`"),
        ("load" | "cas", true, Some(0x14)) => Some("a seq_cst read needs only acquire"),
        ("store", _, Some(0x11 | 0x12)) if stores_later == (hint == Some(0x12)) => {
            Some("a seq_cst store needs only release before it, and store-to-load order after it")
        }
        ("store", true, Some(0x18 | 0x19)) if !stores_later => {
            Some("a seq_cst store needs only release before it, and store-to-load order after it")
        }
        _ => None,
    }
}

/// The original, but the mutant if two registers that nothing has set are 1,234 apart. No run comes to that,
/// so only a proof can.
fn hidden(original: &[Inst], mutant: &[Inst]) -> Vec<Inst> {
    let distance = 4 + 4 * original.len() as i64;
    let guard = [
        Inst::new(Opcode::ADDI_D, &[Gpr::T7.into(), Gpr::T7.into(), 1234.into()]),
        Inst::new(Opcode::BEQ, &[Gpr::T7.into(), Gpr::T8.into(), distance.into()]),
    ];
    [&guard.map(Result::unwrap), original, mutant].concat()
}

impl Tally {
    /// `check` is told whether to prove too.
    fn function(
        &mut self,
        name: &str,
        code: &[Inst],
        mut check: impl FnMut(&[Inst], bool) -> Report,
    ) {
        let original = check(code, false);
        assert_eq!(original.verdict(), Verdict::Ok, "{original}");
        // Orderings differ only in their barriers.
        let is_strongest = name.split('.').skip(3).all(|ordering| ordering == "seq_cst");
        for mutant in mutants(code) {
            let is_barrier = mutant.change <= Change::WeakenBarrier;
            if !is_barrier && !is_strongest {
                continue;
            }
            let report = check(&mutant.code, false);
            let has_survived = report.verdict() == Verdict::Ok
                && report.findings().len() <= original.findings().len();
            let fates = self.fates.entry(mutant.change).or_default();
            fates[if has_survived { 1 } else { 0 }] += 1;
            let what = format!(
                "{name}: `{}` for `{}` in {code:#?}",
                mutant.code[mutant.at], code[mutant.at]
            );
            let reason = if has_survived && is_barrier {
                // The prover has the checker's own rules of order, so these need an argument besides.
                excuse(name, code, &mutant).unwrap_or_else(|| panic!("{what}"))
            } else if has_survived {
                let proof = check(&mutant.code, true);
                match proof.why_unproved() {
                    _ if proof.is_proved() => "it is proved right",
                    None if proof.verdict() == Verdict::Faulty => "(only the prover kills it)",
                    Some(reason) if reason.contains("the loop") => {
                        "(it may never end, which only the prover sees)"
                    }
                    _ => panic!("{what}\n{proof}"),
                }
            } else if report.verdict() == Verdict::Faulty && fates[0].is_multiple_of(CONTROL) {
                let proof = check(&hidden(code, &mutant.code), true);
                assert!(!proof.is_proved(), "{what}");
                if proof.verdict() == Verdict::Faulty {
                    "(killed, and found by the prover when hidden)"
                } else {
                    "(killed, and unproved when hidden)"
                }
            } else {
                continue;
            };
            *self.reasons.entry(reason).or_default() += 1;
        }
    }
}

#[test]
#[ignore = "needs the oracles"]
fn every_mutant_is_killed_or_equivalent() {
    let folder = Folder::new();
    let mut tally = Tally::default();
    let stride = sample(STRIDE);
    let matrix = full_matrix(&folder);
    let spec = llvm::parse(&matrix).unwrap();
    folder.write("matrix.ll", matrix);
    for (name, cpu) in [("la464", Cpu::LA464), ("la664", Cpu::LA664)] {
        folder.compile(&format!("--cpu {name} matrix.ll -o ours.o"));
        folder.sh(&format!("{LLC} -O2 -mcpu={name} matrix.ll -o llvm.o"));
        let [ours, llvm] = ["ours.o", "llvm.o"].map(|file| functions(&folder.read(file)));
        // Library calls have no sequence to change, and LLVM's 128-bit sequences are wrong already.
        let ours = ours.into_iter().filter(|(name, _)| cpu == Cpu::LA664 || !name.contains("i128"));
        let llvm =
            llvm.into_iter().filter(|(name, _)| !name.contains("i128") && !name.contains("imum"));
        let options = Options::new().cpu(cpu).erratum_workaround(false);
        for (name, code) in ours.chain(llvm).step_by(stride) {
            tally.function(&name, &code, |code, is_proving| {
                let bytes = Vec::from_iter(code.iter().flat_map(|inst| inst.word().to_le_bytes()));
                let mut checker = if is_proving { prover(options) } else { Checker::new(options) };
                checker.code(&bytes, &spec, &name).unwrap()
            });
        }
    }
    for (change, [killed, survived]) in &tally.fates {
        println!("{change:?}: {killed} of {} killed", killed + survived);
    }
    let [killed, survived] =
        [0, 1].map(|fate| tally.fates.values().map(|fates| fates[fate]).sum::<usize>());
    println!(
        "{killed} of {} killed: {:.1}%\n{:#?}",
        killed + survived,
        100.0 * killed as f64 / (killed + survived) as f64,
        tally.reasons
    );
    assert!(tally.fates.len() == 8 && tally.reasons.len() > 2 && killed > 3 * survived);
}
