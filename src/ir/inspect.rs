//! What a caller needs to know to call a function of a module.

use super::{Module, Param, Signature, Type};
use crate::atomic::Extension;

impl Module {
    /// The signature of the function with this name, if it is known.
    pub fn signature_of(&self, name: &str) -> Option<&Signature> {
        self.globals.iter().find(|global| global.name == name)?.signature()
    }
}

impl Signature {
    /// The parameters, in order.
    pub fn params(&self) -> &[Param] {
        &self.params
    }

    /// The results, in order.
    pub fn results(&self) -> &[Param] {
        &self.results
    }

    /// Whether it has C's `...`.
    pub fn is_variadic(&self) -> bool {
        self.named.is_some()
    }
}

impl Param {
    /// The type of the value.
    pub fn ty(self) -> Type {
        self.ty
    }

    /// What its register holds above the value.
    pub fn extension(self) -> Extension {
        self.extension
    }
}
