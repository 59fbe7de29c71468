//! The ops that touch no variable.

use alloc::vec::Vec;

use super::tensor::{Tensor, checked_count, joint_shape};
use super::value::{Item, Val};
use super::{Expander, Status};
use crate::error::{Error, Result, error};
use crate::frontend::mlir::ops::{Binary, Unary};
use crate::frontend::mlir::syntax::{Op, Ty};
use crate::frontend::mlir::types::{Dtype, Shape, count};
use crate::ir::graph::Role;
use crate::ir::{BinOp, Builder, Cond, Effect, Type, Value};

impl Expander<'_, '_> {
    pub(super) fn constant(&mut self, op: &Op) -> Result<Tensor> {
        let (ty, bits) = self.file.dense(op.attributes)?;
        let elements =
            bits.into_iter().map(|bits| self.graph.builder.constant(ty.dtype.ty, bits.into()));
        Ok(Tensor::new(ty.dtype, &ty.shape, elements))
    }

    /// The element type that the file gives an op's result.
    pub(super) fn result_dtype(&self, op: &Op) -> Result<Dtype> {
        match self.file.types(op.types) {
            [Ty::Tensor(declared)] => Ok(declared.dtype),
            &[Ty::Other(span)] => Err(self.file.unsupported_type(span)),
            _ => Err(error!(InvalidIr, "the op yields one tensor of numbers")),
        }
    }

    pub(super) fn cast(&mut self, op: &Op, [operand]: &[Val; 1]) -> Result<Item> {
        if let Item::Resource(_) = operand.item {
            return Ok(operand.item.clone());
        }
        let to = self.result_dtype(op)?;
        if self.type_of(&operand.item).is_some_and(|ty| ty.dtype == to) {
            return Ok(operand.item.clone());
        }
        let Tensor { ty, elements } = self.tensor(operand)?;
        if (ty.dtype.ty, to.ty) == (Type::F64, Type::F32)
            && self.file.is_true(op.attributes, "Truncate")
        {
            return Err(error!(Unsupported, "`tf.Cast` with `Truncate = true` is not supported"));
        }
        let elements = self.compute_each(elements, |b, a| ty.dtype.on(b).cast(a, to));
        Ok(Item::Tensor(Tensor::new(to, &ty.shape, elements)))
    }

    pub(super) fn unary(&mut self, op: Unary, [operand]: &[Val; 1]) -> Result<Tensor> {
        let Tensor { ty, elements } = self.tensor(operand)?;
        let dtype = ty.dtype;
        let is_allowed = match op {
            Unary::Not => dtype == Dtype::BOOL,
            Unary::Invert => dtype.is_integer(),
            Unary::Floor => dtype.is_float(),
            _ => dtype != Dtype::BOOL,
        };
        self.require_dtype(dtype, is_allowed)?;
        let elements = self.compute_each(elements, |b, a| dtype.on(b).unary(op, a));
        Ok(Tensor::new(dtype, &ty.shape, elements))
    }

    pub(super) fn binary(&mut self, op: Binary, [a, b]: &[Val; 2]) -> Result<Tensor> {
        let a = self.tensor(a)?;
        let b = self.tensor(b)?;
        let dtype = common_dtype(&a, &b)?;
        let shape = joint_shape(&a.ty.shape, &b.ty.shape)?;
        let is_allowed = match op {
            Binary::Compare(Cond::Eq | Cond::Ne) => true,
            Binary::Logical(_) => dtype == Dtype::BOOL,
            Binary::Bitwise(_) | Binary::LeftShift | Binary::RightShift => dtype.is_integer(),
            _ => dtype != Dtype::BOOL,
        };
        self.require_dtype(dtype, is_allowed)?;
        let left = a.spread(&shape)?;
        let right = b.spread(&shape)?;
        let divides =
            dtype.is_integer() && matches!(op, Binary::Div | Binary::FloorDiv | Binary::FloorMod);
        let check = if divides && !right.is_empty() { self.fail_on_zero(&b) } else { None };
        let result = if matches!(op, Binary::Compare(_)) { Dtype::BOOL } else { dtype };
        let element = |(a, b)| {
            let (node, value) =
                self.graph.node(Role::Private, |builder| dtype.on(builder).binary(op, a, b));
            if let Some(check) = check {
                self.graph.must_precede(check, node);
            }
            value
        };
        Ok(Tensor::new(result, &shape, left.into_iter().zip(right).map(element)))
    }

    /// Makes the function fail if a divisor is zero. Returns the node of that check, if one is needed.
    pub(super) fn fail_on_zero(&mut self, divisors: &Tensor) -> Option<Effect> {
        let dtype = divisors.ty.dtype;
        let before = self.last;
        let has_zero = self.any(&divisors.elements, |b, divisor| {
            dtype.on(b).with_number(Binary::Compare(Cond::Eq), divisor, 0)
        });
        self.fail_if(has_zero, Status::InvalidArgument);
        (self.last != before).then_some(self.last)
    }

