//! Loads and stores of only those lanes that a mask chooses.
//!
//! The machine has none. Each lane is an access of its own, and one that is masked off goes to a spare slot
//! of the frame, so that no branch is needed.

use super::Parts;
use crate::ir::{Access, BinOp, Builder, Type, Value};

/// Where in memory the lanes are.
#[derive(Clone, Copy)]
pub(crate) enum Spread {
    /// Each in its own place from this address on, masked off or not.
    Consecutive(Value),
    /// Only those that the mask chooses, one after another from this address on.
    Compressed(Value),
    /// At the addresses in this vector.
    Scattered(Value),
}

impl Builder {
    /// The lanes that are masked off are those of `otherwise`. A lane is a whole number of bytes.
    pub(crate) fn masked_load(
        &mut self,
        spread: Spread,
        align: u32,
        mask: Value,
        otherwise: Value,
    ) -> Value {
        let lane = self.ty(otherwise).lane();
        let (addresses, access) = self.masked_addresses(spread, align, mask, lane);
        let lanes: Parts =
            addresses.into_iter().map(|address| self.load_part(lane, address, 0, access)).collect();
        let loaded = self.vector(&lanes);
        self.select(mask, loaded, otherwise)
    }

    /// Stores the lanes from the lowest up. A lane is a whole number of bytes.
    pub(crate) fn masked_store(&mut self, spread: Spread, align: u32, mask: Value, vector: Value) {
        let (addresses, access) =
            self.masked_addresses(spread, align, mask, self.ty(vector).lane());
        for (address, index) in addresses.into_iter().zip(0..) {
            let lane = self.lane(vector, index);
            self.store_part(address, 0, lane, access);
        }
    }

    /// The lanes of `vector` that `mask` chooses, moved to the front of `rest`.
    pub(crate) fn compress(&mut self, vector: Value, mask: Value, rest: Value) -> Value {
        let ty = self.ty(vector);
        let buffer = self.stack_slot(ty.bytes().into(), 16);
        self.store(buffer, rest, 16);
        self.masked_store(Spread::Compressed(buffer), 16, mask, vector);
        self.load(ty, buffer, 16)
    }

    /// The address that each lane accesses, and how aligned they all are.
    fn masked_addresses(
        &mut self,
        spread: Spread,
        align: u32,
        mask: Value,
        lane: Type,
    ) -> (Parts, Access) {
        let size = lane.bytes();
        let spare = self.stack_slot(size.into(), 16);
        let (Spread::Consecutive(mut next)
        | Spread::Compressed(mut next)
        | Spread::Scattered(mut next)) = spread;
        let mut addresses = Parts::new();
        for index in 0..self.ty(mask).lanes() {
            let is_chosen = self.lane(mask, index);
            let own = match spread {
                Spread::Consecutive(start) => self.displace(start, (index * size).into()),
                Spread::Scattered(all) => self.lane(all, index),
                Spread::Compressed(_) => {
                    let own = next;
                    let step = self.scale(is_chosen, super::Sign::Unsigned, size.into());
                    next = self.binary(BinOp::Add, own, step);
                    own
                }
            };
            addresses.push(self.select(is_chosen, own, spare));
        }
        // No lane is less aligned than the second.
        (addresses, Access::new(align, false).at_offset(size.into()))
    }
}
