//! `loongasm check`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use loongasm::check::{self, Checker, Severity, Verdict};
use loongasm::frontend::llvm;
use loongasm::sim::Image;
use loongasm::syntax::Syntax;
use serde_json::Value;

use crate::assembly::Reading;
use crate::findings::{self, FindingsFormat, Judging, count};
use crate::report::{Failure, Report, Source};
use crate::solver::Z3;
use crate::{files, options, sarif};

/// Check atomic sequences against their specification
#[derive(clap::Args)]
#[command(
    after_help = "A specification is a function in LLVM IR, C or C++: one atomic operation, or a whole routine.
Without --cpu, each function is checked for the CPU that its specification names, or else for generic.

Examples:
  loongasm check cas.s --spec cas.ll
  llc -O2 -mcpu=la664 -filetype=obj ops.ll && loongasm check --cpu la664 ops.o --spec ops.ll
  loongasm check sub.s --op 'atomicrmw sub i64 seq_cst' --regs 'address=$s1,value=$s2,scratch=$t4'
  loongasm check atomic_loong64.s --spec ops.ll --convention go
  loongasm check spinlock.s --spec spinlock.c
  loongasm check ops.o --spec ops.ll --prove
  loongasm check libjit.so --spec ops.ll --format json"
)]
pub struct Arguments {
    /// An ELF file, GNU assembly, C or C++, or - for standard input
    file: PathBuf,

    /// LLVM IR, C or C++. Each function that it defines is checked against the symbol of the same name
    #[arg(long, value_name = "SPEC.ll", required_unless_present = "op")]
    spec: Option<PathBuf>,

    /// Check a bare sequence against an operation, as `lower` names it, or `fence load-load` and the like
    #[arg(long, value_name = "OPERATION", conflicts_with_all = ["spec", "convention", "set"])]
    op: Option<String>,

    /// Its registers: address=$s1,value=$s2,expected=…,result=…,success=…,scratch=$t4+$t5
    #[arg(long, value_name = "ROLES", requires = "op", conflicts_with = "spec")]
    regs: Option<String>,

    /// Where functions have their arguments and results
    #[arg(long, value_enum, default_value_t)]
    convention: Convention,

    /// Give a variable a value, or an indirect function its choice. By default each way is checked
    #[arg(long, value_name = "SYMBOL=VALUE", value_parser = setting)]
    set: Vec<(String, String)>,

    /// Prove each function of one operation for all inputs and all interference, with Z3
    #[arg(long)]
    prove: bool,

    /// Give a proof up if one question takes Z3 this long
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = options::seconds, requires = "prove")]
    max_time: Duration,

    #[command(flatten)]
    judging: Judging,

    #[command(flatten)]
    reading: Reading,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Convention {
    /// In registers, by the LP64D ABI
    #[default]
    C,
    /// On the stack, by Go's ABI0. Assembly is then in Go's syntax if it has a TEXT
    Go,
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (symbol, value) = text.split_once('=').ok_or("a setting is SYMBOL=VALUE")?;
    Ok((symbol.into(), value.into()))
}

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<(), Failure> {
    if files::is_standard(&arguments.file)
        && arguments.spec.as_deref().is_some_and(files::is_standard)
    {
        options::wrong_usage("only one of FILE and SPEC.ll can be standard input");
    }
    let (name, contents) = files::read(&arguments.file)?;
    let source = Source::new(&name, &contents);
    let checker = checker(arguments)?;
    let outcomes = match (&arguments.spec, &arguments.op) {
        (Some(spec), _) => check_functions(checker, arguments, source, spec, report)?,
        (None, Some(operation)) => {
            vec![check_sequence(checker, arguments, source, operation, report)?]
        }
        (None, None) => unreachable!("the parser demands one of the two"),
    };
    for outcome in &outcomes {
        for finding in outcome.findings() {
            report.count(finding.severity());
        }
        for _ in outcome.notes() {
            report.count(Severity::Warning);
        }
        if outcome.verdict() != Verdict::Ok || outcome.why_unproved().is_some() {
            report.count(Severity::Error);
        }
    }
    match arguments.judging.format {
        FindingsFormat::Text => print(&outcomes, arguments.prove)?,
        FindingsFormat::Json => findings::print_json(&to_json(&name, &outcomes, arguments.prove))?,
        FindingsFormat::Sarif => {
            let found =
                outcomes.iter().flat_map(check::Report::findings).map(|it| (name.clone(), it));
            let unjudged = outcomes
                .iter()
                .filter_map(|it| Some(format!("{}: {}", it.name(), why_unjudged(it)?)));
            findings::print_json(&sarif::log(found, &Vec::from_iter(unjudged)))?;
        }
    }
    Ok(())
}

