//! What each intrinsic's name stands for.

use super::bits::Bits;
use super::float::Float;
use super::integer::{Checked, Integer};
use super::machine::{self, Machine};
use super::memory::{Kind, Transfer};
use crate::frontend::llvm::expand::Sign::{Signed, Unsigned};
use crate::ir::{BitOp, Cond, FloatOp};
use crate::isa::Opcode;

#[derive(Clone, Copy)]
pub(super) enum Intrinsic<'a> {
    /// Only informs an optimiser or a debugger.
    Hint,
    /// Yields its first argument.
    Identity,
    /// Yields a handle that only a hint takes.
    Invariant,
    /// Asks whether to make a check. Unless the optimiser has decided otherwise, the answer is yes.
    Allow,
    IsConstant,
    ObjectSize,
    Trap,
    Memory(Transfer),
    Bits(Bits),
    Integer(Integer),
    Float(Float<'a>),
    Machine(Machine),
}

/// `name` is what follows `llvm.`.
pub(super) fn find(name: &[u8]) -> Option<Intrinsic<'_>> {
    let stem = stem(name);
    general(stem)
        .or_else(|| integer(stem).map(Intrinsic::Integer))
        .or_else(|| bits(stem).map(Intrinsic::Bits))
        .or_else(|| float(stem).map(Intrinsic::Float))
        .or_else(|| machine(stem).map(Intrinsic::Machine))
}

/// A name without the types at its end, such as `.p0.i64`.
fn stem(mut name: &[u8]) -> &[u8] {
    while let Some(dot) = name.iter().rposition(|&byte| byte == b'.')
        && let [b'i' | b'f' | b'p' | b'v', b'0'..=b'9', ..] | b"bf16" = &name[dot + 1..]
    {
        name = &name[..dot];
    }
    name
}

#[rustfmt::skip]
fn general(stem: &[u8]) -> Option<Intrinsic<'_>> {
    let transfer = |kind, must_inline| Intrinsic::Memory(Transfer { kind, must_inline });
    Some(match stem {
        b"lifetime.start" | b"lifetime.end" | b"invariant.end" | b"assume" | b"donothing"
        | b"sideeffect" | b"prefetch" | b"fake.use" | b"var.annotation" | b"pseudoprobe"
        | b"dbg.value" | b"dbg.declare" | b"dbg.assign" | b"dbg.label"
        | b"experimental.noalias.scope.decl" => Intrinsic::Hint,
        b"expect" | b"expect.with.probability" | b"annotation" | b"ptr.annotation"
        | b"launder.invariant.group" | b"strip.invariant.group" | b"arithmetic.fence" => {
            Intrinsic::Identity
        }
        b"invariant.start" => Intrinsic::Invariant,
        b"allow.ubsan.check" | b"allow.runtime.check" => Intrinsic::Allow,
        b"is.constant" => Intrinsic::IsConstant,
        b"objectsize" => Intrinsic::ObjectSize,
        b"trap" | b"ubsantrap" => Intrinsic::Trap,
        b"memcpy" => transfer(Kind::Copy, false),
        b"memcpy.inline" => transfer(Kind::Copy, true),
        b"memmove" => transfer(Kind::Move, false),
        b"memset" => transfer(Kind::Set, false),
        b"memset.inline" => transfer(Kind::Set, true),
        _ => return None,
    })
}

