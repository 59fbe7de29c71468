//! Inline assembly, and `asm goto`.

mod constraint;
mod operands;
mod template;

use alloc::vec::Vec;

use super::call;
use super::locals::Typed;
use super::operand::Body;
use crate::error::{Result, error};
use crate::frontend::llvm::lexer::TokenKind;
use crate::frontend::llvm::types::Ty;
use crate::ir::legalize::Parts;
use crate::ir::{Builder, Op};
use constraint::Constraints;
use operands::{Given, Produced};

/// The rest of a call, from `asm` on.
pub(super) fn call(body: &mut Body<'_, '_>, result: Ty) -> Result<Typed> {
    let (produced, label_count) = read(body, result)?;
    if label_count.is_some_and(|count| count > 0) {
        return Err(error!(InvalidIr, "only `callbr` can have labels"));
    }
    Ok(Typed { ty: result, parts: deliver(&mut body.builder, &produced) })
}

/// `callbr TYPE asm … to label %next [label %other, …]`
pub(super) fn callbr(body: &mut Body<'_, '_>) -> Result<Typed> {
    body.context.value_attributes()?;
    let result = body.context.ty()?;
    if body.tokens().word() != b"asm" {
        return Err(body.tokens().next_unsupported("`callbr` of anything but assembly is"));
    }
    let (produced, label_count) = read(body, result)?;
    body.tokens().expect_word("to")?;
    let mut targets = alloc::vec![body.label()?];
    body.tokens().expect(b'[')?;
    let mut has_more = !body.tokens().eat(b']');
    while has_more {
        targets.push(body.label()?);
        has_more = body.tokens().list_goes_on(b']')?;
    }
    let builder = &mut body.builder;
    let Some(label_count) = label_count else {
        let parts = deliver(builder, &produced);
        builder.jump(targets[0], &[]);
        return Ok(Typed { ty: result, parts });
    };
    if label_count + 1 != targets.len() {
        return Err(error!(InvalidIr, "the constraints are for {label_count} labels"));
    }
    // Nothing can come between the statement and its jump, so a result must need no instruction.
    if produced.iter().any(|output| builder.ty(output.value) != output.wanted) {
        return Err(error!(
            Unsupported,
            "`asm goto` with an output in the other class of register is not supported"
        ));
    }
    let from = builder.current();
    let exits = Vec::from_iter(targets.iter().map(|_| builder.block(&[])));
    let edges = builder.edges(exits.iter().map(|&exit| (exit, &[][..])));
    builder.push(Op::AssemblyGoto(edges), [], []);
    let mut parts = Parts::new();
    for (exit, target) in exits.into_iter().zip(targets) {
        builder.switch_to(exit);
        parts = deliver(builder, &produced);
        builder.jump(target, &[]);
        body.phis.note_continuation(from, exit);
    }
    Ok(Typed { ty: result, parts })
}

/// Reads from `asm` to the end of the arguments. It returns the outputs, and the number of labels unless
/// the statement needs no code.
fn read(body: &mut Body<'_, '_>, result: Ty) -> Result<(Vec<Produced>, Option<usize>)> {
    let tokens = body.tokens();
    tokens.advance();
    while matches!(tokens.word(), b"sideeffect" | b"alignstack" | b"inteldialect") {
        tokens.advance();
    }
    if tokens.word() == b"unwind" {
        return Err(tokens.next_unsupported("assembly that may throw is"));
    }
    let template = tokens.expect_kind(TokenKind::String, "the assembly")?;
    tokens.expect(b',')?;
    let text = tokens.expect_kind(TokenKind::String, "the constraints")?;
    let unescaped = text.unescaped();
    let constraints = Constraints::parse(&unescaped).map_err(|error| error.at(text.span()))?;
    let given = read_operands(body, &constraints, result).map_err(|error| error.at(text.span()))?;
    let builder = &mut body.builder;
    if template.unescaped().trim_ascii().is_empty()
        && let Some(produced) = pass_through(builder, &constraints, &given)
    {
        return Ok((produced, None));
    }
    let produced = operands::add(builder, &template.unescaped(), &constraints, &given);
    Ok((produced.map_err(|error| error.at(template.span()))?, Some(constraints.label_count)))
}

/// Reads the arguments, and pairs them and the members of the result with the constraints.
fn read_operands(
    body: &mut Body<'_, '_>,
    constraints: &Constraints<'_>,
    result: Ty,
) -> Result<Vec<Given>> {
    let block_mentions = body.context.constants.block_mentions;
    let listed = call::read_arguments(body)?;
    // Only `indirectbr` knows what our number for a block stands for.
    if body.context.constants.block_mentions != block_mentions {
        let error = error!(
            Unsupported,
            "the address of a block as an operand of assembly is not supported"
        );
        return Err(error.with_help("use the labels of `asm goto`"));
    }
    let mismatch =
        || error!(InvalidIr, "the constraints do not match the arguments and the result");
    let leaves = body.types().leaves(result)?;
    if listed.types.len() != listed.values.len() {
        return Err(error!(
            Unsupported,
            "an operand of inline assembly that is an aggregate is not supported"
        ));
    }
    let mut arguments = listed.values.iter().zip(&listed.elements);
    let mut results = leaves.iter();
    let mut given = Vec::new();
    for constraint in &constraints.operands {
        given.push(if constraint.takes_argument() {
            let (&argument, element) = arguments.next().ok_or_else(mismatch)?;
            let ty = if constraint.is_indirect {
                element.and_then(Ty::single)
            } else {
                Some(body.builder.ty(argument))
            };
            Given { argument: Some(argument), ty }
        } else {
            Given { argument: None, ty: Some(results.next().ok_or_else(mismatch)?.0) }
        });
    }
    if arguments.next().is_some() || results.next().is_some() { Err(mismatch()) } else { Ok(given) }
}

/// The outputs of an empty template. That only stops a compiler from moving or merging things, which we never
/// do, and hides values from it: the output of `asm("" : "+r"(x))` is the input that is tied to it. It is
/// `None` if a register is named or clobbered, or a tie is between two types, since the statement then has to
/// be there.
fn pass_through(
    builder: &mut Builder,
    constraints: &Constraints<'_>,
    given: &[Given],
) -> Option<Vec<Produced>> {
    let operands = || constraints.operands.iter().zip(given);
    if !constraints.clobbers.is_empty()
        || operands().any(|(constraint, _)| constraint.named().is_some())
    {
        return None;
    }
    let mut produced = Vec::new();
    for (number, (_, output)) in operands().enumerate().filter(|(_, (it, _))| it.is_output) {
        let tied =
            operands().find(|(input, _)| input.tied_to() == Some(number) && !input.is_indirect);
        let value = match (tied.and_then(|(_, input)| input.argument), output.argument) {
            (Some(value), _) => value,
            (None, None) => builder.undefined(output.ty?),
            (None, Some(_)) => continue,
        };
        let wanted = builder.ty(value);
        if output.argument.is_none() && output.ty != Some(wanted) {
            return None;
        }
        produced.push(Produced { value, wanted, address: output.argument });
    }
    Some(produced)
}

/// Stores the outputs that go to memory, and returns the others.
fn deliver(builder: &mut Builder, produced: &[Produced]) -> Parts {
    let mut results = Parts::new();
    for &Produced { value, wanted, address } in produced {
        let value = builder.reinterpret(value, wanted);
        match address {
            Some(address) => builder.store(address, value, 1),
            None => results.push(value),
        }
    }
    results
}
