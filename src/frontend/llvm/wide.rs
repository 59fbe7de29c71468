//! Integers of more than 128 bits, which clang uses for long runs of packed bit-fields and for
//! overflow checks on `__int128`.
//!
//! Such a value is a list of limbs, lowest first: `i64`s, and last an integer of the bits that remain.
//! To compute, the last is extended to a whole word, and afterwards cut back.

use alloc::vec;
use alloc::vec::Vec;

use super::body::{Body, Parts, Typed};
use super::expand::Sign;
use super::lexer::Token;
use super::parser::{Parser, decimal};
use super::types::Ty;
use crate::error::{Result, error};
use crate::ir::{BinOp, Cast, Cond, Signature, Type, Value};

/// Multiplication takes a number of instructions that grows with the square of this.
pub(super) const MAX_BITS: u32 = 4096;

/// The width of the type of this name, if it is a wide integer.
pub(super) fn bits(name: &[u8]) -> Option<u32> {
    let [b'i', digits @ ..] = name else { return None };
    let bits = (digits.len() > 2).then(|| decimal(digits))??;
    (129..=MAX_BITS.into()).contains(&bits).then_some(bits as u32)
}

/// The type and the offset of each limb.
pub(super) fn limbs(bits: u32) -> impl Iterator<Item = (Type, u64)> {
    let limb = move |low: u32| Some((Type::int((bits - low).min(64))?, u64::from(low / 8)));
    (0..bits).step_by(64).filter_map(limb)
}

impl Parser<'_> {
    pub(super) fn is_at_wide_type(&self) -> bool {
        bits(self.word()).is_some()
    }

    /// The limbs of a number.
    pub(super) fn wide_literal(&mut self, bits: u32) -> Result<Vec<u64>> {
        let limbs = literal(self.word(), bits)
            .ok_or_else(|| self.expected(format_args!("a number that `i{bits}` holds")))?;
        self.advance();
        Ok(limbs)
    }
}

fn literal(text: &[u8], bits: u32) -> Option<Vec<u64>> {
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    let is_negative = digits.len() < text.len();
    let mut limbs = vec![0; bits.div_ceil(64) as usize];
    let top = limbs.len() - 1;
    let mask = u64::MAX >> (bits.wrapping_neg() % 64);
    for &digit in (!digits.is_empty()).then_some(digits)? {
        let mut carry = u128::from(char::from(digit).to_digit(10)?);
        for limb in &mut limbs {
            carry += u128::from(*limb) * 10;
            *limb = carry as u64;
            carry >>= 64;
        }
        if carry != 0 || limbs[top] > mask {
            return None;
        }
    }
    if is_negative && limbs.iter().any(|&limb| limb != 0) {
        let mut carry = true;
        limbs.iter_mut().for_each(|limb| (*limb, carry) = (!*limb).overflowing_add(carry.into()));
        limbs[top] &= mask;
        return (limbs[top] > mask / 2).then_some(limbs);
    }
    Some(limbs)
}

impl Body<'_, '_> {
    /// `TYPE a, b`
    fn wide_operands(&mut self) -> Result<(Ty, Parts, Parts)> {
        let Typed(ty, a) = self.typed_parts()?;
        self.p.expect(b',')?;
        Ok((ty, a, self.parts(ty)?))
    }

    pub(super) fn wide_binary(&mut self, op: BinOp, keyword: Token<'_>) -> Result<Typed> {
        let (ty, a, b) = self.wide_operands()?;
        let sign = if op == BinOp::AShr { Sign::Signed } else { Sign::Unsigned };
        let amount = b[0];
        let [a, b] = [&a, &b].map(|limbs| self.words(limbs, sign, limbs.len()));
        let words = match op {
            BinOp::And | BinOp::Or | BinOp::Xor => {
                a.iter().zip(b).map(|(&a, b)| self.b.binary(op, a, b)).collect()
            }
            BinOp::Add | BinOp::Sub | BinOp::Mul => self.wide_arithmetic(op, &a, &b),
            BinOp::Shl | BinOp::LShr | BinOp::AShr => self.wide_shift(op, a, amount),
            _ => return Err(self.p.unsupported(keyword, "division of more than 128 bits is")),
        };
        self.cut_to(ty, &words)
    }

