//! A thread's loads and stores: each is one event, several if it is misaligned, or none if it is private.

use super::{Data, Intent, Memory, Port, Reservation, Value};
use crate::isa::MemoryKind;
use crate::model::event::{Event, Loads, Place, Role};
use crate::semantics::order;
use crate::sim::Fault;

/// What kind of access it is.
#[derive(Clone, Copy, Debug)]
pub(in crate::model) struct Manner {
    pub(in crate::model) kind: MemoryKind,
    pub(in crate::model) role: Role,
    /// As in [`Event`].
    pub(in crate::model) reservation: Option<u16>,
}

impl Manner {
    pub(in crate::model) const LOAD: Self = Self::new(MemoryKind::Load, Role::Plain);
    pub(in crate::model) const STORE: Self = Self::new(MemoryKind::Store, Role::Plain);

    pub(in crate::model) const fn new(kind: MemoryKind, role: Role) -> Self {
        Self { kind, role, reservation: None }
    }
}

impl<M: Memory> Port<'_, M> {
    /// The bits of a value that steers the thread, as a branch's condition or an address does.
    #[inline]
    pub(in crate::model) fn decide(&mut self, value: Value) -> Result<u64, M::Stop> {
        self.memory.wait_for(value.loads)?;
        self.thread.history.control |= value.loads;
        Ok(value.bits)
    }

    /// The manner of both halves of an atomic operation whose read is the next access.
    pub(in crate::model) fn atomically(&self, kind: MemoryKind, role: Role) -> Manner {
        Manner { kind, role, reservation: Some(self.thread.history.accesses) }
    }

    /// Loads up to 16 bytes.
    #[inline]
    pub(in crate::model) fn read(
        &mut self,
        address: Value,
        bytes: usize,
        manner: Manner,
    ) -> Result<Data, M::Stop> {
        let intent = match manner.role {
            Role::Plain => Intent::Load,
            Role::Link => Intent::Link,
            _ => Intent::Store,
        };
        let mut data = Data::default();
        for place in Place::pieces(self.decide(address)?, bytes as u64) {
            let piece = if self.memory.is_shared(place, intent)? {
                let reservation = manner.reservation.or_else(|| self.reservation_over(place));
                let read = self.event(place, address.loads, Manner { reservation, ..manner });
                self.thread.history.loads += 1;
                Data { bits: self.memory.read(&read)?, loads: Loads::only(read.ordinal) }
            } else {
                let piece = self.memory.load_private(place);
                Data { loads: piece.loads | address.loads, ..piece }
            };
            data.bits |= piece.bits << (8 * place.address.wrapping_sub(address.bits));
            data.loads |= piece.loads;
        }
        Ok(data)
    }

    /// Stores up to 16 bytes.
    pub(in crate::model) fn write(
        &mut self,
        address: Value,
        bytes: usize,
        data: Data,
        manner: Manner,
    ) -> Result<(), M::Stop> {
        let intent = if manner.role == Role::Free { Intent::Free } else { Intent::Store };
        let loads = data.loads | address.loads;
        for place in Place::pieces(self.decide(address)?, bytes as u64) {
            let shifted = data.bits >> (8 * place.address.wrapping_sub(address.bits));
            let value = place.extract(place.insert(shifted, 0));
            if self.memory.is_shared(place, intent)? {
                let write = Event { is_write: true, value, ..self.event(place, loads, manner) };
                self.memory.write(&write)?;
            } else {
                self.memory.store_private(place, Data { bits: value, loads }, intent);
            }
        }
        Ok(())
    }

    /// The load of an `ll`.
    pub(super) fn read_linked(
        &mut self,
        address: Value,
        bytes: usize,
        kind: MemoryKind,
    ) -> Result<Data, M::Stop> {
        let manner = self.atomically(kind, Role::Link);
        let data = self.read(address, bytes, manner)?;
        let index = manner.reservation.filter(|&index| index != self.thread.history.accesses);
        let place = Place { address: address.bits, bytes: bytes as u8 };
        self.thread.history.reservation = Some(Reservation { place, kind, index });
        Ok(data)
    }

    /// The store of an `sc` whose `ll` reads `linked`. Says whether it stored.
    pub(super) fn write_conditionally(
        &mut self,
        address: Value,
        [bytes, linked]: [usize; 2],
        data: Data,
        kind: MemoryKind,
    ) -> Result<bool, M::Stop> {
        let place = Place { address: self.decide(address)?, bytes: bytes as u8 };
        let is_shared = self.memory.is_shared(place, Intent::Store)?;
        let Some(reservation) = self.thread.history.reservation.take() else { return Ok(false) };
        if reservation.place != (Place { bytes: linked as u8, ..place }) {
            return Err(Fault::UnpairedSc.into());
        }
        if is_shared && !self.memory.lets_store(self.thread.history.accesses)? {
            self.thread.history.accesses += 1;
            return Ok(false);
        }
        let manner = Manner { kind, role: Role::Link, reservation: reservation.index };
        self.write(address, bytes, data, manner)?;
        Ok(true)
    }

    /// The index of the `ll` whose reservation guards a load of `place`. The load must stay after it.
    #[inline]
    fn reservation_over(&self, place: Place) -> Option<u16> {
        let history = &self.thread.history;
        let Reservation { place: linked, kind, index } = history.reservation?;
        let between = history.barriers.on_loads_since(index?) | order::acquired(kind);
        let stays_after = order::keeps_loads_of_one_address(self.thread.cpu, between);
        if stays_after && linked.block() == place.block() { index } else { None }
    }

    /// Takes the next index for a read. A write differs in its direction and its value.
    #[inline]
    fn event(&mut self, place: Place, operands: Loads, manner: Manner) -> Event {
        let history = &mut self.thread.history;
        history.accesses += 1;
        Event {
            thread: self.thread.number,
            index: history.accesses - 1,
            ordinal: history.loads,
            pc: self.thread.site,
            is_write: false,
            kind: manner.kind,
            role: manner.role,
            place,
            value: 0,
            reservation: manner.reservation,
            operands,
            control: history.control,
            barriers: history.barriers,
        }
    }
}
