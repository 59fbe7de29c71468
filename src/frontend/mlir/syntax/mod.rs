//! A module as it is written. The values of attributes are only skipped, and read when they are needed.

mod attribute;
mod cursor;
mod dense;
mod function;
mod names;
mod operation;
mod ty;

use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use hashbrown::{HashMap, HashSet};

pub(super) use ty::{Declared, Ty};

use super::ops::OpKind;
use crate::error::Result;
use crate::ir::Span;
use cursor::Cursor;

#[derive(Default)]
pub(super) struct File<'a> {
    source: &'a [u8],
    pub(super) functions: Vec<Function>,
    /// Each op comes after those in its regions.
    pub(super) ops: Vec<Op>,
    /// The operands of all ops, as numbers of values of their function.
    pub(super) uses: Vec<u32>,
    attributes: Vec<Attribute>,
    types: Vec<Ty>,
    by_name: HashMap<String, usize>,
    /// By `sym_name`: the attributes of a `global_tensor`.
    globals: HashMap<String, Span>,
    type_aliases: HashMap<&'a [u8], Ty>,
    /// By name: the offset of the value in the source.
    attribute_aliases: HashMap<&'a [u8], u32>,
}

pub(super) struct Function {
    pub(super) name: String,
    pub(super) name_span: Span,
    pub(super) is_public: bool,
    pub(super) arguments: Vec<Argument>,
    pub(super) results: Span,
    pub(super) attributes: Span,
    /// Its arguments are the function's.
    pub(super) body: Option<Region>,
    /// By value: the op that makes it, unless it is an argument.
    pub(super) makers: Vec<Option<u32>>,
}

pub(super) struct Argument {
    pub(super) span: Span,
    pub(super) ty: Ty,
    pub(super) attributes: Span,
}

pub(super) struct Op {
    pub(super) kind: OpKind,
    /// Where its name is in the source.
    pub(super) name: Span,
    pub(super) line: u32,
    /// Its own operands, a span of `File::uses`.
    pub(super) operands: Span,
    /// Its operands and those of every op in its regions, a span of `File::uses`.
    pub(super) all_uses: Span,
    /// The first op in its regions, or itself.
    pub(super) first_inner: u32,
    /// The numbers of the values that it yields.
    pub(super) results: Span,
    /// The types of its results, if it is in the generic form.
    pub(super) types: Span,
    pub(super) attributes: Span,
    pub(super) regions: Vec<Region>,
}

/// One block.
#[derive(Default)]
pub(super) struct Region {
    /// The numbers of the values that it takes.
    pub(super) arguments: Span,
    pub(super) ops: Vec<u32>,
    /// The operands of its terminator, a span of `File::uses`.
    pub(super) yields: Span,
    /// In a `replicate`, how many operands stand for each argument.
    pub(super) groups: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Attribute {
    name: Span,
    /// Where its value starts, unless it has none.
    value: Option<u32>,
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    file: File<'a>,
    names: names::Names<'a>,
    depth: u32,
}

impl<'a> File<'a> {
    pub(super) fn parse(source: &'a [u8]) -> Result<Self> {
        let cursor = Cursor::new(source, crate::text::start(source));
        let file = Self { source, ..Self::default() };
        let mut parser = Parser { cursor, file, names: names::Names::default(), depth: 0 };
        parser.items(None)?;
        Ok(parser.file)
    }

    pub(super) fn text(&self, span: Span) -> &'a [u8] {
        &self.source[span.range()]
    }

    pub(super) fn types(&self, span: Span) -> &[Ty] {
        &self.types[span.range()]
    }

    pub(super) fn function(&self, name: &str) -> Option<&Function> {
        self.by_name.get(name).map(|&index| &self.functions[index])
    }

    /// The attributes of a `global_tensor`.
    pub(super) fn global(&self, name: &str) -> Option<Span> {
        self.globals.get(name).copied()
    }

    /// The names of the functions that some op calls.
    pub(super) fn used_functions(&self) -> HashSet<String> {
        let callers = self
            .ops
            .iter()
            .filter(|op| matches!(op.kind, OpKind::Call | OpKind::If | OpKind::While));
        let values = callers
            .flat_map(|op| &self.attributes[op.attributes.range()])
            .filter_map(|attribute| attribute.value);
        values.filter_map(|at| Cursor::new(self.source, at as usize).symbol().ok()).collect()
    }

    /// The name that a SavedModel gives the function.
    pub(super) fn exported_name(&self, function: &Function) -> Option<String> {
        let mut cursor = self.value(function.attributes, "tf_saved_model.exported_names")?;
        cursor.expect("[").ok()?;
        cursor.string().ok()
    }
}

fn span_of(range: Range<usize>) -> Span {
    Span { start: range.start as u32, end: range.end as u32 }
}
