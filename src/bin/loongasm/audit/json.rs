//! The report of an audit, for programs.

use loongasm::check::Audit;
use serde_json::{Value, json};

use super::Summary;
use super::package::{File, Site};
use crate::{findings, sarif};

pub fn report(files: &[&File], sites: &[Site<'_>], summary: &Summary) -> Value {
    let mut entries = Vec::new();
    for file in files {
        if file.audits.is_empty() {
            entries.push(findings::object([
                ("file", file.name.clone().into()),
                ("error", file.error.clone().into()),
            ]));
        }
        entries.extend(file.audits.iter().map(|audit| entry(&file.name_of(audit), audit)));
    }
    let found = sites.iter().map(|site| findings::to_json(&site.file_name(), site.finding));
    let summary = findings::object([
        ("audited", summary.audited.into()),
        ("skipped", summary.skipped.into()),
        ("unreadable", summary.unreadable.into()),
        ("instructions", summary.instructions.into()),
        ("atomics", summary.atomics.into()),
        ("errors", summary.errors.into()),
        ("warnings", summary.warnings.into()),
        ("in_baseline", summary.baseline.map(|it| it.excused).into()),
        ("gone_from_baseline", summary.baseline.map(|it| it.gone).into()),
    ]);
    findings::object([
        ("findings", found.collect()),
        ("files", entries.into()),
        ("summary", summary),
    ])
}

pub fn sarif(files: &[&File], sites: &[Site<'_>]) -> Value {
    let audits = files.iter().flat_map(|file| file.audits.iter().map(move |audit| (file, audit)));
    let unread = audits.filter_map(|(file, audit)| {
        Some(format!("{}: {}", file.name_of(audit), audit.findings().err()?))
    });
    let failures = Vec::from_iter(files.iter().filter_map(|file| file.error.clone()).chain(unread));
    sarif::log(sites.iter().map(|site| (site.file_name(), site.finding)), &failures)
}

fn entry(name: &str, audit: &Audit) -> Value {
    match audit.findings() {
        Err(error) => json!({ "file": name, "error": error.to_string() }),
        Ok(_) => json!({
            "file": name,
            "instructions": audit.instructions(),
            "atomics": audit.atomics(),
            "features": Vec::from_iter(audit.features().map(|feature| feature.to_string())),
        }),
    }
}
