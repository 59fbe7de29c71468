//! Gives each fragment's tail its true length, and joins each section's subsections.

use alloc::vec::Vec;

use crate::emit::relax::{self, Relax};
use crate::error::{Result, error};
use crate::module::Section;
use crate::syntax::gnu::builder::fragments::{
    Fragment, Fragments, Pattern, Position, Tail, check_output, check_reserved,
};
use crate::syntax::gnu::builder::numbers::leb128_len;
use crate::syntax::gnu::builder::{Assumption, Builder, Fixup, FixupKind};
use crate::syntax::gnu::diagnostics::{Diagnostics, Place, at};

/// The length of a conditional branch that has become the opposite branch over a `b`.
pub(super) const WIDE_BRANCH: u64 = 8;

struct Layout<'b, 'a> {
    object: &'b mut Builder<'a>,
    /// The indices of the subsections, in the order that they have in the module.
    subsection_order: Vec<usize>,
    /// The indices of the line table's rows, in order of address.
    row_order: Vec<u32>,
    /// Where the last thing to change its length is written.
    last_change: Place,
}

/// Moves the bytes into the sections. Returns the indices of the line table's rows, in order of address.
pub(super) fn lay_out(object: &mut Builder<'_>, diagnostics: &mut Diagnostics) -> Result<Vec<u32>> {
    let fragments = &mut object.fragments;
    fragments.close();
    fragments.are_laid_out = true;
    let rank = |subsection: usize| {
        let subsection = &fragments.subsections[subsection];
        (subsection.section, subsection.number)
    };
    let mut subsection_order = Vec::from_iter(0..fragments.subsections.len());
    subsection_order.sort_by_key(|&subsection| rank(subsection));
    // Within a subsection the rows are in order already, and the sort is stable.
    let rows = &object.lines.rows;
    let mut row_order = Vec::from_iter(0..rows.len() as u32);
    row_order.sort_by_key(|&row| {
        rank(fragments.fragment(rows[row as usize].position).subsection as usize)
    });

    let mut layout = Layout { object, subsection_order, row_order, last_change: 0 };
    if !relax::settle(&mut layout)? {
        let error = error!(Limit, "the size of this never settles, since it depends on itself");
        return Err(at(error, layout.last_change));
    }
    layout.check_fills(diagnostics);
    layout.check_assumptions(diagnostics);
    let Layout { subsection_order, row_order, .. } = layout;
    for subsection in subsection_order {
        let section = object.fragments.subsections[subsection].section;
        join(&mut object.fragments, subsection, object.sections.get_mut(section));
    }
    Ok(row_order)
}

impl Relax for Layout<'_, '_> {
    fn place(&mut self) -> Result<()> {
        if let Err(error) = self.place_fragments() {
            // Whatever makes a section too large is most likely a fill.
            return Err(match self.object.fragments.fills.last() {
                Some(fill) => at(error, fill.place),
                None => error,
            });
        }
        self.number_views();
        self.object.symbols.forget_equated_values();
        Ok(())
    }

    fn resize(&mut self, margin: i64) -> Result<bool> {
        let mut has_changed = false;
        for subsection in 0..self.object.fragments.subsections.len() {
            // An `.org` ends where it says, so the next one need not wait a round to learn of a change.
            let mut moved = 0_i64;
            let mut next =
                Some(self.object.fragments.subsections[subsection].first_fragment as usize);
            while let Some(index) = next {
                if let Some((len, place)) = self.new_tail_len(index, margin, moved) {
                    let fragment = &mut self.object.fragments.all[index];
                    moved = moved.saturating_add(len as i64 - fragment.tail_len as i64);
                    fragment.tail_len = len;
                    self.last_change = place;
                    has_changed = true;
                }
                next = self.object.fragments.after(index);
            }
        }
        Ok(has_changed)
    }
}

impl Layout<'_, '_> {
    /// Works out addresses and padding from the lengths of the other tails.
    fn place_fragments(&mut self) -> Result<()> {
        let fragments = &mut self.object.fragments;
        let mut section = None;
        let mut address = 0_u64;
        let mut contents = 0_u64;
        for &subsection in &self.subsection_order {
            let own_section = Some(fragments.subsections[subsection].section);
            if section != own_section {
                section = own_section;
                address = 0;
            }
            let start = address;
            let mut next = Some(fragments.subsections[subsection].first_fragment as usize);
            while let Some(index) = next {
                let fragment = &mut fragments.all[index];
                fragment.address = address;
                address += u64::from(fragment.fixed_len);
                if let Tail::Padding(alignment) = fragment.tail {
                    fragment.tail_len = fragments.alignments[alignment as usize].padding(address);
                }
                // No tail is much above the limit on a section, so even millions of them cannot overflow.
                address += fragment.tail_len;
                next = fragments.after(index);
            }
            if fragments.subsections[subsection].has_contents {
                contents += address - start;
            }
            check_output(contents)?;
            check_reserved(address)?;
        }
        Ok(())
    }

    /// A row's view counts the rows before it that have its address.
    fn number_views(&mut self) {
        let Builder { lines, fragments, .. } = &mut *self.object;
        let mut previous = None;
        let mut view = 0;
        for &index in &self.row_order {
            let row = &mut lines.rows[index as usize];
            let address = Some((fragments.section(row.position), fragments.address(row.position)));
            view = if address == previous && !row.resets_view { view + 1 } else { 0 };
            row.view = view;
            previous = address;
        }
    }

