//! A turn of a loop that has brought its thread back to the same state, and what it has done to memory.

use alloc::vec::Vec;

use super::world::{Answer, World};
use crate::model::event::{Event, Place, Role};
use crate::model::execution::Source;
use crate::model::relation::Set;

pub(super) struct Turn<'w, 'a> {
    world: &'w World<'a>,
    events: Set,
    has_failed_sc: bool,
}

impl<'w, 'a> Turn<'w, 'a> {
    /// A thread's accesses whose indices are `from` and up, and below `to`.
    pub(super) fn new(world: &'w World<'a>, thread: u8, from: u16, to: u16) -> Self {
        let answers = (from..to).map(|index| world.answer(thread, index));
        let event = |answer| match answer {
            Answer::Performed(number) => Some(usize::from(number)),
            _ => None,
        };
        let events = answers.clone().filter_map(event).collect();
        Self { world, events, has_failed_sc: answers.clone().any(|answer| answer == Answer::Fails) }
    }

    /// Its writes, in program order.
    pub(super) fn writes(&self) -> Vec<Event> {
        let events = self.events.iter().map(|event| self.world.execution.events[event]);
        let mut writes: Vec<Event> = events.filter(|event| event.is_write).collect();
        writes.sort_by_key(|write| write.index);
        writes
    }

    /// Whether no other thread could tell, so far, if it had not happened. Each write must leave memory as
    /// it was, or be overwritten by another of its own before anyone sees it.
    pub(super) fn is_unnoticed(&self) -> bool {
        let x = &self.world.execution;
        self.events.iter().filter(|&event| x.events[event].is_write).all(|write| {
            let Event { place, value, role, .. } = x.events[write];
            let order = x.writes_in_order(place);
            let is_earlier =
                |&other: &u16| x.co.has(other.into(), write) && !self.events.has(other.into());
            let before = x.latest(place, order.iter().copied().filter(is_earlier));
            if role != Role::Free
                && x.value(place, &before, self.world.memory.contents(place)) == value
            {
                return true;
            }
            let next = order.iter().copied().map(usize::from).find(|&other| x.co.has(write, other));
            let is_undone =
                next.is_some_and(|next| self.events.has(next) && x.events[next].place == place);
            is_undone && (0..x.len()).all(|read| !x.rfe.has(write, read))
        })
    }

    /// Whether it would go the same way again, and change nothing, once every write has taken effect.
    pub(super) fn would_repeat(&self) -> bool {
        let x = &self.world.execution;
        let is_own = |source: &Source| source.write().is_some_and(|write| self.events.has(write));
        let is_final = |event: usize| {
            let Event { place, value, is_write, .. } = x.events[event];
            let is_internal = if is_write {
                self.events.iter().any(|later| x.co.has(event, later))
            } else {
                x.sources[event].iter().all(is_own)
            };
            is_internal || final_value(self.world, place) == value
        };
        !self.has_failed_sc && self.events.iter().all(is_final)
    }
}

pub(super) fn final_value(world: &World<'_>, place: Place) -> u128 {
    world.execution.final_value(place, world.memory.contents(place))
}
