//! Applies the attributes that are honoured to the module, once all their groups are known, and to each body.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use core::fmt::Display;
use core::str::FromStr;

use super::function::Definitions;
use crate::error::{Result, error};
use crate::frontend::llvm::attribute::{Attributes, Owner};
use crate::frontend::llvm::context::Context;
use crate::frontend::llvm::diagnostics::Diagnostics;
use crate::frontend::llvm::globals::{section_name, symbol_name};
use crate::frontend::llvm::lexer::{Token, decimal};
use crate::frontend::llvm::protector::{Level, Protection};
use crate::frontend::llvm::tokens::Tokens;
use crate::frontend::llvm::treatment::{Keyword, Setting};
use crate::ir::function::{Def, FramePointer, Function, ValueData};
use crate::ir::module::{Body, Complaint};
use crate::ir::{CallKind, Global, Module, Op, Signature, Span, Type};
use crate::isa::{Cpu, Feature, FeatureChanges};

/// The least size of a guard page.
const DEFAULT_PROBE_SIZE: u64 = 4096;

pub(super) fn apply_to_outline(
    context: &mut Context<'_>,
    definitions: &mut Definitions<'_>,
) -> Result<()> {
    let Context { tokens, diagnostics, groups, globals, .. } = context;
    let module = globals.module_mut();
    // The text need not declare these, and a body cannot add to the module.
    for name in groups.values_of(Setting::TrapFunction) {
        if !name.text.is_empty() {
            module.global(&symbol_name(tokens, name)?);
        }
    }
    let mut contract = Contract { tokens, diagnostics, module, definitions };
    groups.for_each_owner(|owner, attributes| match owner {
        Owner::Variable(global) => contract.apply_to_variable(global, attributes),
        Owner::Function(global) => contract
            .apply_to_function(global, attributes)
            .map_err(|error| error.in_function(&contract.module.data(global).name)),
        Owner::Call(_) | Owner::Intrinsic => Ok(()),
    })
}

/// What is refused asks for something of the callee's code, and so is no concern of a call.
pub(super) fn apply_to_calls(context: &Context<'_>, function: &mut Function) -> Result<()> {
    context.groups.for_each_owner(|owner, attributes| {
        let Owner::Call(index) = owner else { return Ok(()) };
        let Some(inst) = function.insts.get_mut(index as usize) else { return Ok(()) };
        match (inst.op, attributes.get(Setting::TrapFunction)) {
            (Op::Trap | Op::Machine(_), Some(name)) if !name.text.is_empty() => {
                let handler = context.globals.module.find(&symbol_name(&context.tokens, name)?);
                let handler = handler.ok_or_else(|| {
                    let error =
                        error!(Symbol, "this function is neither declared nor named in a group");
                    error.at(name.span())
                })?;
                call_instead_of_trap(function, index as usize, handler);
            }
            (Op::Call(signature, _), _) if attributes.has(Keyword::ReturnsTwice) => {
                inst.op = Op::Call(signature, CallKind::ReturnsTwice);
            }
            _ => {}
        }
        Ok(())
    })
}

struct Contract<'c, 'a, 'd> {
    /// It is at the end of the text, and serves only to quote attributes in messages.
    tokens: &'c Tokens<'a>,
    diagnostics: &'c mut Diagnostics,
    module: &'c mut Module,
    definitions: &'c mut Definitions<'d>,
}

