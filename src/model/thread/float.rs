//! A thread's float and vector registers. The simulator computes with them, and each result depends on
//! all the operands of its instruction.

use alloc::rc::Rc;
use core::hash::{Hash, Hasher};

use super::{Data, Manner, Memory, Port, Thread, Value};
use crate::isa::{Fcc, Gpr, Inst, RegClass, Vr};
use crate::model::code::registers;
use crate::model::event::Loads;
use crate::sim::{Bus, Core, Fault};

#[derive(Clone, Debug)]
pub(super) struct Floats {
    /// Its general registers mean nothing between instructions.
    core: Core,
    /// For each vector register, the loads behind its lowest doubleword and those behind the rest.
    vr: [[Loads; 2]; 32],
    fcc: [Loads; 8],
    fcsr: Loads,
}

impl Floats {
    pub(super) fn fcc(&self, flag: Fcc) -> Value {
        let number = usize::from(flag.number());
        Value { bits: self.core.fcc[number].into(), loads: self.fcc[number] }
    }

    pub(super) fn vr(&self, register: Vr) -> [Value; 2] {
        let number = usize::from(register.number());
        let halves = Data::constant(self.core.vr[number]).split();
        [0, 1].map(|half| Value { loads: self.vr[number][half], ..halves[half] })
    }

    pub(super) fn set_vr(&mut self, register: Vr, value: [Value; 2]) {
        let number = usize::from(register.number());
        self.core.vr[number] = Data::join(value).bits;
        self.vr[number] = value.map(|half| half.loads);
    }

    pub(super) fn hash_state(&self, hasher: &mut impl Hasher) {
        (self.core.vr, self.core.xr_high, self.core.fcc, self.core.fcsr).hash(hasher);
    }
}

impl Thread {
    pub(super) fn floats_mut(&mut self) -> &mut Floats {
        let cpu = self.cpu;
        Rc::make_mut(self.floats.get_or_insert_with(|| {
            let vr = [[Loads::NONE; 2]; 32];
            Rc::new(Floats { core: Core::new(cpu), vr, fcc: [Loads::NONE; 8], fcsr: Loads::NONE })
        }))
    }

    /// The loads behind the general registers that `inst` reads, and those behind the others.
    fn operand_loads(&mut self, inst: Inst) -> [Loads; 2] {
        let mut general = Loads::NONE;
        let mut others = Loads::NONE;
        for (register, _) in registers(inst).filter(|&(_, is_read)| is_read) {
            let number = usize::from(register.number());
            match register.class() {
                RegClass::Gpr => general |= self.gpr[number].loads,
                RegClass::Fpr => others |= self.floats_mut().vr[number][0],
                RegClass::Vr | RegClass::Xr => {
                    let [low, high] = self.floats_mut().vr[number];
                    others |= low | high;
                }
                RegClass::Fcc => others |= self.floats_mut().fcc[number],
                _ => others |= self.floats_mut().fcsr,
            }
        }
        [general, others]
    }
}

impl<M: Memory> Port<'_, M> {
    pub(super) fn execute_in_simulator(&mut self, inst: Inst) -> Result<(), M::Stop> {
        let [general, others] = self.thread.operand_loads(inst);
        // The rounding mode steers every later result.
        if inst.written().any(|register| register.class() == RegClass::Fcsr) {
            self.memory.wait_for(general)?;
        }
        let mut core = self.thread.floats_mut().core.clone();
        core.gpr = self.thread.gpr.map(|value| value.bits);
        let mut bus = WideBus {
            port: self,
            address: general,
            stored: others,
            loaded: Loads::NONE,
            stop: None,
        };
        if let Err(fault) = core.execute(inst, &mut bus) {
            return Err(bus.stop.unwrap_or_else(|| fault.into()));
        }
        let loads = general | others | bus.loaded;
        for register in inst.written() {
            let number = usize::from(register.number());
            match register.class() {
                RegClass::Gpr => {
                    self.thread
                        .set(Gpr(register.number()), Value { bits: core.gpr[number], loads });
                }
                RegClass::Fcc => self.thread.floats_mut().fcc[number] = loads,
                RegClass::Fpr | RegClass::Vr | RegClass::Xr => {
                    self.thread.floats_mut().vr[number] = [loads; 2];
                }
                _ => {}
            }
        }
        let floats = self.thread.floats_mut();
        floats.fcsr |= loads;
        floats.core = core;
        Ok(())
    }
}

/// The simulator's way to memory, for the loads and stores of LASX. Those are two accesses each.
struct WideBus<'p, 'a, M: Memory> {
    port: &'p mut Port<'a, M>,
    address: Loads,
    stored: Loads,
    loaded: Loads,
    /// Why the memory stopped the instruction. The simulator knows only of faults.
    stop: Option<M::Stop>,
}

impl<M: Memory> WideBus<'_, '_, M> {
    fn stopped(&mut self, stop: M::Stop) -> Fault {
        self.stop = Some(stop);
        Fault::Trap
    }
}

impl<M: Memory> Bus for WideBus<'_, '_, M> {
    fn load(&mut self, address: u64, bytes: usize) -> Result<u128, Fault> {
        let address = Value { bits: address, loads: self.address };
        let data =
            self.port.read(address, bytes, Manner::LOAD).map_err(|stop| self.stopped(stop))?;
        self.loaded |= data.loads;
        Ok(data.bits)
    }

    fn store(&mut self, address: u64, bytes: usize, bits: u128) -> Result<(), Fault> {
        let address = Value { bits: address, loads: self.address };
        let data = Data { bits, loads: self.stored };
        self.port.write(address, bytes, data, Manner::STORE).map_err(|stop| self.stopped(stop))
    }

    /// The store that follows finds any fault.
    fn check_writable(&mut self, _: u64, _: usize) -> Result<(), Fault> {
        Ok(())
    }

    fn reserve(&mut self, _: u64) {
        unreachable!("`semantics` defines `ll`");
    }

    fn take_reservation(&mut self) -> bool {
        unreachable!("`semantics` defines `sc`");
    }
}
