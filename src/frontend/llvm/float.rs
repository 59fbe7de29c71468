//! Floating-point instructions. What the machine lacks calls libgcc or libm, as in llc's code.

use alloc::format;
use alloc::string::String;

use super::body::{Body, Typed};
use super::expand::Sign;
use super::types::Ty;
use crate::error::{Result, error};
use crate::ir::{BinOp, Cond, Conversion, Flag, FloatCond, FloatOp, Op, Promises, Type, Value};

/// An `fp128` is held and passed just as the integer with its bits.
pub(super) const QUAD: Type = Type::I128;

/// An encoding of IEEE 754.
#[derive(Clone, Copy)]
pub(super) struct Format {
    fraction_bits: u32,
    exponent_bits: u32,
    /// As in the names of libgcc's functions.
    pub(super) mode: &'static str,
    /// As in the names of libm's functions.
    suffix: &'static str,
}

impl Format {
    /// `ty` is that of a value that LLVM takes for a float.
    pub(super) fn of(ty: Type) -> Self {
        let (fraction_bits, mode, suffix) = match ty {
            Type::F32 => (23, "sf", "f"),
            Type::F64 => (52, "df", ""),
            _ => (112, "tf", "l"),
        };
        Self { fraction_bits, exponent_bits: ty.bits() - 1 - fraction_bits, mode, suffix }
    }

    pub(super) fn sign_bit(self) -> i128 {
        1 << (self.fraction_bits + self.exponent_bits)
    }

    pub(super) fn least_normal(self) -> i128 {
        1 << self.fraction_bits
    }

    pub(super) fn infinity(self) -> i128 {
        ((1 << self.exponent_bits) - 1) << self.fraction_bits
    }

    pub(super) fn quiet_nan(self) -> i128 {
        self.infinity() | 1 << (self.fraction_bits - 1)
    }

    /// Infinity if that is too large.
    pub(super) fn power_of_two(self, log2: u32) -> i128 {
        let bias = (1 << (self.exponent_bits - 1)) - 1;
        (i128::from(bias + log2) << self.fraction_bits).min(self.infinity())
    }
}

impl Body<'_, '_> {
    fn float_operand(&mut self) -> Result<(Ty, Value)> {
        let span = self.p.token.span();
        let (ty, value) = self.typed_value()?;
        if !ty.is_float() {
            let name = self.p.types.name(ty);
            return Err(
                error!(InvalidIr, "expected a floating-point type, found `{name}`").at(span)
            );
        }
        Ok((ty, value))
    }

    fn float_operands(&mut self) -> Result<(Ty, [Value; 2])> {
        let (ty, a) = self.float_operand()?;
        self.p.expect(b',')?;
        Ok((ty, [a, self.value(ty)?]))
    }

    pub(super) fn fneg(&mut self) -> Result<Typed> {
        let (ty, a) = self.float_operand()?;
        Ok(Typed::scalar(ty, self.arithmetic(FloatOp::Neg, &[a])))
    }

    pub(super) fn float_binary(&mut self, op: FloatOp) -> Result<Typed> {
        let (ty, operands) = self.float_operands()?;
        Ok(Typed::scalar(ty, self.arithmetic(op, &operands)))
    }

    pub(super) fn frem(&mut self) -> Result<Typed> {
        let (ty, operands) = self.float_operands()?;
        Ok(Typed::scalar(ty, self.call_libm("fmod", &operands, self.type_of(operands[0]))))
    }

    /// Calls the variant of a function that takes the type of the first argument.
    pub(super) fn call_libm(&mut self, stem: &str, arguments: &[Value], result: Type) -> Value {
        self.call_library(&self.libm_name(stem, arguments[0]), arguments, result)
    }

    pub(super) fn libm_name(&self, stem: &str, argument: Value) -> String {
        [stem, Format::of(self.type_of(argument)).suffix].concat()
    }

