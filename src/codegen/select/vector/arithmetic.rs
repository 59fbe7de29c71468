//! Arithmetic and comparisons, lane by lane.

use super::{by_width, sized};
use crate::codegen::select::Selector;
use crate::codegen::select::float::{by_precision, in_machine_order};
use crate::codegen::select::insts::Src;
use crate::codegen::select::int::commutes;
use crate::ir::{BinOp, Cond, Extremum, FloatCond, FloatOp, LaneOp, Op, Sign, Value};
use crate::isa::Opcode as O;

/// An instruction for each width of lane: on two registers, and on one and an immediate.
struct Forms([O; 4], [O; 4]);

impl Selector<'_, '_> {
    /// The number in every lane of `vector`, if that is such a constant.
    fn lane_constant(&self, vector: Value, sign: Sign) -> Option<i64> {
        let bits = self.function.splat_constant(vector)?;
        sign.pick(self.function.ty(vector).signed(bits), bits as i128).try_into().ok()
    }

    /// The form with an immediate, if `b` is a constant that its field holds.
    fn either_form(
        &mut self,
        Forms(registers, immediate): Forms,
        sign: Sign,
        a: Value,
        b: Value,
    ) -> Src {
        let ty = self.function.ty(a);
        let immediate = by_width(immediate, ty);
        match self
            .lane_constant(b, sign)
            .filter(|number| immediate.fields()[2].range().contains(number))
        {
            Some(number) => self.with_immediate_lanes(immediate, a, number),
            None => self.on_vectors(by_width(registers, ty), ty, &[a, b]),
        }
    }

    pub(super) fn vector_binary(&mut self, op: BinOp, a: Value, b: Value) -> Src {
        let ty = self.function.ty(a);
        let [a, b] = if commutes(op) && self.function.is_blockless(a) { [b, a] } else { [a, b] };
        let forms = match (op, self.lane_constant(b, Sign::Signed)) {
            (BinOp::Add, Some(number @ -31..0)) => {
                return self.with_immediate_lanes(
                    by_width([O::VSUBI_BU, O::VSUBI_HU, O::VSUBI_WU, O::VSUBI_DU], ty),
                    a,
                    -number,
                );
            }
            (BinOp::Add, None)
                if let Some(sum) = self.multiply_add(a, b).or_else(|| self.multiply_add(b, a)) =>
            {
                return sum;
            }
            (BinOp::Sub, _) if self.function.splat_constant(a) == Some(0) => {
                return self.on_vectors(
                    by_width([O::VNEG_B, O::VNEG_H, O::VNEG_W, O::VNEG_D], ty),
                    ty,
                    &[b],
                );
            }
            (BinOp::Mul, Some(factor @ 1..)) if factor.count_ones() == 1 => {
                return self.with_immediate_lanes(
                    by_width([O::VSLLI_B, O::VSLLI_H, O::VSLLI_W, O::VSLLI_D], ty),
                    a,
                    factor.ilog2().into(),
                );
            }
            (BinOp::And | BinOp::Or | BinOp::Xor, _) => return self.vector_logic(op, a, b),
            (BinOp::Add, _) => Forms(
                [O::VADD_B, O::VADD_H, O::VADD_W, O::VADD_D],
                [O::VADDI_BU, O::VADDI_HU, O::VADDI_WU, O::VADDI_DU],
            ),
            (BinOp::Sub, _) => Forms(
                [O::VSUB_B, O::VSUB_H, O::VSUB_W, O::VSUB_D],
                [O::VSUBI_BU, O::VSUBI_HU, O::VSUBI_WU, O::VSUBI_DU],
            ),
            (BinOp::Shl, _) => Forms(
                [O::VSLL_B, O::VSLL_H, O::VSLL_W, O::VSLL_D],
                [O::VSLLI_B, O::VSLLI_H, O::VSLLI_W, O::VSLLI_D],
            ),
            (BinOp::LShr, _) => Forms(
                [O::VSRL_B, O::VSRL_H, O::VSRL_W, O::VSRL_D],
                [O::VSRLI_B, O::VSRLI_H, O::VSRLI_W, O::VSRLI_D],
            ),
            (BinOp::AShr, _) => Forms(
                [O::VSRA_B, O::VSRA_H, O::VSRA_W, O::VSRA_D],
                [O::VSRAI_B, O::VSRAI_H, O::VSRAI_W, O::VSRAI_D],
            ),
            _ => {
                let opcodes = match op {
                    BinOp::SDiv => [O::VDIV_B, O::VDIV_H, O::VDIV_W, O::VDIV_D],
                    BinOp::UDiv => [O::VDIV_BU, O::VDIV_HU, O::VDIV_WU, O::VDIV_DU],
                    BinOp::SRem => [O::VMOD_B, O::VMOD_H, O::VMOD_W, O::VMOD_D],
                    BinOp::URem => [O::VMOD_BU, O::VMOD_HU, O::VMOD_WU, O::VMOD_DU],
                    _ => [O::VMUL_B, O::VMUL_H, O::VMUL_W, O::VMUL_D],
                };
                return self.on_vectors(by_width(opcodes, ty), ty, &[a, b]);
            }
        };
        self.either_form(forms, Sign::Unsigned, a, b)
    }

