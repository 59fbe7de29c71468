//! A function's header.

use alloc::boxed::Box;

use smallvec::SmallVec;

use super::attribute::Site;
use super::global::Prefix;
use super::lexer::{Kind, Token};
use super::parser::Parser;
use super::types::Ty;
use crate::error::{ErrorKind, Result, error};
use crate::ir::module::Body;
use crate::ir::{Global, Param, Signature};
use crate::module::Binding;
use crate::text;

/// A function's header, as far as its body needs it.
pub(super) struct Header<'a> {
    pub(super) global: Global,
    pub(super) signature: Signature,
    pub(super) params: SmallVec<[(Ty, Option<Token<'a>>); 4]>,
    pub(super) result: Ty,
}

/// On LoongArch, LLVM passes the same arguments in the same way under both.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Convention {
    C,
    /// `fastcc`, which the optimiser gives to functions whose callers it all knows.
    Private,
}

impl<'a> Parser<'a> {
    /// `define …` or `declare …`
    pub(super) fn function(&mut self) -> Result<()> {
        let has_body = self.advance().text == b"define";
        while self.token.kind == Kind::Metadata {
            self.skip_attachment()?;
        }
        let prefix = self.prefix()?;
        let convention = self.calling_convention()?;
        let (attributes, result_span, result) =
            (self.value_attributes()?.0, self.token.span(), self.ty()?);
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
                results.and_then(|()| self.definition(header, convention, prefix.linkage.binding))
            }
            false => self.declaration(header, convention, results.is_ok(), has_body),
        };
        rest.map_err(|error| error.in_function(&self.module.data(global).name))
    }

    pub(super) fn function_or_refusal(&mut self) -> Result<()> {
        let start = (self.lexer.clone(), self.token);
        let refusal = match self.function() {
            Err(error) if error.kind() == ErrorKind::Unsupported => {
                text::locate(error, self.lexer.source)
            }
            outcome => return outcome,
        };
        (self.lexer, self.token) = start;
        self.skip_to(Kind::Global);
        let name = self.expect_kind(Kind::Global, "the function's name")?;
        let global = self.declare(name, &Prefix::default())?;
        self.skip_brackets()?;
        self.skip_to(Kind::Punct(b'{'));
        self.skip_brackets()?;
        self.module.define(global, Binding::Global, Body::Refused(refusal))
    }

    fn skip_to(&mut self, kind: Kind) {
        while self.token.kind != kind && self.token.kind != Kind::End {
            self.advance();
        }
    }

    fn definition(
        &mut self,
        mut header: Header<'a>,
        convention: Convention,
        binding: Binding,
    ) -> Result<()> {
        self.parameters(&mut header, convention)?;
        self.header_suffix(header.global)?;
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
        convention: Convention,
        has_results: bool,
        has_body: bool,
    ) -> Result<()> {
        let start = (self.lexer.clone(), self.token);
        match self.parameters(&mut header, convention) {
            Ok(()) if has_results && !self.module.data(header.global).is_defined() => {
                self.module.data_mut(header.global).body =
                    Body::External(Some(Box::new(header.signature)));
            }
            Ok(()) => {}
            Err(error) if error.kind() == ErrorKind::Syntax => return Err(error),
            Err(_) => {
                (self.lexer, self.token) = start;
                self.skip_brackets()?;
            }
        }
        self.header_suffix(header.global)?;
        while has_body && self.token.kind == Kind::Metadata {
            self.skip_attachment()?;
        }
        if has_body { self.skip_brackets() } else { Ok(()) }
    }

    pub(super) fn calling_convention(&mut self) -> Result<Convention> {
        match self.word() {
            b"ccc" => _ = self.advance(),
            b"fastcc" => {
                self.advance();
                return Ok(Convention::Private);
            }
            [.., b'c', b'c'] => {
                return Err(self.unsupported(self.token, "calling conventions other than C's are"));
            }
            _ => {}
        }
        Ok(Convention::C)
    }

    fn parameters(&mut self, header: &mut Header<'a>, convention: Convention) -> Result<()> {
        self.expect(b'(')?;
        self.list(b')', |this| {
            if this.eat_word("...") {
                header.signature.named = Some(header.signature.params.len() as u32);
                return Ok(());
            }
            let (ty, _) = this.parameter(convention, &mut header.signature)?;
            header.params.push((ty, (this.token.kind == Kind::Local).then(|| this.advance())));
            Ok(())
        })
    }

    /// Reads a type and its attributes, and adds its scalars to `signature`. Returns the type, and
    /// that of any `byval`.
    pub(super) fn parameter(
        &mut self,
        convention: Convention,
        signature: &mut Signature,
    ) -> Result<(Ty, Option<Ty>)> {
        let (span, ty) = (self.token.span(), self.ty()?);
        let (leaves, (attributes, copied)) = (
            self.types.leaves(ty).map_err(|error| error.at(span.clone()))?,
            self.value_attributes()?,
        );
        // LLVM would pass its address. Clang never asks for that.
        if leaves.len() > 2 && convention == Convention::C && self.types.has_wide_part(ty) {
            let name = self.types.name(ty);
            return Err(error!(
                Unsupported,
                "`{name}`: an argument of more than 128 bits is not supported"
            )
            .at(span));
        }
        signature.params.extend(leaves.iter().map(|&(ty, _)| Param { ty, ..attributes }));
        Ok((ty, copied))
    }

    fn header_suffix(&mut self, global: Global) -> Result<()> {
        let _ = self.eat_word("unnamed_addr") || self.eat_word("local_unnamed_addr");
        loop {
            self.function_attributes(Site::Function(global))?;
            match self.word() {
                // It does nothing without `invoke`, which is refused.
                b"personality" => {
                    self.advance();
                    self.expect_type(Ty::PTR)?;
                    self.constant(Ty::PTR)?;
                }
                b"gc" | b"prefix" | b"prologue" | b"partition" | b"addrspace" => {
                    return Err(self.unsupported(self.token, "this part of a function is"));
                }
                _ if self.placement(global)? => {}
                _ => return Ok(()),
            }
        }
    }
}
