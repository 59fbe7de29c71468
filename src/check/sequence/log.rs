//! The findings of one search, each of them once.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::conduct::{Conduct, Ruling};
use super::order::Breaches;
use super::rules::{self, Breach, Flaw, Message};
use super::run::Run;
use crate::check::finding::{Finding, Severity};

/// The findings that one rule may have in one function. Each has a counter-example, which takes a run.
const MAX_FINDINGS: usize = 100;

/// What tells the findings of one rule in one function apart.
#[derive(PartialEq)]
struct Identity {
    site: Option<u64>,
    message: Message,
    /// The last instruction, for a barrier that each exit needs of its own.
    exit: Option<u64>,
}

impl Identity {
    fn of(breach: &Breach, run: &Run<'_>) -> Self {
        let last = if breach.depends_on_exit() { run.last } else { None };
        Self {
            site: breach.site.map(|(pc, _)| pc),
            message: breach.message,
            exit: last.map(|(pc, _)| pc),
        }
    }
}

/// Why a search ends early.
pub(super) enum Stop {
    /// A run went wrong. More would mostly show the same fault again.
    Spoiled,
    Unsupported(String),
}

impl From<String> for Stop {
    fn from(reason: String) -> Self {
        Self::Unsupported(reason)
    }
}

#[derive(Default)]
pub(super) struct Log {
    pub(super) findings: Vec<Finding>,
    /// The identities of the findings so far, by the name of their rule.
    found: BTreeMap<&'static str, Vec<Identity>>,
    pub(super) runs: u64,
}

impl Log {
    pub(super) fn has_error(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity == Severity::Error)
    }

    /// Records what is new about a run. `describe` gives the counter-example for one of its flaws.
    pub(super) fn enter(
        &mut self,
        conduct: Conduct<'_>,
        ruling: Ruling,
        describe: impl Fn(&Flaw) -> String,
    ) -> Result<(), Stop> {
        let Conduct { subject, run, .. } = conduct;
        let (breaches, flaw) = match ruling {
            Ruling::Right(breaches) => (breaches, None),
            Ruling::Wrong(Flaw { rule, message, .. }) if subject.options.allows(rule) => {
                let name = rule.name;
                return Err(format!(
                    "`{name}` is allowed, but nothing can be judged past it: {message}"
                )
                .into());
            }
            Ruling::Wrong(flaw) => (Breaches::new(), Some(flaw)),
            Ruling::Unsupported(reason) => return Err(reason.into()),
        };
        let outcome = if flaw.is_some() { Err(Stop::Spoiled) } else { Ok(()) };
        let mut flaws = Vec::<Flaw>::new();
        let is_wanted = |breach: &Breach| !subject.options.allows(breach.rule);
        for breach in conduct.illegalities().chain(breaches).filter(is_wanted) {
            let found = self.found.entry(breach.rule.name).or_default();
            let identity = Identity::of(&breach, run);
            if found.len() < MAX_FINDINGS && !found.contains(&identity) {
                found.push(identity);
                flaws.push(breach.into());
            }
        }
        self.findings.extend(flaws.into_iter().chain(flaw).map(|flaw| Finding {
            example: Some(describe(&flaw)),
            site: None,
            rule: if subject.is_routine { rules::for_routine(flaw.rule) } else { flaw.rule },
            severity: flaw.severity,
            message: flaw.message,
            symbol: Some(subject.name.into()),
            address: flaw.site.map(|(pc, _)| subject.image.locate(pc).1),
            inst: flaw.site.map(|(_, inst)| inst),
        }));
        outcome
    }
}
