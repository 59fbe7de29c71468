//! Floating-point intrinsics. Those that the machine has no instruction for call libm.

use alloc::format;

use smallvec::smallvec;

use crate::frontend::llvm::body::{Body, Parts};
use crate::frontend::llvm::expand::Sign;
use crate::frontend::llvm::float::{Format, QUAD};
use crate::ir::{BinOp, Cast, Classes, Cond, FloatCond, FloatOp, Op, Type, Value};

#[derive(Clone, Copy)]
pub(super) enum Float<'a> {
    Op(FloatOp),
    Fused,
    /// Fused where that is faster.
    MulAdd,
    /// Any NaN wins.
    Extremum(FloatOp),
    /// Any NaN loses, even one that signals.
    ExtremumNumber(FloatOp),
    Canonicalize,
    IsClass,
    Saturating(Sign),
    Powi,
    Ldexp,
    Frexp,
    Modf,
    Sincos,
    /// Holds the function's name, and how many floats it takes.
    Libm(&'a str, usize),
    LibmToLong(&'a str),
}

/// Up to this exponent, multiplying in line is no longer than a call.
const MAX_INLINE_EXPONENT: u128 = 64;

impl Body<'_, '_> {
    pub(super) fn float_intrinsic(
        &mut self,
        op: Float<'_>,
        arguments: &[Value],
        integer: Option<Type>,
    ) -> Option<Parts> {
        let ty =
            Some(self.type_of(*arguments.first()?)).filter(|&ty| ty.is_float() || ty == QUAD)?;
        let value = match (op, arguments) {
            (Float::IsClass | Float::Powi | Float::Ldexp, &[a, b]) => self.with_int(op, a, b)?,
            _ if self.common_type(arguments).is_none() => return None,
            (Float::Op(op), _) if arguments.len() == op.operand_count() => {
                self.arithmetic(op, arguments)
            }
            (Float::MulAdd, &[a, b, c]) if ty == QUAD => {
                let product = self.arithmetic(FloatOp::Mul, &[a, b]);
                self.arithmetic(FloatOp::Add, &[product, c])
            }
            (Float::Fused | Float::MulAdd, &[a, b, c]) => self.fused([a, b, c]),
            (Float::Extremum(op), &[a, b]) => self.extremum(op, a, b),
            (Float::ExtremumNumber(op), &[a, b]) => self.extremum_number(op, a, b),
            (Float::Canonicalize, &[a]) => self.quietened(a),
            (Float::Saturating(sign), &[a]) => self.saturated(sign, a, integer?),
            (Float::Libm(name, count), _) if arguments.len() == count => {
                self.call_libm(name, arguments, ty)
            }
            (Float::LibmToLong(name), [_]) => {
                let long = self.call_libm(name, arguments, Type::I64);
                self.resized(long, integer?, Cast::SExt)
            }
            (Float::Frexp, &[a]) => return Some(self.split("frexp", a, Type::I32)),
            (Float::Modf, &[a]) => return Some(self.split("modf", a, ty)),
            (Float::Sincos, &[a]) => return Some(self.sincos(a)),
            _ => return None,
        };
        Some(smallvec![value])
    }

    /// The intrinsics whose second argument is an `i32`.
    fn with_int(&mut self, op: Float<'_>, a: Value, int: Value) -> Option<Value> {
        let ty = self.type_of(a);
        let known = self.b.function.constant(int);
        Some(match (op, known) {
            _ if self.type_of(int) != Type::I32 => return None,
            (Float::IsClass, _) => {
                self.is_class(Classes(known.filter(|mask| mask >> Classes::COUNT == 0)? as u16), a)
            }
            (Float::Powi, Some(exponent @ 1..=MAX_INLINE_EXPONENT)) => self.power(a, exponent),
            (Float::Powi, _) => {
                self.call_library(&format!("__powi{}2", Format::of(ty).mode), &[a, int], ty)
            }
            _ => self.call_libm("ldexp", &[a, int], ty),
        })
    }

    /// Squares and multiplies in the order of libgcc and llc, so that it rounds as they do.
    fn power(&mut self, mut square: Value, exponent: u128) -> Value {
        for _ in 0..exponent.trailing_zeros() {
            square = self.arithmetic(FloatOp::Mul, &[square, square]);
        }
        (exponent.trailing_zeros() + 1..=exponent.ilog2()).fold(square, |product, bit| {
            square = self.arithmetic(FloatOp::Mul, &[square, square]);
            match exponent >> bit & 1 {
                0 => product,
                _ => self.arithmetic(FloatOp::Mul, &[product, square]),
            }
        })
    }

    pub(in super::super) fn extremum(&mut self, op: FloatOp, a: Value, b: Value) -> Value {
        let number = self.ordered_extremum(op, a, b);
        let is_nan = self.float_comparison(FloatCond::Uno, a, b);
        self.replaced_if(is_nan, Format::of(self.type_of(a)).quiet_nan(), number)
    }

    fn extremum_number(&mut self, op: FloatOp, a: Value, b: Value) -> Value {
        let [a, b] = [a, b].map(|operand| self.quietened(operand));
        self.ordered_extremum(op, a, b)
    }

    /// With -0 below +0. The machine's instructions have it so, but libm's `fminl` need not.
    fn ordered_extremum(&mut self, op: FloatOp, a: Value, b: Value) -> Value {
        let number = self.arithmetic(op, &[a, b]);
        if self.type_of(a) != QUAD {
            return number;
        }
        // Equal floats differ at most in the sign of a zero.
        let merged =
            self.b.binary(if op == FloatOp::MinNum { BinOp::Or } else { BinOp::And }, a, b);
        let are_equal = self.float_comparison(FloatCond::Oeq, a, b);
        self.b.select(are_equal, merged, number)
    }

    fn quietened(&mut self, a: Value) -> Value {
        if self.type_of(a) != QUAD {
            return self.arithmetic(FloatOp::MaxNum, &[a, a]);
        }
        let one = self.b.constant(QUAD, Format::of(QUAD).power_of_two(0));
        self.arithmetic(FloatOp::Mul, &[a, one])
    }

    fn is_class(&mut self, classes: Classes, a: Value) -> Value {
        let ty = self.type_of(a);
        if matches!(ty, Type::F32 | Type::F64) {
            return self.b.push(Op::IsClass(classes), [a], [Type::I1]).result();
        }
        let format = Format::of(ty);
        let bits = self.reinterpreted(a, ty.as_int());
        let magnitude = self.with_constant(BinOp::And, bits, !format.sign_bit());
        let mut found = self.b.constant(Type::I1, 0);
        for ([positive, negative], first, last) in class_ranges(format) {
            let (tested, start) = match (classes.has(positive), classes.has(negative)) {
                (true, true) => (magnitude, first),
                (true, false) => (bits, first),
                (false, true) => (bits, first | format.sign_bit()),
                (false, false) => continue,
            };
            let place = self.with_constant(BinOp::Sub, tested, start);
            let is_within = self.compare_with(Cond::Ule, place, last - first);
            found = self.b.binary(BinOp::Or, found, is_within);
        }
        found
    }

    fn saturated(&mut self, sign: Sign, a: Value, to: Type) -> Value {
        let ty = self.type_of(a);
        let (least, greatest) = sign.limits(to);
        let format = Format::of(ty);
        let beyond = format.power_of_two(to.bits() - sign.pick(1, 0));
        let cases = [
            (FloatCond::Oge, beyond, greatest),
            (FloatCond::Ule, sign.pick(beyond | format.sign_bit(), 0), least),
            (FloatCond::Uno, 0, 0),
        ];
        let converted = self.float_to_integer(sign, a, to);
        // Without a sign, a NaN has already become the least number, which is 0.
        cases[..sign.pick(3, 2)].iter().fold(converted, |integer, &(cond, bound, limit)| {
            let bound = self.b.constant(ty, bound);
            let applies = self.float_comparison(cond, a, bound);
            self.replaced_if(applies, limit, integer)
        })
    }

    /// Calls a function that returns one part of `a`, and stores the other.
    fn split(&mut self, name: &str, a: Value, other: Type) -> Parts {
        let slot = self.b.stack_slot(other.bytes().into(), other.bytes());
        let fraction = self.call_libm(name, &[a, slot], self.type_of(a));
        smallvec![fraction, self.b.load(other, slot, other.bytes())]
    }

    fn sincos(&mut self, a: Value) -> Parts {
        let ty = self.type_of(a);
        let [sine, cosine] = [(); 2].map(|()| self.b.stack_slot(ty.bytes().into(), ty.bytes()));
        self.call_library_procedure(&self.libm_name("sincos", a), &[a, sine, cosine]);
        [sine, cosine].map(|slot| self.b.load(ty, slot, ty.bytes())).into()
    }
}

/// The bits in `Classes` of a positive class and its negative, and the first and last encoding.
fn class_ranges(format: Format) -> [([u32; 2], i128, i128); 6] {
    let normal = format.least_normal();
    let infinity = format.infinity();
    let quiet = format.quiet_nan();
    [
        ([6, 5], 0, 0),
        ([7, 4], 1, normal - 1),
        ([8, 3], normal, infinity - 1),
        ([9, 2], infinity, infinity),
        ([0, 0], infinity + 1, quiet - 1),
        ([1, 1], quiet, format.sign_bit().wrapping_sub(1)),
    ]
}
