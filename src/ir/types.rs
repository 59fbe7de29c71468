//! Types and signatures.

use core::fmt;

use smallvec::SmallVec;

use crate::atomic::Extension;

/// The type of a value. It prints as in LLVM IR.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type {
    bits: u8,
    is_float: bool,
}

impl Type {
    /// A truth value.
    pub const I1: Self = Self { bits: 1, is_float: false };
    /// An 8-bit integer.
    pub const I8: Self = Self { bits: 8, is_float: false };
    /// A 16-bit integer.
    pub const I16: Self = Self { bits: 16, is_float: false };
    /// A 32-bit integer.
    pub const I32: Self = Self { bits: 32, is_float: false };
    /// A 64-bit integer.
    pub const I64: Self = Self { bits: 64, is_float: false };
    /// A 128-bit integer.
    pub const I128: Self = Self { bits: 128, is_float: false };
    /// An address: the same as [`I64`](Self::I64).
    pub const PTR: Self = Self::I64;
    /// `float`.
    pub const F32: Self = Self { bits: 32, is_float: true };
    /// `double`.
    pub const F64: Self = Self { bits: 64, is_float: true };

    /// The integer type of 1 to 128 bits.
    pub const fn int(bits: u32) -> Option<Self> {
        if matches!(bits, 1..=128) {
            Some(Self { bits: bits as u8, is_float: false })
        } else {
            None
        }
    }

    /// The number of bits.
    pub const fn bits(self) -> u32 {
        self.bits as u32
    }

    /// Whether it is `float` or `double`.
    pub const fn is_float(self) -> bool {
        self.is_float
    }

    /// As a parameter or result that is sign-extended to the width of its register.
    pub const fn signext(self) -> Param {
        Param { ty: self, extension: Extension::Sign, align_log2: 0, is_by_value: false }
    }

    /// As a parameter or result that is zero-extended to the width of its register.
    pub const fn zeroext(self) -> Param {
        Param { ty: self, extension: Extension::Zero, align_log2: 0, is_by_value: false }
    }

    /// The bytes that a load or store accesses.
    pub(crate) const fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    /// The integer type of the same size.
    pub(crate) const fn as_int(self) -> Self {
        Self { is_float: false, ..self }
    }

    /// The low bits of `value`, zero-extended.
    pub(crate) const fn truncate(self, value: u128) -> u128 {
        value & u128::MAX >> (128 - self.bits)
    }

    /// The low bits of `value`, sign-extended.
    pub(crate) const fn signed(self, value: u128) -> i128 {
        (value << (128 - self.bits)) as i128 >> (128 - self.bits)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::F32 => f.write_str("float"),
            Self::F64 => f.write_str("double"),
            _ => write!(f, "i{}", self.bits),
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A parameter or a result: a [`Type`], or one with [`signext`](Type::signext) or
/// [`zeroext`](Type::zeroext).
///
/// In the psABI, C's 32-bit types are all `signext`, and narrower ones follow their signedness.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Param {
    pub(crate) ty: Type,
    pub(crate) extension: Extension,
    /// The base-2 logarithm of what the source says that a pointer is a multiple of.
    pub(crate) align_log2: u8,
    /// `byval`: the pointer is to a copy that the caller makes.
    pub(crate) is_by_value: bool,
}

impl From<Type> for Param {
    fn from(ty: Type) -> Self {
        Self { ty, extension: Extension::Any, align_log2: 0, is_by_value: false }
    }
}

/// What a function takes and returns, or what one call passes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Signature {
    pub(crate) params: SmallVec<[Param; 5]>,
    pub(crate) results: SmallVec<[Param; 2]>,
    /// In a variadic signature, how many parameters come before the `...`.
    pub(crate) named: Option<u32>,
}

impl Signature {
    /// No parameters and no results.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a parameter.
    pub fn param(mut self, param: impl Into<Param>) -> Self {
        self.params.push(param.into());
        self
    }

    /// Adds a result. The results together must fit two registers.
    pub fn result(mut self, result: impl Into<Param>) -> Self {
        self.results.push(result.into());
        self
    }

    /// Marks the place of C's `...`: parameters added from now on are variadic arguments.
    pub fn variadic(mut self) -> Self {
        self.named.get_or_insert(self.params.len() as u32);
        self
    }

    /// Whether a call with this signature has the types that `callee` takes and returns.
    pub(crate) fn suits(&self, callee: &Self) -> bool {
        let agree = |a: &[Param], b: &[Param]| a.iter().map(|a| a.ty).eq(b.iter().map(|b| b.ty));
        let named = self.named.map_or(self.params.len(), |named| named as usize);
        self.params.get(..named).is_some_and(|named| agree(named, &callee.params))
            && agree(&self.results, &callee.results)
    }
}
