//! IEEE 754 arithmetic, with the manual's rules for NaNs (volume 1, section 3.1.1.3).
//!
//! Every operation is done in quadruple precision, which no result can overflow, and rounded to
//! odd there. Rounding that to the real format gives what rounding the exact result would. It also
//! shows overflow and underflow as the standard defines them, where `rustc_apfloat`'s flags do not.

use core::cmp::Ordering;

use rustc_apfloat::ieee::{IeeeFloat, Quad, Semantics};
use rustc_apfloat::{Category, Float, FloatConvert, Round, Status, StatusAnd};

use crate::isa::DataType;
use crate::semantics::Domain;

/// `Half`, `Single` or `Double`.
pub(super) trait Format: Float + FloatConvert<Quad> {
    fn narrow(value: Quad, round: Round) -> StatusAnd<Self>;

    fn widen(self) -> Quad {
        self.convert(&mut false).value
    }

    fn from_register(bits: u64) -> Self {
        Self::from_bits(bits.zero_extend(Self::BITS as u32).into())
    }
}

impl<S: Semantics> Format for IeeeFloat<S> {
    fn narrow(value: Quad, round: Round) -> StatusAnd<Self> {
        value.convert_r(round, &mut false)
    }
}

/// The rounding mode of one instruction, and the exceptions that it has raised.
pub(super) struct Unit {
    pub(super) round: Round,
    pub(super) raised: Status,
}

impl Unit {
    pub(super) fn binary<F: Format>(
        &mut self,
        a: F,
        b: F,
        operation: fn(Quad, Quad, Round) -> StatusAnd<Quad>,
    ) -> F {
        self.propagate(&[a, b])
            .unwrap_or_else(|| self.compute(|round| operation(a.widen(), b.widen(), round)))
    }

    /// `a * b + c`, rounded once.
    pub(super) fn fused<F: Format>(&mut self, a: F, b: F, c: F) -> F {
        if a.is_zero() && b.is_infinite() || a.is_infinite() && b.is_zero() {
            self.raised |= Status::INVALID_OP;
        }
        // The product of two doubles is exact in quadruple precision.
        let product = (a.widen() * b.widen()).value;
        self.propagate(&[c, a, b])
            .unwrap_or_else(|| self.compute(|round| product.add_r(c.widen(), round)))
    }

    pub(super) fn reciprocal<F: Format>(&mut self, a: F) -> F {
        self.binary(F::from_u128(1).value, a, Quad::div_r)
    }

    pub(super) fn sqrt<F: Format>(&mut self, a: F) -> F {
        match a.category() {
            _ if let Some(nan) = self.propagate(&[a]) => nan,
            Category::Zero => a,
            _ if a.is_negative() => self.invalid(),
            Category::Infinity => a,
            _ => {
                // An even power of two that makes `a` an integer of about 120 bits.
                let scale = (120 - a.ilogb()) & !1;
                let square = a.widen().scalbn(scale).to_u128(128).value;
                let root = square.isqrt();
                // Rounding to odd: the lowest bit tells that the root is inexact.
                let odd = root | u128::from(root * root != square);
                self.rounded(Quad::from_u128(odd).value.scalbn(-scale / 2))
            }
        }
    }

    pub(super) fn scale<F: Format>(&mut self, a: F, exponent: i64) -> F {
        // Enough to take any double out of range, and no quad.
        let exponent = exponent.clamp(-4096, 4096) as i32;
        self.propagate(&[a]).unwrap_or_else(|| self.rounded(a.widen().scalbn(exponent)))
    }

    /// The manual cites IEEE's `logB`, which ignores the sign, but calls it a logarithm, as QEMU does.
    pub(super) fn logb<F: Format>(&mut self, a: F) -> F {
        match a.category() {
            _ if let Some(nan) = self.propagate(&[a]) => nan,
            Category::Zero => {
                self.raised |= Status::DIV_BY_ZERO;
                -F::INFINITY
            }
            _ if a.is_negative() => self.invalid(),
            Category::Infinity => a,
            _ => F::from_i128(a.ilogb().into()).value,
        }
    }

    /// The operand that `order` ranks as `wanted`. A number wins over a quiet NaN.
    pub(super) fn select<F: Format>(
        &mut self,
        a: F,
        b: F,
        order: fn(F, F) -> Ordering,
        wanted: Ordering,
    ) -> F {
        match (a.is_nan(), b.is_nan()) {
            (true, false) if !a.is_signaling() => b,
            (false, true) if !b.is_signaling() => a,
            _ if let Some(nan) = self.propagate(&[a, b]) => nan,
            _ if order(a, b) == wanted => a,
            _ => b,
        }
    }

