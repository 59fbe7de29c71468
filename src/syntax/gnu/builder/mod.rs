//! The object so far: bytes, symbols, and notes of all that must wait until the file has been read.

pub(super) mod evaluate;
pub(super) mod fragments;
pub(super) mod frames;
pub(super) mod lines;
pub(super) mod numbers;
pub(super) mod sections;
pub(super) mod symbols;

use alloc::string::String;
use alloc::vec::Vec;

use super::budget::Budget;
use super::diagnostics::Place;
use super::expression::{Node, Operator, Sym, Term, Value};
use crate::emit::branch::opposite;
use crate::emit::constant::nop;
use crate::error::Result;
use crate::isa::{Inst, Opcode};
use crate::module::{RelocKind, SectionFlags};
use fragments::{Alignment, Fill, Fragments, Pattern, Position, Tail};
use frames::Frames;
use lines::Lines;
use sections::Sections;
use symbols::{Definition, Symbols};

pub(super) struct Builder<'a> {
    pub(super) sections: Sections<'a>,
    pub(super) fragments: Fragments,
    pub(super) symbols: Symbols<'a>,
    pub(super) nodes: Vec<Node>,
    pub(super) fixups: Vec<Fixup>,
    pub(super) assumptions: Vec<Assumption>,
    pub(super) frames: Frames,
    pub(super) lines: Lines,
    pub(super) comments: Vec<(Position, String)>,
    pub(super) budget: Budget,
    /// The bytes of a pointer.
    pub(super) address_size: u8,
}

/// Bytes that depend on a symbol. The finisher fills them in, or leaves them to the linker as a relocation.
#[derive(Clone, Copy)]
pub(super) struct Fixup {
    pub(super) position: Position,
    pub(super) kind: FixupKind,
    pub(super) value: Value,
    pub(super) place: Place,
}

#[derive(Clone, Copy)]
pub(super) enum FixupKind {
    /// An integer of so many bytes.
    Data(u8),
    Leb128 {
        is_signed: bool,
    },
    /// The instruction's operand of this index.
    Operand(u8),
    /// The last operand of an instruction that counts from its own address.
    Branch(Opcode),
    /// A branch whose offset is written as a number. It is only checked.
    NumericBranch,
    Relocation(RelocKind),
    /// `.reloc`. Its offset is the value of the fix-up before it, which has the kind `ExplicitOffset`.
    Explicit(RelocKind),
    ExplicitOffset,
}

/// A distance between labels that was needed at once. Layout must not change it.
pub(super) struct Assumption {
    pub(super) value: Value,
    pub(super) number: i64,
    pub(super) place: Place,
}

impl<'a> Builder<'a> {
    /// For a file of `source_len` bytes.
    pub(super) fn new(source_len: usize) -> Self {
        let mut builder = Self {
            sections: Sections::default(),
            fragments: Fragments::default(),
            symbols: Symbols::default(),
            nodes: Vec::new(),
            fixups: Vec::new(),
            assumptions: Vec::new(),
            frames: Frames::default(),
            lines: Lines::default(),
            comments: Vec::new(),
            budget: Budget::new(source_len),
            address_size: 8,
        };
        // Room that is never used costs nothing, while a small vector that grows touches each page twice.
        let records = (source_len / 64).min(1 << 16);
        builder.fixups.reserve(records);
        builder.fragments.all.reserve(records);
        builder.frames.rules.reserve(records);
        builder.symbols.reserve(records);
        let text = builder.sections.plain(".text", SectionFlags::default());
        builder.sections.enter(text, 0, &mut builder.fragments);
        builder.fragments.subsections[0].bytes.reserve(16 * records);
        builder
    }

    /// Every loop that makes records calls this on each turn.
    #[inline(always)]
    pub(super) fn tick(&mut self) -> Result<()> {
        if self.budget.tick() { self.check_size() } else { Ok(()) }
    }

    #[cold]
    pub(super) fn check_size(&self) -> Result<()> {
        self.fragments.check_size()?;
        let records = self.symbols.len()
            + self.nodes.len()
            + self.fixups.len()
            + self.assumptions.len()
            + self.comments.len()
            + self.fragments.record_count()
            + self.lines.record_count()
            + self.frames.record_count();
        self.budget.check_records(records)
    }

    #[inline]
    pub(super) fn combined(
        &mut self,
        operator: Operator,
        left: Value,
        right: Value,
    ) -> Result<Value> {
        if let Some(folded) = left.folded(operator, right)? {
            return Ok(folded);
        }
        self.tick()?;
        self.nodes.push(Node { operator, left, right });
        Ok(Value { term: Term::Node(self.nodes.len() as u32 - 1), addend: 0 })
    }

