//! Whether one answer is right, and if not, what kind of fault it shows.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::Vector;
use super::effect::{self, Comparison, Difference};
use super::encoder::Answer;
use crate::isa::{EncodeError, EncodeErrorKind, Inst};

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

    /// Users' baselines have these, so they never change.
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
    pub(super) deed: String,
    pub(super) symptom: Symptom,
    /// How far off an address or a result is.
    pub(super) distance: Option<u64>,
}

/// How an answer is wrong, beyond its rule and its bits, in terms that do not depend on the operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Symptom {
    None,
    Address,
    /// A register that the request names gets the wrong value.
    Result,
    /// A register that the request does not name is overwritten.
    Clobber,
    /// The kinds or sizes of the accesses and barriers.
    Access,
    StoredValue,
    Fault,
    Jump,
    /// How the encoder ended or what it replied, less what may quote the request.
    Words(String),
}

impl Symptom {
    fn of(vector: &Vector, answer: &Answer) -> Self {
        let (status, said) = match answer {
            Answer::Crash(ending) => ending.split_once('`').unwrap_or((ending, "")),
            Answer::Garbled(reply) => ("", reply.as_str()),
            _ => return Self::None,
        };
        // An adapter may have changed the case of the mnemonic, and its dots.
        let mnemonic = vector.opcode.mnemonic();
        let is_of_request = |word: &str| {
            word.contains(|c: char| c.is_ascii_digit())
                || mnemonic.split(['.', '_']).any(|part| part.eq_ignore_ascii_case(word))
        };
        let words = said.split(|c: char| !c.is_alphanumeric());
        let kept = words.filter(|word| word.len() > 2 && !is_of_request(word));
        Self::Words([status].into_iter().chain(kept).collect())
    }
}

impl Failure {
    /// The fault of one field alone, in a word that is wrong elsewhere too.
    pub(super) fn confined_to(self, bits: u32) -> Self {
        let field = self.vector.opcode.fields().iter().find(|field| field.mask() & bits != 0);
        let name = field.map_or("bits", |field| field.name());
        let deed = format!("has the wrong {name}, besides a fault that another finding shows");
        Self { rule: Rule::WrongField, bits, deed, ..self }
    }
}

pub(super) enum Ruling {
    Right,
    /// Not the one word, but words that have its effect.
    Equivalent,
    NotAsked,
    Wrong(Failure),
}

/// `has_opcode` says whether the encoder gives this opcode for its plain vector. Only then may one other
/// word pass by its effect, as a shortcut for special operands: a run cannot tell every two opcodes apart.
pub(super) fn judge(vector: &Vector, answer: &Answer, has_opcode: bool) -> Ruling {
    let failure = |rule, bits, deed: String| Failure {
        vector: vector.clone(),
        answer: answer.clone(),
        rule,
        bits,
        deed,
        symptom: Symptom::of(vector, answer),
        distance: None,
    };
    let wrong = |rule, bits, deed| Ruling::Wrong(failure(rule, bits, deed));
    let words = match (answer, vector.inst()) {
        (Answer::Unsupported | Answer::Unasked | Answer::Spared, _) => return Ruling::NotAsked,
        (Answer::Reject, Err(_)) => return Ruling::Right,
        (Answer::Reject, Ok(_)) => {
            return wrong(Rule::RejectsValid, 0, "is refused, but is valid".into());
        }
        (Answer::Crash(ending), _) => {
            return wrong(Rule::Crash, 0, format!("ends the encoder: {ending}"));
        }
        (Answer::Hang, _) => return wrong(Rule::Hang, 0, "hangs the encoder".into()),
        (Answer::Garbled(reply), _) => {
            return wrong(
                Rule::BadReply,
                0,
                format!("gets `{reply}`, which is not hex words, `reject` or `unsupported`"),
            );
        }
        (Answer::Words(words), Ok(inst)) if words[..] == [inst.word()] => return Ruling::Right,
        (Answer::Words(words), _) => words,
    };
    let is_same_opcode =
        |word| Inst::decode(word).is_some_and(|inst| inst.opcode() == vector.opcode);
    let is_final = matches!(words[..], [word] if !has_opcode || is_same_opcode(word));
    let comparison =
        if is_final { Comparison::Meaningless } else { effect::compare(vector, words) };
    match (comparison, vector.inst(), &words[..]) {
        (Comparison::Same, ..) => Ruling::Equivalent,
        (_, Ok(inst), &[word]) => {
            let (rule, deed) = wrong_word(inst, word, has_opcode);
            wrong(rule, inst.word() ^ word, deed)
        }
        (Comparison::Differs(Difference { deed, symptom, distance }), _, [_, _, ..]) => {
            let deed = format!("expands to code that {deed}");
            let failure = failure(Rule::WrongEffect, vector.special_registers(), deed);
            Ruling::Wrong(Failure { symptom, distance, ..failure })
        }
        (Comparison::Unknown(opcode), _, [_, _, ..]) => wrong(
            Rule::Unjudged,
            0,
            format!("expands to code with `{opcode}`, which is not simulated"),
        ),
        (_, Err(error), _) => {
            let rule = match error.kind() {
                EncodeErrorKind::Misaligned => Rule::AcceptsMisaligned,
                _ => Rule::AcceptsIllegal,
            };
            wrong(rule, illegal_bits(vector, error), format!("is accepted, but {error}"))
        }
        (_, Ok(_), _) => unreachable!("a valid vector has a meaning"),
    }
}

fn wrong_word(wanted: Inst, word: u32, has_opcode: bool) -> (Rule, String) {
    let found = Inst::decode(word);
    let fields =
        wanted.opcode().fields().iter().filter(|field| field.mask() & (wanted.word() ^ word) != 0);
    let names: Vec<&str> = fields.map(|field| field.name()).collect();
    let became = found.map_or("no instruction".into(), |found| format!("`{found:#}`"));
    match found.is_some_and(|found| found.opcode() == wanted.opcode()) {
        true => (
            Rule::WrongField,
            format!("has the wrong {}, and decodes as {became}", names.join(" and ")),
        ),
        false if has_opcode => (
            Rule::WrongField,
            format!("has an operand that spills into the opcode, and decodes as {became}"),
        ),
        false => (Rule::WrongOpcode, format!("has the wrong opcode, and decodes as {became}")),
    }
}

/// The field whose check is missing, or all the fields that a rule relates.
fn illegal_bits(vector: &Vector, error: EncodeError) -> u32 {
    let fields = vector.opcode.fields();
    match (error.kind(), error.operand_index()) {
        (EncodeErrorKind::Rule, _) | (_, None) => {
            fields.iter().fold(0, |bits, field| bits | field.mask())
        }
        (_, Some(index)) => fields[index].mask(),
    }
}
