//! The flags of TEXT and GLOBL.

/// A set of flags, with the bits that `textflag.h` gives them.
#[derive(Clone, Copy, Default)]
pub(super) struct Flags(pub(super) i64);

impl Flags {
    /// Other objects may define the symbol too.
    pub(super) const DUPOK: Self = Self(2);
    /// The function does not check whether its stack must grow.
    pub(super) const NOSPLIT: Self = Self(4);
    /// The variable is read-only.
    pub(super) const RODATA: Self = Self(8);
    /// The variable is thread-local, and starts as zeros.
    pub(super) const TLSBSS: Self = Self(256);
    /// The function has no frame, even if it makes calls.
    pub(super) const NOFRAME: Self = Self(512);

    pub(super) fn has(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }
}
