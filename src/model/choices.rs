//! The ways to add an event to an execution. None that the axioms allow is missing, and none stands
//! twice. The first is the most up to date.

use smallvec::SmallVec;

use super::event::{Event, Role};
use super::execution::{Execution, Sources};
use super::relation::Set;

pub(super) type Cuts = SmallVec<[Set; 2]>;

/// Each set of writes that `write` might come after. It comes before the others that it overlaps.
pub(super) fn of_write(x: &Execution, write: &Event, synchronized: &Set) -> Cuts {
    let order = x.writes_in_order(write.place);
    let is_earlier = |other: usize| synchronized.has(other) || x.events[other].precedes(write);
    cuts(x, &order, is_earlier, |other| is_inseparable(x, other, write))
}

/// Each way for `read` to get its bytes.
pub(super) fn of_read(x: &Execution, read: &Event, synchronized: &Set) -> SmallVec<[Sources; 4]> {
    let order = x.writes_in_order(read.place);
    let event = |write: u16| &x.events[usize::from(write)];
    let is_own = |&write: &u16| event(write).precedes(read);
    let own: SmallVec<[u16; 32]> = order.iter().copied().filter(is_own).collect();
    // Whether the read sees a write makes no difference where its own thread has overwritten that.
    let is_open = |&write: &u16| {
        let later = own.iter().filter(|&&later| x.co.has(write.into(), later.into()));
        let hidden = later.fold(0, |all, &later| all | event(later).place.mask());
        event(write).thread != read.thread
            && event(write).place.mask() & read.place.mask() & !hidden != 0
    };
    let open: SmallVec<[u16; 32]> = order.iter().copied().filter(is_open).collect();
    let will_write = read.role == Role::Update;
    let is_inseparable = |write| will_write && is_inseparable(x, write, read);
    let sources = |cut: &Set| {
        let is_seen = |&write: &u16| cut.has(write.into()) || event(write).precedes(read);
        x.latest(read.place, order.iter().copied().filter(is_seen))
    };
    cuts(x, &open, |write| synchronized.has(write), is_inseparable).iter().map(sources).collect()
}

/// Whether the thread of `event` cannot put a write between `write` and what that overwrites.
fn is_inseparable(x: &Execution, write: usize, event: &Event) -> bool {
    let covers = |read: usize| x.events[read].place == x.events[write].place;
    x.events[write].thread != event.thread && x.pair.before(write).iter().any(covers)
}

/// Each subset of the writes of `order` that holds whatever its members overwrite.
///
/// A write that `is_required` is in every subset, and one that `is_inseparable` is in each that holds all
/// that it overwrites.
fn cuts(
    x: &Execution,
    order: &[u16],
    is_required: impl Fn(usize) -> bool,
    is_inseparable: impl Fn(usize) -> bool,
) -> Cuts {
    let mut required = Set::EMPTY;
    for write in order.iter().rev().copied().map(usize::from) {
        if required.has(write) || is_required(write) {
            required.insert(write);
            required |= *x.co.before(write);
        }
    }
    let mut cuts = Cuts::new();
    // Each entry has how many writes are decided, those that are in, and those that are out.
    let mut unfinished = SmallVec::<[(usize, Set, Set); 2]>::new();
    unfinished.push((0, Set::EMPTY, Set::EMPTY));
    while let Some((decided, mut inside, mut outside)) = unfinished.pop() {
        for (position, write) in order.iter().copied().map(usize::from).enumerate().skip(decided) {
            if x.co.before(write).intersects(&outside) {
                outside.insert(write);
                continue;
            }
            if !required.has(write) && !is_inseparable(write) {
                unfinished.push((position + 1, inside, outside | Set::from_iter([write])));
            }
            inside.insert(write);
        }
        cuts.push(inside);
    }
    cuts
}
