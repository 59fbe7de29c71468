//! The macros of `#define`.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::cursor::Cursor;
use super::lex::{is_in_word, take_token, token_len};
use crate::error::{Result, error};
use crate::text::limits::{MAX_DEPTH, MAX_EXPANSION};
use crate::text::{Scanner, excerpt};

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
        match self.definitions.remove(name.as_bytes()) {
            Some(_) => Ok(()),
            None => Err(error!(Symbol, "the macro `{name}` is not defined")),
        }
    }

    /// Reads what follows `#define`.
    pub(super) fn define(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        let rest = cursor.rest();
        let name = cursor.name("the name of a macro")?;
        // After a blank, a parenthesis belongs to the body.
        let has_parameters = rest.get(name.len()) == Some(&b'(');
        let parameters = if has_parameters { parameters(cursor)? } else { HashMap::new() };
        let mut body = Vec::new();
        let mut scanner = Scanner::starting_at(cursor.rest(), 0);
        while !scanner.is_at_end() {
            let token = take_token(&mut scanner);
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
            while ends.last().is_some_and(|&end| end >= pending.len()) {
                ends.pop();
            }
            let start = out.len();
            move_token(&mut pending, &mut out);
            let name = &out[start..];
            if !is_in_word(name[0]) {
                continue;
            }
            let Some(definition) = self.definitions.get(name) else { continue };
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
    /// Puts the body, with its arguments filled in, in front of the text that is pending.
    fn push_onto(
        &self,
        pending: &mut Vec<u8>,
        arguments: &[Vec<u8>],
        budget: &mut Budget,
    ) -> Result<()> {
        // The last word of the body must not run into the word after it.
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

/// Reads `(a, b)`, and gives each name its position.
fn parameters<'a>(cursor: &mut Cursor<'a>) -> Result<HashMap<&'a [u8], usize>> {
    let mut parameters = HashMap::new();
    cursor.expect("(")?;
    while !cursor.eat(")") {
        if !parameters.is_empty() {
            cursor.expect(",")?;
        }
        let name = cursor.name("the name of a parameter")?;
        if parameters.insert(name.as_bytes(), parameters.len()).is_some() {
            return Err(error!(Syntax, "two parameters are called `{name}`"));
        }
    }
    Ok(parameters)
}

/// Moves the next token from `pending`, which is backwards, to the end of `out`.
fn move_token(pending: &mut Vec<u8>, out: &mut Vec<u8>) {
    let len = token_len(pending.iter().rev().copied());
    out.extend(pending.drain(pending.len() - len..).rev());
}

/// Takes the arguments of the macro `name` from `pending`, if it has parentheses.
fn arguments(name: &[u8], arity: Option<usize>, pending: &mut Vec<u8>) -> Result<Vec<Vec<u8>>> {
    let Some(arity) = arity else { return Ok(Vec::new()) };
    let wrong_count =
        || error!(Syntax, "the macro `{}` takes {arity} argument(s) in parentheses", excerpt(name));
    while pending.last().is_some_and(u8::is_ascii_whitespace) {
        pending.pop();
    }
    if pending.pop() != Some(b'(') {
        return Err(wrong_count());
    }
    let mut arguments = Vec::new();
    let mut current = Vec::new();
    let mut depth = 0usize;
    while arguments.len() <= arity
        && let Some(&next) = pending.last()
    {
        match next {
            b',' if depth == 0 => {
                pending.pop();
                arguments.push(core::mem::take(&mut current));
                continue;
            }
            b')' if depth == 0 => {
                pending.pop();
                // `()` is one empty argument, except to a macro that takes none.
                if arity > 0 || !current.trim_ascii().is_empty() {
                    arguments.push(current);
                }
                return if arguments.len() == arity { Ok(arguments) } else { Err(wrong_count()) };
            }
            b'(' => depth += 1,
            b')' => depth -= 1,
            _ => {}
        }
        move_token(pending, &mut current);
    }
    Err(wrong_count())
}
