//! `loongasm verify`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{ArgGroup, Args, ValueEnum};
use loongasm::check::Severity;
use loongasm::isa::Opcode;
use loongasm::verify::{self, Adapter, Baseline, Encoder, Finding, Tool};
use serde_json::Value;

use crate::files;
use crate::findings::{self, Format, count};
use crate::report::{Failure, Report, Source};
use crate::vectors::Selection;

/// Test another encoder or assembler against the instruction tables
#[derive(Args)]
#[command(group = ArgGroup::new("encoder").args(["tool", "command"]).required(true).multiple(true))]
#[command(
    after_help = "COMMAND reads lines such as `amadd_db.w 4 5 6`, and answers each with a line of hex words,
`reject` or `unsupported`.

Examples:
  loongasm verify -- ./my-encoder
  loongasm verify --adapter my.adapter --baseline my.baseline -- python3 driver.py
  loongasm verify --tool go --extension lsx
  loongasm verify --tool llvm-mc -- build/bin/llvm-mc"
)]
pub struct Arguments {
    /// An installed assembler. COMMAND, if given, is its program
    #[arg(long, value_enum)]
    tool: Option<ToolName>,

    /// The encoder's own names, operand order and scaling
    #[arg(long, value_name = "FILE", conflicts_with = "tool")]
    adapter: Option<PathBuf>,

    /// Known differences, which do not count as findings
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// Write a baseline file that excuses every difference, and so exit with 0
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,

    /// How long the encoder may be silent: 3 unless given, or 30 for a tool
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,

