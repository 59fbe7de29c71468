//! From many wrong answers to one case for each cause.

use alloc::vec::Vec;

use super::encoder::Encoder;
use super::judge::{Failure, Rule, Ruling, judge};
use super::vector::{self, Vector};
use crate::error::Result;
use crate::isa::{Field, Opcode};

/// The failures of one opcode that have one cause.
#[derive(Clone, Debug)]
pub(super) struct Site {
    pub(super) simplest: Failure,
    pub(super) count: usize,
    /// How many of them every seed gives.
    pub(super) fixed: usize,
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

/// `failures` are those of one opcode. The simplest come first and make the sites, since one with
/// several odd operands may show several causes.
pub(super) fn sites(mut failures: Vec<Failure>) -> Vec<Site> {
    let Some(opcode) = failures.first().map(|failure| failure.vector.opcode) else {
        return Vec::new();
    };
    let (mut sites, fixed) = (Vec::<Site>::new(), vector::fixed(opcode));
    failures.sort_by_cached_key(|failure| failure.vector.complexity());
    for failure in failures {
        let (bits, fixed) = (failure.bits, fixed.contains(&failure.vector).into());
        match sites.iter_mut().find(|site| site.explains(&failure)) {
            None => sites.push(Site { bits, simplest: failure, count: 1, fixed }),
            Some(site) => {
                site.bits |= bits & whole_fields(opcode, site.bits);
                (site.count, site.fixed) = (site.count + 1, site.fixed + fixed);
            }
        }
    }
    sites
}

/// Widens `bits` to the fields that they are in. The opcode's own bits count as one more field.
fn whole_fields(opcode: Opcode, bits: u32) -> u32 {
    let masks = opcode.fields().iter().map(Field::mask);
    let own = !masks.clone().fold(0, |all, mask| all | mask);
    masks.chain([own]).filter(|mask| mask & bits != 0).fold(0, |all, mask| all | mask)
}

impl Site {
    pub(super) fn opcode(&self) -> Opcode {
        self.simplest.vector.opcode
    }

    fn explains(&self, failure: &Failure) -> bool {
        self.simplest.rule == failure.rule
            && match failure.rule {
                Rule::WrongField => whole_fields(self.opcode(), self.bits) & failure.bits != 0,
                // Each illegal operand has a check of its own.
                rule if rule.is_missing_check() => self.bits == failure.bits,
                _ => true,
            }
    }

    pub(super) fn cause(&self) -> Cause {
        let (rule, opcode) = (self.simplest.rule, self.opcode());
        let mut fields = opcode.fields().iter();
        let field = match rule {
            // Immediates of different sizes are expanded by different code.
            Rule::WrongEffect if self.bits == 0 => fields.next_back(),
            _ => fields.find(|field| field.mask() == self.bits && rule.is_missing_check()),
        };
        Cause {
            rule,
            // An expansion is wrong either for all registers, or for one in whichever field.
            bits: if rule == Rule::WrongEffect { self.bits.min(1) } else { self.bits },
            opcode: (rule == Rule::WrongOpcode).then_some(opcode),
            range: field.map(|field| field.range().into_inner()),
        }
    }

    /// The fields at fault.
    pub(super) fn fields(&self) -> impl Iterator<Item = &'static Field> {
        let bits = if self.simplest.rule == Rule::WrongOpcode { 0 } else { self.bits };
        self.opcode().fields().iter().filter(move |field| field.mask() & bits != 0)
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

/// With one operand put back as in the plain vector. The fixed vectors have already tried small values
/// in each field alone. The plain one leads, so that an encoder that all the others stop is seen to work.
fn simpler(vector: &Vector) -> Vec<Vector> {
    if vector.complexity().0 < 2 {
        return Vec::new();
    }
    let plain = Vector::plain(vector.opcode);
    let restored = (0..vector.numbers.len()).map(|index| vector.with(index, plain.numbers[index]));
    [plain.clone()].into_iter().chain(restored.filter(|other| other != vector)).collect()
}
