//! From many wrong answers to one case for each cause.

use alloc::string::String;
use alloc::vec::Vec;

use super::Vector;
use super::encoder::Encoder;
use super::judge::{Failure, Rule, Ruling, judge};
use crate::error::Result;
use crate::isa::Opcode;

/// The failures of one opcode that have one cause.
#[derive(Clone, Debug)]
pub(super) struct Site {
    pub(super) simplest: Failure,
    pub(super) count: usize,
    /// Every bit that one of them is about.
    bits: u32,
}

/// Sites that agree in this are taken to share a line of the encoder.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Cause {
    rule: Rule,
    bits: u32,
    opcode: Option<Opcode>,
    /// The values that the field takes, which tell a signed one from an unsigned one.
    range: Option<(i64, i64)>,
}

/// `failures` are those of one opcode.
pub(super) fn sites(failures: Vec<Failure>) -> Vec<Site> {
    let mut sites = Vec::<Site>::new();
    for failure in failures {
        // Each illegal operand has a check of its own. Any other rule is broken once for all fields.
        let is_same = |site: &&mut Site| {
            site.simplest.rule == failure.rule
                && (failure.rule != Rule::AcceptsIllegal || site.bits == failure.bits)
        };
        match sites.iter_mut().find(is_same) {
            None => sites.push(Site { bits: failure.bits, simplest: failure, count: 1 }),
            Some(site) => {
                (site.count, site.bits) = (site.count + 1, site.bits | failure.bits);
                if failure.vector.complexity() < site.simplest.vector.complexity() {
                    site.simplest = failure;
                }
            }
        }
    }
    sites
}

impl Site {
    pub(super) fn opcode(&self) -> Opcode {
        self.simplest.vector.opcode
    }

    pub(super) fn cause(&self) -> Cause {
        let (rule, opcode) = (self.simplest.rule, self.opcode());
        let field = opcode
            .fields()
            .iter()
            .find(|field| field.mask() == self.bits && rule == Rule::AcceptsIllegal);
        Cause {
            rule,
            bits: self.bits,
            opcode: (rule == Rule::WrongOpcode).then_some(opcode),
            range: field.map(|field| field.range().into_inner()),
        }
    }

    /// The names of the fields at fault, as a baseline has them.
    pub(super) fn fields(&self) -> String {
        let fields = self.opcode().fields().iter().filter(|field| field.mask() & self.bits != 0);
        let names: Vec<&str> = fields
            .filter(|_| self.simplest.rule != Rule::WrongOpcode)
            .map(|field| field.name())
            .collect();
        if names.is_empty() { "-".into() } else { names.join(",") }
    }

    /// Asks the encoder for ever simpler vectors, as long as one fails in the same way.
    pub(super) fn minimise(&mut self, encoder: &Encoder) -> Result<()> {
        loop {
            let (rule, candidates) = (self.simplest.rule, simpler(&self.simplest.vector));
            if candidates.is_empty() {
                return Ok(());
            }
            let answers = encoder.answers(&candidates)?;
            let failures =
                candidates.iter().zip(&answers).filter_map(|(vector, answer)| {
                    match judge(vector, answer, rule != Rule::WrongOpcode) {
                        Ruling::Wrong(failure)
                            if failure.rule == rule && failure.bits & !self.bits == 0 =>
                        {
                            Some(failure)
                        }
                        _ => None,
                    }
                });
            match failures.min_by_key(|failure| failure.vector.complexity()) {
                Some(failure) => self.simplest = failure,
                None => return Ok(()),
            }
        }
    }
}

/// With one operand put back as in the plain vector. The systematic vectors have already tried small
/// values in each field alone.
fn simpler(vector: &Vector) -> Vec<Vector> {
    let plain = Vector::plain(vector.opcode);
    let restored = (0..vector.numbers.len()).map(|index| vector.with(index, plain.numbers[index]));
    restored.filter(|other| other != vector && vector.complexity().0 > 1).collect()
}
