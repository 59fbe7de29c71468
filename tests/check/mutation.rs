//! How many small changes to right sequences the checker notices, and why it may pass the others.
//!
//! The usual run takes a sample of the functions. `MUTATE=all` takes them all, which keeps Z3 busy for long.

use std::collections::BTreeMap;

use loongasm::check::{self, Options, Report, Verdict};
use loongasm::frontend::llvm;
use loongasm::isa::{Cpu, Inst, MemoryKind, Opcode};

use crate::common::Folder;
use crate::mutants::{Change, Mutant, mutants};
use crate::prover;
use crate::support::{LLC, full_matrix, functions};

/// A prime, so that the sample has every operation and ordering.
const STRIDE: usize = 43;

#[derive(Default)]
struct Tally {
    /// By change: how many mutants were killed, and how many survived.
    fates: BTreeMap<Change, [usize; 2]>,
    reasons: BTreeMap<&'static str, usize>,
    /// For the prover: what each question is about, the question, and the answer that it must get.
    questions: Vec<(String, String, &'static str)>,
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

/// Whether the mutant subtracts in place of adding, where an operand is known to be a NaN. The prover
/// cannot see that both give one, since it knows nothing of floats.
fn makes_another_nan(original: &[Inst], mutant: &Mutant) -> bool {
    let [.., compare, branch, old] = original[..=mutant.at] else { return false };
    let new = mutant.code[mutant.at];
    let opcodes = [compare, branch, old, new].map(Inst::opcode);
    let is_known = [
        [Opcode::FCMP_CUN_S, Opcode::BCEQZ, Opcode::FADD_S, Opcode::FSUB_S],
        [Opcode::FCMP_CUN_D, Opcode::BCEQZ, Opcode::FADD_D, Opcode::FSUB_D],
    ];
    is_known.contains(&opcodes)
        && old.operands().eq(new.operands())
        && old.operands().skip(1).eq(compare.operands().skip(1))
}

impl Tally {
    fn function(&mut self, name: &str, code: &[Inst], check: impl Fn(&[Inst]) -> Report) {
        let original = check(code);
        assert_eq!(original.verdict(), Verdict::Ok, "{original}");
        // Orderings differ only in their barriers.
        let is_strongest = name.split('.').skip(3).all(|ordering| ordering == "seq_cst");
        for mutant in mutants(code) {
            let is_barrier = mutant.change <= Change::WeakenBarrier;
            if !is_barrier && !is_strongest {
                continue;
            }
            let report = check(&mutant.code);
            let has_survived = report.verdict() == Verdict::Ok
                && report.findings().len() <= original.findings().len();
            let fates = self.fates.entry(mutant.change).or_default();
            fates[if has_survived { 1 } else { 0 }] += 1;
            let what = format!(
                "{name}: `{}` for `{}` in {code:#?}",
                mutant.code[mutant.at], code[mutant.at]
            );
            // Some that are plainly wrong show that the prover can say no.
            let is_control = fates[0].is_multiple_of(50)
                && report.findings().iter().any(|finding| finding.rule() == "wrong-result");
            if has_survived && is_barrier {
                let reason = excuse(name, code, &mutant).unwrap_or_else(|| panic!("{what}"));
                *self.reasons.entry(reason).or_default() += 1;
            } else if has_survived && makes_another_nan(code, &mutant) {
                *self.reasons.entry("it differs only in which NaN it gives").or_default() += 1;
            } else if has_survived || is_control {
                let answer = if has_survived { "unsat" } else { "sat" };
                self.questions.push((what, prover::query(name, code, &mutant.code), answer));
            }
        }
    }

    fn prove(&mut self, folder: &Folder) {
        let questions = self.questions.iter().map(|(_, question, _)| question.as_str());
        folder.write(
            "mutants.smt2",
            String::from_iter([prover::PRELUDE].into_iter().chain(questions)),
        );
        let answers = folder.sh("z3 mutants.smt2");
        assert_eq!(answers.lines().count(), self.questions.len(), "{answers}");
        for ((what, _, expected), answer) in self.questions.iter().zip(answers.lines()) {
            assert_eq!(answer, *expected, "{what}");
            let reason = if answer == "sat" {
                "(killed, and refuted by Z3 too)"
            } else {
                "Z3 proves it equivalent"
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
    let stride = if std::env::var("MUTATE").is_ok_and(|which| which == "all") { 1 } else { STRIDE };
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
            tally.function(&name, &code, |code| {
                let bytes = Vec::from_iter(code.iter().flat_map(|inst| inst.word().to_le_bytes()));
                check::code(&bytes, &spec, &name, options).unwrap()
            });
        }
    }
    tally.prove(&folder);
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
