//! Casts and conversions, which change the width of lanes and so the number of registers.
//!
//! A function that returns an `Option` gives `None` for what must be done on scalars.

use alloc::vec::Vec;

use super::Rewriter;
use super::split::{LSX_BITS, Split, int, part_count, register_of};
use crate::ir::legalize::{Parts, Sign};
use crate::ir::{BinOp, Cast, Conversion, Op, Type, Value, VectorOp};

impl Rewriter<'_> {
    /// A truncation or an extension.
    pub(super) fn cast(&mut self, cast: Cast, value: Value, to: Type) -> Option<Parts> {
        let part = self.usual_part(to);
        if !part.is_vector() || !self.part_of(value).is_vector() {
            return None;
        }
        let from = self.split(value);
        if to.lane() == Type::I1 {
            return Some(self.mask_of_lowest_bits(from.parts, from.part));
        }
        if from.ty.lane() == Type::I1 && cast == Cast::ZExt {
            let mask = self.resize_lanes(&from, part, Sign::Signed);
            return Some(self.each_with_constant(BinOp::LShr, mask, part.lane_bits() - 1));
        }
        Some(self.resize_lanes(&from, part, Sign::signed_if(cast == Cast::SExt)))
    }

    /// Copies each lane's lowest bit into all its others, in registers of type `part`.
    pub(super) fn mask_of_lowest_bits(&mut self, parts: Parts, part: Type) -> Parts {
        let top = part.lane_bits() - 1;
        let at_top = self.each_with_constant(BinOp::Shl, parts, top);
        self.each_with_constant(BinOp::AShr, at_top, top)
    }

    pub(super) fn each_with_constant(&mut self, op: BinOp, parts: Parts, constant: u32) -> Parts {
        parts.into_iter().map(|part| self.builder.with_constant(op, part, constant)).collect()
    }

    /// The machine converts only between integers and floats of one width. Whichever is narrower is
    /// widened first, which is exact.
    pub(super) fn convert(&mut self, how: Conversion, value: Value, to: Type) -> Option<Parts> {
        let from = self.source.ty(value);
        let part = self.usual_part(to);
        let is_to_float = matches!(how, Conversion::FromSigned | Conversion::FromUnsigned);
        // Through a double, an `i64` would be rounded twice on its way to a float.
        let rounds_twice = is_to_float && from.lane_bits() > to.lane_bits();
        let has_mask = from.lane() == Type::I1 || to.lane() == Type::I1;
        if !part.is_vector() || !self.part_of(value).is_vector() || rounds_twice || has_mask {
            return None;
        }
        let vector = self.split(value);
        if how == Conversion::Precision {
            return Some(self.resize_lanes(&vector, part, Sign::Signed));
        }
        let sign = Sign::signed_if(matches!(how, Conversion::FromSigned | Conversion::ToSigned));
        let ints = self.usual_part(to.with_lane(int(from.lane_bits().max(to.lane_bits()))));
        let floats = ints.with_lane(if ints.lane_bits() == 32 { Type::F32 } else { Type::F64 });
        let (input, output) = if is_to_float { (ints, floats) } else { (floats, ints) };
        let widened = self.resize_lanes(&vector, input, sign);
        let parts = self.by_parts(Op::Convert(how), &[widened], output);
        Some(self.resize_lanes(&Split { ty: to, part: output, parts }, part, sign))
    }

    /// The lanes of `vector`, which is in registers, in registers of type `part`.
    pub(super) fn resize_lanes(&mut self, vector: &Split, part: Type, sign: Sign) -> Parts {
        let from = vector.part.lane_bits();
        let to = part.lane_bits();
        match (from.cmp(&to), part.is_float()) {
            (core::cmp::Ordering::Equal, _) => self.regrouped(vector, part),
            (core::cmp::Ordering::Less, _) => self.widen(vector, part, sign),
            (core::cmp::Ordering::Greater, true) => self.narrow_floats(vector, part),
            (core::cmp::Ordering::Greater, false) => self.narrow_integers(vector, part),
        }
    }

    /// The same lanes, in registers that may have another size.
    fn regrouped(&mut self, vector: &Split, part: Type) -> Parts {
        let places = Vec::from_iter((0..vector.ty.lanes()).map(|lane| Some(vector.place_of(lane))));
        self.gather(&places, part)
    }

    /// `vector` with integer lanes of so many bits, in its usual registers.
    fn at_width(&mut self, vector: &Split, bits: u32, sign: Sign) -> Split {
        let part = self.usual_part(vector.ty.with_lane(int(bits)));
        Split { ty: vector.ty, part, parts: self.resize_lanes(vector, part, sign) }
    }

    fn widen(&mut self, vector: &Split, part: Type, sign: Sign) -> Parts {
        let count = part_count(vector.ty, part) as u32;
        let narrow = register_of(vector.part.lane(), LSX_BITS);
        // LASX widens by any factor, but only the lowest lanes.
        if part.bits() > LSX_BITS {
            let widen_part = |index: u32| {
                let lanes = index * part.lanes()..vector.ty.lanes().min((index + 1) * part.lanes());
                let places = Vec::from_iter(lanes.map(|lane| Some(vector.place_of(lane))));
                let lowest = self.gather(&places, narrow);
                self.builder.compute(Op::Vector(VectorOp::WidenLow(sign)), lowest, part)
            };
            return (0..count).map(widen_part).collect();
        }
        // LSX doubles the width, of either half.
        let half_width = part.lane_bits() / 2;
        let halfway = if vector.part.lane_bits() < half_width {
            self.at_width(vector, half_width, sign).parts
        } else {
            self.regrouped(vector, narrow)
        };
        let widen_part = |index: u32| {
            let is_low = index.is_multiple_of(2);
            let op = if is_low { VectorOp::WidenLow(sign) } else { VectorOp::WidenHigh(sign) };
            self.builder.compute(Op::Vector(op), [halfway[index as usize / 2]], part)
        };
        (0..count).map(widen_part).collect()
    }

    /// A truncation picks the lowest of the narrow lanes that each wide one consists of.
    fn narrow_integers(&mut self, vector: &Split, part: Type) -> Parts {
        let factor = vector.part.lane_bits() / part.lane_bits();
        // One shuffle reaches only two registers of 128 bits, so more are halved step by step.
        if factor > 2 && vector.ty.lanes() * vector.part.lane_bits() > 2 * LSX_BITS {
            let halfway = self.at_width(vector, vector.part.lane_bits() / 2, Sign::Signed);
            return self.narrow_integers(&halfway, part);
        }
        let views: Parts = vector.parts.iter().map(|&it| self.viewed_as(it, part.lane())).collect();
        let per_part = vector.part.lanes();
        let place = |lane: u32| Some((views[(lane / per_part) as usize], lane % per_part * factor));
        self.gather(&Vec::from_iter((0..vector.ty.lanes()).map(place)), part)
    }

    fn narrow_floats(&mut self, vector: &Split, part: Type) -> Parts {
        let singles = register_of(Type::F32, LSX_BITS);
        let doubles = self.regrouped(vector, register_of(Type::F64, LSX_BITS));
        let narrow = |pair: &[Value]| {
            let operands = [pair[0], pair[pair.len() - 1]];
            self.builder.compute(Op::Vector(VectorOp::Narrow), operands, singles)
        };
        let parts = doubles.chunks(2).map(narrow).collect();
        self.regrouped(&Split { ty: vector.ty, part: singles, parts }, part)
    }
}
