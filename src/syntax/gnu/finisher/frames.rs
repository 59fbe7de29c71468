//! Writes the tables for unwinding, `.eh_frame` and `.debug_frame`.

use alloc::vec::Vec;

use super::Finisher;
use crate::error::{Result, error};
use crate::module::SectionFlags;
use crate::module::section::EH_FRAME;
use crate::module::unwind::{self, Format, Rule, Table};
use crate::syntax::gnu::builder::fragments::Position;
use crate::syntax::gnu::builder::frames::{DATA_ALIGNMENT, Frame};
use crate::syntax::gnu::diagnostics::at;
use crate::syntax::gnu::expression::Sym;

impl Finisher<'_> {
    pub(super) fn write_frames(&mut self) -> Result<()> {
        let frames = &self.object.frames;
        let wants_eh_frame = !frames.omits_eh_frame;
        let wants_debug_frame = frames.wants_debug_frame;
        if frames.closed.is_empty() || !(wants_eh_frame || wants_debug_frame) {
            return Ok(());
        }
        let table = self.unwind_table()?;
        let address_size = self.object.address_size;
        let align = address_size.into();
        let format = |is_for_exceptions| Format {
            is_for_exceptions,
            code_alignment: 1,
            data_alignment: DATA_ALIGNMENT,
            address_size,
        };
        if wants_eh_frame {
            self.append_table(EH_FRAME, SectionFlags::ALLOC, align, table.encode(format(true))?)?;
        }
        if wants_debug_frame {
            self.append_table(
                ".debug_frame",
                SectionFlags::default(),
                align,
                table.encode(format(false))?,
            )?;
        }
        Ok(())
    }

    fn unwind_table(&mut self) -> Result<Table<Sym>> {
        let mut rules = core::mem::take(&mut self.object.frames.rules);
        let mut frames = Vec::new();
        for frame in &self.object.frames.closed {
            let len = self.measure(frame, &mut rules[frame.rules.clone()]);
            let len = len.map_err(|error| at(error, frame.place))?;
            frames.push((unwind::Frame { len, ..frame.header }, frame.rules.clone()));
        }
        let rules = rules.into_iter().map(|(position, rule)| (position.offset, rule)).collect();
        Ok(Table::new(frames, rules))
    }

    /// Returns the length of a frame. Each of its rules is left with its offset from the frame's start,
    /// and no longer from its fragment's, which spares a copy of them all.
    fn measure(&self, frame: &Frame, rules: &mut [(Position, Rule)]) -> Result<u32> {
        let offset_of = |position: Position, least: u32| match self
            .object
            .fragments
            .distance(frame.start, position)
            .map(u32::try_from)
        {
            Some(Ok(offset)) if offset >= least => Ok(offset),
            _ => Err(error!(
                Operand,
                "the directives of this frame are not all in one section, in order"
            )),
        };
        let mut offset = 0;
        for (position, _) in rules {
            offset = offset_of(*position, offset)?;
            position.offset = offset;
        }
        offset_of(frame.end, offset)
    }
}
