//! The accesses to single elements, and to the caller's tensors.

use super::Expander;
use super::tensor::Tensor;
use crate::atomic::{Atomic, Ordering::Relaxed, RmwOp};
use crate::error::Result;
use crate::frontend::mlir::ops::{Binary, Update};
use crate::frontend::mlir::types::Dtype;
use crate::ir::{Builder, Cond, Effect, Type, Value};

/// The element at `base + offset` of the array at `array`.
#[derive(Clone, Copy)]
pub(super) struct Element {
    pub(super) dtype: Dtype,
    pub(super) array: Value,
    pub(super) base: Option<Value>,
    pub(super) offset: u64,
}

impl Element {
    pub(super) fn first(dtype: Dtype, array: Value) -> Self {
        Self { dtype, array, base: None, offset: 0 }
    }

    fn address(self, b: &mut Builder) -> Value {
        let mut index = Dtype::INDEX.on(b);
        let size = i64::from(self.dtype.bytes());
        let row = self.base.map_or(self.array, |base| {
            let bytes = index.with_number(Binary::Mul, base, size);
            index.binary(Binary::Add, self.array, bytes)
        });
        index.with_number(Binary::Add, row, self.offset as i64 * size)
    }
}

/// Whether a 64-bit index is negative, or not below `size`.
pub(super) fn is_outside(b: &mut Builder, index: Value, size: u64) -> Value {
    // Read as unsigned, a negative index is above every size.
    let unsigned = Dtype { is_signed: false, ..Dtype::INDEX };
    unsigned.on(b).with_number(Binary::Compare(Cond::Sge), index, size as i64)
}

impl Expander<'_, '_> {
    /// Makes `effect` the next step of the current op, under its name.
    pub(super) fn effect(&mut self, effect: Effect) {
        self.graph.name(effect, &self.title());
        self.step(effect);
    }

    pub(super) fn load(&mut self, element: Element) -> Result<Value> {
        let address = self.address(element);
        let dtype = element.dtype;
        let (effect, bits) = self.graph.atomic(Atomic::load(dtype.width(), Relaxed)?, &[address]);
        self.effect(effect);
        Ok(if dtype.is_integer() { bits[0] } else { self.compute(|b| dtype.on(b).loaded(bits[0])) })
    }

    pub(super) fn update(&mut self, element: Element, update: Update, value: Value) -> Result<()> {
        let address = self.address(element);
        let dtype = element.dtype;
        let (atomic, value) = if update == Update::Set {
            let bits = if dtype.is_integer() {
                value
            } else {
                self.compute(|b| dtype.on(b).stored(value))
            };
            (Atomic::store(dtype.width(), Relaxed)?, bits)
        } else if let Some(op) = single_operation(update, dtype) {
            (Atomic::rmw(op, dtype.width(), Relaxed)?, value)
        } else {
            self.change(element, |b, old| changed(b, dtype, update, old, value))?;
            return Ok(());
        };
        let (effect, _) = self.graph.atomic(atomic, &[address, value]);
        self.effect(effect);
        Ok(())
    }

    /// Replaces an element, at one instant, with what `new` makes of it. Returns the bits of the old one.
    pub(super) fn change(
        &mut self,
        element: Element,
        new: impl FnOnce(&mut Builder, Value) -> Value,
    ) -> Result<Value> {
        let address = self.address(element);
        let dtype = element.dtype;
        let (effect, old) = self.graph.update(dtype.width(), address, |b, bits| {
            let old = dtype.on(b).loaded(bits);
            let new = new(b, old);
            dtype.on(b).stored(new)
        })?;
        self.effect(effect);
        Ok(old)
    }

    fn address(&mut self, element: Element) -> Value {
        match element {
            Element { base: None, offset: 0, array, .. } => array,
            _ => self.compute(|b| element.address(b)),
        }
    }
}

/// The read-modify-write that does `update`, if there is one.
fn single_operation(update: Update, dtype: Dtype) -> Option<RmwOp> {
    Some(match (update, dtype.is_float(), dtype.is_signed) {
        (Update::Add, true, _) => RmwOp::FAdd,
        (Update::Sub, true, _) => RmwOp::FSub,
        (Update::Add, ..) => RmwOp::Add,
        (Update::Sub, ..) => RmwOp::Sub,
        (Update::Min, false, true) => RmwOp::Min,
        (Update::Max, false, true) => RmwOp::Max,
        (Update::Min, false, _) => RmwOp::UMin,
        (Update::Max, false, _) => RmwOp::UMax,
        _ => return None,
    })
}

/// The new value, for an update that no read-modify-write does. A float's minimum and maximum keep the
/// old value unless the other is strictly better.
fn changed(b: &mut Builder, dtype: Dtype, update: Update, old: Value, value: Value) -> Value {
    let mut arithmetic = dtype.on(b);
    let better = match update {
        Update::Min => Cond::Slt,
        Update::Max => Cond::Sgt,
        Update::Div => return arithmetic.binary(Binary::Div, old, value),
        _ => return arithmetic.binary(Binary::Mul, old, value),
    };
    let is_better = arithmetic.binary(Binary::Compare(better), value, old);
    arithmetic.select(is_better, value, old)
}

/// Reads an element from memory that no other thread writes.
pub(super) fn load_private(b: &mut Builder, dtype: Dtype, array: Value, offset: usize) -> Value {
    let address = Element { dtype, array, base: None, offset: offset as u64 }.address(b);
    let value =
        b.load(if dtype == Dtype::BOOL { Type::I8 } else { dtype.ty }, address, dtype.bytes());
    if dtype == Dtype::BOOL { dtype.on(b).loaded(value) } else { value }
}

/// Writes a tensor to memory that no other thread reads.
pub(super) fn store_private(b: &mut Builder, tensor: &Tensor, array: Value) {
    let dtype = tensor.ty.dtype;
    for (&value, offset) in tensor.elements.iter().zip(0..) {
        let address = Element { dtype, array, base: None, offset }.address(b);
        let value = if dtype == Dtype::BOOL { dtype.on(b).stored(value) } else { value };
        b.store(address, value, dtype.bytes());
    }
}
