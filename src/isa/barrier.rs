//! The hints of `dbar`, and the pairs of accesses that each keeps in order.

use core::fmt;
use core::ops::{BitAnd, BitOr};

/// A hint for `dbar`. It prints as what it orders.
///
/// A core that does not implement a hint treats it as [`COMPLETION`](Self::COMPLETION), the
/// strongest. The LA464 implements none. The hints from `0x10` to `0x1e` cover only cached memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Barrier(u16);

// A set bit exempts its class of accesses.
const LATER_STORES: u16 = 1 << 0;
const LATER_LOADS: u16 = 1 << 1;
const EARLIER_STORES: u16 = 1 << 2;
const EARLIER_LOADS: u16 = 1 << 3;
/// Asks only for order, not for the earlier accesses to have completed. It covers cached accesses alone.
const ORDER: u16 = 1 << 4;

impl Barrier {
    /// `0`: every earlier access completes before any later one starts, device accesses included.
    pub const COMPLETION: Self = Self(0);
    /// `0x10`: earlier loads and stores before later loads and stores.
    pub const FULL: Self = Self(ORDER);
    /// `0x14`: earlier loads before later loads and stores.
    pub const ACQUIRE: Self = Self(ORDER | EARLIER_STORES);
    /// `0x12`: earlier loads and stores before later stores.
    pub const RELEASE: Self = Self(ORDER | LATER_LOADS);
    /// `0x15`: earlier loads before later loads.
    pub const LOAD_LOAD: Self = Self(ORDER | EARLIER_STORES | LATER_STORES);
    /// `0x1a`: earlier stores before later stores.
    pub const STORE_STORE: Self = Self(ORDER | EARLIER_LOADS | LATER_LOADS);
    /// `0x18`: earlier stores before later loads and stores.
    pub const STORE_ANY: Self = Self(ORDER | EARLIER_LOADS);
    /// `0x700`: earlier loads before later loads of the same address, and nothing else.
    pub const SAME_ADDRESS: Self = Self(0x700);

    /// The weakest that orders some earlier accesses before some later ones. Each side says whether it
    /// has loads, and whether it has stores.
    pub(crate) fn between(earlier: [bool; 2], later: [bool; 2]) -> Self {
        let classes = [EARLIER_LOADS, EARLIER_STORES, LATER_LOADS, LATER_STORES];
        let exempt = earlier.into_iter().chain(later).zip(classes).filter(|(has, _)| !has);
        Self(exempt.fold(ORDER, |hint, (_, class)| hint | class))
    }

    /// The barrier on the same classes of access that covers uncached memory too.
    pub(crate) const fn completing(self) -> Self {
        Self(self.0 & !ORDER)
    }

    /// The barrier that `hint` stands for, if it is one with a known meaning. The manual reserves `0xf`
    /// and `0x1f`, which would exempt every access, and has them act as [`COMPLETION`](Self::COMPLETION).
    pub fn from_hint(hint: i64) -> Option<Self> {
        match hint {
            0xf | 0x1f => Some(Self::COMPLETION),
            0..0x20 | 0x700 => Some(Self(hint as u16)),
            _ => None,
        }
    }

    /// The pairs of accesses that it keeps in order.
    pub(crate) fn orders(self) -> Pairs {
        // This hint is a number of its own. Its low bits, all clear, would read as a full barrier.
        if self == Self::SAME_ADDRESS {
            return Pairs::SAME_ADDRESS;
        }
        let classes = [
            (EARLIER_LOADS | LATER_LOADS, Pairs::LOAD_LOAD),
            (EARLIER_LOADS | LATER_STORES, Pairs::LOAD_STORE),
            (EARLIER_STORES | LATER_LOADS, Pairs::STORE_LOAD),
            (EARLIER_STORES | LATER_STORES, Pairs::STORE_STORE),
        ];
        let kept = classes.into_iter().filter(|(exemptions, _)| self.0 & exemptions == 0);
        kept.fold(Pairs::NONE, |all, (_, pair)| all | pair)
    }
}

/// A set of the pairs, an earlier and a later access, that stay in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pairs(u8);

impl Pairs {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const LOAD_LOAD: Self = Self(1);
    pub(crate) const LOAD_STORE: Self = Self(2);
    pub(crate) const STORE_LOAD: Self = Self(4);
    pub(crate) const STORE_STORE: Self = Self(8);
    /// Any earlier access and any later one.
    pub(crate) const ALL: Self = Self(15);
    /// Two loads, but only of one address.
    pub(crate) const SAME_ADDRESS: Self = Self(16);
    /// How many sets [`number`](Self::number) tells apart.
    pub(crate) const COUNT: usize = 17;

    /// The pair of an earlier and a later access.
    #[inline]
    pub(crate) fn of(is_earlier_a_store: bool, is_later_a_store: bool) -> Self {
        Self(1 << (2 * u8::from(is_earlier_a_store) + u8::from(is_later_a_store)))
    }

    /// The index of a set that one barrier can keep in order.
    #[inline]
    pub(crate) fn number(self) -> usize {
        self.0.into()
    }

    /// Whether it has all of the set with this [`number`](Self::number).
    #[inline]
    pub(crate) fn has_all_of(self, number: usize) -> bool {
        self.number() & number == number
    }

    pub(crate) fn has_any(self, pairs: Self) -> bool {
        self.0 & pairs.0 != 0
    }

    pub(crate) fn without(self, pairs: Self) -> Self {
        Self(self.0 & !pairs.0)
    }

    /// Whether a load stays behind an earlier load of the same address.
    pub(crate) fn has_loads_of_one_address(self) -> bool {
        self.has_any(Self::LOAD_LOAD | Self::SAME_ADDRESS)
    }
}

impl BitOr for Pairs {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Pairs {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl From<Barrier> for i64 {
    #[inline]
    fn from(barrier: Barrier) -> Self {
        barrier.0.into()
    }
}

impl fmt::Display for Barrier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::SAME_ADDRESS {
            return f.write_str("orders loads of the same address");
        }
        let classes = |loads, stores| match (self.0 & loads == 0, self.0 & stores == 0) {
            (true, true) => Some("loads and stores"),
            (true, false) => Some("loads"),
            (false, true) => Some("stores"),
            (false, false) => None,
        };
        let verb = if self.0 & ORDER == 0 { "completes" } else { "orders" };
        match classes(EARLIER_LOADS, EARLIER_STORES).zip(classes(LATER_LOADS, LATER_STORES)) {
            Some((earlier, later)) => write!(f, "{verb} earlier {earlier} before later {later}"),
            None => f.write_str("orders nothing"),
        }
    }
}
