//! Arithmetic, comparisons and conversions of `float` and `double`.

use smallvec::SmallVec;

use super::Selector;
use super::insts::{In, Src};
use super::value::{Known, ValueRegs};
use crate::atomic::Extension;
use crate::ir::{Classes, Conversion, FloatCond, FloatOp, Type, Value};
use crate::isa::Opcode as O;

/// By bit of `Classes`: the bit that `fclass` sets.
const FCLASS_BITS: [u32; Classes::COUNT as usize] = [0, 1, 2, 3, 4, 5, 9, 8, 7, 6];

pub(super) fn by_precision<T>([single, double]: [T; 2], ty: Type) -> T {
    if ty.lane_bits() == 32 { single } else { double }
}

/// The mirror image of a condition takes its operands the other way round.
pub(super) fn in_machine_order(cond: FloatCond, [a, b]: [Value; 2]) -> [Value; 2] {
    use FloatCond::*;
    if matches!(cond, Ogt | Oge | Ugt | Uge) { [b, a] } else { [a, b] }
}

impl Selector<'_, '_> {
    pub(super) fn float(&mut self, op: FloatOp, operands: &[Value]) -> ValueRegs {
        let opcodes = match op {
            FloatOp::Add => [O::FADD_S, O::FADD_D],
            FloatOp::Sub => [O::FSUB_S, O::FSUB_D],
            FloatOp::Mul => [O::FMUL_S, O::FMUL_D],
            FloatOp::Div => [O::FDIV_S, O::FDIV_D],
            FloatOp::MulAdd => [O::FMADD_S, O::FMADD_D],
            FloatOp::MulSub => [O::FMSUB_S, O::FMSUB_D],
            FloatOp::Sqrt => [O::FSQRT_S, O::FSQRT_D],
            FloatOp::Rint => [O::FRINT_S, O::FRINT_D],
            FloatOp::MinNum => [O::FMIN_S, O::FMIN_D],
            FloatOp::MaxNum => [O::FMAX_S, O::FMAX_D],
            FloatOp::Neg => [O::FNEG_S, O::FNEG_D],
            FloatOp::Abs => [O::FABS_S, O::FABS_D],
            FloatOp::CopySign => [O::FCOPYSIGN_S, O::FCOPYSIGN_D],
        };
        let opcode = by_precision(opcodes, self.function.ty(operands[0]));
        let inputs: SmallVec<[In; 3]> = operands.iter().map(|&a| self.src(a).into()).collect();
        ValueRegs::new(self.op(opcode, &inputs), Known::NOTHING)
    }

    /// Leaves `a cond b` in `$fcc0`. `fcmp` has every condition or its mirror image.
    pub(super) fn float_flag(&mut self, cond: FloatCond, a: Value, b: Value) {
        use FloatCond::*;
        let opcodes = match cond {
            Oeq => [O::FCMP_CEQ_S, O::FCMP_CEQ_D],
            One => [O::FCMP_CNE_S, O::FCMP_CNE_D],
            Olt | Ogt => [O::FCMP_CLT_S, O::FCMP_CLT_D],
            Ole | Oge => [O::FCMP_CLE_S, O::FCMP_CLE_D],
            Ord => [O::FCMP_COR_S, O::FCMP_COR_D],
            Ueq => [O::FCMP_CUEQ_S, O::FCMP_CUEQ_D],
            Une => [O::FCMP_CUNE_S, O::FCMP_CUNE_D],
            Ult | Ugt => [O::FCMP_CULT_S, O::FCMP_CULT_D],
            Ule | Uge => [O::FCMP_CULE_S, O::FCMP_CULE_D],
            Uno => [O::FCMP_CUN_S, O::FCMP_CUN_D],
        };
        self.set_flag(opcodes, cond, a, b);
    }

