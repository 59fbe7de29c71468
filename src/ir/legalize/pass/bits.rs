//! A vector as a string of bits, in which its lanes follow each other from the lowest bit up.
//!
//! Where no register holds such a string as it is, it goes through *words*: `i64`s, lowest first, of which
//! the last may have anything above the string's end.

use alloc::vec::Vec;

use super::Rewriter;
use super::split::{Split, int, part_count};
use crate::ir::function::Def;
use crate::ir::legalize::{Parts, Sign};
use crate::ir::{BinOp, Cond, Op, Type, Value, VectorOp};

impl Rewriter<'_> {
    pub(super) fn bitcast(&mut self, value: Value, to: Type) -> Parts {
        let from = self.source.ty(value);
        let part = self.usual_part(to);
        if !from.is_vector() {
            let scalar = self.scalar(value);
            if is_plain_register(to, part) && from.has_machine_lanes() {
                let empty = self.builder.undefined(part);
                let empty = self.viewed_as(empty, from);
                let register = self.insert(empty, scalar, 0);
                return Parts::from_slice(&[self.viewed_as(register, to.lane())]);
            }
            let words = self.pack(&[scalar]);
            return self.of_words(&words, to);
        }
        let vector = self.split(value);
        if from == to {
            return self.frozen(vector);
        }
        if is_plain_register(from, vector.part) && is_plain_register(to, part) {
            return vector
                .parts
                .iter()
                .map(|&register| self.viewed_as(register, to.lane()))
                .collect();
        }
        if is_plain_register(from, vector.part) && to.lanes() == 1 && to.has_machine_lanes() {
            let register = self.viewed_as(vector.parts[0], to.lane());
            return Parts::from_slice(&[self.builder.lane(register, 0)]);
        }
        let words = self.words(&vector);
        self.of_words(&words, to)
    }

    /// A bitcast to the same type stands for `freeze`: every user must see one value, in each lane of
    /// a mask too.
    fn frozen(&mut self, vector: Split) -> Parts {
        if !vector.is_in_registers() {
            return vector.parts;
        }
        // A register that is a constant may have undefined lanes, which an instruction's result has not.
        let settle = |&register: &Value| match self.builder.function.def(register) {
            Def::Undefined => self.builder.constant(vector.part, 0),
            Def::Lanes(_) => {
                self.builder.compute(Op::Vector(VectorOp::Resize), [register], vector.part)
            }
            _ => register,
        };
        let parts = vector.parts.iter().map(settle).collect();
        if vector.ty.lane() == Type::I1 {
            return self.each_with_constant(BinOp::AShr, parts, vector.part.lane_bits() - 1);
        }
        parts
    }

    pub(super) fn words(&mut self, vector: &Split) -> Parts {
        if !vector.is_in_registers() {
            return self.pack(&vector.parts);
        }
        if vector.ty.lane() == Type::I1 {
            let signs = |&mask: &Value| {
                let bits = self.builder.compute(Op::Vector(VectorOp::SignBits), [mask], Type::I64);
                self.builder.resize(bits, int(vector.part.lanes()), Sign::Unsigned)
            };
            let fields: Parts = vector.parts.iter().map(signs).collect();
            return self.pack(&fields);
        }
        let parts =
            vector.parts.iter().map(|&register| self.viewed_as(register, Type::I64)).collect();
        let ty = Type::I64.with_lanes(vector.ty.bits().div_ceil(64));
        let part = Type::I64.with_lanes(vector.part.bits() / 64);
        self.lanes(&Split { ty, part, parts })
    }

    /// The usual parts of a vector or a scalar of type `ty` that has the bits of `words`.
    pub(super) fn of_words(&mut self, words: &[Value], ty: Type) -> Parts {
        let part = self.usual_part(ty);
        let indices = 0..part_count(ty, part) as u32;
        if !part.is_vector() {
            return indices.map(|index| self.field(words, index * part.bits(), part)).collect();
        }
        if ty.lane() == Type::I1 {
            let mask = |index: u32| {
                let bits = self.field(words, index * part.lanes(), int(part.lanes()));
                self.mask_of_bits(bits, part)
            };
            return indices.map(mask).collect();
        }
        let words = &words[..ty.bits().div_ceil(64) as usize];
        let registers = self.assemble(words, Type::I64.with_lanes(part.bits() / 64));
        registers.into_iter().map(|register| self.viewed_as(register, ty.lane())).collect()
    }

    /// Gives each lane the piece of `bits` that has its own bit, and tests that bit.
    fn mask_of_bits(&mut self, bits: Value, ty: Type) -> Value {
        let width = ty.lane_bits();
        let longs = Type::I64.with_lanes(ty.bits() / 64);
        let bits = self.builder.resize(bits, Type::I64, Sign::Unsigned);
        let copies = self.splat(bits, longs);
        let copies = self.viewed_as(copies, ty.lane());
        // Each half of the register has a copy, so no pick leaves its half.
        let per_word = 64 / width;
        let picks =
            (0..ty.lanes()).map(|lane| Some((lane / per_word * per_word + lane / width) as u16));
        let pieces = self.builder.pick_lanes(copies, copies, picks);
        let own_bit = |lane: u32| self.builder.constant(ty.lane(), 1 << (lane % width));
        let own_bits = Vec::from_iter((0..ty.lanes()).map(own_bit));
        let own_bits = self.builder.vector(&own_bits);
        let tested = self.builder.binary(BinOp::And, pieces, own_bits);
        self.builder.compute(Op::Compare(Cond::Eq), [tested, own_bits], ty)
    }

    /// The words that have these scalars of one type side by side.
    pub(super) fn pack(&mut self, scalars: &[Value]) -> Parts {
        let width = self.builder.ty(scalars[0]).bits();
        let container = if width > 64 { Type::I128 } else { Type::I64 };
        let mut words = Parts::new();
        for (&scalar, start) in scalars.iter().zip((0..).step_by(width as usize)) {
            let bits = self.builder.reinterpret(scalar, int(width));
            let bits = self.builder.resize(bits, container, Sign::Unsigned);
            for index in start / 64..=(start + width - 1) / 64 {
                let piece = self.shifted_left(bits, start as i32 - 64 * index as i32);
                let piece = self.builder.resize(piece, Type::I64, Sign::Unsigned);
                match words.get_mut(index as usize) {
                    Some(word) => *word = self.builder.binary(BinOp::Or, *word, piece),
                    None => words.push(piece),
                }
            }
        }
        words
    }

    /// The scalar of type `ty` whose lowest bit is bit `start` of `words`. Beyond their end are any bits.
    fn field(&mut self, words: &[Value], start: u32, ty: Type) -> Value {
        let container = if ty.bits() > 64 { Type::I128 } else { Type::I64 };
        let last = ((start + ty.bits() - 1) / 64).min(words.len() as u32 - 1);
        let piece = |index: u32| {
            let word = self.builder.resize(words[index as usize], container, Sign::Unsigned);
            self.shifted_left(word, 64 * index as i32 - start as i32)
        };
        let pieces: Parts = (start / 64..=last).map(piece).collect();
        let bits = pieces[1..].iter().fold(pieces[0], |a, &b| self.builder.binary(BinOp::Or, a, b));
        let bits = self.builder.resize(bits, ty.as_int(), Sign::Unsigned);
        self.builder.reinterpret(bits, ty)
    }

    /// A negative amount shifts to the right.
    fn shifted_left(&mut self, value: Value, amount: i32) -> Value {
        match amount {
            0 => value,
            1.. => self.builder.with_constant(BinOp::Shl, value, amount),
            _ => self.builder.with_constant(BinOp::LShr, value, -amount),
        }
    }
}

/// Whether parts of type `part` hold a value of type `ty` as memory does.
pub(super) fn is_plain_register(ty: Type, part: Type) -> bool {
    part.is_vector() && ty.lane() == part.lane()
}
