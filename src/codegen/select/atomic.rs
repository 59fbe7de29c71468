//! Atomic operations: tells the allocator what the sequence that `lower` chose does to registers.

use regalloc2::{Operand, RegClass, VReg};

use super::Selector;
use super::insts::Src;
use super::value::Held;
use crate::atomic::{Atomic, Extension, Kind, RmwOp, Width};
use crate::codegen::mir::{self, Arg, AtomicInst};
use crate::error::{ErrorKind, Result, error};
use crate::ir::function::Inst;
use crate::ir::{Cond, Flag, Value};
use crate::isa;
use crate::lower::{Lowering, Overlap, Variant};

/// The registers that go into a sequence.
struct Inputs {
    address: Option<Src>,
    value: Option<Held>,
    expected: Option<Held>,
}

impl Selector<'_, '_> {
    pub(super) fn atomic(&mut self, atomic: Atomic, inst: &Inst) -> Result<()> {
        if inst.promises.has(Flag::Underaligned) {
            return Err(error!(Unsupported, "`{atomic}` is less aligned than its size"));
        }
        let operands = self.function.list(inst.operands);
        let result = atomic
            .has_result()
            .then(|| inst.result())
            .filter(|&result| self.demand.is_needed(result));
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
        if let Some(success) =
            inst.results().nth(1).filter(|&success| self.demand.is_needed(success))
        {
            let flag = self.compare(Cond::Eq, inst.result(), operands[1]);
            self.define(success, flag);
        }
        Ok(())
    }

    /// A 128-bit load or store. An exchange can stand for the store, but nothing for the load: `sc.q`
    /// faults on read-only memory, and libatomic's lock would not exclude the inline operations.
    fn atomic_without_vector(&mut self, atomic: Atomic, inst: &Inst) -> Result<Option<Held>> {
        if atomic.kind == Kind::Load {
            return Err(error!(
                Unsupported,
                "`{atomic}` needs a vector register, which `noimplicitfloat` forbids"
            ));
        }
        let exchange = Atomic { kind: Kind::Rmw(RmwOp::Xchg), ..atomic };
        let lowering = Lowering::varied(exchange, self.atomics, Variant::default())?;
        Ok(self.inline_atomic(exchange, lowering, inst, None))
    }

    fn inline_atomic(
        &mut self,
        atomic: Atomic,
        mut lowering: Lowering,
        inst: &Inst,
        result: Option<Value>,
    ) -> Option<Held> {
        let operands = self.function.list(inst.operands);
        if let Some(result) = result.filter(|_| atomic.kind == Kind::Load) {
            lowering = lowering.result_extension(self.load_extension(result));
        }
        let mut inputs = Inputs {
            address: operands.first().map(|&address| self.src(address)),
            value: operands.last().filter(|_| atomic.takes_value()).map(|&value| self.held(value)),
            expected: atomic.is_cmpxchg().then(|| self.held(operands[1])),
        };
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
    ) -> Option<Held> {
        let overlap = lowering.overlap();
        let tied = match inputs.expected {
            _ if lowering.realigns_address() => inputs.address,
            Some(expected) if overlap == Overlap::Expected => Some(expected.low),
            _ => None,
        };
        // Operand 0, if there is such a one, is the input that the sequence overwrites.
        let tied = tied
            .map(|src| self.allocatable(src))
            .map(|vreg| self.mir.operand(Operand::reg_use(vreg)));
        let used =
            if overlap == Overlap::Free { Operand::reg_use } else { Operand::reg_use_at_end };
        let is_wide = atomic.width == Width::W128;
        let mut halves = |held: Option<Held>| {
            [held.map(|held| held.low), held.filter(|_| is_wide).map(|held| held.high)]
                .map(|half| half.map_or(Arg::Absent, |half| self.read(half, used)))
        };
        let value = halves(inputs.value);
        let expected = tied
            .filter(|_| overlap == Overlap::Expected)
            .map_or_else(|| halves(inputs.expected), |tied| [tied, Arg::Absent]);
        let address = match (inputs.address, tied) {
            (_, Some(tied)) if lowering.realigns_address() => {
                self.output(RegClass::Int, |vreg| Operand::reg_reuse_def(vreg, 0));
                tied
            }
            (address, _) => address.map_or(Arg::Absent, |address| self.read(address, used)),
        };
        let results =
            (wants_result || lowering.reads_old()).then(|| self.atomic_result(atomic, overlap));
        let first_scratch = self.mir.next_operand();
        for (class, allocator_class) in
            [(isa::RegClass::Gpr, RegClass::Int), (isa::RegClass::Fpr, RegClass::Float)]
        {
            (0..lowering.temporaries(class))
                .for_each(|_| _ = self.output(allocator_class, Operand::reg_temp));
        }
        let result = results.map_or([Arg::Absent; 2], |results| results.map(|(_, arg)| arg));
        self.mir.push(mir::Kind::Atomic(self.mir.atomics.len() as u32));
        self.mir.atomics.push(AtomicInst {
            lowering,
            address,
            value,
            expected,
            result,
            first_scratch,
        });
        results.map(|[(low, _), (high, _)]| Held {
            low,
            high,
            known: lowering.old_extension().into(),
        })
    }

    fn atomic_result(&mut self, atomic: Atomic, overlap: Overlap) -> [(Src, Arg); 2] {
        let class = if atomic.is_float() { RegClass::Float } else { RegClass::Int };
        let defined: fn(VReg) -> Operand = match overlap {
            Overlap::Free => Operand::reg_def,
            Overlap::Expected => |vreg| Operand::reg_reuse_def(vreg, 0),
            Overlap::None => Operand::reg_def_at_start,
        };
        let low = self.output(class, defined);
        [
            low,
            if atomic.width == Width::W128 {
                self.output(class, defined)
            } else {
                (Src::Zero, Arg::Absent)
            },
        ]
    }

    fn output(&mut self, class: RegClass, operand: fn(VReg) -> Operand) -> (Src, Arg) {
        let vreg = self.vreg(class);
        (Src::Reg(vreg), self.mir.operand(operand(vreg)))
    }
}

fn uses_vector(atomic: Atomic, lowering: Lowering) -> bool {
    !atomic.is_float() && lowering.temporaries(isa::RegClass::Fpr) != 0
}

/// Tells `lowering` of an extension that `operand` is known to be in, preferring one that it can use.
fn promising(lowering: Lowering, operand: Held) -> Lowering {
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
