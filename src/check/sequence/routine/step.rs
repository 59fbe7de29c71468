//! What a specification has done in one call.

use alloc::string::String;
use alloc::vec::Vec;

use crate::atomic::{Atomic, AtomicKind, Ordering};
use crate::check::sequence::location::Location;
use crate::ir::Access;
use crate::ir::interpret::{Contents, Datum};

pub(super) struct Call {
    pub(super) steps: Vec<Step>,
    pub(super) ending: Ending,
    /// The first operation that found no instant. The later ones have not looked for any.
    pub(super) unmatched: Option<Operation>,
    /// For each choice among instants, how many there were.
    pub(super) alternatives: Vec<usize>,
    /// About how many instructions of the code take as long to run.
    pub(super) cost: u64,
}

pub(super) enum Ending {
    Returned(Contents),
    /// It waits for another core, or for nothing.
    Endless,
    Undefined,
    TooLong,
    /// Holds what could not be run.
    Obstacle(String),
}

#[derive(Clone, Copy)]
pub(super) enum Step {
    Operation(Operation),
    Fence(Ordering),
    Plain(Plain),
}

/// An access to memory that other cores may change meanwhile.
#[derive(Clone, Copy)]
pub(super) struct Operation {
    pub(super) atomic: Atomic,
    pub(super) form: Form,
    pub(super) place: Location,
    /// What it compares the location with, or else what it combines with it.
    pub(super) operand: u128,
    pub(super) old: u128,
    /// `None` if it does not store.
    pub(super) new: Option<u128>,
    /// The index of the code's event in which it happens.
    pub(super) instant: Option<usize>,
}

/// How the specification writes an operation. The last two count as relaxed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Atomic,
    Volatile,
    /// A plain access to a location that is disturbed in this run. No fence orders it.
    Plain,
}

/// An access to memory that is the thread's own meanwhile, or the part of one that is in one block.
#[derive(Clone, Copy)]
pub(super) struct Plain {
    pub(super) place: Location,
    pub(super) is_store: bool,
    pub(super) datum: Datum,
    pub(super) access: Access,
}

impl Call {
    pub(super) fn operations(&self) -> impl DoubleEndedIterator<Item = &Operation> {
        self.steps.iter().filter_map(|step| match step {
            Step::Operation(operation) => Some(operation),
            _ => None,
        })
    }

    pub(super) fn plain(&self) -> impl Iterator<Item = &Plain> {
        self.steps.iter().filter_map(|step| match step {
            Step::Plain(plain) => Some(plain),
            _ => None,
        })
    }

    /// The places that it has read, in order.
    pub(super) fn reads(&self) -> impl Iterator<Item = Location> {
        self.steps.iter().filter_map(|step| match step {
            Step::Operation(operation) if operation.reads() => Some(operation.place),
            Step::Plain(plain) if !plain.is_store => Some(plain.place),
            _ => None,
        })
    }
}

impl Operation {
    pub(super) fn reads(&self) -> bool {
        self.atomic.kind != AtomicKind::Store
    }

    /// A compare-exchange has one for a success and one for a failure.
    pub(super) fn ordering(&self) -> Ordering {
        match self.atomic.kind {
            AtomicKind::CmpXchg { failure, .. } if self.new.is_none() => failure,
            _ => self.atomic.ordering,
        }
    }
}
