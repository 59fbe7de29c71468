//! Operands, as Go writes them.

use core::fmt;

use super::names::NameId;
use crate::isa::{Gpr, Reg, RegClass};

/// Go keeps the goroutine in R22, and calls it only `g`.
const G: u8 = 22;

/// What the registers of each class are called, less the number.
const PREFIXES: [(RegClass, &str); 6] = [
    (RegClass::Gpr, "R"),
    (RegClass::Fpr, "F"),
    (RegClass::Vr, "V"),
    (RegClass::Xr, "X"),
    (RegClass::Fcc, "FCC"),
    (RegClass::Fcsr, "FCSR"),
];

/// The type of a vector's lanes.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Lane {
    pub(super) name: &'static str,
    /// What the manual's mnemonics end in.
    suffix: &'static str,
    bytes: u8,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Arg {
    /// `R4`
    Reg(Reg),
    /// `$8`
    Const(i64),
    /// `$0.5`
    Float(f64),
    /// `8(R4)`, `x+8(FP)`, `name+8(SB)`
    Memory(Base, i64),
    /// `$8(R4)`, `$name+8(SB)`
    Address(Base, i64),
    /// `(R4)(R5)`
    Indexed(Gpr, Gpr),
    /// `V1.W[2]`
    Element(Reg, Lane, i64),
    /// `V1.W4`
    Lanes(Reg, Lane),
    /// Where a branch goes.
    Target(Target),
}

/// What the offset of an address counts from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Base {
    Reg(Gpr),
    /// `FP`, which points at the arguments.
    Arguments,
    /// `SP`, which points just past the locals.
    Locals,
    /// `SB`
    Symbol(NameId),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Target {
    Label(NameId),
    /// `2(PC)`
    Relative(i64),
}

impl Lane {
    const ALL: [Self; 9] = [
        Self { name: "B", suffix: "b", bytes: 1 },
        Self { name: "H", suffix: "h", bytes: 2 },
        Self { name: "W", suffix: "w", bytes: 4 },
        Self { name: "V", suffix: "d", bytes: 8 },
        Self { name: "Q", suffix: "q", bytes: 16 },
        Self { name: "BU", suffix: "bu", bytes: 1 },
        Self { name: "HU", suffix: "hu", bytes: 2 },
        Self { name: "WU", suffix: "wu", bytes: 4 },
        Self { name: "VU", suffix: "du", bytes: 8 },
    ];

    pub(super) fn named(name: &[u8]) -> Option<Self> {
        Self::ALL.into_iter().find(|lane| name.eq_ignore_ascii_case(lane.name.as_bytes()))
    }

    /// The lanes that an instruction of the manual works on: those that its mnemonic ends in.
    pub(super) fn of(mnemonic: &str) -> Option<Self> {
        let (_, suffix) = mnemonic.rsplit_once('.')?;
        Self::ALL.into_iter().find(|lane| lane.suffix == suffix)
    }

    /// How many such lanes a vector register of this class has.
    pub(super) fn count_in(self, class: RegClass) -> u8 {
        let vector_bytes = if class == RegClass::Xr { 32 } else { 16 };
        vector_bytes / self.bytes
    }
}

pub(super) fn class_with_prefix(name: &[u8]) -> Option<RegClass> {
    let found = PREFIXES.iter().find(|(_, prefix)| name.eq_ignore_ascii_case(prefix.as_bytes()));
    found.map(|&(class, _)| class)
}

pub(super) fn prefix(class: RegClass) -> &'static str {
    PREFIXES.iter().find(|(known, _)| *known == class).map_or("?", |(_, prefix)| prefix)
}

/// The register with this name, in either letter case.
pub(super) fn register(name: &[u8]) -> Option<Reg> {
    if name.eq_ignore_ascii_case(b"g") {
        return Reg::new(RegClass::Gpr, G);
    }
    let (prefix, digits) = name.split_at(name.iter().position(u8::is_ascii_digit)?);
    Reg::new(class_with_prefix(prefix)?, core::str::from_utf8(digits).ok()?.parse().ok()?)
}

/// The register, if it is a general one.
pub(super) fn general(reg: Reg) -> Option<Gpr> {
    if reg.class() == RegClass::Gpr { Gpr::new(reg.number()) } else { None }
}

/// Operands that hold names print as placeholders: only the names' table could spell them.
impl fmt::Display for Arg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let gpr = |gpr: Gpr| Self::Reg(gpr.into());
        match *self {
            Self::Reg(reg) if general(reg).is_some() && reg.number() == G => f.write_str("g"),
            Self::Reg(reg) => write!(f, "{}{}", prefix(reg.class()), reg.number()),
            Self::Const(value) => write!(f, "${value}"),
            Self::Float(value) => write!(f, "${value:?}"),
            Self::Memory(Base::Reg(base), 0) => write!(f, "({})", gpr(base)),
            Self::Memory(Base::Reg(base), offset) => write!(f, "{offset}({})", gpr(base)),
            Self::Address(Base::Reg(base), offset) => write!(f, "${offset}({})", gpr(base)),
            Self::Indexed(base, index) => write!(f, "({})({})", gpr(base), gpr(index)),
            Self::Element(reg, lane, index) => {
                write!(f, "{}.{}[{index}]", Self::Reg(reg), lane.name)
            }
            Self::Lanes(reg, lane) => {
                write!(f, "{}.{}{}", Self::Reg(reg), lane.name, lane.count_in(reg.class()))
            }
            Self::Target(Target::Relative(count)) => write!(f, "{count}(PC)"),
            Self::Memory(..) | Self::Address(..) | Self::Target(_) => f.write_str("name"),
        }
    }
}
