//! One run of the code, while other cores interfere as a schedule says.
//!
//! A write by another core shows only in the code's next access to the block. So to interfere before
//! each of those accesses is to interfere between any two instructions. For a routine, "the block" is
//! whichever part of shared memory is accessed.

mod ifunc;
mod libatomic;
mod routine;

use alloc::vec::Vec;

pub(super) use routine::is_idle;

use super::Subject;
use super::case::Case;
use super::convention::{self, Convention, Misuse, Piece};
use super::environment::Environment;
use super::globals::with_every_instruction;
use super::location::Location;
use super::wait::{State, Watch};
use crate::isa::{Gpr, Inst, MemoryEffect, MemoryKind, Opcode, Reg};
use crate::sim::runtime::{self, TLS_DESCRIPTOR, TLS_GET_ADDR};
use crate::sim::{Core, Fault, Image};

/// The instructions that are simulated after the last disturbance, at most.
pub(super) const MAX_STEPS: u64 = 250_000;
/// A run is endless if it reaches [`MAX_STEPS`] with so many attempts to change the block: it retries in vain.
const VAIN_ATTEMPTS: usize = 128;
/// A run is endless if it takes so many instructions undisturbed, the skipped ones included. On a real core
/// they would take minutes.
const ETERNITY: u64 = 1 << 40;
/// After long contention an exponential back-off may wait longer still: so many times the run so far.
const LONGEST_BACK_OFF: u64 = 256;
/// No disturbance comes after so many instructions, the skipped ones included: hours on a real core.
const LAST_CONTENTION: u64 = 1 << 46;
/// A wait of so many instructions is sure to see a timer's interrupt, which clears the reservation.
const TIME_SLICE: u64 = 1 << 26;
/// The ticks of the stable counter that a disturbance may take, as being descheduled does.
const MAX_DELAY: u64 = 1 << 28;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Disturbance {
    /// Another core writes this to the location.
    Write(u128),
    /// Another core inverts the bytes around the location.
    Neighbours,
    /// Another core writes a value to these bytes.
    Store(Location, u128),
    /// The reservation is lost: to an interrupt, or to a write that changes nothing.
    Preemption,
}

/// Disturbances, each with the number of the access to the block that it comes before. In order.
pub(super) type Schedule = [(usize, Disturbance)];

/// An instruction that accesses the block or orders accesses.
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
    pub(super) place: Location,
    pub(super) before: u128,
    pub(super) after: u128,
    /// In a routine, the location is what the last `ll` may have begun to read.
    pub(super) is_on_location: bool,
    pub(super) has_stored: bool,
}

#[derive(Clone, Copy)]
pub(super) enum End {
    Returned,
    Fault(Fault),
    Misuse(Misuse),
    /// Holds what is wrong with a call into libatomic.
    WrongCall(&'static str),
    Endless,
    /// It has not ended within [`MAX_STEPS`], and nothing shows that it never would.
    Undecided,
}

pub(super) trait Observer {
    /// `core` and `block` are as the instruction left them.
    fn executed(&mut self, pc: u64, inst: Inst, core: &Core, block: u128);

    fn disturbed(&mut self, _: Disturbance, _block: u128) {}

    /// Says something of the instruction that is being executed.
    fn remark(&mut self, _: &'static str) {}

    /// A routine has made this access, in the instruction that was executed last.
    fn touched(&mut self, _: Touch) {}

    /// A function of libatomic has left `_block` so.
    fn called(&mut self, _name: &str, _block: u128) {}

    /// So many iterations of a loop that only waits were not simulated.
    fn skipped(&mut self, _iterations: u64) {}
}

pub(super) struct Run<'a> {
    subject: &'a Subject<'a>,
    image: &'a Image,
    environment: Environment<'a>,
    /// The registers that must survive.
    pub(super) kept: Vec<Reg>,
    /// At most [`MAX_STEPS`].
    pub(super) max_steps: u64,
    pub(super) core: Core,
    pub(super) events: Vec<Event>,
    pub(super) end: End,
    /// The last instruction that was begun.
    pub(super) last: Option<(u64, Inst)>,
    /// The instructions that were simulated.
    pub(super) steps: u64,
    pub(super) is_disturbed: bool,
    /// The first load of something that had lain below `$sp`.
    pub(super) lost_load: Option<(u64, Inst)>,
    /// The first instruction that left `$sp` at an odd multiple of 8.
    pub(super) odd_frame: Option<(u64, Inst)>,
    /// Whether the code has asked `cpucfg` which core it runs on.
    knows_core: bool,
    /// The number of accesses to the block.
    accesses: usize,
    quiet: Quiet,
    watch: Watch,
    /// The file's own `__tls_get_addr` needs a C library that has started, so it is never run.
    tls_get_addr: Option<u64>,
}

/// The run as it was at the last disturbance, or at its start.
#[derive(Default)]
struct Quiet {
    steps: u64,
    elapsed: u64,
    events: usize,
    /// The state half-way to [`MAX_STEPS`]. A run that comes back to it is endless.
    midway: Option<State>,
}

impl End {
    /// Whether the run was stopped only for taking too long.
    pub(super) fn is_overdue(self) -> bool {
        matches!(self, Self::Endless | Self::Undecided)
    }
}

impl Event {
    /// The instruction with its address, as a finding names it.
    pub(super) fn site(&self) -> (u64, Inst) {
        (self.pc, self.inst)
    }

