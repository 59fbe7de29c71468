//! What a test asks about its final state.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use super::layout::Type;
use crate::isa::Gpr;

/// A part of the final state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Observed {
    Register { thread: usize, register: Gpr, ty: Type },
    Memory { location: usize, element: u64 },
}

#[derive(Clone, Debug)]
pub(super) enum Proposition {
    Constant(bool),
    Equals(Observed, i128),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

impl Proposition {
    /// `value_of` gives the bits of each part of the state, with its type.
    pub(super) fn holds(&self, value_of: &impl Fn(Observed) -> (u128, Type)) -> bool {
        match self {
            Self::Constant(holds) => *holds,
            Self::Equals(observed, number) => {
                let (bits, ty) = value_of(*observed);
                ty.stands_for(bits, *number)
            }
            Self::Not(inner) => !inner.holds(value_of),
            Self::All(parts) => parts.iter().all(|part| part.holds(value_of)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(value_of)),
        }
    }

    pub(super) fn observed(&self) -> Vec<Observed> {
        match self {
            Self::Constant(_) => Vec::new(),
            Self::Equals(observed, _) => [*observed].into(),
            Self::Not(inner) => inner.observed(),
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::observed).collect(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Quantifier {
    Exists,
    NotExists,
    ForAll,
}

#[derive(Clone, Debug)]
pub(super) struct Condition {
    pub(super) quantifier: Quantifier,
    pub(super) proposition: Proposition,
    /// As it was written, on one line.
    pub(super) text: String,
}
