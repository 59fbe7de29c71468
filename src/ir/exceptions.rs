//! What a function tells its personality routine.

use alloc::vec::Vec;

use super::Global;

#[derive(Clone, Debug)]
pub(crate) struct Exceptions {
    /// The function that an unwinder asks what to do in this one's frame.
    pub(crate) personality: Global,
    /// The types that clauses name, where `None` is any type. The selector of one is its index plus one.
    pub(crate) types: Vec<Option<Global>>,
    pub(crate) handlers: Vec<Handler>,
}

/// The exceptions that one landing pad wants.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Handler {
    /// In the order in which they are tried.
    pub(crate) clauses: Vec<Clause>,
    /// Whether it runs even for an exception that no clause wants.
    pub(crate) is_cleanup: bool,
}

/// Each number is the selector of a type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Clause {
    Catch(u32),
    /// Wants an exception that has none of these types.
    Filter(Vec<u32>),
}
