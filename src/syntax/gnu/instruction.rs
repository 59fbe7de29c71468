//! Instructions. The opcode's fields say what each operand must be.

use smallvec::SmallVec;

use super::assembler::Assembler;
use super::chunk::{StretchKind, no_contents};
use super::cursor::Place;
use super::expr::Value;
use super::fixup::{Fixup, FixupKind};
use crate::emit::branch::opposite;
use crate::error::{Error, Result, error};
use crate::isa::alias::{Alias, PRINTED, Source, UNPRINTED};
use crate::isa::{EncodeError, Field, Gpr, Inst, MemoryKind, Opcode, Operand, Reg, RegClass};
use crate::module::RelocKind;
use crate::syntax::unknown_mnemonic;
use crate::text;

pub(in crate::syntax) fn alias(mnemonic: &[u8]) -> Option<&'static Alias> {
    PRINTED
        .iter()
        .chain(&UNPRINTED)
        .find(|alias| alias.mnemonic.as_bytes().eq_ignore_ascii_case(mnemonic))
}

/// An instruction's operands as they are read.
struct Operands {
    values: [Operand; 4],
    places: [Place; 4],
    /// The fix-ups for those that are not known yet, whose values are the least valid ones so far.
    pending: SmallVec<[(FixupKind, Value, Place); 1]>,
}

impl Operands {
    fn new(place: Place) -> Self {
        Self { values: [Operand::Imm(0); 4], places: [place; 4], pending: SmallVec::new() }
    }
}

impl<'a> Assembler<'a> {
    #[inline]
    pub(super) fn instruction(&mut self, mnemonic: &'a [u8], start: Place) -> Result<()> {
        let Some(opcode) = Opcode::from_mnemonic(mnemonic) else {
            return self.other_instruction(mnemonic, start);
        };
        let mut operands = Operands::new(start);
        for (index, field) in opcode.fields().iter().enumerate() {
            if index > 0 && !self.cursor.eat(b',') || self.cursor.is_at_end_of_statement() {
                return Err(self.missing_operand(opcode, index));
            }
            self.operand(opcode, index, field, &mut operands)?;
        }
        if self.cursor.peek() == b',' {
            self.extra_operand(opcode, &mut operands)?;
        }
        self.emit_operands(opcode, &operands)
    }

    fn other_instruction(&mut self, mnemonic: &'a [u8], start: Place) -> Result<()> {
        if let Some(alias) = alias(mnemonic) {
            return self.aliased(alias, start);
        }
        self.pseudo(mnemonic).unwrap_or_else(|| {
            let aliases = PRINTED.iter().chain(&UNPRINTED).map(|alias| alias.mnemonic);
            let known = Opcode::all()
                .map(Opcode::mnemonic)
                .chain(aliases)
                .chain(super::pseudo::mnemonics());
            Err(unknown_mnemonic(mnemonic, known)
                .at(start as usize..start as usize + mnemonic.len()))
        })
    }

    fn aliased(&mut self, alias: &Alias, start: Place) -> Result<()> {
        let fields = alias.opcode.fields();
        let mut operands = Operands::new(start);
        for given in 0..alias.operand_count() {
            if given > 0 {
                self.cursor.expect(b',')?;
            }
            match alias.sources.iter().position(|&source| source == Source::Given(given)) {
                Some(index) => self.operand(alias.opcode, index, &fields[index], &mut operands)?,
                None => operands.values = [Gpr(self.bounded("the code", 0..=31)? as u8).into(); 4],
            }
        }
        for ((value, source), field) in operands.values.iter_mut().zip(alias.sources).zip(fields) {
            if let Source::Fixed(number) = *source {
                *value = if field.class().is_some() {
                    Gpr(number).into()
                } else {
                    Operand::Imm(number.into())
                };
            }
        }
        self.emit_operands(alias.opcode, &operands)
    }

