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
    let standing = |other: usize| match &x.events[other] {
        own if own.thread == write.thread => Standing::of_own(own, write),
        _ if synchronized.has(other) => Standing::Before,
        _ if is_inseparable(x, other) => Standing::Inseparable,
        _ => Standing::Open,
    };
    cuts(x, &order, standing)
}

/// Each way for `read` to get its bytes.
pub(super) fn of_read(x: &Execution, read: &Event, synchronized: &Set) -> SmallVec<[Sources; 2]> {
    let order = x.writes_in_order(read.place);
    // The read sees its own thread's earlier writes even before they take effect. Whether it sees a write
    // that those hide makes no difference.
    let mut own = SmallVec::<[u16; 16]>::new();
    let mut others = SmallVec::<[u16; 32]>::new();
    for &number in order.iter().rev() {
        let write = &x.events[usize::from(number)];
        if write.precedes(read) {
            own.push(number);
            continue;
        }
        let later = own.iter().map(|&it| usize::from(it)).filter(|&it| x.co.has(number.into(), it));
        let hidden = later.fold(0, |all, later| all | x.events[later].place.mask());
        if write.place.mask() & read.place.mask() & !hidden != 0 {
            others.push(number);
        }
    }
    others.reverse();
    let standing = |write: usize| match &x.events[write] {
        own if own.thread == read.thread => Standing::After,
        _ if synchronized.has(write) => Standing::Before,
        _ if read.role == Role::Update && is_inseparable(x, write) => Standing::Inseparable,
        _ => Standing::Open,
    };
    let sources = |cut: &Set| {
        let is_seen = |&write: &u16| cut.has(write.into()) || own.contains(&write);
        x.latest(read.place, order.iter().copied().filter(is_seen))
    };
    cuts(x, &others, standing).iter().map(sources).collect()
}

/// Where a write that is there stands to the new event.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    Before,
    After,
    /// It is before the event if all that it overwrites is.
    Inseparable,
    Open,
}

impl Standing {
    fn of_own(own: &Event, new: &Event) -> Self {
        if own.index < new.index { Self::Before } else { Self::After }
    }
}

/// Whether no other thread can put a write between `write` and what that overwrites.
#[inline]
fn is_inseparable(x: &Execution, write: usize) -> bool {
    x.events[write].reservation.is_some()
        && x.pair.before(write).iter().any(|read| x.events[read].place == x.events[write].place)
}

/// Each subset of the writes of `order` that holds whatever its members overwrite, and that suits the
/// standing of each.
#[inline]
fn cuts(x: &Execution, order: &[u16], standing: impl Fn(usize) -> Standing) -> Cuts {
    let mut required = Set::EMPTY;
    // The latest first.
    let mut undecided = SmallVec::<[(usize, Standing); 16]>::new();
    for write in order.iter().rev().copied().map(usize::from) {
        let standing = if required.has(write) { Standing::Before } else { standing(write) };
        if standing == Standing::Before {
            required |= *x.co.before(write);
            required.insert(write);
        } else {
            undecided.push((write, standing));
        }
    }
    let mut cuts = Cuts::new();
    let mut inside = required;
    let mut outside = Set::EMPTY;
    let mut left = undecided.len();
    // It counts down, as an odometer does: each turn takes out the latest write that is open and in, and
    // puts in as many of those after it as it can.
    loop {
        for &(write, standing) in undecided[..left].iter().rev() {
            if standing == Standing::After || x.co.before(write).intersects(&outside) {
                outside.insert(write);
            } else {
                inside.insert(write);
            }
        }
        cuts.push(inside);
        let is_choice = |&(write, standing): &(usize, Standing)| {
            standing == Standing::Open && inside.has(write)
        };
        let Some(position) = undecided.iter().position(is_choice) else { return cuts };
        for &(write, _) in &undecided[..=position] {
            inside.remove(write);
            outside.remove(write);
        }
        outside.insert(undecided[position].0);
        left = position;
    }
}
