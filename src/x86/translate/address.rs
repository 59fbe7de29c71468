//! The address of the access.

use super::Translator;
use crate::atomic::{Extension, Width};
use crate::error::{Result, error};
use crate::isa::Gpr;
use crate::x86::instruction::{Address, Source};

/// A sum in the making. It takes a scratch register only once it has two terms.
struct Sum {
    so_far: Gpr,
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
        address.segment.map_or(Ok(()), |segment| self.add_scaled(sum, self.map.base(segment)?, 0))
    }

    /// A bit's number in a register is signed, and may reach far beyond the operand.
    fn add_bit_offset(&mut self, sum: &mut Sum) -> Result<bool> {
        let (true, Source::Low(number)) = (self.guest.operation.is_on_bit(), self.guest.source())
        else {
            return Ok(false);
        };
        let mut number = self.host(number)?;
        let bits_log2 = self.width.bits().ilog2();
        let (rd, rj) = self.next_term(sum)?;
        let units = if rd == rj { self.briefly(Self::temp)? } else { rd };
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
        match (self.next_term(sum)?, scale) {
            ((rd, rj), 0) => self.asm.add_d(rd, rj, term),
            ((rd, rj), _) => self.asm.alsl_d(rd, term, rj, scale),
        }
        Ok(())
    }

    /// Where the next instruction must put the sum, and where it finds it.
    fn next_term(&mut self, sum: &mut Sum) -> Result<(Gpr, Gpr)> {
        let own = sum.own.map_or_else(|| self.temp(), Ok)?;
        sum.own = Some(own);
        Ok((own, core::mem::replace(&mut sum.so_far, own)))
    }
}
