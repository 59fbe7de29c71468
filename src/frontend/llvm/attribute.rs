//! Attributes. Most only inform an optimiser and are skipped. Those that change what the code must
//! do are honoured or refused.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::inert::{is_inert_on_functions, is_inert_on_values};
use super::lexer::{Kind, Token};
use super::parser::Parser;
use super::types::Ty;
use crate::atomic::Extension;
use crate::error::{Error, Result, error};
use crate::ir::function::{FramePointer, Inst};
use crate::ir::module::Body;
use crate::ir::{CallKind, FrameOp, Global, Op, Param, Type};
use crate::isa::{Cpu, Feature, FeatureChanges};

/// What we need of a function's attributes.
#[derive(Clone, Copy, Default)]
pub(super) struct Attributes<'a> {
    cpu: Option<Token<'a>>,
    features: Option<Token<'a>>,
    frame_pointer: Option<FramePointer>,
    stack_protector: Option<Token<'a>>,
    returns_twice: Option<Token<'a>>,
    /// From `#pragma clang section`, in the order of `SECTION_KEYS`.
    sections: [Option<Token<'a>>; 4],
    /// One that asks for code that we do not generate.
    refused: Option<Token<'a>>,
}

/// For variables that are zero, that are not, and for constants without addresses and with them.
const SECTION_KEYS: [&[u8]; 4] =
    [b"bss-section", b"data-section", b"rodata-section", b"relro-section"];

/// Groups are defined after the functions that use them, so attributes are applied at the end.
#[derive(Default)]
pub(super) struct Groups<'a> {
    defined: HashMap<&'a [u8], Attributes<'a>>,
    /// The attributes that are written out where they apply.
    inline: Vec<Attributes<'a>>,
    uses: Vec<Use<'a>>,
}

struct Use<'a> {
    site: Site,
    source: Source<'a>,
}

