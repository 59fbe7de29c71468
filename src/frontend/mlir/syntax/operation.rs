//! Ops and their regions, in the generic form and in the custom forms that TensorFlow prints.

use alloc::vec::Vec;

use smallvec::SmallVec;

use super::names::Definition;
use super::{Attribute, Op, Parser, Region, span_of};
use crate::error::{Result, error};
use crate::frontend::mlir::ops::Kind;
use crate::ir::function::Span;
use crate::text;

impl<'a> Parser<'a> {
    /// Reads an op, and returns its number.
    pub(super) fn op(&mut self) -> Result<u32> {
        let mut names = SmallVec::<[Definition<'a>; 2]>::new();
        if self.cursor.is_at("%") {
            self.list("=", |this| this.definition().map(|definition| names.push(definition)))?;
        }
        let line = self.cursor.line;
        let is_generic = self.cursor.is_at("\"");
        let name = self.cursor.identifier("an op")?;
        let first_use = self.file.uses.len();
        let kind = Kind::named(self.file.text(name));
        let first_inner = self.file.ops.len() as u32;
        let empty = Span::default();
        let mut op = Op {
            kind,
            name,
            line,
            operands: empty,
            all_uses: empty,
            first_inner,
            results: empty,
            types: empty,
            attributes: empty,
            regions: Vec::new(),
        };
        if is_generic {
            self.generic(&mut op)?
        } else {
            self.custom(&mut op)?
        }
        self.cursor.skip_location()?;
        let index = self.file.ops.len() as u32;
        op.all_uses = span_of(first_use..self.file.uses.len());
        op.results = match names[..] {
            [] => Span::append(&mut self.names.makers, op.types.range().map(|_| Some(index))),
            _ => self.define(&names, Some(index))?,
        };
        if is_generic && op.results.len() != op.types.len() {
            let named = op.results.len();
            let typed = op.types.len();
            return Err(error!(
                InvalidIr,
                "the op names {named} results, and has types for {typed}"
            )
            .at(name.range()));
        }
        self.file.ops.push(op);
        Ok(index)
    }

    /// `(operands) <{properties}> (regions) {attributes} : type`
    fn generic(&mut self, op: &mut Op) -> Result<()> {
        op.operands = self.parenthesized_operands()?;
        let mut properties = Span::default();
        if self.cursor.eat("<") {
            properties = self.optional_attributes()?;
            self.cursor.expect(">")?;
        }
        if self.cursor.eat("(") {
            self.list(")", |this| this.region(Vec::new()).map(|region| op.regions.push(region)))?;
        }
        let attributes = self.optional_attributes()?;
        op.attributes = self.merged(properties, attributes);
        self.function_type(op)
    }

    fn function_type(&mut self, op: &mut Op) -> Result<()> {
        self.cursor.expect(":")?;
        if !self.cursor.is_at("(") {
            return Err(self.cursor.expected("the types of the operands"));
        }
        self.cursor.skip().and_then(|()| self.cursor.expect("->"))?;
        self.result_types().map(|types| op.types = types)
    }

    fn custom(&mut self, op: &mut Op) -> Result<()> {
        match op.kind {
            Kind::Graph => op.regions.push(self.region(Vec::new())?),
            Kind::Island => self.island(op)?,
            Kind::Replicate => return self.replicate(op),
            Kind::Trigger | Kind::Yield => op.operands = self.bare_operands()?,
            Kind::Call => {
                let callee = self.nameless_attribute();
                self.cursor.symbol()?;
                op.operands = self.parenthesized_operands()?;
                op.attributes =
                    self.optional_attributes().map(|attributes| self.merged(callee, attributes))?;
                return self.function_type(op);
            }
            Kind::Const => {
                self.optional_attributes()?;
                op.attributes = self.nameless_attribute();
                while !self.cursor.eat(":") {
                    self.cursor.skip()?;
                }
                return self.result_types().map(|types| op.types = types);
            }
            _ => {
                let name = text::excerpt(self.file.text(op.name));
                return Err(
                    error!(Unsupported, "the op `{name}` is not supported").at(op.name.range())
                );
            }
        }
        op.attributes = self.optional_attributes()?;
        let mut has_type = self.cursor.eat(":");
        while has_type {
            self.ty()?;
            has_type = self.cursor.eat(",");
        }
        Ok(())
    }

    fn nameless_attribute(&mut self) -> Span {
        Span::append(
            &mut self.file.attributes,
            [Attribute { name: Span::default(), value: Some(self.cursor.at as u32) }],
        )
    }

    fn island(&mut self, op: &mut Op) -> Result<()> {
        if self.cursor.is_at("(") {
            op.operands = self.parenthesized_operands()?;
        }
        let region = if self.cursor.eat_word("wraps") {
            let inner = self.nested(Self::op)?;
            let results = self.file.ops[inner as usize].results;
            let yields = Span::append(&mut self.file.uses, results.start..results.end);
            Region { ops: alloc::vec![inner], yields, ..Region::default() }
        } else {
            self.region(Vec::new())?
        };
        op.regions.push(region);
        Ok(())
    }

    /// `([%a, %b] as %own: type, %c as %shared: type) {n = 2} {…}`
    fn replicate(&mut self, op: &mut Op) -> Result<()> {
        let mut names = Vec::new();
        let mut groups = Vec::new();
        let start = self.file.uses.len();
        if self.cursor.eat("(") {
            self.list(")", |this| {
                let first = this.file.uses.len();
                if this.cursor.eat("[") {
                    this.list("]", Self::operand)?
                } else {
                    this.operand()?
                }
                groups.push((this.file.uses.len() - first) as u32);
                this.cursor.expect("as")?;
                names.push(this.block_argument_name()?);
                this.ty().map(drop)
            })?;
        }
        op.operands = span_of(start..self.file.uses.len());
        op.attributes = self.optional_attributes()?;
        op.regions.push(Region { groups, ..self.region(names)? });
        Ok(())
    }

    fn parenthesized_operands(&mut self) -> Result<Span> {
        let start = self.file.uses.len();
        self.cursor.expect("(").and_then(|()| self.list(")", Self::operand))?;
        Ok(span_of(start..self.file.uses.len()))
    }

    /// A name on the next line is another op's result.
    fn bare_operands(&mut self) -> Result<Span> {
        let start = self.file.uses.len();
        let mut has_more = self.cursor.is_at("%") && !self.cursor.starts_line;
        while has_more {
            self.operand()?;
            has_more = self.cursor.eat(",");
        }
        Ok(span_of(start..self.file.uses.len()))
    }

    /// `%name:`
    pub(super) fn block_argument_name(&mut self) -> Result<Definition<'a>> {
        let (name, span) = self.cursor.name("%")?;
        self.cursor.expect(":").map(|()| (name, span, 1))
    }

