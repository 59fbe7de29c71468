//! Counts, reversals and funnel shifts, at any width.

use crate::frontend::llvm::body::Body;
use crate::ir::{BinOp, BitOp, Cast, Cond, Op, Type, Value};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Bits {
    Zeros(BitOp),
    Ones,
    Mirror(BitOp),
    FunnelLeft,
    FunnelRight,
}

/// The narrowest of the types that fill a word, a register or two of them, and that holds `ty`.
fn container(ty: Type) -> Type {
    match ty.bits() {
        ..=32 => Type::I32,
        33..=64 => Type::I64,
        _ => Type::I128,
    }
}

impl Body<'_, '_> {
    pub(super) fn bit_intrinsic(&mut self, op: Bits, arguments: &[Value]) -> Option<Value> {
        let ty = Some(self.type_of(*arguments.first()?)).filter(|ty| !ty.is_float())?;
        let result = match (op, arguments) {
            (Bits::Mirror(BitOp::SwapBytes), _) if !ty.bits().is_multiple_of(16) => return None,
            (Bits::Zeros(op), &[a, _]) | (Bits::Mirror(op), &[a]) if op.takes(ty) => {
                self.bit_op(op, &[a])
            }
            (Bits::Zeros(op), &[a, _]) => self.count_zeros(op, a),
            (Bits::Mirror(op), &[a]) => self.mirrored(op, a),
            (Bits::Ones, &[a]) => self.count_ones(a),
            (Bits::FunnelLeft | Bits::FunnelRight, &[high, low, amount]) => {
                self.common_type(arguments)?;
                self.funnel(op == Bits::FunnelLeft, high, low, amount)
            }
            _ => return None,
        };
        Some(self.resized(result, ty, Cast::ZExt))
    }

    pub(super) fn bit_op(&mut self, op: BitOp, operands: &[Value]) -> Value {
        self.b.push(Op::Bits(op), operands.iter().copied(), [self.type_of(operands[0])]).result()
    }

    /// `value` zero-extended to its container, and how many bits that added.
    fn padded(&mut self, value: Value) -> (Value, u32) {
        let ty = self.type_of(value);
        (self.resized(value, container(ty), Cast::ZExt), container(ty).bits() - ty.bits())
    }

    fn count_zeros(&mut self, op: BitOp, value: Value) -> Value {
        let width = self.type_of(value).bits();
        let (padded, padding) = self.padded(value);
        match op {
            _ if padding == 0 => self.zeros_in_container(op, padded),
            BitOp::LeadingZeros => {
                let count = self.zeros_in_container(op, padded);
                self.with_constant(BinOp::Sub, count, padding)
            }
            _ => {
                let stopped = self.with_constant(BinOp::Or, padded, 1_i128 << width);
                self.zeros_in_container(op, stopped)
            }
        }
    }

    fn zeros_in_container(&mut self, op: BitOp, value: Value) -> Value {
        if self.type_of(value) != Type::I128 {
            return self.bit_op(op, &[value]);
        }
        let [low, high] = self.halves(value);
        let (first, second) = if op == BitOp::LeadingZeros { (high, low) } else { (low, high) };
        let in_first = self.bit_op(op, &[first]);
        let in_second = self.bit_op(op, &[second]);
        let stops = self.compare_with(Cond::Ne, first, 0);
        let more = self.replaced_if(stops, 0, in_second);
        self.b.binary(BinOp::Add, in_first, more)
    }

    fn count_ones(&mut self, value: Value) -> Value {
        let (padded, _) = self.padded(value);
        let by_byte = if self.type_of(padded) == Type::I128 {
            let [low, high] = self.halves(padded).map(|half| self.ones_by_byte(half));
            self.b.binary(BinOp::Add, low, high)
        } else {
            self.ones_by_byte(padded)
        };
        if self.type_of(value).bits() <= 8 {
            return by_byte;
        }
        // The product's top byte is the sum of all bytes.
        let sums = self.with_constant(BinOp::Mul, by_byte, in_each_byte(1));
        self.with_constant(BinOp::LShr, sums, self.type_of(sums).bits() - 8)
    }