    /// `addend + product`, if that product has been deferred.
    fn multiply_add(&mut self, addend: Value, product: Value) -> Option<Src> {
        let (Op::Binary(BinOp::Mul), &[a, b]) = self.deferred(product)? else { return None };
        let ty = self.function.ty(a);
        let [addend, a, b] = [addend, a, b].map(|value| self.src(value));
        Some(self.op_in_place(
            sized(by_width([O::VMADD_B, O::VMADD_H, O::VMADD_W, O::VMADD_D], ty), ty),
            addend,
            &[a.into(), b.into()],
        ))
    }

    fn vector_logic(&mut self, op: BinOp, a: Value, b: Value) -> Src {
        let ty = self.function.ty(a);
        let (on_registers, on_bytes) = match op {
            BinOp::And => (O::VAND_V, O::VANDI_B),
            BinOp::Or => (O::VOR_V, O::VORI_B),
            _ => (O::VXOR_V, O::VXORI_B),
        };
        // The immediate is for each byte.
        if let Some(lane) = self.function.splat_constant(b)
            && lane.to_le_bytes()[..ty.lane().bytes() as usize]
                .iter()
                .all(|&byte| byte == lane as u8)
        {
            return self.with_immediate_lanes(on_bytes, a, (lane as u8).into());
        }
        for (kept, other) in [(a, b), (b, a)] {
            if let Some((Op::Binary(BinOp::Xor), &[inverted, ones])) = self.deferred(other)
                && self.lane_constant(ones, Sign::Signed) == Some(-1)
            {
                match op {
                    BinOp::And => return self.on_vectors(O::VANDN_V, ty, &[inverted, kept]),
                    BinOp::Or => return self.on_vectors(O::VORN_V, ty, &[kept, inverted]),
                    _ => {}
                }
            }
        }
        self.on_vectors(on_registers, ty, &[a, b])
    }

