//! Where the translator keeps the guest's state.

use super::Options;
use crate::error::{Result, error};
use crate::isa::Gpr;
use crate::x86::Reg;
use crate::x86::operand::Segment;

/// The host registers that hold the guest's, and those that a translation may overwrite.
///
/// It needs to have only what an instruction uses. No host register may have two roles.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct RegisterMap<'a> {
    guest: [Option<Gpr>; 16],
    flags: Option<Gpr>,
    /// The registers with the bases of FS and GS.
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
        // These are sets, with a bit for each register. `$zero` is taken from the start, so that any use
        // of it is a second one.
        let mut taken = 1u32 << Gpr::ZERO.number();
        let mut taken_twice = 0;
        let mut take = |register: &Gpr| {
            let bit = 1 << register.number();
            taken_twice |= taken & bit;
            taken |= bit;
        };
        let old = options.deferred.map(|(register, _)| register);
        self.guest
            .iter()
            .chain(&self.bases)
            .chain(&[self.flags, old])
            .flatten()
            .for_each(&mut take);
        self.scratch.iter().for_each(take);
        // An empty set has 32 trailing zeros, which is no register's number.
        match Gpr::new(taken_twice.trailing_zeros() as u8) {
            Some(Gpr::ZERO) => return Err(error!(Operand, "the register map cannot use $zero")),
            Some(register) => return Err(error!(Operand, "{register} has two roles")),
            None => {}
        }
        let Some(address) = options.address else { return Ok(()) };
        if self.scratch.contains(&address) {
            return Err(error!(Operand, "{address} holds the address, and so cannot be scratch"));
        }
        if old == Some(address) {
            return Err(error!(Operand, "{address} has two roles"));
        }
        Ok(())
    }
}