    /// A label for where the next byte goes.
    #[inline]
    pub(super) fn label(&mut self) -> Definition {
        let subsection = self.fragments.current();
        if !subsection.has_contents && self.sections.structures == Some(subsection.section) {
            return self.symbols.number(subsection.len() as i64);
        }
        Definition::Label(self.fragments.position())
    }

    #[inline]
    pub(super) fn define_label(&mut self, sym: Sym) -> Result<()> {
        let label = self.label();
        self.symbols.define(sym, label)
    }

    /// A new symbol for where the next byte goes, as `.` at `place` is.
    pub(super) fn here(&mut self, place: Place) -> Sym {
        let label = self.label();
        self.symbols.anonymous(b"", place, label)
    }

    /// Notes that what is emitted next depends on `value`.
    #[inline]
    pub(super) fn fix_up(&mut self, kind: FixupKind, value: Value, place: Place) {
        self.fixups.push(Fixup { position: self.fragments.position(), kind, value, place });
    }

    /// Returns its offset in the subsection.
    #[inline(always)]
    pub(super) fn instruction(&mut self, inst: Inst) -> Result<usize> {
        self.lines.place_pending_row(&self.fragments);
        self.fragments.append_word(inst.word())
    }

    /// Lets the instruction that has just been emitted grow, if the last fix-up makes it a conditional branch.
    #[inline]
    pub(super) fn allow_widening(&mut self) {
        if let Some(Fixup { kind: FixupKind::Branch(opcode), .. }) = self.fixups.last()
            && opposite(*opcode).is_some()
        {
            self.fragments.end_with(Tail::Branch(self.fixups.len() as u32 - 1), 4);
        }
    }

    /// Emits `size` zeros that a fix-up will replace.
    #[inline]
    pub(super) fn placeholder(
        &mut self,
        kind: FixupKind,
        size: u8,
        value: Value,
        place: Place,
    ) -> Result<()> {
        self.fragments.check_has_contents()?;
        self.fix_up(kind, value, place);
        self.fragments.append_integer(0, size)
    }

    #[inline]
    pub(super) fn leb128(&mut self, is_signed: bool, value: Value, place: Place) -> Result<()> {
        if let Some(number) = value.known() {
            let mut buffer = [0; 10];
            let bytes = &mut buffer[..numbers::leb128_len(number, is_signed)];
            numbers::write_leb128(bytes, number, is_signed);
            return bytes.iter().try_for_each(|&byte| self.fragments.append(&[byte]));
        }
        self.placeholder(FixupKind::Leb128 { is_signed }, 1, value, place)?;
        self.fragments.end_with(Tail::Leb128(self.fixups.len() as u32 - 1), 1);
        Ok(())
    }

    /// `.fill`, `.space` or `.org`.
    pub(super) fn fill(&mut self, fill: Fill) -> Result<()> {
        self.symbols.forget_equated_values();
        let len = self.fill_len(&fill, self.fragments.position());
        if !fill.is_origin && fill.value.known().is_some() {
            return self.fragments.fill(fill.pattern, len?);
        }
        // What is wrong now may be right once more labels are known.
        self.fragments.end_with_fill(fill, len.unwrap_or(0))
    }

    /// Without a pattern, code is padded with `nop`s and data with zeros.
    pub(super) fn align(
        &mut self,
        log2: u8,
        pattern: Option<Pattern>,
        max_skip: u32,
    ) -> Result<()> {
        let subsection = self.fragments.current();
        let section = self.sections.get_mut(subsection.section);
        section.align = section.align.max(1 << log2);
        let is_code = section.flags.has(SectionFlags::EXECUTE) && subsection.has_contents;
        let usual = if is_code { Pattern::new(nop().word().into(), 4) } else { Pattern::ZERO };
        let pattern = pattern.unwrap_or(usual);
        self.fragments.end_with_padding(Alignment { log2, max_skip, pattern })
    }

    /// Emits something in another section, and leaves no trace of the visit. If the section is new, it
    /// gets `flags`.
    pub(super) fn in_section(
        &mut self,
        (name, flags): (&'a str, SectionFlags),
        subsection: i64,
        emit: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let section = self.sections.plain(name, flags);
        self.sections.push(&self.fragments);
        self.sections.enter(section, subsection, &mut self.fragments);
        let outcome = emit(self);
        self.sections.pop(&mut self.fragments)?;
        outcome
    }
}