    #[inline]
    fn operand(
        &mut self,
        opcode: Opcode,
        index: usize,
        field: &Field,
        operands: &mut Operands,
    ) -> Result<()> {
        let place = self.cursor.place();
        operands.places[index] = place;
        operands.values[index] = match field.class() {
            Some(class) => {
                let before = self.cursor;
                match self.register().ok_or_else(|| self.not_a_register(opcode, field))? {
                    // GCC writes `$fcsr0` to `$fcsr3` as `$r0` to `$r3`.
                    reg if class == RegClass::Fcsr
                        && matches!(before.rest(), [b'$', b'r', b'0'..=b'9', ..]) =>
                    {
                        Reg::new(class, reg.number()).unwrap_or(reg).into()
                    }
                    reg => reg.into(),
                }
            }
            None => {
                let (relocation, value) = if self.cursor.peek() == b'%' {
                    self.relocated(opcode)?
                } else if field.is_pc_relative() && self.is_at_callee(opcode) {
                    (None, self.keeping_names(Self::operand_expression)?)
                } else {
                    (None, self.operand_expression()?)
                };
                match (relocation, value.known()) {
                    (None, Some(number)) if !field.is_pc_relative() => Operand::Imm(number),
                    _ => self.postpone((opcode, index, field), relocation, value, operands)?,
                }
            }
        };
        Ok(())
    }

    /// Whether the operand is one name, after `b` or `bl`. That is an address even if it is equated to a
    /// number, which after other branches is an offset.
    fn is_at_callee(&self, opcode: Opcode) -> bool {
        let mut ahead = self.cursor;
        matches!(opcode, Opcode::B | Opcode::BL)
            && !ahead.word().is_empty()
            && ahead.is_at_end_of_statement()
    }

    /// Where only a register can stand, it needs no `$`.
    #[inline]
    pub(super) fn register(&mut self) -> Option<Reg> {
        let word = self.cursor.peek_word();
        Reg::from_bare_name(word.strip_prefix(b"$").unwrap_or(word))
            .inspect(|_| self.cursor.advance(word.len()))
    }

    fn postpone(
        &mut self,
        (opcode, index, field): (Opcode, usize, &Field),
        relocation: Option<RelocKind>,
        value: Value,
        operands: &mut Operands,
    ) -> Result<Operand> {
        let place = operands.places[index];
        let kind = match (relocation, value.known()) {
            (Some(kind), _) if index + 1 != opcode.fields().len() => {
                return Err(misplaced(kind, opcode).at(self.cursor.since(place)));
            }
            (Some(RelocKind::B16 | RelocKind::B21 | RelocKind::B26) | None, None)
                if field.is_pc_relative() =>
            {
                FixupKind::Branch
            }
            (Some(kind), _) => FixupKind::Relocation(kind),
            (None, Some(_)) => FixupKind::NumericBranch,
            (None, None) => {
                // Its labels must be known by now, though the distance between them may yet change.
                self.symbols.round += 1;
                self.number_of(value).map_err(|error| error.at(self.cursor.since(place)))?;
                FixupKind::Operand(index as u8)
            }
        };
        operands.pending.push((kind, value, place));
        Ok(Operand::Imm(match kind {
            FixupKind::NumericBranch => value.addend,
            // Until both ends of a bit string are known, it is as long as can be.
            _ if field.name().starts_with("msb") => *field.range().end(),
            _ => *field.range().start().max(&0),
        }))
    }

    /// `%operator(expression)`
    fn relocated(&mut self, opcode: Opcode) -> Result<(Option<RelocKind>, Value)> {
        let start = self.cursor.place();
        self.cursor.advance(1);
        let name = self.cursor.word();
        let kind = RelocKind::all()
            .find(|kind| kind.operator().map(str::as_bytes) == Some(name))
            .or((name == b"plt").then_some(RelocKind::B26));
        let kind = kind.ok_or_else(|| {
            error!(Syntax, "unknown operator `%{}`", text::excerpt(name))
                .at(self.cursor.since(start))
        })?;
        if !kind.fits(opcode) {
            return Err(misplaced(kind, opcode).at(self.cursor.since(start)));
        }
        self.cursor.expect(b'(')?;
        let value = match kind {
            RelocKind::CALL36 => self.symbolic_operand()?.0,
            _ => self.keeping_names(Self::operand_expression)?,
        };
        self.cursor.expect(b')').map(|()| (Some(kind), value))
    }