    pub(super) fn vector_compare(&mut self, cond: Cond, a: Value, b: Value) -> Src {
        let forms = match cond {
            Cond::Eq | Cond::Ne => Forms(
                [O::VSEQ_B, O::VSEQ_H, O::VSEQ_W, O::VSEQ_D],
                [O::VSEQI_B, O::VSEQI_H, O::VSEQI_W, O::VSEQI_D],
            ),
            Cond::Slt | Cond::Sgt => Forms(
                [O::VSLT_B, O::VSLT_H, O::VSLT_W, O::VSLT_D],
                [O::VSLTI_B, O::VSLTI_H, O::VSLTI_W, O::VSLTI_D],
            ),
            Cond::Sle | Cond::Sge => Forms(
                [O::VSLE_B, O::VSLE_H, O::VSLE_W, O::VSLE_D],
                [O::VSLEI_B, O::VSLEI_H, O::VSLEI_W, O::VSLEI_D],
            ),
            Cond::Ult | Cond::Ugt => Forms(
                [O::VSLT_BU, O::VSLT_HU, O::VSLT_WU, O::VSLT_DU],
                [O::VSLTI_BU, O::VSLTI_HU, O::VSLTI_WU, O::VSLTI_DU],
            ),
            Cond::Ule | Cond::Uge => Forms(
                [O::VSLE_BU, O::VSLE_HU, O::VSLE_WU, O::VSLE_DU],
                [O::VSLEI_BU, O::VSLEI_HU, O::VSLEI_WU, O::VSLEI_DU],
            ),
        };
        let is_mirrored = matches!(cond, Cond::Sgt | Cond::Sge | Cond::Ugt | Cond::Uge);
        let [a, b] = if is_mirrored { [b, a] } else { [a, b] };
        let sign = Sign::signed_if(cond.is_signed() || matches!(cond, Cond::Eq | Cond::Ne));
        let holds = self.either_form(forms, sign, a, b);
        if cond != Cond::Ne {
            return holds;
        }
        self.vector_op(O::VNOR_V, self.function.ty(a), &[holds.into(), holds.into()])
    }

    pub(super) fn lanewise(&mut self, op: LaneOp, operands: &[Value]) -> Src {
        use Sign::{Signed, Unsigned};
        let a = operands[0];
        let ty = self.function.ty(a);
        let opcode = match op {
            LaneOp::Extremum(which, sign) => {
                let forms = match (which, sign) {
                    (Extremum::Min, Signed) => Forms(
                        [O::VMIN_B, O::VMIN_H, O::VMIN_W, O::VMIN_D],
                        [O::VMINI_B, O::VMINI_H, O::VMINI_W, O::VMINI_D],
                    ),
                    (Extremum::Min, Unsigned) => Forms(
                        [O::VMIN_BU, O::VMIN_HU, O::VMIN_WU, O::VMIN_DU],
                        [O::VMINI_BU, O::VMINI_HU, O::VMINI_WU, O::VMINI_DU],
                    ),
                    (Extremum::Max, Signed) => Forms(
                        [O::VMAX_B, O::VMAX_H, O::VMAX_W, O::VMAX_D],
                        [O::VMAXI_B, O::VMAXI_H, O::VMAXI_W, O::VMAXI_D],
                    ),
                    (Extremum::Max, Unsigned) => Forms(
                        [O::VMAX_BU, O::VMAX_HU, O::VMAX_WU, O::VMAX_DU],
                        [O::VMAXI_BU, O::VMAXI_HU, O::VMAXI_WU, O::VMAXI_DU],
                    ),
                };
                return self.either_form(forms, sign, a, operands[1]);
            }
            LaneOp::RotateRight => {
                return self.either_form(
                    Forms(
                        [O::VROTR_B, O::VROTR_H, O::VROTR_W, O::VROTR_D],
                        [O::VROTRI_B, O::VROTRI_H, O::VROTRI_W, O::VROTRI_D],
                    ),
                    Unsigned,
                    a,
                    operands[1],
                );
            }
            // This gives its second operand the sign of the first, by negating it.
            LaneOp::Abs => {
                return self.on_vectors(
                    by_width([O::VSIGNCOV_B, O::VSIGNCOV_H, O::VSIGNCOV_W, O::VSIGNCOV_D], ty),
                    ty,
                    &[a, a],
                );
            }
            LaneOp::SwapBytes => return self.swap_lanes_bytes(a),
            LaneOp::SaturatingAdd(sign) => by_width(
                sign.pick(
                    [O::VSADD_B, O::VSADD_H, O::VSADD_W, O::VSADD_D],
                    [O::VSADD_BU, O::VSADD_HU, O::VSADD_WU, O::VSADD_DU],
                ),
                ty,
            ),
            LaneOp::SaturatingSub(sign) => by_width(
                sign.pick(
                    [O::VSSUB_B, O::VSSUB_H, O::VSSUB_W, O::VSSUB_D],
                    [O::VSSUB_BU, O::VSSUB_HU, O::VSSUB_WU, O::VSSUB_DU],
                ),
                ty,
            ),
            LaneOp::CountOnes => by_width([O::VPCNT_B, O::VPCNT_H, O::VPCNT_W, O::VPCNT_D], ty),
            LaneOp::LeadingZeros => by_width([O::VCLZ_B, O::VCLZ_H, O::VCLZ_W, O::VCLZ_D], ty),
            LaneOp::Floor => by_precision([O::VFRINTRM_S, O::VFRINTRM_D], ty),
            LaneOp::Ceil => by_precision([O::VFRINTRP_S, O::VFRINTRP_D], ty),
            LaneOp::Trunc => by_precision([O::VFRINTRZ_S, O::VFRINTRZ_D], ty),
            LaneOp::RoundEven => by_precision([O::VFRINTRNE_S, O::VFRINTRNE_D], ty),
        };
        self.on_vectors(opcode, ty, operands)
    }

