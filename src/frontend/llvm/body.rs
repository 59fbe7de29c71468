//! A function's body: its names, its blocks, and operands that refer ahead.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::constant::Constant;
use super::control::Phis;
use super::expression::Expression;
use super::function::Header;
use super::lexer::{Kind, Token};
use super::parser::{Parser, decimal};
use super::types::Ty;
use crate::error::{Result, error};
use crate::ir::function::{Def, Span};
use crate::ir::{Block, Builder, Global, Type, Value};

/// The scalars of one LLVM value.
pub(super) type Parts = SmallVec<[Value; 2]>;

/// The result of an instruction.
pub(super) struct Typed(pub(super) Ty, pub(super) Parts);

impl Typed {
    pub(super) fn void() -> Self {
        Self(Ty::VOID, Parts::new())
    }

    pub(super) fn scalar(ty: Ty, value: Value) -> Self {
        Self(ty, Parts::from_slice(&[value]))
    }
}

/// What `%name` stands for.
#[derive(Clone, Copy)]
struct Local<'a> {
    meaning: Meaning,
    /// Its first use, while it has no definition.
    awaited: Option<Token<'a>>,
}

#[derive(Clone, Copy)]
enum Meaning {
    /// A span of `Locals::parts`.
    Value(Ty, Span),
    Block(Block),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Name<'a> {
    Number(u32),
    Text(Cow<'a, [u8]>),
}

#[derive(Default)]
pub(super) struct Locals<'a> {
    ids: HashMap<Name<'a>, u32>,
    /// In order of first appearance, which makes the first error the first in the text.
    locals: Vec<Local<'a>>,
    parts: Vec<Value>,
    /// What the next value or block without a name is called.
    next_number: u32,
    pub(super) phis: Phis<'a>,
}

pub(super) struct Body<'p, 'a> {
    pub(super) p: &'p mut Parser<'a>,
    pub(super) b: Builder,
    pub(super) global: Global,
    pub(super) result: Ty,
    has_forward_values: bool,
}

impl<'a> Parser<'a> {
    pub(super) fn body(&mut self, header: Header<'a>) -> Result<Builder> {
        self.locals.clear();
        let Header { global, signature, params, result } = header;
        let mut body =
            Body { p: self, b: Builder::new(signature), global, result, has_forward_values: false };
        let mut values = &Parts::from_slice(body.b.params(Block::ENTRY))[..];
        for (ty, name) in params {
            let pieces = body.p.types.pieces(ty)?;
            let parts =
                body.received(&pieces, values.split_off(..pieces.len()).unwrap_or_default());
            body.define(name, Typed(ty, parts))?;
            body.check_expansion()?;
        }
        body.blocks()?;
        body.finish()
    }
}

impl<'a> Locals<'a> {
    fn clear(&mut self) {
        // Clearing takes time in proportion to the capacity, which one huge function may have raised.
        self.ids.clear();
        self.ids.shrink_to(2 * self.locals.len().max(64));
        self.locals.clear();
        self.parts.clear();
        self.next_number = 0;
        self.phis.clear();
    }

    /// The index of a name. One that is new gets the length of `locals`, to be pushed next.
    fn id(&mut self, name: Name<'a>) -> usize {
        *self.ids.entry(name).or_insert(self.locals.len() as u32) as usize
    }

