//! Ops and their regions, in the generic form and in the custom forms that TensorFlow prints.

use alloc::vec::Vec;

use smallvec::SmallVec;

use super::names::Definition;
use super::{Attribute, Op, Parser, Region, span_of};
use crate::error::{Result, error};
use crate::frontend::mlir::ops::OpKind;
use crate::ir::Span;
use crate::text;

impl<'a> Parser<'a> {
    /// Reads an op, and returns its number.
    pub(super) fn op(&mut self) -> Result<u32> {
        let mut names = SmallVec::<[Definition<'a>; 2]>::new();
        if self.cursor.is_at("%") {
            self.list("=", |this| {
                names.push(this.definition()?);
                Ok(())
            })?;
        }
        let line = self.cursor.line;
        let is_generic = self.cursor.is_at("\"");
        let name = self.cursor.identifier("an op")?;
        let first_use = self.file.uses.len();
        let kind = OpKind::named(self.file.text(name));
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
            self.list(")", |this| {
                op.regions.push(this.region(Vec::new())?);
                Ok(())
            })?;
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
        self.cursor.skip()?;
        self.cursor.expect("->")?;
        op.types = self.result_types()?;
        Ok(())
    }

    fn custom(&mut self, op: &mut Op) -> Result<()> {
        match op.kind {
            OpKind::Graph => op.regions.push(self.region(Vec::new())?),
            OpKind::Island => self.island(op)?,
            OpKind::Replicate => return self.replicate(op),
            OpKind::Trigger | OpKind::Yield => op.operands = self.bare_operands()?,
            OpKind::Call => {
                let callee = self.nameless_attribute();
                self.cursor.symbol()?;
                op.operands = self.parenthesized_operands()?;
                let attributes = self.optional_attributes()?;
                op.attributes = self.merged(callee, attributes);
                return self.function_type(op);
            }
            OpKind::Const => {
                self.optional_attributes()?;
                op.attributes = self.nameless_attribute();
                while !self.cursor.eat(":") {
                    self.cursor.skip()?;
                }
                op.types = self.result_types()?;
                return Ok(());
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

    /// Notes what is next as the value of an attribute with the empty name.
    fn nameless_attribute(&mut self) -> Span {
        Span::append(
            &mut self.file.attributes,
            [Attribute { name: Span::default(), value: Some(self.cursor.offset() as u32) }],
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
        self.cursor.expect("(")?;
        self.list(")", Self::operand)?;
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
        self.cursor.expect(":")?;
        Ok(Definition { name, span, count: 1 })
    }

    /// Reads `{ … }`. `arguments` holds the block's arguments if the op has named them already.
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
            if op.kind == OpKind::Yield {
                region.yields = op.operands;
                break;
            }
            region.ops.push(index);
        }
        if self.cursor.is_at("^") {
            return Err(error!(Unsupported, "a region of several blocks is not supported")
                .at(self.cursor.offset()..self.cursor.offset() + 1));
        }
        self.cursor.expect("}")?;
        self.close_scope(scope)?;
        Ok(region)
    }

    fn block_label(&mut self, arguments: &mut Vec<Definition<'a>>) -> Result<()> {
        self.cursor.name("^")?;
        if self.cursor.eat("(") {
            self.list(")", |this| {
                arguments.push(this.block_argument_name()?);
                this.ty()?;
                this.cursor.skip_location()
            })?;
        }
        self.cursor.expect(":")
    }
}
