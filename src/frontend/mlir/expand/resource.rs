//! The ops on variables.

use alloc::string::String;
use alloc::vec::Vec;
use core::mem::replace;

use super::memory::{Element, is_outside};
use super::slice::Slice;
use super::tensor::{Tensor, checked_count};
use super::value::{Handle, Item, Val};
use super::{Expander, Status};
use crate::error::{Result, error};
use crate::frontend::mlir::ops::{Binary, Update};
use crate::frontend::mlir::syntax::{Op, Ty};
use crate::frontend::mlir::types::{Dtype, Shape, TensorType, count};
use crate::ir::{Cond, Effect, Value};

/// A read of several elements. Its loads are added between `entry` and `exit` as they are asked for.
pub(super) struct Snapshot {
    pub(super) ty: TensorType,
    array: Value,
    region: u32,
    entry: Effect,
    exit: Effect,
    title: String,
    line: u32,
    /// How many of its elements are used. One alone cannot be told from a part of an indivisible read.
    seen: u64,
    whole: Option<Tensor>,
}

impl Expander<'_, '_> {
    pub(super) fn is_initialized(&mut self, [handle]: &[Val; 1]) -> Result<Tensor> {
        handle.handle()?;
        Ok(Tensor::new(Dtype::BOOL, &[], [self.graph.builder.constant(Dtype::BOOL.ty, 1)]))
    }

    pub(super) fn read(&mut self, op: &Op, [handle]: &[Val; 1]) -> Result<Item> {
        let handle = handle.handle()?;
        let dtype = self.result_dtype(op)?;
        if let [Ty::Tensor(declared)] = self.file.types(op.types) {
            self.variables.learn_declared(handle.variable, declared)?;
        }
        let ty = self.variable_type(handle, dtype, &[])?;
        self.note_read(handle);
        if count(&ty.shape) == 1 {
            let value = self.load(Element::first(dtype, handle.address))?;
            return Ok(Item::Tensor(Tensor::new(dtype, &ty.shape, [value])));
        }
        let entry = self.last;
        let exit = self.graph.join();
        self.step(exit);
        let array = handle.address;
        let region = self.graph.region;
        let title = self.title();
        let line = op.line;
        self.snapshots.push(Snapshot {
            ty,
            array,
            region,
            entry,
            exit,
            title,
            line,
            seen: 0,
            whole: None,
        });
        Ok(Item::Snapshot(self.snapshots.len() - 1))
    }

    pub(super) fn whole_snapshot(&mut self, index: usize) -> Result<Tensor> {
        self.note_used(index, count(&self.snapshots[index].ty.shape))?;
        self.load_whole(index)
    }

    /// A slice of a read, whose indices depend on no effect made after the node `since`.
    pub(super) fn part_of_snapshot(
        &mut self,
        index: usize,
        slice: &Slice,
        since: u32,
    ) -> Result<Tensor> {
        self.note_used(index, slice.offsets.len() as u64)?;
        let snapshot = &self.snapshots[index];
        // Two loads of one element could differ, so uses share their loads wherever that can be.
        let is_only_use =
            !self.unit.options.is_elementwise || checked_count(&snapshot.ty.shape).is_err();
        let is_index_early = since < snapshot.entry.0 && snapshot.region == self.graph.region;
        if is_only_use && is_index_early && snapshot.whole.is_none() {
            let dtype = snapshot.ty.dtype;
            let elements =
                self.load_into_snapshot(index, Some(slice.base), slice.offsets.iter().copied())?;
            return Ok(Tensor::new(dtype, &slice.shape, elements));
        }
        let whole = self.load_whole(index).map_err(|error| {
            error.with_help("this slice needs the whole of its read; `tf.ResourceGather` loads only what it names")
        })?;
        Ok(self.pick(&whole, slice))
    }

    /// Counts elements of a read as used.
    fn note_used(&mut self, index: usize, elements: u64) -> Result<()> {
        let snapshot = &mut self.snapshots[index];
        snapshot.seen = snapshot.seen.saturating_add(elements);
        let seen = snapshot.seen;
        let line = snapshot.line;
        self.require_elementwise(seen, format_args!("the read on line {line}"))
    }

    fn require_elementwise(&self, elements: u64, what: impl core::fmt::Display) -> Result<()> {
        if elements <= 1 || self.unit.options.is_elementwise {
            return Ok(());
        }
        Err(error!(
            Unsupported,
            "{what} covers several elements, which TensorFlow makes indivisible"
        )
        .with_help("`--elementwise` makes only each element atomic"))
    }

