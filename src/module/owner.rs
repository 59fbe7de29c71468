//! Tells one module or assembler from another, whose handles would silently stand for wrong things.

use alloc::vec::Vec;

/// Marks a handle with the module or assembler that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Owner(pub(crate) u32);

impl Default for Owner {
    /// An owner that differs from all before it.
    #[cfg(target_has_atomic = "32")]
    fn default() -> Self {
        use core::sync::atomic::{AtomicU32, Ordering};
        static MADE: AtomicU32 = AtomicU32::new(0);
        Self(MADE.fetch_add(1, Ordering::Relaxed))
    }

    /// Without a shared counter, only a handle that is out of range is caught.
    #[cfg(not(target_has_atomic = "32"))]
    fn default() -> Self {
        Self(0)
    }
}

/// The owner of each handle of something that can be cloned. A clone takes the handles that were made
/// before it, while those that either makes afterwards are its alone.
#[derive(Debug, Default)]
pub(crate) struct Lineage {
    /// Each ancestor, after the number of handles that there were when it was cloned.
    ancestors: Vec<(u32, Owner)>,
    own: Owner,
    count: u32,
}

impl Lineage {
    /// Notes a new handle, and returns its owner.
    pub(crate) fn claim(&mut self, index: u32) -> Owner {
        self.count = index + 1;
        self.own
    }

    pub(crate) fn owner_of(&self, index: u32) -> Owner {
        let ancestor = self.ancestors.partition_point(|&(count, _)| count <= index);
        self.ancestors.get(ancestor).map_or(self.own, |&(_, owner)| owner)
    }
}

impl Clone for Lineage {
    fn clone(&self) -> Self {
        let mut ancestors = self.ancestors.clone();
        ancestors.push((self.count, self.own));
        ancestors.dedup_by_key(|&mut (count, _)| count);
        Self { ancestors, own: Owner::default(), count: self.count }
    }
}
