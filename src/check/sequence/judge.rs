//! Whether one run is the operation happening at one instant.
//!
//! Other cores can see every change to memory, so a run may make one at most, and that is the instant.
//! In a run that changes nothing, any of its accesses to the location may be.

use alloc::format;
use alloc::string::{String, ToString};

use smallvec::SmallVec;

use super::Subject;
use super::case::{Case, Choice};
use super::convention::{Convention, Piece};
use super::order::{self, Access, Breaches};
use super::rules::{self, Breach, Flaw};
use super::run::{End, Event, MAX_STEPS, Run, Touch};
use crate::atomic::{AtomicKind, Ordering};
use crate::check::finding::{Rule, Severity};
use crate::isa::{Inst, MemoryKind};
use crate::sim::Fault;

/// So many of the accesses that explain a run are tried as its instant, from each end. Only a loop that
/// polls the location has more, and those in its middle are alike.
const MAX_INSTANTS: usize = 16;

pub(super) struct Judge<'a> {
    pub(super) subject: &'a Subject<'a>,
    pub(super) case: &'a Case,
    pub(super) run: &'a Run<'a>,
}

pub(super) enum Ruling {
    /// The values are right. The ordering may not be.
    Right(Breaches),
    Wrong(Flaw),
    /// Holds the reason why the run could not be finished.
    Unsupported(String),
}

