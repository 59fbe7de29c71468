//! What the paths of the code leave for a solver to settle.

use alloc::string::String;
use alloc::vec::Vec;

use super::term::Term;

/// One path is right if its facts imply all its duties.
pub(super) struct Claim {
    pub(super) facts: Vec<Term>,
    pub(super) duties: Vec<Duty>,
    pub(super) contacts: Vec<Contact>,
    /// If these hold too, no turn of a loop is left out, and the path is a real run.
    pub(super) as_entered: Vec<Term>,
}

pub(super) struct Duty {
    pub(super) holds: Term,
    /// Why there is no proof, if it may fail and yet no run goes wrong.
    pub(super) doubt: String,
}

/// An access to the block around the location.
pub(super) struct Contact {
    /// The index of its event.
    pub(super) event: usize,
    pub(super) before: Term,
    pub(super) after: Term,
    pub(super) is_on_location: Term,
    /// Whether it is an `sc` that fails, though it follows an `ll`.
    pub(super) has_lost_reservation: bool,
}

/// Two undisturbed turns of a loop, both of which come back to its head.
pub(super) struct Progress {
    pub(super) head: u64,
    pub(super) facts: Vec<Term>,
    /// For each rank, whether it is less in the second turn than in the first.
    pub(super) shrinks: Vec<(Rank, Term)>,
}

/// The distance between the two sides of a branch, as an unsigned number.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Rank {
    pub(super) branch: u64,
    pub(super) is_reversed: bool,
}
