//! `.cfi_*`: unwinding information, for `.eh_frame` and `.debug_frame`.

use alloc::vec::Vec;

use gimli::write::{
    CallFrameInstruction as Rule, CommonInformationEntry, DebugFrame, EhFrame, Expression,
    FrameDescriptionEntry, FrameTable,
};
use gimli::{
    DW_EH_PE_omit, DW_EH_PE_pcrel, DW_EH_PE_sdata4, DwCfa, DwEhPe, EndianSlice, LittleEndian,
    Reader, Register,
};

use super::assembler::Assembler;
use super::chunk::Position;
use super::cursor::Place;
use super::dwarf::{self, Output};
use super::layout::at;
use super::symbol::Sym;
use crate::error::{Result, error};
use crate::isa::{Gpr, RegClass};

/// Saved registers are at multiples of this from the frame's address.
const DATA_ALIGNMENT: i8 = -4;
const SP: Register = Register(Gpr::SP.number() as u16);

#[derive(Default)]
pub(super) struct Frames {
    closed: Vec<Frame>,
    open: Option<Frame>,
    /// In all the frames. The start of a frame counts as several.
    pub(super) rule_count: usize,
    omits_eh_frame: bool,
    wants_debug_frame: bool,
}

struct Frame {
    place: Place,
    symbol: Sym,
    start: Position,
    end: Position,
    rules: Vec<(Position, Rule)>,
    /// `simple` frames start without the rule that the frame's address is in `$sp`.
    is_simple: bool,
    is_signal_frame: bool,
    return_column: Register,
    personality: Option<(DwEhPe, Sym)>,
    lsda: Option<(DwEhPe, Sym)>,
    /// The frame address's offset from its register: the current one, and those remembered.
    offset: i32,
    remembered: Vec<i32>,
}

impl Frame {
    fn add(&mut self, position: Position, rule: Rule) -> Result<()> {
        match rule {
            Rule::Cfa(_, offset) | Rule::CfaOffset(offset) => self.offset = offset,
            Rule::RememberState => self.remembered.push(self.offset),
            Rule::RestoreState => {
                self.offset = self
                    .remembered
                    .pop()
                    .ok_or_else(|| error!(Syntax, "no `.cfi_remember_state` comes before this"))?
            }
            _ => {}
        }
        let is_scaled =
            |offset: i32| offset < 0 || !matches!(rule, Rule::Cfa(..) | Rule::CfaOffset(_));
        if let Rule::Offset(_, offset)
        | Rule::ValOffset(_, offset)
        | Rule::Cfa(_, offset)
        | Rule::CfaOffset(offset) = rule
            && is_scaled(offset)
            && offset % i32::from(DATA_ALIGNMENT) != 0
        {
            return Err(error!(Operand, "the offset {offset} is not a multiple of 4"));
        }
        self.rules.push((position, rule));
        Ok(())
    }
}

