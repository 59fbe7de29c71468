//! Collects what the rules find, and makes findings of it.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::code::{Code, PlacedInst};
use super::names::{self, Names};
use super::reach::Reach;
use crate::check::finding::{Rule, Site};
use crate::check::{Finding, Severity};

struct Entry {
    site: PlacedInst,
    rule: Rule,
    severity: Severity,
    message: String,
}

#[derive(Default)]
pub(super) struct Log(Vec<Entry>);

impl Log {
    pub(super) fn add(
        &mut self,
        severity: Severity,
        rule: Rule,
        site: PlacedInst,
        message: String,
    ) {
        self.0.push(Entry { site, rule, severity, message });
    }

    pub(super) fn error(&mut self, rule: Rule, site: PlacedInst, message: String) {
        self.add(Severity::Error, rule, site, message);
    }

    pub(super) fn warn(&mut self, rule: Rule, site: PlacedInst, message: String) {
        self.add(Severity::Warning, rule, site, message);
    }

    /// Keeps the gravest entry of each rule at each place.
    pub(super) fn finish(mut self, code: &Code<'_>, reach: &Reach) -> Vec<Finding> {
        if self.0.is_empty() {
            return Vec::new();
        }
        self.0.sort_by_key(|entry| (entry.site.place, entry.rule.name, Reverse(entry.severity)));
        self.0.dedup_by_key(|entry| (entry.site.place, entry.rule.name));
        let names = Names::new(code.object);
        let finding = |Entry { site, rule, mut severity, mut message }| {
            if severity == Severity::Error && !reach.is_trusted(site.place) {
                severity = Severity::Warning;
                message += "; nothing is seen to reach this word, so it may be data";
            }
            Finding {
                rule,
                severity,
                message,
                symbol: names.of(site.place),
                address: Some(code.address(site.place)),
                inst: Some(site.inst),
                example: None,
                site: Some(Box::new(Site {
                    section: names::text(code.object.sections[site.place.section].name),
                    section_number: site.place.section,
                    file_offset: code.file_offset(site.place),
                    is_surely_code: reach.is_certain(site.place),
                    source: None,
                })),
            }
        };
        self.0.into_iter().map(finding).collect()
    }
}
