//! Atomic operations, in terms that belong to no instruction set. The meanings are LLVM's.
//!
//! ```
//! use loongasm::atomic::{Atomic, Ordering, RmwOp, Width};
//!
//! let add = Atomic::rmw(RmwOp::Add, Width::W8, Ordering::SeqCst)?;
//! assert_eq!(add.to_string(), "atomicrmw add i8 seq_cst");
//! assert!(Atomic::load(Width::W32, Ordering::Release).is_err());
//! # Ok::<(), loongasm::atomic::InvalidAtomic>(())
//! ```

use core::fmt;

/// How an operation orders the accesses around it, as in C11.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ordering {
    /// Atomic, and coherent with other accesses to the same address. LLVM's `monotonic`.
    Relaxed,
    /// Later accesses stay after it.
    Acquire,
    /// Earlier accesses stay before it.
    Release,
    /// Both acquire and release.
    AcqRel,
    /// Acquire and release, and part of one total order.
    SeqCst,
}

impl Ordering {
    /// Every ordering.
    pub const ALL: &'static [Self] =
        &[Self::Relaxed, Self::Acquire, Self::Release, Self::AcqRel, Self::SeqCst];

    /// LLVM's name for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Relaxed => "monotonic",
            Self::Acquire => "acquire",
            Self::Release => "release",
            Self::AcqRel => "acq_rel",
            Self::SeqCst => "seq_cst",
        }
    }
}

/// The size of the object that an operation works on. The object must be aligned to its size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Width {
    /// A byte.
    W8,
    /// A halfword.
    W16,
    /// A word, or a `float`.
    W32,
    /// A doubleword, or a `double`.
    W64,
    /// A quadword.
    W128,
}

impl Width {
    /// Every width.
    pub const ALL: &'static [Self] = &[Self::W8, Self::W16, Self::W32, Self::W64, Self::W128];

    /// The width of so many bits, if there is one.
    pub fn from_bits(bits: u32) -> Option<Self> {
        Self::ALL.iter().copied().find(|width| width.bits() == bits)
    }

    /// The number of bits.
    pub const fn bits(self) -> u32 {
        // The variants are in order of size, and each is twice the one before.
        8 << self as u32
    }
}

/// How a read-modify-write operation takes its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Domain {
    /// As integers that wrap around. Bits above the width make no difference to those within it.
    Wrapping,
    /// As signed integers, which it compares.
    Signed,
    /// As unsigned integers, which it compares.
    Unsigned,
    Float,
}

