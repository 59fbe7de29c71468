//! Types.

use smallvec::SmallVec;

use super::cursor::Cursor;
use super::{File, Parser};
use crate::error::{Result, error};
use crate::frontend::mlir::types::{Dtype, Shape, TensorType, check_shape};
use crate::ir::function::Span;
use crate::text;

#[derive(Clone, Debug)]
pub(in crate::frontend::mlir) enum Ty {
    Tensor(Declared),
    /// One handle, and what is said of its variable.
    Resource(Option<Declared>),
    Token,
    /// Holds where it is written.
    Other(Span),
}

#[derive(Clone, Debug)]
pub(in crate::frontend::mlir) struct Declared {
    pub(in crate::frontend::mlir) dtype: Dtype,
    pub(in crate::frontend::mlir) sizes: Sizes,
}

/// A shape, of which the rank or some sizes may be unknown.
#[derive(Clone, Debug)]
pub(in crate::frontend::mlir) struct Sizes(Option<SmallVec<[Option<u64>; 1]>>);

impl Sizes {
    pub(in crate::frontend::mlir) fn fixed(&self) -> Option<Shape> {
        self.0.as_ref()?.iter().copied().collect()
    }

    pub(in crate::frontend::mlir) fn admits(&self, shape: &[u64]) -> bool {
        self.0.as_ref().is_none_or(|sizes| {
            sizes.len() == shape.len()
                && sizes
                    .iter()
                    .zip(shape)
                    .all(|(size, &found)| size.is_none_or(|size| size == found))
        })
    }
}

/// The whole of `text`, if it is such as `8xi32`.
pub(in crate::frontend::mlir) fn tensor_type(text: &[u8]) -> Option<TensorType> {
    let mut cursor = Cursor::new(text, 0);
    let shape = sizes(&mut cursor).ok()?.fixed()?;
    let dtype = Dtype::named(cursor.word())?;
    cursor.peek().is_none().then_some(TensorType { dtype, shape })
}

fn sizes(cursor: &mut Cursor<'_>) -> Result<Sizes> {
    if cursor.eat("*") {
        return cursor.expect("x").map(|()| Sizes(None));
    }
    let mut sizes = SmallVec::new();
    let start = cursor.at;
    while let Some(b'?' | b'0'..=b'9') = cursor.peek() {
        sizes.push(if cursor.eat("?") { None } else { Some(cursor.count()?) });
        cursor.expect("x")?;
    }
    let least = Shape::from_iter(sizes.iter().map(|size: &Option<u64>| size.unwrap_or(1)));
    check_shape(&least).map_err(|error| error.at(start..cursor.at))?;
    Ok(Sizes(Some(sizes)))
}

impl<'a> File<'a> {
    /// A resource within a resource is not supported, which bounds the recursion.
    pub(super) fn ty(&self, cursor: &mut Cursor<'a>, is_inner: bool) -> Result<Ty> {
        let start = cursor.at;
        if !cursor.eat_word("tensor") {
            return self.element(cursor, is_inner).map(|element| match element {
                Element::Whole(ty) => ty,
                Element::Number(_) | Element::Other => Ty::Other(super::span_of(start..cursor.at)),
            });
        }
        cursor.expect("<")?;
        let sizes = sizes(cursor)?;
        let element = self.element(cursor, is_inner)?;
        let end = cursor.at + 1;
        cursor.expect(">")?;
        Ok(match element {
            Element::Number(dtype) => Ty::Tensor(Declared { dtype, sizes }),
            Element::Whole(resource @ Ty::Resource(_)) if sizes.admits(&[]) => resource,
            _ => Ty::Other(super::span_of(start..end)),
        })
    }

    fn element(&self, cursor: &mut Cursor<'a>, is_inner: bool) -> Result<Element> {
        let before = *cursor;
        let is_named = cursor.eat("!");
        let name = cursor.word();
        match name {
            [] => return Err(before.expected("a type")),
            b"tf_type.resource" | b"tf.resource" if !is_inner => return self.resource(cursor),
            b"tf_executor.control" | b"tf_type.control" => return Ok(Element::Whole(Ty::Token)),
            _ if is_named && !name.contains(&b'.') => {
                let unknown = || {
                    error!(Symbol, "there is no type `!{}`", text::excerpt(name))
                        .at(before.at..before.at + 1 + name.len())
                };
                return self
                    .type_aliases
                    .get(name)
                    .cloned()
                    .map(Element::Whole)
                    .ok_or_else(unknown);
            }
            _ if cursor.is_at("<") => cursor.skip()?,
            _ => {}
        }
        Ok(Dtype::named(name).map_or(Element::Other, Element::Number))
    }

    fn resource(&self, cursor: &mut Cursor<'a>) -> Result<Element> {
        if !cursor.eat("<") {
            return Ok(Element::Whole(Ty::Resource(None)));
        }
        let inner = self.ty(cursor, true)?;
        cursor.expect(">")?;
        Ok(match inner {
            Ty::Tensor(declared) => Element::Whole(Ty::Resource(Some(declared))),
            _ => Element::Other,
        })
    }
}

enum Element {
    Number(Dtype),
    Whole(Ty),
    Other,
}

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Result<Ty> {
        self.file.ty(&mut self.cursor, false)
    }

    /// One type, or any number in parentheses, where each may have attributes.
    pub(super) fn result_types(&mut self) -> Result<Span> {
        let start = self.file.types.len();
        let add = |this: &mut Self| this.ty().map(|ty| this.file.types.push(ty));
        if self.cursor.eat("(") {
            self.list(")", |this| add(this).and_then(|()| this.optional_attributes().map(drop)))?
        } else {
            add(self)?
        }
        Ok(super::span_of(start..self.file.types.len()))
    }
}
