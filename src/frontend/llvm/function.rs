//! A function's header.

use alloc::boxed::Box;

use smallvec::SmallVec;

use super::attribute::Site;
use super::global::Prefix;
use super::lexer::{Kind, Token};
use super::parser::Parser;
use super::types::Ty;
use crate::error::{ErrorKind, Result};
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

impl<'a> Parser<'a> {
    /// `define …` or `declare …`
    pub(super) fn function(&mut self) -> Result<()> {
        let has_body = self.advance().text == b"define";
        while self.token.kind == Kind::Metadata {
            self.skip_attachment()?;
        }
        let prefix = self.prefix()?;
        self.calling_convention()?;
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
            true => results.and_then(|()| self.definition(header, prefix.linkage.binding)),
            false => self.declaration(header, results.is_ok(), has_body),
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

    fn definition(&mut self, mut header: Header<'a>, binding: Binding) -> Result<()> {
        self.parameters(&mut header)?;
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
        has_results: bool,
        has_body: bool,
    ) -> Result<()> {
        let start = (self.lexer.clone(), self.token);
        match self.parameters(&mut header) {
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
            let (ty, _) = this.parameter(&mut header.signature)?;
            header.params.push((ty, (this.token.kind == Kind::Local).then(|| this.advance())));
            Ok(())
        })
    }

    /// Reads a type and its attributes, and adds its scalars to `signature`. Returns the type, and
    /// that of any `byval`.
    pub(super) fn parameter(&mut self, signature: &mut Signature) -> Result<(Ty, Option<Ty>)> {
        let (span, ty) = (self.token.span(), self.ty()?);
        let (leaves, (attributes, copied)) =
            (self.types.leaves(ty).map_err(|error| error.at(span))?, self.value_attributes()?);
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
