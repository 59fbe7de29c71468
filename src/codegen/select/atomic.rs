//! Atomic operations: tells the allocator what the sequence that `lower` chose does to registers.

use regalloc2::{Operand, RegClass, VReg};

use super::Selector;
use super::insts::Src;
use super::value::ValueRegs;
use crate::atomic::{Atomic, AtomicKind, Extension, RmwOp, Width};
use crate::codegen::mir::{self, Arg, AtomicInst};
use crate::error::{ErrorKind, Result, error};
use crate::ir::function::Inst;
use crate::ir::{Cond, Flag, Value};
use crate::isa;
use crate::lower::{Lowering, Overlap, Variant};

/// The registers that go into a sequence.
struct Inputs {
    address: Option<Src>,
    value: Option<ValueRegs>,
    expected: Option<ValueRegs>,
}

impl Selector<'_, '_> {
    pub(super) fn atomic(&mut self, atomic: Atomic, inst: &Inst) -> Result<()> {
        if inst.promises.has(Flag::Underaligned) {
            return Err(error!(Unsupported, "`{atomic}` is less aligned than its size"));
        }
        let operands = self.function.list(inst.operands);
        let result = inst.results().next().filter(|&result| self.demand.is_needed(result));
        let variant =
            Variant { is_unordered: inst.promises.has(Flag::Unordered), ..Variant::default() };
        let old = match Lowering::varied(atomic, self.atomics, variant) {
            Ok(lowering)
                if self.function.forbids_implicit_float && uses_vector(atomic, lowering) =>
            {
                self.atomic_without_vector(atomic, inst)?
            }
            Ok(lowering) => self.inline_atomic(atomic, lowering.clobber_address(), inst, result),
            Err(error) if error.kind() == ErrorKind::NeedsLibraryCall => {
                Some(self.libatomic(atomic, operands)?)
            }
            Err(error) => return Err(error),
        };
        if let Some((result, old)) = result.zip(old) {
            self.define(result, old);
        }
        // As a comparison of its own, the flag can be folded into a branch.
        if let Some(success) = inst.results().nth(1)
            && self.demand.is_needed(success)
        {
            let flag = self.compare(Cond::Eq, inst.result(), operands[1]);
            self.define(success, flag);
        }
        Ok(())
    }

    /// A 128-bit load or store. An exchange can stand for the store, but nothing for the load: `sc.q`
    /// faults on read-only memory, and libatomic's lock would not exclude the inline operations.
    fn atomic_without_vector(&mut self, atomic: Atomic, inst: &Inst) -> Result<Option<ValueRegs>> {
        if atomic.kind == AtomicKind::Load {
            return Err(error!(
                Unsupported,
                "`{atomic}` needs a vector register, which `noimplicitfloat` forbids"
            ));
        }
        let exchange = Atomic { kind: AtomicKind::Rmw(RmwOp::Xchg), ..atomic };
        let lowering = Lowering::varied(exchange, self.atomics, Variant::default())?;
        Ok(self.inline_atomic(exchange, lowering, inst, None))
    }

    /// Returns the old contents, if the sequence yields them. `result` is their value, if that is needed.
    fn inline_atomic(
        &mut self,
        atomic: Atomic,
        mut lowering: Lowering,
        inst: &Inst,
        result: Option<Value>,
    ) -> Option<ValueRegs> {
        let operands = self.function.list(inst.operands);
        if atomic.kind == AtomicKind::Load
            && let Some(result) = result
        {
            lowering = lowering.result_extension(self.load_extension(result));
        }
        let address = operands.first().map(|&address| self.src(address));
        let value =
            if atomic.takes_value() { Some(self.regs(operands[operands.len() - 1])) } else { None };
        let expected = if atomic.is_cmpxchg() { Some(self.regs(operands[1])) } else { None };
        let mut inputs = Inputs { address, value, expected };
        if let Some(compared) = inputs.expected.or(inputs.value) {
            lowering = promising(lowering, compared);
        }
        let extension = lowering.old_extension();
        if inst.results().nth(1).is_some_and(|flag| self.demand.is_used(flag))
            && !self.is_extended(operands[1], extension)
        {
            // Made now, the flag's extension of the expected value serves a loop too, and leaves
            // `amcas` free to overwrite the original.
            let expected = self.extended(operands[1], extension);
            if lowering.overlap() != Overlap::Expected {
                inputs.expected = Some(expected);
                lowering = lowering.operand_extension(extension);
            }
        }
        self.push_atomic(atomic, lowering, inputs, result.is_some())
    }

