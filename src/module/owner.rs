//! Tells one module or assembler from another, whose handles would silently stand for wrong things.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Owner(pub(crate) u32);

impl Default for Owner {
    /// A new one.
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
