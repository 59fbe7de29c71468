//! Between lanes and scalars. A float is in the lowest lane of its own register already.

use regalloc2::Operand;

use super::{COPY_LANE, REPLICATE_GPR, REPLICATE_LANE, by_width, is_lasx, sized};
use crate::atomic::Extension;
use crate::codegen::demand::folded_address;
use crate::codegen::mir::{Arg, InstKind};
use crate::codegen::select::Selector;
use crate::codegen::select::float::by_precision;
use crate::codegen::select::insts::{In, Src};
use crate::codegen::select::value::{Known, ValueRegs};
use crate::ir::function::Def;
use crate::ir::{Op, Type, Value, VectorOp};
use crate::isa::Opcode as O;

impl Selector<'_, '_> {
    /// An instruction that takes a vector and yields the scalar `result`.
    pub(in crate::codegen::select) fn scalar_of_vector(
        &mut self,
        op: VectorOp,
        operands: &[Value],
        result: Value,
    ) -> ValueRegs {
        let ty = self.function.ty(operands[0]);
        let mut vector = self.src(operands[0]);
        if op == VectorOp::SignBits {
            return ValueRegs::new(self.sign_bits(vector, ty), Known::BOTH);
        }
        let index = match self.function.constant(operands[1]) {
            Some(index) => index as u32,
            None => {
                let index = self.src(operands[1]);
                vector = self.rr(
                    by_width([O::VREPLVE_B, O::VREPLVE_H, O::VREPLVE_W, O::VREPLVE_D], ty),
                    vector,
                    index,
                );
                0
            }
        };
        if ty.is_float() {
            return ValueRegs::new(self.float_lane(vector, ty, index), Known::NOTHING);
        }
        let extension = self.load_extension(result);
        ValueRegs::new(self.integer_lane(vector, ty, index, extension), extension.into())
    }

    fn float_lane(&mut self, vector: Src, ty: Type, index: u32) -> Src {
        match index * ty.lane_bits() {
            0 => vector,
            1..128 => self.ri(by_width(REPLICATE_LANE, ty), vector, index as i32),
            _ => self.ri(by_precision([O::XVPICKVE_W, O::XVPICKVE_D], ty), vector, index as i32),
        }
    }

    fn integer_lane(
        &mut self,
        mut vector: Src,
        ty: Type,
        mut index: u32,
        extension: Extension,
    ) -> Src {
        let signed = [O::VPICKVE2GR_B, O::VPICKVE2GR_H, O::VPICKVE2GR_W, O::VPICKVE2GR_D];
        let unsigned = [O::VPICKVE2GR_BU, O::VPICKVE2GR_HU, O::VPICKVE2GR_WU, O::VPICKVE2GR_DU];
        let opcode = by_width(if extension == Extension::Zero { unsigned } else { signed }, ty);
        let per_half = 128 / ty.lane_bits();
        if index >= per_half {
            // LASX picks only words and doublewords.
            if let Some(twin) = opcode.lasx_twin() {
                return self.ri(twin, vector, index as i32);
            }
            vector = self.upper_half(vector);
            index -= per_half;
        }
        self.ri(opcode, vector, index as i32)
    }

    fn sign_bits(&mut self, vector: Src, ty: Type) -> Src {
        // Each half has its own bits in its lowest word.
        let signs = self.vector_op(
            by_width([O::VMSKLTZ_B, O::VMSKLTZ_H, O::VMSKLTZ_W, O::VMSKLTZ_D], ty),
            ty,
            &[vector.into()],
        );
        let low = self.ri(O::VPICKVE2GR_WU, signs, 0);
        if !is_lasx(ty) {
            return low;
        }
        let high = self.ri(O::XVPICKVE2GR_WU, signs, 4);
        let msb = In::Imm(ty.lanes() as i32 - 1);
        let lsb = In::Imm(ty.lanes() as i32 / 2);
        self.op_in_place(O::BSTRINS_D, low, &[high.into(), msb, lsb])
    }

    pub(super) fn splat(&mut self, scalar: Value, ty: Type) -> Src {
        if let Some(bits) = self.function.constant(scalar) {
            return self.repeated_constant(bits as u64, ty);
        }
        let scalar = self.src(scalar);
        match (ty.is_float(), is_lasx(ty)) {
            (false, _) => self.vector_op(by_width(REPLICATE_GPR, ty), ty, &[scalar.into()]),
            (true, false) => self.ri(by_width(REPLICATE_LANE, ty), scalar, 0),
            (true, true) => self.unary(by_precision([O::XVREPLVE0_W, O::XVREPLVE0_D], ty), scalar),
        }
    }

    /// `index` is a constant.
    pub(super) fn insert_lane(&mut self, vector: Value, scalar: Value, index: Value) -> Src {
        let function = self.function;
        let ty = function.ty(vector);
        let index = function.constant(index).unwrap_or(0) as i32;
        if ty.is_float() && index == 0 && function.def(vector) == Def::Undefined {
            return self.src(scalar);
        }
        let old = self.src(vector);
        // LASX inserts only words and doublewords, and LSX's instructions may change the upper half.
        if is_lasx(ty) && ty.lane_bits() < 32 {
            let copies = self.splat(scalar, ty);
            return self.blend_lane(old, copies, ty, index as u32);
        }
        let (opcode, immediate) = match (ty.is_float(), is_lasx(ty)) {
            (false, _) => (
                sized(
                    by_width([O::VINSGR2VR_B, O::VINSGR2VR_H, O::VINSGR2VR_W, O::VINSGR2VR_D], ty),
                    ty,
                ),
                index,
            ),
            (true, false) => (by_width(COPY_LANE, ty), index << 4),
            (true, true) => (by_precision([O::XVINSVE0_W, O::XVINSVE0_D], ty), index),
        };
        let scalar = self.src(scalar);
        self.op_in_place(opcode, old, &[scalar.into(), In::Imm(immediate)])
    }

    /// Stores `value` straight from its lane, if it is a deferred extraction. Tells whether it could.
    pub(in crate::codegen::select) fn store_lane(&mut self, address: Value, value: Value) -> bool {
        let function = self.function;
        let Some((Op::Vector(VectorOp::Extract), &[vector, index])) = self.deferred(value) else {
            return false;
        };
        let ty = function.ty(vector);
        let opcode = sized(by_width([O::VSTELM_B, O::VSTELM_H, O::VSTELM_W, O::VSTELM_D], ty), ty);
        let (base, offset) = folded_address(function, address);
        let is_reached = opcode.fields()[2].encode(i64::from(offset).into()).is_ok()
            && !function.is_blockless(base);
        let Some(index) = function.constant(index) else { return false };
        if !is_reached || ty.is_float() && index == 0 {
            return false;
        }
        let registers = [vector, base].map(|value| self.src(value));
        let [vector, base] = registers.map(|register| self.read(register, Operand::reg_use));
        self.mir
            .push(InstKind::Op(opcode, [vector, base, Arg::Imm(offset), Arg::Imm(index as i32)]));
        true
    }
}
