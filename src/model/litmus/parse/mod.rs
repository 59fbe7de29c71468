//! Reads a test: its first line, its initial state, its table and its condition.

mod state;
mod table;
mod tokens;

use alloc::string::String;
use alloc::vec::Vec;

use state::State;
use tokens::Tokens;

use super::Test;
use super::condition::{Condition, Observed, Proposition, Quantifier};
use crate::error::{Result, error};
use crate::text::limits::MAX_DEPTH;

pub(super) fn test(source: &[u8]) -> Result<Test> {
    let text = tokens::without_comments(source)?;
    let mut tokens = Tokens::new(&text);
    let name = heading(&mut tokens)?;
    let mut state = State::read(&mut tokens)?;
    let threads = state.columns(table::read(&mut tokens)?)?;

    let mut shown = Vec::new();
    if tokens.eat_word("locations") {
        tokens.expect("[")?;
        while !tokens.eat("]") {
            shown.extend(state.observed_whole(&mut tokens)?);
            tokens.eat(";");
        }
    }
    let mut filter = Proposition::Constant(true);
    if tokens.eat_word("filter") {
        filter = disjunction(&mut tokens, &mut state, 0)?;
    }
    let condition = condition(&mut tokens, &mut state)?;
    tokens.eat(";");
    if !tokens.scanner.is_at_end() {
        return Err(tokens.expected("the end of the test"));
    }

    let layout = state.layout;
    shown.extend(condition.proposition.observed());
    shown.sort_by_key(|observed| match *observed {
        Observed::Register { thread, register, .. } => (thread, "", register.number().into()),
        Observed::Memory { location, element } => {
            (usize::MAX, layout.locations[location].name.as_str(), element)
        }
    });
    shown.dedup();
    Ok(Test { name, threads, layout, shown, filter, condition })
}

/// Reads up to the initial state, and returns the test's name.
fn heading(tokens: &mut Tokens<'_>) -> Result<String> {
    if !tokens.peek_word().eq_ignore_ascii_case("LoongArch") {
        return Err(tokens.expected("`LoongArch` and the name of the test"));
    }
    tokens.word();
    let name = tokens.scanner.take_while(|byte| !byte.is_ascii_whitespace() && byte != b'{');
    if name.is_empty() {
        return Err(tokens.expected("the name of the test"));
    }
    tokens.skip_blanks();
    // A description in quotes, and lines such as `Cycle=Rfe PodRR Fre PodWW`, say nothing to a model.
    loop {
        let mut ahead = *tokens;
        let is_information = !ahead.word().is_empty() && ahead.eat("=");
        if tokens.scanner.eat(b"\"") {
            tokens.scanner.take_while(|byte| byte != b'"');
            tokens.expect("\"")?;
        } else if is_information {
            tokens.scanner.take_line();
            tokens.skip_blanks();
        } else {
            return Ok(String::from_utf8_lossy(name).into());
        }
    }
}

fn condition(tokens: &mut Tokens<'_>, state: &mut State) -> Result<Condition> {
    let start = tokens.offset();
    let quantifier = if tokens.scanner.is_at_end() {
        let text = "forall (true)".into();
        return Ok(Condition {
            quantifier: Quantifier::ForAll,
            proposition: Proposition::Constant(true),
            text,
        });
    } else if tokens.eat_word("forall") {
        Quantifier::ForAll
    } else if tokens.eat_word("exists") {
        Quantifier::Exists
    } else if tokens.eat("~") && tokens.eat_word("exists") {
        Quantifier::NotExists
    } else {
        return Err(tokens.expected("`exists`, `~exists` or `forall`"));
    };
    let proposition = disjunction(tokens, state, 0)?;
    let written = String::from_utf8_lossy(tokens.scanner.since(start));
    let text = written.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
    Ok(Condition { quantifier, proposition, text })
}

/// Alternatives, and perhaps what they imply.
fn disjunction(tokens: &mut Tokens<'_>, state: &mut State, depth: u32) -> Result<Proposition> {
    let mut alternatives = Vec::new();
    while alternatives.is_empty() || tokens.eat("\\/") {
        let mut parts = Vec::new();
        while parts.is_empty() || tokens.eat("/\\") {
            parts.push(primary(tokens, state, depth)?);
        }
        alternatives.push(Proposition::All(parts));
    }
    let any = Proposition::Any(alternatives);
    if !tokens.eat("=>") {
        return Ok(any);
    }
    let consequence = disjunction(tokens, state, depth + 1)?;
    Ok(Proposition::Any([Proposition::Not(any.into()), consequence].into()))
}

fn primary(tokens: &mut Tokens<'_>, state: &mut State, depth: u32) -> Result<Proposition> {
    if depth > MAX_DEPTH {
        let error = error!(Limit, "the condition nests more than {MAX_DEPTH} deep");
        return Err(error.at(tokens.offset()..tokens.offset()));
    }
    if tokens.eat("~") || tokens.eat_word("not") {
        return Ok(Proposition::Not(primary(tokens, state, depth + 1)?.into()));
    }
    if tokens.eat("(") {
        let inner = disjunction(tokens, state, depth + 1)?;
        tokens.expect(")")?;
        return Ok(inner);
    }
    if matches!(tokens.peek_word(), "true" | "false") {
        return Ok(Proposition::Constant(tokens.word() == "true"));
    }
    let observed = state.observed(tokens)?;
    if tokens.eat("!=") || tokens.eat("<>") {
        return Ok(Proposition::Not(Proposition::Equals(observed, state.value(tokens)?).into()));
    }
    if !tokens.eat("==") {
        tokens.expect("=")?;
    }
    Ok(Proposition::Equals(observed, state.value(tokens)?))
}
