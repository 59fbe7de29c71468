//! A thread as the processor that `semantics` runs on.

use super::{Data, Manner, Memory, Port, Value};
use crate::isa::{Barrier, Cpu, Fcc, Gpr, Inst, Vr};
use crate::model::event::Role;
use crate::semantics::{Access, Counter, Domain, Exception, Open, Processor, Registers, Update};
use crate::sim::Fault;

impl<M: Memory> Registers for Port<'_, M> {
    type Value = Value;

    #[inline(always)]
    fn cpu(&self) -> Cpu {
        self.thread.cpu
    }

    #[inline(always)]
    fn pc(&self) -> Value {
        Value::constant(self.thread.pc)
    }

    #[inline(always)]
    fn gpr(&self, register: Gpr) -> Value {
        self.thread.get(register)
    }

    fn fcc(&self, flag: Fcc) -> Value {
        self.thread.floats.as_ref().map_or_else(Value::default, |floats| floats.fcc(flag))
    }

    #[inline(always)]
    fn choose(&mut self, _: Open, _: Value, usual: Value) -> Value {
        usual
    }
}

impl<M: Memory> Processor for Port<'_, M> {
    type Stop = M::Stop;

    #[inline(always)]
    fn set_gpr(&mut self, register: Gpr, value: Value) {
        self.thread.set(register, value);
    }

    fn vr(&self, register: Vr) -> [Value; 2] {
        self.thread.floats.as_ref().map_or_else(Default::default, |floats| floats.vr(register))
    }

    fn set_vr(&mut self, register: Vr, value: [Value; 2]) {
        self.thread.floats_mut().set_vr(register, value);
    }

    #[inline]
    fn load(&mut self, access: &Access<Value>) -> Result<[Value; 2], M::Stop> {
        let Access { address, effect } = *access;
        let data = if effect.kind().is_ll() {
            self.read_linked(address, effect.bytes(), effect.kind())?
        } else {
            self.read(address, effect.bytes(), Manner::LOAD)?
        };
        Ok(data.split())
    }

    #[inline]
    fn store(&mut self, access: &Access<Value>, data: [Value; 2]) -> Result<(), M::Stop> {
        Port::write(self, access.address, access.effect.bytes(), Data::join(data), Manner::STORE)
    }

    /// The load has made the reservation, since that needs its index.
    fn reserve(&mut self, _: &Access<Value>) {}

    fn store_conditional(
        &mut self,
        access: &Access<Value>,
        data: [Value; 2],
    ) -> Result<Value, M::Stop> {
        let Access { address, effect } = *access;
        let sizes = [effect.bytes(), effect.linked_bytes()];
        let has_stored =
            self.write_conditionally(address, sizes, Data::join(data), effect.kind())?;
        // The manual promises no dependency on this result.
        Ok(Value::constant(has_stored.into()))
    }

    fn modify(
        &mut self,
        access: &Access<Value>,
        update: impl Fn(&Value) -> Update<Value>,
    ) -> Result<Value, M::Stop> {
        let Access { address, effect } = *access;
        let is_conditional = update(&Value::default()).condition.is_some();
        let role = if is_conditional { Role::Compare } else { Role::Update };
        let manner = self.atomically(effect.kind(), role);
        let old = self.read(address, effect.bytes(), manner)?.low();
        let Update { mut value, condition } = update(&old);
        let condition = condition.unwrap_or(Value::constant(1));
        value.loads |= condition.loads;
        if condition.bits == 1 || condition.loads.intersects(self.memory.pending()) {
            Port::write(self, address, effect.bytes(), value.into(), manner)?;
        } else if manner.reservation != Some(self.thread.history.accesses) {
            // Later accesses have the same indices whether or not it stores.
            self.thread.history.accesses += 1;
        }
        Ok(old)
    }

    #[inline]
    fn barrier(&mut self, barrier: Barrier) {
        self.thread.history.add_barrier(barrier.orders());
    }

    fn read_counter(&mut self, inst: Inst) -> Result<Counter<Value>, M::Stop> {
        Err(Fault::Unsimulated(inst.opcode()).into())
    }

    #[cold]
    fn raise(&mut self, exception: Exception<Value>) -> M::Stop {
        M::Stop::from(match exception {
            Exception::MissingFeature(feature) => Fault::MissingFeature(feature),
            Exception::ForbiddenOperands => Fault::RegisterOverlap,
            Exception::Misaligned(address) => Fault::Misaligned(address.bits),
            Exception::Trap => Fault::Trap,
        })
    }

    #[inline]
    fn raise_if(&mut self, condition: Value, exception: Exception<Value>) -> Result<(), M::Stop> {
        if self.decide(condition)? == 0 { Ok(()) } else { Err(self.raise(exception)) }
    }

    fn execute_other(&mut self, inst: Inst) -> Result<(), M::Stop> {
        self.execute_in_simulator(inst)
    }
}