    fn load_whole(&mut self, index: usize) -> Result<Tensor> {
        let Snapshot { ty, whole, .. } = &self.snapshots[index];
        if let Some(whole) = whole {
            self.work += whole.elements.len();
            return Ok(whole.clone());
        }
        let ty = ty.clone();
        let len = checked_count(&ty.shape)? as u64;
        let whole = Tensor::new(ty.dtype, &ty.shape, self.load_into_snapshot(index, None, 0..len)?);
        Ok(self.snapshots[index].whole.insert(whole).clone())
    }

    fn load_into_snapshot(
        &mut self,
        index: usize,
        base: Option<Value>,
        offsets: impl Iterator<Item = u64>,
    ) -> Result<Vec<Value>> {
        let Snapshot { ref ty, ref title, array, region, entry, exit, line, .. } =
            self.snapshots[index];
        let dtype = ty.dtype;
        let title = title.clone();
        // The loads belong to the read, and not to the op that asks for them.
        let outer_steps = self.steps;
        let outer_last = replace(&mut self.last, entry);
        let outer_region = replace(&mut self.graph.region, region);
        let outer_line = replace(&mut self.graph.builder.line, line);
        let loaded = self.side_by_side(offsets, |this, offset| {
            let value = this.load(Element { dtype, array, base, offset })?;
            this.graph.name(this.last, &title);
            Ok(value)
        });
        self.graph.must_precede(self.last, exit);
        self.steps = outer_steps;
        self.last = outer_last;
        self.graph.region = outer_region;
        self.graph.builder.line = outer_line;
        loaded
    }

    pub(super) fn assign(&mut self, update: Update, [handle, value]: &[Val; 2]) -> Result<()> {
        let handle = handle.handle()?;
        let tensor = self.tensor(value)?;
        let TensorType { dtype, ref shape } = tensor.ty;
        let certain_shape = if value.origin.is_guessed { None } else { Some(&shape[..]) };
        self.variables.learn(handle.variable, dtype, certain_shape)?;
        self.require_elementwise(count(shape), format_args!("`{}`", self.op_name()))?;
        self.note_write(handle, update, dtype, value)?;
        self.update_all(
            update,
            Element::first(dtype, handle.address),
            (0..).zip(tensor.elements.iter().copied()),
        )
    }

    pub(super) fn slice_assign(
        &mut self,
        op: &Op,
        [handle, begin, end, steps, value]: &[Val; 5],
    ) -> Result<()> {
        let handle = handle.handle()?;
        let tensor = self.tensor(value)?;
        let dtype = tensor.ty.dtype;
        let ty = self.variable_type(handle, dtype, &[1])?;
        let slice = self.slice(op, &ty.shape, [begin, end, steps])?;
        self.require_elementwise(count(&slice.shape), format_args!("`{}`", self.op_name()))?;
        self.note_write(handle, Update::Set, dtype, value)?;
        let first = Element { dtype, array: handle.address, base: Some(slice.base), offset: 0 };
        self.update_all(
            Update::Set,
            first,
            slice.offsets.into_iter().zip(tensor.spread(&slice.shape)?),
        )
    }

    fn update_all(
        &mut self,
        update: Update,
        first: Element,
        values: impl Iterator<Item = (u64, Value)>,
    ) -> Result<()> {
        self.side_by_side(values, |this, (offset, value)| {
            this.update(Element { offset, ..first }, update, value)
        })
        .map(drop)
    }

    pub(super) fn scatter(
        &mut self,
        update: Update,
        [handle, indices, values]: &[Val; 3],
    ) -> Result<()> {
        let handle = handle.handle()?;
        let tensor = self.tensor(values)?;
        let dtype = tensor.ty.dtype;
        let rows = self.rows(handle, dtype, indices)?;
        if !tensor.ty.shape.is_empty() && tensor.ty.shape != rows.shape {
            return Err(error!(
                InvalidIr,
                "the updates must be a scalar or have the shape {:?}", rows.shape
            ));
        }
        self.note_write(handle, update, dtype, values)?;
        if update == Update::Div && dtype.is_integer() {
            self.fail_on_zero(&tensor);
        }
        let values = tensor.spread(&rows.shape)?;
        for (n, &index) in rows.indices.iter().enumerate() {
            self.check_indices(&rows, &[index]);
            let first = self.row(handle, &rows, index);
            self.update_all(
                update,
                first,
                (0..).zip(values[n * rows.len..][..rows.len].iter().copied()),
            )?;
        }
        Ok(())
    }