    /// Adds neighbouring bits, then pairs, then nibbles.
    fn ones_by_byte(&mut self, value: Value) -> Value {
        let odd = self.with_constant(BinOp::LShr, value, 1);
        let odd = self.with_constant(BinOp::And, odd, in_each_byte(0x55));
        let pairs = self.b.binary(BinOp::Sub, value, odd);
        let [low, high] = [pairs, self.with_constant(BinOp::LShr, pairs, 2)]
            .map(|pairs| self.with_constant(BinOp::And, pairs, in_each_byte(0x33)));
        let nibbles = self.b.binary(BinOp::Add, low, high);
        let high = self.with_constant(BinOp::LShr, nibbles, 4);
        let bytes = self.b.binary(BinOp::Add, nibbles, high);
        self.with_constant(BinOp::And, bytes, in_each_byte(0x0f))
    }

    fn mirrored(&mut self, op: BitOp, value: Value) -> Value {
        let (padded, padding) = self.padded(value);
        let mirrored = if self.type_of(padded) == Type::I128 {
            let [high, low] = self.halves(padded).map(|half| {
                let half = self.bit_op(op, &[half]);
                self.b.cast(Cast::ZExt, half, Type::I128)
            });
            let high = self.with_constant(BinOp::Shl, high, 64);
            self.b.binary(BinOp::Or, high, low)
        } else {
            self.bit_op(op, &[padded])
        };
        self.with_constant(BinOp::LShr, mirrored, padding)
    }

    /// Shifts `high:low`, and yields the half that the bits move towards.
    fn funnel(&mut self, is_left: bool, high: Value, low: Value, amount: Value) -> Value {
        let ty = self.type_of(high);
        let known = self.b.function.constant(amount).or((ty == Type::I1).then_some(0));
        let rotates = high == low && BitOp::RotateRight.takes(ty);
        match known.map(|amount| (amount % u128::from(ty.bits())) as u32) {
            Some(0) if is_left => high,
            Some(0) => low,
            Some(amount) => {
                let right = if is_left { ty.bits() - amount } else { amount };
                if rotates {
                    let right = self.b.constant(ty, right.into());
                    return self.bit_op(BitOp::RotateRight, &[low, right]);
                }
                let high = self.with_constant(BinOp::Shl, high, ty.bits() - right);
                let low = self.with_constant(BinOp::LShr, low, right);
                self.b.binary(BinOp::Or, high, low)
            }
            None if rotates => {
                let right = if is_left { self.subtracted_from(0, amount) } else { amount };
                self.bit_op(BitOp::RotateRight, &[low, right])
            }
            None if is_left => self.variable_funnel((high, BinOp::Shl), (low, BinOp::LShr), amount),
            None => self.variable_funnel((low, BinOp::LShr), (high, BinOp::Shl), amount),
        }
    }

    /// `other` goes back by the width less `amount`, in two steps, since that may be the whole width.
    fn variable_funnel(
        &mut self,
        (own, forth): (Value, BinOp),
        (other, back): (Value, BinOp),
        amount: Value,
    ) -> Value {
        let width = self.type_of(own).bits();
        let (amount, rest) = if width.is_power_of_two() {
            let amount = self.with_constant(BinOp::And, amount, width - 1);
            (amount, self.with_constant(BinOp::Xor, amount, width - 1))
        } else {
            let amount = self.with_constant(BinOp::URem, amount, width);
            (amount, self.subtracted_from(width - 1, amount))
        };
        let by_one = self.with_constant(back, other, 1);
        let own = self.b.binary(forth, own, amount);
        let carried = self.b.binary(back, by_one, rest);
        self.b.binary(BinOp::Or, own, carried)
    }

    fn subtracted_from(&mut self, constant: u32, value: Value) -> Value {
        let constant = self.b.constant(self.type_of(value), constant.into());
        self.b.binary(BinOp::Sub, constant, value)
    }
}

pub(super) fn in_each_byte(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}
