//! Code that learns something from the spelling of a mnemonic.
//!
//! It follows the result of `.mnemonic()` through conversions and `let`, but not into another function.

use std::collections::BTreeSet;

use syn::visit::{self, Visit};
use syn::{BinOp, Expr, ExprLit, Lit, Pat};

use super::source::{Crate, expressions_in};

/// The methods that give the same text in another type. Any other method counts as reading it.
const CONVERSIONS: [&str; 6] = ["as_ref", "as_str", "clone", "into", "to_owned", "to_string"];

/// A line for each function that searches a mnemonic, slices it or compares it with a literal. The line
/// starts with the function's file.
pub fn readers(source: &Crate) -> Vec<String> {
    let mut lines = Vec::new();
    for module in source.modules.values() {
        let mut finder = Finder::default();
        for item in &module.items {
            finder.visit_item(item);
        }
        for function in finder.readers {
            lines.push(format!("{}: `{function}` reads the spelling of a mnemonic", module.file));
        }
    }
    lines
}

#[derive(Default)]
struct Finder {
    /// The function that is being visited.
    function: String,
    /// The variables of that function that hold a mnemonic.
    variables: BTreeSet<String>,
    readers: BTreeSet<String>,
}

impl Finder {
    fn is_mnemonic(&self, expression: &Expr) -> bool {
        match expression {
            Expr::MethodCall(call) if is_conversion(call) => self.is_mnemonic(&call.receiver),
            Expr::MethodCall(call) => call.method == "mnemonic",
            Expr::Path(path) => self.variables.iter().any(|name| path.path.is_ident(name)),
            Expr::Paren(inner) => self.is_mnemonic(&inner.expr),
            Expr::Reference(inner) => self.is_mnemonic(&inner.expr),
            _ => false,
        }
    }

    fn reads_spelling(&self, expression: &Expr) -> bool {
        match expression {
            Expr::MethodCall(call) => self.is_mnemonic(&call.receiver) && !is_conversion(call),
            Expr::Index(index) => self.is_mnemonic(&index.expr),
            Expr::Binary(binary) if matches!(binary.op, BinOp::Eq(_) | BinOp::Ne(_)) => {
                self.is_mnemonic(&binary.left) && is_string(&binary.right)
                    || self.is_mnemonic(&binary.right) && is_string(&binary.left)
            }
            // iced-x86 has a `mnemonic` too, but that is an enum, which no string matches.
            Expr::Match(choice) => {
                self.is_mnemonic(&choice.expr) && choice.arms.iter().any(|arm| has_string(&arm.pat))
            }
            _ => false,
        }
    }

    fn report(&mut self) {
        self.readers.insert(self.function.clone());
    }
}

fn is_conversion(call: &syn::ExprMethodCall) -> bool {
    CONVERSIONS.iter().any(|name| call.method == name)
}

/// In a macro, the pattern `"a" | "b"` parses as an expression with an operator.
fn is_string(expression: &Expr) -> bool {
    match expression {
        Expr::Lit(ExprLit { lit: Lit::Str(_), .. }) => true,
        Expr::Binary(alternatives) => is_string(&alternatives.left),
        _ => false,
    }
}

fn has_string(pattern: &Pat) -> bool {
    match pattern {
        Pat::Lit(ExprLit { lit: Lit::Str(_), .. }) => true,
        Pat::Or(alternatives) => alternatives.cases.iter().any(has_string),
        _ => false,
    }
}

impl Visit<'_> for Finder {
    fn visit_signature(&mut self, signature: &syn::Signature) {
        self.function = signature.ident.to_string();
        self.variables.clear();
    }

    fn visit_local(&mut self, local: &syn::Local) {
        visit::visit_local(self, local);
        let Pat::Ident(variable) = &local.pat else { return };
        let name = variable.ident.to_string();
        if local.init.as_ref().is_some_and(|init| self.is_mnemonic(&init.expr)) {
            self.variables.insert(name);
        } else {
            self.variables.remove(&name);
        }
    }

    fn visit_expr(&mut self, expression: &Expr) {
        if self.reads_spelling(expression) {
            self.report();
        }
        visit::visit_expr(self, expression);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let expressions = expressions_in(call.tokens.clone());
        if call.path.is_ident("matches")
            && let [subject, pattern, ..] = &expressions[..]
            && self.is_mnemonic(subject)
            && is_string(pattern)
        {
            self.report();
        }
        for expression in &expressions {
            self.visit_expr(expression);
        }
    }
}
