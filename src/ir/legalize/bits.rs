//! Counts, reversals, rotates and funnel shifts, at any width up to 128 bits.

use super::Sign;
use super::integer::{container, in_each_byte};
use crate::ir::{BinOp, BitOp, Builder, Cast, Cond, LaneOp, Op, Type, Value};

/// Where a shift moves the bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Towards the most significant bit.
    Left,
    /// Towards the least significant bit.
    Right,
}

impl Builder {
    /// The number of zeros above the highest one. For zero it is the width.
    pub fn leading_zeros(&mut self, value: Value) -> Value {
        if !self.accepts_integers(&[value]) {
            return value;
        }
        if self.ty(value).is_vector() {
            return self.lane_op(LaneOp::LeadingZeros, &[value]);
        }
        let (padded, padding) = self.pad(value);
        let mut count = self.zeros_in_container(BitOp::LeadingZeros, padded);
        if padding != 0 {
            count = self.with_constant(BinOp::Sub, count, padding);
        }
        self.resize(count, self.ty(value), Sign::Unsigned)
    }

    /// The number of zeros below the lowest one. For zero it is the width.
    pub fn trailing_zeros(&mut self, value: Value) -> Value {
        if !self.accepts_integers(&[value]) {
            return value;
        }
        if self.ty(value).is_vector() {
            // Subtracting one sets just those zeros.
            let below = self.with_constant(BinOp::Sub, value, 1);
            let zeros = self.with_constant(BinOp::Xor, value, -1);
            let trailing = self.binary(BinOp::And, below, zeros);
            return self.count_ones(trailing);
        }
        let ty = self.ty(value);
        let (mut padded, padding) = self.pad(value);
        if padding != 0 {
            // A one just above the value stops the count at its width.
            padded = self.with_constant(BinOp::Or, padded, 1_i128 << ty.bits());
        }
        let count = self.zeros_in_container(BitOp::TrailingZeros, padded);
        self.resize(count, ty, Sign::Unsigned)
    }

    /// The number of ones.
    pub fn count_ones(&mut self, value: Value) -> Value {
        if !self.accepts_integers(&[value]) {
            return value;
        }
        if self.ty(value).is_vector() {
            return self.lane_op(LaneOp::CountOnes, &[value]);
        }
        let ty = self.ty(value);
        let (padded, _) = self.pad(value);
        let mut count = if self.ty(padded) == Type::I128 {
            let [low, high] = self.halves(padded).map(|half| self.ones_by_byte(half));
            self.binary(BinOp::Add, low, high)
        } else {
            self.ones_by_byte(padded)
        };
        if ty.bits() > 8 {
            // The product's top byte is the sum of all bytes.
            let sums = self.with_constant(BinOp::Mul, count, in_each_byte(1));
            count = self.with_constant(BinOp::LShr, sums, self.ty(sums).bits() - 8);
        }
        self.resize(count, ty, Sign::Unsigned)
    }

    /// Reverses the order of the bytes, of which there must be an even number.
    pub fn swap_bytes(&mut self, value: Value) -> Value {
        let is_valid = |this: &Self| this.ty(value).lane_bits().is_multiple_of(16);
        if !self.accepts_integers(&[value])
            || !self.accepts(&[], is_valid, "a swap needs an even number of bytes")
        {
            return value;
        }
        if self.ty(value).is_vector() {
            return self.lane_op(LaneOp::SwapBytes, &[value]);
        }
        self.mirror(BitOp::SwapBytes, value)
    }

    /// Reverses the order of the bits.
    pub fn reverse_bits(&mut self, value: Value) -> Value {
        if !self.accepts_integers(&[value]) {
            return value;
        }
        self.each_lane(&[value], |this, lane| this.mirror(BitOp::Reverse, lane[0]))
    }

    /// The low half of a product whose partial products are combined by exclusive or.
    pub(crate) fn carryless_product(&mut self, a: Value, b: Value) -> Value {
        let mut all = self.with_constant(BinOp::And, a, 0);
        for place in 0..self.ty(a).lane_bits() {
            let bit = self.with_constant(BinOp::And, b, 1_i128 << place);
            let partial = self.binary(BinOp::Mul, a, bit);
            all = self.binary(BinOp::Xor, all, partial);
        }
        all
    }

    /// Rotates `value` by `amount` modulo the width.
    pub fn rotate(&mut self, direction: Direction, value: Value, amount: Value) -> Value {
        self.funnel_shift(direction, value, value, amount)
    }

    /// Shifts `high:low` by `amount` modulo the width, and yields the half that the bits move towards.
    /// With one value as both halves, that is a rotate.
    pub fn funnel_shift(
        &mut self,
        direction: Direction,
        high: Value,
        low: Value,
        amount: Value,
    ) -> Value {
        if !self.accepts_integers(&[high, low, amount]) {
            return high;
        }
        let ty = self.ty(high);
        let width = ty.lane_bits();
        let known = match width {
            1 => Some(0),
            _ => self.function.splat_constant(amount).map(|by| (by % u128::from(width)) as u32),
        };
        let is_machine_rotate = high == low && has_rotate(ty);
        match (known, direction) {
            (Some(0), Direction::Left) => high,
            (Some(0), Direction::Right) => low,
            (Some(amount), Direction::Left) => self.known_funnel(high, low, width - amount),
            (Some(amount), Direction::Right) => self.known_funnel(high, low, amount),
            (None, Direction::Left) if is_machine_rotate => {
                let rightwards = self.subtract_from(0, amount);
                self.machine_rotate(low, rightwards)
            }
            (None, Direction::Right) if is_machine_rotate => self.machine_rotate(low, amount),
            (None, Direction::Left) => {
                self.variable_funnel((high, BinOp::Shl), (low, BinOp::LShr), amount)
            }
            (None, Direction::Right) => {
                self.variable_funnel((low, BinOp::LShr), (high, BinOp::Shl), amount)
            }
        }
    }

