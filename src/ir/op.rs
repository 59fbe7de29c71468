//! The operations.

use core::num::NonZeroU16;

use super::{BitOp, Classes, Conversion, FloatCond, FloatOp, Sign, Span, VectorOp};
use crate::atomic::Atomic;
use crate::isa::{Gpr, Opcode};

/// Arithmetic on two integers of one type. It wraps around.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BinOp {
    /// `a + b`.
    Add,
    /// `a - b`.
    Sub,
    /// `a * b`.
    Mul,
    /// `a / b`, unsigned. Division by zero is undefined.
    UDiv,
    /// `a / b`, signed. Division by zero and overflow are undefined.
    SDiv,
    /// `a % b`, unsigned. Division by zero is undefined.
    URem,
    /// `a % b`, signed. Division by zero and overflow are undefined.
    SRem,
    /// `a & b`.
    And,
    /// `a | b`.
    Or,
    /// `a ^ b`.
    Xor,
    /// `a << b`. A shift by the width or more gives some value.
    Shl,
    /// `a >> b`, unsigned. A shift by the width or more gives some value.
    LShr,
    /// `a >> b`, signed. A shift by the width or more gives some value.
    AShr,
}

/// A comparison of two integers of one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cond {
    /// `a == b`.
    Eq,
    /// `a != b`.
    Ne,
    /// `a < b`, signed.
    Slt,
    /// `a <= b`, signed.
    Sle,
    /// `a > b`, signed.
    Sgt,
    /// `a >= b`, signed.
    Sge,
    /// `a < b`, unsigned.
    Ult,
    /// `a <= b`, unsigned.
    Ule,
    /// `a > b`, unsigned.
    Ugt,
    /// `a >= b`, unsigned.
    Uge,
}

impl Cond {
    pub(crate) fn is_signed(self) -> bool {
        matches!(self, Self::Slt | Self::Sle | Self::Sgt | Self::Sge)
    }

    /// The same relation between integers that are read as unsigned.
    pub(crate) fn unsigned(self) -> Self {
        match self {
            Self::Slt => Self::Ult,
            Self::Sle => Self::Ule,
            Self::Sgt => Self::Ugt,
            Self::Sge => Self::Uge,
            _ => self,
        }
    }
}

/// A conversion to another type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cast {
    /// To a narrower integer.
    Trunc,
    /// To a wider integer, with zeros.
    ZExt,
    /// To a wider integer, with copies of the sign bit.
    SExt,
    /// To a type of the same size, with the same bits.
    Bitcast,
}

/// What an instruction does. The comments list its operands. On vectors, arithmetic works lane by lane.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Op {
    Binary(BinOp),
    Compare(Cond),
    Cast(Cast),
    Bits(BitOp),
    Float(FloatOp),
    FloatCompare(FloatCond),
    /// A comparison for which even a quiet NaN is an invalid operation.
    SignalingCompare(FloatCond),
    Convert(Conversion),
    IsClass(Classes),
    Vector(VectorOp),
    /// Two vectors of one type. Holds a span of `Function::picks`, with an entry for each lane of the result.
    Shuffle(Span),
    /// The inputs. Holds an index into `Function::assemblies`.
    Assembly(u32),
    /// The inputs of this instruction. What it does not take from a register is a constant.
    Machine(Opcode),
    /// The condition, the value if true, the value if false.
    Select,
    /// The address.
    Load(Access),
    /// The address, the value.
    Store(Access),
    /// The address, the expected value, the value: those of them that the operation takes.
    Atomic(Atomic),
    /// The callee, the arguments. Holds an index into `Function::call_signatures`.
    Call(u32, CallKind),
    Frame(FrameOp),
    /// A value that a specification promises to be in some ranges. Holds an index into `Function::ranges`.
    InRange(u32),
    /// Any code that tells one trap from another.
    Trap,
    /// Begins the block that an `Invoke` unwinds to, and yields the exception and its selector. Holds an
    /// index into `Exceptions::handlers`.
    Catch(u32),
    /// The results.
    Return,
    Unreachable,
    /// Holds its edge.
    Jump(Span),
    /// The condition. Holds the edges for true and for false.
    Branch(Span),
    /// The value, the cases' constants. Holds the default edge and then the cases'.
    Switch(Span),
    /// Follows a call. Holds the edges for its return and for an exception. Each leads to a block without
    /// parameters that nothing else leads to.
    Invoke(Span),
    /// Follows `Assembly`. Holds the edge for its end, and then those for the labels that it may jump to.
    AssemblyGoto(Span),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CallKind {
    Plain,
    /// The callee does not use the caller's frame, so it may take that frame's place.
    Tail,
    MustTail,
    /// Of a function such as `setjmp`.
    ReturnsTwice,
}

