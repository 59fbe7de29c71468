//! Gives each stretch its true length, and joins each section's chunks.

use alloc::vec::Vec;

use super::assembler::Assembler;
use super::chunk::{
    Computed, Meaning, Pattern, Position, StretchKind, check_output, check_reserved, padding,
};
use super::cursor::Place;
use super::data::leb128;
use crate::emit::relax::margin;
use crate::error::{Error, Result, error};
use crate::isa::Inst;
use crate::text::limits::MAX_RESERVED;

/// Branches and LEB128 numbers only grow, and settle well within this. Counts that depend on
/// themselves may never.
const MAX_ROUNDS: u32 = 64;

/// An error about the expression that starts at `place`.
pub(super) fn at(error: Error, place: Place) -> Error {
    error.at(place as usize..place as usize + 1)
}

impl Assembler<'_> {
    pub(super) fn lay_out(&mut self) -> Result<()> {
        let mut order: Vec<usize> = (0..self.chunks.all.len()).collect();
        order.sort_by_key(|&index| {
            (self.chunks.all[index].section, self.chunks.all[index].subsection)
        });
        self.chunks.are_laid_out = true;
        for round in 0.. {
            self.place_chunks(&order)?;
            self.number_views();
            self.symbols.round += 1;
            match self.resize_stretches(margin(round)) {
                None => break,
                Some(place) if round == MAX_ROUNDS => {
                    return Err(at(
                        error!(Limit, "the size of this never settles, since it depends on itself"),
                        place,
                    ));
                }
                Some(_) => {}
            }
        }
        self.check_computed();
        self.check_assumptions();
        order.into_iter().for_each(|index| self.join(index));
        Ok(())
    }

    /// Works out padding, bases and shifts from the lengths of the other stretches.
    fn place_chunks(&mut self, order: &[usize]) -> Result<()> {
        let mut last = None;
        let mut end = 0;
        let mut total = 0;
        for &index in order {
            let chunk = &mut self.chunks.all[index];
            chunk.base = if last.replace(chunk.section) == Some(chunk.section) { end } else { 0 };
            let mut shift = 0;
            for stretch in &mut chunk.stretches {
                if let StretchKind::Align { log2, max_skip, .. } = stretch.kind {
                    stretch.len = padding(
                        (chunk.base + stretch.offset).wrapping_add_signed(shift),
                        log2,
                        max_skip,
                    );
                }
                shift = shift.saturating_add(stretch.len as i64 - stretch.guess as i64);
                stretch.shift = shift;
            }
            end = (chunk.base + chunk.len()).saturating_add_signed(shift);
            total += chunk.reserved.map_or(end - chunk.base, |_| 0);
            let fits = check_output(total).and_then(|()| check_reserved(end));
            fits.map_err(|error| {
                self.chunks
                    .computed
                    .last()
                    .into_iter()
                    .fold(error, |error, computed| at(error, computed.place))
            })?;
        }
        Ok(())
    }

    /// Returns the place of something that changed its length, if anything did.
    fn resize_stretches(&mut self, margin: i64) -> Option<Place> {
        let mut changed = None;
        for chunk in 0..self.chunks.all.len() {
            // An `.org` ends where it says, so the next one need not wait a round to learn of a change.
            let mut moved = 0_i64;
            for index in 0..self.chunks.all[chunk].stretches.len() {
                let stretch = &self.chunks.all[chunk].stretches[index];
                let position = Position {
                    chunk: chunk as u32,
                    stretches: index as u32,
                    offset: stretch.offset,
                };
                let (len, place) = match stretch.kind {
                    StretchKind::Align { .. } => continue,
                    StretchKind::Branch(fixup) => (
                        if stretch.len == 8 || self.is_too_far(fixup, margin) { 8 } else { 4 },
                        self.fixups[fixup as usize].place,
                    ),
                    StretchKind::Computed(computed) => {
                        let computed = self.chunks.computed[computed as usize];
                        let moved = if computed.value.known().is_some() { moved } else { 0 };
                        let position = Position {
                            offset: position.offset.wrapping_add_signed(moved),
                            ..position
                        };
                        (
                            self.computed_len(computed, position, stretch.len)
                                .unwrap_or(stretch.len.min(stretch.guess)),
                            computed.place,
                        )
                    }
                };
                if len != stretch.len {
                    moved = moved.saturating_add(len as i64 - stretch.len as i64);
                    changed = Some(place);
                    self.chunks.all[chunk].stretches[index].len = len;
                }
            }
        }
        changed
    }

    fn is_too_far(&self, fixup: u32, margin: i64) -> bool {
        let fixup = &self.fixups[fixup as usize];
        let distance = self
            .evaluate(fixup.value)
            .ok()
            .and_then(|target| self.distance_to(target, fixup.position));
        // No conditional branch has less reach than this.
        let distance = distance
            .filter(|distance| distance.saturating_abs().saturating_add(4 * margin) >= 1 << 17);
        distance.is_some_and(|distance| {
            let bytes = &self.chunks.all[fixup.position.chunk as usize].bytes
                [fixup.position.offset as usize..];
            let field = bytes
                .first_chunk()
                .and_then(|&word| Inst::decode(u32::from_le_bytes(word))?.opcode().fields().last());
            field.is_some_and(|field| {
                !field.range().contains(&distance.saturating_add(distance.signum() * 4 * margin))
            })
        })
    }

    /// The length of a stretch that starts at `position`, and whose length has been `len`.
    pub(super) fn computed_len(
        &self,
        computed: Computed,
        position: Position,
        len: u64,
    ) -> Result<u64> {
        let linear = self.evaluate(computed.value)?;
        let number = linear.known().ok_or_else(|| self.not_a_number(linear));
        let bytes = match computed.meaning {
            // Its fix-up reports a value that is not a number.
            Meaning::Leb128 { is_signed } => {
                return Ok(
                    number.map_or(len.max(1), |number| leb128(number, is_signed, len).len() as u64)
                );
            }
            Meaning::Count(pattern) => number?.saturating_mul(pattern.len.into()),
            Meaning::Origin(_) => {
                let from_start = number
                    .map(|offset| offset.saturating_sub(self.chunks.address(position).1 as i64));
                self.distance_to(linear, position).map_or(from_start, Ok)?
            }
        };
        let bytes = u64::try_from(bytes).map_err(|_| {
            error!(Operand, "this would move backwards, by {} bytes", bytes.unsigned_abs())
        })?;
        Ok(bytes.min(MAX_RESERVED + 1))
    }

    fn check_computed(&mut self) {
        let mut errors = Vec::new();
        for (chunk, number) in self.chunks.all.iter().zip(0..) {
            for (stretch, stretches) in chunk.stretches.iter().zip(0..) {
                if let StretchKind::Computed(index) = stretch.kind {
                    let computed = self.chunks.computed[index as usize];
                    let position = Position { chunk: number, stretches, offset: stretch.offset };
                    let is_checked_later = matches!(computed.meaning, Meaning::Leb128 { .. });
                    errors.extend(
                        self.computed_len(computed, position, stretch.len)
                            .err()
                            .filter(|_| !is_checked_later)
                            .map(|error| at(error, computed.place)),
                    );
                }
            }
        }
        errors.into_iter().for_each(|error| self.report(error));
    }

    fn check_assumptions(&mut self) {
        for (value, assumed, place) in core::mem::take(&mut self.assumptions) {
            if self.number_of(value).is_ok_and(|number| number != assumed) {
                let error = error!(
                    Label,
                    "this distance was needed at once and taken as {assumed}, but what it spans has since changed its size"
                );
                self.report(at(error, place));
            }
        }
    }

    /// Appends a chunk to its section, with each stretch at its true length.
    fn join(&mut self, index: usize) {
        let chunk = &mut self.chunks.all[index];
        let section = self.module.section_mut(chunk.section);
        let size = chunk.len();
        if chunk.reserved.is_some() {
            section.reserved =
                (chunk.base + size).wrapping_add_signed(chunk.shift(chunk.stretches.len() as u32));
            return;
        }
        let bytes = core::mem::take(&mut chunk.bytes);
        let mut copied = 0;
        if section.bytes.is_empty()
            && chunk.stretches.iter().all(|stretch| stretch.len == stretch.guess)
        {
            section.bytes = bytes;
            return;
        }
        for stretch in chunk.stretches.iter().filter(|stretch| stretch.len != stretch.guess) {
            let (kept, pattern) = match stretch.kind {
                StretchKind::Align { pattern, .. } => (0, pattern),
                StretchKind::Branch(_) => (4, Pattern::ZERO),
                StretchKind::Computed(index) => {
                    match self.chunks.computed[index as usize].meaning {
                        Meaning::Count(pattern) | Meaning::Origin(pattern) => (0, pattern),
                        Meaning::Leb128 { .. } => (0, Pattern::ZERO),
                    }
                }
            };
            section.bytes.extend_from_slice(&bytes[copied..(stretch.offset + kept) as usize]);
            pattern.fill(&mut section.bytes, stretch.len - kept);
            copied = (stretch.offset + stretch.guess) as usize;
        }
        section.bytes.extend_from_slice(&bytes[copied..]);
    }
}