/// Makes [`RmwOp`] from a row for each operation: its variant, LLVM's name and its [`Domain`].
macro_rules! rmw_ops {
    ($($(#[$doc:meta])* $op:ident $name:literal $domain:ident)*) => {
        /// What a read-modify-write operation stores, given the `old` contents and a `value`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum RmwOp {
            $($(#[$doc])* $op,)*
        }

        impl RmwOp {
            /// Every operation.
            pub const ALL: &'static [Self] = &[$(Self::$op),*];

            /// LLVM's name for it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$op => $name,)*
                }
            }

            #[inline]
            pub(crate) fn domain(self) -> Domain {
                match self {
                    $(Self::$op => Domain::$domain,)*
                }
            }
        }
    };
}

rmw_ops! {
    /// `value`.
    Xchg "xchg" Wrapping
    /// `old + value`.
    Add "add" Wrapping
    /// `old - value`.
    Sub "sub" Wrapping
    /// `old & value`.
    And "and" Wrapping
    /// `!(old & value)`.
    Nand "nand" Wrapping
    /// `old | value`.
    Or "or" Wrapping
    /// `old ^ value`.
    Xor "xor" Wrapping
    /// The greater, as signed integers.
    Max "max" Signed
    /// The lesser, as signed integers.
    Min "min" Signed
    /// The greater, as unsigned integers.
    UMax "umax" Unsigned
    /// The lesser, as unsigned integers.
    UMin "umin" Unsigned
    /// `if old >= value { 0 } else { old + 1 }`, unsigned.
    UIncWrap "uinc_wrap" Unsigned
    /// `if old == 0 || old > value { value } else { old - 1 }`, unsigned.
    UDecWrap "udec_wrap" Unsigned
    /// `if old >= value { old - value } else { old }`, unsigned.
    USubCond "usub_cond" Unsigned
    /// `if old >= value { old - value } else { 0 }`, unsigned.
    USubSat "usub_sat" Unsigned
    /// `old + value`, in floating point.
    FAdd "fadd" Float
    /// `old - value`, in floating point.
    FSub "fsub" Float
    /// The greater float, or the other one if one is a quiet NaN.
    FMax "fmax" Float
    /// The lesser float, or the other one if one is a quiet NaN.
    FMin "fmin" Float
    /// The greater float, or a NaN if either is one.
    FMaximum "fmaximum" Float
    /// The lesser float, or a NaN if either is one.
    FMinimum "fminimum" Float
}

impl RmwOp {
    /// Whether it works on floating-point values.
    pub fn is_float(self) -> bool {
        self.domain() == Domain::Float
    }

    /// Whether it compares integers. In a wider register, both must then be extended alike.
    pub(crate) fn compares(self) -> bool {
        matches!(self.domain(), Domain::Signed | Domain::Unsigned)
    }
}

/// One atomic operation, without its operands. It prints in the words of LLVM IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Atomic {
    pub(crate) kind: AtomicKind,
    /// The size of the object. A fence has none, and its width means nothing.
    pub(crate) width: Width,
    /// For a compare-exchange, the ordering on success.
    pub(crate) ordering: Ordering,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AtomicKind {
    Load,
    Store,
    Rmw(RmwOp),
    CmpXchg { failure: Ordering, weak: bool },
    Fence,
}

impl Atomic {
    /// A load. It cannot release.
    pub fn load(width: Width, ordering: Ordering) -> Result<Self, InvalidAtomic> {
        match ordering {
            Ordering::Release | Ordering::AcqRel => {
                Err(InvalidAtomic("a load must be monotonic, acquire or seq_cst"))
            }
            _ => Ok(Self { kind: AtomicKind::Load, width, ordering }),
        }
    }

    /// A store. It cannot acquire.
    pub fn store(width: Width, ordering: Ordering) -> Result<Self, InvalidAtomic> {
        match ordering {
            Ordering::Acquire | Ordering::AcqRel => {
                Err(InvalidAtomic("a store must be monotonic, release or seq_cst"))
            }
            _ => Ok(Self { kind: AtomicKind::Store, width, ordering }),
        }
    }

    /// A read-modify-write that yields the old contents. A float one has 32 or 64 bits.
    pub fn rmw(op: RmwOp, width: Width, ordering: Ordering) -> Result<Self, InvalidAtomic> {
        if op.is_float() && !matches!(width, Width::W32 | Width::W64) {
            return Err(InvalidAtomic("a floating-point operation must be on float or double"));
        }
        Ok(Self { kind: AtomicKind::Rmw(op), width, ordering })
    }

    /// A compare-exchange that fails only if the contents differ. A failure cannot release.
    pub fn cmpxchg(
        width: Width,
        success: Ordering,
        failure: Ordering,
    ) -> Result<Self, InvalidAtomic> {
        Self::any_cmpxchg(width, success, failure, false)
    }

    /// A compare-exchange that may also fail for no reason.
    pub fn cmpxchg_weak(
        width: Width,
        success: Ordering,
        failure: Ordering,
    ) -> Result<Self, InvalidAtomic> {
        Self::any_cmpxchg(width, success, failure, true)
    }

    pub(crate) fn any_cmpxchg(
        width: Width,
        ordering: Ordering,
        failure: Ordering,
        weak: bool,
    ) -> Result<Self, InvalidAtomic> {
        match failure {
            Ordering::Release | Ordering::AcqRel => {
                Err(InvalidAtomic("the failure ordering must be monotonic, acquire or seq_cst"))
            }
            _ => Ok(Self { kind: AtomicKind::CmpXchg { failure, weak }, width, ordering }),
        }
    }

    /// A fence. It cannot be relaxed.
    pub fn fence(ordering: Ordering) -> Result<Self, InvalidAtomic> {
        match ordering {
            Ordering::Relaxed => {
                Err(InvalidAtomic("a fence must be acquire, release, acq_rel or seq_cst"))
            }
            _ => Ok(Self { kind: AtomicKind::Fence, width: Width::W64, ordering }),
        }
    }

    /// The size of its object, or `None` for a fence.
    pub fn width(self) -> Option<Width> {
        (self.kind != AtomicKind::Fence).then_some(self.width)
    }

    /// Whether it takes a value to store or to combine with the old contents.
    pub fn takes_value(self) -> bool {
        !matches!(self.kind, AtomicKind::Load | AtomicKind::Fence)
    }

    /// Whether it yields the old contents.
    pub fn has_result(self) -> bool {
        !matches!(self.kind, AtomicKind::Store | AtomicKind::Fence)
    }

    /// Whether it is a compare-exchange, which also takes an expected value and yields a flag.
    pub fn is_cmpxchg(self) -> bool {
        matches!(self.kind, AtomicKind::CmpXchg { .. })
    }

    /// Whether it does floating-point arithmetic.
    pub fn is_float(self) -> bool {
        matches!(self.kind, AtomicKind::Rmw(op) if op.is_float())
    }
}

impl fmt::Display for Atomic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bits = self.width.bits();
        let ordering = self.ordering.name();
        match self.kind {
            AtomicKind::Load => write!(f, "load atomic i{bits} {ordering}"),
            AtomicKind::Store => write!(f, "store atomic i{bits} {ordering}"),
            AtomicKind::Rmw(op) if op.is_float() => {
                let ty = if self.width == Width::W32 { "float" } else { "double" };
                write!(f, "atomicrmw {} {ty} {ordering}", op.name())
            }
            AtomicKind::Rmw(op) => write!(f, "atomicrmw {} i{bits} {ordering}", op.name()),
            AtomicKind::CmpXchg { failure, weak } => {
                let weak = if weak { " weak" } else { "" };
                write!(f, "cmpxchg{weak} i{bits} {ordering} {}", failure.name())
            }
            AtomicKind::Fence => write!(f, "fence {ordering}"),
        }
    }
}

/// A combination of operation, width and ordering that has no meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InvalidAtomic(&'static str);

impl fmt::Display for InvalidAtomic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl core::error::Error for InvalidAtomic {}

/// What a 64-bit register holds above a narrower value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Extension {
    /// Anything.
    #[default]
    Any,
    /// Copies of the value's sign bit.
    Sign,
    /// Zeros.
    Zero,
}
