//! The values that the definitions compute with.

use crate::isa::DataType;

/// A primitive with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    /// The value's low bits, from 1 to 63 of them, with copies of the highest above them.
    SignExtend(u32),
    /// The value's low bits, from 1 to 63 of them, with zeros above them.
    ZeroExtend(u32),
    /// Of zero, 64.
    LeadingZeros,
    /// Of zero, 64.
    TrailingZeros,
}

/// A primitive with two operands. Arithmetic wraps around, and a comparison gives 0 or 1.
///
/// The definitions never divide by zero and never shift by more than 63, so a domain may do as it
/// likes there, and each primitive is one operator of SMT-LIB's bit-vectors or a slice of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Add,
    Sub,
    Mul,
    /// The upper half of the 128-bit product.
    MulHighSigned,
    MulHighUnsigned,
    /// It rounds toward zero.
    DivSigned,
    DivUnsigned,
    /// It has the sign of the dividend.
    RemSigned,
    RemUnsigned,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRightSigned,
    ShiftRightUnsigned,
    Equal,
    LessSigned,
    LessUnsigned,
}

/// What stands for 64 bits: a number, or something that is known about one.
///
/// A domain supplies four functions, and the others are shorthand for them. None of them tells what a
/// value is, which is what keeps the definitions from branching on one.
pub(crate) trait Domain: Clone {
    fn constant(value: u64) -> Self;

    fn unary(&self, operator: Unary) -> Self;

    fn binary(&self, operator: Binary, other: &Self) -> Self;

    /// `if_one` if this is 1, and `if_zero` if it is 0. It is nothing else.
    fn select(&self, if_one: &Self, if_zero: &Self) -> Self;

    #[inline(always)]
    fn add(&self, other: &Self) -> Self {
        self.binary(Binary::Add, other)
    }

    #[inline(always)]
    fn sub(&self, other: &Self) -> Self {
        self.binary(Binary::Sub, other)
    }

    #[inline(always)]
    fn mul(&self, other: &Self) -> Self {
        self.binary(Binary::Mul, other)
    }

    #[inline(always)]
    fn and(&self, other: &Self) -> Self {
        self.binary(Binary::And, other)
    }

    #[inline(always)]
    fn or(&self, other: &Self) -> Self {
        self.binary(Binary::Or, other)
    }

    #[inline(always)]
    fn xor(&self, other: &Self) -> Self {
        self.binary(Binary::Xor, other)
    }

    /// Inverts every bit.
    #[inline(always)]
    fn complement(&self) -> Self {
        self.xor(&Self::constant(u64::MAX))
    }

    /// Keeps the bits of `mask`.
    #[inline(always)]
    fn masked(&self, mask: u64) -> Self {
        self.and(&Self::constant(mask))
    }

    #[inline(always)]
    fn shift_left(&self, amount: u32) -> Self {
        self.binary(Binary::ShiftLeft, &Self::constant(amount.into()))
    }

    /// Shifts zeros in.
    #[inline(always)]
    fn shift_right(&self, amount: u32) -> Self {
        self.binary(Binary::ShiftRightUnsigned, &Self::constant(amount.into()))
    }

    #[inline(always)]
    fn equals(&self, other: &Self) -> Self {
        self.binary(Binary::Equal, other)
    }

    /// 1 for 0, and 0 for anything else. So it is also the negation of a comparison.
    #[inline(always)]
    fn is_zero(&self) -> Self {
        self.equals(&Self::constant(0))
    }

    /// Compares as signed or as unsigned numbers, as `ty` says.
    #[inline(always)]
    fn is_less(&self, other: &Self, ty: DataType) -> Self {
        if ty.is_signed() {
            self.binary(Binary::LessSigned, other)
        } else {
            self.binary(Binary::LessUnsigned, other)
        }
    }

    /// `bits` may be 64 or more, which changes nothing.
    #[inline(always)]
    fn sign_extend(&self, bits: u32) -> Self {
        if bits < 64 { self.unary(Unary::SignExtend(bits)) } else { self.clone() }
    }

    /// `bits` may be 64 or more, which changes nothing.
    #[inline(always)]
    fn zero_extend(&self, bits: u32) -> Self {
        if bits < 64 { self.unary(Unary::ZeroExtend(bits)) } else { self.clone() }
    }

    /// Takes the low bits for a number of type `ty`.
    #[inline(always)]
    fn extend(&self, ty: DataType) -> Self {
        if ty.is_signed() { self.sign_extend(ty.bits()) } else { self.zero_extend(ty.bits()) }
    }
}

/// The concrete domain. It defines the primitives, and other domains fold their constants with it.
impl Domain for u64 {
    #[inline(always)]
    fn constant(value: u64) -> Self {
        value
    }

    #[inline(always)]
    fn unary(&self, operator: Unary) -> Self {
        match operator {
            Unary::SignExtend(bits) => {
                ((self << (64 - bits)).cast_signed() >> (64 - bits)).cast_unsigned()
            }
            Unary::ZeroExtend(bits) => self & u64::MAX >> (64 - bits),
            Unary::LeadingZeros => self.leading_zeros().into(),
            Unary::TrailingZeros => self.trailing_zeros().into(),
        }
    }

    #[inline(always)]
    fn binary(&self, operator: Binary, other: &Self) -> Self {
        let a = *self;
        let b = *other;
        let signed_a = a.cast_signed();
        let signed_b = b.cast_signed();
        match operator {
            Binary::Add => a.wrapping_add(b),
            Binary::Sub => a.wrapping_sub(b),
            Binary::Mul => a.wrapping_mul(b),
            Binary::MulHighSigned => ((i128::from(signed_a) * i128::from(signed_b)) >> 64) as u64,
            Binary::MulHighUnsigned => ((u128::from(a) * u128::from(b)) >> 64) as u64,
            Binary::DivSigned => signed_a.wrapping_div(signed_b).cast_unsigned(),
            Binary::DivUnsigned => a / b,
            Binary::RemSigned => signed_a.wrapping_rem(signed_b).cast_unsigned(),
            Binary::RemUnsigned => a % b,
            Binary::And => a & b,
            Binary::Or => a | b,
            Binary::Xor => a ^ b,
            Binary::ShiftLeft => a << b,
            Binary::ShiftRightSigned => (signed_a >> b).cast_unsigned(),
            Binary::ShiftRightUnsigned => a >> b,
            Binary::Equal => (a == b).into(),
            Binary::LessSigned => (signed_a < signed_b).into(),
            Binary::LessUnsigned => (a < b).into(),
        }
    }

    #[inline(always)]
    fn select(&self, if_one: &Self, if_zero: &Self) -> Self {
        if *self != 0 { *if_one } else { *if_zero }
    }
}
