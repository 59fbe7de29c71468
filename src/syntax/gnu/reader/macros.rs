//! Macros and repetitions: text that is read again, with arguments put in.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::cell::Cell;
use std::io::Write;

use hashbrown::{HashMap, HashSet};

use super::control::Control;
use super::{Reader, Stop};
use crate::error::{Result, error};
use crate::syntax::gnu::cursor::{Cursor, token_len};
use crate::syntax::gnu::diagnostics::{Place, span};
use crate::syntax::gnu::sources::Origin;
use crate::syntax::gnu::word::IN_NAME;
use crate::text::excerpt;

/// What one expansion counts as beyond its text, so that empty ones are not free.
const OVERHEAD: u64 = 16;

#[derive(Default)]
pub(super) struct Macros<'a> {
    /// Every macro that has been defined, even if it has since been purged.
    all: Vec<Rc<Macro<'a>>>,
    /// By name in lower case: an index into `all`.
    by_name: HashMap<Vec<u8>, u32>,
    /// How many have been called, which `\@` stands for.
    calls: u64,
    /// How many are being read.
    active: u32,
    /// Whether `.altmacro` is on.
    pub(super) is_alternate: bool,
    /// How many names `LOCAL` has made.
    pub(super) locals: u64,
}

struct Macro<'a> {
    parameters: Vec<Parameter<'a>>,
    body: Cursor<'a>,
    /// How often this one has been called, which `\+` stands for.
    calls: Cell<u64>,
}

struct Parameter<'a> {
    name: &'a [u8],
    default: &'a [u8],
    is_required: bool,
    takes_rest: bool,
}

/// What stands for each name after a backslash.
struct Bindings<'a> {
    named: HashMap<&'a [u8], &'a [u8]>,
    /// For `\+`.
    count: u64,
}

impl Macros<'_> {
    /// `name` is in lower case.
    pub(super) fn named(&self, name: &[u8]) -> Option<u32> {
        self.by_name.get(name).copied()
    }
}

impl<'a> Reader<'a> {
    pub(super) fn charge(&mut self, bytes: u64) -> Result<()> {
        self.parser.builder.budget.charge_text(bytes)
    }

    /// `name parameters`, and then the body.
    pub(super) fn define_macro(&mut self, start: Place) -> Result<()> {
        // The body is passed over even if the header is wrong, lest it be taken for code.
        let header = self.parser.name().and_then(|name| Ok((name.text, self.parameters()?)));
        let body = self.body(start, Control::EndMacro)?;
        let (name, parameters) = header?;
        let index = self.macros.all.len() as u32;
        self.macros.all.push(Rc::new(Macro { parameters, body, calls: Cell::new(0) }));
        self.forget_keyword(name);
        if self.macros.by_name.insert(name.to_ascii_lowercase(), index).is_some() {
            let error = error!(Symbol, "the macro `{}` is already defined", excerpt(name));
            return Err(error.at(span(start, ".macro".len())));
        }
        Ok(())
    }

    pub(super) fn purge_macro(&mut self) -> Result<()> {
        let name = self.parser.name()?.text;
        self.forget_keyword(name);
        match self.macros.by_name.remove(&name.to_ascii_lowercase()) {
            Some(_) => Ok(()),
            None => Err(error!(Symbol, "there is no macro `{}`", excerpt(name))),
        }
    }

    /// A macro that comes or goes changes what its name means, in any of the spellings that have been met.
    fn forget_keyword(&mut self, name: &[u8]) {
        for spelling in self.spellings.remove(&name.to_ascii_lowercase()).unwrap_or_default() {
            self.keywords.remove(spelling);
        }
    }

    pub(super) fn exit_macro(&mut self) -> Result<()> {
        if self.macros.active == 0 {
            return Err(error!(Syntax, "this is not inside a macro"));
        }
        self.stop = Some(Stop::Macro);
        Ok(())
    }