    pub(super) fn gather(&mut self, op: &Op, [handle, indices]: &[Val; 2]) -> Result<Tensor> {
        if self.file.integer(op.attributes, "batch_dims")?.is_some_and(|dims| dims != 0) {
            return Err(error!(
                Unsupported,
                "`tf.ResourceGather` with `batch_dims` is not supported"
            ));
        }
        let handle = handle.handle()?;
        let dtype = self.result_dtype(op)?;
        let rows = self.rows(handle, dtype, indices)?;
        self.note_read(handle);
        self.check_indices(&rows, &rows.indices);
        let loaded = self.side_by_side(&rows.indices, |this, &index| {
            let first = this.row(handle, &rows, index);
            this.side_by_side(0..rows.len as u64, |this, offset| {
                this.load(Element { offset, ..first })
            })
        })?;
        Ok(Tensor::new(dtype, &rows.shape, loaded.into_iter().flatten()))
    }

    fn rows(&mut self, handle: Handle, dtype: Dtype, indices: &Val) -> Result<Rows> {
        let ty = self.variable_type(handle, dtype, &[1])?;
        let indices = self.tensor(indices)?;
        self.require_dtype(indices.ty.dtype, indices.ty.dtype.is_integer())?;
        let (&size, row) = ty
            .shape
            .split_first()
            .ok_or_else(|| error!(InvalidIr, "a scalar variable has no rows to index"))?;
        let shape = Shape::from_iter(indices.ty.shape.iter().chain(row).copied());
        checked_count(&shape)?;
        let wide = self.compute_each(indices.elements, |b, index| {
            indices.ty.dtype.on(b).cast(index, Dtype::INDEX)
        });
        Ok(Rows { dtype, size, len: checked_count(row)?, indices: wide, shape })
    }

    fn check_indices(&mut self, rows: &Rows, indices: &[Value]) {
        let is_any_outside = self.any(indices, |b, index| is_outside(b, index, rows.size));
        self.fail_if(is_any_outside, Status::InvalidArgument);
    }

    /// The first element of a row.
    fn row(&mut self, handle: Handle, rows: &Rows, index: Value) -> Element {
        let base =
            self.compute(|b| Dtype::INDEX.on(b).with_number(Binary::Mul, index, rows.len as i64));
        Element { dtype: rows.dtype, array: handle.address, base: Some(base), offset: 0 }
    }

    pub(super) fn count_up_to(&mut self, op: &Op, [handle]: &[Val; 1]) -> Result<Tensor> {
        let handle = handle.handle()?;
        let dtype = self.result_dtype(op)?;
        self.require_dtype(dtype, dtype.is_integer() && dtype.is_signed && dtype.bytes() >= 4)?;
        self.variables.learn(handle.variable, dtype, Some(&[]))?;
        let limit = self
            .file
            .integer(op.attributes, "limit")?
            .filter(|&limit| dtype.bytes() == 8 || i32::try_from(limit).is_ok());
        let limit = limit.ok_or_else(|| {
            error!(InvalidIr, "`tf.ResourceCountUpTo` needs a `limit` that fits {dtype}")
        })?;
        // TensorFlow's analysis does not know the op, and so orders it against every effect.
        self.note_unknown_effect();
        self.origin.add_read(handle.variable);
        let is_at_limit =
            |b: &mut _, old| dtype.on(b).with_number(Binary::Compare(Cond::Sge), old, limit);
        let old = self.change(Element::first(dtype, handle.address), |b, old| {
            let stays = is_at_limit(b, old);
            let next = dtype.on(b).with_number(Binary::Add, old, 1);
            b.select(stays, old, next)
        })?;
        let has_failed = self.compute(|b| is_at_limit(b, old));
        self.fail_if(has_failed, Status::OutOfRange);
        Ok(Tensor::new(dtype, &[], [old]))
    }

    fn note_read(&mut self, handle: Handle) {
        self.note_access(handle, false);
        self.origin.add_read(handle.variable);
    }

    fn note_write(
        &mut self,
        handle: Handle,
        update: Update,
        dtype: Dtype,
        value: &Val,
    ) -> Result<()> {
        self.require_dtype(dtype, update == Update::Set || dtype != Dtype::BOOL)?;
        self.note_access(handle, true);
        if update == Update::Set
            && value.origin.reads.contains(&handle.variable)
            && let Some(op) = self.op
        {
            let warning = error!(
                InvalidIr,
                "this assigns a variable a value that was read from it, which loses another thread's update in between"
            );
            self.warn(
                op,
                warning.with_help(
                    "`assign_add`, `assign_sub` and the scatter ops read and write at one instant",
                ),
            );
        }
        Ok(())
    }
}

/// The rows of a variable that a scatter or a gather names.
struct Rows {
    dtype: Dtype,
    /// How many rows the variable has.
    size: u64,
    /// How many elements a row has.
    len: usize,
    indices: Vec<Value>,
    /// The shape of all the elements that are named.
    shape: Shape,
}
