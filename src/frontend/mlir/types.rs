//! Element types and static shapes.

use core::fmt;

use smallvec::SmallVec;

use crate::atomic::Width;
use crate::error::{Result, error};
use crate::ir::legalize::Sign;
use crate::ir::{Param, Type};

/// The most elements of a tensor that is kept in registers.
pub(super) const MAX_ELEMENTS: u64 = 1 << 12;
/// The most elements of a variable.
const MAX_VARIABLE: u64 = 1 << 40;
const MAX_RANK: usize = 32;

/// The type of an element, which TensorFlow calls a dtype.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Dtype {
    pub(super) ty: Type,
    pub(super) is_signed: bool,
}

impl Dtype {
    pub(super) const BOOL: Self = Self { ty: Type::I1, is_signed: false };
    pub(super) const BYTE: Self = Self { ty: Type::I8, is_signed: false };
    pub(super) const INDEX: Self = Self { ty: Type::I64, is_signed: true };

    pub(super) fn named(name: &[u8]) -> Option<Self> {
        let ty = match name.strip_prefix(b"u").unwrap_or(name) {
            b"i8" => Type::I8,
            b"i16" => Type::I16,
            b"i32" => Type::I32,
            b"i64" => Type::I64,
            _ if name == b"f32" => Type::F32,
            _ if name == b"f64" => Type::F64,
            _ if name == b"i1" => return Some(Self::BOOL),
            _ => return None,
        };
        Some(Self { ty, is_signed: name[0] != b'u' })
    }

    pub(super) fn sign(self) -> Sign {
        Sign::signed_if(self.is_signed)
    }

    pub(super) fn is_float(self) -> bool {
        self.ty.is_float()
    }

    pub(super) fn is_integer(self) -> bool {
        !self.is_float() && self != Self::BOOL
    }

    pub(super) fn bytes(self) -> u32 {
        self.ty.bytes()
    }

    pub(super) fn width(self) -> Width {
        Width::from_bits(8 * self.bytes()).expect("each element type has an atomic width")
    }

    /// The psABI sign-extends every 32-bit integer.
    pub(super) fn param(self) -> Param {
        match self.ty {
            Type::I64 | Type::F32 | Type::F64 => self.ty.into(),
            _ if self.is_signed || self.ty == Type::I32 => self.ty.signext(),
            _ => self.ty.zeroext(),
        }
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.is_float() {
            "f"
        } else if self.is_integer() && !self.is_signed {
            "ui"
        } else {
            "i"
        };
        write!(f, "{kind}{}", self.ty.bits())
    }
}

pub(super) type Shape = SmallVec<[u64; 2]>;

/// The number of elements. It saturates, and so stays above every limit.
pub(super) fn count(shape: &[u64]) -> u64 {
    shape.iter().fold(1, |count, &size| count.saturating_mul(size))
}

/// Refuses a shape that no variable may have. An empty axis does not excuse the others.
pub(super) fn check_shape(shape: &[u64]) -> Result<()> {
    let bound = shape.iter().fold(1u64, |count, &size| count.saturating_mul(size.max(1)));
    if bound <= MAX_VARIABLE && shape.len() <= MAX_RANK {
        Ok(())
    } else {
        Err(error!(Limit, "a tensor has at most {MAX_RANK} axes and 2^40 elements"))
    }
}

/// An element type and a static shape. It prints, and parses, as within `tensor<…>`: `i32` or `8x2xf64`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TensorType {
    pub(super) dtype: Dtype,
    pub(super) shape: Shape,
}

impl fmt::Display for TensorType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.shape.iter().try_for_each(|size| write!(f, "{size}x"))?;
        self.dtype.fmt(f)
    }
}
