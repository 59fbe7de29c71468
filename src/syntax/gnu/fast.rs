//! A fast lane for what most of a large file is: an instruction with plain operands, alone on its line
//! but for a comment.
//!
//! It knows no spellings of its own. It remembers what the general lookups said of each token, and at
//! the first thing it does not expect it leaves the whole statement to the general path.

use alloc::boxed::Box;

use super::assembler::Assembler;
use super::chunk::StretchKind;
use super::cursor::{Place, is_in_name};
use super::expr::Value;
use super::fixup::{Fixup, FixupKind};
use crate::emit::branch::opposite;
use crate::isa::{Field, Inst, Opcode, Operand, Reg};

/// How much text the lane looks at. It leaves a longer line, and the end of the file, alone.
const WINDOW: usize = 128;
/// Reads may start anywhere in the window.
type Window = [u8; WINDOW + 16];

const SLOTS: usize = 1024;

/// Tokens with their meanings. A token is its bytes as a number, which is never 0.
pub(super) struct Tokens {
    mnemonics: [(u128, Opcode); SLOTS],
    registers: [(u64, Reg); SLOTS],
}

impl Tokens {
    pub(super) fn new() -> Box<Self> {
        Box::new(Self {
            mnemonics: [(0, Opcode::B); SLOTS],
            registers: [(0, crate::isa::Gpr::ZERO.into()); SLOTS],
        })
    }
}

fn slot(token: u64) -> usize {
    (token.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOTS.ilog2())) as usize
}

struct Line<'a> {
    text: &'a Window,
    at: usize,
}

impl<'a> Line<'a> {
    #[inline(always)]
    fn peek(&self) -> u8 {
        self.text[self.at % WINDOW]
    }

    /// With `at += usize::from(is_next)`, rustc 1.95 miscompiles this: its `SimplifyComparisonIntegral`
    /// pass deletes the comparison once the caller branches on it.
    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == byte;
        if is_next {
            self.at += 1;
        }
        is_next
    }

    #[inline(always)]
    fn skip_blank(&mut self) {
        self.at += usize::from(matches!(self.peek(), b' ' | b'\t'));
    }

    /// Up to eight bytes, ending before a blank, a comma, a line's end or an operator below `-`. Returns
    /// them with their number.
    #[inline(always)]
    fn eight(&mut self) -> (u64, usize) {
        const EACH: u64 = u64::MAX / 255;
        let bytes = u64::from_le_bytes(
            self.text[self.at % WINDOW..][..8].try_into().expect("eight bytes were taken"),
        );
        let ends = bytes.wrapping_sub(EACH * u64::from(b'-')) & !bytes & EACH << 7;
        let len = ends.trailing_zeros() as usize / 8;
        self.at += len;
        (if ends == 0 { bytes } else { bytes & (ends ^ (ends - 1)) >> 8 }, len)
    }

    #[inline(always)]
    fn opcode(&mut self, tokens: &mut Tokens) -> Option<Opcode> {
        let (low, len) = self.eight();
        let high = if len == 8 { self.eight().0 } else { 0 };
        let token = u128::from(high) << 64 | u128::from(low);
        let entry = &mut tokens.mnemonics[slot(low ^ high.rotate_left(29))];
        if entry.0 != token || len == 0 {
            *entry = (token, Opcode::from_mnemonic(&self.text[..self.at])?);
        }
        matches!(self.peek(), b' ' | b'\t').then_some(entry.1)
    }

    #[inline(always)]
    fn register(&mut self, tokens: &mut Tokens) -> Option<Reg> {
        let (token, len) = self.eat(b'$').then(|| self.eight())?;
        let entry = &mut tokens.registers[slot(token)];
        if entry.0 != token || len == 0 {
            *entry = (token, Reg::from_bare_name(&token.to_le_bytes()[..len])?);
        }
        Some(entry.1)
    }

    /// With a leading zero it would be octal.
    #[inline(always)]
    fn decimal(&mut self) -> Option<i64> {
        let is_negative = self.eat(b'-');
        let first = self.peek();
        let start = self.at;
        let mut number = 0;
        while self.peek().is_ascii_digit() && self.at < start + 10 {
            number = number * 10 + i64::from(self.peek() - b'0');
            self.at += 1;
        }
        (self.at == start + 1 || self.at > start && first != b'0').then_some(if is_negative {
            -number
        } else {
            number
        })
    }

    /// A label of the kind that compilers make.
    #[inline(always)]
    fn local_label(&mut self) -> Option<(&'a [u8], usize)> {
        let start = self.at;
        let rest = self.text.get(self.at..WINDOW).filter(|rest| rest.starts_with(b".L"))?;
        self.at += rest.iter().position(|&byte| !is_in_name(byte))?;
        Some((&rest[..self.at - start], start))
    }

    /// Moves over any comment, and tells whether the line then ends.
    #[inline(always)]
    fn reach_end(&mut self) -> bool {
        let is_end = |byte: u8| matches!(byte, b'\n' | b'\r');
        if self.at < WINDOW && is_end(self.peek()) {
            return true;
        }
        let rest = self.text.get(self.at..WINDOW).unwrap_or_default();
        let first = rest.iter().find(|&&byte| !matches!(byte, b' ' | b'\t'));
        let end = rest.iter().position(|&byte| is_end(byte));
        match end.filter(|_| first.is_some_and(|&first| first == b'#' || is_end(first))) {
            Some(len) => {
                self.at += len;
                true
            }
            None => false,
        }
    }
}

