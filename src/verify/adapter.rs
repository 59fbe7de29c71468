//! An encoder's own names, operand order and immediate scaling.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::Vector;
use super::lines::{self, Word};
use crate::error::{Result, error};
use crate::isa::Opcode;

/// How requests are spelled for one encoder. The default changes nothing. `docs/verify.md` has the
/// format.
#[derive(Clone, Debug, Default)]
pub struct Adapter(HashMap<Opcode, Spelling>);

#[derive(Clone, Debug)]
struct Spelling {
    name: String,
    /// False if the encoder is known not to have the instruction.
    is_asked: bool,
    /// The operands in the encoder's order, or `None` if they are the manual's.
    operands: Option<Vec<Term>>,
}

/// `operand / divisor + addend`, for the manual's operand with this index.
#[derive(Clone, Copy, Debug)]
struct Term {
    index: usize,
    divisor: i64,
    addend: i64,
}

impl Adapter {
    /// Reads an adapter file.
    pub fn parse(text: impl AsRef<[u8]>) -> Result<Self> {
        let mut adapter = Self::default();
        lines::read(text.as_ref(), |words| {
            let [mnemonics, name, operands @ ..] = words else {
                return Err(error!(Syntax, "expected the encoder's name for it, `=` or `-`"));
            };
            for opcode in mnemonics.opcodes()? {
                adapter.add(opcode, name, operands)?;
            }
            Ok(())
        })?;
        Ok(adapter)
    }

    /// A line changes only what it states, so a general one can come before a particular one.
    fn add(&mut self, opcode: Opcode, name: &Word<'_>, operands: &[Word<'_>]) -> Result<()> {
        let spelling = self.0.entry(opcode).or_insert_with(|| Spelling {
            name: opcode.mnemonic().into(),
            is_asked: true,
            operands: None,
        });
        let joined = opcode.mnemonic().replace('.', "_");
        spelling.is_asked = name.text != "-";
        if !matches!(name.text, "=" | "-") {
            spelling.name = name
                .text
                .replace("{name}", &joined)
                .replace("{NAME}", &joined.to_ascii_uppercase());
        }
        if spelling.name.contains(['{', '}']) {
            return Err(error!(Syntax, "only `{{name}}` and `{{NAME}}` may stand in a name")
                .at(name.span.clone()));
        }
        if !operands.is_empty() {
            let terms = operands
                .iter()
                .map(|word| term(opcode, word.text).map_err(|error| error.at(word.span.clone())));
            let terms = terms.collect::<Result<Vec<_>>>()?;
            if let Some(index) = (0..opcode.fields().len())
                .find(|&index| terms.iter().all(|term| term.index != index))
            {
                return Err(error!(
                    Operand,
                    "`{}` is left out of `{}`",
                    opcode.fields()[index].name(),
                    opcode.syntax()
                ));
            }
            spelling.operands = Some(terms);
        }
        Ok(())
    }

    /// The request for a vector, unless the encoder has no way to be asked for it.
    pub(super) fn request(&self, vector: &Vector) -> Option<String> {
        let Some(Spelling { name, is_asked, operands }) = self.0.get(&vector.opcode) else {
            return Some(vector.to_string());
        };
        if !is_asked {
            return None;
        }
        let scaled = |term: &Term| {
            let number = vector.numbers[term.index];
            (number % term.divisor == 0).then(|| number / term.divisor + term.addend)
        };
        let numbers: Vec<i64> = match operands {
            Some(terms) => terms.iter().map(scaled).collect::<Option<_>>()?,
            None => vector.numbers.to_vec(),
        };
        Some(numbers.iter().fold(name.clone(), |request, number| format!("{request} {number}")))
    }
}

/// `si14`, `si14/4` or `sa2-1`.
fn term(opcode: Opcode, text: &str) -> Result<Term> {
    let (scaled, addend) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
    let (name, divisor) = scaled.split_once('/').unwrap_or((scaled, "1"));
    let index = opcode.fields().iter().position(|field| field.name().eq_ignore_ascii_case(name));
    let index =
        index.ok_or_else(|| error!(Operand, "`{}` has no operand `{name}`", opcode.syntax()))?;
    let addend = if addend.is_empty() { "0" } else { addend };
    if let Ok(divisor @ 1..) = divisor.parse::<i32>()
        && let Ok(addend) = addend.parse::<i32>()
    {
        return Ok(Term { index, divisor: divisor.into(), addend: addend.into() });
    }
    Err(error!(Syntax, "expected an operand such as `{name}`, `{name}/4` or `{name}-1`"))
}
