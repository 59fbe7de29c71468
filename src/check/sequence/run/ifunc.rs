//! Indirect functions. Each run asks the resolver anew, on some core that the CPU stands for, so between
//! them the runs come to every function that it can choose.

use super::Run;
use crate::check::sequence::environment::IFUNC_ARGUMENT_OFFSET;
use crate::check::sequence::globals::with_every_instruction;
use crate::isa::{Cpu, Feature, Gpr};
use crate::sim::Fault;

/// Far more instructions than a resolver takes.
const MAX_STEPS: usize = 10_000;

/// The bit of `AT_HWCAP` for each feature, from Linux's `asm/hwcap.h`.
const HWCAP_BITS: [(Feature, u32); 7] = [
    (Feature::Ual, 2),
    (Feature::D, 3),
    (Feature::Lsx, 4),
    (Feature::Lasx, 5),
    (Feature::Lvz, 9),
    (Feature::Scq, 15),
    (Feature::LamBh, 16),
];

/// Those of `cpucfg` and of AM*, which every core has.
const HWCAP_ALWAYS: u64 = 0b11;

fn hwcap(cpu: Cpu) -> u64 {
    HWCAP_BITS
        .iter()
        .fold(HWCAP_ALWAYS, |all, &(feature, bit)| all | u64::from(cpu.has(feature)) << bit)
}

impl Run<'_> {
    /// Goes on in the function that stands for the indirect function `name`.
    pub(super) fn resolve(&mut self, name: &str) -> Result<(), Fault> {
        let resolver = self.image.resolver(name).expect("the function is indirect");
        if let Some(chosen) = self.environment.globals.setting_at(resolver) {
            self.core.cpu = with_every_instruction(self.core.cpu);
            self.core.pc = chosen;
            return Ok(());
        }
        self.choose_core();
        self.environment.hwcap = hwcap(self.core.cpu);
        // A resolver has run long before the call, so it leaves no mark on the caller's registers.
        let mut core = self.core.clone();
        core.pc = resolver;
        core.set(Gpr::RA, 0);
        core.set(Gpr::A0, core.get(Gpr::TP).wrapping_add_signed(IFUNC_ARGUMENT_OFFSET));
        for _ in 0..MAX_STEPS {
            if core.pc == 0 {
                self.core.pc = core.get(Gpr::A0);
                return Ok(());
            }
            core.execute(self.image.fetch(core.pc)?, &mut self.environment)?;
            self.environment.stack.move_pointer(core.get(Gpr::SP) & !7);
        }
        Err(Fault::Trap)
    }
}
