//! Reads the nodes of metadata that matter: the module's flags, the words before functions, the names of
//! registers, and the ranges that a specification promises.

use alloc::vec::Vec;

use crate::error::{Result, error};
use crate::frontend::llvm::constant::Constant;
use crate::frontend::llvm::context::Context;
use crate::frontend::llvm::lexer::TokenKind;
use crate::frontend::llvm::metadata::{
    FunctionPrefix, Node, RangeSource, RangeUse, Reference, RegisterUse,
};
use crate::frontend::llvm::tokens::Tokens;
use crate::frontend::llvm::treatment::{self, Attachment, ModuleFlag, Treatment};
use crate::frontend::llvm::types::Ty;
use crate::ir::function::{Function, Ranges};
use crate::ir::module::Body;
use crate::ir::{FrameOp, Op};
use crate::isa::{Gpr, Reg};
use crate::text::limits::MAX_DEPTH;

/// Reads the nodes that the outline names. This leaves the tokens anywhere in the text.
pub(super) fn apply_to_outline(context: &mut Context<'_>) -> Result<()> {
    for flag in core::mem::take(&mut context.metadata.flags) {
        context.tokens = context.metadata.members_of(flag, &context.tokens)?;
        read_module_flag(context)?;
    }
    let mut prefixes = core::mem::take(&mut context.metadata.prefixes);
    // The sanitizer's words are the ones next to the entry, as in LLVM.
    prefixes.sort_by_key(|prefix| prefix.attachment as u8);
    for FunctionPrefix { function, attachment, node } in prefixes {
        context.tokens = context.metadata.members_of(node, &context.tokens)?;
        let words = read_prefix(context, attachment)?;
        if let Body::Function(function) = &mut context.globals.module_mut().data_mut(function).body
        {
            // The `nop`s would come between these words and the entry, where calls look for them.
            if matches!(attachment, Attachment::SanitizerSignature) && function.patchable[0] > 0 {
                return Err(error!(
                    Unsupported,
                    "`!func_sanitize` with a patchable prefix is not supported"
                ));
            }
            function.prefix.extend(words);
        }
    }
    Ok(())
}

/// Reads the nodes that the body of `function` names. This leaves the tokens anywhere in the text.
pub(super) fn apply_to_body(context: &mut Context<'_>, function: &mut Function) -> Result<()> {
    for RegisterUse { inst, node } in core::mem::take(&mut context.metadata.registers) {
        let register = read_register(&context.metadata.members_of(node, &context.tokens)?)?;
        if let Op::Frame(FrameOp::Read(named) | FrameOp::Write(named)) =
            &mut function.insts[inst].op
        {
            *named = register;
        }
    }
    for RangeUse { index, source } in core::mem::take(&mut context.metadata.ranges) {
        // A function that is cut out of a larger file often lacks its nodes. It then promises less.
        if let Ok(ranges) = read_ranges(context, source) {
            function.ranges[index] = ranges;
        }
    }
    Ok(())
}

/// The types that the bodies so far have accessed memory as.
pub(super) fn access_types(context: &Context<'_>) -> Vec<Vec<u32>> {
    context.metadata.type_tags.iter().map(|&tag| lineage(context, tag)).collect()
}

/// The type that a `!tbaa` tag accesses, and its ancestors. Each is the second member of the node before.
fn lineage(context: &Context<'_>, tag: Reference) -> Vec<u32> {
    let second_member = |node: &Reference| {
        let mut members = context.metadata.members_of(*node, &context.tokens).ok()?;
        members.advance();
        members.eat(b',').then(|| Reference::next_in(&members))
    };
    let number = |reference: Reference| {
        if let Node::Numbered(number) = reference.node { Some(number) } else { None }
    };
    core::iter::successors(second_member(&tag), second_member)
        .map_while(number)
        .take(MAX_DEPTH as usize)
        .collect()
}

