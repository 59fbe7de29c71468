//! `cmpxchg`, `cmpxchg8b` and `cmpxchg16b`.

use super::Translator;
use super::access::{Access, require_atomic};
use super::flags::{Addition, Term};
use crate::atomic::{Atomic, Extension, Ordering, RmwOp, Width};
use crate::error::Result;
use crate::isa::Gpr;
use crate::lower::Regs;
use crate::x86::operand::Operand;
use crate::x86::{Flags, Reg};

impl Translator<'_> {
    pub(super) fn cmpxchg(&mut self) -> Result<()> {
        let rax = self.host(Reg::RAX)?;
        let value = self.fetch(self.guest.source())?;
        let mut access = self.compare_exchange()?;
        let mut expected = rax;
        // The carry comes from a comparison with the accumulator.
        if self.live.has_any(Flags::CF) && self.width < Width::W64 {
            access.operand = Extension::Sign;
            expected = self.temp()?;
            self.extend(expected, rax, Extension::Sign);
        }
        let needs_only_old = self.width == Width::W64 && self.live == Flags::NONE;
        let old = if needs_only_old && self.is_one_access(access) { rax } else { self.temp()? };
        self.access(access, Regs::new().expected(expected).value(value).result(old))?;
        self.keep_old_for_deferred_flags(old);
        if self.live == Flags::NONE && self.width != Width::W32 {
            return self.write_back(Operand::Low(Reg::RAX), old);
        }
        let difference = self.result(RmwOp::Sub, expected, old)?;
        self.result_flags(difference)?;
        let addend = Term::Register(old);
        self.carry_flags(Addition {
            augend: difference,
            addend,
            sum: expected,
            has_carry_in: false,
        })?;
        // x86 does not write the accumulator on success. Writing an equal value shows only with 32 bits,
        // where it would clear the upper half.
        if self.width == Width::W32 {
            self.unless_equal(difference, |this| this.write_back(Operand::Low(Reg::RAX), old))
        } else {
            self.write_back(Operand::Low(Reg::RAX), old)
        }
    }

    pub(super) fn cmpxchg8b(&mut self) -> Result<()> {
        let [rax, rdx] = self.pair(Reg::RAX, Reg::RDX)?;
        let expected = self.joined([rax, rdx])?;
        let value = self.joined(self.pair(Reg::RBX, Reg::RCX)?)?;
        let old = self.temp()?;
        self.access(
            self.compare_exchange()?,
            Regs::new().expected(expected).value(value).result(old),
        )?;
        self.keep_old_for_deferred_flags(old);
        let difference = self.result(RmwOp::Xor, expected, old)?;
        self.result_flags(difference)?;
        self.unless_equal(difference, |this| {
            this.asm.bstrpick_d(rax, old, 31, 0);
            this.asm.srli_d(rdx, old, 32);
            Ok(())
        })
    }

    pub(super) fn cmpxchg16b(&mut self) -> Result<()> {
        require_atomic(Width::W128, self.asm.cpu())?;
        let expected = self.pair(Reg::RAX, Reg::RDX)?;
        let value = self.pair(Reg::RBX, Reg::RCX)?;
        let old = [self.temp()?, self.temp()?];
        let success = if self.live == Flags::NONE { Gpr::ZERO } else { self.temp()? };
        let regs = Regs::new().expected(expected).value(value).result(old).success(success);
        self.access(self.compare_exchange()?, regs)?;
        self.insert_flag(Flags::ZF, success)?;
        self.keep_old_for_deferred_flags(old[0]);
        self.write_back(Operand::Low(Reg::RAX), old[0])?;
        self.write_back(Operand::Low(Reg::RDX), old[1])
    }

    fn compare_exchange(&self) -> Result<Access> {
        Ok(Access {
            atomic: Atomic::cmpxchg(self.width, Ordering::SeqCst, Ordering::SeqCst)?,
            operand: Extension::Any,
            result: self.options.deferred.map_or(Extension::Any, |(_, extension)| extension),
        })
    }

    fn pair(&self, low: Reg, high: Reg) -> Result<[Gpr; 2]> {
        Ok([self.host(low)?, self.host(high)?])
    }

    /// A doubleword made of the low words of two registers.
    fn joined(&mut self, [low, high]: [Gpr; 2]) -> Result<Gpr> {
        let joined = self.temp()?;
        self.asm.move_(joined, low);
        self.asm.bstrins_d(joined, high, 63, 32);
        Ok(joined)
    }

    /// Appends `write` so that it runs only if `difference` is not zero.
    fn unless_equal(
        &mut self,
        difference: Gpr,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let done = self.asm.label();
        self.asm.comment("on success, the upper 32 bits stay");
        self.asm.beqz(difference, done);
        write(self)?;
        self.asm.bind(done);
        Ok(())
    }
}