    /// GCC gives an offset of zero to the atomics that have none, and `add.d` can carry a TLS marker.
    fn extra_operand(&mut self, opcode: Opcode, operands: &mut Operands) -> Result<()> {
        use MemoryKind::*;
        let is_atomic = opcode == Opcode::SC_Q
            || opcode.memory().is_some_and(|memory| {
                matches!(memory.kind(), Rmw | RmwDb | LoadLinkedAcquire | StoreConditionalRelease)
            });
        self.cursor.advance(1);
        let place = self.cursor.place();
        if opcode == Opcode::ADD_D && self.cursor.peek() == b'%' {
            let (kind, value) = self.relocated(opcode)?;
            operands.pending.extend(kind.map(|kind| (FixupKind::Relocation(kind), value, place)));
            return Ok(());
        }
        if is_atomic && self.operand_expression().is_ok_and(|offset| offset.known() == Some(0)) {
            return Ok(());
        }
        self.cursor.skip_statement();
        let error = error!(
            Operand,
            "`{}` takes {} operands, and this is one more",
            opcode.syntax(),
            opcode.fields().len()
        );
        Err(error.at(self.cursor.since(place)))
    }

    #[inline]
    fn emit_operands(&mut self, opcode: Opcode, operands: &Operands) -> Result<()> {
        let inst = Inst::new(opcode, &operands.values[..opcode.fields().len()])
            .map_err(|error| self.blame(error, operands))?;
        let first_fixup = self.fixups.len() as u32;
        for &(kind, value, place) in &operands.pending {
            self.fixups.push(Fixup { position: self.chunks.position(), kind, value, place });
        }
        self.emit(inst).inspect_err(|_| self.fixups.truncate(first_fixup as usize))?;
        if matches!(operands.pending[..], [(FixupKind::Branch, ..)]) && opposite(opcode).is_some() {
            self.chunks.stretch(4, StretchKind::Branch(first_fixup));
        }
        Ok(())
    }

    #[inline]
    pub(super) fn emit(&mut self, inst: Inst) -> Result<()> {
        inst.opcode().require(self.options.cpu)?;
        self.place_pending_row();
        let chunk = self.chunks.current();
        if chunk.reserved.is_some() {
            return Err(no_contents());
        }
        chunk.bytes.extend_from_slice(&inst.word().to_le_bytes());
        let section = chunk.section;
        let is_aligned = chunk.bytes.len().is_multiple_of(4);
        let section = self.module.section_mut(section);
        section.align = section.align.max(4);
        if !is_aligned {
            self.warn_of_misalignment();
        }
        Ok(())
    }

    #[cold]
    fn warn_of_misalignment(&mut self) {
        let place = self.cursor.place() as usize;
        self.warn(
            error!(Operand, "this instruction is not at a multiple of 4 bytes")
                .with_help("put `.p2align 2` before it")
                .at(place..place),
        );
    }

    #[cold]
    fn blame(&self, error: EncodeError, operands: &Operands) -> Error {
        let Some(place) = error.operand_index().map(|index| operands.places[index]) else {
            return error.into();
        };
        let text =
            self.cursor.text_since(place).split(|&byte| byte == b',').next().unwrap_or_default();
        Error::from(error).at(place as usize..place as usize + text.trim_ascii_end().len())
    }

    #[cold]
    fn missing_operand(&self, opcode: Opcode, given: usize) -> Error {
        if !self.cursor.is_at_end_of_statement() {
            return self.cursor.expected("`,`");
        }
        Inst::new(opcode, &[Operand::Imm(0); 4][..given])
            .map_or_else(Error::from, |_| self.cursor.expected("an operand"))
    }

    #[cold]
    fn not_a_register(&self, opcode: Opcode, field: &Field) -> Error {
        self.cursor
            .expected(format_args!("a register for {} of `{opcode}`", field.name()))
            .with_help(alloc::format!("it must be {field}"))
    }
}

fn misplaced(kind: RelocKind, opcode: Opcode) -> Error {
    error!(
        Operand,
        "`%{}` does not apply to this operand of `{opcode}`",
        kind.operator().unwrap_or_default()
    )
}
