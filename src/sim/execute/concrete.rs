//! A core and its bus as the processor that `semantics` runs on. Values are numbers, and each event
//! takes effect at once.

use super::{Bus, Core, is_vector, join, split};
use crate::isa::{Barrier, Cpu, Fcc, FloatOperation, Gpr, Inst, Operation, Vr};
use crate::semantics::{
    Access, Counter, Exception, Open, Processor, Registers, Update, estimate_mask,
};
use crate::sim::fault::Fault;

pub(super) struct Concrete<'a, B> {
    pub(super) core: &'a mut Core,
    pub(super) bus: &'a mut B,
}

impl<B: Bus> Registers for Concrete<'_, B> {
    type Value = u64;

    #[inline(always)]
    fn cpu(&self) -> Cpu {
        self.core.cpu
    }

    #[inline(always)]
    fn pc(&self) -> u64 {
        self.core.pc
    }

    #[inline(always)]
    fn gpr(&self, register: Gpr) -> u64 {
        self.core.get(register)
    }

    #[inline]
    fn fcc(&self, flag: Fcc) -> u64 {
        self.core.fcc[usize::from(flag.number())].into()
    }

    #[inline(always)]
    fn choose(&mut self, reason: Open, mask: u64, usual: u64) -> u64 {
        self.bus.choose(reason, mask, usual)
    }
}

impl<B: Bus> Processor for Concrete<'_, B> {
    type Stop = Fault;

    #[inline(always)]
    fn set_gpr(&mut self, register: Gpr, value: u64) {
        self.core.gpr[usize::from(register.number())] = value;
    }

    #[inline]
    fn vr(&self, register: Vr) -> [u64; 2] {
        split(self.core.vector(register))
    }

    #[inline]
    fn set_vr(&mut self, register: Vr, value: [u64; 2]) {
        self.write_low_half(register, join(value));
    }

    #[inline]
    fn load(&mut self, access: &Access<u64>) -> Result<[u64; 2], Fault> {
        self.bus.load(access.address, access.effect.bytes()).map(split)
    }

    #[inline]
    fn store(&mut self, access: &Access<u64>, data: [u64; 2]) -> Result<(), Fault> {
        self.bus.store(access.address, access.effect.bytes(), join(data))
    }

    #[inline]
    fn reserve(&mut self, access: &Access<u64>) {
        self.core.linked = Some((access.address, access.effect.bytes()));
        self.bus.reserve(access.address);
    }

    fn store_conditional(&mut self, access: &Access<u64>, data: [u64; 2]) -> Result<u64, Fault> {
        self.bus.check_writable(access.address, access.effect.bytes())?;
        let partner = (access.address, access.effect.linked_bytes());
        if self.core.linked.is_some_and(|linked| linked != partner) {
            return Err(Fault::UnpairedSc);
        }
        let is_reserved = self.bus.take_reservation() && self.core.linked.is_some();
        if is_reserved {
            self.store(access, data)?;
        }
        self.core.linked = None;
        Ok(is_reserved.into())
    }

    fn modify(
        &mut self,
        access: &Access<u64>,
        update: impl FnOnce(&u64) -> Update<u64>,
    ) -> Result<u64, Fault> {
        self.bus.check_writable(access.address, access.effect.bytes())?;
        let [old, _] = self.load(access)?;
        let Update { value, condition } = update(&old);
        if condition != Some(0) {
            self.store(access, [value, 0])?;
        }
        Ok(old)
    }

    /// Accesses take effect in program order, so there is nothing left for a barrier to do.
    #[inline(always)]
    fn barrier(&mut self, _: Barrier) {}

    fn read_counter(&mut self, inst: Inst) -> Result<Counter<u64>, Fault> {
        self.bus.read_counter().ok_or(Fault::Unsimulated(inst.opcode()))
    }

    #[cold]
    fn raise(&mut self, exception: Exception<u64>) -> Fault {
        match exception {
            Exception::MissingFeature(feature) => Fault::MissingFeature(feature),
            Exception::ForbiddenOperands => Fault::RegisterOverlap,
            Exception::Misaligned(address) => Fault::Misaligned(address),
            Exception::Trap => Fault::Trap,
        }
    }

    #[inline(always)]
    fn raise_if(&mut self, condition: u64, exception: Exception<u64>) -> Result<(), Fault> {
        if condition == 0 { Ok(()) } else { Err(self.raise(exception)) }
    }

    fn execute_other(&mut self, inst: Inst) -> Result<(), Fault> {
        match inst.opcode().operation() {
            Some(Operation::Float(operation)) if is_vector(inst) => {
                self.execute_packed(operation, inst)
            }
            Some(Operation::Float(operation)) => self.execute_float(operation, inst),
            Some(Operation::Lane(operation)) => self.execute_lanes(operation, inst),
            Some(Operation::Narrow(operation)) => self.execute_narrow(operation, inst),
            Some(Operation::Vector(operation)) => self.execute_move(operation, inst),
            Some(Operation::Across(operation)) => self.execute_across(operation, inst),
            _ => Err(Fault::Unsimulated(inst.opcode())),
        }
    }
}

impl<B: Bus> Concrete<'_, B> {
    fn execute_float(&mut self, operation: FloatOperation, inst: Inst) -> Result<(), Fault> {
        let Some(value) = self.core.execute_float(operation, inst)? else { return Ok(()) };
        let bits = inst.opcode().result_type().bits();
        let value = self.estimated(operation, value, bits);
        self.write_float(inst.vd(), value, bits);
        Ok(())
    }

    /// `exact`, a float of so many `bits`, with the low ones open if the operation only estimates it.
    pub(super) fn estimated(&mut self, operation: FloatOperation, exact: u64, bits: u32) -> u64 {
        if matches!(operation, FloatOperation::Recipe | FloatOperation::Rsqrte) {
            return self.choose(Open::Estimate, estimate_mask(exact, bits), exact);
        }
        exact
    }

    /// Writes a register of LSX, which leaves open what that of LASX has above it.
    #[inline]
    pub(super) fn write_low_half(&mut self, register: Vr, low: u128) {
        let [_, high] = self.core.halves(register);
        let high = split(high).map(|usual| self.choose(Open::AboveFloat, u64::MAX, usual));
        self.core.set_halves(register, [low, join(high)]);
    }
}
