//! Arbitrary bits, for wherever the manual or the psABI promises nothing.

use crate::isa::{Cpu, Feature};

/// The bits that code may not rely on. The same seed gives the same ones.
pub(super) struct Garbage(fastrand::Rng);

impl Garbage {
    pub(super) fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(!seed))
    }

    /// All zeros and all ones come often, since a real core is likely to give one of those.
    pub(super) fn bits(&mut self) -> u64 {
        match self.0.u8(..8) {
            0 => 0,
            1 => u64::MAX,
            _ => self.0.u64(..),
        }
    }

    /// Unlike [`bits`](Self::bits), this is never likely to be zero, as no frequency or line size in
    /// `cpucfg` is.
    pub(super) fn uniform_word(&mut self) -> u32 {
        self.0.u32(..)
    }

    /// One of the cores that `cpu` stands for: it has at least those features.
    pub(super) fn core_for(&mut self, cpu: Cpu) -> Cpu {
        let extra = Feature::all_in(self.bits() as u16);
        extra.fold(cpu, Cpu::with)
    }
}
