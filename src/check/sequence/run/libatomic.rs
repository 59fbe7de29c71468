//! Calls into libatomic. Each does the operation of its name at one instant, with just the order that its
//! arguments ask for.

use super::routine::Library;
use super::{Event, Observer, Run, Schedule};
use crate::atomic::{Atomic, AtomicKind, Ordering, RmwOp, Width};
use crate::check::sequence::convention;
use crate::check::sequence::location::Location;
use crate::ir::interpret::Request;
use crate::isa::{Barrier, Gpr, Inst, MemoryKind, Opcode};
use crate::sim::{Bus, Fault};

/// By their numbers in C. Consume is acquire.
const ORDERINGS: [Ordering; 6] = [
    Ordering::Relaxed,
    Ordering::Acquire,
    Ordering::Acquire,
    Ordering::Release,
    Ordering::AcqRel,
    Ordering::SeqCst,
];

const OPERATIONS: [RmwOp; 6] =
    [RmwOp::Add, RmwOp::Sub, RmwOp::And, RmwOp::Or, RmwOp::Xor, RmwOp::Nand];

#[derive(Clone, Copy)]
pub(super) struct Function<'a> {
    name: &'a str,
    kind: AtomicKind,
    /// `None` for the generic functions, which take the size as an argument, and each value through a pointer.
    bytes: Option<u32>,
    /// Whether it returns what it stores, and not what it finds.
    returns_new: bool,
}

impl<'a> Function<'a> {
    pub(super) fn named(name: &'a str) -> Option<Self> {
        let rest = name.strip_prefix("__atomic_")?;
        let (stem, bytes) = match rest.rsplit_once('_') {
            Some((stem, size @ ("1" | "2" | "4" | "8" | "16"))) => (stem, size.parse().ok()),
            _ => (rest, None),
        };
        let kind = match stem {
            "load" => AtomicKind::Load,
            "store" => AtomicKind::Store,
            "exchange" => AtomicKind::Rmw(RmwOp::Xchg),
            "compare_exchange" => AtomicKind::CmpXchg { failure: Ordering::Relaxed, weak: false },
            _ => {
                bytes?;
                let operation = stem.strip_prefix("fetch_").or(stem.strip_suffix("_fetch"))?;
                AtomicKind::Rmw(OPERATIONS.into_iter().find(|it| it.name() == operation)?)
            }
        };
        Some(Self { name, kind, bytes, returns_new: stem.ends_with("_fetch") })
    }
}