    fn machine_rotate(&mut self, value: Value, rightwards: Value) -> Value {
        if self.ty(value).is_vector() {
            return self.lane_op(LaneOp::RotateRight, &[value, rightwards]);
        }
        self.bit_op(BitOp::RotateRight, &[value, rightwards])
    }

    /// One instruction, on a type that `op` takes.
    pub(super) fn bit_op(&mut self, op: BitOp, operands: &[Value]) -> Value {
        self.compute(Op::Bits(op), operands.iter().copied(), self.ty(operands[0]))
    }

    /// `value` zero-extended to its container, and how many bits that added.
    fn pad(&mut self, value: Value) -> (Value, u32) {
        let ty = self.ty(value);
        let padded = self.resize(value, container(ty), Sign::Unsigned);
        (padded, container(ty).bits() - ty.bits())
    }

    /// Counts leading or trailing zeros. The count of an `i128` is an `i64`.
    fn zeros_in_container(&mut self, op: BitOp, value: Value) -> Value {
        if self.ty(value) != Type::I128 {
            return self.bit_op(op, &[value]);
        }
        let [low, high] = self.halves(value);
        let (first, second) = if op == BitOp::LeadingZeros { (high, low) } else { (low, high) };
        let in_first = self.bit_op(op, &[first]);
        let in_second = self.bit_op(op, &[second]);
        let ends_in_first = self.compare_with(Cond::Ne, first, 0);
        let more = self.constant_if(ends_in_first, 0, in_second);
        self.binary(BinOp::Add, in_first, more)
    }

    /// Leaves in each byte the number of its ones: adds neighbouring bits, then pairs, then nibbles.
    fn ones_by_byte(&mut self, value: Value) -> Value {
        // Two bits that stand for `2a + b` hold `a + b` once `a` is subtracted.
        let odd_bits = self.with_constant(BinOp::LShr, value, 1);
        let odd_bits = self.with_constant(BinOp::And, odd_bits, in_each_byte(0x55));
        let pairs = self.binary(BinOp::Sub, value, odd_bits);

        let odd_pairs = self.with_constant(BinOp::LShr, pairs, 2);
        let even_pairs = self.with_constant(BinOp::And, pairs, in_each_byte(0x33));
        let odd_pairs = self.with_constant(BinOp::And, odd_pairs, in_each_byte(0x33));
        let nibbles = self.binary(BinOp::Add, even_pairs, odd_pairs);

        // A sum of at most 8 fits its nibble, so one mask after the addition is enough.
        let odd_nibbles = self.with_constant(BinOp::LShr, nibbles, 4);
        let bytes = self.binary(BinOp::Add, nibbles, odd_nibbles);
        self.with_constant(BinOp::And, bytes, in_each_byte(0x0f))
    }

    /// Reverses the order of the bytes or of the bits.
    fn mirror(&mut self, op: BitOp, value: Value) -> Value {
        let ty = self.ty(value);
        if op.takes(ty) {
            return self.bit_op(op, &[value]);
        }
        let (padded, padding) = self.pad(value);
        let mirrored = if self.ty(padded) == Type::I128 {
            // The halves change places.
            let [new_high, new_low] = self.halves(padded).map(|half| {
                let half = self.bit_op(op, &[half]);
                self.cast(Cast::ZExt, half, Type::I128)
            });
            let new_high = self.with_constant(BinOp::Shl, new_high, 64);
            self.binary(BinOp::Or, new_high, new_low)
        } else {
            self.bit_op(op, &[padded])
        };
        // The padding has gone to the bottom.
        let result = self.with_constant(BinOp::LShr, mirrored, padding);
        self.resize(result, ty, Sign::Unsigned)
    }

    /// The low half of `high:low >> amount`, for an amount above zero and below the width.
    fn known_funnel(&mut self, high: Value, low: Value, amount: u32) -> Value {
        let ty = self.ty(high);
        if high == low && has_rotate(ty) {
            let amount = self.constant(ty, amount.into());
            return self.machine_rotate(low, amount);
        }
        let high = self.with_constant(BinOp::Shl, high, ty.lane_bits() - amount);
        let low = self.with_constant(BinOp::LShr, low, amount);
        self.binary(BinOp::Or, high, low)
    }

    /// Shifts the half that is `kept` by `amount`, and fills the gap from the `other` half. That one goes
    /// back by the width less `amount`, in two steps, since that may be the whole width.
    fn variable_funnel(
        &mut self,
        (kept, forth): (Value, BinOp),
        (other, back): (Value, BinOp),
        amount: Value,
    ) -> Value {
        let width = self.ty(kept).lane_bits();
        // The second step is `width - 1 - amount`, which for a power of two only flips the low bits.
        let (amount, second_step) = if width.is_power_of_two() {
            let amount = self.with_constant(BinOp::And, amount, width - 1);
            (amount, self.with_constant(BinOp::Xor, amount, width - 1))
        } else {
            let amount = self.with_constant(BinOp::URem, amount, width);
            (amount, self.subtract_from(width - 1, amount))
        };
        let after_first_step = self.with_constant(back, other, 1);
        let kept = self.binary(forth, kept, amount);
        let filler = self.binary(back, after_first_step, second_step);
        self.binary(BinOp::Or, kept, filler)
    }
}

fn has_rotate(ty: Type) -> bool {
    BitOp::RotateRight.takes(ty) || ty.is_vector() && ty.has_machine_lanes()
}