impl<'a> Assembler<'a> {
    /// Takes statements for as long as they are plain.
    pub(super) fn fast_lane(&mut self) {
        let is_open = self.stop.is_none()
            && !self.macros.hides_opcode
            && !self.lines.has_pending_row()
            && self.purpose == super::Purpose::Object;
        let chunk = self.chunks.current();
        if !is_open
            || chunk.reserved.is_some()
            || !chunk.bytes.len().is_multiple_of(4)
            || self.module.section_mut(chunk.section).align < 4
        {
            return;
        }
        let mut tokens = self.tokens.take().unwrap_or_else(Tokens::new);
        let start = self.cursor.rest();
        let mut rest = self.cursor.rest();
        while let Some(text) = rest.first_chunk() {
            let mut line = Line { text, at: 0 };
            let place = self.cursor.place() + (start.len() - rest.len()) as Place;
            let taken = if line.peek() == b'.' {
                self.plain_label(&mut line, place)
            } else {
                self.plain_instruction(&mut line, place, &mut tokens)
            };
            if taken.is_none() {
                break;
            }
            line.eat(b'\r');
            line.eat(b'\n');
            line.skip_blank();
            rest = &rest[line.at.min(WINDOW)..];
        }
        self.cursor.advance(start.len() - rest.len());
        self.tokens = Some(tokens);
    }

    #[inline(always)]
    fn plain_label(&mut self, line: &mut Line<'a>, place: Place) -> Option<()> {
        let (name, _) = line.local_label()?;
        (line.eat(b':') && line.reach_end()).then(|| self.label(name, false, place).ok())?
    }

    #[inline(always)]
    fn plain_instruction(
        &mut self,
        line: &mut Line<'a>,
        place: Place,
        tokens: &mut Tokens,
    ) -> Option<()> {
        let opcode = line.opcode(tokens)?;
        let mut bits = 0;
        let mut target = None;
        let fields: &[Field] = opcode.fields();
        for (index, field) in fields.iter().enumerate() {
            if index > 0 && !line.eat(b',') {
                return None;
            }
            line.skip_blank();
            match field.class() {
                Some(_) => bits |= field.encode(Operand::Reg(line.register(tokens)?)).ok()?,
                None if field.is_pc_relative() => target = Some(line.local_label()?),
                None => bits |= field.encode(Operand::Imm(line.decimal()?)).ok()?,
            }
        }
        let inst = Inst::from_fields(opcode, bits)
            .filter(|_| line.reach_end() && opcode.require(self.options.cpu).is_ok())?;
        match target {
            None => self.chunks.current().bytes.extend_from_slice(&inst.word().to_le_bytes()),
            Some((name, offset)) => self.plain_branch(inst, name, place + offset as Place)?,
        }
        Some(())
    }

    fn plain_branch(&mut self, inst: Inst, target: &'a [u8], place: Place) -> Option<()> {
        let sym = self.symbols.named(target, place);
        let fixup = self.fixups.len() as u32;
        self.symbols.equate(sym).is_none().then_some(())?;
        self.symbols[sym].is_used = true;
        self.fixups.push(Fixup {
            position: self.chunks.position(),
            kind: FixupKind::Branch,
            value: Value::symbol(sym),
            place,
        });
        self.chunks.current().bytes.extend_from_slice(&inst.word().to_le_bytes());
        if opposite(inst.opcode()).is_some() {
            self.chunks.stretch(4, StretchKind::Branch(fixup));
        }
        Some(())
    }
}