    pub(super) fn signaling_compare(&mut self, cond: FloatCond, a: Value, b: Value) -> ValueRegs {
        use FloatCond::*;
        let opcodes = match cond {
            Oeq => [O::FCMP_SEQ_S, O::FCMP_SEQ_D],
            One => [O::FCMP_SNE_S, O::FCMP_SNE_D],
            Olt | Ogt => [O::FCMP_SLT_S, O::FCMP_SLT_D],
            Ole | Oge => [O::FCMP_SLE_S, O::FCMP_SLE_D],
            Ord => [O::FCMP_SOR_S, O::FCMP_SOR_D],
            Ueq => [O::FCMP_SUEQ_S, O::FCMP_SUEQ_D],
            Une => [O::FCMP_SUNE_S, O::FCMP_SUNE_D],
            Ult | Ugt => [O::FCMP_SULT_S, O::FCMP_SULT_D],
            Ule | Uge => [O::FCMP_SULE_S, O::FCMP_SULE_D],
            Uno => [O::FCMP_SUN_S, O::FCMP_SUN_D],
        };
        self.set_flag(opcodes, cond, a, b);
        ValueRegs::new(self.op(O::MOVCF2GR, &[In::Flag]), Known::ZERO)
    }

    fn set_flag(&mut self, opcodes: [O; 2], cond: FloatCond, a: Value, b: Value) {
        let [a, b] = in_machine_order(cond, [a, b]);
        let opcode = by_precision(opcodes, self.function.ty(a));
        let a = self.src(a);
        let b = self.src(b);
        self.op_without_result(opcode, &[In::Flag, a.into(), b.into()]);
    }

    pub(super) fn float_compare(&mut self, cond: FloatCond, a: Value, b: Value) -> ValueRegs {
        self.float_flag(cond, a, b);
        ValueRegs::new(self.op(O::MOVCF2GR, &[In::Flag]), Known::ZERO)
    }

    pub(super) fn is_class(&mut self, classes: Classes, value: Value) -> ValueRegs {
        let wanted = (0..).zip(FCLASS_BITS).filter(|&(class, _)| classes.has(class));
        let mask = wanted.map(|(_, bit)| 1 << bit).sum();
        let ty = self.function.ty(value);
        let float = self.src(value);
        let class = self.unary(by_precision([O::FCLASS_S, O::FCLASS_D], ty), float);
        let class = self.unary(O::MOVFR2GR_S, class);
        let found = self.ri(O::ANDI, class, mask);
        ValueRegs::new(self.rr(O::SLTU, Src::Zero, found), Known::ZERO)
    }

    pub(super) fn convert(&mut self, conversion: Conversion, value: Value, to: Type) -> ValueRegs {
        let float = match conversion {
            Conversion::ToSigned => return self.float_to_signed(value, to),
            Conversion::ToUnsigned => return self.float_to_unsigned(value, to),
            Conversion::FromSigned => self.integer_to_float(value, Extension::Sign, to),
            Conversion::FromUnsigned => self.integer_to_float(value, Extension::Zero, to),
            Conversion::Precision => {
                let float = self.src(value);
                self.unary(by_precision([O::FCVT_S_D, O::FCVT_D_S], to), float)
            }
        };
        ValueRegs::new(float, Known::NOTHING)
    }

    /// Nothing is known above a narrow result, since the float may have been out of its range.
    fn float_to_signed(&mut self, value: Value, to: Type) -> ValueRegs {
        let from = self.function.ty(value);
        let float = self.src(value);
        match to.bits() {
            bits @ ..=32 => {
                let word = self.unary(by_precision([O::FTINTRZ_W_S, O::FTINTRZ_W_D], from), float);
                let known = if bits == 32 { Known::SIGN } else { Known::NOTHING };
                ValueRegs::new(self.unary(O::MOVFR2GR_S, word), known)
            }
            33..=64 => ValueRegs::new(self.float_to_long(float, from), Known::NOTHING),
            _ => self.float_to_wide(["__fixsfti", "__fixdfti"], float, from),
        }
    }

