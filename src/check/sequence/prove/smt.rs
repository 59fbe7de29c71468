//! Questions in SMT-LIB, and the solver's answers.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use super::term::{Operator, Shape, Term};
use crate::semantics::Binary;
use crate::text::excerpt;

/// Returns what Z3 prints for a script.
pub(in crate::check::sequence) type Solver = dyn FnMut(&str) -> Result<String, String>;

/// Values of the `wanted` numbers for which all `facts` hold, if there are any.
pub(super) fn solve(
    solver: &mut Solver,
    facts: &[Term],
    wanted: &[Term],
) -> Result<Option<Vec<u128>>, String> {
    if facts.iter().any(|fact| fact.value() == Some(0)) {
        return Ok(None);
    }
    let answer = solver(&script(facts, wanted))?;
    let words = answer.split(|c: char| c.is_whitespace() || c == '(' || c == ')');
    match answer.lines().next().unwrap_or_default().trim() {
        "unsat" => Ok(None),
        "sat" => {
            let literal = |word: &str| match word.split_at_checked(2)? {
                ("#x", digits) => u128::from_str_radix(digits, 16).ok(),
                ("#b", digits) => u128::from_str_radix(digits, 2).ok(),
                _ => None,
            };
            let values: Vec<u128> = words.filter_map(literal).collect();
            if values.len() == wanted.len() {
                Ok(Some(values))
            } else {
                Err("the solver has not given all values".into())
            }
        }
        "unknown" | "timeout" => Err("the solver has run out of time".into()),
        other => Err(format!("the solver has answered `{}`", excerpt(other.as_bytes()))),
    }
}

fn script(facts: &[Term], wanted: &[Term]) -> String {
    let mut script = Script::default();
    for fact in facts {
        let name = script.name(fact);
        script.text += &format!("(assert {name})\n");
    }
    let mut names = String::new();
    for (index, term) in wanted.iter().enumerate() {
        // The solver repeats what it is asked for, so a literal there would look like an answer.
        let name = script.name(term);
        script.text += &format!("(define-fun wanted{index} () {} {name})\n", sort(term));
        names += &format!(" wanted{index}");
    }
    let logic = if script.functions.is_empty() { "QF_BV" } else { "QF_UFBV" };
    let request =
        if wanted.is_empty() { String::new() } else { format!("(get-value ({names}))\n") };
    format!("(set-logic {logic})\n{}(check-sat)\n{request}", script.text)
}

#[derive(Default)]
struct Script {
    text: String,
    /// The number of each term that is defined, by its identity.
    numbers: HashMap<usize, usize>,
    functions: HashSet<String>,
}

fn sort(term: &Term) -> String {
    if term.bits() == 0 { "Bool".into() } else { format!("(_ BitVec {})", term.bits()) }
}

impl Script {
    /// Defines `term`, if that is still to do.
    fn name(&mut self, term: &Term) -> String {
        if let Some(number) = self.numbers.get(&term.identity()) {
            return format!("t{number}");
        }
        let body = match term.shape() {
            Shape::Constant(value) if term.bits() == 0 => return format!("{}", *value != 0),
            Shape::Constant(value) => return format!("(_ bv{value} {})", term.bits()),
            Shape::Variable => None,
            Shape::Apply(operator, operands) => {
                let names = Vec::from_iter(operands.iter().map(|operand| self.name(operand)));
                Some(format!("({} {})", self.operator(*operator, term, operands), names.join(" ")))
            }
        };
        let number = self.numbers.len();
        self.numbers.insert(term.identity(), number);
        self.text += &match body {
            Some(body) => format!("(define-fun t{number} () {} {body})\n", sort(term)),
            None => format!("(declare-const t{number} {})\n", sort(term)),
        };
        format!("t{number}")
    }

    fn operator(&mut self, operator: Operator, term: &Term, operands: &[Term]) -> String {
        match operator {
            Operator::Binary(binary) => binary_name(binary).into(),
            Operator::Not => "not".into(),
            Operator::Both => "and".into(),
            Operator::Either => "or".into(),
            Operator::Choice => "ite".into(),
            Operator::Join => "concat".into(),
            Operator::Slice(low) => format!("(_ extract {} {low})", low + term.bits() - 1),
            Operator::Extend { is_signed } => {
                format!(
                    "(_ {}_extend {})",
                    if is_signed { "sign" } else { "zero" },
                    term.bits() - operands[0].bits()
                )
            }
            Operator::Unknown(stem) => {
                let name = format!("{stem}{}", term.bits());
                if self.functions.insert(name.clone()) {
                    let sorts = Vec::from_iter(operands.iter().map(sort)).join(" ");
                    self.text += &format!("(declare-fun {name} ({sorts}) {})\n", sort(term));
                }
                name
            }
        }
    }
}

fn binary_name(operator: Binary) -> &'static str {
    match operator {
        Binary::Add => "bvadd",
        Binary::Sub => "bvsub",
        Binary::Mul => "bvmul",
        Binary::DivSigned => "bvsdiv",
        Binary::DivUnsigned => "bvudiv",
        Binary::RemSigned => "bvsrem",
        Binary::RemUnsigned => "bvurem",
        Binary::And => "bvand",
        Binary::Or => "bvor",
        Binary::Xor => "bvxor",
        Binary::ShiftLeft => "bvshl",
        Binary::ShiftRightSigned => "bvashr",
        Binary::ShiftRightUnsigned => "bvlshr",
        Binary::Equal => "=",
        Binary::LessSigned => "bvslt",
        Binary::LessUnsigned => "bvult",
        Binary::MulHighSigned | Binary::MulHighUnsigned => {
            unreachable!("a high product is a slice of a wider one")
        }
    }
}
