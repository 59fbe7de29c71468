//! Plain moves. Their barriers are the run's business.

use super::{Options, RegisterMap, Translation, Translator};
use crate::atomic::{Extension, Width};
use crate::emit::Assembler;
use crate::error::{Result, require_la64};
use crate::isa::Gpr;
use crate::lower::{self, opcodes};
use crate::x86::operand::Operand;
use crate::x86::plain::{Plain, Source};
use crate::x86::{Flags, Reg};

/// Appends the instruction that the guest has at `rip`.
pub(in crate::x86) fn plain(
    guest: Plain,
    rip: u64,
    asm: &mut Assembler,
    map: &RegisterMap<'_>,
) -> Result<Translation> {
    require_la64(asm.cpu(), "translation")?;
    let options = Options::new();
    map.check(&options)?;
    let start = asm.here();
    let width = match guest {
        Plain::Copy { to: (_, width), .. } | Plain::Store { width, .. } => width,
        _ => Width::W64,
    };
    let free = map.scratch;
    let live = Flags::NONE;
    Translator { asm, guest: &guest, map, options, free, width, live, can_cross: false }.run()?;
    Ok(Translation { rip, start, end: asm.here(), can_cross: false })
}

impl Translator<'_, Plain> {
    fn run(&mut self) -> Result<()> {
        match *self.guest {
            Plain::Copy { to: (to, _), from, extension } => self.copy(to, from, extension)?,
            Plain::Store { to, from, width } => {
                let value = self.fetch(from)?;
                let (base, offset) = self.base_and_offset(to)?;
                self.asm.emit(opcodes::store(width), &[value.into(), base.into(), offset.into()]);
            }
            // The access comes first, so that a fault finds `rsp` as it was.
            Plain::Push(operand) => {
                let value = self.fetch(operand)?;
                let rsp = self.host(Reg::RSP)?;
                self.asm.st_d(value, rsp, -8);
                self.asm.addi_d(rsp, rsp, -8);
            }
            Plain::Pop(register) => {
                let rsp = self.host(Reg::RSP)?;
                self.asm.ld_d(self.host(register)?, rsp, 0);
                if register != Reg::RSP {
                    self.asm.addi_d(rsp, rsp, 8);
                }
            }
            Plain::Nothing => {}
        }
        Ok(())
    }

    fn copy(
        &mut self,
        to: Operand,
        (from, width): (Source, Width),
        extension: Extension,
    ) -> Result<()> {
        // A write of 32 or 64 bits replaces the whole register, so the value is made right there.
        let whole = match to {
            Operand::Low(register) if self.width >= Width::W32 => Some(self.host(register)?),
            _ => None,
        };
        let extension = if width < self.width { extension } else { Extension::Zero };
        let value = whole.map_or_else(|| self.temp(), Ok)?;
        self.read(value, from, width, extension)?;
        // Zero extension has cleared the upper half already.
        if whole.is_none() || extension == Extension::Sign {
            self.write_back(to, value)?;
        }
        Ok(())
    }

    /// Sets `rd` to `width` bits of `source`, extended.
    fn read(&mut self, rd: Gpr, source: Source, width: Width, extension: Extension) -> Result<()> {
        match source {
            Source::Memory(address) => {
                let (base, offset) = self.base_and_offset(address)?;
                let load = opcodes::load(width, extension);
                self.asm.emit(load, &[rd.into(), base.into(), offset.into()]);
            }
            Source::Address(address) => {
                let (base, offset) = self.base_and_offset(address)?;
                let mut sum = base;
                if offset != 0 {
                    self.asm.addi_d(rd, base, offset);
                    sum = rd;
                }
                lower::extend(self.asm, rd, sum, width, extension);
            }
            Source::Operand(Operand::Immediate(value)) => {
                // Only `mov` has a constant, which iced has extended to the operand's width.
                let mask = u64::MAX >> (64 - width.bits());
                self.asm.li(rd, value & mask as i64);
            }
            Source::Operand(register) => {
                let source = self.fetch(register)?;
                lower::extend(self.asm, rd, source, width, extension);
            }
        }
        Ok(())
    }
}
