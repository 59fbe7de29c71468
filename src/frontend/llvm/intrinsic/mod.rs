//! Calls of `@llvm.…`. Each family checks its own arguments, and yields `None` if they are wrong.

mod bits;
mod float;
mod integer;
mod machine;
mod memory;
mod table;

use smallvec::smallvec;

use super::body::{Body, Parts, Typed};
use super::lexer::Token;
use super::types::Ty;
use crate::error::{Error, Result, error};
use crate::ir::{Op, Signature, Type, Value};
use machine::Machine;
use table::Intrinsic;

impl Body<'_, '_> {
    pub(super) fn intrinsic(&mut self, result: Ty) -> Result<Typed> {
        let name = self.p.advance();
        let leaves = self.p.types.leaves(result).map_err(|error| error.at(name.span()))?;
        let intrinsic = table::find(&name.text["llvm.".len()..])
            .ok_or_else(|| self.p.unsupported(name, "this intrinsic is"))?;
        let mut signature = Signature::new();
        let integer = result.scalar().filter(|_| result.is_int());
        let arguments = match intrinsic {
            Intrinsic::Hint | Intrinsic::Allow => {
                self.skip_arguments(name).map(|()| smallvec![])?
            }
            // An attribute may name a function to call in place of these.
            Intrinsic::Trap | Intrinsic::Machine(Machine::Breakpoint) => {
                self.arguments_passed(&mut signature)?
            }
            _ => self.arguments(&mut signature)?,
        };
        let parts = match intrinsic {
            Intrinsic::Memory(transfer) => self.transfer(transfer, name, &arguments, &signature)?,
            _ => self.expansion(intrinsic, &arguments, integer),
        };
        let parts = parts.ok_or_else(|| self.malformed(name, "arguments"))?;
        if !parts.iter().map(|&part| self.type_of(part)).eq(leaves.iter().map(|&(ty, _)| ty)) {
            return Err(self.malformed(name, "result type"));
        }
        Ok(Typed(result, parts))
    }

    fn malformed(&self, name: Token<'_>, what: &str) -> Error {
        error!(InvalidIr, "`{}` has the wrong {what}", self.p.spelling(name))
    }

    /// The arguments of a hint may be metadata.
    fn skip_arguments(&mut self, name: Token<'_>) -> Result<()> {
        self.p.skip_brackets()?;
        self.skip_call_attributes(name.text)
    }

    /// `integer` is the type of the result, if that is an integer.
    fn expansion(
        &mut self,
        intrinsic: Intrinsic,
        arguments: &[Value],
        integer: Option<Type>,
    ) -> Option<Parts> {
        let value = match (intrinsic, arguments) {
            (Intrinsic::Integer(op), _) => return self.integer_intrinsic(op, arguments, integer),
            (Intrinsic::Float(op), _) => return self.float_intrinsic(op, arguments, integer),
            (Intrinsic::Machine(op), _) => return self.machine_intrinsic(op, arguments),
            (Intrinsic::Bits(op), _) => self.bit_intrinsic(op, arguments)?,
            (Intrinsic::Hint, _) => return Some(Parts::new()),
            (Intrinsic::Trap, [] | [_]) => {
                return Some(
                    self.b.push(Op::Trap, arguments.iter().copied(), []).results().collect(),
                );
            }
            (Intrinsic::Identity, &[value, ..]) | (Intrinsic::Invariant, &[.., value]) => value,
            (Intrinsic::Allow, _) => self.b.constant(Type::I1, 1),
            (Intrinsic::IsConstant, _) => {
                let is_known =
                    arguments.iter().all(|&part| self.b.function.constant(part).is_some());
                self.b.constant(Type::I1, is_known.into())
            }
            // What the optimiser could not find is unknown: at least nothing, and at most everything.
            (Intrinsic::ObjectSize, &[_, is_minimum, _, _]) => {
                let size = if self.b.function.constant(is_minimum)? == 0 { -1 } else { 0 };
                self.b.constant(integer?, size)
            }
            _ => return None,
        };
        Some(smallvec![value])
    }
}
