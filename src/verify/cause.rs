//! From many wrong answers to one case for each cause.

use alloc::vec::Vec;

use super::encoder::Encoder;
use super::judge::{Failure, Rule, Ruling, Symptom, judge};
use super::split::{Trigger, split};
use super::vector::{self, Vector};
use crate::error::Result;
use crate::isa::{Field, Opcode};

/// The failures of one opcode that one line of a baseline is about. They may have several causes.
pub(super) struct Entry {
    pub(super) line: Line,
    /// The simplest first.
    failures: Vec<Failure>,
}

/// What a baseline says of an [`Entry`]. Users' files have these, so their meaning never changes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    pub(super) rule: Rule,
    pub(super) opcode: Opcode,
    /// Every bit that one of the failures is about.
    bits: u32,
    /// How many of the failures every seed gives.
    pub(super) fixed: usize,
}

/// The failures of one opcode that have one cause.
#[derive(Clone, Debug)]
pub(super) struct Site {
    pub(super) simplest: Failure,
    pub(super) count: usize,
    /// The line of its entry, if it is the first site of that.
    pub(super) line: Option<Line>,
    trigger: Trigger,
    /// Every bit that one of the failures is about.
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
    symptom: Symptom,
    culprit: Culprit,
}

/// A [`Trigger`] in terms that hold for any opcode.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Culprit {
    Register(i64),
    Immediate { is_signed: bool },
    Other(Trigger),
}

/// `failures` are those of one opcode. The simplest come first and make the entries, since one with
/// several odd operands may show several causes.
pub(super) fn entries(mut failures: Vec<Failure>) -> Vec<Entry> {
    let Some(opcode) = failures.first().map(|failure| failure.vector.opcode) else {
        return Vec::new();
    };
    let fixed_vectors = vector::fixed(opcode);
    let mut entries = Vec::<Entry>::new();
    failures.sort_by_cached_key(|failure| failure.vector.complexity());
    for failure in failures {
        let fixed = fixed_vectors.contains(&failure.vector).into();
        match entries.iter_mut().find(|entry| entry.line.covers(&failure)) {
            None => {
                let line = Line { rule: failure.rule, opcode, bits: failure.bits, fixed };
                entries.push(Entry { line, failures: alloc::vec![failure] });
            }
            Some(Entry { line, failures }) => {
                line.bits |= failure.bits & whole_fields(opcode, line.bits);
                line.fixed += fixed;
                failures.push(failure);
            }
        }
    }
    entries
}

/// Widens `bits` to the fields that they are in. The opcode's own bits count as one more field.
pub(super) fn whole_fields(opcode: Opcode, bits: u32) -> u32 {
    let masks = opcode.fields().iter().map(Field::mask);
    let own = !masks.clone().fold(0, |all, mask| all | mask);
    masks.chain([own]).filter(|mask| mask & bits != 0).fold(0, |all, mask| all | mask)
}

impl Entry {
    pub(super) fn into_sites(self) -> impl Iterator<Item = Site> {
        let mut line = Some(self.line);
        split(self.failures, self.line.bits).into_iter().map(move |mut part| Site {
            count: part.failures.len(),
            simplest: part.failures.swap_remove(0),
            line: line.take(),
            trigger: part.trigger,
            bits: part.bits,
        })
    }
}

impl Line {
    fn covers(&self, failure: &Failure) -> bool {
        self.rule == failure.rule
            && match failure.rule {
                Rule::WrongField => whole_fields(self.opcode, self.bits) & failure.bits != 0,
                // Each illegal operand has a check of its own.
                rule if rule.is_missing_check() => self.bits == failure.bits,
                _ => true,
            }
    }

    /// The fields at fault.
    pub(super) fn fields(&self) -> impl Iterator<Item = &'static Field> + use<> {
        let bits = if self.rule == Rule::WrongOpcode { 0 } else { self.bits };
        self.opcode.fields().iter().filter(move |field| field.mask() & bits != 0)
    }
}

impl Site {
    pub(super) fn opcode(&self) -> Opcode {
        self.simplest.vector.opcode
    }

    pub(super) fn cause(&self) -> Cause {
        let rule = self.simplest.rule;
        let mut fields = self.opcode().fields().iter();
        let field = match rule {
            // Immediates of different sizes are expanded by different code.
            Rule::WrongEffect if self.bits == 0 => fields.next_back(),
            _ => fields.find(|field| field.mask() == self.bits && rule.is_missing_check()),
        };
        let symptom = match &self.simplest.symptom {
            // One wrong constant is an address to a load, and a result to an addition.
            Symptom::Address | Symptom::Result => Symptom::None,
            _ if rule == Rule::WrongEffect && self.bits != 0 => Symptom::None,
            symptom => symptom.clone(),
        };
        Cause {
            rule,
            // An expansion is wrong either for all registers, or for one in whichever field.
            bits: if rule == Rule::WrongEffect { self.bits.min(1) } else { self.bits },
            opcode: (rule == Rule::WrongOpcode).then_some(self.opcode()),
            range: field.map(|field| field.range().into_inner()),
            symptom,
            culprit: self.culprit(),
        }
    }

    fn culprit(&self) -> Culprit {
        match self.trigger {
            // The bits say more than the operands do.
            _ if self.simplest.rule == Rule::WrongField => Culprit::Other(Trigger::Any),
            Trigger::Register(index) => Culprit::Register(self.simplest.vector.numbers[index]),
            Trigger::Immediate(index) => {
                Culprit::Immediate { is_signed: *self.opcode().fields()[index].range().start() < 0 }
            }
            trigger => Culprit::Other(trigger),
        }
    }

    /// Asks the encoder for ever simpler vectors, as long as one fails in the same way.
    pub(super) fn minimise(&mut self, encoder: &Encoder) -> Result<()> {
        loop {
            let rule = self.simplest.rule;
            let candidates = candidates(&self.simplest.vector);
            if candidates.is_empty() {
                return Ok(());
            }
            let answers = encoder.answers(&candidates)?;
            let failures =
                candidates.iter().zip(&answers).filter_map(|(vector, answer)| {
                    match judge(vector, answer, rule != Rule::WrongOpcode) {
                        Ruling::Wrong(failure)
                            if failure.rule == rule
                                && failure.symptom == self.simplest.symptom
                                && failure.bits & !self.bits == 0 =>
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

/// The fixed vectors have already tried small values in each field alone. The plain one leads, so that
/// an encoder that all the others stop is seen to work.
fn candidates(vector: &Vector) -> Vec<Vector> {
    if vector.complexity().0 < 2 {
        return Vec::new();
    }
    [Vector::plain(vector.opcode)].into_iter().chain(vector.simpler()).collect()
}
