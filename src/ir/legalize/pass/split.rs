//! The parts that a vector is kept in: registers of several lanes, or a scalar for each lane.

use super::Rewriter;
use crate::ir::function::Def;
use crate::ir::legalize::{Parts, Sign};
use crate::ir::{Op, Type, Value, VectorOp};

/// The bits of a register of LSX, and of each half of one of LASX.
pub(super) const LSX_BITS: u32 = 128;

/// A vector of the source, in parts of one type. The last may have lanes to spare.
#[derive(Clone)]
pub(super) struct Split {
    pub(super) ty: Type,
    /// Its lanes are wider than `ty`'s if those are truth values.
    pub(super) part: Type,
    pub(super) parts: Parts,
}

impl Split {
    pub(super) fn is_in_registers(&self) -> bool {
        self.part.is_vector()
    }

    /// The register that has the lane `index`, and its number there.
    pub(super) fn place_of(&self, index: u32) -> (Value, u32) {
        (self.parts[(index / self.part.lanes()) as usize], index % self.part.lanes())
    }
}

pub(super) fn part_count(ty: Type, part: Type) -> usize {
    ty.lanes().div_ceil(part.lanes()) as usize
}

/// The vector of such lanes that has so many bits.
pub(super) fn register_of(lane: Type, bits: u32) -> Type {
    lane.with_lanes(bits / lane.lane_bits())
}

pub(super) fn int(bits: u32) -> Type {
    Type::int(bits).expect("no lane has more than 128 bits")
}

impl Rewriter<'_> {
    /// The type of the parts of a value of type `ty`, unless it is a mask that another width suits better.
    pub(super) fn usual_part(&self, ty: Type) -> Type {
        let lane = match ty.lane() {
            Type::I1 => int((LSX_BITS / ty.lanes().next_power_of_two()).clamp(8, 64)),
            lane => lane,
        };
        if self.register_bits == 0 || ty.lanes() == 1 || !lane.has_machine_lanes() {
            return ty.lane();
        }
        let is_short = ty.lanes() * lane.bits() <= LSX_BITS;
        register_of(lane, if is_short { LSX_BITS } else { self.register_bits })
    }

    pub(super) fn scalar(&self, value: Value) -> Value {
        self.scalars[value.index()]
    }

    /// Says what stands for `value`: one scalar, or the parts of a vector.
    pub(super) fn define_parts(&mut self, value: Value, parts: Parts) {
        let ty = self.source.ty(value);
        if ty.is_vector() {
            self.vectors.insert(value, Split { ty, part: self.builder.ty(parts[0]), parts });
        } else {
            self.scalars[value.index()] = parts[0];
        }
    }

    /// The type of the parts that the vector `value` has, or that it would get if it is a constant.
    pub(super) fn part_of(&self, value: Value) -> Type {
        self.vectors.get(&value).map_or(self.usual_part(self.source.ty(value)), |split| split.part)
    }

    /// A vector of the source, as it is.
    pub(super) fn split(&mut self, value: Value) -> Split {
        self.split_as(value, self.part_of(value))
    }

    /// Any value of the source, as a block's parameter takes it.
    pub(super) fn usual_parts(&mut self, value: Value) -> Parts {
        let ty = self.source.ty(value);
        if ty.is_vector() {
            return self.split_as(value, self.usual_part(ty)).parts;
        }
        Parts::from_slice(&[self.scalar(value)])
    }

    /// A vector of the source, in parts of this type.
    pub(super) fn split_as(&mut self, value: Value, part: Type) -> Split {
        let source = self.source;
        let ty = source.ty(value);
        let parts = match source.def(value) {
            Def::Lanes(lanes) => self.assemble(&source.lanes[lanes.range()], part),
            Def::Undefined => Parts::from_elem(self.builder.undefined(part), part_count(ty, part)),
            _ => self.in_parts_of(&self.vectors[&value].clone(), part),
        };
        Split { ty, part, parts }
    }

    pub(super) fn in_parts_of(&mut self, vector: &Split, part: Type) -> Parts {
        if vector.part == part {
            return vector.parts.clone();
        }
        if vector.is_in_registers() && part.is_vector() {
            return self.resize_lanes(vector, part, Sign::Signed);
        }
        let lanes = self.lanes(vector);
        self.assemble(&lanes, part)
    }

    pub(super) fn lane(&mut self, vector: &Split, index: u32) -> Value {
        let (part, index) = vector.place_of(index);
        let lane = self.builder.lane(part, index);
        self.resize_scalar(lane, vector.ty.lane())
    }

    pub(super) fn lanes(&mut self, vector: &Split) -> Parts {
        (0..vector.ty.lanes()).map(|index| self.lane(vector, index)).collect()
    }

    /// Truncates or sign-extends a scalar. A constant stays one.
    pub(super) fn resize_scalar(&mut self, scalar: Value, to: Type) -> Value {
        let from = self.builder.ty(scalar);
        match self.builder.function.constant(scalar) {
            _ if from == to => scalar,
            _ if self.builder.function.def(scalar) == Def::Undefined => self.builder.undefined(to),
            Some(bits) => self.builder.constant(to, from.signed(bits)),
            None => self.builder.resize(scalar, to, Sign::Signed),
        }
    }

    /// Parts of this type that have these scalars as their lanes.
    pub(super) fn assemble(&mut self, scalars: &[Value], part: Type) -> Parts {
        if !part.is_vector() {
            return scalars.into();
        }
        scalars.chunks(part.lanes() as usize).map(|lanes| self.register_with(lanes, part)).collect()
    }

    /// Starts from the numbers among `scalars`, and inserts the others.
    fn register_with(&mut self, scalars: &[Value], ty: Type) -> Value {
        let function = &self.builder.function;
        let is_number: alloc::vec::Vec<bool> =
            scalars.iter().map(|&scalar| function.constant(scalar).is_some()).collect();
        if !is_number[0] && scalars.iter().all(|&scalar| scalar == scalars[0]) {
            return self.splat(scalars[0], ty);
        }
        let mut register = self.builder.undefined(ty);
        if is_number.contains(&true) {
            let spare = self.builder.undefined(ty.lane());
            let mut numbers = Parts::from_elem(spare, ty.lanes() as usize);
            for (index, &scalar) in
                scalars.iter().enumerate().filter(|&(index, _)| is_number[index])
            {
                numbers[index] = self.resize_scalar(scalar, ty.lane());
            }
            register = self.builder.vector(&numbers);
        }
        for (index, &scalar) in scalars.iter().enumerate().filter(|&(index, _)| !is_number[index]) {
            register = self.insert(register, scalar, index as u32);
        }
        register
    }

    pub(super) fn splat(&mut self, scalar: Value, ty: Type) -> Value {
        let scalar = self.resize_scalar(scalar, ty.lane());
        self.builder.compute(Op::Vector(VectorOp::Splat), [scalar], ty)
    }

    pub(super) fn insert(&mut self, register: Value, scalar: Value, index: u32) -> Value {
        let scalar = self.resize_scalar(scalar, self.builder.ty(register).lane());
        let index = self.builder.constant(Type::I32, index.into());
        self.builder.insert_lane(register, scalar, index)
    }

    /// The bits of a register, as lanes of another type.
    pub(super) fn viewed_as(&mut self, register: Value, lane: Type) -> Value {
        let ty = register_of(lane, self.builder.ty(register).bits());
        if self.builder.function.def(register) == Def::Undefined {
            return self.builder.undefined(ty);
        }
        self.builder.reinterpret(register, ty)
    }
}
