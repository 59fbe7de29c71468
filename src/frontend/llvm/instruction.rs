//! The dispatch on an instruction's keyword, and the instructions that only compute.

use core::cmp::Ordering;
use core::ops::Range;

use super::body::{Body, Typed};
use super::lexer::{Kind, Token};
use super::types::Ty;
use crate::error::{Error, Result, error};
use crate::ir::{BinOp, CallKind, Cast, Cond, FloatOp, Promises, Type, Value};

impl Body<'_, '_> {
    pub(super) fn instruction(&mut self) -> Result<Typed> {
        let keyword = self.p.expect_kind(Kind::Word, "an instruction")?;
        let promises = self.p.flags()?;
        match keyword.text {
            b"load" => self.load(),
            b"store" => self.store(),
            b"getelementptr" => self.element_address(),
            b"alloca" => self.alloca(),
            b"atomicrmw" => self.atomicrmw(),
            b"cmpxchg" => self.cmpxchg(),
            b"fence" => self.fence(),
            b"call" => self.call(CallKind::Plain),
            b"tail" | b"musttail" | b"notail" => self.marked_call(keyword.text),
            b"callbr" => self.callbr(),
            b"va_arg" => self.va_arg(),
            b"indirectbr" => self.indirectbr(),
            b"ret" => self.ret(),
            b"br" => self.br(),
            b"switch" => self.switch(),
            b"phi" => self.phi(keyword),
            b"unreachable" => {
                self.b.unreachable();
                Ok(Typed::void())
            }
            b"icmp" => self.icmp(promises),
            b"fadd" => self.float_binary(FloatOp::Add),
            b"fsub" => self.float_binary(FloatOp::Sub),
            b"fmul" => self.float_binary(FloatOp::Mul),
            b"fdiv" => self.float_binary(FloatOp::Div),
            b"frem" => self.frem(),
            b"fneg" => self.fneg(),
            b"fcmp" => self.fcmp(),
            b"fpext" | b"fptrunc" | b"fptosi" | b"fptoui" | b"sitofp" | b"uitofp" => {
                self.conversion(keyword.text, promises)
            }
            b"select" => self.select(),
            b"freeze" => self.typed_parts(),
            b"extractvalue" => self.extractvalue(),
            b"insertvalue" => self.insertvalue(),
            b"trunc" | b"zext" | b"sext" | b"bitcast" | b"ptrtoint" | b"ptrtoaddr"
            | b"inttoptr" => self.cast(keyword.text, promises),
            name => match binary_op(name) {
                Some(op) if self.p.is_at_wide_type() => self.wide_binary(op, keyword),
                Some(op) => self.binary(op).inspect(|_| *self.b.promises() = promises),
                None => Err(self.refusal(keyword)),
            },
        }
    }

    fn refusal(&self, keyword: Token<'_>) -> Error {
        let what = match keyword.text {
            b"extractelement" | b"insertelement" | b"shufflevector" => {
                return self
                    .p
                    .unsupported(keyword, "vectors are")
                    .with_help("pass `-mno-lsx` to clang");
            }
            b"invoke" | b"landingpad" | b"resume" | b"catchswitch" | b"catchpad" | b"catchret"
            | b"cleanuppad" | b"cleanupret" => "exceptions are",
            b"addrspacecast" => "address spaces are",
            _ => {
                return error!(Syntax, "`{}` is not an instruction", self.p.spelling(keyword))
                    .at(keyword.span());
            }
        };
        self.p.unsupported(keyword, what)
    }

    /// `TYPE a, b`
    fn two_operands(&mut self) -> Result<(Ty, Value, Value)> {
        let span = self.p.token.span();
        let (ty, a) = self.typed_value()?;
        if ty.is_float() {
            let name = self.p.types.name(ty);
            return Err(error!(InvalidIr, "expected an integer type, found `{name}`").at(span));
        }
        self.p.expect(b',')?;
        Ok((ty, a, self.value(ty)?))
    }

    fn binary(&mut self, op: BinOp) -> Result<Typed> {
        let (ty, a, b) = self.two_operands()?;
        Ok(Typed::scalar(ty, self.b.binary(op, a, b)))
    }

    fn icmp(&mut self, promises: Promises) -> Result<Typed> {
        let cond = match self.p.word() {
            b"eq" => Cond::Eq,
            b"ne" => Cond::Ne,
            b"slt" => Cond::Slt,
            b"sle" => Cond::Sle,
            b"sgt" => Cond::Sgt,
            b"sge" => Cond::Sge,
            b"ult" => Cond::Ult,
            b"ule" => Cond::Ule,
            b"ugt" => Cond::Ugt,
            b"uge" => Cond::Uge,
            _ => return Err(self.p.expected("a condition such as `eq`, `slt` or `uge`")),
        };
        self.p.advance();
        if self.p.is_at_wide_type() {
            return self.wide_compare(cond);
        }
        let (_, a, b) = self.two_operands()?;
        let result = self.b.compare(cond, a, b);
        *self.b.promises() = promises;
        Ok(Typed::scalar(Ty::I1, result))
    }

