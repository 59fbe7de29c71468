//! Reads types.

use alloc::vec::Vec;

use super::{Shape, Ty, Types};
use crate::error::{Error, Result, error};
use crate::frontend::llvm::lexer::{TokenKind, decimal};
use crate::frontend::llvm::tokens::Tokens;
use crate::ir;
use crate::ir::legalize::wide;

/// The widest integer type that LLVM has.
const MAX_LLVM_BITS: u128 = 1 << 23;

/// The width of the type of this name, if it is an integer that is kept in limbs.
pub(crate) fn wide_bits(name: &[u8]) -> Option<u32> {
    // Most types are known to be narrow from having fewer than three digits.
    let [b'i', _, _, _, ..] = name else { return None };
    let bits = u32::try_from(decimal(&name[1..])?).ok()?;
    (129..=wide::MAX_BITS).contains(&bits).then_some(bits)
}

impl<'a> Types<'a> {
    #[inline]
    pub(crate) fn read(&mut self, tokens: &mut Tokens<'a>) -> Result<Ty> {
        let ty = match tokens.word() {
            b"ptr" => Ty::PTR,
            b"i64" => Ty(64),
            b"i32" => Ty(32),
            b"i8" => Ty(8),
            b"i1" => Ty::I1,
            _ => return self.read_any(tokens),
        };
        step_over(ty, tokens)
    }

    #[inline(never)]
    fn read_any(&mut self, tokens: &mut Tokens<'a>) -> Result<Ty> {
        let ty = match tokens.peek().kind {
            TokenKind::Word => {
                self.of_word(tokens.word()).ok_or_else(|| tokens.expected("a type"))?
            }
            TokenKind::Local => self.named(tokens.peek().text),
            TokenKind::Punct(b'[' | b'{' | b'<') => return self.read_composite(tokens),
            _ => return Err(tokens.expected("a type")),
        };
        step_over(ty, tokens)
    }

    /// Reads the type of a scalar or a vector.
    pub(crate) fn read_single(&mut self, tokens: &mut Tokens<'a>) -> Result<(Ty, ir::Type)> {
        let span = tokens.peek().span();
        let ty = self.read(tokens)?;
        let single = ty.single().ok_or_else(|| self.no_values(ty).at(span))?;
        Ok((ty, single))
    }

    pub(crate) fn read_scalar(&mut self, tokens: &mut Tokens<'a>) -> Result<(Ty, ir::Type)> {
        let span = tokens.peek().span();
        let ty = self.read(tokens)?;
        let scalar = ty.scalar().ok_or_else(|| self.no_values(ty).at(span))?;
        Ok((ty, scalar))
    }

    /// Reads a type, which must be `wanted`.
    pub(crate) fn expect(&mut self, tokens: &mut Tokens<'a>, wanted: Ty) -> Result<()> {
        let span = tokens.peek().span();
        let found = self.read(tokens)?;
        if found == wanted {
            return Ok(());
        }
        // If we have no values of the type that is there, that is the better message.
        self.leaves(found).map_err(|error| error.at(span.clone()))?;
        let wanted = self.name(wanted);
        let found = self.name(found);
        Err(error!(InvalidIr, "expected the type `{wanted}`, found `{found}`").at(span))
    }

    /// `%name = type …`
    pub(crate) fn read_definition(&mut self, tokens: &mut Tokens<'a>) -> Result<()> {
        let name = tokens.advance();
        tokens.expect(b'=')?;
        tokens.expect_word("type")?;
        let body = if tokens.eat_word("opaque") { None } else { Some(self.read(tokens)?) };
        if self.define(name.text, body) {
            return Ok(());
        }
        Err(error!(InvalidIr, "`{}` is defined twice", tokens.spelling(name)).at(name.span()))
    }

