//! `loongasm explore`.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use loongasm::check::Severity;
use loongasm::model::explore::{self, Explorer, Finding, Step, Verdict};
use loongasm::syntax::Syntax;
use serde_json::Value;

use crate::assembly::Reading;
use crate::findings::{self, Format, count};
use crate::options::Doubts;
use crate::report::{Failure, Report, Source};
use crate::{cc, files};

/// Run a program in every way that the memory model allows
#[derive(clap::Args)]
#[command(
    after_help = "It runs `main`, and looks for failed assertions, hangs, deadlocks, uses after free and faults. Threads,
mutexes, malloc, assert and mem* are built in, and their headers come with loongasm.

Examples:
  loongasm explore queue.c
  loongasm explore --cpu la664 -DTHREADS=3 -j 8 lock.cpp
  loongarch64-linux-gnu-gcc -O2 -g -c queue.c && loongasm explore queue.o"
)]
pub struct Arguments {
    /// An object, C, C++ or GNU assembly, or - for standard input
    file: PathBuf,

    #[command(flatten)]
    doubts: Doubts,

    /// Give up after this long
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = crate::options::seconds)]
    max_time: Duration,

    /// Give up if there are more executions than this
    #[arg(long, value_name = "N")]
    max_executions: Option<u64>,

    /// How many threads search
    #[arg(short, long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: u16,

    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    reading: Reading,
}

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<(), Failure> {
    let (name, contents) = files::read(&arguments.file)?;
    let source = Source::new(&name, &contents);
    let mut options = arguments.doubts.target.compiler_options();
    let headers = tempfile::tempdir()?;
    if cc::is_source(&arguments.file) {
        for (name, text) in explore::HEADERS {
            fs::write(headers.path().join(name), text)?;
        }
        // Without a sysroot, clang would take the host's headers. A sysroot's own come before ours.
        if !arguments.reading.compiler.has_own_headers() {
            options.push("-nostdlibinc".into());
        }
        options.extend(["-g".into(), "-idirafter".into(), OsString::from(headers.path())]);
    }
    let object =
        arguments.reading.any_object(Syntax::Gnu, &arguments.file, source, options, report)?;
    let explorer = Explorer::new(&object, arguments.doubts.model())
        .map_err(|error| report.error(source, &error))?
        .time_limit(arguments.max_time)
        .execution_limit(arguments.max_executions.unwrap_or(u64::MAX))
        .threads(NonZeroUsize::new(arguments.jobs.into()).expect("the parser takes no 0"));

    let style = ProgressStyle::with_template("{spinner} {human_pos} executions in {elapsed}");
    let progress = ProgressBar::new_spinner().with_style(style.expect("the template is valid"));
    let outcome = explorer.run(|executions| progress.set_position(executions));
    progress.finish_and_clear();

    if outcome.verdict() != Verdict::Ok {
        report.count(Severity::Error);
    }
    match arguments.format {
        Format::Text => print(&outcome)?,
        Format::Json => findings::print_json(&to_json(&name, &outcome))?,
    }
    Ok(())
}

fn print(outcome: &explore::Report) -> io::Result<()> {
    let mut out = io::stdout().lock();
    for finding in outcome.findings() {
        writeln!(out, "{finding}\n")?;
    }
    let executions = count(outcome.executions() as usize, "execution");
    match (outcome.verdict(), outcome.reason()) {
        (Verdict::Ok, _) => writeln!(out, "ok: no fault in {executions}"),
        (verdict, Some(reason)) => {
            writeln!(out, "{verdict}, after {executions} without a fault: {reason}")
        }
        (verdict, None) => writeln!(out, "{verdict}"),
    }
}

fn to_json(file: &str, outcome: &explore::Report) -> Value {
    let step = |step: &Step| {
        findings::object([
            ("thread", step.thread().into()),
            ("text", step.text().into()),
            ("reads_from", step.reads_from().into()),
            ("source", step.source().into()),
        ])
    };
    let finding = |finding: &Finding| {
        let barriers = finding.barriers().map(|(barrier, site)| {
            findings::object([("hint", i64::from(barrier).into()), ("before", site.into())])
        });
        findings::object([
            ("file", file.into()),
            ("rule", finding.rule().into()),
            ("severity", Severity::Error.to_string().into()),
            ("message", finding.message().into()),
            ("site", finding.site().into()),
            ("steps", finding.steps().iter().map(step).collect()),
            ("reordered", finding.reordered().iter().map(|pair| Value::from(&pair[..])).collect()),
            ("barriers", barriers.collect()),
            ("mended", finding.is_mended().into()),
        ])
    };
    findings::object([
        ("verdict", outcome.verdict().to_string().into()),
        ("executions", outcome.executions().into()),
        ("reason", outcome.reason().into()),
        ("findings", outcome.findings().iter().map(finding).collect()),
    ])
}
