//! Empty inline assembly. It only stops a compiler from moving or merging things, which we never do, and
//! hides values from it: `asm("" : "+r"(x))` has an output that is the input which names it.

use alloc::vec::Vec;

use super::call;
use super::locals::Typed;
use super::operand::Body;
use crate::error::Result;
use crate::frontend::llvm::lexer::{TokenKind, decimal};
use crate::frontend::llvm::types::{Leaves, Ty};
use crate::ir::function::Def;
use crate::ir::legalize::Parts;
use crate::ir::{Builder, Signature, Value};

/// An input or an output, without the clobbers and the labels.
struct Operand<'a> {
    /// Of several alternatives, the first.
    constraint: &'a [u8],
    /// An input's value, or the address of an output in memory.
    argument: Option<Value>,
}

/// The rest of a call, from `asm` on.
pub(super) fn call(body: &mut Body<'_, '_>, result: Ty) -> Result<Typed> {
    let tokens = body.tokens();
    let keyword = tokens.advance();
    while matches!(tokens.word(), b"sideeffect" | b"alignstack" | b"inteldialect" | b"unwind") {
        tokens.advance();
    }
    let template = tokens.expect_kind(TokenKind::String, "the assembly")?.unescaped();
    if !template.trim_ascii().is_empty() {
        return Err(tokens.unsupported(keyword, "inline assembly that is not empty is"));
    }
    tokens.expect(b',')?;
    let constraints = tokens.expect_kind(TokenKind::String, "the constraints")?.text;
    let arguments = call::read_arguments(body, &mut Signature::new())?;
    let types = body.types().leaves(result)?;
    match operands(constraints, &arguments)
        .and_then(|operands| outputs(&mut body.builder, &operands, &types))
    {
        Some(parts) => Ok(Typed { ty: result, parts }),
        None => {
            let what = "inline assembly with an output from a named register, or of another type than its input, is";
            Err(body.tokens().unsupported(keyword, what))
        }
    }
}

/// `asm goto`, which cannot go anywhere but on if it is empty.
pub(super) fn callbr(body: &mut Body<'_, '_>) -> Result<Typed> {
    body.context.value_attributes()?;
    let result = body.context.ty()?;
    if body.tokens().word() != b"asm" {
        return Err(body.tokens().next_unsupported("`callbr` of anything but assembly is"));
    }
    let outputs = call(body, result)?;
    body.tokens().expect_word("to")?;
    let next = body.label()?;
    body.builder.jump(next, &[]);
    body.tokens().skip_brackets()?;
    Ok(outputs)
}

/// `None` unless there is one argument for each operand that takes one.
fn operands<'a>(constraints: &'a [u8], mut arguments: &[Value]) -> Option<Vec<Operand<'a>>> {
    let mut operands = Vec::new();
    for constraint in constraints.split(|&byte| byte == b',') {
        // `~` marks a clobber and `!` a label.
        if matches!(constraint, [] | [b'~' | b'!', ..]) {
            continue;
        }
        // `=` marks an output, and `*` one that is in memory.
        let takes_argument = !constraint.starts_with(b"=") || constraint.contains(&b'*');
        let argument = if takes_argument { Some(*arguments.split_off_first()?) } else { None };
        operands
            .push(Operand { constraint: constraint.split(|&byte| byte == b'|').next()?, argument });
    }
    arguments.is_empty().then_some(operands)
}

/// Stores the outputs that go to memory, and returns the others. `None` unless those have these types.
fn outputs(builder: &mut Builder, operands: &[Operand<'_>], types: &Leaves) -> Option<Parts> {
    let names_a_register = operands.iter().any(|operand| operand.constraint.contains(&b'{'));
    let mut parts = Parts::new();
    for (output, number) in operands.iter().zip(0..) {
        if !output.constraint.starts_with(b"=") {
            continue;
        }
        let tied_input = operands.iter().find(|input| decimal(input.constraint) == Some(number));
        match (output.argument, tied_input.and_then(|input| input.argument)) {
            (Some(address), Some(value)) => builder.store(address, value, 1),
            (Some(_), None) => {}
            (None, Some(value)) => parts.push(value),
            // It would be whatever that register holds. Any other output may be anything.
            (None, None) if names_a_register => return None,
            (None, None) => {
                let &(ty, _) = types.get(parts.len())?;
                parts.push(builder.value(ty, Def::Undefined));
            }
        }
    }
    builder.are_of_types(&parts, types.iter().map(|&(ty, _)| ty)).then_some(parts)
}
