//! Calls of `@llvm.…`: hints, and what clang makes out of plain C at -O2.

use super::body::{Body, Typed};
use super::types::Ty;
use crate::error::{Result, error};
use crate::ir::{BinOp, Cast, Cond, Op, Signature, Type, Value};

#[derive(Clone, Copy)]
enum Intrinsic {
    /// Only informs an optimiser or a debugger.
    Hint,
    /// Yields its first argument.
    Identity,
    Trap,
    /// Yields the first argument if it compares so with the second, and else the second.
    Extremum(Cond),
    Abs,
    /// Does what the C function of this name does.
    Memory(&'static str),
}

const INTRINSICS: [(&str, Intrinsic); 18] = [
    ("lifetime", Intrinsic::Hint),
    ("assume", Intrinsic::Hint),
    ("dbg", Intrinsic::Hint),
    ("donothing", Intrinsic::Hint),
    ("sideeffect", Intrinsic::Hint),
    ("prefetch", Intrinsic::Hint),
    ("fake.use", Intrinsic::Hint),
    ("experimental.noalias.scope.decl", Intrinsic::Hint),
    ("expect", Intrinsic::Identity),
    ("trap", Intrinsic::Trap),
    ("smax", Intrinsic::Extremum(Cond::Sgt)),
    ("smin", Intrinsic::Extremum(Cond::Slt)),
    ("umax", Intrinsic::Extremum(Cond::Ugt)),
    ("umin", Intrinsic::Extremum(Cond::Ult)),
    ("abs", Intrinsic::Abs),
    ("memcpy.p0", Intrinsic::Memory("memcpy")),
    ("memmove.p0", Intrinsic::Memory("memmove")),
    ("memset.p0", Intrinsic::Memory("memset")),
];

/// `name` is what follows `llvm.`. The types in an overloaded name come last.
fn find(name: &[u8]) -> Option<Intrinsic> {
    let is_named = |stem: &str| matches!(name.strip_prefix(stem.as_bytes()), Some([] | [b'.', ..]));
    INTRINSICS.into_iter().find(|(stem, _)| is_named(stem)).map(|(_, intrinsic)| intrinsic)
}

impl Body<'_, '_> {
    pub(super) fn intrinsic(&mut self, result: Ty) -> Result<Typed> {
        let name = self.p.advance();
        let intrinsic = find(&name.text["llvm.".len()..])
            .ok_or_else(|| self.p.unsupported(name, "this intrinsic is"))?;
        if let (Intrinsic::Hint, Ty::VOID) = (intrinsic, result) {
            return self.skip_hint();
        }
        let arguments = self.arguments(&mut Signature::new())?;
        let value = match (intrinsic, &arguments[..]) {
            (Intrinsic::Identity, &[value, ..]) => Some(value),
            (Intrinsic::Extremum(cond), &[a, b]) => Some(self.extremum(cond, a, b)),
            (Intrinsic::Abs, &[value, _]) => {
                let zero = self.b.constant(self.b.function.ty(value), 0);
                let negated = self.b.binary(BinOp::Sub, zero, value);
                Some(self.extremum(Cond::Sgt, value, negated))
            }
            (Intrinsic::Trap, []) => self.b.push(Op::Trap, [], []).results().next(),
            (Intrinsic::Memory(function), &[to, from, len, _]) => {
                self.library_call(function, to, from, len)
            }
            _ => {
                return Err(error!(
                    InvalidIr,
                    "`{}` has the wrong arguments",
                    self.p.spelling(name)
                ));
            }
        };
        match value {
            None if result == Ty::VOID => Ok(Typed::void()),
            Some(value) if result.scalar() == Some(self.b.function.ty(value)) => {
                Ok(Typed::scalar(result, value))
            }
            _ => Err(error!(InvalidIr, "`{}` has the wrong result type", self.p.spelling(name))),
        }
    }

    /// The arguments may be metadata, and operand bundles may follow.
    fn skip_hint(&mut self) -> Result<Typed> {
        self.p.skip_brackets()?;
        self.call_attributes()?;
        if self.p.is_at(b'[') {
            self.p.skip_brackets()?;
        }
        Ok(Typed::void())
    }

    fn extremum(&mut self, cond: Cond, a: Value, b: Value) -> Value {
        let is_a = self.b.compare(cond, a, b);
        self.b.select(is_a, a, b)
    }

    /// `from` is an address, or the byte for `memset`, which takes it as an `int`.
    fn library_call(
        &mut self,
        function: &str,
        to: Value,
        from: Value,
        len: Value,
    ) -> Option<Value> {
        let global = self.p.library_function(function);
        let arguments =
            [to, from, len].map(|argument| self.resized(argument, Type::I64, Cast::ZExt));
        let (callee, signature) = (
            self.b.address_of(global),
            Signature::new().param(Type::PTR).param(Type::I64).param(Type::I64),
        );
        self.b.call(callee, signature, &arguments).first().copied()
    }
}