    /// `arguments` are those that the op has named already.
    pub(super) fn region(&mut self, mut arguments: Vec<Definition<'a>>) -> Result<Region> {
        self.cursor.expect("{")?;
        if self.cursor.is_at("^") {
            self.block_label(&mut arguments)?;
        }
        let scope = self.open_scope();
        let mut region = Region { arguments: self.define(&arguments, None)?, ..Region::default() };
        while !self.cursor.is_at("}") {
            let index = self.nested(Self::op)?;
            let op = &self.file.ops[index as usize];
            if op.kind == Kind::Yield {
                region.yields = op.operands;
                break;
            }
            region.ops.push(index);
        }
        if self.cursor.is_at("^") {
            return Err(error!(Unsupported, "a region of several blocks is not supported")
                .at(self.cursor.at..self.cursor.at + 1));
        }
        self.cursor.expect("}")?;
        self.close_scope(scope).map(|()| region)
    }

    fn block_label(&mut self, arguments: &mut Vec<Definition<'a>>) -> Result<()> {
        self.cursor.name("^")?;
        if self.cursor.eat("(") {
            self.list(")", |this| {
                arguments.push(this.block_argument_name()?);
                this.ty().and_then(|_| this.cursor.skip_location())
            })?;
        }
        self.cursor.expect(":")
    }
}
