//! Which accesses the barriers of one run keep in order. `docs/check.md` has the model.

use alloc::vec::Vec;

use crate::check::finding::{Rule, Severity};
use crate::check::sequence::rules::{self, Breach, Mention, Message};
use crate::check::sequence::run::Event;
use crate::isa::Pairs;
use crate::semantics::order::{acquired, leading, released, trailing};
use crate::sim::Image;

const KINDS: [Pairs; 5] = [
    Pairs::LOAD_LOAD,
    Pairs::LOAD_STORE,
    Pairs::STORE_LOAD,
    Pairs::STORE_STORE,
    Pairs::SAME_ADDRESS,
];

/// One side of an order.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Party {
    /// Any load or any store that the caller makes before the call, or after it.
    Caller { is_store: bool },
    /// Holds the index of an event.
    Event(usize),
    /// An `sc`, or its `ll`, whichever is in order: nothing comes between the two.
    Pair { ll: usize, sc: usize },
}

impl Party {
    pub(super) const CALLERS_LOAD: Self = Self::Caller { is_store: false };
    pub(super) const CALLERS_STORE: Self = Self::Caller { is_store: true };

    /// The index of the event with which it takes effect.
    pub(super) fn event(self) -> Option<usize> {
        match self {
            Self::Caller { .. } => None,
            Self::Event(index) | Self::Pair { sc: index, .. } => Some(index),
        }
    }
}

pub(super) struct Barriers<'a> {
    image: &'a Image,
    pub(super) events: &'a [Event],
    /// For each of [`KINDS`], the times of the barriers that order it.
    times: [Vec<usize>; 5],
}

/// The time of an event's access. Its leading and its trailing barrier have those next to it.
fn time_of(event: usize) -> usize {
    3 * event + 2
}

impl<'a> Barriers<'a> {
    pub(super) fn new(image: &'a Image, events: &'a [Event]) -> Self {
        let mut times: [Vec<usize>; 5] = Default::default();
        for (index, event) in events.iter().enumerate().filter(|(_, event)| !event.kind.is_plain())
        {
            for (time, pairs) in [
                (time_of(index) - 1, leading(event.inst)),
                (time_of(index) + 1, trailing(event.inst)),
            ] {
                for (list, _) in
                    times.iter_mut().zip(KINDS).filter(|&(_, kind)| pairs.has_any(kind))
                {
                    list.push(time);
                }
            }
        }
        Self { image, events, times }
    }

    pub(super) fn party(&self, event: usize) -> Party {
        let earlier = if self.events[event].is_sc() { &self.events[..event] } else { &[] };
        earlier
            .iter()
            .rposition(Event::is_ll)
            .map_or(Party::Event(event), |ll| Party::Pair { ll, sc: event })
    }

    /// What the barriers order between two events. `None` is the caller.
    pub(super) fn between(&self, earlier: Option<usize>, later: Option<usize>) -> Pairs {
        let from = earlier.map_or(0, time_of);
        let to = later.map_or(usize::MAX, time_of);
        let has_one = |times: &Vec<usize>| {
            times.get(times.partition_point(|&time| time < from)).is_some_and(|&time| time < to)
        };
        self.times
            .iter()
            .zip(KINDS)
            .filter(|(times, _)| has_one(times))
            .fold(Pairs::NONE, |all, (_, kind)| all | kind)
    }

    pub(super) fn orders(&self, earlier: Party, later: Party) -> bool {
        let either = |ll, sc| [Party::Event(ll), Party::Event(sc)].into_iter();
        match (earlier, later) {
            (Party::Pair { ll, sc }, _) => either(ll, sc).any(|half| self.orders(half, later)),
            (_, Party::Pair { ll, sc }) => either(ll, sc).any(|half| self.orders(earlier, half)),
            (Party::Event(from), Party::Event(to)) if from >= to => from == to,
            _ => self.orders_single(earlier, later),
        }
    }

    fn orders_single(&self, earlier: Party, later: Party) -> bool {
        let [from, to] =
            [earlier, later].map(|party| party.event().map(|index| &self.events[index]));
        let kept = self.between(earlier.event(), later.event())
            | from.map_or(Pairs::NONE, |event| acquired(event.kind))
            | to.map_or(Pairs::NONE, |event| released(event.kind));
        let is_barred =
            self.roles(earlier).any(|a| self.roles(later).any(|b| kept.has_any(Pairs::of(a, b))));
        // A store stays after earlier accesses to its bytes.
        let overwrites = match (from.and_then(|it| it.touch), to.and_then(|it| it.touch)) {
            (Some(first), Some(second)) => second.has_stored && first.place.overlaps(second.place),
            _ => false,
        };
        is_barred || overwrites
    }

    /// False if it is a load, and true if it is a store. An AM* is both.
    fn roles(&self, party: Party) -> impl Iterator<Item = bool> {
        let (loads, stores) = match party {
            Party::Caller { is_store } => (!is_store, is_store),
            Party::Event(index) | Party::Pair { sc: index, .. } => {
                let event = &self.events[index];
                (
                    event.is_read() || event.is_am(),
                    event.touch.is_some_and(|touch| touch.has_stored),
                )
            }
        };
        loads.then_some(false).into_iter().chain(stores.then_some(true))
    }

    /// The breach of `rule`, unless the two are kept in order.
    pub(super) fn demand(&self, earlier: Party, later: Party, rule: Rule) -> Option<Breach> {
        if self.orders(earlier, later) {
            return None;
        }
        let sides =
            if rule == rules::MISSING_RELEASE { [later, earlier] } else { [earlier, later] };
        let site = sides.into_iter().find_map(Party::event).map(|index| self.events[index].site());
        let rule = if site.is_some() { rule } else { rules::WEAK_FENCE };
        let message =
            Message::Passes { earlier: self.mention(earlier), later: self.mention(later) };
        Some(Breach { rule, severity: Severity::Error, site, message })
    }

    fn mention(&self, party: Party) -> Mention {
        let noun = match Vec::from_iter(self.roles(party))[..] {
            [false] => "load",
            [true] => "store",
            _ => "update",
        };
        Mention {
            noun,
            address: party.event().map(|index| self.image.locate(self.events[index].pc).1),
        }
    }
}