    fn select(&mut self) -> Result<Typed> {
        let condition = self.value_of_type(Ty::I1)?;
        self.p.expect(b',')?;
        let Typed(ty, then) = self.typed_parts()?;
        self.p.expect(b',')?;
        self.p.expect_type(ty)?;
        let otherwise = self.parts(ty)?;
        Ok(Typed(
            ty,
            then.into_iter().zip(otherwise).map(|(a, b)| self.b.select(condition, a, b)).collect(),
        ))
    }

    fn cast(&mut self, keyword: &[u8], promises: Promises) -> Result<Typed> {
        if self.p.is_at_wide_type() {
            let operand = self.typed_parts()?;
            self.p.expect_word("to")?;
            return self.wide_cast(keyword, operand);
        }
        let (from, value) = self.typed_value()?;
        self.p.expect_word("to")?;
        if self.p.is_at_wide_type() {
            return self.wide_cast(keyword, Typed::scalar(from, value));
        }
        let (ty, to) = self.p.scalar_type()?;
        if (from.is_float() || ty.is_float()) && keyword != b"bitcast" {
            return Err(self.impossible_cast(keyword, from, ty));
        }
        let result = match keyword {
            b"trunc" => self.b.cast(Cast::Trunc, value, to),
            b"zext" => self.b.cast(Cast::ZExt, value, to),
            b"sext" => self.b.cast(Cast::SExt, value, to),
            b"bitcast" => self.b.cast(Cast::Bitcast, value, to),
            _ => self.resized(value, to, Cast::ZExt),
        };
        if matches!(keyword, b"trunc" | b"zext") {
            *self.b.promises() = promises;
        }
        Ok(Typed::scalar(ty, result))
    }

    pub(super) fn impossible_cast(&self, keyword: &[u8], from: Ty, to: Ty) -> Error {
        let from = self.p.types.name(from);
        let to = self.p.types.name(to);
        error!(InvalidIr, "`{}` cannot turn `{from}` into `{to}`", keyword.escape_ascii())
    }

    /// `value` as type `to`: truncated, unchanged or widened by `extend`.
    pub(super) fn resized(&mut self, value: Value, to: Type, extend: Cast) -> Value {
        match self.b.function.ty(value).bits().cmp(&to.bits()) {
            Ordering::Less => self.b.cast(extend, value, to),
            Ordering::Equal => self.reinterpreted(value, to),
            Ordering::Greater => self.b.cast(Cast::Trunc, value, to),
        }
    }

    /// The same bits, as type `to`.
    pub(super) fn reinterpreted(&mut self, value: Value, to: Type) -> Value {
        if self.b.function.ty(value) == to { value } else { self.b.cast(Cast::Bitcast, value, to) }
    }

    fn extractvalue(&mut self) -> Result<Typed> {
        let Typed(ty, parts) = self.typed_parts()?;
        let (member, range) = self.member_path(ty)?;
        Ok(Typed(member, parts[range].into()))
    }

    fn insertvalue(&mut self) -> Result<Typed> {
        let Typed(ty, mut parts) = self.typed_parts()?;
        self.p.expect(b',')?;
        let Typed(given, new) = self.typed_parts()?;
        let (member, range) = self.member_path(ty)?;
        if given != member {
            return Err(error!(
                InvalidIr,
                "the member has type `{}`, not `{}`",
                self.p.types.name(member),
                self.p.types.name(given)
            ));
        }
        parts[range].copy_from_slice(&new);
        Ok(Typed(ty, parts))
    }

    /// Reads `, 1, 0`. Returns that member's type, and which of the aggregate's scalars it holds.
    fn member_path(&mut self, aggregate: Ty) -> Result<(Ty, Range<usize>)> {
        let mut ty = aggregate;
        let mut first = 0;
        self.p.expect(b',')?;
        loop {
            let index = self.p.number()?;
            let (member, _) = self.p.types.member(ty, index)?;
            for before in 0..index {
                let (sibling, _) = self.p.types.member(ty, before)?;
                first += self.p.types.leaves(sibling)?.len();
            }
            ty = member;
            if !self.p.eat_operand_comma() {
                return Ok((ty, first..first + self.p.types.leaves(ty)?.len()));
            }
        }
    }
}

fn binary_op(keyword: &[u8]) -> Option<BinOp> {
    Some(match keyword {
        b"add" => BinOp::Add,
        b"sub" => BinOp::Sub,
        b"mul" => BinOp::Mul,
        b"udiv" => BinOp::UDiv,
        b"sdiv" => BinOp::SDiv,
        b"urem" => BinOp::URem,
        b"srem" => BinOp::SRem,
        b"and" => BinOp::And,
        b"or" => BinOp::Or,
        b"xor" => BinOp::Xor,
        b"shl" => BinOp::Shl,
        b"lshr" => BinOp::LShr,
        b"ashr" => BinOp::AShr,
        _ => return None,
    })
}
