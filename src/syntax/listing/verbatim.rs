//! Lists what came from assembly or is a table of DWARF's: any bytes, labels and relocations, as they are.

use alloc::collections::BTreeSet;
use alloc::format;
use core::fmt;

use super::{Member, Writer};
use crate::isa::Inst;
use crate::module::section::{SectionKind, within};
use crate::module::{Relocation, SectionFlags, SectionId, SymbolId};

impl Writer<'_, '_> {
    /// The section from `start` on. `members` are the symbols there, in order.
    pub(super) fn verbatim(
        &mut self,
        id: SectionId,
        start: u64,
        mut members: &[Member],
    ) -> fmt::Result {
        let section = &self.module.sections[id.0 as usize];
        let end = section.size();
        let relocations = within(&section.relocations, start..u64::MAX, |it| it.offset);
        let branches =
            (start.next_multiple_of(4)..end).step_by(4).filter_map(|at| self.branch_target(id, at));
        let branches =
            alloc::vec::Vec::from_iter(branches.filter(|target| (start..=end).contains(target)));
        self.cases.extend(branches.into_iter().map(|target| (id, target)));
        let labelled: BTreeSet<u64> = (members.iter().map(|member| member.offset))
            .chain(self.cases.range((id, start)..=(id, end)).map(|&(_, offset)| offset))
            .collect();
        let stops: BTreeSet<u64> =
            labelled.iter().copied().chain(relocations.iter().map(|it| it.offset)).collect();

        let mut at = start;
        loop {
            let here = members.iter().take_while(|member| member.offset <= at || at == end).count();
            for member in members.split_off(..here).unwrap_or_default() {
                self.label(*member, at)?;
            }
            self.case_label_at(id, at)?;
            let next_stop = stops.range(at + 1..).next().map_or(end, |&stop| stop.min(end));
            let inst = if next_stop >= at + 4 { self.instruction_at(id, at) } else { None };
            let mut last = None;
            match (within(relocations, at..at + 1, |it| it.offset), inst) {
                ([only], Some(inst))
                    if only.kind.fits(inst.opcode()) && only.symbol != SymbolId::NONE =>
                {
                    last = Some(self.relocated_operand(only));
                }
                (all, _) => all.iter().try_for_each(|relocation| self.relocation(relocation))?,
            }
            if at == end {
                return Ok(());
            }
            if let Some(inst) = inst {
                let target = self.branch_target(id, at).filter(|target| labelled.contains(target));
                self.line(section, at, inst, last.or(target.map(|it| self.case_label((id, it)))))?;
                at += 4;
                continue;
            }
            // In code, the next word may be an instruction again.
            let is_code = section.flags.has(SectionFlags::EXECUTE);
            let stop =
                if is_code { next_stop.min((at + 1).next_multiple_of(4)) } else { next_stop };
            match section.kind {
                SectionKind::NO_BITS => self.zeros(stop - at)?,
                _ => self.bytes(&section.bytes[at as usize..stop as usize])?,
            }
            at = stop;
        }
    }

    /// Defines a symbol. It is at `at`, unless it is beyond the end of its section.
    fn label(&mut self, Member { index, offset, size }: Member, at: u64) -> fmt::Result {
        let name = self.declaration(index)?;
        if offset == at {
            writeln!(self.out, "{name}:")?;
        } else {
            writeln!(self.out, "\t.set {name}, . + {}", offset.wrapping_sub(at) as i64)?;
        }
        if size == 0 { Ok(()) } else { writeln!(self.out, "\t.size {name}, {size}") }
    }

    fn relocation(&mut self, relocation: &Relocation) -> fmt::Result {
        let target = match relocation.symbol {
            SymbolId::NONE => format!("{}", relocation.addend),
            _ => self.target_of(relocation),
        };
        writeln!(self.out, "\t.reloc ., {}, {target}", relocation.kind)
    }

    fn instruction_at(&self, id: SectionId, at: u64) -> Option<Inst> {
        let section = &self.module.sections[id.0 as usize];
        if !section.flags.has(SectionFlags::EXECUTE) || !at.is_multiple_of(4) {
            return None;
        }
        let word = u32::from_le_bytes(*section.bytes.get(at as usize..)?.first_chunk()?);
        Inst::decode(word).filter(|inst| inst.validate().is_ok())
    }

    /// Where the instruction at `at` leads, if it is a branch that needs no linker.
    fn branch_target(&self, id: SectionId, at: u64) -> Option<u64> {
        let inst = self.instruction_at(id, at).filter(|inst| inst.opcode().transfer().is_some())?;
        let relocations = &self.module.sections[id.0 as usize].relocations;
        let is_resolved = within(relocations, at..at + 4, |it| it.offset).is_empty();
        if is_resolved { at.checked_add_signed(inst.target_offset()?) } else { None }
    }
}