impl Run<'_> {
    /// Returns what is wrong with the call, if it is not one for the location.
    pub(super) fn call_libatomic(
        &mut self,
        function: Function<'_>,
        schedule: &mut &Schedule,
        observer: &mut impl Observer,
    ) -> Result<Option<&'static str>, Fault> {
        let registers = self.core.gpr;
        let mut arguments = registers[usize::from(Gpr::A0.0)..].iter().copied();
        let mut next = || arguments.next().expect("no function has more than six arguments");
        let size = function.bytes.map_or_else(&mut next, u64::from);
        let address = next();
        // A routine has many locations, and its specification will say whether this is one.
        let is_any = size <= 16
            && address.is_multiple_of(size)
            && self.environment.is_shared(address, size as usize);
        let location = if is_any {
            Location { address, bytes: size as u32 }
        } else {
            self.environment.location
        };
        let width = match Width::from_bits(8 * location.bytes) {
            Some(width) if size == u64::from(location.bytes) => width,
            _ => return Ok(Some("it calls libatomic with another size than the location's")),
        };
        if address != location.address {
            return Ok(Some("it calls libatomic with another address than the location's"));
        }
        let bytes = size as usize;
        let atomic = Atomic { kind: function.kind, width, ordering: Ordering::Relaxed };
        let is_generic = function.bytes.is_none();
        let expected_at = atomic.is_cmpxchg().then(&mut next);
        let value = if !atomic.takes_value() {
            0
        } else if is_generic {
            Library { run: self, schedule, observer }.load(next(), bytes)?
        } else if bytes == 16 {
            let low = next();
            let high = next();
            u128::from(high) << 64 | u128::from(low)
        } else {
            u128::from(next()) & u128::MAX >> (128 - width.bits())
        };
        let result_at = (is_generic && atomic.has_result() && !atomic.is_cmpxchg()).then(&mut next);
        let mut ordering = || ORDERINGS.get(usize::try_from(next()).ok()?).copied();
        let success = ordering();
        let failure = if atomic.is_cmpxchg() { ordering() } else { success };
        let Some((success, failure)) = success.zip(failure) else {
            return Ok(Some("it calls libatomic with a number that is no ordering"));
        };
        let expected = expected_at
            .map_or(Ok(0), |at| Library { run: self, schedule, observer }.load(at, bytes))?;

        self.interfere(schedule, observer);
        let request = Request { atomic, address: location.address, expected, value };
        let (old, new) = self.perform_request(request, location, [success, failure]);
        observer.called(function.name, self.environment.block);

        // A compare-exchange that fails leaves what it has found in place of what it expected.
        let old_at = if atomic.is_cmpxchg() && new.is_none() { expected_at } else { result_at };
        if let Some(at) = old_at {
            Library { run: self, schedule, observer }.store(at, bytes, old)?;
        }
        let result = match new {
            _ if atomic.is_cmpxchg() => new.is_some().into(),
            Some(new) if function.returns_new => new,
            _ => old,
        };
        self.return_from_library(result, atomic, is_generic);
        Ok(None)
    }

    /// Returns what the location held, and what it was given. The orderings are for a success and a failure.
    fn perform_request(
        &mut self,
        request: Request,
        location: Location,
        [success, failure]: [Ordering; 2],
    ) -> (u128, Option<u128>) {
        let before = self.environment.block_at(location);
        let old = location.value_in(before);
        let new = request.stores(old);
        if let Some(new) = new {
            self.environment.set(location, new);
            self.environment.has_stored = true;
        }
        let ordering = if new.is_some() { success } else { failure };
        if matches!(ordering, Ordering::Release | Ordering::AcqRel | Ordering::SeqCst) {
            self.add_barrier(Barrier::RELEASE);
        }
        let kind = match request.atomic.kind {
            AtomicKind::Load => MemoryKind::Load,
            AtomicKind::Store => MemoryKind::Store,
            _ => MemoryKind::RmwDb,
        };
        let (pc, inst) = self.last.expect("an instruction has made the call");
        let touch = Some(self.touch(location, before));
        self.events.push(Event { pc, inst, kind, touch });
        self.add_barrier(match ordering {
            Ordering::Relaxed | Ordering::Release => Barrier::SAME_ADDRESS,
            Ordering::Acquire | Ordering::AcqRel => Barrier::ACQUIRE,
            Ordering::SeqCst => Barrier::FULL,
        });
        (old, new)
    }

    fn add_barrier(&mut self, barrier: Barrier) {
        let (pc, _) = self.last.expect("an instruction has made the call");
        let inst =
            Inst::new(Opcode::DBAR, &[i64::from(barrier).into()]).expect("a hint fits `dbar`");
        self.events.push(Event { pc, inst, kind: MemoryKind::DataBarrier, touch: None });
    }

    fn return_from_library(&mut self, result: u128, atomic: Atomic, is_generic: bool) {
        convention::clobber_temporaries(&mut self.core, &mut self.environment.garbage);
        let has_result = atomic.is_cmpxchg() || atomic.has_result() && !is_generic;
        let low = match atomic.width {
            _ if !has_result => self.environment.garbage.bits(),
            // The ABI extends 32 bits with their sign, even if they are unsigned.
            Width::W32 => result as i32 as u64,
            _ => result as u64,
        };
        self.core.set(Gpr::A0, low);
        if has_result && atomic.width == Width::W128 && !atomic.is_cmpxchg() {
            self.core.set(Gpr::A1, (result >> 64) as u64);
        }
        self.core.pc = self.core.get(Gpr::RA);
        self.environment.is_reserved = false;
        // A watch follows instructions, and has seen none for this.
        self.watch.reset();
    }
}
