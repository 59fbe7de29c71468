//! Integers of more than 128 bits, which clang uses for long runs of packed bit-fields and for
//! overflow checks on `__int128`.
//!
//! Such a value is a list of limbs, lowest first: `i64`s, and last an integer of the bits that remain.
//! To compute, we extend the last limb to a whole word, and afterwards cut it back.

use super::overflow::CheckedOp;
use super::{Parts, Sign};
use crate::ir::{BinOp, Builder, Cast, Cond, Type, Value};

/// Multiplication takes a number of instructions that grows with the square of this.
pub(crate) const MAX_BITS: u32 = 4096;

/// The type of each limb, and its offset in memory.
pub(crate) fn limbs(bits: u32) -> impl Iterator<Item = (Type, u64)> {
    let limb = move |low: u32| Some((Type::int((bits - low).min(64))?, u64::from(low / 8)));
    (0..bits).step_by(64).filter_map(limb)
}

impl Builder {
    /// `a op b`. It is `None` for a division or a remainder, which have no expansion.
    pub(crate) fn wide_binary(&mut self, op: BinOp, a: &[Value], b: &[Value]) -> Option<Parts> {
        let sign = Sign::signed_if(op == BinOp::AShr);
        let a_words = self.words(a, sign, a.len());
        let b_words = self.words(b, sign, b.len());
        let words = match op {
            BinOp::And | BinOp::Or | BinOp::Xor => {
                a_words.iter().zip(b_words).map(|(&a, b)| self.binary(op, a, b)).collect()
            }
            BinOp::Add | BinOp::Sub | BinOp::Mul => self.long_arithmetic(op, &a_words, &b_words),
            // Any amount that is less than the width fits the lowest limb.
            BinOp::Shl | BinOp::LShr | BinOp::AShr => self.shift_words(op, a_words, b[0]),
            BinOp::UDiv | BinOp::SDiv | BinOp::URem | BinOp::SRem => return None,
        };
        Some(self.cut_to(self.total_bits(a), &words))
    }

    /// `a cond b`. The highest pair of limbs that differs decides, and only the last pair has a sign.
    pub(crate) fn wide_compare(&mut self, cond: Cond, a: &[Value], b: &[Value]) -> Value {
        let mut holds = self.compare(cond.unsigned(), a[0], b[0]);
        for index in 1..a.len() {
            let cond = if index == a.len() - 1 { cond } else { cond.unsigned() };
            let is_tied = self.compare(Cond::Eq, a[index], b[index]);
            let holds_here = self.compare(cond, a[index], b[index]);
            holds = self.select(is_tied, holds, holds_here);
        }
        holds
    }

    /// Truncates or extends an integer to `bits`. On either side, one of up to 128 bits is a single part.
    pub(crate) fn wide_resize(&mut self, parts: &[Value], bits: u32, sign: Sign) -> Parts {
        let words = self.words(parts, sign, bits.div_ceil(64) as usize);
        self.cut_to(bits, &words)
    }

    /// The limbs of a wrapped sum, difference or product, and whether it differs from the exact one.
    pub(crate) fn wide_with_overflow(
        &mut self,
        op: CheckedOp,
        sign: Sign,
        a: &[Value],
        b: &[Value],
    ) -> (Parts, Value) {
        let exact_len = if op == CheckedOp::Mul { 2 * a.len() } else { a.len() + 1 };
        let a_words = self.words(a, sign, exact_len);
        let b_words = self.words(b, sign, exact_len);
        let exact = self.long_arithmetic(op.wrapping(), &a_words, &b_words);
        let wrapped = self.cut_to(self.total_bits(a), &exact);
        let restored = self.words(&wrapped, sign, exact_len);
        let overflows = self.wide_compare(Cond::Ne, &restored, &exact);
        (wrapped, overflows)
    }

    /// Stores an argument in the frame as whole words, and returns the address that a call passes.
    pub(crate) fn pass_wide(&mut self, limbs: &[Value], sign: Sign) -> Value {
        let copy = self.stack_slot(8 * limbs.len() as u64, 16);
        for (&limb, offset) in limbs.iter().zip((0..).step_by(8)) {
            let word = self.resize(limb, Type::I64, sign);
            let address = self.displace(copy, offset);
            self.store(address, word, 8);
        }
        copy
    }

    /// Loads the limbs of a parameter from the caller's copy.
    pub(crate) fn receive_wide(&mut self, copy: Value, bits: u32) -> Parts {
        let mut parts = Parts::new();
        for (limb, offset) in limbs(bits) {
            let address = self.displace(copy, offset as i64);
            let word = self.load(Type::I64, address, 8);
            parts.push(self.resize(word, limb, Sign::Unsigned));
        }
        parts
    }

    /// The vector of type `ty` that has the bits of these limbs.
    pub(crate) fn vector_of_limbs(&mut self, parts: &[Value], ty: Type) -> Value {
        if ty.bits().is_multiple_of(64) {
            let words = self.vector(parts);
            return self.reinterpret(words, ty);
        }
        let copy = self.pass_wide(parts, Sign::Unsigned);
        self.load(ty, copy, 16)
    }

