//! Instructions. The opcode's fields say what each operand must be.

use alloc::boxed::Box;

use super::Parser;
use crate::error::{Error, Result, error};
use crate::isa::alias::{Alias, OperandSource, PRINTED, UNPRINTED};
use crate::isa::{
    EncodeError, EncodeErrorKind, Field, Inst, MemoryKind, Opcode, Operand, Reg, RegClass, Rule,
};
use crate::module::RelocKind;
use crate::syntax::gnu::builder::FixupKind;
use crate::syntax::gnu::diagnostics::{Place, span};
use crate::syntax::gnu::expression::Value;
use crate::text;

pub(in crate::syntax) fn alias(mnemonic: &[u8]) -> Option<&'static Alias> {
    let mut aliases = PRINTED.iter().chain(&UNPRINTED);
    aliases.find(|alias| alias.mnemonic.as_bytes().eq_ignore_ascii_case(mnemonic))
}

/// An instruction as its operands are read.
struct Draft {
    opcode: Opcode,
    /// The operands so far, each in its field.
    bits: u32,
    /// The first operand that its field cannot hold. A fault of syntax in a later one is reported first.
    misfit: Option<Box<EncodeError>>,
    places: [Place; 4],
    /// How many fix-ups there were before this instruction.
    earlier_fixups: usize,
}

impl Draft {
    #[inline(always)]
    fn put(&mut self, index: usize, field: &Field, operand: Operand) {
        match field.encode(operand) {
            Ok(bits) => self.bits |= bits,
            Err(kind) if self.misfit.is_none() => {
                self.misfit = Some(misfit(kind, self.opcode, index, operand));
            }
            Err(_) => {}
        }
    }
}

#[cold]
fn misfit(
    kind: EncodeErrorKind,
    opcode: Opcode,
    index: usize,
    operand: Operand,
) -> Box<EncodeError> {
    Box::new(EncodeError::operand(kind, opcode, index, operand))
}

