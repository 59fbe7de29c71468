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
use crate::frontend::llvm::tokens::Tokens;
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
        Self { ty, parts: Parts::from_slice(&[value]) }
    }
}

/// What `%name` stands for.
#[derive(Clone, Copy)]
struct Local<'a> {
    meaning: Meaning,
    /// Its first use, for as long as it has no definition.
    early_use: Option<Token<'a>>,
}

#[derive(Clone, Copy)]
enum Meaning {
    /// Holds a span of `Locals::parts`.
    Value(Ty, Span),
    Block(Block),
}

#[derive(Default)]
pub(super) struct Locals<'a> {
    /// Each name's index into `locals`.
    indices: HashMap<LocalName<'a>, u32>,
    /// In order of first appearance, which makes the first error the first in the text.
    locals: Vec<Local<'a>>,
    parts: Vec<Value>,
    /// What the next value or block without a name is called.
    next_number: u32,
    has_placeholders: bool,
}

impl<'a> Locals<'a> {
    pub(super) fn clear(&mut self) {
        // Clearing takes time in proportion to the capacity, which one huge function may have raised.
        self.indices.clear();
        self.indices.shrink_to(2 * self.locals.len().max(64));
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
    fn index_of(&mut self, name: LocalName<'a>) -> usize {
        *self.indices.entry(name).or_insert(self.locals.len() as u32) as usize
    }

    /// The index of the name of a definition. A definition without a name gets the next number.
    fn index_to_define(&mut self, token: Option<Token<'a>>) -> usize {
        let name = token.map_or(LocalName::Number(self.next_number), |token| token.local_name());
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
        let meaning = Meaning::Value(ty, Span::append(&mut self.parts, parts.iter().copied()));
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
            return Err(wrong_type(context, early_use, ty, used_as));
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
            self.locals.push(Local { meaning, early_use: Some(name) });
        }
        match self.locals[index].meaning {
            Meaning::Block(block) => Ok(block),
            Meaning::Value(..) => {
                Err(error!(InvalidIr, "`{}` is not a block", tokens.spelling(name)).at(name.span()))
            }
        }
    }

    /// The scalars of the value that `name` names, whose type must be `ty`.
    pub(super) fn value(
        &mut self,
        name: Token<'a>,
        ty: Ty,
        context: &mut Context<'_>,
        builder: &mut Builder,
    ) -> Result<&[Value]> {
        let index = self.index_of(name.local_name());
        if index == self.locals.len() {
            let leaves = context.types.leaves(ty)?;
            let placeholders = leaves.iter().map(|&(ty, _)| builder.value(ty, Def::Forward(None)));
            let meaning = Meaning::Value(ty, Span::append(&mut self.parts, placeholders));
            self.locals.push(Local { meaning, early_use: Some(name) });
            self.has_placeholders = true;
        }
        match self.locals[index].meaning {
            Meaning::Value(actual, parts) if actual == ty => Ok(&self.parts[parts.range()]),
            Meaning::Value(actual, _) => Err(wrong_type(context, name, actual, ty)),
            Meaning::Block(_) => {
                let spelling = context.tokens.spelling(name);
                Err(error!(InvalidIr, "`{spelling}` is a block, not a value").at(name.span()))
            }
        }
    }

    pub(super) fn check_all_defined(&self, tokens: &Tokens<'_>) -> Result<()> {
        match self.locals.iter().find_map(|local| local.early_use) {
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
            function.operands[index] = resolve(function, function.operands[index]);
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
