//! Detects the CPU that this process runs on.

use super::host;
use crate::error::Result;
use crate::isa::{Cpu, Feature, cpucfg};

/// The features whose registers the kernel must save, with their bits in Linux's `AT_HWCAP`.
const NEED_THE_KERNEL: [(Feature, u64); 3] =
    [(Feature::Lsx, 1 << 4), (Feature::Lasx, 1 << 5), (Feature::Lbt, 0b111 << 10)];

impl Cpu {
    /// The CPU that this process runs on: what `cpucfg` announces, less any of LSX, LASX and LBT
    /// that the kernel does not support. It needs the cargo feature `jit`.
    ///
    /// On any host but LoongArch Linux it fails with [`Unsupported`](crate::ErrorKind::Unsupported).
    pub fn host() -> Result<Self> {
        Ok(usable(host::cpucfg()?, host::hwcap()?))
    }
}

fn usable(words: [u32; 3], hwcap: u64) -> Cpu {
    let unsupported = NEED_THE_KERNEL.iter().filter(|&&(_, bits)| hwcap & bits != bits);
    unsupported.fold(cpucfg::cpu(words), |cpu, &(feature, _)| cpu.without(feature))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// QEMU's `max`, with what it lacks of an LA664: LVZ, LBT and LD_SEQ_SA.
    const LA664: [u32; 3] = [2 | 1 << 20, 0x7b60_c0cf | 1 << 10 | 7 << 18, 0x2_0cfd | 1 << 23];

    #[test]
    fn a_feature_needs_both_the_cpu_and_the_kernel() {
        assert_eq!(usable(LA664, !0), Cpu::LA664);
        assert_eq!(usable(LA664, !(1 << 5)), Cpu::LA664.without(Feature::Lasx));
        assert_eq!(usable(LA664, 0xf), Cpu::LA664.without(Feature::Lsx).without(Feature::Lbt));
        assert_eq!(usable([2 | 1 << 20, 0x40_004f, 0], !0), Cpu::GENERIC);
    }
}
