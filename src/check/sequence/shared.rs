//! The memory of a routine: all that is neither its stack nor private to its file. Nobody knows what
//! it holds, so the contents are invented, in a way that depends only on the address.

use alloc::collections::BTreeMap;
use alloc::rc::Rc;
use core::ops::Range;

use hashbrown::HashMap;

use super::location::Location;
use crate::sim::Image;

/// Where the first objects are put, for a counter-example that looks like a user's program.
pub(super) const USER_HEAP: Range<u64> = 0x7100_0000_0000..0x7e00_0000_0000;
/// Where an object may be: anywhere but next to null.
pub(super) const VALID: Range<u64> = 1 << 16..u64::MAX << 16;

/// What memory holds at the call.
#[derive(Clone)]
pub(super) struct Invented {
    pub(super) seed: u64,
    /// How many doublewords in 100 are addresses.
    pub(super) pointer_share: u8,
    /// Whether to keep to values that make a counter-example easy to follow.
    pub(super) is_tame: bool,
    /// The blocks that do not follow from the seed, by their addresses.
    pub(super) chosen: BTreeMap<u64, u128>,
}

impl Invented {
    pub(super) fn block(&self, place: Location) -> u128 {
        let start = place.block().address;
        let invented =
            || u128::from(self.doubleword(start + 8)) << 64 | u128::from(self.doubleword(start));
        self.chosen.get(&start).copied().unwrap_or_else(invented)
    }

    pub(super) fn set(&mut self, place: Location, value: u128) {
        self.chosen.insert(place.block().address, place.replaced(self.block(place), value));
    }

    /// A pointer, a count, two smaller counts or eight flags, as the fields of real structures are.
    fn doubleword(&self, address: u64) -> u64 {
        let mut rng = fastrand::Rng::with_seed(self.seed ^ address.rotate_left(24));
        if rng.u8(..100) < self.pointer_share {
            return pointer(&mut rng, self.is_tame);
        }
        match rng.u8(..if self.is_tame { 8 } else { 12 }) {
            0..=2 => 0,
            3 | 4 => rng.u64(..4),
            5 => rng.u64(..4) << 32 | rng.u64(..4),
            6 => rng.u64(..) & 0x0101_0101_0101_0101,
            7 => rng.u64(..256),
            8 => u64::MAX,
            9 => 1 << rng.u32(..64),
            _ => rng.u64(..),
        }
    }
}

/// The address of an object that is far from any other.
pub(super) fn pointer(rng: &mut fastrand::Rng, is_tame: bool) -> u64 {
    if is_tame || rng.bool() {
        rng.u64(USER_HEAP) & !0xffff
    } else {
        rng.u64(1 << 48..u64::MAX << 48) & !0x3f
    }
}

#[derive(Clone)]
pub(super) struct Shared {
    pub(super) initial: Rc<Invented>,
    /// The file's variables that the specification has too.
    variables: Rc<[Range<u64>]>,
    /// The stack, and what the checker keeps next to `$tp`.
    private: [Range<u64>; 2],
    changed: HashMap<u64, u128>,
}

impl Shared {
    pub(super) fn new(
        initial: Invented,
        variables: Rc<[Range<u64>]>,
        private: [Range<u64>; 2],
    ) -> Self {
        Self { initial: Rc::new(initial), variables, private, changed: HashMap::new() }
    }

    /// One byte in a variable is enough, since an atomic on a byte accesses the whole word around it.
    pub(super) fn holds(&self, image: &Image, address: u64, bytes: u32) -> bool {
        let end = address.saturating_add(bytes.into());
        let overlaps = |range: &Range<u64>| address < range.end && range.start < end;
        if image.spans(address) {
            return self.variables.iter().any(overlaps);
        }
        VALID.contains(&address) && !self.private.iter().any(overlaps)
    }

    pub(super) fn block(&self, place: Location) -> u128 {
        self.changed
            .get(&place.block().address)
            .copied()
            .unwrap_or_else(|| self.initial.block(place))
    }

    /// Returns whether that changed anything.
    pub(super) fn set(&mut self, place: Location, value: u128) -> bool {
        let old = self.block(place);
        let new = place.replaced(old, value);
        self.changed.insert(place.block().address, new);
        new != old
    }
}
