//! Where the translator keeps the guest's state.

use super::Options;
use crate::error::{Result, error};
use crate::isa::Gpr;
use crate::x86::Reg;
use crate::x86::instruction::Segment;

/// The host registers that hold the guest's, and those that a translation may overwrite.
///
/// It needs to have only what an instruction uses. No host register may have two roles.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct RegisterMap<'a> {
    guest: [Option<Gpr>; 16],
    flags: Option<Gpr>,
    /// Of FS and GS.
    bases: [Option<Gpr>; 2],
    pub(super) scratch: &'a [Gpr],
}

impl<'a> RegisterMap<'a> {
    /// An empty map, which suits a fence.
    pub fn new() -> Self {
        Self::default()
    }

    /// `host` holds all 64 bits of `guest`.
    pub fn guest(mut self, guest: Reg, host: Gpr) -> Self {
        self.guest[usize::from(guest.number())] = Some(host);
        self
    }

    /// `host` holds the flags, laid out as in EFLAGS.
    pub fn flags(self, host: Gpr) -> Self {
        Self { flags: Some(host), ..self }
    }

    /// `host` holds the base of FS.
    pub fn fs_base(mut self, host: Gpr) -> Self {
        self.bases[Segment::Fs as usize] = Some(host);
        self
    }

    /// `host` holds the base of GS.
    pub fn gs_base(mut self, host: Gpr) -> Self {
        self.bases[Segment::Gs as usize] = Some(host);
        self
    }

    /// Registers to overwrite, from the first on. Seven are enough for any instruction.
    pub fn scratch(self, registers: &'a [Gpr]) -> Self {
        Self { scratch: registers, ..self }
    }

    pub(super) fn host(&self, guest: Reg) -> Result<Gpr> {
        self.guest[usize::from(guest.number())]
            .ok_or_else(|| error!(Operand, "the register map lacks {guest}"))
    }

    pub(super) fn flags_register(&self) -> Result<Gpr> {
        self.flags.ok_or_else(|| error!(Operand, "the register map lacks the flags"))
    }

    pub(super) fn base(&self, segment: Segment) -> Result<Gpr> {
        let name = ["FS", "GS"][segment as usize];
        self.bases[segment as usize]
            .ok_or_else(|| error!(Operand, "the register map lacks the base of {name}"))
    }

    pub(super) fn check(&self, options: &Options) -> Result<()> {
        let mut taken = 1u32 << Gpr::ZERO.number();
        let mut twice = 0;
        let mut take = |register: &Gpr| {
            twice |= taken & 1 << register.number();
            taken |= 1 << register.number();
        };
        let others = [self.flags, options.deferred.map(|(register, _)| register)];
        self.guest.iter().chain(&self.bases).chain(&others).flatten().for_each(&mut take);
        self.scratch.iter().for_each(take);
        match (Gpr::new(twice.trailing_zeros() as u8), options.address) {
            (Some(Gpr::ZERO), _) => Err(error!(Operand, "the register map cannot use $zero")),
            (Some(register), _) => Err(error!(Operand, "{register} has two roles")),
            (_, Some(address)) if self.scratch.contains(&address) => {
                Err(error!(Operand, "{address} holds the address, and so cannot be scratch"))
            }
            (_, Some(address)) if others[1] == Some(address) => {
                Err(error!(Operand, "{address} has two roles"))
            }
            _ => Ok(()),
        }
    }
}
