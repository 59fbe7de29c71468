//! LSX and LASX. Nearly all of LASX does to each half of its registers what LSX does to 128 bits.

mod across;
mod arithmetic;
mod lanes;
mod moves;
mod packed;

use super::concrete::Concrete;
use super::{Bus, Core, has_class};
use crate::isa::{Inst, LaneOperation, NarrowOperation, RegClass, Vr};
use crate::sim::fault::Fault;

/// The operands of an instruction, for 128 bits of its registers. One that it lacks means nothing.
#[derive(Clone, Copy)]
struct Sources {
    d: u128,
    j: u128,
    k: u128,
    a: u128,
    immediate: Option<i64>,
}

/// The halves of the registers that `inst` works on, the low one first.
fn sides(inst: Inst) -> core::ops::Range<usize> {
    0..if has_class(inst, RegClass::Xr) { 2 } else { 1 }
}

impl Core {
    fn sources(&self, inst: Inst, side: usize) -> Sources {
        let fields = inst.opcode().fields();
        let has_immediate = fields.last().is_some_and(|field| field.class().is_none());
        let half = |register| self.halves(register)[side];
        let has_addend = fields.len() == 4 && !has_immediate;
        Sources {
            d: half(inst.vd()),
            j: half(inst.vj()),
            k: half(inst.vk()),
            a: if has_addend { half(Vr(inst.value(3) as u8)) } else { 0 },
            immediate: has_immediate.then(|| inst.immediate()),
        }
    }
}

impl<B: Bus> Concrete<'_, B> {
    pub(super) fn execute_lanes(
        &mut self,
        operation: LaneOperation,
        inst: Inst,
    ) -> Result<(), Fault> {
        self.on_each_half(inst, |this, sources| {
            arithmetic::lanewise(operation, inst.opcode(), sources, this.bus)
        });
        Ok(())
    }

    pub(super) fn execute_narrow(
        &mut self,
        operation: NarrowOperation,
        inst: Inst,
    ) -> Result<(), Fault> {
        self.on_each_half(inst, |_, sources| {
            arithmetic::narrowed(operation, inst.opcode(), sources)
        });
        Ok(())
    }

    fn on_each_half(&mut self, inst: Inst, compute: impl FnMut(&mut Self, Sources) -> u128) {
        let result = self.each_half(inst, compute);
        self.write_result(inst, result);
    }

    fn each_half(
        &mut self,
        inst: Inst,
        mut compute: impl FnMut(&mut Self, Sources) -> u128,
    ) -> [u128; 2] {
        let mut result = [0; 2];
        for side in sides(inst) {
            result[side] = compute(self, self.core.sources(inst, side));
        }
        result
    }

    fn write_result(&mut self, inst: Inst, result: [u128; 2]) {
        if has_class(inst, RegClass::Xr) {
            self.core.set_halves(inst.vd(), result);
        } else {
            self.write_low_half(inst.vd(), result[0]);
        }
    }
}