fn checker(arguments: &Arguments) -> Result<Checker, Failure> {
    let options = arguments.judging.options().go_convention(arguments.convention == Convention::Go);
    let checker = arguments
        .set
        .iter()
        .fold(Checker::new(options), |all, (symbol, value)| all.set(symbol, value));
    if !arguments.prove {
        return Ok(checker);
    }
    let mut z3 = Z3::start(arguments.max_time)?;
    Ok(checker
        .prove(move |script| z3.answer(script).map_err(|cause| format!("Z3 has stopped: {cause}"))))
}

fn check_functions(
    checker: Checker,
    arguments: &Arguments,
    source: Source<'_>,
    spec: &Path,
    report: &mut Report,
) -> Result<Vec<check::Report>, Failure> {
    let compiler_options =
        arguments.reading.with_macros(arguments.judging.target.compiler_options());
    let (spec_name, spec_text) = arguments.reading.compiler.ir(spec, compiler_options, report)?;
    let spec_source = Source::new(&spec_name, &spec_text);
    let spec = llvm::parse_specification(spec_source.text)
        .map_err(|error| report.error(spec_source, &error))?;
    let object = object_of(arguments, source, report)?;
    let checks = checker.file(&object, &spec).map_err(|error| report.error(source, &error))?;
    if checks.len() == 0 {
        let cause = io::Error::other("it defines no function");
        return Err(Failure::Io(format!("cannot check against {spec_name}"), cause));
    }
    Ok(findings::progress(checks.len()).wrap_iter(checks).collect())
}

fn check_sequence(
    mut checker: Checker,
    arguments: &Arguments,
    source: Source<'_>,
    operation: &str,
    report: &mut Report,
) -> Result<check::Report, Failure> {
    let object = object_of(arguments, source, report)?;
    let image = Image::load(&object).map_err(|error| report.error(source, &error))?;
    let registers = arguments.regs.as_deref().unwrap_or_default();
    checker
        .operation(&image, operation, registers)
        .map_err(|error| report.plain_error(&error.to_string()))
}

/// The input as an object file. Assembly may have any instruction: one that the CPU lacks is a finding.
fn object_of(
    arguments: &Arguments,
    source: Source<'_>,
    report: &mut Report,
) -> Result<Vec<u8>, Failure> {
    let has_text = || {
        source
            .text
            .split(|&byte| byte == b'\n')
            .any(|line| line.trim_ascii_start().starts_with(b"TEXT"))
    };
    let is_go = arguments.convention == Convention::Go && has_text();
    let syntax = if is_go { Syntax::Go } else { Syntax::Gnu };
    let compiler_options = arguments.judging.target.compiler_options();
    arguments.reading.any_object(syntax, &arguments.file, source, compiler_options, report)
}

/// Why a function could not be checked, or else why it could not be proved.
fn why_unjudged(outcome: &check::Report) -> Option<&str> {
    outcome.reason().or(outcome.why_unproved())
}

fn print(outcomes: &[check::Report], shows_proofs: bool) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    for outcome in outcomes {
        if why_unjudged(outcome).is_some()
            || !outcome.findings().is_empty()
            || !outcome.notes().is_empty()
        {
            writeln!(out, "{outcome}\n")?;
        }
    }
    let with = |verdict| outcomes.iter().filter(|outcome| outcome.verdict() == verdict).count();
    let findings = outcomes.iter().flat_map(check::Report::findings);
    let of = |severity| findings.clone().filter(|finding| finding.severity() == severity).count();
    let proved = outcomes.iter().filter(|outcome| outcome.is_proved()).count();
    let proofs = if shows_proofs { format!(" ({proved} proved)") } else { String::new() };
    writeln!(
        out,
        "{}: {} ok{proofs}, {} faulty, {} unsupported; {} and {} in {}",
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

fn to_json(file: &str, outcomes: &[check::Report], shows_proofs: bool) -> Value {
    let function = |outcome: &check::Report| {
        findings::object([
            ("name", outcome.name().into()),
            ("verdict", outcome.verdict().to_string().into()),
            ("proved", shows_proofs.then(|| outcome.is_proved()).into()),
            ("reason", why_unjudged(outcome).into()),
            ("notes", Some(outcome.notes()).filter(|notes| !notes.is_empty()).into()),
        ])
    };
    let all = outcomes.iter().flat_map(check::Report::findings);
    findings::object([
        ("findings", all.map(|finding| findings::to_json(file, finding)).collect()),
        ("functions", outcomes.iter().map(function).collect()),
    ])
}
