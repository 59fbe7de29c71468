//! The names of a function's values and blocks, which may be used before they are defined.
//!
//! A value that is used too early gets a placeholder for each of its scalars: a `Def::Forward`, which the
//! definition points at the real value.

use alloc::format;
use alloc::vec::Vec;

use hashbrown::HashMap;

use crate::error::{Error, Result, error};
use crate::frontend::llvm::context::Context;
use crate::frontend::llvm::lexer::{LocalName, Token};
use crate::frontend::llvm::tokens::{Mark, Tokens};
use crate::frontend::llvm::types::Ty;
use crate::ir::function::{Def, Function};
use crate::ir::legalize::Parts;
use crate::ir::{Block, Builder, Span, Value};

/// One value of LLVM's, as the scalars that it is split into.
pub(super) struct Typed {
    pub(super) ty: Ty,
    pub(super) parts: Parts,
}

impl Typed {
    pub(super) fn void() -> Self {
        Self { ty: Ty::VOID, parts: Parts::new() }
    }

    pub(super) fn scalar(ty: Ty, value: Value) -> Self {
        Self { ty, parts: Parts::from_buf_and_len([value; 2], 1) }
    }
}

/// What `%name` stands for.
#[derive(Clone, Copy)]
struct Local {
    meaning: Meaning,
    /// Its first use, for as long as it has no definition.
    early_use: Option<Mark>,
}

#[derive(Clone, Copy)]
enum Meaning {
    /// Holds a span of `Locals::parts`.
    Value(Ty, Span),
    Block(Block),
}

/// Larger numbers are looked up as any other name is.
const NUMBERED: u32 = 1 << 20;

#[derive(Default)]
pub(super) struct Locals<'a> {
    /// Each name's index into `locals`, unless `numbered` has it.
    indices: HashMap<LocalName<'a>, u32>,
    /// By number: the function that has used it last, and its index into `locals` there.
    numbered: Vec<(u32, u32)>,
    /// Counts the functions, so that `numbered` need not be cleared.
    function: u32,
    /// In order of first appearance, which makes the first error the first in the text.
    locals: Vec<Local>,
    parts: Vec<Value>,
    /// What the next value or block without a name is called.
    next_number: u32,
    has_placeholders: bool,
}

impl<'a> Locals<'a> {
    pub(super) fn clear(&mut self) {
        // Clearing takes time in proportion to the capacity, which one huge function may have raised.
        let count = self.indices.len();
        self.indices.clear();
        self.indices.shrink_to(2 * count);
        self.function += 1;
        self.locals.clear();
        self.parts.clear();
        self.next_number = 0;
        self.has_placeholders = false;
    }

    /// How many scalars the names stand for.
    pub(super) fn part_count(&self) -> usize {
        self.parts.len()
    }

    /// The index of a name. One that is new gets the length of `locals`, and must be pushed next.
    #[inline(always)]
    fn index_of(&mut self, name: LocalName<'a>) -> usize {
        if let LocalName::Number(number) = name
            && let Some((function, index)) = self.numbered.get_mut(number as usize)
        {
            if *function != self.function {
                *function = self.function;
                *index = self.locals.len() as u32;
            }
            return *index as usize;
        }
        self.index_of_any(name)
    }

    #[inline(never)]
    fn index_of_any(&mut self, name: LocalName<'a>) -> usize {
        if let LocalName::Number(number @ ..NUMBERED) = name {
            self.numbered.resize((number + 1).next_power_of_two() as usize, (0, 0));
            return self.index_of(name);
        }
        *self.indices.entry(name).or_insert(self.locals.len() as u32) as usize
    }

    /// The index of the name of a definition. A definition without a name gets the next number.
    #[inline(always)]
    fn index_to_define(&mut self, token: Option<Token<'a>>) -> usize {
        let name = match token {
            Some(token) => token.local_name(),
            None => LocalName::Number(self.next_number),
        };
        if let LocalName::Number(number) = name {
            self.next_number = number.saturating_add(1);
        }
        self.index_of(name)
    }

    /// The block that begins at `label`. `make` makes it, unless a use has done so already.
    pub(super) fn define_block(
        &mut self,
        label: Option<Token<'a>>,
        tokens: &Tokens<'_>,
        make: impl FnOnce() -> Block,
    ) -> Result<Block> {
        let index = self.index_to_define(label);
        match self.locals.get_mut(index) {
            None => {
                let block = make();
                self.locals.push(Local { meaning: Meaning::Block(block), early_use: None });
                Ok(block)
            }
            Some(Local { meaning: Meaning::Block(block), early_use: early_use @ Some(_) }) => {
                *early_use = None;
                Ok(*block)
            }
            Some(_) => Err(already_defined(tokens, label)),
        }
    }

