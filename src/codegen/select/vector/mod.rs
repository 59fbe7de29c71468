//! Vectors of 128 and 256 bits, as `ir::legalize::pass` leaves them.
//!
//! The tables here name LSX's instructions. For 256 bits each stands for its twin in LASX.

mod arithmetic;
mod constant;
mod lane;
mod shuffle;

use super::Selector;
use super::float::by_precision;
use super::insts::{In, Src};
use super::memory::Place;
use crate::codegen::addressing;
use crate::ir::{Cast, Conversion, Op, Sign, Type, Value, VectorOp};
use crate::isa::Opcode as O;

/// Puts a general register in every lane.
const REPLICATE_GPR: [O; 4] = [O::VREPLGR2VR_B, O::VREPLGR2VR_H, O::VREPLGR2VR_W, O::VREPLGR2VR_D];
/// Puts one lane in every lane.
const REPLICATE_LANE: [O; 4] = [O::VREPLVEI_B, O::VREPLVEI_H, O::VREPLVEI_W, O::VREPLVEI_D];
/// Replaces one lane with a lane of another register.
const COPY_LANE: [O; 4] = [O::VEXTRINS_B, O::VEXTRINS_H, O::VEXTRINS_W, O::VEXTRINS_D];

/// Of four things for lanes of 8, 16, 32 and 64 bits, the one for `ty`.
fn by_width<T: Copy>(all: [T; 4], ty: Type) -> T {
    all[ty.lane_bits().ilog2() as usize - 3]
}

fn is_lasx(ty: Type) -> bool {
    ty.bits() == 256
}

/// The instruction that does to a register of type `ty` what `opcode` does to 128 bits.
fn sized(opcode: O, ty: Type) -> O {
    if is_lasx(ty) {
        opcode.lasx_twin().expect("the tables here name only instructions with a twin")
    } else {
        opcode
    }
}

impl Selector<'_, '_> {
    pub(super) fn note_vector(&mut self, ty: Type) {
        self.mir.vector_bytes = self.mir.vector_bytes.max(ty.bytes());
    }

    pub(super) fn vector_op(&mut self, opcode: O, ty: Type, inputs: &[In]) -> Src {
        self.op(sized(opcode, ty), inputs)
    }

    /// An instruction on whole values.
    fn on_vectors(&mut self, opcode: O, ty: Type, operands: &[Value]) -> Src {
        let inputs: smallvec::SmallVec<[In; 3]> =
            operands.iter().map(|&it| self.src(it).into()).collect();
        self.vector_op(opcode, ty, &inputs)
    }

    fn with_immediate_lanes(&mut self, opcode: O, a: Value, immediate: i64) -> Src {
        let register = self.src(a);
        self.vector_op(opcode, self.function.ty(a), &[register.into(), In::Imm(immediate as i32)])
    }

    /// An instruction whose result is a vector of type `ty`.
    pub(super) fn vector(&mut self, op: Op, operands: &[Value], ty: Type) -> Src {
        let a = operands[0];
        match op {
            Op::Load(_) => {
                let place = self.place(a, ty, ty.bytes());
                self.load_vector(place, ty)
            }
            Op::Binary(op) => self.vector_binary(op, a, operands[1]),
            Op::Compare(cond) => self.vector_compare(cond, a, operands[1]),
            Op::Float(op) => self.vector_float(op, operands),
            Op::FloatCompare(cond) => self.vector_float_compare(cond, a, operands[1]),
            Op::Convert(how) => self.on_vectors(by_precision(conversions(how), ty), ty, operands),
            Op::Select => self.on_vectors(O::VBITSEL_V, ty, &[operands[2], operands[1], a]),
            Op::Shuffle(picks) => self.vector_shuffle(a, operands[1], picks),
            Op::Vector(VectorOp::Lanewise(op)) => self.lanewise(op, operands),
            Op::Vector(VectorOp::Insert) => self.insert_lane(a, operands[1], operands[2]),
            Op::Vector(VectorOp::Splat) => self.splat(a, ty),
            Op::Vector(VectorOp::WidenLow(sign)) => self.widen_low(sign, a, ty),
            Op::Vector(VectorOp::WidenHigh(sign)) => {
                let signed = [O::VEXTH_H_B, O::VEXTH_W_H, O::VEXTH_D_W];
                let unsigned = [O::VEXTH_HU_BU, O::VEXTH_WU_HU, O::VEXTH_DU_WU];
                let opcode = if ty.is_float() {
                    O::VFCVTH_D_S
                } else {
                    doubling(sign.pick(signed, unsigned), ty)
                };
                self.on_vectors(opcode, ty, operands)
            }
            Op::Vector(VectorOp::Narrow) => self.on_vectors(O::VFCVT_S_D, ty, &[operands[1], a]),
            // A register of LSX is the low half of one of LASX.
            Op::Cast(Cast::Bitcast) | Op::Vector(VectorOp::Resize) => self.src(a),
            _ => unreachable!("legalising leaves no {op:?} on vectors"),
        }
    }

