//! Unwind tables as data, and their encoding as `.eh_frame` or `.debug_frame`.
//!
//! The types are generic in `S`, the producer's handle for a symbol, so that an assembler can fill a table
//! before its labels are symbols of a module.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::ops::Range;

/// What changes, at some instruction, in how the caller's registers are found.
pub(crate) use gimli::write::CallFrameInstruction as Rule;
use gimli::write::{
    Address, CommonInformationEntry, DebugFrame, EhFrame, FrameDescriptionEntry, FrameTable,
};
use gimli::{DW_EH_PE_pcrel, DW_EH_PE_sdata4, DwEhPe, Encoding, Register};

use super::dwarf::{Encoded, Output, Pointer, Target, unwritable};
use super::section::EH_FRAME;
use super::{Module, Relocation, SectionFlags, SymbolId};
use crate::error::Result;
use crate::isa::{Gpr, Reg, RegClass};

/// Encodes a pointer as a distance of 32 bits to its target.
pub(crate) const RELATIVE: DwEhPe = DwEhPe(DW_EH_PE_pcrel.0 | DW_EH_PE_sdata4.0);

/// DWARF's number for a general or a floating-point register.
pub(crate) fn column(register: impl Into<Reg>) -> Register {
    let register = register.into();
    let first = if register.class() == RegClass::Fpr { 32 } else { 0 };
    Register(first + u16::from(register.number()))
}

/// The caller's `$sp` is `register` plus `offset`, which fits 32 bits as any offset in a frame does.
pub(crate) fn frame_at(register: Gpr, offset: i64) -> Rule {
    Rule::Cfa(column(register), offset as i32)
}

/// The caller's `register` is at `offset` from the caller's `$sp`.
pub(crate) fn saved_at(register: Reg, offset: i64) -> Rule {
    Rule::Offset(column(register), offset as i32)
}

/// `register` has the caller's value again.
pub(crate) fn restored(register: Reg) -> Rule {
    Rule::Restore(column(register))
}

/// The frames of some functions, each with its rules.
#[derive(Clone, Debug)]
pub(crate) struct Table<S> {
    /// Each frame, with the indices of its rules.
    frames: Vec<(Frame<S>, Range<usize>)>,
    rules: Vec<(u32, Rule)>,
}

/// What holds for the whole of one function. These are the subjects of `.cfi_startproc` and its kin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame<S> {
    /// The function starts `addend` bytes after this symbol.
    pub(crate) start: S,
    pub(crate) addend: i64,
    /// The length of the function, in bytes.
    pub(crate) len: u32,
    /// Whether it starts without the rule that the frame's address is in `$sp`.
    pub(crate) is_simple: bool,
    pub(crate) is_signal_frame: bool,
    pub(crate) return_column: Register,
    /// The personality routine, with the encoding of the pointer to it.
    pub(crate) personality: Option<(DwEhPe, S)>,
    /// The language-specific data area, with the encoding of the pointer to it.
    pub(crate) lsda: Option<(DwEhPe, S)>,
}

/// The choices that an encoding of a table makes.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    /// Whether it is for `.eh_frame`. `.debug_frame` has absolute addresses, and says nothing of
    /// personalities, data areas and signals.
    pub(crate) is_for_exceptions: bool,
    /// What the offset of each rule is a multiple of.
    pub(crate) code_alignment: u8,
    /// What the offset of each saved register is a multiple of.
    pub(crate) data_alignment: i8,
    /// The size of an absolute pointer, which entries are also padded to. It is 8, but a table that has no
    /// such pointer is smaller with 4.
    pub(crate) address_size: u8,
}

impl Format {
    /// For generated code. Instructions have 4 bytes, saved registers have 8, and every pointer is relative.
    pub(crate) const GENERATED: Self =
        Self { is_for_exceptions: true, code_alignment: 4, data_alignment: -8, address_size: 4 };
}

impl Module {
    /// Appends a table in [`Format::GENERATED`] to `.eh_frame`.
    pub(crate) fn append_unwind_table(&mut self, mut table: Encoded<SymbolId>) {
        let id = self.section(EH_FRAME, SectionFlags::ALLOC);
        let section = self.section_mut(id);
        let start = section.align_to(Format::GENERATED.address_size.into());
        section.bytes.append(&mut table.bytes);
        for Pointer { offset, kind, target, addend } in table.pointers {
            let Target::Symbol(symbol) = target else {
                unreachable!("`.eh_frame` refers to its own entries by distance")
            };
            section.relocations.push(Relocation { offset: start + offset, kind, symbol, addend });
        }
    }
}

