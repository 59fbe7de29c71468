//! Comparisons, branches and assertions (manual volume 1, sections 2.2.4 and 2.2.10.3).

use super::domain::Domain;
use super::processor::{Exception, Processor, Registers};
use crate::isa::{Condition, Fcc, Inst, Opcode, Transfer};

/// Where control goes after an instruction. All that follows depends on the values in it.
pub(crate) enum Next<V> {
    /// To the next word.
    Following,
    Jump(V),
    /// To `target` if `is_taken` is 1, and to the next word if it is 0.
    Branch {
        is_taken: V,
        target: V,
    },
}

/// Branches, jumps and calls.
#[inline]
pub(super) fn transfer<P: Processor>(inst: Inst, processor: &mut P) -> Next<P::Value> {
    let transfer = inst.opcode().transfer();
    let pc = processor.pc();
    let offset = P::Value::constant(inst.immediate().cast_unsigned());
    if transfer == Some(Transfer::Branch) {
        return Next::Branch { is_taken: is_taken(inst, processor), target: pc.add(&offset) };
    }
    // `jirl` may link in the register that it jumps through, so the target comes first.
    let base =
        if transfer == Some(Transfer::Indirect) { processor.gpr(inst.rj()) } else { pc.clone() };
    if let Some(link) = inst.link() {
        processor.write(link, pc.add(&P::Value::constant(4)));
    }
    Next::Jump(base.add(&offset))
}

/// 1 if a conditional branch is taken, and 0 if not.
#[inline]
pub(super) fn is_taken<R: Registers>(branch: Inst, registers: &R) -> R::Value {
    let [a, b] = match branch.compared() {
        Some([a, b]) => [registers.gpr(a), registers.gpr(b)],
        None => [registers.fcc(Fcc(branch.value(0) as u8)), R::Value::constant(0)],
    };
    compare(branch.opcode(), &a, &b)
}

/// Traps unless `rj` and `rk` meet the condition.
pub(super) fn assert<P: Processor>(inst: Inst, processor: &mut P) -> Result<(), P::Stop> {
    let holds = compare(inst.opcode(), &processor.gpr(inst.rj()), &processor.gpr(inst.rk()));
    processor.raise_if(holds.is_zero(), Exception::Trap)
}

/// 1 if two integers meet the opcode's condition, and 0 if not.
#[inline]
pub(super) fn compare<V: Domain>(opcode: Opcode, a: &V, b: &V) -> V {
    let Condition { less, equal, greater, .. } =
        opcode.condition().expect("a row that compares has a condition");
    let ty = opcode.source_type();
    match (less, equal, greater) {
        (false, true, false) => a.equals(b),
        (true, false, true) => a.equals(b).is_zero(),
        (true, false, false) => a.is_less(b, ty),
        (false, true, true) => a.is_less(b, ty).is_zero(),
        (false, false, true) => b.is_less(a, ty),
        (true, true, false) => b.is_less(a, ty).is_zero(),
        (false, false, false) => V::constant(0),
        (true, true, true) => V::constant(1),
    }
}
