//! Holds instructions that are relative to the PC, and have a number for an offset, to their targets.
//!
//! Widening a branch moves the code after it, and only offsets that come from labels follow. The
//! others are found here by decoding, so that emitting them costs nothing.

use alloc::vec::Vec;
use core::ops::RangeInclusive;

use super::Code;
use crate::error::{Result, error};
use crate::isa::{Inst, Opcode};

/// How far widening moves each word. All numbers count words.
pub(super) struct Shifts {
    /// Each place from which on the words move by another distance, with that distance, in order.
    steps: Vec<(i64, i64)>,
    /// The length of the code before widening.
    end: i64,
}

impl Shifts {
    pub(super) fn new(steps: impl Iterator<Item = (u32, i64)>, end: usize) -> Self {
        let steps = steps.map(|(place, shift)| (i64::from(place), shift));
        let mut steps = Vec::from_iter([(0, 0)].into_iter().chain(steps));
        steps.dedup_by_key(|&mut (_, shift)| shift);
        Self { steps, end: end as i64 }
    }

    /// The index of the step that covers a place within the code.
    fn step_at(&self, place: i64) -> usize {
        self.steps.partition_point(|&(start, _)| start <= place) - 1
    }

    /// How far the word at `place` moves. What lies outside the code stays where it is.
    fn at(&self, place: i64) -> i64 {
        if (0..=self.end).contains(&place) { self.steps[self.step_at(place)].1 } else { 0 }
    }

    /// Whether all the code in `places` moves by `shift`.
    fn all_move_by(&self, places: RangeInclusive<i64>, shift: i64) -> bool {
        let first = (*places.start()).max(0);
        let last = (*places.end()).min(self.end);
        if first > last {
            // None of the places is within the code.
            return true;
        }
        self.step_at(first) == self.step_at(last) && self.at(first) == shift
    }
}

/// Fails if the shifts would make any numeric offset point elsewhere.
pub(super) fn check(code: &Code, shifts: &Shifts) -> Result<()> {
    for (&word, at) in code.words.iter().zip(0..) {
        let Some(inst) = Inst::decode(word) else { continue };
        if keeps_target(code, shifts, inst, at) || !has_numeric_offset(code, at) {
            continue;
        }
        let opcode = inst.opcode();
        let error = error!(
            Label,
            "instruction {at}: widening a branch breaks the numeric offset of this `{opcode}`"
        );
        return Err(error.with_help("refer to a label or a symbol, or use `data` if this is data"));
    }
    Ok(())
}

/// Whether the word is an instruction whose offset comes from neither a label nor a symbol.
fn has_numeric_offset(code: &Code, at: u32) -> bool {
    let offset = u64::from(at) * 4;
    code.branches.binary_search_by_key(&at, |branch| branch.at).is_err()
        && code.relocations.binary_search_by_key(&offset, |entry| entry.offset).is_err()
        && code.data.binary_search(&at).is_err()
}

/// Whether the instruction at the word `at`, and whatever it may point to, move by the same distance.
fn keeps_target(code: &Code, shifts: &Shifts, inst: Inst, at: u32) -> bool {
    /// 4 KiB, in words.
    const PAGE: i64 = 1 << 10;
    let here = i64::from(at);
    let moves_with = |target: i64, slack: i64| {
        let shift = shifts.at(here);
        shifts.at(target) == shift && shifts.all_move_by(target - slack..=target + slack, shift)
    };
    // The high part of an address counts in `unit`s, and a signed low part of up to half a unit follows.
    let high_part_moves_with = |unit: i64| {
        let high = here + inst.value(1) * unit;
        match low_part(code, inst, at) {
            Some(bytes) => moves_with(high + bytes.div_euclid(4), 0),
            None => moves_with(high, unit / 2),
        }
    };
    match inst.opcode() {
        Opcode::PCADDU12I => high_part_moves_with(PAGE),
        Opcode::PCADDU18I => high_part_moves_with(1 << 16),
        // Its result is a page's address, so neither it nor anything near that page may move at all.
        Opcode::PCALAU12I => {
            shifts.at(here) == 0 && moves_with(here + inst.value(1) * PAGE, 3 * PAGE / 2)
        }
        _ => inst.target_offset().is_none_or(|bytes| moves_with(here + bytes / 4, 0)),
    }
}

/// What the next instruction adds to the result of `high`, if no later one can add something else.
fn low_part(code: &Code, high: Inst, at: u32) -> Option<i64> {
    let next = Inst::decode(*code.words.get(at as usize + 1)?)?;
    let opcode = next.opcode();
    let adds_offset = matches!(
        opcode,
        Opcode::ADDI_D
            | Opcode::LD_B
            | Opcode::LD_BU
            | Opcode::LD_H
            | Opcode::LD_HU
            | Opcode::LD_W
            | Opcode::LD_WU
            | Opcode::LD_D
    );
    let is_last_use = opcode == Opcode::JIRL || adds_offset && next.operand(0) == high.operand(0);
    (is_last_use && next.operand(1) == high.operand(0)).then(|| next.value(2))
}
