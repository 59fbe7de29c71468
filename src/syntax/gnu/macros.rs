//! Macros and repetitions: text that is read again, with arguments put in.

use alloc::rc::Rc;
use alloc::string::ToString;
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use super::assembler::{Assembler, Stop};
use super::cursor::{Cursor, Place, is_in_name};
use super::directive::lower_case;
use super::sources::Origin;
use crate::error::{Result, error};
use crate::text;

/// What one expansion counts as beyond its text, so that empty ones are not free.
const OVERHEAD: u64 = 16;

#[derive(Default)]
pub(super) struct Macros<'a> {
    /// By name, in lower case.
    defined: HashMap<Vec<u8>, Rc<Macro<'a>>>,
    /// How many have been called, which `\@` stands for.
    calls: u64,
    /// How many are being read.
    active: u32,
    /// Whether one has ever had the name of an instruction.
    pub(super) hides_opcode: bool,
}

struct Macro<'a> {
    parameters: Vec<Parameter<'a>>,
    body: Cursor<'a>,
    /// How often this one has been called, which `\+` stands for.
    calls: core::cell::Cell<u64>,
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
    pub(super) fn is_empty(&self) -> bool {
        self.defined.is_empty()
    }
}

impl<'a> Assembler<'a> {
    pub(super) fn define_macro(&mut self, start: Place) -> Result<()> {
        let header = self.name().and_then(|name| Ok((name, self.parameters()?)));
        let body = self.body(start, &[".macro"], ".endm")?;
        let (name, parameters) = header?;
        let definition = Rc::new(Macro { parameters, body, calls: 0.into() });
        self.macros.hides_opcode |= crate::isa::Opcode::from_mnemonic(name).is_some();
        match self.macros.defined.insert(name.to_ascii_lowercase(), definition) {
            None => Ok(()),
            Some(_) => {
                Err(error!(Symbol, "the macro `{}` is already defined", text::excerpt(name))
                    .at(start as usize..start as usize + ".macro".len()))
            }
        }
    }

