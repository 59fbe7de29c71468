//! The instructions of LASX that take its registers whole.

use super::lanes::{Lanes, number};
use crate::isa::{AcrossOperation as Operation, Feature, Inst, MemoryKind};
use crate::sim::execute::Bus;
use crate::sim::execute::concrete::Concrete;
use crate::sim::fault::Fault;

/// The most that a bus carries at once.
const HALF: usize = 16;

impl<B: Bus> Concrete<'_, B> {
    pub(in crate::sim::execute) fn execute_across(
        &mut self,
        operation: Operation,
        inst: Inst,
    ) -> Result<(), Fault> {
        let ty = inst.opcode().source_type();
        let lanes = Lanes::of(ty);
        let [d, j, k] =
            [inst.vd(), inst.vj(), inst.vk()].map(|register| self.core.halves(register));
        let immediate = || inst.immediate() as u32;
        let of_j = |index| lanes.get_across(j, index);
        let result = match operation {
            Operation::Access => return self.access(inst),
            Operation::Extend => Lanes::of(inst.opcode().result_type())
                .build_across(|n| number(of_j(n), ty).cast_unsigned()),
            Operation::Perm => lanes.build_across(|n| of_j(lanes.get_across(k, n) as u32)),
            // Each half is one of the two of `j` and the two of `d`.
            Operation::Permi if lanes.bits == 128 => {
                [0, 4].map(|place| [j, d].as_flattened()[immediate() as usize >> place & 3])
            }
            Operation::Permi => lanes.build_across(|n| of_j(immediate() >> (2 * n))),
            Operation::Insve0 => lanes
                .build_across(|n| if n == immediate() { of_j(0) } else { lanes.get_across(d, n) }),
            Operation::Pickve => [of_j(immediate()), 0],
            Operation::Replve0 => [lanes.splat(of_j(0)); 2],
        };
        self.core.set_halves(inst.vd(), result);
        Ok(())
    }

    /// No access of 32 bytes is atomic, so each is two.
    fn access(&mut self, inst: Inst) -> Result<(), Fault> {
        let effect =
            inst.opcode().memory().expect("a row that accesses memory has an effect on it");
        let address =
            self.core.address_of(inst).expect("a row that accesses memory has an address");
        let bytes = effect.bytes();
        if !self.core.cpu.has(Feature::Ual) && !address.is_multiple_of(bytes as u64) {
            return Err(Fault::Misaligned(address));
        }
        let upper = address.wrapping_add(HALF as u64);
        let lanes = Lanes::of(inst.opcode().result_type());
        let data = self.core.halves(inst.vd());
        match (effect.kind(), bytes > HALF) {
            (MemoryKind::Load, true) => {
                let loaded = [self.bus.load(address, HALF)?, self.bus.load(upper, HALF)?];
                self.core.set_halves(inst.vd(), loaded);
            }
            (MemoryKind::Load, false) => {
                let lane = self.bus.load(address, bytes)?;
                self.core.set_halves(inst.vd(), [lanes.splat(lane); 2]);
            }
            (_, true) => {
                self.bus.check_writable(address, HALF)?;
                self.bus.store(upper, HALF, data[1])?;
                self.bus.store(address, HALF, data[0])?;
            }
            (_, false) => {
                self.bus.store(address, bytes, lanes.get_across(data, inst.immediate() as u32))?
            }
        }
        Ok(())
    }
}
