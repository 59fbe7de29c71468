//! From many wrong answers to one case for each cause.

use alloc::vec::Vec;

use super::encoder::Encoder;
use super::failure::{Failure, Rule, whole_fields};
use super::generate;
use super::judge::{Ruling, judge};
use super::split::{Trigger, split};
use super::symptom::Symptom;
use super::vector::Vector;
use crate::error::Result;
use crate::isa::{Field, Opcode};

/// The failures of one opcode that one line of a baseline is about. They may have several causes.
pub(super) struct Entry {
    pub(super) line: BaselineLine,
    /// The failures, the simplest first.
    failures: Vec<Failure>,
}

/// What a baseline says of an [`Entry`]. Users' files have these, so their meaning never changes.
#[derive(Clone, Copy, Debug)]
pub(super) struct BaselineLine {
    pub(super) rule: Rule,
    pub(super) opcode: Opcode,
    /// Every bit that one of the failures is about.
    bits: u32,
    /// How many of the failures every seed gives.
    pub(super) fixed: usize,
}

/// One cause as it shows in one opcode.
#[derive(Clone, Debug)]
pub(super) struct Occurrence {
    pub(super) simplest: Failure,
    /// How many vectors fail by it.
    pub(super) count: usize,
    /// The baseline line of its [`Entry`]. Only the first occurrence of an entry has it.
    pub(super) line: Option<BaselineLine>,
    trigger: Trigger,
    /// Every bit that one of the failures is about.
    bits: u32,
}

/// What occurrences must agree in to be taken for one fault of the encoder.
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

/// Sorts the failures of one opcode into entries. The simplest come first and make the entries, since a
/// failure with several odd operands may show several causes.
pub(super) fn entries(mut failures: Vec<Failure>) -> Vec<Entry> {
    let Some(opcode) = failures.first().map(|failure| failure.vector.opcode) else {
        return Vec::new();
    };
    let fixed_vectors = generate::fixed(opcode);
    let mut entries = Vec::<Entry>::new();
    failures.sort_by_cached_key(|failure| failure.vector.complexity());
    for failure in failures {
        let fixed = fixed_vectors.contains(&failure.vector).into();
        match entries.iter_mut().find(|entry| entry.line.covers(&failure)) {
            None => {
                let line = BaselineLine { rule: failure.rule, opcode, bits: failure.bits, fixed };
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

impl Entry {
    pub(super) fn into_occurrences(self) -> impl Iterator<Item = Occurrence> {
        let mut line = Some(self.line);
        split(self.failures, self.line.bits).into_iter().map(move |mut part| Occurrence {
            count: part.failures.len(),
            simplest: part.failures.swap_remove(0),
            line: line.take(),
            trigger: part.trigger,
            bits: part.bits,
        })
    }
}

impl BaselineLine {
    /// Whether the failure is one more of those that this line is about.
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

impl Occurrence {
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
            let mut failures = Vec::new();
            for (vector, answer) in candidates.iter().zip(&answers) {
                if let Ruling::Wrong(failure) = judge(vector, answer, rule != Rule::WrongOpcode)
                    && failure.rule == rule
                    && failure.symptom == self.simplest.symptom
                    && failure.bits & !self.bits == 0
                {
                    failures.push(failure);
                }
            }
            match failures.into_iter().min_by_key(|failure| failure.vector.complexity()) {
                Some(failure) => self.simplest = failure,
                None => return Ok(()),
            }
        }
    }
}

/// The simpler vectors to try in place of one that fails. There are none for a vector with one odd
/// operand, since the fixed vectors have already tried small values in each field alone.
///
/// The plain vector leads, so that an encoder that all the others stop is seen to work.
fn candidates(vector: &Vector) -> Vec<Vector> {
    if vector.changed().len() < 2 {
        return Vec::new();
    }
    [Vector::plain(vector.opcode)].into_iter().chain(vector.simpler()).collect()
}
