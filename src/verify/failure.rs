//! A wrong answer, and the rule that it breaks.

use alloc::format;
use alloc::string::String;

use super::answer::Answer;
use super::symptom::Symptom;
use super::vector::Vector;
use crate::isa::{Field, Opcode};

/// The kinds of wrong answer: first the errors, and from `RejectsValid` on the warnings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Rule {
    WrongOpcode,
    WrongField,
    WrongEffect,
    AcceptsIllegal,
    AcceptsMisaligned,
    Crash,
    Hang,
    BadReply,
    RejectsValid,
    Unjudged,
}

impl Rule {
    pub(super) const ALL: [Self; 10] = {
        use Rule::*;
        [
            WrongOpcode,
            WrongField,
            WrongEffect,
            AcceptsIllegal,
            AcceptsMisaligned,
            Crash,
            Hang,
            BadReply,
            RejectsValid,
            Unjudged,
        ]
    };

    /// Its name in reports. Users' baselines have these, so they never change.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::WrongOpcode => "wrong-opcode",
            Self::WrongField => "wrong-field",
            Self::WrongEffect => "wrong-effect",
            Self::AcceptsIllegal => "accepts-illegal",
            Self::AcceptsMisaligned => "accepts-misaligned",
            Self::Crash => "crash",
            Self::Hang => "hang",
            Self::BadReply => "bad-reply",
            Self::RejectsValid => "rejects-valid",
            Self::Unjudged => "unjudged",
        }
    }

    /// Whether the encoder takes operands that it should refuse.
    pub(super) fn is_missing_check(self) -> bool {
        matches!(self, Self::AcceptsIllegal | Self::AcceptsMisaligned)
    }

    pub(super) fn is_error(self) -> bool {
        self < Self::RejectsValid
    }
}

/// A wrong answer.
#[derive(Clone, Debug)]
pub(super) struct Failure {
    pub(super) vector: Vector,
    pub(super) answer: Answer,
    pub(super) rule: Rule,
    /// The bits of the word that it is about.
    pub(super) bits: u32,
    /// What the encoder does, as a phrase.
    pub(super) behaviour: String,
    pub(super) symptom: Symptom,
    /// How far off an address or a result is.
    pub(super) distance: Option<u64>,
}

impl Failure {
    /// The fault of one field alone, in a word that is wrong elsewhere too.
    pub(super) fn confined_to(self, bits: u32) -> Self {
        let field = self.vector.opcode.fields().iter().find(|field| field.mask() & bits != 0);
        let name = field.map_or("bits", |field| field.name());
        let behaviour = format!("has the wrong {name}, besides a fault that another finding shows");
        Self { rule: Rule::WrongField, bits, behaviour, ..self }
    }
}

/// Widens `bits` to the fields that they are in. The opcode's own bits count as one more field.
pub(super) fn whole_fields(opcode: Opcode, bits: u32) -> u32 {
    let masks = opcode.fields().iter().map(Field::mask);
    let opcode_bits = !masks.clone().fold(0, |all, mask| all | mask);
    masks.chain([opcode_bits]).filter(|mask| mask & bits != 0).fold(0, |all, mask| all | mask)
}
