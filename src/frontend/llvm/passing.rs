//! Integers of more than 128 bits as arguments. As in LLVM, under every calling convention, the caller
//! stores one in its frame as whole words, and passes the address. Inside an aggregate we do the same, while
//! LLVM 22's caller and callee disagree with each other.

use smallvec::SmallVec;

use super::body::{Body, Parts};
use super::expand::Sign;
use super::types::{Ty, Types};
use super::wide;
use crate::atomic::Extension;
use crate::error::Result;
use crate::ir::{Cast, Type, Value};

/// What takes one place in a signature.
#[derive(Clone, Copy)]
pub(super) enum Piece {
    Scalar(Type),
    /// The address of an integer of so many bits.
    Wide(u32),
}

pub(super) type Pieces = SmallVec<[Piece; 2]>;

impl Piece {
    pub(super) fn ty(self) -> Type {
        match self {
            Self::Scalar(ty) => ty,
            Self::Wide(_) => Type::PTR,
        }
    }
}

impl Types<'_> {
    /// How an argument of this type is passed.
    pub(super) fn pieces(&mut self, ty: Ty) -> Result<Pieces> {
        let leaves = self.leaves(ty)?;
        if let Some(bits) = self.wide_bits(ty) {
            return Ok(Pieces::from_slice(&[Piece::Wide(bits)]));
        }
        if leaves.len() <= 2 || !self.has_wide_part(ty) {
            return Ok(leaves.iter().map(|&(ty, _)| Piece::Scalar(ty)).collect());
        }
        let mut pieces = Pieces::new();
        for index in 0..self.member_count(ty)? {
            let (member, _) = self.member(ty, index)?;
            pieces.extend(self.pieces(member)?);
        }
        Ok(pieces)
    }
}

impl Body<'_, '_> {
    /// The arguments that pass a value with these parts.
    pub(super) fn passed(
        &mut self,
        pieces: &[Piece],
        mut parts: &[Value],
        extension: Extension,
    ) -> Parts {
        let mut arguments = Parts::new();
        for &piece in pieces {
            let Piece::Wide(bits) = piece else {
                arguments.extend(parts.split_off_first().copied());
                continue;
            };
            let words = bits.div_ceil(64);
            let copy = self.b.stack_slot(8 * u64::from(words), 16);
            let sign = if extension == Extension::Sign { Sign::Signed } else { Sign::Unsigned };
            let limbs = parts.split_off(..words as usize).unwrap_or_default();
            for (&limb, offset) in limbs.iter().zip((0..).step_by(8)) {
                let word = self.resized(limb, Type::I64, sign.extension());
                let address = self.displaced(copy, offset);
                self.b.store(address, word, 8);
            }
            arguments.push(copy);
        }
        arguments
    }

    /// The parts of a value that has arrived in these parameters.
    pub(super) fn received(&mut self, pieces: &[Piece], params: &[Value]) -> Parts {
        let mut parts = Parts::new();
        for (&piece, &param) in pieces.iter().zip(params) {
            let Piece::Wide(bits) = piece else {
                parts.push(param);
                continue;
            };
            for (limb, offset) in wide::limbs(bits) {
                let address = self.displaced(param, offset as i64);
                let word = self.b.load(Type::I64, address, 8);
                parts.push(self.resized(word, limb, Cast::ZExt));
            }
        }
        parts
    }
}
