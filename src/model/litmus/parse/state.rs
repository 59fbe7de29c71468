//! Reads the initial state, and the names of registers and locations wherever they stand.

use alloc::vec::Vec;
use core::ops::Range;

use super::tokens::Tokens;
use crate::error::{Result, error};
use crate::isa::{Gpr, Inst, Reg, RegClass};
use crate::model::litmus::Column;
use crate::model::litmus::condition::Observed;
use crate::model::litmus::layout::{Layout, STRIDE, Type};

/// Far more than a test that can be enumerated has.
const MAX_LOCATIONS: usize = 256;

/// What the initial state says of a register.
struct Setting {
    thread: usize,
    register: Gpr,
    ty: Type,
    bits: u64,
    span: Range<usize>,
}

#[derive(Default)]
pub(super) struct State {
    pub(super) layout: Layout,
    settings: Vec<Setting>,
    /// How many threads there are, once the table is read. No location is added after that.
    threads: Option<usize>,
}

impl State {
    pub(super) fn read(tokens: &mut Tokens<'_>) -> Result<Self> {
        let mut state = Self::default();
        tokens.expect("{")?;
        while !tokens.eat("}") {
            if tokens.eat(";") {
                continue;
            }
            let ty = declared_type(tokens);
            if is_at_register(tokens) {
                state.set_register(tokens, ty.unwrap_or(Type::REGISTER))?;
            } else {
                state.set_location(tokens, ty)?;
            }
            if !matches!(tokens.scanner.peek(), Some(b';' | b'}')) {
                return Err(tokens.expected("`;` or `}`"));
            }
        }
        tokens.eat(";");
        Ok(state)
    }

    fn set_register(&mut self, tokens: &mut Tokens<'_>, ty: Type) -> Result<()> {
        let start = tokens.offset();
        let (thread, register) = register(tokens)?;
        let span = tokens.since(start);
        let bits =
            if tokens.eat("=") { self.value_of_type(tokens, Type::REGISTER)? as u64 } else { 0 };
        if self.setting(thread, register).is_some() {
            return Err(error!(Syntax, "this register is set twice").at(span));
        }
        if register == Gpr::ZERO && bits != 0 || ty.bytes > 8 {
            return Err(error!(Operand, "`{register}` cannot hold that").at(span));
        }
        self.settings.push(Setting { thread, register, ty, bits, span });
        Ok(())
    }

    fn setting(&self, thread: usize, register: Gpr) -> Option<&Setting> {
        self.settings
            .iter()
            .find(|setting| setting.thread == thread && setting.register == register)
    }

    fn set_location(&mut self, tokens: &mut Tokens<'_>, ty: Option<Type>) -> Result<()> {
        let start = tokens.offset();
        let (number, elements) = self.location(tokens)?;
        let span = tokens.since(start);
        let location = &mut self.layout.locations[number];
        if ty.is_some() && location.ty.is_some() {
            return Err(error!(Syntax, "`{}` is declared twice", location.name).at(span));
        }
        if let Some(ty) = ty {
            if elements.is_some_and(|count| count == 0 || count > STRIDE / u64::from(ty.bytes)) {
                return Err(error!(Limit, "an array has from 1 to {STRIDE} bytes").at(span));
            }
            // `x=300; char x` is as wrong as `char x=300`.
            if location.initial.iter().any(|&bits| !ty.stands_for(bits, bits.cast_signed())) {
                let error =
                    error!(Operand, "the value of `{}` does not fit this type", location.name);
                return Err(error.at(span));
            }
            location.ty = Some(ty);
            location.elements = elements;
        } else if elements.is_some() {
            return Err(error!(Syntax, "an array needs a type")
                .at(span)
                .with_help("`int a[2]={1,2}`"));
        }
        if !tokens.eat("=") {
            return Ok(());
        }
        if !location.initial.is_empty() {
            return Err(error!(Syntax, "`{}` is set twice", location.name).at(span));
        }
        let ty = location.ty.unwrap_or(Type::REGISTER);
        let count = location.elements.unwrap_or(1);
        let is_list = tokens.eat("{");
        let mut initial = Vec::new();
        while initial.is_empty() || is_list && (initial.len() as u64) < count && tokens.eat(",") {
            initial.push(self.value_of_type(tokens, ty)?);
        }
        self.layout.locations[number].initial = initial;
        if is_list { tokens.expect("}") } else { Ok(()) }
    }

    /// Gives each thread's code its registers.
    pub(super) fn columns(&mut self, code: Vec<Vec<Option<Inst>>>) -> Result<Vec<Column>> {
        self.threads = Some(code.len());
        let column = |code| Column { code, registers: Vec::new() };
        let mut columns: Vec<Column> = code.into_iter().map(column).collect();
        for Setting { thread, register, bits, span, .. } in &self.settings {
            self.check_thread(*thread, span.clone())?;
            columns[*thread].registers.push((*register, *bits));
        }
        Ok(columns)
    }