    /// The length that a fragment's tail needs and the place of its statement, if it has another length now.
    /// The tails before it in its subsection have just grown by `moved`.
    #[inline]
    fn new_tail_len(&self, index: usize, margin: i64, moved: i64) -> Option<(u64, Place)> {
        let object = &*self.object;
        let fragment = &object.fragments.all[index];
        let (len, place) = match fragment.tail {
            Tail::None | Tail::Padding(_) => return None,
            Tail::Branch(fixup) => {
                let fixup = &object.fixups[fixup as usize];
                if !self.is_too_far(fixup, margin) {
                    return None;
                }
                (WIDE_BRANCH, fixup.place)
            }
            // A LEB128 number never shrinks, which makes the rounds end. Its fix-up reports a value that is no number.
            Tail::Leb128(fixup) => {
                let Fixup { kind, value, place, .. } = object.fixups[fixup as usize];
                let is_signed = matches!(kind, FixupKind::Leb128 { is_signed: true });
                let needed = leb128_len(object.number_of(value).ok()?, is_signed);
                (fragment.tail_len.max(needed as u64), place)
            }
            // A fill that is wrong stays small, until `check_fills` reports it.
            Tail::Fill(fill) => {
                let fill = &object.fragments.fills[fill as usize];
                let moved = if fill.value.known().is_some() { moved } else { 0 };
                let len = object.fill_len_after_move(fill, start_of_tail(index, fragment), moved);
                let guess = guessed_tail_len(&object.fragments, fragment);
                (len.unwrap_or(fragment.tail_len.min(guess)), fill.place)
            }
        };
        (len != fragment.tail_len).then_some((len, place))
    }

    /// Whether a conditional branch is within `margin` words of the end of its reach, or beyond it.
    fn is_too_far(&self, fixup: &Fixup, margin: i64) -> bool {
        let FixupKind::Branch(opcode) = fixup.kind else { return false };
        let Ok(target) = self.object.evaluate(fixup.value) else { return false };
        let Some(distance) = self.object.distance_to(target, fixup.position) else { return false };
        let with_margin = distance.saturating_add(distance.signum() * 4 * margin);
        opcode.fields().last().is_some_and(|offset| !offset.range().contains(&with_margin))
    }

    fn check_fills(&self, diagnostics: &mut Diagnostics) {
        let fragments = &self.object.fragments;
        if fragments.fills.is_empty() {
            return;
        }
        for (index, fragment) in fragments.all.iter().enumerate() {
            if let Tail::Fill(fill) = fragment.tail {
                let fill = &fragments.fills[fill as usize];
                if let Err(error) = self.object.fill_len(fill, start_of_tail(index, fragment)) {
                    diagnostics.report(at(error, fill.place));
                }
            }
        }
    }

    fn check_assumptions(&self, diagnostics: &mut Diagnostics) {
        for &Assumption { value, number, place } in &self.object.assumptions {
            if self.object.number_of(value).is_ok_and(|now| now != number) {
                let error = error!(
                    Label,
                    "this distance was needed at once and taken as {number}, but what it spans has since changed its size"
                );
                diagnostics.report(at(error, place));
            }
        }
    }
}

fn start_of_tail(index: usize, fragment: &Fragment) -> Position {
    Position { fragment: index as u32, offset: fragment.fixed_len }
}

/// The length that the tail had when it was first written.
fn guessed_tail_len(fragments: &Fragments, fragment: &Fragment) -> u64 {
    let tail_start = fragment.start + u64::from(fragment.fixed_len);
    // The last fragment names itself as the next, and has no tail.
    fragments.all[fragment.next as usize].start.saturating_sub(tail_start)
}

/// Appends a subsection to its section, with each tail at its true length.
fn join(fragments: &mut Fragments, subsection: usize, section: &mut Section) {
    let written = core::mem::take(&mut fragments.subsections[subsection].bytes);
    let fragments = &*fragments;
    let in_order = || fragments.of(subsection).map(|index| &fragments.all[index]);
    if fragments.subsections[subsection].has_instructions {
        section.align = section.align.max(4);
    }
    if !fragments.subsections[subsection].has_contents {
        section.reserved =
            in_order().last().map_or(0, |last| last.address + u64::from(last.fixed_len));
        return;
    }
    let is_resized =
        |fragment: &&Fragment| fragment.tail_len != guessed_tail_len(fragments, fragment);
    let mut resized = in_order().filter(is_resized).peekable();
    if section.bytes.is_empty() && resized.peek().is_none() {
        section.bytes = written;
        return;
    }
    let mut copied = 0;
    for fragment in resized {
        // The fix-ups of branches and numbers write the rest of their tails.
        let (kept, pattern) = match fragment.tail {
            Tail::Padding(index) => (0, fragments.alignments[index as usize].pattern),
            Tail::Fill(index) => (0, fragments.fills[index as usize].pattern),
            Tail::Branch(_) => (size_of::<u32>(), Pattern::ZERO),
            Tail::Leb128(_) | Tail::None => (0, Pattern::ZERO),
        };
        let tail_start = fragment.start as usize + fragment.fixed_len as usize;
        section.bytes.extend_from_slice(&written[copied..tail_start + kept]);
        pattern.append_to(&mut section.bytes, fragment.tail_len - kept as u64);
        copied = tail_start + guessed_tail_len(fragments, fragment) as usize;
    }
    section.bytes.extend_from_slice(&written[copied..]);
}
