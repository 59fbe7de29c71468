//! The report of an audit, for people.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use loongasm::check::{Audit, Finding, Severity};

use super::package::{File, Site};
use super::{Summary, names};
use crate::findings::{count, printable};

/// A report on more files than this opens with a table, and only counts the warnings that repeat.
const FEW_FILES: usize = 8;
/// A warning repeats if one package has it more often than this, or if it is of the erratum.
const FEW_SITES: usize = 3;

/// The findings of one rule in one package.
#[derive(Default)]
struct Counts {
    errors: usize,
    warnings: usize,
}

/// With `lists_all`, no warning is only counted.
pub fn write(
    out: &mut impl Write,
    files: &[&File],
    sites: &[Site<'_>],
    summary: &Summary,
    lists_all: bool,
) -> io::Result<()> {
    let is_long = files.len() > FEW_FILES;
    let mut counts = BTreeMap::<_, Counts>::new();
    for site in sites {
        let row = counts.entry((&*site.package.name, site.finding.rule())).or_default();
        if is_error(site) {
            row.errors += 1;
        } else {
            row.warnings += 1;
        }
    }
    if is_long {
        write_table(out, &counts)?;
        let repeats = |site: &Site<'_>| {
            counts[&(&*site.package.name, site.finding.rule())].warnings > FEW_SITES
        };
        let (errors, mut warnings): (Vec<_>, Vec<_>) = sites.iter().copied().partition(is_error);
        warnings.retain(|site| lists_all || !repeats(site) && site.finding.rule() != "erratum");
        write_sites(out, &errors)?;
        write_sites(out, &warnings)?;
        let unlisted = sites.len() - errors.len() - warnings.len();
        if unlisted != 0 {
            writeln!(out, "`--all` lists the {} only counted above.", count(unlisted, "warning"))?;
        }
    } else {
        write_sites(out, sites)?;
    }
    for file in files.iter().filter(|file| file.is_audited() && (lists_all || !is_long)) {
        writeln!(out, "{} {}", printable(&file.name), needs(file))?;
    }
    write_summary(out, summary)
}

fn is_error(site: &Site<'_>) -> bool {
    site.finding.severity() == Severity::Error
}

/// `counts` is by package and rule. The rows with the most errors come first.
fn write_table(out: &mut impl Write, counts: &BTreeMap<(&str, &str), Counts>) -> io::Result<()> {
    if counts.is_empty() {
        return Ok(());
    }
    let mut rows = Vec::from_iter(counts);
    // The erratum is nearly everywhere, and has one remedy, so its rows come last.
    rows.sort_by_key(|&(&(_, rule), &Counts { errors, warnings })| {
        (Reverse(errors), rule == "erratum", Reverse(warnings))
    });
    let width = rows.iter().map(|((_, rule), _)| rule.len()).max().unwrap_or(0);
    writeln!(out, "errors  warnings  {:width$}  package", "rule")?;
    for ((package, rule), Counts { errors, warnings }) in rows {
        writeln!(out, "{errors:6}  {warnings:8}  {rule:width$}  {}", printable(package))?;
    }
    writeln!(out)
}

fn write_sites(out: &mut impl Write, sites: &[Site<'_>]) -> io::Result<()> {
    for of_file in sites.chunk_by(|a, b| std::ptr::eq(a.audit, b.audit)) {
        writeln!(out, "{}:", printable(&of_file[0].file_name()))?;
        write_findings(out, of_file.iter().map(|site| site.finding))?;
        writeln!(out)?;
    }
    Ok(())
}

pub fn write_findings<'a>(
    out: &mut impl Write,
    findings: impl Iterator<Item = &'a Finding>,
) -> io::Result<()> {
    let group = |finding: &&Finding| (Reverse(finding.severity()), finding.rule());
    let mut findings: Vec<_> = findings.collect();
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
    let function =
        finding.symbol().map(|symbol| format!(" in {}", printable(&names::demangled(symbol))));
    let source = finding.source_line().map(|(path, line)| format!(" ({}:{line})", printable(path)));
    writeln!(
        out,
        "    {address:#x}{}{}: {inst}",
        function.unwrap_or_default(),
        source.unwrap_or_default()
    )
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
    if let Some(baseline) = summary.baseline {
        write!(out, "; {} in the baseline, and {} gone from it", baseline.excused, baseline.gone)?;
    }
    writeln!(out)
}
