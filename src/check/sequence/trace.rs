//! The ordering model, applied to any run of the simulator.

use alloc::vec::Vec;
use core::fmt;

use super::location::Location;
use super::order::Access;
use super::run::{Event, Touch};
use crate::sim::Step;

/// The accesses and barriers of one simulated thread. It tells which accesses the ordering model
/// of `docs/check.md` keeps in order, for code with more than one operation.
///
/// ```
/// use std::ops::ControlFlow;
/// use loongasm::check::Trace;
/// use loongasm::emit::Assembler;
/// use loongasm::isa::{Barrier, Cpu, Gpr};
/// use loongasm::sim::{Image, Machine};
///
/// let mut asm = Assembler::new(Cpu::GENERIC);
/// asm.st_d(Gpr::ZERO, Gpr::SP, -8);
/// asm.dbar(Barrier::RELEASE);
/// asm.st_d(Gpr::ZERO, Gpr::SP, -16);
/// asm.ld_d(Gpr::A0, Gpr::SP, -24);
/// asm.ret();
///
/// let mut machine = Machine::new(Image::raw(&asm.finish()?.try_to_bytes()?), Cpu::GENERIC);
/// let mut trace = Trace::new();
/// let mut accesses = Vec::new();
/// machine.spawn(Image::RAW_START)?;
/// machine.trace(|step| ControlFlow::Continue(accesses.extend(trace.record(step))))?;
/// assert!(trace.orders(accesses[0], accesses[1]) && !trace.orders(accesses[0], accesses[2]));
/// # Ok::<(), loongasm::Error>(())
/// ```
#[derive(Default)]
pub struct Trace(Vec<Event>);

impl Trace {
    /// An empty trace.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the thread's next step. If that loaded or stored, it returns a number for the access.
    pub fn record(&mut self, step: &Step<'_>) -> Option<usize> {
        let inst = step.inst()?;
        let touch = Touch {
            place: Location { address: 0, bytes: 0 },
            before: 0,
            after: 0,
            is_on_location: true,
            has_stored: step.has_stored(),
        };
        let touch = step.access().is_some().then_some(touch);
        self.0.push(Event {
            pc: step.address(),
            inst,
            kind: inst.opcode().memory()?.kind(),
            touch,
        });
        touch.is_some().then_some(self.0.len() - 1)
    }

    /// Whether other cores see the two accesses in this order. An `sc` stands for its `ll` too.
    pub fn orders(&self, earlier: usize, later: usize) -> bool {
        self.access(earlier)
            .zip(self.access(later))
            .is_some_and(|(earlier, later)| earlier.stays_before(&later))
    }

    /// Whether an access follows all those before the trace, and precedes all those after it.
    pub fn is_fenced(&self, access: usize) -> bool {
        self.access(access).is_some_and(|access| access.is_fenced())
    }

    fn access(&self, number: usize) -> Option<Access<'_>> {
        self.0.get(number)?.touch.is_some().then(|| Access::new(&self.0, number))
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.iter().map(|event| event.inst)).finish()
    }
}
