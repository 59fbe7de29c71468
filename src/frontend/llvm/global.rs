//! The top level of a module: its names, variables and aliases.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use core::ops::Range;

use hashbrown::HashSet;

use super::attribute::Site;
use super::constant::Constant;
use super::lexer::{Kind, Token};
use super::parser::Parser;
use super::types::Ty;
use crate::error::{Result, error};
use crate::ir::module::{Body, Linkage, TlsModel, Variable};
use crate::ir::{self, Global};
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
pub(super) struct Prefix {
    pub(super) linkage: Linkage,
    is_external: bool,
    /// `available_externally`: the definition is only a copy for optimisers.
    pub(super) is_copy: bool,
    is_common: bool,
    is_appending: bool,
}

impl<'a> Parser<'a> {
    pub(super) fn module(mut self) -> Result<ir::Module> {
        while self.token.kind != Kind::End {
            let span = self.token.span();
            self.item()
                .map_err(|error| if error.line().is_some() { error } else { error.at(span) })?;
        }
        self.check_all_declared()?;
        self.check_comdats_defined()?;
        self.apply_attributes()?;
        self.apply_metadata()?;
        self.apply_startup_keys();
        Ok(self.module)
    }

    fn item(&mut self) -> Result<()> {
        match (self.token.kind, self.token.text) {
            (Kind::Word, b"define") if self.keeps_refused => self.function_or_refusal(),
            (Kind::Word, b"define" | b"declare") => self.function(),
            (Kind::Word, b"attributes") => self.attribute_group(),
            (Kind::Word, b"source_filename") => self.setting().map(drop),
            (Kind::Word, b"target") => self.target(),
            (Kind::Word, b"module") => self.module_assembly(),
            (Kind::Global, _) => self.variable_or_alias(),
            (Kind::Local, _) => self.type_definition(),
            (Kind::Metadata, _) => self.metadata_definition(),
            (Kind::Comdat, _) => self.comdat_definition(),
            (Kind::Punct(b'^'), _) => self.summary_entry(),
            _ => Err(self.expected("a function, a global, a type or metadata")),
        }
    }

    /// `^0 = module: (…)` or `^1 = flags: 8`, from `-flto`. It only informs the linker's optimiser.
    fn summary_entry(&mut self) -> Result<()> {
        self.advance();
        self.number()?;
        self.expect(b'=')?;
        self.expect_kind(Kind::Label, "the kind of a summary's entry")?;
        if self.is_at(b'(') { self.skip_brackets() } else { self.number().map(drop) }
    }

    /// What the object file calls the global or the comdat that `name` names.
    pub(super) fn symbol_name(&self, name: Token<'_>) -> Result<String> {
        self.checked_name(name, &name.unescaped()).map(Cow::into_owned)
    }

    fn checked_name<'b>(&self, name: Token<'_>, bytes: &'b [u8]) -> Result<Cow<'b, str>> {
        // This first byte only tells LLVM not to decorate the name.
        let text = core::str::from_utf8(bytes.strip_prefix(b"\x01").unwrap_or(bytes)).ok();
        let text = text.filter(|text| !text.is_empty() && !text.contains('\0'));
        let text = text.ok_or_else(|| {
            self.unsupported(name, "a name that is empty, has a NUL or is not UTF-8 is")
        })?;
        let is_numbered =
            name.span().len() == text.len() + 1 && text.bytes().all(|byte| byte.is_ascii_digit());
        Ok(if is_numbered { format!("__unnamed_{text}").into() } else { text.into() })
    }

    /// The function that an attribute names, which the text need not declare.
    pub(super) fn mention_by_string(&mut self, name: Token<'_>) -> Result<Global> {
        let name = self.symbol_name(name)?;
        Ok(self.library_function(&name))
    }

    /// The global that `name` names, which need not have been declared yet.
    pub(super) fn mention(&mut self, name: Token<'_>) -> Result<Global> {
        let bytes = name.unescaped();
        let text = self.checked_name(name, &bytes)?;
        let global = self.module.global(&text);
        if global.0 as usize == self.mentions.len() {
            self.mentions.push(Mention::Used(name.span()));
        }
        Ok(global)
    }

    /// A function of the C library, or another global that the text need not declare.
    pub(super) fn library_function(&mut self, name: &str) -> Global {
        let global = self.module.global(name);
        self.mentions.resize(self.module.globals.len(), Mention::Declared);
        global
    }

