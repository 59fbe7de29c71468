//! Shorthands for building one LLVM operation out of several of ours.

use super::body::Body;
use crate::ir::{BinOp, Cast, Cond, Param, Signature, Type, Value, Values};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sign {
    Signed,
    Unsigned,
}

impl Sign {
    pub(super) fn pick<T>(self, signed: T, unsigned: T) -> T {
        if self == Self::Signed { signed } else { unsigned }
    }

    pub(super) fn extension(self) -> Cast {
        self.pick(Cast::SExt, Cast::ZExt)
    }

    /// The bits of the least and the greatest number of a type.
    pub(super) fn limits(self, ty: Type) -> (i128, i128) {
        let least = -1 << (ty.bits() - 1);
        self.pick((least, !least), (0, -1))
    }
}

impl Body<'_, '_> {
    pub(super) fn type_of(&self, value: Value) -> Type {
        self.b.function.ty(value)
    }

    /// The type of all of `values`, if there are some and they have the same.
    pub(super) fn common_type(&self, values: &[Value]) -> Option<Type> {
        let ty = self.type_of(*values.first()?);
        values.iter().all(|&value| self.type_of(value) == ty).then_some(ty)
    }

    /// `a op constant`.
    pub(super) fn with_constant(
        &mut self,
        op: BinOp,
        a: Value,
        constant: impl Into<i128>,
    ) -> Value {
        let constant = self.b.constant(self.type_of(a), constant.into());
        self.b.binary(op, a, constant)
    }

    /// `a cond constant`.
    pub(super) fn compare_with(&mut self, cond: Cond, a: Value, constant: i128) -> Value {
        let constant = self.b.constant(self.type_of(a), constant);
        self.b.compare(cond, a, constant)
    }

    /// `if condition { constant } else { otherwise }`.
    pub(super) fn replaced_if(
        &mut self,
        condition: Value,
        constant: i128,
        otherwise: Value,
    ) -> Value {
        let constant = self.b.constant(self.type_of(otherwise), constant);
        self.b.select(condition, constant, otherwise)
    }

    /// All ones if `value` is negative, and else zero.
    pub(super) fn sign_mask(&mut self, value: Value) -> Value {
        self.with_constant(BinOp::AShr, value, self.type_of(value).bits() - 1)
    }

    /// The low and the high 64 bits of an `i128`.
    pub(super) fn halves(&mut self, value: Value) -> [Value; 2] {
        let high = self.with_constant(BinOp::LShr, value, 64);
        [value, high].map(|half| self.b.cast(Cast::Trunc, half, Type::I64))
    }

    /// Calls a function of libc, libm or libgcc.
    pub(super) fn call_library(&mut self, name: &str, arguments: &[Value], result: Type) -> Value {
        self.call_library_as(Signature::new().result(c_param(result)), name, arguments)[0]
    }

    pub(super) fn call_library_procedure(&mut self, name: &str, arguments: &[Value]) {
        self.call_library_as(Signature::new(), name, arguments);
    }

    fn call_library_as(
        &mut self,
        mut signature: Signature,
        name: &str,
        arguments: &[Value],
    ) -> Values {
        signature.params.extend(arguments.iter().map(|&argument| c_param(self.type_of(argument))));
        let function = self.p.library_function(name);
        let callee = self.b.address_of(function);
        self.b.call(callee, signature, arguments)
    }
}

/// The psABI sign-extends `int` and `unsigned` alike.
fn c_param(ty: Type) -> Param {
    if ty == Type::I32 { ty.signext() } else { ty.into() }
}