    /// The operands have one type, and are as many as `op` takes.
    pub(super) fn arithmetic(&mut self, op: FloatOp, operands: &[Value]) -> Value {
        if self.type_of(operands[0]) != QUAD {
            return self.b.float(op, operands);
        }
        let function = match op {
            FloatOp::Add => "__addtf3",
            FloatOp::Sub => "__subtf3",
            FloatOp::Mul => "__multf3",
            FloatOp::Div => "__divtf3",
            FloatOp::MulAdd => "fmal",
            FloatOp::MulSub => unreachable!("only `fused` makes this, and only for the machine"),
            FloatOp::Sqrt => "sqrtl",
            FloatOp::Rint => "rintl",
            FloatOp::MinNum => "fminl",
            FloatOp::MaxNum => "fmaxl",
            FloatOp::Neg | FloatOp::Abs | FloatOp::CopySign => return self.set_sign(op, operands),
        };
        self.call_library(function, operands, QUAD)
    }

    /// `a * b + c`, rounded once. clang writes a subtraction as the addition of an `fneg`.
    pub(super) fn fused(&mut self, [a, b, c]: [Value; 3]) -> Value {
        let function = &self.b.function;
        match function.producer(c).map(|(_, inst)| (inst.op, function.list(inst.operands))) {
            Some((Op::Float(FloatOp::Neg), &[negated])) => {
                self.b.float(FloatOp::MulSub, &[a, b, negated])
            }
            _ => self.arithmetic(FloatOp::MulAdd, &[a, b, c]),
        }
    }

    fn set_sign(&mut self, op: FloatOp, operands: &[Value]) -> Value {
        let a = operands[0];
        let sign = Format::of(self.type_of(operands[0])).sign_bit();
        if op == FloatOp::Neg {
            return self.with_constant(BinOp::Xor, a, sign);
        }
        let magnitude = self.with_constant(BinOp::And, a, !sign);
        operands.get(1).map_or(magnitude, |&b| {
            let sign = self.with_constant(BinOp::And, b, sign);
            self.b.binary(BinOp::Or, magnitude, sign)
        })
    }

    pub(super) fn fcmp(&mut self) -> Result<Typed> {
        let word = self.p.word();
        let cond = condition(self.p.word());
        if cond.is_none() && !matches!(word, b"true" | b"false") {
            return Err(self.p.expected("a condition such as `oeq`, `ult` or `uno`"));
        }
        self.p.advance();
        let (_, [a, b]) = self.float_operands()?;
        let holds = match cond {
            Some(cond) => self.float_comparison(cond, a, b),
            None => self.b.constant(Type::I1, (word == b"true").into()),
        };
        Ok(Typed::scalar(Ty::I1, holds))
    }

    pub(super) fn float_comparison(&mut self, cond: FloatCond, a: Value, b: Value) -> Value {
        use FloatCond::*;
        if self.type_of(a) != QUAD {
            return self.b.compare_floats(cond, a, b);
        }
        // Each function answers as `memcmp` does, and for a NaN so that its own relation fails.
        let (function, relation) = match cond {
            Oeq => ("__eqtf2", Cond::Eq),
            Une => ("__netf2", Cond::Ne),
            Olt => ("__lttf2", Cond::Slt),
            Uge => ("__lttf2", Cond::Sge),
            Ole => ("__letf2", Cond::Sle),
            Ugt => ("__letf2", Cond::Sgt),
            Ogt => ("__gttf2", Cond::Sgt),
            Ule => ("__gttf2", Cond::Sle),
            Oge => ("__getf2", Cond::Sge),
            Ult => ("__getf2", Cond::Slt),
            Ord => ("__unordtf2", Cond::Eq),
            Uno => ("__unordtf2", Cond::Ne),
            One => return self.two_comparisons(BinOp::And, [Ord, Une], a, b),
            Ueq => return self.two_comparisons(BinOp::Or, [Uno, Oeq], a, b),
        };
        let answer = self.call_library(function, &[a, b], Type::I32);
        self.compare_with(relation, answer, 0)
    }