    pub(super) fn declare(&mut self, name: Token<'_>, prefix: &Prefix) -> Result<Global> {
        let global = self.mention(name)?;
        self.mentions[global.0 as usize] = Mention::Declared;
        let data = self.module.data_mut(global);
        if !data.is_defined() {
            data.linkage = prefix.linkage;
            data.line = name.line;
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

    pub(super) fn prefix(&mut self) -> Result<Prefix> {
        let mut prefix = Prefix::default();
        loop {
            match self.word() {
                b"private" | b"internal" => prefix.linkage.binding = Binding::Local,
                b"weak" | b"weak_odr" | b"linkonce" | b"linkonce_odr" => {
                    prefix.linkage.binding = Binding::Weak
                }
                b"extern_weak" => {
                    prefix.linkage.binding = Binding::Weak;
                    prefix.is_external = true;
                }
                b"external" => prefix.is_external = true,
                b"available_externally" => prefix.is_copy = true,
                b"common" => prefix.is_common = true,
                b"dso_local" => prefix.linkage.is_dso_local = true,
                b"hidden" => prefix.linkage.visibility = Visibility::Hidden,
                b"protected" => prefix.linkage.visibility = Visibility::Protected,
                b"appending" => prefix.is_appending = true,
                b"dllimport" | b"dllexport" => {
                    return Err(self.unsupported(self.token, "the storage classes of Windows are"));
                }
                b"dso_preemptable"
                | b"default"
                | b"unnamed_addr"
                | b"local_unnamed_addr"
                | b"externally_initialized" => {}
                b"thread_local" => {
                    prefix.linkage.tls_model = Some(self.tls_model()?);
                    continue;
                }
                b"addrspace" => return Err(self.unsupported(self.token, "address spaces are")),
                _ => return Ok(prefix),
            }
            self.advance();
        }
    }

    /// `thread_local`, or `thread_local(MODEL)`.
    fn tls_model(&mut self) -> Result<TlsModel> {
        self.advance();
        if !self.eat(b'(') {
            return Ok(TlsModel::GeneralDynamic);
        }
        let model = match self.word() {
            b"localdynamic" => TlsModel::GeneralDynamic,
            b"initialexec" => TlsModel::InitialExec,
            b"localexec" => TlsModel::LocalExec,
            _ => return Err(self.expected("`localdynamic`, `initialexec` or `localexec`")),
        };
        self.advance();
        self.expect(b')').map(|()| model)
    }

    /// `@name = …`
    fn variable_or_alias(&mut self) -> Result<()> {
        let name = self.advance();
        self.expect(b'=')?;
        let prefix = self.prefix()?;
        let global = self.declare(name, &prefix)?;
        let body = match self.word() {
            b"alias" | b"ifunc" => self.alias()?,
            _ => {
                let mut variable = self.variable(global, &prefix)?;
                if name.text.starts_with(b"llvm.") {
                    return self.special_variable(name, &variable);
                }
                if prefix.is_appending {
                    return Err(self.unsupported(name, "`appending` linkage is"));
                }
                // Such a variable holds the text of an annotation, and is not for the object file.
                if self.module.data(global).section.as_deref() == Some("llvm.metadata") {
                    return Ok(());
                }
                variable.bytes.shrink_to_fit();
                if prefix.is_common {
                    Body::Common(variable.size)
                } else {
                    Body::Variable(Box::new(variable))
                }
            }
        };
        if prefix.is_external || prefix.is_copy {
            return Ok(());
        }
        self.module.define(global, prefix.linkage.binding, body)
    }

    /// `alias TYPE, ptr @target`, where the type may be a function's, or the same with `ifunc`.
    fn alias(&mut self) -> Result<Body> {
        let keyword = self.advance();
        let ty = self.ty()?;
        let size = if self.is_at(b'(') {
            self.skip_brackets().map(|()| 0)?
        } else {
            self.types.layout(ty)?.size
        };
        self.expect(b',')?;
        self.eat_word("ptr");
        let body = match (keyword.text, self.constant(Ty::PTR)?) {
            (b"alias", Constant::Address(target, offset)) => Body::Alias { target, offset, size },
            (_, Constant::Address(resolver, 0)) => Body::Indirect(resolver),
            _ => return Err(self.unsupported(keyword, "an alias of what is not a global is")),
        };
        while self.eat(b',') {
            self.attachment(None)?;
        }
        Ok(body)
    }

    /// `global TYPE VALUE, …`
    fn variable(&mut self, global: Global, prefix: &Prefix) -> Result<Variable> {
        let is_constant =
            self.eat_word("constant") || self.expect_word("global").map(|()| false)?;
        let mut variable = Variable { is_constant, ..Variable::default() };
        let ty = self.ty()?;
        if !prefix.is_external {
            let layout = self.types.layout(ty)?;
            variable.size = layout.size;
            self.module.data_mut(global).align = layout.align;
            self.variable = Some(global);
            self.initializer(ty, &mut variable, 0)?;
        }
        while self.eat(b',') {
            if !self.placement(global)? {
                self.variable_annotation()?;
            }
        }
        self.attributes(Site::Variable(global))?;
        Ok(variable)
    }

    fn special_variable(&mut self, name: Token<'_>, list: &Variable) -> Result<()> {
        match name.text {
            b"llvm.global_ctors" => self.startup_list(".init_array", list),
            b"llvm.global_dtors" => self.startup_list(".fini_array", list),
            b"llvm.used" => {
                list.pointers
                    .iter()
                    .for_each(|&(_, used, _)| self.module.data_mut(used).is_retained = true);
                Ok(())
            }
            b"llvm.compiler.used" | b"llvm.global.annotations" => Ok(()),
            _ => Err(self.unsupported(name, "this special global is")),
        }
    }

    /// Makes a variable of each `{ i32 priority, ptr function, ptr data }`, in a section that the linker
    /// sorts by priority.
    fn startup_list(&mut self, stem: &str, list: &Variable) -> Result<()> {
        for &(at, function, addend) in list.pointers.iter().filter(|pointer| pointer.0 % 24 == 8) {
            let priority = list.bytes[at as usize - 8..][..4]
                .iter()
                .rfold(0, |number, &byte| number << 8 | u32::from(byte));
            let global = self.library_function(&format!(".L{}.{}", &stem[1..], at / 24));
            let entry = Variable {
                size: 8,
                bytes: [0; 8].into(),
                pointers: [(0, function, addend)].into(),
                ..Variable::default()
            };
            self.module.define(global, Binding::Local, Body::Variable(Box::new(entry)))?;
            let section =
                if priority == 65535 { stem.into() } else { format!("{stem}.{priority:05}") };
            self.module.data_mut(global).section = Some(section.into());
            self.module.data_mut(global).align = 8;
            if let Ok(key) = list.pointers.binary_search_by_key(&(at + 8), |pointer| pointer.0) {
                self.startup_keys.push((global, list.pointers[key].1));
            }
        }
        Ok(())
    }

    /// A constructor or destructor that names a global runs only if this object's copy of that is the
    /// one that is linked.
    fn apply_startup_keys(&mut self) {
        let mut dropped = HashSet::new();
        for &(entry, key) in &self.startup_keys {
            let key = self.module.resolved(key).map_or(key, |(target, _)| target);
            if self.module.data(key).is_defined() {
                self.module.data_mut(entry).comdat = self.module.data(key).comdat;
            } else {
                dropped.insert(entry);
            }
        }
        if !dropped.is_empty() {
            self.module.definitions.retain(|global| !dropped.contains(global));
        }
    }

    fn variable_annotation(&mut self) -> Result<()> {
        match self.word() {
            b"no_sanitize_address" | b"no_sanitize_hwaddress" | b"sanitize_address_dyninit" => {
                _ = self.advance()
            }
            b"partition" | b"sanitize_memtag" => {
                return Err(self.unsupported(self.token, "this part of a variable is"));
            }
            b"code_model" => {
                self.advance();
                let model = self.expect_kind(Kind::String, "a code model")?;
                if model.text == b"large" {
                    return Err(self.unsupported(model, "the extreme code model is"));
                }
            }
            _ => self.attachment(None)?,
        }
        Ok(())
    }

    pub(super) fn section_name(&self, token: Token<'_>) -> Result<Option<Box<str>>> {
        match String::from_utf8(token.unescaped().into_owned()) {
            Ok(name) if !name.contains('\0') => Ok((!name.is_empty()).then(|| name.into())),
            _ => Err(self.unsupported(token, "a name that has a NUL or is not UTF-8 is")),
        }
    }

    /// Reads `section`, `align` or `comdat`, if one is next.
    pub(super) fn placement(&mut self, global: Global) -> Result<bool> {
        if self.eat_word("section") {
            let token = self.expect_kind(Kind::String, "a section's name")?;
            self.module.data_mut(global).section = self.section_name(token)?;
        } else if self.eat_word("align") {
            self.module.data_mut(global).align = self.alignment()?.into();
        } else if self.word() == b"comdat" {
            let keyword = self.advance();
            let mut name = self.module.data(global).name.clone();
            if self.eat(b'(') {
                let token = self.expect_kind(Kind::Comdat, "a comdat")?;
                name = self.symbol_name(token)?;
                self.expect(b')')?;
            }
            self.module.data_mut(global).comdat = Some(self.comdat(name, Some(keyword)));
        } else {
            return Ok(false);
        }
        Ok(true)
    }
}
