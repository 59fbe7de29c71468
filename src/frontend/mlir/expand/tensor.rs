//! Small tensors, with a value for each element.

use alloc::vec::Vec;

use smallvec::SmallVec;

use crate::error::{Result, error};
use crate::frontend::mlir::types::{Dtype, MAX_ELEMENTS, Shape, TensorType, check_shape, count};
use crate::ir::Value;

#[derive(Clone)]
pub(super) struct Tensor {
    pub(super) ty: TensorType,
    /// In row-major order.
    pub(super) elements: SmallVec<[Value; 2]>,
}

/// The number of elements, if registers may hold so many.
pub(super) fn checked_count(shape: &[u64]) -> Result<usize> {
    check_shape(shape)?;
    match count(shape) {
        count @ ..=MAX_ELEMENTS => Ok(count as usize),
        count => Err(error!(
            Limit,
            "a tensor of {count} elements is too large to be a value: the limit is {MAX_ELEMENTS}"
        )),
    }
}

impl Tensor {
    pub(super) fn new(
        dtype: Dtype,
        shape: &[u64],
        elements: impl IntoIterator<Item = Value>,
    ) -> Self {
        Self {
            ty: TensorType { dtype, shape: shape.into() },
            elements: elements.into_iter().collect(),
        }
    }

    /// Its elements, repeated as NumPy would to fill `shape`.
    pub(super) fn spread(&self, shape: &[u64]) -> Result<Vec<Value>> {
        let own = &self.ty.shape;
        if joint_shape(own, shape)?[..] != *shape {
            return Err(error!(InvalidIr, "the shape {own:?} does not broadcast to {shape:?}"));
        }
        let source = |mut index: u64| {
            let mut source = 0;
            let mut stride = 1;
            for (&own, &size) in own.iter().rev().zip(shape.iter().rev()) {
                // Along an axis that is repeated, `own` is 1, and so the position is 0.
                source += index % size % own * stride;
                stride *= own;
                index /= size;
            }
            self.elements[source as usize]
        };
        Ok((0..checked_count(shape)? as u64).map(source).collect())
    }
}

/// What two shapes broadcast to.
pub(super) fn joint_shape(a: &[u64], b: &[u64]) -> Result<Shape> {
    let size =
        |shape: &[u64], from_end: usize| shape.iter().rev().nth(from_end).copied().unwrap_or(1);
    let joint = (0..a.len().max(b.len())).rev().map(|from_end| {
        match (size(a, from_end), size(b, from_end)) {
            (1, size) | (size, 1) => Some(size),
            (a, b) => (a == b).then_some(a),
        }
    });
    joint
        .collect::<Option<_>>()
        .ok_or_else(|| error!(InvalidIr, "the shapes {a:?} and {b:?} do not broadcast"))
}
