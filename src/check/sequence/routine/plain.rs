//! Plain accesses, byte by byte.
//!
//! A program has no data race, so while a thread uses a byte no other does. That is a *tenure*. It ends
//! only when the thread releases and then acquires. Within one, the code may merge, split, repeat and drop
//! accesses as it likes, but must stay inside it and leave the right value.

use alloc::format;
use alloc::vec::Vec;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::barriers::Barriers;
use super::demands::Window;
use super::step::{Form, Operation, Plain, Step};
use crate::check::finding::Rule;
use crate::check::sequence::location::Location;
use crate::check::sequence::order::Breaches;
use crate::check::sequence::rules::{self, Breach, Flaw};
use crate::check::sequence::run::Touch;
use crate::isa::MemoryKind;

/// The specification reads some bytes, and the code has a value for them that may be out of date. That is a
/// fault only if something depends on the value.
pub(super) struct Suspicion {
    /// The index of the specification's step.
    pub(super) step: usize,
    pub(super) bytes: Location,
    /// The index of the code's access.
    pub(super) event: usize,
    /// Whether the code reads them in good time too.
    pub(super) is_read_again: bool,
    pub(super) breach: Breach,
}

impl Suspicion {
    /// Ways to invert some bits of `value`, which the bytes hold. One of them is likely to show in whatever
    /// depends on it, and to leave a flag 0 or 1, and a pointer aligned.
    pub(super) fn inversions(&self, value: u128) -> impl Iterator<Item = u128> + use<> {
        let lowest_bits = (0..self.bytes.bytes).map(|byte| 1 << (8 * byte));
        [self.bytes.value_in(u128::MAX), value]
            .into_iter()
            .filter(|&bits| bits != 0)
            .chain(lowest_bits)
    }
}

#[derive(Default)]
struct Byte {
    tenures: SmallVec<[Tenure; 1]>,
    /// The last step that accesses it.
    last_step: Option<usize>,
    is_atomic: bool,
    /// The event of the last atomic operation on it.
    last_instant: Option<usize>,
    /// Whether it has a plain store that counts as an operation. The code may repeat that.
    has_racing_store: bool,
}

/// Numbers are the indices of steps, unless they are said to be of events.
#[derive(Default)]
struct Tenure {
    first: usize,
    last: usize,
    /// The event after which the code's accesses belong to it.
    start: Option<usize>,
    /// Whether it begins with a load of what another thread may have written.
    needs_load: bool,
    /// The first store and the last.
    stores: Option<[usize; 2]>,
    /// Whether an atomic operation has ended it.
    is_closed: bool,
    /// Whether that came before any other thread could see the stores.
    is_unseen: bool,

    /// The event of the code's last store.
    stored_in: Option<usize>,
    has_timely_load: bool,
    /// The event of a load that is too early or too late.
    untimely_load: Option<(usize, Breach)>,
    last_event: Option<usize>,
}

pub(super) struct Tenures<'a> {
    barriers: &'a Barriers<'a>,
    steps: &'a [Step],
    windows: &'a [Window],
    /// By address.
    bytes: HashMap<u64, Byte>,
    /// For each event, the bits of its block that it stores as an operation's instant.
    explained: Vec<u128>,
    /// The same for the bits that it accesses in any way.
    claimed: Vec<u128>,
    pub(super) breaches: Breaches,
}

fn byte_at(address: u64) -> Location {
    Location { address, bytes: 1 }
}

/// The position of the last tenure to have begun before an event, or else of the first.
fn tenure_at(tenures: &[Tenure], event: usize) -> usize {
    tenures.iter().rposition(|tenure| tenure.start < Some(event)).unwrap_or(0)
}

impl<'a> Tenures<'a> {
    pub(super) fn new(
        barriers: &'a Barriers<'a>,
        steps: &'a [Step],
        windows: &'a [Window],
    ) -> Self {
        let explained = alloc::vec![0; barriers.events.len()];
        let mut tenures = Self {
            barriers,
            steps,
            windows,
            bytes: HashMap::new(),
            claimed: explained.clone(),
            explained,
            breaches: Breaches::new(),
        };
        for (index, step) in steps.iter().enumerate() {
            match step {
                Step::Plain(plain) => tenures.add_plain(index, plain),
                Step::Operation(operation) => {
                    if let Some(event) = operation.instant {
                        tenures.claimed[event] |= operation.place.mask();
                        tenures.explained[event] |=
                            operation.new.map_or(0, |_| operation.place.mask());
                    }
                    tenures.close(index, operation);
                }
                Step::Fence(_) => {}
            }
        }
        tenures
    }

