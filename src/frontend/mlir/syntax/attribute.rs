//! Attributes.

use alloc::string::String;

use super::cursor::Cursor;
use super::{Attribute, File, Parser, Ty, span_of};
use crate::error::{Result, error};
use crate::ir::Span;
use crate::text::limits::MAX_DEPTH;

impl Parser<'_> {
    /// Reads a dictionary, if one is next.
    pub(super) fn optional_attributes(&mut self) -> Result<Span> {
        let start = self.file.attributes.len();
        if self.cursor.eat("{") {
            self.list("}", Self::attribute)?;
        }
        Ok(span_of(start..self.file.attributes.len()))
    }

    fn attribute(&mut self) -> Result<()> {
        let name = self.cursor.identifier("an attribute")?;
        let mut value = None;
        if self.cursor.eat("=") {
            value = Some(self.cursor.offset() as u32);
            self.cursor.skip()?;
            while !matches!(self.cursor.peek(), Some(b',' | b'}')) {
                self.cursor.skip()?;
            }
        }
        self.file.attributes.push(Attribute { name, value });
        Ok(())
    }

    /// One span for an op's properties and its attributes, which its regions' may lie between.
    pub(super) fn merged(&mut self, first: Span, second: Span) -> Span {
        if first.len() == 0 || first.end == second.start {
            return Span { start: second.start - first.len() as u32, end: second.end };
        }
        self.file.attributes.extend_from_within(first.range());
        span_of(second.start as usize..self.file.attributes.len())
    }

    /// `#name = value`, which ends with its line.
    pub(super) fn attribute_alias(&mut self) -> Result<()> {
        let (name, _) = self.cursor.name("#")?;
        self.cursor.expect("=")?;
        self.file.attribute_aliases.insert(name, self.cursor.offset() as u32);
        self.cursor.skip()?;
        while !self.cursor.starts_line && self.cursor.peek().is_some() {
            self.cursor.skip()?;
        }
        Ok(())
    }
}

/// An attribute that ops in the custom form have without a name is kept under the empty one.
impl<'a> File<'a> {
    fn find(&self, attributes: Span, name: &str) -> Option<&Attribute> {
        self.attributes[attributes.range()]
            .iter()
            .find(|attribute| self.text(attribute.name) == name.as_bytes())
    }

    pub(crate) fn has(&self, attributes: Span, name: &str) -> bool {
        self.find(attributes, name).is_some()
    }

    /// A cursor at the value, behind any aliases.
    pub(super) fn value(&self, attributes: Span, name: &str) -> Option<Cursor<'a>> {
        let mut cursor = Cursor::new(self.source, self.find(attributes, name)?.value? as usize);
        // The bound ends a cycle of aliases.
        for _ in 1..MAX_DEPTH {
            let Ok((alias, _)) = cursor.clone().name("#") else { break };
            let Some(&offset) = self.attribute_aliases.get(alias) else { break };
            cursor = Cursor::new(self.source, offset as usize);
        }
        Some(cursor)
    }

    pub(crate) fn integer(&self, attributes: Span, name: &str) -> Result<Option<i64>> {
        let read = |cursor: Cursor<'_>| {
            cursor.clone().literal().parse().map_err(|_| cursor.expected("an integer"))
        };
        self.value(attributes, name).map(read).transpose()
    }

    pub(crate) fn is_true(&self, attributes: Span, name: &str) -> bool {
        self.value(attributes, name).is_some_and(|mut cursor| cursor.eat_word("true"))
    }

    pub(crate) fn string(&self, attributes: Span, name: &str) -> Result<Option<String>> {
        self.value(attributes, name).map(|mut cursor| cursor.string()).transpose()
    }

    /// The symbol in the first of the attributes with these names that is there.
    pub(crate) fn symbol(&self, attributes: Span, names: &[&str]) -> Result<String> {
        let value = names.iter().find_map(|name| self.value(attributes, name));
        value.ok_or_else(|| error!(InvalidIr, "the attribute `{}` is missing", names[0]))?.symbol()
    }

    pub(crate) fn type_attribute(&self, attributes: Span, name: &str) -> Result<Option<Ty>> {
        self.value(attributes, name).map(|mut cursor| self.ty(&mut cursor, false)).transpose()
    }
}
