//! Whether one answer is right, and if not, what kind of fault it shows.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::answer::Answer;
use super::effect::{self, Comparison, Difference};
use super::failure::{Failure, Rule};
use super::symptom::Symptom;
use super::vector::Vector;
use crate::isa::{EncodeError, EncodeErrorKind, Inst};

pub(super) enum Ruling {
    Right,
    /// Not the one word, but words that have its effect.
    Equivalent,
    NotAsked,
    Wrong(Failure),
}

/// Judges the answer to one vector.
///
/// `has_opcode` says whether the encoder gives this opcode for its plain vector. Only then may one
/// other word pass by its effect, as a shortcut for special operands: a run cannot tell every two
/// opcodes apart.
pub(super) fn judge(vector: &Vector, answer: &Answer, has_opcode: bool) -> Ruling {
    let failure = |rule, bits, behaviour: String| Failure {
        vector: vector.clone(),
        answer: answer.clone(),
        rule,
        bits,
        behaviour,
        symptom: Symptom::of(vector, answer),
        distance: None,
    };
    let wrong = |rule, bits, behaviour| Ruling::Wrong(failure(rule, bits, behaviour));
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
    // One word with the right opcode has a wrong field, whatever it happens to do.
    let is_final = matches!(words[..], [word] if !has_opcode || vector.has_opcode_of(word));
    let comparison =
        if is_final { Comparison::Meaningless } else { effect::compare(vector, words) };
    match (comparison, vector.inst(), &words[..]) {
        (Comparison::Same, ..) => Ruling::Equivalent,
        (_, Ok(inst), &[word]) => {
            let (rule, behaviour) = wrong_word(inst, word, has_opcode);
            wrong(rule, inst.word() ^ word, behaviour)
        }
        (Comparison::Differs(Difference { behaviour, symptom, distance }), _, [_, _, ..]) => {
            let behaviour = format!("expands to code that {behaviour}");
            let failure = failure(Rule::WrongEffect, vector.special_registers(), behaviour);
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

/// The rule that `word` breaks by standing for `wanted`, and a phrase that says how.
fn wrong_word(wanted: Inst, word: u32, has_opcode: bool) -> (Rule, String) {
    let found = Inst::decode(word);
    let fields =
        wanted.opcode().fields().iter().filter(|field| field.mask() & (wanted.word() ^ word) != 0);
    let names: Vec<&str> = fields.map(|field| field.name()).collect();
    let became = found.map_or("no instruction".into(), |found| format!("`{found:#}`"));
    if found.is_some_and(|found| found.opcode() == wanted.opcode()) {
        let names = names.join(" and ");
        (Rule::WrongField, format!("has the wrong {names}, and decodes as {became}"))
    } else if has_opcode {
        (
            Rule::WrongField,
            format!("has an operand that spills into the opcode, and decodes as {became}"),
        )
    } else {
        (Rule::WrongOpcode, format!("has the wrong opcode, and decodes as {became}"))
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