    pub(super) fn is_ll(&self) -> bool {
        self.kind.is_ll()
    }

    pub(super) fn is_sc(&self) -> bool {
        self.kind.is_sc()
    }

    pub(super) fn is_am(&self) -> bool {
        self.kind.is_am()
    }

    pub(super) fn is_read(&self) -> bool {
        self.kind == MemoryKind::Load || self.is_ll()
    }
}

impl<'a> Run<'a> {
    pub(super) fn new(subject: &'a Subject<'a>) -> Self {
        let image = subject.image;
        Self {
            subject,
            image,
            environment: Environment::new(subject),
            kept: subject.convention.kept(),
            max_steps: MAX_STEPS,
            core: Core::new(subject.cpu),
            events: Vec::new(),
            end: End::Returned,
            last: None,
            steps: 0,
            is_disturbed: false,
            lost_load: None,
            odd_frame: None,
            knows_core: false,
            accesses: 0,
            quiet: Quiet::default(),
            watch: Watch::default(),
            tls_get_addr: image.symbol(TLS_GET_ADDR),
        }
    }

    /// The accesses to the block, with the indices of their events.
    pub(super) fn touches(&self) -> impl DoubleEndedIterator<Item = (usize, Touch)> + Clone {
        self.events.iter().enumerate().filter_map(|(index, event)| Some((index, event.touch?)))
    }

    /// What a result holds now.
    pub(super) fn read(&self, piece: Piece) -> u64 {
        piece.read(&self.core, |number| self.environment.stack.above_entry(number))
    }

    /// A variable of 8 bytes that the run has guessed a value for.
    pub(super) fn guessed_pointer(&self) -> Option<&str> {
        self.environment.globals.guessed_doubleword
    }

    pub(super) fn block(&self) -> u128 {
        self.environment.block
    }

    pub(super) fn perform(
        &mut self,
        case: &Case,
        schedule: &Schedule,
        observer: &mut impl Observer,
    ) {
        self.core.clone_from(&case.entry);
        self.environment.reset(case);
        self.events.clear();
        self.last = None;
        self.steps = 0;
        self.is_disturbed = false;
        self.lost_load = None;
        self.odd_frame = None;
        self.knows_core = false;
        self.accesses = 0;
        self.begin_quiet();
        self.end = self.steps(case, schedule, observer).unwrap_or_else(End::Fault);
    }

    fn steps(
        &mut self,
        case: &Case,
        mut schedule: &Schedule,
        observer: &mut impl Observer,
    ) -> Result<End, Fault> {
        let return_address = match self.subject.convention {
            Convention::Bare { end, .. } => end,
            _ => case.entry.get(Gpr::RA),
        };
        if let Some(name) = self.image.resolved_by(self.core.pc) {
            self.resolve(name)?;
        }
        let mut code = self.image.code_at(self.core.pc);
        while self.core.pc != return_address {
            if self.steps - self.quiet.steps >= self.max_steps / 2
                && let Some(end) = self.overdue()
            {
                return Ok(end);
            }
            self.steps += 1;
            self.environment.elapsed += 1;
            let pc = self.core.pc;
            let inst = match self.image.fetch_near(&mut code, pc) {
                Ok(inst) if Some(pc) != self.tls_get_addr => inst,
                _ if self.call_for_thread_local()? => continue,
                Err(_)
                    if let Some(name) = self.image.undefined_at(pc)
                        && self.image.resolver(name).is_some() =>
                {
                    self.resolve(name)?;
                    continue;
                }
                Err(_)
                    if let Some(function) =
                        self.image.undefined_at(pc).and_then(libatomic::Function::named) =>
                {
                    match self.call_libatomic(function, &mut schedule, observer)? {
                        Some(fault) => return Ok(End::WrongCall(fault)),
                        None => continue,
                    }
                }
                Err(_)
                    if self.environment.shared.is_some()
                        && let Some(name) = self.image.undefined_at(pc)
                        && self.call_library(name, &mut schedule, observer)? =>
                {
                    continue;
                }
                fetched => fetched?,
            };
            self.last = Some((pc, inst));
            self.step(inst, &mut schedule, observer)?;
            observer.executed(pc, inst, &self.core, self.environment.block);
            if let Some(misuse) = self.follow_stack(case, inst) {
                return Ok(End::Misuse(misuse));
            }
            if self.core.pc <= pc && self.core.pc != return_address {
                self.skip_waiting(observer);
                let longest_wait = ETERNITY.max(self.quiet.elapsed * LONGEST_BACK_OFF);
                if self.environment.elapsed - self.quiet.elapsed >= longest_wait {
                    return Ok(End::Endless);
                }
            }
        }
        Ok(End::Returned)
    }