fn read_ranges(context: &mut Context<'_>, source: RangeSource) -> Result<Ranges> {
    match source {
        RangeSource::Attribute(brackets) => {
            context.tokens = context.tokens.at(brackets);
            context.tokens.expect(b'(')?;
            let ty = context.ty()?;
            let first = read_number(context, ty)?;
            context.tokens.expect(b',')?;
            Ok(alloc::vec![[first, read_number(context, ty)?]])
        }
        RangeSource::Node(node) => {
            context.tokens = context.metadata.members_of(node, &context.tokens)?;
            let mut bounds = Vec::new();
            loop {
                let ty = context.ty()?;
                bounds.push(read_number(context, ty)?);
                if !context.tokens.list_goes_on(b'}')? {
                    return Ok(bounds.as_chunks().0.to_vec());
                }
            }
        }
    }
}

/// `!"$tp"`. As in LLVM, it must be one that is never allocated.
fn read_register(tokens: &Tokens<'_>) -> Result<Gpr> {
    let name = tokens.peek().text;
    // LLVM takes it as a string of C.
    let name = name.strip_suffix(b"\\00").unwrap_or(name);
    let register = Reg::from_bare_name(name.strip_prefix(b"$").unwrap_or(name));
    let reserved = [Gpr::ZERO, Gpr::TP, Gpr::SP, Gpr(21), Gpr::FP];
    reserved.into_iter().find(|&reserved| Some(reserved.into()) == register).ok_or_else(|| {
        tokens
            .next_unsupported("a global variable in this register is")
            .with_help("it can be in `$tp`, `$sp`, `$r21` or `$fp`")
    })
}

/// `i32 NUMBER`
fn read_word(context: &mut Context<'_>) -> Result<u32> {
    context.expect_type(Ty::I32)?;
    Ok(read_number(context, Ty::I32)? as u32)
}

fn read_number(context: &mut Context<'_>, ty: Ty) -> Result<u128> {
    match context.constant_reader().scalar(ty)? {
        Constant::Bits(bits) => Ok(bits),
        _ => Err(context.tokens.expected("a number before this")),
    }
}

fn read_prefix(context: &mut Context<'_>, attachment: Attachment) -> Result<Vec<u32>> {
    let mut words = alloc::vec![read_word(context)?];
    if let Attachment::SanitizerSignature = attachment {
        context.tokens.expect(b',')?;
        words.push(read_word(context)?);
    }
    context.tokens.expect(b'}')?;
    Ok(words)
}

/// `i32 BEHAVIOUR, !"name", VALUE`. The behaviour says only how to merge two modules.
fn read_module_flag(context: &mut Context<'_>) -> Result<()> {
    read_word(context)?;
    let Context { tokens, diagnostics, globals, metadata, .. } = context;
    tokens.expect(b',')?;
    let name = tokens.expect_kind(TokenKind::Metadata, "the name of a flag")?;
    tokens.expect(b',')?;
    // A value that is a number comes after its type.
    tokens.take(TokenKind::Word);
    match treatment::module_flag(&name.unescaped(), tokens.peek().text) {
        Some(Treatment::Honoured(ModuleFlag::IsForExecutable)) => {
            globals.module_mut().is_for_executable = true
        }
        Some(Treatment::Honoured(ModuleFlag::CallsThroughGot)) => {
            globals.module_mut().calls_through_got = true
        }
        Some(Treatment::Honoured(ModuleFlag::DwarfVersion)) => {
            metadata.dwarf_version = tokens.number().ok().map(|number| number.clamp(4, 5) as u16);
        }
        Some(Treatment::Ignored) => {}
        // A specification for another ABI would hold its code to the wrong registers.
        Some(Treatment::Refused(what)) if name.text == b"target-abi" => {
            return Err(tokens.next_unsupported(what));
        }
        Some(Treatment::Refused(what)) => {
            diagnostics.refuse_to_compile(tokens.unsupported(name, what), name)?
        }
        None => diagnostics.warn_of_unknown(tokens, "module flag", name),
    }
    Ok(())
}
