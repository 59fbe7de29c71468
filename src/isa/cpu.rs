//! CPUs as sets of features.

use core::fmt;
use core::str::FromStr;

use super::UnknownName;

/// Something that only some CPUs have. It prints, and parses, under LLVM's name for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Feature {
    /// `f`: single-precision floating point.
    F,
    /// `d`: double-precision floating point.
    D,
    /// `lsx`: 128-bit vectors.
    Lsx,
    /// `lasx`: 256-bit vectors.
    Lasx,
    /// `lbt`: binary translation.
    Lbt,
    /// `lvz`: virtualization.
    Lvz,
    /// `ual`: ordinary loads and stores may be unaligned.
    Ual,
    /// `frecipe`: reciprocal estimates.
    Frecipe,
    /// `lam-bh`: AMSWAP and AMADD on bytes and halfwords.
    LamBh,
    /// `lamcas`: AMCAS.
    Lamcas,
    /// `llacq-screl`: LLACQ and SCREL. LLVM has no name for this one, so it has CPUCFG's.
    LlacqScrel,
    /// `scq`: SC.Q.
    Scq,
    /// `ld-seq-sa`: loads of one address stay in order without `dbar 0x700`.
    LdSeqSa,
    /// `div32`: a 32-bit division ignores the upper halves of its operands. Without it, they must be
    /// sign-extended.
    Div32,
    /// `32s`: what LA32S has beyond LA32R.
    La32s,
    /// `64bit`: LA64. A CPU without it is of LA32.
    La64,
}

const FEATURES: [(Feature, &str); 16] = [
    (Feature::F, "f"),
    (Feature::D, "d"),
    (Feature::Lsx, "lsx"),
    (Feature::Lasx, "lasx"),
    (Feature::Lbt, "lbt"),
    (Feature::Lvz, "lvz"),
    (Feature::Ual, "ual"),
    (Feature::Frecipe, "frecipe"),
    (Feature::LamBh, "lam-bh"),
    (Feature::Lamcas, "lamcas"),
    (Feature::LlacqScrel, "llacq-screl"),
    (Feature::Scq, "scq"),
    (Feature::LdSeqSa, "ld-seq-sa"),
    (Feature::Div32, "div32"),
    (Feature::La32s, "32s"),
    (Feature::La64, "64bit"),
];

/// The names in [`FEATURES`], for an error to list.
static NAMES: [&str; FEATURES.len()] = {
    let mut names = [""; FEATURES.len()];
    let mut index = 0;
    while index < names.len() {
        names[index] = FEATURES[index].1;
        index += 1;
    }
    names
};

/// LLVM's features that make no difference to us, whether on or off.
const INERT: [&str; 5] =
    ["la-global-with-abs", "la-global-with-pcrel", "la-local-with-abs", "prefer-w-inst", "relax"];

impl Feature {
    /// The features that tell LA32R, LA32S and LA64 apart.
    pub(crate) const OF_ISA: u16 = Self::La32s.bit() | Self::La64.bit();

    pub(crate) const fn bit(self) -> u16 {
        1 << self as u16
    }

    pub(crate) fn all_in(set: u16) -> impl Iterator<Item = Self> {
        FEATURES
            .into_iter()
            .map(|(feature, _)| feature)
            .filter(move |feature| set & feature.bit() != 0)
    }

    /// This feature and those that it builds on.
    const fn with_foundations(self) -> u16 {
        self.bit()
            | match self {
                Self::D => Self::F.bit(),
                Self::Lsx => Self::D.with_foundations(),
                Self::Lasx => Self::Lsx.with_foundations(),
                Self::La64 => Self::La32s.bit(),
                _ => 0,
            }
    }

    /// This feature and those that build on it.
    const fn with_dependants(self) -> u16 {
        self.bit()
            | match self {
                Self::F => Self::D.with_dependants(),
                Self::D => Self::Lsx.with_dependants(),
                Self::Lsx => Self::Lasx.bit(),
                Self::La32s => Self::La64.bit(),
                _ => 0,
            }
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(FEATURES[*self as usize].1)
    }
}

impl FromStr for Feature {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        let found = FEATURES.into_iter().find(|(_, known)| known.eq_ignore_ascii_case(name));
        found.map(|(feature, _)| feature).ok_or(UnknownName::feature(&NAMES))
    }
}