impl Assembler<'_> {
    /// `name` is what follows `.cfi_`. `None` if there is no such directive.
    pub(super) fn cfi(&mut self, name: &str, place: Place) -> Option<Result<()>> {
        let offset = self.frames.open.as_ref().map_or(0, |frame| frame.offset);
        let rule = match name {
            "startproc" => return Some(self.start_frame(place)),
            "endproc" => return Some(self.end_frame()),
            "sections" => return Some(self.frame_sections()),
            "escape" => return Some(self.escape()),
            "signal_frame" => return Some(self.frame().map(|frame| frame.is_signal_frame = true)),
            "return_column" => {
                return Some(
                    self.column()
                        .and_then(|column| self.frame().map(|frame| frame.return_column = column)),
                );
            }
            "personality" => {
                return Some(
                    self.pointer()
                        .and_then(|pointer| self.frame().map(|frame| frame.personality = pointer)),
                );
            }
            "lsda" => {
                return Some(
                    self.pointer()
                        .and_then(|pointer| self.frame().map(|frame| frame.lsda = pointer)),
                );
            }
            "restore" => return Some(self.each_column(Rule::Restore)),
            "undefined" => return Some(self.each_column(Rule::Undefined)),
            "same_value" => self.column().map(Rule::SameValue),
            "def_cfa" => self.column_and_offset().map(|(column, offset)| Rule::Cfa(column, offset)),
            "def_cfa_register" => self.column().map(Rule::CfaRegister),
            "def_cfa_offset" => self.frame_offset().map(Rule::CfaOffset),
            "adjust_cfa_offset" => {
                self.frame_offset().map(|change| Rule::CfaOffset(offset.saturating_add(change)))
            }
            "offset" => {
                self.column_and_offset().map(|(column, offset)| Rule::Offset(column, offset))
            }
            "rel_offset" => self.column_and_offset().map(|(column, from_register)| {
                Rule::Offset(column, from_register.saturating_sub(offset))
            }),
            "val_offset" => {
                self.column_and_offset().map(|(column, offset)| Rule::ValOffset(column, offset))
            }
            "register" => self.column().and_then(|saved| {
                self.cursor.expect(b',').and_then(|()| Ok(Rule::Register(saved, self.column()?)))
            }),
            "remember_state" => Ok(Rule::RememberState),
            "restore_state" => Ok(Rule::RestoreState),
            _ => return None,
        };
        Some(rule.and_then(|rule| self.add_rule(rule)))
    }

    fn frame(&mut self) -> Result<&mut Frame> {
        self.frames
            .open
            .as_mut()
            .ok_or_else(|| error!(Syntax, "no `.cfi_startproc` comes before this"))
    }

    fn add_rule(&mut self, rule: Rule) -> Result<()> {
        let position = self.chunks.position();
        self.frames.rule_count += 1;
        self.frame()?.add(position, rule)
    }

    fn start_frame(&mut self, place: Place) -> Result<()> {
        let symbol = self.here();
        let start = self.chunks.position();
        let is_simple = self.cursor.eat_word("simple");
        let frame = Frame {
            place,
            symbol,
            start,
            end: start,
            rules: Vec::new(),
            is_simple,
            is_signal_frame: false,
            return_column: Register(Gpr::RA.number().into()),
            personality: None,
            lsda: None,
            offset: 0,
            remembered: Vec::new(),
        };
        self.frames.rule_count += 2;
        self.frames.open.replace(frame).map_or(Ok(()), |_| {
            Err(error!(Syntax, "the frame before this one has no `.cfi_endproc`"))
        })
    }

    fn end_frame(&mut self) -> Result<()> {
        self.frame()?.end = self.chunks.position();
        self.frames.closed.extend(self.frames.open.take());
        Ok(())
    }

    pub(super) fn check_frames_closed(&mut self) {
        if let Some(frame) = self.frames.open.take() {
            self.report(at(error!(Syntax, "this frame has no `.cfi_endproc`"), frame.place));
        }
    }

    fn frame_sections(&mut self) -> Result<()> {
        self.frames.omits_eh_frame = true;
        self.frames.wants_debug_frame = false;
        self.each(|this| {
            let before = this.cursor;
            match this.cursor.word() {
                b".eh_frame" => this.frames.omits_eh_frame = false,
                b".debug_frame" => this.frames.wants_debug_frame = true,
                _ => return Err(before.expected("`.eh_frame` or `.debug_frame`")),
            }
            Ok(())
        })
    }

    /// A register, by its name or by its number in DWARF.
    fn column(&mut self) -> Result<Register> {
        let before = self.cursor;
        match self.register().map(|register| (register.class(), u16::from(register.number()))) {
            Some((RegClass::Gpr, number)) => Ok(Register(number)),
            Some((RegClass::Fpr, number)) => Ok(Register(32 + number)),
            Some(_) => Err(before.expected("a general or floating-point register")),
            None => self
                .bounded("a register's number", 0..=u16::MAX.into())
                .map(|number| Register(number as u16)),
        }
    }

    fn each_column(&mut self, rule: fn(Register) -> Rule) -> Result<()> {
        if self.cursor.is_at_end_of_statement() {
            return Err(self.cursor.expected("a register"));
        }
        self.each(|this| this.column().and_then(|column| this.add_rule(rule(column))))
    }

    fn frame_offset(&mut self) -> Result<i32> {
        self.bounded("the offset", (-i32::MAX).into()..=i32::MAX.into()).map(|offset| offset as i32)
    }

    fn column_and_offset(&mut self) -> Result<(Register, i32)> {
        let column = self.column()?;
        self.cursor.expect(b',')?;
        Ok((column, self.frame_offset()?))
    }

    /// `encoding, symbol`, or just the encoding that means none.
    fn pointer(&mut self) -> Result<Option<(DwEhPe, Sym)>> {
        let encoding = DwEhPe(self.bounded("the encoding", 0..=255)? as u8);
        if encoding == DW_EH_PE_omit {
            return Ok(None);
        }
        if !matches!(
            (encoding.0 & 0x70, encoding.0 & 0x0f),
            (0x00 | 0x10, 0x00 | 0x03 | 0x04 | 0x0b | 0x0c)
        ) {
            return Err(error!(
                Unsupported,
                "the pointer encoding {:#x} is not supported", encoding.0
            )
            .with_help("a pointer is absolute or relative, in 4 or 8 bytes"));
        }
        self.cursor.expect(b',')?;
        Ok(Some((encoding, self.symbol()?)))
    }

    /// Compilers use this for the rules that have no directive.
    fn escape(&mut self) -> Result<()> {
        self.frame()?;
        let mut bytes = Vec::new();
        self.each(|this| this.bounded("a byte", -128..=255).map(|byte| bytes.push(byte as u8)))?;
        let mut reader = EndianSlice::new(&bytes, LittleEndian);
        while !reader.is_empty() {
            let unknown = || {
                error!(Unsupported, "this escape is not supported")
                    .with_help("it must be whole rules with expressions, or DW_CFA_GNU_args_size")
            };
            escaped_rule(&mut reader)
                .ok()
                .flatten()
                .ok_or_else(unknown)
                .and_then(|rule| self.add_rule(rule))?;
        }
        Ok(())
    }

    pub(super) fn write_frames(&mut self) -> Result<()> {
        if self.frames.closed.is_empty() {
            return Ok(());
        }
        if !self.frames.omits_eh_frame {
            let mut output = EhFrame(Output::new());
            self.frame_table(true)?.write_eh_frame(&mut output).map_err(dwarf::failure)?;
            self.append_dwarf(".eh_frame", 8, output.0)?;
        }
        if self.frames.wants_debug_frame {
            let mut output = DebugFrame(Output::new());
            self.frame_table(false)?.write_debug_frame(&mut output).map_err(dwarf::failure)?;
            self.append_dwarf(".debug_frame", 8, output.0)?;
        }
        Ok(())
    }

    fn frame_table(&self, is_for_exceptions: bool) -> Result<FrameTable> {
        let mut table = FrameTable::default();
        for frame in &self.frames.closed {
            let mut cie = CommonInformationEntry::new(
                dwarf::encoding(1),
                1,
                DATA_ALIGNMENT,
                frame.return_column,
            );
            let mut fde = self.description(frame).map_err(|error| at(error, frame.place))?;
            if is_for_exceptions {
                cie.fde_address_encoding = DwEhPe(DW_EH_PE_pcrel.0 | DW_EH_PE_sdata4.0);
                cie.personality =
                    frame.personality.map(|(encoding, sym)| (encoding, dwarf::address(sym)));
                (cie.lsda_encoding, fde.lsda) =
                    frame.lsda.map(|(encoding, sym)| (encoding, dwarf::address(sym))).unzip();
                cie.signal_trampoline = frame.is_signal_frame;
            }
            if !frame.is_simple {
                cie.add_instruction(Rule::Cfa(SP, 0));
            }
            let cie = table.add_cie(cie);
            table.add_fde(cie, fde);
        }
        Ok(table)
    }

    fn description(&self, frame: &Frame) -> Result<FrameDescriptionEntry> {
        let (section, start) = self.chunks.address(frame.start);
        let mut last = 0;
        let offset_of = |position, last: u32| {
            let (in_section, offset) = self.chunks.address(position);
            let offset = offset
                .checked_sub(start)
                .and_then(|offset| u32::try_from(offset).ok())
                .filter(|&offset| in_section == section && offset >= last);
            offset.ok_or_else(|| {
                error!(Operand, "the directives of this frame are not all in one section, in order")
            })
        };
        let mut description =
            FrameDescriptionEntry::new(dwarf::address(frame.symbol), offset_of(frame.end, 0)?);
        for (position, rule) in &frame.rules {
            last = offset_of(*position, last)?;
            description.add_instruction(last, rule.clone());
        }
        // A rule from another subsection may lie past the end.
        offset_of(frame.end, last).map(|_| description)
    }
}

fn escaped_rule(reader: &mut EndianSlice<'_, LittleEndian>) -> gimli::Result<Option<Rule>> {
    let expression = |reader: &mut EndianSlice<'_, LittleEndian>| {
        let len = reader.read_uleb128_u32()? as usize;
        reader.split(len).map(|bytes| Expression::raw(bytes.slice().into()))
    };
    Ok(Some(match DwCfa(reader.read_u8()?) {
        gimli::DW_CFA_def_cfa_expression => Rule::CfaExpression(expression(reader)?),
        gimli::DW_CFA_expression => {
            Rule::Expression(Register(reader.read_uleb128_u16()?), expression(reader)?)
        }
        gimli::DW_CFA_val_expression => {
            Rule::ValExpression(Register(reader.read_uleb128_u16()?), expression(reader)?)
        }
        gimli::DW_CFA_GNU_args_size => Rule::ArgsSize(reader.read_uleb128_u32()?),
        _ => return Ok(None),
    }))
}
