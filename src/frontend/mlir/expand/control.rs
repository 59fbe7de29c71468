//! `If` and `While`, with functions or with regions.

use alloc::vec::Vec;

use super::pure::dynamic_shape;
use super::tensor::Tensor;
use super::value::{Handle, Item, Origin, Val};
use super::variable::Variable;
use super::{Expander, Frame};
use crate::error::{Result, error};
use crate::frontend::mlir::ops::OpKind;
use crate::frontend::mlir::syntax::Op;
use crate::frontend::mlir::types::Dtype;
use crate::ir::{Effect, Value};

impl<'a> Expander<'_, 'a> {
    pub(super) fn choice(
        &mut self,
        frame: &mut Frame<'a>,
        op: &'a Op,
        operands: &[Val],
    ) -> Result<Vec<Val>> {
        let (condition, arguments) =
            operands.split_first().ok_or_else(|| error!(InvalidIr, "the op needs a condition"))?;
        let condition = self.truth(condition)?;
        let (node, arms) = self.graph.begin_choice(condition);
        let mut arm = |n: usize| {
            self.inside(arms[n], |this| {
                let results = this.part(frame, op, n, arguments)?;
                this.loaded(results)
            })
        };
        let mut then = arm(0)?;
        let otherwise = arm(1)?;
        self.require_alike(&then, &otherwise, "the two branches")?;
        let results =
            self.graph.end_choice(node, arms, [&flattened(&then), &flattened(&otherwise)]);
        for (value, other) in then.iter_mut().zip(&otherwise) {
            value.origin.absorb(&other.origin);
            if let (Item::Resource(a), Item::Resource(b)) = (&mut value.item, &other.item)
                && a.variable != b.variable
            {
                a.variable = self.either(*a, *b)?;
            }
        }
        Ok(self.after(node, &then, &results))
    }

    pub(super) fn repetition(
        &mut self,
        frame: &mut Frame<'a>,
        op: &'a Op,
        operands: &[Val],
    ) -> Result<Vec<Val>> {
        let first = self.loaded(operands.into())?;
        let (node, regions) = self.graph.begin_loop(&flattened(&first));
        let (goes_on, tested) = self.inside(regions[0], |this| {
            let arguments = refilled(&first, &this.graph.region_params(regions[0]));
            let mut yields = this.part(frame, op, 0, &arguments)?.into_iter();
            let condition =
                yields.next().ok_or_else(|| error!(InvalidIr, "the condition yields nothing"))?;
            let goes_on = this.truth(&condition)?;
            // The region of a condition may hand on values of its own.
            let tested = if yields.len() == 0 { arguments } else { this.loaded(yields.collect())? };
            Ok((goes_on, tested))
        })?;
        self.require_carried(&first, &tested)?;
        let mut next = self.inside(regions[1], |this| {
            let arguments = refilled(&tested, &this.graph.region_params(regions[1]));
            let results = this.part(frame, op, 1, &arguments)?;
            this.loaded(results)
        })?;
        self.require_carried(&first, &next)?;
        let results =
            self.graph.end_loop((node, regions), goes_on, [&flattened(&tested), &flattened(&next)]);
        for (value, other) in next.iter_mut().zip(&tested) {
            value.origin.absorb(&other.origin);
        }
        Ok(self.after(node, &next, &results))
    }

    /// Expands the first or the second function or region of `op`.
    fn part(
        &mut self,
        frame: &mut Frame<'a>,
        op: &'a Op,
        n: usize,
        arguments: &[Val],
    ) -> Result<Vec<Val>> {
        let attributes = match (op.kind, &op.regions[..]) {
            (OpKind::If, _) => ["then_branch", "else_branch"],
            (OpKind::While, _) => ["cond", "body"],
            (_, regions @ [_, _]) => return self.block(frame, &regions[n], arguments),
            _ => return Err(error!(InvalidIr, "the op takes two regions")),
        };
        let function = self.file.symbol(op.attributes, &[attributes[n]])?;
        self.call(&function, arguments)
    }

    /// Runs `expand` in a region of the graph.
    fn inside<T>(&mut self, region: u32, expand: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer_region = core::mem::replace(&mut self.graph.region, region);
        let outer_last = self.last;
        self.last = self.graph.join();
        let expanded = expand(self);
        self.graph.region = outer_region;
        self.last = outer_last;
        expanded
    }

    /// Goes on after a nested node, whose results are like `values`.
    fn after(&mut self, node: Effect, values: &[Val], results: &[Value]) -> Vec<Val> {
        self.effect(node);
        refilled(values, results)
    }

    /// Whether TensorFlow takes a tensor for true, as an `i1`.
    pub(super) fn truth(&mut self, condition: &Val) -> Result<Value> {
        let Tensor { ty, elements } = self.tensor(condition)?;
        match (&elements[..], &ty.shape[..]) {
            (&[value], []) => Ok(self.compute(|b| ty.dtype.on(b).cast(value, Dtype::BOOL))),
            // TensorFlow takes any other tensor as true unless it is empty.
            _ => Ok(self.graph.builder.constant(Dtype::BOOL.ty, (!elements.is_empty()).into())),
        }
    }

    /// The values, with every read among them done.
    fn loaded(&mut self, mut values: Vec<Val>) -> Result<Vec<Val>> {
        for value in values.iter_mut().filter(|value| !matches!(value.item, Item::Resource(_))) {
            value.item = Item::Tensor(self.tensor(value)?);
        }
        Ok(values)
    }

    fn require_alike(&self, first: &[Val], second: &[Val], what: &str) -> Result<()> {
        if first.len() != second.len() {
            return Err(error!(
                InvalidIr,
                "{what} have {} and {} values",
                first.len(),
                second.len()
            ));
        }
        let mut types =
            first.iter().zip(second).map(|(a, b)| (self.type_of(&a.item), self.type_of(&b.item)));
        match types.find(|(a, b)| a != b) {
            Some((Some(a), Some(b))) if a.dtype == b.dtype => {
                Err(dynamic_shape(format_args!("{what} have `{a}` and `{b}`")))
            }
            Some(_) => Err(error!(InvalidIr, "{what} have values of different types")),
            None => Ok(()),
        }
    }

    /// Checks that a round of a loop hands on values like those that the loop began with.
    fn require_carried(&self, first: &[Val], next: &[Val]) -> Result<()> {
        self.require_alike(first, next, "two rounds of the loop")?;
        let variable = |value: &Val| value.handle().ok().map(|handle| handle.variable);
        if first.iter().map(variable).eq(next.iter().map(variable)) {
            Ok(())
        } else {
            Err(error!(
                Unsupported,
                "a loop that changes which variable a handle names is not supported"
            ))
        }
    }

    /// A variable that may be either of two.
    fn either(&mut self, a: Handle, b: Handle) -> Result<u32> {
        let [a, b] = [a, b].map(|handle| self.variables.all[handle.variable as usize].clone());
        if (a.dtype, &a.shape) != (b.dtype, &b.shape) || a.shape.is_none() {
            return Err(error!(
                Unsupported,
                "the branches yield two variables that are not known to have one type"
            )
            .with_help("`--resource` gives the type of an argument"));
        }
        Ok(self.variables.add(Variable { is_opaque: true, argument: None, ..a }))
    }
}

/// The elements of tensors and the addresses of handles, in a row.
fn flattened(values: &[Val]) -> Vec<Value> {
    let parts = values.iter().flat_map(|value| match &value.item {
        Item::Tensor(tensor) => &tensor.elements[..],
        Item::Resource(handle) => core::slice::from_ref(&handle.address),
        Item::Snapshot(_) | Item::Token => &[],
    });
    parts.copied().collect()
}

/// Values like `values`, made of `parts`.
fn refilled(values: &[Val], parts: &[Value]) -> Vec<Val> {
    let mut values = Vec::from(values);
    let mut parts = parts.iter();
    for Val { item, origin } in &mut values {
        let slots = match item {
            Item::Tensor(tensor) => &mut tensor.elements[..],
            Item::Resource(handle) => core::slice::from_mut(&mut handle.address),
            Item::Snapshot(_) | Item::Token => &mut [],
        };
        for (slot, &part) in slots.iter_mut().zip(&mut parts) {
            *slot = part;
        }
        *origin = Origin { node: None, since: 0, ..origin.clone() };
    }
    values
}