    fn add_plain(&mut self, index: usize, plain: &Plain) {
        let window = &self.windows[index];
        for address in plain.place.addresses() {
            let byte = self.bytes.entry(address).or_default();
            let is_new = byte.last_step.is_none() || byte.last_step < window.handover;
            if is_new || byte.tenures.last().is_none_or(|tenure| tenure.is_closed) {
                let acquire = window.acquires.iter().filter_map(|party| party.event()).max();
                let start = acquire.max(byte.last_instant);
                byte.tenures.push(Tenure {
                    first: index,
                    start,
                    needs_load: is_new && !plain.is_store,
                    ..Tenure::default()
                });
            }
            byte.last_step = Some(index);
            let tenure = byte.tenures.last_mut().expect("one has begun");
            tenure.last = index;
            if plain.is_store {
                tenure.stores = Some([tenure.stores.map_or(index, |[first, _]| first), index]);
            }
        }
    }

    fn close(&mut self, index: usize, &Operation { place, instant, new, form, .. }: &Operation) {
        let has_stored = new.is_some();
        for address in place.addresses() {
            let byte = self.bytes.entry(address).or_default();
            byte.last_step = Some(index);
            byte.has_racing_store |= has_stored && form == Form::Plain;
            byte.is_atomic = true;
            byte.last_instant = instant.or(byte.last_instant);
            if let Some(tenure) = byte.tenures.last_mut().filter(|tenure| !tenure.is_closed) {
                let release = tenure.stores.and_then(|[_, last]| self.windows[last].next_release);
                tenure.is_closed = true;
                tenure.is_unseen = has_stored && release.is_none_or(|release| release >= index);
            }
        }
    }

    /// Holds the code's accesses to the tenures.
    pub(super) fn judge(&mut self) -> Result<(), Flaw> {
        for (index, event) in self.barriers.events.iter().enumerate() {
            let Some(touch) = event.touch else { continue };
            // What an atomic instruction writes back as it was, no other core can tell from no write.
            let written = match event.kind {
                MemoryKind::Store => u128::MAX,
                _ => touch.before ^ touch.after,
            };
            for address in touch.place.addresses() {
                if written & !self.explained[index] & byte_at(address).mask() != 0 {
                    self.take_store(index, touch, address)?;
                } else if event.kind != MemoryKind::Store && !event.is_sc() {
                    self.take_load(index, address);
                }
            }
        }
        // The order of a hash map varies, and that of the findings must not.
        let flaws = self.bytes.iter().filter_map(|(&address, byte)| {
            Some((
                address,
                byte.tenures.iter().find_map(|tenure| self.wrong_value(address, tenure))?,
            ))
        });
        flaws.min_by_key(|&(address, _)| address).map_or(Ok(()), |(_, flaw)| Err(flaw))
    }

    fn take_store(&mut self, event: usize, touch: Touch, address: u64) -> Result<(), Flaw> {
        let tenures = match self.bytes.get_mut(&address) {
            Some(byte) if byte.has_racing_store && self.barriers.events[event].kind.is_plain() => {
                return Ok(());
            }
            Some(byte) => &mut byte.tenures[..],
            None => &mut [],
        };
        let begun = tenure_at(tenures, event);
        // One that comes too early is still meant for the next tenure that has a store.
        let has_store = |position: &usize| tenures[*position].stores.is_some();
        let Some(position) = (begun..tenures.len()).find(has_store).or((0..begun).rfind(has_store))
        else {
            return Err(self.stray_store(event, touch, address));
        };
        let tenure = &mut tenures[position];
        let [first, last] = tenure.stores.expect("it has a store");
        tenure.stored_in = Some(event);
        tenure.last_event = Some(event);
        let early = self.windows[first].breach_of_acquire(self.barriers, event);
        let late = self.windows[last].breach_of_release(self.barriers, event);
        for breach in early.into_iter().chain(late) {
            if self.breaches.iter().all(|known| known.message != breach.message) {
                self.breaches.push(breach);
            }
        }
        Ok(())
    }

    fn stray_store(&self, event: usize, touch: Touch, address: u64) -> Flaw {
        let is_written = |address| {
            self.bytes
                .get(&address)
                .is_some_and(|byte| byte.tenures.iter().any(|it| it.stores.is_some()))
        };
        let is_atomic = self.bytes.get(&address).is_some_and(|byte| byte.is_atomic);
        let (rule, what) = if is_atomic {
            (rules::NOT_ATOMIC, "in a way that no operation of the specification explains")
        } else if self.explained[event] != 0 || touch.place.addresses().any(is_written) {
            (Rule::NEIGHBOUR_CHANGED, "which is only next to what the specification writes")
        } else {
            (rules::WRONG_MEMORY, "which the specification leaves alone")
        };
        let event = &self.barriers.events[event];
        Flaw::outcome(rule, Some(event.site()), format!("it writes [{address:#x}], {what}"))
    }

