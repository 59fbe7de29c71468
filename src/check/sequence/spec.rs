//! A specification: one atomic operation with pure code around it, and what it means for an input.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashSet;

use crate::atomic::Atomic;
use crate::ir::function::{Def, Function, Inst};
use crate::ir::interpret::{Contents, Request};
use crate::ir::module::Body;
use crate::ir::{BinOp, Block, Global, Interpreter, Module, Op, Value};

/// Far more than pure code around one operation needs.
const MAX_STEPS: u64 = 10_000;

/// What an address is reckoned from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Base {
    /// Holds the parameter's index.
    Param(usize),
    Global(Global),
    Slot,
    Unknown,
}

pub(super) struct Spec<'m> {
    pub(super) function: &'m Function,
    /// `None` if the function only computes.
    pub(super) atomic: Option<Atomic>,
    /// Of the location, if there is one.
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

impl<'m> Spec<'m> {
    /// Fails with the reason why the function is no specification.
    pub(super) fn new(module: &Module, function: &'m Function) -> Result<Self, String> {
        let mut spec = Self { function, atomic: None, base: None, align: 1 };
        for inst in &function.insts {
            spec.take(module, inst).map_err(|what| match inst.line {
                0 => format!("the specification {what}"),
                line => format!("on line {line}, the specification {what}"),
            })?;
        }
        Ok(spec)
    }

    fn take(&mut self, module: &Module, inst: &Inst) -> Result<(), &'static str> {
        let bases = || bases(self.function, self.function.list(inst.operands)[0]);
        let is_private = |&base: &Base| match base {
            Base::Global(global) => {
                matches!(&module.data(global).body, Body::Variable(data) if data.is_constant)
            }
            _ => base == Base::Slot,
        };
        match inst.op {
            Op::Atomic(_) if self.atomic.is_some() => return Err("has a second atomic operation"),
            Op::Atomic(atomic) => {
                if let Some(width) = atomic.width() {
                    let [base @ (Base::Param(_) | Base::Global(_))] = bases()[..] else {
                        return Err(
                            "has an address that is not from one 64-bit parameter or one global",
                        );
                    };
                    if matches!(base, Base::Global(global) if module.data(global).linkage.tls_model.is_some())
                    {
                        return Err("has a thread-local location");
                    }
                    self.base = Some(base);
                    self.align = inst.promises.alignment(width.bits() / 8).into();
                }
                self.atomic = Some(atomic);
            }
            Op::Load(_) | Op::Store(_) if !bases().iter().all(is_private) => {
                return Err("has a plain access to memory outside its frame");
            }
            Op::Call(..) => return Err("has a call"),
            Op::Machine(_) => return Err("has a LoongArch builtin"),
            Op::Frame(_) => return Err("depends on the machine's frame"),
            _ => {}
        }
        Ok(())
    }

    /// The bytes of the location.
    pub(super) fn bytes(&self) -> u32 {
        self.atomic.and_then(Atomic::width).map_or(0, |width| width.bits() / 8)
    }

    /// `Ok(None)` if the call has no meaning. With `fails`, a compare-exchange fails whatever it finds.
    pub(super) fn meaning(
        &self,
        interpreter: &mut Interpreter<'_>,
        arguments: &[u128],
        old: u128,
        fails: bool,
    ) -> Result<Option<Meaning>, String> {
        let (mut request, mut has_stored, mut count) = (None, false, 0);
        let mut stand_in = |made: Request| {
            (request, has_stored, count) =
                (Some(made), !fails && made.stores(old).is_some(), count + 1);
            (old, has_stored)
        };
        let results =
            interpreter.evaluate(self.function, arguments, MAX_STEPS, Some(&mut stand_in));
        match count {
            ..=1 => Ok(results.ok().map(|results| Meaning { request, has_stored, results })),
            _ => Err("the specification repeats its atomic operation".into()),
        }
    }

    /// The numbers in the text. Inputs near them are the likeliest to take another path.
    pub(super) fn constants(&self) -> Vec<u128> {
        let signed = |value| Some(self.function.ty(value).signed(self.function.constant(value)?));
        let values = (0..self.function.values.len() as u32).map(Value);
        values.filter_map(signed).map(|number| number as u128).collect()
    }
}

/// The IR has no pointer type, so this follows an address back to where it comes from.
fn bases(function: &Function, address: Value) -> Vec<Base> {
    let (mut found, mut seen, mut pending) = (Vec::new(), HashSet::new(), alloc::vec![address]);
    while let Some(value) = pending.pop() {
        if !seen.insert(value) {
            continue;
        }
        let index_in = |block| function.params(block).iter().position(|&param| param == value);
        let base = match function.def(value) {
            Def::Param(Block::ENTRY) => index_in(Block::ENTRY).map(Base::Param),
            Def::Param(block) => {
                let edges = function.edges.iter().filter(|edge| edge.target == block);
                pending.extend(
                    edges.filter_map(|edge| Some(function.list(edge.args)[index_in(block)?])),
                );
                None
            }
            Def::Result(index) => {
                let sources = sources(function, &function.insts[index as usize]);
                pending.extend(&sources);
                sources.is_empty().then_some(Base::Unknown)
            }
            Def::Global(global, _) => Some(Base::Global(global)),
            Def::Slot(..) => Some(Base::Slot),
            Def::Constant(_) | Def::Undefined | Def::Expression(_) | Def::Forward(_) => {
                Some(Base::Unknown)
            }
        };
        found.extend(base.filter(|base| !found.contains(base)));
    }
    found
}

/// The values that an instruction's result may be, or be an offset from.
fn sources(function: &Function, inst: &Inst) -> Vec<Value> {
    match (inst.op, function.list(inst.operands)) {
        (Op::Binary(BinOp::Add | BinOp::Sub | BinOp::And | BinOp::Or), &[a, b]) => {
            let is_scaled = |(_, inst): (_, &Inst)| {
                matches!(inst.op, Op::Cast(_) | Op::Binary(BinOp::Mul | BinOp::Shl))
            };
            let is_offset =
                function.constant(a).is_some() || function.producer(a).is_some_and(is_scaled);
            alloc::vec![if is_offset { b } else { a }]
        }
        (Op::Select, &[_, a, b]) => alloc::vec![a, b],
        // Unoptimised code keeps each parameter in a slot.
        (Op::Load(_), &[slot]) if matches!(function.def(slot), Def::Slot(..)) => {
            let stored = |inst: &Inst| match (inst.op, function.list(inst.operands)) {
                (Op::Store(_), &[to, value]) if function.def(to) == function.def(slot) => {
                    Some(value)
                }
                _ => None,
            };
            function.insts.iter().filter_map(stored).collect()
        }
        _ => Vec::new(),
    }
}
