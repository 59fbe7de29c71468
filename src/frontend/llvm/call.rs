//! `call`, of a function or of empty inline assembly.

use smallvec::SmallVec;

use super::attribute::Site;
use super::body::{Body, Parts, Typed};
use super::function::Parameter;
use super::lexer::Kind;
use super::treatment::{self, Treatment};
use super::types::Ty;
use super::wide;
use crate::error::{Result, error};
use crate::ir::function::Def;
use crate::ir::{CallKind, Param, Signature, Type, Value};

pub(super) type Arguments = SmallVec<[Value; 8]>;

impl Body<'_, '_> {
    /// After `tail`, `musttail` or `notail`.
    pub(super) fn marked_call(&mut self, marker: &[u8]) -> Result<Typed> {
        self.p.expect_word("call")?;
        self.call(match marker {
            b"tail" => CallKind::Tail,
            b"musttail" => CallKind::MustTail,
            _ => CallKind::Plain,
        })
    }

    pub(super) fn call(&mut self, kind: CallKind) -> Result<Typed> {
        self.p.flags()?;
        self.p.calling_convention()?;
        let (attributes, _) = self.p.value_attributes()?;
        let span = self.p.token.span();
        let result = self.p.ty()?;
        let mut signature = Signature { named: self.named_parameters()?, ..Signature::new() };
        if self.p.token.kind == Kind::Global && self.p.token.text.starts_with(b"llvm.") {
            return self.any_intrinsic(result);
        }
        if self.p.word() == b"asm" {
            return self.inline_assembly(result);
        }
        let leaves = self.p.types.leaves(result).map_err(|error| error.at(span))?;
        signature.results.extend(leaves.iter().map(|&(ty, _)| Param { ty, ..attributes }));
        let slots = self.b.function.slots.len();
        let callee = self.value(Ty::PTR)?;
        let arguments = self.arguments_passed(&mut signature)?;
        // A copy for `byval`, or of a wide integer, is in our frame, which must then outlive the call.
        let kind = match kind {
            _ if slots == self.b.function.slots.len() => kind,
            CallKind::MustTail => {
                return Err(error!(
                    Unsupported,
                    "`musttail` with `byval`, or with an integer of more than 128 bits, is not supported"
                ));
            }
            _ => CallKind::Plain,
        };
        Ok(Typed(result, self.b.call_as(kind, callee, signature, &arguments)[..].into()))
    }

    /// The last part of its name is the type that it works on.
    fn any_intrinsic(&mut self, result: Ty) -> Result<Typed> {
        match self.p.token.text.rsplit(|&byte| byte == b'.').next().unwrap_or_default() {
            [b'v', b'1'..=b'9', ..] => Err(self
                .p
                .unsupported(self.p.token, "vectors are")
                .with_help("pass `-mno-lsx` to clang")),
            ty if wide::bits(ty).is_some() => self.wide_intrinsic(result),
            _ => self.frame_intrinsic(result).unwrap_or_else(|| self.intrinsic(result)),
        }
    }

    /// Reads the callee's parameter types, if they are given. If it is variadic, returns how many
    /// scalars come before the `...`.
    fn named_parameters(&mut self) -> Result<Option<u32>> {
        let mut count = 0_u32;
        let mut named = None;
        if self.p.eat(b'(') {
            self.p.list(b')', |p| {
                if p.eat_word("...") {
                    named = Some(count);
                } else {
                    let ty = p.ty()?;
                    count = count.saturating_add(p.types.pieces(ty)?.len() as u32);
                }
                Ok(())
            })?;
        }
        Ok(named)
    }

    /// Reads the arguments of an intrinsic or of assembly, and skips the attributes after them.
    pub(super) fn arguments(&mut self, signature: &mut Signature) -> Result<Arguments> {
        let arguments =
            self.argument_list(signature, |this, parameter| this.parts(parameter.ty))?;
        self.skip_call_attributes(b"").map(|()| arguments)
    }

