//! The error of parsing a name. It is `Copy` and never allocates.

use core::fmt;

/// A name that failed to parse. It prints what would be valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownName {
    wanted: &'static str,
    /// The valid names, where `wanted` leads up to a list of them.
    choices: &'static [&'static str],
}

impl UnknownName {
    pub(super) const CPU: Self = Self::wanting("a CPU: generic, la464, la664, la32r or la32s");
    pub(super) const WIDTH: Self =
        Self::wanting("a feature that can be removed: LA32 is the CPU la32r or la32s");
    pub(super) const FEATURE_SIGN: Self = Self::wanting("`+` or `-` before each feature");
    pub(super) const GO_MNEMONIC: Self = Self::wanting("a Go mnemonic, such as AMADDDBW");
    pub(super) const MNEMONIC: Self = Self::wanting("a mnemonic, such as amadd_db.w");
    pub(super) const REGISTER: Self = Self::wanting("a register, such as $a0, $r4 or $fa0");

    const fn wanting(wanted: &'static str) -> Self {
        Self { wanted, choices: &[] }
    }

    pub(super) const fn feature(choices: &'static [&'static str]) -> Self {
        Self { wanted: "a feature, one of:", choices }
    }
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "expected {}", self.wanted)?;
        self.choices.iter().try_for_each(|choice| write!(f, " {choice}"))
    }
}

impl core::error::Error for UnknownName {}
