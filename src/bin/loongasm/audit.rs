//! `loongasm audit`.

mod inputs;
mod text;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use loongasm::check::{self, Audit, Finding, Options, Severity};
use serde_json::{Value, json};

use crate::findings::{self, FindingsFormat, Judging};
use crate::report::{Failure, Report, Source};
use crate::{files, sarif};
use inputs::Inputs;

/// Find atomic faults in ELF files, archives and folders, with no specification
#[derive(clap::Args)]
#[command(after_help = "Examples:
  loongasm audit libc.so.6
  loongasm audit --cpu la464 --deny-warnings build/
  loongasm audit --no-erratum-workaround --format json libatomic.a

Exits with 1 if a finding is an error, or if something that may hold code cannot be read.")]
pub struct Arguments {
    #[command(flatten)]
    judging: Judging,

    /// Take functions to return nothing in registers, as Go's assembly routines do
    #[arg(long)]
    returns_on_stack: bool,

    /// Objects, archives, executables, shared libraries or folders of them; - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

/// One file on disk.
struct File {
    name: String,
    /// The audit of the file, or of each member of an archive that has code or may have some.
    audits: Vec<Audit>,
    /// Why it could not be opened.
    error: Option<String>,
}

impl File {
    /// `lib.a(member.o)` for a member of an archive.
    fn name_of(&self, audit: &Audit) -> String {
        audit.member().map_or_else(|| self.name.clone(), |part| format!("{}({part})", self.name))
    }

    fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.audits.iter().flat_map(found_in)
    }

    fn failures(&self) -> usize {
        self.error.iter().count()
            + self.audits.iter().filter(|audit| audit.findings().is_err()).count()
    }

    /// Whether it, or any member of it, could be read.
    fn is_audited(&self) -> bool {
        self.failures() == 0 || self.audits.iter().any(|audit| audit.findings().is_ok())
    }
}

/// The findings of an audit. A file that could not be read has none, and is reported apart.
fn found_in(audit: &Audit) -> &[Finding] {
    audit.findings().unwrap_or_default()
}

struct Summary {
    audited: usize,
    skipped: usize,
    unreadable: usize,
    instructions: usize,
    atomics: usize,
    errors: usize,
    warnings: usize,
}

impl Summary {
    fn new(files: &[File], skipped: usize) -> Self {
        let audits = || files.iter().flat_map(|file| &file.audits);
        let findings = || files.iter().flat_map(File::findings);
        let with = |severity| findings().filter(|finding| finding.severity() == severity).count();
        Self {
            audited: files.iter().filter(|file| file.is_audited()).count(),
            skipped,
            unreadable: files.iter().map(File::failures).sum(),
            instructions: audits().map(Audit::instructions).sum(),
            atomics: audits().map(Audit::atomics).sum(),
            errors: with(Severity::Error),
            warnings: with(Severity::Warning),
        }
    }
}

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<(), Failure> {
    let Inputs { paths, skipped } = Inputs::find(&arguments.paths);
    let options = arguments.judging.options().returns_on_stack(arguments.returns_on_stack);
    let bar = findings::progress(paths.len());
    let mut files = Vec::new();
    for path in &paths {
        bar.set_message(text::printable(&path.to_string_lossy()));
        let file = audit(path, options);
        if file.failures() != 0 {
            bar.suspend(|| report_failures(&file, report));
        }
        for finding in file.findings() {
            report.count(finding.severity());
        }
        files.push(file);
        bar.inc(1);
    }
    bar.finish_and_clear();
    let summary = Summary::new(&files, skipped);
    if files.is_empty() {
        report.plain_error("there is no ELF file or archive to audit");
    } else if summary.instructions == 0 && summary.unreadable == 0 {
        report.plain_warning("no code was found, so nothing is audited");
    }
    match arguments.judging.format {
        FindingsFormat::Text => {}
        FindingsFormat::Json => return Ok(findings::print_json(&to_json(&files, &summary))?),
        FindingsFormat::Sarif => return Ok(findings::print_json(&to_sarif(&files))?),
    }
    let mut out = BufWriter::new(io::stdout().lock());
    text::write(&mut out, &files, &summary)?;
    Ok(out.flush()?)
}

fn audit(path: &Path, options: Options) -> File {
    match files::read(path) {
        Ok((name, contents)) => {
            File { name, audits: check::audit(&contents, options), error: None }
        }
        Err(failure) => {
            let error = match failure {
                Failure::Io(what, cause) => Some(format!("{what}: {cause}")),
                Failure::Reported => None,
            };
            File { name: path.display().to_string(), audits: Vec::new(), error }
        }
    }
}

fn report_failures(file: &File, report: &mut Report) {
    if let Some(error) = &file.error {
        report.plain_error(error);
    }
    for audit in &file.audits {
        if let Err(error) = audit.findings() {
            report.error(Source::new(&text::printable(&file.name_of(audit)), &[]), error);
        }
    }
}

fn to_json(files: &[File], summary: &Summary) -> Value {
    let mut found = Vec::new();
    let mut entries = Vec::new();
    for file in files {
        if file.audits.is_empty() {
            let name = file.name.clone().into();
            let error = file.error.clone().into();
            entries.push(findings::object([("file", name), ("error", error)]));
        }
        for audit in &file.audits {
            let name = file.name_of(audit);
            found.extend(found_in(audit).iter().map(|finding| findings::to_json(&name, finding)));
            entries.push(entry(&name, audit));
        }
    }
    let summary = json!({
        "audited": summary.audited,
        "skipped": summary.skipped,
        "unreadable": summary.unreadable,
        "instructions": summary.instructions,
        "atomics": summary.atomics,
        "errors": summary.errors,
        "warnings": summary.warnings,
    });
    findings::object([("findings", found.into()), ("files", entries.into()), ("summary", summary)])
}

fn to_sarif(files: &[File]) -> Value {
    let audits =
        || files.iter().flat_map(|file| file.audits.iter().map(move |it| (file.name_of(it), it)));
    let unread =
        audits().filter_map(|(name, audit)| Some(format!("{name}: {}", audit.findings().err()?)));
    let failures: Vec<String> =
        files.iter().filter_map(|file| file.error.clone()).chain(unread).collect();
    let found =
        audits().flat_map(|(name, audit)| found_in(audit).iter().map(move |it| (name.clone(), it)));
    sarif::log(found, &failures)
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
