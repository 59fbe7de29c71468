//! Writes the tables for unwinding, `.eh_frame` and `.debug_frame`.

use gimli::write::{
    CallFrameInstruction as Rule, CommonInformationEntry, DebugFrame, EhFrame,
    FrameDescriptionEntry, FrameTable,
};
use gimli::{DW_EH_PE_pcrel, DW_EH_PE_sdata4, Register};

use super::super::builder::fragments::Position;
use super::super::builder::frames::{DATA_ALIGNMENT, Frame};
use super::super::diagnostics::at;
use super::Finisher;
use super::dwarf::{self, Output};
use crate::error::{Result, error};
use crate::isa::Gpr;
use crate::module::SectionFlags;

impl Finisher<'_> {
    pub(super) fn write_frames(&mut self) -> Result<()> {
        if self.object.frames.closed.is_empty() {
            return Ok(());
        }
        if !self.object.frames.omits_eh_frame {
            let mut output = EhFrame(Output::new());
            self.frame_table(true)?.write_eh_frame(&mut output).map_err(dwarf::failure)?;
            self.append_dwarf(".eh_frame", SectionFlags::ALLOC, 8, output.0)?;
        }
        if self.object.frames.wants_debug_frame {
            let mut output = DebugFrame(Output::new());
            self.frame_table(false)?.write_debug_frame(&mut output).map_err(dwarf::failure)?;
            self.append_dwarf(".debug_frame", SectionFlags::default(), 8, output.0)?;
        }
        Ok(())
    }

    fn frame_table(&self, is_for_exceptions: bool) -> Result<FrameTable> {
        let mut table = FrameTable::default();
        for frame in &self.object.frames.closed {
            let encoding = dwarf::encoding(1);
            let mut cie =
                CommonInformationEntry::new(encoding, 1, DATA_ALIGNMENT, frame.return_column);
            let mut fde = self.description(frame).map_err(|error| at(error, frame.place))?;
            if is_for_exceptions {
                cie.fde_address_encoding = DW_EH_PE_pcrel | DW_EH_PE_sdata4;
                cie.personality =
                    frame.personality.map(|(encoding, sym)| (encoding, dwarf::address(sym)));
                cie.lsda_encoding = frame.lsda.map(|(encoding, _)| encoding);
                cie.signal_trampoline = frame.is_signal_frame;
                fde.lsda = frame.lsda.map(|(_, sym)| dwarf::address(sym));
            }
            if !frame.is_simple {
                cie.add_instruction(Rule::Cfa(Register(Gpr::SP.number().into()), 0));
            }
            let cie = table.add_cie(cie);
            table.add_fde(cie, fde);
        }
        Ok(table)
    }

    fn description(&self, frame: &Frame) -> Result<FrameDescriptionEntry> {
        let offset_of = |position: Position, least: u32| {
            let distance = self.object.fragments.distance(frame.start, position);
            match distance.map(u32::try_from) {
                Some(Ok(offset)) if offset >= least => Ok(offset),
                _ => Err(error!(
                    Operand,
                    "the directives of this frame are not all in one section, in order"
                )),
            }
        };
        let mut description =
            FrameDescriptionEntry::new(dwarf::address(frame.symbol), offset_of(frame.end, 0)?);
        let mut offset = 0;
        for (position, rule) in &self.object.frames.rules[frame.rules.clone()] {
            offset = offset_of(*position, offset)?;
            description.add_instruction(offset, rule.clone());
        }
        // A rule from another subsection may lie past the end.
        offset_of(frame.end, offset)?;
        Ok(description)
    }
}
