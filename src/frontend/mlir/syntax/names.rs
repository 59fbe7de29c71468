//! The names of one function's values. Within a graph, a use may come before its definition.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::{Parser, span_of};
use crate::error::{Result, error};
use crate::ir::Span;
use crate::text;

/// Far more results than any op has.
const MAX_RESULTS: u64 = 1 << 16;

#[derive(Default)]
pub(super) struct Names<'a> {
    /// The numbers of the values behind each name.
    visible: HashMap<&'a [u8], Span>,
    /// The names that the open regions have defined, in order.
    defined: Vec<&'a [u8]>,
    unresolved: Vec<Use<'a>>,
    /// By value: the op that makes it.
    pub(super) makers: Vec<Option<u32>>,
}

#[derive(Clone, Copy)]
struct Use<'a> {
    name: &'a [u8],
    span: Span,
    /// What follows its `#`.
    result: u64,
    /// Its place in `File::uses`.
    slot: usize,
}

/// `%name`, or `%name:count`.
#[derive(Clone, Copy)]
pub(super) struct Definition<'a> {
    pub(super) name: &'a [u8],
    pub(super) span: Span,
    pub(super) count: u32,
}

/// How long the lists of `Names` were before a region.
pub(super) struct Scope {
    defined: usize,
    unresolved: usize,
}

impl<'a> Parser<'a> {
    pub(super) fn operand(&mut self) -> Result<()> {
        let (name, span) = self.cursor.name("%")?;
        let result = if !self.cursor.starts_line && self.cursor.eat("#") {
            self.cursor.count()?
        } else {
            0
        };
        let used = Use { name, span, result, slot: self.file.uses.len() };
        self.file.uses.push(0);
        self.resolve(used)
    }

    fn resolve(&mut self, used: Use<'a>) -> Result<()> {
        match self.names.visible.get(used.name) {
            None => self.names.unresolved.push(used),
            Some(values) if used.result < values.len() as u64 => {
                self.file.uses[used.slot] = values.start + used.result as u32
            }
            Some(values) => {
                let name = text::excerpt(used.name);
                return Err(error!(Symbol, "`%{name}` has only {} values", values.len())
                    .at(used.span.range()));
            }
        }
        Ok(())
    }

    pub(super) fn definition(&mut self) -> Result<Definition<'a>> {
        let (name, span) = self.cursor.name("%")?;
        let count = if self.cursor.eat(":") { self.cursor.count()? } else { 1 };
        // Each value takes memory, so their number must stay in proportion to the text.
        if count <= MAX_RESULTS && self.names.makers.len() < self.file.source.len() {
            Ok(Definition { name, span, count: count as u32 })
        } else {
            Err(error!(Limit, "these are too many results").at(span.range()))
        }
    }

    /// Numbers some values in a row.
    pub(super) fn define(
        &mut self,
        definitions: &[Definition<'a>],
        maker: Option<u32>,
    ) -> Result<Span> {
        let start = self.names.makers.len();
        for &Definition { name, span, count } in definitions {
            if self.names.makers.len() > self.file.source.len() {
                return Err(error!(Limit, "these are too many results").at(span.range()));
            }
            let values = Span::append(&mut self.names.makers, (0..count).map(|_| maker));
            if self.names.visible.insert(name, values).is_some() {
                return Err(
                    error!(Symbol, "`%{}` is defined twice", text::excerpt(name)).at(span.range())
                );
            }
            self.names.defined.push(name);
        }
        Ok(span_of(start..self.names.makers.len()))
    }

    pub(super) fn open_scope(&self) -> Scope {
        Scope { defined: self.names.defined.len(), unresolved: self.names.unresolved.len() }
    }

    /// Resolves the region's early uses, and forgets its names. A use that it does not define is left for
    /// the regions around it.
    pub(super) fn close_scope(&mut self, Scope { defined, unresolved }: Scope) -> Result<()> {
        for used in self.names.unresolved.split_off(unresolved) {
            self.resolve(used)?;
        }
        for name in self.names.defined.drain(defined..) {
            self.names.visible.remove(name);
        }
        Ok(())
    }

    /// Ends a function, and returns the makers of its values.
    pub(super) fn finish_names(&mut self) -> Result<Vec<Option<u32>>> {
        match self.names.unresolved.first() {
            Some(used) => Err(error!(Symbol, "`%{}` is not defined", text::excerpt(used.name))
                .at(used.span.range())),
            None => Ok(core::mem::take(&mut self.names.makers)),
        }
    }
}
