//! Which elements a strided slice takes.

use alloc::vec::Vec;

use super::tensor::{Tensor, checked_count};
use super::value::{Item, Val};
use super::{Expander, Status};
use crate::error::{Result, error};
use crate::frontend::mlir::ops::Binary;
use crate::frontend::mlir::syntax::Op;
use crate::frontend::mlir::types::{Dtype, Shape, count};
use crate::ir::{Cond, Value};

pub(super) struct Slice {
    pub(super) shape: Shape,
    /// The elements are at `base` plus each of these.
    pub(super) offsets: Vec<u64>,
    /// What the single indices add. It is within the tensor even if one of them is out of range.
    pub(super) base: Value,
    /// The size and the stride of each axis that has a single index.
    indexed_axes: Vec<(u64, u64)>,
}

/// The bits of the attributes, by position in `begin`.
struct Masks {
    begin: i64,
    end: i64,
    ellipsis: i64,
    new_axis: i64,
    shrink: i64,
}

impl Slice {
    /// Takes `len` elements of the next axis.
    fn add_axis(&mut self, first: i64, step: i64, len: u64, stride: u64) -> Result<()> {
        self.shape.push(len);
        checked_count(&self.shape)?;
        let along = move |offset: u64| {
            (0..len as i64).map(move |n| offset + (first + n * step) as u64 * stride)
        };
        self.offsets = self.offsets.iter().copied().flat_map(along).collect();
        Ok(())
    }
}

impl Expander<'_, '_> {
    /// The slice of a tensor of these sizes. The function fails if a single index is out of range.
    pub(super) fn slice(
        &mut self,
        op: &Op,
        sizes: &[u64],
        [begin, end, steps]: [&Val; 3],
    ) -> Result<Slice> {
        let begin = self.tensor(begin)?;
        let end = self.tensor(end)?;
        let steps = self.tensor(steps)?;
        let masks = self.masks(op)?;
        let len = begin.elements.len();
        let is_set = |mask: i64, position: usize| mask >> position & 1 != 0;
        // The axes that the bounds name. An ellipsis stands for the others.
        let consumed =
            (0..len.min(64)).filter(|&n| !is_set(masks.ellipsis | masks.new_axis, n)).count();
        let are_vectors =
            [&begin, &end, &steps].iter().all(|bound| bound.ty.shape[..] == [len as u64]);
        if !are_vectors || len > 32 || consumed > sizes.len() || masks.ellipsis.count_ones() > 1 {
            return Err(error!(
                InvalidIr,
                "the bounds of the slice do not suit the shape {sizes:?}"
            ));
        }
        let base = self.graph.builder.constant(Dtype::INDEX.ty, 0);
        let mut slice =
            Slice { shape: Shape::new(), offsets: alloc::vec![0], base, indexed_axes: Vec::new() };
        let mut axes = (0..sizes.len()).map(|axis| (sizes[axis], count(&sizes[axis + 1..])));
        for n in 0..len {
            if is_set(masks.ellipsis, n) {
                for (size, stride) in axes.by_ref().take(sizes.len() - consumed) {
                    slice.add_axis(0, 1, size, stride)?;
                }
            } else if is_set(masks.new_axis, n) {
                slice.add_axis(0, 1, 1, 0)?;
            } else if let Some((size, stride)) = axes.next() {
                let step = self.known(steps.ty.dtype, steps.elements[n])?;
                if step == 0 || step < 0 && is_set(masks.shrink, n) {
                    return Err(error!(InvalidIr, "a stride of {step} is not valid there"));
                }
                if is_set(masks.shrink, n) {
                    self.single_index(
                        &mut slice,
                        (begin.ty.dtype, begin.elements[n]),
                        size,
                        stride,
                    )?;
                    continue;
                }
                let bound = |tensor: &Tensor, mask| {
                    if is_set(mask, n) {
                        Ok(None)
                    } else {
                        self.known(tensor.ty.dtype, tensor.elements[n]).map(Some)
                    }
                };
                let (first, len) =
                    range(bound(&begin, masks.begin)?, bound(&end, masks.end)?, step, size as i64);
                slice.add_axis(first, step, len, stride)?;
            }
        }
        for (size, stride) in axes {
            slice.add_axis(0, 1, size, stride)?;
        }
        Ok(slice)
    }

