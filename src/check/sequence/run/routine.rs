//! What only a routine does: accesses to any part of shared memory, and calls of the C library.

use smallvec::SmallVec;

use super::{Event, Observer, Run, Schedule, Touch};
use crate::check::sequence::convention;
use crate::check::sequence::garbage::Garbage;
use crate::check::sequence::location::Location;
use crate::isa::{Gpr, Inst, MemoryEffect, MemoryKind};
use crate::sim::{Bus, Fault, runtime};

/// Whether the C library's function only lets time pass, and returns 0.
pub(in crate::check::sequence) fn is_idle(name: &str) -> bool {
    matches!(name, "sched_yield" | "thrd_yield" | "pthread_yield" | "sleep" | "usleep")
}

/// The memory of a run, as a function of a library sees it. Its accesses count as those of its call.
pub(super) struct Library<'r, 'a, 's, O> {
    pub(super) run: &'r mut Run<'a>,
    pub(super) schedule: &'r mut &'s Schedule,
    pub(super) observer: &'r mut O,
}

impl Run<'_> {
    pub(super) fn access_in_routine(
        &mut self,
        inst: Inst,
        effect: MemoryEffect,
        schedule: &mut &Schedule,
        observer: &mut impl Observer,
    ) -> Result<(), Fault> {
        let pc = self.core.pc;
        let kind = effect.kind();
        let parts = match self.core.address_of(inst) {
            Some(address) => self.approach(address, effect.bytes(), schedule, observer),
            None => SmallVec::new(),
        };
        self.execute(inst, observer)?;
        if parts.is_empty() && !kind.is_plain() {
            self.events.push(Event { pc, inst, kind, touch: None });
        }
        self.record(&parts, kind, observer);
        Ok(())
    }

    /// Lets other cores come before an access. Returns its parts in shared memory, each with its block.
    fn approach(
        &mut self,
        address: u64,
        bytes: usize,
        schedule: &mut &Schedule,
        observer: &mut impl Observer,
    ) -> SmallVec<[(Location, u128); 3]> {
        if !self.environment.is_shared(address, bytes) {
            return SmallVec::new();
        }
        let parts = || Location::parts(address, bytes as u32);
        parts().for_each(|_| self.interfere(schedule, observer));
        parts().map(|part| (part, self.environment.block_at(part))).collect()
    }

    /// Follows the access that [`approach`](Self::approach) came before.
    fn record(
        &mut self,
        parts: &[(Location, u128)],
        kind: MemoryKind,
        observer: &mut impl Observer,
    ) {
        let (pc, inst) = self.last.expect("an instruction has made the access");
        let has_stored = self.environment.has_stored;
        for &(part, before) in parts {
            if kind.is_ll() {
                // `sc.q` pairs with an `ll.d` of its low half.
                let may_be_half = part.bytes == 8 && part.address.is_multiple_of(16);
                self.environment.location = if may_be_half { part.block() } else { part };
            }
            let touch = Touch { has_stored, ..self.touch(part, before) };
            observer.touched(touch);
            self.events.push(Event { pc, inst, kind, touch: Some(touch) });
        }
    }

    /// Does what the undefined function `name` does, and tells whether that is known.
    pub(super) fn call_library(
        &mut self,
        name: &str,
        schedule: &mut &Schedule,
        observer: &mut impl Observer,
    ) -> Result<bool, Fault> {
        let mut core = self.core.clone();
        if is_idle(name) {
            core.set(Gpr::A0, 0);
            core.pc = core.get(Gpr::RA);
        } else if runtime::cost(name, &core) > self.max_steps {
            return Ok(false);
        } else {
            let mut library = Library { run: self, schedule, observer };
            let Some(outcome) = runtime::call(name, &mut core, &mut library) else {
                return Ok(false);
            };
            outcome?;
        }
        // The garbage is the same each time, so that a loop around the call can come back to one state.
        let high_result = core.get(Gpr::A1);
        convention::clobber_temporaries(&mut core, &mut Garbage::new(self.environment.seed));
        if !is_idle(name) {
            core.set(Gpr::A1, high_result);
        }
        self.core = core;
        self.environment.is_reserved = false;
        // A watch follows instructions, and has seen none for this.
        self.watch.reset();
        Ok(true)
    }
}

impl<O: Observer> Bus for Library<'_, '_, '_, O> {
    fn load(&mut self, address: u64, bytes: usize) -> Result<u128, Fault> {
        let parts = self.run.approach(address, bytes, self.schedule, self.observer);
        let value = self.run.environment.load(address, bytes)?;
        self.run.record(&parts, MemoryKind::Load, self.observer);
        Ok(value)
    }

    fn store(&mut self, address: u64, bytes: usize, value: u128) -> Result<(), Fault> {
        let parts = self.run.approach(address, bytes, self.schedule, self.observer);
        self.run.environment.store(address, bytes, value)?;
        self.run.record(&parts, MemoryKind::Store, self.observer);
        Ok(())
    }

    fn check_writable(&mut self, address: u64, bytes: usize) -> Result<(), Fault> {
        self.run.environment.check_writable(address, bytes)
    }

    fn reserve(&mut self, _: u64) {}

    fn take_reservation(&mut self) -> bool {
        false
    }
}