impl Judge<'_> {
    pub(super) fn ruling(&self) -> Ruling {
        match (self.outcome(), self.run.lost_load) {
            (Ruling::Wrong(flaw), Some(load)) => {
                let message =
                    format!("it loads what it has kept below $sp, and then {}", flaw.message);
                Ruling::Wrong(Flaw::outcome(rules::BELOW_STACK, Some(load), message))
            }
            (ruling, _) => ruling,
        }
    }

    fn outcome(&self) -> Ruling {
        let wrong =
            |rule, message: String| Ruling::Wrong(Flaw::outcome(rule, self.run.last, message));
        match self.run.end {
            End::Returned => match self.clobber().map_or_else(|| self.instant(), Err) {
                Ok(breaches) => Ruling::Right(breaches),
                Err(flaw) => Ruling::Wrong(flaw),
            },
            End::WrongCall(message) => wrong(rules::LIBRARY_CALL, message.into()),
            End::Fault(fault) => self.fault(fault),
            End::Misuse(misuse) => wrong(rules::RESERVED_REGISTER, misuse.to_string()),
            End::Endless => {
                let when =
                    if self.run.is_disturbed { "once disturbed" } else { "even undisturbed" };
                wrong(rules::NO_PROGRESS, format!("{when}, it does not end"))
            }
            End::Undecided => Ruling::Unsupported(format!(
                "a run has not ended after {MAX_STEPS} instructions, and its loop is of no kind that can be skipped"
            )),
        }
    }

    /// What is wrong with the instructions of the run, whatever came of it.
    pub(super) fn illegalities(&self) -> impl Iterator<Item = Breach> {
        let events = &self.run.events;
        let spec = &self.subject.spec;
        let halves = order::unordered_halves(events, spec.bytes() == 16, self.run.core.cpu);
        let odd_frame = self.run.odd_frame.map(|site| {
            let message =
                "$sp is no multiple of 16, which only a function that calls nothing can bear";
            Breach::warning(rules::ODD_FRAME, Some(site), message)
        });
        let hazards = events.iter().filter_map(|event| self.hazard(event));
        let writes = events.iter().filter_map(|event| self.write_in_load(event));
        writes.chain(hazards).chain(halves).chain(self.stray_sc()).chain(odd_frame)
    }

    fn write_in_load(&self, event: &Event) -> Option<Breach> {
        let is_load = self.subject.spec.atomic?.kind == AtomicKind::Load;
        let message = "the load writes, so it faults on read-only memory";
        (is_load && event.touch.is_some() && !event.is_read())
            .then(|| Breach::error(rules::LOAD_WRITES, Some((event.pc, event.inst)), message))
    }

    /// The simulator starts without a reservation, but a real caller may have left one.
    fn stray_sc(&self) -> Option<Breach> {
        let mut before_ll = self.run.events.iter().take_while(|event| !event.is_ll());
        let sc = before_ll.find(|event| event.is_sc() && event.touch.is_some())?;
        let message =
            "no `ll` comes before this `sc`, so it stores if the caller has left a reservation";
        Some(Breach::error(Rule::SC_MISMATCH, Some((sc.pc, sc.inst)), message))
    }

    fn hazard(&self, event: &Event) -> Option<Breach> {
        let (rule, message) = match event.kind {
            MemoryKind::Rmw if self.subject.options.warns_of_erratum => {
                (Rule::ERRATUM, "on an LA664, an AM* without `_db` can lose another core's update")
            }
            MemoryKind::DataBarrier if event.inst.hint().is_none() => (
                rules::UNKNOWN_HINT,
                "this hint is a full barrier only until a core gives it a meaning",
            ),
            _ => return None,
        };
        Some(Breach::warning(rule, Some((event.pc, event.inst)), message))
    }

    fn fault(&self, fault: Fault) -> Ruling {
        let undefined = match fault {
            Fault::Unmapped(address) | Fault::ReadOnly(address) => {
                self.subject.undefined_at(address)
            }
            _ => None,
        };
        let (rule, message) = match (fault, undefined) {
            (_, Some(name)) => {
                return Ruling::Unsupported(format!(
                    "it uses `{name}`, which the file does not define"
                ));
            }
            (Fault::Unmapped(_) | Fault::Misaligned(_), _)
                if let Some(name) = self.run.guessed_pointer() =>
            {
                return Ruling::Unsupported(format!(
                    "it seems to use `{name}` as a pointer; `--set` gives that a value"
                ));
            }
            (Fault::Unsimulated(_) | Fault::Unrelocated(_) | Fault::WideAccess, _) => {
                return Ruling::Unsupported(format!("one of its instructions {fault}"));
            }
            (Fault::Undefined(word), _) => {
                (rules::FAULT, format!("it goes on to {word:#010x}, which is no instruction"))
            }
            (Fault::RegisterOverlap, _)
                if self.run.last.is_some_and(|(_, inst)| inst.opcode().memory().is_some()) =>
            {
                (
                    Rule::REGISTER_OVERLAP,
                    "an AM* traps if rd is rj, and has no defined result if rd is rk".into(),
                )
            }
            (Fault::MissingFeature(feature), _) => {
                (Rule::MISSING_FEATURE, format!("the CPU lacks the feature `{feature}`"))
            }
            (Fault::UnpairedSc, _) => (Rule::SC_MISMATCH, format!("it {fault}")),
            (Fault::ReadOnly(address), _) => {
                (rules::FAULT, format!("it writes to {address:#x}, which is not the location"))
            }
            (Fault::Unmapped(address), _) if address == self.run.core.pc => {
                (rules::FAULT, format!("it goes on at {address:#x}, where there is no code"))
            }
            _ => (rules::FAULT, format!("it {fault}")),
        };
        Ruling::Wrong(Flaw::outcome(rule, self.run.last, message))
    }

    fn clobber(&self) -> Option<Flaw> {
        let convention = &self.subject.convention;
        let rule = if let Convention::Bare { .. } = convention {
            rules::CLOBBERED
        } else {
            rules::CALLEE_SAVED
        };
        let (register, old, new) = convention.clobbered(&self.case.entry, &self.run.core)?;
        let message = format!("{register} must keep {old:#x}, but is left with {new:#x}");
        (!self.subject.options.allows(rule)).then(|| Flaw::outcome(rule, self.run.last, message))
    }

    /// The bits of a result that must be right.
    fn judged_bits(&self) -> fn(Piece) -> u64 {
        if self.subject.options.allows(rules::WRONG_EXTENSION) {
            Piece::value_mask
        } else {
            Piece::fixed_mask
        }
    }

    /// Of the instants that explain the run, takes the one whose ordering is best.
    fn instant(&self) -> Result<Breaches, Flaw> {
        let change = self.only_change()?;
        let candidates = self.run.touches().rev().filter(|&(index, touch)| match change {
            Some((changing, _)) => index == changing,
            None => touch.is_on_location && (touch.has_stored || !self.run.events[index].is_sc()),
        });
        let mut explained = candidates.flat_map(|(index, touch)| {
            self.choices_at(touch)
                .filter(move |choice| self.agrees(choice, touch))
                .map(move |choice| (index, choice))
        });
        let mut instants: SmallVec<[_; 4]> = explained.by_ref().take(MAX_INSTANTS).collect();
        instants.extend(explained.rev().take(MAX_INSTANTS));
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
            return Err(Flaw::outcome(rules::NEIGHBOUR_CHANGED, self.site(index), message));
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
    fn choices_at(&self, touch: Touch) -> impl DoubleEndedIterator<Item = &Choice> {
        let old = self.case.location.value_in(touch.before);
        let choices = self.case.choices.iter();
        choices.filter(move |choice| {
            choice.old == old && (self.run.is_disturbed || !choice.is_spurious)
        })
    }

    fn agrees(&self, choice: &Choice, touch: Touch) -> bool {
        self.may_leave(choice, touch) && self.has_results(choice, self.judged_bits())
    }

    fn may_leave(&self, choice: &Choice, touch: Touch) -> bool {
        let new = self.case.location.value_in(touch.after);
        match choice.meaning.request {
            Some(request) if choice.meaning.has_stored => request.may_leave(choice.old, new),
            _ => new == choice.old,
        }
    }

    fn has_results(&self, choice: &Choice, mask: fn(Piece) -> u64) -> bool {
        self.subject.results.iter().all(|&piece| {
            let (wanted, defined) = piece.wanted(&choice.meaning.results);
            (self.run.read(piece) ^ wanted) & defined & mask(piece) == 0
        })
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
        if has_changed || !self.has_results(first, self.judged_bits()) {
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
        const UNEXTENDED: &str = "the result is not extended as the signature says";
        let on_location = || self.run.touches().filter(|(_, touch)| touch.is_on_location);
        let block = self.case.block;
        let last = self.run.last;
        let first = &self.case.choices[0];
        let needs_access =
            first.meaning.request.is_some_and(|request| request.atomic.kind != AtomicKind::Fence);
        if !needs_access && change.is_none() {
            return if self.has_results(first, Piece::value_mask) {
                Flaw::outcome(rules::WRONG_EXTENSION, last, UNEXTENDED)
            } else {
                Flaw::outcome(rules::WRONG_RESULT, last, "the result is wrong")
            };
        }
        let nothing =
            Touch { before: block, after: block, is_on_location: true, has_stored: false };
        let found = change.or_else(|| on_location().next_back());
        let (site, touch) =
            found.map_or((last, nothing), |(index, touch)| (self.site(index), touch));
        let stored_right = || self.choices_at(touch).filter(|choice| self.may_leave(choice, touch));
        let is_split =
            on_location().filter(|&(index, _)| self.run.events[index].is_read()).count() > 1;
        let (rule, site, message) = if stored_right().any(|choice| self.agrees(choice, touch)) {
            (rules::WRONG_MEMORY, site, "it does not access the location")
        } else if stored_right().any(|choice| self.has_results(choice, Piece::value_mask)) {
            (rules::WRONG_EXTENSION, last, UNEXTENDED)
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
        Some((self.run.events[index].pc, self.run.events[index].inst))
    }
}
