//! A specification: one atomic operation with pure code around it, and what it means for an input.

use alloc::vec::Vec;

use super::origin::{Base, Origins};
use crate::atomic::Atomic;
use crate::ir::function::{Def, Function, Inst};
use crate::ir::interpret::{Contents, Outside, Request};
use crate::ir::module::Body;
use crate::ir::{Block, Interpreter, Module, Op, Type, Value, value_type};

/// Far more than pure code around one operation needs.
pub(super) const MAX_STEPS: u64 = 10_000;

pub(super) struct Spec<'m> {
    pub(super) function: &'m Function,
    /// `None` if the function only computes.
    pub(super) atomic: Option<Atomic>,
    /// What the location's address is reckoned from, if there is a location.
    pub(super) base: Option<Base>,
    /// What the location's address is a multiple of.
    pub(super) align: u64,
}

/// What a call comes to if the operation finds one value in the location.
#[derive(Clone)]
pub(super) struct Meaning {
    /// `None` if the call does not reach the operation.
    pub(super) request: Option<Request>,
    pub(super) has_stored: bool,
    pub(super) results: Contents,
}

/// Answers the one operation of a call.
struct Instant {
    old: u128,
    fails: bool,
    request: Option<Request>,
    has_stored: bool,
}

impl Outside for Instant {
    fn atomic(&mut self, request: Request, _: u32) -> crate::error::Result<(u128, bool)> {
        self.request = Some(request);
        self.has_stored = !self.fails && request.stores(self.old).is_some();
        Ok((self.old, self.has_stored))
    }
}

impl<'m> Spec<'m> {
    /// A routine has no one operation, and no location.
    pub(super) fn of_routine(function: &'m Function) -> Self {
        Self { function, atomic: None, base: None, align: 1 }
    }

    /// `None` if the function does more than one operation, with pure code around it.
    pub(super) fn new(module: &Module, function: &'m Function) -> Option<Self> {
        let is_thread_local = |def| matches!(def, Def::Global(global, _) if module.data(global).linkage.tls_model.is_some());
        if function.values.iter().any(|value| is_thread_local(value.def)) {
            return None;
        }
        let mut spec = Self::of_routine(function);
        let mut plain = Origins::new(function);
        for block in (0..function.blocks.len() as u32).map(Block::at) {
            for inst in function.insts_of(block) {
                spec.take(module, block, inst, &mut plain)?;
            }
        }
        Some(spec)
    }

    /// `plain` has followed the addresses of the plain accesses so far, which were all private.
    fn take(
        &mut self,
        module: &Module,
        block: Block,
        inst: &Inst,
        plain: &mut Origins<'_>,
    ) -> Option<()> {
        let function = self.function;
        let address = || function.list(inst.operands)[0];
        let is_private = |&base: &Base| match base {
            Base::Global(global) => {
                matches!(&module.data(global).body, Body::Variable(data) if data.is_constant)
            }
            _ => base == Base::Slot,
        };
        match inst.op {
            Op::Atomic(_) if self.atomic.is_some() || is_in_loop(function, block) => return None,
            Op::Atomic(atomic) => {
                if let Some(width) = atomic.width() {
                    self.base = Some(match Origins::new(function).follow(address())[..] {
                        [base @ (Base::Param(_) | Base::Global(_))] => base,
                        _ => return None,
                    });
                    self.align = inst.promises.alignment(width.bits() / 8).into();
                }
                self.atomic = Some(atomic);
            }
            Op::Load(_) | Op::Store(_) if !plain.follow(address()).iter().all(is_private) => {
                return None;
            }
            Op::Call(..) | Op::Machine(_) | Op::Assembly(_) | Op::Frame(_) => return None,
            _ => {}
        }
        Some(())
    }

    /// The type of what the location holds. It is `i1` if the function only computes.
    pub(super) fn value_type(&self) -> Type {
        self.atomic.map_or(Type::I1, value_type)
    }

    /// The bytes of the location.
    pub(super) fn bytes(&self) -> u32 {
        self.atomic.and_then(Atomic::width).map_or(0, |width| width.bits() / 8)
    }

    /// `None` if the call has no meaning. With `fails`, a compare-exchange fails whatever it finds.
    pub(super) fn meaning(
        &self,
        interpreter: &mut Interpreter<'_>,
        arguments: &[u128],
        old: u128,
        fails: bool,
    ) -> Option<Meaning> {
        let mut instant = Instant { old, fails, request: None, has_stored: false };
        let results =
            interpreter.evaluate(self.function, arguments, MAX_STEPS, Some(&mut instant)).ok()?;
        Some(Meaning { request: instant.request, has_stored: instant.has_stored, results })
    }

    /// The operation that a call comes to, even if what follows it has no meaning.
    pub(super) fn request(
        &self,
        interpreter: &mut Interpreter<'_>,
        arguments: &[u128],
    ) -> Option<Request> {
        let mut instant = Instant { old: 0, fails: false, request: None, has_stored: false };
        _ = interpreter.evaluate(self.function, arguments, MAX_STEPS, Some(&mut instant));
        instant.request
    }

    /// The numbers in the text. Inputs near them are the likeliest to take another path.
    pub(super) fn constants(&self) -> Vec<u128> {
        let signed = |value| Some(self.function.ty(value).signed(self.function.constant(value)?));
        let values = (0..self.function.values.len() as u32).map(Value::at);
        values.filter_map(signed).map(|number| number as u128).collect()
    }
}

fn is_in_loop(function: &Function, block: Block) -> bool {
    let mut is_reached = alloc::vec![false; function.blocks.len()];
    let mut pending = alloc::vec![block];
    while let Some(from) = pending.pop() {
        for edge in function.edges_of(from) {
            if !core::mem::replace(&mut is_reached[edge.target.index()], true) {
                pending.push(edge.target);
            }
        }
    }
    is_reached[block.index()]
}