fn integer(stem: &[u8]) -> Option<Integer> {
    Some(match stem {
        b"smax" => Integer::Extremum(Cond::Sgt),
        b"smin" => Integer::Extremum(Cond::Slt),
        b"umax" => Integer::Extremum(Cond::Ugt),
        b"umin" => Integer::Extremum(Cond::Ult),
        b"abs" => Integer::Abs,
        b"scmp" => Integer::Order(Signed),
        b"ucmp" => Integer::Order(Unsigned),
        b"ptrmask" => Integer::Mask,
        b"sadd.with.overflow" => Integer::WithOverflow(Checked::Add, Signed),
        b"uadd.with.overflow" => Integer::WithOverflow(Checked::Add, Unsigned),
        b"ssub.with.overflow" => Integer::WithOverflow(Checked::Sub, Signed),
        b"usub.with.overflow" => Integer::WithOverflow(Checked::Sub, Unsigned),
        b"smul.with.overflow" => Integer::WithOverflow(Checked::Mul, Signed),
        b"umul.with.overflow" => Integer::WithOverflow(Checked::Mul, Unsigned),
        b"sadd.sat" => Integer::Saturating(Checked::Add, Signed),
        b"uadd.sat" => Integer::Saturating(Checked::Add, Unsigned),
        b"ssub.sat" => Integer::Saturating(Checked::Sub, Signed),
        b"usub.sat" => Integer::Saturating(Checked::Sub, Unsigned),
        b"sshl.sat" => Integer::Saturating(Checked::Shl, Signed),
        b"ushl.sat" => Integer::Saturating(Checked::Shl, Unsigned),
        _ => return None,
    })
}

fn bits(stem: &[u8]) -> Option<Bits> {
    Some(match stem {
        b"ctlz" => Bits::Zeros(BitOp::LeadingZeros),
        b"cttz" => Bits::Zeros(BitOp::TrailingZeros),
        b"ctpop" => Bits::Ones,
        b"bswap" => Bits::Mirror(BitOp::SwapBytes),
        b"bitreverse" => Bits::Mirror(BitOp::Reverse),
        b"fshl" => Bits::FunnelLeft,
        b"fshr" => Bits::FunnelRight,
        _ => return None,
    })
}

#[rustfmt::skip]
fn float(stem: &[u8]) -> Option<Float<'_>> {
    let name = core::str::from_utf8(stem).ok()?;
    Some(match stem {
        b"fabs" => Float::Op(FloatOp::Abs),
        b"copysign" => Float::Op(FloatOp::CopySign),
        b"sqrt" => Float::Op(FloatOp::Sqrt),
        b"rint" => Float::Op(FloatOp::Rint),
        b"minnum" => Float::Op(FloatOp::MinNum),
        b"maxnum" => Float::Op(FloatOp::MaxNum),
        b"minimum" => Float::Extremum(FloatOp::MinNum),
        b"maximum" => Float::Extremum(FloatOp::MaxNum),
        b"minimumnum" => Float::ExtremumNumber(FloatOp::MinNum),
        b"maximumnum" => Float::ExtremumNumber(FloatOp::MaxNum),
        b"fma" => Float::Fused,
        b"fmuladd" => Float::MulAdd,
        b"canonicalize" => Float::Canonicalize,
        b"is.fpclass" => Float::IsClass,
        b"fptosi.sat" => Float::Saturating(Signed),
        b"fptoui.sat" => Float::Saturating(Unsigned),
        b"powi" => Float::Powi,
        b"ldexp" => Float::Ldexp,
        b"frexp" => Float::Frexp,
        b"modf" => Float::Modf,
        b"sincos" => Float::Sincos,
        b"floor" | b"ceil" | b"trunc" | b"nearbyint" | b"round" | b"roundeven"
        | b"exp" | b"exp2" | b"exp10" | b"log" | b"log2" | b"log10" | b"sin" | b"cos" | b"tan"
        | b"asin" | b"acos" | b"atan" | b"sinh" | b"cosh" | b"tanh" => Float::Libm(name, 1),
        b"pow" | b"atan2" => Float::Libm(name, 2),
        b"lrint" | b"llrint" | b"lround" | b"llround" => Float::LibmToLong(name),
        _ => return None,
    })
}

fn machine(stem: &[u8]) -> Option<Machine> {
    Some(match stem {
        b"debugtrap" => Machine::Breakpoint,
        b"clear_cache" => Machine::ClearCache,
        b"get.rounding" => Machine::GetRounding,
        b"set.rounding" => Machine::SetRounding,
        _ => machine::builtin(Opcode::from_mnemonic(stem.strip_prefix(b"loongarch.")?)?)?,
    })
}