    fn masks(&self, op: &Op) -> Result<Masks> {
        let mask = |name| self.file.integer(op.attributes, name).map(Option::unwrap_or_default);
        Ok(Masks {
            begin: mask("begin_mask")?,
            end: mask("end_mask")?,
            ellipsis: mask("ellipsis_mask")?,
            new_axis: mask("new_axis_mask")?,
            shrink: mask("shrink_axis_mask")?,
        })
    }

    /// A negative index counts from the end.
    fn single_index(
        &mut self,
        slice: &mut Slice,
        (dtype, index): (Dtype, Value),
        size: u64,
        stride: u64,
    ) -> Result<()> {
        self.require_dtype(dtype, dtype.is_integer())?;
        if size == 0 {
            return Err(error!(InvalidIr, "an empty axis has no element to take"));
        }
        let (is_outside, base) = self.compute(|b| {
            let index = dtype.on(b).cast(index, Dtype::INDEX);
            let mut signed = Dtype::INDEX.on(b);
            let is_negative = signed.with_number(Binary::Compare(Cond::Slt), index, 0);
            let from_end = signed.with_number(Binary::Add, index, size as i64);
            let index = signed.select(is_negative, from_end, index);
            let zero = signed.number(0);
            let is_outside = super::memory::is_outside(b, index, size);
            let mut signed = Dtype::INDEX.on(b);
            let index = signed.select(is_outside, zero, index);
            let offset = signed.with_number(Binary::Mul, index, stride as i64);
            (is_outside, signed.binary(Binary::Add, slice.base, offset))
        });
        self.fail_if(is_outside, Status::InvalidArgument);
        slice.indexed_axes.push((size, stride));
        slice.base = base;
        Ok(())
    }

    pub(super) fn strided_slice(
        &mut self,
        op: &Op,
        [operand, begin, end, steps]: &[Val; 4],
    ) -> Result<Tensor> {
        let ty = self
            .type_of(&operand.item)
            .cloned()
            .ok_or_else(|| error!(InvalidIr, "only a tensor of numbers has slices"))?;
        let slice = self.slice(op, &ty.shape, [begin, end, steps])?;
        match operand.item {
            Item::Snapshot(index) => self.part_of_snapshot(index, &slice, begin.origin.since),
            _ => self.tensor(operand).map(|tensor| self.pick(&tensor, &slice)),
        }
    }

    /// The slice of a tensor in registers. Those cannot be indexed, so each element is selected from among those
    /// that it may be.
    pub(super) fn pick(&mut self, tensor: &Tensor, slice: &Slice) -> Tensor {
        let dtype = tensor.ty.dtype;
        // The other axes of an empty tensor can be far too long to list.
        if slice.offsets.is_empty() {
            return Tensor::new(dtype, &slice.shape, []);
        }
        let bases = match Dtype::INDEX.known(&self.graph.builder, slice.base) {
            Some(base) => alloc::vec![base as u64],
            None => slice.indexed_axes.iter().fold(alloc::vec![0], |bases, &(size, stride)| {
                bases
                    .into_iter()
                    .flat_map(|base| (0..size).map(move |index| base + index * stride))
                    .collect()
            }),
        };
        let at = |base: u64| {
            slice.offsets.iter().map(move |offset| tensor.elements[(base + offset) as usize])
        };
        self.compute(|b| {
            let mut picked = Tensor::new(dtype, &slice.shape, at(bases[0]));
            for &base in &bases[1..] {
                let is_it = Dtype::INDEX.on(b).with_number(
                    Binary::Compare(Cond::Eq),
                    slice.base,
                    base as i64,
                );
                for (so_far, other) in picked.elements.iter_mut().zip(at(base)) {
                    *so_far = b.select(is_it, other, *so_far);
                }
            }
            picked
        })
    }
}

/// The first index and the number of indices, as for a slice in Python.
fn range(begin: Option<i64>, end: Option<i64>, step: i64, size: i64) -> (i64, u64) {
    // Going backwards, the end may be just before the first element.
    let (least, most) = if step > 0 { (0, size) } else { (-1, size - 1) };
    let clamped = |bound: i64| {
        let from_start = if bound < 0 { bound + size } else { bound };
        from_start.clamp(least, most)
    };
    let first = begin.map_or(if step > 0 { least } else { most }, clamped);
    let end = end.map_or(if step > 0 { most } else { least }, clamped);
    let distance = ((end - first) * step.signum()).max(0) as u64;
    (first, distance.div_ceil(step.unsigned_abs()))
}