    pub(super) fn wide_compare(&mut self, cond: Cond) -> Result<Typed> {
        let (_, a, b) = self.wide_operands()?;
        Ok(Typed::scalar(Ty::I1, self.limbs_compared(cond, &a, &b)))
    }

    /// The highest pair that differs decides, and only the last has a sign.
    fn limbs_compared(&mut self, cond: Cond, a: &[Value], b: &[Value]) -> Value {
        let unsigned = match cond {
            Cond::Slt => Cond::Ult,
            Cond::Sle => Cond::Ule,
            Cond::Sgt => Cond::Ugt,
            Cond::Sge => Cond::Uge,
            _ => cond,
        };
        (1..a.len()).fold(self.b.compare(unsigned, a[0], b[0]), |below, index| {
            let cond = if index == a.len() - 1 { cond } else { unsigned };
            let [is_tied, here] =
                [Cond::Eq, cond].map(|cond| self.b.compare(cond, a[index], b[index]));
            self.b.select(is_tied, below, here)
        })
    }

    /// The rest of a cast from or to a wide integer, after `to`.
    pub(super) fn wide_cast(&mut self, keyword: &[u8], Typed(from, parts): Typed) -> Result<Typed> {
        let to = self.p.ty()?;
        let [old, new] = [from, to].map(|ty| {
            if ty.is_int() { ty.scalar().map(Type::bits) } else { self.p.types.wide_bits(ty) }
        });
        let (sign, bits) = match (keyword, old.zip(new)) {
            (b"sext", Some((old, new))) if old < new => (Sign::Signed, new),
            (b"zext", Some((old, new))) if old < new => (Sign::Unsigned, new),
            (b"trunc", Some((old, new))) if old > new => (Sign::Unsigned, new),
            _ => return Err(self.impossible_cast(keyword, from, to)),
        };
        let words = self.words(&parts, sign, bits.div_ceil(64) as usize);
        self.cut_to(to, &words)
    }

    /// The intrinsics that report overflow: the exact result must survive being cut to size.
    pub(super) fn wide_intrinsic(&mut self, result: Ty) -> Result<Typed> {
        let name = self.p.advance();
        let stem = name.text.rsplitn(2, |&byte| byte == b'.').last().unwrap_or_default();
        let (sign, op) = match stem {
            b"llvm.sadd.with.overflow" => (Sign::Signed, BinOp::Add),
            b"llvm.ssub.with.overflow" => (Sign::Signed, BinOp::Sub),
            b"llvm.smul.with.overflow" => (Sign::Signed, BinOp::Mul),
            b"llvm.uadd.with.overflow" => (Sign::Unsigned, BinOp::Add),
            b"llvm.usub.with.overflow" => (Sign::Unsigned, BinOp::Sub),
            b"llvm.umul.with.overflow" => (Sign::Unsigned, BinOp::Mul),
            _ => return Err(self.p.unsupported(name, "this intrinsic on more than 128 bits is")),
        };
        let (ty, _) = self.p.types.member(result, 0)?;
        let limbs = self.p.types.leaves(ty)?;
        let arguments = self.arguments(&mut Signature::new())?;
        let wanted = limbs.iter().chain(&limbs).map(|&(ty, _)| ty);
        if self.p.types.wide_bits(ty).is_none()
            || self.p.types.member_count(result)? != 2
            || self.p.types.member(result, 1)?.0 != Ty::I1
            || !arguments.iter().map(|&limb| self.type_of(limb)).eq(wanted)
        {
            let name = self.p.spelling(name);
            return Err(error!(InvalidIr, "`{name}` has the wrong arguments or result"));
        }
        let count = if op == BinOp::Mul { 2 * limbs.len() } else { limbs.len() + 1 };
        let (a, b) = arguments.split_at(limbs.len());
        let [a, b] = [a, b].map(|limbs| self.words(limbs, sign, count));
        let exact = self.wide_arithmetic(op, &a, &b);
        let Typed(_, mut parts) = self.cut_to(ty, &exact)?;
        let kept = self.words(&parts, sign, count);
        parts.push(self.limbs_compared(Cond::Ne, &kept, &exact));
        Ok(Typed(result, parts))
    }