    #[command(flatten)]
    selection: Selection,

    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// The encoder and its arguments
    #[arg(last = true)]
    command: Vec<OsString>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ToolName {
    LlvmMc,
    GnuAs,
    Go,
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("a timeout is from 0.001 to 86400 seconds")
}

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<(), Failure> {
    if let (Some(adapter), Some(output)) = (&arguments.adapter, &arguments.write_baseline) {
        files::check_distinct(adapter, output)?;
    }
    let encoder = encoder(arguments, report)?;
    let seed = arguments.selection.seed;
    let baseline = parsed(arguments.baseline.as_deref(), |text| Baseline::parse(text), report)?;
    let opcodes = arguments.selection.opcodes(report)?;
    let bar = findings::progress(opcodes.len());
    let outcome =
        verify::verify(&encoder, &opcodes, seed, &baseline, |done| bar.set_position(done as u64));
    bar.finish_and_clear();
    let outcome = outcome.map_err(|error| report.plain_error(&error.to_string()))?;
    report_coverage(&outcome, &opcodes, report);
    match &arguments.write_baseline {
        Some(_) if report.has_failed() => {}
        Some(path) => {
            files::write(path, Baseline::text_of(&outcome).to_string().as_bytes())?;
            if files::is_standard(path) {
                return Ok(());
            }
        }
        None => {
            for finding in outcome.findings() {
                report.count(severity(finding));
            }
        }
    }
    match arguments.format {
        Format::Text => print(&outcome, &opcodes, seed)?,
        Format::Json => findings::print_json(&to_json(&outcome, &opcodes, seed))?,
    }
    Ok(())
}

fn report_coverage(outcome: &verify::Report, opcodes: &[Opcode], report: &mut Report) {
    if outcome.unsupported().len() == opcodes.len() {
        report.plain_error("the encoder supports none of these instructions, so nothing is verified; `--adapter` changes how requests are spelled");
    } else if !outcome.lost().is_empty() {
        let names =
            Vec::from_iter(outcome.lost().iter().map(|opcode| opcode.mnemonic())).join(", ");
        report
            .plain_error(&format!("the encoder no longer supports what its baseline has: {names}"));
    }
}

fn encoder(arguments: &Arguments, report: &mut Report) -> Result<Encoder, Failure> {
    let tool = arguments.tool.map(|name| match name {
        ToolName::LlvmMc => Tool::LlvmMc,
        ToolName::GnuAs => Tool::GnuAs,
        ToolName::Go => Tool::Go,
    });
    let encoder = match (tool, &arguments.command[..]) {
        (None, [program, rest @ ..]) => Encoder::command(
            program,
            rest,
            parsed(arguments.adapter.as_deref(), |text| Adapter::parse(text), report)?,
        ),
        (Some(tool), program @ ([] | [_])) => Encoder::tool(tool, program.first().cloned()),
        _ => crate::options::wrong_usage("with --tool, COMMAND is only the program"),
    };
    Ok(match arguments.timeout {
        Some(timeout) => encoder.timeout(timeout),
        None => encoder,
    })
}

/// The parsed contents of the file at `path`, or the default if there is no path.
fn parsed<T: Default>(
    path: Option<&Path>,
    parse: fn(&[u8]) -> Result<T, loongasm::Error>,
    report: &mut Report,
) -> Result<T, Failure> {
    let Some(path) = path else { return Ok(T::default()) };
    let (name, text) = files::read(path)?;
    parse(&text).map_err(|error| report.error(Source::new(&name, &text), &error))
}

fn severity(finding: &Finding) -> Severity {
    if finding.is_error() { Severity::Error } else { Severity::Warning }
}

/// How much of one extension the encoder has.
struct Coverage {
    extension: String,
    supported: usize,
    asked: usize,
}

/// A row for each extension, in the order of their first opcodes.
fn coverage(outcome: &verify::Report, opcodes: &[Opcode]) -> Vec<Coverage> {
    let mut rows = Vec::<Coverage>::new();
    for opcode in opcodes {
        let extension =
            opcode.features().last().map_or("base".into(), |feature| feature.to_string());
        let supported = usize::from(!outcome.unsupported().contains(opcode));
        match rows.iter_mut().find(|row| row.extension == extension) {
            Some(row) => {
                row.supported += supported;
                row.asked += 1;
            }
            None => rows.push(Coverage { extension, supported, asked: 1 }),
        }
    }
    rows
}

fn print(outcome: &verify::Report, opcodes: &[Opcode], seed: u64) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    for finding in outcome.findings() {
        writeln!(out, "{finding}\n")?;
    }
    let rows = coverage(outcome, opcodes)
        .into_iter()
        .map(|row| format!("{} {}/{}", row.extension, row.supported, row.asked));
    writeln!(out, "instructions: {}", rows.collect::<Vec<_>>().join(", "))?;
    writeln!(out, "vectors: {} with seed {seed}", outcome.answered())?;
    if outcome.equivalent() > 0 {
        writeln!(
            out,
            "other words with the right effect: {}",
            count(outcome.equivalent(), "vector")
        )?;
    }
    if let missing @ [_, ..] = outcome.unsupported()
        && missing.len() <= 12
    {
        writeln!(
            out,
            "unsupported: {}",
            Vec::from_iter(missing.iter().map(|opcode| opcode.mnemonic())).join(" ")
        )?;
    }
    for line in outcome.stale() {
        writeln!(out, "the baseline no longer needs: {line}")?;
    }
    if outcome.spared() > 0 {
        writeln!(out, "left out after a crash or a hang: {}", count(outcome.spared(), "vector"))?;
    }
    let errors = outcome.findings().iter().filter(|finding| finding.is_error()).count();
    let warnings = count(outcome.findings().len() - errors, "warning");
    let known = count(outcome.known().len(), "known difference");
    writeln!(out, "{}, {warnings} and {known}", count(errors, "error"))?;
    out.flush()
}

fn to_json(outcome: &verify::Report, opcodes: &[Opcode], seed: u64) -> Value {
    let finding = |finding: &Finding| {
        findings::object([
            ("rule", finding.rule().into()),
            ("severity", severity(finding).to_string().into()),
            ("message", finding.message().into()),
            ("mnemonic", finding.vector().opcode().mnemonic().into()),
            ("mnemonics", finding.opcodes().map(Opcode::mnemonic).collect()),
            ("operands", finding.vector().numbers().into()),
            ("expected", finding.vector().inst().ok().map(|inst| inst.word()).into()),
            ("actual", Some(finding.words()).filter(|words| !words.is_empty()).into()),
        ])
    };
    findings::object([
        ("findings", outcome.findings().iter().map(finding).collect()),
        ("known", outcome.known().iter().map(finding).collect()),
        ("seed", seed.into()),
        ("instructions", opcodes.len().into()),
        ("unsupported", outcome.unsupported().iter().map(|opcode| opcode.mnemonic()).collect()),
        ("lost", outcome.lost().iter().map(|opcode| opcode.mnemonic()).collect()),
        ("stale", outcome.stale().into()),
        ("vectors", outcome.answered().into()),
        ("equivalent", outcome.equivalent().into()),
        ("spared", outcome.spared().into()),
    ])
}
