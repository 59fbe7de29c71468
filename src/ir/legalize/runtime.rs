//! Calls of libc, libm and libgcc.

use crate::ir::function::Def;
use crate::ir::{Builder, Param, Signature, Type, Value, Values};

impl Builder {
    pub(super) fn call_runtime(
        &mut self,
        name: &'static str,
        arguments: &[Value],
        result: Type,
    ) -> Value {
        self.call_by_name(name, arguments, Signature::new().result(c_param(result)))[0]
    }

    /// Calls a function that returns nothing, or nothing that we use.
    pub(crate) fn call_runtime_procedure(&mut self, name: &'static str, arguments: &[Value]) {
        self.call_by_name(name, arguments, Signature::new());
    }

    /// `signature` has the results. The parameters follow from the arguments.
    fn call_by_name(
        &mut self,
        name: &'static str,
        arguments: &[Value],
        mut signature: Signature,
    ) -> Values {
        signature.params.extend(arguments.iter().map(|&argument| c_param(self.ty(argument))));
        let callee = self.value(Type::PTR, Def::Runtime(name));
        self.call(callee, signature, arguments)
    }
}

/// The psABI sign-extends `int` and `unsigned` alike.
fn c_param(ty: Type) -> Param {
    if ty == Type::I32 { ty.signext() } else { ty.into() }
}
