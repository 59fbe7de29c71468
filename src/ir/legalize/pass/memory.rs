//! Loads and stores of vectors. None touches a byte beyond the vector's own.

use super::bits::is_plain_register;
use super::split::{LSX_BITS, Split, int, part_count, register_of};
use super::{Rewriter, Target};
use crate::ir::function::Def;
use crate::ir::legalize::{Parts, Sign};
use crate::ir::{Access, Op, Type, Value, VectorOp};
use crate::isa::Feature;

/// The accesses that cover the first `bytes` of a register of type `part`, each as its type and offset.
/// The first is a float or a vector, since those are loaded straight into the register.
fn pieces(bytes: u32, part: Type) -> impl Iterator<Item = (Type, u32)> {
    let sizes = [32, 16, 8, 4, 2, 1].into_iter().filter(move |size| bytes & size != 0);
    sizes.map(move |size| {
        // The larger pieces come before this one.
        let offset = bytes & !(2 * size - 1);
        let ty = match (size, offset) {
            (16.., _) => register_of(part.lane(), 8 * size),
            (8, 0) => Type::F64,
            (4, 0) => Type::F32,
            _ => int(8 * size),
        };
        (ty, offset)
    })
}

/// Each word of a string of `bits`, as its type and offset.
fn words(bits: u32) -> impl Iterator<Item = (Type, u64)> {
    (0..bits).step_by(64).map(move |low| (int((bits - low).min(64)), u64::from(low / 8)))
}

impl Rewriter<'_> {
    /// Whether registers of type `part` can be loaded and stored as they are.
    fn accesses_registers(&self, ty: Type, part: Type, access: Access) -> bool {
        let is_any_alignment_fine =
            matches!(self.target, Target::Machine(cpu) if cpu.has(Feature::Ual));
        is_plain_register(ty, part)
            && (is_any_alignment_fine || access.align >= part.bytes().min(ty.bytes()))
    }

    /// The usual parts of the vector at `address`.
    pub(super) fn load(&mut self, ty: Type, address: Value, access: Access) -> Parts {
        let part = self.usual_part(ty);
        if self.accesses_registers(ty, part, access) {
            let starts = (0..part_count(ty, part) as u32).map(|index| index * part.bytes());
            let load = |start: u32| {
                let bytes = part.bytes().min(ty.bytes() - start);
                self.load_register(part, bytes, address, start, access)
            };
            return starts.map(load).collect();
        }
        if ty.lane_bits().is_multiple_of(8) {
            let offsets = (0..ty.lanes()).map(|lane| u64::from(lane * ty.lane().bytes()));
            let load = |offset| self.builder.load_part(ty.lane(), address, offset, access);
            let lanes: Parts = offsets.map(load).collect();
            return self.assemble(&lanes, part);
        }
        let load = |(word, offset)| {
            let word = self.builder.load_part(word, address, offset, access);
            self.builder.resize(word, Type::I64, Sign::Unsigned)
        };
        let words: Parts = words(ty.bits()).map(load).collect();
        self.of_words(&words, ty)
    }

    fn load_register(
        &mut self,
        part: Type,
        bytes: u32,
        address: Value,
        start: u32,
        access: Access,
    ) -> Value {
        let mut register = self.builder.undefined(part);
        for (ty, offset) in pieces(bytes, part) {
            let piece = self.builder.load_part(ty, address, (start + offset).into(), access);
            register = if ty.is_vector() {
                self.resized(piece, part)
            } else {
                let view = self.viewed_as(register, ty);
                self.insert(view, piece, offset / ty.bytes())
            };
        }
        self.viewed_as(register, part.lane())
    }

    pub(super) fn store(&mut self, address: Value, vector: &Split, access: Access) {
        let Split { ty, part, .. } = *vector;
        if self.accesses_registers(ty, part, access) {
            for (&register, start) in vector.parts.iter().zip((0..).step_by(part.bytes() as usize))
            {
                for (piece, offset) in pieces(part.bytes().min(ty.bytes() - start), part) {
                    let value = self.piece_of(register, piece, offset);
                    self.builder.store_part(address, (start + offset).into(), value, access);
                }
            }
        } else if ty.lane_bits().is_multiple_of(8) {
            for index in 0..ty.lanes() {
                let lane = self.lane(vector, index);
                self.builder.store_part(address, (index * ty.lane().bytes()).into(), lane, access);
            }
        } else {
            for (word, (word_type, offset)) in self.words(vector).into_iter().zip(words(ty.bits()))
            {
                let word = self.builder.resize(word, word_type, Sign::Unsigned);
                self.builder.store_part(address, offset, word, access);
            }
        }
    }

    /// The part of a register that has type `ty` and starts `offset` bytes into it.
    fn piece_of(&mut self, register: Value, ty: Type, offset: u32) -> Value {
        if ty.bits() >= LSX_BITS {
            return self.resized(register, ty);
        }
        if let Some(bits) = self.constant_piece(register, ty, offset) {
            return self.builder.constant(ty, bits as i128);
        }
        let view = self.viewed_as(register, ty);
        self.builder.lane(view, offset / ty.bytes())
    }

    /// The bits of such a part, if the register is a constant. They then need no vector register.
    fn constant_piece(&self, register: Value, ty: Type, offset: u32) -> Option<u128> {
        let function = &self.builder.function;
        let Def::Lanes(lanes) = function.def(register) else { return None };
        let lane = function.ty(register).lane();
        let lanes = &function.lanes[lanes.range()][(offset / lane.bytes()) as usize..];
        let mut within = lanes[..(ty.bytes() / lane.bytes()) as usize].iter().rev();
        within.try_fold(0, |bits: u128, &it| Some(bits << lane.bits() | function.constant(it)?))
    }

    fn resized(&mut self, register: Value, ty: Type) -> Value {
        if self.builder.ty(register) == ty {
            return register;
        }
        self.builder.compute(Op::Vector(VectorOp::Resize), [register], ty)
    }
}
