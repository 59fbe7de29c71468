//! Runs a specification along a run of the code.

use alloc::format;
use alloc::vec::Vec;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::instants::{Accesses, Cursor, Instant, Progress, View};
use super::step::{Call, Ending, Form, Operation, Plain, Step};
use crate::atomic::{Atomic, AtomicKind, Ordering, Width};
use crate::check::sequence::Subject;
use crate::check::sequence::case::Case;
use crate::check::sequence::location::Location;
use crate::check::sequence::run::is_idle;
use crate::check::sequence::shared::Shared;
use crate::error::{Error, ErrorKind, Result, error};
use crate::ir::interpret::{Datum, Outside, Request, no_object};
use crate::ir::{Access, Interpreter};
use crate::isa::Gpr;

/// One way of following a run.
#[derive(Clone, Copy, Default)]
pub(super) struct Plan<'a> {
    /// `None` to run the specification alone.
    pub(super) accesses: Option<&'a Accesses<'a>>,
    /// Which instant to take at each choice. After these, it is the first.
    pub(super) choices: &'a [usize],
    /// Whether instants that differ only in their barriers count as one.
    pub(super) is_by_value: bool,
    /// The index of a step, and some bits of its block that another core inverts just before it.
    pub(super) inversion: Option<(usize, u128)>,
    pub(super) max_steps: u64,
}

pub(super) fn follow(
    subject: &Subject<'_>,
    interpreter: &mut Interpreter<'_>,
    case: &Case,
    plan: Plan<'_>,
) -> Call {
    let mut follower = Follower {
        subject,
        shared: case.shared.as_ref().expect("a routine has shared memory"),
        thread_pointer: case.entry.get(Gpr::TP),
        plan,
        views: HashMap::new(),
        cursors: HashMap::new(),
        latest: None,
        version: 0,
        steps: Vec::new(),
        unmatched: None,
        alternatives: Vec::new(),
        is_endless: false,
    };
    let function = subject.spec.function;
    let ending = match interpreter.evaluate(
        function,
        &case.inputs.arguments,
        plan.max_steps,
        Some(&mut follower),
    ) {
        Ok(results) => Ending::Returned(results),
        Err(_) if follower.is_endless => Ending::Endless,
        Err(error) => match error.kind() {
            ErrorKind::Undefined => Ending::Undefined,
            ErrorKind::Limit => Ending::TooLong,
            _ => Ending::Obstacle(match error.line() {
                Some(line) => format!("on line {line} of the specification, {}", error.message()),
                None => format!("in the specification, {}", error.message()),
            }),
        },
    };
    let Follower { steps, unmatched, alternatives, .. } = follower;
    let cost = plan.max_steps - interpreter.steps_left()
        + 4 * steps.len() as u64
        + function.values.len() as u64 / 4;
    Call { steps, ending, unmatched, alternatives, cost }
}

struct Follower<'a> {
    subject: &'a Subject<'a>,
    shared: &'a Shared,
    thread_pointer: u64,
    plan: Plan<'a>,
    /// By the address of the block.
    views: HashMap<u64, View>,
    /// By the address of the block.
    cursors: HashMap<u64, SmallVec<[(Location, Cursor); 2]>>,
    latest: Option<usize>,
    version: u64,
    steps: Vec<Step>,
    unmatched: Option<Operation>,
    alternatives: Vec<usize>,
    is_endless: bool,
}

