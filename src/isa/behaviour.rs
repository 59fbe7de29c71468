//! The columns that say what an instruction does. `isa/README.md` describes them, and `semantics`
//! gives each operation its meaning.

use core::cmp::Ordering;

use super::Opcode;

struct Behaviour {
    operation: Option<Operation>,
    result_type: DataType,
    source_type: DataType,
    second_source_type: DataType,
    source_lanes: SourceLanes,
    condition: Option<Condition>,
    flow: Option<Transfer>,
    addressing: Option<Addressing>,
    implicit_write: Option<Implicit>,
    lasx_twin: Option<Opcode>,
}

include!(concat!(env!("OUT_DIR"), "/behaviour.rs"));

/// The type of an operand, or of each lane of a vector operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct DataType {
    class: DataClass,
    bits: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum DataClass {
    /// Also an integer whose sign makes no difference.
    Signed,
    Unsigned,
    Float,
}

impl DataType {
    #[inline]
    pub(crate) fn bits(self) -> u32 {
        self.bits.into()
    }

    #[inline]
    pub(crate) fn is_signed(self) -> bool {
        self.class == DataClass::Signed
    }
}

/// The lanes of each 128 bits that a vector instruction reads. One that widens has room for half of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SourceLanes {
    All,
    Low,
    High,
    Even,
    Odd,
    /// The odd ones of the first source, and the even ones of the second.
    Pairs,
}

impl SourceLanes {
    /// The lanes of the first and the second source from which comes lane `index`, of `count`.
    pub(crate) fn of(self, index: u32, count: u32) -> [u32; 2] {
        match self {
            Self::All | Self::Low => [index; 2],
            Self::High => [count + index; 2],
            Self::Even => [2 * index; 2],
            Self::Odd => [2 * index + 1; 2],
            Self::Pairs => [2 * index + 1, 2 * index],
        }
    }
}

/// The outcomes of a comparison for which an instruction's condition holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Condition {
    pub(crate) less: bool,
    pub(crate) equal: bool,
    pub(crate) greater: bool,
    /// One side is a NaN.
    pub(crate) unordered: bool,
    /// Whether a quiet NaN is an invalid operation too, as a signalling one always is.
    pub(crate) signals: bool,
}

impl Condition {
    /// Whether it holds if the first side is in this order to the second. `None` is unordered.
    pub(crate) fn holds(self, order: Option<Ordering>) -> bool {
        match order {
            Some(Ordering::Less) => self.less,
            Some(Ordering::Equal) => self.equal,
            Some(Ordering::Greater) => self.greater,
            None => self.unordered,
        }
    }

    /// Whether it asks only if the sides are equal, and not which is the greater.
    pub(crate) fn is_equality(self) -> bool {
        self.less == self.greater
    }
}

/// How an instruction sends control somewhere other than to the next one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Transfer {
    /// To a label, if a condition holds.
    Branch,
    /// To a label.
    Jump,
    /// To a label, leaving the way back in `$ra`.
    Call,
    /// To a register plus an offset. The operands tell a call from a return or a jump.
    Indirect,
    SystemCall,
    ExceptionReturn,
    Trap,
}

/// How an access finds its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Addressing {
    /// `rj`.
    Base,
    /// `rj` plus the third operand, an immediate.
    Offset,
    /// `rj` plus `rk`.
    Index,
    /// `rj`, which must be above `rk`.
    AboveBound,
    /// `rj`, which must not be above `rk`.
    UpToBound,
}

/// A register that an instruction writes though no operand names it as a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Implicit {
    Ra,
    /// The flags and the causes in `$fcsr0`.
    Fcsr,
    /// The control and status register whose number is an operand.
    Csr,
}

impl Opcode {
    #[inline]
    fn behaviour(self) -> &'static Behaviour {
        &BEHAVIOURS[self.index()]
    }

    /// What it does, if anything here knows how to do that.
    #[inline]
    pub(crate) fn operation(self) -> Option<Operation> {
        self.behaviour().operation
    }

    /// The type of its result, or of the data that it loads or stores.
    #[inline]
    pub(crate) fn result_type(self) -> DataType {
        self.behaviour().result_type
    }

    /// The type of its first source.
    #[inline]
    pub(crate) fn source_type(self) -> DataType {
        self.behaviour().source_type
    }

    pub(crate) fn second_source_type(self) -> DataType {
        self.behaviour().second_source_type
    }

    pub(crate) fn source_lanes(self) -> SourceLanes {
        self.behaviour().source_lanes
    }

    /// What it tests, if it compares two values.
    #[inline]
    pub(crate) fn condition(self) -> Option<Condition> {
        self.behaviour().condition
    }

    /// How it transfers control, if it does.
    #[inline]
    pub(crate) fn transfer(self) -> Option<Transfer> {
        self.behaviour().flow
    }

    /// How it finds its address, if it loads or stores.
    #[inline]
    pub(crate) fn addressing(self) -> Option<Addressing> {
        self.behaviour().addressing
    }

    /// The instruction of LASX that does for 256 bits what this one of LSX does for 128.
    #[inline]
    pub(crate) fn lasx_twin(self) -> Option<Self> {
        self.behaviour().lasx_twin
    }

    /// The register that it writes besides those among its operands.
    #[inline]
    pub(crate) fn implicit_write(self) -> Option<Implicit> {
        self.behaviour().implicit_write
    }
}
