//! The report of an audit, for people.

use std::cmp::Reverse;
use std::io::{self, Write};

use loongasm::check::{Audit, Finding};

use super::{File, Summary};
use crate::findings::count;

pub fn write(out: &mut impl Write, files: &[File], summary: &Summary) -> io::Result<()> {
    for file in files {
        for audit in file.audits.iter().filter(|audit| !super::found_in(audit).is_empty()) {
            writeln!(out, "{}:", printable(&file.name_of(audit)))?;
            write_findings(out, super::found_in(audit))?;
            writeln!(out)?;
        }
    }
    for file in files.iter().filter(|file| file.is_audited()) {
        writeln!(out, "{} {}", printable(&file.name), needs(file))?;
    }
    write_summary(out, summary)
}

/// The name with its control characters escaped. A name from a file must not drive the terminal, nor
/// pass for a line of the report.
pub fn printable(name: &str) -> String {
    let mut text = String::new();
    for c in name.chars() {
        if c.is_control() { text.extend(c.escape_default()) } else { text.push(c) }
    }
    text
}

fn write_findings(out: &mut impl Write, findings: &[Finding]) -> io::Result<()> {
    let group = |finding: &&Finding| (Reverse(finding.severity()), finding.rule());
    let mut findings: Vec<_> = findings.iter().collect();
    findings.sort_by_key(group);
    findings.chunk_by(|a, b| group(a) == group(b)).try_for_each(|group| write_group(out, group))
}

/// Writes the findings of one rule. Each message comes once, above all the places that it is about.
fn write_group(out: &mut impl Write, group: &[&Finding]) -> io::Result<()> {
    let mut group = group.to_vec();
    let says_the_same = |a: &&Finding, b: &&Finding| a.message() == b.message();
    group.sort_by_key(|finding| finding.message());
    let mut alike: Vec<_> = group.chunk_by(says_the_same).collect();
    alike.sort_by_key(|sites| sites[0].address());
    for sites in alike {
        writeln!(out, "  {}[{}]: {}", sites[0].severity(), sites[0].rule(), sites[0].message())?;
        sites.iter().try_for_each(|site| write_site(out, site))?;
    }
    writeln!(out, "    = repair: {}", group[0].repair())
}

fn write_site(out: &mut impl Write, finding: &Finding) -> io::Result<()> {
    let Some((address, inst)) = finding.address().zip(finding.inst()) else { return Ok(()) };
    match finding.symbol() {
        Some(symbol) => writeln!(out, "    {address:#x} in {}: {inst}", printable(symbol)),
        None => writeln!(out, "    {address:#x}: {inst}"),
    }
}

fn needs(file: &File) -> String {
    let mut features: Vec<_> = file.audits.iter().flat_map(Audit::features).collect();
    features.sort_by_key(|&feature| feature as usize);
    features.dedup();
    let names: Vec<_> = features.iter().map(ToString::to_string).collect();
    if file.audits.iter().all(|audit| audit.instructions() == 0) {
        "has no code".into()
    } else if names.is_empty() {
        "needs only LA64".into()
    } else {
        format!("needs {}", names.join(", "))
    }
}

fn write_summary(out: &mut impl Write, summary: &Summary) -> io::Result<()> {
    write!(
        out,
        "{} and {} in {} ({}, {} atomic)",
        count(summary.errors, "error"),
        count(summary.warnings, "warning"),
        count(summary.audited, "file"),
        count(summary.instructions, "instruction"),
        summary.atomics
    )?;
    if summary.unreadable != 0 {
        write!(out, "; {} could not be audited", summary.unreadable)?;
    }
    if summary.skipped != 0 {
        write!(out, "; {} skipped as links or without code", summary.skipped)?;
    }
    writeln!(out)
}
