//! Constant vectors: an immediate, a repeated number, or else a load.

use regalloc2::{Operand, RegClass};

use super::{REPLICATE_GPR, by_width};
use crate::codegen::mir::InstKind;
use crate::codegen::references::{Reference, VectorBits};
use crate::codegen::select::Selector;
use crate::codegen::select::insts::{In, Src};
use crate::codegen::select::memory::Place;
use crate::emit::constant;
use crate::ir::function::Def;
use crate::ir::{Type, Value};
use crate::isa::{Gpr, Opcode as O};

/// How many constants are kept for reuse. Each holds a register until its last use.
const KEPT: usize = 8;

/// The modes of `vldi` that put one byte in each word or halfword: the lane's bits, the byte's place, and
/// the mode.
const BYTE_MODES: [(u32, u32, i64); 6] =
    [(32, 0, 0), (32, 8, 1), (32, 16, 2), (32, 24, 3), (16, 0, 4), (16, 8, 5)];

impl Selector<'_, '_> {
    /// `vector` is undefined, or has only numbers and undefined lanes.
    pub(in crate::codegen::select) fn vector_constant(&mut self, vector: Value) -> Src {
        let function = self.function;
        let ty = function.ty(vector);
        self.note_vector(ty);
        let Def::Lanes(lanes) = function.def(vector) else {
            let (anything, _) = self.output(RegClass::Float, Operand::reg_def);
            self.mir.push(InstKind::Define);
            return anything;
        };
        if let Some(lane) = function.splat_constant(vector) {
            return self.repeated_constant(lane as u64, ty);
        }
        let numbers =
            function.lanes[lanes.range()].iter().map(|&lane| function.constant(lane).unwrap_or(0));
        self.constant_lanes(numbers.map(|number| number as u64), ty)
    }

    pub(super) fn repeated_constant(&mut self, lane: u64, ty: Type) -> Src {
        self.constant_lanes(core::iter::repeat_n(lane, ty.lanes() as usize), ty)
    }

    pub(super) fn constant_lanes(&mut self, lanes: impl Iterator<Item = u64>, ty: Type) -> Src {
        let lane_bytes = ty.lane().bytes() as usize;
        let bits: VectorBits =
            lanes.flat_map(|lane| lane.to_le_bytes().into_iter().take(lane_bytes)).collect();
        if let Some(&(_, register)) = self.recent_vectors.iter().find(|(known, _)| *known == bits) {
            return register;
        }
        let register = self.repeating(&bits, ty).unwrap_or_else(|| {
            let place = Place::Near(self.references.symbol(Reference::Vector(bits.clone())), 0);
            self.load_vector(place, ty)
        });
        if self.recent_vectors.len() == KEPT {
            self.recent_vectors.remove(0);
        }
        self.recent_vectors.push((bits, register));
        register
    }

    /// Makes a constant that repeats one number, if that is no longer than a load.
    fn repeating(&mut self, bits: &[u8], ty: Type) -> Option<Src> {
        let lowest = u64::from_le_bytes(*bits.first_chunk()?);
        let repeats =
            |lane: &Type| bits.chunks(lane.bytes() as usize).all(|it| bits.starts_with(it));
        let lane = [Type::I8, Type::I16, Type::I32, Type::I64].into_iter().find(repeats)?;
        let number = lane.signed(lowest.into()) as i64;
        if let Some(immediate) = vldi_immediate(number, lane) {
            return Some(self.vector_op(O::VLDI, ty, &[In::Imm(immediate as i32)]));
        }
        if constant::load(Gpr::T0, number).count() > 1 {
            return None;
        }
        let number = self.constant(number);
        Some(self.vector_op(by_width(REPLICATE_GPR, lane), ty, &[number.into()]))
    }
}

/// The immediate with which `vldi` puts `number` in each lane of this type.
fn vldi_immediate(number: i64, lane: Type) -> Option<i64> {
    if (-512..512).contains(&number) {
        return Some(by_width([0, 1, 2, 3], lane) << 10 | number & 0x3ff);
    }
    let bits = lane.truncate(number as u128) as i64;
    let is_one_byte =
        |&(width, place, _): &(u32, u32, i64)| width == lane.bits() && bits & !(0xff << place) == 0;
    let (_, place, mode) = BYTE_MODES.into_iter().find(is_one_byte)?;
    // The top one of the 13 bits asks for a mode, which makes the immediate negative.
    Some(-0x1000 | mode << 8 | bits >> place)
}
