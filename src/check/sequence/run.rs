//! One run of the code, while other cores interfere as a schedule says.
//!
//! A write by another core shows only in the code's next access to the block. So to interfere before
//! each of those accesses is to interfere between any two instructions.

use alloc::vec::Vec;

use super::case::Case;
use super::memory::{Location, Memory, RETURN_ADDRESS};
use crate::isa::{Inst, MemoryKind, Opcode, RegClass};
use crate::sim::{Core, Fault, Image};

/// A run that takes more instructions than this is taken to be endless.
pub(super) const MAX_STEPS: u32 = 100_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Disturbance {
    /// Another core writes this to the location.
    Write(u128),
    /// Another core inverts the bytes around the location.
    Neighbours,
    /// The reservation is lost: to an interrupt, or to a write that changes nothing.
    Preemption,
}

/// Disturbances, each with the number of the access to the block that it comes before. In order.
pub(super) type Schedule = [(usize, Disturbance)];

/// An instruction that accesses memory or orders accesses.
#[derive(Clone, Copy)]
pub(super) struct Event {
    pub(super) pc: u64,
    pub(super) inst: Inst,
    pub(super) kind: MemoryKind,
    /// `None` unless it accesses the block.
    pub(super) touch: Option<Touch>,
}

#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub(super) before: u128,
    pub(super) after: u128,
    pub(super) is_on_location: bool,
    pub(super) has_stored: bool,
}

#[derive(Clone, Copy)]
pub(super) enum End {
    Returned,
    Fault(Fault),
    Endless,
}

pub(super) trait Observer {
    /// `core` and `block` are as the instruction left them.
    fn executed(&mut self, pc: u64, inst: Inst, core: &Core, block: u128);

    fn disturbed(&mut self, _: Disturbance, _block: u128) {}
}

pub(super) struct Run<'a> {
    image: &'a Image,
    memory: Memory<'a>,
    pub(super) core: Core,
    pub(super) events: Vec<Event>,
    pub(super) end: End,
    /// The last instruction that was begun.
    pub(super) last: Option<(u64, Inst)>,
    pub(super) steps: u32,
    pub(super) is_disturbed: bool,
}

impl Event {
    pub(super) fn is_ll(&self) -> bool {
        self.kind.is_ll()
    }

    pub(super) fn is_sc(&self) -> bool {
        self.kind.is_sc()
    }

    pub(super) fn is_am(&self) -> bool {
        matches!(self.kind, MemoryKind::Rmw | MemoryKind::RmwDb)
    }

    pub(super) fn is_read(&self) -> bool {
        self.kind == MemoryKind::Load || self.is_ll()
    }
}

impl<'a> Run<'a> {
    pub(super) fn new(image: &'a Image, core: Core) -> Self {
        let memory = Memory::new(image);
        Self {
            image,
            memory,
            core,
            events: Vec::new(),
            end: End::Returned,
            last: None,
            steps: 0,
            is_disturbed: false,
        }
    }

    /// The accesses to the block, with the indices of their events.
    pub(super) fn touches(&self) -> impl DoubleEndedIterator<Item = (usize, Touch)> + Clone {
        self.events.iter().enumerate().filter_map(|(index, event)| Some((index, event.touch?)))
    }

    pub(super) fn block(&self) -> u128 {
        self.memory.block
    }

    pub(super) fn perform(
        &mut self,
        case: &Case,
        schedule: &Schedule,
        observer: &mut impl Observer,
    ) {
        self.core.clone_from(&case.entry);
        self.memory.reset(case.location, case.block, &case.stack_arguments);
        self.events.clear();
        (self.last, self.steps, self.is_disturbed) = (None, 0, false);
        self.end = self.steps(schedule, observer).unwrap_or_else(End::Fault);
    }

    fn steps(
        &mut self,
        mut schedule: &Schedule,
        observer: &mut impl Observer,
    ) -> Result<End, Fault> {
        let mut accesses = 0;
        while self.core.pc != RETURN_ADDRESS {
            if self.steps == MAX_STEPS {
                return Ok(End::Endless);
            }
            let (pc, inst) = (self.core.pc, self.image.fetch(self.core.pc)?);
            (self.last, self.steps) = (Some((pc, inst)), self.steps + 1);
            let effect = inst.opcode().memory();
            let part = effect.and_then(|effect| self.part_of_block(inst, effect.bytes()));
            if part.is_some() {
                while let Some(&(_, disturbance)) =
                    schedule.first().filter(|next| next.0 == accesses)
                {
                    self.disturb(disturbance);
                    observer.disturbed(disturbance, self.memory.block);
                    schedule = &schedule[1..];
                }
                accesses += 1;
            }
            let before = self.memory.block;
            self.core.execute(inst, &mut self.memory)?;
            spoil_upper_half(inst, &mut self.core);
            if let Some(effect) = effect {
                let touch = part.map(|part| self.touch(part, before));
                self.events.push(Event { pc, inst, kind: effect.kind(), touch });
            }
            observer.executed(pc, inst, &self.core, self.memory.block);
        }
        Ok(End::Returned)
    }

    fn part_of_block(&self, inst: Inst, bytes: usize) -> Option<Location> {
        let address = self.core.address_of(inst)?;
        let part = Location { address, bytes: bytes.min(16) as u32 };
        self.memory.location.shares_block_with(address).then_some(part)
    }

    fn touch(&mut self, part: Location, before: u128) -> Touch {
        Touch {
            before,
            after: self.memory.block,
            is_on_location: part.mask() & self.memory.location.mask() != 0,
            has_stored: core::mem::take(&mut self.memory.has_stored),
        }
    }

    fn disturb(&mut self, disturbance: Disturbance) {
        let Memory { location, block, is_reserved, .. } = &mut self.memory;
        match disturbance {
            Disturbance::Write(value) => *block = location.replaced(*block, value),
            Disturbance::Neighbours => *block ^= !location.mask(),
            Disturbance::Preemption => {}
        }
        (*is_reserved, self.is_disturbed) = (false, true);
    }
}

/// The manual leaves the rest of a register undefined after a 32-bit result. The simulator fills it with
/// ones, as QEMU does, and code that relies on that must not pass.
fn spoil_upper_half(inst: Inst, core: &mut Core) {
    const JUNK: u128 = 0x3bad_f00d << 32;
    let opcode = inst.opcode();
    let first = opcode.fields().first();
    if !first.is_some_and(|field| field.class() == Some(RegClass::Fpr) && field.is_written()) {
        return;
    }
    let is_narrow = matches!(opcode.mnemonic().split('.').nth(1), Some("s" | "w"));
    if is_narrow && opcode != Opcode::MOVGR2FRH_W {
        let register = &mut core.vr[inst.value(0) as usize];
        *register = *register & !(0xffff_ffff << 32) | JUNK;
    }
}