    fn float_to_unsigned(&mut self, value: Value, to: Type) -> ValueRegs {
        let from = self.function.ty(value);
        let float = self.src(value);
        match to.bits() {
            ..64 => ValueRegs::new(self.float_to_long(float, from), Known::NOTHING),
            64 => ValueRegs::new(self.float_to_unsigned_long(float, from), Known::NOTHING),
            _ => self.float_to_wide(["__fixunssfti", "__fixunsdfti"], float, from),
        }
    }

    fn float_to_long(&mut self, float: Src, from: Type) -> Src {
        let long = self.unary(by_precision([O::FTINTRZ_L_S, O::FTINTRZ_L_D], from), float);
        self.unary(O::MOVFR2GR_D, long)
    }

    /// The machine has only signed conversions, so 2^63 is taken off first and put back afterwards.
    fn float_to_unsigned_long(&mut self, float: Src, from: Type) -> Src {
        const TOP_BIT: u64 = 1 << 63;
        let encodings = [(TOP_BIT as f32).to_bits().into(), (TOP_BIT as f64).to_bits() as i64];
        let limit = self.constant(by_precision(encodings, from));
        let limit = self.float_from_bits(limit, from);
        let reduced = self.rr(by_precision([O::FSUB_S, O::FSUB_D], from), float, limit);
        let reaches = by_precision([O::FCMP_CULE_S, O::FCMP_CULE_D], from);
        self.op_without_result(reaches, &[In::Flag, limit.into(), float.into()]);
        let in_range = self.op(O::FSEL, &[float.into(), reduced.into(), In::Flag]);
        let was_reduced = self.op(O::MOVCF2GR, &[In::Flag]);
        let long = self.float_to_long(in_range, from);
        let top = self.ri(O::SLLI_D, was_reduced, 63);
        self.rr(O::XOR, long, top)
    }

    fn float_to_wide(&mut self, helpers: [&'static str; 2], float: Src, from: Type) -> ValueRegs {
        let argument = (from, ValueRegs::new(float, Known::NOTHING));
        let wide = self.call_helper(by_precision(helpers, from), &[argument], Some(Type::I128));
        ValueRegs { known: Known::NOTHING, ..wide }
    }

    fn integer_to_float(&mut self, value: Value, extension: Extension, to: Type) -> Src {
        let bits = self.function.ty(value).bits();
        if bits == 32 && extension == Extension::Sign {
            let word = self.src(value);
            let word = self.unary(O::MOVGR2FR_W, word);
            return self.unary(by_precision([O::FFINT_S_W, O::FFINT_D_W], to), word);
        }
        let integer = self.extended(value, extension);
        let helpers = match (bits, extension) {
            (64, Extension::Zero) => return self.unsigned_long_to_float(integer.low, to),
            (..=64, _) => return self.long_to_float(integer.low, to),
            (_, Extension::Sign) => ["__floattisf", "__floattidf"],
            _ => ["__floatuntisf", "__floatuntidf"],
        };
        self.call_helper(by_precision(helpers, to), &[(Type::I128, integer)], Some(to)).low
    }

    fn long_to_float(&mut self, long: Src, to: Type) -> Src {
        let long = self.unary(O::MOVGR2FR_D, long);
        self.unary(by_precision([O::FFINT_S_L, O::FFINT_D_L], to), long)
    }

    /// A number of 2^63 or more is halved, converted and doubled. Its lowest bit stays, as the sticky
    /// bit that rounding needs.
    fn unsigned_long_to_float(&mut self, long: Src, to: Type) -> Src {
        let is_large = self.ri(O::SRLI_D, long, 63);
        let scaled = self.rr(O::SRL_D, long, is_large);
        let sticky = self.rr(O::AND, long, is_large);
        let scaled = self.or(scaled, sticky);
        let float = self.long_to_float(scaled, to);
        let doubled = self.rr(by_precision([O::FADD_S, O::FADD_D], to), float, float);
        self.op_without_result(O::MOVGR2CF, &[In::Flag, is_large.into()]);
        self.op(O::FSEL, &[float.into(), doubled.into(), In::Flag])
    }
}
