//! The address of the access.

use super::Translator;
use crate::atomic::{Extension, Width};
use crate::error::{Result, error};
use crate::isa::Gpr;
use crate::x86::Reg;
use crate::x86::operand::{Address, Operand};

/// A sum in the making. It takes a scratch register only once it has two terms.
struct Sum {
    /// The register that has the sum of the terms so far.
    so_far: Gpr,
    /// The scratch register that it has taken.
    own: Option<Gpr>,
}

impl Translator<'_> {
    /// The register with the address, and whether it is a scratch one.
    pub(super) fn address(&mut self) -> Result<(Gpr, bool)> {
        let mut sum = Sum { so_far: self.options.address.unwrap_or(Gpr::ZERO), own: None };
        let bit_number = self.bit_number();
        if self.options.address.is_some() {
            if bit_number.is_some() && self.guest.address().is_short {
                return Err(error!(
                    Unsupported,
                    "a given address cannot take a bit offset in 32 bits"
                )
                .with_help("let the translation compute the address"));
            }
            self.add_bit_offset(&mut sum, bit_number)?;
        } else {
            self.effective_address(&mut sum, self.guest.address(), bit_number)?;
        }
        Ok((sum.so_far, sum.own.is_some()))
    }

    /// For an instruction on a bit, the register that has the bit's number, if one has.
    fn bit_number(&self) -> Option<Reg> {
        if !self.guest.operation.is_on_bit() {
            return None;
        }
        let Operand::Low(number) = self.guest.source() else { return None };
        Some(number)
    }
}

impl<G> Translator<'_, G> {
    /// A register and an offset of 12 bits whose sum is `address`, as a plain load or store takes them.
    pub(super) fn base_and_offset(&mut self, mut address: Address) -> Result<(Gpr, i64)> {
        let mut offset = 0;
        if !address.is_short && (-2048..2048).contains(&address.displacement) {
            offset = core::mem::take(&mut address.displacement);
        }
        let mut sum = Sum { so_far: Gpr::ZERO, own: None };
        self.effective_address(&mut sum, address, None)?;
        Ok((sum.so_far, offset))
    }

    fn effective_address(
        &mut self,
        sum: &mut Sum,
        address: Address,
        bit_number: Option<Reg>,
    ) -> Result<()> {
        if let Some(base) = address.base {
            sum.so_far = self.host(base)?;
        }
        if address.displacement != 0 {
            let (rd, rj) = self.next_term(sum)?;
            self.add_constant(rd, rj, address.displacement)?;
        }
        if let Some((index, scale)) = address.index {
            self.add_scaled(sum, self.host(index)?, scale)?;
        }
        self.add_bit_offset(sum, bit_number)?;
        if address.is_short
            && (bit_number.is_some() || address.base.is_some() || address.index.is_some())
        {
            let (rd, rj) = self.next_term(sum)?;
            self.asm.comment("the address has 32 bits");
            self.asm.bstrpick_d(rd, rj, 31, 0);
        }
        if let Some(segment) = address.segment {
            self.add_scaled(sum, self.map.base(segment)?, 0)?;
        }
        Ok(())
    }

    /// Adds the offset of the operand that holds the bit with this number, which is signed, and may reach far
    /// beyond the address.
    fn add_bit_offset(&mut self, sum: &mut Sum, number: Option<Reg>) -> Result<()> {
        let Some(number) = number else { return Ok(()) };
        let mut number = self.host(number)?;
        let bits_log2 = self.width.bits().ilog2();
        let (rd, rj) = self.next_term(sum)?;
        let units = if rd == rj { self.with_temps(Self::temp)? } else { rd };
        self.asm.comment("the operand that holds the bit");
        if self.width == Width::W16 {
            self.extend(units, number, Extension::Sign);
            number = units;
        }
        match self.width {
            Width::W32 => self.asm.srai_w(units, number, bits_log2),
            _ => self.asm.srai_d(units, number, bits_log2),
        }
        self.asm.alsl_d(rd, units, rj, bits_log2 - 3);
        Ok(())
    }

    fn add_scaled(&mut self, sum: &mut Sum, term: Gpr, scale: u32) -> Result<()> {
        if sum.so_far == Gpr::ZERO && scale == 0 {
            sum.so_far = term;
            return Ok(());
        }
        let (rd, rj) = self.next_term(sum)?;
        if scale == 0 {
            self.asm.add_d(rd, rj, term);
        } else {
            self.asm.alsl_d(rd, term, rj, scale);
        }
        Ok(())
    }

    /// Where the next instruction must put the sum, and where it finds it.
    fn next_term(&mut self, sum: &mut Sum) -> Result<(Gpr, Gpr)> {
        let own = match sum.own {
            Some(own) => own,
            None => self.temp()?,
        };
        sum.own = Some(own);
        Ok((own, core::mem::replace(&mut sum.so_far, own)))
    }
}