impl<S> Frame<S> {
    /// An ordinary function, which has its return address in `$ra` and handles no exceptions.
    pub(crate) fn new(start: S, addend: i64, len: u32) -> Self {
        Self {
            start,
            addend,
            len,
            is_simple: false,
            is_signal_frame: false,
            return_column: column(Gpr::RA),
            personality: None,
            lsda: None,
        }
    }
}

impl<S> Default for Table<S> {
    fn default() -> Self {
        Self { frames: Vec::new(), rules: Vec::new() }
    }
}

impl<S: Copy + Ord> Table<S> {
    /// A table of `frames`, each with its part of `rules`, as `push` describes them.
    pub(crate) fn new(frames: Vec<(Frame<S>, Range<usize>)>, rules: Vec<(u32, Rule)>) -> Self {
        Self { frames, rules }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }

    /// Adds a function. Each rule comes with the offset in the function from which it holds, and those
    /// offsets must not fall.
    pub(crate) fn push(&mut self, frame: Frame<S>, rules: impl IntoIterator<Item = (u32, Rule)>) {
        let first = self.rules.len();
        self.rules.extend(rules);
        self.frames.push((frame, first..self.rules.len()));
    }

    /// Each frame with its rules, as they were pushed.
    pub(crate) fn frames(&self) -> impl Iterator<Item = (&Frame<S>, &[(u32, Rule)])> {
        self.frames.iter().map(|(frame, rules)| (frame, &self.rules[rules.clone()]))
    }

    pub(crate) fn encode(&self, format: Format) -> Result<Encoded<S>> {
        let mut symbols = Numbering { symbols: Vec::new(), numbers: BTreeMap::new() };
        let table = self.to_gimli(format, &mut symbols);
        let output = Output::new();
        let output = if format.is_for_exceptions {
            let mut section = EhFrame(output);
            table.write_eh_frame(&mut section).map_err(unwritable)?;
            section.0
        } else {
            let mut section = DebugFrame(output);
            table.write_debug_frame(&mut section).map_err(unwritable)?;
            section.0
        };
        drop(table);
        output.finish(|number| symbols.symbols[number])
    }

    fn to_gimli(&self, format: Format, symbols: &mut Numbering<S>) -> FrameTable {
        let mut table = FrameTable::default();
        // Neighbours nearly always share their common entry, which is slow to build and to look up.
        let mut previous = None;
        for (frame, rules) in self.frames() {
            let common = match previous {
                Some((neighbour, common)) if frame.shares_common_entry(neighbour) => common,
                _ => table.add_cie(frame.common_entry(format, symbols)),
            };
            previous = Some((frame, common));
            let start = symbols.address(frame.start, frame.addend);
            let mut description = FrameDescriptionEntry::new(start, frame.len);
            if format.is_for_exceptions {
                description.lsda = frame.lsda.map(|(_, symbol)| symbols.address(symbol, 0));
            }
            for (offset, rule) in rules {
                description.add_instruction(*offset, rule.clone());
            }
            table.add_fde(common, description);
        }
        table
    }
}

impl<S: Copy + Ord> Frame<S> {
    fn lsda_encoding(&self) -> Option<DwEhPe> {
        self.lsda.map(|(encoding, _)| encoding)
    }

    fn shares_common_entry(&self, other: &Self) -> bool {
        self.is_simple == other.is_simple
            && self.is_signal_frame == other.is_signal_frame
            && self.return_column == other.return_column
            && self.personality == other.personality
            && self.lsda_encoding() == other.lsda_encoding()
    }

    fn common_entry(&self, format: Format, symbols: &mut Numbering<S>) -> CommonInformationEntry {
        let Format { code_alignment, data_alignment, address_size, .. } = format;
        let encoding = Encoding { address_size, format: gimli::Format::Dwarf32, version: 1 };
        let mut entry = CommonInformationEntry::new(
            encoding,
            code_alignment,
            data_alignment,
            self.return_column,
        );
        if format.is_for_exceptions {
            entry.fde_address_encoding = RELATIVE;
            entry.personality =
                self.personality.map(|(encoding, symbol)| (encoding, symbols.address(symbol, 0)));
            entry.lsda_encoding = self.lsda_encoding();
            entry.signal_trampoline = self.is_signal_frame;
        }
        if !self.is_simple {
            entry.add_instruction(frame_at(Gpr::SP, 0));
        }
        entry
    }
}

/// Gives each symbol one number, which is all that gimli keeps of it.
struct Numbering<S> {
    symbols: Vec<S>,
    numbers: BTreeMap<S, usize>,
}

impl<S: Copy + Ord> Numbering<S> {
    fn address(&mut self, symbol: S, addend: i64) -> Address {
        let number = *self.numbers.entry(symbol).or_insert(self.symbols.len());
        if number == self.symbols.len() {
            self.symbols.push(symbol);
        }
        Address::Symbol { symbol: number, addend }
    }
}