    #[inline]
    fn step(
        &mut self,
        inst: Inst,
        schedule: &mut &Schedule,
        observer: &mut impl Observer,
    ) -> Result<(), Fault> {
        let pc = self.core.pc;
        self.watch.before(inst, &self.core);
        let Some(effect) = inst.opcode().memory() else { return self.execute(inst, observer) };
        if self.environment.shared.is_some() {
            self.access_in_routine(inst, effect, schedule, observer)?;
        } else {
            self.access(inst, effect, schedule, observer)?;
        }
        if core::mem::take(&mut self.environment.stack.has_read_lost) {
            self.lost_load.get_or_insert((pc, inst));
            observer.remark("this has been below $sp, where a signal overwrote it");
        }
        Ok(())
    }

    #[inline]
    fn access(
        &mut self,
        inst: Inst,
        effect: MemoryEffect,
        schedule: &mut &Schedule,
        observer: &mut impl Observer,
    ) -> Result<(), Fault> {
        let pc = self.core.pc;
        if effect.bytes() > 16 && self.overlaps_block(inst) {
            return Err(Fault::WideAccess);
        }
        let part = self.part_of_block(inst, effect.bytes());
        if part.is_some() {
            self.interfere(schedule, observer);
        }
        let before = self.environment.block;
        self.execute(inst, observer)?;
        let kind = effect.kind();
        if part.is_some() || !kind.is_plain() {
            let touch = part.map(|part| self.touch(part, before));
            self.events.push(Event { pc, inst, kind, touch });
        }
        Ok(())
    }

    /// Executes `inst` as some core that the CPU stands for might.
    #[inline(always)]
    fn execute(&mut self, inst: Inst, observer: &mut impl Observer) -> Result<(), Fault> {
        // Code that asks may find more features than the CPU promises, and use them.
        if inst.opcode() == Opcode::CPUCFG {
            self.choose_core();
        }
        self.core.execute(inst, &mut self.environment)?;
        // What a flag promises is not known, so behind one that is set any instruction may run.
        if core::mem::take(&mut self.environment.globals.has_read_set_flag) {
            self.core.cpu = with_every_instruction(self.core.cpu);
        }
        if let Some(remark) = self.environment.remark.take() {
            observer.remark(remark);
        }
        Ok(())
    }

    fn choose_core(&mut self) {
        if !core::mem::replace(&mut self.knows_core, true) {
            self.core.cpu = self.environment.garbage.core_for(self.core.cpu);
        }
    }

    /// Does what the C library's function at `pc` does, if that finds a thread-local variable.
    #[cold]
    fn call_for_thread_local(&mut self) -> Result<bool, Fault> {
        let pc = self.core.pc;
        let name = if Some(pc) == self.tls_get_addr {
            TLS_GET_ADDR
        } else if self.image.undefined_at(pc) == Some(TLS_DESCRIPTOR) {
            TLS_DESCRIPTOR
        } else {
            return Ok(false);
        };
        runtime::call(name, &mut self.core, &mut self.environment).transpose()?;
        if name == TLS_GET_ADDR {
            convention::clobber_temporaries(&mut self.core, &mut self.environment.garbage);
        }
        // A watch follows instructions, and has seen none for this.
        self.watch.reset();
        Ok(true)
    }