    /// `name[:req|:vararg][=default]`, parted by commas or blanks.
    fn parameters(&mut self) -> Result<Vec<Parameter<'a>>> {
        let mut parameters: Vec<Parameter<'a>> = Vec::new();
        let mut names = HashSet::new();
        self.cursor.eat(b',');
        while !self.cursor.is_at_end_of_statement() {
            let name = self.name()?;
            let before = self.cursor;
            let qualifier = self.cursor.eat(b':').then(|| self.cursor.word());
            if !matches!(qualifier, None | Some(b"req" | b"vararg")) {
                return Err(before.expected("`:req` or `:vararg`"));
            }
            if !names.insert(name) {
                return Err(error!(Syntax, "two parameters are called `{}`", text::excerpt(name)));
            }
            if parameters.last().is_some_and(|last| last.takes_rest) {
                return Err(error!(Syntax, "a `:vararg` parameter must be the last"));
            }
            let default = if self.cursor.eat(b'=') { self.argument() } else { b"" };
            parameters.push(Parameter {
                name,
                default,
                is_required: qualifier == Some(b"req"),
                takes_rest: qualifier == Some(b"vararg"),
            });
            self.cursor.eat(b',');
        }
        Ok(parameters)
    }

    /// The statements from the next one up to the `closer` that matches, after which it leaves the cursor.
    fn body(&mut self, start: Place, openers: &[&str], closer: &str) -> Result<Cursor<'a>> {
        self.cursor.skip_statement();
        self.cursor.next_statement();
        let first = self.cursor;
        let mut depth = 0_usize;
        while !self.cursor.is_at_end() {
            let (keyword, place) = self.cursor.keyword();
            match lower_case(keyword, &mut [0; 32]) {
                name if name == closer && depth == 0 => return Ok(first.up_to(place)),
                name if name == closer => depth -= 1,
                name => depth += usize::from(openers.contains(&name)),
            }
            self.cursor.skip_statement();
            self.cursor.next_statement();
        }
        Err(error!(Syntax, "this has no `{closer}`").at(start as usize..start as usize + 4))
    }

    /// One argument. A blank ends it, unless in parentheses or beside an operator. Quotes around it go.
    fn argument(&mut self) -> &'a [u8] {
        let start = self.cursor.place();
        let mut depth = 0_usize;
        let is_operand = |byte: u8| is_in_name(byte) || b"\"'()%\\".contains(&byte);
        while !self.cursor.is_at_end_of_statement() && (depth > 0 || self.cursor.peek() != b',') {
            let first = self.cursor.peek();
            let before = self.cursor;
            depth = (depth + usize::from(first == b'(')).saturating_sub((first == b')').into());
            self.cursor.skip_token();
            let has_gap =
                (self.cursor.place() - before.place()) as usize > Cursor::token_len(before.rest());
            if has_gap
                && depth == 0
                && is_operand(first)
                && first != b'%'
                && is_operand(self.cursor.peek())
                && !matches!(self.cursor.rest(), [b'%', b' ' | b'\t' | b'/', ..])
            {
                break;
            }
        }
        match self.without_comments(self.cursor.text_since(start)) {
            whole @ [b'"', inside @ .., b'"'] if Cursor::token_len(whole) == whole.len() => inside,
            whole => whole,
        }
    }

    pub(super) fn rest_of_statement(&mut self) -> &'a [u8] {
        let text = self.cursor.skip_statement();
        self.without_comments(text)
    }

    /// Calls the macro of this name, if there is one.
    pub(super) fn try_macro(&mut self, name: &[u8], start: Place) -> Result<bool> {
        let lower: smallvec::SmallVec<[u8; 32]> = name.iter().map(u8::to_ascii_lowercase).collect();
        let Some(called) = self.macros.defined.get(&lower[..]).cloned() else { return Ok(false) };
        let bindings = Bindings {
            named: self.arguments(&called.parameters)?,
            count: called.calls.replace(called.calls.get() + 1),
        };
        let expansion = self.expansion(called.body, &bindings, start)?;
        self.macros.calls += 1;
        self.macros.active += 1;
        let outcome = self.run(expansion);
        self.macros.active -= 1;
        self.stop.take_if(|stop| *stop == Stop::Macro);
        outcome.map(|()| true)
    }

    fn arguments(&mut self, parameters: &[Parameter<'a>]) -> Result<HashMap<&'a [u8], &'a [u8]>> {
        let cost = |parameter: &Parameter<'_>| OVERHEAD + parameter.name.len() as u64;
        self.charge(parameters.iter().map(cost).sum())?;
        let mut named: HashMap<&[u8], &[u8]> =
            parameters.iter().map(|parameter| (parameter.name, parameter.default)).collect();
        let mut positional = parameters.iter();
        let mut has_keywords = false;
        while !self.cursor.is_at_end_of_statement() {
            let mut ahead = self.cursor;
            let word = ahead.word();
            let is_keyword = word.first().is_some_and(|first| !first.is_ascii_digit())
                && ahead.peek_at(1) != b'='
                && ahead.eat(b'=');
            if is_keyword && !named.contains_key(word) {
                return Err(error!(
                    Operand,
                    "the macro has no parameter `{}`",
                    text::excerpt(word)
                ));
            }
            if has_keywords && !is_keyword {
                return Err(self.cursor.expected("`name=`, since an earlier argument is named"));
            }
            has_keywords = is_keyword;
            let (name, takes_rest) = if is_keyword {
                self.cursor = ahead;
                (word, false)
            } else {
                positional
                    .next()
                    .map(|parameter| (parameter.name, parameter.takes_rest))
                    .ok_or_else(|| self.cursor.expected("no more arguments"))?
            };
            let argument = if takes_rest { self.rest_of_statement() } else { self.argument() };
            if !argument.is_empty() {
                named.insert(name, argument);
            }
            self.cursor.eat(b',');
        }
        match parameters
            .iter()
            .find(|parameter| parameter.is_required && named[parameter.name].is_empty())
        {
            Some(missing) => Err(error!(
                Operand,
                "the macro needs an argument for `{}`",
                text::excerpt(missing.name)
            )),
            None => Ok(named),
        }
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
        while let Some(backslash) = rest.iter().position(|&byte| byte == b'\\') {
            text.extend_from_slice(&rest[..backslash]);
            let after = &rest[backslash + 1..];
            let name = &after[..after.iter().take_while(|&&byte| is_in_name(byte)).count()];
            let (replacement, len): (alloc::borrow::Cow<'_, [u8]>, usize) =
                match (after, bindings.named.get(name)) {
                    (_, Some(&argument)) => (argument.into(), name.len()),
                    ([b'(', b')', ..], _) => (b"".into(), 2),
                    ([b'@', ..], _) => (self.macros.calls.to_string().into_bytes().into(), 1),
                    ([b'+', ..], _) => (bindings.count.to_string().into_bytes().into(), 1),
                    _ => (b"\\".into(), 0),
                };
            self.charge(replacement.len() as u64)?;
            text.extend_from_slice(&replacement);
            rest = &after[len..];
        }
        text.extend_from_slice(rest);
        self.sources
            .add(self.arena.alloc_slice_copy(&text), Origin::Expansion { body: body.place(), call })
    }

    pub(super) fn purge_macro(&mut self) -> Result<()> {
        let name = self.name()?;
        self.macros
            .defined
            .remove(&name.to_ascii_lowercase())
            .map(drop)
            .ok_or_else(|| error!(Symbol, "there is no macro `{}`", text::excerpt(name)))
    }

    pub(super) fn exit_macro(&mut self) -> Result<()> {
        if self.macros.active == 0 {
            return Err(error!(Syntax, "this is not inside a macro"));
        }
        self.stop = Some(Stop::Macro);
        Ok(())
    }

    fn repeated_body(&mut self, start: Place) -> Result<Cursor<'a>> {
        self.body(start, &[".rept", ".rep", ".irp", ".irpc"], ".endr")
    }

    pub(super) fn rept(&mut self, start: Place) -> Result<()> {
        let count = self.bounded("the count", 0..=i64::MAX).and_then(|count| {
            if self.cursor.is_at_end_of_statement() {
                Ok((count as u64, self.cursor.since(start)))
            } else {
                Err(self.cursor.expected("the end of the statement"))
            }
        });
        let body = self.repeated_body(start)?;
        let (count, span) = count?;
        self.charge(count.saturating_mul(OVERHEAD + body.rest().len() as u64))
            .map_err(|error| error.at(span))?;
        let is_counting = body.rest().windows(2).any(|pair| pair == b"\\+");
        for count in 0..count {
            let cursor = if is_counting {
                self.expansion(body, &Bindings { named: HashMap::new(), count }, start)?
            } else {
                body
            };
            self.run(cursor)?;
            if self.stop.is_some() {
                break;
            }
        }
        Ok(())
    }

    /// `name, values`: once for each value, or for each of their characters.
    pub(super) fn irp(&mut self, start: Place, is_by_character: bool) -> Result<()> {
        let name = self.name();
        let mut values = Vec::new();
        self.cursor.eat(b',');
        while !self.cursor.is_at_end_of_statement() {
            let value = self.argument();
            // Charged for now, so that a list which is too long is never held.
            let count = if is_by_character { value.len().max(1) } else { 1 };
            self.charge(count as u64 * OVERHEAD)?;
            values.extend(
                value
                    .chunks(if is_by_character { 1 } else { usize::MAX })
                    .chain(value.is_empty().then_some(value)),
            );
            self.cursor.eat(b',');
        }
        let body = self.repeated_body(start)?;
        let name = name?;
        values.resize(values.len().max(1), b"");
        for (value, count) in values.into_iter().zip(0..) {
            self.charge(name.len() as u64)?;
            let cursor = self.expansion(
                body,
                &Bindings { named: [(name, value)].into_iter().collect(), count },
                start,
            )?;
            self.run(cursor)?;
            if self.stop.is_some() {
                break;
            }
        }
        Ok(())
    }
}