/// A LoongArch CPU, as the set of features that code may rely on.
///
/// ```
/// use loongasm::isa::{Cpu, Feature};
///
/// let cpu = "la664".parse::<Cpu>()?.changed("-lsx".parse()?);
/// assert!(cpu.has(Feature::Lamcas) && !cpu.has(Feature::Lasx));
/// assert_eq!(cpu, Cpu::LA664.without(Feature::Lsx));
/// # Ok::<(), loongasm::isa::UnknownName>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cpu(u16);

impl Cpu {
    /// The reduced 32-bit instruction set, without floating point.
    pub const LA32R: Self = Self(0);

    /// The standard 32-bit instruction set, without floating point.
    pub const LA32S: Self = Self::LA32R.with(Feature::La32s);

    /// LA64 with floating point, LSX and unaligned access.
    pub const GENERIC: Self = Self::LA32S.with(Feature::La64).with(Feature::Lsx).with(Feature::Ual);

    /// The core of the 3A5000: [`GENERIC`](Self::GENERIC) with LASX, LBT and LVZ.
    pub const LA464: Self = Self::GENERIC.with(Feature::Lasx).with(Feature::Lbt).with(Feature::Lvz);

    /// The core of the 3A6000: [`LA464`](Self::LA464) with all of version 1.1, `ld-seq-sa` and `div32`.
    pub const LA664: Self = Self::LA464
        .with(Feature::Frecipe)
        .with(Feature::LamBh)
        .with(Feature::Lamcas)
        .with(Feature::LlacqScrel)
        .with(Feature::Scq)
        .with(Feature::LdSeqSa)
        .with(Feature::Div32);

    /// Whether code may rely on `feature`.
    #[inline]
    pub const fn has(self, feature: Feature) -> bool {
        self.0 & feature.bit() != 0
    }

    /// This CPU with `feature` and whatever that builds on.
    #[must_use]
    pub const fn with(self, feature: Feature) -> Self {
        Self(self.0 | feature.with_foundations())
    }

    /// This CPU without `feature` or anything that builds on it.
    #[must_use]
    pub const fn without(self, feature: Feature) -> Self {
        Self(self.0 & !feature.with_dependants())
    }

    /// This CPU after `changes`.
    #[must_use]
    pub const fn changed(self, changes: FeatureChanges) -> Self {
        Self(self.0 & !changes.removed | changes.added)
    }

    /// The first feature of `set` that this CPU does not have.
    pub(crate) fn first_missing(self, set: u16) -> Option<Feature> {
        match set & !self.0 {
            0 => None,
            missing => Feature::all_in(missing).next(),
        }
    }
}

impl Default for Cpu {
    fn default() -> Self {
        Self::GENERIC
    }
}

impl fmt::Debug for Cpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(Feature::all_in(self.0)).finish()
    }
}

impl FromStr for Cpu {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        let cpus = [
            ("generic", Self::GENERIC),
            ("la464", Self::LA464),
            ("la664", Self::LA664),
            ("la32r", Self::LA32R),
            ("la32s", Self::LA32S),
        ];
        let found = cpus.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(|(_, cpu)| cpu).ok_or(UnknownName::CPU)
    }
}

/// A list such as `+lamcas,-lsx`, for [`Cpu::changed`]. Later items win.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FeatureChanges {
    added: u16,
    removed: u16,
}

impl FromStr for FeatureChanges {
    type Err = UnknownName;

    fn from_str(list: &str) -> Result<Self, UnknownName> {
        let mut changes = Self::default();
        for item in list.split(',').map(str::trim).filter(|item| !item.is_empty()) {
            match item.split_at_checked(1) {
                // Only the CPU's name chooses the width, and LA64 has `32s` whatever a list says.
                Some(("+", "64bit") | ("-", "32bit" | "32s")) => {}
                Some(("-", "64bit")) => return Err(UnknownName::WIDTH),
                Some(("+" | "-", name)) if INERT.contains(&name) => {}
                Some(("+", name)) => changes.added |= name.parse::<Feature>()?.with_foundations(),
                Some(("-", name)) => {
                    let removed = name.parse::<Feature>()?.with_dependants();
                    changes.added &= !removed;
                    changes.removed |= removed;
                }
                _ => return Err(UnknownName::FEATURE_SIGN),
            }
        }
        Ok(changes)
    }
}
