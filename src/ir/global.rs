//! The handle by which functions name the globals of their module.

use super::stamp::Stamp;

/// A function or variable of one [`Module`](super::Module). Any other refuses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Global(pub(crate) u32, pub(super) Stamp);

impl Global {
    pub(crate) fn at(index: u32) -> Self {
        Self(index, Stamp::TRUSTED)
    }
}
