//! The names of the module: its globals and comdats, which may be used before they are declared.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use hashbrown::HashMap;

use super::lexer::Token;
use super::tokens::Tokens;
use crate::error::{Error, Result, error};
use crate::ir::module::{Comdat, Linkage};
use crate::ir::{Global, Module};

/// The first use of a name, for as long as the text has not declared it.
type Undeclared = Option<Range<usize>>;

#[derive(Default)]
pub(super) struct Globals<'a> {
    /// It is borrowed while the bodies are read.
    pub(super) module: Cow<'a, Module>,
    /// Whether an error has ended the outline early, so that it may lack any global.
    pub(super) is_partial: bool,
    /// By global. One that the text has not named, such as a runtime function, needs no declaration.
    undeclared: Vec<Undeclared>,
    comdats: HashMap<String, (Comdat, Undeclared)>,
}

impl Globals<'_> {
    pub(super) fn fork(&self) -> Globals<'_> {
        Globals {
            module: Cow::Borrowed(&self.module),
            is_partial: self.is_partial,
            ..Globals::default()
        }
    }

    /// Only the outline may change the module.
    pub(super) fn module_mut(&mut self) -> &mut Module {
        debug_assert!(matches!(self.module, Cow::Owned(_)));
        self.module.to_mut()
    }

    /// The global that `name` names. In the outline, it need not have been declared yet.
    pub(super) fn mention(&mut self, tokens: &Tokens<'_>, name: Token<'_>) -> Result<Global> {
        let bytes = name.unescaped();
        let text = checked_name(tokens, name, &bytes)?;
        let Cow::Owned(module) = &mut self.module else {
            // What is read of a partial outline's bodies is thrown away, so any global will do there.
            let found = self.module.find(&text).or(self.is_partial.then_some(Global::at(0)));
            return found.ok_or_else(|| undeclared(&text).at(name.span()));
        };
        let known = module.globals.len();
        let global = module.global(&text);
        self.undeclared.resize(module.globals.len(), None);
        if global.0 as usize == known {
            self.undeclared[known] = Some(name.span());
        }
        Ok(global)
    }

    pub(super) fn declare(
        &mut self,
        tokens: &Tokens<'_>,
        name: Token<'_>,
        linkage: Linkage,
    ) -> Result<Global> {
        let global = self.mention(tokens, name)?;
        self.undeclared[global.0 as usize] = None;
        let data = self.module_mut().data_mut(global);
        if !data.is_defined() {
            data.linkage = linkage;
            data.line = name.line;
        }
        Ok(global)
    }

    /// The comdat with this name, which need not have been defined yet.
    pub(super) fn mention_comdat(&mut self, name: String, mention: Token<'_>) -> Comdat {
        let (comdat, _) = self.comdat_entry(name, Some(mention.span()));
        *comdat
    }

    pub(super) fn define_comdat(&mut self, name: String) {
        let (_, undeclared) = self.comdat_entry(name, None);
        *undeclared = None;
    }

    fn comdat_entry(&mut self, name: String, if_new: Undeclared) -> &mut (Comdat, Undeclared) {
        let names = &mut self.module.to_mut().comdats;
        self.comdats.entry(name).or_insert_with_key(|name| {
            names.push(name.clone());
            (Comdat(names.len() as u32 - 1), if_new)
        })
    }

    /// Refuses the first global, or else the first comdat, that the text only uses.
    pub(super) fn check_all_declared(&self) -> Result<()> {
        for (first_use, global) in self.undeclared.iter().zip(&self.module.globals) {
            if let Some(span) = first_use {
                return Err(undeclared(&global.name).at(span.clone()));
            }
        }
        for name in &self.module.comdats {
            if let (_, Some(span)) = &self.comdats[name] {
                return Err(error!(Symbol, "the comdat `${name}` is not defined").at(span.clone()));
            }
        }
        Ok(())
    }
}

#[cold]
fn undeclared(name: &str) -> Error {
    error!(Symbol, "`@{name}` is neither defined nor declared")
}

/// What the object file calls the global or the comdat that `name` names.
pub(super) fn symbol_name(tokens: &Tokens<'_>, name: Token<'_>) -> Result<String> {
    checked_name(tokens, name, &name.unescaped()).map(Cow::into_owned)
}

/// `bytes` is the text of `name` without its escapes.
fn checked_name<'b>(tokens: &Tokens<'_>, name: Token<'_>, bytes: &'b [u8]) -> Result<Cow<'b, str>> {
    // This first byte only tells LLVM not to decorate the name.
    let text = core::str::from_utf8(bytes.strip_prefix(b"\x01").unwrap_or(bytes)).ok();
    let text = text.filter(|text| !text.is_empty() && !text.contains('\0')).ok_or_else(|| {
        tokens.unsupported(name, "a name that is empty, has a NUL or is not UTF-8 is")
    })?;
    let is_unquoted = name.span().len() == text.len() + 1;
    if is_unquoted && text.bytes().all(|byte| byte.is_ascii_digit()) {
        return Ok(format!("__unnamed_{text}").into());
    }
    Ok(text.into())
}

/// An empty name stands for the usual section.
pub(super) fn section_name(tokens: &Tokens<'_>, name: Token<'_>) -> Result<Option<Box<str>>> {
    match String::from_utf8(name.unescaped().into_owned()) {
        Ok(text) if text.is_empty() => Ok(None),
        Ok(text) if !text.contains('\0') => Ok(Some(text.into())),
        _ => Err(tokens.unsupported(name, "a name that has a NUL or is not UTF-8 is")),
    }
}
