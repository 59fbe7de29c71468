//! Why a thread does not get to its end.

use crate::model::event::Loads;
use crate::model::relation::MAX_EVENTS;
use crate::sim::Fault;

/// What is wrong with the program.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cause {
    /// Holds the address of the condition's text.
    Assertion(u64),
    Abort,
    ExitStatus(i32),
    Fault(Fault),
    UseAfterFree {
        address: u64,
    },
    DoubleFree {
        address: u64,
    },
    InvalidFree {
        address: u64,
    },
    NotLocked {
        mutex: u64,
    },
    InvalidThread,
    /// A loop waits for what can no longer happen.
    Hang,
    /// Every thread that is left waits for a mutex or for another thread.
    Deadlock,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Failure {
    pub(super) thread: u8,
    /// The address of the instruction or the call.
    pub(super) pc: u64,
    /// How many of the thread's accesses lead up to it.
    pub(super) accesses: u16,
    pub(super) cause: Cause,
}

/// What the explorer cannot follow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Obstacle {
    /// Holds the address that stands for an undefined symbol.
    Undefined(u64),
    Instruction(Fault),
    /// Completes "it …".
    Unsupported(&'static str),
    /// Completes "it goes past the limit of …".
    Limit(u64, &'static str),
}

impl Obstacle {
    pub(super) const EVENTS: Self =
        Self::Limit(MAX_EVENTS as u64, "accesses to shared memory in one execution");
    pub(super) const LOADS: Self =
        Self::Limit(Loads::LIMIT as u64, "loads of shared memory in one thread");

    pub(super) fn is_unsupported(self) -> bool {
        !matches!(self, Self::Limit(..))
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Doubt {
    pub(super) thread: u8,
    pub(super) pc: u64,
    pub(super) obstacle: Obstacle,
}

/// Why a thread stops running, for now or for good.
#[derive(Clone, Copy, Debug)]
pub(super) enum Pause {
    /// It has left a request, which the search must answer.
    Request,
    /// It has come to a read that is postponed.
    Postponed,
    /// It has run ahead of a postponed read as far as it can, or as far as is of use.
    Stalled,
    /// It waits for the thread with this number.
    Joining(u8),
    /// It has found a mutex locked, by the read with this index.
    Locked(u16),
    /// The accesses with these indices are a turn of a loop that has changed nothing.
    Idle {
        from: u16,
        to: u16,
    },
    /// It has returned this.
    Ended(u64),
    /// It has ended the process.
    Exited,
    Failed(Cause),
    Obstructed(Obstacle),
    /// The block at this address was taken to be private, and is not.
    NewlyShared(u64),
}

impl From<Fault> for Pause {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Unsimulated(_) | Fault::Unrelocated(_) | Fault::MissingFeature(_) => {
                Self::Obstructed(Obstacle::Instruction(fault))
            }
            _ => Self::Failed(Cause::Fault(fault)),
        }
    }
}

impl From<Cause> for Pause {
    fn from(cause: Cause) -> Self {
        Self::Failed(cause)
    }
}

impl From<Obstacle> for Pause {
    fn from(obstacle: Obstacle) -> Self {
        Self::Obstructed(obstacle)
    }
}
