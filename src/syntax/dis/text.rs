//! The text of an instruction in GNU syntax: what `Inst` displays, only faster.
//!
//! The spelling comes from `Inst::spelling` and from how registers display, not from here.

use alloc::format;

use super::buffer::Buffer;
use crate::isa::{Inst, Operand, Reg, RegClass};

pub(super) struct GnuText {
    /// By class and number: the name with a separator after it, and their length.
    registers: [[([u8; 8], u8); 32]; RegClass::ALL.len()],
}

const SEPARATOR: &str = ", ";

impl GnuText {
    pub(super) fn new() -> Self {
        let mut registers = [[([0; 8], 0); 32]; RegClass::ALL.len()];
        for class in RegClass::ALL {
            for register in (0..).map_while(|number| Reg::new(class, number)) {
                let text = format!("{register}{SEPARATOR}");
                let (bytes, len) = &mut registers[class as usize][usize::from(register.number())];
                bytes[..text.len()].copy_from_slice(text.as_bytes());
                *len = text.len() as u8;
            }
        }
        Self { registers }
    }

    #[inline]
    pub(super) fn write(&self, inst: Inst, buffer: &mut Buffer) {
        let (mnemonic, operands) = inst.spelling(true);
        buffer.push(mnemonic);
        let mut end = buffer.len();
        buffer.push(" ");
        for operand in operands {
            match operand {
                Operand::Reg(Reg { class, number }) => {
                    let (bytes, len) = &self.registers[class as usize][usize::from(number)];
                    buffer.push_prefix(bytes, usize::from(*len));
                }
                Operand::Imm(value) => {
                    buffer.decimal(value);
                    buffer.push(SEPARATOR);
                }
            }
            end = buffer.len() - SEPARATOR.len();
        }
        buffer.0.truncate(end);
    }
}