    fn two_comparisons(&mut self, op: BinOp, conds: [FloatCond; 2], a: Value, b: Value) -> Value {
        let [first, second] = conds.map(|cond| self.float_comparison(cond, a, b));
        self.b.binary(op, first, second)
    }

    /// `fpext`, `fptrunc`, and the conversions to and from integers.
    pub(super) fn conversion(&mut self, keyword: &[u8], promises: Promises) -> Result<Typed> {
        let (from, value) = self.typed_value()?;
        self.p.expect_word("to")?;
        let (to, scalar) = self.p.scalar_type()?;
        let are_floats = from.is_float() && to.is_float();
        let bits = self.type_of(value).bits();
        let result = match keyword {
            b"fpext" if are_floats && bits < scalar.bits() => self.in_precision(value, scalar),
            b"fptrunc" if are_floats && bits > scalar.bits() => self.in_precision(value, scalar),
            b"fptosi" | b"fptoui" if from.is_float() && to.is_int() => {
                let sign = if keyword == b"fptosi" { Sign::Signed } else { Sign::Unsigned };
                self.float_to_integer(sign, value, scalar)
            }
            b"sitofp" | b"uitofp" if from.is_int() && to.is_float() => {
                let is_signed = keyword == b"sitofp" || promises.has(Flag::NonNegative);
                self.integer_to_float(
                    if is_signed { Sign::Signed } else { Sign::Unsigned },
                    value,
                    scalar,
                )
            }
            _ => return Err(self.impossible_cast(keyword, from, to)),
        };
        Ok(Typed::scalar(to, result))
    }

    fn in_precision(&mut self, value: Value, to: Type) -> Value {
        let from = self.type_of(value);
        if from != QUAD && to != QUAD {
            return self.b.convert(Conversion::Precision, value, to);
        }
        let verb = if from.bits() < to.bits() { "extend" } else { "trunc" };
        let function = format!("__{verb}{}{}2", Format::of(from).mode, Format::of(to).mode);
        self.call_library(&function, &[value], to)
    }

    pub(super) fn float_to_integer(&mut self, sign: Sign, value: Value, to: Type) -> Value {
        if self.type_of(value) != QUAD {
            return self.b.convert(
                sign.pick(Conversion::ToSigned, Conversion::ToUnsigned),
                value,
                to,
            );
        }
        let (ty, mode) = libgcc_integer(to);
        let integer =
            self.call_library(&format!("__fix{}tf{mode}", sign.pick("", "uns")), &[value], ty);
        self.resized(integer, to, sign.extension())
    }

    fn integer_to_float(&mut self, sign: Sign, value: Value, to: Type) -> Value {
        if to != QUAD {
            let conversion = sign.pick(Conversion::FromSigned, Conversion::FromUnsigned);
            return self.b.convert(conversion, value, to);
        }
        let (ty, mode) = libgcc_integer(self.type_of(value));
        let integer = self.resized(value, ty, sign.extension());
        self.call_library(&format!("__float{}{mode}tf", sign.pick("", "un")), &[integer], QUAD)
    }
}

/// The narrowest of libgcc's integers that holds `ty`, and its name there.
fn libgcc_integer(ty: Type) -> (Type, &'static str) {
    match ty.bits() {
        ..=32 => (Type::I32, "si"),
        33..=64 => (Type::I64, "di"),
        _ => (Type::I128, "ti"),
    }
}

fn condition(word: &[u8]) -> Option<FloatCond> {
    Some(match word {
        b"oeq" => FloatCond::Oeq,
        b"one" => FloatCond::One,
        b"olt" => FloatCond::Olt,
        b"ole" => FloatCond::Ole,
        b"ogt" => FloatCond::Ogt,
        b"oge" => FloatCond::Oge,
        b"ord" => FloatCond::Ord,
        b"ueq" => FloatCond::Ueq,
        b"une" => FloatCond::Une,
        b"ult" => FloatCond::Ult,
        b"ule" => FloatCond::Ule,
        b"ugt" => FloatCond::Ugt,
        b"uge" => FloatCond::Uge,
        b"uno" => FloatCond::Uno,
        _ => return None,
    })
}