    pub(super) fn vector_float(&mut self, op: FloatOp, operands: &[Value]) -> Src {
        let a = operands[0];
        let ty = self.function.ty(a);
        let sign_bit = i64::from(ty.lane_bits() - 1);
        let opcodes = match op {
            FloatOp::Neg => {
                return self.with_immediate_lanes(
                    by_precision([O::VBITREVI_W, O::VBITREVI_D], ty),
                    a,
                    sign_bit,
                );
            }
            FloatOp::Abs => {
                return self.with_immediate_lanes(
                    by_precision([O::VBITCLRI_W, O::VBITCLRI_D], ty),
                    a,
                    sign_bit,
                );
            }
            FloatOp::CopySign => {
                let signs = self.repeated_constant(1 << sign_bit, ty);
                let [magnitude, sign] = [a, operands[1]].map(|value| self.src(value));
                return self.vector_op(
                    O::VBITSEL_V,
                    ty,
                    &[magnitude.into(), sign.into(), signs.into()],
                );
            }
            FloatOp::Add => [O::VFADD_S, O::VFADD_D],
            FloatOp::Sub => [O::VFSUB_S, O::VFSUB_D],
            FloatOp::Mul => [O::VFMUL_S, O::VFMUL_D],
            FloatOp::Div => [O::VFDIV_S, O::VFDIV_D],
            FloatOp::MulAdd => [O::VFMADD_S, O::VFMADD_D],
            FloatOp::MulSub => [O::VFMSUB_S, O::VFMSUB_D],
            FloatOp::Sqrt => [O::VFSQRT_S, O::VFSQRT_D],
            FloatOp::Rint => [O::VFRINT_S, O::VFRINT_D],
            FloatOp::MinNum => [O::VFMIN_S, O::VFMIN_D],
            FloatOp::MaxNum => [O::VFMAX_S, O::VFMAX_D],
        };
        self.on_vectors(by_precision(opcodes, ty), ty, operands)
    }

    pub(super) fn vector_float_compare(&mut self, cond: FloatCond, a: Value, b: Value) -> Src {
        use FloatCond::*;
        let opcodes = match cond {
            Oeq => [O::VFCMP_CEQ_S, O::VFCMP_CEQ_D],
            One => [O::VFCMP_CNE_S, O::VFCMP_CNE_D],
            Olt | Ogt => [O::VFCMP_CLT_S, O::VFCMP_CLT_D],
            Ole | Oge => [O::VFCMP_CLE_S, O::VFCMP_CLE_D],
            Ord => [O::VFCMP_COR_S, O::VFCMP_COR_D],
            Ueq => [O::VFCMP_CUEQ_S, O::VFCMP_CUEQ_D],
            Une => [O::VFCMP_CUNE_S, O::VFCMP_CUNE_D],
            Ult | Ugt => [O::VFCMP_CULT_S, O::VFCMP_CULT_D],
            Ule | Uge => [O::VFCMP_CULE_S, O::VFCMP_CULE_D],
            Uno => [O::VFCMP_CUN_S, O::VFCMP_CUN_D],
        };
        let ty = self.function.ty(a);
        self.on_vectors(by_precision(opcodes, ty), ty, &in_machine_order(cond, [a, b]))
    }
}
