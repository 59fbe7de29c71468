//! One line of a trace.

use alloc::format;
use alloc::string::{String, ToString};
use core::fmt;

use super::bus::Store;
use super::execute::Core;
use super::image::Image;
use crate::isa::{Fcsr, Gpr, Implicit, Inst, Reg, RegClass};

/// An instruction that has just been executed. It prints as its place, its text and what it wrote.
#[derive(Debug)]
pub struct Step<'a> {
    pub(super) image: &'a Image,
    pub(super) thread: usize,
    pub(super) pc: u64,
    pub(super) inst: Option<Inst>,
    pub(super) load: Option<u64>,
    pub(super) store: Option<Store>,
    pub(super) old_fcsr: u32,
    /// The core as the instruction left it.
    pub(super) core: &'a Core,
}

impl Step<'_> {
    /// The number of the thread, counting from 0 in the order of their spawning.
    pub fn thread(&self) -> usize {
        self.thread
    }

    /// The address of the instruction.
    pub fn address(&self) -> u64 {
        self.pc
    }

    /// The instruction, unless this step was a call of a built-in function such as `memcpy`.
    pub fn inst(&self) -> Option<Inst> {
        self.inst
    }

    /// The address that it stored to, or else loaded from.
    pub fn access(&self) -> Option<u64> {
        self.store.map(|store| store.address).or(self.load)
    }

    pub(crate) fn has_stored(&self) -> bool {
        self.store.is_some()
    }

    fn place(&self) -> String {
        match (self.image.holder(self.pc), self.image.undefined_at(self.pc)) {
            (Some((name, offset)), _) => format!("{}+{offset:#x}", name.escape_debug()),
            (_, Some(name)) => name.into(),
            _ => format!("{:#x}", self.image.locate(self.pc).1),
        }
    }

    fn written(&self) -> impl Iterator<Item = Reg> {
        let named = self.inst.into_iter().flat_map(Inst::written);
        let implied = match self.inst.map(|inst| inst.opcode().implicit_write()) {
            // A built-in function has a result.
            None => Some(Gpr::A0.into()),
            Some(Some(Implicit::Ra)) => Some(Gpr::RA.into()),
            Some(Some(Implicit::Fcsr)) if self.core.fcsr != self.old_fcsr => {
                Some(Fcsr::FCSR0.into())
            }
            Some(_) => None,
        };
        named.chain(implied).filter(|&register| register != Gpr::ZERO.into())
    }

    fn value(&self, register: Reg) -> u128 {
        let number = usize::from(register.number());
        match register.class() {
            RegClass::Gpr => self.core.gpr[number].into(),
            RegClass::Fpr => (self.core.vr[number] as u64).into(),
            RegClass::Fcc => self.core.fcc[number].into(),
            RegClass::Fcsr => self.core.fcsr(number).into(),
            _ => self.core.vr[number],
        }
    }
}

impl fmt::Display for Step<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.inst.map_or("(built in)".into(), |inst| inst.to_string());
        let mut line = format!("{:<20} {text:<32}", self.place());
        for register in self.written() {
            let low = self.value(register);
            line += &if register.class() == RegClass::Xr {
                format!(
                    "  {register} = {:#034x}_{low:032x}",
                    self.core.xr_high[usize::from(register.number())]
                )
            } else {
                format!("  {register} = {low:#x}")
            };
        }
        // Of a built-in function's many stores, only the last is known.
        if self.inst.is_some()
            && let Some(Store { address, bytes, value }) = self.store
        {
            line += &format!("  [{address:#x}] = {value:#0width$x}", width = 2 + 2 * bytes);
        }
        f.write_str(line.trim_end())
    }
}
