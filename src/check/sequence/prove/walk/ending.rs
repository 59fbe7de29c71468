//! The duties of a path that returns. They are what `judge` and `conduct` ask of one run.

use alloc::vec::Vec;

use super::{End, Survey, Walk};
use crate::atomic::{Atomic, AtomicKind, Ordering};
use crate::check::finding::Rule;
use crate::check::finding::Severity;
use crate::check::sequence::order::{self, Access};
use crate::check::sequence::prove::entry::{Cell, Place, bits_of};
use crate::check::sequence::prove::meaning::{self, Meaning};
use crate::check::sequence::prove::term::Term;
use crate::check::sequence::rules::Breach;
use crate::isa::{Reg, RegClass};
use crate::semantics::Domain;

fn cells_of(register: Reg) -> Vec<Cell> {
    let number = register.number();
    match register.class() {
        RegClass::Gpr => alloc::vec![Cell::Gpr(number)],
        RegClass::Fpr => alloc::vec![Cell::Vr(number, 0)],
        RegClass::Vr => alloc::vec![Cell::Vr(number, 0), Cell::Vr(number, 1)],
        RegClass::Xr => alloc::vec![Cell::XrHigh(number)],
        RegClass::Fcc => alloc::vec![Cell::Fcc(number)],
        // No instruction that writes the FCSR's modes has a symbolic meaning.
        _ => Vec::new(),
    }
}

impl Walk<'_, '_> {
    pub(super) fn finish(&mut self) -> End {
        if self.is_assuming() {
            return End::Dropped;
        }
        let Survey { subject, entry, .. } = *self.survey;
        if !subject.options.allows(subject.convention.rule_for_clobbers()) {
            let kept = subject.convention.kept().into_iter().flat_map(cells_of);
            let has_kept = Term::all(kept.map(|cell| self.cells[&cell].is(&entry.cells[&cell])));
            self.require(has_kept, "changes a register that must survive");
        }
        self.require_lawful_accesses();

        let mut explanations = alloc::vec![self.without_access()];
        if let Some((place, atomic)) = entry.place.as_ref().zip(subject.spec.atomic) {
            for index in 0..self.contacts.len() {
                match self.at_instant(index, place, atomic) {
                    Ok(explanation) => explanations.push(explanation),
                    Err(end) => return end,
                }
            }
        }
        self.require(
            Term::any(explanations),
            "differs from the specification in a value or a barrier",
        );
        End::Finished
    }

    /// These are duties of each turn of a loop too, since the path that returns leaves most turns out.
    pub(super) fn require_lawful_accesses(&mut self) {
        let subject = self.survey.subject;
        let is_load = subject.spec.atomic.is_some_and(|atomic| atomic.kind == AtomicKind::Load);
        let writes = self.events.iter().any(|event| event.touch.is_some() && !event.is_read());
        self.require(
            Term::truth(!(is_load && writes) || subject.options.allows(Rule::LOAD_WRITES)),
            "writes in a load",
        );
        let halves = order::unordered_halves(&self.events, subject.spec.bytes() == 16, self.cpu);
        self.require(self.has_no_error(halves), "reads its halves out of order");
    }

    fn has_no_error(&self, breaches: impl IntoIterator<Item = Breach>) -> Term {
        let options = self.survey.subject.options;
        let is_error =
            |breach: Breach| breach.severity == Severity::Error && !options.allows(breach.rule);
        Term::truth(!breaches.into_iter().any(is_error))
    }

    /// That no contact changes memory, but perhaps the one with this index.
    fn changes_only(&self, instant: Option<usize>) -> Term {
        let others = self.contacts.iter().enumerate().filter(|&(index, _)| Some(index) != instant);
        Term::all(others.map(|(_, contact)| contact.before.is(&contact.after)))
    }

    fn has_results(&self, meaning: &Meaning) -> Term {
        let subject = self.survey.subject;
        Term::all(subject.results.iter().map(|&piece| {
            let result = &meaning.results[piece.index];
            let cells = Cell::of(piece)
                .into_iter()
                .map(|cell| self.cells.get(&cell).cloned().unwrap_or_else(|| cell.unknown()));
            let actual = Term::joined(cells).resized(64, false);
            let mask = subject.judged_bits()(piece);
            result
                .is_poison
                .either(&actual.masked(mask).is(&bits_of(piece, &result.bits).masked(mask)))
        }))
    }

    /// A fence, a call that skips the operation, and a relaxed load that nothing uses need no access.
    fn without_access(&self) -> Term {
        let Survey { subject, entry, .. } = *self.survey;
        let needs_none = match subject.spec.atomic {
            Some(Atomic { kind: AtomicKind::Fence, ordering, .. }) => self.has_no_error(
                order::fence(&self.events, subject.fence.unwrap_or(order::pairs_of(ordering))),
            ),
            Some(Atomic { kind: AtomicKind::Load, ordering: Ordering::Relaxed, .. }) => {
                Term::truth(self.contacts.is_empty())
            }
            _ => Term::truth(false),
        };
        let may_skip = entry.meaning.reaches.not().either(&needs_none);
        Term::all([may_skip, self.changes_only(None), self.has_results(&entry.meaning)])
    }

    /// That the operation happens in the contact with this index.
    fn at_instant(&self, index: usize, place: &Place, atomic: Atomic) -> Result<Term, End> {
        let Survey { subject, interpreter, entry, .. } = *self.survey;
        let contact = &self.contacts[index];
        let event = &self.events[contact.event];
        if event.is_sc() && event.touch.is_some_and(|touch| !touch.has_stored) {
            return Ok(Term::truth(false));
        }
        let old = place.value_in(&contact.before);
        let new = place.value_in(&contact.after);
        let access = Access::new(&self.events, contact.event);
        let is_ordered = |has_stored| self.has_no_error(access.judge(atomic, has_stored, self.cpu));
        let agrees = |fails| {
            let meaning = meaning::of(subject, interpreter, &entry.arguments, &old, fails)
                .map_err(End::Failed)?;
            let Some(request) = &meaning.request else { return Ok(Term::truth(false)) };
            let stored = request.may_leave(&old, &new).both(&is_ordered(true));
            let effect = meaning.has_stored.choice(&stored, &new.is(&old).both(&is_ordered(false)));
            Ok(Term::all([
                meaning.reaches.clone(),
                meaning.is_defined.clone(),
                effect,
                self.has_results(&meaning),
            ]))
        };
        let mut agreement = agrees(false)?;
        // A weak compare-exchange must still succeed when nothing disturbs it.
        if matches!(atomic.kind, AtomicKind::CmpXchg { weak: true, .. }) {
            agreement = agreement.either(&agrees(true)?.both(&self.is_calm_since(0).not()));
        }
        let keeps_neighbours = place.replaced(&contact.before, &new).is(&contact.after);
        Ok(Term::all([
            contact.is_on_location.clone(),
            self.changes_only(Some(index)),
            keeps_neighbours,
            agreement,
        ]))
    }
}
