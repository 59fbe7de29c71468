//! Floating point, lane by lane. Each lane is what the scalar instruction would make of it.

use super::lanes::Lanes;
use crate::isa::{FloatOperation, Inst};
use crate::sim::execute::Bus;
use crate::sim::execute::concrete::Concrete;
use crate::sim::execute::float::Computed;
use crate::sim::fault::Fault;

impl<B: Bus> Concrete<'_, B> {
    pub(in crate::sim::execute) fn execute_packed(
        &mut self,
        operation: FloatOperation,
        inst: Inst,
    ) -> Result<(), Fault> {
        let opcode = inst.opcode();
        let source = Lanes::of(opcode.source_type());
        let lanes = Lanes::of(opcode.result_type());
        let mut unit = self.core.float_unit();
        let result = self.each_half(inst, |this, sources| {
            lanes.build(|index| {
                // A conversion that narrows has room for the lanes of `vk`, and then for those of `vj`.
                let is_of_k = lanes.bits < source.bits && index < source.count();
                let first = if is_of_k { sources.k } else { sources.j };
                let [place, _] = opcode.source_lanes().of(index, lanes.count());
                let operands =
                    [first, sources.k, sources.a].map(|vector| source.get(vector, place) as u64);
                match this.core.compute_float(operation, inst, operands, &mut unit) {
                    Computed::Fpr(bits) => this.estimated(operation, bits, lanes.bits).into(),
                    Computed::Fcc(true) => u128::MAX,
                    _ => 0,
                }
            })
        });
        self.core.record_exceptions(inst, unit.raised)?;
        self.write_result(inst, result);
        Ok(())
    }
}
