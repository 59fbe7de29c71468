//! Tells the handles of one builder or module from another's, which would silently stand for wrong things.

use core::hash::{Hash, Hasher};

use crate::module::Owner;

/// Says who gave a handle out. It takes no part in comparing or hashing handles.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stamp(u32);

impl Stamp {
    /// On a handle that this crate has made of an index, and that no caller sees.
    pub(crate) const TRUSTED: Self = Self(u32::MAX);

    /// Whether a handle with the stamp `other` belongs to the holder of this one.
    pub(crate) fn accepts(self, other: Self) -> bool {
        other.0 == self.0 || other.0 == Self::TRUSTED.0
    }
}

impl Default for Stamp {
    /// A new one.
    fn default() -> Self {
        Self(Owner::default().0)
    }
}

impl PartialEq for Stamp {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Stamp {}

impl Hash for Stamp {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