    /// The lowest `count` words of an integer of any width.
    fn words(&mut self, parts: &[Value], sign: Sign, count: usize) -> Parts {
        let mut words = Parts::new();
        for &part in parts.iter().take(count) {
            if self.type_of(part).bits() <= 64 {
                words.push(self.resized(part, Type::I64, sign.extension()));
            } else {
                let pair = self.resized(part, Type::I128, sign.extension());
                words.extend(self.halves(pair));
            }
        }
        let filler = self.filler(&words, sign);
        words.resize(count, filler);
        words
    }

    /// The word that goes on above these.
    fn filler(&mut self, words: &[Value], sign: Sign) -> Value {
        match (words.last(), sign) {
            (Some(&top), Sign::Signed) => self.sign_mask(top),
            _ => self.b.constant(Type::I64, 0),
        }
    }

    /// The low bits of these words, as an integer of any width.
    fn cut_to(&mut self, ty: Ty, words: &[Value]) -> Result<Typed> {
        let mut limbs = Parts::new();
        for (&(limb, _), &word) in self.p.types.leaves(ty)?.iter().zip(words) {
            let mut value = self.resized(word, limb, Cast::ZExt);
            if limb.bits() > 64 {
                let high = self.b.cast(Cast::ZExt, words[1], limb);
                let high = self.with_constant(BinOp::Shl, high, 64);
                value = self.b.binary(BinOp::Or, value, high);
            }
            limbs.push(value);
        }
        Ok(Typed(ty, limbs))
    }

    fn wide_arithmetic(&mut self, op: BinOp, a: &[Value], b: &[Value]) -> Parts {
        let [a, b] = [a, b].map(|words| {
            Parts::from_iter(words.iter().map(|&word| self.b.cast(Cast::ZExt, word, Type::I128)))
        });
        let zero = self.b.constant(Type::I128, 0);
        let mut sums = Parts::from_elem(zero, a.len());
        for row in 0..if op == BinOp::Mul { a.len() } else { 1 } {
            let mut carry = zero;
            for (column, sum) in sums.iter_mut().enumerate().skip(row) {
                let factor = if op == BinOp::Mul { row } else { column };
                let mut total = self.b.binary(op, a[factor], b[column - row]);
                if row > 0 {
                    let so_far = self.with_constant(BinOp::And, *sum, u64::MAX);
                    total = self.b.binary(BinOp::Add, total, so_far);
                }
                *sum = self.b.binary(BinOp::Add, total, carry);
                // A borrow is a carry of -1.
                let shift = if op == BinOp::Sub { BinOp::AShr } else { BinOp::LShr };
                carry = self.with_constant(shift, *sum, 64);
            }
        }
        sums.into_iter().map(|sum| self.b.cast(Cast::Trunc, sum, Type::I64)).collect()
    }

    /// An amount that is not known shifts by each power of two that it has.
    fn wide_shift(&mut self, op: BinOp, words: Parts, amount: Value) -> Parts {
        if let Some(amount) = self.b.function.constant(amount) {
            return self.shifted(op, &words, amount.min(MAX_BITS.into()) as u32);
        }
        (0..=(64 * words.len() - 1).ilog2()).fold(words, |words, power| {
            let bit = self.with_constant(BinOp::And, amount, 1 << power);
            let is_set = self.compare_with(Cond::Ne, bit, 0);
            let moved = self.shifted(op, &words, 1 << power);
            moved.into_iter().zip(words).map(|(a, b)| self.b.select(is_set, a, b)).collect()
        })
    }

    fn shifted(&mut self, op: BinOp, words: &[Value], amount: u32) -> Parts {
        let below = self.b.constant(Type::I64, 0);
        let above = if op == BinOp::AShr { self.filler(words, Sign::Signed) } else { below };
        let word = |index: i32| match usize::try_from(index) {
            Ok(index) => words.get(index).copied().unwrap_or(above),
            Err(_) => below,
        };
        let first = if op == BinOp::Shl { -(amount as i32) } else { amount as i32 };
        let skipped = first.div_euclid(64);
        let bits = first.rem_euclid(64);
        let window = |index: i32| {
            if bits == 0 {
                return word(index);
            }
            let low = self.with_constant(BinOp::LShr, word(index), bits);
            let high = self.with_constant(BinOp::Shl, word(index + 1), 64 - bits);
            self.b.binary(BinOp::Or, low, high)
        };
        (skipped..skipped + words.len() as i32).map(window).collect()
    }
}
