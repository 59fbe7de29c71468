//! The atomic access, which `lower` chooses, under the caller's alignment policy.

use super::Translator;
use crate::atomic::{Atomic, Extension, Ordering, Width};
use crate::emit::Label;
use crate::error::{Result, error};
use crate::isa::{Cpu, Gpr, RegClass};
use crate::lower::{self, Lowering, Regs, Variant};
use crate::x86::instruction::Operation;

/// The operation, and the extensions that `lower` is promised and asked for.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub(super) atomic: Atomic,
    /// The extension that the expected value is promised to have.
    pub(super) operand: Extension,
    /// The extension that the old contents are to get.
    pub(super) result: Extension,
}

/// Refuses a width that `cpu` has no atomic sequence for.
pub(in crate::x86) fn require_atomic(width: Width, cpu: Cpu) -> Result<()> {
    let exchange = Atomic::cmpxchg(width, Ordering::SeqCst, Ordering::SeqCst)?;
    if Lowering::new(exchange, lower::Options::new(cpu)).is_ok() {
        return Ok(());
    }
    Err(error!(MissingFeature, "the CPU cannot change {} bits atomically", width.bits())
        .with_help("that needs both `scq` and `lsx`, as la664 has"))
}

impl Translator<'_> {
    /// Whether a fault leaves the result's register alone, so that it may be guest state.
    pub(super) fn is_one_access(&self, access: Access) -> bool {
        (self.crossing().is_none() || self.width == Width::W64)
            && self.lowering(access, false).is_ok_and(|lowering| lowering.is_one_access())
    }

    /// Appends the access. `regs` lacks only the address and the scratch registers.
    pub(super) fn access(&mut self, access: Access, regs: Regs<'static>) -> Result<()> {
        self.with_temps(|this| {
            let (address, is_scratch) = this.address()?;
            let sequence = |this: &mut Self, is_unaligned| {
                let lowering = this.lowering(access, is_unaligned)?;
                let lowering = if is_scratch { lowering.clobber_address() } else { lowering };
                let regs = regs.address(address).scratch(this.free);
                let may_lack_scratch = this.free.len() < lowering.scratch_count(RegClass::Gpr);
                let outcome = lowering.emit(this.asm, &regs);
                outcome
                    .map_err(|error| if may_lack_scratch { this.too_few_scratch() } else { error })
            };
            match this.crossing() {
                None => sequence(this, false),
                Some(crossing) => this.at_any_address(address, crossing, sequence),
            }
        })
    }

    /// Tests the alignment at run time, and appends `sequence` for each case that can be atomic. Its
    /// argument says whether the address is unaligned.
    fn at_any_address(
        &mut self,
        address: Gpr,
        crossing: Label,
        sequence: impl Fn(&mut Self, bool) -> Result<()>,
    ) -> Result<()> {
        let bytes = self.width.bits() / 8;
        let low_bits = self.with_temps(Self::temp)?;
        self.can_cross = true;
        self.asm.comment("is the address aligned?");
        self.asm.andi(low_bits, address, bytes - 1);
        if self.width >= Width::W64 {
            self.asm.bnez(low_bits, crossing);
            return sequence(self, false);
        }
        let aligned = self.asm.label();
        let done = self.asm.label();
        self.asm.beqz(low_bits, aligned);
        self.asm.comment("does the access stay within 8 aligned bytes?");
        self.asm.andi(low_bits, address, 7);
        self.asm.sltui(low_bits, low_bits, 8 - bytes + 1);
        self.asm.beqz(low_bits, crossing);
        sequence(self, true)?;
        self.asm.b(done);
        self.asm.bind(aligned);
        sequence(self, false)?;
        self.asm.bind(done);
        Ok(())
    }

    /// The caller's label, unless the address is sure to be aligned.
    fn crossing(&self) -> Option<Label> {
        let crossing = self.options.crossing?;
        let bytes = u64::from(self.width.bits() / 8);
        if bytes == 1 {
            return None;
        }
        // An address that the caller gives in a register is never known here.
        if self.options.address.is_none()
            && let Some(address) = self.guest.address().constant()
            && address.is_multiple_of(bytes)
        {
            return None;
        }
        Some(crossing)
    }

    fn lowering(&self, access: Access, is_unaligned: bool) -> Result<Lowering> {
        let is_reversed = self.guest.operation == Operation::Neg;
        let variant = Variant {
            is_unaligned,
            is_reversed,
            always_writes: true,
            checks_alignment: !is_unaligned,
            is_unordered: false,
        };
        let lowering =
            Lowering::varied(access.atomic, lower::Options::new(self.asm.cpu()), variant)?;
        Ok(lowering.operand_extension(access.operand).result_extension(access.result))
    }
}
