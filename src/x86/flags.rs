//! Sets of x86's status flags.

use core::fmt;
use core::ops::{BitAnd, BitOr};
use core::str::FromStr;

use crate::error::{Error, Result, error};
use crate::text;

/// A set of the six status flags. It prints, and parses, as `all`, `none` or a list such as `zf,cf`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Flags(u16);

const NAMES: [(Flags, &str); 6] = [
    (Flags::CF, "cf"),
    (Flags::PF, "pf"),
    (Flags::AF, "af"),
    (Flags::ZF, "zf"),
    (Flags::SF, "sf"),
    (Flags::OF, "of"),
];

impl Flags {
    /// No flag.
    pub const NONE: Self = Self(0);
    /// The carry flag.
    pub const CF: Self = Self(1 << 0);
    /// The parity flag.
    pub const PF: Self = Self(1 << 2);
    /// The auxiliary carry flag.
    pub const AF: Self = Self(1 << 4);
    /// The zero flag.
    pub const ZF: Self = Self(1 << 6);
    /// The sign flag.
    pub const SF: Self = Self(1 << 7);
    /// The overflow flag.
    pub const OF: Self = Self(1 << 11);
    /// All six.
    pub const ALL: Self = Self(0x8d5);

    /// The status flags among bits that are laid out as in EFLAGS.
    pub const fn from_eflags(bits: u32) -> Self {
        Self(bits as u16 & Self::ALL.0)
    }

    /// Their bits in EFLAGS.
    pub const fn eflags(self) -> u32 {
        self.0 as u32
    }

    pub(super) const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// The name of its first flag.
    pub(super) fn name(self) -> &'static str {
        NAMES.iter().find(|(flag, _)| self.has_any(*flag)).map_or("none", |(_, name)| name)
    }

    pub(super) fn has_any(self, other: Self) -> bool {
        self & other != Self::NONE
    }
}

impl BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Flags {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl FromStr for Flags {
    type Err = Error;

    fn from_str(list: &str) -> Result<Self> {
        list.split(',').map(str::trim).try_fold(Self::NONE, |set, name| {
            let mut names = NAMES.into_iter().chain([(Self::ALL, "all"), (Self::NONE, "none")]);
            let found = names.find(|(_, known)| known.eq_ignore_ascii_case(name));
            found.map(|(flags, _)| set | flags).ok_or_else(|| {
                error!(Syntax, "there is no flag `{}`", text::excerpt(name.as_bytes()))
                    .with_help("write `all`, `none`, or a list of cf, pf, af, zf, sf and of")
            })
        })
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut names = NAMES.iter().filter(|(flag, _)| self.has_any(*flag));
        match names.next() {
            None => f.write_str("none"),
            Some(_) if *self == Self::ALL => f.write_str("all"),
            Some((_, first)) => {
                f.write_str(first)?;
                names.try_for_each(|(_, name)| write!(f, ",{name}"))
            }
        }
    }
}

impl fmt::Debug for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
