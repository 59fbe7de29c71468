//! Reads instructions in GNU syntax.

use alloc::vec::Vec;

use crate::emit::constant;
use crate::error::{Result, error};
use crate::isa::alias::{Alias, PRINTED, Source, UNPRINTED};
use crate::isa::{Cpu, Gpr, MemoryKind, Opcode, Operand, Reg, RegClass};
use crate::syntax::cursor::{Cursor, Placed, encode};
use crate::syntax::unknown_mnemonic;
use crate::text;

pub(in crate::syntax) fn line(line: &[u8], cpu: Cpu) -> Result<Vec<u32>> {
    let mut words = Vec::new();
    Cursor::new(line, b"#").statements(|cursor| statement(cursor, cpu, &mut words))?;
    Ok(words)
}

pub(in crate::syntax) fn alias(mnemonic: &[u8]) -> Option<&'static Alias> {
    PRINTED
        .iter()
        .chain(&UNPRINTED)
        .find(|alias| alias.mnemonic.as_bytes().eq_ignore_ascii_case(mnemonic))
}

fn statement(cursor: &mut Cursor<'_>, cpu: Cpu, words: &mut Vec<u32>) -> Result<()> {
    let (start, mnemonic) = (cursor.place(), cursor.word());
    match (Opcode::from_mnemonic(mnemonic), alias(mnemonic), &mnemonic.to_ascii_lowercase()[..]) {
        (Some(opcode), ..) => {
            words.push(encode(opcode, without_zero_offset(opcode, &operands(cursor)?), cpu)?)
        }
        (_, Some(alias), _) => {
            words.push(encode(alias.opcode, &expanded(alias, &operands(cursor)?)?, cpu)?)
        }
        (.., b".word") => words.push(cursor.word_value()?),
        (.., b"li.w") => {
            load_constant(cursor, words, |cursor| Ok(cursor.word_value()?.cast_signed().into()))?
        }
        (.., b"li.d") => load_constant(cursor, words, Cursor::integer)?,
        (.., b"") => return Err(cursor.expected("a mnemonic")),
        _ => {
            let aliases = PRINTED.iter().chain(&UNPRINTED).map(|alias| alias.mnemonic);
            let known = Opcode::all().map(Opcode::mnemonic).chain(aliases).chain(["li.w", "li.d"]);
            return Err(unknown_mnemonic(mnemonic, known).at(cursor.since(start)));
        }
    }
    Ok(())
}

fn operands(cursor: &mut Cursor<'_>) -> Result<Vec<Placed>> {
    let mut operands = Vec::new();
    let mut has_more = !cursor.is_at_end_of_statement();
    while has_more {
        let start = cursor.place();
        operands.push((operand(cursor)?, cursor.since(start)));
        has_more = cursor.eat(b',');
    }
    Ok(operands)
}

/// No operand here can be a symbol, so a register needs no `$`.
fn operand(cursor: &mut Cursor<'_>) -> Result<Operand> {
    let start = cursor.place();
    if !cursor.eat(b'$') && !cursor.peek().is_some_and(|byte| byte.is_ascii_alphabetic()) {
        return cursor.integer().map(Operand::Imm);
    }
    let name = cursor.word();
    Reg::from_bare_name(name).map(Operand::Reg).ok_or_else(|| {
        let error = error!(Syntax, "`{}` is not a register", text::excerpt(name));
        error
            .with_help("registers have names such as $a0, $r4, $fa0, $vr0 and $fcc0")
            .at(cursor.since(start))
    })
}

/// GCC gives an offset of zero to the atomics that have none.
fn without_zero_offset(opcode: Opcode, operands: &[Placed]) -> &[Placed] {
    use MemoryKind::*;
    let is_atomic = opcode.memory().is_some_and(|memory| {
        matches!(memory.kind(), Rmw | RmwDb | LoadLinkedAcquire | StoreConditionalRelease)
            || opcode == Opcode::SC_Q
    });
    match operands {
        [rest @ .., (Operand::Imm(0), _)] if is_atomic && rest.len() == opcode.fields().len() => {
            rest
        }
        _ => operands,
    }
}

fn expanded(alias: &Alias, given: &[Placed]) -> Result<Vec<Placed>> {
    if given.len() != alias.operand_count() {
        return Err(error!(
            Operand,
            "`{}` takes {} operand(s), not {}",
            alias.mnemonic,
            alias.operand_count(),
            given.len()
        ));
    }
    let sources = alias.sources.iter().zip(alias.opcode.fields());
    let operand = |(&source, field): (&Source, &crate::isa::Field)| match (source, given.first()) {
        (Source::Given(index), _) => Ok(given[index].clone()),
        (Source::Fixed(number), _) => Ok((
            if field.class().is_some() { Gpr(number).into() } else { Operand::Imm(number.into()) },
            0..0,
        )),
        (Source::Numbered, Some((Operand::Imm(number @ 0..32), span))) => {
            Ok((Gpr(*number as u8).into(), span.clone()))
        }
        (Source::Numbered, _) => Err(error!(
            Operand,
            "the operand of `{}` must be an integer from 0 to 31", alias.mnemonic
        )),
    };
    sources.map(operand).collect()
}

fn load_constant<'a>(
    cursor: &mut Cursor<'a>,
    words: &mut Vec<u32>,
    value: fn(&mut Cursor<'a>) -> Result<i64>,
) -> Result<()> {
    let start = cursor.place();
    let Operand::Reg(Reg { class: RegClass::Gpr, number }) = operand(cursor)? else {
        return Err(
            error!(Operand, "a constant is loaded into a general register").at(cursor.since(start))
        );
    };
    cursor.expect(b',')?;
    words.extend(constant::load(Gpr(number), value(cursor)?).map(|inst| inst.word()));
    Ok(())
}
