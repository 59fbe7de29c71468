//! The nodes that have control flow: retry loops, early exits, choices and loops.

use alloc::vec::Vec;

use super::{Effect, Graph, Region, Role, without_barrier};
use crate::atomic::{Atomic, Ordering, Width};
use crate::error::Result;
use crate::ir::{Block, Builder, Type, Value};

impl Graph {
    /// Replaces an integer in memory with what `change` makes of it, and yields the old one.
    ///
    /// It stores even an unchanged value, so it always takes effect in a successful compare-exchange.
    pub(crate) fn update(
        &mut self,
        width: Width,
        address: Value,
        change: impl FnOnce(&mut Builder, Value) -> Value,
    ) -> Result<(Effect, Value)> {
        let load = Atomic::load(width, Ordering::Relaxed)?;
        let atomic = Atomic::cmpxchg(width, Ordering::Relaxed, Ordering::Relaxed)?;
        let (effect, (old, key)) = self.node(Role::Private, |builder| {
            let guess = without_barrier(builder, load, &[address])[0];
            let retry = builder.block(&[builder.function.ty(guess)]);
            let done = builder.block(&[]);
            builder.jump(retry, &[guess]);
            builder.switch_to(retry);
            let old = builder.params(retry)[0];
            let new = change(builder, old);
            let key = builder.function.insts.len() as u32;
            let outcome = without_barrier(builder, atomic, &[address, old, new]);
            builder.branch(outcome[1], (done, &[]), (retry, &[outcome[0]]));
            builder.switch_to(done);
            (old, key)
        });
        self.nodes[effect.index()].role = Role::Access { atomic, key, retries: true };
        Ok((effect, old))
    }

    /// Returns `status` at once if `has_failed`. What must follow this node then does not run.
    pub(crate) fn fail_if(&mut self, has_failed: Value, status: Value) -> Effect {
        let ty = self.builder.function.ty(status);
        let failure = *self.failure.get_or_insert_with(|| self.builder.block(&[ty]));
        let go_on = |builder: &mut Builder| {
            let next = builder.block(&[]);
            builder.branch(has_failed, (failure, &[status]), (next, &[]));
            builder.switch_to(next);
        };
        self.node(Role::Private, go_on).0
    }

    /// Starts a choice, and returns the regions for a true and for a false condition.
    pub(crate) fn begin_choice(&mut self, condition: Value) -> (Effect, [u32; 2]) {
        let starts = [self.builder.block(&[]), self.builder.block(&[])];
        self.nest(starts, false, |builder| {
            builder.branch(condition, (starts[0], &[]), (starts[1], &[]))
        })
    }

    /// Ends a choice with what its arms yield, and returns what it yields itself.
    pub(crate) fn end_choice(
        &mut self,
        choice: Effect,
        arms: [u32; 2],
        yields: [&[Value]; 2],
    ) -> Vec<Value> {
        let after = self.block_after(choice, yields[0]);
        for (arm, yielded) in arms.into_iter().zip(yields) {
            self.leave(arm, |builder| builder.jump(after, yielded));
        }
        self.builder.params(after).into()
    }

    /// Starts a loop, and returns the regions of its condition and of its body. Each has parameters
    /// like `first`.
    pub(crate) fn begin_loop(&mut self, first: &[Value]) -> (Effect, [u32; 2]) {
        let types = self.types(first);
        let starts = [self.builder.block(&types), self.builder.block(&types)];
        self.nest(starts, true, |builder| builder.jump(starts[0], first))
    }

    /// Ends a loop. The condition hands `tested` to the body or out of the loop, and the body hands
    /// `next` to the condition.
    pub(crate) fn end_loop(
        &mut self,
        (effect, [condition, body]): (Effect, [u32; 2]),
        goes_on: Value,
        [tested, next]: [&[Value]; 2],
    ) -> Vec<Value> {
        let after = self.block_after(effect, tested);
        let [head, inside] = [condition, body].map(|region| self.regions[region as usize].start);
        self.leave(condition, |builder| builder.branch(goes_on, (inside, tested), (after, tested)));
        self.leave(body, |builder| builder.jump(head, next));
        self.builder.params(after).into()
    }

    pub(crate) fn region_params(&self, region: u32) -> Vec<Value> {
        self.builder.params(self.regions[region as usize].start).into()
    }

    /// Adds a node with two regions, which begin in `starts`. `enter` branches into them.
    fn nest(
        &mut self,
        starts: [Block; 2],
        is_loop: bool,
        enter: impl FnOnce(&mut Builder),
    ) -> (Effect, [u32; 2]) {
        let first = self.regions.len() as u32;
        let (owner, ()) = self.node(Role::Nested { first, is_loop, after: Block::ENTRY }, enter);
        self.regions.extend(starts.map(|start| Region { owner, start, tail: None }));
        (owner, [first, first + 1])
    }

    /// The block whose parameters, which are like `yielded`, are the results of a nested node.
    fn block_after(&mut self, effect: Effect, yielded: &[Value]) -> Block {
        self.makers.resize(self.builder.function.values.len(), None);
        let block = self.builder.block(&self.types(yielded));
        self.makers.resize(self.builder.function.values.len(), Some(effect));
        if let Role::Nested { after, .. } = &mut self.nodes[effect.index()].role {
            *after = block;
        }
        block
    }

    fn types(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|&value| self.builder.function.ty(value)).collect()
    }
}
