//! Pseudo-instructions: customary names, constants, addresses and calls.

use super::{Assembler, constant};
use crate::error::{error, require_la64};
use crate::isa::{Gpr, Opcode};
use crate::module::SymbolId;
use crate::module::address::{self, Recipe};

impl Assembler {
    /// `nop`.
    #[inline]
    pub fn nop(&mut self) {
        self.andi(Gpr::ZERO, Gpr::ZERO, 0);
    }

    /// `move rd, rj`.
    #[inline]
    pub fn move_(&mut self, rd: Gpr, rj: Gpr) {
        self.or(rd, rj, Gpr::ZERO);
    }

    /// `jr rj`: jumps to the address in a register.
    #[inline]
    pub fn jr(&mut self, rj: Gpr) {
        self.jirl(Gpr::ZERO, rj, 0);
    }

    /// `ret`.
    #[inline]
    pub fn ret(&mut self) {
        self.jr(Gpr::RA);
    }

    /// `ud code`: an instruction that always traps. `code` is in `0..=31`.
    pub fn ud(&mut self, code: u8) {
        match Gpr::new(code) {
            Some(numbered) => {
                self.emit(Opcode::AMSWAP_W, &[numbered.into(), Gpr::RA.into(), numbered.into()])
            }
            None => self.fail(error!(
                Operand,
                "the code of `ud` cannot be {code}: it must be from 0 to 31"
            )),
        }
    }

    /// Sets `rd` to `value`, in one to four instructions.
    #[inline]
    pub fn li(&mut self, rd: Gpr, value: i64) {
        match value {
            0..0x1000 => self.ori(rd, Gpr::ZERO, value),
            _ => constant::load(rd, value).for_each(|inst| self.word(inst.word())),
        }
    }

    /// Sets `rd` to `symbol + addend`. The symbol must end up in the same executable or library,
    /// within 2 GiB, and must not be one that another library can override.
    pub fn la_local(&mut self, rd: Gpr, symbol: SymbolId, addend: i64) {
        self.expand(address::PC_RELATIVE.normal, rd, Gpr::ZERO, symbol, addend);
    }

    /// Sets `rd` to the address of any symbol, through the global offset table.
    pub fn la_global(&mut self, rd: Gpr, symbol: SymbolId) {
        self.expand(address::GOT.normal, rd, Gpr::ZERO, symbol, 0);
    }

    /// Calls a function up to 128 GiB away, in two instructions.
    pub fn call(&mut self, symbol: SymbolId) {
        self.expand(address::CALL36, Gpr::RA, Gpr::RA, symbol, 0);
    }

    /// Calls a function up to 128 MiB away, in one instruction.
    pub fn call_near(&mut self, symbol: SymbolId) {
        self.expand(address::NEAR_CALL, Gpr::ZERO, Gpr::ZERO, symbol, 0);
    }

    /// Jumps to a function up to 128 GiB away, overwriting `scratch`.
    pub fn tail_call(&mut self, scratch: Gpr, symbol: SymbolId) {
        if [Gpr::ZERO, Gpr::RA].contains(&scratch) {
            return self
                .fail(error!(Operand, "a tail call cannot use {scratch} as its scratch register"));
        }
        self.expand(address::CALL36, Gpr::ZERO, scratch, symbol, 0);
    }

    /// Calls `address`, wherever the code will run, in at most four instructions that write only `$ra`.
    pub fn call_address(&mut self, address: u64) {
        self.jump_through(Gpr::RA, Gpr::RA, address);
    }

    /// Jumps to `address`, wherever the code will run, overwriting `scratch`.
    pub fn jump_address(&mut self, scratch: Gpr, address: u64) {
        if scratch == Gpr::ZERO {
            return self
                .fail(error!(Operand, "a jump cannot use {scratch} as its scratch register"));
        }
        self.jump_through(Gpr::ZERO, scratch, address);
    }

    /// Calls `address` with one `bl`. [Linking](super::Code::link) fails if it is more than 128 MiB away.
    pub fn call_near_address(&mut self, address: u64) {
        if self.accepts_target(address) {
            self.expand(address::NEAR_CALL, Gpr::ZERO, Gpr::ZERO, SymbolId::NONE, address as i64);
        }
    }

    /// Jumps to `address` with one `b`. [Linking](super::Code::link) fails if it is more than 128 MiB away.
    pub fn jump_near_address(&mut self, address: u64) {
        if self.accepts_target(address) {
            self.expand(address::NEAR_JUMP, Gpr::ZERO, Gpr::ZERO, SymbolId::NONE, address as i64);
        }
    }

    fn jump_through(&mut self, link: Gpr, scratch: Gpr, address: u64) {
        if self.accepts_target(address) {
            // The `jirl` adds the low 12 bits, which spares an `ori`.
            self.li(scratch, (address & !0xfff) as i64);
            self.jirl(link, scratch, (address & 0xfff) as i64);
        }
    }

    /// Whether code can jump to `address`. If not, the assembler has an error.
    fn accepts_target(&mut self, address: u64) -> bool {
        if let Err(error) = require_la64(self.cpu, "a jump to an address") {
            self.fail(error);
        } else if !address.is_multiple_of(4) {
            self.fail(error!(Operand, "no instruction is at {address:#x}, which is not aligned"));
        }
        self.error.is_none()
    }

    /// Emits `recipe` for `symbol + addend`, on the registers that [`Recipe::expand`] takes.
    #[inline]
    pub(crate) fn expand(
        &mut self,
        recipe: Recipe,
        destination: Gpr,
        scratch: Gpr,
        symbol: SymbolId,
        addend: i64,
    ) {
        for (inst, relocation) in recipe.expand(destination, scratch) {
            if let Some(kind) = relocation {
                self.relocate(kind, symbol, addend);
            }
            self.word(inst.word());
        }
    }
}
