//! Places the barriers that keep x86's order, x86-TSO, among plain loads and stores.
//!
//! x86 keeps every pair of accesses in order, but for a store and a later load. A *run* is accesses with no way
//! into their middle or out of it, as in a basic block. Any run may follow any other, since all keep one
//! agreement: each ends with its loads ordered before all that follows, and orders its first store after all
//! earlier ones. So does code that has `dbar 0x14` after each load and `dbar 0x1a` before each store.
//!
//! The barriers are the fewest that keep that order and that agreement, whatever the addresses. They are enough
//! only if a store reaches all other cores at once, which the manual suggests and does not promise.
//!
//! ```
//! use loongasm::isa::Barrier;
//! use loongasm::lower::tso::{self, Access::{Load, Locked, Store}};
//!
//! // Take a lock, add to a counter, and release the lock.
//! let barriers = tso::place(&[Locked, Load, Store, Store]);
//! assert_eq!(barriers, [(2, Barrier::ACQUIRE), (3, Barrier::STORE_STORE)]);
//! ```

use alloc::vec::Vec;

use crate::isa::{Barrier, Pairs};

/// What an x86 instruction does to memory. One that reads and writes without LOCK is a load and then a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Access {
    /// A plain load.
    Load,
    /// A plain store.
    Store,
    /// A load or a store of memory that no other thread accesses, or an instruction with no access.
    Private,
    /// A locked instruction, or `mfence`. Its code must be a full barrier on both sides, as a seq_cst
    /// read-modify-write or fence of [`Lowering`](super::Lowering) is, and a compare-exchange that is seq_cst even
    /// when it fails.
    Locked,
    /// `lfence`, whose code orders earlier loads before later loads and stores.
    LoadFence,
    /// `sfence`, whose code orders earlier loads and stores before later stores.
    StoreFence,
}

/// Each barrier for the run `accesses`, with the index of the access that it goes before. The length of the list
/// stands for its end.
pub fn place(accesses: &[Access]) -> Vec<(usize, Barrier)> {
    let places = places(accesses);
    let mut barriers = Vec::with_capacity(places.len());
    let mut unordered = AT_START;
    let mut done = 0;
    for (number, &place) in places.iter().enumerate() {
        unordered = accesses[done..place].iter().fold(unordered, |pairs, it| it.leaves(pairs));
        done = place;
        // This barrier must order what is needed before the next one comes.
        let next = places.get(number + 1).copied().unwrap_or(accesses.len() + 1);
        let mut waiting = unordered;
        let mut needed = Pairs::NONE;
        for index in place..next {
            needed = needed | waiting & needs(accesses, index);
            waiting = waiting.without(accesses.get(index).map_or(Pairs::NONE, |it| it.orders()));
        }
        let barrier = covering(needed);
        unordered = unordered.without(barrier.orders());
        barriers.push((place, barrier));
    }
    barriers
}

/// An earlier run may have ended with a store.
const AT_START: Pairs = Pairs::STORE_STORE;

/// Where barriers go: each as late as it can, where it serves the most pairs. No fewer would do.
fn places(accesses: &[Access]) -> Vec<usize> {
    let mut places = Vec::new();
    let mut unordered = AT_START;
    for index in 0..=accesses.len() {
        if unordered.has_any(needs(accesses, index)) {
            places.push(index);
            unordered = Pairs::NONE;
        }
        unordered = accesses.get(index).map_or(unordered, |access| access.leaves(unordered));
    }
    places
}

/// The pairs that must be in order by the time of the access with this index, or of the end.
fn needs(accesses: &[Access], index: usize) -> Pairs {
    match accesses.get(index) {
        Some(Access::Load) => Pairs::LOAD_LOAD,
        Some(Access::Store) => Pairs::LOAD_STORE | Pairs::STORE_STORE,
        Some(_) => Pairs::NONE,
        None => Pairs::LOAD_LOAD | Pairs::LOAD_STORE,
    }
}

/// The weakest of the hints that Linux and the compilers use that orders `pairs`.
fn covering(pairs: Pairs) -> Barrier {
    let hints = [Barrier::LOAD_LOAD, Barrier::STORE_STORE, Barrier::ACQUIRE, Barrier::RELEASE];
    let covers = |hint: &Barrier| pairs.without(hint.orders()) == Pairs::NONE;
    hints.into_iter().find(covers).unwrap_or(Barrier::FULL)
}

impl Access {
    /// What its own code keeps in order.
    fn orders(self) -> Pairs {
        match self {
            Self::Load | Self::Store | Self::Private => Pairs::NONE,
            Self::Locked => Pairs::ALL,
            Self::LoadFence => Barrier::ACQUIRE.orders(),
            Self::StoreFence => Barrier::RELEASE.orders(),
        }
    }

    /// The pairs whose earlier access awaits a barrier after this one, given those that did before it.
    fn leaves(self, unordered: Pairs) -> Pairs {
        match self {
            Self::Load => unordered | Pairs::LOAD_LOAD | Pairs::LOAD_STORE,
            Self::Store => unordered | Pairs::STORE_STORE,
            _ => unordered.without(self.orders()),
        }
    }
}