    fn widen_low(&mut self, sign: Sign, vector: Value, ty: Type) -> Src {
        let from = self.function.ty(vector).lane_bits();
        let mut source = self.src(vector);
        if ty.is_float() {
            if is_lasx(ty) {
                // Each half widens its own lowest two, so the second pair goes to the upper half.
                source = self.ri(O::XVPERMI_D, source, 1 << 4);
            }
            return self.vector_op(O::VFCVTL_D_S, ty, &[source.into()]);
        }
        if !is_lasx(ty) {
            let signed = [O::VSLLWIL_H_B, O::VSLLWIL_W_H, O::VSLLWIL_D_W];
            let unsigned = [O::VSLLWIL_HU_BU, O::VSLLWIL_WU_HU, O::VSLLWIL_DU_WU];
            return self.ri(doubling(sign.pick(signed, unsigned), ty), source, 0);
        }
        let opcode = match (from, ty.lane_bits()) {
            (8, 16) => sign.pick(O::VEXT2XV_H_B, O::VEXT2XV_HU_BU),
            (8, 32) => sign.pick(O::VEXT2XV_W_B, O::VEXT2XV_WU_BU),
            (8, _) => sign.pick(O::VEXT2XV_D_B, O::VEXT2XV_DU_BU),
            (16, 32) => sign.pick(O::VEXT2XV_W_H, O::VEXT2XV_WU_HU),
            (16, _) => sign.pick(O::VEXT2XV_D_H, O::VEXT2XV_DU_HU),
            _ => sign.pick(O::VEXT2XV_D_W, O::VEXT2XV_DU_WU),
        };
        self.unary(opcode, source)
    }

    pub(super) fn load_vector(&mut self, place: Place, ty: Type) -> Src {
        let [load, _] = addressing::of_float_register(ty.bytes());
        self.read_from(load, place)
    }

    pub(super) fn store_vector(&mut self, place: Place, vector: Value) {
        let [_, store] = addressing::of_float_register(self.function.ty(vector).bytes());
        let register = self.src(vector);
        self.write_to(store, place, register);
    }
}

/// Of three instructions that yield lanes of 16, 32 and 64 bits, the one that yields `ty`.
fn doubling([halves, words, doubles]: [O; 3], ty: Type) -> O {
    by_width([halves, halves, words, doubles], ty)
}

/// Between integers and floats of one width.
fn conversions(how: Conversion) -> [O; 2] {
    match how {
        Conversion::FromSigned => [O::VFFINT_S_W, O::VFFINT_D_L],
        Conversion::FromUnsigned => [O::VFFINT_S_WU, O::VFFINT_D_LU],
        Conversion::ToSigned => [O::VFTINTRZ_W_S, O::VFTINTRZ_L_D],
        Conversion::ToUnsigned => [O::VFTINTRZ_WU_S, O::VFTINTRZ_LU_D],
        Conversion::Precision => unreachable!("legalising makes that a widening or a narrowing"),
    }
}