    /// The limbs of the integer that has the bits of a vector.
    pub(crate) fn limbs_of_vector(&mut self, vector: Value) -> Parts {
        let bits = self.ty(vector).bits();
        if bits.is_multiple_of(64) {
            let words = self.reinterpret(vector, Type::I64.with_lanes(bits / 64));
            return (0..bits / 64).map(|index| self.lane(words, index)).collect();
        }
        let copy = self.stack_slot(bits.next_multiple_of(64).div_ceil(8).into(), 16);
        self.store(copy, vector, 16);
        self.receive_wide(copy, bits)
    }

    fn total_bits(&self, parts: &[Value]) -> u32 {
        parts.iter().map(|&part| self.ty(part).bits()).sum()
    }

    /// The lowest `count` words of an integer of any width, extended as far as that takes.
    fn words(&mut self, parts: &[Value], sign: Sign, count: usize) -> Parts {
        let mut words = Parts::new();
        for &part in parts.iter().take(count) {
            if self.ty(part).bits() <= 64 {
                words.push(self.resize(part, Type::I64, sign));
            } else {
                let pair = self.resize(part, Type::I128, sign);
                words.extend(self.halves(pair));
            }
        }
        let extension = self.extension_word(&words, sign);
        words.resize(count, extension);
        words
    }

    /// The word that repeats above `words` when they are extended.
    fn extension_word(&mut self, words: &[Value], sign: Sign) -> Value {
        match (words.last(), sign) {
            (Some(&top), Sign::Signed) => self.sign_mask(top),
            _ => self.constant(Type::I64, 0),
        }
    }

    /// The low `bits` of these words: limbs, or a single integer if one holds them.
    fn cut_to(&mut self, bits: u32, words: &[Value]) -> Parts {
        let Some(ty) = Type::int(bits) else {
            let cut = |((limb, _), &word)| self.resize(word, limb, Sign::Unsigned);
            return limbs(bits).zip(words).map(cut).collect();
        };
        let mut value = self.resize(words[0], ty, Sign::Unsigned);
        if bits > 64 {
            let high = self.cast(Cast::ZExt, words[1], ty);
            let high = self.with_constant(BinOp::Shl, high, 64);
            value = self.binary(BinOp::Or, value, high);
        }
        Parts::from_slice(&[value])
    }

    /// Adds, subtracts or multiplies as on paper. A product has a row for each word of `a`, and a sum or
    /// a difference has one row. Each column is an `i128`, whose upper half is the carry into the next.
    fn long_arithmetic(&mut self, op: BinOp, a: &[Value], b: &[Value]) -> Parts {
        let [a, b] = [a, b].map(|words| {
            Parts::from_iter(words.iter().map(|&word| self.cast(Cast::ZExt, word, Type::I128)))
        });
        let rows = if op == BinOp::Mul { a.len() } else { 1 };
        // A borrow is a carry of -1.
        let carry_shift = if op == BinOp::Sub { BinOp::AShr } else { BinOp::LShr };
        let zero = self.constant(Type::I128, 0);
        let mut sums = Parts::from_elem(zero, a.len());
        for row in 0..rows {
            let mut carry = zero;
            for (column, sum) in sums.iter_mut().enumerate().skip(row) {
                let word_of_a = if op == BinOp::Mul { a[row] } else { a[column] };
                let mut total = self.binary(op, word_of_a, b[column - row]);
                if row > 0 {
                    let of_earlier_rows = self.with_constant(BinOp::And, *sum, u64::MAX);
                    total = self.binary(BinOp::Add, total, of_earlier_rows);
                }
                *sum = self.binary(BinOp::Add, total, carry);
                carry = self.with_constant(carry_shift, *sum, 64);
            }
        }
        sums.into_iter().map(|sum| self.cast(Cast::Trunc, sum, Type::I64)).collect()
    }

    /// An amount that is not known shifts by each power of two that it has.
    fn shift_words(&mut self, op: BinOp, mut words: Parts, amount: Value) -> Parts {
        if let Some(amount) = self.function.constant(amount) {
            return self.shift_words_by(op, &words, amount.min(MAX_BITS.into()) as u32);
        }
        let greatest_amount = 64 * words.len() - 1;
        for power in 0..=greatest_amount.ilog2() {
            let bit = self.with_constant(BinOp::And, amount, 1 << power);
            let is_set = self.compare_with(Cond::Ne, bit, 0);
            let shifted = self.shift_words_by(op, &words, 1 << power);
            for (word, shifted) in words.iter_mut().zip(shifted) {
                *word = self.select(is_set, shifted, *word);
            }
        }
        words
    }

    /// Each word of the result is a window of 64 bits on the operand, which goes on for ever both ways.
    fn shift_words_by(&mut self, op: BinOp, words: &[Value], amount: u32) -> Parts {
        let below = self.constant(Type::I64, 0);
        let above =
            if op == BinOp::AShr { self.extension_word(words, Sign::Signed) } else { below };
        let word = |index: i32| match usize::try_from(index) {
            Ok(index) => words.get(index).copied().unwrap_or(above),
            Err(_) => below,
        };
        let first_bit = if op == BinOp::Shl { -(amount as i32) } else { amount as i32 };
        let first_word = first_bit.div_euclid(64);
        let bit_in_word = first_bit.rem_euclid(64);
        let window = |index: i32| {
            if bit_in_word == 0 {
                return word(index);
            }
            let low = self.with_constant(BinOp::LShr, word(index), bit_in_word);
            let high = self.with_constant(BinOp::Shl, word(index + 1), 64 - bit_in_word);
            self.binary(BinOp::Or, low, high)
        };
        (first_word..first_word + words.len() as i32).map(window).collect()
    }
}