impl Contract<'_, '_, '_> {
    /// `#pragma clang section` names a section for each kind of contents.
    fn apply_to_variable(&mut self, global: Global, attributes: &Attributes<'_>) -> Result<()> {
        let data = self.module.data(global);
        let Body::Variable(variable) = &data.body else { return Ok(()) };
        let has_addresses = !variable.pointers.is_empty();
        let setting = if variable.is_constant {
            if has_addresses { Setting::RelroSection } else { Setting::RodataSection }
        } else if has_addresses || variable.bytes.iter().any(|&byte| byte != 0) {
            Setting::DataSection
        } else {
            Setting::BssSection
        };
        if data.linkage.tls_model.is_some() {
            return Ok(());
        }
        let is_reserved = setting == Setting::BssSection && data.section.is_none();
        self.set_default_section(global, attributes.get(setting))?;
        self.module.data_mut(global).is_section_reserved = is_reserved;
        Ok(())
    }

    fn set_default_section(&mut self, global: Global, name: Option<Token<'_>>) -> Result<()> {
        if let Some(name) = name
            && self.module.data(global).section.is_none()
        {
            self.module.data_mut(global).section = section_name(self.tokens, name)?;
        }
        Ok(())
    }

    fn apply_to_function(&mut self, global: Global, attributes: &Attributes<'_>) -> Result<()> {
        let data = self.module.data_mut(global);
        data.returns_twice |= attributes.has(Keyword::ReturnsTwice);
        data.is_called_through_got |= attributes.has(Keyword::NonLazyBind);
        data.complaint = complaint(attributes).map(Box::new);
        if !matches!(data.body, Body::Function(_)) {
            return Ok(());
        }
        if let Some((name, what)) = attributes.refused {
            let refusal =
                self.tokens.unsupported(name, what).in_function(&self.module.data(global).name);
            self.diagnostics.refuse_to_compile(refusal, name)?;
        }
        self.set_default_section(global, attributes.get(Setting::TextSection))?;
        let (cpu, features) = self.target_of(attributes)?;
        let frame_pointer = self.frame_pointer(attributes)?;
        let warned_frame_size = self.size(attributes, Setting::WarnStackSize)?;
        let buffer_size = self.size(attributes, Setting::ProtectorBufferSize)?;
        let probe_size = self.size(attributes, Setting::ProbeSize)?.unwrap_or(DEFAULT_PROBE_SIZE);
        let patchable = [
            self.nop_count(attributes, Setting::PatchablePrefix)?,
            self.nop_count(attributes, Setting::PatchableEntry)?,
        ];
        let Body::Function(function) = &mut self.module.data_mut(global).body else {
            return Ok(());
        };
        function.cpu = cpu;
        function.features = features;
        function.frame_pointer = frame_pointer;
        function.warned_frame_size = warned_frame_size;
        // No guard is smaller than a page, and probing more often than asked does no harm.
        let probe_interval = 1 << probe_size.clamp(DEFAULT_PROBE_SIZE, 1 << 16).ilog2();
        function.probe_interval = attributes.get(Setting::ProbeStack).and(Some(probe_interval));
        function.patchable = patchable;
        function.is_naked = attributes.has(Keyword::Naked);
        function.forbids_jump_tables = attributes.get(Setting::NoJumpTables).is_some();
        function.forbids_tail_calls = attributes.get(Setting::DisableTailCalls).is_some();
        function.forbids_implicit_float = attributes.has(Keyword::NoImplicitFloat);
        if let Some(level) = Level::of(attributes)
            && !function.is_naked
            && let Some(definition) = self.definitions.get_mut(&global)
        {
            definition.protection = Some(Protection { level, buffer_size });
        }
        Ok(())
    }

    /// The CPU that a function names, with its features applied, and those features alone.
    fn target_of(&self, attributes: &Attributes<'_>) -> Result<(Option<Cpu>, FeatureChanges)> {
        let name = attributes.get(Setting::TargetCpu);
        let list = attributes.get(Setting::TargetFeatures);
        let named = match name.map(|token| (token, token.text)) {
            None | Some((_, b"generic" | b"generic-la64")) => Cpu::GENERIC,
            Some((_, b"loongarch64")) => Cpu::GENERIC.without(Feature::Lsx),
            Some((token, _)) => self.parsed(token, "CPU")?,
        };
        let features = list.map(|token| self.parsed(token, "feature")).transpose()?;
        let features = features.unwrap_or_default();
        let is_stated = name.is_some() || list.is_some();
        Ok((is_stated.then(|| named.changed(features)), features))
    }

    fn parsed<T: FromStr<Err: Display>>(&self, token: Token<'_>, what: &str) -> Result<T> {
        core::str::from_utf8(token.text).unwrap_or("?").parse().map_err(|error| {
            error!(Unsupported, "{} names an unknown {what}", self.tokens.spelling(token))
                .with_help(format!("{error}"))
                .at(token.span())
        })
    }

    fn frame_pointer(&self, attributes: &Attributes<'_>) -> Result<FramePointer> {
        let Some(value) = attributes.get(Setting::FramePointer) else {
            return Ok(FramePointer::Never);
        };
        match value.text {
            b"none" => Ok(FramePointer::Never),
            b"reserved" => Ok(FramePointer::Reserved),
            b"non-leaf" | b"non-leaf-no-reserve" => Ok(FramePointer::WithCalls),
            b"all" => Ok(FramePointer::Always),
            _ => Err(self.tokens.unsupported(value, "this use of the frame pointer is")),
        }
    }

    /// The value of an attribute that counts bytes.
    fn size(&self, attributes: &Attributes<'_>, setting: Setting) -> Result<Option<u64>> {
        let Some(value) = attributes.get(setting) else { return Ok(None) };
        match decimal(value.text).and_then(|size| u64::try_from(size).ok()) {
            Some(size) => Ok(Some(size)),
            None => {
                Err(error!(InvalidIr, "{} is not a number of bytes", self.tokens.spelling(value))
                    .at(value.span()))
            }
        }
    }

    fn nop_count(&self, attributes: &Attributes<'_>, setting: Setting) -> Result<u16> {
        let Some(value) = attributes.get(setting) else { return Ok(0) };
        decimal(value.text).and_then(|count| u16::try_from(count).ok()).ok_or_else(|| {
            error!(InvalidIr, "{} is not a number from 0 to 65535", self.tokens.spelling(value))
                .at(value.span())
        })
    }
}

/// From C's `error` and `warning` attributes.
fn complaint(attributes: &Attributes<'_>) -> Option<Complaint> {
    let as_error = attributes.get(Setting::DontCallError);
    let note = as_error.or(attributes.get(Setting::DontCallWarn))?;
    let note = String::from_utf8_lossy(&note.unescaped()).into_owned();
    Some(Complaint { is_error: as_error.is_some(), note })
}

/// `-ftrap-function`. The handler gets the code of `llvm.ubsantrap` as its argument.
fn call_instead_of_trap(function: &mut Function, index: usize, handler: Global) {
    let trap = function.insts[index];
    let code = match trap.op {
        Op::Trap => function.list(trap.operands).first().copied(),
        _ => None,
    };
    let mut signature = Signature::new();
    signature.params.extend(code.map(|code| function.ty(code).zeroext()));
    let callee = function.add_value(ValueData { ty: Type::PTR, def: Def::Global(handler, 0) });
    let inst = &mut function.insts[index];
    inst.operands = Span::append(&mut function.operands, [callee].into_iter().chain(code));
    inst.op = Op::Call(function.call_signatures.len() as u32, CallKind::Plain);
    function.call_signatures.push(signature);
}