impl Follower<'_> {
    fn view(&mut self, place: Location) -> &mut View {
        let initial = &self.shared.initial;
        let fresh = || View { bits: initial.block(place), open: 0, plainly_written: 0 };
        self.views.entry(place.block().address).or_insert_with(fresh)
    }

    fn write(&mut self, place: Location, datum: Datum, is_plain: bool) {
        let view = self.view(place);
        let old = view.bits;
        view.bits = place.replaced(old, datum.bits);
        view.open = place.replaced(view.open, datum.open);
        view.plainly_written =
            place.replaced(view.plainly_written, if is_plain { u128::MAX } else { 0 });
        let has_changed = view.bits != old;
        self.version += u64::from(has_changed);
    }

    fn check_mapped(&self, address: u64, len: u32) -> Result<()> {
        let holds = |address| self.shared.holds(self.subject.image, address, 1);
        if holds(address) && holds(address + u64::from(len) - 1) {
            Ok(())
        } else {
            Err(no_object(address))
        }
    }

    /// Returns what the operation finds, and whether it stores.
    fn operate(&mut self, request: Request, place: Location, form: Form) -> Result<(u128, bool)> {
        let atomic = request.atomic;
        let view = *self.view(place);
        if atomic.kind != AtomicKind::Store && view.open & place.mask() != 0 {
            return Err(error!(Undefined, "an atomic operation reads `undef`"));
        }
        let old = place.value_in(view.bits);
        let operand = if atomic.is_cmpxchg() { request.expected } else { request.value };
        let mut operation = Operation {
            atomic,
            form,
            place,
            operand,
            old,
            new: request.stores(old),
            instant: None,
        };
        if let Some(accesses) = self.plan.accesses
            && self.unmatched.is_none()
        {
            // A relaxed load that nothing uses needs no access.
            let is_optional = atomic.kind == AtomicKind::Load
                && atomic.ordering == Ordering::Relaxed
                && form != Form::Volatile;
            match self.choose(accesses, request, place, view, form) {
                Some(Instant { event, old, new, .. }) => {
                    operation = Operation { old, new, instant: Some(event), ..operation }
                }
                None if is_optional => {}
                None if form == Form::Plain => return Err(data_race()),
                None => self.unmatched = Some(operation),
            }
        }
        match operation.new {
            Some(new) => self.write(place, Datum::known(new), false),
            None => self.view(place).bits = place.replaced(view.bits, operation.old),
        }
        self.steps.push(Step::Operation(operation));
        Ok((operation.old, operation.new.is_some()))
    }

    fn choose(
        &mut self,
        accesses: &Accesses<'_>,
        request: Request,
        place: Location,
        view: View,
        form: Form,
    ) -> Option<Instant> {
        let cursors = self.cursors.entry(place.block().address).or_default();
        let overlapping = cursors.iter().filter(|(other, _)| other.overlaps(place));
        let cursor =
            overlapping.map(|&(_, cursor)| cursor).max_by_key(|it| (it.event, it.is_past_store));
        let is_movable = form == Form::Plain && request.atomic.kind == AtomicKind::Load;
        let progress = Progress { cursor, latest: self.latest, is_movable };
        let instants = accesses.instants(request, place, view, progress, self.plan.is_by_value);
        let mut choice = 0;
        if instants.len() > 1 {
            choice = self.plan.choices.get(self.alternatives.len()).copied().unwrap_or(0);
            self.alternatives.push(instants.len());
        }
        let instant = *instants.get(choice)?;
        let current = cursor.filter(|cursor| cursor.event == instant.event);
        let moved = Cursor {
            event: instant.event,
            is_past_store: instant.is_store || current.is_some_and(|cursor| cursor.is_past_store),
            sharers: current.map_or(0, |cursor| cursor.sharers) + 1,
        };
        // While there is a choice, the next turn of a loop may go another way.
        self.version += u64::from(current.is_none() || instants.len() > 1);
        cursors.retain(|(other, _)| *other != place);
        cursors.push((place, moved));
        if form != Form::Plain {
            self.latest = self.latest.max(Some(instant.event));
        }
        Some(instant)
    }

    /// The form of an access that is not atomic, if it must be taken for an operation all the same.
    fn contended(&self, address: u64, len: u32, access: Access) -> Result<Option<(Form, Width)>> {
        let is_disturbed = self.plan.accesses.is_some_and(|accesses| {
            Location::parts(address, len).any(|part| accesses.disturbed(part) & part.mask() != 0)
        });
        let is_one_access = len <= 8 && address.is_multiple_of(len.into());
        let width = if is_one_access { Width::from_bits(8 * len) } else { None };
        match width {
            Some(width) if access.is_volatile && access.align >= len => {
                Ok(Some((Form::Volatile, width)))
            }
            _ if !is_disturbed => Ok(None),
            Some(width) => Ok(Some((Form::Plain, width))),
            None => Err(data_race()),
        }
    }

    fn operate_relaxed(
        &mut self,
        kind: AtomicKind,
        (form, width): (Form, Width),
        address: u64,
        value: u128,
    ) -> Result<u128> {
        let place = Location { address, bytes: width.bits() / 8 };
        let atomic = Atomic { kind, width, ordering: Ordering::Relaxed };
        let value = value & u128::MAX >> (128 - width.bits());
        Ok(self.operate(Request { atomic, address, expected: 0, value }, place, form)?.0)
    }
}

fn data_race() -> Error {
    error!(Undefined, "another core writes what it accesses without an atomic")
}

impl Outside for Follower<'_> {
    fn atomic(&mut self, request: Request, align: u32) -> Result<(u128, bool)> {
        let Some(width) = request.atomic.width() else {
            self.steps.push(Step::Fence(request.atomic.ordering));
            return Ok((0, false));
        };
        let place = Location { address: request.address, bytes: width.bits() / 8 };
        self.check_mapped(place.address, place.bytes)?;
        if !place.address.is_multiple_of(align.into()) {
            return Err(error!(Undefined, "an atomic operation is misaligned"));
        }
        if align < place.bytes {
            return Err(error!(Unsupported, "an atomic is less aligned than its size"));
        }
        self.operate(request, place, Form::Atomic)
    }

    fn load(&mut self, address: u64, len: u32, access: Access) -> Result<Datum> {
        self.check_mapped(address, len)?;
        if let Some(form) = self.contended(address, len, access)? {
            return self.operate_relaxed(AtomicKind::Load, form, address, 0).map(Datum::known);
        }
        let mut whole = Datum::default();
        for place in Location::parts(address, len) {
            let inverted = self.plan.inversion.filter(|&(step, _)| step == self.steps.len());
            let view = self.view(place);
            view.bits ^= inverted.map_or(0, |(_, bits)| bits);
            let datum = Datum { bits: place.value_in(view.bits), open: place.value_in(view.open) };
            let shift = 8 * (place.address - address);
            whole.bits |= datum.bits << shift;
            whole.open |= datum.open << shift;
            self.steps.push(Step::Plain(Plain { place, is_store: false, datum, access }));
        }
        Ok(whole)
    }

    fn store(&mut self, address: u64, len: u32, whole: Datum, access: Access) -> Result<()> {
        self.check_mapped(address, len)?;
        if let Some(form) = self.contended(address, len, access)? {
            if whole.open != 0 {
                return Err(data_race());
            }
            return self.operate_relaxed(AtomicKind::Store, form, address, whole.bits).map(drop);
        }
        for place in Location::parts(address, len) {
            let part =
                |bits: u128| bits >> (8 * (place.address - address)) & place.value_in(u128::MAX);
            let datum = Datum { bits: part(whole.bits), open: part(whole.open) };
            self.write(place, datum, true);
            self.steps.push(Step::Plain(Plain { place, is_store: true, datum, access }));
        }
        Ok(())
    }

    fn call(&mut self, name: &str) -> Option<u128> {
        is_idle(name).then_some(0)
    }

    fn thread_pointer(&self) -> u64 {
        self.thread_pointer
    }

    fn version(&self) -> u64 {
        self.version
    }

    fn note_endless(&mut self) {
        self.is_endless = true;
    }
}
