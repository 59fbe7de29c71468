//! The operations that work lane by lane: on whole registers where the machine can, and else on scalars.

use alloc::vec::Vec;

use super::Rewriter;
use super::split::{Split, part_count};
use crate::ir::function::Inst;
use crate::ir::legalize::{CheckedOp, Direction, MathFunction, Parts};
use crate::ir::{BinOp, Builder, Cast, LaneOp, Op, Type, Value, VectorOp};

impl Rewriter<'_> {
    /// The parts of the one result of an instruction that takes or yields a vector.
    pub(super) fn vector_op(&mut self, inst: &Inst, operands: &[Value]) -> Parts {
        let ty = self.source.ty(inst.result());
        let in_registers = match inst.op {
            Op::Load(access) => return self.load(ty, self.scalar(operands[0]), access),
            Op::Cast(Cast::Bitcast) => return self.bitcast(operands[0], ty),
            Op::Shuffle(picks) => return self.shuffle(operands[0], operands[1], picks),
            Op::Vector(VectorOp::Extract) => return self.extract_any(operands[0], operands[1]),
            Op::Vector(VectorOp::Insert) => {
                return self.insert_any(operands[0], operands[1], operands[2]);
            }
            Op::Vector(VectorOp::Build) => {
                let scalars: Parts = operands.iter().map(|&operand| self.scalar(operand)).collect();
                return self.assemble(&scalars, self.usual_part(ty));
            }
            Op::Cast(cast) => self.cast(cast, operands[0], ty),
            Op::Convert(conversion) => self.convert(conversion, operands[0], ty),
            Op::Select => self.select(operands[0], operands[1], operands[2]),
            op => self.arithmetic(op, operands),
        };
        in_registers.unwrap_or_else(|| self.by_lanes(inst.op, operands, ty))
    }

    /// Arithmetic or a comparison. It is `None` if the machine has no instruction for such lanes.
    fn arithmetic(&mut self, op: Op, operands: &[Value]) -> Option<Parts> {
        let part = self.common_part(operands);
        let is_logic = matches!(op, Op::Binary(BinOp::And | BinOp::Or | BinOp::Xor));
        if !part.is_vector() || self.source.ty(operands[0]).lane() == Type::I1 && !is_logic {
            return None;
        }
        let inputs: Vec<Parts> = operands.iter().map(|&it| self.split_as(it, part).parts).collect();
        Some(self.by_parts(op, &inputs, if op.is_comparison() { part.as_int() } else { part }))
    }

    fn select(&mut self, condition: Value, a: Value, b: Value) -> Option<Parts> {
        let part = self.common_part(&[a, b]);
        if !part.is_vector() {
            return None;
        }
        let mask = if self.source.ty(condition).is_vector() {
            self.split_as(condition, part.as_int()).parts
        } else {
            let mask = self.splat(self.scalar(condition), part.as_int());
            Parts::from_elem(mask, part_count(self.source.ty(a), part))
        };
        let inputs = [mask, self.split_as(a, part).parts, self.split_as(b, part).parts];
        Some(self.by_parts(Op::Select, &inputs, part))
    }

    /// The parts to compute with. Masks may differ in theirs, and a constant can be made in any.
    pub(super) fn common_part(&self, operands: &[Value]) -> Type {
        let computed = operands.iter().find(|&&operand| !self.source.is_blockless(operand));
        self.part_of(*computed.unwrap_or(&operands[0]))
    }

    pub(super) fn by_parts(&mut self, op: Op, inputs: &[Parts], result: Type) -> Parts {
        let nth = |index: usize| inputs.iter().map(move |parts| parts[index]);
        (0..inputs[0].len()).map(|index| self.builder.compute(op, nth(index), result)).collect()
    }

    fn by_lanes(&mut self, op: Op, operands: &[Value], ty: Type) -> Parts {
        let vectors: Vec<Option<Split>> = operands
            .iter()
            .map(|&operand| self.source.ty(operand).is_vector().then(|| self.split(operand)))
            .collect();
        let mut results = Parts::new();
        for index in 0..ty.lanes() {
            let lane = |(vector, &operand): (&Option<Split>, &Value)| match vector {
                Some(vector) => self.lane(vector, index),
                None => self.scalar(operand),
            };
            let lanes: Parts = vectors.iter().zip(operands).map(lane).collect();
            results.push(match op {
                Op::Vector(VectorOp::Lanewise(op)) => on_scalars(&mut self.builder, op, &lanes),
                _ => self.builder.compute(op, lanes, ty.lane()),
            });
        }
        self.assemble(&results, self.usual_part(ty))
    }
}

fn on_scalars(builder: &mut Builder, op: LaneOp, operands: &[Value]) -> Value {
    let a = operands[0];
    let b = operands[operands.len() - 1];
    match op {
        LaneOp::Extremum(which, sign) => builder.extremum(which, sign, a, b),
        LaneOp::SaturatingAdd(sign) => builder.saturating(CheckedOp::Add, sign, a, b),
        LaneOp::SaturatingSub(sign) => builder.saturating(CheckedOp::Sub, sign, a, b),
        LaneOp::RotateRight => builder.rotate(Direction::Right, a, b),
        LaneOp::Abs => builder.abs(a),
        LaneOp::CountOnes => builder.count_ones(a),
        LaneOp::LeadingZeros => builder.leading_zeros(a),
        LaneOp::SwapBytes => builder.swap_bytes(a),
        LaneOp::Floor => builder.call_math(MathFunction::Floor, operands),
        LaneOp::Ceil => builder.call_math(MathFunction::Ceil, operands),
        LaneOp::Trunc => builder.call_math(MathFunction::Trunc, operands),
        LaneOp::RoundEven => builder.call_math(MathFunction::Roundeven, operands),
    }
}