    fn take_load(&mut self, event: usize, address: u64) {
        let is_operation = self.claimed[event] & byte_at(address).mask() != 0;
        if is_operation {
            return;
        }
        let Some(byte) = self.bytes.get_mut(&address).filter(|byte| !byte.tenures.is_empty())
        else {
            return;
        };
        let position = tenure_at(&byte.tenures, event);
        let tenure = &mut byte.tenures[position];
        tenure.last_event = Some(event);
        let early = self.windows[tenure.first].breach_of_acquire(self.barriers, event);
        match early.or_else(|| self.windows[tenure.last].breach_of_release(self.barriers, event)) {
            // The word of an atomic instruction has the neighbours in it, wanted or not.
            Some(_)
                if tenure.untimely_load.is_some()
                    && !self.barriers.events[event].kind.is_plain() => {}
            Some(breach) => tenure.untimely_load = Some((event, breach)),
            None => tenure.has_timely_load = true,
        }
    }

    fn wrong_value(&self, address: u64, tenure: &Tenure) -> Option<Flaw> {
        if tenure.is_unseen {
            return None;
        }
        let [_, last] = tenure.stores?;
        let Step::Plain(plain) = self.steps[last] else { unreachable!("a tenure has plain steps") };
        let byte_of =
            |plain: Plain, bits: u128| (bits >> (8 * (address - plain.place.address))) as u8;
        let wanted = byte_of(plain, plain.datum.bits);
        let defined = !byte_of(plain, plain.datum.open);
        let event = tenure.stored_in.map(|index| &self.barriers.events[index]);
        // A store may be left out only if the value is known to be there.
        let left = match (tenure.stored_in, self.steps[tenure.first]) {
            (Some(store), _) => self.byte_after(store, address),
            (None, Step::Plain(first)) if !first.is_store => Some(byte_of(first, first.datum.bits)),
            (None, _) => tenure.last_event.and_then(|last| self.byte_after(last, address)),
        };
        let message = match left {
            _ if defined == 0 => return None,
            Some(left) if (left ^ wanted) & defined == 0 => return None,
            Some(left) if event.is_some() => {
                format!("it leaves {left:#04x} in the byte at {address:#x}, and not {wanted:#04x}")
            }
            _ => {
                format!("it does not store {:#x} to [{:#x}]", plain.datum.bits, plain.place.address)
            }
        };
        Some(Flaw::outcome(rules::WRONG_MEMORY, event.map(|event| event.site()), message))
    }

    /// What an access of the code has left in a byte of its block.
    fn byte_after(&self, event: usize, address: u64) -> Option<u8> {
        let touch = self.barriers.events[event].touch?;
        Some(byte_at(address).value_in(touch.after) as u8)
    }

    /// The access from which the code may have an outdated value for a tenure: a load at the wrong time or, if
    /// it makes none at all, `earlier_event`, its last access in an earlier tenure.
    fn suspect_access(
        &self,
        tenure: &Tenure,
        earlier_event: Option<usize>,
    ) -> Option<(usize, Breach)> {
        if !tenure.needs_load {
            return None;
        }
        if tenure.untimely_load.is_some() || tenure.has_timely_load {
            return tenure.untimely_load;
        }
        let event = earlier_event?;
        Some((event, self.windows[tenure.first].breach_of_acquire(self.barriers, event)?))
    }

    /// In the order of the steps, with neighbouring bytes together.
    pub(super) fn suspicions(&self) -> Vec<Suspicion> {
        let mut found = Vec::new();
        for (&address, byte) in &self.bytes {
            let mut earlier_event = None;
            for tenure in &byte.tenures {
                if let Some((event, breach)) = self.suspect_access(tenure, earlier_event) {
                    let is_read_again = tenure.has_timely_load;
                    found.push(Suspicion {
                        step: tenure.first,
                        bytes: byte_at(address),
                        event,
                        is_read_again,
                        breach,
                    });
                }
                earlier_event = tenure.last_event.or(earlier_event);
            }
        }
        found.retain(|it| !it.is_read_again || self.barriers.events[it.event].kind.is_plain());
        found.sort_by_key(|suspicion| (suspicion.step, suspicion.bytes.address));
        found.dedup_by(|next, run| {
            let is_alike = (next.step, next.event, next.is_read_again)
                == (run.step, run.event, run.is_read_again);
            let goes_on = is_alike && next.bytes.address == run.bytes.addresses().end;
            run.bytes.bytes += u32::from(goes_on);
            goes_on
        });
        found
    }
}
