//! Detects the CPU that this process runs on.

use super::host;
use crate::error::{Result, error};
use crate::isa::{Cpu, Feature, cpucfg};

/// The features whose registers the kernel must save, with their bits in Linux's `AT_HWCAP`.
const NEED_THE_KERNEL: [(Feature, u64); 3] =
    [(Feature::Lsx, 1 << 4), (Feature::Lasx, 1 << 5), (Feature::Lbt, 0b111 << 10)];

/// With early firmware, the 2K3000 and the 3B6000M announce SCQ but store a wrong high half whenever the
/// low half is zero.
const SC_Q_PROBE: u128 = 1 << 64;

impl Cpu {
    /// The CPU that this process runs on: what `cpucfg` announces, less any of LSX, LASX and LBT
    /// that the kernel does not support, and less `scq` if a trial shows that `sc.q` stores the wrong
    /// bits. It needs the cargo feature `jit`.
    ///
    /// It fails with [`Unsupported`](crate::ErrorKind::Unsupported) on any host but LoongArch Linux, and
    /// on a CPU without LAM or LLDBAR, which every atomic sequence takes for granted.
    pub fn host() -> Result<Self> {
        usable(host::cpucfg()?, host::hwcap()?, host::store_quad)
    }
}

/// `store_quad` gives what memory holds after an `sc.q` of a value, if one succeeds.
fn usable(
    words: [u32; 3],
    hwcap: u64,
    store_quad: impl FnOnce(u128) -> Option<u128>,
) -> Result<Cpu> {
    let announced = cpucfg::cpu(words).map_err(|name| {
        error!(Unsupported, "this CPU does not announce {name}, which the atomic sequences rely on")
    })?;
    let unsupported = NEED_THE_KERNEL.iter().filter(|&&(_, bits)| hwcap & bits != bits);
    let cpu = unsupported.fold(announced, |cpu, &(feature, _)| cpu.without(feature));
    if cpu.has(Feature::Scq) && store_quad(SC_Q_PROBE) != Some(SC_Q_PROBE) {
        return Ok(cpu.without(Feature::Scq));
    }
    Ok(cpu)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// QEMU's `max`, with what it lacks of an LA664: LVZ, LBT, DIV32 and LD_SEQ_SA.
    const LA664: [u32; 3] =
        [2 | 1 << 20, 0x7b60_c0cf | 1 << 10 | 7 << 18 | 1 << 26, 0x2_0cfd | 1 << 23];
    const GENERIC: [u32; 3] = [2 | 1 << 20, 0x40_004f, 0x20];

    #[test]
    fn a_feature_needs_both_the_cpu_and_the_kernel() {
        assert_eq!(usable(LA664, !0, Some), Ok(Cpu::LA664));
        assert_eq!(usable(LA664, !(1 << 5), Some), Ok(Cpu::LA664.without(Feature::Lasx)));
        let scalar = Cpu::LA664.without(Feature::Lsx).without(Feature::Lbt);
        assert_eq!(usable(LA664, 0xf, Some), Ok(scalar));
    }

    #[test]
    fn a_cpu_without_lam_or_lldbar_is_refused() {
        let [first, second, third] = LA664;
        let refusal = |words| usable(words, !0, Some).unwrap_err();
        assert!(refusal([first, second & !(1 << 22), third]).message().contains("LAM"));
        assert!(refusal([first, second, third & !(1 << 5)]).message().contains("LLDBAR"));
    }

    #[test]
    fn scq_is_claimed_only_if_it_works() {
        let erratic = |value: u128| Some(if value as u64 == 0 { 0 } else { value });
        assert_eq!(usable(LA664, !0, erratic), Ok(Cpu::LA664.without(Feature::Scq)));
        assert_eq!(usable(LA664, !0, |_| None), Ok(Cpu::LA664.without(Feature::Scq)));
        assert_eq!(usable(GENERIC, !0, |_| panic!("it has no `sc.q`")), Ok(Cpu::GENERIC));
    }
}
