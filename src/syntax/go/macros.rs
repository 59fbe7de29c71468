//! The macros of `#define`.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::lex::{is_in_word, token_len, tokens};
use super::scan::Scanner;
use crate::error::{Result, error};
use crate::text::excerpt;
use crate::text::limits::{MAX_DEPTH, MAX_EXPANSION};

/// What a use of a macro, or a statement that it makes, counts for beyond its text. Each takes time
/// and memory however short it is.
const OVERHEAD: usize = 64;

#[derive(PartialEq)]
struct Macro {
    /// How many arguments it takes, if it has parentheses.
    arity: Option<usize>,
    body: Vec<Part>,
}

#[derive(PartialEq)]
enum Part {
    Text(Vec<u8>),
    Argument(usize),
}

#[derive(Default)]
pub(super) struct Macros {
    definitions: HashMap<Vec<u8>, Macro>,
    pub(super) budget: Budget,
}

/// Counts the text that is not in the source as it stands.
#[derive(Default)]
pub(super) struct Budget(u64);

impl Budget {
    pub(super) fn spend(&mut self, bytes: usize) -> Result<()> {
        self.0 += bytes as u64;
        if self.0 <= MAX_EXPANSION {
            return Ok(());
        }
        Err(error!(
            Limit,
            "macros and included files expand to more than {} MiB",
            MAX_EXPANSION >> 20
        ))
    }
}

impl Macros {
    pub(super) fn is_defined(&self, name: &str) -> bool {
        self.definitions.contains_key(name.as_bytes())
    }

    pub(super) fn undefine(&mut self, name: &str) -> Result<()> {
        let removed = self.definitions.remove(name.as_bytes());
        removed.map(drop).ok_or_else(|| error!(Symbol, "the macro `{name}` is not defined"))
    }

    /// Reads what follows `#define`.
    pub(super) fn define(&mut self, scanner: &mut Scanner<'_>) -> Result<()> {
        let rest = scanner.rest();
        let name = scanner.name("the name of a macro")?;
        // After a blank, a parenthesis belongs to the body.
        let has_parameters = rest.get(name.len()) == Some(&b'(');
        let parameters = if has_parameters { parameters(scanner)? } else { HashMap::new() };
        let mut body = Vec::new();
        for token in tokens(scanner.rest()) {
            match (parameters.get(token), body.last_mut()) {
                (Some(&index), _) => body.push(Part::Argument(index)),
                (None, Some(Part::Text(text))) => text.extend(token),
                (None, _) => body.push(Part::Text(token.into())),
            }
        }
        let new = Macro { arity: has_parameters.then_some(parameters.len()), body };
        if self.definitions.get(name.as_bytes()).is_some_and(|old| *old != new) {
            return Err(error!(Symbol, "the macro `{name}` is defined twice")
                .with_help("remove it first with #undef"));
        }
        self.definitions.insert(name.into(), new);
        Ok(())
    }

    pub(super) fn expand(&mut self, line: &[u8]) -> Result<Vec<u8>> {
        // What is yet to be read, backwards, so that an expansion is pushed in front of it.
        let mut pending: Vec<u8> = line.iter().rev().copied().collect();
        // For each expansion under way, how much is pending once it is over.
        let mut ends: Vec<usize> = Vec::new();
        let mut out = Vec::with_capacity(line.len());
        while !pending.is_empty() {
            while ends.pop_if(|end| *end >= pending.len()).is_some() {}
            let start = out.len();
            take_token(&mut pending, &mut out);
            let name = &out[start..];
            let found = is_in_word(name[0]).then(|| self.definitions.get(name)).flatten();
            let Some(definition) = found else { continue };
            if ends.len() >= MAX_DEPTH as usize {
                let error = error!(Limit, "macros nest more than {MAX_DEPTH} deep");
                return Err(error.with_help(alloc::format!("does `{}` use itself?", excerpt(name))));
            }
            let before = pending.len();
            let arguments = arguments(name, definition.arity, &mut pending)?;
            self.budget.spend(OVERHEAD + before - pending.len())?;
            out.truncate(start);
            ends.push(pending.len());
            definition.push_onto(&mut pending, &arguments, &mut self.budget)?;
        }
        Ok(out)
    }
}

impl Macro {
    fn push_onto(
        &self,
        pending: &mut Vec<u8>,
        arguments: &[Vec<u8>],
        budget: &mut Budget,
    ) -> Result<()> {
        if pending.last().is_some_and(|&next| is_in_word(next)) {
            pending.push(b' ');
        }
        for part in self.body.iter().rev() {
            let text = match part {
                Part::Text(text) => text,
                Part::Argument(index) => arguments[*index].trim_ascii(),
            };
            let statements = text.iter().filter(|&&byte| byte == b';').count();
            budget.spend(1 + text.len() + statements * OVERHEAD / 2)?;
            pending.extend(text.iter().rev());
        }
        Ok(())
    }
}

fn parameters<'a>(scanner: &mut Scanner<'a>) -> Result<HashMap<&'a [u8], usize>> {
    let mut parameters = HashMap::new();
    scanner.expect("(")?;
    while !scanner.eat(")") {
        if !parameters.is_empty() {
            scanner.expect(",")?;
        }
        let name = scanner.name("the name of a parameter")?;
        if parameters.insert(name.as_bytes(), parameters.len()).is_some() {
            return Err(error!(Syntax, "two parameters are called `{name}`"));
        }
    }
    Ok(parameters)
}

fn take_token(pending: &mut Vec<u8>, out: &mut Vec<u8>) {
    let len = token_len(pending.iter().rev().copied());
    out.extend(pending.drain(pending.len() - len..).rev());
}

fn arguments(name: &[u8], arity: Option<usize>, pending: &mut Vec<u8>) -> Result<Vec<Vec<u8>>> {
    let Some(arity) = arity else { return Ok(Vec::new()) };
    let wrong =
        || error!(Syntax, "the macro `{}` takes {arity} argument(s) in parentheses", excerpt(name));
    while pending.pop_if(|byte| byte.is_ascii_whitespace()).is_some() {}
    pending.pop_if(|byte| *byte == b'(').ok_or_else(wrong)?;
    let mut arguments = Vec::new();
    let mut current = Vec::new();
    let mut depth = 0usize;
    loop {
        match *pending.last().filter(|_| arguments.len() <= arity).ok_or_else(wrong)? {
            end @ (b',' | b')') if depth == 0 => {
                pending.pop();
                if arity > 0 || end == b',' || !current.trim_ascii().is_empty() {
                    arguments.push(core::mem::take(&mut current));
                }
                if end == b')' {
                    return if arguments.len() == arity { Ok(arguments) } else { Err(wrong()) };
                }
                continue;
            }
            b'(' => depth += 1,
            b')' => depth -= 1,
            _ => {}
        }
        take_token(pending, &mut current);
    }
}
