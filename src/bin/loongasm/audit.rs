//! `loongasm audit`.

mod baseline;
mod inputs;
mod json;
mod names;
mod package;
pub mod text;
mod unpack;

use std::io::{self, BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use loongasm::check::{Audit, Severity};

use crate::files;
use crate::findings::{self, FindingsFormat, Judging, printable};
use crate::report::{Failure, Report, Source};
use baseline::Baseline;
use inputs::Inputs;
use package::{Auditor, File, Package, Site};

/// Find atomic faults in binaries, packages and folders, with no specification
#[derive(clap::Args)]
#[command(after_help = "Examples:
  loongasm audit libc.so.6
  loongasm audit --cpu la464 --deny-warnings build/
  loongasm audit --debug-dir /usr/lib/debug pool/*.deb
  loongasm audit --baseline known.json --format sarif libatomic.a

Exits with 1 if a finding is an error, or if something that may hold code cannot be read.")]
pub struct Arguments {
    #[command(flatten)]
    judging: Judging<true>,

    /// Take functions to return nothing in registers, as Go's assembly routines do
    #[arg(long)]
    returns_on_stack: bool,

    /// In a report on many files, list the warnings that repeat too, and what each file needs
    #[arg(long)]
    all: bool,

    /// A folder with detached debug information under .build-id, for lines of source
    #[arg(long, value_name = "DIR", value_parser = folder)]
    debug_dir: Vec<PathBuf>,

    /// Leave out the findings that this file lists
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// Write a baseline that lists every finding, and so fail on none of them
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,

    /// How many files to audit at once. By default, as many as there are cores
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    /// Binaries, archives, packages or folders of them; - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

fn folder(path: &str) -> Result<PathBuf, &'static str> {
    Path::new(path).is_dir().then(|| path.into()).ok_or("there is no such folder")
}

pub struct Summary {
    audited: usize,
    skipped: usize,
    unreadable: usize,
    instructions: usize,
    atomics: usize,
    errors: usize,
    warnings: usize,
    baseline: Option<Comparison>,
}

/// How the findings compare with a baseline.
#[derive(Clone, Copy)]
struct Comparison {
    excused: usize,
    gone: u64,
}

impl Summary {
    fn new(
        files: &[&File],
        sites: &[Site<'_>],
        skipped: usize,
        baseline: Option<Comparison>,
    ) -> Self {
        let audits = || files.iter().flat_map(|file| &file.audits);
        let with =
            |severity| sites.iter().filter(|site| site.finding.severity() == severity).count();
        Self {
            audited: files.iter().filter(|file| file.is_audited()).count(),
            skipped,
            unreadable: files.iter().map(|file| file.failures()).sum(),
            instructions: audits().map(Audit::instructions).sum(),
            atomics: audits().map(Audit::atomics).sum(),
            errors: with(Severity::Error),
            warnings: with(Severity::Warning),
            baseline,
        }
    }
}

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<(), Failure> {
    let mut baseline = arguments.baseline.as_deref().map(read_baseline).transpose()?;
    let inputs = Inputs::find(&arguments.paths);
    if let Some(output) = &arguments.write_baseline {
        inputs.paths.iter().try_for_each(|input| files::check_distinct(&input.path, output))?;
    }
    let packages = audit(arguments, &inputs);
    let files = Vec::from_iter(packages.iter().flat_map(|package| &package.files));
    files.iter().for_each(|file| report_failures(file, report));

    let mut sites = Vec::from_iter(packages.iter().flat_map(Package::sites));
    if let Some(output) = &arguments.write_baseline {
        files::write(output, baseline.insert(Baseline::of(&sites)).to_text().as_bytes())?;
    }
    let found = sites.len();
    let gone = baseline.map(|baseline| baseline.excuse(&mut sites));
    let comparison = gone.map(|gone| Comparison { excused: found - sites.len(), gone });
    sites.iter().for_each(|site| report.count(site.finding.severity()));

    let skipped = inputs.skipped + packages.iter().map(|package| package.skipped).sum::<usize>();
    let summary = Summary::new(&files, &sites, skipped, comparison);
    if packages.is_empty() {
        report.plain_error("there is no ELF file or archive to audit");
    } else if summary.instructions == 0 && summary.unreadable == 0 {
        report.plain_warning("no code was found, so nothing is audited");
    }
    match arguments.judging.format {
        FindingsFormat::Json => findings::print_json(&json::report(&files, &sites, &summary))?,
        FindingsFormat::Sarif => findings::print_json(&json::sarif(&files, &sites))?,
        FindingsFormat::Text => {
            let mut out = BufWriter::new(io::stdout().lock());
            text::write(&mut out, &files, &sites, &summary, arguments.all)?;
            out.flush()?;
        }
    }
    Ok(())
}

fn read_baseline(path: &Path) -> Result<Baseline, Failure> {
    let (name, text) = files::read(path)?;
    Baseline::parse(&text).map_err(|cause| {
        Failure::Io(format!("{name} is no baseline of an audit"), io::Error::other(cause))
    })
}

fn audit(arguments: &Arguments, inputs: &Inputs) -> Vec<Package> {
    let options = arguments.judging.options().returns_on_stack(arguments.returns_on_stack);
    let auditor = Auditor { options, debug_folders: &arguments.debug_dir };
    let threads =
        arguments.jobs.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let bar = findings::progress(inputs.paths.len());
    let packages = auditor.audit_all(&inputs.paths, threads, &bar);
    bar.finish_and_clear();
    packages
}

fn report_failures(file: &File, report: &mut Report) {
    if let Some(error) = &file.error {
        report.plain_error(error);
    }
    for audit in &file.audits {
        if let Err(error) = audit.findings() {
            report.error(Source::new(&printable(&file.name_of(audit)), &[]), error);
        }
    }
}
