//! Types.

use core::str::FromStr;

use smallvec::SmallVec;

use super::cursor::Cursor;
use super::{File, Parser, span_of};
use crate::error::{Error, Result, error};
use crate::frontend::mlir::types::{Dtype, Shape, TensorType, check_shape};
use crate::ir::Span;
use crate::text;

#[derive(Clone, Debug)]
pub(crate) enum Ty {
    Tensor(Declared),
    /// One handle, and what is said of its variable.
    Resource(Option<Declared>),
    Token,
    /// A type that we have no values of. Holds where it is written.
    Other(Span),
}

/// A tensor type as the text gives it.
#[derive(Clone, Debug)]
pub(crate) struct Declared {
    pub(crate) dtype: Dtype,
    pub(crate) sizes: Sizes,
}

/// A shape, of which the rank or some sizes may be unknown.
#[derive(Clone, Debug)]
pub(crate) struct Sizes(Option<SmallVec<[Option<u64>; 1]>>);

impl Sizes {
    pub(crate) fn fixed(&self) -> Option<Shape> {
        self.0.as_ref()?.iter().copied().collect()
    }

    pub(crate) fn admits(&self, shape: &[u64]) -> bool {
        self.0.as_ref().is_none_or(|sizes| {
            sizes.len() == shape.len()
                && sizes
                    .iter()
                    .zip(shape)
                    .all(|(size, &found)| size.is_none_or(|size| size == found))
        })
    }
}

impl FromStr for TensorType {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        tensor_type(text.as_bytes()).ok_or_else(|| {
            error!(Syntax, "`{}` is no static tensor type", text::excerpt(text.as_bytes()))
                .with_help(
                    "write such as `i32` or `8x2xf64`, with i1, i8 to i64, ui8 to ui64, f32 or f64",
                )
        })
    }
}

/// The whole of `text`, if it is such as `8xi32`.
fn tensor_type(text: &[u8]) -> Option<TensorType> {
    let mut cursor = Cursor::new(text, 0);
    let shape = sizes(&mut cursor).ok()?.fixed()?;
    let dtype = Dtype::named(cursor.word())?;
    cursor.peek().is_none().then_some(TensorType { dtype, shape })
}

/// Reads what comes before the element type: `*x`, or sizes such as `8x?x`.
fn sizes(cursor: &mut Cursor<'_>) -> Result<Sizes> {
    if cursor.eat("*") {
        cursor.expect("x")?;
        return Ok(Sizes(None));
    }
    let mut sizes = SmallVec::new();
    let start = cursor.offset();
    while let Some(b'?' | b'0'..=b'9') = cursor.peek() {
        sizes.push(if cursor.eat("?") { None } else { Some(cursor.count()?) });
        cursor.expect("x")?;
    }
    let least = Shape::from_iter(sizes.iter().map(|size: &Option<u64>| size.unwrap_or(1)));
    check_shape(&least).map_err(|error| error.at(start..cursor.offset()))?;
    Ok(Sizes(Some(sizes)))
}

impl<'a> File<'a> {
    /// Reads a type, which `is_inner` if it stands within a resource. Another resource is not supported there,
    /// which bounds the recursion.
    pub(super) fn ty(&self, cursor: &mut Cursor<'a>, is_inner: bool) -> Result<Ty> {
        let start = cursor.offset();
        if !cursor.eat_word("tensor") {
            return self.element(cursor, is_inner).map(|element| match element {
                Element::Whole(ty) => ty,
                Element::Number(_) | Element::Other => Ty::Other(span_of(start..cursor.offset())),
            });
        }
        cursor.expect("<")?;
        let sizes = sizes(cursor)?;
        let element = self.element(cursor, is_inner)?;
        let end = cursor.offset() + 1;
        cursor.expect(">")?;
        Ok(match element {
            Element::Number(dtype) => Ty::Tensor(Declared { dtype, sizes }),
            Element::Whole(resource @ Ty::Resource(_)) if sizes.admits(&[]) => resource,
            _ => Ty::Other(span_of(start..end)),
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
                        .at(before.offset()..before.offset() + 1 + name.len())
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

/// What stands where the element type of a tensor may.
enum Element {
    Number(Dtype),
    /// A type that is complete in itself: a resource, a token, or what an alias names.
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
        if self.cursor.eat("(") {
            self.list(")", |this| {
                let ty = this.ty()?;
                this.file.types.push(ty);
                this.optional_attributes()?;
                Ok(())
            })?;
        } else {
            let ty = self.ty()?;
            self.file.types.push(ty);
        }
        Ok(span_of(start..self.file.types.len()))
    }
}