/// What concerns the frame or the thread. All but `Restore` and `Write` yield an address.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FrameOp {
    /// Storage with this alignment, until the function returns. Its operand is the size.
    Allocate(u32),
    Save,
    /// Frees what was allocated since the `Save` that gave its operand.
    Restore,
    /// The first variadic argument. The others follow it in memory.
    VariadicArguments,
    ReturnAddress,
    FrameAddress,
    /// The stack pointer as it was at the call.
    CallersStack,
    /// Has the frame save every register that a callee must preserve.
    SaveRegisters,
    /// What is in a register that is never allocated, such as `$tp`.
    Read(Gpr),
    /// Puts its operand in such a register.
    Write(Gpr),
}

/// How a plain load or store accesses memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    pub(crate) align: u32,
    pub(crate) is_volatile: bool,
    /// In a specification, its `!tbaa`: one more than an index into `Module::access_types`.
    pub(crate) type_tag: Option<NonZeroU16>,
}

impl Access {
    pub(crate) fn new(align: u32, is_volatile: bool) -> Self {
        Self { align, is_volatile, type_tag: None }
    }

    /// The access to the part that starts `offset` bytes into what this one accesses.
    pub(crate) fn at_offset(self, offset: u64) -> Self {
        // The lowest set bit is the greatest power of two that divides both.
        Self { align: 1 << (u64::from(self.align) | offset).trailing_zeros(), ..self }
    }
}

/// What the source says always holds of an instruction. Where it does not, the result is poison.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Promises {
    flags: u16,
    /// The base-2 logarithm of what an atomic's address is a multiple of.
    pub(crate) align_log2: u8,
}

/// LLVM's flags, and from `Underaligned` on our own.
#[derive(Clone, Copy)]
pub(crate) enum Flag {
    NoUnsignedWrap,
    NoSignedWrap,
    Exact,
    Disjoint,
    NonNegative,
    SameSign,
    /// An atomic promises less than its size. Only a specification may.
    Underaligned,
    /// An atomic read may pass later ones of its address, since a graph orders those that matter.
    Unordered,
    /// The program may look at the floating-point exceptions that it raises, or change the rounding mode.
    Strict,
}

impl Promises {
    pub(crate) fn with(self, flag: Flag) -> Self {
        Self { flags: self.flags | 1 << flag as u8, ..self }
    }

    /// What the address of an atomic of so many bytes is a multiple of.
    pub(crate) fn alignment(self, bytes: u32) -> u32 {
        (1 << self.align_log2).max(if self.has(Flag::Underaligned) { 1 } else { bytes })
    }

    pub(crate) fn has(self, flag: Flag) -> bool {
        self.flags & 1 << flag as u8 != 0
    }
}

impl Op {
    /// Its edges, if it ends a block.
    pub(crate) fn edges(self) -> Option<Span> {
        match self {
            Self::Jump(edges) | Self::Branch(edges) | Self::Switch(edges) => Some(edges),
            Self::Invoke(edges) | Self::AssemblyGoto(edges) => Some(edges),
            Self::Return | Self::Unreachable => Some(Span::default()),
            _ => None,
        }
    }

    pub(crate) fn is_comparison(self) -> bool {
        matches!(self, Self::Compare(_) | Self::FloatCompare(_))
    }

    /// Whether it can be dropped when nothing uses its result.
    pub(super) fn is_pure(self) -> bool {
        match self {
            Self::Binary(_) | Self::Compare(_) | Self::Cast(_) | Self::Select => true,
            Self::Bits(_) | Self::Float(_) | Self::FloatCompare(_) => true,
            Self::Convert(_) | Self::IsClass(_) | Self::Vector(_) | Self::Shuffle(_) => true,
            Self::Load(access) => !access.is_volatile,
            _ => false,
        }
    }
}

impl Sign {
    /// The cast that widens an integer and keeps its number.
    pub(crate) fn extension(self) -> Cast {
        self.pick(Cast::SExt, Cast::ZExt)
    }

    pub(crate) fn right_shift(self) -> BinOp {
        self.pick(BinOp::AShr, BinOp::LShr)
    }
}