    pub(super) fn define_value(
        &mut self,
        name: Option<Token<'a>>,
        Typed { ty, parts }: Typed,
        context: &Context<'_>,
        function: &mut Function,
    ) -> Result<()> {
        let index = self.index_to_define(name);
        let start = self.parts.len() as u32;
        match *parts {
            [only] => self.parts.push(only),
            _ => self.parts.extend_from_slice(&parts),
        }
        let meaning = Meaning::Value(ty, Span { start, end: self.parts.len() as u32 });
        let defined = Local { meaning, early_use: None };
        let Some(known) = self.locals.get_mut(index) else {
            self.locals.push(defined);
            return Ok(());
        };
        let Local { meaning: Meaning::Value(used_as, placeholders), early_use: Some(early_use) } =
            core::mem::replace(known, defined)
        else {
            return Err(already_defined(&context.tokens, name));
        };
        if ty != used_as {
            return Err(wrong_type(context, context.tokens.at(early_use).peek(), ty, used_as));
        }
        for (placeholder, part) in self.parts[placeholders.range()].iter().zip(parts) {
            function.values[placeholder.index()].def = Def::Forward(Some(part));
        }
        Ok(())
    }

    /// The block that `name` names.
    pub(super) fn block(
        &mut self,
        name: Token<'a>,
        tokens: &Tokens<'_>,
        builder: &mut Builder,
    ) -> Result<Block> {
        let index = self.index_of(name.local_name());
        if index == self.locals.len() {
            let meaning = Meaning::Block(builder.block(&[]));
            self.locals.push(Local { meaning, early_use: Some(name.mark()) });
        }
        match self.locals[index].meaning {
            Meaning::Block(block) => Ok(block),
            Meaning::Value(..) => {
                Err(error!(InvalidIr, "`{}` is not a block", tokens.spelling(name)).at(name.span()))
            }
        }
    }

    /// The scalars of the value that `name` names, whose type must be `ty`.
    #[inline]
    pub(super) fn value(
        &mut self,
        name: Token<'a>,
        ty: Ty,
        context: &mut Context<'_>,
        builder: &mut Builder,
    ) -> Result<&[Value]> {
        let index = self.index_of(name.local_name());
        if index == self.locals.len() {
            self.add_placeholders(name, ty, context, builder)?;
        }
        match self.locals[index].meaning {
            Meaning::Value(actual, parts) if actual == ty => Ok(&self.parts[parts.range()]),
            Meaning::Value(actual, _) => Err(wrong_type(context, name, actual, ty)),
            Meaning::Block(_) => Err(not_a_value(&context.tokens, name)),
        }
    }

    #[inline(never)]
    fn add_placeholders(
        &mut self,
        name: Token<'a>,
        ty: Ty,
        context: &mut Context<'_>,
        builder: &mut Builder,
    ) -> Result<()> {
        let leaves = context.types.leaves(ty)?;
        let placeholders = leaves.iter().map(|&(ty, _)| builder.value(ty, Def::Forward(None)));
        let meaning = Meaning::Value(ty, Span::append(&mut self.parts, placeholders));
        self.locals.push(Local { meaning, early_use: Some(name.mark()) });
        self.has_placeholders = true;
        Ok(())
    }

    pub(super) fn check_all_defined(&self, tokens: &Tokens<'_>) -> Result<()> {
        match self.locals.iter().find_map(|local| Some(tokens.at(local.early_use?).peek())) {
            Some(name) => {
                Err(error!(InvalidIr, "`{}` is not defined", tokens.spelling(name)).at(name.span()))
            }
            None => Ok(()),
        }
    }

    /// Makes every operand that is a placeholder the value that it stands for.
    pub(super) fn replace_placeholders(&self, function: &mut Function) {
        if !self.has_placeholders {
            return;
        }
        for index in 0..function.operands.len() {
            let operand = function.operands[index];
            if matches!(function.values[operand.index()].def, Def::Forward(_)) {
                function.operands[index] = resolve(function, operand);
            }
        }
    }
}

/// The value that `value` stands for. `freeze` and the like yield their operand, so placeholders can form
/// chains, and in unreachable code cycles. The verifier refuses what is left of those.
fn resolve(function: &mut Function, mut value: Value) -> Value {
    let mut chain = Parts::new();
    while let Def::Forward(Some(next)) = function.def(value) {
        // Cutting each link ends the walk round a cycle.
        function.values[value.index()].def = Def::Forward(None);
        chain.push(value);
        value = next;
    }
    // The links now lead straight to the end, so that no chain is walked twice.
    for link in chain {
        if link != value {
            function.values[link.index()].def = Def::Forward(Some(value));
        }
    }
    value
}

#[cold]
fn already_defined(tokens: &Tokens<'_>, name: Option<Token<'_>>) -> Error {
    let subject = match name {
        Some(name) => format!("`{}`", tokens.spelling(name)),
        None => "the number of this unnamed value or block".into(),
    };
    let span = name.unwrap_or(tokens.peek()).span();
    error!(InvalidIr, "{subject} already stands for something else").at(span)
}

#[cold]
fn wrong_type(context: &Context<'_>, name: Token<'_>, actual: Ty, wanted: Ty) -> Error {
    let spelling = context.tokens.spelling(name);
    let actual = context.types.name(actual);
    let wanted = context.types.name(wanted);
    error!(InvalidIr, "`{spelling}` has type `{actual}`, not `{wanted}`").at(name.span())
}

#[cold]
fn not_a_value(tokens: &Tokens<'_>, name: Token<'_>) -> Error {
    error!(InvalidIr, "`{}` is a block, not a value", tokens.spelling(name)).at(name.span())
}
