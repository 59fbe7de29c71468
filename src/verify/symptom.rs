//! How an answer is wrong, in terms that let two wrong answers be compared.

use alloc::string::String;

use super::answer::Answer;
use super::vector::Vector;

/// How an answer is wrong, beyond its rule and its bits, in terms that do not depend on the operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Symptom {
    /// The rule and the bits say all that is known.
    None,
    /// An access goes to the wrong address.
    Address,
    /// A register that the request names gets the wrong value.
    Result,
    /// A register that the request does not name is overwritten.
    Clobber,
    /// The accesses and barriers are of the wrong kinds or sizes.
    Access,
    StoredValue,
    /// The code faults where it should not, or the other way round.
    Fault,
    /// The code goes on at the wrong place.
    Jump,
    /// How the encoder ended or what it replied, less what may quote the request.
    Words(String),
}

impl Symptom {
    /// The symptom of a crash or of a garbled reply. Wrong code gets its symptom from being run.
    pub(super) fn of(vector: &Vector, answer: &Answer) -> Self {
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