    /// The name of a definition. One that has none gets the next number.
    fn name_to_define(&mut self, token: Option<Token<'a>>) -> Name<'a> {
        let name = token.map_or(Name::Number(self.next_number), name_of);
        if let Name::Number(number) = name {
            self.next_number = number.saturating_add(1);
        }
        name
    }
}

pub(super) fn name_of(token: Token<'_>) -> Name<'_> {
    let is_quoted = token.span().len() > token.text.len() + 1;
    match decimal(token.text).and_then(|number| u32::try_from(number).ok()) {
        Some(number) if !is_quoted => Name::Number(number),
        _ if is_quoted => Name::Text(token.unescaped()),
        _ => Name::Text(Cow::Borrowed(token.text)),
    }
}

impl<'a> Body<'_, 'a> {
    fn blocks(&mut self) -> Result<()> {
        self.p.expect(b'{')?;
        self.begin_block(Some(Block::ENTRY))?;
        loop {
            while !self.statement()? {}
            if self.p.eat(b'}') {
                return Ok(());
            }
            self.begin_block(None)?;
        }
    }

    /// Reads one instruction, and tells whether it ended the block.
    fn statement(&mut self) -> Result<bool> {
        while self.p.token.kind == Kind::Hash {
            self.p.advance();
            self.p.skip_brackets()?;
        }
        self.b.line = self.p.token.line;
        let name = (self.p.token.kind == Kind::Local).then(|| self.p.advance());
        name.map_or(Ok(()), |_| self.p.expect(b'='))?;
        let span = self.p.token.span();
        let result = self.instruction().map_err(|error| error.at(span.clone()))?;
        self.check_expansion().map_err(|error| error.at(span))?;
        while self.p.eat(b',') {
            self.p.attachment(None)?;
        }
        match name {
            Some(name) if result.0 == Ty::VOID => {
                return Err(
                    error!(InvalidIr, "this instruction has no result to name").at(name.span())
                );
            }
            _ if result.0 != Ty::VOID => self.define(name, result)?,
            _ => {}
        }
        Ok(self
            .b
            .function
            .insts_of(self.b.current())
            .last()
            .is_some_and(|last| last.op.edges().is_some()))
    }

    /// The values and operands that the function has expanded to so far.
    fn expanded(&self) -> usize {
        self.b.function.values.len() + self.b.function.operands.len() + self.p.locals.parts.len()
    }

    /// Lists of operands can be far longer than their text too, so they are checked as they grow.
    pub(super) fn check_expansion(&self) -> Result<()> {
        if self.expanded() + self.p.locals.phis.len() > self.p.expansion_left {
            return Err(Parser::too_much_expansion());
        }
        Ok(())
    }

    fn begin_block(&mut self, entry: Option<Block>) -> Result<()> {
        let label = (self.p.token.kind == Kind::Label).then(|| self.p.advance());
        let name = self.p.locals.name_to_define(label);
        let id = self.p.locals.id(name);
        let block = match self.p.locals.locals.get_mut(id) {
            None => {
                let block = entry.unwrap_or_else(|| self.b.block(&[]));
                self.p.locals.locals.push(Local { meaning: Meaning::Block(block), awaited: None });
                block
            }
            Some(Local { meaning: Meaning::Block(block), awaited: awaited @ Some(_) }) => {
                *awaited = None;
                *block
            }
            Some(_) => return Err(self.taken(label)),
        };
        // The entry block is current already, and may have begun with the loads of wide arguments.
        if entry.is_none() {
            self.b.switch_to(block);
        }
        Ok(())
    }

    fn define(&mut self, token: Option<Token<'a>>, Typed(ty, parts): Typed) -> Result<()> {
        let locals = &mut self.p.locals;
        let name = locals.name_to_define(token);
        let id = locals.id(name);
        let local = Local {
            meaning: Meaning::Value(ty, Span::append(&mut locals.parts, parts.iter().copied())),
            awaited: None,
        };
        match locals.locals.get_mut(id).map(|known| core::mem::replace(known, local)) {
            None => locals.locals.push(local),
            Some(Local {
                meaning: Meaning::Value(used_as, stand_ins),
                awaited: Some(first_use),
            }) => {
                self.check_type(first_use, ty, used_as)?;
                for (stand_in, part) in self.p.locals.parts[stand_ins.range()].iter().zip(parts) {
                    self.b.function.values[stand_in.index()].def = Def::Forward(Some(part));
                }
            }
            Some(_) => return Err(self.taken(token)),
        }
        Ok(())
    }

    fn taken(&self, name: Option<Token<'_>>) -> crate::Error {
        let token = name.unwrap_or(self.p.token);
        let name = name.map_or("the number of this unnamed value or block".into(), |name| {
            alloc::format!("`{}`", self.p.spelling(name))
        });
        error!(InvalidIr, "{name} already stands for something else").at(token.span())
    }

    fn check_type(&self, name: Token<'_>, actual: Ty, wanted: Ty) -> Result<()> {
        if actual == wanted {
            return Ok(());
        }
        let actual = self.p.types.name(actual);
        let wanted = self.p.types.name(wanted);
        Err(error!(InvalidIr, "`{}` has type `{actual}`, not `{wanted}`", self.p.spelling(name))
            .at(name.span()))
    }

    /// `%name`, as a block.
    pub(super) fn block(&mut self) -> Result<Block> {
        let token = self.p.expect_kind(Kind::Local, "a block")?;
        let id = self.p.locals.id(name_of(token));
        if id == self.p.locals.locals.len() {
            self.p
                .locals
                .locals
                .push(Local { meaning: Meaning::Block(self.b.block(&[])), awaited: Some(token) });
        }
        match self.p.locals.locals[id].meaning {
            Meaning::Block(block) => Ok(block),
            Meaning::Value(..) => {
                Err(error!(InvalidIr, "`{}` is not a block", self.p.spelling(token))
                    .at(token.span()))
            }
        }
    }

    /// `%name`, as a value. One that is not defined yet gets stand-ins.
    fn local(&mut self, ty: Ty) -> Result<&[Value]> {
        let token = self.p.advance();
        let id = self.p.locals.id(name_of(token));
        if id == self.p.locals.locals.len() {
            let leaves = self.p.types.leaves(ty)?;
            let stand_ins = leaves.iter().map(|&(ty, _)| self.b.value(ty, Def::Forward(None)));
            let meaning = Meaning::Value(ty, Span::append(&mut self.p.locals.parts, stand_ins));
            self.p.locals.locals.push(Local { meaning, awaited: Some(token) });
            self.has_forward_values = true;
        }
        match self.p.locals.locals[id].meaning {
            Meaning::Value(actual, parts) => {
                self.check_type(token, actual, ty).map(|()| &self.p.locals.parts[parts.range()])
            }
            Meaning::Block(_) => {
                Err(error!(InvalidIr, "`{}` is a block, not a value", self.p.spelling(token))
                    .at(token.span()))
            }
        }
    }

    /// An operand of a scalar type.
    pub(super) fn value(&mut self, ty: Ty) -> Result<Value> {
        let scalar = ty.scalar().ok_or_else(|| self.p.types.no_values(ty))?;
        if self.p.token.kind == Kind::Local {
            return self.local(ty).map(|parts| parts[0]);
        }
        self.p.scalar_operand(ty).map(|constant| self.operand_value(scalar, constant))
    }

    fn operand_value(&mut self, ty: Type, constant: Option<Constant>) -> Value {
        match constant {
            Some(constant) => self.constant_value(ty, constant),
            None => self.b.value(ty, Def::Undefined),
        }
    }

    fn constant_value(&mut self, ty: Type, constant: Constant) -> Value {
        match constant {
            Constant::Bits(bits) => self.b.constant(ty, bits as i128),
            Constant::Address(global, offset) => self.b.value(ty, Def::Global(global, offset)),
            Constant::Expression(index) => {
                let Expression { op, operands } = self.p.expressions[index as usize].clone();
                let values: Parts = operands
                    .into_iter()
                    .map(|(ty, operand)| self.constant_value(ty, operand))
                    .collect();
                self.b.expression(op, &values, ty)
            }
        }
    }

    /// A scalar operand after its type.
    pub(super) fn typed_value(&mut self) -> Result<(Ty, Value)> {
        let (ty, _) = self.p.scalar_type()?;
        Ok((ty, self.value(ty)?))
    }

    /// A scalar operand after its type, which must be `ty`.
    pub(super) fn value_of_type(&mut self, ty: Ty) -> Result<Value> {
        self.p.expect_type(ty)?;
        self.value(ty)
    }

    /// An operand of any type.
    pub(super) fn parts(&mut self, ty: Ty) -> Result<Parts> {
        if ty.scalar().is_some() || ty == Ty::VOID {
            return self.value(ty).map(|value| Parts::from_slice(&[value]));
        }
        let leaves = self.p.types.leaves(ty)?;
        if self.p.token.kind == Kind::Local {
            return self.local(ty).map(Parts::from_slice);
        }
        let mut constants = Vec::new();
        self.p.aggregate_operand(ty, &mut constants)?;
        Ok(leaves
            .iter()
            .zip(constants)
            .map(|(&(ty, _), constant)| self.operand_value(ty, constant))
            .collect())
    }

    /// An operand of any type, after that type.
    pub(super) fn typed_parts(&mut self) -> Result<Typed> {
        let span = self.p.token.span();
        let ty = self.p.ty()?;
        self.parts(ty).map(|parts| Typed(ty, parts)).map_err(|error| error.at(span))
    }

    fn finish(mut self) -> Result<Builder> {
        if let Some(name) = self.p.locals.locals.iter().find_map(|local| local.awaited) {
            return Err(
                error!(InvalidIr, "`{}` is not defined", self.p.spelling(name)).at(name.span())
            );
        }
        self.connect_phis()?;
        self.check_expansion()?;
        self.p.expansion_left -= self.expanded();
        if self.has_forward_values {
            (0..self.b.function.operands.len()).for_each(|index| self.resolve_operand(index));
        }
        Ok(self.b)
    }

    /// Replaces a stand-in with its value. `freeze` and the like yield their operand, so stand-ins
    /// can form chains, and in unreachable code cycles. The verifier refuses what is left of those.
    fn resolve_operand(&mut self, index: usize) {
        let function = &mut self.b.function;
        let mut value = function.operands[index];
        let mut chain = Parts::new();
        while let Def::Forward(Some(next)) = function.def(value) {
            function.values[value.index()].def = Def::Forward(None);
            chain.push(value);
            value = next;
        }
        chain
            .into_iter()
            .filter(|&link| link != value)
            .for_each(|link| function.values[link.index()].def = Def::Forward(Some(value)));
        function.operands[index] = value;
    }
}
