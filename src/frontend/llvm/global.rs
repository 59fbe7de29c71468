//! The top level of a module: its target, variables and function headers.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use core::ops::Range;

use smallvec::SmallVec;

use super::attribute::Site;
use super::lexer::{Kind, Token};
use super::parser::Parser;
use super::types::Ty;
use crate::error::{Result, error};
use crate::ir::module::{Body, Linkage, Variable};
use crate::ir::{self, Global, Param, Signature};
use crate::module::Binding;
use crate::module::symbol::Visibility;

/// What the text has said of a global so far.
#[derive(Clone)]
pub(super) enum Mention {
    /// Only used, first at this place.
    Used(Range<usize>),
    Declared,
}

/// The words before `global`, or before a function's result type.
#[derive(Default)]
struct Prefix {
    linkage: Linkage,
    is_external: bool,
    /// `available_externally`: the definition is only a copy for optimisers.
    is_copy: bool,
    is_common: bool,
}

/// A function's header, as far as its body needs it.
pub(super) struct Header<'a> {
    pub(super) global: Global,
    pub(super) signature: Signature,
    pub(super) params: SmallVec<[(Ty, Option<Token<'a>>); 4]>,
    pub(super) result: Ty,
}

impl<'a> Parser<'a> {
    pub(super) fn module(mut self) -> Result<ir::Module> {
        while self.token.kind != Kind::End {
            let span = self.token.span();
            self.item()
                .map_err(|error| if error.line().is_some() { error } else { error.at(span) })?;
        }
        self.check_all_declared()?;
        self.apply_attributes()?;
        Ok(self.module)
    }

    fn item(&mut self) -> Result<()> {
        match (self.token.kind, self.token.text) {
            (Kind::Word, b"define" | b"declare") => self.function(),
            (Kind::Word, b"attributes") => self.attribute_group(),
            (Kind::Word, b"source_filename") => self.setting().map(drop),
            (Kind::Word, b"target") => self.target(),
            (Kind::Word, b"module") => {
                Err(self.unsupported(self.token, "module-level assembly is"))
            }
            (Kind::Global, _) => self.variable(),
            (Kind::Local, _) => self.type_definition(),
            (Kind::Metadata, _) => self.metadata_definition(),
            (Kind::Comdat, _) => self.comdat(),
            _ => Err(self.expected("a function, a global, a type or metadata")),
        }
    }

    /// `key = "value"`
    fn setting(&mut self) -> Result<Token<'a>> {
        self.advance();
        self.expect(b'=')?;
        self.expect_kind(Kind::String, "a string")
    }

    /// Another target's IR has that target's calling convention and layout built in.
    fn target(&mut self) -> Result<()> {
        self.advance();
        let key = self.word();
        if !matches!(key, b"triple" | b"datalayout") {
            return Err(self.expected("`triple` or `datalayout`"));
        }
        let value = self.setting()?;
        let is_ours = value.text.is_empty()
            || match key {
                b"triple" => {
                    value.text.starts_with(b"loongarch64")
                        && !value.text.ends_with(b"sf")
                        && !value.text.ends_with(b"f32")
                }
                _ => !value
                    .text
                    .split(|&byte| byte == b'-')
                    .any(|part| part == b"E" || part.starts_with(b"p:32")),
            };
        if is_ours {
            return Ok(());
        }
        Err(self
            .unsupported(value, "targets other than LoongArch's LP64D are")
            .with_help("pass `--target=loongarch64-linux-gnu` to clang"))
    }

    fn metadata_definition(&mut self) -> Result<()> {
        self.advance();
        self.expect(b'=')?;
        self.eat_word("distinct");
        // A module flag is `!{i32 1, !"target-abi", !"lp64d"}`.
        let mut ahead = self.lexer.clone();
        let [_, _, _, _, key, _, abi] = core::array::from_fn(|_| ahead.next());
        if key.text == b"target-abi" && abi.kind == Kind::Metadata && abi.text != b"lp64d" {
            return Err(self.unsupported(abi, "ABIs other than lp64d are"));
        }
        self.skip_metadata()
    }

    /// Members of an `any` group are weak symbols, which the linker also takes only once.
    fn comdat(&mut self) -> Result<()> {
        self.advance();
        self.expect(b'=')?;
        self.expect_word("comdat")?;
        if self.eat_word("any") {
            Ok(())
        } else {
            Err(self.unsupported(self.token, "this kind of comdat is"))
        }
    }

    /// The global that `name` names, which need not have been declared yet.
    pub(super) fn mention(&mut self, name: Token<'_>) -> Result<Global> {
        let bytes = name.unescaped();
        // This first byte only tells LLVM not to decorate the name.
        let text = core::str::from_utf8(bytes.strip_prefix(b"\x01").unwrap_or(&bytes)).ok();
        let text = text.filter(|text| !text.is_empty() && !text.contains('\0'));
        let text = text.ok_or_else(|| {
            self.unsupported(name, "a name that is empty, has a NUL or is not UTF-8 is")
        })?;
        let is_numbered =
            name.span().len() == text.len() + 1 && text.bytes().all(|byte| byte.is_ascii_digit());
        let global = if is_numbered {
            self.module.global(&format!("__unnamed_{text}"))
        } else {
            self.module.global(text)
        };
        if global.0 as usize == self.mentions.len() {
            self.mentions.push(Mention::Used(name.span()));
        }
        Ok(global)
    }

    /// A function of the C library, which the text need not declare.
    pub(super) fn library_function(&mut self, name: &str) -> Global {
        let global = self.module.global(name);
        self.mentions.resize(self.module.globals.len(), Mention::Declared);
        global
    }

    fn declare(&mut self, name: Token<'_>, prefix: &Prefix) -> Result<Global> {
        let global = self.mention(name)?;
        self.mentions[global.0 as usize] = Mention::Declared;
        let data = self.module.data_mut(global);
        if !data.is_defined() {
            (data.linkage, data.line) = (prefix.linkage, name.line);
        }
        Ok(global)
    }

    fn check_all_declared(&self) -> Result<()> {
        let mut globals = self.mentions.iter().zip(&self.module.globals);
        globals.try_for_each(|(mention, global)| match mention {
            Mention::Declared => Ok(()),
            Mention::Used(span) => {
                Err(error!(Symbol, "`@{}` is neither defined nor declared", global.name)
                    .at(span.clone()))
            }
        })
    }

    fn prefix(&mut self) -> Result<Prefix> {
        let mut prefix = Prefix::default();
        loop {
            match self.word() {
                b"private" | b"internal" => prefix.linkage.binding = Binding::Local,
                b"weak" | b"weak_odr" | b"linkonce" | b"linkonce_odr" => {
                    prefix.linkage.binding = Binding::Weak
                }
                b"extern_weak" => {
                    (prefix.linkage.binding, prefix.is_external) = (Binding::Weak, true)
                }
                b"external" => prefix.is_external = true,
                b"available_externally" => prefix.is_copy = true,
                b"common" => prefix.is_common = true,
                b"dso_local" => prefix.linkage.is_dso_local = true,
                b"hidden" => prefix.linkage.visibility = Visibility::Hidden,
                b"protected" => prefix.linkage.visibility = Visibility::Protected,
                b"appending"
                | b"dso_preemptable"
                | b"default"
                | b"unnamed_addr"
                | b"local_unnamed_addr"
                | b"externally_initialized" => {}
                b"thread_local" => {
                    return Err(self.unsupported(self.token, "thread-local storage is"));
                }
                b"alias" | b"ifunc" => return Err(self.unsupported(self.token, "aliases are")),
                b"addrspace" => return Err(self.unsupported(self.token, "address spaces are")),
                _ => return Ok(prefix),
            }
            self.advance();
        }
    }

    /// `@name = … global TYPE VALUE, …`
    fn variable(&mut self) -> Result<()> {
        let name = self.advance();
        self.expect(b'=')?;
        let is_used_list = matches!(name.text, b"llvm.used" | b"llvm.compiler.used");
        if name.text.starts_with(b"llvm.") && !is_used_list {
            return Err(
                self.unsupported(name, "constructors, destructors and other special globals are")
            );
        }
        let prefix = self.prefix()?;
        let is_constant =
            self.eat_word("constant") || self.expect_word("global").map(|()| false)?;
        let (global, ty) = (self.declare(name, &prefix)?, self.ty()?);
        let mut variable = Variable { is_constant, ..Variable::default() };
        if !prefix.is_external {
            let layout = self.types.layout(ty)?;
            (variable.size, self.module.data_mut(global).align) = (layout.size, layout.align);
            self.initializer(ty, &mut variable, 0)?;
        }
        while self.eat(b',') {
            if !self.placement(global)? {
                self.variable_annotation()?;
            }
        }
        while self.token.kind == Kind::Hash {
            self.advance();
        }
        if name.text == b"llvm.used" {
            variable
                .pointers
                .iter()
                .for_each(|&(_, used, _)| self.module.data_mut(used).is_retained = true);
        }
        if prefix.is_external || prefix.is_copy || is_used_list {
            return Ok(());
        }
        let body = if prefix.is_common {
            Body::Common(variable.size)
        } else {
            Body::Variable(Box::new(variable))
        };
        self.module.define(global, prefix.linkage.binding, body)
    }

    fn variable_annotation(&mut self) -> Result<()> {
        match self.word() {
            b"no_sanitize_address" | b"no_sanitize_hwaddress" | b"sanitize_address_dyninit" => {
                _ = self.advance()
            }
            b"code_model" => {
                return Err(self.unsupported(self.token, "a code model for one variable is"));
            }
            _ => self.skip_attachment()?,
        }
        Ok(())
    }

    /// Reads `section`, `align` or `comdat`, if one is next.
    fn placement(&mut self, global: Global) -> Result<bool> {
        if self.eat_word("section") {
            let token = self.expect_kind(Kind::String, "a section's name")?;
            let name = String::from_utf8(token.unescaped().into_owned())
                .ok()
                .filter(|name| !name.contains('\0'));
            let name = name.ok_or_else(|| {
                self.unsupported(token, "a name that has a NUL or is not UTF-8 is")
            })?;
            self.module.data_mut(global).section =
                Some(name.into_boxed_str()).filter(|name| !name.is_empty());
        } else if self.eat_word("align") {
            self.module.data_mut(global).align = self.alignment()?.into();
        } else if self.eat_word("comdat") {
            if self.is_at(b'(') {
                self.skip_brackets()?;
            }
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// `define …` or `declare …`
    fn function(&mut self) -> Result<()> {
        let has_body = self.advance().text == b"define";
        while self.token.kind == Kind::Metadata {
            self.skip_attachment()?;
        }
        let prefix = self.prefix()?;
        self.calling_convention()?;
        let (attributes, result_span, result) =
            (self.value_attributes()?, self.token.span(), self.ty()?);
        let name = self.expect_kind(Kind::Global, "the function's name")?;
        let global = self.declare(name, &prefix)?;
        let mut header =
            Header { global, signature: Signature::new(), params: SmallVec::new(), result };
        let results = self.types.leaves(result).map_err(|error| error.at(result_span));
        let results = results.map(|leaves| {
            header
                .signature
                .results
                .extend(leaves.iter().map(|&(ty, _)| Param { ty, ..attributes }))
        });
        let rest = match has_body && !prefix.is_copy {
            true => {
                results.and_then(|()| self.definition(header, prefix.linkage.binding, name.line))
            }
            false => self.declaration(header, results.is_ok(), has_body, name.line),
        };
        rest.map_err(|error| error.in_function(&self.module.data(global).name))
    }

    fn definition(&mut self, mut header: Header<'a>, binding: Binding, line: u32) -> Result<()> {
        self.parameters(&mut header)?;
        self.header_suffix(header.global, line)?;
        while self.token.kind == Kind::Metadata {
            self.skip_attachment()?;
        }
        let global = header.global;
        let builder = self.body(header)?;
        self.module.define_function(global, binding, builder)
    }

    /// Types that we cannot pass matter only if something calls the function, and are refused there.
    fn declaration(
        &mut self,
        mut header: Header<'a>,
        has_results: bool,
        has_body: bool,
        line: u32,
    ) -> Result<()> {
        let start = (self.lexer.clone(), self.token);
        match self.parameters(&mut header) {
            Ok(()) if has_results && !self.module.data(header.global).is_defined() => {
                self.module.data_mut(header.global).body =
                    Body::External(Some(Box::new(header.signature)));
            }
            Ok(()) => {}
            Err(error) if error.kind() == crate::ErrorKind::Syntax => return Err(error),
            Err(_) => {
                (self.lexer, self.token) = start;
                self.skip_brackets()?;
            }
        }
        self.header_suffix(header.global, line)?;
        while has_body && self.token.kind == Kind::Metadata {
            self.skip_attachment()?;
        }
        if has_body { self.skip_brackets() } else { Ok(()) }
    }

    /// On LoongArch, LLVM gives `fastcc` the C convention.
    pub(super) fn calling_convention(&mut self) -> Result<()> {
        match self.word() {
            b"ccc" | b"fastcc" => _ = self.advance(),
            [.., b'c', b'c'] => {
                return Err(self.unsupported(self.token, "calling conventions other than C's are"));
            }
            _ => {}
        }
        Ok(())
    }

    fn parameters(&mut self, header: &mut Header<'a>) -> Result<()> {
        self.expect(b'(')?;
        self.list(b')', |this| {
            if this.eat_word("...") {
                header.signature.named = Some(header.signature.params.len() as u32);
                return Ok(());
            }
            let ty = this.parameter(&mut header.signature)?;
            header.params.push((ty, (this.token.kind == Kind::Local).then(|| this.advance())));
            Ok(())
        })
    }

    /// Reads a type and its attributes, and adds its scalars to `signature`.
    pub(super) fn parameter(&mut self, signature: &mut Signature) -> Result<Ty> {
        let (span, ty) = (self.token.span(), self.ty()?);
        let (leaves, attributes) =
            (self.types.leaves(ty).map_err(|error| error.at(span))?, self.value_attributes()?);
        signature.params.extend(leaves.iter().map(|&(ty, _)| Param { ty, ..attributes }));
        Ok(ty)
    }

    fn header_suffix(&mut self, global: Global, line: u32) -> Result<()> {
        let _ = self.eat_word("unnamed_addr") || self.eat_word("local_unnamed_addr");
        loop {
            self.function_attributes(Site::Function(global), line)?;
            match self.word() {
                b"personality" => return Err(self.unsupported(self.token, "exceptions are")),
                b"gc" | b"prefix" | b"prologue" | b"partition" | b"addrspace" => {
                    return Err(self.unsupported(self.token, "this part of a function is"));
                }
                _ if self.placement(global)? => {}
                _ => return Ok(()),
            }
        }
    }
}