    /// Reads the arguments of a function, and returns what the calling convention passes for them.
    /// The attributes after them go to the instruction that is added next.
    pub(super) fn arguments_passed(&mut self, signature: &mut Signature) -> Result<Arguments> {
        let arguments =
            self.argument_list(signature, |this, Parameter { ty, pieces, attributes, copied }| {
                if let Some(copied) = copied {
                    let copy = this.by_value(copied, 1 << attributes.align_log2)?;
                    return Ok(Parts::from_slice(&[copy]));
                }
                let parts = this.parts(ty)?;
                if parts.len() == pieces.len() {
                    return Ok(parts);
                }
                Ok(this.passed(&pieces, &parts, attributes.extension))
            })?;
        let next_inst = self.b.function.insts.len() as u32;
        self.call_attributes(Site::Call(self.global, next_inst), b"").map(|()| arguments)
    }

    /// The types go into `signature`, and `value` reads what follows each.
    fn argument_list(
        &mut self,
        signature: &mut Signature,
        value: impl Fn(&mut Self, Parameter) -> Result<Parts>,
    ) -> Result<Arguments> {
        let mut arguments = Arguments::new();
        self.p.expect(b'(')?;
        let mut has_more = !self.p.is_at(b')');
        while has_more {
            if self.p.word() == b"..." {
                return Err(self.p.unsupported(self.p.token, "passing on variadic arguments is"));
            }
            let parameter = self.p.parameter(signature)?;
            arguments.extend(value(self, parameter)?);
            self.check_expansion()?;
            has_more = self.p.eat(b',');
        }
        self.p.expect(b')')?;
        // The stack protector counts these, though an intrinsic may become plain loads and stores.
        for &argument in &arguments {
            if let Def::Slot(slot, _) = self.b.function.def(argument) {
                self.b.function.slots[slot as usize].is_passed_on = true;
            }
        }
        Ok(arguments)
    }

    /// Reads an address, and returns that of a copy of what is there.
    fn by_value(&mut self, ty: Ty, align: u32) -> Result<Value> {
        let layout = self.p.types.layout(ty)?;
        let original = self.value(Ty::PTR)?;
        let copy = self.b.stack_slot(layout.size, align.max(layout.align.min(1 << 24) as u32));
        let memcpy = self.p.library_function("memcpy");
        let size = self.b.constant(Type::I64, layout.size.into());
        let memcpy = self.b.address_of(memcpy);
        let signature = Signature::new().param(Type::PTR).param(Type::PTR).param(Type::I64);
        self.b.call(memcpy, signature, &[copy, original, size]);
        Ok(copy)
    }

    /// Reads the attributes and operand bundles after a call's arguments.
    fn call_attributes(&mut self, site: Site, callee: &[u8]) -> Result<()> {
        self.p.attributes(site)?;
        if !self.p.is_at(b'[') {
            return Ok(());
        }
        match treatment::operand_bundles(callee) {
            Treatment::Refused(what) => Err(self.p.unsupported(self.p.peek(), what)),
            Treatment::Honoured(()) | Treatment::Ignored => self.p.skip_brackets(),
        }
    }

    pub(super) fn skip_call_attributes(&mut self, callee: &[u8]) -> Result<()> {
        self.call_attributes(Site::Intrinsic, callee)
    }

    /// `asm goto`, which cannot go anywhere but on if it is empty.
    pub(super) fn callbr(&mut self) -> Result<Typed> {
        let (_, result) = (self.p.value_attributes()?, self.p.ty()?);
        if self.p.word() != b"asm" {
            return Err(self.p.unsupported(self.p.token, "`callbr` of anything but assembly is"));
        }
        let outputs = self.inline_assembly(result)?;
        self.p.expect_word("to")?;
        self.p.expect_word("label")?;
        let next = self.block()?;
        self.b.jump(next, &[]);
        self.p.skip_brackets().map(|()| outputs)
    }
}
