//! What the definitions ask of whoever runs them: registers, and an answer to each event.

use super::domain::Domain;
use super::open::{Open, above};
use crate::isa::{Barrier, Cpu, Fcc, Feature, Gpr, Inst, MemoryEffect, Vr};

/// All that an integer result or a branch's condition depends on.
pub(crate) trait Registers {
    type Value: Domain;

    fn cpu(&self) -> Cpu;

    /// The address of the instruction.
    fn pc(&self) -> Self::Value;

    /// `$zero` must hold the constant 0. No definition writes it.
    fn gpr(&self, register: Gpr) -> Self::Value;

    /// 0 or 1.
    fn fcc(&self, flag: Fcc) -> Self::Value;

    /// Settles a result of which the manual leaves the bits of `mask` open. The mask may be zero.
    ///
    /// `usual` is QEMU's result. A simulator returns that, and a judge puts garbage or a fresh
    /// variable under the mask.
    fn choose(&mut self, reason: Open, mask: Self::Value, usual: Self::Value) -> Self::Value;
}

/// One access to memory. Its address has passed the checks for alignment and against a bound.
pub(crate) struct Access<V> {
    pub(crate) address: V,
    /// The size, and the kind, which tells of the acquire of `llacq` and the release of `screl`.
    pub(crate) effect: MemoryEffect,
}

/// What an AM* instruction makes of the value that it finds.
pub(crate) struct Update<V> {
    /// Zero-extended.
    pub(crate) value: V,
    /// For `amcas`, 1 if it stores and 0 if it does not. The others always store.
    pub(crate) condition: Option<V>,
}

/// A reading of the stable counter.
pub(crate) struct Counter<V> {
    pub(crate) time: V,
    pub(crate) id: V,
}

/// Why an instruction does not complete.
pub(crate) enum Exception<V> {
    MissingFeature(Feature),
    /// The operands break the opcode's rule.
    ForbiddenOperands,
    /// Holds the address.
    Misaligned(V),
    /// `break`, `ud` or a failed bound check.
    Trap,
}

/// One core, and what it is connected to.
///
/// Events come in program order, and the barriers that `ll`, `sc` and AM*_DB bring with them are
/// events of their own. Data is two doublewords, the low one first, and is zero above the size of the
/// access.
pub(crate) trait Processor: Registers {
    /// Why execution ends: an exception, a fault of the memory, or a reason of the caller's own.
    type Stop;

    /// `register` is never `$zero`.
    fn set_gpr(&mut self, register: Gpr, value: Self::Value);

    fn vr(&self, register: Vr) -> [Self::Value; 2];

    fn set_vr(&mut self, register: Vr, value: [Self::Value; 2]);

    fn load(&mut self, access: &Access<Self::Value>) -> Result<[Self::Value; 2], Self::Stop>;

    fn store(
        &mut self,
        access: &Access<Self::Value>,
        data: [Self::Value; 2],
    ) -> Result<(), Self::Stop>;

    /// Follows the load of an `ll`, and replaces any earlier reservation.
    fn reserve(&mut self, access: &Access<Self::Value>);

    /// Stores if the reservation holds, and ends it. Returns 1 if it stored, and 0 if not.
    fn store_conditional(
        &mut self,
        access: &Access<Self::Value>,
        data: [Self::Value; 2],
    ) -> Result<Self::Value, Self::Stop>;

    /// Reads, and stores what `update` makes of the old value, as one step. Returns the old value.
    fn modify(
        &mut self,
        access: &Access<Self::Value>,
        update: impl Fn(&Self::Value) -> Update<Self::Value>,
    ) -> Result<Self::Value, Self::Stop>;

    fn barrier(&mut self, barrier: Barrier);

    /// `inst` is the instruction that asks, for a processor that has no counter and must say so.
    fn read_counter(&mut self, inst: Inst) -> Result<Counter<Self::Value>, Self::Stop>;

    fn raise(&mut self, exception: Exception<Self::Value>) -> Self::Stop;

    /// Raises `exception` if `condition` is 1. A processor that cannot tell may note the case, and go
    /// on as if it were 0.
    fn raise_if(
        &mut self,
        condition: Self::Value,
        exception: Exception<Self::Value>,
    ) -> Result<(), Self::Stop>;

    /// Executes, or refuses, an instruction that has no definition here. It goes on to the next one.
    fn execute_other(&mut self, inst: Inst) -> Result<(), Self::Stop>;

    /// Writes a result to a general register. `$zero` discards it.
    #[inline(always)]
    fn write(&mut self, register: Gpr, value: Self::Value) {
        if register != Gpr::ZERO {
            self.set_gpr(register, value);
        }
    }

    /// Writes a scalar result of so many `bits` to a float register, and leaves open all that the vector
    /// register has above them.
    #[inline]
    fn write_float(&mut self, register: Vr, value: Self::Value, bits: u32) {
        let [_, high] = self.vr(register);
        let high = self.choose(Open::AboveFloat, Self::Value::constant(u64::MAX), high);
        let low = self.choose(Open::AboveFloat, Self::Value::constant(above(bits)), value);
        self.set_vr(register, [low, high]);
    }
}