    /// The sequence reads its inputs to the very end, so they are late uses and keep clear of its
    /// outputs. `amcas` with a tied result would otherwise get `rd == rj`, which traps.
    fn push_atomic(
        &mut self,
        atomic: Atomic,
        lowering: Lowering,
        inputs: Inputs,
        wants_result: bool,
    ) -> Option<ValueRegs> {
        let overlap = lowering.overlap();
        let is_wide = atomic.width == Width::W128;
        let overwritten = match inputs.expected {
            _ if lowering.realigns_address() => inputs.address,
            Some(expected) if overlap == Overlap::Expected => Some(expected.low),
            _ => None,
        };
        // The input that the sequence overwrites, if there is one, is operand 0. An output is tied to it.
        let tied = overwritten.map(|src| {
            let vreg = self.allocatable(src);
            self.mir.operand(Operand::reg_use(vreg))
        });
        let used =
            if overlap == Overlap::Free { Operand::reg_use } else { Operand::reg_use_at_end };
        let value = self.read_halves(inputs.value, is_wide, used);
        let expected = match tied {
            Some(tied) if overlap == Overlap::Expected => [tied, Arg::Absent],
            _ => self.read_halves(inputs.expected, is_wide, used),
        };
        let address = match (inputs.address, tied) {
            (_, Some(tied)) if lowering.realigns_address() => {
                self.output(RegClass::Int, |vreg| Operand::reg_reuse_def(vreg, 0));
                tied
            }
            (Some(address), _) => self.read(address, used),
            (None, _) => Arg::Absent,
        };
        let mut result = [Arg::Absent; 2];
        let mut old = None;
        if wants_result || lowering.reads_old() {
            let class = if atomic.is_float() { RegClass::Float } else { RegClass::Int };
            let defined: fn(VReg) -> Operand = match overlap {
                Overlap::Free => Operand::reg_def,
                Overlap::Expected => |vreg| Operand::reg_reuse_def(vreg, 0),
                Overlap::None => Operand::reg_def_at_start,
            };
            let (low, low_arg) = self.output(class, defined);
            let (high, high_arg) =
                if is_wide { self.output(class, defined) } else { (Src::Zero, Arg::Absent) };
            result = [low_arg, high_arg];
            old = Some(ValueRegs { low, high, known: lowering.old_extension().into() });
        }
        let first_scratch = self.mir.next_operand();
        self.add_scratch(RegClass::Int, lowering.temporaries(isa::RegClass::Gpr));
        self.add_scratch(RegClass::Float, lowering.temporaries(isa::RegClass::Fpr));
        self.mir.push(mir::InstKind::Atomic(self.mir.atomics.len() as u32));
        self.mir.atomics.push(AtomicInst {
            lowering,
            address,
            value,
            expected,
            result,
            first_scratch,
        });
        old
    }

    /// Makes the one or two registers of an input operands of the next instruction.
    fn read_halves(
        &mut self,
        input: Option<ValueRegs>,
        is_wide: bool,
        used: fn(VReg) -> Operand,
    ) -> [Arg; 2] {
        let Some(input) = input else { return [Arg::Absent; 2] };
        let low = self.read(input.low, used);
        let high = if is_wide { self.read(input.high, used) } else { Arg::Absent };
        [low, high]
    }
}

fn uses_vector(atomic: Atomic, lowering: Lowering) -> bool {
    !atomic.is_float() && lowering.temporaries(isa::RegClass::Fpr) != 0
}

/// Tells `lowering` of an extension that `operand` is known to be in, preferring one that it can use.
fn promising(lowering: Lowering, operand: ValueRegs) -> Lowering {
    let promised = |extension| lowering.operand_extension(extension);
    match (operand.known.sign, operand.known.zero) {
        (true, true) if promised(Extension::Zero).old_extension() == Extension::Sign => {
            promised(Extension::Sign)
        }
        (_, true) => promised(Extension::Zero),
        (true, _) => promised(Extension::Sign),
        _ => lowering,
    }
}
