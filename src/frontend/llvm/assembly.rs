//! Empty inline assembly. It only stops a compiler from moving or merging things, which we never do, and
//! hides values from it: `asm("" : "+r"(x))` has an output that is the input which names it.

use alloc::vec::Vec;

use super::body::{Body, Parts, Typed};
use super::lexer::Kind;
use super::parser::decimal;
use super::types::{Leaves, Ty};
use crate::error::Result;
use crate::ir::function::Def;
use crate::ir::{Signature, Value};

/// An input or an output, without the clobbers and the labels.
struct Operand<'a> {
    /// Of several alternatives, the first.
    constraint: &'a [u8],
    /// An input's value, or the address of an output in memory.
    argument: Option<Value>,
}

impl Body<'_, '_> {
    pub(super) fn inline_assembly(&mut self, result: Ty) -> Result<Typed> {
        let keyword = self.p.advance();
        while matches!(self.p.word(), b"sideeffect" | b"alignstack" | b"inteldialect" | b"unwind") {
            self.p.advance();
        }
        let template = self.p.expect_kind(Kind::String, "the assembly")?.unescaped();
        if !template.trim_ascii().is_empty() {
            return Err(self.p.unsupported(keyword, "inline assembly that is not empty is"));
        }
        self.p.expect(b',')?;
        let constraints = self.p.expect_kind(Kind::String, "the constraints")?.text;
        let arguments = self.arguments(&mut Signature::new())?;
        let types = self.p.types.leaves(result)?;
        let parts =
            operands(constraints, &arguments).and_then(|operands| self.outputs(&operands, &types));
        let what = "inline assembly with an output from a named register, or of another type than its input, is";
        parts.map(|parts| Typed(result, parts)).ok_or_else(|| self.p.unsupported(keyword, what))
    }

    /// Stores the outputs that go to memory, and returns the others.
    fn outputs(&mut self, operands: &[Operand<'_>], types: &Leaves) -> Option<Parts> {
        let names_a_register = operands.iter().any(|operand| operand.constraint.contains(&b'{'));
        let mut parts = Parts::new();
        let mut types = types.iter().map(|&(ty, _)| ty);
        for (output, number) in
            operands.iter().zip(0..).filter(|(operand, _)| operand.constraint.starts_with(b"="))
        {
            let tied = operands.iter().find(|input| decimal(input.constraint) == Some(number));
            match (output.argument, tied.and_then(|input| input.argument)) {
                (Some(address), Some(value)) => self.b.store(address, value, 1),
                (Some(_), None) => {}
                (None, Some(value)) => {
                    parts.push(types.next().filter(|&ty| ty == self.type_of(value)).map(|_| value)?)
                }
                // It would be whatever that register holds. Any other output may be anything.
                (None, None) if names_a_register => return None,
                (None, None) => parts.push(self.b.value(types.next()?, Def::Undefined)),
            }
        }
        types.next().is_none().then_some(parts)
    }
}

/// `None` unless there is one argument for each operand that takes one.
fn operands<'a>(constraints: &'a [u8], arguments: &[Value]) -> Option<Vec<Operand<'a>>> {
    let mut arguments = arguments.iter().copied();
    let operand = |constraint: &'a [u8]| {
        let takes_argument = !constraint.starts_with(b"=") || constraint.contains(&b'*');
        let argument = if takes_argument { Some(arguments.next()?) } else { None };
        Some(Operand { constraint: constraint.split(|&byte| byte == b'|').next()?, argument })
    };
    let constraints = constraints.split(|&byte| byte == b',');
    let operands: Option<_> = constraints
        .filter(|constraint| !matches!(constraint, [] | [b'~' | b'!', ..]))
        .map(operand)
        .collect();
    operands.filter(|_| arguments.next().is_none())
}
