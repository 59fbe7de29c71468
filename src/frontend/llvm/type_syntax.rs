//! Reads types.

use alloc::vec::Vec;

use super::lexer::Kind;
use super::parser::{Parser, decimal};
use super::types::{Shape, Ty};
use crate::error::{Result, error};
use crate::ir;

impl<'a> Parser<'a> {
    pub(super) fn ty(&mut self) -> Result<Ty> {
        let ty = match self.token.kind {
            Kind::Word => self.simple_type()?,
            Kind::Local => self.types.intern(Shape::Named(self.token.text)),
            Kind::Punct(b'[' | b'{' | b'<') => return self.nested(Self::composite_type),
            _ => return Err(self.expected("a type")),
        };
        self.advance();
        match self.token.kind {
            Kind::Punct(b'*') => {
                Err(self.unsupported(self.token, "typed pointers are").with_help("write `ptr`"))
            }
            Kind::Word if ty == Ty::PTR && self.token.text == b"addrspace" => {
                Err(self.unsupported(self.token, "address spaces are"))
            }
            _ => Ok(ty),
        }
    }

    fn simple_type(&mut self) -> Result<Ty> {
        let name = self.token.text;
        let size = match name {
            b"ptr" => return Ok(Ty::PTR),
            b"void" => return Ok(Ty::VOID),
            b"float" => return Ok(Ty::FLOAT),
            b"double" => return Ok(Ty::DOUBLE),
            b"fp128" => return Ok(Ty::FP128),
            [b'i', digits @ ..] => match decimal(digits) {
                Some(bits @ 1..=128) => return Ok(Ty(bits as u32)),
                Some(bits @ 129..=0x80_0000) => (bits as u64).div_ceil(128) * 16,
                _ => return Err(self.expected("a type")),
            },
            b"half" | b"bfloat" => 2,
            b"x86_fp80" | b"ppc_fp128" => 16,
            b"metadata" | b"token" | b"label" => 0,
            _ => return Err(self.expected("a type")),
        };
        Ok(self.types.intern(Shape::Foreign { name, size }))
    }

    fn composite_type(&mut self) -> Result<Ty> {
        let open = self.advance().kind;
        let is_angled = open == Kind::Punct(b'<');
        let shape = if open == Kind::Punct(b'{') || is_angled && self.eat(b'{') {
            let mut fields = Vec::new();
            self.list(b'}', |this| this.ty().map(|field| fields.push(field)))?;
            Shape::Struct { fields: fields.into(), is_packed: is_angled }
        } else {
            let len = self.number()?;
            self.expect_word("x")?;
            let element = self.ty()?;
            if is_angled { Shape::Vector(len, element) } else { Shape::Array(len, element) }
        };
        match open {
            Kind::Punct(b'<') => self.expect(b'>')?,
            Kind::Punct(b'[') => self.expect(b']')?,
            _ => {}
        }
        Ok(self.types.intern(shape))
    }

    /// A type that `ir` has too.
    pub(super) fn scalar_type(&mut self) -> Result<(Ty, ir::Type)> {
        let span = self.token.span();
        let ty = self.ty()?;
        ty.scalar().map(|scalar| (ty, scalar)).ok_or_else(|| self.types.no_values(ty).at(span))
    }

    /// `%name = type …`
    pub(super) fn type_definition(&mut self) -> Result<()> {
        let name = self.advance();
        self.expect(b'=')?;
        self.expect_word("type")?;
        let body = if self.eat_word("opaque") { None } else { Some(self.ty()?) };
        if self.types.define(name.text, body) {
            return Ok(());
        }
        Err(error!(InvalidIr, "`{}` is defined twice", self.spelling(name)).at(name.span()))
    }
}
