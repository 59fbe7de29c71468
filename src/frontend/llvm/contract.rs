//! Applies the attributes that are honoured to the module, once all their groups are known.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use core::fmt::Display;
use core::str::FromStr;

use super::attribute::{Attributes, Site, Stated};
use super::lexer::Token;
use super::parser::{Parser, decimal};
use super::protector::{self, Level};
use super::treatment::{Keyword, Setting};
use crate::error::{Result, error};
use crate::ir::function::{Def, FramePointer, Function, Span, ValueData};
use crate::ir::module::{Body, Complaint};
use crate::ir::{CallKind, Global, Op, Signature, Type};
use crate::isa::{Cpu, Feature, FeatureChanges};

impl<'a> Parser<'a> {
    pub(super) fn apply_attributes(&mut self) -> Result<()> {
        let uses = core::mem::take(&mut self.groups.uses);
        let mut attributes = Attributes::default();
        for stated in uses.chunk_by(|a, b| a.0 == b.0) {
            self.collect(stated, &mut attributes)?;
            match stated[0].0 {
                Site::Variable(global) => self.apply_to_variable(global, &attributes)?,
                Site::Function(global) => self
                    .apply_to_function(global, &attributes)
                    .map_err(|error| error.in_function(&self.module.data(global).name))?,
                Site::Intrinsic => {}
                Site::Call(caller, index) => self
                    .apply_to_call(caller, index as usize, &attributes)
                    .map_err(|error| error.in_function(&self.module.data(caller).name))?,
            }
        }
        Ok(())
    }

    fn collect(&self, stated: &[(Site, Stated<'a>)], into: &mut Attributes<'a>) -> Result<()> {
        into.clear();
        for &(_, stated) in stated {
            into.add(self.groups.get(stated)?);
        }
        Ok(())
    }

    fn function_mut(&mut self, global: Global) -> Option<&mut Function> {
        match &mut self.module.data_mut(global).body {
            Body::Function(function) => Some(function),
            _ => None,
        }
    }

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
            self.module.data_mut(global).section = self.section_name(name)?;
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
            let refusal = self.unsupported(name, what).in_function(&self.module.data(global).name);
            self.refuse_to_compile(refusal, name)?;
        }
        self.set_default_section(global, attributes.get(Setting::TextSection))?;
        let (cpu, features) = self.target_of(attributes)?;
        let frame_pointer = self.frame_pointer(attributes)?;
        let warned_frame_size = self.size(attributes, Setting::WarnStackSize)?;
        let buffer_size = self.size(attributes, Setting::ProtectorBufferSize)?;
        let Body::Function(function) = &mut self.module.data_mut(global).body else {
            return Ok(());
        };
        function.cpu = cpu;
        function.features = features;
        function.frame_pointer = frame_pointer;
        function.warned_frame_size = warned_frame_size;
        function.forbids_jump_tables = attributes.get(Setting::NoJumpTables).is_some();
        function.forbids_tail_calls = attributes.get(Setting::DisableTailCalls).is_some();
        function.forbids_implicit_float = attributes.has(Keyword::NoImplicitFloat);
        if let Some(level) = Level::of(attributes) {
            protector::protect(function, self.allocas.of(global), level, buffer_size);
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
        Ok((name.or(list).map(|_| named.changed(features)), features))
    }

    fn parsed<T: FromStr<Err: Display>>(&self, token: Token<'_>, what: &str) -> Result<T> {
        core::str::from_utf8(token.text).unwrap_or("?").parse().map_err(|error| {
            error!(Unsupported, "{} names an unknown {what}", self.spelling(token))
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
            _ => Err(self.unsupported(value, "this use of the frame pointer is")),
        }
    }

    /// The value of an attribute that counts bytes.
    fn size(&self, attributes: &Attributes<'_>, setting: Setting) -> Result<Option<u64>> {
        let Some(value) = attributes.get(setting) else { return Ok(None) };
        match decimal(value.text).and_then(|size| u64::try_from(size).ok()) {
            Some(size) => Ok(Some(size)),
            None => Err(error!(InvalidIr, "{} is not a number of bytes", self.spelling(value))
                .at(value.span())),
        }
    }

    /// What is refused asks for something of the callee's code, and so is no concern of a call.
    fn apply_to_call(
        &mut self,
        caller: Global,
        index: usize,
        attributes: &Attributes<'_>,
    ) -> Result<()> {
        let op = self.function_mut(caller).and_then(|function| function.insts.get(index));
        match (op.map(|inst| inst.op), attributes.get(Setting::TrapFunction)) {
            (Some(Op::Trap | Op::Machine(_)), Some(name)) if !name.text.is_empty() => {
                let handler = self.mention_by_string(name)?;
                self.function_mut(caller)
                    .into_iter()
                    .for_each(|function| call_instead_of_trap(function, index, handler));
            }
            (Some(Op::Call(signature, _)), _) if attributes.has(Keyword::ReturnsTwice) => {
                if let Some(function) = self.function_mut(caller) {
                    function.insts[index].op = Op::Call(signature, CallKind::ReturnsTwice);
                }
            }
            _ => {}
        }
        Ok(())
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
