//! `memcpy`, `memmove` and `memset`: loads and stores if they are short, and else calls.

use smallvec::SmallVec;

use super::Sign;
use super::integer::in_each_byte;
use crate::ir::{Access, BinOp, Builder, Cast, Type, Value};

/// The longest transfer that is done in line by choice. It takes eight registers.
const MAX_SHORT_TRANSFER: u128 = 64;
/// The longest transfer that is done in line on demand.
pub(crate) const MAX_INLINE_TRANSFER: u128 = 4096;

/// The start of a source or a destination.
#[derive(Clone, Copy)]
pub(crate) struct Area {
    pub(crate) address: Value,
    pub(crate) access: Access,
}

/// What goes into the destination.
#[derive(Clone, Copy)]
pub(crate) enum Transfer {
    /// The bytes of an area that does not overlap it.
    Copy(Area),
    /// The bytes of an area that may overlap it.
    Move(Area),
    /// Copies of an `i8`.
    Set(Value),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Inlining {
    IfShort,
    /// It must not become a call, as within `memcpy` itself.
    Always,
}

/// A transfer must be done in line, but its length is unknown or above [`MAX_INLINE_TRANSFER`].
pub(crate) struct CannotInline;

impl Builder {
    /// Writes `len` bytes at `to`.
    pub(crate) fn transfer(
        &mut self,
        to: Area,
        transfer: Transfer,
        len: Value,
        inlining: Inlining,
    ) -> Result<(), CannotInline> {
        let most = match inlining {
            Inlining::IfShort => MAX_SHORT_TRANSFER,
            Inlining::Always => MAX_INLINE_TRANSFER,
        };
        match (self.function.constant(len).filter(|&len| len <= most), transfer) {
            (Some(len), Transfer::Copy(from)) => self.inline_copy(to, from, len as u32),
            (Some(len), Transfer::Move(from)) => self.inline_move(to, from, len as u32),
            (Some(len), Transfer::Set(byte)) => self.inline_set(to, byte, len as u32),
            (None, _) if inlining == Inlining::Always => return Err(CannotInline),
            (None, Transfer::Copy(from)) => {
                self.call_transfer("memcpy", [to.address, from.address, len])
            }
            (None, Transfer::Move(from)) => {
                self.call_transfer("memmove", [to.address, from.address, len])
            }
            (None, Transfer::Set(byte)) => self.call_transfer("memset", [to.address, byte, len]),
        }
        Ok(())
    }

    /// Copies an object into a new slot of the frame, and returns the copy's address.
    pub(crate) fn copy_to_frame(&mut self, original: Value, size: u64, align: u32) -> Value {
        let copy = self.stack_slot(size, align);
        let size = self.constant(Type::I64, size.into());
        self.call_transfer("memcpy", [copy, original, size]);
        copy
    }

    fn call_transfer(&mut self, function: &'static str, arguments: [Value; 3]) {
        let arguments = arguments.map(|argument| self.resize(argument, Type::I64, Sign::Unsigned));
        self.call_runtime_procedure(function, &arguments);
    }

    fn inline_copy(&mut self, to: Area, from: Area, len: u32) {
        for (ty, offset) in pieces(len, to.access) {
            let value = self.load_part(ty, from.address, offset, from.access);
            self.store_part(to.address, offset, value, to.access);
        }
    }

    /// Every load comes before the first store, which may overwrite the source.
    fn inline_move(&mut self, to: Area, from: Area, len: u32) {
        let loaded: SmallVec<[_; 10]> = pieces(len, to.access)
            .map(|(ty, offset)| (offset, self.load_part(ty, from.address, offset, from.access)))
            .collect();
        for (offset, value) in loaded {
            self.store_part(to.address, offset, value, to.access);
        }
    }

    fn inline_set(&mut self, to: Area, byte: Value, len: u32) {
        if let Some(byte) = self.function.constant(byte) {
            for (ty, offset) in pieces(len, to.access) {
                let value = self.constant(ty, in_each_byte(byte as u8).into());
                self.store_part(to.address, offset, value, to.access);
            }
            return;
        }
        let byte = self.cast(Cast::ZExt, byte, Type::I64);
        let repeated = self.with_constant(BinOp::Mul, byte, in_each_byte(1));
        for (ty, offset) in pieces(len, to.access) {
            let value = self.resize(repeated, ty, Sign::Unsigned);
            self.store_part(to.address, offset, value, to.access);
        }
    }
}

/// The types and offsets of accesses that cover `len` bytes. The last piece reaches back over the one
/// before it, if that saves a piece and a byte may be written twice.
fn pieces(len: u32, access: Access) -> impl Iterator<Item = (Type, u64)> {
    let mut covered = 0;
    core::iter::from_fn(move || {
        let left = len - covered;
        if left == 0 {
            return None;
        }
        let covering_size = left.next_power_of_two();
        let (size, offset) = if covering_size <= len.min(8) && !access.is_volatile {
            (covering_size, len - covering_size)
        } else {
            (1 << left.min(8).ilog2(), covered)
        };
        covered = offset + size;
        Some((Type::int(8 * size)?, offset.into()))
    })
}
