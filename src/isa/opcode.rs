//! Opcodes: the rows of the tables.

use core::fmt;
use core::str::FromStr;

use super::field::Span;
use super::name_hash::{SLOTS, first_slot};
use super::{Feature, Field, MemoryEffect, MemoryKind, RegClass, UnknownName};

/// An instruction without its operands. It prints, and parses, as the manual's mnemonic.
///
/// ```
/// use loongasm::isa::{Cpu, Feature, MemoryKind, Opcode};
///
/// let opcode: Opcode = "amcas_db.b".parse()?;
/// assert!(opcode.fields()[0].is_read() && opcode.fields()[0].is_written());
/// assert_eq!(opcode.memory().unwrap().kind(), MemoryKind::RmwDb);
/// assert!(opcode.features().eq([Feature::Lamcas]));
/// assert!(opcode.require(Cpu::LA464).is_err());
/// # Ok::<(), loongasm::isa::UnknownName>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Opcode(pub(super) u16);

/// An opcode's row. It has no pointers, each of which would cost a position-independent program 32 bytes
/// with its relocation.
pub(super) struct Row {
    /// Where the mnemonic starts in `MNEMONICS`.
    mnemonic_start: u16,
    mnemonic_len: u8,
    pub(super) bits: u32,
    pub(super) mask: u32,
    /// An index into `FORMATS`.
    format: u8,
    features: u16,
    memory: Option<MemoryEffect>,
    rule: Option<Rule>,
}

include!(concat!(env!("OUT_DIR"), "/opcodes.rs"));

impl Opcode {
    /// Every opcode, atomics first.
    pub fn all() -> impl ExactSizeIterator<Item = Self> + Clone {
        (0..ROWS.len() as u16).map(Self)
    }

    /// The manual's name, in lower case.
    pub fn mnemonic(self) -> &'static str {
        let Row { mnemonic_start, mnemonic_len, .. } = *self.row();
        &MNEMONICS[mnemonic_start.into()..][..mnemonic_len.into()]
    }

    /// The operands, in the manual's order.
    #[inline]
    pub fn fields(self) -> &'static [Field] {
        FORMATS[usize::from(self.row().format)]
    }

    /// What a CPU must have, beyond LA64, to run it.
    pub fn features(self) -> impl Iterator<Item = Feature> {
        Feature::all_in(self.feature_set())
    }

    /// Its [`features`](Self::features), a bit for each.
    #[inline]
    pub(crate) fn feature_set(self) -> u16 {
        self.row().features & !Feature::OF_ISA
    }

    /// Its features, and that of its smallest ISA.
    #[inline]
    pub(crate) fn requirements(self) -> u16 {
        self.row().features
    }

    /// How many of a word's lowest bits have no part in identifying it.
    pub(crate) fn operand_bits(self) -> u32 {
        self.row().mask.trailing_zeros()
    }

    /// Its effect on memory, if it has one.
    #[inline]
    pub fn memory(self) -> Option<MemoryEffect> {
        self.row().memory
    }

    /// The rule that relates its operands to each other, if it has one.
    #[inline]
    pub fn rule(self) -> Option<Rule> {
        self.row().rule
    }

    /// Its position in [`all`](Self::all).
    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0.into()
    }

    #[inline]
    pub(super) fn row(self) -> &'static Row {
        &ROWS[usize::from(self.0)]
    }

    /// Looks up a mnemonic in either letter case.
    pub(crate) fn from_mnemonic(mnemonic: &[u8]) -> Option<Self> {
        let mut slot = first_slot(mnemonic);
        loop {
            let index = BY_MNEMONIC[slot];
            if usize::from(index) >= ROWS.len() {
                return None;
            }
            if Self(index).mnemonic().as_bytes().eq_ignore_ascii_case(mnemonic) {
                return Some(Self(index));
            }
            slot = (slot + 1) % SLOTS;
        }
    }
}

impl fmt::Display for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.mnemonic())
    }
}

impl fmt::Debug for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Opcode {
    type Err = UnknownName;

    fn from_str(mnemonic: &str) -> Result<Self, UnknownName> {
        Self::from_mnemonic(mnemonic.as_bytes()).ok_or(UnknownName::MNEMONIC)
    }
}

/// A constraint between the operands of one instruction. It prints as a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rule {
    /// An AM* instruction traps if `rd` is `rj`, and has no defined result if `rd` is `rk`.
    /// `$zero` is exempt, and so is `amswap.w $rN, $ra, $rN`, the deliberate trap `ud N`.
    DistinctResult,
    /// A bit string ends at or above the bit where it starts.
    MsbNotBelowLsb,
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::DistinctResult => "rd must differ from rj and rk, unless it is $zero",
            Self::MsbNotBelowLsb => "msb must not be less than lsb",
        })
    }
}
