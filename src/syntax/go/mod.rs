//! Go's syntax, in which data flows from left to right.
//!
//! `preprocess` turns a file into lines, and `program` reads those into functions and variables.
//! `select` and `expand` choose each statement's words, by the operand forms of `form`, which `print`
//! shares. `layout` places them, and `object` or `to_gnu` writes the result.

mod cursor;
mod data;
mod errors;
mod expand;
mod expression;
mod flags;
mod form;
mod layout;
mod lex;
mod literal;
mod macros;
mod names;
mod object;
mod operand;
pub(super) mod parse;
mod preprocess;
pub(super) mod print;
mod program;
mod select;
mod syso;
mod to_gnu;

use alloc::string::String;
use alloc::vec::Vec;

use super::Options;
use super::options::Outcome;
use crate::error::{Error, Result, error};
use crate::text::limits::{MAX_OUTPUT, MAX_RESERVED};
use errors::Errors;
use layout::Body;
use operand::{Arg, Base};
use parse::Mnemonic;
use preprocess::Preprocessor;
pub(super) use preprocess::is_usual_macro;
use program::Program;

/// A file that has no errors, with the code of each function.
struct Unit {
    program: Program,
    bodies: Vec<Body>,
}

pub(super) fn assemble(name: &str, source: &[u8], options: &Options) -> Outcome {
    let unit = match Unit::new(name, source, options, false) {
        Ok(unit) => unit,
        Err(errors) => return Outcome { errors, ..Outcome::default() },
    };
    let module = object::module(&unit, options.is_syso);
    let mut warnings = Vec::new();
    if options.is_syso {
        warnings.extend(syso::warning(&unit));
    }
    Outcome { module, warnings, errors: Vec::new() }
}

/// GNU assembly that gives the same code and data as [`assemble`].
pub(super) fn to_gnu(name: &str, source: &[u8], options: &Options) -> Result<String, Vec<Error>> {
    Unit::new(name, source, options, true).map(|unit| to_gnu::text(&unit))
}

impl Unit {
    fn new(
        name: &str,
        source: &[u8],
        options: &Options,
        keeps_comments: bool,
    ) -> Result<Self, Vec<Error>> {
        let mut preprocessor = Preprocessor::new(name, source, options).map_err(|error| [error])?;
        preprocessor.comments = keeps_comments.then(Vec::new);
        let mut errors = Errors::default();
        let program = Program::read(preprocessor, &mut errors);
        let body = |function| Body::new(function, &program, options, &mut errors);
        let bodies = program.functions.iter().map(body).collect();
        let unit = Self { program, bodies };
        unit.check_sizes(&mut errors);
        unit.check_statics(&mut errors);
        errors.check()?;
        Ok(unit)
    }

    fn check_sizes(&self, errors: &mut Errors) {
        let mut filled = 0u64;
        let mut reserved = 0u64;
        let mut add = |size: u64, is_only_reserved| {
            let (total, limit) = if is_only_reserved {
                (&mut reserved, MAX_RESERVED)
            } else {
                (&mut filled, MAX_OUTPUT)
            };
            *total = total.saturating_add(size);
            if *total <= limit {
                return Ok(());
            }
            Err(error!(Limit, "the object would be larger than {} MiB", limit >> 20))
        };
        for (function, body) in self.program.functions.iter().zip(&self.bodies) {
            if let Err(error) = add(body.size().next_multiple_of(body.align()), false) {
                errors.report(&function.statements[0].origin, error);
            }
        }
        for variable in &self.program.variables.list {
            let outcome = variable
                .check(&self.program.names)
                .and_then(|()| add(variable.size(), variable.is_only_reserved()));
            if let Err(error) = outcome {
                errors.report(&variable.origin, error);
            }
        }
    }

    /// Refuses each use of a `name<>` that this file does not define, since no other object can.
    fn check_statics(&self, errors: &mut Errors) {
        let Program { names, functions, variables, defined, .. } = &self.program;
        let mut check = |name, origin| {
            if names.is_local(name) && !defined.contains(&name) {
                errors.report(origin, error!(Symbol, "`{}<>` is not defined", names.name(name)));
            }
        };
        let statements = functions.iter().flat_map(|function| &function.statements);
        for statement in statements.filter(|statement| statement.mnemonic != Mnemonic::Nothing) {
            for arg in &statement.operands.args {
                if let Arg::Memory(Base::Symbol(name), _) | Arg::Address(Base::Symbol(name), _) =
                    arg
                {
                    check(*name, &statement.origin);
                }
            }
        }
        for (name, origin) in variables.addresses() {
            check(name, origin);
        }
    }
}
