//! What is wrong with a run whatever it was meant to do: faults, misused registers and unsafe instructions.

use alloc::format;
use alloc::string::{String, ToString};

use super::Subject;
use super::case::Case;
use super::convention::{self, Piece};
use super::order::{self, Breaches};
use super::rules::{self, Breach, Flaw};
use super::run::{End, Event, MAX_STEPS, Run};
use crate::atomic::AtomicKind;
use crate::check::finding::Rule;
use crate::ir::interpret::Contents;
use crate::isa::MemoryKind;
use crate::sim::Fault;

#[derive(Clone, Copy)]
pub(super) struct Conduct<'a> {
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

impl Conduct<'_> {
    /// `None` if it has returned, and kept the registers that it must.
    pub(super) fn ending(&self) -> Option<Ruling> {
        let wrong =
            |rule, message: String| Ruling::Wrong(Flaw::outcome(rule, self.run.last, message));
        Some(match self.run.end {
            End::Returned => Ruling::Wrong(self.clobber()?),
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
        })
    }

    /// Blames a load from below `$sp` for `flaw`, if the run has one.
    pub(super) fn explained(&self, flaw: Flaw) -> Flaw {
        let Some(load) = self.run.lost_load else { return flaw };
        let message = format!("it loads what it has kept below $sp, and then {}", flaw.message);
        Flaw::outcome(rules::BELOW_STACK, Some(load), message)
    }

    /// Whether the run has returned `results`, in the bits of `mask`.
    pub(super) fn has_results(&self, results: &Contents, mask: fn(Piece) -> u64) -> bool {
        self.subject.results.iter().all(|&piece| {
            let (wanted, defined) = piece.wanted(results);
            (self.run.read(piece) ^ wanted) & defined & mask(piece) == 0
        })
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
        (is_load && event.touch.is_some() && !event.is_read())
            .then(|| Breach::error(Rule::LOAD_WRITES, Some(event.site()), rules::LOAD_FAULTS))
    }

    /// The simulator starts without a reservation, but a real caller may have left one.
    fn stray_sc(&self) -> Option<Breach> {
        let mut before_ll = self.run.events.iter().take_while(|event| !event.is_ll());
        let sc = before_ll.find(|event| event.is_sc() && event.touch.is_some())?;
        let message =
            "no `ll` comes before this `sc`, so it stores if the caller has left a reservation";
        Some(Breach::error(Rule::SC_MISMATCH, Some(sc.site()), message))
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
        Some(Breach::warning(rule, Some(event.site()), message))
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
        let rule = self.subject.convention.rule_for_clobbers();
        let (register, [old, new]) = self.run.kept.iter().find_map(|&register| {
            let [old, new] =
                [&self.case.entry, &self.run.core].map(|core| convention::contents(core, register));
            (old != new).then_some((register, [old, new]))
        })?;
        let message = format!("{register} must keep {old:#x}, but is left with {new:#x}");
        (!self.subject.options.allows(rule)).then(|| Flaw::outcome(rule, self.run.last, message))
    }
}