    pub(super) fn compare<F: Format>(&mut self, a: F, b: F, signals: bool) -> Option<Ordering> {
        let order = a.partial_cmp(&b);
        if a.is_signaling() || b.is_signaling() || signals && order.is_none() {
            self.raised |= Status::INVALID_OP;
        }
        order
    }

    pub(super) fn convert<F: Format, T: Format>(&mut self, a: F) -> T {
        match self.propagate(&[a]) {
            Some(nan) => T::narrow(nan.widen(), self.round).value,
            None => self.rounded(a.widen()),
        }
    }

    pub(super) fn convert_integer<F: Format>(&mut self, value: i128) -> F {
        self.record(F::from_i128_r(value, self.round))
    }

    pub(super) fn integral<F: Format>(&mut self, a: F, round: Round) -> F {
        self.propagate(&[a]).unwrap_or_else(|| self.record(a.round_to_integral(round)))
    }

    /// Saturates, and makes zero of a NaN.
    pub(super) fn integer<F: Format>(&mut self, a: F, ty: DataType, round: Round) -> i128 {
        let whole = a.round_to_integral(round);
        let min = if ty.is_signed() { -1 << (ty.bits() - 1) } else { 0 };
        let max = min + (1 << ty.bits()) - 1;
        let exact = whole.value.to_i128(128).value;
        let fits = !a.is_nan() && (min..=max).contains(&exact);
        self.raised |= if fits { whole.status } else { Status::INVALID_OP };
        if a.is_nan() { 0 } else { exact.clamp(min, max) }
    }

    /// The NaN that comes of operands in this order of priority, if one of them is a NaN.
    fn propagate<F: Format>(&mut self, operands: &[F]) -> Option<F> {
        let Some(signaling) = operands.iter().find(|operand| operand.is_signaling()) else {
            return operands.iter().copied().find(|operand| operand.is_nan());
        };
        self.raised |= Status::INVALID_OP;
        // The default NaN has only the quiet bit of its fraction set, so this keeps the payload.
        Some(F::from_bits(signaling.to_bits() | F::NAN.to_bits()))
    }

    fn record<F>(&mut self, outcome: StatusAnd<F>) -> F {
        self.raised |= outcome.status;
        outcome.value
    }

    fn invalid<F: Format>(&mut self) -> F {
        self.raised |= Status::INVALID_OP;
        F::NAN
    }

    fn compute<F: Format>(&mut self, operation: impl Fn(Round) -> StatusAnd<Quad>) -> F {
        let StatusAnd { status, value } = operation(Round::TowardZero);
        self.raised |= status & Status::DIV_BY_ZERO;
        match value.category() {
            Category::NaN => self.invalid(),
            // The sign of `x - x` depends on the mode.
            Category::Zero => self.rounded(operation(self.round).value),
            _ if status.contains(Status::INEXACT) => {
                self.rounded(Quad::from_bits(value.to_bits() | 1))
            }
            _ => self.rounded(value),
        }
    }

    fn rounded<F: Format>(&mut self, wide: Quad) -> F {
        let StatusAnd { status, value } = F::narrow(wide, self.round);
        if status.contains(Status::INEXACT) {
            // The exponent that the result would have if the format had no limits.
            let fraction = F::narrow(wide.scalbn(-wide.ilogb()), self.round).value;
            self.raised |= match wide.ilogb() + fraction.ilogb() {
                exponent if exponent > F::MAX_EXP => Status::INEXACT | Status::OVERFLOW,
                exponent if exponent < F::MIN_EXP => Status::INEXACT | Status::UNDERFLOW,
                _ => Status::INEXACT,
            };
        }
        value
    }
}

/// The order of two numbers, in which -0 is below +0.
pub(super) fn by_value<F: Format>(a: F, b: F) -> Ordering {
    a.partial_cmp(&b).unwrap_or(Ordering::Equal).then(b.is_negative().cmp(&a.is_negative()))
}

pub(super) fn by_magnitude<F: Format>(a: F, b: F) -> Ordering {
    by_value(a.abs(), b.abs()).then(by_value(a, b))
}

/// The one bit that `fclass` sets.
pub(super) fn class<F: Format>(a: F) -> u64 {
    let among_its_sign = match a.category() {
        Category::NaN => return if a.is_signaling() { 1 } else { 2 },
        Category::Infinity => 1,
        Category::Normal if a.is_denormal() => 4,
        Category::Normal => 2,
        Category::Zero => 8,
    };
    among_its_sign << if a.is_negative() { 2 } else { 6 }
}
