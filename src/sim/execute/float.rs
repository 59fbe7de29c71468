//! The floating-point instructions, and the FCSR (manual volume 1, chapter 3).

use core::cmp::Ordering::{Greater, Less};

use rustc_apfloat::ieee::{Double, Half, Quad, Single};
use rustc_apfloat::{Float, Round, Status};

use super::Core;
use super::ieee::{Format, Unit, by_magnitude, by_value, class};
use crate::isa::{FloatOperation as Operation, Implicit, Inst, Vr};
use crate::semantics::{Domain, boxed};
use crate::sim::fault::Fault;

/// Where the FCSR's fields start. Enables start at bit 0.
const ROUNDING_MODE: u32 = 8;
const FLAGS: u32 = 16;
const CAUSE: u32 = 24;

/// The bits of `$fcsr0` that `$fcsr0` to `$fcsr3` show.
const FCSR_VIEWS: [u32; 4] = [0x1f1f_031f, 0x1f, 0x1f1f_0000, 0x300];

const ROUNDING_MODES: [Round; 4] =
    [Round::NearestTiesToEven, Round::TowardZero, Round::TowardPositive, Round::TowardNegative];

/// The exceptions, in the order of their bits in each field of the FCSR.
const EXCEPTIONS: [Status; 5] =
    [Status::INEXACT, Status::UNDERFLOW, Status::OVERFLOW, Status::DIV_BY_ZERO, Status::INVALID_OP];

/// What an instruction has computed, by the kind of register that it goes to.
pub(super) enum Computed {
    Fpr(u64),
    Gpr(u64),
    Fcc(bool),
    Fcsr(u32),
}

impl Core {
    /// Executes `inst`, except that it returns a result for `fd` and leaves the caller to write that.
    pub(super) fn execute_float(
        &mut self,
        operation: Operation,
        inst: Inst,
    ) -> Result<Option<u64>, Fault> {
        let mut unit = self.float_unit();
        let has_addend = matches!(
            operation,
            Operation::Madd | Operation::Msub | Operation::Nmadd | Operation::Nmsub
        );
        let addend = if has_addend { Vr(inst.value(3) as u8) } else { inst.vd() };
        let operands = [inst.vj(), inst.vk(), addend].map(|register| self.vector(register) as u64);
        let computed = self.compute_float(operation, inst, operands, &mut unit);
        self.record_exceptions(inst, unit.raised)?;
        let number = || inst.value(0) as usize;
        match computed {
            Computed::Fpr(value) => return Ok(Some(value)),
            Computed::Gpr(value) => self.set(inst.rd(), value),
            Computed::Fcc(value) => self.fcc[number()] = value,
            Computed::Fcsr(value) => self.set_fcsr(number(), value),
        }
        Ok(None)
    }

    pub(in crate::sim) fn fcsr(&self, number: usize) -> u32 {
        self.fcsr & FCSR_VIEWS[number]
    }

    pub(in crate::sim) fn set_fcsr(&mut self, number: usize, value: u32) {
        self.fcsr = self.fcsr & !FCSR_VIEWS[number] | value & FCSR_VIEWS[number];
    }

    pub(super) fn float_unit(&self) -> Unit {
        Unit {
            round: ROUNDING_MODES[(self.fcsr >> ROUNDING_MODE) as usize % 4],
            raised: Status::OK,
        }
    }

    /// The operands are the bits of `fj`, of `fk`, and of `fa` or else `fd`.
    pub(super) fn compute_float(
        &self,
        operation: Operation,
        inst: Inst,
        operands: [u64; 3],
        unit: &mut Unit,
    ) -> Computed {
        match inst.opcode().source_type().bits() {
            // Nothing but a conversion takes half precision.
            16 => float::<Single>(unit.convert(Half::from_register(operands[0]))),
            32 => self.compute::<Single>(operation, inst, operands, unit),
            _ => self.compute::<Double>(operation, inst, operands, unit),
        }
    }

