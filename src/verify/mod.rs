//! Tests other people's encoders, with vectors from the instruction tables.
//!
//! An encoder in Rust can be held to the vectors directly. [`verify`] drives one in another process.
//!
//! ```
//! use loongasm::isa::Opcode;
//!
//! fn my_addi_d(rd: i64, rj: i64, si12: i64) -> Option<u32> {
//!     (-2048..2048).contains(&si12).then(|| (0x02c0_0000 | (si12 & 0xfff) << 10 | rj << 5 | rd) as u32)
//! }
//!
//! for vector in loongasm::verify::vectors(Opcode::ADDI_D, 1) {
//!     let numbers = vector.numbers();
//!     let expected = vector.inst().ok().map(|inst| inst.word());
//!     assert_eq!(my_addi_d(numbers[0], numbers[1], numbers[2]), expected, "{vector}");
//! }
//! ```

mod adapter;
mod answer;
mod baseline;
mod cause;
mod effect;
mod encoder;
mod export;
mod failure;
mod generate;
mod judge;
mod lines;
mod pipe;
mod process;
mod report;
mod split;
mod symptom;
mod tool;
mod vector;

use alloc::vec::Vec;

pub use adapter::Adapter;
use answer::Answer;
pub use baseline::Baseline;
use cause::{Cause, Entry, Occurrence};
pub use encoder::Encoder;
pub use export::{Format, export};
use failure::Rule;
pub use generate::vectors;
use judge::Ruling;
pub use lines::opcodes_matching;
pub use report::{Finding, Report};
pub use tool::Tool;
pub use vector::Vector;

use crate::error::Result;
use crate::isa::Opcode;

/// How many opcodes one run of the encoder is asked about.
const BATCH: usize = 128;

/// Asks `encoder` for the vectors of each opcode, and judges its answers. `progress` is told how many
/// opcodes are done.
pub fn verify(
    encoder: &Encoder,
    opcodes: &[Opcode],
    seed: u64,
    baseline: &Baseline,
    mut progress: impl FnMut(usize),
) -> Result<Report> {
    let mut report = Report::default();
    let mut entries = Vec::new();
    let mut done = 0;
    for batch in opcodes.chunks(BATCH) {
        let all: Vec<Vector> = batch.iter().flat_map(|&opcode| vectors(opcode, seed)).collect();
        let answers = encoder.answers(&all)?;
        let mut answers = &answers[..];
        for same in all.chunk_by(|a, b| a.opcode == b.opcode) {
            entries.extend(report.tally(same, answers.split_off(..same.len()).unwrap_or_default()));
        }
        done += batch.len();
        progress(done);
    }
    report.stale = baseline.stale(opcodes, &entries);
    report.lost =
        report.unsupported.iter().copied().filter(|&opcode| baseline.requires(opcode)).collect();
    let finding = |occurrences: Vec<Occurrence>| Finding {
        request: encoder.request(&occurrences[0].simplest.vector),
        occurrences,
    };
    let (known, new) = entries.into_iter().partition(|entry| baseline.has(entry));
    report.known = by_cause(known).into_iter().map(finding).collect();
    for mut occurrences in by_cause(new) {
        occurrences[0].minimise(encoder)?;
        report.findings.push(finding(occurrences));
    }
    Ok(report)
}

impl Report {
    /// Judges the vectors of one opcode.
    fn tally(&mut self, vectors: &[Vector], answers: &[Answer]) -> Vec<Entry> {
        let opcode = vectors[0].opcode;
        let mut failures = Vec::new();
        // The first answer is to the plain vector.
        let has_opcode = match &answers[0] {
            Answer::Words(words) if let [word] = words[..] => vectors[0].has_opcode_of(word),
            _ => true,
        };
        let is_supported = answers.iter().any(|answer| {
            !matches!(answer, Answer::Reject | Answer::Unsupported | Answer::Unasked)
        });
        for (vector, answer) in vectors.iter().zip(answers) {
            // From an encoder that has the opcode, `unsupported` is a refusal of these operands.
            let is_refusal = is_supported && *answer == Answer::Unsupported;
            let answer = if is_refusal { &Answer::Reject } else { answer };
            match judge::judge(vector, answer, has_opcode) {
                Ruling::NotAsked => continue,
                Ruling::Right => {}
                Ruling::Equivalent => self.equivalent += 1,
                Ruling::Wrong(failure) => failures.push(failure),
            }
            self.answered += 1;
        }
        self.spared += answers.iter().filter(|&answer| *answer == Answer::Spared).count();
        if is_supported {
            self.supported.push(opcode);
        } else {
            self.unsupported.push(opcode);
        }
        cause::entries(failures)
    }
}

/// Groups the occurrences that have one cause. Errors come first, and otherwise the order is that of
/// the tables.
fn by_cause(entries: Vec<Entry>) -> Vec<Vec<Occurrence>> {
    let mut groups = Vec::<Vec<Occurrence>>::new();
    let mut indices = hashbrown::HashMap::<Cause, Vec<usize>>::new();
    for occurrence in entries.into_iter().flat_map(Entry::into_occurrences) {
        let alike = indices.entry(occurrence.cause()).or_default();
        // The same wrong bits are one cause. Any other two occurrences in one opcode have been told
        // apart, however alike they are from here.
        let may_join = |&&index: &&usize| {
            occurrence.simplest.rule == Rule::WrongField
                || groups[index].last().map(Occurrence::opcode) != Some(occurrence.opcode())
        };
        match alike.iter().find(may_join) {
            Some(&index) => groups[index].push(occurrence),
            None => {
                alike.push(groups.len());
                groups.push(alloc::vec![occurrence]);
            }
        }
    }
    groups.sort_by_key(|occurrences| occurrences[0].simplest.rule);
    groups
}
