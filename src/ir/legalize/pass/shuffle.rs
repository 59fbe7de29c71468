//! Moves lanes: shuffles of any length, insertion and extraction.

use alloc::vec::Vec;

use smallvec::SmallVec;

use super::Rewriter;
use super::split::{LSX_BITS, Split, part_count};
use crate::ir::function::Def;
use crate::ir::legalize::{Extremum, Parts, Sign};
use crate::ir::{BinOp, Cond, Op, Pick, Span, Type, Value, VectorOp};

/// A register, and the number of one of its lanes. `None` may be anything.
pub(super) type Place = Option<(Value, u32)>;

impl Rewriter<'_> {
    pub(super) fn shuffle(&mut self, a: Value, b: Value, picks: Span) -> Parts {
        let source = self.source;
        let picks = &source.picks[picks.range()];
        let count = source.ty(a).lanes();
        let ty = source.ty(a).with_lanes(picks.len() as u32);
        if let Some(scalar) = self.repeated_scalar(a, picks) {
            return self.assemble(&Parts::from_elem(scalar, picks.len()), self.usual_part(ty));
        }
        let input = self.common_part(&[a, b]);
        let vectors = [self.split_as(a, input), self.split_as(b, input)];
        let picked =
            |pick: u16| (&vectors[(u32::from(pick) / count) as usize], u32::from(pick) % count);
        if input.is_vector() && ty.lanes() > 1 {
            let place = |&pick: &Pick| pick.map(picked).map(|(vector, lane)| vector.place_of(lane));
            let places = Vec::from_iter(picks.iter().map(place));
            return self.gather(&places, self.usual_part(ty.with_lane(input.lane())));
        }
        let lane = |&pick: &Pick| match pick.map(picked) {
            Some((vector, lane)) => self.lane(vector, lane),
            None => self.builder.undefined(ty.lane()),
        };
        let lanes: Parts = picks.iter().map(lane).collect();
        self.assemble(&lanes, self.usual_part(ty))
    }

    /// LLVM writes a splat as an insertion, and a shuffle that picks only that lane.
    fn repeated_scalar(&self, vector: Value, picks: &[Pick]) -> Option<Value> {
        let (_, inst) = self.source.producer(vector)?;
        let Op::Vector(VectorOp::Insert) = inst.op else { return None };
        let &[_, scalar, index] = self.source.list(inst.operands) else { return None };
        let count = self.source.ty(vector).lanes();
        let index = self.source.constant(index).filter(|&index| index < count.into())?;
        picks.iter().flatten().all(|&pick| u128::from(pick) == index).then(|| self.scalar(scalar))
    }

    /// Registers of type `part` that have the lanes at `places`, which are of the same type as theirs.
    pub(super) fn gather(&mut self, places: &[Place], part: Type) -> Parts {
        let mut resized = SmallVec::new();
        let gather_part = |places: &[Place]| {
            let fit = |&place: &Place| self.in_register_of(place?, part, &mut resized);
            let places = Vec::from_iter(places.iter().map(fit));
            self.gather_register(&places, part)
        };
        places.chunks(part.lanes() as usize).map(gather_part).collect()
    }

    /// The same lane, in a register of type `part`. `resized` remembers each register and half that
    /// has been made such a one.
    fn in_register_of(
        &mut self,
        (register, lane): (Value, u32),
        part: Type,
        resized: &mut SmallVec<[(Value, u32, Value); 4]>,
    ) -> Place {
        if self.builder.function.def(register) == Def::Undefined {
            return None;
        }
        if self.builder.ty(register) == part {
            return Some((register, lane));
        }
        let half = lane / part.lanes();
        let known = resized.iter().find(|known| known.0 == register && known.1 == half);
        let fitted = known.map(|known| known.2).unwrap_or_else(|| {
            let mut lowered = register;
            if half == 1 {
                lowered = self.builder.slice(register, part.lanes(), 2 * part.lanes());
            }
            let fitted = self.builder.compute(Op::Vector(VectorOp::Resize), [lowered], part);
            resized.push((register, half, fitted));
            fitted
        });
        Some((fitted, lane % part.lanes()))
    }

    /// Shuffles in one register after another.
    fn gather_register(&mut self, places: &[Place], part: Type) -> Value {
        let mut registers = Parts::new();
        for &(register, _) in places.iter().flatten() {
            if !registers.contains(&register) {
                registers.push(register);
            }
        }
        let Some(&first) = registers.first() else { return self.builder.undefined(part) };
        let pick_from = |register: Value, lane: usize| match places.get(lane) {
            Some(&Some((owner, number))) if owner == register => Some(number as u16),
            _ => None,
        };
        let count = part.lanes() as usize;
        let mut picks = Vec::from_iter((0..count).map(|lane| pick_from(first, lane)));
        if registers.len() == 1 {
            let is_in_place =
                (0..).zip(&picks).all(|(lane, pick)| pick.is_none_or(|it| it == lane));
            return if is_in_place { first } else { self.builder.pick_lanes(first, first, picks) };
        }
        let mut so_far = first;
        for &next in &registers[1..] {
            for (lane, pick) in picks.iter_mut().enumerate() {
                *pick = pick.or(pick_from(next, lane).map(|number| number + count as u16));
            }
            so_far = self.builder.pick_lanes(so_far, next, picks.iter().copied());
            // What has been picked is now in its own lane.
            picks = (0..).zip(picks).map(|(lane, pick)| pick.and(Some(lane))).collect();
        }
        so_far
    }

    /// The number of a lane, if it is known. One that is out of range may stand for any.
    fn known_index(&self, vector: Value, index: Value) -> Option<u32> {
        let count = self.source.ty(vector).lanes();
        let index = if count == 1 { 0 } else { self.source.constant(index)? };
        Some((index % u128::from(count)) as u32)
    }

    /// The number of a lane as an `i64`, which is in range even if `index` is not.
    fn bounded_index(&mut self, index: Value, count: u32) -> Value {
        let index = self.builder.resize(self.scalar(index), Type::I64, Sign::Unsigned);
        if count.is_power_of_two() {
            return self.builder.with_constant(BinOp::And, index, count - 1);
        }
        let last = self.builder.constant(Type::I64, (count - 1).into());
        self.builder.extremum(Extremum::Min, Sign::Unsigned, index, last)
    }

    pub(super) fn extract_any(&mut self, vector: Value, index: Value) -> Parts {
        let split = self.split(vector);
        if let Some(index) = self.known_index(vector, index) {
            return Parts::from_slice(&[self.lane(&split, index)]);
        }
        let lane =
            if split.is_in_registers() && split.parts.len() == 1 && split.part.bits() == LSX_BITS {
                let index = self.builder.resize(self.scalar(index), Type::I64, Sign::Unsigned);
                self.builder.extract_lane(split.parts[0], index)
            } else {
                let (_, address) = self.spill(&split, index);
                self.builder.load(split.part.lane(), address, stride(split.part.lane()))
            };
        Parts::from_slice(&[self.resize_scalar(lane, split.ty.lane())])
    }

    pub(super) fn insert_any(&mut self, vector: Value, scalar: Value, index: Value) -> Parts {
        let mut split = self.split(vector);
        let scalar = self.scalar(scalar);
        if let Some(index) = self.known_index(vector, index) {
            let (part, lane) = split.place_of(index);
            let new =
                if split.is_in_registers() { self.insert(part, scalar, lane) } else { scalar };
            split.parts[(index / split.part.lanes()) as usize] = new;
            return split.parts;
        }
        if split.is_in_registers() && split.parts.len() == 1 {
            return Parts::from_slice(&[self.insert_by_mask(split.parts[0], scalar, index)]);
        }
        let (slot, address) = self.spill(&split, index);
        let scalar = self.resize_scalar(scalar, split.part.lane());
        self.builder.store(address, scalar, stride(split.part.lane()));
        let size = stride(split.part);
        let reload = |index: usize| {
            let address = self.builder.displace(slot, index as i64 * i64::from(size));
            self.builder.load(split.part, address, size)
        };
        (0..part_count(split.ty, split.part)).map(reload).collect()
    }

    /// Selects `scalar` in the lane whose own number equals `index`.
    fn insert_by_mask(&mut self, register: Value, scalar: Value, index: Value) -> Value {
        let ty = self.builder.ty(register);
        let ints = ty.as_int();
        let index = self.builder.resize(self.scalar(index), ints.lane(), Sign::Unsigned);
        let indices = self.splat(index, ints);
        let numbers = self.builder.lane_numbers(ints);
        let mask = self.builder.compute(Op::Compare(Cond::Eq), [indices, numbers], ints);
        let scalars = self.splat(scalar, ty);
        self.builder.select(mask, scalars, register)
    }

    /// Stores a vector in a new slot. Returns the slot, and the address of the lane `index` in it.
    fn spill(&mut self, vector: &Split, index: Value) -> (Value, Value) {
        let size = stride(vector.part);
        let slot = self.builder.stack_slot(vector.parts.len() as u64 * u64::from(size), size);
        for (&part, number) in vector.parts.iter().zip(0..) {
            let address = self.builder.displace(slot, number * i64::from(size));
            self.builder.store(address, part, size);
        }
        let index = self.bounded_index(index, vector.ty.lanes());
        let offset = self.builder.scale(index, Sign::Unsigned, stride(vector.part.lane()).into());
        (slot, self.builder.binary(BinOp::Add, slot, offset))
    }
}

/// The bytes between two values of this type in a slot, which are also its alignment there.
fn stride(ty: Type) -> u32 {
    ty.bytes().next_power_of_two()
}