    /// Holds the registers to the psABI after `inst`, and forgets what is now below `$sp`.
    #[inline(always)]
    fn follow_stack(&mut self, case: &Case, inst: Inst) -> Option<Misuse> {
        if let Some(misuse) = Misuse::of(&case.entry, &self.core) {
            return Some(misuse);
        }
        let pointer = self.core.get(Gpr::SP);
        if pointer != self.environment.stack.pointer() {
            self.environment.stack.move_pointer(pointer);
        }
        // Go aligns its frames to 8.
        if pointer.is_multiple_of(16) || matches!(self.subject.convention, Convention::Go) {
            return None;
        }
        self.odd_frame = self.odd_frame.or(self.last);
        inst.link().is_some().then_some(Misuse::MisalignedCall)
    }

    fn skip_waiting(&mut self, observer: &mut impl Observer) {
        let stack = &mut self.environment.stack.doublewords;
        if let Some(skip) = self.watch.jumped_back(&self.core, stack, self.environment.block) {
            self.core = skip.after.core;
            *stack = skip.after.stack;
            let waited = skip.iterations.saturating_mul(skip.length);
            self.environment.elapsed += waited.min(LAST_CONTENTION * LONGEST_BACK_OFF);
            self.environment.is_reserved &= waited < TIME_SLICE;
            observer.skipped(skip.iterations);
        }
    }

    /// How the run ends, if it has been undisturbed for too long.
    #[cold]
    fn overdue(&mut self) -> Option<End> {
        let Environment { stack, block, .. } = &self.environment;
        match &self.quiet.midway {
            None => {
                let stack = stack.doublewords.clone();
                self.quiet.midway = Some(State { core: self.core.clone(), stack, block: *block });
            }
            // With a clock, the same state can come again and still lead elsewhere.
            Some(midway)
                if midway.core.pc == self.core.pc && self.environment.clock_offset.is_none() =>
            {
                if midway.core == self.core
                    && midway.block == *block
                    && midway.stack == stack.doublewords
                {
                    return Some(End::Endless);
                }
            }
            Some(_) => {}
        }
        if self.steps - self.quiet.steps < self.max_steps {
            return None;
        }
        // A back-off may poll the location with plain loads for as long as it likes.
        let is_attempt = |event: &&Event| event.touch.is_some() && event.kind != MemoryKind::Load;
        let attempts = self.events[self.quiet.events..].iter().filter(is_attempt);
        let is_in_vain = attempts.count() >= VAIN_ATTEMPTS;
        Some(if is_in_vain { End::Endless } else { End::Undecided })
    }

    /// Comes before each access to the block.
    fn interfere(&mut self, schedule: &mut &Schedule, observer: &mut impl Observer) {
        while let [(access, disturbance), rest @ ..] = schedule
            && *access == self.accesses
            && self.steps < MAX_STEPS
            && self.environment.elapsed < LAST_CONTENTION
        {
            self.disturb(*disturbance);
            observer.disturbed(*disturbance, self.environment.block);
            *schedule = rest;
        }
        self.accesses += 1;
    }

    fn begin_quiet(&mut self) {
        self.quiet = Quiet {
            steps: self.steps,
            elapsed: self.environment.elapsed,
            events: self.events.len(),
            midway: None,
        };
        self.watch.reset();
    }

    /// Whether an access of 32 bytes has any of them in the block.
    fn overlaps_block(&self, inst: Inst) -> bool {
        let is_in_block = |address| self.environment.location.shares_block_with(address);
        self.core.address_of(inst).is_some_and(|start| {
            [0, 16, 31].map(|offset| start.wrapping_add(offset)).into_iter().any(is_in_block)
        })
    }

    fn part_of_block(&self, inst: Inst, bytes: usize) -> Option<Location> {
        let address = self.core.address_of(inst)?;
        let part = Location { address, bytes: bytes as u32 };
        self.environment.location.shares_block_with(address).then_some(part)
    }

    fn touch(&mut self, part: Location, before: u128) -> Touch {
        Touch {
            place: part,
            before,
            after: self.environment.block_at(part),
            is_on_location: part.overlaps(self.environment.location),
            has_stored: core::mem::take(&mut self.environment.has_stored),
        }
    }

    fn disturb(&mut self, disturbance: Disturbance) {
        let environment = &mut self.environment;
        match disturbance {
            Disturbance::Write(value) => environment.set(environment.location, value),
            Disturbance::Store(place, value) => environment.set(place, value),
            Disturbance::Neighbours => environment.block ^= !environment.location.mask(),
            Disturbance::Preemption => {}
        }
        environment.is_reserved = false;
        self.is_disturbed = true;
        if let Some(offset) = &mut self.environment.clock_offset {
            *offset += self.environment.garbage.bits() % MAX_DELAY;
        }
        self.begin_quiet();
    }
}
