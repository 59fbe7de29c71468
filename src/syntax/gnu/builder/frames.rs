//! What the `.cfi_*` directives have said: a frame for each function, with its rules for unwinding.

use alloc::vec::Vec;
use core::ops::Range;

use super::fragments::Position;
use crate::error::{Result, error};
use crate::module::unwind::{self, Rule};
use crate::syntax::gnu::diagnostics::Place;
use crate::syntax::gnu::expression::Sym;

/// Saved registers are at multiples of this from the frame's address.
pub(crate) const DATA_ALIGNMENT: i8 = -4;

#[derive(Default)]
pub(crate) struct Frames {
    pub(crate) closed: Vec<Frame>,
    pub(crate) open: Option<Frame>,
    /// The rules of all the frames, each with the place in the code from which it holds.
    pub(crate) rules: Vec<(Position, Rule)>,
    /// In the open frame, the offset of the frame's address from its register.
    pub(crate) cfa_offset: i32,
    /// `cfa_offset` at each `.cfi_remember_state` of the open frame.
    remembered: Vec<i32>,
    /// The start of a rule whose rest the next `.cfi_escape` must bring.
    pub(crate) unfinished_escape: Vec<u8>,
    /// What `.cfi_label` has named.
    pub(crate) labels: Vec<Sym>,
    pub(crate) omits_eh_frame: bool,
    pub(crate) wants_debug_frame: bool,
}

pub(crate) struct Frame {
    pub(crate) place: Place,
    pub(crate) start: Position,
    pub(crate) end: Position,
    /// Its part of `Frames::rules`.
    pub(crate) rules: Range<usize>,
    /// All but its length, which only layout can tell.
    pub(crate) header: unwind::Frame<Sym>,
}

impl Frames {
    pub(super) fn record_count(&self) -> usize {
        // A frame takes about twice the memory of a rule.
        self.rules.len() + 2 * self.closed.len()
    }

    pub(crate) fn open_frame(&mut self) -> Result<&mut Frame> {
        self.open.as_mut().ok_or_else(|| error!(Syntax, "no `.cfi_startproc` comes before this"))
    }

    pub(crate) fn start(
        &mut self,
        place: Place,
        symbol: Sym,
        start: Position,
        is_simple: bool,
    ) -> Result<()> {
        self.cfa_offset = 0;
        self.remembered.clear();
        let unclosed = self.open.replace(Frame {
            place,
            start,
            end: start,
            rules: self.rules.len()..self.rules.len(),
            header: unwind::Frame { is_simple, ..unwind::Frame::new(symbol, 0, 0) },
        });
        if unclosed.is_some() {
            return Err(error!(Syntax, "the frame before this one has no `.cfi_endproc`"));
        }
        Ok(())
    }

    pub(crate) fn end(&mut self, end: Position) -> Result<()> {
        self.check_no_escape_is_open()?;
        let rule_count = self.rules.len();
        let frame = self.open_frame()?;
        frame.end = end;
        frame.rules.end = rule_count;
        self.closed.extend(self.open.take());
        Ok(())
    }

    #[inline]
    fn check_no_escape_is_open(&mut self) -> Result<()> {
        if self.unfinished_escape.is_empty() {
            return Ok(());
        }
        self.unfinished_escape.clear();
        Err(error!(Syntax, "the `.cfi_escape` before this ends within a rule"))
    }

    #[inline]
    pub(crate) fn add_rule(&mut self, position: Position, rule: Rule) -> Result<()> {
        self.open_frame()?;
        self.check_no_escape_is_open()?;
        match rule {
            Rule::Cfa(_, offset) | Rule::CfaOffset(offset) => {
                self.cfa_offset = offset;
                // DWARF scales the frame's own offset only if it is negative.
                check_scalable(offset.min(0))?;
            }
            Rule::Offset(_, offset) | Rule::ValOffset(_, offset) => check_scalable(offset)?,
            Rule::RememberState => self.remembered.push(self.cfa_offset),
            Rule::RestoreState => {
                let Some(offset) = self.remembered.pop() else {
                    return Err(error!(Syntax, "no `.cfi_remember_state` comes before this"));
                };
                self.cfa_offset = offset;
            }
            _ => {}
        }
        self.rules.push((position, rule));
        Ok(())
    }
}

fn check_scalable(offset: i32) -> Result<()> {
    if offset % i32::from(DATA_ALIGNMENT) != 0 {
        return Err(error!(Operand, "the offset {offset} is not a multiple of 4"));
    }
    Ok(())
}
