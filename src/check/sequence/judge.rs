//! Whether one run is the operation happening at one instant.
//!
//! Other cores can see every change to memory, so a run may make one at most, and that is the instant.
//! In a run that changes nothing, any of its accesses to the location may be.

use smallvec::SmallVec;

use super::Subject;
use super::case::{Case, Choice};
use super::conduct::{Conduct, Ruling};
use super::convention::Piece;
use super::order::{self, Access, Breaches};
use super::rules::{self, Breach, Flaw};
use super::run::{Event, Run, Touch};
use crate::atomic::{AtomicKind, Ordering};
use crate::check::finding::{Rule, Severity};
use crate::isa::Inst;

/// So many of the accesses that explain a run are tried as its instant, from each end. Only a loop that
/// polls the location has more, and those in its middle are alike.
const MAX_INSTANTS: usize = 16;

pub(super) struct Judge<'a> {
    pub(super) subject: &'a Subject<'a>,
    pub(super) case: &'a Case,
    pub(super) run: &'a Run<'a>,
}

impl Judge<'_> {
    pub(super) fn ruling(&self) -> Ruling {
        let ruling = self
            .conduct()
            .ending()
            .unwrap_or_else(|| self.instant().map_or_else(Ruling::Wrong, Ruling::Right));
        match ruling {
            Ruling::Wrong(flaw) => Ruling::Wrong(self.conduct().explained(flaw)),
            ruling => ruling,
        }
    }

    pub(super) fn conduct(&self) -> Conduct<'_> {
        Conduct { subject: self.subject, case: self.case, run: self.run }
    }

    fn has_results(&self, choice: &Choice, mask: fn(Piece) -> u64) -> bool {
        self.conduct().has_results(&choice.meaning.results, mask)
    }

    /// Of the instants that explain the run, takes the one whose ordering is best.
    fn instant(&self) -> Result<Breaches, Flaw> {
        let change = self.only_change()?;
        let candidates = self.run.touches().rev().filter(|&(index, touch)| match change {
            Some((changing, _)) => index == changing,
            None => touch.is_on_location && (touch.has_stored || !self.run.events[index].is_sc()),
        });
        let mut instants = SmallVec::<[_; 4]>::new();
        for (index, touch) in candidates {
            for choice in self.choices_at(touch).filter(|choice| self.agrees(choice, touch)) {
                instants.push((index, choice));
            }
        }
        if instants.len() > 2 * MAX_INSTANTS {
            instants.drain(MAX_INSTANTS..instants.len() - MAX_INSTANTS);
        }
        let best = (instants.into_iter().map(|(index, choice)| self.ordering(index, choice)))
            .chain(self.without_access(change.is_some()))
            .min_by_key(|breaches| {
                let errors = breaches.iter().filter(|breach| breach.severity == Severity::Error);
                (errors.count(), breaches.len())
            });
        best.ok_or_else(|| self.diagnosis(change))
    }

    fn only_change(&self) -> Result<Option<(usize, Touch)>, Flaw> {
        let mut changes = self.run.touches().filter(|(_, touch)| touch.before != touch.after);
        let spills = |(_, touch): &(usize, Touch)| {
            (touch.before ^ touch.after) & !self.case.location.mask() != 0
        };
        if let Some((index, _)) = changes.clone().find(spills) {
            let message = "it changes a byte outside the location";
            return Err(Flaw::outcome(Rule::NEIGHBOUR_CHANGED, self.site(index), message));
        }
        match (changes.next(), changes.next()) {
            (_, Some((second, _))) => {
                let message =
                    "it changes the location a second time, and other cores can see both values";
                Err(Flaw::outcome(rules::NOT_ATOMIC, self.site(second), message))
            }
            (first, None) => Ok(first),
        }
    }

    /// A weak compare-exchange must still succeed when nothing disturbs it.
    fn choices_at(&self, touch: Touch) -> impl Iterator<Item = &Choice> {
        let old = self.case.location.value_in(touch.before);
        let choices = self.case.choices.iter();
        choices.filter(move |choice| {
            choice.old == old && (self.run.is_disturbed || !choice.is_spurious)
        })
    }

    fn agrees(&self, choice: &Choice, touch: Touch) -> bool {
        self.may_leave(choice, touch) && self.has_results(choice, self.subject.judged_bits())
    }

    fn may_leave(&self, choice: &Choice, touch: Touch) -> bool {
        let new = self.case.location.value_in(touch.after);
        match choice.meaning.request {
            Some(request) if choice.meaning.has_stored => request.may_leave(choice.old, new),
            _ => new == choice.old,
        }
    }

    fn ordering(&self, index: usize, choice: &Choice) -> Breaches {
        let Some(request) = choice.meaning.request else { return Breaches::new() };
        Access::new(&self.run.events, index).judge(
            request.atomic,
            choice.meaning.has_stored,
            self.run.core.cpu,
        )
    }

    /// A fence, a call that skips the operation, and a relaxed load that nothing uses need no access.
    fn without_access(&self, has_changed: bool) -> Option<Breaches> {
        let first = &self.case.choices[0];
        if has_changed || !self.has_results(first, self.subject.judged_bits()) {
            return None;
        }
        let Some(request) = first.meaning.request else { return Some(Breaches::new()) };
        match (request.atomic.kind, request.atomic.ordering) {
            (AtomicKind::Fence, ordering) => {
                let breach = order::fence(
                    &self.run.events,
                    self.subject.fence.unwrap_or(order::pairs_of(ordering)),
                );
                let placed =
                    |breach: Breach| Breach { site: breach.site.or(self.run.last), ..breach };
                Some(breach.map(placed).into_iter().collect())
            }
            (AtomicKind::Load, Ordering::Relaxed) => {
                self.run.touches().next().is_none().then(Breaches::new)
            }
            _ => None,
        }
    }

    /// Names what is wrong with a run that no instant explains.
    fn diagnosis(&self, change: Option<(usize, Touch)>) -> Flaw {
        let on_location = || self.run.touches().filter(|(_, touch)| touch.is_on_location);
        let block = self.case.block;
        let last = self.run.last;
        let first = &self.case.choices[0];
        let needs_access =
            first.meaning.request.is_some_and(|request| request.atomic.kind != AtomicKind::Fence);
        if !needs_access && change.is_none() {
            return if self.has_results(first, Piece::value_mask) {
                Flaw::outcome(rules::WRONG_EXTENSION, last, rules::UNEXTENDED)
            } else {
                Flaw::outcome(rules::WRONG_RESULT, last, "the result is wrong")
            };
        }
        let nothing = Touch {
            place: self.case.location,
            before: block,
            after: block,
            is_on_location: true,
            has_stored: false,
        };
        let found = change.or_else(|| on_location().next_back());
        let (site, touch) =
            found.map_or((last, nothing), |(index, touch)| (self.site(index), touch));
        let stored_right = || self.choices_at(touch).filter(|choice| self.may_leave(choice, touch));
        let is_split =
            on_location().filter(|&(index, _)| self.run.events[index].is_read()).count() > 1;
        let (rule, site, message) = if stored_right().any(|choice| self.agrees(choice, touch)) {
            (rules::WRONG_MEMORY, site, "it does not access the location")
        } else if stored_right().any(|choice| self.has_results(choice, Piece::value_mask)) {
            (rules::WRONG_EXTENSION, last, rules::UNEXTENDED)
        } else if !self.run.is_disturbed {
            match (stored_right().next(), change) {
                (Some(_), _) => (rules::WRONG_RESULT, last, "the result is wrong"),
                (None, Some(_)) => {
                    (rules::WRONG_MEMORY, site, "it leaves the wrong value in the location")
                }
                (None, None) => (rules::WRONG_MEMORY, site, "it leaves the location as it was"),
            }
        } else if change.is_some() {
            (
                rules::NOT_ATOMIC,
                site,
                "what it stores or returns does not follow from the value that it replaces",
            )
        } else if stored_right().next().is_none() {
            (rules::NOT_ATOMIC, site, "once disturbed, it returns without having stored")
        } else if is_split && self.is_torn() {
            (
                Rule::TORN_READ,
                site,
                "it reads the location in parts, and the result fits no value that it held",
            )
        } else {
            (rules::NOT_ATOMIC, site, "the result fits no value that the location held")
        };
        Flaw::outcome(rule, site, message)
    }

    fn is_torn(&self) -> bool {
        let is_part = |event: &Event| {
            let bytes = event.inst.opcode().memory().map_or(0, |effect| effect.bytes());
            event.is_read() && event.touch.is_some() && bytes < self.case.location.bytes as usize
        };
        self.run.events.iter().any(is_part)
    }

    fn site(&self, index: usize) -> Option<(u64, Inst)> {
        Some(self.run.events[index].site())
    }
}
