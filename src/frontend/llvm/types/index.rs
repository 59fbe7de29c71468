//! What the indices of a `getelementptr` count.

use super::{Ty, Types};
use crate::error::{Result, error};

/// A `getelementptr` on its way through a type.
pub(crate) struct IndexWalk {
    /// The type that the indices so far have led to.
    ty: Ty,
    /// The first index counts whole objects of the type, and the others go into it.
    is_at_first_index: bool,
    /// The bytes that the known indices add up to.
    pub(crate) offset: i64,
}

impl IndexWalk {
    pub(crate) fn new(ty: Ty) -> Self {
        Self { ty, is_at_first_index: true, offset: 0 }
    }

    /// Takes one index. A known one goes into the offset. For one that is not known, this returns the
    /// bytes that it counts in.
    pub(crate) fn step(&mut self, types: &mut Types<'_>, index: Option<i64>) -> Result<u64> {
        let element =
            if self.is_at_first_index { Some(self.ty) } else { types.element(self.ty)? };
        self.is_at_first_index = false;
        if let Some(element) = element {
            let stride = types.layout(element)?.size;
            self.ty = element;
            self.offset = self.offset.wrapping_add(index.unwrap_or(0).wrapping_mul(stride as i64));
            return Ok(stride);
        }
        let index = index.ok_or_else(|| {
            error!(InvalidIr, "an index into `{}` must be a constant", types.name(self.ty))
        })?;
        let (field, offset) = types.member(self.ty, index as u64)?;
        self.ty = field;
        self.offset = self.offset.wrapping_add(offset as i64);
        Ok(0)
    }
}
