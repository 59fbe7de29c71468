//! Constants, constant expressions and initializers.

use alloc::vec::Vec;

use super::lexer::Kind;
use super::parser::{Parser, decimal};
use super::types::Ty;
use crate::error::{Result, error};
use crate::ir::module::Variable;
use crate::ir::{Flag, Global, Promises, Type};

/// A scalar that is the same wherever it is used.
#[derive(Clone, Copy)]
pub(super) enum Constant {
    /// Zero-extended.
    Bits(u128),
    Address(Global, i64),
    /// Holds an index into `Parser::expressions`.
    Expression(u32),
}

/// How many bytes all the initializers of a module may take, trailing zeros aside.
const MAX_DATA: u64 = 1 << 30;

impl Parser<'_> {
    /// A constant of a scalar type.
    pub(super) fn constant(&mut self, ty: Ty) -> Result<Constant> {
        let scalar = ty.scalar().ok_or_else(|| self.types.no_values(ty).at(self.token.span()))?;
        if self.token.kind == Kind::Global && ty == Ty::PTR {
            let name = self.advance();
            return Ok(Constant::Address(self.mention(name)?, 0));
        }
        let bits = match self.word() {
            b"zeroinitializer" | b"undef" | b"poison" => 0,
            b"null" if ty == Ty::PTR => 0,
            b"false" if ty == Ty::I1 => 0,
            b"true" if ty == Ty::I1 => 1,
            [b'0'..=b'9' | b'-' | b'+', ..] | [b'u', b'0', b'x', ..] if ty != Ty::PTR => {
                self.literal(ty, scalar)?
            }
            b"getelementptr" | b"ptrtoint" | b"ptrtoaddr" | b"inttoptr" | b"bitcast" | b"trunc"
            | b"add" | b"sub" | b"xor" => {
                return self.nested(|this| this.expression(ty));
            }
            b"blockaddress" if ty == Ty::PTR => return self.blockaddress(),
            b"dso_local_equivalent" | b"no_cfi" => {
                self.advance();
                return self.nested(|this| this.constant(ty));
            }
            b"addrspacecast" | b"ptrauth" => {
                return Err(self.unsupported(self.token, "this kind of constant is"));
            }
            _ => {
                return Err(
                    self.expected(format_args!("a value of type `{}`", self.types.name(ty)))
                );
            }
        };
        self.advance();
        Ok(Constant::Bits(bits))
    }

    fn literal(&self, ty: Ty, scalar: Type) -> Result<u128> {
        let bits = match ty {
            Ty::FP128 => quad(self.token.text),
            _ if ty.is_float() => float(self.token.text, scalar),
            _ => integer(self.token.text, scalar),
        };
        bits.ok_or_else(|| {
            error!(
                Syntax,
                "`{}` is not a number that `{}` holds exactly",
                self.spelling(self.token),
                self.types.name(ty)
            )
            .at(self.token.span())
        })
    }

    /// Takes one index of a `getelementptr`. A known index goes into the walk's offset; for another,
    /// this returns the bytes that it counts in.
    pub(super) fn step(&mut self, walk: &mut Walk, index: Option<i64>) -> Result<u64> {
        let element = if walk.has_begun { self.types.element(walk.ty)? } else { Some(walk.ty) };
        walk.has_begun = true;
        let (ty, offset, stride) = match (element, index) {
            (Some(element), _) => {
                let stride = self.types.layout(element)?.size;
                (element, index.unwrap_or(0).wrapping_mul(stride as i64), stride)
            }
            (None, Some(index)) => {
                self.types.member(walk.ty, index as u64).map(|(field, at)| (field, at as i64, 0))?
            }
            (None, None) => {
                return Err(error!(
                    InvalidIr,
                    "an index into `{}` must be a constant",
                    self.types.name(walk.ty)
                ));
            }
        };
        walk.ty = ty;
        walk.offset = walk.offset.wrapping_add(offset);
        Ok(stride)
    }

    /// Reads the flags that only give an optimiser more freedom.
    pub(super) fn flags(&mut self) -> Result<Promises> {
        let mut promises = Promises::default();
        loop {
            promises = match self.word() {
                b"nuw" => promises.with(Flag::NoUnsignedWrap),
                b"nsw" => promises.with(Flag::NoSignedWrap),
                b"exact" => promises.with(Flag::Exact),
                b"disjoint" => promises.with(Flag::Disjoint),
                b"nneg" => promises.with(Flag::NonNegative),
                b"samesign" => promises.with(Flag::SameSign),
                b"inbounds" | b"nusw" | b"fast" | b"nnan" | b"ninf" | b"nsz" | b"arcp"
                | b"contract" | b"afn" | b"reassoc" => promises,
                b"inrange" => {
                    self.advance();
                    self.skip_brackets()?;
                    continue;
                }
                _ => return Ok(promises),
            };
            self.advance();
        }
    }

    /// Reads a constant of any type into `variable`, at `offset`.
    pub(super) fn initializer(
        &mut self,
        ty: Ty,
        variable: &mut Variable,
        offset: u64,
    ) -> Result<()> {
        let span = self.token.span();
        let result = if self.eat_zero() {
            Ok(())
        } else if let Some(scalar) = ty.scalar() {
            match self.constant(ty)? {
                Constant::Bits(bits) => {
                    self.write(variable, offset, &bits.to_le_bytes()[..scalar.bytes() as usize])
                }
                Constant::Address(global, addend) => {
                    variable.pointers.push((offset, global, addend));
                    self.reserve(variable, offset + 8)
                }
                Constant::Expression(index) => {
                    let (global, addend) = self.distance(index).filter(|_| scalar == Type::I32).ok_or_else(|| {
                        error!(Unsupported, "an initializer that is neither a number nor an address plus a number is not supported").at(span.clone())
                    })?;
                    variable.distances.push((offset, global, addend));
                    self.reserve(variable, offset + 4)
                }
            }
        } else if let Some(bits) = self.types.wide_bits(ty) {
            let bytes =
                Vec::from_iter(self.wide_literal(bits)?.into_iter().flat_map(u64::to_le_bytes));
            self.write(variable, offset, &bytes)
        } else if self.word() == b"c" {
            self.string(ty).and_then(|bytes| self.write(variable, offset, &bytes))
        } else {
            self.members(ty, |this, member, at| this.initializer(member, variable, offset + at))
        };
        result.map_err(|error| error.at(span))
    }

    /// Eats a constant that is all zeros, or may as well be.
    pub(super) fn eat_zero(&mut self) -> bool {
        matches!(self.word(), b"zeroinitializer" | b"undef" | b"poison")
            .then(|| self.advance())
            .is_some()
    }

    /// `c"…"`
    pub(super) fn string(&mut self, ty: Ty) -> Result<Vec<u8>> {
        self.advance();
        let bytes = self.expect_kind(Kind::String, "a string")?.unescaped();
        if self.types.element(ty)? != Some(Ty::I8)
            || self.types.member_count(ty)? != bytes.len() as u64
        {
            return Err(error!(
                InvalidIr,
                "a string of {} bytes is not of type `{}`",
                bytes.len(),
                self.types.name(ty)
            ));
        }
        Ok(bytes.into_owned())
    }

    /// Reads the brackets and types of an array or struct constant. `member` reads each value, given
    /// its type and offset.
    pub(super) fn members(
        &mut self,
        ty: Ty,
        mut member: impl FnMut(&mut Self, Ty, u64) -> Result<()>,
    ) -> Result<()> {
        let count = self.types.member_count(ty)?;
        let is_packed = self.eat(b'<');
        let close = if self.eat(b'[') { b']' } else { self.expect(b'{').map(|()| b'}')? };
        let mut index = 0;
        self.list(close, |this| {
            let (wanted, offset) =
                this.types.member(ty, index).map_err(|error| error.at(this.token.span()))?;
            index += 1;
            this.expect_type(wanted)?;
            this.nested(|this| member(this, wanted, offset))
        })?;
        if index != count {
            return Err(error!(
                InvalidIr,
                "`{}` has {count} members, not {index}",
                self.types.name(ty)
            ));
        }
        if is_packed { self.expect(b'>') } else { Ok(()) }
    }

    pub(super) fn expect_type(&mut self, wanted: Ty) -> Result<()> {
        let span = self.token.span();
        let found = self.ty()?;
        if found == wanted {
            return Ok(());
        }
        let wrong = error!(
            InvalidIr,
            "expected the type `{}`, found `{}`",
            self.types.name(wanted),
            self.types.name(found)
        );
        Err(self.types.leaves(found).err().unwrap_or(wrong).at(span))
    }

    fn write(&mut self, variable: &mut Variable, offset: u64, bytes: &[u8]) -> Result<()> {
        if bytes.iter().any(|&byte| byte != 0) {
            self.reserve(variable, offset + bytes.len() as u64)?;
            variable.bytes[offset as usize..].copy_from_slice(bytes);
        }
        Ok(())
    }

    /// Members come in order, so `end` is beyond all that has been written.
    fn reserve(&mut self, variable: &mut Variable, end: u64) -> Result<()> {
        self.data_len += end - variable.bytes.len() as u64;
        if self.data_len > MAX_DATA {
            return Err(error!(Limit, "the initializers take more than 1 GiB"));
        }
        variable.bytes.resize(end as usize, 0);
        Ok(())
    }
}

