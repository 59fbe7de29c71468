//! The status flags, each worked out in bit 0 of a scratch register and inserted from there.

use super::Translator;
use crate::atomic::{Extension, RmwOp, Width};
use crate::error::{Result, error};
use crate::isa::Gpr;
use crate::x86::Flags;

/// `augend + addend = sum`, perhaps with a carry. The subtraction `sum - addend = augend` has the same
/// carries and the same overflow.
#[derive(Clone, Copy)]
pub(super) struct Addition {
    pub(super) augend: Gpr,
    pub(super) addend: Term,
    pub(super) sum: Gpr,
    /// Whether a carry goes into the sum. If none does, CF needs `augend` and `sum` sign-extended.
    pub(super) has_carry_in: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Term {
    Register(Gpr),
    /// An immediate, sign-extended from the operation's width.
    Constant(i64),
}

impl Addition {
    /// The flags that the result alone does not decide.
    pub(super) const FLAGS: Flags =
        Flags::from_eflags(Flags::CF.eflags() | Flags::AF.eflags() | Flags::OF.eflags());
}

/// Bit `n` is set if `n` has an even number of ones.
const EVEN_PARITY: i64 = 0x6996_9669;

impl Translator<'_> {
    /// `left op right` in a scratch register. It is sign-extended if ZF or CF is live, and always
    /// after 32-bit arithmetic.
    pub(super) fn result(&mut self, op: RmwOp, left: Gpr, right: Gpr) -> Result<Gpr> {
        let result = self.temp()?;
        let is_word = self.width == Width::W32;
        self.asm.comment("the result");
        match op {
            RmwOp::Add if is_word => self.asm.add_w(result, left, right),
            RmwOp::Sub if is_word => self.asm.sub_w(result, left, right),
            RmwOp::Add => self.asm.add_d(result, left, right),
            RmwOp::Sub => self.asm.sub_d(result, left, right),
            RmwOp::And => self.asm.and(result, left, right),
            RmwOp::Or => self.asm.or(result, left, right),
            RmwOp::Xor => self.asm.xor(result, left, right),
            _ => return Err(error!(Internal, "{op:?} sets no flags")),
        }
        let needs_extension = match op {
            RmwOp::Add | RmwOp::Sub => !is_word && self.live.has_any(Flags::ZF | Flags::CF),
            _ => self.live.has_any(Flags::ZF),
        };
        if needs_extension {
            self.extend(result, result, Extension::Sign);
        }
        Ok(result)
    }

    /// Sets the flags that the result alone decides: ZF, SF and PF.
    pub(super) fn result_flags(&mut self, result: Gpr) -> Result<()> {
        self.set_flag(Flags::ZF, |this, zero| {
            this.asm.sltui(zero, result, 1);
            Ok(())
        })?;
        self.set_flag(Flags::SF, |this, sign| this.top_bit(sign, result))?;
        self.set_flag(Flags::PF, |this, parity| {
            let table = this.temp()?;
            // The shift looks at five bits, so the byte's other three are folded into those.
            this.asm.bstrpick_d(parity, result, 7, 5);
            this.asm.xor(parity, parity, result);
            this.asm.li(table, EVEN_PARITY);
            this.asm.srl_w(parity, table, parity);
            Ok(())
        })
    }

    /// Sets the flags that come from the carries of an addition: CF, AF and OF.
    pub(super) fn carry_flags(&mut self, addition: Addition) -> Result<()> {
        self.set_flag(Flags::CF, |this, carry| this.carry(carry, addition))?;
        self.set_flag(Flags::AF, |this, carries| {
            // The `xor` of both terms and their sum has the carry into each bit, and AF is that into
            // bit 4.
            this.asm.xor(carries, addition.augend, addition.sum);
            match addition.addend {
                Term::Register(addend) => this.asm.xor(carries, carries, addend),
                Term::Constant(addend) if addend & 0x10 == 0 => {}
                Term::Constant(_) => this.asm.xori(carries, carries, 0x10),
            }
            this.asm.srli_d(carries, carries, 4);
            Ok(())
        })?;
        self.set_flag(Flags::OF, |this, overflow| this.overflow(overflow, addition))
    }

    fn carry(
        &mut self,
        carry: Gpr,
        Addition { augend, addend, sum, has_carry_in }: Addition,
    ) -> Result<()> {
        if !has_carry_in {
            // A sum that has wrapped around is less than either term.
            self.asm.sltu(carry, sum, augend);
            return Ok(());
        }
        // The top bits carry if two of `augend`, `addend` and `!sum` are set.
        match addend {
            Term::Constant(0..) => self.asm.andn(carry, augend, sum),
            Term::Constant(_) => self.asm.orn(carry, augend, sum),
            Term::Register(addend) => {
                let both = self.temp()?;
                self.asm.or(carry, augend, addend);
                self.asm.andn(carry, carry, sum);
                self.asm.and(both, augend, addend);
                self.asm.or(carry, carry, both);
            }
        }
        self.top_bit(carry, carry)
    }

    /// The sum overflows if its sign is that of neither term.
    fn overflow(
        &mut self,
        overflow: Gpr,
        Addition { augend, addend, sum, .. }: Addition,
    ) -> Result<()> {
        match addend {
            Term::Constant(0..) => self.asm.andn(overflow, sum, augend),
            Term::Constant(_) => self.asm.andn(overflow, augend, sum),
            Term::Register(addend) => {
                let other = self.temp()?;
                self.asm.xor(overflow, augend, sum);
                self.asm.xor(other, addend, sum);
                self.asm.and(overflow, overflow, other);
            }
        }
        self.top_bit(overflow, overflow)
    }

    fn top_bit(&mut self, bit: Gpr, value: Gpr) -> Result<()> {
        self.asm.srli_d(bit, value, self.width.bits() - 1);
        Ok(())
    }

    /// If `flag` is live, has `compute` put it in bit 0 of a register, and takes it from there.
    pub(super) fn set_flag(
        &mut self,
        flag: Flags,
        compute: impl FnOnce(&mut Self, Gpr) -> Result<()>,
    ) -> Result<()> {
        if !self.live.has_any(flag) {
            return Ok(());
        }
        self.with_temps(|this| {
            let bit = this.temp()?;
            compute(this, bit)?;
            this.insert_flag(flag, bit)
        })
    }

    /// If `flag` is live, sets it from bit 0 of `bit`.
    pub(super) fn insert_flag(&mut self, flag: Flags, bit: Gpr) -> Result<()> {
        if self.live.has_any(flag) {
            let flags = self.map.flags_register()?;
            let position = flag.eflags().ilog2();
            self.asm.comment(flag.name());
            self.asm.bstrins_d(flags, bit, position, position);
        }
        Ok(())
    }
}
