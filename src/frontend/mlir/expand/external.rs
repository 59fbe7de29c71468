//! An op that the user has made a call of a C function.

use alloc::string::String;
use alloc::vec::Vec;

use super::Expander;
use super::memory::{load_private, store_private};
use super::pure::dynamic_shape;
use super::tensor::{Tensor, checked_count};
use super::value::{Handle, Item, Val};
use super::variable::Variable;
use crate::error::{Result, error};
use crate::frontend::mlir::header::{Declarator, Passing, identifier};
use crate::frontend::mlir::syntax::{Op, Ty};
use crate::frontend::mlir::types::TensorType;
use crate::ir::graph::Role;
use crate::ir::{Cond, Param, Signature, Type, Value};

/// The arguments of a call so far.
#[derive(Default)]
struct Arguments {
    values: Vec<(Value, Param)>,
    declarators: Vec<Declarator>,
    /// The tensors that are passed in memory, and where.
    stored: Vec<(Tensor, Value)>,
}

impl Arguments {
    fn push(&mut self, value: Value, passing: Passing, ty: Option<&TensorType>) {
        let by_value = ty.filter(|ty| passing == Passing::Input && ty.shape.is_empty());
        self.values.push((value, by_value.map_or(Type::PTR.into(), |ty| ty.dtype.param())));
        self.declarators.push(Declarator {
            passing,
            dtype: ty.map(|ty| ty.dtype),
            shape: ty.map(|ty| ty.shape.clone()),
            name: None,
        });
    }
}

impl Expander<'_, '_> {
    /// `int32_t tf_OpA(inputs..., outputs...)`. A status other than 0 is returned at once.
    pub(super) fn external(&mut self, op: &Op, operands: &[Val]) -> Result<Vec<Item>> {
        if !op.regions.is_empty() {
            return Err(error!(Unsupported, "an op with regions cannot be a call"));
        }
        let mut arguments = Arguments::default();
        for operand in operands {
            self.pass(operand, &mut arguments)?;
        }
        let outputs = self
            .file
            .types(op.types)
            .iter()
            .map(|ty| self.output(ty, &mut arguments))
            .collect::<Result<Vec<_>>>()?;
        let symbol =
            identifier(&String::from_utf8_lossy(self.file.text(op.name)).replace('.', "_"));
        self.unit.header.function(&symbol, &arguments.declarators)?;
        let callee = self.unit.module.global(&symbol);
        let signature = arguments
            .values
            .iter()
            .fold(Signature::new(), |signature, &(_, param)| signature.param(param));
        let (call, (status, has_failed)) = self.graph.node(Role::Call, |b| {
            for (tensor, slot) in &arguments.stored {
                store_private(b, tensor, *slot);
            }
            let callee = b.address_of(callee);
            let zero = b.constant(Type::I32, 0);
            let values = Vec::from_iter(arguments.values.iter().map(|&(value, _)| value));
            let status = b.call(callee, signature.result(Type::I32.signext()), &values)[0];
            (status, b.compare(Cond::Ne, status, zero))
        });
        self.effect(call);
        if !self.file.is_true(op.attributes, "is_stateless") {
            self.note_unknown_effect();
        }
        let check = self.graph.fail_if(has_failed, status);
        self.step(check);
        outputs.into_iter().map(|(ty, slot)| self.fetch_output(ty, slot)).collect()
    }

    /// A variable goes as `void *`, so that one function can serve variables of every type.
    fn pass(&mut self, operand: &Val, arguments: &mut Arguments) -> Result<()> {
        if let Item::Resource(handle) = operand.item {
            self.note_access(handle, true);
            arguments.push(handle.address, Passing::Resource, None);
            return Ok(());
        }
        let tensor = self.tensor(operand)?;
        if tensor.ty.shape.is_empty() {
            arguments.push(tensor.elements[0], Passing::Input, Some(&tensor.ty));
        } else {
            let slot = self.slot_for(&tensor.ty)?;
            arguments.push(slot, Passing::Input, Some(&tensor.ty));
            arguments.stored.push((tensor, slot));
        }
        Ok(())
    }

    /// The type of a result, unless it is a resource, and where it goes.
    fn output(
        &mut self,
        ty: &Ty,
        arguments: &mut Arguments,
    ) -> Result<(Option<TensorType>, Value)> {
        let ty = match ty {
            Ty::Tensor(declared) => {
                let shape = declared.sizes.fixed().ok_or_else(|| {
                    dynamic_shape("the result of an external op needs a static type")
                })?;
                Some(TensorType { dtype: declared.dtype, shape })
            }
            Ty::Resource(_) => None,
            &Ty::Other(span) => return Err(self.file.unsupported_type(span)),
            Ty::Token => return Err(error!(InvalidIr, "an external op cannot yield a token")),
        };
        let (slot, passing) = match &ty {
            Some(ty) => (self.slot_for(ty)?, Passing::Output),
            None => (self.graph.builder.stack_slot(8, 8), Passing::ResourceOutput),
        };
        arguments.push(slot, passing, ty.as_ref());
        Ok((ty, slot))
    }

    fn slot_for(&mut self, ty: &TensorType) -> Result<Value> {
        let size = checked_count(&ty.shape)?.max(1) as u64 * u64::from(ty.dtype.bytes());
        Ok(self.graph.builder.stack_slot(size, ty.dtype.bytes()))
    }

    /// Loads a result from its slot. Without a type it is a resource, which may be any variable.
    fn fetch_output(&mut self, ty: Option<TensorType>, slot: Value) -> Result<Item> {
        let (node, item) = match ty {
            Some(ty) => {
                let len = checked_count(&ty.shape)?;
                self.graph.node(Role::Private, |b| {
                    let elements = (0..len).map(|n| load_private(b, ty.dtype, slot, n));
                    Item::Tensor(Tensor::new(ty.dtype, &ty.shape, elements))
                })
            }
            None => {
                let variable =
                    self.variables.add(Variable { is_opaque: true, ..Variable::default() });
                self.graph.node(Role::Private, |b| {
                    Item::Resource(Handle { variable, address: b.load(Type::PTR, slot, 8) })
                })
            }
        };
        self.step(node);
        Ok(item)
    }
}