/// A `getelementptr` on its way through a type.
pub(super) struct Walk {
    ty: Ty,
    has_begun: bool,
    pub(super) offset: i64,
}

impl Walk {
    pub(super) fn new(ty: Ty) -> Self {
        Self { ty, has_begun: false, offset: 0 }
    }
}

fn integer(text: &[u8], ty: Type) -> Option<u128> {
    let (bits, fits) = match text {
        [b'-', digits @ ..] => {
            decimal(digits).map(|size| (size.wrapping_neg(), size <= 1 << (ty.bits() - 1)))?
        }
        [b'u', b'0', b'x', digits @ ..] => {
            hex(digits).map(|bits| (bits, ty.truncate(bits) == bits))?
        }
        digits => decimal(digits).map(|bits| (bits, ty.truncate(bits) == bits))?,
    };
    fits.then(|| ty.truncate(bits))
}

/// LLVM writes even a `float` as the `double` of the same value.
fn float(text: &[u8], ty: Type) -> Option<u128> {
    let double = match text {
        [b'0', b'x', digits @ ..] => f64::from_bits(hex(digits)?.try_into().ok()?),
        _ => core::str::from_utf8(text).ok().filter(|text| text.contains('.'))?.parse().ok()?,
    };
    let bits = double.to_bits();
    match ty {
        Type::F64 => Some(bits.into()),
        // By hand, since a conversion would quieten a signalling NaN.
        _ if double.is_nan() => {
            (bits << 35 == 0).then_some((bits >> 63 << 31 | (bits >> 29) & 0x7fff_ffff).into())
        }
        _ => (f64::from(double as f32) == double).then(|| (double as f32).to_bits().into()),
    }
}

/// `0xL`, the low 64 bits, and then the high ones.
fn quad(text: &[u8]) -> Option<u128> {
    let digits = text.strip_prefix(b"0xL").filter(|digits| digits.len() == 32)?;
    hex(digits).map(|halves| halves.rotate_left(64))
}

fn hex(digits: &[u8]) -> Option<u128> {
    u128::from_str_radix(core::str::from_utf8(digits).ok()?, 16).ok()
}
