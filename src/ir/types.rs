//! Types and signatures.

use alloc::boxed::Box;
use core::fmt;

use smallvec::SmallVec;

use crate::atomic::Extension;

/// The type of a value. It prints as in LLVM IR.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type {
    /// Of a vector, the bits of one lane.
    bits: u8,
    is_float: bool,
    /// Zero for a scalar.
    lanes: u16,
}

/// The most lanes that a vector may have.
pub(crate) const MAX_LANES: u32 = 1024;

impl Type {
    /// A truth value.
    pub const I1: Self = Self::scalar(1, false);
    /// An 8-bit integer.
    pub const I8: Self = Self::scalar(8, false);
    /// A 16-bit integer.
    pub const I16: Self = Self::scalar(16, false);
    /// A 32-bit integer.
    pub const I32: Self = Self::scalar(32, false);
    /// A 64-bit integer.
    pub const I64: Self = Self::scalar(64, false);
    /// A 128-bit integer.
    pub const I128: Self = Self::scalar(128, false);
    /// An address: the same as [`I64`](Self::I64).
    pub const PTR: Self = Self::I64;
    /// `float`.
    pub const F32: Self = Self::scalar(32, true);
    /// `double`.
    pub const F64: Self = Self::scalar(64, true);

    const fn scalar(bits: u8, is_float: bool) -> Self {
        Self { bits, is_float, lanes: 0 }
    }

    /// The integer type of 1 to 128 bits.
    pub const fn int(bits: u32) -> Option<Self> {
        if matches!(bits, 1..=128) { Some(Self::scalar(bits as u8, false)) } else { None }
    }

    /// The vector that has from 1 to 1,024 lanes of this scalar type.
    pub const fn vector(self, lanes: u32) -> Option<Self> {
        if self.is_vector() || lanes == 0 || lanes > MAX_LANES {
            return None;
        }
        Some(Self { lanes: lanes as u16, ..self })
    }

    /// Whether it is a vector.
    pub const fn is_vector(self) -> bool {
        self.lanes != 0
    }

    /// The type of a vector's lanes. A scalar is its own lane.
    pub const fn lane(self) -> Self {
        Self { lanes: 0, ..self }
    }

    /// How many lanes a vector has. A scalar has one.
    pub const fn lanes(self) -> u32 {
        if self.is_vector() { self.lanes as u32 } else { 1 }
    }

    /// The number of bits, in all lanes together.
    pub const fn bits(self) -> u32 {
        self.bits as u32 * self.lanes()
    }

    /// Whether it is `float` or `double`, or a vector of those.
    pub const fn is_float(self) -> bool {
        self.is_float
    }

    /// As a parameter or result that is sign-extended to the width of its register.
    pub const fn signext(self) -> Param {
        Param::new(self, Extension::Sign)
    }

    /// As a parameter or result that is zero-extended to the width of its register.
    pub const fn zeroext(self) -> Param {
        Param::new(self, Extension::Zero)
    }

    /// The bytes that a load or store accesses.
    pub(crate) const fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    pub(crate) const fn lane_bits(self) -> u32 {
        self.bits as u32
    }

    /// Whether the machine has vector instructions for lanes as wide as this type's.
    pub(crate) const fn has_machine_lanes(self) -> bool {
        matches!(self.bits, 8 | 16 | 32 | 64)
    }

    /// The type that has as many lanes as this one, of the scalar type `lane`.
    pub(crate) const fn with_lane(self, lane: Self) -> Self {
        Self { lanes: self.lanes, ..lane }
    }

    /// The vector of `lanes` lanes like this type's. The caller knows that the number is allowed.
    pub(crate) const fn with_lanes(self, lanes: u32) -> Self {
        Self { lanes: lanes as u16, ..self }
    }

    /// The integer type of the same size, lane by lane.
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
            _ if self.is_vector() => write!(f, "<{} x {}>", self.lanes, self.lane()),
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
    /// `noalias`: what is written through the pointer is reached through no other.
    pub(crate) is_unaliased: bool,
    /// `nonnull` or `dereferenceable`: the pointer is to an object.
    pub(crate) is_to_object: bool,
    /// Set if `ty`, or each of its lanes, is an `i16` that stands for a float.
    pub(crate) float16: Option<Float16>,
    /// Whether `ty` is an `i128` that stands for an `fp128`.
    pub(crate) is_quad: bool,
}

/// The floats of 16 bits. They are kept as the integers with their bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Float16 {
    /// IEEE 754's binary16.
    Half,
    /// The upper half of a `float`.
    Brain,
}

impl Param {
    const fn new(ty: Type, extension: Extension) -> Self {
        Self {
            ty,
            extension,
            align_log2: 0,
            is_by_value: false,
            is_unaliased: false,
            is_to_object: false,
            float16: None,
            is_quad: false,
        }
    }

    /// Whether the source has a `half`, a `bfloat` or an `fp128` here, whose bits the integer holds.
    pub fn holds_float_bits(self) -> bool {
        self.float16.is_some() || self.is_quad
    }
}

impl From<Type> for Param {
    fn from(ty: Type) -> Self {
        Self::new(ty, Extension::Any)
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
    /// Where each result is if they must go through memory. Without these, each is aligned to its size.
    pub(crate) result_offsets: Option<Box<[u64]>>,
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

    /// Adds a result. Results that need more than two registers are returned as C returns a struct of them.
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
