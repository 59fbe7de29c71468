//! The address of the access.

use super::Translator;
use crate::atomic::{Extension, Width};
use crate::error::{Result, error};
use crate::isa::Gpr;
use crate::x86::instruction::{Address, Operand};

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
        if self.options.address.is_some() {
            if self.add_bit_offset(&mut sum)? && self.guest.address().is_short {
                return Err(error!(
                    Unsupported,
                    "a given address cannot take a bit offset in 32 bits"
                )
                .with_help("let the translation compute the address"));
            }
        } else {
            self.effective_address(&mut sum, self.guest.address())?;
        }
        Ok((sum.so_far, sum.own.is_some()))
    }

    fn effective_address(&mut self, sum: &mut Sum, address: Address) -> Result<()> {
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
        let has_bit_offset = self.add_bit_offset(sum)?;
        if address.is_short && (has_bit_offset || address.base.is_some() || address.index.is_some())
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

    /// For an instruction on a bit whose number is in a register, adds the offset of the operand that
    /// holds that bit: the number is signed, and may reach far beyond the address. Returns whether it
    /// did.
    fn add_bit_offset(&mut self, sum: &mut Sum) -> Result<bool> {
        if !self.guest.operation.is_on_bit() {
            return Ok(false);
        }
        let Operand::Low(number) = self.guest.source() else { return Ok(false) };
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
        Ok(true)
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