    /// Whether `test` holds of any of `values`, as an `i1`.
    pub(super) fn any(
        &mut self,
        values: &[Value],
        test: impl Fn(&mut Builder, Value) -> Value,
    ) -> Value {
        self.compute(|b| {
            let none = b.constant(Type::I1, 0);
            values.iter().fold(none, |any, &value| {
                let holds = test(b, value);
                Dtype::BOOL.on(b).binary(Binary::Logical(BinOp::Or), any, holds)
            })
        })
    }

    pub(super) fn select(&mut self, [condition, a, b]: &[Val; 3]) -> Result<Tensor> {
        let condition = self.tensor(condition)?;
        let a = self.tensor(a)?;
        let b = self.tensor(b)?;
        self.require_dtype(condition.ty.dtype, condition.ty.dtype == Dtype::BOOL)?;
        let dtype = common_dtype(&a, &b)?;
        let shape = joint_shape(&condition.ty.shape, &joint_shape(&a.ty.shape, &b.ty.shape)?)?;
        let triples =
            condition.spread(&shape)?.into_iter().zip(a.spread(&shape)?).zip(b.spread(&shape)?);
        let chosen = self.compute_each(triples, |builder, ((holds, a), b)| {
            dtype.on(builder).select(holds, a, b)
        });
        Ok(Tensor::new(dtype, &shape, chosen))
    }

    pub(super) fn pack(&mut self, op: &Op, operands: &[Val]) -> Result<Tensor> {
        let parts =
            operands.iter().map(|operand| self.tensor(operand)).collect::<Result<Vec<_>>>()?;
        let first = parts.first().filter(|first| parts.iter().all(|part| part.ty == first.ty));
        let ty = &first
            .ok_or_else(|| error!(InvalidIr, "`tf.Pack` takes one or more tensors of one type"))?
            .ty;
        let axis = self.file.integer(op.attributes, "axis")?.unwrap_or(0);
        let rank = ty.shape.len() as i64 + 1;
        if !(-rank..rank).contains(&axis) {
            return Err(error!(InvalidIr, "the axis must be from {} to {}", -rank, rank - 1));
        }
        let axis = axis.rem_euclid(rank) as usize;
        let mut shape = ty.shape.clone();
        shape.insert(axis, parts.len() as u64);
        let len = checked_count(&shape)?;
        // The result takes a run of elements from each part in turn, and then the next run from each.
        let run_len = count(&ty.shape[axis..]) as usize;
        let element = |n: usize| {
            let run = n / run_len;
            let part = &parts[run % parts.len()];
            part.elements[run / parts.len() * run_len + n % run_len]
        };
        Ok(Tensor::new(ty.dtype, &shape, (0..len).map(element)))
    }

    pub(super) fn reshape(&mut self, [operand, sizes]: &[Val; 2]) -> Result<Tensor> {
        let tensor = self.tensor(operand)?;
        let sizes = self.tensor(sizes)?;
        let sizes = sizes
            .elements
            .iter()
            .map(|&size| self.known(sizes.ty.dtype, size))
            .collect::<Result<Vec<_>>>()?;
        // One size may be -1, which stands for whatever the others leave.
        let given = sizes
            .iter()
            .filter(|&&size| size != -1)
            .fold(1u64, |all, &size| all.saturating_mul(size as u64));
        let len = tensor.elements.len() as u64;
        let open = sizes.iter().filter(|&&size| size == -1).count();
        let shape = Shape::from_iter(
            sizes.iter().map(|&size| if size == -1 { len / given.max(1) } else { size as u64 }),
        );
        if open <= 1 && checked_count(&shape).is_ok_and(|count| count as u64 == len) {
            Ok(Tensor::new(tensor.ty.dtype, &shape, tensor.elements))
        } else {
            Err(error!(InvalidIr, "`{}` cannot have the shape {sizes:?}", tensor.ty))
        }
    }

    /// An integer that decides a shape.
    pub(super) fn known(&self, dtype: Dtype, value: Value) -> Result<i64> {
        self.require_dtype(dtype, dtype.is_integer())?;
        let number = dtype.known(&self.graph.builder, value).map(|number| number as i64);
        number.ok_or_else(|| {
            dynamic_shape(format_args!(
                "`{}` has an operand that is not a constant",
                self.op_name()
            ))
        })
    }

    pub(super) fn require_dtype(&self, dtype: Dtype, is_allowed: bool) -> Result<()> {
        if is_allowed {
            Ok(())
        } else {
            Err(error!(InvalidIr, "`{}` does not take {dtype} there", self.op_name()))
        }
    }
}

pub(super) fn dynamic_shape(cause: impl core::fmt::Display) -> Error {
    error!(Unsupported, "a dynamic shape is not supported: {cause}")
}

fn common_dtype(a: &Tensor, b: &Tensor) -> Result<Dtype> {
    if a.ty.dtype == b.ty.dtype {
        Ok(a.ty.dtype)
    } else {
        Err(error!(InvalidIr, "the operands hold {} and {}", a.ty.dtype, b.ty.dtype))
    }
}
