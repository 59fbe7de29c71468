//! `call`, of a function or of empty inline assembly.

use smallvec::SmallVec;

use super::attribute::Site;
use super::body::{Body, Typed};
use super::lexer::Kind;
use super::types::Ty;
use crate::error::Result;
use crate::ir::{Param, Signature, Value};

pub(super) type Arguments = SmallVec<[Value; 8]>;

impl Body<'_, '_> {
    pub(super) fn call(&mut self) -> Result<Typed> {
        self.p.flags()?;
        self.p.calling_convention()?;
        let (attributes, span, result) =
            (self.p.value_attributes()?, self.p.token.span(), self.p.ty()?);
        let mut signature = Signature { named: self.named_parameters()?, ..Signature::new() };
        if self.p.token.kind == Kind::Global && self.p.token.text.starts_with(b"llvm.") {
            return self.intrinsic(result);
        }
        if self.p.word() == b"asm" {
            return self.inline_assembly(result);
        }
        let leaves = self.p.types.leaves(result).map_err(|error| error.at(span))?;
        signature.results.extend(leaves.iter().map(|&(ty, _)| Param { ty, ..attributes }));
        let (callee, arguments) = (self.value(Ty::PTR)?, self.arguments(&mut signature)?);
        if self.p.is_at(b'[') {
            return Err(self.p.unsupported(self.p.token, "operand bundles are"));
        }
        Ok(Typed(result, self.b.call(callee, signature, &arguments)[..].into()))
    }

    /// Reads the callee's parameter types, if they are given. If it is variadic, returns how many
    /// scalars come before the `...`.
    fn named_parameters(&mut self) -> Result<Option<u32>> {
        let (mut count, mut named) = (0, None);
        if self.p.eat(b'(') {
            self.p.list(b')', |p| {
                if p.eat_word("...") {
                    named = Some(count);
                } else {
                    let ty = p.ty()?;
                    count += p.types.leaves(ty)?.len() as u32;
                }
                Ok(())
            })?;
        }
        Ok(named)
    }

    /// Reads the arguments, whose types go into `signature`, and the attributes after them.
    pub(super) fn arguments(&mut self, signature: &mut Signature) -> Result<Arguments> {
        let mut arguments = Arguments::new();
        self.p.expect(b'(')?;
        let mut has_more = !self.p.is_at(b')');
        while has_more {
            let ty = self.p.parameter(signature)?;
            arguments.extend(self.parts(ty)?);
            has_more = self.p.eat(b',');
        }
        self.p.expect(b')')?;
        self.call_attributes().map(|()| arguments)
    }

    pub(super) fn call_attributes(&mut self) -> Result<()> {
        self.p.function_attributes(Site::CallIn(self.global), self.b.line)
    }

    /// Empty assembly only stops a compiler from moving or merging things, which we never do.
    fn inline_assembly(&mut self, result: Ty) -> Result<Typed> {
        let keyword = self.p.advance();
        while matches!(self.p.word(), b"sideeffect" | b"alignstack" | b"inteldialect" | b"unwind") {
            self.p.advance();
        }
        let template = self.p.expect_kind(Kind::String, "the assembly")?.unescaped();
        if !template.trim_ascii().is_empty() {
            return Err(self.p.unsupported(keyword, "inline assembly that is not empty is"));
        }
        self.p.expect(b',')?;
        let constraints = self.p.expect_kind(Kind::String, "the constraints")?.text;
        let arguments = self.arguments(&mut Signature::new())?;
        // `asm("" : "+r"(x))` hides a value from the optimiser.
        let operands = constraints
            .split(|&byte| byte == b',')
            .filter(|constraint| !constraint.starts_with(b"~"));
        let is_identity = operands.eq([&b"=r"[..], b"0"]);
        match arguments[..] {
            _ if result == Ty::VOID => Ok(Typed::void()),
            [value] if is_identity && result.scalar() == Some(self.b.function.ty(value)) => {
                Ok(Typed::scalar(result, value))
            }
            _ => Err(self.p.unsupported(keyword, "inline assembly with outputs is")),
        }
    }
}
