//! The instructions that always change memory: arithmetic, logic, exchanges and those on one bit.

use super::Translator;
use super::access::Access;
use super::flags::{Addition, Term};
use crate::atomic::{Atomic, Extension, Ordering, RmwOp, Width};
use crate::error::{Result, error};
use crate::isa::Gpr;
use crate::lower::Regs;
use crate::x86::Flags;
use crate::x86::instruction::Operation;
use crate::x86::operand::Operand;

impl Translator<'_> {
    pub(super) fn rmw(&mut self) -> Result<()> {
        let (op, value) = self.change()?;
        let atomic = Atomic::rmw(op, self.width, Ordering::SeqCst)?;
        let access = Access { atomic, operand: Extension::Any, result: self.old_extension(op) };
        let exchanges = matches!(self.guest.operation, Operation::Xadd | Operation::Xchg);
        let old = match self.options.deferred {
            Some((register, _)) if self.is_one_access(access) => register,
            None if !exchanges && self.live == Flags::NONE => Gpr::ZERO,
            _ => self.temp()?,
        };
        self.access(access, Regs::new().value(value).result(old))?;
        if self.live != Flags::NONE {
            self.flags_of_rmw(op, old, value)?;
        }
        self.keep_old_for_deferred_flags(old);
        if exchanges {
            self.asm.comment("the register gets the old value");
            self.write_back(self.guest.source(), old)?;
        }
        Ok(())
    }

    /// What the instruction does to memory, and the register that it does that with.
    fn change(&mut self) -> Result<(RmwOp, Gpr)> {
        use Operation::*;
        let source = self.guest.source();
        Ok(match (self.guest.operation, source) {
            (Sub | Dec, Operand::Immediate(value)) => {
                (RmwOp::Add, self.fetch(Operand::Immediate(-value))?)
            }
            (Sub | Neg, _) => (RmwOp::Sub, self.fetch(source)?),
            (Adc, _) => (RmwOp::Add, self.with_carry(source)?),
            (Sbb, _) => (RmwOp::Sub, self.with_carry(source)?),
            (And, _) => (RmwOp::And, self.fetch(source)?),
            (Or, _) => (RmwOp::Or, self.fetch(source)?),
            (Xor | Not, _) => (RmwOp::Xor, self.fetch(source)?),
            (Xchg, _) => (RmwOp::Xchg, self.fetch(source)?),
            (Bts, _) => (RmwOp::Or, self.mask(source, false)?),
            (Btr, _) => (RmwOp::And, self.mask(source, true)?),
            (Btc, _) => (RmwOp::Xor, self.mask(source, false)?),
            (Add | Inc | Xadd, _) => (RmwOp::Add, self.fetch(source)?),
            (other, _) => return Err(error!(Internal, "{other:?} is no read-modify-write")),
        })
    }

    fn old_extension(&self, op: RmwOp) -> Extension {
        match self.options.deferred {
            Some((_, extension)) => extension,
            // The carry comes from a comparison with the old value.
            None if self.live.has_any(Flags::CF) && matches!(op, RmwOp::Add | RmwOp::Sub) => {
                Extension::Sign
            }
            None => Extension::Any,
        }
    }

    /// A scratch register with `source + CF`.
    fn with_carry(&mut self, source: Operand) -> Result<Gpr> {
        let flags = self.map.flags_register()?;
        let sum = self.temp()?;
        self.asm.comment("the carry goes into the operand");
        self.asm.andi(sum, flags, Flags::CF.eflags());
        match source {
            Operand::Immediate(0) => {}
            Operand::Immediate(value) => self.add_constant(sum, sum, value)?,
            _ => {
                let operand = self.with_temps(|this| this.fetch(source))?;
                self.asm.add_d(sum, sum, operand);
            }
        }
        Ok(sum)
    }

    /// The bit that `number` chooses within the operand, or every other bit.
    fn mask(&mut self, number: Operand, is_inverted: bool) -> Result<Gpr> {
        if let Operand::Immediate(number) = number {
            let bit = 1 << (number & i64::from(self.width.bits() - 1));
            return self.fetch(Operand::Immediate(if is_inverted { !bit } else { bit }));
        }
        let mask = self.temp()?;
        self.asm.comment("the bit");
        self.asm.li(mask, 1);
        let number = self.with_temps(|this| this.shift_count(number))?;
        match self.width {
            Width::W64 => self.asm.sll_d(mask, mask, number),
            _ => self.asm.sll_w(mask, mask, number),
        }
        if is_inverted {
            self.asm.nor(mask, mask, Gpr::ZERO);
        }
        Ok(mask)
    }

    /// A register's bit number, for a shift of 32 or 64 bits.
    fn shift_count(&mut self, number: Operand) -> Result<Gpr> {
        let number = self.fetch(number)?;
        if self.width != Width::W16 {
            return Ok(number);
        }
        // A shift looks at five or six bits of its count, but a halfword's bits are numbered by four.
        let count = self.temp()?;
        self.asm.andi(count, number, 15);
        Ok(count)
    }

    fn flags_of_rmw(&mut self, op: RmwOp, old: Gpr, value: Gpr) -> Result<()> {
        use Operation::*;
        let operation = self.guest.operation;
        let source = self.guest.source();
        if operation.is_on_bit() {
            return self.carry_from_bit(old, source);
        }
        let (left, right) = if operation == Neg { (Gpr::ZERO, old) } else { (old, value) };
        let new = self.result(op, left, right)?;
        self.result_flags(new)?;
        if matches!(operation, And | Or | Xor) {
            self.insert_flag(Flags::CF, Gpr::ZERO)?;
            return self.insert_flag(Flags::OF, Gpr::ZERO);
        }
        let has_carry_in = matches!(operation, Adc | Sbb);
        let addend = match source {
            _ if operation == Neg => Term::Register(old),
            Operand::Immediate(value) => Term::Constant(value),
            _ if has_carry_in && self.live.has_any(Addition::FLAGS) => {
                Term::Register(self.fetch(source)?)
            }
            _ => Term::Register(value),
        };
        // `left - addend = new` has the flags of `new + addend = left`.
        let (augend, sum) =
            if matches!(operation, Sub | Sbb | Dec | Neg) { (new, left) } else { (left, new) };
        self.carry_flags(Addition { augend, addend, sum, has_carry_in })
    }

    /// Sets CF to the bit of `old` that `number` chooses.
    fn carry_from_bit(&mut self, old: Gpr, number: Operand) -> Result<()> {
        self.set_flag(Flags::CF, |this, bit| {
            if let Operand::Immediate(number) = number {
                this.asm.srli_d(bit, old, number & i64::from(this.width.bits() - 1));
                return Ok(());
            }
            let count = this.shift_count(number)?;
            match this.width {
                Width::W64 => this.asm.srl_d(bit, old, count),
                _ => this.asm.srl_w(bit, old, count),
            }
            Ok(())
        })
    }
}
