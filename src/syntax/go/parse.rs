//! Reads instructions in Go's syntax.

use alloc::vec::Vec;

use super::{G, Slot, form};
use crate::error::{Result, error};
use crate::isa::go::As;
use crate::isa::{Cpu, Gpr, Opcode, Operand};
use crate::syntax::cursor::{Cursor, Placed, encode};
use crate::syntax::unknown_mnemonic;
use crate::text;

pub(in crate::syntax) fn line(line: &[u8], cpu: Cpu) -> Result<Vec<u32>> {
    let mut words = Vec::new();
    Cursor::new(line, b"//")
        .statements(|cursor| statement(cursor, cpu).map(|word| words.push(word)))?;
    Ok(words)
}

fn statement(cursor: &mut Cursor<'_>, cpu: Cpu) -> Result<u32> {
    let (start, name) = (cursor.place(), cursor.word());
    let mnemonic = As::from_name(name)
        .ok_or_else(|| unknown_mnemonic(name, As::all().map(As::name)).at(cursor.since(start)))?;
    if mnemonic == As::AWORD {
        return cursor.expect(b'$').and_then(|()| cursor.word_value());
    }
    let Some((opcode, slots)) = mnemonic.opcode().and_then(|opcode| Some((opcode, form(opcode)?)))
    else {
        return Err(error!(
            Unsupported,
            "`{mnemonic}`: in Go's syntax, only the atomics and DBAR are supported"
        ));
    };
    let mut operands: Vec<Placed> = alloc::vec![(Operand::Imm(0), 0..0); opcode.fields().len()];
    if opcode != Opcode::DBAR || !cursor.is_at_end_of_statement() {
        for (position, &slot) in slots.iter().enumerate() {
            if position > 0 {
                cursor.expect(b',')?;
            }
            operand(cursor, slot, &mut operands)?;
        }
    }
    encode(opcode, &operands, cpu)
}

fn operand(cursor: &mut Cursor<'_>, slot: Slot, operands: &mut [Placed]) -> Result<()> {
    let start = cursor.place();
    match slot {
        Slot::Register(index) => operands[index] = register(cursor)?,
        Slot::Immediate(index) => {
            cursor.expect(b'$')?;
            operands[index] = (cursor.integer()?.into(), cursor.since(start));
        }
        Slot::Address(index) | Slot::Displaced(index) => {
            let offset = if cursor.peek() == Some(b'(') { 0 } else { cursor.integer()? };
            match slot {
                Slot::Displaced(_) => operands[index + 1] = (offset.into(), cursor.since(start)),
                _ if offset != 0 => {
                    return Err(
                        error!(Operand, "this instruction takes no offset").at(cursor.since(start))
                    );
                }
                _ => {}
            }
            cursor.expect(b'(')?;
            operands[index] = register(cursor)?;
            cursor.expect(b')')?;
        }
    }
    Ok(())
}

fn register(cursor: &mut Cursor<'_>) -> Result<Placed> {
    let (start, name) = (cursor.place(), cursor.word());
    let register = match name {
        b"" => return Err(cursor.expected("a register")),
        b"g" | b"G" => Gpr::new(G as u8),
        [b'R' | b'r', digits @ ..] => {
            core::str::from_utf8(digits).ok().and_then(|digits| Gpr::new(digits.parse().ok()?))
        }
        _ => None,
    };
    let wrong = || {
        error!(Operand, "`{}` is not a general register", text::excerpt(name))
            .with_help("they are R0 to R31, and g")
    };
    register
        .map(|register| (register.into(), cursor.since(start)))
        .ok_or_else(|| wrong().at(cursor.since(start)))
}