enum Source<'a> {
    Group(Token<'a>),
    Inline(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Site {
    Function(Global),
    Variable(Global),
    /// Holds the caller, and the index of the instruction.
    Call(Global, u32),
}

impl<'a> Parser<'a> {
    /// Reads the attributes of a parameter or a result. Its type is for the caller to fill in. With
    /// `byval`, also returns the type of what the caller must copy.
    pub(super) fn value_attributes(&mut self) -> Result<(Param, Option<Ty>)> {
        let (mut param, mut copied) = (Param::from(Type::PTR), None);
        loop {
            match self.word() {
                b"signext" => param.extension = Extension::Sign,
                b"zeroext" => param.extension = Extension::Zero,
                b"align" if self.peek().kind == Kind::Word => {
                    self.advance();
                    param.align_log2 = self.number()?.trailing_zeros().min(24) as u8;
                    continue;
                }
                b"byval" => {
                    self.advance();
                    copied = Some(self.expect(b'(').and_then(|()| self.ty())?);
                    self.expect(b')')?;
                    continue;
                }
                b"byref" | b"inalloca" | b"preallocated" | b"nest" | b"swiftself"
                | b"swiftasync" | b"swifterror" => {
                    return Err(self.unsupported(self.token, "this way of passing an argument is"));
                }
                word if is_inert_on_values(word) => {}
                _ if self.token.kind == Kind::String => {
                    self.string_attribute()?;
                    continue;
                }
                _ => return Ok((param, copied)),
            }
            self.advance();
            if self.is_at(b'(') {
                self.skip_brackets()?;
            }
        }
    }

    /// Reads the attributes of a function or a call, to be applied once all groups are known.
    pub(super) fn function_attributes(&mut self, site: Site) -> Result<()> {
        let mut inline = Attributes::default();
        loop {
            if self.token.kind == Kind::Hash && !self.token.text.starts_with(b"dbg") {
                let source = Source::Group(self.advance());
                self.groups.uses.push(Use { site, source });
            } else if !self.function_attribute(&mut inline, false)? {
                break;
            }
        }
        if !inline.is_empty() {
            self.groups.uses.push(Use { site, source: Source::Inline(self.groups.inline.len()) });
            self.groups.inline.push(inline);
        }
        Ok(())
    }

    pub(super) fn variable_attributes(&mut self, global: Global) {
        while self.token.kind == Kind::Hash {
            let source = Source::Group(self.advance());
            self.groups.uses.push(Use { site: Site::Variable(global), source });
        }
    }

    /// `attributes #0 = { … }`
    pub(super) fn attribute_group(&mut self) -> Result<()> {
        self.advance();
        let name = self.expect_kind(Kind::Hash, "a group such as `#0`")?;
        self.expect(b'=')?;
        self.expect(b'{')?;
        let mut attributes = self.groups.defined.get(name.text).copied().unwrap_or_default();
        while self.function_attribute(&mut attributes, true)? {}
        self.groups.defined.insert(name.text, attributes);
        self.expect(b'}')
    }

    /// Reads one attribute, if one is next.
    fn function_attribute(
        &mut self,
        attributes: &mut Attributes<'a>,
        in_group: bool,
    ) -> Result<bool> {
        let token = self.token;
        match self.word() {
            b"ssp" | b"sspstrong" | b"sspreq" => attributes.stack_protector = Some(token),
            b"returns_twice" => attributes.returns_twice = Some(token),
            b"naked" | b"safestack" | b"shadowcallstack" | b"alignstack" | b"presplitcoroutine" => {
                attributes.refused = Some(token)
            }
            b"align" if in_group => attributes.refused = Some(token),
            word if is_inert_on_functions(word) => {}
            _ if token.kind == Kind::String => {
                attributes.note(token, self.string_attribute()?);
                return Ok(true);
            }
            _ => return Ok(false),
        }
        self.advance();
        if self.is_at(b'(') {
            self.skip_brackets()?;
        } else if in_group && self.eat(b'=') {
            self.number()?;
        }
        Ok(true)
    }

    /// `"key"` or `"key"="value"`. Returns the value.
    fn string_attribute(&mut self) -> Result<Option<Token<'a>>> {
        self.advance();
        self.eat(b'=').then(|| self.expect_kind(Kind::String, "a string")).transpose()
    }

    pub(super) fn apply_attributes(&mut self) -> Result<()> {
        let uses = core::mem::take(&mut self.groups.uses);
        let mut on_functions: Vec<(Global, Attributes<'a>)> = Vec::new();
        for Use { site, source } in uses {
            let attributes = match source {
                Source::Inline(index) => self.groups.inline[index],
                Source::Group(name) => {
                    *self.groups.defined.get(name.text).ok_or_else(|| self.undefined_group(name))?
                }
            };
            match (site, on_functions.last_mut()) {
                (Site::Variable(global), _) => self.apply_to_variable(global, attributes)?,
                (Site::Call(caller, index), _) => self.apply_to_call(caller, index, attributes),
                (Site::Function(global), Some((last, merged))) if *last == global => {
                    *merged = attributes.or(*merged)
                }
                (Site::Function(global), _) => on_functions.push((global, attributes)),
            }
        }
        on_functions.into_iter().try_for_each(|(global, attributes)| {
            self.apply(global, attributes)
                .map_err(|error| error.in_function(&self.module.data(global).name))
        })
    }

    /// Without its group a function might be compiled for the wrong CPU.
    fn undefined_group(&self, name: Token<'_>) -> Error {
        error!(InvalidIr, "the attribute group `{}` is not defined", self.spelling(name))
            .at(name.span())
    }

    fn apply_to_variable(&mut self, global: Global, attributes: Attributes<'_>) -> Result<()> {
        let data = self.module.data(global);
        let Body::Variable(variable) = &data.body else { return Ok(()) };
        let has_addresses = !variable.pointers.is_empty();
        let kind = match variable.is_constant {
            true => 2 + usize::from(has_addresses),
            false => usize::from(has_addresses || variable.bytes.iter().any(|&byte| byte != 0)),
        };
        if let Some(name) = attributes.sections[kind]
            && data.section.is_none()
            && data.linkage.tls_model.is_none()
        {
            self.module.data_mut(global).section = self.section_name(name)?;
        }
        Ok(())
    }

    fn apply_to_call(&mut self, caller: Global, index: u32, attributes: Attributes<'_>) {
        if let Body::Function(function) = &mut self.module.data_mut(caller).body
            && let Some(Inst { op: Op::Call(_, kind), .. }) = function.insts.get_mut(index as usize)
            && attributes.returns_twice.is_some()
        {
            *kind = CallKind::ReturnsTwice;
        }
    }

    fn apply(&mut self, global: Global, attributes: Attributes<'_>) -> Result<()> {
        self.module.data_mut(global).returns_twice = attributes.returns_twice.is_some();
        if !matches!(self.module.data(global).body, Body::Function(_)) {
            return Ok(());
        }
        if let Some(token) = attributes.refused {
            return Err(self.unsupported(token, "this attribute is"));
        }
        let cpu = self.cpu(attributes)?;
        if let Body::Function(function) = &mut self.module.data_mut(global).body {
            let allocates = |inst: &Inst| matches!(inst.op, Op::Frame(FrameOp::Allocate(_)));
            // LLVM's three levels differ in which slots count. Here any does.
            function.protects_stack = attributes.stack_protector.is_some_and(|level| {
                level.text == b"sspreq"
                    || !function.slots.is_empty()
                    || function.insts.iter().any(allocates)
            });
            (function.cpu, function.frame_pointer) =
                (cpu, attributes.frame_pointer.unwrap_or_default());
        }
        Ok(())
    }

    fn cpu(&self, attributes: Attributes<'_>) -> Result<Option<Cpu>> {
        if attributes.cpu.is_none() && attributes.features.is_none() {
            return Ok(None);
        }
        let named = match attributes.cpu.map(|token| (token, token.text)) {
            None | Some((_, b"generic" | b"generic-la64")) => Cpu::GENERIC,
            Some((_, b"loongarch64")) => Cpu::GENERIC.without(Feature::Lsx),
            Some((token, _)) => self.parsed(token, "CPU")?,
        };
        let changes: Option<FeatureChanges> =
            attributes.features.map(|token| self.parsed(token, "feature")).transpose()?;
        Ok(Some(named.changed(changes.unwrap_or_default())))
    }

    fn parsed<T: core::str::FromStr<Err: core::fmt::Display>>(
        &self,
        token: Token<'_>,
        what: &str,
    ) -> Result<T> {
        core::str::from_utf8(token.text).unwrap_or("?").parse().map_err(|error| {
            error!(Unsupported, "{} names an unknown {what}", self.spelling(token))
                .with_help(alloc::format!("{error}"))
                .at(token.span())
        })
    }
}

impl<'a> Attributes<'a> {
    fn note(&mut self, key: Token<'a>, value: Option<Token<'a>>) {
        match (key.text, value.map_or(&[][..], |value| value.text)) {
            (b"target-cpu", _) => self.cpu = value,
            (b"target-features", _) => self.features = value,
            (b"frame-pointer", b"all") => self.frame_pointer = Some(FramePointer::Always),
            (b"frame-pointer", b"non-leaf" | b"non-leaf-no-reserve") => {
                self.frame_pointer = Some(FramePointer::WithCalls)
            }
            (b"patchable-function-entry" | b"patchable-function-prefix", b"0")
            | (b"use-soft-float", b"false") => {}
            (
                b"patchable-function-entry"
                | b"patchable-function-prefix"
                | b"use-soft-float"
                | b"probe-stack"
                | b"split-stack",
                _,
            )
            | (
                b"fentry-call"
                | b"function-instrument"
                | b"xray-instruction-threshold"
                | b"zero-call-used-regs"
                | b"interrupt",
                _,
            )
            | (b"instrument-function-entry-inlined" | b"instrument-function-exit-inlined", _) => {
                self.refused = Some(key)
            }
            (key, _) if let Some(kind) = SECTION_KEYS.iter().position(|&known| known == key) => {
                self.sections[kind] = value
            }
            _ => {}
        }
    }

    fn is_empty(&self) -> bool {
        let tokens =
            [self.cpu, self.features, self.stack_protector, self.returns_twice, self.refused];
        tokens.iter().all(Option::is_none) && self.frame_pointer.is_none()
    }

    fn or(self, other: Self) -> Self {
        Self {
            cpu: self.cpu.or(other.cpu),
            features: self.features.or(other.features),
            frame_pointer: self.frame_pointer.or(other.frame_pointer),
            stack_protector: self.stack_protector.or(other.stack_protector),
            returns_twice: self.returns_twice.or(other.returns_twice),
            refused: self.refused.or(other.refused),
            ..self
        }
    }
}