    /// `name[:req|:vararg][=default]`, parted by commas or blanks.
    fn parameters(&mut self) -> Result<Vec<Parameter<'a>>> {
        let mut parameters: Vec<Parameter<'a>> = Vec::new();
        let mut names = HashSet::new();
        self.parser.cursor.eat(b',');
        while !self.parser.cursor.is_at_end_of_statement() {
            let name = self.parser.name()?.text;
            let mut parameter =
                Parameter { name, default: b"", is_required: false, takes_rest: false };
            let before = self.parser.cursor;
            if self.parser.cursor.eat(b':') {
                match self.parser.cursor.word_text() {
                    b"req" => parameter.is_required = true,
                    b"vararg" => parameter.takes_rest = true,
                    _ => return Err(before.expected("`:req` or `:vararg`")),
                }
            }
            if !names.insert(name) {
                return Err(error!(Syntax, "two parameters are called `{}`", excerpt(name)));
            }
            if parameters.last().is_some_and(|last| last.takes_rest) {
                return Err(error!(Syntax, "a `:vararg` parameter must be the last"));
            }
            if self.parser.cursor.eat(b'=') {
                parameter.default = self.argument()?;
            }
            parameters.push(parameter);
            self.parser.cursor.eat(b',');
        }
        Ok(parameters)
    }

    /// The statements from the next one up to the `closer` that matches the directive at `start`. It leaves
    /// the cursor after that closer.
    fn body(&mut self, start: Place, closer: Control) -> Result<Cursor<'a>> {
        let (openers, closer_name): (&[Control], _) = match closer {
            Control::EndMacro => (&[Control::Macro], ".endm"),
            _ => (&[Control::Repeat, Control::ForEachValue, Control::ForEachCharacter], ".endr"),
        };
        let cursor = &mut self.parser.cursor;
        cursor.skip_statement();
        cursor.next_statement();
        let first = *cursor;
        let mut depth = 0_usize;
        while !cursor.is_at_end() {
            let (keyword, place) = pass_labels_and_keyword(cursor);
            match Control::named(keyword) {
                Some(control) if control == closer && depth == 0 => return Ok(first.up_to(place)),
                Some(control) if control == closer => depth -= 1,
                Some(control) if openers.contains(&control) => depth += 1,
                _ => {}
            }
            cursor.skip_statement();
            cursor.next_statement();
        }
        Err(error!(Syntax, "this has no `{closer_name}`").at(span(start, ".irp".len())))
    }

    /// One argument. A blank ends it, unless in parentheses or beside an operator. Quotes around it go,
    /// except under `.altmacro`.
    fn argument(&mut self) -> Result<&'a [u8]> {
        if self.macros.is_alternate
            && let Some(argument) = self.alternate_argument()?
        {
            return Ok(argument);
        }
        let is_of_operand = |byte: u8| IN_NAME.contains(byte) || b"\"'()\\".contains(&byte);
        let cursor = &mut self.parser.cursor;
        let start = cursor.place();
        let mut depth = 0_usize;
        while !cursor.is_at_end_of_statement() && (depth > 0 || cursor.peek() != b',') {
            let first = cursor.peek();
            let token_end = cursor.place() + token_len(cursor.rest()) as Place;
            match first {
                b'(' => depth += 1,
                b')' => depth = depth.saturating_sub(1),
                _ => {}
            }
            cursor.skip_token();
            let is_at_operand = match cursor.rest() {
                // With a blank after it, `%` is the remainder, and otherwise a relocation's operator.
                [b'%', b' ' | b'\t' | b'/', ..] => false,
                [b'%', ..] => true,
                _ => is_of_operand(cursor.peek()),
            };
            let has_gap = cursor.place() > token_end;
            if has_gap && depth == 0 && is_of_operand(first) && is_at_operand {
                break;
            }
        }
        Ok(match self.bare_text_since(start) {
            whole if self.macros.is_alternate => whole,
            whole @ [b'"', inside @ .., b'"'] if token_len(whole) == whole.len() => inside,
            whole => whole,
        })
    }

    /// Reads the arguments of the macro whose name is at `start`, and then its body.
    #[inline(never)]
    pub(super) fn call_macro(&mut self, index: u32, start: Place) -> Result<()> {
        let called = Rc::clone(&self.macros.all[index as usize]);
        let bindings =
            Bindings { named: self.arguments(&called.parameters)?, count: called.calls.get() };
        called.calls.set(bindings.count + 1);
        let expansion = self.expansion(called.body, &bindings, start)?;
        self.macros.calls += 1;
        self.macros.active += 1;
        let outcome = self.read_text(expansion);
        self.macros.active -= 1;
        if self.stop == Some(Stop::Macro) {
            self.stop = None;
        }
        outcome
    }

    fn arguments(&mut self, parameters: &[Parameter<'a>]) -> Result<HashMap<&'a [u8], &'a [u8]>> {
        let cost = |parameter: &Parameter<'_>| OVERHEAD + parameter.name.len() as u64;
        self.charge(parameters.iter().map(cost).sum())?;
        let mut named: HashMap<&[u8], &[u8]> =
            parameters.iter().map(|parameter| (parameter.name, parameter.default)).collect();
        let mut positional = parameters.iter();
        let mut has_named_one = false;
        while !self.parser.cursor.is_at_end_of_statement() {
            let cursor = &mut self.parser.cursor;
            let (name, takes_rest) = if let Some((name, after)) = peek_argument_name(*cursor) {
                if !named.contains_key(name) {
                    return Err(error!(Operand, "the macro has no parameter `{}`", excerpt(name)));
                }
                has_named_one = true;
                *cursor = after;
                (name, false)
            } else if has_named_one {
                return Err(cursor.expected("`name=`, since an earlier argument is named"));
            } else {
                let parameter =
                    positional.next().ok_or_else(|| cursor.expected("no more arguments"))?;
                (parameter.name, parameter.takes_rest)
            };
            let argument = if takes_rest { self.rest_of_statement() } else { self.argument()? };
            if !argument.is_empty() {
                named.insert(name, argument);
            }
            self.parser.cursor.eat(b',');
        }
        let is_missing =
            |parameter: &&Parameter<'_>| parameter.is_required && named[parameter.name].is_empty();
        if let Some(missing) = parameters.iter().find(is_missing) {
            return Err(error!(
                Operand,
                "the macro needs an argument for `{}`",
                excerpt(missing.name)
            ));
        }
        Ok(named)
    }

    /// `body` with `bindings` put in, for the statement at `call`.
    fn expansion(
        &mut self,
        body: Cursor<'a>,
        bindings: &Bindings<'a>,
        call: Place,
    ) -> Result<Cursor<'a>> {
        let mut rest = body.rest();
        let mut text = Vec::new();
        self.charge(4 * OVERHEAD + rest.len() as u64)?;
        if self.macros.is_alternate {
            rest = self.with_backslashes(rest, &bindings.named)?;
        }
        while let Some(backslash) = rest.iter().position(|&byte| byte == b'\\') {
            text.extend_from_slice(&rest[..backslash]);
            let len_before = text.len();
            let after = &rest[backslash + 1..];
            let name = &after[..after.iter().take_while(|&&byte| IN_NAME.contains(byte)).count()];
            rest = match (bindings.named.get(name), after) {
                (Some(argument), _) => {
                    text.extend_from_slice(argument);
                    &after[name.len()..]
                }
                // This only ends a name.
                (None, [b'(', b')', rest @ ..]) => rest,
                (None, [counter @ (b'@' | b'+'), rest @ ..]) => {
                    let count = if *counter == b'@' { self.macros.calls } else { bindings.count };
                    write!(text, "{count}").expect("a vector takes any bytes");
                    rest
                }
                (None, _) => {
                    text.push(b'\\');
                    after
                }
            };
            self.charge((text.len() - len_before) as u64)?;
        }
        text.extend_from_slice(rest);
        let text = self.parser.arena.alloc_slice_copy(&text);
        self.sources.add(text, Origin::Expansion { body: body.place(), call })
    }

    /// `count`, and then the body.
    pub(super) fn repeat(&mut self, start: Place) -> Result<()> {
        let count = self.parser.bounded("the count", 0..=i64::MAX).and_then(|count| {
            self.parser.cursor.expect_end("statement")?;
            Ok(count as u64)
        });
        let header = self.parser.cursor.since(start);
        let body = self.body(start, Control::EndRepeat)?;
        let count = count?;
        let cost = count.saturating_mul(OVERHEAD + body.rest().len() as u64);
        self.charge(cost).map_err(|error| error.at(header))?;
        let has_counter = body.rest().windows(2).any(|pair| pair == b"\\+");
        for count in 0..count {
            let bindings = Bindings { named: HashMap::new(), count };
            let text = if has_counter { self.expansion(body, &bindings, start)? } else { body };
            self.read_text(text)?;
            if self.stop.is_some() {
                break;
            }
        }
        Ok(())
    }

    /// `name, values`, and then a body to read once for each value, or for each of their characters.
    pub(super) fn for_each(&mut self, start: Place, is_by_character: bool) -> Result<()> {
        let name = self.parser.name();
        let mut values = Vec::new();
        self.parser.cursor.eat(b',');
        while !self.parser.cursor.is_at_end_of_statement() {
            let value = self.argument()?;
            // Charged for now, so that a list which is too long is never held.
            if is_by_character && !value.is_empty() {
                self.charge(value.len() as u64 * OVERHEAD)?;
                values.extend(value.chunks(1));
            } else {
                self.charge(OVERHEAD)?;
                values.push(value);
            }
            self.parser.cursor.eat(b',');
        }
        let body = self.body(start, Control::EndRepeat)?;
        let name = name?.text;
        if values.is_empty() {
            values.push(b"");
        }
        for (value, count) in values.into_iter().zip(0..) {
            self.charge(name.len() as u64)?;
            let bindings = Bindings { named: HashMap::from([(name, value)]), count };
            let text = self.expansion(body, &bindings, start)?;
            self.read_text(text)?;
            if self.stop.is_some() {
                break;
            }
        }
        Ok(())
    }
}

/// Returns the first word of a statement that is not a label, and its place.
fn pass_labels_and_keyword<'a>(cursor: &mut Cursor<'a>) -> (&'a [u8], Place) {
    loop {
        let place = cursor.place();
        let word = cursor.word_text();
        if word.is_empty() || !cursor.eat(b':') {
            return (word, place);
        }
    }
}

/// If `name=` is next: the name, and a cursor after the `=`.
fn peek_argument_name(mut cursor: Cursor<'_>) -> Option<(&[u8], Cursor<'_>)> {
    let name = cursor.word_text();
    let is_name = name.first().is_some_and(|first| !first.is_ascii_digit());
    let is_assigned = is_name && cursor.peek_at(1) != b'=' && cursor.eat(b'=');
    is_assigned.then_some((name, cursor))
}
