//! A specification: one atomic operation with pure code around it, and what it means for an input.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::origin::{Base, Origins};
use crate::atomic::Atomic;
use crate::ir::function::{Function, Inst};
use crate::ir::interpret::{Contents, Request};
use crate::ir::module::Body;
use crate::ir::{Interpreter, Module, Op, Value};

/// Far more than pure code around one operation needs.
const MAX_STEPS: u64 = 10_000;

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

impl<'m> Spec<'m> {
    /// Fails with the reason why the function is no specification.
    pub(super) fn new(module: &Module, function: &'m Function) -> Result<Self, String> {
        let mut spec = Self { function, atomic: None, base: None, align: 1 };
        let mut plain = Origins::new(function);
        for inst in &function.insts {
            spec.take(module, inst, &mut plain).map_err(|what| match inst.line {
                0 => format!("the specification {what}"),
                line => format!("on line {line}, the specification {what}"),
            })?;
        }
        Ok(spec)
    }

    /// `plain` has followed the addresses of the plain accesses so far, which were all private.
    fn take(
        &mut self,
        module: &Module,
        inst: &Inst,
        plain: &mut Origins<'_>,
    ) -> Result<(), &'static str> {
        let function = self.function;
        let address = || function.list(inst.operands)[0];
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
                    let [base @ (Base::Param(_) | Base::Global(_))] =
                        Origins::new(function).follow(address())[..]
                    else {
                        return Err(
                            "has an address that is not from one 64-bit parameter or one global that all threads share",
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
            Op::Load(_) | Op::Store(_) if !plain.follow(address()).iter().all(is_private) => {
                return Err("has a plain access to memory outside its frame");
            }
            Op::Call(..) => return Err("has a call"),
            Op::Machine(_) => return Err("has a LoongArch builtin"),
            Op::Assembly(_) => return Err("has inline assembly"),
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
        let mut request = None;
        let mut has_stored = false;
        let mut count = 0;
        let mut perform_atomic = |made: Request| {
            request = Some(made);
            has_stored = !fails && made.stores(old).is_some();
            count += 1;
            (old, has_stored)
        };
        let results =
            interpreter.evaluate(self.function, arguments, MAX_STEPS, Some(&mut perform_atomic));
        match count {
            ..=1 => Ok(results.ok().map(|results| Meaning { request, has_stored, results })),
            _ => Err("the specification repeats its atomic operation".into()),
        }
    }

    /// The numbers in the text. Inputs near them are the likeliest to take another path.
    pub(super) fn constants(&self) -> Vec<u128> {
        let signed = |value| Some(self.function.ty(value).signed(self.function.constant(value)?));
        let values = (0..self.function.values.len() as u32).map(Value::at);
        values.filter_map(signed).map(|number| number as u128).collect()
    }
}