impl Parser<'_> {
    #[inline(always)]
    pub(super) fn instruction(&mut self, opcode: Opcode, start: Place) -> Result<()> {
        let mut draft = self.draft(opcode, start);
        let outcome = self.instruction_operands(&mut draft);
        self.complete(&draft, outcome)
    }

    pub(super) fn aliased(&mut self, alias: &Alias, start: Place) -> Result<()> {
        let mut draft = self.draft(alias.opcode, start);
        let outcome = self.alias_operands(alias, &mut draft);
        self.complete(&draft, outcome)
    }

    #[inline(always)]
    fn draft(&self, opcode: Opcode, start: Place) -> Draft {
        let earlier_fixups = self.builder.fixups.len();
        Draft { opcode, bits: 0, misfit: None, places: [start; 4], earlier_fixups }
    }

    #[inline(always)]
    fn instruction_operands(&mut self, draft: &mut Draft) -> Result<()> {
        for (index, field) in draft.opcode.fields().iter().enumerate() {
            if index > 0 && !self.cursor.eat(b',') {
                return Err(self.missing_operand(draft.opcode, index));
            }
            let place = self.cursor.place();
            if let Err(error) = self.operand(draft, index, field) {
                let is_missing = self.cursor.back_at(place).is_at_end_of_statement();
                return Err(if is_missing {
                    self.missing_operand(draft.opcode, index)
                } else {
                    error
                });
            }
        }
        if self.cursor.peek() == b',' {
            self.extra_operand(draft.opcode)?;
        }
        Ok(())
    }

    fn alias_operands(&mut self, alias: &Alias, draft: &mut Draft) -> Result<()> {
        let fields = alias.opcode.fields();
        let mut code = 0;
        for given in 0..alias.operand_count() {
            if given > 0 {
                self.cursor.expect(b',')?;
            }
            match alias.sources.iter().position(|&source| source == OperandSource::Given(given)) {
                Some(index) => self.operand(draft, index, &fields[index])?,
                None => code = self.bounded("the code", 0..=31)? as u8,
            }
        }
        for (source, field) in alias.sources.iter().zip(fields) {
            let number = match *source {
                OperandSource::Given(_) => continue,
                OperandSource::Numbered => code,
                OperandSource::Fixed(number) => number,
            };
            // Each such field is one plain span, with no scale or bias.
            draft.bits |= u32::from(number) << field.lsb();
        }
        Ok(())
    }

    #[inline(always)]
    fn operand(&mut self, draft: &mut Draft, index: usize, field: &Field) -> Result<()> {
        let place = self.cursor.place();
        draft.places[index] = place;
        if let Some(class) = field.class() {
            let Some(mut register) = self.register() else {
                return Err(self.not_a_register(draft.opcode, field));
            };
            if register.class() != class {
                register = self.in_other_class(register, class, place);
            }
            draft.put(index, field, register.into());
            return Ok(());
        }
        let number = if field.is_pc_relative() || self.cursor.peek() == b'%' {
            self.linked_operand(draft.opcode, index, field)?
        } else {
            let value = self.operand_expression()?;
            match value.known() {
                Some(number) => number,
                None => self.postpone(draft.opcode, index, value, place)?,
            }
        };
        draft.put(index, field, Operand::Imm(number));
        Ok(())
    }

    /// GCC writes `$fcsr0` to `$fcsr3` as `$r0` to `$r3`. Any other register of the wrong class stays wrong.
    #[cold]
    fn in_other_class(&self, register: Reg, class: RegClass, place: Place) -> Reg {
        let is_numbered = matches!(self.cursor.text_since(place), [b'$', b'r', b'0'..=b'9', ..]);
        match Reg::new(class, register.number()) {
            Some(fcsr) if class == RegClass::Fcsr && is_numbered => fcsr,
            _ => register,
        }
    }

    /// Reads a branch's target, or `%operator(expression)`. Returns what its field holds until the fix-up.
    #[inline(never)]
    fn linked_operand(&mut self, opcode: Opcode, index: usize, field: &Field) -> Result<i64> {
        let place = self.cursor.place();
        let mut relocation = None;
        let value = if self.cursor.peek() == b'%' {
            let (kind, value) = self.relocated(opcode)?;
            if index + 1 != opcode.fields().len() {
                return Err(self.spanning(misplaced(kind, opcode), place));
            }
            relocation = Some(kind);
            value
        } else if self.is_at_callee(opcode) {
            self.keeping_names(Self::operand_expression)?
        } else {
            self.operand_expression()?
        };
        let (kind, number) = match (relocation, value.known()) {
            (None, Some(offset)) => (FixupKind::NumericBranch, offset),
            (None, None) => (FixupKind::Branch(opcode), 0),
            (Some(RelocKind::B16 | RelocKind::B21 | RelocKind::B26), None)
                if field.is_pc_relative() =>
            {
                (FixupKind::Branch(opcode), 0)
            }
            (Some(kind), _) => (FixupKind::Relocation(kind), 0),
        };
        self.builder.fix_up(kind, value, place);
        Ok(number)
    }

    /// Whether the operand is one name, after `b` or `bl`. That is an address even if it is equated to a
    /// number, which after other branches is an offset.
    fn is_at_callee(&self, opcode: Opcode) -> bool {
        if !matches!(opcode, Opcode::B | Opcode::BL) {
            return false;
        }
        let mut ahead = self.cursor;
        !ahead.word_text().is_empty() && ahead.is_at_end_of_statement()
    }

    /// Leaves an immediate that depends on labels to the finisher. Returns a valid value for the meantime.
    #[cold]
    fn postpone(
        &mut self,
        opcode: Opcode,
        index: usize,
        value: Value,
        place: Place,
    ) -> Result<i64> {
        // Its labels must be known by now, though the distance between them may yet change.
        self.builder.symbols.forget_equated_values();
        self.builder.number_of(value).map_err(|error| self.spanning(error, place))?;
        self.builder.fix_up(FixupKind::Operand(index as u8), value, place);
        let range = opcode.fields()[index].range();
        // Until both ends of a bit string are known, it is as long as can be.
        let is_msb = opcode.rule() == Some(Rule::MsbNotBelowLsb) && index == 2;
        Ok(if is_msb { *range.end() } else { *range.start().max(&0) })
    }

    /// `%operator(expression)`
    fn relocated(&mut self, opcode: Opcode) -> Result<(RelocKind, Value)> {
        let start = self.cursor.place();
        self.cursor.advance(1);
        let name = self.cursor.word();
        let Some(kind) = self.relocation_operators.get_or_look_up(name, relocation_of) else {
            let error = error!(Syntax, "unknown operator `%{}`", text::excerpt(name.text));
            return Err(self.spanning(error, start));
        };
        if !kind.fits(opcode) {
            return Err(self.spanning(misplaced(kind, opcode), start));
        }
        self.cursor.expect(b'(')?;
        let value = match kind {
            RelocKind::CALL36 | RelocKind::CALL30 => self.symbolic_operand()?,
            _ => self.keeping_names(Self::operand_expression)?,
        };
        self.cursor.expect(b')')?;
        if matches!(self.cursor.peek(), b'+' | b'-') {
            return Ok((kind, value.plus(self.outer_addend(kind)?)));
        }
        Ok((kind, value))
    }

    /// What follows `%operator(expression)`. Only in the lowest bits of an address is it the same as inside.
    #[cold]
    fn outer_addend(&mut self, kind: RelocKind) -> Result<i64> {
        use RelocKind as R;
        let place = self.cursor.place();
        let addend = self.operand_expression()?;
        if ![R::PCALA_LO12, R::ABS_LO12, R::TLS_LE_LO12, R::TLS_LE_LO12_R].contains(&kind) {
            let error = error!(Operand, "{kind} cannot add to its result")
                .with_help("put the addend inside the parentheses");
            return Err(self.spanning(error, place));
        }
        self.number_now(addend, place)
    }

    /// GCC gives an offset of zero to the atomics that have none, and `add.d` can carry a TLS marker.
    #[inline(never)]
    fn extra_operand(&mut self, opcode: Opcode) -> Result<()> {
        use MemoryKind::*;
        self.cursor.advance(1);
        let place = self.cursor.place();
        if matches!(opcode, Opcode::ADD_D | Opcode::ADD_W) && self.cursor.peek() == b'%' {
            let (kind, value) = self.relocated(opcode)?;
            self.builder.fix_up(FixupKind::Relocation(kind), value, place);
            return Ok(());
        }
        let kind = opcode.memory().map(|memory| memory.kind());
        let is_atomic = opcode == Opcode::SC_Q
            || matches!(kind, Some(Rmw | RmwDb | LoadLinkedAcquire | StoreConditionalRelease));
        if is_atomic && self.operand_expression().is_ok_and(|offset| offset.known() == Some(0)) {
            return Ok(());
        }
        self.cursor.skip_statement();
        let count = opcode.fields().len();
        let error =
            error!(Operand, "`{}` takes {count} operands, and this is one more", opcode.syntax());
        Err(self.spanning(error, place))
    }

    /// Emits `draft` if its operands were `read` well. If anything fails, its fix-ups are taken back.
    #[inline(always)]
    fn complete(&mut self, draft: &Draft, read: Result<()>) -> Result<()> {
        let outcome = match read {
            Ok(()) => self.emit_draft(draft),
            Err(error) => Err(error),
        };
        if self.builder.fixups.len() > draft.earlier_fixups {
            match outcome {
                Ok(()) => self.builder.allow_widening(),
                Err(_) => self.builder.fixups.truncate(draft.earlier_fixups),
            }
        }
        outcome
    }

    #[inline(always)]
    fn emit_draft(&mut self, draft: &Draft) -> Result<()> {
        if let Some(misfit) = &draft.misfit {
            return Err(self.blame(**misfit, draft));
        }
        match Inst::from_fields(draft.opcode, draft.bits) {
            Ok(inst) if self.fixes_erratum => self.emit(inst.with_barrier().unwrap_or(inst)),
            Ok(inst) => self.emit(inst),
            Err(broken_rule) => Err(self.blame(broken_rule, draft)),
        }
    }

    #[inline(always)]
    pub(super) fn emit(&mut self, inst: Inst) -> Result<()> {
        inst.opcode().require(self.cpu)?;
        let offset = self.builder.instruction(inst)?;
        if !offset.is_multiple_of(4) {
            self.warn_of_misalignment();
        }
        Ok(())
    }

    #[cold]
    fn warn_of_misalignment(&mut self) {
        let warning = error!(Operand, "this instruction is not at a multiple of 4 bytes")
            .with_help("put `.p2align 2` before it");
        self.diagnostics.warn(warning.at(span(self.cursor.place(), 0)));
    }

    /// Points `error` at the operand that it is about.
    #[cold]
    fn blame(&self, error: EncodeError, draft: &Draft) -> Error {
        let Some(place) = error.operand_index().map(|index| draft.places[index]) else {
            return error.into();
        };
        let mut operands = self.cursor.text_since(place).split(|&byte| byte == b',');
        let len = operands.next().unwrap_or_default().trim_ascii_end().len();
        Error::from(error).at(span(place, len))
    }

    #[cold]
    fn missing_operand(&self, opcode: Opcode, given: usize) -> Error {
        if !self.cursor.is_at_end_of_statement() {
            return self.cursor.expected("`,`");
        }
        EncodeError::operand_count(opcode, given).into()
    }

    #[cold]
    fn not_a_register(&self, opcode: Opcode, field: &Field) -> Error {
        self.cursor
            .expected(format_args!("a register for {} of `{opcode}`", field.name()))
            .with_help(alloc::format!("it must be {field}"))
    }
}

/// The relocation that `%name` asks for.
fn relocation_of(name: &[u8]) -> Option<RelocKind> {
    if name == b"plt" {
        return Some(RelocKind::B26);
    }
    RelocKind::all().find(|kind| kind.operator().map(str::as_bytes) == Some(name))
}

#[cold]
fn misplaced(kind: RelocKind, opcode: Opcode) -> Error {
    let operator = kind.operator().unwrap_or_default();
    error!(Operand, "`%{operator}` does not apply to this operand of `{opcode}`")
}
