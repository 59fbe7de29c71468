//! Judges code against a specification that is more than one operation.
//!
//! The code runs first, on invented memory, while other cores disturb it. Then the specification
//! *follows* that run: each of its atomic operations takes one of the code's accesses as its instant, and
//! finds what that found. The run is right if some way of following it
//!
//! - gives the same results (`judge`),
//! - explains every store (`plain`), and
//! - has a barrier wherever the specification orders two accesses (`demands`).

mod barriers;
mod branches;
mod demands;
mod example;
mod follower;
mod inputs;
mod instants;
mod judge;
mod outside;
mod plain;
mod search;
mod step;
mod ways;

pub(super) use search::search;
