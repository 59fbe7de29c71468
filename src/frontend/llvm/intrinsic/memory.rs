//! `memcpy`, `memmove` and `memset`: loads and stores if they are short, and else calls.

use smallvec::SmallVec;

use super::bits::in_each_byte;
use crate::error::Result;
use crate::frontend::llvm::body::{Body, Parts};
use crate::frontend::llvm::lexer::Token;
use crate::ir::{Access, BinOp, Cast, Op, Signature, Type, Value};

/// The longest that is done in line by choice. It takes eight registers.
const MAX_SHORT: u128 = 64;
/// The longest that is done in line on demand.
const MAX_INLINE: u128 = 4096;

#[derive(Clone, Copy)]
pub(super) struct Transfer {
    pub(super) kind: Kind,
    /// Whether it must not become a call, as within `memcpy` itself.
    pub(super) must_inline: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Copy,
    Move,
    Set,
}

/// The start of the source or the destination.
#[derive(Clone, Copy)]
struct Area {
    address: Value,
    access: Access,
}

/// Its type, and its offset.
type Piece = (Type, u32);

impl Body<'_, '_> {
    pub(super) fn transfer(
        &mut self,
        Transfer { kind, must_inline }: Transfer,
        name: Token<'_>,
        arguments: &[Value],
        signature: &Signature,
    ) -> Result<Option<Parts>> {
        let &[to, from, len, is_volatile] = arguments else { return Ok(None) };
        let source = if kind == Kind::Set { Type::I8 } else { Type::PTR };
        if [to, from].map(|value| self.type_of(value)) != [Type::PTR, source]
            || self.type_of(len).is_float()
        {
            return Ok(None);
        }
        let is_volatile = self.b.function.constant(is_volatile) != Some(0);
        let area = |index: usize| Area {
            address: arguments[index],
            access: Access { align: 1 << signature.params[index].align_log2, is_volatile },
        };
        let most = if must_inline { MAX_INLINE } else { MAX_SHORT };
        match (self.b.function.constant(len).filter(|&len| len <= most), kind) {
            (Some(len), Kind::Copy) => self.copy(area(0), area(1), len as u32),
            (Some(len), Kind::Move) => self.copy_overlapping(area(0), area(1), len as u32),
            (Some(len), Kind::Set) => self.fill(area(0), from, len as u32),
            (None, _) if must_inline => {
                let what = format_args!("a length that is unknown or above {MAX_INLINE} is");
                return Err(self.p.unsupported(name, what));
            }
            (None, _) => self.call_transfer(kind, [to, from, len]),
        }
        Ok(Some(Parts::new()))
    }

    fn call_transfer(&mut self, kind: Kind, arguments: [Value; 3]) {
        let function = match kind {
            Kind::Copy => "memcpy",
            Kind::Move => "memmove",
            Kind::Set => "memset",
        };
        let arguments = arguments.map(|argument| self.resized(argument, Type::I64, Cast::ZExt));
        self.call_library_procedure(function, &arguments);
    }

    fn copy(&mut self, to: Area, from: Area, len: u32) {
        for piece in pieces(len, to.access) {
            let value = self.load_piece(from, piece);
            self.store_piece(to, piece, value);
        }
    }

    fn copy_overlapping(&mut self, to: Area, from: Area, len: u32) {
        let loaded: SmallVec<[_; 10]> =
            pieces(len, to.access).map(|piece| (piece, self.load_piece(from, piece))).collect();
        loaded.into_iter().for_each(|(piece, value)| self.store_piece(to, piece, value));
    }

    fn fill(&mut self, to: Area, byte: Value, len: u32) {
        if let Some(byte) = self.b.function.constant(byte) {
            return pieces(len, to.access).for_each(|piece| {
                let value = self.b.constant(piece.0, in_each_byte(byte as u8).into());
                self.store_piece(to, piece, value);
            });
        }
        let byte = self.b.cast(Cast::ZExt, byte, Type::I64);
        let repeated = self.with_constant(BinOp::Mul, byte, in_each_byte(1));
        for piece in pieces(len, to.access) {
            let value = self.resized(repeated, piece.0, Cast::ZExt);
            self.store_piece(to, piece, value);
        }
    }

    fn load_piece(&mut self, from: Area, (ty, offset): Piece) -> Value {
        let Area { address, access } = self.area_from(from, offset);
        self.b.push(Op::Load(access), [address], [ty]).result()
    }

    fn store_piece(&mut self, to: Area, (_, offset): Piece, value: Value) {
        let Area { address, access } = self.area_from(to, offset);
        self.b.push(Op::Store(access), [address, value], []);
    }

    fn area_from(&mut self, Area { address, access }: Area, offset: u32) -> Area {
        let align = 1 << (access.align | offset).trailing_zeros();
        Area { address: self.displaced(address, offset.into()), access: Access { align, ..access } }
    }
}

/// Covers `len` bytes. The last piece reaches back over the one before it, if that saves a piece and
/// a byte may be written twice.
fn pieces(len: u32, access: Access) -> impl Iterator<Item = Piece> {
    let mut offset = 0;
    core::iter::from_fn(move || {
        let left = Some(len - offset).filter(|&left| left > 0)?;
        let covering = left.next_power_of_two();
        let (size, start) = if covering <= len.min(8) && !access.is_volatile {
            (covering, len - covering)
        } else {
            (1 << left.min(8).ilog2(), offset)
        };
        offset = start + size;
        Some((Type::int(8 * size)?, start))
    })
}
