//! Tells the handles of one builder or module from another's, which would silently stand for wrong things.

use core::hash::{Hash, Hasher};

use crate::module::Lineage;

/// Says who gave a handle out. It takes no part in comparing or hashing handles.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stamp(u32);

impl Stamp {
    /// On a handle that this crate has made of an index, and that no caller sees.
    pub(super) const TRUSTED: Self = Self(u32::MAX);
}

/// The stamps of one kind of handle, by index. A clone accepts the handles that were made before it.
#[derive(Clone, Debug, Default)]
pub(super) struct Stamps(Lineage);

impl Stamps {
    /// The stamp for a new handle, whose index is the highest so far.
    pub(super) fn issue(&mut self, index: u32) -> Stamp {
        Stamp(self.0.claim(index).0)
    }

    pub(super) fn of(&self, index: u32) -> Stamp {
        Stamp(self.0.owner_of(index).0)
    }

    pub(super) fn accepts(&self, index: u32, stamp: Stamp) -> bool {
        stamp.0 == Stamp::TRUSTED.0 || stamp.0 == self.of(index).0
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
