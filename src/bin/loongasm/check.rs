//! `loongasm check`.

use std::io::{self, Write};
use std::path::PathBuf;

use loongasm::check::{self, Severity, Verdict};
use loongasm::frontend::llvm;
use serde_json::Value;

use crate::assembly::Reading;
use crate::files;
use crate::findings::{self, Format, Judging, count};
use crate::report::{Failure, Report, Source};

/// Check atomic sequences against their specification
#[derive(clap::Args)]
#[command(
    after_help = "A specification is an LLVM function with one atomic operation and pure code around it. Without
--cpu, each function is checked for the CPU that its specification names, or else for generic.

Examples:
  loongasm check cas.s --spec cas.ll
  llc -O2 -mcpu=la664 -filetype=obj ops.ll && loongasm check --cpu la664 ops.o --spec ops.ll
  loongasm check atomics.c --spec atomics.c
  loongasm check libjit.so --spec ops.ll --format json"
)]
pub struct Arguments {
    /// An ELF file, GNU assembly, C or C++, or - for standard input
    file: PathBuf,

    /// LLVM IR, C or C++. Each function that it defines is checked against the symbol of the same name
    #[arg(long, value_name = "SPEC.ll")]
    spec: PathBuf,

    #[command(flatten)]
    judging: Judging,

    #[command(flatten)]
    reading: Reading,
}

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<(), Failure> {
    if [&arguments.file, &arguments.spec].iter().all(|path| path.as_os_str() == "-") {
        crate::options::wrong_usage("only one of FILE and SPEC.ll can be standard input");
    }
    let (name, contents) = files::read(&arguments.file)?;
    let compiler_options =
        arguments.reading.with_macros(arguments.judging.target.compiler_options());
    let (spec_name, spec_text) =
        arguments.reading.compiler.ir(&arguments.spec, compiler_options, report)?;
    let source = Source::new(&name, &contents);
    let spec_source = Source::new(&spec_name, &spec_text);
    let spec = llvm::parse_specification(spec_source.text)
        .map_err(|error| report.error(spec_source, &error))?;
    let compiler_options = arguments.judging.target.compiler_options();
    let object = arguments.reading.any_object(&arguments.file, source, compiler_options, report)?;
    let checks = check::file(&object, &spec, arguments.judging.options())
        .map_err(|error| report.error(source, &error))?;
    if checks.len() == 0 {
        let cause = io::Error::other("it defines no function");
        return Err(Failure::Io(format!("cannot check against {spec_name}"), cause));
    }
    let outcomes: Vec<check::Report> = findings::progress(checks.len()).wrap_iter(checks).collect();
    for outcome in &outcomes {
        for finding in outcome.findings() {
            report.count(finding.severity());
        }
        for _ in outcome.notes() {
            report.count(Severity::Warning);
        }
        if outcome.verdict() != Verdict::Ok {
            report.count(Severity::Error);
        }
    }
    match arguments.judging.format {
        Format::Text => print(&outcomes)?,
        Format::Json => findings::print_json(&to_json(&name, &outcomes))?,
    }
    Ok(())
}

fn print(outcomes: &[check::Report]) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    for outcome in outcomes {
        if outcome.reason().is_some()
            || !outcome.findings().is_empty()
            || !outcome.notes().is_empty()
        {
            writeln!(out, "{outcome}\n")?;
        }
    }
    let with = |verdict| outcomes.iter().filter(|outcome| outcome.verdict() == verdict).count();
    let findings = outcomes.iter().flat_map(check::Report::findings);
    let of = |severity| findings.clone().filter(|finding| finding.severity() == severity).count();
    writeln!(
        out,
        "{}: {} ok, {} faulty, {} unsupported; {} and {} in {}",
        count(outcomes.len(), "function"),
        with(Verdict::Ok),
        with(Verdict::Faulty),
        with(Verdict::Unsupported),
        count(of(Severity::Error), "error"),
        count(of(Severity::Warning), "warning"),
        count(outcomes.iter().map(check::Report::runs).sum::<u64>() as usize, "run"),
    )?;
    out.flush()
}

fn to_json(file: &str, outcomes: &[check::Report]) -> Value {
    let function = |outcome: &check::Report| {
        findings::object([
            ("name", outcome.name().into()),
            ("verdict", outcome.verdict().to_string().into()),
            ("reason", outcome.reason().into()),
            ("notes", Some(outcome.notes()).filter(|notes| !notes.is_empty()).into()),
        ])
    };
    let all = outcomes.iter().flat_map(check::Report::findings);
    findings::object([
        ("findings", all.map(|finding| findings::to_json(file, finding)).collect()),
        ("functions", outcomes.iter().map(function).collect()),
    ])
}