    /// `F` has the width of the sources. It is their format too, if they are floats.
    fn compute<F: Format>(
        &self,
        operation: Operation,
        inst: Inst,
        [j_bits, k_bits, a_bits]: [u64; 3],
        unit: &mut Unit,
    ) -> Computed {
        let opcode = inst.opcode();
        let source_bits = F::BITS as u32;
        let result_bits = opcode.result_type().bits();
        let sign = 1 << (source_bits - 1);

        let j = F::from_register(j_bits);
        let k = F::from_register(k_bits);
        let a = || F::from_register(a_bits);
        let rj = self.get(inst.rj());
        let fcc = |index| self.fcc[inst.value(index) as usize];

        let raw = |bits: u64| Computed::Fpr(boxed(&bits, result_bits));
        let negated = |value: F| if value.is_nan() { value } else { -value };
        let integer = |unit: &mut Unit, round| {
            Computed::Fpr(unit.integer(j, opcode.result_type(), round) as u64)
        };
        let j_integer = if opcode.source_type().is_signed() {
            i128::from(j_bits.sign_extend(source_bits).cast_signed())
        } else {
            j_bits.zero_extend(source_bits).into()
        };

        match operation {
            Operation::Add => float(unit.binary(j, k, Quad::add_r)),
            Operation::Sub => float(unit.binary(j, k, Quad::sub_r)),
            Operation::Mul => float(unit.binary(j, k, Quad::mul_r)),
            Operation::Div => float(unit.binary(j, k, Quad::div_r)),
            Operation::Madd => float(unit.fused(j, k, a())),
            Operation::Msub => float(unit.fused(j, k, negated(a()))),
            Operation::Nmadd => float(negated(unit.fused(j, k, a()))),
            Operation::Nmsub => float(negated(unit.fused(j, k, negated(a())))),
            Operation::Max => float(unit.select(j, k, by_value, Greater)),
            Operation::Min => float(unit.select(j, k, by_value, Less)),
            Operation::Maxa => float(unit.select(j, k, by_magnitude, Greater)),
            Operation::Mina => float(unit.select(j, k, by_magnitude, Less)),
            Operation::Sqrt => float(unit.sqrt(j)),
            // An estimate may be as good as it likes.
            Operation::Recip | Operation::Recipe => float(unit.reciprocal(j)),
            Operation::Rsqrt | Operation::Rsqrte => {
                let root = unit.sqrt(j);
                float(unit.reciprocal(root))
            }
            Operation::Scaleb => {
                float(unit.scale(j, k_bits.sign_extend(source_bits).cast_signed()))
            }
            Operation::Logb => float(unit.logb(j)),
            Operation::Rint => float(unit.integral(j, unit.round)),
            Operation::Rintrm => float(unit.integral(j, Round::TowardNegative)),
            Operation::Rintrp => float(unit.integral(j, Round::TowardPositive)),
            Operation::Rintrz => float(unit.integral(j, Round::TowardZero)),
            Operation::Rintrne => float(unit.integral(j, Round::NearestTiesToEven)),

            Operation::Cmp => {
                let condition = opcode.condition().expect("a row that compares has a condition");
                Computed::Fcc(condition.holds(unit.compare(j, k, condition.signals)))
            }

            Operation::Cvt if result_bits == 16 => float::<Half>(unit.convert(j)),
            Operation::Cvt if result_bits == 32 => float::<Single>(unit.convert(j)),
            Operation::Cvt => float::<Double>(unit.convert(j)),
            Operation::Ffint if result_bits == 32 => {
                float::<Single>(unit.convert_integer(j_integer))
            }
            Operation::Ffint => float::<Double>(unit.convert_integer(j_integer)),
            Operation::Ftint => integer(unit, unit.round),
            Operation::Ftintrm => integer(unit, Round::TowardNegative),
            Operation::Ftintrp => integer(unit, Round::TowardPositive),
            Operation::Ftintrz => integer(unit, Round::TowardZero),
            Operation::Ftintrne => integer(unit, Round::NearestTiesToEven),

            Operation::Mov => raw(j_bits),
            Operation::Abs => raw(j_bits & !sign),
            Operation::Neg => raw(j_bits ^ sign),
            Operation::Copysign => raw(j_bits & !sign | k_bits & sign),
            Operation::Class => Computed::Fpr(class(j)),
            Operation::Sel => raw(if fcc(3) { k_bits } else { j_bits }),

            Operation::Movgr2fr => raw(rj),
            Operation::Movgr2frh => raw(rj << 32 | a_bits.zero_extend(32)),
            Operation::Movfr2gr => Computed::Gpr(j_bits.sign_extend(result_bits)),
            Operation::Movfrh2gr => Computed::Gpr((j_bits >> 32).sign_extend(32)),
            Operation::Movgr2fcsr => Computed::Fcsr(rj as u32),
            Operation::Movfcsr2gr => Computed::Gpr(self.fcsr(inst.value(1) as usize).into()),
            Operation::Movfr2cf => Computed::Fcc(j_bits & 1 != 0),
            Operation::Movgr2cf => Computed::Fcc(rj & 1 != 0),
            Operation::Movcf2fr => raw(fcc(1).into()),
            Operation::Movcf2gr => Computed::Gpr(fcc(1).into()),
        }
    }

    /// Records the exceptions of one instruction, or traps if one of them is enabled.
    pub(super) fn record_exceptions(&mut self, inst: Inst, raised: Status) -> Result<(), Fault> {
        if inst.opcode().implicit_write() != Some(Implicit::Fcsr) {
            return Ok(());
        }
        let present =
            EXCEPTIONS.iter().zip(0..).filter(|(exception, _)| raised.contains(**exception));
        let cause = present.fold(0, |cause, (_, bit)| cause | 1 << bit);
        // The enables are the lowest field, so they line up with `cause`.
        if cause & self.fcsr != 0 {
            return Err(Fault::Trap);
        }
        // The causes are those of this instruction alone, and the flags accumulate.
        self.fcsr = self.fcsr & !(0x1f << CAUSE) | cause << CAUSE | cause << FLAGS;
        Ok(())
    }
}

fn float<F: Format>(value: F) -> Computed {
    Computed::Fpr(boxed(&(value.to_bits() as u64), F::BITS as u32))
}