    fn check_thread(&self, thread: usize, span: Range<usize>) -> Result<()> {
        if self.threads.is_some_and(|count| thread >= count) {
            return Err(error!(Symbol, "the table has no `P{thread}`").at(span));
        }
        Ok(())
    }

    /// `1:$t0`, `x`, `[x]` or `a[1]`.
    pub(super) fn observed(&mut self, tokens: &mut Tokens<'_>) -> Result<Observed> {
        let start = tokens.offset();
        match self.observed_whole(tokens)?[..] {
            [observed] => Ok(observed),
            _ => Err(error!(Syntax, "an array has no one value")
                .at(tokens.since(start))
                .with_help("name an element, as in `a[0]`")),
        }
    }

    /// Like [`observed`](Self::observed), but the name of an array stands for all its elements.
    pub(super) fn observed_whole(&mut self, tokens: &mut Tokens<'_>) -> Result<Vec<Observed>> {
        let start = tokens.offset();
        if is_at_register(tokens) {
            let (thread, register) = register(tokens)?;
            self.check_thread(thread, tokens.since(start))?;
            let ty = self.setting(thread, register).map_or(Type::REGISTER, |setting| setting.ty);
            return Ok([Observed::Register { thread, register, ty }].into());
        }
        let (location, element) = self.location(tokens)?;
        let count = self.layout.locations[location].elements.unwrap_or(1);
        let elements = match element {
            None => 0..count,
            Some(element) if element < count => element..element + 1,
            Some(_) => {
                return Err(error!(Operand, "there is no such element").at(tokens.since(start)));
            }
        };
        Ok(elements.map(|element| Observed::Memory { location, element }).collect())
    }

    /// `x`, `[x]` or `a[1]`: the number of the location, and that in the brackets after it.
    fn location(&mut self, tokens: &mut Tokens<'_>) -> Result<(usize, Option<u64>)> {
        let is_bracketed = tokens.eat("[");
        let number = self.name(tokens)?;
        let mut element = None;
        if tokens.eat("[") {
            element = Some(u64::try_from(tokens.number()?).unwrap_or(u64::MAX));
            tokens.expect("]")?;
        }
        if is_bracketed {
            tokens.expect("]")?;
        }
        Ok((number, element))
    }

    fn name(&mut self, tokens: &mut Tokens<'_>) -> Result<usize> {
        let start = tokens.offset();
        if !tokens
            .peek_word()
            .starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        {
            return Err(tokens.expected("a location such as `x`, or a register such as `0:$t0`"));
        }
        let name = tokens.word();
        let known = self.layout.locations.len();
        let number = self.layout.number(name);
        if number == known && self.threads.is_some() {
            let error = error!(Symbol, "the initial state has no location `{name}`");
            return Err(error.at(tokens.since(start)));
        }
        if number == MAX_LOCATIONS {
            let error = error!(Limit, "a test has at most {MAX_LOCATIONS} locations");
            return Err(error.at(tokens.since(start)));
        }
        Ok(number)
    }

    /// A number, or the address of a location.
    pub(super) fn value(&mut self, tokens: &mut Tokens<'_>) -> Result<i128> {
        if tokens.is_at_number() {
            return tokens.number();
        }
        tokens.eat("&");
        if tokens.peek_word().is_empty() {
            return Err(tokens.expected("a number or a location"));
        }
        Ok(Layout::address(self.name(tokens)?).into())
    }

    fn value_of_type(&mut self, tokens: &mut Tokens<'_>, ty: Type) -> Result<u128> {
        let start = tokens.offset();
        let number = self.value(tokens)?;
        let bits = number.cast_unsigned();
        if ty.stands_for(bits, number) {
            return Ok(bits);
        }
        Err(error!(Operand, "this does not fit in {} bits", 8 * ty.bytes).at(tokens.since(start)))
    }
}

/// The type that a declaration begins with, if it has one.
fn declared_type(tokens: &mut Tokens<'_>) -> Option<Type> {
    let ty = Type::named(tokens.peek_word())?;
    tokens.word();
    let mut is_pointer = false;
    while tokens.eat("*") {
        is_pointer = true;
    }
    Some(if is_pointer { Type::REGISTER } else { ty })
}

fn is_at_register(tokens: &Tokens<'_>) -> bool {
    let mut ahead = *tokens;
    !ahead.word().is_empty() && ahead.eat(":")
}

/// `1:$t0` or `P1:t0`.
fn register(tokens: &mut Tokens<'_>) -> Result<(usize, Gpr)> {
    let thread = tokens.peek_word().trim_start_matches('P').parse();
    let thread = thread.map_err(|_| tokens.expected("the number of a thread"))?;
    tokens.word();
    tokens.expect(":")?;
    match Reg::from_bare_name(tokens.peek_word().trim_start_matches('$').as_bytes()) {
        Some(register) if register.class() == RegClass::Gpr => {
            tokens.word();
            Ok((thread, Gpr(register.number())))
        }
        _ => Err(tokens.expected("a general register")),
    }
}