    /// A name for a scalar or a vector is no type of its own.
    fn named(&mut self, name: &'a [u8]) -> Ty {
        let named = self.intern(Shape::Named(name));
        self.composite(named)
            .and_then(|composite| composite.body)
            .filter(|body| body.single().is_some())
            .unwrap_or(named)
    }

    fn of_word(&mut self, name: &'a [u8]) -> Option<Ty> {
        let size = match name {
            b"ptr" => return Some(Ty::PTR),
            b"void" => return Some(Ty::VOID),
            b"float" => return Some(Ty::FLOAT),
            b"double" => return Some(Ty::DOUBLE),
            b"fp128" => return Some(Ty::FP128),
            [b'i', digits @ ..] => match decimal(digits)? {
                bits @ 1..=128 => return Some(Ty(bits as u32)),
                bits @ 129..=MAX_LLVM_BITS => (bits as u64).div_ceil(128) * 16,
                _ => return None,
            },
            b"half" => return Some(Ty::HALF),
            b"bfloat" => return Some(Ty::BFLOAT),
            b"x86_fp80" | b"ppc_fp128" => 16,
            b"metadata" | b"token" | b"label" => 0,
            _ => return None,
        };
        Some(self.intern(Shape::Foreign { name, size }))
    }

    /// `[N x T]`, `{ … }`, `<{ … }>` or `<N x T>`
    fn read_composite(&mut self, tokens: &mut Tokens<'a>) -> Result<Ty> {
        tokens.enter()?;
        let is_angled = tokens.eat(b'<');
        let shape = if tokens.eat(b'{') {
            Shape::Struct { fields: self.read_fields(tokens)?.into(), is_packed: is_angled }
        } else if is_angled {
            let (len, element) = self.read_len_and_element(tokens)?;
            Shape::Vector(len, element)
        } else {
            tokens.expect(b'[')?;
            let (len, element) = self.read_len_and_element(tokens)?;
            tokens.expect(b']')?;
            Shape::Array(len, element)
        };
        if is_angled {
            tokens.expect(b'>')?;
        }
        tokens.leave();
        if let Shape::Vector(len, element) = shape
            && let Some(vector) = element.vector(len)
        {
            return Ok(vector);
        }
        Ok(self.intern(shape))
    }

    /// The rest of a struct, after its `{`.
    fn read_fields(&mut self, tokens: &mut Tokens<'a>) -> Result<Vec<Ty>> {
        let mut fields = Vec::new();
        let mut has_more = !tokens.eat(b'}');
        while has_more {
            fields.push(self.read(tokens)?);
            has_more = tokens.list_goes_on(b'}')?;
        }
        Ok(fields)
    }

    /// `N x T`
    fn read_len_and_element(&mut self, tokens: &mut Tokens<'a>) -> Result<(u64, Ty)> {
        if tokens.word() == b"vscale" {
            return Err(tokens.next_unsupported("scalable vectors are"));
        }
        let len = tokens.number()?;
        tokens.expect_word("x")?;
        Ok((len, self.read(tokens)?))
    }
}

/// Passes the word or the name of `ty`.
#[inline]
fn step_over(ty: Ty, tokens: &mut Tokens<'_>) -> Result<Ty> {
    tokens.advance();
    if ty == Ty::PTR || tokens.is_at(b'*') {
        tokens.refuse_other_pointer()?;
    }
    Ok(ty)
}

impl Tokens<'_> {
    /// After a type, refuses what would make a typed pointer of it, or put it in an address space.
    #[inline]
    pub(crate) fn refuse_other_pointer(&self) -> Result<()> {
        #[cold]
        fn refusal(tokens: &Tokens<'_>) -> Error {
            if tokens.is_at(b'*') {
                tokens.next_unsupported("typed pointers are").with_help("write `ptr`")
            } else {
                tokens.next_unsupported("address spaces are")
            }
        }
        if self.is_at(b'*') || self.word() == b"addrspace" { Err(refusal(self)) } else { Ok(()) }
    }
}
