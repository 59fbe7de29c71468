//! A function's header.

use alloc::boxed::Box;

use smallvec::SmallVec;

use super::attribute::Site;
use super::constant::Constant;
use super::global::Prefix;
use super::lexer::{Kind, Token};
use super::parser::Parser;
use super::passing::{Piece, Pieces};
use super::treatment::{self, Treatment};
use super::types::Ty;
use crate::error::{ErrorKind, Result, error};
use crate::ir::module::Body;
use crate::ir::{Global, Param, Signature};
use crate::module::Binding;

/// A function's header, as far as its body needs it.
pub(super) struct Header<'a> {
    pub(super) global: Global,
    pub(super) signature: Signature,
    pub(super) params: SmallVec<[(Ty, Option<Token<'a>>); 4]>,
    pub(super) result: Ty,
}

/// A parameter, or an argument without its value.
pub(super) struct Parameter {
    pub(super) ty: Ty,
    pub(super) pieces: Pieces,
    pub(super) attributes: Param,
    /// With `byval`: the type of what the caller must copy.
    pub(super) copied: Option<Ty>,
}

/// One aggregate in the text can stand for hundreds.
const MAX_PARAMETERS: usize = 1 << 20;

impl<'a> Parser<'a> {
    /// `define …` or `declare …`
    pub(super) fn function(&mut self) -> Result<()> {
        let has_body = self.advance().text == b"define";
        while self.token.kind == Kind::Metadata {
            self.attachment(None)?;
        }
        let prefix = self.prefix()?;
        self.calling_convention()?;
        let attributes = self.value_attributes()?.0;
        let result_span = self.token.span();
        let result = self.ty()?;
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
        let rest = if has_body && !prefix.is_copy {
            results.and_then(|()| self.definition(header, prefix.linkage.binding))
        } else {
            self.declaration(header, results.is_ok(), has_body)
        };
        rest.map_err(|error| error.in_function(&self.module.data(global).name))
    }

    pub(super) fn function_or_refusal(&mut self) -> Result<()> {
        let start = (self.lexer.clone(), self.token);
        let refusal = match self.function() {
            Err(error) if error.kind() == ErrorKind::Unsupported => {
                // Counted from the function's first line, so that many refusals take linear time.
                let first = start.1;
                let end = error.span().map_or(0, |span| span.start).max(first.start as usize);
                let text = &self.lexer.source[first.start as usize..end];
                let newlines = text.iter().filter(|&&byte| byte == b'\n').count();
                error.on_line(first.line + newlines as u32)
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
        let global = header.global;
        self.parameters(&mut header)?;
        self.header_suffix(global, true)?;
        while self.token.kind == Kind::Metadata {
            self.attachment(Some(global))?;
        }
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
        self.header_suffix(header.global, false)?;
        while has_body && self.token.kind == Kind::Metadata {
            self.attachment(None)?;
        }
        if has_body { self.skip_brackets() } else { Ok(()) }
    }

    /// Reads a calling convention, if one is next.
    pub(super) fn calling_convention(&mut self) -> Result<()> {
        match treatment::calling_convention(self.word()) {
            Some(Treatment::Refused(what)) => return Err(self.unsupported(self.token, what)),
            Some(Treatment::Honoured(()) | Treatment::Ignored) => _ = self.advance(),
            None => {}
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
            let ty = this.parameter(&mut header.signature)?.ty;
            header.params.push((ty, (this.token.kind == Kind::Local).then(|| this.advance())));
            Ok(())
        })
    }

    /// Reads a type and its attributes, and adds what passes it to `signature`.
    pub(super) fn parameter(&mut self, signature: &mut Signature) -> Result<Parameter> {
        let span = self.token.span();
        let ty = self.ty()?;
        let pieces = self.types.pieces(ty).map_err(|error| error.at(span.clone()))?;
        let (attributes, copied) = self.value_attributes()?;
        if copied.is_some() && ty != Ty::PTR {
            return Err(error!(InvalidIr, "`byval` belongs on a pointer").at(span));
        }
        signature.params.extend(pieces.iter().map(|&piece| match piece {
            Piece::Scalar(ty) => Param { ty, ..attributes },
            Piece::Wide(_) => piece.ty().into(),
        }));
        if signature.params.len() > MAX_PARAMETERS {
            return Err(error!(Limit, "a function takes at most {MAX_PARAMETERS} scalars").at(span));
        }
        Ok(Parameter { ty, pieces, attributes, copied })
    }

    fn personality(&mut self, is_compiled: bool) -> Result<()> {
        self.advance();
        self.expect_type(Ty::PTR)?;
        let token = self.token;
        let name = match self.constant(Ty::PTR)? {
            Constant::Address(function, 0) => &self.module.data(function).name,
            _ => "",
        };
        match treatment::personality(name) {
            Treatment::Refused(what) if is_compiled => {
                self.refuse_to_compile(self.unsupported(token, what), token)
            }
            _ => Ok(()),
        }
    }

    fn header_suffix(&mut self, global: Global, is_compiled: bool) -> Result<()> {
        let _ = self.eat_word("unnamed_addr") || self.eat_word("local_unnamed_addr");
        loop {
            self.attributes(Site::Function(global))?;
            match self.word() {
                b"personality" => self.personality(is_compiled)?,
                b"gc" | b"prefix" | b"prologue" | b"partition" | b"addrspace" => {
                    return Err(self.unsupported(self.token, "this part of a function is"));
                }
                _ if self.placement(global)? => {}
                _ => return Ok(()),
            }
        }
    }
}
